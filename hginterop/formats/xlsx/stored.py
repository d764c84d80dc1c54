"""Reads a summary sheet back, and decides between its weights and those of the user's own row."""

import json
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast, get_args

from hginterop.errors import HGInteropError, listing
from hginterop.formats.grid.cells import Cell, Fault, label, number
from hginterop.formats.grid.table import Grid
from hginterop.grammar import Grammar, Values
from hginterop.tableaux import Tableaux

FORMAT_VERSION = 1
SUMMARY = "hginterop"
RECORD = "hginterop record|"
CONSTRAINT, ALL, MODELS, MODEL, ABOUT = "Constraint", "All models", "Models", "Model", "About this workbook"
ON_SHEET, VERSION = "Tableaux on sheet", "Format version"
SETTINGS = {
    "model": "Name",
    "noise": "Noise (SD)",
    "tolerance": "Tolerance",
    "options": "Options",
    "values": "Values",
    "strategy": "Praat strategy",
}


def snapshot(grammars: Sequence[Grammar]) -> dict[str, dict[str, float]]:
    return {g.model or "": dict(zip(g.names, g.weights, strict=True)) for g in grammars}


def same_weights(first: dict[str, float] | None, second: dict[str, float] | None) -> bool:
    if first is None or second is None or first.keys() != second.keys():
        return first == second
    return all(math.isclose(first[name], second[name], rel_tol=1e-13) for name in first)


def is_summary(grid: Grid) -> bool:
    return len(grid.values.find([ON_SHEET, VERSION, ABOUT])) == 3


