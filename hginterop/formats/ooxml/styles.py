"""Cell styles, added to those that a workbook has."""

import re
from dataclasses import dataclass

from hginterop.formats.ooxml.markup import MAIN, Element, attributes, name_of, tag
from hginterop.formats.ooxml.package import OFFICE, Package

_ORDER = ("numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs")
_LAST_BUILT_IN = 163
_PERCENT_OR_POWER = (9, 10, 11)
"""The built-in number formats that still show a probability truly."""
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


GREY, NAVY, RULE, RED = "666666", "1F3A5F", "9AA5B1", "B3261F"
LABEL = Style("@")
TITLE = Style(bold=True, size=15, colour=NAVY)
SUBTITLE = Style(bold=True, size=12, colour=NAVY)
NOTE = Style(colour=GREY)
WARNING = Style(bold=True, colour=RED)
HEADING = Style(bold=True, fill="E4EAF2", lines=("bottom",))
EDITABLE = Style(fill="FFF6D5", lines=("left", "right", "top", "bottom"))


def decimals(digits: int | None) -> str:
    return "General" if digits is None else ("0." + "0" * digits).rstrip(".")


def _has(font: str, names: str) -> bool:
    return bool(re.search(rf'<(?:{names})(?: val="(?!0|false|none)\w+")? ?/>', font))


def _coloured(xml: str, element: str, *ours: str) -> bool:
    """Whether it has a colour that is none of ours, nor the plain text colour."""
    found = re.search(rf"<{element} [^>]*>", xml)
    colour = attributes(found[0]) if found else {}
    if "rgb" in colour:
        return colour["rgb"][-6:].upper() not in ours
    return bool(colour) and "auto" not in colour and (element, colour.get("theme")) != ("color", "1")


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
        self._touches: dict[int, dict[str, str]] = {}

    def _index(self, kind: str, xml: str) -> int:
        entries = self._lists[kind].children
        if xml not in entries:
            entries.append(xml)
        return entries.index(xml)

    def _entry(self, kind: str, index: int | str) -> str:
        entries = self._lists[kind].children
        return entries[int(index)] if int(index) < len(entries) else ""

    def _formats(self) -> dict[int, str]:
        return {int(own["numFmtId"]): own["formatCode"] for own in map(attributes, self._lists["numFmts"].children)}

    def _number(self, code: str) -> int:
        formats = self._formats()
        for number, known in ({0: "General", 49: "@"} | formats).items():
            if known == code:
                return number
        # An id may be in use with no entry in the list, or by conditional formats alone.
        used = map(int, re.findall(r"""numFmtId=["'](\d+)""", str(self._root)))
        number = max(_LAST_BUILT_IN, *formats, *used) + 1
        self._index("numFmts", tag("numFmt", {"numFmtId": str(number), "formatCode": code}))
        return number

    def font(self, index: int) -> str:
        """The XML of a cell style's font."""
        return self._entry("fonts", attributes(self._entry("cellXfs", index)).get("fontId", 0))

    def touches(self, index: int) -> dict[str, str]:
        """The parts of a cell style that none of ours has, and so are the user's, as the attributes that set them."""
        if index not in self._touches:
            xf = self._entry("cellXfs", index)
            own, font = attributes(xf), self.font(index)
            fill, border = self._entry("fills", own.get("fillId", 0)), self._entry("borders", own.get("borderId", 0))
            # We never stress a figure: of our cells on the right, only headings are bold, and only grey ones italic.
            stressed = (
                _has(font, "b|i") and 'horizontal="right"' in xf and HEADING.fill not in fill and GREY not in font
            )
            number = int(own.get("numFmtId", 0))
            theirs = {
                "fontId": stressed or _has(font, "u|strike") or _coloured(font, "color", "000000", GREY, NAVY, RED),
                "fillId": "solid" in fill and _coloured(fill, "fgColor", HEADING.fill, EDITABLE.fill),
                "borderId": " style=" in border and RULE not in border,
                "numFmtId": number in _PERCENT_OR_POWER or bool(re.search(r"%|E\+", self._formats().get(number, ""))),
            }
            self._touches[index] = {name: own[name] for name, found in theirs.items() if found and name in own}
        return self._touches[index]

    def with_touches(self, ours: int, theirs: int) -> int:
        """One of our styles, with what the user added to the style of the cell that it replaces."""
        xf = Element(self._entry("cellXfs", ours))
        if not (touches := self.touches(theirs)):
            return ours
        xf.attributes |= touches
        return self._index("cellXfs", str(xf))

    def __getitem__(self, style: Style) -> int:
        if style not in self._known:
            size = f'<sz val="{style.size}"/>' if style.size else self._font.get("sz", "")
            marks = ("<b/>" if style.bold else "") + ("<i/>" if style.italic else "")
            font = f'<font>{marks}{size}<color rgb="FF{style.colour}"/>{self._font.get("name", "")}</font>'
            fill = f'<fill><patternFill patternType="solid"><fgColor rgb="FF{style.fill}"/></patternFill></fill>'
            sides = (
                f'<{side} style="thin"><color rgb="FF{RULE}"/></{side}>' if side in style.lines else f"<{side}/>"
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
