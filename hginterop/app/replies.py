"""Results and errors in the shapes that the page's script draws."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from hginterop.analysis.backends import backend_classes
from hginterop.analysis.weights import PRAAT_NOISE, recorded_models
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.errors import AmbiguousError, HGInteropError, column_letters
from hginterop.extending.formats import grammars_to_write
from hginterop.formats.grid.table import Grid
from hginterop.formats.sheets import Sheets
from hginterop.formats.signatures import is_praat, is_spreadsheet
from hginterop.formats.text import text_grid
from hginterop.report.build.reading import summary
from hginterop.report.build.scoring import tableau_table

CELLS_ON_A_PAGE = 2500
LONGEST_TABLEAU = 4000


def file(data: Tableaux) -> dict[str, Any]:
    """The settings that the file brings with it."""
    try:
        models = backend_classes(recorded_models(data.grammars, None))
    except HGInteropError:
        models = backend_classes()
    noises = {PRAAT_NOISE if g.from_praat else g.noise for g in data.grammars} - {None}
    opened = data.source.opened if data.source else None
    return {
        "models": [cls.name for cls in models],
        "noise": f"{noises.pop():g}" if len(noises) == 1 else "",
        "options": {name: value for grammar in data.grammars for name, value in grammar.options.items()},
        "sheets": opened.names if isinstance(opened, Sheets) else [],
        "summary": summary(data),
        "constraints": data.constraints,
        "has_frequencies": bool(data.frequencies.any()),
        "has_weights": bool(data.grammars),
    }


def weights(data: Tableaux, scored: Sequence[Scored]) -> dict[str, Any]:
    """One column of fields, or one a model if their weights differ."""
    grammars, titles = grammars_to_write(data, scored)[0], {s.model: s.title for s in scored}
    if len({g.weights for g in grammars}) == 1:
        grammars = grammars[:1]
    columns = [
        {
            "model": g.model,
            "title": titles.get(g.model or "", g.model or "") if len(grammars) > 1 else "",
            "shown": [f"{weight:z.2f}" if g.remarks else f"{weight:z.6g}" for weight in g.weights],
            "exact": list(map(repr, g.weights)),
            "remarks": g.remarks,
            "loose": g.loose,
        }
        for g in grammars
    ]
    ones = ["1"] * len(data.constraints)
    title = grammars[0].values.capitalize() if grammars else "Weights (the file has none)"
    return {
        "weights": columns or [{"model": None, "title": "", "shown": ones, "exact": ones, "remarks": [], "loose": []}],
        "weights_title": f"Fitted {title.lower()}" if any(s.fitted for s in scored) else title,
    }


def tableaux(data: Tableaux, scored: Sequence[Scored], page: int, find: str) -> dict[str, Any]:
    """A page of whole tableaux: the one asked for, or the first with an input that holds `find`."""
    rows = max(CELLS_ON_A_PAGE // (len(data.constraints) + 8), 20)
    starts = np.append(np.flatnonzero(np.diff(data.offsets[:-1] // rows, prepend=-1)), len(data))
    if wanted := find.strip().casefold():
        labels = [label.casefold() for label in data.inputs]
        found = (
            labels.index(wanted)
            if wanted in labels
            else next((t for t, own in enumerate(labels) if wanted in own), None)
        )
        page = page if found is None else int(np.searchsorted(starts, found, "right")) - 1
    page = min(max(page, 0), len(starts) - 2)
    shown = range(starts[page], starts[page + 1])
    table = tableau_table(data, scored, shown, most=LONGEST_TABLEAU)
    first = int(data.offsets[shown.start])
    shares = {"Observed": np.nan_to_num(data.observed)} | {s.title: s.probabilities for s in scored}
    columns = [
        {
            "title": column.title,
            "cells": [column.text(row) for row in range(len(table))],
            "numeric": column.numeric,
            "shares": shares[column.title][first : first + len(table)].tolist()
            if column.title in shares and column.digits
            else None,
        }
        for column in table.columns
    ]
    notes = list(table.notes)
    if wanted and found is None:
        notes.append(f'No input holds "{find}".')
    if len(table) == LONGEST_TABLEAU:
        notes.append(f"Only the first {len(table):,} candidates are shown. The workbook has them all.")
    body = {"columns": columns, "opens": [0, *table.breaks], "first": shown.start, "notes": notes}
    return {"page": page, "pages": len(starts) - 1, "table": body}


def refusal(error: HGInteropError, files: Mapping[str, bytes]) -> dict[str, Any]:
    """The message, any choices that would settle it, and the cells around its place."""
    message, place = str(error), error.place
    reply: dict[str, Any] = {"message": message if place else message[:1].upper() + message[1:]}
    if isinstance(error, AmbiguousError):
        reply["choices"] = [{"label": choice.label, "options": choice.options} for choice in error.choices]
    if place and (content := files.get(place.file)) is not None:
        with suppress(HGInteropError):
            if is_spreadsheet(content):
                reply["sheets"] = (sheets := Sheets.of(content, place.file)).names
                grid = sheets.grid(place.sheet) if place.sheet else None
            else:
                grid = None if is_praat(content) else text_grid(content, place.file)
            if grid and place.row is not None:
                reply["cells"] = _excerpt(grid, place.row, place.column)
    return reply


def _excerpt(grid: Grid, row: int, column: int | None) -> dict[str, Any]:
    at, across = int(np.searchsorted(grid.rows, row)), int(np.searchsorted(grid.columns, column or 0))
    rows = sorted({0, *range(max(at - 2, 0), min(at + 3, grid.height))})
    columns = sorted({*range(min(2, grid.width)), *range(max(across - 4, 0), min(across + 5, grid.width))})
    return {
        "letters": list(map(grid.letter, columns)),
        "rows": [{"number": grid.line(r), "cells": [grid.text(r, c)[:40] for c in columns]} for r in rows],
        "row": row + 1,
        "column": None if column is None else column_letters(column),
    }
