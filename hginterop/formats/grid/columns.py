"""Decides which columns are constraints, and which are set aside."""

import numpy as np

from hginterop.errors import HGInteropError
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.body import Body
from hginterop.formats.grid.computed import all_whole, computed_as, is_combination, is_harmony
from hginterop.formats.grid.frequency import find_frequency
from hginterop.formats.grid.grouping import Groups
from hginterop.formats.grid.header import Header, only_pointers
from hginterop.formats.grid.survey import BESIDE, BOOKKEEPING, COMPUTED, IGNORED, NOTES, Columns, Survey
from hginterop.formats.grid.table import Grid
from hginterop.options.files import ReadOptions


def read_columns(
    grid: Grid, header: Header, body: Body, groups: Groups, weights_row: int | None, options: ReadOptions
) -> Columns:
    return _Columns(grid, header, body, groups, weights_row, options).read()


class _Columns(Survey):
    def read(self) -> Columns:
        header, result = self.header, self.result
        others = [c for c in range(self.grid.width) if c not in (header.input, header.candidate, header.parse)]
        for column in others:
            if self.given.get(column) == "ignore":
                self.set_aside(column, IGNORED, keep=True)
            elif self._is_pointers(column):
                result.pointers = column
            elif column < header.edge and column not in self.given and self.frequency_rank(column) is None:
                self.set_aside(column, BOOKKEEPING if self.headings[column] else BESIDE, keep=True)
        free = [c for c in others if c not in result.aside and c != result.pointers]
        find_frequency(self, free)
        self._find_constraints([c for c in free if c not in result.aside and c != result.frequency])
        if not result.constraints:
            raise HGInteropError(
                "there are no constraints. Put their names in this row, after the input, candidate and frequency.",
                self.grid.place(header.names_row),
            )
        return result

    def _is_pointers(self, column: int) -> bool:
        if column > self.header.edge or not self.filled[column] or column in self.given:
            return False
        rows = self.body.rows
        return bool(self.grid.codes[column, rows].any()) and only_pointers(self.grid, column, rows)

    def _find_constraints(self, free: list[int]) -> None:
        """Constraints run from left to right until a computed column, or a gap and then something else."""
        result = self.result
        closed = gap = False
        for index, column in enumerate(free):
            if self.given.get(column) == "constraint":
                reason = None
            elif not self.filled[column] and not self.headings[column]:
                gap = bool(result.constraints)
                self.set_aside(column, BESIDE)
                continue
            elif closed:
                reason = self._after_the_end(column)
            else:
                reason = self._reason(column, free[index + 1 :], gap)
            if reason is None:
                result.constraints.append(column)
                gap = False
            else:
                self.set_aside(column, reason, keep=reason in (BOOKKEEPING, NOTES))
                closed = closed or (bool(result.constraints) and (gap or reason in (COMPUTED, BESIDE)))

    def _reason(self, column: int, rest: list[int], gap: bool) -> str | None:
        """Why a column is not a constraint, or None if it is one."""
        heading, key, found = self.headings[column], self.keys[column], self.result.constraints
        if self.is_notes(column) or (gap and self.texts[column] > self.numbers[column] and not self.claimed(column)):
            return NOTES if heading and not gap else BESIDE
        if not heading:
            return self._unnamed(column, gap)
        if key in vocabulary.BOOKKEEPING and (key == "tabprob" or not self.claimed(column)):
            return BOOKKEEPING
        if key in vocabulary.COMPUTED or (self.frequency_rank(column) is not None and len(key) > 1):
            return self._known(column, rest, gap)
        if column in self.weighted or (column in self.abbreviated and not gap):
            return None
        if not self.filled[column]:
            return BESIDE if gap or (len(heading) > 40 and heading.count(" ") > 4) else None
        if found and self._last(rest) and self._is_harmony(column):
            return COMPUTED
        if found and vocabulary.like_prediction(heading) and not all_whole(self.values_of(column)):
            return COMPUTED
        if gap and column not in self.abbreviated:
            if not all_whole(self.values_of(column)) and self.weights_row is not None:
                return COMPUTED
            doubt = f'"{heading}" may be a constraint, but an empty column parts it from the others.'
            raise self.ask(column, doubt, "constraint", "ignore")
        if found and (seems := self._seems_computed(column, rest)):
            raise self.ask(column, f'"{heading}" may be a constraint, or {seems}.', "constraint", "ignore")
        return None

    def _last(self, rest: list[int]) -> bool:
        """Whether no plain constraint follows."""
        for column in rest:
            if not self.headings[column] or self.keys[column] in vocabulary.HEADINGS:
                return True
            if column in self.weighted or (self.numbers[column] and all_whole(self.values_of(column))):
                return False
        return True

    def _is_harmony(self, column: int) -> bool:
        found = self.result.constraints
        if self.weights_row is None or not self.weighted.issuperset(found):
            return False
        weights = np.nan_to_num(self.grid.values.numbers[self.grid.codes[found, self.weights_row]])
        values = self.values_of(column)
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
        values = self.values_of(column)
        if all_whole(values):
            return None
        seems = computed_as(values, self.values(self.result.constraints), self.groups)
        return seems or ("computed, since it has fractions and no weight" if self.weights_row is not None else None)

    def _known(self, column: int, rest: list[int], gap: bool) -> str | None:
        """A heading such as H, P or Harmony, which is usually over computed values, but may name a constraint."""
        heading, found = self.headings[column], self.result.constraints
        values = self.values_of(column)
        whole = all_whole(values)
        named = self.keys[column].startswith("harmon") and self.weights_row is not None
        if found and column not in self.weighted and (named or self._is_harmony(column)):
            return COMPUTED
        if self.claimed(column) and not gap and (whole or not self._last(rest)):
            summed = column not in self.weighted and self.weights_row is not None
            if not summed and not (self.keys[column] in vocabulary.HARMONY and self._before_computed(rest)):
                return None
            if column in self.weighted:
                return None
        if (
            self.claimed(column)
            and not gap
            and not whole
            and self.weights_row is None
            and not self._before_computed(rest)
            and not (found and computed_as(values, self.values(found), self.groups))
        ):
            return None
        if (not whole or gap or self.grid.columns[column] in self.grid.computed or not self.numbers[column]) and (
            self.filled[column] or gap or (self._last(rest) and not self.claimed(column) and len(heading) > 1)
        ):
            return COMPUTED
        if (
            self.keys[column] in vocabulary.HARMONY
            and self._before_computed(rest)
            and found
            and (self.weights_row is not None or is_combination(values, self.values(found)))
        ):
            return COMPUTED
        if self.weights_row is None and found and not self._last(rest):
            return None
        counts = self.keys[column] in vocabulary.HARMONY | {"sum", "total"}
        if self.weights_row is None and len(heading) == 1 and not (counts and found):
            return None
        if self.weights_row is None and counts and found and not is_combination(values, self.values(found)):
            return None
        doubt = f'"{heading}" may be a constraint, or computed from the other columns.'
        raise self.ask(column, doubt, "constraint", "ignore")

    def _before_computed(self, rest: list[int]) -> bool:
        """Whether the next column is surely computed, as eHarmony is."""
        return bool(rest) and self.keys[rest[0]] in vocabulary.COMPUTED and not all_whole(self.values(rest[:1]))

    def _unnamed(self, column: int, gap: bool) -> str:
        if gap and column not in self.weighted:
            return BESIDE
        found, values = self.result.constraints, self.values_of(column)
        if found and column not in self.weighted:
            fractional = not all_whole(values) and all_whole(self.values(found))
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
        if key in vocabulary.BOOKKEEPING:
            return BOOKKEEPING
        if key in vocabulary.HEADINGS or self.grid.columns[column] in self.grid.computed:
            return COMPUTED
        counts = self.numbers[column] and not self.texts[column] and all_whole(self.values_of(column))
        if heading and counts and (self.claimed(column) or vocabulary.like_constraint(heading)):
            doubt = f'"{heading}" may be a constraint, but it stands apart from the others.'
            raise self.ask(column, doubt, "constraint", "ignore")
        if heading and counts:
            self.result.notes.append(
                f'Column {self.grid.letter(column)} ("{heading}") stands apart from the constraints, and is not read. '
                f"If it is one, give {self.as_constraint(column)}."
            )
        return BESIDE
