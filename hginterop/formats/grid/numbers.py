"""Reads blocks of cells that must all be numbers."""

from collections.abc import Sequence

import numpy as np

from hginterop.data.arrays import Floats, Ints
from hginterop.errors import AmbiguousError, Choice, HGInteropError, listing
from hginterop.formats.cells import cut_short, decimal_mark, number
from hginterop.formats.grid.table import MISSING, Codes, Grid
from hginterop.options.naming import named
from hginterop.options.numbers import readings

MOST_LISTED = 5


def block(grid: Grid, rows: Ints, columns: Sequence[int]) -> Codes:
    """The codes of some cells, columns × rows."""
    if 4 * len(rows) < grid.height:
        return grid.codes.take(rows, axis=1)[list(columns)]
    codes = grid.codes[list(columns)]
    together = len(rows) and rows[-1] - rows[0] == len(rows) - 1 and (np.diff(rows) == 1).all()
    return codes[:, rows[0] : rows[-1] + 1] if together else codes.take(rows, axis=1)


def decimal_of(grid: Grid, rows: Ints, columns: Sequence[int], frequency: int | None) -> str | None:
    """The decimal mark that some cells show, if any of them depends on it."""
    values, two_ways = grid.values, grid.values.two_ways
    if not len(two_ways):
        return None
    codes = block(grid, rows, columns)
    used = np.zeros(len(values.cells), bool)
    used[codes] = True
    two_ways = two_ways[used[two_ways]]
    if not len(two_ways):
        return None
    if decimal := decimal_mark(values.texts[used].tolist()):
        return decimal
    doubts = [code for code in two_ways.tolist() if grid.comma_likely or "," in values.texts[code]]
    if not doubts and frequency is not None:
        doubts = _among_counts(grid, grid.codes[frequency, rows], two_ways)
    if doubts:
        row, column = np.argwhere(doubts[0] == codes.T)[0]
        raise _which_mark(grid, int(rows[row]), columns[column])
    return "point"


def _among_counts(grid: Grid, codes: Codes, two_ways: Ints) -> list[int]:
    """A frequency of 1.250 beside one of 37 may well be a count with a point between its thousands."""
    plain = grid.values.numbers[codes[~np.isin(codes, two_ways)]]
    found: list[int] = np.intersect1d(codes, two_ways).tolist()
    return found if (plain > 1).any() else []


def _which_mark(grid: Grid, row: int, column: int) -> AmbiguousError:
    text = grid.text(row, column)
    point, comma = (f"{value:g}" for value in readings(text))
    return AmbiguousError(
        f'"{text}" may be {point} or {comma}. '
        f"Give {named('decimal', 'point')} for {point}, or {named('decimal', 'comma')} for {comma}.",
        grid.place(row, column),
        [Choice(f"{text} is {point}", {"decimal": "point"}), Choice(f"{text} is {comma}", {"decimal": "comma"})],
    )


class Numbers:
    """A grid's numbers under a decimal mark."""

    def __init__(self, grid: Grid, decimal: str | None) -> None:
        self.grid, self.table = grid, grid.values.numbers
        self.notes: list[str] = []
        if decimal == "comma":
            two_ways, self.table = grid.values.two_ways, self.table.copy()
            self.table[two_ways] = [number(text, decimal) for text in grid.values.texts[two_ways].tolist()]

    def loosely(self, rows: Ints, columns: Sequence[int]) -> Floats:
        """Rows × columns, with 0 for any cell that is no number."""
        values = self.grid.values
        table = values.numbers_or_zeros if self.table is values.numbers else np.nan_to_num(self.table)
        return table.take(block(self.grid, rows, columns)).T

    def read(self, rows: Ints, columns: Sequence[int], what: str) -> Floats:
        """Rows × columns. A blank is 0, and any other cell that is no number is an error."""
        codes = block(self.grid, rows, columns)
        numbers = self.table.take(codes)
        if np.isnan(self.table).any() and np.isnan(numbers.min(initial=0)):
            self._blank_missing(codes, numbers)
            bad = np.argwhere(np.isnan(numbers).T)
            if len(bad):
                cells = [(int(rows[row]), columns[column]) for row, column in bad[: MOST_LISTED + 1].tolist()]
                raise self._error(cells, len(bad), what)
        return numbers.T

    def _blank_missing(self, codes: Codes, numbers: Floats) -> None:
        """R writes NA for each blank. Where there are blanks or zeros too, NA means something else."""
        missing = np.isin(codes, self.grid.values.find(MISSING))
        missing &= ~(numbers == 0).any(axis=1, keepdims=True)
        if missing.sum() > 1:
            numbers[missing] = 0
            self.notes.append("NA is read as a blank, that is 0, in columns that have no other blanks or zeros.")

    def problem(self, row: int, column: int, what: str) -> str:
        fault = self.grid.fault(row, column)
        shown = cut_short(self.grid.text(row, column))
        return fault.reason if fault else f'"{shown}" is not {what}. Type a number, or leave the cell blank for 0.'

    def _error(self, cells: list[tuple[int, int]], count: int, what: str) -> HGInteropError:
        message = self.problem(*cells[0], what)
        if count > 1:
            others = listing(f"{self.grid.letter(column)}{self.grid.line(row)}" for row, column in cells[1:])
            more = f" and {count - len(cells):,} more" if count > len(cells) else ""
            message += f" Other cells that hold no number: {others}{more}."
        if len({column for _, column in cells}) == 1 and count > MOST_LISTED:
            setting = f"{self.grid.letter(cells[0][1])}=ignore"
            message += f" To leave the column out, give {named('column', setting)}."
        return HGInteropError(message, self.grid.place(*cells[0]))
