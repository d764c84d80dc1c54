"""Cell styles, added to those that a workbook has."""

from dataclasses import dataclass

from hginterop.formats.xlsx.markup import MAIN, Element, attributes, name_of, tag
from hginterop.formats.xlsx.package import OFFICE, Package

_ORDER = ("numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs")
_PLAIN = (
    f'<styleSheet xmlns="{MAIN}"><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders><border/></borders><cellStyleXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>'
    '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)


@dataclass(frozen=True)
class Style:
    number: str = "General"
    bold: bool = False
    italic: bool = False
    colour: str = "000000"
    size: int = 0
    """0 is the workbook's own."""
    fill: str = ""
    lines: tuple[str, ...] = ()
    """The sides that have a border."""
    align: str = "general"
    wrap: bool = False
    indent: bool = False


GREY = "666666"
LABEL = Style("@")
TITLE = Style(bold=True, size=15, colour="1F3A5F")
SUBTITLE = Style(bold=True, size=12, colour="1F3A5F")
NOTE = Style(colour=GREY)
HEADING = Style(bold=True, fill="E4EAF2", lines=("bottom",))
EDITABLE = Style(fill="FFF6D5", lines=("left", "right", "top", "bottom"))


def decimals(digits: int | None) -> str:
    return "General" if digits is None else ("0." + "0" * digits).rstrip(".")


class Styles:
    def __init__(self, package: Package) -> None:
        self._package = package
        if not package.linked(package.book, "styles"):
            package.add(package.book, "styles", "xl/styles{}.xml", OFFICE + "spreadsheetml.styles+xml", _PLAIN)
        self._part = package.linked(package.book, "styles")[0]
        self._root, plain = package.element(self._part), Element(_PLAIN)
        self._lists = {name: (self._root if self._root.child(name).children else plain).child(name) for name in _ORDER}
        self._font = {name_of(part): part for part in Element(self._lists["fonts"].children[0]).children}
        self._known: dict[Style, int] = {}

    def _index(self, kind: str, xml: str) -> int:
        entries = self._lists[kind].children
        if xml not in entries:
            entries.append(xml)
        return entries.index(xml)

    def _number(self, code: str) -> int:
        formats = {own["formatCode"]: int(own["numFmtId"]) for own in map(attributes, self._lists["numFmts"].children)}
        formats |= {"General": 0, "@": 49}
        if code not in formats:
            formats[code] = max(163, *formats.values()) + 1
            self._index("numFmts", tag("numFmt", {"numFmtId": str(formats[code]), "formatCode": code}))
        return formats[code]

    def __getitem__(self, style: Style) -> int:
        if style not in self._known:
            size = f'<sz val="{style.size}"/>' if style.size else self._font.get("sz", "")
            marks = "<b/>" * style.bold + "<i/>" * style.italic
            font = f'<font>{marks}{size}<color rgb="FF{style.colour}"/>{self._font.get("name", "")}</font>'
            fill = f'<fill><patternFill patternType="solid"><fgColor rgb="FF{style.fill}"/></patternFill></fill>'
            sides = (
                f'<{side} style="thin"><color rgb="FF9AA5B1"/></{side}>' if side in style.lines else f"<{side}/>"
                for side in ("left", "right", "top", "bottom")
            )
            self._known[style] = self._index(
                "cellXfs",
                f'<xf numFmtId="{self._number(style.number)}" fontId="{self._index("fonts", font)}" '
                f'fillId="{self._index("fills", fill) if style.fill else 0}" '
                f'borderId="{self._index("borders", "<border>" + "".join(sides) + "</border>")}" xfId="0" '
                'applyNumberFormat="1" applyFont="1" applyFill="1" applyBorder="1" applyAlignment="1">'
                f'<alignment horizontal="{style.align}" wrapText="{style.wrap:d}" indent="{style.indent:d}"/></xf>',
            )
        return self._known[style]

    def save(self) -> None:
        for entries in self._lists.values():
            entries.attributes["count"] = str(len(entries.children))
            if entries.children:
                self._root.put(entries, _ORDER)
        self._package.write(self._part, self._root)
