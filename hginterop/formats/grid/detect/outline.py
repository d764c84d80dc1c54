"""What each row under a header holds, from which its role is decided."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hginterop.data.arrays import Bools, Ints
from hginterop.data.layout import Verdict
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.detect.header import Header
from hginterop.formats.grid.detect.label_columns import SAMPLE_ROWS
from hginterop.formats.grid.table import BLANK, NUMBER, TEXT, Grid

NEAR_ROWS = 20
"""This many candidates show whether the input stands on every row."""
TALLEST = 200
"""The most rows above a subtotal that it may sum."""


def core_columns(grid: Grid, header: Header) -> tuple[list[int], list[int]]:
    """The columns by which rows are judged: those before the constraints, and the first run of constraints."""
    sample = grid.kinds[:, header.start : header.start + SAMPLE_ROWS]
    sample = sample[:, (sample[header.edge + 1 :] >= NUMBER).any(axis=0)]
    wordy = ((sample == TEXT).sum(axis=1) > (sample >= NUMBER).sum(axis=1)).tolist()
    cells = grid.codes[:, header.start : header.start + SAMPLE_ROWS]
    sparse = (grid.values.numbers[cells] == 0).any(axis=1).tolist()
    before: list[int] = []
    core: list[int] = []
    for column in range(header.candidate + 1, grid.width):
        heading, key = header.headings[column], header.keys[column]
        counts = vocabulary.frequency_rank(heading) is not None
        counted = any(
            vocabulary.frequency_rank(header.headings[c]) is not None or not header.headings[c] for c in before
        )
        known = key in vocabulary.HEADINGS or counts
        if column in (header.label, header.input) or wordy[column]:
            continue
        # Subject and Item are constraints too.
        like_marks = key in vocabulary.BOOKKEEPING and key != "tabprob" and (bool(core) or sparse[column])
        if heading and (not known or like_marks):
            core.append(column)
        elif core and counts and not counted and key not in vocabulary.COMPUTED and len(key) > 1:
            before.append(column)
        elif core:
            break
        else:
            before.append(column)
    return (before, core) if core else (before[:1], [column for column in before[1:] if header.headings[column]])


class Outline:
    """Facts about all the rows at once, and what has been decided so far."""

    def __init__(self, grid: Grid, header: Header) -> None:
        self.grid, self.header = grid, header
        self.before, self.core = core_columns(grid, header)
        self.valued = self.before + self.core
        kinds = grid.kinds
        self.under = np.arange(grid.height) >= header.start
        self.labelled: Bools = kinds[header.label] != BLANK
        self.inputs = np.zeros(grid.height, np.int32) if header.input is None else grid.codes[header.input]
        self.violated: Bools = np.asarray((kinds[self.core] >= NUMBER).any(axis=0))
        self.counted: Bools = np.asarray((kinds[self.before] >= NUMBER).any(axis=0))
        self.numeric: Bools = self.violated | self.counted
        self.worded: Bools = (kinds[self.valued] == TEXT).any(axis=0)
        self.gap: Bools = np.diff(grid.rows, prepend=0) > 1
        self.repeats = self._same(header.names_row) & self.under
        self.headers = self.repeats | (self._same(header.abbreviations_row) & self.under)
        self.taken: Bools = self.labelled & self.under & ~self.headers
        self.last_solid = int(np.flatnonzero(self.taken & self.violated).max(initial=header.start))
        self.continues: Bools = self.taken & ((self.inputs == 0) | (self.inputs == np.roll(self.inputs, 1)))
        self.spaced = 2 * np.count_nonzero(self.gap & self.continues) > self.continues.sum() > 1
        """Where most candidates have an empty row above them, one parts nothing."""
        self.verdicts: dict[int, Verdict] = {}

    def _same(self, row: int | None) -> Bools:
        """The rows that repeat a row of the header."""
        columns = self.core or self.valued
        if row is None or not (self.grid.kinds[columns, row] == TEXT).any():
            return np.zeros(self.grid.height, bool)
        same: Bools = (self.grid.codes[columns] == self.grid.codes[columns, row][:, None]).all(axis=0)
        return same

    def role(self, row: int) -> str:
        return self.verdicts[row].role if row in self.verdicts else ""

    @cached_property
    def titles(self) -> Bools:
        """The rows right above each input, if they all hold a label alone, the first included."""
        lone = np.zeros(self.grid.height, bool)
        top = self.header.start - 1
        if (
            top > (self.header.abbreviations_row or self.header.names_row)
            and self.labelled[top]
            and not self.numeric[top]
        ):
            over = np.flatnonzero(self.taken & ~self.continues) - 1
            lone[over] = (self.labelled & ~self.numeric & (self.inputs == 0))[over].all()
        return lone

    @cached_property
    def titled(self) -> bool:
        """Whether every header, the first included, has a lone text right above it."""
        rows = np.array([self.header.names_row, *np.flatnonzero(self.repeats & ~np.roll(self.repeats, 1))]) - 1
        return bool(rows[0] >= 0 and (np.count_nonzero(self.grid.codes[:, rows], axis=0) == 1).all())


@dataclass(frozen=True, eq=False)
class Row:
    """One row, as the rules see it."""

    table: Outline
    at: int

    @cached_property
    def label(self) -> str:
        return self.table.grid.text(self.at, self.table.header.label)

    @property
    def word(self) -> str:
        return self.label.casefold().rstrip(":")

    @property
    def input(self) -> int:
        """The code of its input, or 0."""
        return int(self.table.inputs[self.at])

    @property
    def last(self) -> bool:
        """Whether no row under it has a label and violations."""
        return self.at >= self.table.last_solid

    @property
    def beyond(self) -> bool:
        """Whether it lies under the last row that has."""
        return self.at > self.table.last_solid

    @property
    def gap(self) -> bool:
        return bool(self.table.gap[self.at])

    @property
    def numeric(self) -> bool:
        return bool(self.table.numeric[self.at])

    @property
    def apart(self) -> bool:
        return self.gap or not self.table.taken[self.at - 1]

    @property
    def parted(self) -> bool:
        """As `apart`, where an empty row means something."""
        return (self.gap and not self.table.spaced) or not self.table.taken[self.at - 1]

    @property
    def shares_input(self) -> bool:
        return self.input != 0 and self.input in self.table.inputs[self.at - 1 : self.at + 2 : 2]

    @cached_property
    def leading_texts(self) -> list[str]:
        """Its cells before the constraints."""
        table = self.table
        return [text for text in table.grid.texts(self.at)[: (table.core or table.valued)[0]] if text]

    @cached_property
    def valued_texts(self) -> set[str]:
        return {self.table.grid.text(self.at, column) for column in self.table.valued} - {""}

    @cached_property
    def above(self) -> Ints:
        """The nearest candidates above it."""
        first = max(self.at - TALLEST, 0)
        return first + np.flatnonzero(self.table.taken[first : self.at])

    @property
    def inputs_on_every_row(self) -> bool:
        """Whether the candidates just above it all have their input beside them."""
        inputs = self.table.inputs[self.above[-NEAR_ROWS:]]
        return len(inputs) > 1 and bool(inputs.all()) and len(set(inputs)) < len(inputs)

    @property
    def gaps_above(self) -> bool:
        """Whether empty rows part the tableaux above it."""
        return bool(self.table.gap[self.above[1:]].any())

    @cached_property
    def is_sum(self) -> bool:
        """Whether its numbers are the sums of the last few candidates, or of them all."""
        table, grid = self.table, self.table.grid
        columns = [column for column in table.valued if grid.kinds[column, self.at] == NUMBER]
        above = np.flatnonzero(table.taken[: self.at]) if self.last else self.above
        totals = grid.values.numbers[grid.codes[columns, self.at]]
        if not totals.any() or len(above) < 2:
            return False
        sums = np.cumsum(grid.values.numbers[grid.codes[:, above[::-1]][columns]], axis=1)
        return bool(np.isclose(sums[:, 1:], totals[:, None], rtol=1e-3).all(axis=0).any())
