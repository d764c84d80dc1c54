"""Finds a page of ours again on a sheet that the user has worked on.

Hidden cells in the page's first row record the place and fingerprint of each cell that we wrote, and another marks its
last row. They move when rows or columns are inserted, but not when cells are cut and pasted. So a cell is ours only if
it lies between them, in its own column, and no more often than we wrote it. Whatever else is there is the user's.
"""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import count, groupby, takewhile
from typing import Any

import numpy as np

from hginterop.formats.cells import Cell
from hginterop.formats.ooxml.fingerprints import fingerprint, packed, unpacked
from hginterop.formats.ooxml.markup import LONGEST_TEXT, MOST_COLUMNS
from hginterop.formats.typed_json import built

Position = tuple[int, int]
Cells = Mapping[Position, Cell]
_Row = list[tuple[int, int]]
"""The column and fingerprint of each cell."""

RECORD, END = "hginterop record|", "hginterop record ends"
COLUMN = 52
"""Where the record goes, unless the sheet is filled that far."""
_CHUNK = 30_000
_CHECK = "check"
"""The key of a fingerprint of all the rest, which shows damage that leaves sound JSON. Older records lack it."""


class DamagedRecordError(Exception):
    def __init__(self, places: Sequence[Position]) -> None:
        self.places = places
        """The cells that hold it."""


@dataclass(frozen=True)
class _Stamp:
    """The part of a record that finds its page."""

    at: list[int]
    """The row and column in which the record was written."""
    height: int
    serial: int
    cells: str

    def written(self) -> list[list[int]]:
        """The row in the page, column and fingerprint of each cell."""
        cells: list[list[int]] = unpacked(self.cells).reshape(3, -1).T.tolist()
        return cells


@dataclass(frozen=True)
class _Found:
    places: list[Position]
    record: dict[str, Any]
    stamp: _Stamp | None
    """Format version 1 had none."""

    @property
    def serial(self) -> int:
        return self.stamp.serial if self.stamp else 0

    @property
    def in_place(self) -> bool:
        return list(self.places[0]) == (self.stamp.at if self.stamp else [0, COLUMN])


@dataclass(frozen=True)
class Held:
    """What a sheet holds, and which of it we wrote."""

    cells: Cells
    ours: frozenset[Position]
    record: Mapping[str, Any]
    places: Sequence[Position] = ()
    """The cells that hold the record."""


def stamp(ours: Mapping[Position, object], top: int, record: Mapping[str, Any], theirs: Cells) -> dict[Position, str]:
    """The hidden cells for a page that starts in the row `top`."""
    written = sorted((row - top, column, fingerprint(shown)) for (row, column), shown in _as_shown(ours))
    column = max(COLUMN, *(column + 2 for _, column in [(0, 0), *ours, *theirs]))
    height = max(2, written[-1][0] + 1 if written else 0)
    # The user's copy of an earlier page may have brought its record along. Ours is the one with the highest serial.
    serial = 1 + max((other.serial for other in _records(theirs)[0]), default=0)
    own = _Stamp([top, column], height, serial, packed(np.array(written).T.ravel()))
    return record_cells({**record, **asdict(own)}, (top, column)) | {(top + height - 1, column): END}


def record_cells(record: Mapping[str, Any], first: Position) -> dict[Position, str]:
    """A record as a row of texts that each fit in a cell."""
    text, (row, column) = json.dumps({**record, _CHECK: _check(record)}), first
    chunks = (f"{RECORD}{text[start : start + _CHUNK]}|" for start in range(0, len(text), _CHUNK))
    return {(row, column + k): chunk for k, chunk in enumerate(chunks)}


def _check(record: Mapping[str, Any]) -> int:
    return fingerprint(json.dumps(record))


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


def _records(cells: Cells) -> tuple[list[_Found], list[list[Position]]]:
    """The sound records on a sheet, and the cells of each damaged one."""
    chunks = {place: cell for place, cell in cells.items() if isinstance(cell, str) and cell.startswith(RECORD)}
    sound, damaged = [], []
    for row, column in sorted(chunks):
        if (row, column - 1) not in chunks:
            places = list(takewhile(chunks.__contains__, ((row, c) for c in count(column))))
            try:
                sound.append(_parsed("".join(chunks[place][len(RECORD) : -1] for place in places), places))
            except (ValueError, RecursionError):
                damaged.append(places)
    return sound, damaged


def _parsed(text: str, places: list[Position]) -> _Found:
    record = json.loads(text)
    if not isinstance(record, dict) or record.pop(_CHECK, None) not in (None, _check(record)):
        raise ValueError("it is not as it was written")
    if "cells" not in record:
        return _Found(places, record, None)
    stamp = built(_Stamp, record)
    _, column = stamp.at
    if not 0 <= column < MOST_COLUMNS or len(unpacked(stamp.cells)) % 3:
        raise ValueError("it describes no page")
    return _Found(places, record, stamp)


def find(cells: Cells) -> Held | None:
    """Our page on a sheet, if its record is there. It raises DamagedRecordError if that can't be read."""
    sound, damaged = _records(cells)
    found = max(sound, key=lambda own: (own.serial, own.in_place), default=None)
    # Beside a record that has not moved, a damaged one is a partial copy. One that has moved may itself be the copy.
    if damaged and not (found and found.in_place):
        raise DamagedRecordError(damaged[0])
    if found is None:
        return None
    if found.stamp is None:
        return Held(cells, frozenset(found.places), found.record, found.places)
    top, column = found.places[0]
    ends = sorted(place for place, cell in cells.items() if cell == END and place[0] > top and place[1] == column)[:1]
    rows = range(top, ends[0][0] + 1 if ends else top + found.stamp.height)
    ours = _claim(cells, found.stamp.written(), rows, shift=column - found.stamp.at[1])
    return Held(cells, frozenset([*ours, *found.places, *ends]), found.record, found.places)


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
