"""Reads a summary sheet back, and decides between its weights and those of the user's own row."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import cast, get_args

from hginterop.data.grammar import Grammar, Origin, ValueKind
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, column_letters, listing
from hginterop.formats.cells import Cell, label, number, typed_number
from hginterop.formats.grid.table import Grid
from hginterop.formats.ooxml import imprint
from hginterop.formats.ooxml.fingerprints import unpacked
from hginterop.formats.ooxml.imprint import Cells, DamagedRecordError, Held, Position
from hginterop.formats.stored_settings import with_fit, without_version_1_options
from hginterop.formats.workbook.record import FORMAT_VERSION, Record, by_name, same_weights
from hginterop.options.naming import named

SUMMARY = "hginterop"
EARLIER = "Earlier weights"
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
TEMPERATURE, LEFT_OUT = "Temperature", "Left out"
"""Further settings, whose columns are there only if some model has one. The second has a constraint on each line."""


def is_summary(grid: Grid) -> bool:
    return len(grid.values.find([ON_SHEET, VERSION, ABOUT])) == 3


def _check_version(version: object, grid: Grid) -> None:
    if isinstance(version, int | float) and version > FORMAT_VERSION:
        message = f"its format version is {version:g}, and this hginterop reads up to {FORMAT_VERSION}."
        raise HGInteropError(f"{message} Update hginterop.", grid.where)


def _recorded(cells: Cells, grid: Grid) -> tuple[Held, Record]:
    held = imprint.find(cells)
    if held is None:
        return Held(cells, frozenset(), {}), Record()
    _check_version(held.record.get("version"), grid)
    try:
        if "cells" not in held.record:
            # Format version 1 recorded values without their places.
            marks = set(unpacked(str(held.record["summary"])).tolist())
            held = replace(held, ours=held.ours | imprint.by_value(cells, marks, top=held.places[0][0]))
        return held, Record.from_json(held.record)
    except (ValueError, KeyError):
        raise DamagedRecordError(held.places) from None


def _damaged(grid: Grid, places: Sequence[Position]) -> HGInteropError:
    """Passing over the record could reverse the signs, or hide a sort, so the user must know."""
    cells = ":".join(f"{column_letters(column)}{row + 1}" for row, column in sorted({places[0], places[-1]}))
    return HGInteropError(
        "the hidden record of how the tableaux were read is damaged. Go back to an earlier copy, or delete the "
        f"record: on this sheet, type {cells} in the Name Box, press Enter and then Delete, and save. Your tableaux "
        "and weights stay. Then give again any option that reading them took, such as their signs.",
        grid.where,
    )


class Summary:
    """Everything is found by its label, so that rows and columns may have been inserted. Copies are passed over."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.name, self._cells = grid, grid.where.sheet or "", grid.filled()
        damaged: Sequence[Position] = ()
        try:
            self._held, self.record = _recorded(self._cells, grid)
        except DamagedRecordError as error:
            self._held, damaged = Held(self._cells, frozenset(), {}), error.places
        self._labels: dict[Cell, Position] = {}
        for place in sorted(self._cells, key=lambda place: (place not in self._held.ours, place)):
            if self._cells[place] in (CONSTRAINT, MODELS, MODEL, ABOUT, ON_SHEET, VERSION):
                self._labels.setdefault(self._cells[place], place)
        self._taken = set(self._labels.values())
        self.sheet = label(self._beside(ON_SHEET))
        # A later version's record may look damaged to this one.
        _check_version(number(self._beside(VERSION)), grid)
        if damaged:
            raise _damaged(grid, damaged)
        self.titles: dict[str, str] = {}
        """The title of each model that `grammars` has found."""

    @property
    def held(self) -> Held:
        """Our cells, and the user's edits that `grammars` has taken in. Those may be written over."""
        return replace(self._held, ours=self._held.ours | self._taken)

    def _beside(self, text: str) -> Cell:
        row, column = self._labels[text]
        return self._take(row, min((c for r, c in self._cells if r == row and c > column), default=None))

    def _table(self, corner: str, end: str) -> tuple[dict[str, int], list[int]]:
        """The columns by heading, and the rows under them down to the label `end`."""
        if corner not in self._labels:
            return {}, []
        top, left = self._labels[corner]
        bottom, _ = self._labels.get(end, self._labels[ABOUT])
        columns = sorted(column for row, column in self._cells if row == top and column >= left)
        headings = [column for column in columns if (top, column) in self._held.ours] or columns
        self._taken |= {(top, column) for column in headings if self._cells[top, column] in (ALL, *SETTINGS.values())}
        rows = (row for row in self.grid.rows.tolist() if top < row < bottom)
        return (
            {label(self._cells[top, column]): column for column in reversed(headings)},
            list(takewhile(lambda row: self._cells.get((row, left)) != corner, rows)),
        )

    def _take(self, row: int, column: int | None) -> Cell:
        if column is None:
            return ""
        self._taken.add((row, column))
        return self._cells.get((row, column), "")

    def _number(self, row: int, column: int | None, what: str, problems: list[str]) -> float | None:
        cell = self._take(row, column)
        if column is None or cell == "":
            return None
        try:
            return typed_number(cell, what, replace(self.grid.where, row=row, column=column))
        except HGInteropError as error:
            problems.append(str(error))
            self._taken.discard((row, column))
            return None

    def grammars(self, data: Tableaux) -> list[Grammar]:
        columns, rows = self._table(CONSTRAINT, MODELS)
        settings, models = self._table(MODEL, ABOUT)
        found = []
        for row in models:
            title = label(self._cells.get((row, settings[MODEL]), ""))
            if not self._cells.get((row, settings.get(SETTINGS["model"], -1))) and title != ALL:
                continue
            problems: list[str] = []
            pairs = self._weights(data, rows, columns.get(CONSTRAINT), columns.get(title, columns.get(ALL)), problems)
            blank = Grammar(
                tuple(name for name, _ in pairs),
                tuple(weight for _, weight in pairs),
                Origin("file", part=f"sheet {self.name}"),
            )
            grammar = self._with_settings(blank, row, settings, problems)
            self.titles[grammar.model or ""] = title
            found.append(self._with_remarks(replace(grammar, problem=next(iter(problems), None))))
        return found

    def _with_settings(self, grammar: Grammar, row: int, columns: dict[str, int], problems: list[str]) -> Grammar:
        own = {key: label(self._take(row, columns.get(title))) for key, title in SETTINGS.items()}
        temperature = self._number(row, columns.get(TEMPERATURE), "a temperature", problems)
        grammar = replace(
            grammar,
            left_out=tuple(filter(None, map(str.strip, label(self._take(row, columns.get(LEFT_OUT))).splitlines()))),
            values=cast(ValueKind, own["values"] if own["values"] in get_args(ValueKind) else "weights"),
            model=own["model"] or None,
            strategy=own["strategy"] or None,
            noise=self._number(row, columns.get(SETTINGS["noise"]), "a noise", problems),
            tolerance=self._number(row, columns.get(SETTINGS["tolerance"]), "a tolerance", problems),
            options=dict(re.findall(r"(\w+)\s*=\s*(\[.*\]|[^;]*[^;\s])", own["options"])),
            temperature=1.0 if temperature is None else temperature,
        )
        try:
            return without_version_1_options(grammar)
        except (ValueError, TypeError):
            problems.append(f'{replace(self.grid.where, row=row)}: left_out must be a list such as ["Max"].')
            return grammar

    def _weights(
        self, data: Tableaux, rows: list[int], left: int | None, column: int | None, problems: list[str]
    ) -> list[tuple[str, float]]:
        if left is None or column is None:
            return []
        pairs = []
        for row in rows:
            name, cell = label(self._cells.get((row, left), "")), self._cells.get((row, column), "")
            # A row with neither a constraint nor a number is the user's own note.
            if name and (name in data.constraints or name in data.abbreviations or number(cell) is not None):
                self._take(row, left)
                if (weight := self._number(row, column, "a weight", problems)) is not None:
                    pairs.append((name, weight))
        return pairs

    def edited(self, grammar: Grammar) -> bool:
        stored = self.record.grammars.get(grammar.model or "")
        return not stored or not same_weights(by_name(grammar), stored.weights)

    def _with_remarks(self, grammar: Grammar) -> Grammar:
        """What a fit said of its weights holds until one is changed."""
        if self.edited(grammar):
            return grammar
        stored = self.record.grammars[grammar.model or ""]
        remarks = [stored.remarks[name] for name in grammar.names if name in stored.remarks]
        return with_fit(grammar, remarks, [stored.statuses[name] for name in grammar.names if name in stored.statuses])

    def settle(self, data: Tableaux, choice: str | None) -> tuple[Grammar, ...]:
        """The weights to use: whichever of the summary's and the user's row was changed last."""
        ours, own = self.grammars(data), next(iter(data.grammars), None)
        if own is None or not ours:
            return tuple(ours) or data.grammars
        row = by_name(own)
        if not own.problem and all(same_weights(row, by_name(grammar)) for grammar in ours):
            return tuple(ours)
        changed, edited = not same_weights(row, self.record.row), any(map(self.edited, ours))
        if choice == "summary" or (not choice and not changed):
            note = (
                f"The weights are those of sheet {self.name}. To use {own.origin}, change it, or give "
                f"{named('weights_from', 'row')}."
            )
            return tuple(replace(grammar, notes=(note,)) for grammar in ours)
        if choice or not edited:
            note = (
                f"The weights are those of {own.origin}, {'as asked' if choice else 'which has changed'}, not of "
                f"sheet {self.name}."
            )
            mine = [replace(g.unfitted(), names=own.names, weights=own.weights, origin=own.origin) for g in ours]
            return tuple(replace(g, problem=own.problem, notes=(*own.notes, note)) for g in mine)
        problem = (
            f"{self.grid.where.file}: the weights have changed both in {own.origin} and on sheet {self.name} "
            f"({listing(g.model or ALL for g in ours if self.edited(g))}). Make them agree, or give "
            f"{named('weights_from', 'row')} or {named('weights_from', 'summary')}."
        )
        return tuple(replace(grammar, problem=problem) for grammar in ours)
