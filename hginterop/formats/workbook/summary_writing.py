"""Lays out the summary sheet: the weights and settings that the next run uses."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hginterop import __version__
from hginterop.data.grammar import Grammar, joint_remark
from hginterop.formats.ooxml.page import Page
from hginterop.formats.ooxml.sheet import Value
from hginterop.formats.ooxml.styles import EDITABLE, GREY, LABEL, NOTE, SUBTITLE, TITLE, Style
from hginterop.formats.workbook.record import FORMAT_VERSION
from hginterop.formats.workbook.summary_reading import (
    ABOUT,
    ALL,
    CONSTRAINT,
    LEFT_OUT,
    MODEL,
    MODELS,
    ON_SHEET,
    SETTINGS,
    TEMPERATURE,
    VERSION,
)

Models = Mapping[str, tuple[str, str]]
"""A model's title and accuracy, by its name."""


def summary_page(sheet: str, grammars: Sequence[Grammar], models: Models, notes: Sequence[str] = ()) -> Page:
    page = Page()
    page.line("Weights and settings", TITLE)
    page.line(
        'Change a yellow cell, save, and score this workbook again. Columns headed "†" hold values, not formulas.', NOTE
    )
    page.line()
    if grammars:
        _weights(page, grammars, models)
    _models(page, grammars, models)
    page.line(ABOUT, SUBTITLE)
    for label, value in ((ON_SHEET, sheet), ("Written by", f"hginterop {__version__}"), (VERSION, FORMAT_VERSION)):
        page.row([(label, Style()), (value, Style(align="left"))])
    if notes:
        # They name options as that run's interface did, which may not be the reader's.
        page.line()
        page.line("What the run that wrote this sheet said", SUBTITLE)
    for note in notes:
        page.line()
        page.line(note, NOTE)
    return page


def _models(page: Page, grammars: Sequence[Grammar], models: Models) -> None:
    further = []
    if any(grammar.temperature != 1 for grammar in grammars):
        further.append(TEMPERATURE)
    if any(grammar.left_out for grammar in grammars):
        further.append(LEFT_OUT)
    headings = [MODEL, *SETTINGS.values(), *further, "Accuracy", "Source of the weights"]
    page.line(MODELS, SUBTITLE)
    page.headings(headings, [False] * len(headings))
    fixed, edited = Style(align="left"), replace(EDITABLE, align="left")
    for grammar in grammars:
        title, accuracy = models.get(grammar.model or "", (grammar.model or ALL, ""))
        options = "; ".join(f"{name}={value}" for name, value in grammar.options.items())
        settings: dict[str, tuple[Value, Style]] = {
            "model": (grammar.model, fixed),
            "noise": (grammar.noise, fixed if grammar.model and grammar.noise is None else edited),
            "tolerance": (grammar.tolerance, edited),
            "options": (options, edited if options else fixed),
            "values": (grammar.values, fixed),
            "strategy": (grammar.strategy, fixed),
        }
        cells: list[tuple[Value, Style]] = [(title, Style(bold=True)), *(settings[key] for key in SETTINGS)]
        if TEMPERATURE in further:
            cells.append((grammar.temperature, edited))
        if LEFT_OUT in further:
            cells.append(("\n".join(grammar.left_out), replace(edited, number="@", wrap=True)))
        page.row([*cells, (accuracy, fixed), (str(grammar.origin.without_folders()), NOTE)])
    page.line()


def _weights(page: Page, grammars: Sequence[Grammar], models: Models) -> None:
    first = grammars[0]
    shared = all((g.weights, g.values) == (first.weights, first.values) and not g.statuses for g in grammars)
    shown = [first] if shared else grammars
    titles = [ALL] if shared else [models.get(g.model or "", (g.model or ALL,))[0] for g in grammars]
    page.line(", ".join(dict.fromkeys(g.values for g in grammars)).capitalize(), SUBTITLE)
    page.headings([CONSTRAINT, *titles], [False] + [True] * len(shown))
    for k, name in enumerate(first.names):
        remarks = {title: g.remarks[k] if g.remarks else "" for title, g in zip(titles, shown, strict=True)}
        cells: list[tuple[Value, Style]] = [(name, LABEL)]
        for grammar in shown:
            style = EDITABLE
            if grammar.loose[k]:
                style = replace(EDITABLE, number='"("0.0")"', italic=True, colour=GREY)
            elif grammar.statuses:
                style = replace(EDITABLE, number="0.000")
            cells.append((grammar.weights[k], style))
        page.row(cells)
        if said := joint_remark(remarks):
            page.cells[page.height - 1, len(cells)] = f"  {said}", NOTE
    page.line()
