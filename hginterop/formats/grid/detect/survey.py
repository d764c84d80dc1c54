"""What each column of a table holds, from which its role is decided."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hginterop.data.arrays import Floats
from hginterop.data.layout import Verdict
from hginterop.formats.grid import labels, vocabulary
from hginterop.formats.grid.choices import Question, column_answers, column_roles, column_setting, question
from hginterop.formats.grid.computed import SAMPLE_ROWS, all_whole, is_harmony
from hginterop.formats.grid.detect.header import Header
from hginterop.formats.grid.detect.rows import Body
from hginterop.formats.grid.detect.rules import Rule
from hginterop.formats.grid.grouping import Groups
from hginterop.formats.grid.numbers import Numbers, block
from hginterop.formats.grid.profiles import LARGE, Profile, first_tableaux, unusual_columns
from hginterop.formats.grid.table import BLANK, NUMBER, TEXT, Grid
from hginterop.options.files import ReadOptions
from hginterop.options.naming import named

STEM = 5
"""Names that share so many letters are of one family."""


class Survey:
    """Facts about all the columns at once, and what has been decided so far."""

    def __init__(
        self, grid: Grid, header: Header, body: Body, groups: Groups, weights_row: int | None, options: ReadOptions
    ) -> None:
        self.grid, self.header, self.body, self.groups, self.options = grid, header, body, groups, options
        self.headings, self.keys, self.weights_row = header.headings, header.keys, weights_row
        later = list(enumerate(header.headings))[header.edge + 1 :]
        known = {**grid.roles, **dict.fromkeys(options.fitted_constraints, "constraint")}
        self.stored = {c: known[text] for c, text in later if text in known and self.headings.count(text) == 1}
        self.given = column_roles(grid, options, header.headings)
        self.reader = Numbers(grid, None)
        rows = np.zeros(grid.height, bool)
        rows[body.rows] = rows[body.overt_rows] = True
        kinds = grid.kinds.copy()
        kinds[:, ~rows] = BLANK
        self.texts = [int(np.count_nonzero(column == TEXT)) for column in kinds]
        self.numbers = [int(np.count_nonzero(column == NUMBER)) for column in kinds]
        self.filled = [int(np.count_nonzero(column)) for column in kinds]
        self.weighted = self._marked(weights_row, NUMBER)
        self.abbreviated = self._marked(header.abbreviations_row, TEXT) & self._marked(header.names_row, TEXT)

        self.verdicts: dict[int, Verdict] = {}
        self.doubts: dict[Rule[Any], list[int]] = {}
        self.constraints: list[int] = []
        self.frequency: int | None = None
        self.notes: list[str] = []

    def _marked(self, row: int | None, kind: int) -> set[int]:
        if row is None:
            return set()
        kinds = np.minimum(self.grid.kinds[:, row], NUMBER)
        return set(np.flatnonzero(kinds == kind).tolist())

    def values(self, columns: list[int]) -> Floats:
        """Rows × columns, with 0 for any cell that is no number."""
        return self.reader.loosely(self.body.rows, columns)

    def values_of(self, column: int) -> Floats:
        return self.values([column]).ravel()

    @cached_property
    def profiles(self) -> dict[int, Profile]:
        """Of the named columns of numbers that are not plainly violations."""
        columns = [c for c in range(self.header.edge + 1, self.grid.width) if self.headings[c] and self.numbers[c]]
        counts = {column for column in columns if self.frequency_rank(column) is not None}
        columns = [c for c in columns if c not in counts or c > min(self.body.core, default=self.grid.width)]
        results = {c for c in columns if c not in self.body.core and self.keys[c] in vocabulary.COMPUTED}
        unlikely = [k for k, column in enumerate(columns) if column in counts | results]
        sample = self.reader.loosely(self.body.rows[: first_tableaux(self.groups).size], columns)
        worded = [k for k, column in enumerate(columns) if vocabulary.is_covariate(self.headings[column])]
        found = unusual_columns(sample, self.groups, worded, unlikely) if columns else {}
        return {columns[k]: profile for k, profile in found.items()}

    def record(self, column: int, rule: Rule[Any]) -> None:
        self.verdicts[column] = rule.verdict
        if rule.answers:
            self.doubts.setdefault(rule, []).append(column)

    def ask(
        self, columns: list[int], doubt: str, roles: tuple[str, ...], rule: str, row: int | None = None
    ) -> Question:
        place = self.grid.place(self.header.names_row if row is None else row, columns[0])
        return question(
            doubt, place, self.options, "column", column_answers(self.grid, self.headings, columns, roles), rule
        )

    def as_constraint(self, column: int) -> str:
        """The option that makes the column a constraint, for a note."""
        return named("column", column_setting(self.grid, self.headings, [column], "constraint"))

    def frequency_rank(self, column: int) -> int | None:
        mostly_text = self.texts[column] > self.numbers[column] and column < self.header.edge
        return None if mostly_text else vocabulary.frequency_rank(self.headings[column])

    def claimed(self, column: int) -> bool:
        """Whether the header's other rows say that the column is a constraint."""
        return column in self.weighted or column in self.abbreviated

    def is_notes(self, column: int) -> bool:
        """Whether a column holds words. A few stray letters are mistyped violations, and are reported as such."""
        if not self.texts[column] or self.claimed(column):
            return False
        labelling = self.keys[column] in vocabulary.CANDIDATE | vocabulary.OVERT and not self.numbers[column]
        if labelling or self.keys[column] in vocabulary.BOOKKEEPING:
            return True
        if self.numbers[column] or vocabulary.like_constraint(self.headings[column]):
            return False
        if self.frequency_rank(column) is not None:
            return False
        texts = self.grid.values.texts[np.unique(self.grid.codes[column, self.body.rows])].tolist()
        plenty = self.texts[column] > 1 and self.texts[column] >= len(self.groups.starts) and max(map(len, texts)) > 2
        throughout = self.texts[column] == len(self.body.rows) > 1 and min(map(len, texts)) > 1
        return plenty or throughout or any(text.count(" ") > 1 for text in texts)


