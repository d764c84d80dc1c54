"""Our columns beside the candidates."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import unescape
from itertools import count

import numpy as np

from hginterop.data.arrays import Bools, Floats
from hginterop.data.layout import Layout
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, column_letters, listing
from hginterop.formats.grid.labels import MARK
from hginterop.formats.grid.table import Grid
from hginterop.formats.ooxml.book import Book
from hginterop.formats.ooxml.fingerprints import fingerprints, packed
from hginterop.formats.ooxml.markup import MOST_COLUMNS
from hginterop.formats.ooxml.page import width_of
from hginterop.formats.ooxml.scanning import columns_named
from hginterop.formats.ooxml.styles import GREY, HEADING, Style, decimals
from hginterop.formats.workbook.record import Record, StoredColumn
from hginterop.report.build.scoring import share_weights
from hginterop.report.render.workbook.old_columns import OldColumns, erase_old, find_old, gap_before, users_columns

BARS = ("8FC1E3", "F2B488", "8FD6BF", "E8BBD5", "F4D58A", "B8E0F7")
"""Tints of the models' colours in charts. No spreadsheet offers these, so they also tell our bars from the user's."""
OBSERVED_BAR = "C2C4C7"
_BANNER = 500
"""A merged cell over this many columns spans the whole sheet, and can't be avoided."""
_FAR = 60
"""Hiding or referring to columns this far beyond the last filled one claims no space: it may take in all the rest."""


@dataclass(frozen=True, eq=False)
class _Added:
    heading: str
    values: Floats
    digits: int
    bar: str | None = None
    unsure: Bools | None = None


def _columns(data: Tableaux, scored: Sequence[Scored], unadopted: Sequence[Scored]) -> Iterator[_Added]:
    """`unadopted` are fits whose weights are not those on the summary sheet, and their headings say so."""
    shared, once = bool(scored) and share_weights(scored), data.outcomes == np.arange(len(data.outcomes))
    titled = [*((s, s.title) for s in scored), *((s, f"{s.title}, fitted") for s in unadopted)]
    if shared and scored[0].harmony is not None:
        yield _Added(f"Harmony{MARK}", scored[0].harmony, 2)
    for s, title in titled[len(scored) if shared else 0 :]:
        if s.harmony is not None:
            yield _Added(f"H({title}){MARK}", s.harmony, 2)
    if titled and data.frequencies.any():
        yield _Added(f"Observed{MARK}", np.where(once, data.observed, np.nan), 3, OBSERVED_BAR)
    models = list(dict.fromkeys(s.model for s, _ in titled))
    for s, title in titled:
        colour = BARS[models.index(s.model) % len(BARS)]
        yield _Added(f"P({title}){MARK}", s.probabilities, s.digits, colour, s.undetermined)
        if data.overt is not None:
            yield _Added(f"P overt({title}){MARK}", np.where(once, s.overt_probabilities, np.nan), s.digits, colour)


def annotate(
    book: Book,
    name: str,
    layout: Layout,
    data: Tableaux,
    results: tuple[Sequence[Scored], Sequence[Scored]],
    grid: Grid | None,
    record: Record,
) -> tuple[dict[str, StoredColumn], list[str]]:
    """Write our columns in place of the old ones. `grid` is what the sheet held, unless we have just built it.

    `results` are those for the summary's weights, and any other fits. Return the record of the columns, and notes.
    """
    sheet, added, edge = book.sheet(name), list(_columns(data, *results)), max(layout.constraint_columns)
    headings = [column.heading for column in added]
    if grid is None:
        # A blank column follows the constraints, and another any bookkeeping columns.
        first = edge + 3 + len(data.columns) if data.columns else edge + 2
        places, notes, filled = list(range(first, first + len(added))), list[str](), {first - 2}
        sheet.set_width(first - 1, 2.5)
    else:
        places, notes = _make_way(
            book, name, layout, grid, find_old(grid, layout, data, record.columns), record, headings
        )
        filled = users_columns(grid)
    blanks, stored = sheet.blank_styles(places), {}
    for place, column in zip(places, added, strict=True):
        _write(book, name, layout, data, place, column, blanks[place])
        # Bars can be compared only if their columns are equally wide.
        alike = [other.heading for other in added if other.bar] if column.bar else [column.heading]
        sheet.set_width(place, max(width_of(alike) - 2.5, 11))
        prints = packed(np.unique(fingerprints(column.values)))
        stored[column.heading] = StoredColumn(prints, place - edge, gap_before(place, filled | set(places)))
    return stored, notes


def _make_way(
    book: Book, name: str, layout: Layout, grid: Grid, old: OldColumns, record: Record, headings: list[str]
) -> tuple[list[int], list[str]]:
    """Erase the old columns. Return a place for each heading, and notes."""
    sheet, notes = book.sheet(name), []
    if (old.ours.keys() | old.outdated.keys()) & book.in_tables(name):
        raise HGInteropError(
            f"an Excel table on sheet {name} takes in our columns, and changing their headings would break it. "
            "Resize the table to your own columns."
        )
    erase_old(book, name, grid, layout, old, record)
    _remove_bars(book, name, old)
    needed, referred = {*layout.header_rows, *layout.candidate_rows.tolist()}, _referred(book, name)
    places = _places(book, name, layout, headings, old, referred, needed)
    now, before = dict(zip(headings, places, strict=True)), {text: c for c, (_, text) in old.ours.items()}
    moved = any(now.get(heading, column) != column for heading, column in before.items())
    if moved and (theirs := sheet.filled_rows(old.ours) & needed):
        rows, start = listing(sorted(row + 1 for row in theirs), 5), column_letters(min(places))
        notes.append(f"You have typed among our columns (row {rows}), so they now start at column {start}.")
    if referred & old.ours.keys():
        book.package.recalculate_on_opening()
        gone = [heading for heading, column in before.items() if column in referred and now.get(heading) != column]
        notes.append(
            f"Your formulas use our columns. Check those that used {listing(gone)}, which is no longer in its place."
            if gone
            else "Your formulas use our columns. Excel updates them on opening; in LibreOffice, press Ctrl+Shift+F9."
        )
    if kept := sorted([*old.outdated, *old.copies]):
        notes.append(f"Earlier results are kept, and not updated, in column {listing(map(column_letters, kept))}.")
    return places, notes


