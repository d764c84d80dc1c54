"""Writes the summary sheet: the weights and settings that the next run uses, and our record of what we wrote."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from hginterop import __version__
from hginterop.formats.xlsx.book import Book, Page
from hginterop.formats.xlsx.ownership import fingerprint, packed, unpacked
from hginterop.formats.xlsx.sheet import Value
from hginterop.formats.xlsx.stored import (
    ABOUT,
    ALL,
    CONSTRAINT,
    FORMAT_VERSION,
    MODEL,
    MODELS,
    ON_SHEET,
    RECORD,
    SETTINGS,
    VERSION,
    Summary,
    snapshot,
)
from hginterop.formats.xlsx.styles import EDITABLE, GREY, LABEL, NOTE, SUBTITLE, TITLE, Style
from hginterop.grammar import Grammar, joint_remark, without_folders
from hginterop.tableaux import Tableaux

_RECORD_COLUMN, _CHUNK = 52, 30_000


def digest(data: Tableaux, grammars: Sequence[Grammar]) -> str:
    """It stays the same as long as results worked out from these tableaux and weights still hold."""
    settings = [([f"{w:.12g}" for w in g.weights], g.model, g.noise, dict(g.options)) for g in grammars]
    found = hashlib.sha256(json.dumps([data.constraints, data.offsets.tolist(), settings]).encode())
    marks = data.violations.astype("f4", order="C")
    marks += 0.0
    found.update(marks.data)
    found.update(data.frequencies.astype("f4").data)
    return found.hexdigest()


def summary_page(
    sheet: str, grammars: Sequence[Grammar], models: Mapping[str, tuple[str, str]], notes: Sequence[str] = ()
) -> Page:
    """`models` gives a model's title and accuracy, where it has been scored."""
    page = Page()
    page.line("Weights and settings", TITLE)
    page.line(
        'Change a yellow cell, save, and score this workbook again. Columns headed "†" hold values, not formulas.', NOTE
    )
    page.line()
    if grammars:
        _weights(page, grammars, models)
    page.line(MODELS, SUBTITLE)
    page.headings([MODEL, *SETTINGS.values(), "Accuracy", "Source of the weights"], [False] * (len(SETTINGS) + 3))
    for grammar in grammars:
        title, accuracy = models.get(grammar.model or "", (grammar.model or ALL, ""))
        options = "; ".join(f"{name}={value}" for name, value in grammar.options.items())
        fixed, edited = Style(align="left"), replace(EDITABLE, align="left")
        cells: dict[str, tuple[Value, Style]] = {
            "model": (grammar.model, fixed),
            "noise": (grammar.noise, fixed if grammar.model and grammar.noise is None else edited),
            "tolerance": (grammar.tolerance, edited),
            "options": (options, edited if options else fixed),
            "values": (grammar.values, fixed),
            "strategy": (grammar.strategy, fixed),
        }
        page.row(
            [
                (title, Style(bold=True)),
                *(cells[key] for key in SETTINGS),
                (accuracy, fixed),
                (without_folders(grammar.origin), NOTE),
            ]
        )
    page.line()
    page.line(ABOUT, SUBTITLE)
    for label, value in ((ON_SHEET, sheet), ("Written by", f"hginterop {__version__}"), (VERSION, FORMAT_VERSION)):
        page.row([(label, Style()), (value, Style(align="left"))])
    for note in notes:
        page.line()
        page.line(note, NOTE)
    return page


def _weights(page: Page, grammars: Sequence[Grammar], models: Mapping[str, tuple[str, str]]) -> None:
    first = grammars[0]
    shared = all((g.weights, g.values) == (first.weights, first.values) and not g.remarks for g in grammars)
    shown = [first] if shared else grammars
    titles = [ALL] if shared else [models.get(g.model or "", (g.model or ALL,))[0] for g in grammars]
    page.line(first.values.capitalize(), SUBTITLE)
    page.headings([CONSTRAINT, *titles], [False] + [True] * len(shown))
    for k, name in enumerate(first.names):
        remarks = {title: g.remarks[k] if g.remarks else "" for title, g in zip(titles, shown, strict=True)}
        cells: list[tuple[Value, Style]] = [(name, LABEL)]
        for grammar in shown:
            style = replace(EDITABLE, number="0.000") if grammar.remarks else EDITABLE
            cells.append(
                (
                    grammar.weights[k],
                    replace(style, number='"("0.0")"', italic=True, colour=GREY) if grammar.loose[k] else style,
                )
            )
        page.row(cells)
        if said := joint_remark(remarks):
            page.cells[page.height - 1, len(cells)] = f"  {said}", NOTE
    page.line()


def write_summary(
    book: Book,
    name: str,
    page: Page,
    data: Tableaux,
    grammars: Sequence[Grammar],
    old: Summary | None,
    record: Mapping[str, Any],
) -> None:
    """`record` has what the caller must remember: "columns" and "pages"."""
    whole = {
        **record,
        "reading": dict(data.source.reading) if data.source else {"violation_signs": "as-written"},
        "rows": dict(data.source.rows) if data.source else {},
        "row": data.source and data.source.row_weights,
        "roles": dict.fromkeys(data.columns, "ignore") | dict.fromkeys(data.constraints, "constraint"),
        "weights": snapshot(grammars),
        "remarks": {g.model: dict(zip(g.names, g.remarks, strict=True)) for g in grammars if g.remarks},
        "digest": digest(data, grammars),
        "summary": page.prints(),
    }
    text = json.dumps(whole)
    chunks = [f"{RECORD}{text[start : start + _CHUNK]}|" for start in range(0, len(text), _CHUNK)]
    page.cells.update({(0, _RECORD_COLUMN + k): (chunk, Style()) for k, chunk in enumerate(chunks)})
    if old:
        known = unpacked(old.record.get("summary", "")) or set(map(fingerprint, old.grid.filled().values()))
        book.lay(name, page, old.grid, packed(known), old.taken)
    else:
        book.lay(name, page)
    book.sheet(name).set_columns(_RECORD_COLUMN, _RECORD_COLUMN + len(chunks) - 1, hidden="1", width="9")
