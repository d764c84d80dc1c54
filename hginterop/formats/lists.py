"""Small tables of names and numbers, from text or a spreadsheet."""

from collections.abc import Iterator

from hginterop.errors import HGInteropError
from hginterop.formats.cells import decimal_mark, has_digits, number, typed_number
from hginterop.formats.grid.table import Grid
from hginterop.formats.signatures import is_spreadsheet
from hginterop.formats.text import text_grid


def grids_of(content: bytes, name: str) -> Iterator[Grid]:
    if is_spreadsheet(content):
        from hginterop.formats.sheets import Sheets

        sheets = Sheets(content, name)
        yield from (grid for grid in map(sheets.grid, sheets.visible) if grid.height)
    else:
        yield text_grid(content, name)


class Listing:
    """A grid whose cells are read one by one."""

    def __init__(self, grid: Grid, decimal: str | None = None) -> None:
        self.grid = grid
        self.decimal = decimal or decimal_mark(grid.values.cells) or ("comma" if grid.comma_likely else None)
        self.rows = [row for row in range(grid.height) if not grid.text(row, 0).startswith("# ")]

    def filled(self, row: int) -> list[int]:
        return [column for column in range(self.grid.width) if self.grid.codes[column, row]]

    def numeric(self, row: int) -> list[int]:
        """The columns that hold a number, even one that can be read in two ways."""
        cells = ((column, self.grid.cell(row, column)) for column in self.filled(row))
        return [column for column, cell in cells if has_digits(cell) and number(cell, "point") is not None]

    def check_surplus(self, rows: list[int], columns: list[int]) -> None:
        for row in rows:
            for column in sorted(set(self.numeric(row)).difference(columns)):
                message = "this number is one too many. If a decimal comma has split a number in two, type a point."
                raise HGInteropError(message, self.grid.place(row, column))

    def number(self, row: int, column: int, what: str) -> float:
        return typed_number(self.grid.cell(row, column), what, self.grid.place(row, column), self.decimal)
