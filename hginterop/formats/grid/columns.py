"""Decides which columns are constraints, which holds the frequencies, and which are set aside."""

from dataclasses import dataclass, field

import numpy as np

from hginterop.arrays import Floats
from hginterop.errors import AmbiguousError, HGInteropError
from hginterop.formats.grid import words
from hginterop.formats.grid.body import Body
from hginterop.formats.grid.computed import computed_as, is_combination, is_harmony, is_whole
from hginterop.formats.grid.grouping import Groups
from hginterop.formats.grid.header import POINTERS, Header
from hginterop.formats.grid.numbers import block
from hginterop.formats.grid.roles import ask_columns, column_roles
from hginterop.formats.grid.table import NUMBER, TEXT, Grid
from hginterop.options import ReadOptions

COMPUTED, BOOKKEEPING, NOTES = "computed from the other columns", "bookkeeping", "text"
BESIDE, IGNORED = "beside the table", "ignored, as asked"
LARGEST_VIOLATION = 30
"""Under an unknown heading right after the candidates, larger numbers are taken for frequencies."""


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


def read_columns(
    grid: Grid, header: Header, body: Body, groups: Groups, weights_row: int | None, options: ReadOptions
) -> Columns:
    return _Columns(grid, header, body, groups, weights_row, options).read()


