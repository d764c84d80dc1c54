"""What each column of a table holds, from which its role is decided."""

from dataclasses import dataclass, field

import numpy as np

from hginterop.data.arrays import Floats
from hginterop.errors import AmbiguousError
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.body import Body
from hginterop.formats.grid.grouping import Groups
from hginterop.formats.grid.header import Header
from hginterop.formats.grid.numbers import block
from hginterop.formats.grid.roles import ask_columns, column_roles, column_setting
from hginterop.formats.grid.table import BLANK, NUMBER, TEXT, Grid
from hginterop.options.files import ReadOptions
from hginterop.options.naming import named

COMPUTED, BOOKKEEPING, NOTES = "computed from the other columns", "bookkeeping", "text"
BESIDE, IGNORED = "beside the table", "ignored, as asked"


@dataclass
class Columns:
    constraints: list[int] = field(default_factory=list)
    frequency: int | None = None
    pointers: int | None = None
    """A column in which a hand marks the winners."""
    kept: list[int] = field(default_factory=list)
    """Those set aside whose values stay with the tableaux, such as tab.prob."""
    aside: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Survey:
    def __init__(
        self, grid: Grid, header: Header, body: Body, groups: Groups, weights_row: int | None, options: ReadOptions
    ) -> None:
        self.grid, self.header, self.body, self.groups, self.options = grid, header, body, groups, options
        self.headings, self.keys, self.weights_row = header.headings, header.keys, weights_row
        later = list(enumerate(header.headings))[header.edge + 1 :]
        recorded = {c: grid.roles[text] for c, text in later if text in grid.roles and header.headings.count(text) == 1}
        self.given = recorded | column_roles(grid, options, header.headings)
        self.result, self._table = Columns(), np.nan_to_num(grid.values.numbers)
        rows = np.zeros(grid.height, bool)
        rows[body.rows] = rows[body.overt_rows] = True
        kinds = grid.kinds.copy()
        kinds[:, ~rows] = BLANK
        self.texts = [int(np.count_nonzero(column == TEXT)) for column in kinds]
        self.numbers = [int(np.count_nonzero(column == NUMBER)) for column in kinds]
        self.filled = [int(np.count_nonzero(column)) for column in kinds]
        self.weighted = self._marked(weights_row, NUMBER)
        self.abbreviated = self._marked(header.abbreviations_row, TEXT) & self._marked(header.names_row, TEXT)

    def _marked(self, row: int | None, kind: int) -> set[int]:
        if row is None:
            return set()
        kinds = np.minimum(self.grid.kinds[:, row], NUMBER)
        return set(np.flatnonzero(kinds == kind).tolist())

    def values(self, columns: list[int]) -> Floats:
        """Rows × columns, with 0 for any cell that is no number."""
        return self._table.take(block(self.grid, self.body.rows, columns)).T

    def values_of(self, column: int) -> Floats:
        return self.values([column]).ravel()

    def ask(self, column: int, doubt: str, *roles: str, row: int | None = None) -> AmbiguousError:
        answers = [(column, role) for role in roles]
        row = self.header.names_row if row is None else row
        return ask_columns(self.grid, self.options, self.headings, doubt, answers, row)

    def as_constraint(self, column: int) -> str:
        """The option that makes the column a constraint, for a note."""
        return named("column", column_setting(self.grid, self.headings, column, "constraint"))

    def set_aside(self, column: int, reason: str, keep: bool = False) -> None:
        if self.filled[column] or self.headings[column] or self.grid.codes[column].any():
            self.result.aside[column] = reason
            if keep and self.filled[column] and self.headings[column]:
                self.result.kept.append(column)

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
        if self.keys[column] in vocabulary.BOOKKEEPING:
            return True
        if self.numbers[column] or vocabulary.like_constraint(self.headings[column]):
            return False
        if self.frequency_rank(column) is not None:
            return False
        texts = self.grid.values.texts[np.unique(self.grid.codes[column, self.body.rows])].tolist()
        plenty = self.texts[column] > 1 and self.texts[column] >= len(self.groups.starts) and max(map(len, texts)) > 2
        return plenty or any(text.count(" ") > 1 for text in texts)
