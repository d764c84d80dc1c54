"""Finds the columns that hold the labels, under a row that may begin a header."""

from collections import Counter

import numpy as np

from hginterop.formats.cells import HANDS
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.choices import column_roles
from hginterop.formats.grid.grouping import filled_down
from hginterop.formats.grid.labels import LETTER
from hginterop.formats.grid.table import NUMBER, TEXT, Grid
from hginterop.options.files import ReadOptions

TOP_ROWS = 200
"""The header is among this many filled rows."""
SAMPLE_ROWS = 60
POINTERS = frozenset([*HANDS, ":)", "->", "=>", "→", "⇒", "➔", "►", "▶", "☺"])
"""What marks a winner in a column of its own."""
MOSTLY = 0.75
"""A column that changes on a larger share of its rows holds no inputs."""


def marks_rows(texts: list[str]) -> bool:
    """Whether a column holds only pointing hands, or the letters by which a paper numbers its candidates."""
    bare = {text.strip(HANDS + " ") for text in texts if text not in POINTERS} - {""}
    return not bare or ({"a", "b"} <= {text.strip("().") for text in bare} and all(map(LETTER.fullmatch, bare)))


class TopRows:
    """The first rows of a grid."""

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
