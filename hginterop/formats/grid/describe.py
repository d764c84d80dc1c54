"""Puts a Layout into words: what was read, what was set aside, and how it compares with the sheet's own figures."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from hginterop.data.layout import Check, Layout, Verdict
from hginterop.errors import column_letters, listing
from hginterop.formats.cells import cut_short
from hginterop.formats.grid.table import Grid
from hginterop.options.naming import command_named, named

ASIDE = ("ignore", "computed", "results")
MOST_NAMED = 6


def describe(layout: Layout, hidden: bool) -> str:
    parts = ["one header row" if layout.abbreviations_row is None else "OTSoft, two header rows"]
    if layout.structure["inputs"].role == "corner" or any(own.role == "header" for own in layout.rows.values()):
        parts = ["a header for each tableau"]
    if hidden:
        parts.append("hidden structure")
    roles = {
        "inputs": None if layout.inputs_among_candidates else layout.input_column,
        "candidates": layout.candidate_column,
        "frequencies": layout.frequency_column,
    }
    parts += [f"{role} in column {column_letters(column)}" for role, column in roles.items() if column is not None]
    if layout.separator:
        parts.append(f"{layout.separator}-delimited")
    return ", ".join(parts)


def _aside(grid: Grid, layout: Layout) -> Iterator[tuple[str, Verdict]]:
    """Each run of rows, and each column, that was not read."""
    runs = layout.row_runs() if any(own.role in ASIDE for own in layout.rows.values()) else ()
    for (role, _), group in groupby(runs, lambda run: (run[2].role, run[2].reason)):
        if role not in ASIDE:
            continue
        alike = list(group)
        (first, _, verdict), last = alike[0], alike[-1][1]
        where = f"rows {first + 1} to {last + 1}" if last > first else f"row {first + 1}"
        codes = grid.codes[:, grid.row_indices(np.array([first]))[0]]
        yield where + _quoted(next(filter(None, grid.values.texts[codes]), "")), verdict
    for column, verdict in sorted(layout.columns.items()):
        if verdict.role in ASIDE:
            texts = grid.values.texts[grid.codes[grid.column_index(column), :50]]
            heading = layout.headings.get(column, "") if verdict.role != "results" else next(filter(None, texts), "")
            yield f"column {column_letters(column)}{_quoted(heading)}", verdict


def set_aside(grid: Grid, layout: Layout) -> list[str]:
    return [f"{where}: {verdict.reason}" for where, verdict in _aside(grid, layout)]


def aside_in_a_line(grid: Grid, layout: Layout) -> str:
    aside = [where for where, verdict in _aside(grid, layout) if verdict.role != "results"]
    return f"Set aside: {listing(aside, MOST_NAMED)}. For the reasons, use {command_named('show')}." if aside else ""


def notes_on(layout: Layout) -> Iterator[str]:
    """What every command says of the reading."""
    if layout.structure["inputs"].role == "none":
        yield "There are no inputs, so all the forms under a header compete in one tableau."
    if layout.encoding:
        yield f"The text is read as {layout.encoding}. If a label looks wrong, give {named('encoding')}."
    if agreeing := [f"{own.kind} (column {column_letters(own.column)})" for own in layout.checks if not own.differing]:
        yield f"This reading reproduces the sheet's own {' and '.join(agreeing)}."
    yield from (_difference(check) for check in layout.checks if check.differing)


def _difference(check: Check) -> str:
    model = " under MaxEnt" if check.kind == "probabilities" else ""
    return (
        f"{check.differing:,} of the sheet's own {check.compared:,} {check.kind} differ from what its weights give"
        f"{model}: cell {column_letters(check.column)}{check.row + 1} has {check.theirs:.6g}, not {check.ours:z.6g}. "
        "The sheet may be stale, or its formulas wrong."
    )


def _quoted(text: str) -> str:
    return f' ("{cut_short(" ".join(text.split()))}")' if text else ""
