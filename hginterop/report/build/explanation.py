"""An explanation as a report."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from hginterop.analysis.explain.contrasts import Match, Ratio, Removal
from hginterop.analysis.explain.explanation import FEW, Explanation, Steps
from hginterop.analysis.score import score_grammar
from hginterop.data.arrays import Floats, Ints
from hginterop.data.document import Block, Cell, Column, Report, Section, Table
from hginterop.errors import listing
from hginterop.options.naming import named
from hginterop.report.build.charts import probability_chart
from hginterop.report.build.scoring import probability_text, settings_lines, share_weights, weights_table

MOST_CANDIDATES = 32
MOST_RIVALS = 8
MOST_REMOVALS = 6
MOST_CONSTRAINTS = 12
"""With more, those that play no part are not shown."""


def _cells(values: Floats) -> list[Cell]:
    return [float(f"{value:.5g}") for value in values.tolist()]


def _tableau(result: Explanation) -> Iterator[Block]:
    """The violations, then each candidate's harmony and probabilities. A long tableau shows its likeliest rows."""
    data, scored = result.tableau, result.scored
    count = len(data.candidates)
    rows = np.sort(result.likeliest[: MOST_CANDIDATES if count <= MOST_CANDIDATES else 2 * MOST_RIVALS])
    labels = Column("Candidate", [data.candidates[row] for row in rows])
    marks = [
        Column(name, np.where(column == 0, np.nan, column).tolist())
        for name, column in zip(data.abbreviations, data.violations[rows].T, strict=True)
        if column.any() or len(data.constraints) <= MOST_CONSTRAINTS
    ]
    cut = [f"These are the {len(rows)} likeliest of {count:,} candidates."] if len(rows) < count else []
    if len(marks) < len(data.constraints):
        cut.append("Constraints that they don't violate are not shown.")
    yield Table(f"Violations for {data.inputs[0]}", [labels, *marks], cut)
    weights = weights_table(scored)
    relevant = np.flatnonzero(data.violations.any(axis=0) | (len(data.constraints) <= MOST_CONSTRAINTS))
    yield replace(weights, columns=[replace(c, cells=[c.cells[int(k)] for k in relevant]) for c in weights.columns])

    columns, shared = [labels], share_weights(scored)
    if data.overt is not None:
        columns.append(Column("Overt form", [data.overt[row] for row in rows]))
    if data.frequencies.any():
        columns.append(
            Column("Observed" if data.overt is None else "Overt form observed", data.observed[rows].tolist(), 3)
        )
    for s in scored:
        if s.harmony is not None and (s is scored[0] or not shared):
            columns.append(Column("Harmony" if shared else f"{s.title} harmony", _cells(s.harmony[rows])))
        columns.append(Column(s.title, [probability_text(s, row) for row in rows], s.digits))
    notes = ["Harmony is minus the sum of each violation times its weight.", *settings_lines(scored)]
    if any(s.undetermined is not None and s.undetermined.any() for s in scored):
        notes.append("? marks a probability that differs between equally good fits.")
    yield Table("Probabilities", columns, notes)


def _binary(result: Explanation) -> Table:
    scored, values = result.scored, list(result.binary.values())
    first, second = result.tableau.candidates
    leads = [None if s.harmony is None else s.harmony[0] - s.harmony[1] for s in scored]
    columns = [
        Column("Model", [s.title for s in scored]),
        Column("Harmony difference", leads, 3),
        Column("Logit", [v.logit for v in values], 3),
        Column("Probit", [v.probit for v in values], 3),
        Column("σ_d", [v.sigma_d for v in values], 3),
    ]
    note = (
        f"The logit is ln(P({first}) / P({second})), and the probit is Φ⁻¹(P({first})). σ_d is the standard deviation "
        "of the noise in the harmony difference. Where that noise is normal, the probit is the difference over σ_d."
    )
    return Table(f"{first} against {second}", columns, [note])


