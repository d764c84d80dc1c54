"""A report as the user's own workbook, annotated; or as a clean one, if the tableaux came from elsewhere."""

from dataclasses import replace

from hginterop.errors import HGInteropError, Place
from hginterop.format import Written, grammars_to_write
from hginterop.formats.grid.labels import annotations
from hginterop.formats.sheets import Sheets, intact
from hginterop.formats.spreadsheet import summary_of
from hginterop.formats.xlsx.book import Book
from hginterop.formats.xlsx.stored import SUMMARY, same_weights, snapshot
from hginterop.formats.xlsx.summary import digest, summary_page, write_summary
from hginterop.formats.xlsx.table import SHEET, add_table
from hginterop.report.document import Report
from hginterop.report.scoring import NO_COMPARISON, accuracy, share_weights
from hginterop.report.workbook.beside import annotate
from hginterop.report.workbook.sections import lay_sections


def render(report: Report, suffix: str) -> Written:
    data, scored, source = report.data, report.scored, report.data.source
    if source and source.format == "xlsx" and source.layout and source.sheet:
        sheets, name, layout, notes = Sheets.of(source.content, source.name), source.sheet, source.layout, list[str]()
        with intact(Place(source.name)):
            book = Book(source.content)
            book.sheet(name)
        if suffix == "xlsx" and book.package.linked(book.package.book, "vbaProject"):
            raise HGInteropError(
                "it has macros, which an .xlsx file can't hold. Name the output .xlsm.", Place(source.name)
            )
        old, marked = summary_of(sheets, name), annotations(sheets.grid(name))
    else:
        book, name, sheets, old, marked = Book(), SHEET, None, None, {}
        layout, notes = add_table(book, data := replace(data, source=None))
        if source and source.set_aside:
            advice = " To keep a spreadsheet whole, save it as .xlsx first." if source.format == "spreadsheet" else ""
            notes.append(
                f'The workbook is new, and lacks what was set aside in reading ("hginterop show" lists it).{advice}'
            )
    record, (grammars, _) = old.record if old else {}, grammars_to_write(data, scored)
    columns, moved = annotate(book, name, layout, data, scored, marked, record.get("columns"), clean=sheets is None)
    new = snapshot(grammars)
    if old and any(
        old.edited(g)
        and not same_weights(snapshot([g])[g.model or ""], new.get(g.model or "", new.get(next(iter(new), ""))))
        for g in old.grammars(data)
    ):
        notes.append(f"The weights that were edited on sheet {old.name} are replaced by those used now.")
    if old and (dropped := [g.model for g in old.grammars(data) if g.model and g.model not in new and g.remarks]):
        notes.append(
            f"The earlier fit of {', '.join(dropped)} is not in the new workbook, which holds only this run's models."
        )
    summary = old.name if old else book.new_page(SUMMARY)
    pages = lay_sections(
        book, report.sections, sheets, record.get("pages", {}), record.get("digest") == digest(data, grammars)
    )
    said = [NO_COMPARISON] if len(scored) > 1 and share_weights(scored) and data.frequencies.any() else []
    if any(s.undetermined is not None and s.undetermined.any() for s in scored):
        said.append("A probability in grey with a question mark differs between equally good fits.")
    page = summary_page(name, grammars, {s.model: (s.title, accuracy(s)) for s in scored}, [*said, *report.all_notes()])
    write_summary(book, summary, page, data, grammars, old, {"columns": columns, "pages": pages})
    return Written(book.saved(suffix), notes=(*notes, *moved))
