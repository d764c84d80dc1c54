"""Recomputes a sheet's own harmonies and probabilities, and takes the reading that reproduces them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.layout import Check, Verdict
from hginterop.formats.grid import grouping, vocabulary
from hginterop.formats.grid.computed import ROUNDING, SAMPLE_ROWS, all_whole, shares, softmax
from hginterop.formats.grid.detect.draft import Draft
from hginterop.formats.grid.grouping import Groups
from hginterop.formats.grid.table import NUMBER

MOST_COLUMNS = 16
"""Of those set aside, so many are looked at."""
MOST_TRIED = 200
"""With more constraints, they are not tried one by one as the one that the sheet leaves out."""
FINEST = 1e-6
"""The tolerance for figures that were saved in full."""
FIRST_ROWS = 100
"""These rule out nearly every wrong guess."""
MOST_PLACES = 10
"""With more decimals than this, figures were saved in full."""
LARGEST_EXPONENT = 700

REGROUPED = Verdict("separate", "sheets-own-probabilities", "the sheet's own probabilities are shared out so")
LEFT_OUT = Verdict("ignore", "not-in-the-sheets-harmonies", "the sheet's own harmonies leave it out")
TAKEN_IN = Verdict("constraint", "in-the-sheets-harmonies", "the sheet's own harmonies take it in")
_PREDICTED = vocabulary.FREQUENCY[vocabulary.PROBABILITIES] | {"pred", "predicted", "predprob", "predictedprob"}


def _rounding(values: Floats, fewest: int) -> float:
    """Half a unit in the last place, if the numbers were saved with few decimals."""
    scales = 10.0 ** np.arange(MOST_PLACES)
    scaled = np.clip(values[:SAMPLE_ROWS], -1e100, 1e100) * scales[:, None]
    # A number that is whole but for the rounding of its binary form.
    enough = (np.abs(scaled - np.rint(scaled)) <= 1e-12 * np.abs(scaled)).all(axis=1)
    return 0.51 / float(scales[enough.argmax()]) if enough.argmax() >= fewest else 0.0


@dataclass(frozen=True, eq=False)
class Theirs:
    """A column of numbers that is no constraint."""

    column: int
    values: Floats
    present: Bools

    @cached_property
    def rounding(self) -> float:
        return _rounding(self.values, 2)

    @cached_property
    def like_probabilities(self) -> bool:
        return bool(self.values.min() >= 0 and self.values.max() <= 1 + FINEST and not all_whole(self.values))


@dataclass(frozen=True, eq=False)
class Reading:
    """The figures that follow from the numbers as they are written."""

    harmony: Floats
    slack: Floats
    """How far each harmony may be off, if the weights were saved rounded."""
    groups: Groups

    def probabilities(self, sign: int) -> Floats:
        """With a sign of 1, a larger weighted sum is worse."""
        return self._probabilities[sign]

    @cached_property
    def _probabilities(self) -> dict[int, Floats]:
        return {sign: softmax(-sign * self.harmony, self.groups) for sign in (1, -1)}

    @cached_property
    def exponentials(self) -> dict[int, Floats]:
        return {sign: np.exp(np.clip(-sign * self.harmony, None, LARGEST_EXPONENT)) for sign in (1, -1)}

    def compare(self, theirs: Theirs, kind: str, ours: Floats, rows: slice = slice(None)) -> tuple[int, int]:
        """How many cells differ, and which differs most."""
        size = np.abs(ours[rows])
        slack = self.slack[rows] if kind == "harmonies" else 2 * self._most_slack * size
        gaps = np.abs(theirs.values[rows] - ours[rows]) * theirs.present[rows]
        allowed = theirs.rounding + slack + FINEST * np.maximum(size, kind != "exponentiated harmonies")
        return int(np.count_nonzero(gaps > allowed)), int(gaps.argmax())

    @cached_property
    def _most_slack(self) -> float:
        return float(self.slack.max())

    def agrees(self, theirs: Theirs, kind: str, ours: Floats) -> bool:
        return not any(self.compare(theirs, kind, ours, rows)[0] for rows in (slice(FIRST_ROWS), slice(None)))


def _columns_aside(draft: Draft) -> list[Theirs]:
    grid, rows, found = draft.grid, draft.body.rows, list[Theirs]()
    aside = sorted([*draft.columns.with_role("computed"), *draft.columns.with_role("ignore")])
    for column in aside:
        present = grid.kinds[column, rows] == NUMBER
        if column > draft.header.edge and present.sum() > 1 and len(found) < MOST_COLUMNS:
            found.append(Theirs(column, draft.values_of(column), present))
    return [theirs for theirs in found if theirs.values.any()]


def _reading(draft: Draft, constraints: list[int], unsigned: bool = False) -> Reading:
    marks, weights = draft.values(constraints), draft.written_weights(constraints)
    if unsigned:
        marks = np.abs(marks)
    with np.errstate(over="ignore", invalid="ignore"):
        harmony = np.nan_to_num(marks @ weights, posinf=0, neginf=0)
    rounding = _rounding(weights, 2)
    return Reading(harmony, rounding * np.abs(marks).sum(axis=1) if rounding else np.zeros(len(marks)), draft.groups)


def _summed(chances: Floats, forms: Ints) -> Floats:
    """For each parse, the probability of its overt form."""
    return np.asarray(np.bincount(forms, chances)[forms], float)


def _forms(reading: Reading, theirs: Theirs, overt: Ints | None) -> Iterator[tuple[str, int, Floats]]:
    """What a column may hold: its kind, the sign that it would show (0 for none), and the figures."""
    for sign in (1, -1):
        yield "harmonies", 0, sign * reading.harmony
    if all_whole(theirs.values):
        return
    for sign in (1, -1):
        chances = reading.probabilities(sign)
        yield "probabilities", sign, chances
        yield "probabilities", sign, 100 * chances
        if overt is not None:
            yield "probabilities", sign, _summed(chances, overt)
        yield "exponentiated harmonies", sign, reading.exponentials[sign]


def _matches(
    reading: Reading, columns: list[Theirs], overt: Ints | None = None
) -> Iterator[tuple[Theirs, str, int, Floats]]:
    for theirs in columns:
        for kind, sign, ours in _forms(reading, theirs, overt):
            if reading.agrees(theirs, kind, ours):
                yield theirs, kind, sign, ours


def _kinds(reading: Reading, columns: list[Theirs]) -> set[str]:
    return {kind for _, kind, _, _ in _matches(reading, columns)}


def sums_parses(draft: Draft, forms: Ints) -> bool:
    """Whether the sheet sums the probabilities of rows with the same form. `forms` has each one's first row."""
    columns = [theirs for theirs in _columns_aside(draft) if theirs.like_probabilities] if draft.weights else []
    if not columns:
        return False
    reading = _reading(draft, draft.constraints)
    sums = [_summed(reading.probabilities(sign), forms) for sign in (1, -1)]
    return any(reading.agrees(theirs, "probabilities", ours) for theirs in columns for ours in sums)


