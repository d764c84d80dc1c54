"""A grid of cells, held as codes so that each distinct value is looked at only once."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.layout import StoredSigns
from hginterop.errors import Place, column_letters
from hginterop.formats import size_limits
from hginterop.formats.cells import ERRORS, HANDS, NUMBER_STARTS, TRUTHS, Cell, Fault, Span, error_cell, label, number
from hginterop.options.numbers import SPACES

BLANK, TEXT, NUMBER, FAULT = range(4)
"""The kinds of cell. A fault stands where a number might, so `kind >= NUMBER` takes in both."""

MISSING = ("NA", "NaN", "nan")

_TWO_WAYS = re.compile(r"[-+−–]?[1-9][0-9]{0,2}[.,][0-9]{3}\s*%?")

Codes = NDArray[np.int32]


class DistinctCells:
    """The distinct values of a grid. Each has a code, and that of a blank is 0."""

    def __init__(self) -> None:
        # Looking a value up gives it the next code, if it has none.
        self.index: dict[Cell, int] = defaultdict(count(1).__next__, {"": 0})

    def add(self, cells: Iterable[Cell], size: int) -> Codes:
        return np.fromiter(map(self.index.__getitem__, cells), np.int32, size)

    def find(self, cells: Iterable[Cell]) -> list[int]:
        return [self.index[cell] for cell in cells if cell in self.index]

    @cached_property
    def cells(self) -> NDArray[np.object_]:
        cells = np.fromiter(self.index, object, len(self.index))
        for code in self.find(ERRORS):
            cells[code] = error_cell(cells[code])
        return cells

    @cached_property
    def _typed(self) -> Ints:
        """The codes of values that a spreadsheet stored as something other than text."""
        if set(map(type, self.index)) == {str}:
            return np.array(self.find(ERRORS), np.intp)
        return np.flatnonzero([type(cell) is not str for cell in self.cells.tolist()])

    @cached_property
    def texts(self) -> NDArray[np.object_]:
        """The values that are text, with '' for the rest."""
        texts = self.cells.copy()
        texts[self._typed] = ""
        return texts

    @cached_property
    def initials(self) -> NDArray[np.uint32]:
        """The code point with which each text begins."""
        return self.texts.astype("U1").view(np.uint32)

    def starting(self, characters: str) -> Ints:
        """The codes of the texts that begin with one of the characters."""
        wanted = np.zeros(max(map(ord, characters)) + 2, bool)
        wanted[[*map(ord, characters)]] = True
        return np.flatnonzero(wanted.take(self.initials, mode="clip"))

    @cached_property
    def numbers(self) -> Floats:
        """Each value's number if the decimal mark is in doubt a point: 0 for a blank, and NaN if it has none."""
        numbers = np.full(len(self.cells), np.nan)
        hopeful, digits = self.starting(NUMBER_STARTS), self.starting("0123456789")
        # Most files have only plain numbers among these, and those convert in one go.
        texts = self.texts[digits].tolist()
        joined = "".join(texts)
        if joined.isascii() and "_" not in joined:
            with suppress(ValueError):
                numbers[digits] = list(map(float, texts))
                numbers[np.isinf(numbers)] = np.nan
                hopeful = np.setdiff1d(hopeful, digits, assume_unique=True)
        hopeful = np.concatenate([hopeful, self._typed, np.array(self.find(TRUTHS), np.intp)])
        numbers[hopeful] = [number(cell, "point") for cell in self.cells[hopeful].tolist()]
        numbers[0] = 0
        return numbers

    @cached_property
    def kinds(self) -> NDArray[np.uint8]:
        kinds = np.where(np.isnan(self.numbers), TEXT, NUMBER).astype(np.uint8)
        kinds[self._typed[kinds[self._typed] == TEXT]] = FAULT
        kinds[self.find(MISSING)] = FAULT
        kinds[0] = BLANK
        return kinds

    @cached_property
    def numbers_or_zeros(self) -> Floats:
        return np.where(np.isnan(self.numbers), 0.0, self.numbers)

    @cached_property
    def two_ways(self) -> Ints:
        """The codes of texts such as 1,250, whose number depends on the decimal mark."""
        digits = self.starting("123456789+-−–")
        digits = digits[np.fromiter(map(len, self.texts[digits].tolist()), np.intp, len(digits)) < 12]
        return digits[[bool(_TWO_WAYS.fullmatch(text)) for text in self.texts[digits].tolist()]]

    @cached_property
    def joined(self) -> str:
        """All the texts, for a quick search."""
        return "\0".join(self.texts.tolist())

    @cached_property
    def has_hands(self) -> bool:
        return not self.joined.isascii() and any(hand in self.joined for hand in HANDS)

    def labels(self, codes: Codes | Ints) -> list[str]:
        cells: list[str] = self.cells[codes].tolist()
        return list(map(label, cells)) if len(self._typed) else cells


