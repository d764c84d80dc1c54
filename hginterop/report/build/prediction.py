"""A fit's predictions as a report: how well they match the new tableaux, and then the fit to the training ones."""

from collections.abc import Sequence
from dataclasses import replace

from hginterop.analysis.fit.fitting import Fits
from hginterop.analysis.fit.sample import Sample, sample_of
from hginterop.data.document import Block, Column, Report, Section, Table
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.options.fitting import CROSS_VALIDATED, FITTED
from hginterop.report.build import fitting
from hginterop.report.build.charts import probability_chart

_CHOICES = {
    FITTED: "Each temperature was fitted to the test tableaux by maximum likelihood.",
    CROSS_VALIDATED: "Each temperature was chosen by cross-validation of the training tableaux, by input.",
}


def chart_names(new: Tableaux) -> tuple[str, ...]:
    return fitting.CHARTS if new.frequencies.any() else ("probabilities", "weights")


def _held_out(scored: Sequence[Scored], sample: Sample, choice: str) -> Table:
    columns = [Column("Model", [one.title for one in scored])]
    if choice or any(one.origin.temperature != 1 for one in scored):
        columns.append(Column("Temperature", [one.origin.temperature for one in scored], 3))
    columns.append(Column("Log-likelihood", [one.log_likelihood for one in scored], 2))
    if sample.size is None:
        notes = ["The test frequencies are not whole counts, so there is no deviance."]
    else:
        columns.append(Column("Deviance", [sample.deviance(one.log_likelihood) for one in scored], 2))
        notes = [f"{sample.size:,.10g} test observations, scored at the weights that were fitted below."]
    if choice:
        notes.append(choice)
    for one in scored:
        if (
            one.undetermined is not None
            and (one.undetermined & (one.data.overt_totals(one.data.frequencies) > 0)).any()
        ):
            notes.append(
                f"{one.title}'s figures are partly arbitrary, since equally good fits predict these data differently."
            )
    columns.append(Column("Mean gap", [fitting.mean_gap(one) for one in scored], 3))
    return Table("", columns, [*notes, fitting.GAP])


def prediction_report(fits: Fits, scored: Sequence[Scored], temperature: float | str | None) -> Report:
    """`scored` has each fit's prediction at `temperature`, as that was asked for."""
    new, training = scored[0].data, fitting.fit_report(fits, agreement=False)
    choice = _CHOICES[temperature] if isinstance(temperature, str) else ""
    models = {one.model: {"temperature": one.origin.temperature} for one in scored}
    blocks: list[Block]
    if new.frequencies.any():
        sample = sample_of(new)
        chart = fitting.agreement_chart(scored, "Observed against predicted, in the test tableaux")
        blocks = [_held_out(scored, sample, choice), chart]
        for one in scored:
            models[one.model] |= {"log_likelihood": one.log_likelihood, "deviance": sample.deviance(one.log_likelihood)}
    else:
        blocks = [
            "The test tableaux have no frequencies, so there are no held-out statistics.",
            probability_chart(scored),
        ]
    trained = {
        one.model: {"log_likelihood": one.log_likelihood, **training.figures["models"][one.model]}
        for one in fits.fitted
    }
    return Report(
        new,
        scored,
        [
            Section("Held-out test data", blocks),
            *(replace(own, title="Fit to training data") for own in training.sections),
        ],
        {"models": models, "training": {**training.figures, "models": trained}},
        [*fits.data.notes, *fits.sample.notes, *training.notes],
        title="Predictions",
        methods=[*training.methods, choice] if choice else training.methods,
    )
