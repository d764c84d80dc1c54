"""A page of cells that we lay out, before it is put on a sheet."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hginterop.formats.ooxml.sheet import Value
from hginterop.formats.ooxml.styles import HEADING, Style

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