class _Columns:
    def __init__(
        self, grid: Grid, header: Header, body: Body, groups: Groups, weights_row: int | None, options: ReadOptions
    ) -> None:
        self.grid, self.header, self.body, self.groups, self.options = grid, header, body, groups, options
        self.headings, self.keys, self.weights_row = header.headings, header.keys, weights_row
        later = list(enumerate(header.headings))[header.edge + 1 :]
        recorded = {c: grid.roles[text] for c, text in later if text in grid.roles and header.headings.count(text) == 1}
        self.given = recorded | column_roles(grid, options, header.headings)
        self.result = Columns()
        rows = np.zeros(grid.height, bool)
        rows[body.rows] = rows[body.overt_rows] = True
        kinds = grid.kinds * rows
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
        return np.nan_to_num(self.grid.values.numbers).take(block(self.grid, self.body.rows, columns)).T

    def ask(self, column: int, doubt: str, *roles: str, row: int | None = None) -> AmbiguousError:
        answers = [(column, role) for role in roles]
        row = self.header.names_row if row is None else row
        return ask_columns(self.grid, self.options, self.headings, doubt, answers, row)

    def read(self) -> Columns:
        header, result = self.header, self.result
        others = [c for c in range(self.grid.width) if c not in (header.input, header.candidate, header.parse)]
        for column in others:
            if self.given.get(column) == "ignore":
                self._set_aside(column, IGNORED, keep=True)
            elif self._is_pointers(column):
                result.pointers = column
            elif column < header.edge and column not in self.given and self._frequency_rank(column) is None:
                self._set_aside(column, BOOKKEEPING if self.headings[column] else BESIDE, keep=True)
        free = [c for c in others if c not in result.aside and c != result.pointers]
        self._find_frequency(free)
        self._find_constraints([c for c in free if c not in result.aside and c != result.frequency])
        if not result.constraints:
            raise HGInteropError(
                "there are no constraints. Put their names in this row, after the input, candidate and frequency.",
                self.grid.place(header.names_row),
            )
        return result

    def _set_aside(self, column: int, reason: str, keep: bool = False) -> None:
        if self.filled[column] or self.headings[column] or self.grid.codes[column].any():
            self.result.aside[column] = reason
            if keep and self.filled[column] and self.headings[column]:
                self.result.kept.append(column)

    def _is_pointers(self, column: int) -> bool:
        if column > self.header.edge or not self.filled[column] or column in self.given:
            return False
        codes = np.unique(self.grid.codes[column, self.body.rows])
        return (
            bool(codes.any()) and len(codes) < 5 and POINTERS.issuperset(filter(None, self.grid.values.labels(codes)))
        )

    def _frequency_rank(self, column: int) -> int | None:
        mostly_text = self.texts[column] > self.numbers[column] and column < self.header.edge
        return None if mostly_text else words.frequency_rank(self.headings[column])

    def _find_frequency(self, free: list[int]) -> None:
        """Going by its heading, or else by its place: the first column of numbers after the candidates."""
        result = self.result
        given = [column for column in free if self.given.get(column) == "frequency"]
        if len(given) > 1:
            raise HGInteropError("--column gives the role frequency to more than one column. Keep one.")
        free = [c for c in free if c not in self.given and not self._is_notes(c)]
        leading: list[int] = []
        limit = min((c for c, role in self.given.items() if role == "constraint"), default=self.grid.width)
        for column in (c for c in free if c < limit):
            if (
                self._frequency_rank(column) is None
                and self.keys[column] not in words.HEADINGS
                and (self.headings[column] or (leading and not self.filled[column]))
            ):
                break
            leading.append(column)
        # One letter may as well name a constraint, so it counts only where nothing else could be the frequencies.
        named = [c for c in leading if self._frequency_rank(c) is not None]
        named = [c for c in named if len(self.keys[c]) > 1 or c == leading[0] or c < self.header.edge]
        unnamed = [c for c in leading[:2] if not self.headings[c] and (self.filled[c] or c == leading[0])]
        if given:
            result.frequency = given[0]
        elif unnamed and (self.filled[unnamed[0]] or not named) and not (named and named[0] < unnamed[0]):
            result.frequency = next((c for c in unnamed if self.filled[c]), unnamed[0])
        elif named:
            result.frequency = self._best(named)
        elif later := [c for c in free if self._frequency_rank(c) in (0, 1, 2) and len(self.keys[c]) > 1]:
            result.frequency = self._best(later)
        elif first := [c for c in free if self.keys[c] not in words.HEADINGS and self.headings[c]][:1]:
            result.frequency = self._by_place(first[0]) if first[0] < limit else None
        for column in named:
            rival = column != result.frequency and not self._claimed(column) and len(self.keys[column]) > 1
            if rival and (self._frequency_rank(column) != 3 or not is_whole(self.values([column]))):
                self._set_aside(column, "not used as the frequencies", keep=True)

    def _claimed(self, column: int) -> bool:
        """Whether the header's other rows say that the column is a constraint."""
        return column in self.weighted or column in self.abbreviated

    def _best(self, named: list[int]) -> int | None:
        ranks = {column: (not self.filled[column], self._frequency_rank(column)) for column in named}
        best = [column for column in named if ranks[column] == min(ranks.values())]
        first = best[0]
        if len(self.keys[first]) == 1 and first in self.weighted:
            doubt = f'"{self.headings[first]}" has a weight, but is also a usual heading for frequencies.'
            raise self.ask(first, doubt, "frequency", "constraint")
        rivals = [c for c in best[1:] if not self._claimed(c) and len(self.keys[c]) > 1]
        if any(not np.array_equal(self.values([first]), self.values([rival])) for rival in rivals):
            answers = [(column, "frequency") for column in (first, *rivals)]
            doubt = "several columns may hold the frequencies."
            raise ask_columns(self.grid, self.options, self.headings, doubt, answers, self.header.names_row)
        return first

    def _by_place(self, column: int) -> int | None:
        """The column after the candidates has a heading that we don't know."""
        heading, values = self.headings[column], self.values([column])[:, 0]
        cells = self.grid.values.texts[np.unique(self.grid.codes[column, self.body.rows])].tolist()
        marks = any(cell.startswith("*") for cell in cells)
        bare_corner = not self.headings[self.header.candidate] or self.header.input is None
        if values.max() > LARGEST_VIOLATION and not self._claimed(column) and not words.like_constraint(heading):
            self.result.notes.append(
                f'Column {self.grid.letter(column)} ("{heading}") is taken for the frequencies. '
                f"If it is a constraint, give --column {self.grid.letter(column)}=constraint."
            )
            return column
        small = is_whole(values) and values.max() <= LARGEST_VIOLATION
        abbreviated = column in self.abbreviated and bare_corner and small
        if marks or words.like_constraint(heading) or (column in self.weighted and small) or abbreviated:
            self.result.notes.append(f'There is no column of frequencies: "{heading}" is read as a constraint.')
            return None
        if values.min() < 0:
            return None
        raise self.ask(column, f'"{heading}" may be a constraint, or the frequencies.', "frequency", "constraint")

    def _is_notes(self, column: int) -> bool:
        """Whether a column holds words. A few stray letters are mistyped violations, and are reported as such."""
        if not self.texts[column] or column in self.weighted or column in self.abbreviated:
            return False
        if self.keys[column] in words.BOOKKEEPING:
            return True
        if self.numbers[column] or words.like_constraint(self.headings[column]):
            return False
        if self._frequency_rank(column) is not None:
            return False
        texts = self.grid.values.texts[np.unique(self.grid.codes[column, self.body.rows])].tolist()
        plenty = self.texts[column] > 1 and self.texts[column] >= len(self.groups.starts) and max(map(len, texts)) > 2
        return plenty or any(text.count(" ") > 1 for text in texts)

    def _find_constraints(self, free: list[int]) -> None:
        """Constraints run from left to right until a computed column, or a gap and then something else."""
        result = self.result
        closed = gap = False
        for index, column in enumerate(free):
            if self.given.get(column) == "constraint":
                reason = None
            elif not self.filled[column] and not self.headings[column]:
                gap = bool(result.constraints)
                self._set_aside(column, BESIDE)
                continue
            elif closed:
                reason = self._after_the_end(column)
            else:
                reason = self._reason(column, free[index + 1 :], gap)
            if reason is None:
                result.constraints.append(column)
                gap = False
            else:
                self._set_aside(column, reason, keep=reason in (BOOKKEEPING, NOTES))
                closed = closed or (bool(result.constraints) and (gap or reason in (COMPUTED, BESIDE)))

    def _reason(self, column: int, rest: list[int], gap: bool) -> str | None:
        """Why a column is not a constraint, or None if it is one."""
        heading, key, found = self.headings[column], self.keys[column], self.result.constraints
        if self._is_notes(column) or (gap and self.texts[column] > self.numbers[column] and not self._claimed(column)):
            return NOTES if heading and not gap else BESIDE
        if not heading:
            return self._unnamed(column, gap)
        if key in words.BOOKKEEPING and (key == "tabprob" or not self._claimed(column)):
            return BOOKKEEPING
        if key in words.COMPUTED or (self._frequency_rank(column) is not None and len(key) > 1):
            return self._known(column, rest, gap)
        if column in self.weighted or (column in self.abbreviated and not gap):
            return None
        if not self.filled[column]:
            return BESIDE if gap or (len(heading) > 40 and heading.count(" ") > 4) else None
        if found and self._last(rest) and self._is_harmony(column):
            return COMPUTED
        if gap and column not in self.abbreviated:
            if not is_whole(self.values([column])) and self.weights_row is not None:
                return COMPUTED
            doubt = f'"{heading}" may be a constraint, but an empty column parts it from the others.'
            raise self.ask(column, doubt, "constraint", "ignore")
        if found and (seems := self._seems_computed(column, rest)):
            raise self.ask(column, f'"{heading}" may be a constraint, or {seems}.', "constraint", "ignore")
        return None

    def _last(self, rest: list[int]) -> bool:
        """Whether no plain constraint follows."""
        for column in rest:
            if not self.headings[column] or self.keys[column] in words.HEADINGS:
                return True
            if column in self.weighted or (self.numbers[column] and is_whole(self.values([column]))):
                return False
        return True

    def _is_harmony(self, column: int) -> bool:
        found = self.result.constraints
        if self.weights_row is None or not self.weighted.issuperset(found):
            return False
        weights = np.nan_to_num(self.grid.values.numbers[self.grid.codes[found, self.weights_row]])
        values = self.values([column])[:, 0]
        # A copy of one constraint whose weight is 1 matches by chance.
        return is_harmony(values, self.values(found), weights) and bool(
            np.count_nonzero(weights) > 1 or values.max() > 1
        )

    def _seems_computed(self, column: int, rest: list[int]) -> str | None:
        if not self._last(rest):
            return None
        computed = self.grid.computed
        if self.grid.columns[column] in computed and self.grid.columns[self.result.constraints[0]] not in computed:
            return f"computed, since its formulas use {computed[self.grid.columns[column]]}"
        values = self.values([column])[:, 0]
        if is_whole(values):
            return None
        seems = computed_as(values, self.values(self.result.constraints), self.groups)
        return seems or ("computed, since it has fractions and no weight" if self.weights_row is not None else None)

    def _known(self, column: int, rest: list[int], gap: bool) -> str | None:
        """A heading such as H, P or Harmony, which is usually over computed values, but may name a constraint."""
        heading, found = self.headings[column], self.result.constraints
        values = self.values([column])[:, 0]
        whole = is_whole(values)
        named = self.keys[column].startswith("harmon") and self.weights_row is not None
        if found and column not in self.weighted and (named or self._is_harmony(column)):
            return COMPUTED
        if self._claimed(column) and not gap and (whole or not self._last(rest)):
            summed = column not in self.weighted and self.weights_row is not None
            if not summed and not (self.keys[column] in words.HARMONY and self._before_computed(rest)):
                return None
            if column in self.weighted:
                return None
        if (
            self._claimed(column)
            and not gap
            and not whole
            and self.weights_row is None
            and not self._before_computed(rest)
            and not (found and computed_as(values, self.values(found), self.groups))
        ):
            return None
        if (not whole or gap or self.grid.columns[column] in self.grid.computed or not self.numbers[column]) and (
            self.filled[column] or gap or (self._last(rest) and not self._claimed(column) and len(heading) > 1)
        ):
            return COMPUTED
        if (
            self.keys[column] in words.HARMONY
            and self._before_computed(rest)
            and found
            and (self.weights_row is not None or is_combination(values, self.values(found)))
        ):
            return COMPUTED
        if self.weights_row is None and found and not self._last(rest):
            return None
        counts = self.keys[column] in words.HARMONY | {"sum", "total"}
        if self.weights_row is None and len(heading) == 1 and not (counts and found):
            return None
        if self.weights_row is None and counts and found and not is_combination(values, self.values(found)):
            return None
        doubt = f'"{heading}" may be a constraint, or computed from the other columns.'
        raise self.ask(column, doubt, "constraint", "ignore")

    def _before_computed(self, rest: list[int]) -> bool:
        """Whether the next column is surely computed, as eHarmony is."""
        return bool(rest) and self.keys[rest[0]] in words.COMPUTED and not is_whole(self.values(rest[:1]))

    def _unnamed(self, column: int, gap: bool) -> str:
        if gap and column not in self.weighted:
            return BESIDE
        found, values = self.result.constraints, self.values([column])[:, 0]
        if found and column not in self.weighted:
            fractional = not is_whole(values) and is_whole(self.values(found))
            if self._is_harmony(column) or (fractional and self.numbers[column] >= len(self.groups.starts) > 0):
                return COMPUTED
        row = int(self.body.rows[self.grid.codes[column, self.body.rows].astype(bool).argmax()])
        doubt = (
            "this column has no name. If it is a constraint, type its name in the header. "
            "If this row has slipped to the right, take out its extra cell."
        )
        raise self.ask(column, doubt, "ignore", row=row)

    def _after_the_end(self, column: int) -> str:
        heading, key = self.headings[column], self.keys[column]
        if key in words.BOOKKEEPING:
            return BOOKKEEPING
        if key in words.HEADINGS or self.grid.columns[column] in self.grid.computed:
            return COMPUTED
        counts = self.numbers[column] and not self.texts[column] and is_whole(self.values([column]))
        if heading and counts and (self._claimed(column) or words.like_constraint(heading)):
            doubt = f'"{heading}" may be a constraint, but it stands apart from the others.'
            raise self.ask(column, doubt, "constraint", "ignore")
        if heading and counts:
            self.result.notes.append(
                f'Column {self.grid.letter(column)} ("{heading}") stands apart from the constraints, and is not read. '
                f"If it is one, give --column {self.grid.letter(column)}=constraint."
            )
        return BESIDE
