"""A workbook that is being edited."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hginterop.data.arrays import Floats, Ints
from hginterop.errors import HGInteropError, column_letters
from hginterop.formats.ooxml import imprint
from hginterop.formats.ooxml.imprint import Cells, Held, Position
from hginterop.formats.ooxml.package import BOOK_TYPES, Package
from hginterop.formats.ooxml.page import Page
from hginterop.formats.ooxml.scanning import columns_named
from hginterop.formats.ooxml.sheet import Sheet, Value
from hginterop.formats.ooxml.styles import Style, Styles

_COLUMN_WIDTH = 600_000
"""That of a usual column, in the units of drawings."""


class Book:
    def __init__(self, content: bytes | None = None) -> None:
        self.package = Package(content)
        self.styles = Styles(self.package)
        self._open: dict[str, Sheet] = {}

    def sheet(self, name: str) -> Sheet:
        if name not in self._open:
            self._open[name] = Sheet(self.package.read_sheet(self.package.sheets()[name]))
        return self._open[name]

    def under_drawings(self, name: str) -> set[int]:
        """The columns that a chart or picture covers. One of a fixed size is taken to be on columns of usual width."""
        covered: set[int] = set()
        for part in filter(self.package.has, self.package.linked(self.package.sheets()[name], "drawing")):
            for anchor in self.package.element(part).children:
                if columns := list(map(int, re.findall(r"<col>(\d+)</col>", anchor))):
                    width = re.search(r'<ext cx="(\d+)"', anchor)
                    last = columns[0] + int(width[1]) // _COLUMN_WIDTH if width else columns[-1]
                    covered.update(range(columns[0], last + 1))
        return covered

    def in_tables(self, name: str) -> set[int]:
        """The columns of the sheet's Excel tables."""
        parts = filter(self.package.has, self.package.linked(self.package.sheets()[name], "table"))
        return columns_named([self.package.element(part).attributes.get("ref", "") for part in parts])

    def new_page(self, name: str) -> str:
        name = self.package.add_sheet(name)
        self.sheet(name).set_view(lines=False)
        return name

    def put(
        self,
        name: str,
        column: int,
        rows: Ints,
        values: Sequence[Value] | Floats,
        styles: Ints,
        blanks: Mapping[int, int],
    ) -> None:
        """Write cells of one column. `blanks` has the styles of its empty cells, whose user's touches are kept."""
        if blanks:
            styles = styles.copy()
            for k in np.flatnonzero(np.isin(rows, list(blanks))).tolist():
                styles[k] = self.styles.with_touches(int(styles[k]), blanks[int(rows[k])])
        self.sheet(name).put(column, rows, values, styles)

    def write(self, name: str, cells: Mapping[tuple[int, int], tuple[Value, Style]]) -> None:
        """Write cells, each in a place that holds nothing."""
        columns: dict[int, list[tuple[int, Value, int]]] = {}
        for (row, column), (value, style) in cells.items():
            columns.setdefault(column, []).append((row, value, self.styles[style]))
        blanks = self.sheet(name).blank_styles(columns)
        for column, own in columns.items():
            rows, values, styles = zip(*own, strict=True)
            self.put(name, column, np.array(rows), values, np.array(styles), blanks[column])

    def clear(self, name: str, cells: Cells, ours: Container[tuple[int, int]]) -> Cells:
        """Erase our cells from a sheet that holds `cells`, and return the rest. A formula is never ours."""
        theirs = {}

        def is_ours(row: int, column: int, xml: str) -> bool:
            if "<f" not in xml and ((row, column) in ours or (row, column) not in cells):
                return True
            theirs[row, column] = cells.get((row, column), "")
            return False

        self.sheet(name).erase(None, is_ours, self.styles.touches)
        return theirs

    def lay(self, name: str, page: Page, old: Held | None = None, record: Mapping[str, Any] | None = None) -> int:
        """Put a page on a sheet in place of our old one, and return the row at which it starts.

        Any other cell is the user's, and stays. If one is in the way, the page goes under them all. With a `record`,
        that is hidden on the sheet, along with what the next run needs to find this page.
        """
        theirs = self.clear(name, old.cells, old.ours) if old else {}
        same = {place for place, value in theirs.items() if place in page.cells and page.cells[place][0] == value}
        top = 2 + max(row for row, _ in theirs) if theirs.keys() & page.cells.keys() - same else 0
        cells = {(top + r, c): cell for (r, c), cell in page.cells.items() if top or (r, c) not in same}
        if record is not None:
            hidden = imprint.stamp({place: value for place, (value, _) in cells.items()}, top, record, theirs)
            cells |= {place: (text, Style()) for place, text in hidden.items()}
            self._hide(name, hidden)
        self.write(name, cells)
        for column, width in page.widths.items():
            self.sheet(name).widen(column, width)
        return top

    def amend(self, name: str, old: Held, changes: Mapping[str, Any]) -> None:
        """Change the record of a page, and nothing that shows."""
        hidden = imprint.record_cells({**old.record, **changes}, old.places[0])
        if in_the_way := hidden.keys() & old.cells.keys() - set(old.places):
            row, column = min(in_the_way)
            cell = f"{column_letters(column)}{row + 1}"
            raise HGInteropError(f"our hidden record needs cell {cell} of sheet {name}. Move what is there.")
        self.sheet(name).erase(None, lambda row, column, _: (row, column) in old.places, self.styles.touches)
        self._hide(name, hidden)
        self.write(name, {place: (text, Style()) for place, text in hidden.items()})

    def _hide(self, name: str, places: Iterable[Position]) -> None:
        columns = [column for _, column in places]
        self.sheet(name).set_columns(min(columns), max(columns), hidden="1", width="9")

    def saved(self, suffix: str = "xlsx") -> bytes:
        self.styles.save()
        self.package.declare(self.package.book, BOOK_TYPES[suffix])
        paths = self.package.sheets()
        for name, sheet in self._open.items():
            self.package.stream(paths[name], sheet.pieces())
        return self.package.saved()
