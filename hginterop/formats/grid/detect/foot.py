"""The rules for rows that have a label and numbers, and yet are no candidates: totals, weights and priors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.formats.grid import labels, vocabulary
from hginterop.formats.grid.choices import column_roles
from hginterop.formats.grid.computed import ROUNDING, SAMPLE_ROWS, all_whole
from hginterop.formats.grid.detect.outline import TALLEST, Outline, Row
from hginterop.formats.grid.detect.row_rules import CANDIDATE_OR_NOT, TOTALS, WEIGHT_LABELS
from hginterop.formats.grid.detect.rules import Rules
from hginterop.formats.grid.detect.weights_row import gives_a_harmony_column
from hginterop.formats.grid.numbers import Numbers, block
from hginterop.formats.grid.profiles import LARGE
from hginterop.formats.grid.sums import MOST_STRAYS, Subtotals, find_subtotals, sums_above
from hginterop.formats.grid.table import NUMBER
from hginterop.options.files import ReadOptions

DEEPEST = 10
"""The most rows that are taken off the foot of a table."""
LEADING = 3
"""Frequencies under a heading that we don't know are among so many columns after the candidates."""
WEIGHTS_OR_NOT = "{} has no frequency, and may be a candidate, the weights, or something else."


def likely_counts(table: Outline, rows: Ints, options: ReadOptions) -> int | None:
    """The column of frequencies, as far as that can be told before the rows are settled."""
    grid, headings = table.grid, table.header.headings
    roles = column_roles(grid, options, headings, strict=False)
    if "frequency" in roles.values():
        return next(column for column, role in roles.items() if role == "frequency")
    if likely := [c for c in table.before if not headings[c] or vocabulary.frequency_rank(headings[c]) is not None]:
        return next((column for column in likely if grid.codes[column, rows[:TALLEST]].any()), None)
    first = [column for column in table.core[:LEADING] if column not in roles]
    sample = Numbers(grid, None).loosely(rows[:TALLEST], first).T
    like = [c for c, own in zip(first, sample, strict=True) if np.mean((own >= LARGE) | (own % 1 > 0)) > 1 / 3]
    # A row of totals has a frequency, but no age or reaction time.
    return max(like, key=lambda column: np.count_nonzero(grid.codes[column, rows]), default=None)


def strays(table: Outline, rows: Ints, counts: int | None) -> Ints:
    """Rows above the foot to put to the same rules: a lone first one, and a few with fractions but no frequency."""
    grid, inputs = table.grid, table.inputs
    found = np.zeros(len(rows), bool)
    if counts is not None and len(blank := np.flatnonzero(grid.codes[counts, rows] == 0)):
        fractional = grid.values.numbers_or_zeros % 1 > 0
        marked = [column for column in table.core if column != counts]
        if fractional.any():
            found[blank] = fractional[block(grid, rows[blank], marked)].any(axis=0)
    if found.sum() > MOST_STRAYS or 2 * found.sum() >= len(rows):
        found[:] = False
    found[0] |= inputs[rows[1]] not in (0, inputs[rows[0]])
    return np.asarray(rows[found])


