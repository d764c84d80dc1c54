"""A workbook that is being edited, and the pages that we lay out in it."""

import re
import textwrap
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hginterop.formats.grid.table import Grid
from hginterop.formats.xlsx.ownership import fingerprint, packed, unpacked
from hginterop.formats.xlsx.package import BOOK_TYPES, Package
from hginterop.formats.xlsx.scanning import columns_named
from hginterop.formats.xlsx.sheet import Sheet, Value
from hginterop.formats.xlsx.styles import HEADING, Style, Styles

LINE = 120
"""Characters in a line of running text."""


def width_of(texts: Sequence[object], most: int = 45) -> float:
    """A column width that fits the texts, within reason."""
    return min(max(map(len, map(str, texts)), default=0), most) * 1.1 + 2.5


def aligned(numeric: Sequence[bool]) -> list[Style]:
    """A style for each column of a table. Text that follows numbers is set in, so as not to touch them."""
    return [
        Style(align="right" if own else "left", indent=not own and before)
        for own, before in zip(numeric, [False, *numeric], strict=False)
    ]


@dataclass
class Page:
    """Cells by row and column, written from the top down."""

    cells: dict[tuple[int, int], tuple[Value, Style]] = field(default_factory=dict)
    widths: dict[int, float] = field(default_factory=dict)
    height: int = 0

    def line(self, text: str = "", style: Style | None = None) -> None:
        for part in text.split("\n"):
            for line in textwrap.wrap(part, LINE, break_on_hyphens=False) or [""]:
                if line:
                    self.cells[self.height, 0] = line, style or Style()
                self.height += 1

    def row(self, cells: Sequence[tuple[Value, Style]]) -> None:
        """Columns widen to fit their text, except that the last may run on."""
        for column, (value, style) in enumerate(cells):
            self.cells[self.height, column] = value, style
            if isinstance(value, str) and (column < len(cells) - 1 or style.align != "left" or style.wrap):
                needed = width_of([value], 18 if style.wrap else 60)
                self.widths[column] = max(self.widths.get(column, 11.0), needed)
        self.height += 1

    def headings(self, titles: Sequence[str], numeric: Sequence[bool]) -> None:
        styles = (
            replace(style, bold=True, fill=HEADING.fill, lines=HEADING.lines, wrap=True) for style in aligned(numeric)
        )
        self.row(list(zip(titles, styles, strict=True)))

    def prints(self) -> str:
        values = (value for value, _ in self.cells.values())
        return packed(map(fingerprint, [*values, "∞", "-∞"]))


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
                    covered.update(
                        range(columns[0], 1 + (columns[0] + int(width[1]) // 600_000 if width else columns[-1]))
                    )
        return covered

    def in_tables(self, name: str) -> set[int]:
        """The columns of the sheet's Excel tables."""
        parts = filter(self.package.has, self.package.linked(self.package.sheets()[name], "table"))
        return columns_named([self.package.element(part).attributes.get("ref", "") for part in parts])

    def new_page(self, name: str) -> str:
        name = self.package.add_sheet(name)
        self.sheet(name).set_view(lines=False)
        return name

    def lay(
        self, name: str, page: Page, old: Grid | None = None, prints: str = "", taken: Container[object] = ()
    ) -> int:
        """Put a page on a sheet in place of our old one, and return the row at which it starts.

        `old` is what the sheet holds, `prints` are our old page's, and `taken` are the places of edits that have been
        taken in. Any other cell is the user's, and stays. If one is in the way, the page goes under them all.
        """
        sheet, ours, theirs = self.sheet(name), unpacked(prints), {}
        values = {} if old is None else old.filled()

        def is_ours(row: int, column: int, xml: str) -> bool:
            value = values.get((row, column), "")
            if "<f" not in xml and (value == "" or (row, column) in taken or fingerprint(value) in ours):
                return True
            theirs[row, column] = value
            return False

        sheet.erase(None, is_ours)
        same = {place for place, value in theirs.items() if place in page.cells and page.cells[place][0] == value}
        top = 2 + max(row for row, _ in theirs) if theirs.keys() & page.cells.keys() - same else 0
        columns: dict[int, list[tuple[int, Value, int]]] = {}
        for (row, column), (value, style) in page.cells.items():
            if top or (row, column) not in same:
                columns.setdefault(column, []).append((top + row, value, self.styles[style]))
        for column, cells in columns.items():
            rows, contents, styles = zip(*cells, strict=True)
            sheet.put(column, np.array(rows), contents, styles)
        for column, width in page.widths.items():
            sheet.set_width(column, width)
        return top

    def saved(self, suffix: str = "xlsx") -> bytes:
        self.styles.save()
        self.package.declare(self.package.book, BOOK_TYPES[suffix])
        paths = self.package.sheets()
        for name, sheet in self._open.items():
            self.package.stream(paths[name], sheet.pieces())
        return self.package.saved()