def follow_the_sheet(figures: "OwnFigures", inputs: Ints, may_regroup: bool) -> None:
    """Where our reading does not give the sheet's own figures, take other columns or other tableaux that do."""
    draft, columns = figures.draft, figures.columns
    if not columns or "probabilities" in figures.kinds or not figures.reading.harmony.any():
        return
    if not figures.kinds:
        _try_other_columns(draft, columns)
    reading, likely = _reading(draft, draft.constraints), [theirs for theirs in columns if theirs.like_probabilities]
    if not may_regroup or not likely or "probabilities" in _kinds(reading, likely):
        return
    for groups, order in _other_groups(draft, inputs):
        rows = slice(None) if order is None else order
        moved = [replace(theirs, values=theirs.values[rows], present=theirs.present[rows]) for theirs in likely]
        if "probabilities" in _kinds(Reading(reading.harmony[rows], reading.slack[rows], groups), moved):
            draft.regroup(groups, order)
            draft.structure["tableaux"] = REGROUPED
            draft.notes.append("The candidates are grouped into tableaux as the sheet's own probabilities are.")
            return


def _try_other_columns(draft: Draft, columns: list[Theirs]) -> None:
    grid, verdicts, constraints = draft.grid, draft.columns.verdicts, draft.constraints
    claimed = [theirs for theirs in columns if verdicts[theirs.column].role == "computed"]
    free = {column for column, verdict in verdicts.items() if verdict.rule not in ("given", "stored")}
    weighted = [own.column for own in columns if grid.kinds[own.column, draft.weights[0]] == NUMBER]
    changes = [[column] for column in weighted if column in free and verdicts[column].role == "ignore"]
    changes += [[column] for column in constraints[:MOST_TRIED] if column in free and len(constraints) > 2]
    for change in changes if claimed else ():
        trial = _reading(draft, sorted(set(constraints) ^ set(change)))
        if len(np.unique(trial.harmony)) > 2 and _kinds(trial, claimed):
            for column in change:
                verdicts[column] = LEFT_OUT if column in constraints else TAKEN_IN
            draft.columns.kept = [column for column in draft.columns.kept if column not in change]
            return


