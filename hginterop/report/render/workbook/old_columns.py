"""Finds and erases our columns of an earlier run. A copy that the user made of one stays."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hginterop.data.arrays import Bools, Floats
from hginterop.data.layout import Layout
from hginterop.data.tableaux import Tableaux
from hginterop.formats.grid.labels import OLD, annotations
from hginterop.formats.grid.table import NUMBER, Grid
from hginterop.formats.ooxml.book import Book
from hginterop.formats.ooxml.fingerprints import fingerprints, unpacked
from hginterop.formats.ooxml.page import width_of
from hginterop.formats.ooxml.sheet import Sheet
from hginterop.formats.workbook.record import Record, StoredColumn

Headed = Mapping[int, tuple[int, str]]
"""Some columns of the file, each with the row and text of its heading."""

_FORMULA = re.compile(r"<f[ >/]")


@dataclass(frozen=True)
class OldColumns:
    ours: Headed
    outdated: Headed
    """Ours too, but moved away or not provably ours alone. They stay, marked as old."""
    copies: Headed


def _numbers(grid: Grid, column: int) -> Floats:
    """A column's number in each of the grid's rows, or NaN."""
    codes = grid.codes[np.searchsorted(grid.columns, column)]
    numbers = np.where(grid.values.kinds[codes] == NUMBER, grid.values.numbers[codes], np.nan)
    for text, value in (("∞", np.inf), ("-∞", -np.inf)):
        numbers[np.isin(codes, grid.values.find([text]))] = value
    return numbers


def _known(numbers: Floats, stored: StoredColumn) -> Bools:
    return ~np.isnan(numbers) & np.isin(fingerprints(numbers), unpacked(stored.prints))


def gap_before(column: int, filled: set[int]) -> int:
    return column - 1 - max((other for other in filled if other < column), default=-1)


def users_columns(grid: Grid) -> set[int]:
    """The filled columns that have no heading of ours."""
    return set(grid.columns[grid.codes.any(axis=1)].tolist()) - annotations(grid).keys()


def find_old(grid: Grid, layout: Layout, data: Tableaux, recorded: Mapping[str, StoredColumn] | None) -> OldColumns:
    marked = annotations(grid)
    live = {column: own for column, own in marked.items() if not own[1].endswith(OLD)}
    if recorded is None:
        ours, outdated = _unrecorded(grid, layout, data, live)
    else:
        ours, outdated = _recorded(grid, layout, live, recorded)
    copies = marked.keys() - ours - outdated
    return OldColumns(*({column: marked[column] for column in sorted(some)} for some in (ours, outdated, copies)))


def _recorded(
    grid: Grid, layout: Layout, live: Headed, recorded: Mapping[str, StoredColumn]
) -> tuple[set[int], set[int]]:
    """A column is ours if it is where we put it, or has only been pushed along by inserted ones."""
    edge, filled = max(layout.constraint_columns), users_columns(grid)
    ours, moved = set[int](), set[int]()
    for heading, stored in sorted(recorded.items(), key=lambda pair: pair[1].beyond or 0):
        expected, placed, elsewhere = edge + (stored.beyond or 0), [], []
        for column in (column for column, (_, text) in live.items() if text == heading):
            numbers = _numbers(grid, column)
            alike = 2 * _known(numbers, stored).sum() >= (~np.isnan(numbers)).sum()
            pushed = stored.gap is None or (
                column > max(ours, default=edge) and gap_before(column, filled | ours) <= stored.gap + 1
            )
            if live[column][0] in layout.header_rows and (column == expected or (pushed and alike)):
                placed.append((not alike, abs(column - expected), column))
            elif alike:
                elsewhere.append(column)
        if placed:
            ours.add(min(placed)[-1])
        else:
            moved.update(elsewhere)
    return ours, moved


def _unrecorded(grid: Grid, layout: Layout, data: Tableaux, live: Headed) -> tuple[set[int], set[int]]:
    """Ours are the longest run of columns with no heading twice. Any other is outdated, unless it is a copy of one."""
    runs: list[dict[str, int]] = []
    for column, (_, heading) in sorted(live.items()):
        if column - 1 not in live or heading in runs[-1]:
            runs.append({})
        runs[-1][heading] = column
    run = max(runs, key=len, default={})
    ours = {column for heading, column in run.items() if _intact(grid, layout, data, column, heading)}
    return ours, {column for column, (_, heading) in live.items() if run.get(heading, column) == column} - ours


def _intact(grid: Grid, layout: Layout, data: Tableaux, column: int, heading: str) -> bool:
    """Whether the figures are still a set that we could have written, with none typed over."""
    numbers = _numbers(grid, column)[np.searchsorted(grid.rows, layout.candidate_rows)]
    if not heading.startswith("H"):
        totals = data.batch.totals(np.nan_to_num(numbers))
        return bool(((np.abs(totals - 1) < 1e-3) | (totals == 0)).all())
    if not np.isfinite(numbers).all():
        return False
    weights = np.linalg.lstsq(data.violations, numbers)[0]
    return np.allclose(data.violations @ weights, numbers)


def erase_old(book: Book, name: str, grid: Grid, layout: Layout, old: OldColumns, record: Record) -> None:
    """Erase our headings and figures, and mark the outdated columns."""
    beside = np.isin(grid.rows, layout.candidate_rows)
    within = (grid.rows >= layout.header_rows[0]) & (grid.rows <= layout.candidate_rows.max())
    kept: dict[int, set[int]] = {}
    for column, (row, heading) in old.ours.items():
        numbers, stored = _numbers(grid, column), (record.columns or {}).get(heading)
        ours = beside & ~np.isnan(numbers)
        if stored:
            # Under the table, a figure that is still beside a candidate is a copy. One that is not has lost its row.
            left_behind = (grid.rows <= record.last_row) & ~np.isin(
                fingerprints(numbers), fingerprints(numbers[beside])
            )
            ours = _known(numbers, stored) & (within | left_behind)
        filled = grid.codes[np.searchsorted(grid.columns, column)] != 0
        kept[column] = set(grid.rows[filled & ~ours].tolist()) - {row}

    def is_ours(row: int, column: int, xml: str) -> bool:
        return row not in kept[column] and not _FORMULA.search(xml)

    if old.ours:
        book.sheet(name).erase(old.ours, is_ours, book.styles.touches)
    if old.outdated:
        _mark(book.sheet(name), old.outdated)


def _mark(sheet: Sheet, columns: Headed) -> None:
    """Add a word to each heading, and leave its style."""
    sheet.erase(columns, lambda row, column, _: row == columns[column][0], keeps=lambda _: True)
    styles = sheet.blank_styles(columns)
    for column, (row, heading) in columns.items():
        sheet.put(column, [row], [heading + OLD], styles[column].get(row, 0))
        sheet.widen(column, width_of([heading + OLD]))
