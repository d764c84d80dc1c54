"""Edits one sheet: its cells, column widths, data bars and panes."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hginterop.data.arrays import Floats, Ints
from hginterop.errors import column_letters
from hginterop.formats.cells import Span, number_text
from hginterop.formats.ooxml.markup import LONGEST_TEXT, Element, attributes, tag, text
from hginterop.formats.ooxml.scanning import CELL_REST, SheetXML, column_number, span
from hginterop.progress import task

Value = str | float | None

ORDER = (
    *("sheetPr", "dimension", "sheetViews", "sheetFormatPr", "cols", "sheetData", "sheetCalcPr", "sheetProtection"),
    *("protectedRanges", "scenarios", "autoFilter", "sortState", "dataConsolidate", "customSheetViews", "mergeCells"),
    *("phoneticPr", "conditionalFormatting", "dataValidations", "hyperlinks", "printOptions", "pageMargins"),
    *("pageSetup", "headerFooter", "rowBreaks", "colBreaks", "customProperties", "cellWatches", "ignoredErrors"),
    *("smartTags", "drawing"),
)
_ROWS_AT_ONCE = 4096
_STYLE = r'(?=(?:[^>]*? s="(\d+)")?)'
_CELL = re.compile(rf'(<c r="([A-Z]+)\d+{CELL_REST})', re.DOTALL)


@dataclass(frozen=True, eq=False)
class _Stripe:
    """New cells of one column, in rising order of row. A blank one of style 0 is left out."""

    column: int
    rows: Ints
    values: Sequence[Value] | Floats
    styles: Ints

    def xml(self, part: slice) -> list[str]:
        start, values = f'<c r="{column_letters(self.column)}', self.values[part]
        cells = zip((self.rows[part] + 1).tolist(), self.styles[part].tolist(), strict=True)
        if isinstance(values, np.ndarray):
            distinct, places = np.unique(values, return_inverse=True)
            ends = np.array(list(map(_content, distinct.tolist())), dtype=object)[places].tolist()
        else:
            ends = list(map({value: _content(value) for value in set(values)}.__getitem__, values))
        return [
            f'{start}{row}" s="{style}"{end}' if style or end != "/>" else ""
            for (row, style), end in zip(cells, ends, strict=True)
        ]


def _content(value: Value) -> str:
    if isinstance(value, str):
        return (
            f' t="inlineStr"><is><t xml:space="preserve">{text(value[:LONGEST_TEXT])}</t></is></c>' if value else "/>"
        )
    if value is None or math.isnan(value):
        return "/>"
    if math.isinf(value):
        return _content("∞" if value > 0 else "-∞")
    return f"><v>{number_text(value)}</v></c>"


class Sheet(SheetXML):
    def __init__(self, blocks: list[str]) -> None:
        super().__init__(blocks)
        self._stripes: list[_Stripe] = []

    def put(self, column: int, rows: ArrayLike, values: Sequence[Value] | Floats, styles: ArrayLike) -> None:
        """Write cells, each in a place that holds nothing. Text is always stored as text."""
        places = np.asarray(rows, dtype=np.intp)
        order = np.argsort(places, kind="stable")
        kinds = np.broadcast_to(np.asarray(styles, dtype=np.intp), places.shape)
        ordered = values[order] if isinstance(values, np.ndarray) else [values[k] for k in order.tolist()]
        self._stripes.append(_Stripe(column, places[order], ordered, kinds[order]))

    def erase(
        self, columns: Iterable[int] | None, wanted: Callable[[int, int, str], bool], keeps: Callable[[int], object]
    ) -> None:
        """Empty the cells, of some columns or of all, that `wanted` picks by row, column and XML.

        One stays as a blank if `keeps` is true of its style.
        """
        letters = "[A-Z]+" if columns is None else "|".join(map(column_letters, columns))
        pattern = re.compile(rf'<c r="({letters})(\d+){_STYLE}{CELL_REST}', re.DOTALL)

        def replacement(cell: re.Match[str]) -> str:
            if not wanted(int(cell[2]) - 1, column_number(cell[1]), cell[0]):
                return cell[0]
            return f'<c r="{cell[1]}{cell[2]}" s="{cell[3]}"/>' if cell[3] and keeps(int(cell[3])) else ""

        for k, block in enumerate(self.blocks):
            self.blocks[k] = pattern.sub(replacement, block)

    def blank_styles(self, columns: Iterable[int]) -> dict[int, dict[int, int]]:
        """By column and row, the style of each cell that has one but holds nothing."""
        found: dict[int, dict[int, int]] = {column: {} for column in columns}
        pattern = rf'<c r="({"|".join(map(column_letters, found))})(\d+)"[^>]*? s="(\d+)"[^>]*?(?:/>|></c>)'
        for letters, row, style in self._found(pattern) if found else ():
            found[column_number(letters)][int(row) - 1] = int(style)
        return found

    def first_style(self) -> int:
        """The style of cell A1."""
        found = re.search(rf'<c r="A1(?="){_STYLE}', self.blocks[0])
        return int(found[1] or 0) if found else 0

    def set_columns(self, first: int, last: int, **settings: str) -> None:
        """Give columns a width, say. Whatever else they had stays."""
        columns, kept, left = self.frame.child("cols"), [], set(range(first + 1, last + 2))
        for own in map(attributes, columns.children):
            low, high = int(own["min"]), int(own["max"])
            left -= set(range(max(low, first + 1), min(high, last + 1) + 1))
            inside = (max(low, first + 1), min(high, last + 1), own | settings)
            kept += [(low, min(high, first), own), inside, (max(low, last + 2), high, own)]
        kept += [(column, column, settings) for column in left]
        ordered = sorted((part for part in kept if part[0] <= part[1]), key=lambda part: part[0])
        columns.children = [tag("col", own | {"min": str(low), "max": str(high)}) for low, high, own in ordered]
        self.frame.put(columns, ORDER)

    def set_width(self, column: int, width: float) -> None:
        self.set_columns(column, column, width=f"{width:.1f}", customWidth="1")

    def widen(self, column: int, width: float) -> None:
        """Make a column that wide, unless it has been made wider."""
        for own in map(attributes, self.frame.child("cols").children):
            inside = int(own["min"]) <= column + 1 <= int(own["max"])
            if inside and own.get("customWidth") in ("1", "true") and float(own.get("width", 0)) > width:
                return
        self.set_width(column, width)

    def hidden_columns(self) -> set[int]:
        hidden = [
            own for own in map(attributes, self.frame.child("cols").children) if own.get("hidden") in ("1", "true")
        ]
        return {column for own in hidden for column in range(int(own["min"]) - 1, int(own["max"]))}

    def set_view(self, frozen: tuple[int, int] | None = None, lines: bool = True) -> None:
        """`frozen` is the numbers of rows and columns that don't scroll."""
        pane = ""
        if frozen:
            corner = f"{column_letters(frozen[1])}{frozen[0] + 1}"
            splits = f'xSplit="{frozen[1]}" ySplit="{frozen[0]}"'
            pane = f'<pane {splits} topLeftCell="{corner}" activePane="bottomRight" state="frozen"/>'
        view = f'<sheetView showGridLines="{lines:d}" workbookViewId="0">{pane}</sheetView>'
        self.frame.put(Element(f"<sheetViews>{view}</sheetViews>"), ORDER)

    def add_bars(self, column: int, rows: Ints, colour: str) -> None:
        """Bars that run from 0 to 1."""
        letters, priorities = column_letters(column), re.findall(r' priority="(\d+)"', str(self.frame))
        self.frame.add(
            f'<conditionalFormatting sqref="{letters}{rows.min() + 1}:{letters}{rows.max() + 1}">'
            f'<cfRule type="dataBar" priority="{1 + max(map(int, priorities), default=0)}">'
            '<dataBar minLength="0" maxLength="100"><cfvo type="num" val="0"/><cfvo type="num" val="1"/>'
            f'<color rgb="FF{colour}"/></dataBar></cfRule></conditionalFormatting>',
            ORDER,
        )

    def bars(self, colours: Iterable[str]) -> list[tuple[Span, str]]:
        """Each range that has bars of one of those colours, with the colour."""
        pattern, found = re.compile(rf'<dataBar\b.*?rgb="..({"|".join(colours)})"', re.DOTALL), []
        for child in self.frame.children:
            if child.startswith("<conditionalFormatting") and (bar := pattern.search(child)):
                found += [(span(reference), bar[1]) for reference in attributes(child)["sqref"].split()]
        return found

    def remove_bars(self, colours: Iterable[str]) -> None:
        """Remove the bars of those colours, with any twin that Excel or LibreOffice gave them on saving."""
        ours = re.compile(
            rf'<cfRule [^>]*>\s*<dataBar\b(?:(?!</cfRule>).)*?rgb="..(?:{"|".join(colours)})".*?</cfRule>', re.DOTALL
        )
        xml = "\0".join(self.frame.children)
        for key in re.findall(r"<x14:id>(.*?)<", "".join(ours.findall(xml))):
            xml = re.sub(rf'(?s)<x14:cfRule [^>]*id="{re.escape(key)}".*?</x14:cfRule>', "", xml)
        xml = re.sub(
            r"<x14:conditionalFormatting\b[^>]*>\s*<xm:sqref>[^<]*</xm:sqref>\s*</x14:conditionalFormatting>", "", xml
        )
        xml = ours.sub("", xml)
        for name in ("conditionalFormatting", "x14:conditionalFormattings", "ext", "extLst"):
            xml = re.sub(rf"<{name}\b[^>]*(?<!/)>\s*</{name}>", "", xml)
        self.frame.children = list(filter(None, xml.split("\0")))

    def pieces(self) -> Iterator[str]:
        """The sheet's XML, a few thousand rows at a time."""
        stripes = sorted((stripe for stripe in self._stripes if len(stripe.rows)), key=lambda stripe: stripe.column)
        rows = np.unique(np.concatenate([np.zeros(0, np.intp), *(stripe.rows for stripe in stripes)]))
        if stripes:
            _, (bottom, right) = span(self.frame.child("dimension").attributes.get("ref", "A1"))
            if "<dimension" not in str(self.frame):
                right = max(self.filled_columns(), default=0)
            right = max(right, stripes[-1].column)
            corner = f"{column_letters(right)}{max(bottom, rows[-1], self.last_row()) + 1}"
            self.frame.put(Element(f'<dimension ref="A1:{corner}"/>'), ORDER)
        before, after = str(self.frame).split("<sheetData/>")
        yield before + "<sheetData>"
        columns, old = [stripe.column for stripe in stripes], self._rows()
        number, xml = next(old)
        with task("Writing", len(rows)) as advance:
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                some, parts = rows[start : start + _ROWS_AT_ONCE], []
                table = np.full((len(some), len(stripes)), "", dtype=object)
                for k, stripe in enumerate(stripes):
                    part = slice(*np.searchsorted(stripe.rows, [some[0], some[-1] + 1]))
                    table[np.searchsorted(some, stripe.rows[part]), k] = stripe.xml(part)
                for row, cells in zip(some.tolist(), table.tolist(), strict=True):
                    while number < row:
                        parts.append(xml)
                        number, xml = next(old)
                    if number == row:
                        parts.append(_joined(xml, columns, cells))
                        number, xml = next(old)
                    else:
                        parts.append(f'<row r="{row + 1}">{"".join(cells)}</row>')
                yield "".join(parts)
                advance(len(some))
        yield "".join([xml, *(xml for _, xml in old), "</sheetData>", after])

    def _rows(self) -> Iterator[tuple[float, str]]:
        """The number and XML of each row that is there already, and then one beyond all."""
        for block in self.blocks:
            for own in block.split('<row r="')[1:]:
                yield int(own[: own.index('"')]) - 1, f'<row r="{own}'
        yield math.inf, ""


def _joined(row: str, columns: list[int], cells: list[str]) -> str:
    """A row with new cells among its own."""
    inner = row.index(">") + 1
    start = re.sub(r' spans="[^"]*"|/(?=>)', "", row[:inner])
    end = split = max(row.rfind("</row>"), inner)
    while (last := row.rfind('<c r="', inner, split)) >= 0:
        if column_number(row[last + 6 : row.index('"', last + 6)].rstrip("0123456789")) < columns[0]:
            break
        split = last
    if split < end:
        merged = {column_number(letters): xml for xml, letters in _CELL.findall(row, split, end)}
        merged.update(pair for pair in zip(columns, cells, strict=True) if pair[1])
        cells = [merged[column] for column in sorted(merged)]
    return f"{start}{row[inner:split]}{''.join(cells)}</row>"
