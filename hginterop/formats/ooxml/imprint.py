"""Finds a page of ours again on a sheet that the user has worked on.

Hidden cells in the page's first row record the place and fingerprint of each cell that we wrote, and another marks its
last row. They move when rows or columns are inserted, but not when cells are cut and pasted. So a cell is ours only if
it lies between them, in its own column, and no more often than we wrote it. Whatever else is there is the user's.
"""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, groupby, takewhile
from typing import Any

import numpy as np

from hginterop.formats.cells import Cell
from hginterop.formats.ooxml.fingerprints import fingerprint, packed, unpacked
from hginterop.formats.ooxml.markup import LONGEST_TEXT

Position = tuple[int, int]
Cells = Mapping[Position, Cell]
_Row = list[tuple[int, int]]
"""The column and fingerprint of each cell."""

RECORD, END = "hginterop record|", "hginterop record ends"
COLUMN = 52
"""Where the record goes, unless the sheet is filled that far."""
_CHUNK = 30_000


@dataclass(frozen=True)
class Held:
    """What a sheet holds, and which of it we wrote."""

    cells: Cells
    ours: frozenset[Position]
    record: Mapping[str, Any]
    top: int = 0
    shift: int = 0
    """How many columns have been inserted."""


def stamp(ours: Mapping[Position, object], top: int, record: Mapping[str, Any], theirs: Cells) -> dict[Position, str]:
    """The hidden cells for a page that starts in the row `top`."""
    written = sorted((row - top, column, fingerprint(shown)) for (row, column), shown in _as_shown(ours))
    column = max(COLUMN, *(column + 2 for _, column in [(0, 0), *ours, *theirs]))
    height = max(2, written[-1][0] + 1 if written else 0)
    # The user's copy of an earlier page may have brought its record along. Ours is the one with the highest serial.
    serial = 1 + max((other.get("serial", 0) for _, other in _records(theirs)), default=0)
    own = {"at": [top, column], "height": height, "serial": serial, "cells": packed(np.array(written).T.ravel())}
    text = json.dumps({**record, **own})
    chunks = (f"{RECORD}{text[start : start + _CHUNK]}|" for start in range(0, len(text), _CHUNK))
    return {(top, column + k): chunk for k, chunk in enumerate(chunks)} | {(top + height - 1, column): END}


def _as_shown(cells: Mapping[Position, object]) -> Iterator[tuple[Position, object]]:
    """The cells that are not blank, as they will be read back."""
    for place, value in cells.items():
        if isinstance(value, str):
            if value.strip():
                yield place, value[:LONGEST_TEXT]
        elif isinstance(value, float) and math.isinf(value):
            yield place, "∞" if value > 0 else "-∞"
        elif value is not None and value == value:
            yield place, value


def _records(cells: Cells) -> Iterator[tuple[list[Position], dict[str, Any]]]:
    """Each record on a sheet, with the cells that hold it."""
    chunks = {place: cell for place, cell in cells.items() if isinstance(cell, str) and cell.startswith(RECORD)}
    for row, column in sorted(chunks):
        if (row, column - 1) not in chunks:
            places = list(takewhile(chunks.__contains__, ((row, c) for c in count(column))))
            with suppress(ValueError, TypeError):
                yield places, dict(json.loads("".join(chunks[place][len(RECORD) : -1] for place in places)))


def find(cells: Cells) -> Held | None:
    """Our page on a sheet, if its record is there."""
    found = list(_records(cells))
    if not found:
        return None
    places, record = max(found, key=lambda own: (own[1].get("serial", 0), own[1].get("at") == list(own[0][0])))
    top, column = places[0]
    if "cells" not in record:
        return Held(cells, frozenset(places), record, top, column - COLUMN)
    ends = sorted(place for place, cell in cells.items() if cell == END and place[0] > top and place[1] == column)[:1]
    rows, shift = range(top, ends[0][0] + 1 if ends else top + record["height"]), column - record["at"][1]
    ours = _claim(cells, unpacked(record["cells"]).reshape(3, -1).T.tolist(), rows, shift)
    return Held(cells, frozenset([*ours, *places, *ends]), record, top, shift)


def _claim(cells: Cells, written: list[list[int]], rows: range, shift: int) -> Iterator[Position]:
    """For each row that we wrote, its cells in the row that is most like it. Of equals, the nearest is taken."""
    present: dict[int, dict[int, int]] = {}
    rows_with: dict[int, list[int]] = {}
    for (row, column), cell in cells.items():
        if row in rows:
            present.setdefault(row, {})[column] = mark = fingerprint(cell)
            rows_with.setdefault(mark, []).append(row)
    drift = rows.start
    for number, group in groupby(written, key=lambda cell: cell[0]):
        own, expected = [(column, mark) for _, column, mark in group], number + drift
        row, columns = expected, _matching(own, present.get(expected, {}), shift)
        if len(columns) < len(own):
            rarest = sorted(filter(None, (rows_with.get(mark) for _, mark in own)), key=len)[:2]
            others = sorted({other for some in rarest for other in some}, key=lambda other: abs(other - expected))
            for other in others:
                if len(found := _matching(own, present.get(other, {}), shift)) > len(columns):
                    row, columns = other, found
        # A row that has only a word or two of ours is another row: ours was deleted, or cut out.
        if columns and (row == expected or 2 * len(columns) >= len(own)):
            drift = row - number
            for column in columns:
                del present[row][column]
                yield row, column


def _matching(own: _Row, present: Mapping[int, int], shift: int) -> list[int]:
    """The columns in which a row still has our cells, each moved by no more than was inserted or deleted."""
    found: list[int] = []
    for column, mark in own:
        reach = range(column + min(shift, 0), column + max(shift, 0) + 1)
        for other in reach:
            if present.get(other) == mark and (not found or other > found[-1]):
                found.append(other)
                break
    return found


def by_value(cells: Cells, marks: set[int], top: int = 0) -> set[Position]:
    """Our page where only its values were recorded: the smallest block from the corner that has each of its texts.

    The block then grows over each next row or column that is ours alone.
    """
    known = {place for place, cell in cells.items() if place[0] >= top and fingerprint(cell) in marks}
    texts = [place for place in known if isinstance(cells[place], str)]
    right = max({cells[place]: place[1] for place in sorted(texts, key=lambda place: -place[1])}.values(), default=0)
    used = {column for _, column in known}
    right = next(column for column in count(right) if column + 1 not in used)
    inside = sorted((place for place in texts if place[1] <= right), reverse=True)
    bottom = max({cells[place]: place[0] for place in inside}.values(), default=top)
    used = {row for row, column in known if column <= right}
    bottom = next(row for row in count(bottom) if row + 1 not in used)
    return {(row, column) for row, column in known if row <= bottom and column <= right}
