"""Splits delimited text into a grid.

The csv module won't do. A quotation mark that opens a cell may be a stress mark, since OTSoft knows no quoting, and
tableaux are mostly blanks and single digits, which arrays take in many times faster than strings do.
"""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hginterop.data.arrays import Bools, Ints
from hginterop.errors import Place
from hginterop.formats import size_limits
from hginterop.formats.grid.table import Codes, DistinctCells, Grid
from hginterop.options.numbers import SPACES

SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}

_QUOTE, _NEWLINE = ord('"'), ord("\n")
_SAMPLE = 2**16
_QUOTED = r'"[^"\t\n]*"'
_QUOTED_CELL = re.compile(r'^"(?:[^"]|"")*+"(?=[,;])|(?<=[,;])"(?:[^"]|"")*+"(?=[,;]|$)')
_ONE_BYTE = [chr(byte).strip(SPACES) for byte in range(128)]
"""The cell that each character of ASCII makes alone."""
_OF_SPACES = np.isin(np.arange(256), list(SPACES.encode()))

Bytes = NDArray[np.uint8]


def separator_of(text: str) -> str:
    """Tabs, if many lines have them; otherwise the commonest of the others outside quotation marks."""
    sample = text.lstrip()[:_SAMPLE]
    lines = [line for line in re.split(r"[\r\n]+", sample, maxsplit=200)[:200] if line]
    # A label may hold a tab, in a quoted cell among those of another separator.
    lines = [_QUOTED_CELL.sub('""', line) for line in lines]
    if 3 * sum("\t" in line.rstrip("\t") for line in lines) >= len(lines):
        return "\t"
    bare = re.sub(_QUOTED, "", "\n".join(lines))
    # A decimal comma never outnumbers the semicolons around it.
    commonest = max(";,|\t", key=bare.count)
    return commonest if 2 * bare.count(commonest) >= len(lines) else " "


def split(text: str, separator: str, where: Place) -> Grid:
    if separator == " ":
        text = re.sub(rf"(?m)^ +|({_QUOTED})|( +)", lambda found: found[1] or ("\t" if found[2] else ""), text)
        separator = "\t"
    content = text.encode(errors="replace")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = np.frombuffer(b"\n" + content + b"\n", np.uint8)
    breaks = (data == ord(separator)) | (data == _NEWLINE)
    starts, ends = _pieces(breaks, where)
    quotes = np.zeros(len(starts), np.int32)
    if b'"' in content:
        quotes = _quotes(data, starts, ends)
        if _join_quoted(data, breaks, starts, ends, quotes, separator):
            starts, ends = _pieces(breaks, where)
            quotes = _quotes(data, starts, ends)
    rows, columns = _positions(breaks & (data == _NEWLINE), starts, ends, where)
    values = DistinctCells()
    grid = Grid.of_cells(rows, columns, _codes(data, starts, ends, quotes, values), values, where)
    return replace(grid, comma_likely=separator == ";")