class Summary:
    """Everything is found by its label, so that rows and columns may have been inserted."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.name = grid, grid.where.sheet or ""
        self._cells = cells = grid.filled()
        self._labels = {
            text: place for place, text in sorted(cells.items()) if text in (MODELS, ABOUT, ON_SHEET, VERSION)
        }
        self.sheet = label(self._beside(ON_SHEET))
        if (version := number(self._beside(VERSION)) or 0) > FORMAT_VERSION:
            message = (
                f"its format version is {version:g}, and this hginterop reads up to {FORMAT_VERSION}. Update hginterop."
            )
            raise HGInteropError(message, grid.where)
        chunks = {
            place: cell for place, cell in sorted(cells.items()) if isinstance(cell, str) and cell.startswith(RECORD)
        }
        self.taken = set(chunks)
        """The cells whose content has been taken in, and which may be written over."""
        self.record: dict[str, Any] = {}
        with suppress(ValueError):
            self.record = dict(json.loads("".join(chunk[len(RECORD) : -1] for chunk in chunks.values())))

    def _beside(self, text: str) -> Cell:
        row, column = self._labels[text]
        return next((cell for (r, c), cell in sorted(self._cells.items()) if r == row and c > column), "")

    def _table(self, corner: str, start: int, stop: int) -> tuple[dict[str, int], list[int]]:
        """The columns by heading, and the rows under them."""
        rows = [row for row in self.grid.rows.tolist() if start <= row < stop]
        top = next((row for row in rows if self._cells.get((row, self._labels[ABOUT][1])) == corner), None)
        headings = {label(cell): column for (row, column), cell in sorted(self._cells.items())[::-1] if row == top}
        return headings, [row for row in rows if top is not None and row > top]

    def _take(self, row: int, column: int | None) -> Cell:
        self.taken.add((row, -1 if column is None else column))
        return self._cells.get((row, -1 if column is None else column), "")

    def _number(self, row: int, column: int | None, what: str, problems: list[str]) -> float | None:
        cell = self._take(row, column)
        if (value := number(cell) if str(cell).strip("*!") else None) is None and cell != "":
            reason = cell.reason if isinstance(cell, Fault) else f'"{cell}" is not {what}. Type a number.'
            problems.append(f"{replace(self.grid.where, row=row, column=column)}: {reason}")
        return value

    def grammars(self, data: Tableaux) -> list[Grammar]:
        middle, end = self._labels.get(MODELS, self._labels[ABOUT])[0], self._labels[ABOUT][0]
        (columns, rows), (settings, models) = self._table(CONSTRAINT, 0, middle), self._table(MODEL, middle, end)
        found = []
        for row in models:
            own = {key: self._take(row, settings.get(title)) for key, title in SETTINGS.items()}
            title = label(self._cells.get((row, settings[MODEL]), ""))
            if not own["model"] and title != ALL:
                self.taken -= {(row, column) for column in settings.values()}
                continue
            problems: list[str] = []
            names, weights = self._weights(
                data, rows, columns.get(CONSTRAINT), columns.get(title, columns.get(ALL)), problems
            )
            noise, tolerance = (
                self._number(row, settings.get(SETTINGS[key]), f"a {key}", problems) for key in ("noise", "tolerance")
            )
            options = dict(re.findall(r"(\w+)\s*=\s*(\[.*\]|[^;]*[^;\s])", label(own["options"])))
            values = cast(Values, own["values"] if own["values"] in get_args(Values) else "weights")
            grammar = Grammar(
                names,
                weights,
                f"sheet {self.name}",
                values,
                label(own["model"]) or None,
                label(own["strategy"]) or None,
            )
            found.append(
                replace(grammar, noise=noise, tolerance=tolerance, options=options, problem=next(iter(problems), None))
            )
        return [self._with_remarks(grammar) for grammar in found]

    def _weights(
        self, data: Tableaux, rows: list[int], left: int | None, column: int | None, problems: list[str]
    ) -> tuple[tuple[str, ...], tuple[float, ...]]:
        named = []
        for row in rows if left is not None and column is not None else ():
            name, cell = label(self._cells.get((row, left or 0), "")), self._cells.get((row, column or 0), "")
            # A row with neither a constraint nor a number is the user's own note.
            if name and (name in data.constraints or name in data.abbreviations or number(cell) is not None):
                self._take(row, left)
                if (weight := self._number(row, column, "a weight", problems)) is not None:
                    named.append((name, weight))
        return tuple(name for name, _ in named), tuple(weight for _, weight in named)

    def edited(self, grammar: Grammar) -> bool:
        return not same_weights(
            snapshot([grammar])[grammar.model or ""], self.record.get("weights", {}).get(grammar.model or "")
        )

    def _with_remarks(self, grammar: Grammar) -> Grammar:
        """What a fit said of its weights holds until one is changed."""
        remarks = self.record.get("remarks", {}).get(grammar.model)
        if remarks is None or self.edited(grammar):
            return grammar
        return replace(grammar, remarks=tuple(remarks.get(name, "") for name in grammar.names))

    def settle(self, data: Tableaux, choice: str | None) -> tuple[Grammar, ...]:
        """The weights to use: whichever of the summary's and the user's row was changed last."""
        ours, own = self.grammars(data), next(iter(data.grammars), None)
        if own is None or not ours:
            return tuple(ours) or data.grammars
        row = snapshot([own])[""]
        if not own.problem and all(same_weights(row, weights) for weights in snapshot(ours).values()):
            return tuple(ours)
        changed, edited = not same_weights(row, self.record.get("row")), any(map(self.edited, ours))
        if choice == "summary" or (not choice and not changed):
            note = (
                f"The weights are those of sheet {self.name}. To use {own.origin}, change it, or give "
                "--weights-from row."
            )
            return tuple(replace(grammar, notes=(note,)) for grammar in ours)
        if choice or not edited:
            note = (
                f"The weights are those of {own.origin}, {'as asked' if choice else 'which has changed'}, not of "
                f"sheet {self.name}."
            )
            mine = [replace(g, names=own.names, weights=own.weights, origin=own.origin, remarks=()) for g in ours]
            return tuple(replace(g, problem=own.problem, notes=(*own.notes, note)) for g in mine)
        problem = (
            f"{self.grid.where.file}: the weights have changed both in {own.origin} and on sheet {self.name} "
            f"({listing(g.model or ALL for g in ours if self.edited(g))}). Make them agree, or give --weights-from row "
            "or --weights-from summary."
        )
        return tuple(replace(grammar, problem=problem) for grammar in ours)