def _steps(result: Explanation, steps: Steps) -> Iterator[Block]:
    """The harmony differences and C, then whatever else each model supplies."""
    data, name = result.tableau, result.tableau.candidates[steps.candidate]
    rank = np.argsort(result.likeliest)
    shown: Ints = np.sort(np.argsort(rank[steps.rivals])[:MOST_RIVALS])
    rivals = Column("Rival", [data.candidates[row] for row in steps.rivals[shown]])
    shared = share_weights(result.scored)
    leads = [
        Column("Harmony difference" if shared else f"{s.title} harmony difference", _cells(lead[shown]))
        for s in (result.scored[:1] if shared else result.scored)
        if (lead := steps.harmony_differences.get(s.model)) is not None
    ]
    used = np.flatnonzero(steps.differences[shown].any(axis=0) | (len(data.constraints) <= MOST_CONSTRAINTS))
    matrix = [Column(data.abbreviations[k], _cells(steps.differences[shown, k])) for k in used]
    others = len(data.candidates) - 1
    cut = [f"These are the {len(shown)} likeliest of its {others:,} rivals."] if len(shown) < others else []
    yield Table(f"Candidate {name}: its lead in harmony, and the matrix C", [rivals, *leads, *matrix], cut)

    lines = []
    for s in result.scored:
        for working in steps.workings[s.model]:
            title, value = f"{s.title}, candidate {name}: {working.title}", np.asarray(working.value)
            if working.key == "differences" and np.array_equal(value, steps.differences):
                continue
            if value.size == 1:
                lines.append(f"{s.title}: {working.title}: {value.item():.5g}")
            elif len(value) != len(steps.rivals):
                yield Table(title, [Column(str(k), _cells(c)) for k, c in enumerate(np.atleast_2d(value).T, 1)])
            elif value.ndim == 1:
                yield Table(title, [rivals, Column("Value", _cells(value[shown]))])
            else:
                square = value.shape[1] == len(value) and working.key != "differences"
                names = data.abbreviations if value.shape[1] == len(data.constraints) else range(1, value.shape[1] + 1)
                heads, body = (rivals.cells, value[np.ix_(shown, shown)]) if square else (names, value[shown])
                yield Table(title, [rivals, *(Column(str(h), _cells(c)) for h, c in zip(heads, body.T, strict=True))])
    if lines:
        yield "\n".join(lines)


def _to_figures(value: float, figures: int) -> str:
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "∞"
    return f"{value:#.{figures}g}".replace(".e", "e").rstrip(".")


def _ratio(ratio: Ratio) -> str:
    """As many figures as the error supports, up to three."""
    figures = int(np.clip(-math.log10(2 * min(ratio.relative_error, 1.0)), 1, 3))
    before, after = _to_figures(ratio.before, figures), _to_figures(ratio.after, figures)
    return f"{before} → {after}" if ratio.moves or math.isnan(ratio.before) != math.isnan(ratio.after) else before


def _independence(result: Explanation) -> Iterator[Block]:
    def movement(removal: Removal) -> float:
        moved = [r for r in removal.ratios.values() if r.moves and 0 < r.before < math.inf and 0 < r.after < math.inf]
        return max((abs(math.log(r.after / r.before)) for r in moved), default=0)

    labels, shown = result.tableau.candidates, result.removals
    if len(shown) > MOST_REMOVALS:
        shown = sorted(shown, key=movement, reverse=True)[:MOST_REMOVALS]
    columns = [
        Column("Ratio", [f"P({labels[r.first]}) / P({labels[r.second]})" for r in shown]),
        Column("Removing", [labels[r.removed] for r in shown]),
        *(Column(s.title, [_ratio(r.ratios[s.model]) for r in shown]) for s in result.scored),
    ]
    moves = {s.title: any(r.ratios[s.model].moves for r in result.removals) for s in result.scored}
    notes = []
    if steady := [title for title in moves if not moves[title]]:
        notes.append(
            f"Under {listing(steady)}, these ratios stay the same, as far as the computation's error can show."
        )
    if moving := [title for title in moves if moves[title]]:
        notes.append(f"Under {listing(moving)}, a third candidate takes more from one of the two than from the other.")
    yield Table(
        "Independence of irrelevant alternatives: does a ratio move when a third candidate goes?", columns, notes
    )


def _match(match: Match) -> str:
    opening = f"{match.title} best matches {match.target} on this tableau"
    if not match.determined:
        return f"There is no one noise at which {opening}: {match.reason}."
    gap = "exact" if match.largest_difference < 5e-5 else f"within {match.largest_difference:.4f} for every candidate"
    noise = named("noise", round(math.sqrt(match.variance), 3))
    return (
        f"{opening} at a noise variance of {match.variance:.2f} ({noise}). "
        f"The match is then {gap}. The criterion is {match.criterion}."
    )


