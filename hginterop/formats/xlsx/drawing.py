"""Places our charts on a sheet, among whatever else is drawn there."""

import re
from collections.abc import Sequence

from hginterop.formats.xlsx.book import Book
from hginterop.formats.xlsx.markup import text
from hginterop.formats.xlsx.package import OFFICE
from hginterop.formats.xlsx.sheet import ORDER

_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/"
_NAME = "hginterop chart"
_WIDTH, _HEIGHT = 7_200_000, 3_900_000
"""In Excel's units, of which a centimetre has 360,000."""


def set_charts(book: Book, name: str, charts: Sequence[tuple[int, str, str]]) -> None:
    """Replace our charts with these, each given by its row, title and XML."""
    package, sheet = book.package, book.sheet(name)
    owner = package.sheets()[name]
    if not package.linked(owner, "drawing"):
        if not charts:
            return
        empty = f'<wsDr xmlns="{_DRAWING}spreadsheetDrawing"/>'
        _, link = package.add(owner, "drawing", "xl/drawings/drawing{}.xml", OFFICE + "drawing+xml", empty)
        sheet.frame.add(f"<drawing {link}/>", ORDER)
    part = package.linked(owner, "drawing")[0]
    drawing = package.element(part)
    for anchor in [anchor for anchor in drawing.children if f'name="{_NAME}' in anchor]:
        drawing.children.remove(anchor)
        for link in re.findall(r':id="([^"]+)"', anchor):
            package.remove(part, link)
    first = 1 + max(map(int, re.findall(r'cNvPr id="(\d+)"', str(drawing))), default=1)
    for number, (row, title, xml) in enumerate(charts, first):
        _, link = package.add(part, "chart", "xl/charts/chart{}.xml", OFFICE + "drawingml.chart+xml", xml)
        anchor = (
            f"<oneCellAnchor><from><col>0</col><colOff>0</colOff><row>{row}</row><rowOff>0</rowOff></from>"
            f'<ext cx="{_WIDTH}" cy="{_HEIGHT}"/><graphicFrame xmlns:a="{_DRAWING}main" macro="">'
            f'<nvGraphicFramePr><cNvPr id="{number}" name="{_NAME} {number}" '
            f'descr="{text(title)}"/><cNvGraphicFramePr/>'
            '</nvGraphicFramePr><xfrm><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></xfrm>'
            f'<a:graphic><a:graphicData uri="{_DRAWING}chart"><c:chart xmlns:c="{_DRAWING}chart" {link}/>'
            "</a:graphicData></a:graphic></graphicFrame><clientData/></oneCellAnchor>"
        )
        drawing.children.append(package.dialect(anchor))
    package.write(part, drawing)
