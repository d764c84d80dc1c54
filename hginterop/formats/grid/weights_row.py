"""Finds a Solver sheet's row of weights, and makes a grammar of it."""

import numpy as np

from hginterop.data.arrays import Floats
from hginterop.data.grammar import Grammar, Origin
from hginterop.errors import HGInteropError, listing
from hginterop.formats.cells import has_digits
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.body import Body
from hginterop.formats.grid.header import Header
from hginterop.formats.grid.numbers import Numbers
from hginterop.formats.grid.roles import ask_row, row_roles
from hginterop.formats.grid.signs import Signed, signed
from hginterop.formats.grid.table import NUMBER, TEXT, Grid
from hginterop.options.files import ReadOptions
from hginterop.options.naming import named


def weights_rows(grid: Grid, header: Header, body: Body, options: ReadOptions) -> list[int]:
    """The rows labelled as weights; failing those, the unlabelled rows of numbers that touch the header."""
    if given := np.flatnonzero(row_roles(grid, options)["weights"]).tolist():
        return list(given)
    columns = body.core or list(range(header.edge + 1, grid.width))
    last_name = header.abbreviations_row or header.names_row
    labelled, touching = [], []
    for row in range(header.start):
        if row in (header.names_row, header.abbreviations_row) or not grid.kinds[columns, row].any():
            continue
        texts = grid.texts(row)[: columns[0]]
        labels = [text for text, kind in zip(texts, grid.kinds[:, row].tolist(), strict=False) if kind == TEXT]
        # A row of dashes is a rule, though each reads as 0.
        figures = any(map(has_digits, grid.texts(row))) or any(grid.fault(row, c) for c in columns)
        numeric = figures and bool((grid.kinds[columns, row] >= NUMBER).any())
        if any(map(vocabulary.is_weights, labels)):
            labelled.append(row)
        elif numeric and header.names_row - 1 <= row <= last_name + 1 and all(map(_is_heading, labels)):
            touching.append(row)
        if numeric and row > last_name and row not in labelled + touching:
            _check_not_candidate(grid, header, body, options, row)
    found = [row for row in body.weights if any(map(vocabulary.is_weights, grid.texts(row)))]
    return (labelled if labelled or found else touching) + body.weights


def _is_heading(text: str) -> bool:
    key = vocabulary.key(text)
    return (
        key in vocabulary.INPUT | vocabulary.CANDIDATE | vocabulary.BOOKKEEPING
        or vocabulary.frequency_rank(text) is not None
    )


def _check_not_candidate(grid: Grid, header: Header, body: Body, options: ReadOptions, row: int) -> None:
    if header.input is not None and grid.codes[header.input, row] == grid.codes[header.input, body.input_rows[0]]:
        doubt = "this row has no candidate. Type its label here, such as ∅ for an empty form."
        raise ask_row(grid, options, doubt, row, ("ignore",), header.label)


def grammar_of(
    numbers: Numbers, rows: list[int], columns: list[int], names: tuple[str, ...], options: ReadOptions
) -> tuple[Grammar, Signed]:
    """The weights in the first of the rows, and how their signs were read.

    What is wrong with them matters only if they come to be used.
    """
    grid, row = numbers.grid, rows[0]
    origin = Origin("file", grid.where.file, f"row {grid.line(row)}")
    if grid.where.sheet:
        origin = Origin("file", part=f"{origin.part} of sheet {grid.where.sheet}")
    codes = grid.codes[np.ix_(columns, rows)].T
    table = np.where(codes == 0, np.nan, numbers.table[codes])
    values, usable = table[0], ~np.isnan(table[0])
    problem = None
    if not usable.all():
        problem = _no_weight(grid, row, columns, names, int(usable.argmin()))
    elif len(different := np.flatnonzero((table != values).any(axis=1))):
        lines = grid.line(row), grid.line(rows[different[0]])
        ways = " or ".join(named("row", f"{line}=weights") for line in lines)
        problem = HGInteropError(f"rows {lines[0]} and {lines[1]} hold different weights. Give {ways}.", grid.where)
    elif _counts_up(values) and not options.row and not any(map(vocabulary.is_weights, grid.texts(row))):
        message = 'these may be weights, or just number the constraints. If they are weights, label the row "weights".'
        problem = HGInteropError(message, grid.place(row))
    weights = signed(values[usable], options.weight_signs, "weight")
    grammar = Grammar(
        tuple(name for name, kept in zip(names, usable, strict=True) if kept),
        tuple(weights.values.tolist()),
        origin,
        notes=weights.notes,
        problem=str(problem) if problem else None,
    )
    return grammar, weights


def _counts_up(values: Floats) -> bool:
    """Whether they run 1, 2, 3, 4 and so on. Up to 3, that is likely enough of real weights."""
    return len(values) > 3 and bool((values == np.arange(1, len(values) + 1)).all())


def _no_weight(grid: Grid, row: int, columns: list[int], names: tuple[str, ...], index: int) -> HGInteropError:
    column = columns[index]
    if fault := grid.fault(row, column):
        reason = fault.reason
    elif grid.codes[column, row]:
        reason = f'"{grid.text(row, column)}" is not a weight. Type a weight for {names[index]}, even if 0.'
    else:
        blank = [name for name, other in zip(names, columns, strict=True) if not grid.codes[other, row]]
        reason = f"there is no weight for {listing(blank)}. Add one, even if 0."
    return HGInteropError(reason, grid.place(row, column))
