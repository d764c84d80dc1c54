"""Our sheets of results from one run to the next: each is current, cleared, or marked as old."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import count

from hginterop.formats.ooxml import imprint
from hginterop.formats.ooxml.book import Book
from hginterop.formats.ooxml.drawing import any_chart_of, remove_charts
from hginterop.formats.ooxml.fingerprints import unpacked
from hginterop.formats.ooxml.imprint import DamagedRecordError, Held
from hginterop.formats.ooxml.page import Page
from hginterop.formats.ooxml.styles import NAVY, NOTE, WARNING
from hginterop.formats.sheets import Sheets
from hginterop.formats.typed_json import built
from hginterop.formats.workbook.record import Record
from hginterop.formats.workbook.summary_reading import EARLIER

CHART_DATA = "Chart data"
_NUMBERS = re.compile(rf"{CHART_DATA}( \d+)*")
"""The titles and names of the sheets that charts plot."""
CLEARED = (
    "What stood here was for other tableaux or weights, and has been cleared. Run the command again to bring it back."
)
OLD = "Old: this sheet is from an earlier run, and hginterop no longer updates it."
_UNLABELLED = ("Fit", "Comparison", CHART_DATA)
"""The sheets that name no input, and so still hold after a relabelling."""


@dataclass(frozen=True)
class _About:
    """What a sheet of ours records of itself."""

    title: str
    name: str
    of: str
    """The sheet of tableaux."""
    state: str
    charts: list[str] | None = None
    """Their titles. Format version 1 did not record them."""
    numbers: str = CHART_DATA
    """The title of the sheet that they plot."""


def _recorded(cells: imprint.Cells) -> tuple[Held, _About] | None:
    """A damaged record counts as none: such a sheet is kept whole, and marked as old."""
    try:
        held = imprint.find(cells)
        return (held, built(_About, held.record)) if held and "cells" in held.record else None
    except (DamagedRecordError, ValueError):
        return None


class Pages:
    """The sheets that go with one sheet of tableaux. `state` is the digest of what they must now agree with."""

    def __init__(self, book: Book, tableaux: str, state: str) -> None:
        self.book, self._tableaux, self._state = book, tableaux, state
        self.names: dict[str, str] = {}
        """Each sheet's name, by its title."""
        self.notes: list[str] = []
        self._old: dict[str, Held] = {}
        self._about: dict[str, _About] = {}
        self._unsure: set[str] = set()

    def recall(self, sheets: Sheets, record: Record, version_1_holds: bool) -> None:
        """Find the sheets that a summary names. One that the user has renamed is theirs."""
        for title, name in record.pages.items():
            if name not in sheets.names:
                continue
            cells = sheets.grid(name).filled()
            if found := _recorded(cells):
                self._own(title, name, *found)
            elif title in record.version_1_pages:
                ours = imprint.by_value(cells, set(unpacked(record.version_1_pages[title]).tolist()))
                about = _About(title, name, self._tableaux, self._state if version_1_holds else "")
                self._own(title, name, Held(cells, frozenset(ours), {}), about)
                if title not in _UNLABELLED:
                    self._unsure.add(title)
            else:
                self._give_up(name, cells)

    def search(self, sheets: Sheets) -> None:
        """Find our sheets by their own records, when the summary that named them is lost."""
        others = set(sheets.names) - {self._tableaux}
        for name in sorted(others):
            grid = sheets.grid(name)
            recorded = any(text.startswith(imprint.RECORD) for text in grid.values.texts[grid.values.starting("h")])
            if found := _recorded(grid.filled()) if recorded else None:
                held, about = found
                if about.name == name and about.of not in others:
                    self._own(about.title, name, held, about)
            elif grid.height and self._looks_ours(name, grid.text(0, 0)):
                self._give_up(name, grid.filled())

    def _looks_ours(self, name: str, first_cell: str) -> bool:
        if _NUMBERS.fullmatch(name):
            return True
        title = re.sub(r" \d+$", "", name)
        return title == first_cell != EARLIER and NAVY in self.book.styles.font(self.book.sheet(name).first_style())

    def _own(self, title: str, name: str, held: Held, about: _About) -> None:
        self.names[title], self._old[title], self._about[title] = name, held, about

    def _give_up(self, name: str, cells: imprint.Cells) -> None:
        """Leave a sheet as it is, but for a line that says that it is old."""
        if cells and OLD not in cells.values():
            column = next(column for column in count() if (0, column) not in cells)
            self.book.write(name, {(0, column): (OLD, WARNING)})
            self.notes.append(f"Sheet {name} is kept, and marked as old.")

    def make_way(self, titles: Sequence[str], charted: bool) -> str:
        """Get ready to write these sheets. Any other is cleared, unless it still holds.

        Return the title of the sheet for their charts' numbers: the first that no lasting chart plots.
        """
        stale = [title for title, about in self._about.items() if about.state != self._state]
        changing = {*stale, *titles}
        plotted = {about.numbers for title, about in self._about.items() if about.charts and title not in changing}
        choices = (CHART_DATA if k == 1 else f"{CHART_DATA} {k}" for k in count(1))
        numbers = next(title for title in choices if title not in plotted and title not in titles)
        written = [*titles, numbers] if charted else titles
        changing.update(written)
        for title, about in self._about.items():
            # Charts of an older run would point at the new run's numbers.
            if about.numbers in self.names and (title in changing or about.numbers in changing):
                remove_charts(self.book, self.names[title], self.names[about.numbers], about.charts)
        for title in list(self._old):
            if title in changing and _NUMBERS.fullmatch(title) and any_chart_of(self.book, self.names[title]):
                # The user has kept a chart, so its numbers stay.
                self._release(title)
        for title in [title for title in self._old if title not in written]:
            if title in stale:
                page = Page()
                page.line(CLEARED, NOTE)
                self.lay(title, page)
            elif title in self._unsure:
                self._release(title)
        return numbers

    def _release(self, title: str) -> None:
        name, held = self.names.pop(title), self._old.pop(title)
        hidden = {place for place in held.ours if str(held.cells[place]).startswith((imprint.RECORD, imprint.END))}
        self._give_up(name, self.book.clear(name, held.cells, hidden))

    def lay(self, title: str, page: Page, charts: Sequence[str] = (), numbers: str = CHART_DATA) -> int:
        """Write a sheet, and return the row at which the page starts. `charts` has the titles of those to come."""
        if title not in self.names:
            self.names[title] = self.book.new_page(title)
        name = self.names[title]
        about = _About(title, name, self._tableaux, self._state, list(charts), numbers)
        return self.book.lay(name, page, self._old.pop(title, None), asdict(about))

    def kept_from_version_1(self, record: Record) -> Iterator[tuple[str, str]]:
        """The fingerprints of each sheet that still has no record of its own."""
        return ((title, record.version_1_pages[title]) for title, held in self._old.items() if not held.record)
