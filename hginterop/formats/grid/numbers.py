"""Reads blocks of cells that must all be numbers."""

import re
from collections.abc import Sequence

import numpy as np

from hginterop.data.arrays import Floats, Ints
from hginterop.errors import AmbiguousError, Choice, HGInteropError, listing
from hginterop.formats.cells import cut_short, decimal_mark, number
from hginterop.formats.grid.table import MISSING, Codes, Grid
from hginterop.options.files import ReadOptions
from hginterop.options.naming import named
from hginterop.options.numbers import readings

MOST_LISTED = 5

_TWO_WAYS = re.compile(r"[-+−–]?[1-9][0-9]{0,2}[.,][0-9]{3}\s*%?")


def block(grid: Grid, rows: Ints, columns: Sequence[int]) -> Codes:
    """The codes of some cells, columns × rows."""
    codes = grid.codes[list(columns)]
    together = len(rows) and rows[-1] - rows[0] == len(rows) - 1 and (np.diff(rows) == 1).all()
    return codes[:, rows[0] : rows[-1] + 1] if together else codes.take(rows, axis=1)


class Numbers:
    """The numbers in some rows and columns, under the decimal mark that those cells show."""

    def __init__(
        self, grid: Grid, rows: Ints, columns: Sequence[int], frequency: int | None, options: ReadOptions
    ) -> None:
        self.grid, self.table = grid, grid.values.numbers
        self.notes: list[str] = []
        values = grid.values
        digits = values.starting("123456789+-−–")
        digits = digits[np.fromiter(map(len, values.texts[digits].tolist()), np.intp, len(digits)) < 12]
        two_ways = digits[[bool(_TWO_WAYS.fullmatch(text)) for text in values.texts[digits].tolist()]]
        if not len(two_ways):
            return
        codes = block(grid, rows, columns)
        used = np.zeros(len(self.table), bool)
        used[codes] = True
        two_ways = two_ways[used[two_ways]]
        if not len(two_ways):
            return
        decimal = options.decimal or decimal_mark(values.texts[used].tolist())
        doubts = [code for code in two_ways.tolist() if grid.comma_likely or "," in values.texts[code]]
        if not decimal and not doubts and frequency is not None:
            doubts = self._among_counts(grid.codes[frequency, rows], two_ways)
        if doubts and not decimal:
            row, column = np.argwhere(doubts[0] == codes.T)[0]
            raise self._which_mark(int(rows[row]), columns[column])
        self.table = self.table.copy()
        self.table[two_ways] = [number(text, decimal) for text in values.texts[two_ways].tolist()]

    def _among_counts(self, codes: Codes, two_ways: Ints) -> list[int]:
        """A frequency of 1.250 beside one of 37 may well be a count with a point between its thousands."""
        plain = self.table[codes[~np.isin(codes, two_ways)]]
        found: list[int] = np.intersect1d(codes, two_ways).tolist()
        return found if (plain > 1).any() else []

    def _which_mark(self, row: int, column: int) -> AmbiguousError:
        text = self.grid.text(row, column)
        point, comma = (f"{value:g}" for value in readings(text))
        return AmbiguousError(
            f'"{text}" may be {point} or {comma}. '
            f"Give {named('decimal', 'point')} for {point}, or {named('decimal', 'comma')} for {comma}.",
            self.grid.place(row, column),
            [Choice(f"{text} is {point}", {"decimal": "point"}), Choice(f"{text} is {comma}", {"decimal": "comma"})],
        )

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