def _other_groups(draft: Draft, inputs: Ints) -> Iterator[tuple[Groups, Ints | None]]:
    """By the input, by any other column that is no constraint, by both, by empty rows, or all as one."""
    grid, rows = draft.grid, draft.body.rows
    yield grouping.runs_of(inputs), None
    yield grouping.pooled(draft.groups, inputs[draft.groups.starts])
    for column in draft.columns.with_role("ignore")[:MOST_COLUMNS]:
        codes = grouping.filled_down(grid.codes[column, rows])
        yield grouping.runs_of(codes), None
        yield grouping.runs_of(inputs * len(grid.values.cells) + codes), None
    yield grouping.runs_of(np.cumsum(np.diff(grid.rows[rows], prepend=0) > 1)), None
    yield Groups(np.zeros(1, np.intp), len(rows)), None


@dataclass(frozen=True, eq=False)
class OwnFigures:
    """The sheet's computed columns, and the reading to compare them with."""

    draft: Draft
    unsigned: bool = False
    """Whether both -1 and 1 are violations."""

    @cached_property
    def columns(self) -> list[Theirs]:
        return _columns_aside(self.draft) if self.draft.weights else []

    @cached_property
    def reading(self) -> Reading:
        return _reading(self.draft, self.draft.constraints, self.unsigned)

    @cached_property
    def _found(self) -> list[tuple[Theirs, str, int, Floats]]:
        draft, overt = self.draft, None
        if not self.columns or not self.reading.harmony.any():
            return []
        if draft.header.parse is not None:
            forms = grouping.filled_down(draft.grid.codes[draft.header.candidate, draft.body.overt_rows])
            keys = draft.groups.tableau_of * len(draft.grid.values.cells) + forms
            overt = np.unique(keys, return_inverse=True)[1]
        return list(_matches(self.reading, self.columns, overt))

    @property
    def kinds(self) -> set[str]:
        """Those that the reading reproduces, with either sign."""
        return {kind for _, kind, _, _ in self._found}

    @property
    def sign(self) -> int | None:
        """1 if a larger weighted sum, as written, makes a candidate less likely there, and -1 if more likely."""
        for wanted in ("probabilities", "exponentiated harmonies"):
            if len(signs := {sign for _, kind, sign, _ in self._found if kind == wanted}) == 1:
                return signs.pop()
        return None

    def checks(self, sign: int) -> list[Check]:
        """For each kind of figure that the sheet has, a column that our reading gives, or else one that it should."""
        agreeing = {kind: (theirs, ours) for theirs, kind, own, ours in self._found[::-1] if own in (0, sign)}
        if "probabilities" in agreeing:
            agreeing.pop("exponentiated harmonies", None)
        found = dict(self._claimed(sign)) | agreeing
        checks = []
        for kind, (theirs, ours) in found.items():
            differing, worst = self.reading.compare(theirs, kind, ours)
            place = int(self.draft.grid.columns[theirs.column]), int(self.draft.grid.rows[self.draft.body.rows[worst]])
            figures = float(theirs.values[worst]), float(ours[worst])
            checks.append(Check(place[0], kind, int(theirs.present.sum()), differing, place[1], *figures))
        return sorted(checks, key=lambda check: check.column)

    def _claimed(self, sign: int) -> Iterator[tuple[str, tuple[Theirs, Floats]]]:
        """The columns that say that they are harmonies or probabilities, the first of each kind last."""
        draft = self.draft
        frequency = draft.columns.only("frequency")
        observed = None if frequency is None else shares(draft.values_of(frequency), draft.groups)
        for theirs in self.columns[::-1]:
            key, harmony = draft.header.keys[theirs.column], self.reading.harmony
            if draft.columns.verdicts[theirs.column].role != "computed":
                continue
            if key in vocabulary.HARMONY:
                yield "harmonies", (theirs, harmony if theirs.values @ harmony >= 0 else -harmony)
            is_observed = observed is not None and np.allclose(theirs.values, observed, rtol=0, atol=ROUNDING)
            if key in _PREDICTED and theirs.like_probabilities and not is_observed:
                yield "probabilities", (theirs, self.reading.probabilities(sign))
