"""A report as the user's own workbook, annotated; or as a clean one, if the tableaux came from elsewhere."""

from collections.abc import Sequence
from dataclasses import replace

from hginterop.analysis.score import score_all
from hginterop.data.document import Report
from hginterop.data.layout import Layout
from hginterop.data.scored import Scored
from hginterop.errors import HGInteropError, Place, listing
from hginterop.extending.formats import Written, grammars_to_write
from hginterop.formats.grid.labels import annotations
from hginterop.formats.ooxml.book import Book
from hginterop.formats.sheets import Sheets, intact
from hginterop.formats.spreadsheet import summary_of
from hginterop.formats.workbook.record import Record, numbers_digest, state_digest, weights_digest
from hginterop.formats.workbook.stored_layout import reading_record
from hginterop.formats.workbook.summary_reading import ALL, SUMMARY, Summary
from hginterop.formats.workbook.summary_writing import summary_page
from hginterop.formats.workbook.table import SHEET, add_table
from hginterop.options.naming import command_named
from hginterop.report.build.scoring import accuracy, no_comparison, share_weights
from hginterop.report.render.workbook.pages import Pages
from hginterop.report.render.workbook.result_columns import annotate
from hginterop.report.render.workbook.sections import lay_sections
from hginterop.report.render.workbook.weights import Entry, Holdings, holdings, set_aside

# These are stored in the workbook, so they are in no one interface's words.
FOR_OTSOFT = (
    "OTSoft reads the tableaux from this workbook. For a text file, have hginterop convert it: if the sheet is saved "
    "as text, OTSoft takes the † columns for constraints."
)
UNADOPTED = 'Your own weights stay in use. The fits are in the columns headed "fitted".'


def render(report: Report, suffix: str) -> Written:
    source = report.data.source
    if source and source.format == "xlsx" and source.layout and source.sheet:
        with intact(place := Place(source.name)):
            book = Book(source.content)
            if suffix == "xlsx" and book.package.linked(book.package.book, "vbaProject"):
                raise HGInteropError("it has macros, which an .xlsx file can't hold. Name the output .xlsm.", place)
            sheets = Sheets.of(source.content, source.name, source.opened)
            notes = _fill(book, report, source.sheet, source.layout, sheets)
            return Written(book.saved(suffix), notes=tuple(notes))
    book, report = Book(), replace(report, data=replace(report.data, source=None))
    layout, notes = add_table(book, report.data)
    if source and source.format == "spreadsheet":
        notes.append("The workbook is new, and has only the tableaux. To keep all else, save the file as .xlsx first.")
    elif source and source.set_aside:
        notes.append(f"The workbook lacks what was set aside in reading. To list that, use {command_named('show')}.")
    notes += _fill(book, report, SHEET, layout, None)
    return Written(book.saved(suffix), notes=tuple(notes))


def _fill(book: Book, report: Report, name: str, layout: Layout, sheets: Sheets | None) -> list[str]:
    """Add the results to the book, whose sheet `name` has the tableaux. `sheets` is what it held. Return notes."""
    data, old = report.data, summary_of(sheets, name) if sheets else None
    if sheets and old and old.held.record and report.sections and not report.scored:
        return _add_sections(book, report, name, layout, sheets, old)
    record, numbers = old.record if old else Record(), numbers_digest(data)
    held = holdings(data, report.scored, old, numbers, report.adopts_fits)
    if not held.active and not report.scored:
        held.active.extend(Entry(g, g.model or ALL, "user") for g in grammars_to_write(data, ())[0])
    scored, unadopted = _results(report, held)
    grid = sheets.grid(name) if sheets else None
    columns, notes = annotate(book, name, layout, data, (scored, unadopted), grid, record)
    summary = old.name if old else book.new_page(SUMMARY)

    grammars, fits = [entry.shown(numbers) for entry in held.active], [s.grammar() for s in report.scored if s.fitted]
    last_fit = weights_digest(data, fits) if fits else record.last_fit
    state = state_digest(data, grammars, last_fit)
    pages = Pages(book, name, state)
    if sheets and old and old.held.record:
        pages.recall(sheets, record, record.version_1_digest == weights_digest(data, grammars) and not unadopted)
    elif sheets and (old or annotations(sheets.grid(name))):
        pages.search(sheets)
    lay_sections(pages, report.sections)

    if sheets and held.displaced:
        earlier = set_aside(book, sheets, name, held.displaced, numbers)
        notes.append(f"The earlier weights of {listing(e.title for e in held.displaced)} are kept on sheet {earlier}.")
    said = _remarks(scored, unadopted)
    models = {entry.model: (entry.title, "") for entry in held.active} | {
        s.model: (s.title, accuracy(s)) for s in scored
    }
    new = replace(
        reading_record(data),
        grammars={entry.model: entry.record() for entry in held.active},
        columns=columns,
        last_row=int(layout.candidate_rows.max()),
        pages=pages.names,
        last_fit=last_fit,
        state=state,
        version_1_pages=dict(pages.kept_from_version_1(record)),
        version_1_digest=record.version_1_digest,
    )
    page = summary_page(name, grammars, models, [*said, *report.all_notes(), FOR_OTSOFT])
    book.lay(summary, page, old.held if old else None, new.to_json())
    notes += pages.notes
    if unadopted:
        notes.append(f"{UNADOPTED} To have their weights take the place of yours, use {command_named('fit')}.")
    return notes


def _add_sections(book: Book, report: Report, name: str, layout: Layout, sheets: Sheets, old: Summary) -> list[str]:
    """For a report with no weights of its own. The summary stays as it is, and so does all that is still current."""
    data, record = report.data, old.record
    held = holdings(data, (), old, numbers_digest(data), adopts_fits=False)
    grammars = [entry.grammar for entry in held.active]
    state = state_digest(data, grammars, record.last_fit)
    version_1_holds = record.version_1_digest == weights_digest(data, grammars)
    notes: list[str] = []
    if record.columns and not (record.state == state if record.state else version_1_holds):
        columns, notes = annotate(book, name, layout, data, ((), ()), sheets.grid(name), record)
        record = replace(record, columns=columns)
        notes.append(
            "Our columns were for other tableaux or weights, and have been cleared. "
            f"To bring them back, use {command_named('score')}."
        )
    pages = Pages(book, name, state)
    pages.recall(sheets, record, version_1_holds)
    lay_sections(pages, report.sections)
    record = replace(record, pages=pages.names, version_1_pages=dict(pages.kept_from_version_1(record)))
    book.amend(old.name, old.held, record.to_json())
    return [*notes, *pages.notes]


def _results(report: Report, held: Holdings) -> tuple[list[Scored], list[Scored]]:
    """The probabilities at the summary's weights, and those of the fits that did not take their place."""
    unadopted = [s for s in report.scored if s.model in held.passed_over]
    by_hand = replace(report.data, grammars=tuple(entry.grammar for entry in held.active))
    rescored = {s.model: s for s in score_all(by_hand, held.passed_over)} if unadopted else {}
    return [rescored.get(s.model, s) for s in report.scored], unadopted


def _remarks(scored: Sequence[Scored], unadopted: Sequence[Scored]) -> list[str]:
    said = []
    if unadopted:
        said.append(f"{UNADOPTED} To have their weights take the place of yours, run a fit on its own.")
    elif len(scored) > 1 and share_weights(scored) and scored[0].data.frequencies.any():
        said.append(no_comparison())
    if any(s.undetermined is not None and s.undetermined.any() for s in (*scored, *unadopted)):
        said.append("A probability in grey with a question mark differs between equally good fits.")
    return said