def _remove_bars(book: Book, name: str, old: OldColumns) -> None:
    """Those in the columns that stay are put back, since one rule may cover them and ours alike."""
    sheet, colours = book.sheet(name), [*BARS, OBSERVED_BAR]
    bars = sheet.bars(colours)
    if bars:
        sheet.remove_bars(colours)
    for ((top, left), (bottom, _)), colour in bars:
        if left in old.copies or left in old.outdated:
            sheet.add_bars(left, np.array([top, bottom]), colour)


def _referred(book: Book, name: str) -> set[int]:
    """The columns of this sheet that formulas, here or elsewhere, refer to."""
    own = [re.sub(r"(?:'[^']*'|[\w.]+)![$\w:]+", "", unescape(formula)) for formula in book.sheet(name).formulas]
    pattern = re.compile(rf"{re.escape(name)}(?:'|&apos;)?!([$\w:]+)")
    paths = [path for other, path in book.package.sheets().items() if other != name and book.package.has(path)]
    texts = [*map(unescape, book.sheet(name).formulas), *map(book.package.read, paths)]
    return columns_named([*own, *(found for text in texts for found in pattern.findall(text))])


def _places(
    book: Book,
    name: str,
    layout: Layout,
    headings: list[str],
    old: OldColumns,
    referred: set[int],
    needed: set[int],
) -> list[int]:
    """A column for each heading: the first run that nothing of the user's fills, covers or sums over."""
    sheet, marked = book.sheet(name), old.ours
    filled, covered = sheet.filled_columns() | old.outdated.keys(), book.under_drawings(name)
    filled |= {
        column
        for (_, left), (_, right) in sheet.merged()
        if right < left + _BANNER
        for column in range(left, right + 1)
    }
    # Our old columns may have the user's notes or totals under them, and be no less ours for that.
    filled -= {column for column in marked.keys() & filled if not sheet.filled_rows([column]) & needed}
    edge = max(layout.constraint_columns)
    avoided = {c for c in covered | sheet.hidden_columns() | referred if c < max(filled | {edge}) + _FAR}
    taken = filled | (avoided - marked.keys())

    def fits(start: int) -> bool:
        return start - 1 not in filled and taken.isdisjoint(range(start, start + len(headings)))

    kept = {
        text: column
        for column, (_, text) in marked.items()
        if column in referred and column not in taken and column > edge + 1
    }
    kept = {text: column for text, column in kept.items() if text in headings}
    if kept:
        free = (
            c for c in count(max(min(marked), edge + 2)) if c not in taken and c not in referred and c - 1 not in filled
        )
        places = [kept[heading] if heading in kept else next(free) for heading in headings]
    else:
        taken |= referred & marked.keys()
        start = min(marked, default=edge)
        if start <= edge + 1 or not fits(start):
            start = next(filter(fits, count(edge + 2)))
        places = list(range(start, start + len(headings)))
    if max(places, default=0) >= MOST_COLUMNS:
        raise HGInteropError(f"sheet {name} has no free columns for the results. Clear some, or write another format.")
    return places


def _write(
    book: Book, name: str, layout: Layout, data: Tableaux, place: int, column: _Added, blanks: Mapping[int, int]
) -> None:
    rows, styles, top = layout.candidate_rows, book.styles, replace(HEADING, align="right")
    first, *others = layout.header_rows
    second = [row for row in others[:1] if row == first + 1]
    heads = [styles[replace(top, lines=() if second else top.lines)], *(styles[top] for _ in second)]
    plain = Style(decimals(column.digits), align="right")
    unsure = replace(plain, number=decimals(min(column.digits, 2)) + '" ?"', italic=True, colour=GREY)
    # A candidate that can win must not look as if it can't.
    tiny = replace(plain, number=f'"<{10.0**-column.digits:.{column.digits}f}"')
    looks = np.zeros(len(rows), np.intp)
    if column.bar:
        looks[(column.values > 0) & (column.values < 0.5 * 10.0**-column.digits)] = 1
    if column.unsure is not None:
        looks[column.unsure] = 2
    # Each look comes without a rule above it, and then with one for the first row of a tableau.
    choices = [replace(style, lines=lines) for style in (plain, tiny, unsure) for lines in ((), ("top",))]
    kinds = 2 * looks
    kinds[data.offsets[:-1]] += 1
    used = np.bincount(kinds, minlength=len(choices))
    numbers = np.array([styles[style] if times else 0 for style, times in zip(choices, used, strict=True)])
    titles = [column.heading, None] if second else [column.heading]
    book.put(name, place, np.array([first, *second]), titles, np.array(heads), blanks)
    book.put(name, place, rows, column.values, numbers[kinds], blanks)
    if column.bar:
        book.sheet(name).add_bars(place, rows, column.bar)
