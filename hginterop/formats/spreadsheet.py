"""Spreadsheets: picks the sheet with the tableaux, and brings in what an earlier run left in the workbook."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from hginterop.data.scored import Scored
from hginterop.data.source import Source
from hginterop.data.tableaux import Tableaux
from hginterop.errors import AmbiguousError, Choice, HGInteropError, Place, listing, suggestion
from hginterop.extending.formats import Format, Written, grammars_to_write
from hginterop.extending.hooks import hookimpl
from hginterop.formats.grid.detect.header import find_header
from hginterop.formats.grid.detect.layout import visible
from hginterop.formats.grid.labels import annotations
from hginterop.formats.grid.reading import read_grid
from hginterop.formats.grid.table import Grid
from hginterop.formats.ooxml.imprint import RECORD
from hginterop.formats.sheets import Sheets
from hginterop.formats.signatures import is_spreadsheet
from hginterop.formats.workbook.record import stored
from hginterop.formats.workbook.stored_layout import read_as_before, reading_record
from hginterop.formats.workbook.summary_reading import EARLIER, SUMMARY, Summary, is_summary
from hginterop.options.files import ReadOptions, WriteOptions
from hginterop.options.naming import named


def summaries(sheets: Sheets, everywhere: bool = False) -> dict[str, Summary]:
    """Our summary sheets, by the name of the sheet that each is about."""
    names = [name for name in sheets.names if everywhere or name.casefold().startswith(SUMMARY)]
    found: dict[str, Summary] = {}
    for grid in filter(is_summary, map(sheets.grid, names)):
        summary = Summary(grid)
        found.setdefault(summary.sheet, summary)
    if len(lost := [name for name in found if name not in sheets.names]) == 1:
        ours = _our_sheets(found)
        free = [name for name in sheets.names if name not in found and name not in ours]
        renamed = [name for name in free if annotations(sheets.grid(name))] or free
        if len(renamed) == 1:
            found[renamed[0]] = found.pop(lost[0])
    return found


def _our_sheets(found: dict[str, Summary]) -> set[str]:
    return {name for summary in found.values() for name in (summary.name, *summary.record.pages.values())}


def summary_of(sheets: Sheets, name: str) -> Summary | None:
    """The summary of a sheet of tableaux. It is looked for under other names only if the sheet has our columns."""
    summary = summaries(sheets).get(name)
    if summary is None and annotations(sheets.grid(name)):
        return summaries(sheets, everywhere=True).get(name)
    return summary


def _is_page(grid: Grid) -> bool:
    """Whether it is a sheet of our results or weights, or a copy of one, that no summary names."""
    texts = grid.values.texts[grid.values.starting("hE")].tolist()
    return any(text.startswith(RECORD) or text == EARLIER for text in texts)


def _sheet_name(sheets: Sheets, options: ReadOptions) -> str:
    place = Place(sheets.file)
    if (asked := options.sheet) is not None:
        for key in (str, lambda name: name.strip().casefold()):
            if found := [name for name in sheets.names if key(name) == key(str(asked))]:
                return found[0]
        hint = suggestion(str(asked), sheets.names)
        raise HGInteropError(f'there is no sheet "{asked}".{hint} The sheets are {listing(sheets.names, 20)}.', place)
    if len(sheets.names) == 1:
        return sheets.names[0]
    ours = summaries(sheets, everywhere=True)
    free = [name for name in sheets.names if name not in _our_sheets(ours) and sheets.grid(name).height]
    free = [name for name in free if not _is_page(sheets.grid(name))] or free
    headers = {name: find_header(visible(sheets.grid(name), ReadOptions())[0], ReadOptions()) for name in free}
    sure = [name for name, header in headers.items() if header and header.sure]
    unsure = {name: header.inputs for name, header in headers.items() if header}
    likely = sure or [name for name in unsure if unsure[name] != "none"] or list(unsure)
    annotated = [name for name in likely if name in ours or annotations(sheets.grid(name))]
    for preferred in (sheets.visible, annotated):
        likely = [name for name in likely if name in preferred] or likely
    if len(likely) > 1:
        message = (
            f"several sheets may hold tableaux: {listing(likely, 20)}. "
            f"Choose one: give {named('sheet', likely[0])}, say."
        )
        raise AmbiguousError(message, place, [Choice(f"Sheet {name}", {"sheet": name}) for name in likely])
    if not likely and not free:
        raise HGInteropError("there is nothing in it. Type tableaux into a sheet, and save it.", place)
    return (likely or free)[0]


class Workbook(Format):
    name = "xlsx"
    title = "Excel workbook"

    def recognises(self, content: bytes) -> bool:
        return is_spreadsheet(content)

    def read(self, content: bytes, name: str, options: ReadOptions) -> Tableaux:
        sheets = Sheets(content, name)
        sheet = _sheet_name(sheets, options)
        grid, found = sheets.grid(sheet), summaries(sheets)
        summary = found.get(sheet) or summary_of(sheets, sheet)
        ours = _our_sheets(found | ({sheet: summary} if summary else {}))
        others = tuple(
            f"sheet {other}: another sheet" for other in sheets.names if other != sheet and other not in ours
        )
        kind = "xlsx" if sheets.package else "spreadsheet"
        source = Source(name, kind, content, sheet, set_aside=others, sheets=tuple(sheets.names), opened=sheets)
        if summary is None:
            return read_grid(grid, source, options)
        return read_as_before(grid, source, options, summary)

    def write(self, data: Tableaux, scored: Sequence[Scored], options: WriteOptions) -> Written:
        from hginterop.formats.ooxml.book import Book
        from hginterop.formats.workbook.summary_writing import summary_page
        from hginterop.formats.workbook.table import SHEET, add_table

        data = replace(data, source=None)
        book = Book()
        grammars, remarks = grammars_to_write(data, scored)
        _, notes = add_table(book, data)
        record = replace(
            reading_record(data), columns={}, grammars={g.model or "": stored(g, "user") for g in grammars}
        )
        book.lay(book.new_page(SUMMARY), summary_page(SHEET, grammars, {}), record=record.to_json())
        return Written(book.saved(self.name), notes=(*notes, *remarks))


class MacroWorkbook(Workbook):
    name = "xlsm"
    title = "Excel workbook with macros"


class OldWorkbook(Workbook):
    name = "xls"
    title = "Excel 97-2003 workbook"
    write = Format.write


class OpenDocument(OldWorkbook):
    name = "ods"
    title = "OpenDocument spreadsheet"


@hookimpl
def register_formats(register: Callable[[type[Format]], None]) -> None:
    for cls in (Workbook, MacroWorkbook, OldWorkbook, OpenDocument):
        register(cls)
