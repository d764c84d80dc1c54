"""Finds the header of the first table of tableaux, and the columns that hold its labels."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from hginterop.errors import HGInteropError
from hginterop.formats.cells import HANDS, number
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.choices import column_answers, column_roles, question
from hginterop.formats.grid.grouping import filled_down
from hginterop.formats.grid.labels import LETTER
from hginterop.formats.grid.table import BLANK, NUMBER, TEXT, Grid
from hginterop.options.files import ReadOptions

TOP_ROWS = 200
"""The header is among this many filled rows."""
SAMPLE_ROWS = 60

POINTERS = frozenset([*HANDS, ":)", "->", "=>", "→", "⇒", "➔", "►", "▶", "☺"])
"""What marks a winner in a column of its own."""


Inputs = Literal["column", "corner", "rows", "none"]
"""Where the inputs are: in a column, in the corner of each header, on rows above their candidates, or nowhere."""
MOSTLY = 0.75
"""A column that changes on a larger share of its rows holds no inputs."""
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


def marks_rows(texts: list[str]) -> bool:
    """Whether a column holds only pointing hands, or the letters by which a paper numbers its candidates."""
    bare = {text.strip(HANDS + " ") for text in texts if text not in POINTERS} - {""}
    return not bare or ({"a", "b"} <= {text.strip("().") for text in bare} and all(map(LETTER.fullmatch, bare)))


class _Top:
    """The first rows of a grid. Each in turn is tried as the beginning of a header."""

    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.grid, self.options = grid, options
        self.kinds = grid.kinds[:, : TOP_ROWS + SAMPLE_ROWS].T
        self.height = len(self.kinds)
        text, numeric, index = self.kinds == TEXT, self.kinds >= NUMBER, np.arange(grid.width)
        # A row's lead is the last of its labels: the text that comes before its numbers.
        past_labels = np.logical_or.accumulate(numeric & np.logical_or.accumulate(text, axis=1), axis=1)
        self.lead: list[int] = np.where(text & ~past_labels, index, -1).max(axis=1, initial=-1).tolist()
        self.last_text: list[int] = np.where(text, index, -1).max(axis=1, initial=-1).tolist()
        self.numeric: list[bool] = np.asarray(numeric.any(axis=1)).tolist()

    def named_under(self, top: int, header: Header) -> Header | None:
        """Rows of priors, with their labels, can look like a small table. The real header follows them."""
        if header.named and header.start - top <= 2:
            return None
        named = (row for row in range(top + 1, min(top + NEAR, self.height)) if self._is_named(row))
        row = next(named, None)
        lower = None if row is None else self.header_from(row)
        if row is None or not lower or not lower.named or self._is_named(top):
            return None
        upper_names, lower_names = ({*own.headings[own.edge + 1 :]} - {""} for own in (header, lower))
        if row < header.start:
            return lower if len(upper_names) < len(lower_names) or header.names_row == row else None
        return lower if len(upper_names) < 2 or header.candidate != lower.candidate else None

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

    def _label_roles(self, top: int, sample: list[int]) -> tuple[dict[str, int], int | None, tuple[int, ...]]:
        """The columns of labels by role, the row whose headings name them, and any that may be the candidates."""
        if (beside := self._beside_the_word_input(top)) is not None:
            return {"candidate": beside}, None, ()
        roles, role_row = self._named_columns(top)
        if "candidate" in roles and "input" in roles:
            return roles, role_row, ()
        labels = self._label_columns(top, sample, roles)
        if not labels:
            return {}, None, ()
        doubtful: tuple[int, ...] = ()
        if len(labels) > 2 and "candidate" not in roles:
            plain = self._input_and_candidate(sample, labels)
            labels, doubtful = (plain, ()) if plain else (labels, tuple(labels))
        return dict(zip(("candidate", "input"), labels[::-1], strict=False)) | roles, role_row, doubtful

    def _input_and_candidate(self, sample: list[int], columns: list[int]) -> list[int]:
        """Two of several columns of text, if any other choice would give the same tableaux."""
        changes = {c: np.diff(filled_down(self.grid.codes[c, sample]), prepend=0) != 0 for c in columns}
        level = [column for column in columns if changes[column].mean() <= MOSTLY]
        varying = [column for column in columns if column not in level]
        if not level or not varying or level[0] > varying[0]:
            return []
        if len(varying) > 1 and not all(changes[column].all() for column in varying):
            return []
        if any((changes[column] != changes[level[0]]).any() for column in level):
            return []
        return [level[0], varying[0]]

    def _beside_the_word_input(self, top: int) -> int | None:
        """The column of labels, where a header begins "UR, /tak/" and the row under it "SR, ta"."""
        if top + 1 >= self.height:
            return None
        column = int(self.kinds[top].astype(bool).argmax())
        word, corner, *_ = [*map(vocabulary.key, self.grid.texts(top)[column:]), ""]
        under = {vocabulary.key(text) for text in self.grid.values.labels(self.grid.codes[column, top + 1 : top + 9])}
        is_label = corner and corner not in vocabulary.HEADINGS and self.kinds[top + 1, column + 1] == TEXT
        if word in vocabulary.INPUT and is_label and under <= vocabulary.INPUT | vocabulary.CANDIDATE | {""}:
            return column + 1
        return None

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

    def _sample(self, top: int) -> list[int]:
        """The rows with numbers under `top`, down to the next header."""
        rows: list[int] = []
        for row in range(top + 1, min(top + SAMPLE_ROWS, self.height)):
            if not self.numeric[row]:
                if self.lead[row] >= max(self.last_text[top], 2) and self._over_numbers(row, rows):
                    break
            elif self.lead[row] < 0 or not vocabulary.is_weights(self.grid.text(row, self.lead[row])):
                rows.append(row)
        # Without a single number, the rows that are shorter than the header may still be candidates.
        below = range(top + 1, min(top + SAMPLE_ROWS, self.height))
        return rows or [row for row in below if 0 < self.lead[row] < self.last_text[top] - 1]

    def _over_numbers(self, row: int, others: list[int]) -> bool:
        """Whether the row has text where the others have numbers, as a header does and a remark in the margin not."""
        return bool((self.kinds[others][:, self.kinds[row] == TEXT] >= NUMBER).any())

    def _named_columns(self, top: int) -> tuple[dict[str, int], int | None]:
        """The columns that headings such as Input and Output, or the user, give a role, and the headings' row."""
        roles: dict[str, int] = {}
        role_row = None
        for row in range(top, min(top + 4, self.height)):
            keys = [vocabulary.key(text) for text in self.grid.texts(row)]
            found = next((column for column, key in enumerate(keys) if key in vocabulary.CANDIDATE), None)
            if found is not None and self._is_role_row(row, found, keys, row == top):
                roles, role_row = self._roles(row, keys, found), row
                break
            if row > top and self.numeric[row] and self.lead[row] >= 0:
                break
        given = column_roles(self.grid, self.options, self.grid.texts(role_row or top), strict=False)
        roles = {role: column for role, column in roles.items() if column not in given}
        return roles | {role: c for c, role in given.items() if role in ("input", "candidate", "parse")}, role_row

    def _is_role_row(self, row: int, column: int, keys: list[str], first: bool) -> bool:
        # A Solver sheet may repeat the candidates among its computed columns, after the constraints.
        counted = (self.kinds[row + 1 : row + SAMPLE_ROWS, :column] == NUMBER).any(axis=0).tolist()
        before = [key for key, numeric in zip(keys, counted, strict=False) if key and numeric]
        if sum(key not in vocabulary.BOOKKEEPING for key in before) > 2:
            return False
        following = self.kinds[row, column + 1 :]
        if not self.numeric[row]:
            return bool(following.any()) or not vocabulary.INPUT.isdisjoint(keys)
        return bool(following[:1].tolist() == [TEXT] or (first and not vocabulary.INPUT.isdisjoint(keys)))

    def _roles(self, row: int, keys: list[str], candidate: int) -> dict[str, int]:
        roles = {"candidate": candidate}
        below = self.kinds[row + 1 : row + SAMPLE_ROWS]
        wordy = (below == TEXT).sum(axis=0) > (below >= NUMBER).sum(axis=0)
        for column, key in reversed(list(enumerate(keys))):
            if key in vocabulary.INPUT and column <= candidate + 1:
                roles["input"] = column
            # Parse is also a constraint, so it must hold text.
            elif key in vocabulary.PARSE | vocabulary.OVERT and column <= candidate + 2 and wordy[column]:
                roles |= {"parse": column} if key in vocabulary.PARSE else {"candidate": column, "parse": candidate}
        return roles

    def _label_columns(self, top: int, sample: list[int], roles: dict[str, int]) -> list[int]:
        """The input and candidate columns, going by what they hold."""
        grid = self.grid
        if not sample:
            return []
        leads = Counter(self.lead[row] for row in sample)
        lead = max(leads, key=lambda column: (leads[column], column > 0, -column))
        rows = [row for row in sample if self.lead[row] == lead]
        if "candidate" in roles:
            lead = roles["candidate"]
        elif corner := self._otsoft_corner(top, sample):
            return corner
        if lead < 0:
            return []
        # A note in the margin is not on the first candidate's row, or is on no other.
        first = next((row for row in sample if self.kinds[row, lead] and self.kinds[row, :lead].any()), rows[0])
        above = self.kinds[top + 1 : first + 1]
        headings = grid.texts(top)
        others = [
            column
            for column in range(lead)
            if above[:, column].any()
            and vocabulary.key(headings[column]) not in vocabulary.BOOKKEEPING
            and not marks_rows(grid.values.labels(grid.codes[column, sample]))
            and (self.kinds[first, column] or not self.numeric[first - 1])
        ]
        texts = [column for column in others if (self.kinds[top + 1 : sample[-1] + 1, column] == TEXT).any()]
        if "candidate" not in roles and vocabulary.key(headings[lead]) in vocabulary.BOOKKEEPING and len(texts) > 1:
            return texts
        if not texts and "candidate" not in roles and (further := self._labels_past_numbers(sample, lead)):
            return [lead, further]
        if not texts and first > top + 1 and self._is_input_row(first - 1, lead - 1, sample):
            return [lead - 1, lead]
        return [*(texts or others[-1:]), lead]

    def _labels_past_numbers(self, sample: list[int], lead: int) -> int | None:
        """The candidates' column, where the first text only repeats the input, and a covariate follows it."""
        codes = self.grid.codes[lead, sample]
        if np.count_nonzero(np.diff(filled_down(codes))) > MOSTLY * len(sample):
            return None
        wordy = (self.kinds[sample, lead + 1 : lead + 4] == TEXT).all(axis=0)
        return lead + 1 + int(wordy.argmax()) if wordy.any() else None

    def _is_input_row(self, row: int, column: int, sample: list[int]) -> bool:
        """Whether the row holds only an input, in a column that the candidates' rows leave empty."""
        return np.flatnonzero(self.kinds[row]).tolist() == [column] and not self.kinds[sample, column].any()

    def _otsoft_corner(self, top: int, sample: list[int]) -> list[int]:
        """With three columns before the names, and no text in the third, the labels are in the first two."""
        kinds = self.kinds[sample]
        left = int(self.kinds[top + 1 : sample[-1] + 1].any(axis=0).argmax())
        if left + 3 >= self.grid.width or self.kinds[top, left + 3] != TEXT or not kinds[:, left + 1].any():
            return []
        if 2 * (kinds[:, left + 3] == TEXT).sum() > len(sample):
            return []
        third, heading = kinds[:, left + 2], self.grid.text(top, left + 2)
        if vocabulary.frequency_rank(self.grid.text(top, left + 1)) is not None:
            return []
        if heading and vocabulary.frequency_rank(heading) is None:
            return []
        pointers = marks_rows(self.grid.values.labels(self.grid.codes[left, sample]))
        marks = kinds[:, left].any() and pointers
        return [] if marks or 2 * (third == TEXT).sum() > len(sample) else [left, left + 1]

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
