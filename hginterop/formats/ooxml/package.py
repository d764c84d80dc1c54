"""A workbook's archive: its parts, and the links among them."""

import posixpath
import re
import zipfile
from collections.abc import Iterable
from functools import partial
from io import BytesIO, TextIOWrapper
from itertools import count
from urllib.parse import unquote

from hginterop.formats.ooxml.markup import DECLARATION, MAIN, RELATIONS, Element, attributes, tag, unprefixed
from hginterop.formats.ooxml.theme import THEME

TYPES = "[Content_Types].xml"
OFFICE = "application/vnd.openxmlformats-officedocument."
BOOK_TYPES = {
    "xlsx": OFFICE + "spreadsheetml.sheet.main+xml",
    "xlsm": "application/vnd.ms-excel.sheet.macroEnabled.main+xml",
}
BLOCK = 2**20
_PACKAGE = "http://schemas.openxmlformats.org/package/2006/"
_RELATIONS_TYPE = "application/vnd.openxmlformats-package.relationships+xml"
_BOOK_ORDER = (
    *("fileVersion", "fileSharing", "workbookPr", "workbookProtection", "bookViews", "sheets", "functionGroups"),
    *("externalReferences", "definedNames", "calcPr"),
)
_TO_STRICT = re.compile(r"http://schemas\.openxmlformats\.org/(spreadsheetml|drawingml|officeDocument)/2006/")