@dataclass(frozen=True, eq=False)
class Foot:
    """Some candidates, of which the last is in question."""

    table: Outline
    rows: Ints
    counts: int | None
    """The column that may hold the frequencies. It comes first among `numbers`."""

    @cached_property
    def row(self) -> Row:
        return Row(self.table, int(self.rows[-1]))

    @cached_property
    def columns(self) -> list[int]:
        others = [column for column in self.table.core if column != self.counts]
        return others if self.counts is None else [self.counts, *others]

    @property
    def first(self) -> int | None:
        return None if self.counts is None else 0

    def numbers(self, rows: Ints, columns: list[int] | None = None) -> Floats:
        return Numbers(self.table.grid, None).loosely(rows, self.columns if columns is None else columns)

    @cached_property
    def own(self) -> Floats:
        """The numbers of the last row."""
        numbers: Floats = self.numbers(self.rows[-1:])[0]
        return numbers

    def offsets(self, rows: Ints) -> Ints:
        """Where the input or the header changes. The tableaux are not yet known, since totals may lack an input."""
        table = self.table
        marks = np.cumsum(table.repeats) + 1 if table.header.input is None else table.inputs
        latest = np.maximum.accumulate(np.where(marks != 0, np.arange(len(marks)), 0))
        return np.append(np.flatnonzero(np.diff(marks[latest[rows]], prepend=-1)), len(rows))

    def subtotals(self, rows: Ints) -> Subtotals:
        none = Subtotals(np.empty(0, np.intp), sure=False)
        if self.counts is None or len(rows) < 5:
            return none
        offsets, codes = self.offsets(rows), self.table.grid.codes[self.table.header.label, rows].astype(np.intp)
        if len(offsets) % 2 and (np.diff(offsets)[1::2] == 1).all():
            offsets = offsets[::2]  # Excel gives each subtotal an input of its own.
        # The frequencies alone rule out nearly every table, and are quick to look at.
        if not len(find_subtotals(self.numbers(rows, [self.counts]), offsets, codes, 0).rows):
            return none
        return find_subtotals(self.numbers(rows), offsets, codes, 0)

    @cached_property
    def above(self) -> Ints:
        """The rows above the last, without any subtotals."""
        rows = self.rows[:-1]
        return np.delete(rows, self.subtotals(rows).rows) if self.may_be_sum else rows

    @cached_property
    def may_be_sum(self) -> bool:
        """A quick test, on the nearest rows: with subtotals among them, a sum is still at least half of theirs."""
        near = self.numbers(self.rows[:-1][-TALLEST:])
        least = np.abs(near.sum(axis=0))
        if self.counts is not None:
            least = np.minimum(least, np.abs(near[:, 0] @ near))
        large = 2 * np.abs(self.own) + ROUNDING * len(near) >= least
        return bool((large & (self.own != 0)).any())

    @cached_property
    def sums(self) -> int:
        """In how many columns the last row sums two or more of the numbers above it."""
        return sums_above(self.own, self.numbers(self.above), self.first) if self.may_be_sum else 0

    @property
    def sums_frequencies(self) -> bool:
        if not self.sums or self.counts is None or not self.own[0]:
            return False
        return bool(np.count_nonzero(self.numbers(self.above, [self.counts])) > 1)

    @property
    def several_tableaux(self) -> bool:
        return len(self.offsets(self.above)) > 2

    @property
    def uncounted(self) -> bool:
        """Whether the last row has no frequency, not even 0."""
        return self.counts is None or not self.table.grid.codes[self.counts, self.row.at]

    @cached_property
    def alone_uncounted(self) -> bool:
        """Whether it and any just above it lack the frequency that all the rest have."""
        if self.counts is None:
            return False
        blank = self.table.grid.codes[self.counts, self.rows] == 0
        if not blank[-1]:
            return False
        first = int(blank.argmax())
        # A whole tableau may be unattested, as a wug is.
        opens = first in self.offsets(self.rows) and first < len(blank) - 1
        return bool(first > 1 and blank[first:].all() and blank.sum() <= DEEPEST and not opens)

    def marks(self, rows: Ints) -> Floats:
        """The numbers but for the frequencies."""
        return self.numbers(rows, self.marked)

    @cached_property
    def marked(self) -> list[int]:
        return [column for column in self.columns if column != self.counts]

    @cached_property
    def own_marks(self) -> Floats:
        marks: Floats = self.marks(self.rows[-1:])[0]
        return marks

    @cached_property
    def usual_marks(self) -> Floats:
        """Those of the rows above, without any statistics that are stacked at the foot."""
        rows = self.rows[:-1]
        for _ in range(min(DEEPEST, len(rows) - 2)):
            if all_whole(self.marks(rows[-1:])) or not Foot(self.table, rows, self.counts).uncounted:
                break
            rows = rows[:-1]
        return self.marks(rows[-SAMPLE_ROWS:])

    @cached_property
    def counting(self) -> Bools:
        """The columns that are surely constraints: whole numbers, some of them 0, and some not."""
        marks = self.usual_marks
        sparse = marks.any(axis=0) & ~marks.all(axis=0)
        # Only the smallest number counts, since a row of totals may be among them still.
        small = ((marks != 0) & (np.abs(marks) < LARGE)).any(axis=0)
        return np.asarray(sparse & small & (marks % 1 == 0).all(axis=0))

    @property
    def full(self) -> bool:
        """Whether it has a number in each of two or more such columns, and most are not 0."""
        typed = self.table.grid.kinds[self.marked, self.row.at] == NUMBER
        own = self.own_marks[self.counting]
        return bool(len(own) > 1 and typed[self.counting].all() and 2 * np.count_nonzero(own) > len(own))

    @property
    def stands_out(self) -> bool:
        """Whether it has a larger number, or more numbers, than any row above."""
        above, own = np.abs(self.usual_marks), np.abs(self.own_marks)
        return bool((own > above.max(axis=0)).any() or np.count_nonzero(own) > np.count_nonzero(above, axis=1).max())

    @cached_property
    def fractions(self) -> int:
        """If it has no frequency, how many of its numbers are fractions where the candidates' are whole."""
        if all_whole(self.own_marks) or not self.uncounted or len(self.rows) < 3:
            return 0
        return int(np.count_nonzero((self.own_marks % 1 > 0) & (self.usual_marks % 1 == 0).all(axis=0)))

    @property
    def joins(self) -> bool:
        """Whether the last row would be one more candidate of the tableau above it."""
        return not self.row.input or self.row.input == self.table.inputs[self.row.at - 1]

    @property
    def is_ours(self) -> bool:
        """Whether we wrote it, as a candidate."""
        return labels.is_tagged(self.row.label)


