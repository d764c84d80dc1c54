"""Delimited text: OTSoft's tab-delimited files, and CSV."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hginterop.data.scored import Scored
from hginterop.data.source import Source
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, Place
from hginterop.extending.formats import Format, Outline, Written
from hginterop.extending.hooks import hookimpl
from hginterop.formats.decode import decode
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.delimited import SEPARATORS, separator_of, split
from hginterop.formats.grid.reading import read_grid
from hginterop.formats.grid.table import Grid
from hginterop.formats.signatures import is_praat, is_spreadsheet
from hginterop.options.files import ReadOptions, WriteOptions
from hginterop.options.naming import named

OWN_CSV = BOM_UTF8 + b'"Input","Output","Frequency",'
"""How the CSV files that we write begin. No spreadsheet saves one so."""

TOOL_RESULTS = "|weights| after optimization"
"""What the MaxEnt Grammar Tool prints over its weights."""

_OWN_TEXT = re.compile(rb"(?:\t\t\t[^\r\n]+\r\n){2}")
_OTHER_KINDS = (b"%PDF", b"{\\rtf", b"<!DOCTYPE", b"<?xml", b"<html")
_KEY = re.compile(rb" *(- )?[^\s:,;]+:( [^\t,;]*)?$")
_JSON = re.compile(rb'\s*\[?\s*\{\s*"[^"\n]*"\s*:')
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19]")


def text_grid(content: bytes, name: str, encoding: str | None = None) -> Grid:
    text, legacy = decode(content, name, encoding)
    text = text.removesuffix("\x1a")
    if "\0" in text:
        message = "this is not plain text, or it is damaged. Save it again as tab-delimited text, CSV or .xlsx."
        raise HGInteropError(message, Place(name))
    separator = "," if content.startswith(OWN_CSV) else separator_of(text)
    grid = _under_row_names(split(text, separator, Place(name)))
    if content.startswith(OWN_CSV):
        grid = replace(grid, own=True, roles=dict.fromkeys(grid.texts(0)[3:], "constraint"))
    return replace(grid, guarded=bool(_OWN_TEXT.match(content)), separator=SEPARATORS[separator], encoding=legacy)


def _under_row_names(grid: Grid) -> Grid:
    """R's write.table gives its row names no heading, not even an empty one, so the others stand one to the left."""
    if grid.height < 2 or vocabulary.key(grid.text(0, 0)) not in vocabulary.INPUT or grid.codes[-1, 0]:
        return grid
    names = grid.codes[0, 1:]
    whole = not np.isnan(grid.values.numbers[names]).any() and len(np.unique(names)) == len(names)
    if not whole or not grid.codes[[0, 2 % grid.width], 1:].all() or not grid.codes[:-1, 0].all():
        return grid
    codes = grid.codes.copy()
    codes[:, 0] = np.roll(codes[:, 0], 1)
    return replace(grid, codes=codes)


def _is_keys_and_values(content: bytes) -> bool:
    lines = [line for line in content[:4096].splitlines() if line.strip()]
    keyed = sum(bool(_KEY.match(line)) for line in lines)
    return 2 * keyed > len(lines) > 3 or bool(_JSON.match(content))


class OTSoftText(Format):
    name = "txt"
    title = "OTSoft tab-delimited text"

    def recognises(self, content: bytes) -> bool:
        start = content[:2048]
        wide = start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or b"\t\0" in start or b",\0" in start
        binary = not wide and _CONTROL.search(start)
        return not (binary or start.startswith(_OTHER_KINDS) or is_spreadsheet(content) or is_praat(content))

    def read(self, content: bytes, name: str, options: ReadOptions) -> Tableaux:
        if TOOL_RESULTS.encode() in content:
            raise HGInteropError(
                "these are the MaxEnt Grammar Tool's results. "
                f"Give its tableau file, and this one with {named('weights')}.",
                Place(name),
            )
        if _is_keys_and_values(content):
            raise HGInteropError(
                "this is a list of keys and values, as in YAML or JSON, which is not a format of tableaux that "
                "hginterop reads. Give a spreadsheet, tab-delimited text, CSV or a Praat grammar.",
                Place(name),
            )
        return read_grid(text_grid(content, name, options.encoding), Source(name, self.name, content), options)

    def write(self, data: Tableaux, scored: Sequence[Scored], options: WriteOptions) -> Written:
        from hginterop.formats.text_writing import otsoft_text

        return otsoft_text(data, scored, options)

    def companions(self, outline: Outline) -> Sequence[str]:
        return ["-weights.txt"] if outline.models else []


class TSV(OTSoftText):
    name = "tsv"
    title = "Tab-delimited text in OTSoft's layout"

    def write(self, data: Tableaux, scored: Sequence[Scored], options: WriteOptions) -> Written:
        written = super().write(data, scored, options)
        return replace(
            written, notes=(*written.notes, "OTSoft opens no .tsv file. For OTSoft, end the name with .txt.")
        )


class CSV(OTSoftText):
    name = "csv"
    title = "CSV, written for maxent.ot"

    def write(self, data: Tableaux, scored: Sequence[Scored], options: WriteOptions) -> Written:
        from hginterop.formats.text_writing import maxent_ot_csv

        return maxent_ot_csv(data, scored, options)


@hookimpl
def register_formats(register: Callable[[type[Format]], None]) -> None:
    for cls in (OTSoftText, TSV, CSV):
        register(cls)
