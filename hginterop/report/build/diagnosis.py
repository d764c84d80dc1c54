"""A diagnosis as a report: the fit and the comparison, then the pairs, squares, tests and conclusion."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from hginterop.analysis.compare.comparison import Comparison
from hginterop.analysis.diagnose.diagnosis import Diagnosis
from hginterop.analysis.diagnose.findings import Context, Contrasts, change_label
from hginterop.analysis.diagnose.uniformity import Test
from hginterop.analysis.scales import LOGIT, SCALES, Scale
from hginterop.analysis.significance import p_text
from hginterop.data.document import Block, Cell, Column, Report, Section, Table
from hginterop.options.naming import named
from hginterop.report.build import diagnosis_json
from hginterop.report.build.comparison import comparison_report
from hginterop.report.build.diagnosis_charts import change_chart, rate_chart
from hginterop.report.build.fitting import CHARTS

FIRST_CHANGES, FIRST_PAIRS, FIRST_SQUARES = 3, 4, 6
"""What the terminal and the charts show."""

PAIRS = (
    "A context is one candidate against a rival, written (candidate : rival). The two contexts of a pair differ by "
    'one change: "+1" gives the rival one more violation, or the candidate one fewer. '
    "Under uniformity, a change has the same effect in all of its pairs."
)
SQUARES = (
    "In a square of four contexts, every constraint ignores either the row or the column. Hayes and Zuraw's "
    "generalisation is that the logit then changes by the same amount across both rows, so that their difference is 0."
)
METHODS = (
    "Tableaux with the same violation differences were pooled. Contexts whose differences differ by the same change, "
    "in one or two constraints, were paired. Logit and probit uniformity were tested by the likelihood ratio (G²) of a "
    "binomial model in which each violation has one effect on that scale, against a free rate for each context; the "
    "joint test counts each context once. p is from the gamma distribution with the approximate conditional mean and "
    "variance of G², which is the chi-square distribution when counts are large, and tests of single changes and of "
    "squares were adjusted by Holm's method. Intervals for changes combine each rate's Wilson limits (the method of "
    "variance estimates recovery). Observations were taken to be independent."
)


def _name(context: Context) -> str:
    pooled = f" and {context.tableaux - 1:,} more" if context.tableaux > 1 else ""
    return f"{context.input} ({context.candidate} : {context.rival}){pooled}"


def _rate(context: Context, scale: Scale, counted: bool) -> str:
    own, rival = context.binary_frequencies if scale.binary_only else context.frequencies
    return f"{round(own, 1):.12g}/{round(own + rival, 1):.12g}" if counted else f"{own / (own + rival):.3f}"


def _figures(result: Diagnosis, contrasts: Contrasts, scale: Scale, rows: list[int], title: str) -> list[Column]:
    """What was observed, with its interval, then what each model predicts."""
    observed, level = contrasts.observed[scale.name], f"{100 * result.fits.options.level:g}%"
    ends = {f"{level} from": observed.low, "to": observed.high} if result.counted else {}
    predicted = [(f.title, contrasts.predicted[f.model][scale.name]) for f in result.fits.fitted]
    columns = [(title, observed.estimate), *ends.items(), *predicted]
    return [Column(heading, values[rows].tolist(), 2) for heading, values in columns]


def _cautions(result: Diagnosis, contrasts: Contrasts, scale: Scale, rows: list[int]) -> Iterator[str]:
    if contrasts.observed[scale.name].extreme[rows].any():
        estimate = "is estimated with half an observation added to each candidate, and leaves the interval open"
        yield (
            f"A rate of 0 or 1 {estimate if result.counted else f'has an infinite {scale.name}'}. "
            "Where such rates cancel, the data say nothing, and the figure is blank."
        )
    if any(np.isnan(values[scale.name][rows]).any() for values in contrasts.predicted.values()):
        yield "A blank prediction rests on a weight that can grow without bound, or on a probability of 0."


def _pair_table(result: Diagnosis, title: str, rows: list[int], columns: list[Column], notes: list[str]) -> Table:
    change_of = {row: change for change in result.changes for row in change.rows}
    opens = [0, *(k for k, (a, b) in enumerate(pairwise(rows), 1) if change_of[a] is not change_of[b])]
    labels = [
        Column("Change", [change_of[row].label if k in opens else "" for k, row in enumerate(rows)]),
        Column("From", [_name(result.pairs.contexts[row][0]) for row in rows]),
        Column("To", [_name(result.pairs.contexts[row][1]) for row in rows]),
    ]
    return Table(title, [*labels, *columns], notes, opens[1:])


def _pair_tables(result: Diagnosis, wanted: Sequence[int]) -> Iterator[Table]:
    pairs = result.pairs
    binary = [row for row in wanted if all(sum(context.binary_frequencies) for context in pairs.contexts[row])]
    for scale in SCALES:
        if rows := binary if scale.binary_only else list(wanted):
            rates = [" → ".join(_rate(c, scale, result.counted) for c in pairs.contexts[row]) for row in rows]
            columns = [Column("Rate", rates), *_figures(result, pairs, scale, rows, "Observed")]
            notes = list(_cautions(result, pairs, scale, rows))
            yield _pair_table(result, f"Change in {scale.name}", rows, columns, notes)
    for fitted in result.fits.fitted:
        if (split := result.splits.get(fitted.model)) and binary:
            terms = {
                "h": split.harmony,
                "Δh": split.harmony_change,
                "σ_d": split.sigma_d,
                "σ_d′": split.sigma_d_after,
                "First term": split.rescaling,
                "Second term": split.direct,
                "Sum": split.rescaling + split.direct,
            }
            title = f"{fitted.title}'s change in probit: h·(σ_d − σ_d′)/(σ_d·σ_d′) + Δh/σ_d′"
            note = (
                "h is the harmony difference, and σ_d the standard deviation of its noise. The first term depends on "
                "the h that was there before the change, which is why the model has no probit uniformity."
            )
            columns = [Column(heading, values[binary].tolist(), 2) for heading, values in terms.items()]
            yield _pair_table(result, title, binary, columns, [note])


def _p(value: float) -> Cell:
    return None if np.isnan(value) else p_text(value)


def _square_table(result: Diagnosis, count: int) -> Table:
    """Two lines a square, one for each of its rows."""
    squares, corners, rows = result.squares[:count], result.corners, list(range(count))

    def lower(column: Column) -> Column:
        return replace(column, cells=[part for cell in column.cells for part in (None, cell)])

    changes = [text for s in squares for text in (f"across: {change_label(s.across)}", f"down: {change_label(s.down)}")]
    columns = [
        Column("Changes", changes),
        Column("From", [_name(context) for row in rows for context in corners.contexts[row][::2]]),
        Column("To", [_name(context) for row in rows for context in corners.contexts[row][1::2]]),
        Column("Logit change", [change for square in squares for change in square.logit_changes], 2),
        *map(lower, _figures(result, corners, LOGIT, rows, "Difference")),
    ]
    if result.counted:
        tests = [square.tests[LOGIT.name] for square in squares]
        columns += [
            lower(Column("p", [_p(t.p) for t in tests], 2)),
            lower(Column("Holm", [_p(t.p_holm) for t in tests], 2)),
        ]
    return Table("", columns, list(_cautions(result, corners, LOGIT, rows)), range(2, 2 * count, 2))


def _test_table(result: Diagnosis, count: int) -> Table:
    changes, links = result.changes[:count], result.links
    joint = "Joint" if count == links.repeated else f"Joint, over all {links.repeated:,} changes"
    pairs = [*(change.pairs for change in changes), int(np.count_nonzero(links.change < links.repeated))]
    columns = [Column("Change", [*(change.label for change in changes), joint]), Column("Pairs", pairs)]
    for scale in SCALES if result.contexts.binary.any() else [LOGIT]:
        tests: list[Test] = [*(change.tests[scale.name] for change in changes), result.joint[scale.name]]
        columns += [
            Column(f"{scale.name.capitalize()} G²", [test.statistic for test in tests], 2),
            Column("df", [test.df for test in tests]),
            Column("p", [_p(test.p) for test in tests], 2),
            Column("Holm", [*(_p(test.p_holm) for test in tests[:-1]), None], 2),
        ]
    note = (
        f"A small p means that the effect varies with the context. Holm is p allowing for the {len(result.changes)} "
        "changes tested. The joint test counts each context once."
    )
    return Table("", columns, [note, *result.fits.sample.caveats], [count])


def _sections(result: Diagnosis) -> Iterator[Section]:
    """The best supported comparisons, and for files alone, the rest."""
    changes, more = result.changes, f"For more, use {named('output', 'OUT.xlsx')} or {named('output', 'OUT.html')}."
    first = [row for change in changes[:FIRST_CHANGES] for row in change.rows[:FIRST_PAIRS]]
    if changes:
        blocks: list[Block] = [PAIRS, *_pair_tables(result, first)]
        if (found := np.count_nonzero(result.links.change < result.links.repeated)) > len(first):
            blocks.insert(1, f"These are the best supported {len(first)} of {found:,} pairs. {more}")
        yield Section("Pairs", [*blocks, *(chart for scale in SCALES for chart in change_chart(result, scale, first))])
    if len(first) < len(result.pairs):
        yield Section("More pairs", list(_pair_tables(result, range(len(result.pairs)))), in_terminal=False)
    if squares := len(result.squares):
        cut = [f"These are the {FIRST_SQUARES} best supported. {more}"] if squares > FIRST_SQUARES else []
        yield Section("Squares", [SQUARES, *cut, _square_table(result, min(squares, FIRST_SQUARES))])
    if squares > FIRST_SQUARES:
        yield Section("More squares", [_square_table(result, squares)], in_terminal=False)
    if curves := [chart for k, model in enumerate(result.predictions) for chart in rate_chart(result, model, k)]:
        yield Section("Rates", curves)
    if changes and result.counted:
        yield Section("Tests of uniformity", [_test_table(result, len(changes))])
    yield Section("Conclusion", result.conclusion, leads=True)


def chart_names(models: Sequence[str]) -> list[str]:
    """The charts that a diagnosis may have."""
    return [*CHARTS, *(f"{scale.name}-changes" for scale in SCALES), *(f"rates-{model}" for model in models)]


def diagnosis_report(result: Diagnosis) -> Report:
    base = comparison_report(Comparison([result.fits], tests=False))
    tested = result.counted and (result.changes or result.squares)
    return replace(
        base,
        sections=[*(replace(section, in_terminal=False) for section in base.sections), *_sections(result)],
        figures={**base.figures, "diagnosis": {**diagnosis_json.figures(result), "nulls": diagnosis_json.REASONS}},
        notes=[*base.notes, *result.notes],
        methods=[*base.methods, METHODS] if tested else base.methods,
        title="Diagnostics",
        shows_tableaux=False,
    )
