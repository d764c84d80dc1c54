"""Finds the header of the first table of tableaux."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from hginterop.errors import HGInteropError
from hginterop.formats.cells import HANDS, number
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.choices import column_answers, question
from hginterop.formats.grid.detect.label_columns import SAMPLE_ROWS, TOP_ROWS, TopRows
from hginterop.formats.grid.table import BLANK, NUMBER, TEXT, Grid
from hginterop.options.files import ReadOptions

Inputs = Literal["column", "corner", "rows", "none"]
"""Where the inputs are: in a column, in the corner of each header, on rows above their candidates, or nowhere."""
NEAR = 12
"""Priors and the like fill no more rows than this above a header."""


@dataclass(frozen=True)
class Header:
    names_row: int
    abbreviations_row: int | None
    start: int
    """The first row of the tableaux. Rows of weights and the like lie before it."""
    headings: list[str]
    """Of every column, from whichever row of the header has one."""
    input: int | None
    """None if the inputs have no column of their own."""
    candidate: int
    parse: int | None
    doubtful: tuple[int, ...] = ()
    """Columns of text, if there are too many to tell which holds the candidates."""
    sure: bool = True
    """False for what may be some other small table, which is used only if there is nothing better."""
    inputs: Inputs = "column"
    named: bool = False
    """Whether headings say which columns hold the labels."""

    @property
    def label(self) -> int:
        """The column that names each row of violations."""
        return self.candidate if self.parse is None else self.parse

    @property
    def edge(self) -> int:
        """The last column of labels."""
        return max(self.candidate, self.label, self.input or 0)

    def input_column(self, grid: Grid) -> int | None:
        """The column that has the inputs, be it their own or not."""
        if self.inputs == "corner":
            return int(np.flatnonzero(grid.codes[: self.candidate + 1, self.names_row])[-1])
        return self.label if self.inputs == "rows" else self.input

    @cached_property
    def keys(self) -> list[str]:
        return [vocabulary.key(heading) for heading in self.headings]


class NoTableauxError(HGInteropError):
    """A grid that holds something else."""


def find_header(grid: Grid, options: ReadOptions) -> Header | None:
    top, unsure = _Top(grid, options), list[Header]()
    for row in range(min(grid.height, TOP_ROWS)):
        header = top.header_from(row)
        if header and header.sure:
            first = next((earlier for earlier in unsure if _repeats(grid, header, earlier)), header)
            return top.named_under(row, header) or top.fuller_under(header) or replace(first, sure=True)
        if header:
            unsure.append(header)
    return min(unsure, key=lambda header: header.inputs == "none", default=None)


def _repeats(grid: Grid, header: Header, earlier: Header) -> bool:
    """Whether the same header stands over an earlier tableau, which had too few violations to be sure of."""
    candidates = np.count_nonzero(grid.codes[header.label, earlier.start : header.names_row])
    return (header.headings, header.label) == (earlier.headings, earlier.label) and bool(candidates > 1)


def require_header(grid: Grid, options: ReadOptions) -> Header:
    header = find_header(grid, options)
    if header is None:
        needs = (
            "Tableaux need a row of constraint names, and under it a row for each candidate: "
            "input, candidate, frequency, violations."
        )
        if not grid.height:
            raise HGInteropError(f"there is nothing in it. {needs}", grid.where)
        raise NoTableauxError(f"no tableaux were found. {needs}", grid.where)
    if header.doubtful:
        doubt = "several columns hold text, and no heading says which has the candidates."
        answers = column_answers(grid, header.headings, header.doubtful[1:], ["candidate"])
        raise question(doubt, grid.place(None, header.doubtful[1]), options, "column", answers, "several-text-columns")
    return header


class _Top(TopRows):
    """Each row in turn is tried as the beginning of a header."""

    def named_under(self, top: int, header: Header) -> Header | None:
        """Rows of priors, with their labels, can look like a small table or a header. The real header follows them."""
        row = next((row for row in range(top, min(top + NEAR, self.height)) if self._is_named(row)), top)
        lower = self.header_from(row) if row > top else None
        if lower is None or not lower.named:
            return None
        upper_names, lower_names = ({*own.headings[own.edge + 1 :]} - {""} for own in (header, lower))
        if row < header.start:
            return lower if len(upper_names) < len(lower_names) or header.names_row == row else None
        return lower if header.candidate != lower.candidate else None

    def fuller_under(self, header: Header) -> Header | None:
        """The same in any language: a header that names under half its columns gives way to one that names more."""
        counted = np.flatnonzero((self.kinds[header.start :] == NUMBER).any(axis=0)).tolist()

        def covered(own: Header) -> int:
            return sum(bool(own.headings[column]) and number(own.headings[column]) is None for column in counted)

        if 2 * covered(header) >= len(counted):
            return None
        rows = (
            row for row in range(header.names_row + 1, min(header.start + NEAR, self.height)) if not self.numeric[row]
        )
        lower = (self.header_from(row) for row in rows)
        return next((own for own in lower if own and own.sure and 2 * covered(own) > len(counted)), None)

    def _is_named(self, row: int) -> bool:
        """Whether a row has headings for both the inputs and the candidates."""
        if self.last_text[row] < 2:
            return False
        keys = {vocabulary.key(text) for text in self.grid.texts(row)}
        return bool(keys & vocabulary.INPUT and keys & vocabulary.CANDIDATE)

    def header_from(self, top: int) -> Header | None:
        if self.last_text[top] < 1 or self._is_list(top):
            return None
        sample = self._sample(top)
        roles, role_row, doubtful = self._label_roles(top, sample)
        if "candidate" not in roles:
            return None
        input, candidate, parse = roles.get("input"), roles["candidate"], roles.get("parse")
        edge = max(roles.values())
        start = self._start(max(top, role_row or 0) + 1, input, candidate, edge)
        name_rows = [row for row in range(top, start) if self._has_names(row, edge)]
        if not name_rows and role_row is None:
            return None
        names, abbreviations = self._pick(name_rows or [role_row or 0], edge, start)
        headings = self._headings(names, [row for row in (abbreviations, role_row) if row is not None], start, edge)
        inputs = "column" if input is not None else self._inputs(names, start, candidate, sample, headings)
        named = role_row is not None and input is not None
        if inputs is None or (start >= self.height and not named):
            return None
        plausible = input is not None and len(sample) > 1 and not vocabulary.is_weights(self.grid.text(names, edge + 1))
        sure = named or plausible or inputs in ("corner", "rows")
        return Header(names, abbreviations, start, headings, input, candidate, parse, doubtful, sure, inputs, named)

    def _is_list(self, top: int) -> bool:
        """Whether a row lists something else, such as morphemes, right above a header in OTSoft's layout."""
        if top + 2 >= self.height or self.grid.width < 4 or self.kinds[top + 1, :3].any():
            return False
        if self.kinds[top + 1, 3] != TEXT or not (self.kinds[top, :3] == TEXT).all():
            return False
        if any(vocabulary.key(text) in vocabulary.HEADINGS for text in self.grid.texts(top)[:3]):
            return False
        widest = np.flatnonzero(self.kinds[top + 1 :].any(axis=0))[-1]
        return not self.last_text[top + 1] <= self.last_text[top] <= widest

    def _inputs(self, names: int, start: int, candidate: int, sample: list[int], headings: list[str]) -> Inputs | None:
        """Where the inputs of a table with one column of labels are. None if it is no table of tableaux."""
        grid = self.grid
        if self._beside_the_word_input(names) is not None or self._has_corner(names, candidate, sample):
            return "corner"
        labels = grid.values.labels(grid.codes[candidate, max(names - 1, 0) : start + SAMPLE_ROWS])
        own = labels[start - max(names - 1, 0) :]
        if any(map(vocabulary.is_input, labels[: len(labels) - len(own) + 1])) and not all(
            map(vocabulary.is_input, own)
        ):
            return "rows"
        counted = [
            c for c in range(candidate + 1, grid.width) if headings[c] and (self.kinds[sample, c] == NUMBER).any()
        ]
        corner = vocabulary.key(headings[candidate])
        other = (
            corner in vocabulary.INPUT or corner.startswith("constraint") or any(map(vocabulary.is_weights, headings))
        )
        forms = [grid.text(row, candidate) for row in sample]
        return "none" if len(counted) > 1 and len(set(forms)) == len(forms) > 1 and not other else None

    def _start(self, first: int, input: int | None, candidate: int, edge: int) -> int:
        """The first candidate's row, or that of its input if it has a row of its own."""
        kinds, grid = self.kinds, self.grid
        for row in range(first, self.height):
            opened = input is None or kinds[row, input] != BLANK
            if not kinds[row, candidate]:
                alone = input is not None and opened and not kinds[row, input + 1 :].any()
                if alone and row + 1 < self.height and kinds[row + 1, candidate] and not kinds[row + 1, input]:
                    return row
                continue
            if self._has_names(row, edge) and not (kinds[row, edge + 1 : edge + 2] >= NUMBER).any():
                repeats = grid.codes[candidate, row] == grid.codes[candidate, row - 1]
                if not opened or repeats or vocabulary.key(grid.text(row, candidate)) in vocabulary.CANDIDATE:
                    continue
            if vocabulary.is_weights(grid.text(row, candidate)) and (input is None or not opened):
                continue
            following = kinds[row + 1, candidate] if row + 1 < self.height else TEXT
            if kinds[row, candidate] >= NUMBER and not following and not kinds[row - 1, candidate]:
                continue
            if opened or self.numeric[row]:
                return row
        return self.height

    def _has_names(self, row: int, edge: int) -> bool:
        """Whether the first run of cells after the labels, up to a heading such as Harmony, is mostly text."""
        if self.last_text[row] <= edge:
            return False
        texts = self.grid.texts(row)
        if any(map(vocabulary.is_weights, texts[: edge + 1])):
            return False
        if not (self.kinds[row, edge + 1 :] >= NUMBER).any():
            return True
        run: list[int] = []
        for kind, text in zip(self.kinds[row, edge + 1 :].tolist(), texts[edge + 1 :], strict=True):
            if kind and vocabulary.key(text) not in vocabulary.HEADINGS and not vocabulary.is_weights(text):
                run.append(kind)
            elif run:
                break
        return 2 * run.count(TEXT) > len(run) and (len(run) > 1 or not self.kinds[row, edge + 1] >= NUMBER)

    def _pick(self, rows: list[int], edge: int, start: int) -> tuple[int, int | None]:
        """The row that names most columns of numbers, and the row of abbreviations under it."""
        if len(rows) == 1:
            return rows[0], None
        counted = np.asarray((self.kinds[start:] >= NUMBER).any(axis=0))
        counted[: edge + 1] = False
        if not self.kinds[rows[0], edge + 1]:
            counted[edge + 1] = False
        for row in rows:
            counted &= [vocabulary.key(text) not in vocabulary.HEADINGS for text in self.grid.texts(row)]
        # Only the first run counts, so that a heading over some sum further right doesn't tip the balance.
        named = (self.kinds[rows] == TEXT).any(axis=0)
        counted &= ~np.logical_or.accumulate(np.logical_or.accumulate(counted & named) & ~named)
        covered = {row: int((self.kinds[row, counted] != BLANK).sum()) for row in rows}
        names = max(rows, key=covered.__getitem__)
        lower = next((row for row in rows if row > names), None)
        return names, lower if lower is not None and (covered[lower] or not covered[names]) else None

    def _headings(self, names: int, others: list[int], start: int, edge: int) -> list[str]:
        """A column with no name takes its heading from the header's other rows, or a known word from beside them."""
        headings = self.grid.texts(names)
        for row in dict.fromkeys([*others, *range(names + 1, start), *range(max(names - 1, 0), names)]):
            for column, text in enumerate(self.grid.texts(row)):
                known = column > edge and vocabulary.key(text) in vocabulary.HEADINGS
                if not headings[column] and self.kinds[row, column] == TEXT and not vocabulary.is_weights(text):
                    # OTSoft ignores whatever stands over the frequencies.
                    headings[column] = text if known or (row in others and column != edge + 1) else ""
        return headings

    def _has_corner(self, names: int, candidate: int, sample: list[int]) -> bool:
        """Whether a table with one column of labels is a tableau, with its input in the corner of its header."""
        grid = self.grid
        corner = next(filter(None, grid.texts(names)[candidate::-1]), "")
        if not corner or vocabulary.key(corner) in vocabulary.HEADINGS:
            return False
        if corner.startswith("/") or corner.casefold().startswith("input"):
            return True
        cells = grid.values.texts[grid.codes[:, sample]].ravel().tolist()
        repeats = (grid.codes[candidate + 1 :, names] == grid.codes[candidate + 1 :, : self.height].T).all(axis=1)
        marked = any(set(cell[:5]) & set(HANDS) or not cell.strip("*!") for cell in cells if cell)
        return marked or bool((repeats & (self.kinds[:, : candidate + 1] != BLANK).any(axis=1)).sum() > 1)
