"""Makes a grammar of a sheet's row of weights."""

import numpy as np

from hginterop.data.arrays import Floats
from hginterop.data.grammar import Grammar, Origin
from hginterop.data.layout import Layout
from hginterop.errors import HGInteropError, listing
from hginterop.formats.grid.numbers import Numbers
from hginterop.formats.grid.signs import converted, notes_on
from hginterop.formats.grid.table import Grid
from hginterop.options.naming import named


def grammar_of(numbers: Numbers, layout: Layout, names: tuple[str, ...]) -> Grammar:
    """The weights in the first of the rows. What is wrong with them matters only if they come to be used."""
    grid = numbers.grid
    rows = grid.row_indices(np.array(layout.weights_rows)).tolist()
    row, columns = rows[0], list(map(grid.column_index, layout.constraint_columns))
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
    elif _counts_up(values) and layout.rows[layout.weights_rows[0]].rule == "numbers-touching-the-header":
        message = 'these may be weights, or just number the constraints. If they are weights, label the row "weights".'
        problem = HGInteropError(message, grid.place(row))
    signs = layout.signs["weight_signs"]
    return Grammar(
        tuple(name for name, kept in zip(names, usable, strict=True) if kept),
        tuple(converted(values[usable], signs.verdict.role).tolist()),
        origin,
        notes=notes_on(signs, "weight"),
        problem=str(problem) if problem else None,
    )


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
