"""A Layout as a table, and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import Any

from hginterop.data.document import Column, Table
from hginterop.data.layout import Layout, Verdict
from hginterop.errors import column_letters, listing

MOST_RANGES = 4
_ROLES = {
    "names": "constraints' names",
    "header": "header",
    "input": "inputs",
    "overt": "overt forms",
    "candidate": "candidates",
    "parse": "hidden parses",
    "frequency": "frequencies",
    "winner": "winners",
    "constraint": "constraints",
}


def _region(layout: Layout) -> str:
    return ":".join(f"{column_letters(column)}{row + 1}" for row, column in layout.region)


def _range(first: str, last: str) -> str:
    return first if first == last else f"{first}-{last}"


def _lines(layout: Layout) -> Iterator[tuple[str, str, str]]:
    """Rows, and then columns, that have the same role for the same reason. What was set aside is listed elsewhere."""
    rows: dict[Verdict, list[str]] = {}
    for first, last, verdict in layout.row_runs():
        if verdict.role != "ignore":
            rows.setdefault(verdict, []).append(_range(str(first + 1), str(last + 1)))
    columns: dict[Verdict, list[str]] = {}
    for verdict, run in groupby(sorted(layout.columns), layout.columns.__getitem__):
        letters = list(map(column_letters, run))
        if verdict.role in _ROLES:
            columns.setdefault(verdict, []).append(_range(letters[0], letters[-1]))
    for noun, found in (("Row", rows), ("Column", columns)):
        for verdict, ranges in found.items():
            plural = "s" if len(ranges) > 1 or "-" in ranges[0] else ""
            yield (
                f"{noun}{plural} {listing(ranges, MOST_RANGES)}",
                _ROLES.get(verdict.role, verdict.role),
                verdict.reason,
            )
    for part, verdict in layout.structure.items():
        if verdict.role != "column":
            yield part.capitalize(), "", verdict.reason
    for name, signs in layout.signs.items():
        if signs.pattern != "none negative" or signs.verdict.role != "as-written":
            yield f"Signs of {name.removesuffix('_signs')}s", signs.verdict.role, signs.verdict.reason
    if layout.encoding:
        yield "Encoding", layout.encoding, "the text is not Unicode"


def layout_table(layout: Layout) -> Table:
    cells = zip(*_lines(layout), strict=True)
    columns = [Column(title, own) for title, own in zip(("Part", "Read as", "Because"), cells, strict=True)]
    return Table(f"Layout of {_region(layout)}", columns)


def layout_figures(layout: Layout) -> dict[str, Any]:
    """Rows count from 1 and columns have their letters, as in a spreadsheet."""
    return {
        "region": _region(layout),
        "rows": [{"first": first + 1, "last": last + 1, **asdict(own)} for first, last, own in layout.row_runs()],
        "columns": [
            {"column": column_letters(column), "heading": layout.headings.get(column, ""), **asdict(own)}
            for column, own in sorted(layout.columns.items())
        ],
        **{part: asdict(verdict) for part, verdict in layout.structure.items()},
        **{name: asdict(signs.verdict) for name, signs in layout.signs.items()},
        "decimal": layout.decimal,
        "separator": layout.separator,
        "encoding": layout.encoding,
        "checks": [
            {**asdict(check), "column": column_letters(check.column), "row": check.row + 1} for check in layout.checks
        ],
    }
