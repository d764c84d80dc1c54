"""Finds tables that stand side by side on a sheet."""

from dataclasses import replace

import numpy as np

from hginterop.errors import column_letters
from hginterop.formats.grid.choices import ForTheUser, question
from hginterop.formats.grid.detect.header import find_header
from hginterop.formats.grid.detect.survey import Survey
from hginterop.formats.grid.table import Codes, Grid

MOST_TABLES = 8


def other_tables(table: Survey) -> list[int]:
    """The columns of any tables to the right that only copy this one. Other tables there are asked about."""
    grid, starts = table.grid, [0]
    edge = table.header.edge
    while len(starts) < MOST_TABLES and (found := _next_table(table, edge)):
        starts.append(found[0])
        edge = found[1]
    spans = list(zip(starts, [*starts[1:], grid.width], strict=True))
    if all(np.array_equal(_cells(grid, *span), _cells(grid, *spans[0])) for span in spans[1:]):
        return list(range(spans[0][1], grid.width))
    answers = {}
    for first, end in spans:
        others = [f"A-{column_letters(int(grid.columns[first]) - 1)}"] if first else []
        if end < grid.width:
            others.append(f"{grid.letter(end)}-")
        filled = first + np.flatnonzero(grid.codes[first:end].any(axis=1))
        said = f"The table in columns {grid.letter(filled[0])} to {grid.letter(filled[-1])} is wanted"
        answers[said] = f"{','.join(others)}=ignore"
    doubt = f"{len(spans)} tables of tableaux stand side by side."
    raise question(
        doubt, grid.place(None, starts[1]), table.options, "column", answers, "tables-side-by-side", ForTheUser
    )


def _next_table(table: Survey, edge: int) -> tuple[int, int] | None:
    """The first column and the last column of labels of a table beyond an empty column."""
    grid = table.grid
    filled = np.asarray(grid.codes.any(axis=1))
    for gap in np.flatnonzero(~filled[:-1] & filled[1:]).tolist():
        if gap <= edge + 1:
            continue
        right = grid.without_columns(grid.columns[: gap + 1].tolist())
        header = find_header(right, replace(table.options, column=()))
        if header and header.sure and sum(map(bool, header.headings[header.edge + 1 :])) > 1:
            first = header.candidate if header.input is None else min(header.input, header.candidate)
            return int(np.flatnonzero(~filled[:first])[-1]) + 1, header.edge
    return None


def _cells(grid: Grid, first: int, end: int) -> Codes:
    codes = grid.codes[first:end]
    return np.asarray(codes[codes.any(axis=1)])
