"""What a sheet's XML says that a reader of values does not: its formulas, its extent, what is hidden."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import chain
from typing import Any

from hginterop.errors import column_letters
from hginterop.formats.cells import Span
from hginterop.formats.ooxml.markup import Element, attributes, tag

CELL_REST = r'"[^>]*?(?:/>|>.*?</c>)'
"""A cell's XML from the end of its reference on."""

_FILLED = re.compile(r'<c r="([A-Z]+)\d+"[^>]*>(?<!/>)(?!</c>)')
_IRREGULAR = re.compile(r'<(?:c|row)(?! r=")[\s/>]')
_UNCOMPUTED = re.compile(r"(?:</f>|<f\b[^>]*/>)\s*(?:</c>|<v\s*/>|<v></v>)")
_SUMMING = re.compile(r"\b(SUMPRODUCT|EXP|LN|LOG|LOG10|SUMIF)\(")
_REFERENCE = re.compile(r"(?<![\w.])\$?([A-Z]{1,3})(?:\$?\d+(?::\$?([A-Z]{1,3})\$?\d+)?|:\$?([A-Z]{1,3}))(?![\w(])")


@cache
def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def position(reference: str) -> tuple[int, int]:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :] or 1) - 1, column_number(letters)


def span(reference: str) -> Span:
    ends = reference.replace("$", "").split(":")
    return position(ends[0]), position(ends[-1])


def columns_named(formulas: Iterable[str]) -> set[int]:
    """The columns that some formulas refer to."""
    spans = {(first, last or whole or first) for first, last, whole in _REFERENCE.findall(" ".join(formulas))}
    return {column for first, last in spans for column in range(column_number(first), column_number(last) + 1)}


class SheetXML:
    """`blocks` are runs of rows, in which each row and cell has its reference first. `frame` is all the rest."""

    def __init__(self, blocks: list[str]) -> None:
        before, opening, first = re.split(r"(<sheetData\b[^>]*>)", blocks[0], maxsplit=1)
        blocks = ["</sheetData>" + first if opening.endswith("/>") else first, *blocks[1:]]
        count = next(k for k, block in enumerate(blocks) if "</sheetData>" in block)
        last, _, after = "".join(blocks[count:]).partition("</sheetData>")
        self.blocks, self.frame = [*blocks[:count], last], Element(f"{before}<sheetData/>{after}")
        if any(map(_IRREGULAR.search, self.blocks)):
            self.blocks = [_numbered("".join(self.blocks))]

    def _found(self, pattern: str | re.Pattern[str], sign: str = "") -> Iterator[Any]:
        """What the pattern finds, in the blocks that have the sign."""
        return chain.from_iterable(re.findall(pattern, block) for block in self.blocks if sign in block)

    def count(self) -> int:
        return sum(block.count("</c>") for block in self.blocks)

    def filled_columns(self) -> set[int]:
        return set(map(column_number, set(self._found(_FILLED))))

    def filled_rows(self, columns: Iterable[int]) -> set[int]:
        pattern = rf'<c r="(?:{"|".join(map(column_letters, columns))})(\d+)"[^>]*>(?<!/>)(?!</c>)'
        return {int(row) - 1 for row in self._found(pattern)}

    def last_row(self) -> int:
        block = next((block for block in self.blocks[::-1] if "<row " in block), "")
        found = re.match(r'<row r="(\d+)', block[block.rfind("<row ") :])
        return int(found[1]) - 1 if found else 0

    def uncomputed(self) -> list[tuple[int, int]]:
        """The cells whose formula has no stored value. An empty text is a value."""
        found = ((_cell_of(m), m[0]) for block in self.blocks for m in _UNCOMPUTED.finditer(block))
        return [position(cell["r"]) for cell, end in found if cell.get("t") != "str" or end.endswith("</c>")]

    def computed(self) -> dict[int, str]:
        """The columns whose formulas sum or exponentiate, going by the top of the sheet."""
        first: dict[int, str] = {}
        for function in _SUMMING.finditer(self.blocks[0], 0, 300_000):
            first.setdefault(position(_cell_of(function)["r"])[1], function[1])
        return first

    @cached_property
    def formulas(self) -> set[str]:
        return set(self._found(r">([^<>]+)</f>", "</f>"))

    def hidden_rows(self) -> list[int]:
        rows = self._found(r'<row r="(\d+)"[^>]* hidden="(?:1|true)"', ' hidden="')
        return [int(row) - 1 for row in rows]

    def merged(self) -> list[Span]:
        return [span(attributes(cell)["ref"]) for cell in self.frame.child("mergeCells").children]

    def squeezed(self) -> tuple[str, list[int], list[int]]:
        """The sheet without its empty rows and columns, and where each that is left was."""
        cells = list(self._found(r'(?s)<c r="([A-Z]+)(\d+)("[^>]*>(?<!/>).*?</c>)'))
        rows, columns = sorted({int(row) for _, row, _ in cells}), sorted({column_number(c) for c, _, _ in cells})
        row_of, column_of = ({old: new for new, old in enumerate(used)} for used in (rows, columns))
        body = "".join(
            f'<c r="{column_letters(column_of[column_number(letters)])}{row_of[int(row)] + 1}{rest}'
            for letters, row, rest in cells
        )
        xml = f"{tag('worksheet', self.frame.attributes, '>')}<sheetData><row>{body}</row></sheetData></worksheet>"
        return xml, [row - 1 for row in rows], columns


def _cell_of(found: re.Match[str]) -> dict[str, str]:
    """The attributes of the cell in which something was found."""
    start = found.string.rfind("<c ", 0, found.start())
    return attributes(found.string[start : found.string.index(">", start) + 1])


def _numbered(data: str) -> str:
    """References are optional, and may come after other attributes."""
    row = column = -1

    def number(found: re.Match[str]) -> str:
        nonlocal row, column
        values = attributes(found[0])
        given = values.pop("r", "")
        if found[1] == "row":
            row, column = int(given) - 1 if given else row + 1, -1
        else:
            column = position(given)[1] if given else column + 1
        reference = f"{column_letters(column) if found[1] == 'c' else ''}{row + 1}"
        return tag(found[1], {"r": reference, **values}, "/>" if found[0].endswith("/>") else ">")

    return re.sub(r"<(c|row)(?=[\s/>])[^>]*>", number, data)