def _worked_first(result: Explanation) -> Ints:
    """The candidates whose steps the terminal shows."""
    count = len(result.likeliest)
    if result.asked:
        return result.likeliest[: result.asked]
    if count == 2:
        return np.arange(1)
    return result.likeliest if count <= FEW else result.likeliest[:1]


def _sections(result: Explanation) -> Iterator[Section]:
    count = len(result.tableau.candidates)
    blocks = list(_tableau(result))
    if count == 1:
        yield Section("Explanation", [*blocks, "The only candidate wins every time, under any model and any weights."])
        return
    if result.binary:
        blocks.append(_binary(result))
    yield Section("Explanation", [*blocks, probability_chart(result.scored)])

    first = _worked_first(result)
    rest = [steps for steps in result.steps if steps.candidate not in first]
    guide = (
        "A candidate wins when its lead in harmony over every rival survives the noise. Each row of C is a rival's "
        "violations less the candidate's, so the leads are C times the weights."
    )
    if rest or len(result.steps) < count:
        guide += f" To work through another candidate, name it with {named('candidate')}."
    worked = [block for steps in result.steps if steps.candidate in first for block in _steps(result, steps)]
    yield Section("Step by step", [guide, *worked])
    if rest:
        yield Section("Other candidates", [b for steps in rest for b in _steps(result, steps)], in_terminal=False)
    if result.surprises:
        yield Section("Worth noticing", [surprise.text for surprise in result.surprises])
    blocks = list(_independence(result)) if result.removals else []
    if result.match:
        blocks.append(_match(result.match))
    if blocks:
        yield Section("How the models differ", blocks)


def _figures(result: Explanation) -> dict[str, Any]:
    labels, match = result.tableau.candidates, result.match

    def under(steps: Steps) -> Iterator[tuple[str, dict[str, Any]]]:
        for s in result.scored:
            row, own = steps.candidate, {working.key: working.value for working in steps.workings[s.model]}
            if s.harmony is not None:
                own |= {"harmony": s.harmony[row], "harmony_differences": steps.harmony_differences[s.model]}
            error = {} if s.error is None else {"error": s.error[row]}
            yield s.model, {**own, "probability": s.probabilities[row], **error}

    figures: dict[str, Any] = {
        "input": result.tableau.inputs[0],
        "tableau": result.index + 1,
        "candidates": [
            {
                "candidate": labels[steps.candidate],
                "rivals": [labels[row] for row in steps.rivals],
                "differences": steps.differences,
                "models": dict(under(steps)),
            }
            for steps in result.steps
        ],
        "two_candidates": {
            model: {key: value for key, value in asdict(binary).items() if not math.isnan(value)}
            for model, binary in result.binary.items()
        },
        "surprises": list(map(asdict, result.surprises)),
        "independence": [
            {
                "ratio": [labels[r.first], labels[r.second]],
                "removed": labels[r.removed],
                "models": {model: asdict(ratio) for model, ratio in r.ratios.items()},
            }
            for r in result.removals
        ],
    }
    if match:
        found = {"probabilities": match.probabilities, "largest_difference": match.largest_difference}
        detail = found if match.determined else {"reason": match.reason}
        figures["matching_variance"] = {"variance": match.variance, "criterion": match.criterion, **detail}
    return {"explanation": figures}


def explanation_report(result: Explanation) -> Report:
    """Its data are the one tableau. A file that holds tableaux gets the user's whole file instead."""
    sections: Sequence[Section] = list(_sections(result))
    methods = [f"The matching noise variance gives {result.match.criterion}."] if result.match else []
    report = Report(
        replace(result.tableau, source=result.data.source and replace(result.data.source, layout=None)),
        result.scored,
        sections,
        _figures(result),
        result.notes,
        shows_tableaux=False,
        title=f"Explanation of {result.tableau.inputs[0]}",
        methods=methods,
        adopts_fits=False,
    )

    def whole() -> Report:
        scored = result.whole or [
            score_grammar(result.data, case.backend, s.untempered or replace(s.grammar(), notes=s.notes))
            for case, s in zip(result.cases, result.scored, strict=True)
        ]
        return replace(report, data=result.data, scored=scored)

    return replace(report, whole=whole)
