"""The cells of any spreadsheet, sheet by sheet."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, time, timedelta
from io import BytesIO
from itertools import chain, islice
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from hginterop.data.arrays import Ints
from hginterop.errors import HGInteropError, Place
from hginterop.formats import size_limits
from hginterop.formats.cells import DATE, UNCOMPUTED, Cell, error_cell
from hginterop.formats.grid.table import Codes, DistinctCells, Grid
from hginterop.formats.ooxml.package import Package
from hginterop.formats.ooxml.scanning import SheetXML
from hginterop.formats.signatures import OLE, ZIP

_ROOMY = 2_000_000
"""The reader keeps the whole rectangle of a sheet in memory. A sparse one larger than this is squeezed first."""
_ODS_GAP = re.compile(
    r'(table:number-rows-repeated=")\d{4,}(?="[^>]*>(?:\s*<table:table-cell[^>]*/>)*\s*</table:table-row>)'
    r'|(table:number-columns-repeated=")\d{3,}(?="[^>]*/>)'
)


@contextmanager
def intact(place: Place) -> Iterator[None]:
    """Whatever goes wrong while a workbook is taken apart, the user is told the same thing."""
    try:
        yield
    except (HGInteropError, MemoryError):
        raise
    except PasswordError:
        raise HGInteropError("it is protected by a password. Save a copy without one.", place) from None
    except BaseException as error:
        # A panic in the reader is no Exception, but neither is a request to stop.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        message = "it is damaged, or is not a spreadsheet. Open it in Excel or LibreOffice, and save it as .xlsx."
        raise HGInteropError(message, place) from error


class Sheets:
    def __init__(self, content: bytes, name: str) -> None:
        self.content, self.file = content, name
        self.package: Package | None = None
        self._grids: dict[str, Grid] = {}
        with intact(Place(name)):
            if content.startswith(ZIP):
                archive = zipfile.ZipFile(BytesIO(content))
                size_limits.check_unpacked(sum(info.file_size for info in archive.infolist()), Place(name))
                if "content.xml" in archive.namelist():
                    content = _without_gaps(archive)
                elif not any(part.endswith("workbook.bin") for part in archive.namelist()):
                    self.package = Package(content)
            self._book = CalamineWorkbook.from_filelike(BytesIO(content))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    @staticmethod
    def of(content: bytes, name: str, opened: object = None) -> "Sheets":
        """The sheets in a file's content. If a source's `opened` is those already, they are not read again."""
        return opened if isinstance(opened, Sheets) and opened.content is content else Sheets(content, name)

    def grid(self, name: str) -> Grid:
        if name not in self._grids:
            with intact(where := Place(self.file, name)):
                self._grids[name] = self._excel(self.package, where) if self.package else self._other(where)
        return self._grids[name]

    def _other(self, where: Place) -> Grid:
        sheet = self._book.get_sheet_by_name(where.sheet or "", load_merged_cells=self.content.startswith(OLE))
        grid = Grid.of_stored(*_cells(sheet, where), where, _cell)
        return replace(grid, merged=sheet.merged_cell_ranges) if self.content.startswith(OLE) else grid

    def _excel(self, package: Package, where: Place) -> Grid:
        name = where.sheet or ""
        part = package.sheets()[name]
        xml = SheetXML(package.read_sheet(part))
        count, used = xml.count(), xml.filled_columns()
        size_limits.check(count, size_limits.CELLS, "cells", where)
        size_limits.check(len(used), size_limits.COLUMNS, "columns", where)
        blank, merged, hidden, computed = xml.uncomputed(), xml.merged(), xml.hidden_rows(), xml.computed()
        sparse = (xml.last_row() + 1) * (max(used, default=0) + 1) > _ROOMY + 10 * count
        squeezed, true_rows, true_columns = xml.squeezed() if sparse else ("", [], [])
        # The text is as large as the cells will be.
        del xml
        if sparse:
            size_limits.check_table(len(true_rows), len(true_columns), where)
            copy = Package(self.content)
            copy.write(part, squeezed)
            book = CalamineWorkbook.from_filelike(BytesIO(copy.saved(zipfile.ZIP_STORED)))
            rows, columns, codes, raw = _cells(book.get_sheet_by_name(name, load_merged_cells=False), where)
            rows, columns = np.array(true_rows, np.intp)[rows], np.array(true_columns, np.intp)[columns]
        else:
            rows, columns, codes, raw = _cells(self._book.get_sheet_by_name(name, load_merged_cells=False), where)
        if blank:
            more = np.array(blank).T
            rows, columns = np.append(rows, more[0]), np.append(columns, more[1])
            codes = np.append(codes, raw.add([UNCOMPUTED] * len(blank), len(blank)))
        grid = Grid.of_stored(rows, columns, codes, raw, where, _cell)
        return replace(grid, merged=merged, hidden_rows=hidden, computed=computed)


def _cell(value: Any) -> Cell:
    if isinstance(value, date | time | timedelta):
        return DATE
    cell: Cell = float(value) if isinstance(value, int) else value
    return cell


def _with_faults(line: list[Any]) -> list[Any]:
    if CellError not in map(type, line):
        return line
    return [error_cell(value.value) if isinstance(value, CellError) else value for value in line]


def _cells(sheet: Any, where: Place) -> tuple[Ints, Ints, Codes, DistinctCells]:
    """The row, column and code of each filled cell. Rows are taken one by one, so that equal values are held once."""
    raw = DistinctCells()
    if sheet.start is None:
        return np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0, np.int32), raw
    size_limits.check(sheet.height * sheet.width, size_limits.CELLS, "cells (rows times columns)", where)
    lines = islice(sheet.iter_rows(preserve_errors=True), sheet.start[0], None)
    codes = raw.add(chain.from_iterable(map(_with_faults, lines)), sheet.height * sheet.width)
    filled = np.flatnonzero(codes)
    rows, columns = np.divmod(filled, sheet.width)
    return rows + sheet.start[0], columns + sheet.start[1], codes[filled], raw


def _without_gaps(archive: zipfile.ZipFile) -> bytes:
    """An OpenDocument file in which each vast run of empty rows or columns is cut to 99."""
    with zipfile.ZipFile(buffer := BytesIO(), "w") as copy:
        for part in ("mimetype", "META-INF/manifest.xml"):
            copy.writestr(part, archive.read(part))
        copy.writestr("content.xml", _ODS_GAP.sub(r"\1\g<2>99", archive.read("content.xml").decode()))
    return buffer.getvalue()
