"""A report as the user's own workbook, annotated; or as a clean one, if the tableaux came from elsewhere."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hginterop.errors import HGInteropError, Place, listing
from hginterop.format import Written, grammars_to_write
from hginterop.formats.grid.labels import annotations
from hginterop.formats.sheets import Sheets, intact
from hginterop.formats.spreadsheet import summary_of
from hginterop.formats.xlsx.book import Book
from hginterop.formats.xlsx.stored import SUMMARY, Summary
from hginterop.formats.xlsx.summary import digest, summary_page, write_summary
from hginterop.formats.xlsx.table import SHEET, add_table
from hginterop.grammar import Grammar
from hginterop.report.document import Report
from hginterop.report.scoring import NO_COMPARISON, accuracy, share_weights
from hginterop.report.workbook.beside import annotate
from hginterop.report.workbook.sections import lay_sections
from hginterop.source import Layout
from hginterop.tableaux import Tableaux


def render(report: Report, suffix: str) -> Written:
    source = report.data.source
    if source and source.format == "xlsx" and source.layout and source.sheet:
        with intact(place := Place(source.name)):
            book = Book(source.content)
            if suffix == "xlsx" and book.package.linked(book.package.book, "vbaProject"):
                raise HGInteropError("it has macros, which an .xlsx file can't hold. Name the output .xlsm.", place)
            notes = _fill(book, report, source.sheet, source.layout, Sheets.of(source.content, source.name))
            return Written(book.saved(suffix), notes=tuple(notes))
    book, report = Book(), replace(report, data=replace(report.data, source=None))
    layout, notes = add_table(book, report.data)
    if source and source.format == "spreadsheet":
        notes.append("The workbook is new, and has only the tableaux. To keep all else, save the file as .xlsx first.")
    elif source and source.set_aside:
        notes.append('The workbook lacks what was set aside in reading. "hginterop show" lists that.')
    notes += _fill(book, report, SHEET, layout, None)
    return Written(book.saved(suffix), notes=tuple(notes))


def _fill(book: Book, report: Report, name: str, layout: Layout, sheets: Sheets | None) -> list[str]:
    """Add the results to the book, whose sheet `name` has the tableaux. `sheets` is what it held. Return notes."""
    data, scored = report.data, report.scored
    old, marked = (summary_of(sheets, name), annotations(sheets.grid(name))) if sheets else (None, {})
    record, (grammars, _) = old.record if old else {}, grammars_to_write(data, scored)
    columns, notes = annotate(book, name, layout, data, scored, marked, record.get("columns"), clean=sheets is None)
    summary, current = old.name if old else book.new_page(SUMMARY), record.get("digest") == digest(data, grammars)
    pages = lay_sections(book, report.sections, sheets, record.get("pages", {}), current)
    said = [NO_COMPARISON] if len(scored) > 1 and share_weights(scored) and data.frequencies.any() else []
    if any(s.undetermined is not None and s.undetermined.any() for s in scored):
        said.append("A probability in grey with a question mark differs between equally good fits.")
    page = summary_page(name, grammars, {s.model: (s.title, accuracy(s)) for s in scored}, [*said, *report.all_notes()])
    write_summary(book, summary, page, data, grammars, old, {"columns": columns, "pages": pages})
    return [*notes, *(_replaced(old, data, grammars) if old else ())]


def _replaced(old: Summary, data: Tableaux, grammars: Sequence[Grammar]) -> Iterator[str]:
    earlier, used = old.grammars(data), {frozenset(zip(g.names, g.weights, strict=True)) for g in grammars}
    if any(old.edited(g) and frozenset(zip(g.names, g.weights, strict=True)) not in used for g in earlier):
        yield f"Weights that were edited on sheet {old.name} are replaced by those used now."
    if dropped := [g.model for g in earlier if g.remarks and all(g.model != new.model for new in grammars)]:
        yield f"The earlier fit of {listing(dropped)} is not in the new workbook, which has only this run's models."
