"""Fits as a report: the statistics, the weights with their intervals, and observed against predicted.

The fits are of the same tableaux, but each may have settings of its own.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from hginterop.analysis.fit.fitting import Fits, Fitted
from hginterop.data.arrays import Floats
from hginterop.data.document import Block, Cell, Chart, Column, Report, Section, Series, Table
from hginterop.data.scored import Scored
from hginterop.errors import listing
from hginterop.options.naming import named
from hginterop.report.build.charts import dodged
from hginterop.report.build.scoring import VALUE_HEADINGS, settings_lines

CHARTS = ("observed-predicted", "weights")
MOST_POINTS = 1500
MOST_WEIGHTS = 40
ROUGH = 0.05
"""An error in a log-likelihood that could show in the first decimal place of an AIC."""
LOOSE = (
    "A value in brackets is just one choice among equally good ones: that with the smallest sum of squares. "
    "Don't report it as an estimate."
)
LOOSE_VALUES = "A value in brackets is just one choice among equally good ones. Don't report it as an estimate."
GAP = "The gap is between an observed proportion and its prediction."
CENTRED = "Only differences between the values matter. They are given with a mean of 0."


def _each(fitted: Sequence[Fitted], say: Callable[[Fitted], str]) -> list[str]:
    """What is said of the fits: once if it holds for all, and otherwise under the titles that it holds for."""
    titles: dict[str, list[str]] = {}
    for one in fitted:
        titles.setdefault(say(one), []).append(one.title)
    if len(titles) == 1:
        return [text for text in titles if text]
    return [f"{', '.join(owners)}: {text}" for text, owners in titles.items() if text]


def _caveats(fitted: Sequence[Fitted]) -> list[str]:
    return _each(fitted, lambda one: one.sample.caveat)


def _differ(fitted: Sequence[Fitted], setting: Callable[[Fitted], object]) -> bool:
    return len(set(map(setting, fitted))) > 1


def _predicted_and_observed(fitted: Scored) -> Floats:
    """One row for each overt form of an attested tableau."""
    data = fitted.data
    counted = (data.outcomes == np.arange(len(data.outcomes))) & ~np.isnan(data.observed)
    return np.asarray(np.column_stack([fitted.overt_probabilities, data.observed])[counted])


def mean_gap(scored: Scored) -> float:
    return float(np.abs(np.diff(_predicted_and_observed(scored))).mean())


def rough(fitted: Sequence[Fitted]) -> Iterator[str]:
    for one in fitted:
        if one.log_likelihood_error > ROUGH:
            yield (
                f"{one.title}'s log-likelihood may be off by up to {one.log_likelihood_error:.2g}. A smaller "
                f"{named('tolerance')} narrows that."
            )


def _size_note(fitted: Fitted) -> str:
    if fitted.sample.size is None:
        return ""
    return f"{fitted.sample.size:,.10g} observations. The parameters are those that the data determine."


def _statistics(fitted: Sequence[Fitted]) -> Table:
    columns = [Column("Model", [one.title for one in fitted])]
    if _differ(fitted, _method):
        columns.append(Column("Fitted by", [_method(one) for one in fitted]))
    if _differ(fitted, lambda one: one.spec.prior.summary):
        columns.append(Column("Prior", [one.spec.prior.summary for one in fitted]))
    columns += [
        Column("Log-likelihood", [one.log_likelihood for one in fitted], 2),
        Column("Parameters", [one.parameters for one in fitted]),
    ]
    if any(one.sample.size is not None for one in fitted):
        columns += [
            Column("Deviance", [one.deviance for one in fitted], 2),
            Column("AIC", [one.aic for one in fitted], 2),
            Column("AICc", [one.aicc for one in fitted], 2),
            Column("BIC", [one.bic for one in fitted], 2),
        ]
    gaps = [mean_gap(one) for one in fitted]
    notes = [*_each(fitted, _size_note), *_caveats(fitted), *rough(fitted)]
    if not all(np.array_equal(one.sample.data.frequencies, fitted[0].sample.data.frequencies) for one in fitted):
        notes.append("These fits count the observations differently, so their statistics can't be compared.")
    notes.append(GAP)
    return Table("", [*columns, Column("Mean gap", gaps, 3)], notes)


def _infinite(fitted: Fitted) -> Floats:
    """±∞ for each weight that has no finite best value, and 0 for the others."""
    if fitted.identifiability is None:
        return np.zeros(len(fitted.weights))
    signs = np.where(fitted.loose, fitted.identifiability.unbounded, 0)
    return np.where(signs, np.copysign(np.inf, signs), 0.0)


def _weight(value: float, infinite: float, loose: bool) -> Cell:
    if infinite:
        return infinite
    return f"({value:z.1f})" if loose else value


def _remark(fitted: Fitted, k: int) -> str:
    if not fitted.statuses:
        return ""
    if fitted.statuses[k] == "at bound":
        return "at its bound"
    low, high = fitted.equally_good[k]
    if fitted.loose[k] and fitted.statuses[k] != "no effect" and -math.inf < low < high:
        upper = "∞" if high == math.inf else f"{high:z.2f}"
        return f"{fitted.remarks[k]}; as good from {low:z.2f} to {upper}"
    return fitted.remarks[k]


def _level(fitted: Fitted) -> str:
    return f"{100 * fitted.fit_options.level:g}%"


def _reference_note(fitted: Fitted, k: int) -> str:
    return (
        f"Only differences matter, so {fitted.data.constraints[k]} is held at {fitted.weights[k]:g}, and the other "
        f"{fitted.values} and their intervals are relative to it. Use {named('fix')} to choose another reference."
    )


def _error_notes(fitted: Fitted) -> Iterator[str]:
    if fitted.belied.any():
        names = listing(name for name, belied in zip(fitted.data.constraints, fitted.belied, strict=True) if belied)
        yield f"No SE is given for {names}: the likelihood is too lopsided for one. Report the interval."
    if "at bound" in fitted.statuses and not any(fitted.interval_methods):
        yield "Each SE takes the weights at a bound as fixed there, so it may be far too small."


def _weights(fitted: Fitted) -> Table:
    finest = np.nanmin(np.append(fitted.standard_errors, 1.0))
    digits = int(np.clip(1 - math.floor(math.log10(finest)), 3, 6))
    infinite = _infinite(fitted)
    cells = list(map(_weight, fitted.weights.tolist(), infinite.tolist(), fitted.loose.tolist()))
    columns = [Column("Constraint", fitted.data.constraints), Column(VALUE_HEADINGS[fitted.values], cells, digits)]
    notes = []
    if (fitted.loose & (infinite == 0)).any():
        notes.append(LOOSE if fitted.values == "weights" else LOOSE_VALUES)
    if fitted.identifiability is None:
        notes.append("Whether the data determine these values was not checked.")
    elif fitted.identifiability.centred:
        notes.append(CENTRED)
    elif (reference := fitted.identifiability.reference) is not None:
        notes.append(_reference_note(fitted, reference))
    if fitted.sample.size is not None:
        columns.append(Column("SE", fitted.standard_errors.tolist(), digits))
        if any(fitted.interval_methods):
            low, high = fitted.intervals.T.tolist()
            columns += [Column(f"{_level(fitted)} from", low, digits), Column("to", high, digits)]
        notes += [*_error_notes(fitted), *fitted.sample.caveats]
    if any(remarks := [_remark(fitted, k) for k in range(len(cells))]):
        columns.append(Column("Remark", remarks))
    return Table(fitted.title, columns, notes)


def agreement_chart(scored: Sequence[Scored], title: str = "Observed against predicted") -> Chart:
    series = []
    for one in scored:
        # As complex numbers the points sort in one pass, far quicker than as rows.
        points = np.unique(np.round(_predicted_and_observed(one), 3) @ [1, 1j])
        points = points[:: 1 + len(points) // MOST_POINTS]
        series.append(Series(one.title, points.real.tolist(), points.imag.tolist()))
    return Chart("observed-predicted", title, "Predicted", "Observed", series, diagonal=True)


def _weight_charts(fitted: Sequence[Fitted]) -> Iterator[Chart]:
    shown = np.flatnonzero(~np.all([one.loose for one in fitted], axis=0))[:MOST_WEIGHTS]
    if not len(shown):
        return
    constraints, series = fitted[0].data.constraints, []
    levels = {_level(one) for one in fitted if any(one.interval_methods)}
    for k, one in enumerate(fitted):
        values, low, high = np.where(one.loose, np.nan, [one.weights, *one.intervals.T])[:, shown].tolist()
        label = f"{one.title} ({_level(one)})" if len(levels) > 1 and any(one.interval_methods) else one.title
        series.append(Series(label, dodged(len(shown), k, len(fitted)), values, low=low, high=high))
    title = "Weights" if len(shown) == len(constraints) else "Weights that the data determine"
    if levels:
        title += f", with {' or '.join(sorted(levels))} intervals"
    yield Chart("weights", title, "Constraint", "Weight", series, [constraints[k] for k in shown])


def figures(fitted: Fitted) -> dict[str, Any]:
    names = ("parameters", "deviance", "aic", "aicc", "bic", "statuses", "remarks", "standard_errors", "intervals")
    return {name: getattr(fitted, name) for name in (*names, "interval_methods", "equally_good", "undetermined")}


def _method(fitted: Fitted) -> str:
    settings = "; ".join(f"{name} = {value}" for name, value in fitted.method.settings.items())
    return f"{fitted.method.name} ({settings})" if settings else fitted.method.name


def _bounds(fitted: Fitted) -> str:
    domain = fitted.domain
    lower, upper = domain.lower[domain.free], domain.upper[domain.free]
    if np.isinf(upper).all() and np.isinf(lower).all():
        return "unbounded"
    if np.isinf(upper).all() and (lower == 0).all():
        return "at or above 0"
    return "within the bounds set"


def _how_fitted(fitted: Fitted) -> str:
    return f"The weights were fitted by {_method(fitted)}, {_bounds(fitted)}, with {fitted.spec.prior.summary}."


def own_methods(fitted: Fitted) -> str:
    """How it was fitted, for a report in which the other models' weights were not."""
    return " ".join([f"{fitted.title}: {_how_fitted(fitted)}", *fitted.sample.caveats])


