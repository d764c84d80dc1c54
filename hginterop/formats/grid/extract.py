"""The tableaux that a Layout marks out in a grid. Nothing here guesses."""

import numpy as np

from hginterop.data.arrays import Floats, Ints
from hginterop.data.layout import Layout
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError
from hginterop.formats.grid import labels, vocabulary
from hginterop.formats.grid.extract_weights import grammar_of
from hginterop.formats.grid.grouping import Groups
from hginterop.formats.grid.numbers import Numbers
from hginterop.formats.grid.signs import converted, notes_on
from hginterop.formats.grid.table import NUMBER, TEXT, Codes, DistinctCells, Grid

_MOST_VERDICTS = 10
"""A column with more distinct values than this holds counts, not words for winner and loser."""


def extract(grid: Grid, layout: Layout) -> Tableaux:
    table = _Table(grid, layout)
    table.check_merged()
    inputs = table.inputs()
    names, winners = table.labels(table.rows, layout.candidate_column)
    if layout.overt_column is None:
        overt, names = labels.parted(table.restored(names))
    else:
        (overt, winners), names = table.overt_forms(layout.overt_column), table.restored(names)
    frequencies = table.frequencies(winners)
    written = table.numbers.read(table.rows, table.constraints, "a number of violations")
    constraints, abbreviations = table.names()
    signs = layout.signs["violation_signs"]

    notes = [*layout.notes, *dict.fromkeys(table.numbers.notes), *notes_on(signs, "violation")]
    if len(set(constraints)) < len(constraints):
        notes.append("Some constraints have the same name. Their weights can be given only in order.")
    if hidden := np.count_nonzero(np.isin(layout.candidate_rows, grid.hidden_rows)):
        notes.append(f"{hidden:,} of the candidates are in hidden rows, and are read like the rest.")
    return Tableaux(
        constraints=constraints,
        abbreviations=abbreviations,
        inputs=tuple(inputs),
        candidates=tuple(names),
        violations=converted(written, signs.verdict.role),
        offsets=layout.offsets,
        frequencies=table.once_each(overt, frequencies) if overt else frequencies,
        overt=tuple(overt) if overt else None,
        columns={layout.headings[column]: table.kept(column) for column in layout.kept_columns},
        grammars=(grammar_of(table.numbers, layout, constraints),) if layout.weights_rows else (),
        notes=tuple(notes),
    )


