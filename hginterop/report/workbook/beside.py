"""Our columns beside the candidates."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import unescape
from itertools import count

import numpy as np

from hginterop.arrays import Bools, Floats
from hginterop.errors import HGInteropError, column_letters, listing
from hginterop.formats.grid.labels import MARK
from hginterop.formats.xlsx.book import Book, width_of
from hginterop.formats.xlsx.ownership import fingerprint, fingerprints, packed, unpacked
from hginterop.formats.xlsx.scanning import columns_named
from hginterop.formats.xlsx.sheet import Sheet
from hginterop.formats.xlsx.styles import GREY, HEADING, Style, decimals
from hginterop.report.scoring import share_weights
from hginterop.scored import Scored
from hginterop.source import Layout
from hginterop.tableaux import Tableaux

BARS = ("8FC1E3", "F2B488", "8FD6BF", "E8BBD5", "F4D58A", "B8E0F7")
"""Tints of the models' colours in charts. No spreadsheet offers these, so they also tell our bars from the user's."""
OBSERVED_BAR = "C2C4C7"
MOST_COLUMNS = 2**14
_NUMBER = re.compile(r'<c r="\w+"(?: s="\d+"| t="n")*(?:/>|>(?:<v>([^<]+)</v>|<v ?/>|<v></v>)?</c>)')


@dataclass(frozen=True, eq=False)
class _Added:
    heading: str
    values: Floats
    digits: int
    bar: str | None = None
    unsure: Bools | None = None


def _columns(data: Tableaux, scored: Sequence[Scored]) -> Iterator[_Added]:
    shared, once = bool(scored) and share_weights(scored), data.outcomes == np.arange(len(data.outcomes))
    for s in scored[:1] if shared else scored:
        if s.harmony is not None:
            yield _Added(("Harmony" if shared else f"H({s.title})") + MARK, s.harmony, 2)
    if scored and data.frequencies.any():
        yield _Added(f"Observed{MARK}", np.where(once, data.observed, np.nan), 3, OBSERVED_BAR)
    for k, s in enumerate(scored):
        colour = BARS[k % len(BARS)]
        yield _Added(f"P({s.title}){MARK}", s.probabilities, s.digits, colour, s.undetermined)
        if data.overt is not None:
            yield _Added(f"P overt({s.title}){MARK}", np.where(once, s.overt_probabilities, np.nan), s.digits, colour)


def annotate(
    book: Book,
    name: str,
    layout: Layout,
    data: Tableaux,
    scored: Sequence[Scored],
    marked: Mapping[int, tuple[int, str]],
    recorded: Mapping[str, str] | None,
    clean: bool,
) -> tuple[dict[str, str], list[str]]:
    """Replace the `marked` columns of an earlier run. Return the record of what was written, and notes."""
    sheet, added, notes = book.sheet(name), list(_columns(data, scored)), []
    if marked and marked.keys() & book.in_tables(name):
        raise HGInteropError(
            f"an Excel table on sheet {name} takes in our columns, and changing their headings would break it. "
            "Resize the table to your own columns."
        )
    _erase(sheet, marked, recorded)
    needed = {*layout.header_rows, *layout.candidate_rows.tolist()}
    referred = set() if clean else _referred(book, name)
    if clean:
        first = max(layout.constraint_columns) + 2 + len(data.columns) + bool(data.columns)
        places = list(range(first, first + len(added)))
    else:
        places = _places(book, name, layout, [column.heading for column in added], marked, referred, needed)
    before = {heading: column for column, (_, heading) in marked.items()}
    shifted = [column for column in added if before.get(column.heading, -1) not in (-1, places[added.index(column)])]
    if shifted and (theirs := sheet.filled_rows(marked) & needed):
        rows = listing(sorted(row + 1 for row in theirs), 5)
        notes.append(
            f"You have typed among our columns (row {rows}), so they now start at column {column_letters(min(places))}."
        )
    if referred & marked.keys():
        book.package.recalculate_on_opening()
        gone = [
            h
            for h, c in before.items()
            if c in referred and (c, h) not in zip(places, (a.heading for a in added), strict=True)
        ]
        notes.append(
            f"Your formulas use our columns. Check those that used {listing(gone)}, which is no longer in its place."
            if gone
            else "Your formulas use our columns. Excel updates them on opening; in LibreOffice, press Ctrl+Shift+F9."
        )
    for place, column in zip(places, added, strict=True):
        _write(book, sheet, layout, data, place, column)
        # Bars can be compared only if their columns are equally wide.
        alike = [other.heading for other in added if other.bar] if column.bar else [column.heading]
        sheet.set_width(place, max(width_of(alike) - 2.5, 11))
    if clean and places:
        sheet.set_width(places[0] - 1, 2.5)
    infinite = list(map(fingerprint, ("∞", "-∞")))
    return {column.heading: packed(fingerprints(column.values) + infinite) for column in added}, notes


def _erase(sheet: Sheet, marked: Mapping[int, tuple[int, str]], recorded: Mapping[str, str] | None) -> None:
    """Without a record, any plain number under one of our headings is taken for ours."""
    known = {column: unpacked(recorded[text]) for column, (_, text) in marked.items() if recorded and text in recorded}

    def ours(row: int, column: int, xml: str) -> bool:
        if plain := _NUMBER.fullmatch(xml):
            return not plain[1] or column not in known or fingerprint(float(plain[1])) in known[column]
        return row == marked[column][0] or "∞</t>" in unescape(xml)

    if marked:
        sheet.erase(marked, ours)
        sheet.remove_bars([*BARS, OBSERVED_BAR])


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
    marked: Mapping[int, tuple[int, str]],
    referred: set[int],
    needed: set[int],
) -> list[int]:
    """A column for each heading: the first run that nothing of the user's fills, covers or sums over."""
    sheet = book.sheet(name)
    filled, covered = sheet.filled_columns(), book.under_drawings(name)
    filled |= {
        column for (_, left), (_, right) in sheet.merged() if right < left + 500 for column in range(left, right + 1)
    }
    # Our old columns may have the user's notes or totals under them, and be no less ours for that.
    filled -= {column for column in marked.keys() & filled if not sheet.filled_rows([column]) & needed}
    edge = max(layout.constraint_columns)
    avoided = {c for c in covered | sheet.hidden_columns() | referred if c < max(filled | {edge}) + 60}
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
        start = (
            min(marked)
            if marked and min(marked) > edge + 1 and fits(min(marked))
            else next(filter(fits, count(edge + 2)))
        )
        places = list(range(start, start + len(headings)))
    if max(places, default=0) >= MOST_COLUMNS:
        raise HGInteropError(f"sheet {name} has no free columns for the results. Clear some, or write another format.")
    return places


