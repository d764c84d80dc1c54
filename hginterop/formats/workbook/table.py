"""Tableaux as a clean sheet in OTSoft's layout."""

from dataclasses import replace

import numpy as np

from hginterop.data.arrays import Bools, Ints
from hginterop.data.layout import Layout
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError
from hginterop.formats.grid.labels import written_labels, written_names
from hginterop.formats.ooxml.book import Book
from hginterop.formats.ooxml.markup import LONGEST_TEXT, MOST_ROWS
from hginterop.formats.ooxml.page import width_of
from hginterop.formats.ooxml.styles import GREY, HEADING, LABEL, Style

SHEET = "Tableaux"


def add_table(book: Book, data: Tableaux) -> tuple[Layout, list[str]]:
    """Add the sheet. Return where things are, and notes."""
    inputs, candidates, notes = written_labels(data)
    if len(candidates) + 2 > MOST_ROWS or max(map(len, [*inputs, *candidates])) > LONGEST_TEXT:
        raise HGInteropError(
            f"a sheet holds {MOST_ROWS:,} rows, and {LONGEST_TEXT:,} characters a cell. Write a .txt file."
        )
    sheet, styles = book.sheet(book.package.add_sheet(SHEET)), book.styles
    rows, opens = 2 + np.arange(len(candidates)), np.zeros(len(candidates), bool)
    opens[data.offsets[:-1]] = True

    def head(column: int, name: str, short: str, width: float, align: str) -> None:
        upper = replace(HEADING, number="@", lines=(), align=align, wrap=True)
        lower = replace(upper, bold=False, colour=GREY, lines=("bottom",))
        sheet.put(column, [0, 1], [name, short], [styles[upper], styles[lower]])
        sheet.set_width(column, max(width, width_of([*name.split(), short], 24)))

    def ruled(style: Style, filled: Bools | bool = True) -> Ints:
        return np.where(opens, styles[replace(style, lines=("top",))], np.where(filled, styles[style], 0))

    labels = np.full(len(candidates), None, dtype=object)
    labels[opens] = inputs
    for column, (title, cells) in enumerate((("Input", labels.tolist()), ("Candidate", candidates))):
        head(column, title, "", width_of(cells), "left")
        sheet.put(column, rows, cells, ruled(replace(LABEL, bold=not column)))
    head(2, "Frequency", "", 0, "right")
    attested = (data.batch.totals(data.frequencies) > 0)[data.batch.tableau_of] & (data.outcomes == rows - rows[0])
    sheet.put(2, rows, np.where(attested, data.frequencies, np.nan), ruled(Style()))
    names = zip(
        written_names(data, data.constraints), written_names(data, data.abbreviations), data.violations.T, strict=True
    )
    for column, (name, short, marks) in enumerate(names, 3):
        head(column, name, short, 6, "center")
        sheet.put(column, rows, np.where(marks == 0, np.nan, marks), ruled(Style(align="center"), marks != 0))
    # After a blank column, where OTSoft stops reading.
    for column, (name, values) in enumerate(data.columns.items(), 4 + len(data.constraints)):
        head(column, name, "", width_of(values, 20), "left")
        sheet.put(column, rows, values, ruled(Style()))
    sheet.set_view((2, 2))
    return Layout((0, 1), rows, data.offsets, rows[opens], 0, 1, tuple(range(3, 3 + len(data.constraints)))), notes