@dataclass(frozen=True, eq=False)
class Grid:
    """A table without its empty rows, and with each run of empty columns cut to one.

    The parser counts rows and columns as they stand here. `rows` and `columns` say where they are in the file.
    """

    codes: Codes
    """Columns × rows."""
    values: DistinctCells
    rows: Ints
    columns: Ints
    where: Place
    merged: Sequence[Span] = ()
    hidden_rows: Sequence[int] = ()
    computed: Mapping[int, str] = field(default_factory=dict)
    """The file's columns that hold formulas of weighted sums or probabilities, with the function that shows it."""
    comma_likely: bool = False
    """Whether the file was saved as it is where decimal commas are the custom."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """The role that an earlier run gave to the column under each of these headings."""
    signs: Mapping[str, StoredSigns] = field(default_factory=dict)
    """The signs that an earlier run was told to read it with."""
    separator: str | None = None
    encoding: str | None = None
    """That of its text, if it is not Unicode."""
    own: bool = False
    """Whether this is a CSV file as we write them."""
    guarded: bool = False
    """Whether it is laid out as our OTSoft text is, in which an apostrophe keeps a label from being a formula."""

    @classmethod
    def of_cells(cls, rows: Ints, columns: Ints, codes: Codes, values: DistinctCells, where: Place) -> "Grid":
        """From the row, column and code of each cell."""
        if not codes.all():
            filled = np.flatnonzero(codes)
            rows, columns, codes = rows[filled], columns[filled], codes[filled]
        (used_rows, row_of), (used_columns, column_of) = ranks(rows), ranks(columns, spaced=True)
        size_limits.check_table(len(used_rows), len(used_columns), where)
        table = np.zeros((len(used_columns), len(used_rows)), np.int32)
        table.ravel()[column_of * len(used_rows) + row_of] = codes
        return cls(table, values, used_rows, used_columns, where)

    @classmethod
    def of_stored(
        cls, rows: Ints, columns: Ints, codes: Codes, raw: DistinctCells, where: Place, convert: Callable[[Any], Cell]
    ) -> "Grid":
        """As `of_cells`, from values as a program stored them. `convert` makes a cell of any that is not text."""
        values = DistinctCells()
        tidy = values.add((c.strip(SPACES) if isinstance(c, str) else convert(c) for c in raw.index), len(raw.index))
        return cls.of_cells(rows, columns, tidy[codes], values, where)

    @cached_property
    def kinds(self) -> NDArray[np.uint8]:
        return self.values.kinds.take(self.codes)

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.columns)

    def cell(self, row: int, column: int) -> Cell:
        cell: Cell = self.values.cells[self.codes[column, row]]
        return cell

    def text(self, row: int, column: int | None) -> str:
        return "" if column is None else label(self.cell(row, column))

    def texts(self, row: int) -> list[str]:
        return self.values.labels(self.codes[:, row])

    def place(self, row: int | None = None, column: int | None = None) -> Place:
        return replace(
            self.where,
            row=None if row is None else int(self.rows[row]),
            column=None if column is None else int(self.columns[column]),
        )

    def row_indices(self, rows: Ints) -> Ints:
        """Where some of the file's rows stand here."""
        return rows if self.rows[-1] == self.height - 1 else np.searchsorted(self.rows, rows)

    def column_index(self, column: int) -> int:
        return int(np.searchsorted(self.columns, column))

    def line(self, row: int) -> int:
        """A row's number, as the user sees it."""
        return int(self.rows[row]) + 1

    def letter(self, column: int) -> str:
        return column_letters(int(self.columns[column]))

    def fault(self, row: int, column: int) -> Fault | None:
        cell = self.cell(row, column)
        return cell if isinstance(cell, Fault) else None

    def without_rows(self, dropped: Bools) -> "Grid":
        return replace(self, codes=self.codes[:, ~dropped], rows=self.rows[~dropped]) if dropped.any() else self

    def without_columns(self, columns: Iterable[int]) -> "Grid":
        """With the given columns of the file left empty."""
        blanked = np.isin(self.columns, list(columns))
        grid = replace(self, codes=np.where(blanked[:, None], 0, self.codes)) if blanked.any() else self
        return grid.without_rows(np.asarray(~grid.codes.any(axis=0)))

    def filled(self) -> dict[tuple[int, int], Cell]:
        """Each cell that holds something, by its row and column in the file."""
        columns, rows = np.nonzero(self.codes)
        places = zip(self.rows[rows].tolist(), self.columns[columns].tolist(), strict=True)
        return dict(zip(places, self.values.cells[self.codes[columns, rows]].tolist(), strict=True))


def ranks(positions: Ints, spaced: bool = False) -> tuple[Ints, Ints]:
    """The distinct positions in order, and each position's index among them. `spaced` adds one for each gap."""
    used = np.zeros(positions.max(initial=-1) + 1, bool)
    used[positions] = True
    if spaced:
        used[1:] |= used[:-1].copy()
    distinct = np.flatnonzero(used)
    return distinct, positions if len(distinct) == len(used) else (np.cumsum(used) - 1)[positions]
