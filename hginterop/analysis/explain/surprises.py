"""What surprises people in a tableau's probabilities. Each is checked on the numbers, for any model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hginterop.analysis.evaluate import culprit
from hginterop.analysis.explain.case import Case, slack
from hginterop.data.arrays import Floats, Ints
from hginterop.data.batch import Batch
from hginterop.errors import listing
from hginterop.extending import registry

MOST_EXAMINED = 64
"""The likeliest candidates, among which equal harmony and harmonic bounding are looked for."""
MOST_OF_A_KIND = 3
MOST_ROWS_VARIED = 1_000
MOST_SOLVED = 16
"""The likeliest candidates, for which collective bounding is worth a linear programme each."""

Kind = Literal["equal-harmony", "lower-harmony-likelier", "bounded-wins", "never-wins", "zero-weight", "identical"]


@dataclass(frozen=True)
class Surprise:
    kind: Kind
    text: str
    models: tuple[str, ...]
    candidates: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()


def _p(case: Case, row: int) -> str:
    value, digits = case.scored.probabilities[row], min(case.scored.digits, 4)
    return f"{value:.{digits}f}" if value >= 10**-digits else f"under {10**-digits:.{digits}f}"


def _harmony(case: Case, rows: Ints) -> Iterator[Surprise]:
    """The pairs of candidates whose probabilities most defy their harmonies."""
    scored = case.scored
    if scored.harmony is None:
        return
    harmony, p, margin = scored.harmony[rows], scored.probabilities[rows], slack(case.estimate)[rows]
    lead = p[:, None] - p
    lead[lead <= margin[:, None] + margin] = 0
    equal = np.isclose(harmony[:, None], harmony, rtol=1e-12, atol=1e-12)
    for i, j in _widest(np.where(equal, lead, 0), MOST_OF_A_KIND):
        a, b = scored.data.candidates[rows[i]], scored.data.candidates[rows[j]]
        yield _defying(case, "equal-harmony", f"{a} and {b} have the same harmony, {harmony[i]:.4g}", rows[i], rows[j])
    for i, j in _widest(np.where(~equal & (harmony[:, None] < harmony), lead, 0), most=1):
        a, b = scored.data.candidates[rows[i]], scored.data.candidates[rows[j]]
        claim = f"{a} has a lower harmony than {b}, {harmony[i]:.4g} against {harmony[j]:.4g}"
        yield _defying(case, "lower-harmony-likelier", claim, rows[i], rows[j])


def _widest(gaps: Floats, most: int) -> list[tuple[int, int]]:
    """The row and column of the largest few entries that are not 0."""
    places = np.argsort(-gaps.ravel())[: min(np.count_nonzero(gaps), most)]
    return [divmod(place, len(gaps)) for place in places.tolist()]


def _defying(case: Case, kind: Kind, claim: str, first: int, second: int) -> Surprise:
    scored = case.scored
    text = (
        f"{claim}, but {scored.title} gives them {_p(case, first)} and {_p(case, second)}. "
        "Under this model it matters which constraints a candidate violates, and not only their weighted sum."
    )
    return Surprise(kind, text, (scored.model,), (scored.data.candidates[first], scored.data.candidates[second]))


def _collectively_bounded(violations: Floats, row: int) -> bool:
    """Whether no weights w ≥ 0 give it a lead over every different candidate: a linear programme for the best lead."""
    rivals = violations - violations[row]
    rivals = rivals[rivals.any(axis=1)]
    width = rivals.shape[1]
    # Most candidates lead at some weights tried at random, which spares loading the solver.
    if (rivals @ np.random.default_rng(0).exponential(size=(width, 200)) ** 3 > 0).all(axis=0).any():
        return False
    from scipy.optimize import linprog

    matrix = np.column_stack([-rivals / np.abs(rivals).max(), np.ones(len(rivals))])
    best = linprog([0] * width + [-1], matrix, np.zeros(len(rivals)), bounds=(0, 1))
    return best.fun is not None and best.fun > -1e-9


def _bounded(cases: Sequence[Case], rows: Ints) -> Iterator[Surprise]:
    labels, violations, told = cases[0].scored.data.candidates, cases[0].violations, 0
    for row in rows.tolist():
        winning = [case for case in cases if np.isfinite(case.scored.log_probabilities[row])]
        better = (violations <= violations[row]).all(axis=1) & (violations < violations[row]).any(axis=1)
        if not winning or not (better.any() or (row in rows[:MOST_SOLVED] and _collectively_bounded(violations, row))):
            continue
        how = f"harmonically bounded by {labels[better.argmax()]}" if better.any() else "collectively bounded"
        chances = listing(f"{_p(case, row)} under {case.scored.title}" for case in winning)
        text = f"{labels[row]} is {how}, so no positive weights make it the best. Yet it wins sometimes: {chances}."
        if not told:
            text += " Noise on harmony can lift any candidate, and noise on a weight can take the weight to 0 or below."
        yield Surprise("bounded-wins", text, tuple(case.scored.model for case in winning), (labels[row],))
        if (told := told + 1) == MOST_OF_A_KIND:
            return


def _never(case: Case) -> Iterator[Surprise]:
    scored, never = case.scored, np.isneginf(case.scored.log_probabilities)
    if not never.any():
        return
    with registry.blaming(culprit(case.backend)):
        can_win = case.backend.can_win(Batch.of([case.violations]))
        always = can_win is not None and not np.asarray(can_win)[never].any()
    labels = tuple(scored.data.candidates[row] for row in np.flatnonzero(never))
    text = (
        f"{listing(labels, 5)} can never win under {scored.title}, {'whatever the' if always else 'at these'} "
        f"{scored.values}: however the noise falls, some rival does better. The probability is exactly 0."
    )
    yield Surprise("never-wins", text, (scored.model,), labels)


def _zero_weights(case: Case) -> Iterator[Surprise]:
    """Each constraint of weight 0 whose removal moves a probability. In a big tableau they are removed together."""
    scored, violations = case.scored, case.violations
    if scored.values != "weights":
        return
    idle = np.flatnonzero((scored.weights == 0) & violations.any(axis=0)).tolist()
    groups = [[column] for column in idle] if len(idle) * len(violations) <= MOST_ROWS_VARIED else [idle]
    for columns in groups:
        without = violations.copy()
        without[:, columns] = 0
        after = case.vary(without)
        moved = np.abs(np.exp(after.log_probabilities) - scored.probabilities) - slack(after) - slack(case.estimate)
        if moved[row := int(moved.argmax())] > 1e-4:
            names = tuple(scored.data.constraints[k] for k in columns)
            has = "has weight 0 but still matters" if len(names) == 1 else "have weight 0 but matter"
            it = "it" if len(names) == 1 else "them"
            text = (
                f"{listing(names)} {has} under {scored.title}: a weight of 0 still gets noise. Without {it}, "
                f"{scored.data.candidates[row]} would go from {_p(case, row)} to "
                f"{np.exp(after.log_probabilities[row]):.{min(scored.digits, 4)}f}."
            )
            yield Surprise("zero-weight", text, (scored.model,), constraints=names)


def _identical(cases: Sequence[Case], rows: Ints) -> Iterator[Surprise]:
    groups: dict[tuple[float, ...], list[str]] = {}
    for row in np.sort(rows):
        groups.setdefault(tuple(cases[0].violations[row]), []).append(cases[0].scored.data.candidates[row])
    for labels in [group for group in groups.values() if len(group) > 1][:MOST_OF_A_KIND]:
        text = f"{listing(labels, 5)} have the same violations, so no weights can tell them apart."
        yield Surprise("identical", text, tuple(case.scored.model for case in cases), tuple(labels))


def surprises(cases: Sequence[Case], likeliest: Ints) -> list[Surprise]:
    """`likeliest` is every candidate, those of most interest first."""
    rows = likeliest[:MOST_EXAMINED]
    return [
        *(found for case in cases for found in _harmony(case, rows)),
        *_bounded(cases, rows),
        *(found for case in cases for found in _never(case)),
        *(found for case in cases for found in _zero_weights(case)),
        *_identical(cases, rows),
    ]
