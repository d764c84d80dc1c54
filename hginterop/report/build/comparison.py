"""A comparison as a report: one table of the fits, the tests of the constraints, and any cross-validation."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from hginterop.analysis.compare.comparison import Comparison
from hginterop.analysis.compare.constraint_tests import Obstacle, obstacle
from hginterop.analysis.compare.cross_validation import Validation
from hginterop.analysis.fit.fitting import Fits, Fitted
from hginterop.analysis.significance import p_text
from hginterop.data.document import Block, Cell, Column, Report, Section, Table
from hginterop.errors import listing
from hginterop.extending.models import Backend
from hginterop.options.fitting import OneOrEach
from hginterop.options.naming import named
from hginterop.report.build.fitting import fit_report, rough

AT_ZERO = "Each constraint's weight is fixed at 0 and the others are refitted."
STATISTIC = "G² is twice the log-likelihood lost."
HALVED = "Where the null is at a bound, p is halved."
UNADJUSTED = "The p values are not adjusted for their number."
_COLUMNS = {
    "log_likelihood": ("Log-likelihood", 2),
    "parameters": ("Parameters", None),
}
_COUNTED_COLUMNS = {
    "deviance": ("Deviance", 2),
    "aic": ("AIC", 2),
    "delta_aic": ("ΔAIC", 2),
    "delta_bic": ("ΔBIC", 2),
    "akaike_weight": ("Akaike weight", 3),
}
_OBSTACLES = {
    Obstacle.NO_SAMPLE_SIZE: "The constraints are not tested, since the sample size is unknown.",
    Obstacle.PRIOR: "The constraints are not tested, since a likelihood-ratio test needs fits without a prior.",
    Obstacle.NOT_WEIGHTS: "{0.title}'s constraints are not tested, since its values are {0.values}, and 0 is no null.",
    Obstacle.NOT_A_MAXIMUM: "{0.title}'s constraints are not tested, since it was not fitted by maximum likelihood.",
}


def _table(result: Comparison) -> Table:
    rows, shown = result.rows(), _COLUMNS if result.sample.size is None else _COLUMNS | _COUNTED_COLUMNS
    columns = [Column("Model", [entry.fitted.title for entry in result.entries])]
    if any(result.labels):
        columns.append(Column("Constraints", [entry.constraints for entry in result.entries]))
    columns += [Column(title, [row[key] for row in rows], digits) for key, (title, digits) in shown.items()]
    notes = [*result.sample.caveats, *rough([entry.fitted for entry in result.entries])]
    if any(fits.spec.prior.applies.any() for fits in result.sets):
        notes.append("AIC and BIC make no allowance for a prior.")
    return Table("", columns, notes)


def _leads(result: Comparison) -> Iterator[Table]:
    best, *rest = result.entries
    leads = [entry.lead for entry in rest if entry.lead]
    if not leads or any(math.isnan(own.p) for own in leads):
        return
    columns = [
        Column("Over", [entry.label for entry in rest]),
        Column("Lead in log-likelihood", [own.difference for own in leads], 2),
        Column("SE", [own.standard_error for own in leads], 2),
        Column("p", [p_text(own.p) for own in leads], 2),
        Column("Test", ["Vuong's" if own.df is None else f"likelihood ratio, df = {own.df}" for own in leads]),
    ]
    yield Table(f"The lead of {best.label}", columns, [])


def _untested(fitted: Sequence[Fitted]) -> list[str]:
    reasons = [_OBSTACLES[found].format(one) for one in fitted if (found := obstacle(one))]
    return list(dict.fromkeys(reasons))


def _tests(result: Comparison) -> Iterator[Block]:
    tested, label = result.sets[result.tested_set], result.labels[result.tested_set]
    yield from _untested(tested.fitted)
    if not result.tests:
        return
    titles = {entry.fitted.model: entry.fitted.title for entry in result.entries}
    columns = [Column("Constraint", tested.data.constraints)]
    for model, tests in result.tests.items():
        columns.append(Column(f"{titles[model]} G²", [test.statistic for test in tests], 2))
        columns.append(Column("p", [None if math.isnan(test.p) else p_text(test.p) for test in tests], 2))
    by_constraint = zip(*result.tests.values(), strict=True)
    remarks = ["; ".join(dict.fromkeys(test.remark for test in row if test.remark)) for row in by_constraint]
    if any(remarks):
        columns.append(Column("Remark", remarks))
    title = "Tests of the constraints" + (f": {label}" if label else "")
    fitted = [one for one in tested.fitted if one.model in result.tests]
    bounded = any(one.backend.clips or (one.domain.free & one.domain.ends_at_zero).any() for one in fitted)
    method = [_nulls(result), STATISTIC, *([HALVED] if bounded else []), UNADJUSTED]
    yield Table(title, columns, [" ".join(method), *result.sample.caveats])


def _nulls(result: Comparison) -> str:
    """How a constraint is switched off for its test."""
    tested = {entry.fitted.model: entry.fitted for entry in result.entries if entry.fitted.model in result.tests}
    clipping = [one.title for one in tested.values() if one.backend.clips]
    if not clipping:
        return AT_ZERO
    why = "since a weight of 0 still acts once its noise is clipped. So a weight of 0 can be significant."
    if len(clipping) == len(tested):
        return f"Each constraint is left out and the others are refitted, {why}"
    return f"{AT_ZERO} Under {listing(clipping)} it is left out instead, {why}"


def _prior_cell(value: OneOrEach | None) -> Cell:
    return value if value is None or isinstance(value, float) else "by constraint"


def _validation_figures(result: Validation) -> dict[str, Any]:
    return {"folds": result.folds, "by": result.by, "seed": result.seed, "trials": list(map(vars, result.trials))}


def _validation(result: Validation, label: str) -> Table:
    trials = result.trials
    columns = [Column("Model", [trial.title for trial in trials])]
    if any(trial.prior_sd for trial in trials):
        columns += [
            Column("Prior mean", [_prior_cell(t.prior_mean) for t in trials]),
            Column("Prior SD", [_prior_cell(t.prior_sd) for t in trials]),
        ]
    columns += [
        Column("Held out", [t.held_out for t in trials], 2),
        Column("Training", [t.training for t in trials], 2),
    ]
    notes = ["Each figure is the mean, over the folds, of a fold's log-likelihood. Higher is better."]
    if any(trial.unsure_folds for trial in trials):
        columns.append(Column("Unsure folds", [trial.unsure_folds for trial in trials]))
        notes.append(
            "In an unsure fold, the training data don't determine the prediction of some held-out data, or rule them "
            f"out, so the figure is arbitrary. Add a prior, as with {named('prior_sds', '1,3,10')}."
        )
    title = f"Cross-validation: {result.folds} folds by {result.by}, seed {result.seed}"
    return Table(f"{title}, {label}" if label else title, columns, notes)


def _model(backend: Backend) -> str:
    settings = [f"noise of standard deviation {backend.noise:g}"] if backend.uses_noise else []
    settings += [f"{name} = {value}" for name, value in backend.settings.items()]
    return f"{backend.label} ({', '.join(settings)})" if settings else backend.label


def validation_report(result: Validation) -> Report:
    models = "; ".join(map(_model, result.backends))
    method = f"Cross-validation was in {result.folds} folds by {result.by}, with the seed {result.seed}, of {models}."
    return Report(
        result.data,
        sections=[Section("Cross-validation", [_validation(result, "")])],
        figures={"cross_validation": [{"constraints": "", **_validation_figures(result)}]},
        notes=result.sample.notes,
        shows_tableaux=False,
        title="Cross-validation",
        methods=[method],
    )


def comparison_report(result: Comparison) -> Report:
    """The tableaux and weights are those of the first constraint set that has a fit."""
    first, validations = next(fits for fits in result.sets if fits.fitted), result.validations
    by_model: dict[str, Fitted] = {}
    for fits in result.sets:
        if fits.data is first.data and fits.spec.left_out == first.spec.left_out:
            by_model |= {one.model: one for one in fits.fitted if one.model not in by_model}
    base = fit_report(Fits(first.spec, list(by_model.values()), first.no_fit))
    blocks: list[Block] = [result.conclusion, _table(result), *_leads(result), *result.notes]
    if result.tested:
        blocks += _tests(result)
    blocks += map(_validation, validations, result.labels)
    figures = {
        "comparison": result.rows(),
        "conclusion": result.conclusion,
        "misfit": vars(result.misfit) if result.misfit else None,
        "constraint_tests": {model: list(map(vars, tests)) for model, tests in result.tests.items()},
        "cross_validation": [
            {"constraints": label, **_validation_figures(own)}
            for own, label in zip(validations, result.labels, strict=False)
        ],
    }
    return replace(
        base,
        sections=[Section("Comparison", blocks), *(replace(section, in_terminal=False) for section in base.sections)],
        figures={**base.figures, **figures},
        notes=[*base.notes, *(note for fits in result.sets for note in (*fits.data.notes, *fits.sample.notes))],
        shows_tableaux=False,
        title="Comparison",
        adopts_fits=False,
        sources=[fits.data for fits in result.sets],
    )
