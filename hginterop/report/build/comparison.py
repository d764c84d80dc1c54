"""A comparison as a report: one table of the fits, the tests of the constraints, and any cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from hginterop.analysis.compare.comparison import Comparison
from hginterop.analysis.compare.constraint_tests import untestable
from hginterop.analysis.compare.cross_validation import Validation
from hginterop.analysis.diagnose.conclusion import p_text
from hginterop.analysis.fit.fitting import Fits
from hginterop.data.document import Block, Cell, Column, Report, Section, Table
from hginterop.options.fitting import OneOrEach
from hginterop.report.build.fitting import fit_report, rough

TESTS = (
    "Each constraint's weight is fixed at 0 and the others are refitted. G² is twice the log-likelihood lost, and p "
    "allows for the bound at 0. The p values are not adjusted for their number."
)
_COLUMNS = {
    "log_likelihood": ("Log-likelihood", 2),
    "parameters": ("Parameters", None),
    "deviance": ("Deviance", 2),
    "aic": ("AIC", 2),
    "delta_aic": ("ΔAIC", 2),
    "delta_bic": ("ΔBIC", 2),
    "akaike_weight": ("Akaike weight", 3),
}


def _table(result: Comparison) -> Table:
    rows, shown = result.rows(), list(_COLUMNS)[: 2 if result.sample.size is None else None]
    columns = [Column("Model", [entry.fitted.title for entry in result.entries])]
    if any(result.labels):
        columns.append(Column("Constraints", [entry.constraints for entry in result.entries]))
    columns += [Column(_COLUMNS[key][0], [row[key] for row in rows], _COLUMNS[key][1]) for key in shown]
    notes = [*filter(None, [result.sample.caveat]), *rough([entry.fitted for entry in result.entries])]
    if any(fits.problem.prior.applies.any() for fits in result.sets):
        notes.append("AIC and BIC make no allowance for a prior. Cross-validation (--folds 5) does.")
    return Table("", columns, notes)


def _tests(result: Comparison) -> Iterator[Block]:
    first = result.sets[0]
    yield from dict.fromkeys(filter(None, map(untestable, first.fitted)))
    titles = {entry.fitted.model: entry.fitted.title for entry in result.entries}
    if result.tests:
        columns = [Column("Constraint", first.data.constraints)]
        for model, tests in result.tests.items():
            columns.append(Column(f"{titles[model]} G²", [test.statistic for test in tests], 2))
            columns.append(Column("p", [p_text(test.p) if test.p >= 0 else None for test in tests], 2))
        remarks = [
            "; ".join(dict.fromkeys(filter(None, (test.remark for test in row))))
            for row in zip(*result.tests.values(), strict=True)
        ]
        title = "Tests of the constraints" + (f": {result.labels[0]}" if result.labels[0] else "")
        yield Table(
            title, columns + [Column("Remark", remarks)] * any(remarks), [TESTS, *filter(None, [result.sample.caveat])]
        )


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
            "out, so the figure is arbitrary. Add a prior, as with --prior-sds 1,3,10."
        )
    title = f"Cross-validation: {result.folds} folds by {result.by}, seed {result.seed}" + (
        f", {label}" if label else ""
    )
    return Table(title, columns, notes)


def validation_report(result: Validation) -> Report:
    return Report(
        result.data,
        sections=[Section("Cross-validation", [_validation(result, "")])],
        figures={"cross_validation": [{"constraints": "", **_validation_figures(result)}]},
        shows_tableaux=False,
        title="Cross-validation",
    )


def comparison_report(result: Comparison, validations: Sequence[Validation] = ()) -> Report:
    """The tableaux and weights are those of the first constraint set that has a fit."""
    first = next(fits for fits in result.sets if fits.fitted)
    same = [fits for fits in result.sets if fits.data is first.data and fits.problem.left_out == first.problem.left_out]
    fitted = list({one.model: one for fits in reversed(same) for one in fits.fitted}.values())
    base = fit_report(Fits(first.problem, fitted if len(same) == 1 else fitted[::-1], first.no_fit))
    blocks: list[Block] = [_table(result), result.conclusion, *result.notes, *(_tests(result) if result.tested else ())]
    blocks += map(_validation, validations, result.labels)
    figures = {
        "comparison": result.rows(),
        "conclusion": result.conclusion,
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
