"""Decides which candidates form a tableau, and which are parses of one overt form."""

from dataclasses import dataclass, replace
from functools import cached_property
from unicodedata import is_normalized, normalize

import numpy as np

from hginterop.data.arrays import Ints
from hginterop.data.layout import Verdict
from hginterop.formats.grid import grouping, labels, vocabulary
from hginterop.formats.grid.choices import column_setting, question
from hginterop.formats.grid.detect.draft import Draft
from hginterop.formats.grid.detect.header import Header
from hginterop.formats.grid.detect.own_figures import sums_parses
from hginterop.formats.grid.detect.rows import Body
from hginterop.formats.grid.detect.rules import GIVEN, Rules
from hginterop.formats.grid.grouping import Groups
from hginterop.formats.grid.table import TEXT, DistinctCells, Grid
from hginterop.options.files import ReadOptions

OPENED = Verdict("separate", "each-input-opens-a-tableau", "each input opens a tableau")
RUNS = Verdict("separate", "runs-of-one-input", "neighbouring rows with one input are a tableau")
POOLED = Verdict("pool", "given", f"rows with one input are a tableau, {GIVEN}")


def input_codes(grid: Grid, header: Header, body: Body) -> Ints:
    """For each candidate, a code that is equal for equal inputs."""
    rows, column = np.maximum.accumulate(body.input_rows), header.input_column(grid)
    if column is None:
        return np.zeros(len(rows), np.intp)
    codes = np.asarray(grid.codes[column, rows], np.intp)
    if grid.values.joined.isascii() or is_normalized("NFC", grid.values.joined):
        return codes
    # An accent may be typed as one character or as two, and the input is the same.
    used = np.flatnonzero(np.bincount(codes))
    first, same = dict[str, int](), np.arange(used[-1] + 1)
    pairs = zip(grid.values.labels(used), used.tolist(), strict=True)
    same[used] = [first.setdefault(normalize("NFC", text), code) for text, code in pairs]
    return same[codes]


def candidate_codes(grid: Grid, header: Header, body: Body) -> Ints:
    """For each candidate, a code that is equal for equal candidates."""
    codes = np.asarray(grid.codes[header.label, body.rows], np.intp)
    if grid.values.has_hands:
        names = labels.without_hands(grid.values.labels(codes))[0]
        codes = DistinctCells().add(names, len(names)).astype(np.intp)
    if header.parse is None:
        return codes
    overt = grouping.filled_down(grid.codes[header.candidate, body.overt_rows])
    return np.unique(overt * len(grid.values.cells) + codes, return_inverse=True)[1]


def first_groups(body: Body, inputs: Ints, candidates: Ints) -> tuple[Groups, Verdict]:
    """The tableaux, before recurring inputs are dealt with."""
    if (body.input_rows == body.rows).all():
        return grouping.blocks(inputs, candidates), RUNS
    return Groups(np.flatnonzero(body.input_rows >= 0), len(body.rows)), OPENED


@dataclass(frozen=True, eq=False)
class Pair:
    """The candidates' column and another of text, taken as overt forms and their parses."""

    draft: Draft
    overt: int
    parse: int

    @cached_property
    def forms(self) -> Ints:
        """For each row, the first row of its tableau with the same overt form."""
        draft = self.draft
        keys = draft.groups.tableau_of * len(draft.grid.values.cells) + draft.grid.codes[self.overt, draft.body.rows]
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        return np.asarray(first[inverse])

    @cached_property
    def further(self) -> Ints:
        """The rows whose overt form has come before."""
        return np.flatnonzero(self.forms != np.arange(len(self.forms)))

    @cached_property
    def is_possible(self) -> bool:
        """Whether some form has several parses, each different, and each form has one frequency."""
        draft, parses = self.draft, self.draft.grid.codes[self.parse, self.draft.body.rows]
        if not len(self.further) or len(self.forms) - len(self.further) == len(draft.groups.starts):
            return False
        if len(np.unique(self.forms * len(draft.grid.values.cells) + parses)) < len(parses):
            return False
        column = draft.columns.only("frequency")
        counts = np.zeros(len(parses)) if column is None else draft.values_of(column)
        largest = np.zeros(len(counts))
        np.maximum.at(largest, self.forms, counts)
        return bool(((counts == 0) | (counts == largest[self.forms])).all())

    @property
    def repeats_frequencies(self) -> int:
        """How many rows repeat their form's frequency, if every parse does."""
        if (column := self.draft.columns.only("frequency")) is None:
            return 0
        counts = self.draft.values_of(column)
        return int(np.count_nonzero(counts[self.further])) if (counts == counts[self.forms]).all() else 0

    def key(self, column: int) -> str:
        return self.draft.header.keys[column]


PARSES = Rules[Pair]()


@PARSES.give("hidden", "candidates with the same surface form are its parses")
def surface_beside_candidate(pair: Pair) -> bool:
    return (
        pair.key(pair.overt) in vocabulary.CANDIDATE | vocabulary.OVERT and pair.key(pair.parse) in vocabulary.CANDIDATE
    )


@PARSES.give("hidden", "the sheet's own probabilities treat rows with the same form as its parses")
def parses_in_the_sheets_tableaux(pair: Pair) -> bool:
    regrouped = pair.draft.structure["tableaux"].rule == "sheets-own-probabilities"
    return (regrouped and pair.overt == pair.draft.header.candidate) or sums_parses(pair.draft, pair.forms)


@PARSES.ask("rows with the same text in {} have the same frequency, as the parses of one overt form would.")
def one_frequency_for_each_form(pair: Pair) -> bool:
    return pair.repeats_frequencies > 1


def find_parses(draft: Draft, options: ReadOptions) -> None:
    """Hidden structure that no heading announces."""
    header, grid, verdicts = draft.header, draft.grid, draft.columns.verdicts
    if header.parse is not None:
        return
    free = [c for c in draft.columns.with_role("ignore") if verdicts[c].rule not in ("given", "stored")]
    texts = [c for c in free if c < draft.constraints[0] and (grid.kinds[c, draft.body.rows] == TEXT).all()]
    for other in texts:
        for pair in (Pair(draft, other, header.candidate), Pair(draft, header.candidate, other)):
            if not pair.is_possible or not (rule := PARSES.first(pair)):
                continue
            if rule.role == "ignore":
                raise _question(pair, other, rule.doubt([f"column {grid.letter(pair.overt)}"]), rule.name, options)
            draft.header, draft.structure["parses"] = (
                replace(header, candidate=pair.overt, parse=pair.parse),
                rule.verdict,
            )
            verdicts[pair.overt], verdicts[pair.parse] = (
                replace(rule.verdict, role=own) for own in ("candidate", "parse")
            )
            draft.columns.kept = [column for column in draft.columns.kept if column != other]
            return


def _question(pair: Pair, other: int, doubt: str, rule: str, options: ReadOptions) -> Exception:
    grid, headings = pair.draft.grid, pair.draft.header.headings
    parses = tuple(
        column_setting(grid, headings, [c], role) for c, role in ((pair.overt, "candidate"), (pair.parse, "parse"))
    )
    answers = {
        f"Column {grid.letter(pair.parse)} holds hidden parses of column {grid.letter(pair.overt)}": parses,
        f"Column {grid.letter(other)} is not part of the tableaux": (
            column_setting(grid, headings, [other], "ignore"),
        ),
    }
    return question(doubt, grid.place(pair.draft.header.names_row, other), options, "column", answers, rule)