FOOT = Rules[Foot]()


@FOOT.give("ignore", f"{TOTALS}: it is the sum of the rows above")
def sum_of_all_tableaux(foot: Foot) -> bool:
    sums_violations = foot.sums > 1 and foot.uncounted and bool(foot.own_marks[foot.counting].all())
    return (foot.sums_frequencies or sums_violations) and foot.several_tableaux


@FOOT.ask(CANDIDATE_OR_NOT, "candidate", "ignore")
def sum_of_one_tableau(foot: Foot) -> bool:
    return foot.sums_frequencies or (foot.sums > 1 and len(foot.above) > 3 and foot.uncounted)


@FOOT.give("ignore", "the means of the other rows")
def means_of_the_rest(foot: Foot) -> bool:
    if all_whole(foot.own_marks) or np.count_nonzero(foot.own) < 2 or len(foot.rows) < 4:
        return False
    means = foot.numbers(foot.rows[:-1]).mean(axis=0)
    return np.allclose(foot.own[foot.own != 0], means[foot.own != 0], rtol=0, atol=ROUNDING) and all_whole(
        foot.usual_marks
    )


@FOOT.give("weights", "the sheet's own harmonies follow from it")
def gives_the_harmonies(foot: Foot) -> bool:
    table = foot.table
    return foot.uncounted and gives_a_harmony_column(table.grid, foot.row.at, table.core, foot.rows[:-1])


def _unlike_a_candidate(foot: Foot) -> bool:
    """Any two of three signs will do."""
    return bool(foot.fractions) and sum([foot.fractions > 1, foot.full, foot.alone_uncounted]) > 1


@FOOT.give("weights", "it is labelled as weights, and has no frequency")
def weights_at_the_foot(foot: Foot) -> bool:
    plain = foot.alone_uncounted and foot.joins and bool(foot.own.any())
    return "weight" in foot.row.word and (plain or _unlike_a_candidate(foot))


@FOOT.give("ignore", "no candidate, since it has fractions and no frequency")
def fractions_without_frequency(foot: Foot) -> bool:
    return _unlike_a_candidate(foot)


@FOOT.ask(WEIGHTS_OR_NOT, "candidate", "weights", "ignore")
def numbers_without_frequency(foot: Foot) -> bool:
    worded = foot.row.word in WEIGHT_LABELS and foot.uncounted and foot.row.numeric and not foot.row.input
    if foot.alone_uncounted:
        return worded or bool(foot.fractions) or (foot.full and foot.stands_out)
    return worded or (bool(foot.fractions) and foot.full)


@FOOT.ask(CANDIDATE_OR_NOT, "candidate", "ignore")
def labelled_as_a_total(foot: Foot) -> bool:
    worded = foot.row.word in vocabulary.TOTALS or foot.row.word.startswith("total ")
    return worded and foot.row.numeric and not foot.row.input