class _Table:
    """A Layout's rows and columns, as the grid counts them."""

    def __init__(self, grid: Grid, layout: Layout) -> None:
        self.grid, self.layout, self.numbers = grid, layout, Numbers(grid, layout.decimal)
        self.rows = grid.row_indices(layout.candidate_rows)
        self.overt_rows = self.rows if layout.overt_rows is None else grid.row_indices(layout.overt_rows)
        self.constraints = list(map(grid.column_index, layout.constraint_columns))
        self.groups = Groups(layout.offsets[:-1], len(self.rows))
        self.frequency = None if layout.frequency_column is None else grid.column_index(layout.frequency_column)

    def _texts(self, rows: Ints, place: int) -> list[str]:
        grid, column = self.grid, self.grid.column_index(place)
        codes = grid.codes[column, rows]
        for index in np.flatnonzero(grid.values.kinds[codes] > NUMBER).tolist():
            if fault := grid.fault(rows[index], column):
                raise HGInteropError(fault.reason, grid.place(rows[index], column))
        return grid.values.labels(codes)

    def restored(self, texts: list[str]) -> list[str]:
        grid = self.grid
        return labels.untagged(labels.unguarded(texts, integers=grid.own) if grid.own or grid.guarded else texts)

    def labels(self, rows: Ints, place: int) -> tuple[list[str], Ints]:
        """Those in a column of the file, and the indices of those that have a hand."""
        texts = self._texts(rows, place)
        return labels.without_hands(texts) if self.grid.values.has_hands else (texts, np.empty(0, np.intp))

    def inputs(self) -> list[str]:
        layout = self.layout
        if layout.input_column is None:
            return [""] * len(layout.input_rows)
        texts = self._texts(self.grid.row_indices(layout.input_rows), layout.input_column)
        if layout.inputs_among_candidates:
            texts = [text[6:].strip() if text.casefold().startswith("input:") else text for text in texts]
        return self.restored(texts)

    def overt_forms(self, place: int) -> tuple[list[str], Ints]:
        """An overt form may stand on its first parse alone."""
        grid, column, indices = self.grid, self.grid.column_index(place), np.arange(len(self.rows))
        latest = np.maximum.accumulate(np.where(grid.codes[column, self.overt_rows] != 0, indices, -1))
        if len(lacking := np.flatnonzero(latest < self.groups.starts[self.groups.tableau_of])):
            raise HGInteropError(
                "this parse has no overt form. Type one here.", grid.place(self.rows[lacking[0]], column)
            )
        return self.labels(self.overt_rows[latest], place)

    def names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        grid, layout = self.grid, self.layout
        top = grid.row_indices(np.array(layout.header_rows[:1]))
        for place, column in zip(layout.constraint_columns, self.constraints, strict=True):
            if grid.fault(top[0], column):
                self._texts(top, place)
        pairs = zip(layout.constraint_columns, self.constraints, strict=True)
        names = short = [layout.headings.get(place) or f"Column {grid.letter(column)}" for place, column in pairs]
        if layout.abbreviations_row is not None:
            row = grid.row_indices(np.array([layout.abbreviations_row]))[0]
            short = [grid.text(row, column) or name for column, name in zip(self.constraints, names, strict=True)]
        return tuple(self.restored(names)), tuple(self.restored(short))

    def frequencies(self, winners: Ints) -> Floats:
        grid, column, rows = self.grid, self.frequency, self.overt_rows
        frequencies = np.zeros(len(rows))
        if column is not None and (won := _verdicts(grid, grid.codes[column, rows])) is not None:
            frequencies = won
        elif column is not None:
            frequencies = self.numbers.read(rows, [column], "a frequency")[:, 0]
            if frequencies.min() < 0:
                row = int(rows[(frequencies < 0).argmax()])
                message = (
                    f"a frequency can't be negative, as {grid.text(row, column)} is. Type a count or a proportion."
                )
                raise HGInteropError(message, grid.place(row, column))
        if self.layout.winner_column is not None:
            marks = grid.values.labels(grid.codes[grid.column_index(self.layout.winner_column), self.rows])
            winners = np.flatnonzero([bool(mark) and not labels.LETTER.fullmatch(mark) for mark in marks])
        if not frequencies.any():
            frequencies[winners] = 1
        elif len(winners):
            self.numbers.notes.append("The pointing hands are not used, since there are frequencies.")
        return frequencies

    def once_each(self, overt: list[str], frequencies: Floats) -> Floats:
        """Each overt form's frequency, which may be repeated on its parses, put on the first of them alone."""
        forms = DistinctCells().add(overt, len(overt))
        keys = self.groups.tableau_of * (int(forms.max()) + 1) + forms
        _, first, form_of = np.unique(keys, return_index=True, return_inverse=True)
        largest = np.zeros(len(first))
        np.maximum.at(largest, form_of, frequencies)
        if len(odd := np.flatnonzero((frequencies > 0) & (frequencies != largest[form_of]))):
            raise HGInteropError(
                f'the parses of "{overt[odd[0]]}" have different frequencies, but only the overt form is observed. '
                "Put its frequency on one parse, or the same on each.",
                self.grid.place(self.overt_rows[odd[0]], self.frequency),
            )
        once = np.zeros(len(overt))
        once[first] = largest
        return once

    def check_merged(self) -> None:
        """A number in a merged cell may count for each cell that it covers, or only for the first."""
        grid, layout = self.grid, self.layout
        if not grid.merged:
            return
        rows, valued = np.sort(layout.candidate_rows), set(layout.constraint_columns)
        if layout.frequency_column is not None and layout.overt_column is None:
            valued.add(layout.frequency_column)
        for (top, left), (bottom, right) in grid.merged:
            if left in valued and (index := int(np.searchsorted(rows, top))) < len(rows) and rows[index] == top:
                row, column = int(grid.row_indices(rows[[index]])[0]), grid.column_index(left)
                covers = (index + 1 < len(rows) and rows[index + 1] <= bottom) or (right > left and left + 1 in valued)
                if covers and grid.values.numbers[grid.codes[column, row]]:
                    message = "this number is in a merged cell. Unmerge it, and type it wherever it counts."
                    raise HGInteropError(message, grid.place(row, column))

    def kept(self, place: int) -> tuple[str | float | None, ...]:
        """A bookkeeping column's values: numbers if they all are, and None for a blank."""
        values, codes = self.grid.values, self.grid.codes[self.grid.column_index(place), self.rows]
        if (values.kinds[codes] == TEXT).any():
            return tuple(text or None for text in values.labels(codes))
        return tuple(
            n if code else None for n, code in zip(values.numbers[codes].tolist(), codes.tolist(), strict=True)
        )


def _verdicts(grid: Grid, codes: Codes) -> Floats | None:
    """1 for each winner, if the cells hold only ticks, or words such as yes and no."""
    used = np.flatnonzero(np.bincount(codes))
    if len(used) > _MOST_VERDICTS:
        return None
    said = dict(zip(used.tolist(), map(str.casefold, grid.values.labels(used)), strict=True))
    won = [code for code, word in said.items() if word in vocabulary.WON]
    if won and set(said.values()) <= {"", *vocabulary.WON, *vocabulary.LOST}:
        return np.isin(codes, won).astype(float)
    return None
