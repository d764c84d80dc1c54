"""The rules for the rows above the tableaux, among which a Solver sheet has its weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hginterop.data.arrays import Ints
from hginterop.formats.cells import has_digits
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.computed import SAMPLE_ROWS, is_harmony
from hginterop.formats.grid.detect.header import Header
from hginterop.formats.grid.detect.row_rules import NOTE, UNNAMED
from hginterop.formats.grid.detect.rules import Rules
from hginterop.formats.grid.numbers import Numbers
from hginterop.formats.grid.table import NUMBER, TEXT, Grid

UNLABELLED = "numbers that are not labelled as weights"


def gives_a_harmony_column(grid: Grid, row: int, columns: list[int], candidates: Ints) -> bool:
    """Whether, with that row as the weights of some of the columns, another column holds the harmonies."""
    weighted = [column for column in columns if grid.kinds[column, row] == NUMBER]
    numbers, rows = Numbers(grid, None), candidates[:SAMPLE_ROWS]
    weights = numbers.loosely(np.array([row]), weighted)[0]
    if np.count_nonzero(weights) < 2 or len(rows) < 3:
        return False
    marks, later = numbers.loosely(rows, weighted), numbers.loosely(rows, range(weighted[-1] + 1, grid.width))
    # Rows of totals may be among the candidates still, and have no harmony.
    present = grid.codes[weighted[-1] + 1 :, rows] != 0
    filled = [(values, own) for values, own in zip(later.T, present, strict=True) if 2 * own.sum() > max(len(own), 4)]
    return any(is_harmony(values[own], marks[own], weights) for values, own in filled)


@dataclass(frozen=True, eq=False)
class TopRow:
    grid: Grid
    header: Header
    at: int
    columns: list[int]
    """Those that may be constraints."""
    candidates: Ints

    @cached_property
    def labels(self) -> list[str]:
        cells = zip(self.grid.texts(self.at)[: self.columns[0]], self.grid.kinds[:, self.at].tolist(), strict=False)
        return [text for text, kind in cells if kind == TEXT]

    @cached_property
    def numeric(self) -> bool:
        """A row of dashes is a rule, though each reads as 0."""
        grid = self.grid
        figures = any(map(has_digits, grid.texts(self.at))) or any(grid.fault(self.at, c) for c in self.columns)
        return figures and bool((grid.kinds[self.columns, self.at] >= NUMBER).any())

    @property
    def last_name(self) -> int:
        return self.header.abbreviations_row or self.header.names_row


TOP = Rules[TopRow]()


@TOP.give("weights", "it is labelled as weights")
def labelled_weights(row: TopRow) -> bool:
    return bool(row.grid.kinds[row.columns, row.at].any()) and any(map(vocabulary.is_weights, row.labels))


@TOP.give("weights", "the sheet's own harmonies follow from it")
def weights_of_the_harmonies(row: TopRow) -> bool:
    return row.numeric and gives_a_harmony_column(row.grid, row.at, row.columns, row.candidates)


@TOP.give("weights", "numbers that touch the header")
def numbers_touching_the_header(row: TopRow) -> bool:
    known = vocabulary.INPUT | vocabulary.CANDIDATE | vocabulary.BOOKKEEPING
    headings = all(vocabulary.key(text) in known or vocabulary.frequency_rank(text) is not None for text in row.labels)
    return row.numeric and row.header.names_row - 1 <= row.at <= row.last_name + 1 and headings


@TOP.ask(UNNAMED, "weights", "ignore")
def first_candidate_without_label(row: TopRow) -> bool:
    if not row.numeric or row.at < row.last_name or row.header.input is None:
        return False
    inputs = row.grid.codes[row.header.input]
    return bool(inputs[row.at] == inputs[row.candidates[0]] != 0)


@TOP.give("ignore", UNLABELLED)
def numbers_above_the_table(row: TopRow) -> bool:
    return row.numeric


@TOP.give("ignore", NOTE)
def title_above_the_table(row: TopRow) -> bool:
    return True
