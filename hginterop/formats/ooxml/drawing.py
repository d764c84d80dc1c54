"""Places our charts on a sheet, among whatever else is drawn there."""

import re
from collections.abc import Iterator, Sequence
from html import unescape

from hginterop.formats.ooxml.book import Book
from hginterop.formats.ooxml.markup import text
from hginterop.formats.ooxml.package import OFFICE, Package
from hginterop.formats.ooxml.sheet import ORDER

LONGEST_TITLE = 255
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/"
_NAME = "hginterop chart"
_WIDTH, _HEIGHT = 7_200_000, 3_900_000
"""In Excel's units, of which a centimetre has 360,000."""


def _charts(package: Package, name: str) -> Iterator[tuple[str, str, str, str]]:
    """For each chart on a sheet: its drawing, its anchor there, the id of its link, and its XML."""
    for part in filter(package.has, package.linked(package.sheets()[name], "drawing")):
        links = package.links(part)
        for anchor in package.element(part).children:
            for link in re.findall(r':id="([^"]+)"', anchor):
                kind, path = links.get(link, ("", ""))
                if kind == "chart" and package.has(path):
                    yield part, anchor, link, package.read(path)


def _plots(xml: str, sheet: str) -> bool:
    return any(f"{name}!" in unescape(xml) for name in (f">{sheet}", "'" + sheet.replace("'", "''") + "'"))


def any_chart_of(book: Book, sheet: str) -> bool:
    """Whether a chart anywhere in the workbook plots numbers on that sheet."""
    return any(_plots(xml, sheet) for name in book.package.sheets() for *_, xml in _charts(book.package, name))


def remove_charts(book: Book, name: str, numbers: str, titles: Sequence[str] | None) -> None:
    """Remove our charts, which plot the sheet `numbers`. Of two with one title, the second is the user's copy.

    Some programs rename a chart on saving, so it is known by its title, if the `titles` were recorded.
    """
    package, seen = book.package, set()
    for part, anchor, link, xml in list(_charts(package, name)):
        title = unescape("".join(re.findall(r"<a:t>([^<]*)", xml.partition("plotArea>")[0])))
        named = f'name="{_NAME}' in anchor or title in map(chart_text, titles or ())
        if named and title not in seen and _plots(xml, numbers):
            seen.add(title)
            drawing = package.element(part)
            drawing.children.remove(anchor)
            package.write(part, drawing)
            package.remove(part, link)


def chart_text(title: str) -> str:
    """A title that Excel takes: on one line, with no control character, and not too long."""
    plain = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", title)
    # Excel counts a character outside the basic plane as two.
    units = plain.encode("utf-16-le")
    if len(units) <= 2 * LONGEST_TITLE:
        return plain
    return units[: 2 * (LONGEST_TITLE - 1)].decode("utf-16-le", "ignore") + "…"


def add_charts(book: Book, name: str, charts: Sequence[tuple[int, str, str]]) -> None:
    """Add charts, each given by its row, title and XML."""
    package, sheet = book.package, book.sheet(name)
    owner = package.sheets()[name]
    if not charts:
        return
    if not package.linked(owner, "drawing"):
        empty = f'<wsDr xmlns="{_DRAWING}spreadsheetDrawing"/>'
        _, link = package.add(owner, "drawing", "xl/drawings/drawing{}.xml", OFFICE + "drawing+xml", empty)
        sheet.frame.add(f"<drawing {link}/>", ORDER)
    part = package.linked(owner, "drawing")[0]
    drawing = package.element(part)
    first = 1 + max(map(int, re.findall(r'cNvPr id="(\d+)"', str(drawing))), default=1)
    for number, (row, title, xml) in enumerate(charts, first):
        _, link = package.add(part, "chart", "xl/charts/chart{}.xml", OFFICE + "drawingml.chart+xml", xml)
        anchor = (
            f"<oneCellAnchor><from><col>0</col><colOff>0</colOff><row>{row}</row><rowOff>0</rowOff></from>"
            f'<ext cx="{_WIDTH}" cy="{_HEIGHT}"/><graphicFrame xmlns:a="{_DRAWING}main" macro="">'
            f'<nvGraphicFramePr><cNvPr id="{number}" name="{_NAME} {number}" '
            f'descr="{text(chart_text(title))}"/><cNvGraphicFramePr/>'
            '</nvGraphicFramePr><xfrm><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></xfrm>'
            f'<a:graphic><a:graphicData uri="{_DRAWING}chart"><c:chart xmlns:c="{_DRAWING}chart" {link}/>'
            "</a:graphicData></a:graphic></graphicFrame><clientData/></oneCellAnchor>"
        )
        drawing.children.append(package.dialect(anchor))
    package.write(part, drawing)
