"""Decides which weights a workbook holds after a run, so that none of the user's and no other model's fit is lost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from hginterop.data.grammar import Grammar, Origin
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError
from hginterop.formats.ooxml.book import Book
from hginterop.formats.ooxml.page import Page
from hginterop.formats.ooxml.styles import LABEL, NOTE, SUBTITLE, TITLE, Style
from hginterop.formats.sheets import Sheets
from hginterop.formats.workbook.record import Maker, StoredWeights, by_name, same_weights, settings_of, stored
from hginterop.formats.workbook.summary_reading import ALL, CONSTRAINT, EARLIER, Summary

TYPED = Origin("file", part="typed on this sheet")
OLD_FIT = Origin("file", part="an old fit: the tableaux have changed since")


@dataclass(frozen=True)
class Entry:
    """One model's weights, with who set them."""

    grammar: Grammar
    title: str
    maker: Maker
    numbers: str = ""
    """For a fit, the digest of the tableaux that it was made on, if that is known."""

    @property
    def model(self) -> str:
        return self.grammar.model or ""

    def shown(self, numbers: str) -> Grammar:
        """The grammar, with an origin that is true of the tableaux that have this digest."""
        outdated = self.maker == "fit" and self.numbers not in ("", numbers)
        return replace(self.grammar, origin=OLD_FIT) if outdated else self.grammar

    def record(self) -> StoredWeights:
        return stored(self.grammar, self.maker, self.numbers)

    def has(self, other: "Entry") -> bool:
        """Whether it holds all that the other does. A setting that the other leaves open may have been filled in."""
        theirs, ours = other.grammar, self.grammar
        if theirs.model not in (None, ours.model) and other.maker == "fit":
            return False
        noise = theirs.noise in (None, ours.noise) or (theirs.model is None and ours.noise is None)
        return (
            same_weights(by_name(theirs), by_name(ours))
            and noise
            and theirs.settings().items() <= ours.settings().items()
        )


@dataclass(frozen=True)
class Holdings:
    active: list[Entry]
    """For the summary sheet."""
    displaced: list[Entry]
    """For the sheet of earlier weights."""
    passed_over: list[str]
    """The models whose new fit was not adopted, since the user has set their weights."""


def holdings(
    data: Tableaux, scored: Sequence[Scored], old: Summary | None, numbers: str, adopts_fits: bool
) -> Holdings:
    """The run's weights take the place of their models' earlier ones. The other models keep theirs."""
    earlier = list(_earlier(data, old)) if old else []
    before = _following_the_row(data, earlier, everything=not adopts_fits)
    usable = [aligned for entry in before if (aligned := _aligned(data, entry))]
    by_hand = {entry.model for entry in usable if entry.maker != "fit"}
    passed_over = [s.model for s in scored if s.fitted and not adopts_fits and by_hand & {s.model, ""}]
    new = [_entry(data, s, usable, numbers) for s in scored if s.model not in passed_over]
    active = {entry.model: entry for entry in usable if entry.model or not new} | {entry.model: entry for entry in new}
    refitted = {s.model for s in scored if s.fitted} - set(passed_over)
    displaced = [
        entry
        for entry in earlier
        if entry.grammar.weights
        and entry.maker != "row"
        and not (entry.maker == "fit" and entry.model in refitted)
        and not any(other.has(_aligned(data, entry) or entry) for other in active.values())
    ]
    return Holdings(list(active.values()), displaced, passed_over)


def _earlier(data: Tableaux, old: Summary) -> Iterator[Entry]:
    for grammar in old.grammars(data):
        title, known = old.titles[grammar.model or ""], old.record.grammars.get(grammar.model or "")
        if not known or old.edited(grammar) or known.settings not in (None, settings_of(grammar)):
            yield Entry(replace(grammar, origin=TYPED), title, "user")
        else:
            unknown = Origin("fit") if known.maker == "fit" else grammar.origin
            yield Entry(replace(grammar, origin=known.origin or unknown), title, known.maker, known.numbers)


def _is_row(data: Tableaux, grammar: Grammar) -> bool:
    return bool(data.source and data.source.row_weights and same_weights(by_name(grammar), data.source.row_weights))


def _following_the_row(data: Tableaux, entries: Sequence[Entry], everything: bool) -> list[Entry]:
    """Where the user's own row has changed, it replaces our copies of it, or with `everything`, all weights."""
    in_force = {g.model or "": g for g in data.grammars if not g.problem and _is_row(data, g)}
    return [
        replace(entry, grammar=replace(in_force[entry.model], notes=()), maker="row")
        if entry.model in in_force and (everything or entry.maker == "row") and not _is_row(data, entry.grammar)
        else entry
        for entry in entries
    ]


def _aligned(data: Tableaux, entry: Entry) -> Entry | None:
    """None if the weights don't go with these constraints."""
    try:
        return None if entry.grammar.problem else replace(entry, grammar=data.aligned(entry.grammar))
    except HGInteropError:
        return None


def _entry(data: Tableaux, scored: Scored, before: Sequence[Entry], numbers: str) -> Entry:
    grammar = replace(scored.untempered or scored.grammar(), remarks=scored.remarks, statuses=scored.statuses)
    if scored.fitted:
        return Entry(grammar, scored.title, "fit", numbers)
    entry = Entry(grammar, scored.title, "user")
    for other in before:
        if other.model in (entry.model, "") and entry.has(other):
            return replace(other, grammar=replace(grammar, origin=other.grammar.origin), title=scored.title)
    return replace(entry, maker="row") if _is_row(data, grammar) else entry


def set_aside(book: Book, sheets: Sheets, tableaux: str, entries: Sequence[Entry], numbers: str) -> str:
    """Add weights to the foot of the sheet of earlier ones, which is never cleared. Return its name."""
    grids = {name: sheets.grid(name) for name in sheets.names if name.startswith(EARLIER)}
    name = next((name for name, grid in grids.items() if grid.values.find([EARLIER])), None)
    page = Page()
    if name is None:
        name = book.new_page(EARLIER)
        page.line(EARLIER, TITLE)
        page.line("These are old, and not in use. To use some again, copy them into the yellow cells.", NOTE)
    else:
        page.height = book.sheet(name).last_row() + 1
    sets: dict[tuple[object, ...], list[Entry]] = {}
    for entry in entries:
        sets.setdefault((entry.grammar.names, entry.grammar.weights), []).append(entry)
    for alike in sets.values():
        _block(page, tableaux, alike, numbers)
    book.write(name, page.cells)
    for column, width in page.widths.items():
        book.sheet(name).widen(column, width)
    return name


def _block(page: Page, tableaux: str, entries: Sequence[Entry], numbers: str) -> None:
    grammar = entries[0].shown(numbers)
    source = "set by you" if entries[0].maker == "user" else f"from {grammar.origin.without_folders()}"
    page.line()
    page.line(f"{grammar.values.capitalize()} for sheet {tableaux}, {source}", SUBTITLE)
    for entry in entries:
        own = entry.grammar
        settings = [f"{name} = {value}" for name, value in own.settings().items()]
        if own.noise is not None:
            settings.insert(0, f"noise {own.noise:g}")
        page.line(", ".join([entry.title or ALL, *settings]), NOTE)
    page.headings([CONSTRAINT, grammar.values.removesuffix("s").capitalize()], [False, True])
    for k, (name, weight) in enumerate(zip(grammar.names, grammar.weights, strict=True)):
        page.row([(name, LABEL), (weight, Style())])
        if grammar.remarks and grammar.remarks[k]:
            page.cells[page.height - 1, 2] = f"  {grammar.remarks[k]}", NOTE