def _pieces(breaks: Bools, where: Place) -> tuple[Ints, Ints]:
    """Where each stretch between separators starts and ends. Empty cells cost nothing from here on."""
    changes = breaks[1:] != breaks[:-1]
    size_limits.check(int(np.count_nonzero(changes)) // 2, size_limits.CELLS, "cells", where)
    edges = np.flatnonzero(changes)
    return edges[0::2] + 1, edges[1::2] + 1


def _quotes(data: Bytes, starts: Ints, ends: Ints) -> Codes:
    """The number of quotation marks in each piece. Mostly they are all at the ends."""
    marks = data == _QUOTE
    outer: Codes = marks[starts].astype(np.int32) + (marks[ends - 1] & (ends - starts > 1))
    return outer if outer.sum() == np.count_nonzero(marks) else np.add.reduceat(marks, starts, dtype=np.int32)


def _join_quoted(data: Bytes, breaks: Bools, starts: Ints, ends: Ints, quotes: Codes, separator: str) -> bool:
    """Clear the breaks inside quoted cells, and say whether there were any.

    Such a cell runs from a piece that opens a quotation to the next that has an odd number of marks, which must
    close it. In tab-delimited text it holds no tab.
    """
    odd = np.flatnonzero(quotes & 1)
    left, right = starts[odd[:-1]], ends[odd[1:]]
    paired = (data[left] == _QUOTE) & (data[right - 1] == _QUOTE)
    if paired.any():
        # Two stress marks on neighbouring lines must not swallow the cells between them.
        tabs, newlines = np.flatnonzero(data == ord(separator)), np.flatnonzero(data == _NEWLINE)
        spanned = np.searchsorted(tabs, right) - np.searchsorted(tabs, left)
        lines = np.searchsorted(newlines, right) - np.searchsorted(newlines, left)
        paired &= spanned == 0 if separator == "\t" else (lines == 0) | (spanned <= lines + 1)
    # A piece that closes one cell can't open the next.
    index = np.arange(len(paired))
    paired &= (index - np.maximum.accumulate(np.where(paired, -1, index))) % 2 == 1
    if not paired.any():
        return False
    breaks &= ~_within(left[paired], right[paired], len(data))
    return True


def _within(starts: Ints, ends: Ints, size: int) -> Bools:
    """A mask of the given stretches, which are in order and don't overlap."""
    edges = np.empty(2 * len(starts) + 2, np.intp)
    edges[0], edges[1:-1:2], edges[2:-1:2], edges[-1] = 0, starts, ends, size
    inside = np.zeros(len(edges) - 1, bool)
    inside[1::2] = True
    return np.repeat(inside, np.diff(edges))


def _positions(newlines: Bools, starts: Ints, ends: Ints, where: Place) -> tuple[Ints, Ints]:
    """The row and column of each piece. A column is the number of separators since the line began."""
    size_limits.check(int(np.count_nonzero(newlines)), size_limits.CELLS, "lines", where)
    line_starts = np.flatnonzero(newlines) + 1
    firsts = np.searchsorted(starts, line_starts)
    sizes = np.diff(firsts)
    filled_before = np.concatenate([[0], np.cumsum(ends - starts)])
    columns = starts - filled_before[:-1]
    columns -= np.repeat((line_starts - filled_before[firsts])[:-1], sizes)
    size_limits.check(int(columns.max(initial=0)), size_limits.CELLS, "cells", where)
    return np.repeat(np.arange(len(sizes)), sizes), columns


def _codes(data: Bytes, starts: Ints, ends: Ints, quotes: Codes, values: DistinctCells) -> Codes:
    """The code of each piece. Only those of several characters ever become strings."""
    escaped = np.empty(0, np.intp)
    if quotes.any():
        quoted = (quotes > 1) & (quotes & 1 == 0) & (data[starts] == _QUOTE) & (data[ends - 1] == _QUOTE)
        # A quoted cell lies inside its marks.
        starts, ends = starts + quoted, ends - quoted
        escaped = np.flatnonzero(quoted & (quotes > 2))
    lengths = ends - starts
    codes = values.add(_ONE_BYTE, len(_ONE_BYTE)).take(data[starts], mode="clip")
    codes[lengths == 0] = 0
    long = np.flatnonzero(lengths > 1)
    marked = data.copy()
    marked[ends[long]] = 0
    texts = marked[_within(starts[long], ends[long] + 1, len(data))].tobytes().decode().split("\0")[:-1]
    for index in np.searchsorted(long, escaped).tolist():
        texts[index] = texts[index].replace('""', '"')
    for index in np.flatnonzero(_OF_SPACES[data[starts[long]]] | _OF_SPACES[data[ends[long] - 1]]).tolist():
        texts[index] = texts[index].strip(SPACES)
    codes[long] = values.add(texts, len(texts))
    return codes