@dataclass(frozen=True, eq=False)
class Column:
    """One column, as the rules see it."""

    table: Survey
    at: int
    rest: Sequence[int] = ()
    """The undecided columns to its right."""
    gap: bool = False
    """Whether an empty column parts it from the constraints found so far."""

    @property
    def heading(self) -> str:
        return self.table.headings[self.at]

    @property
    def key(self) -> str:
        return self.table.keys[self.at]

    @property
    def found(self) -> list[int]:
        """The constraints to its left."""
        return self.table.constraints

    @cached_property
    def values(self) -> Floats:
        return self.table.values_of(self.at)

    @cached_property
    def whole(self) -> bool:
        return all_whole(self.values)

    @property
    def filled(self) -> bool:
        return self.table.filled[self.at] > 0

    @property
    def weighted(self) -> bool:
        return self.at in self.table.weighted

    @property
    def lacks_a_weight(self) -> bool:
        """Whether there is a row of weights, with none for this column."""
        return self.table.weights_row is not None and not self.weighted

    @property
    def claimed(self) -> bool:
        return self.table.claimed(self.at)

    @property
    def named_as_constraint(self) -> bool:
        return labels.is_tagged(self.heading) or vocabulary.like_constraint(self.heading)

    @property
    def has_zeros_for_blanks(self) -> bool:
        """Whether it is filled throughout, where the plain constraints have blanks."""
        table = self.table
        plain = [table.filled[column] for column in table.body.core if column not in table.profiles]
        return bool(plain) and max(plain) < len(table.body.rows) == table.filled[self.at]

    @property
    def has_a_sibling(self) -> bool:
        """Whether its name begins as that of a plain constraint does, as in a family of them."""
        table, stem = self.table, self.heading[:STEM].casefold()
        plain = (column for column in table.body.core if column != self.at and column not in table.profiles)
        if len(self.heading) <= STEM or np.abs(self.values).max() >= LARGE:
            return False
        return any(table.headings[column].casefold().startswith(stem) for column in plain)

    @cached_property
    def has_marks(self) -> bool:
        """Whether it has asterisks, or the mark of a fatal violation."""
        grid = self.table.grid
        codes = np.unique(block(grid, self.table.body.rows[:SAMPLE_ROWS], [self.at]))
        marks = grid.values.texts[codes[grid.values.kinds[codes] == NUMBER]].tolist()
        return any(text[:1] in ("*", "∗", "＊") or text.endswith("!") for text in marks)

    @property
    def has_formulas(self) -> bool:
        """Of weighted sums or probabilities."""
        return int(self.table.grid.columns[self.at]) in self.table.grid.computed

    @cached_property
    def last(self) -> bool:
        """Whether no plain constraint follows."""
        table = self.table
        for column in self.rest:
            if not table.headings[column] or table.keys[column] in vocabulary.HEADINGS:
                return True
            if column in table.weighted:
                return False
            own = table.profiles.get(column)
            if (
                table.numbers[column]
                and not (own and (own.exceeds or own.is_striking))
                and all_whole(table.values_of(column))
            ):
                return False
        return True

    @cached_property
    def is_harmony(self) -> bool:
        table, found = self.table, self.found
        if not found or table.weights_row is None or not table.weighted.issuperset(found):
            return False
        weights = table.reader.loosely(np.array([table.weights_row]), found)[0]
        # A copy of one constraint whose weight is 1 matches by chance.
        telling = np.count_nonzero(weights) > 1 or self.values.max() > 1
        return bool(telling) and is_harmony(self.values, table.values(found), weights)

    @property
    def before_computed(self) -> bool:
        """Whether the next column is surely computed, as eHarmony is."""
        table, following = self.table, list(self.rest[:1])
        known = any(table.keys[column] in vocabulary.COMPUTED for column in following)
        return known and not all_whole(table.values(following))