def _interval_methods(fitted: Sequence[Fitted]) -> list[str]:
    def by_profile(one: Fitted) -> bool:
        return not {"profile", "quadratic"}.isdisjoint(one.interval_methods)

    shortcut = ", or its quadratic approximation" if any("quadratic" in one.interval_methods for one in fitted) else ""

    def say(one: Fitted) -> str:
        if by_profile(one):
            return f"Intervals are from the profile likelihood{shortcut}."
        return f"Intervals are from the {' or '.join(sorted(set(one.interval_methods) - {''}))} method."

    return _each([one for one in fitted if any(one.interval_methods)], say)


def _methods(fitted: Sequence[Fitted]) -> list[str]:
    return [
        *_each(fitted, _how_fitted),
        *_interval_methods(fitted),
        "AIC and BIC count the parameters that the data determine.",
        *_caveats(fitted),
    ]


def _own_settings(fitted: Sequence[Fitted]) -> dict[str, dict[str, Any]]:
    """For JSON: by model, those of its settings that another fit does not share."""
    settings: dict[str, Callable[[Fitted], object]] = {
        "method": _method,
        "prior": lambda one: one.spec.prior.summary,
        "sample_size": lambda one: one.sample.size,
        "level": lambda one: one.fit_options.level,
    }
    varied = {name: setting for name, setting in settings.items() if _differ(fitted, setting)}
    return {one.model: {name: setting(one) for name, setting in varied.items()} for one in fitted}


def fit_report(fits: Fits, *, agreement: bool = True) -> Report:
    """Without `agreement`, there is no chart of observed against predicted."""
    fitted, reasons, own = fits.fitted, [failure.reason for failure in fits.no_fit], _own_settings(fits.fitted)
    blocks: list[Block] = [_statistics(fitted), *reasons, *map(_weights, fitted), "\n".join(settings_lines(fitted))]
    if agreement:
        blocks.append(agreement_chart(fitted))
    return Report(
        fits.data,
        fitted,
        [Section("Fit", [*blocks, *_weight_charts(fitted)])],
        {
            "models": {one.model: figures(one) | own[one.model] for one in fitted},
            "no_fit": {failure.model: failure.reason for failure in fits.no_fit},
            "sample_size": None if _differ(fitted, lambda one: one.sample.size) else fitted[0].sample.size,
        },
        [*reasons, *_caveats(fitted)],
        title="Fit",
        methods=_methods(fitted),
    )
