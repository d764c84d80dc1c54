"""Fits as a report: the statistics, the weights with their intervals, and observed against predicted."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from hginterop.analysis.fit.fitting import Fits, Fitted
from hginterop.data.document import Block, Cell, Chart, Column, Report, Section, Series, Table
from hginterop.report.build.charts import dodged
from hginterop.report.build.scoring import settings_lines

CHARTS = ("observed-predicted", "weights")
MOST_POINTS = 1500
MOST_WEIGHTS = 40
LOOSE = (
    "A value in brackets is just one choice among equally good ones: that with the smallest sum of squares. "
    "Don't report it as an estimate."
)


def _gaps(fitted: Fitted) -> np.ndarray[Any, Any]:
    data = fitted.data
    counted = (data.outcomes == np.arange(len(data.outcomes))) & ~np.isnan(data.observed)
    return np.asarray(np.column_stack([fitted.overt_probabilities, data.observed])[counted])


def rough(fitted: Sequence[Fitted]) -> Iterator[str]:
    for one in fitted:
        if one.log_likelihood_error > 0.05:
            yield (
                f"{one.title}'s log-likelihood may be off by up to {one.log_likelihood_error:.2g}. A smaller "
                "--tolerance narrows that."
            )


def _statistics(fits: Fits) -> Table:
    def column(title: str, name: str, digits: int | None) -> Column:
        return Column(title, [getattr(one, name) for one in fits.fitted], digits)

    columns = [
        column("Model", "title", None),
        column("Log-likelihood", "log_likelihood", 2),
        column("Parameters", "parameters", None),
    ]
    notes = [*filter(None, [fits.sample.caveat]), *rough(fits.fitted)]
    if fits.sample.size is not None:
        columns += [column(title, title.lower(), 2) for title in ("Deviance", "AIC", "AICc", "BIC")]
        notes.insert(0, f"{fits.sample.size:,.10g} observations. The parameters are those that the data determine.")
    notes.append("The gap is between an observed proportion and its prediction.")
    errors = [float(np.abs(np.diff(_gaps(one))).mean()) for one in fits.fitted]
    return Table("", [*columns, Column("Mean gap", errors, 3)], notes)


def _weight(fitted: Fitted, k: int) -> Cell:
    if sign := fitted.optimum.unbounded[k] if fitted.loose[k] else 0:
        return math.inf * sign
    return f"({fitted.weights[k]:z.1f})" if fitted.loose[k] else float(fitted.weights[k])


def _remark(fitted: Fitted, k: int) -> str:
    low, high = fitted.equally_good[k]
    if fitted.statuses[k] == "at bound":
        return "at its bound"
    if not fitted.loose[k] or not low < high or fitted.statuses[k] == "no effect":
        return fitted.remarks[k]
    return (
        f"{fitted.remarks[k]}; as good from {low:z.2f} to {high:z.2f}".replace("inf", "∞")
        if math.isfinite(low)
        else fitted.remarks[k]
    )


def _weights(fitted: Fitted) -> Table:
    count, level = range(len(fitted.weights)), fitted.problem.options.level
    finest = np.nanmin(np.append(fitted.standard_errors, 1.0))
    digits = int(np.clip(1 - math.floor(math.log10(finest)), 3, 6))
    columns = [Column("Constraint", fitted.data.constraints)]
    columns.append(Column(fitted.values[:-1].capitalize(), [_weight(fitted, k) for k in count], digits))
    notes = [LOOSE] * any(isinstance(cell, str) for cell in columns[1].cells)
    notes += ["Only differences between the values matter. They are given with a mean of 0."] * fitted.optimum.centred
    if fitted.sample.size is not None:
        columns.append(Column("SE", fitted.standard_errors.tolist(), digits))
        if any(fitted.interval_methods):
            columns += [
                Column(t, ends.tolist(), digits)
                for t, ends in zip((f"{100 * level:g}% from", "to"), fitted.intervals.T, strict=True)
            ]
        notes += filter(None, [fitted.sample.caveat])
    if any(remarks := [_remark(fitted, k) for k in count]):
        columns.append(Column("Remark", remarks))
    return Table(fitted.title, columns, notes)


def _charts(fitted: Sequence[Fitted]) -> Iterator[Chart]:
    series = []
    for one in fitted:
        points = np.unique(np.round(_gaps(one), 3) @ [1, 1j])
        points = points[:: 1 + len(points) // MOST_POINTS]
        series.append(Series(one.title, points.real.tolist(), points.imag.tolist()))
    yield Chart("observed-predicted", "Observed against predicted", "Predicted", "Observed", series, diagonal=True)
    shown = np.flatnonzero(~np.all([one.loose for one in fitted], axis=0))[:MOST_WEIGHTS]
    if len(shown):
        series = []
        for k, one in enumerate(fitted):
            values, low, high = np.where(one.loose, np.nan, [one.weights, *one.intervals.T])[:, shown].tolist()
            series.append(Series(one.title, dodged(len(shown), k, len(fitted)), values, low=low, high=high))
        title = "Weights" if len(shown) == len(one.weights) else "Weights that the data determine"
        title += f", with {100 * one.problem.options.level:g}% intervals" * any(one.interval_methods)
        yield Chart("weights", title, "Constraint", "Weight", series, [one.data.constraints[k] for k in shown])


def figures(fitted: Fitted) -> dict[str, Any]:
    names = ("parameters", "deviance", "aic", "aicc", "bic", "statuses", "remarks", "standard_errors", "intervals")
    return {name: getattr(fitted, name) for name in (*names, "interval_methods", "equally_good", "undetermined")}


def _methods(fits: Fits) -> Iterator[str]:
    limits, prior = fits.fitted[0].optimum.limits, fits.problem.prior
    bounds = (
        "at or above 0"
        if (limits.lower[limits.free] == 0).all() and np.isinf(limits.upper[limits.free]).all()
        else "within the bounds set"
    )
    bounds = "unbounded" if np.isinf([limits.lower, limits.upper])[:, limits.free].all() else bounds
    pairs = {(mean, sd) for mean, sd in zip(prior.mean, prior.sd, strict=True)}
    priors = "no prior" if not prior.applies.any() else "Gaussian priors"
    priors += " of mean {:g} and standard deviation {:g}".format(*next(iter(pairs))) * (
        len(pairs) == 1 and bool(prior.applies.any())
    )
    yield f"The weights were fitted by maximum likelihood, {bounds}, with {priors}."
    methods = {method for one in fits.fitted for method in one.interval_methods}
    if "profile" in methods or "quadratic" in methods:
        shortcut = ", or its quadratic approximation" * ("quadratic" in methods)
        yield f"Intervals are from the profile likelihood{shortcut}."
    yield "AIC and BIC count the parameters that the data determine."
    yield from filter(None, [fits.sample.caveat])


def fit_report(fits: Fits) -> Report:
    blocks: list[Block] = [_statistics(fits), *(failure.reason for failure in fits.no_fit), *map(_weights, fits.fitted)]
    blocks.append("\n".join(settings_lines(fits.fitted)))
    return Report(
        fits.data,
        fits.fitted,
        [Section("Fit", [*blocks, *_charts(fits.fitted)])],
        {
            "models": {one.model: figures(one) for one in fits.fitted},
            "no_fit": {failure.model: failure.reason for failure in fits.no_fit},
            "sample_size": fits.sample.size,
        },
        [*(failure.reason for failure in fits.no_fit), *filter(None, [fits.sample.caveat])],
        title="Fit",
        methods=list(_methods(fits)),
    )
