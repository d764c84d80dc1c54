"""Small tables of names and numbers, from text or a spreadsheet."""

from collections.abc import Iterator

from hginterop.errors import HGInteropError
from hginterop.formats.grid.cells import Fault, decimal_mark, number
from hginterop.formats.grid.table import Grid


def grids_of(content: bytes, name: str) -> Iterator[Grid]:
    from hginterop.formats.sheets import Sheets, is_spreadsheet
    from hginterop.formats.text import text_grid

    if is_spreadsheet(content):
        sheets = Sheets(content, name)
        yield from (grid for grid in map(sheets.grid, sheets.visible) if grid.height)
    else:
        yield text_grid(content, name)[0]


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
        return [column for column, cell in cells if str(cell).strip("*!-") and number(cell, "point") is not None]

    def check_surplus(self, rows: list[int], columns: list[int]) -> None:
        for row in rows:
            for column in sorted(set(self.numeric(row)).difference(columns)):
                message = "this number is one too many. If a decimal comma has split a number in two, type a point."
                raise HGInteropError(message, self.grid.place(row, column))

    def value(self, row: int, column: int) -> float | None:
        cell = self.grid.cell(row, column)
        return number(cell, self.decimal) if str(cell).strip("*!-") else None

    def number(self, row: int, column: int, what: str) -> float:
        if (value := self.value(row, column)) is not None:
            return value
        cell = self.grid.cell(row, column)
        if isinstance(cell, Fault):
            raise HGInteropError(cell.reason, self.grid.place(row, column))
        if number(cell, "comma") is not None and number(cell, "point") is not None and "," in str(cell):
            raise HGInteropError(
                f'"{cell}" may be read in two ways. Write it with a decimal point and no comma.',
                self.grid.place(row, column),
            )
        raise HGInteropError(
            f'"{cell}" is not {what}. Type a number.' if cell else f"{what} is missing. Type one.",
            self.grid.place(row, column),
        )
