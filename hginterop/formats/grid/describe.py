"""Puts into words what was understood of a grid, and what was set aside."""

from itertools import groupby

import numpy as np

from hginterop.formats.cells import cut_short
from hginterop.formats.grid.body import NOTE, Body
from hginterop.formats.grid.header import Header
from hginterop.formats.grid.survey import Columns
from hginterop.formats.grid.table import NUMBER, Grid

COMMENT, OPTIONS = "an OT-Help comment", "OT-Help's options"


def describe(grid: Grid, header: Header, body: Body, columns: Columns, hidden: bool) -> str:
    parts = ["one header row" if header.abbreviations_row is None else "OTSoft, two header rows"]
    if body.headers or header.input is None:
        parts = ["a header for each tableau"]
    if hidden:
        parts.append("hidden structure")
    roles = {"inputs": header.input, "candidates": header.label, "frequencies": columns.frequency}
    parts += [f"{role} in column {grid.letter(column)}" for role, column in roles.items() if column is not None]
    return ", ".join(parts)


def set_aside(
    grid: Grid, header: Header, body: Body, columns: Columns, weights: list[int], dropped: dict[int, str]
) -> list[str]:
    """A line for each column, and for each run of rows, that was not read."""
    reasons = dict(body.aside)
    for row in set(range(header.start)) - {header.names_row, header.abbreviations_row, *weights}:
        numeric = (grid.kinds[columns.constraints, row] >= NUMBER).any()
        reasons[row] = "numbers that are not labelled as weights" if numeric else NOTE
    by_line = dropped | {int(grid.rows[row]): reason for row, reason in reasons.items()}
    lines = []
    # Rows run together unless a row that was read lies between them.
    read = grid.rows[np.setdiff1d(np.arange(grid.height), list(reasons))] if by_line else grid.rows
    rows = sorted(by_line)
    runs = zip(rows, np.searchsorted(read, rows).tolist(), strict=True)
    for (reason, _), run in groupby(runs, lambda item: (by_line[item[0]], item[1])):
        first, *rest = (row + 1 for row, _ in run)
        where = f"rows {first} to {rest[-1]}" if rest else f"row {first}"
        lines.append(f"{where}{_excerpt(grid, first - 1)}: {reason}")
    for column, reason in sorted(columns.aside.items()):
        heading = header.headings[column]
        lines.append(f"column {grid.letter(column)}{_quoted(heading)}: {reason}")
    return lines


def _excerpt(grid: Grid, line: int) -> str:
    row = int(np.searchsorted(grid.rows, line))
    if row == grid.height or grid.rows[row] != line:
        return ""
    return _quoted(next(filter(None, grid.values.texts[grid.codes[:, row]]), ""))


def _quoted(text: str) -> str:
    return f' ("{cut_short(" ".join(text.split()))}")' if text else ""