class Package:
    """With no content, an empty workbook."""

    def __init__(self, content: bytes | None = None) -> None:
        self._archive = zipfile.ZipFile(BytesIO(content), "r") if content else None
        self._stored = {info.filename.casefold(): info for info in self._archive.infolist()} if self._archive else {}
        self._changed: dict[str, Iterable[str] | None] = {}
        self._strict = False
        if not content:
            defaults = [
                {"Extension": "rels", "ContentType": _RELATIONS_TYPE},
                {"Extension": "xml", "ContentType": "application/xml"},
            ]
            self.write(
                TYPES, f'<Types xmlns="{_PACKAGE}content-types">{"".join(tag("Default", d) for d in defaults)}</Types>'
            )
            book = f'<workbook xmlns="{MAIN}"><bookViews><workbookView/></bookViews><sheets/></workbook>'
            path, _ = self.add("", "officeDocument", "xl/workbook{}.xml", BOOK_TYPES["xlsx"], book)
            self.add(path, "theme", "xl/theme/theme{}.xml", OFFICE + "theme+xml", THEME)
        self.book = self.linked("", "officeDocument")[0]
        self._strict = "purl.oclc.org" in self.element(self.book).attributes.get("xmlns", "")

    def has(self, part: str) -> bool:
        return self._changed.get(part, self._stored.get(part.casefold())) is not None

    def read(self, part: str) -> str:
        if (changed := self._changed.get(part)) is not None:
            return "".join(changed)
        assert self._archive
        return unprefixed(self._archive.read(self._stored[part.casefold()]).decode("utf-8-sig"))

    def read_sheet(self, part: str) -> list[str]:
        """As `read`, but in blocks of whole rows, so that a large sheet need never be copied at once.

        They are ASCII, with character references: one wider character would double a block's size.
        """
        if self._changed.get(part) is not None or not self._archive:
            return [self.read(part)]
        blocks, unfinished = [], list[str]()
        with TextIOWrapper(self._archive.open(self._stored[part.casefold()]), "utf-8-sig", newline="") as file:
            for piece in iter(partial(file.read, BLOCK), ""):
                rows, end, rest = piece.encode("ascii", "xmlcharrefreplace").decode().rpartition("</row>")
                if end:
                    blocks.append("".join([*unfinished, rows, end]))
                    unfinished.clear()
                unfinished.append(rest)
        blocks.append("".join(unfinished))
        plain = unprefixed(blocks[0]) is blocks[0] and not any("<![CDATA[" in block for block in blocks)
        return blocks if plain else [self.read(part)]

    def element(self, part: str) -> Element:
        return Element(self.read(part))

    def write(self, part: str, xml: str | Element) -> None:
        self._changed[part] = [str(xml)]

    def stream(self, part: str, pieces: Iterable[str]) -> None:
        """A large part, which is produced only as it is saved."""
        self._changed[part] = pieces

    def dialect(self, xml: str) -> str:
        """New XML with the namespaces of this workbook, which may be in Strict Open XML."""
        return _TO_STRICT.sub(r"http://purl.oclc.org/ooxml/\1/", xml) if self._strict else xml

    def _relations(self, part: str) -> tuple[str, Element]:
        path = posixpath.join(posixpath.dirname(part), "_rels", f"{posixpath.basename(part)}.rels")
        return path, Element(self.read(path) if self.has(path) else f'<Relationships xmlns="{_PACKAGE}relationships"/>')

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """By id, the kind of each part that this one links to, and its path."""
        found = {}
        for link in map(attributes, self._relations(part)[1].children):
            path = posixpath.normpath(posixpath.join("/", posixpath.dirname(part), unquote(link["Target"])))
            found[link["Id"]] = link["Type"].rpartition("/")[2], path.lstrip("/")
        return found

    def linked(self, part: str, kind: str) -> list[str]:
        return [path for own, path in self.links(part).values() if own == kind]

    def add(self, owner: str, kind: str, pattern: str, content_type: str, xml: str) -> tuple[str, str]:
        """Add a part that `owner` links to. Return its path, and the attributes by which the owner refers to it."""
        numbers = ("" if number == 1 and pattern.count("/") == 1 else number for number in count(1))
        path = next(path for path in map(pattern.format, numbers) if not self.has(path))
        self.write(path, self.dialect(xml))
        self.declare(path, content_type)
        where, relations = self._relations(owner)
        taken = self.links(owner)
        link = next(link for link in map("rId{}".format, count(1)) if link not in taken)
        target = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(owner)}")
        values = {"Id": link, "Type": self.dialect(f"{RELATIONS}/{kind}"), "Target": target}
        relations.children.append(tag("Relationship", values))
        self.write(where, relations)
        if not any(attributes(c).get("Extension", "").casefold() == "rels" for c in self.element(TYPES).children):
            self.declare(where, _RELATIONS_TYPE)
        return path, self.dialect(f'xmlns:r="{RELATIONS}" r:id="{link}"')

    def remove(self, owner: str, link: str) -> None:
        """Drop a link, the part that it leads to, and that part's own."""
        _, path = self.links(owner)[link]
        where, relations = self._relations(owner)
        relations.children = [child for child in relations.children if attributes(child)["Id"] != link]
        self.write(where, relations)
        for own, (kind, _) in self.links(path).items():
            if kind in ("chartStyle", "chartColorStyle"):
                self.remove(path, own)
        for part in (path, self._relations(path)[0]):
            self._changed[part] = None
            self.declare(part, None)

    def declare(self, part: str, content_type: str | None) -> None:
        types = self.element(TYPES)
        types.children = [
            c for c in types.children if attributes(c).get("PartName", "").casefold() != f"/{part.casefold()}"
        ]
        if content_type:
            types.children.append(tag("Override", {"PartName": f"/{part}", "ContentType": content_type}))
        self.write(TYPES, types)

    def sheets(self) -> dict[str, str]:
        """The path of each sheet, by name."""
        links, found = self.links(self.book), {}
        for sheet in map(attributes, self.element(self.book).child("sheets").children):
            link = next((value for key, value in sheet.items() if key.endswith(":id")), "")
            found[sheet["name"]] = links.get(link, ("", ""))[1]
        return found

    def add_sheet(self, name: str) -> str:
        """Add an empty sheet at the end, under that name or a free one like it, and return the name."""
        taken, name = {other.casefold() for other in self.sheets()}, re.sub(r"[][:*?/\\']", " ", name)[:27].strip()
        name = next(n for n in (f"{name} {k}" if k > 1 else name for k in count(1)) if n.casefold() not in taken)
        empty = (
            f'<worksheet xmlns="{MAIN}"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr><sheetData/>'
            '<pageSetup orientation="landscape" fitToHeight="0"/></worksheet>'
        )
        _, link = self.add(
            self.book, "worksheet", "xl/worksheets/sheet{}.xml", OFFICE + "spreadsheetml.worksheet+xml", empty
        )
        book = self.element(self.book)
        sheets = book.child("sheets")
        number = 1 + max((int(attributes(sheet)["sheetId"]) for sheet in sheets.children), default=0)
        sheets.children.append(tag("sheet", {"name": name, "sheetId": str(number)}, f" {link}/>"))
        book.put(sheets, _BOOK_ORDER)
        self.write(self.book, book)
        return name

    def recalculate_on_opening(self) -> None:
        book = self.element(self.book)
        settings = book.child("calcPr")
        settings.attributes["fullCalcOnLoad"] = "1"
        book.put(settings, _BOOK_ORDER)
        self.write(self.book, book)

    def saved(self, compression: int = zipfile.ZIP_DEFLATED) -> bytes:
        """The same content always gives the same bytes."""
        buffer, changed = BytesIO(), {part.casefold(): part for part in self._changed}
        with zipfile.ZipFile(buffer, "w", compression, compresslevel=2) as archive:
            # Any program that saves the workbook drops this, so it marks one that is still as we wrote it.
            archive.comment = b"Written by hginterop"
            for key in dict.fromkeys([*self._stored, *changed]):
                if key in changed and (pieces := self._changed[changed[key]]) is not None:
                    with archive.open(changed[key], "w") as file:
                        file.write(DECLARATION.encode())
                        file.writelines(piece.encode() for piece in pieces)
                elif key not in changed and self._archive:
                    with archive.open(self._stored[key].filename, "w") as file:
                        file.write(self._archive.read(self._stored[key]))
        return buffer.getvalue()