def _write(book: Book, sheet: Sheet, layout: Layout, data: Tableaux, place: int, column: _Added) -> None:
    rows, styles, top = layout.candidate_rows, book.styles, replace(HEADING, align="right")
    first, *others = layout.header_rows
    second = [row for row in others[:1] if row == first + 1]
    heads = [styles[replace(top, lines=() if second else top.lines)], *(styles[top] for _ in second)]
    plain = Style(decimals(column.digits), align="right")
    unsure = replace(plain, number=decimals(min(column.digits, 2)) + '" ?"', italic=True, colour=GREY)
    # A candidate that can win must not look as if it can't.
    tiny = replace(plain, number=f'"<{10.0**-column.digits:.{column.digits}f}"')
    kinds = np.where((column.values > 0) & (column.values < 0.5 * 10.0**-column.digits) & bool(column.bar), 2, 0)
    kinds = kinds if column.unsure is None else np.where(column.unsure, 4, kinds)
    kinds[data.offsets[:-1]] += 1
    choices = [replace(style, lines=lines) for style in (plain, tiny, unsure) for lines in ((), ("top",))]
    numbers = np.array(
        [styles[style] if used else 0 for style, used in zip(choices, np.bincount(kinds, minlength=6), strict=True)]
    )
    sheet.put(place, [first, *second], [column.heading, *[None] * len(second)], heads)
    sheet.put(place, rows, column.values, numbers[kinds])
    if column.bar:
        sheet.add_bars(place, rows, column.bar)
