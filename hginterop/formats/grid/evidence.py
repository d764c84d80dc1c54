"""What the numbers alone say of a row or column, in any language."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.formats.grid.grouping import Groups

SAMPLE_ROWS = 2000
ROUNDING = 6e-3
"""Computed values may have been saved with just two decimals."""
WHOLE_PERCENT = 0.51
"""Percentages may have been saved with none."""
LARGEST_VIOLATION = 30
"""Larger numbers are unusual as violations."""
LARGE = 10
"""From here on a number is large, if the other columns' are small."""
DWARFING = 5
"""By this factor a column of large numbers dwarfs the others."""
MOST = 0.75
"""The share of its cells by which a column is known for the harmonies."""
FEW = 4
"""Up to this, a number is like a count of violations whatever the other columns hold."""
ENOUGH_ROWS = 5
"""With fewer, violations may count the rows, or all be above 0, by chance."""


def all_whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())


def is_level(values: Floats, groups: Groups) -> bool:
    """Whether the values are the same for all the candidates of each tableau, and not all 0."""
    return bool(values.any() and (values == values[groups.starts][groups.tableau_of]).all())


def softmax(scores: Floats, groups: Groups) -> Floats:
    odds = np.exp(scores - np.maximum.reduceat(scores, groups.starts)[groups.tableau_of])
    return shares(odds, groups)


def sums_to(whole: float, values: Floats, groups: Groups) -> bool:
    """Whether the values share out that amount in each tableau that has any."""
    totals = np.add.reduceat(values, groups.starts)
    if values.min() < 0 or not totals.any():
        return False
    return np.allclose(totals[totals > 0] / whole, 1, rtol=0, atol=2 * ROUNDING)


def is_exponential(values: Floats, harmony: Floats, groups: Groups) -> bool:
    """Whether the values are the harmonies exponentiated, or those as probabilities, with either sign."""
    if all_whole(values) or len(np.unique(harmony)) < 2 or np.abs(harmony).max() > 700:
        return False
    forms = (form for sign in (1, -1) for form in (np.exp(sign * harmony), softmax(sign * harmony, groups)))
    return any(np.allclose(values, form, rtol=1e-2, atol=ROUNDING / 10) for form in forms)


def shares(counts: Floats, groups: Groups) -> Floats:
    totals = np.add.reduceat(counts, groups.starts)[groups.tableau_of]
    return np.asarray(np.divide(counts, totals, out=np.zeros(len(counts)), where=totals > 0))


def follows_from(values: Floats, counts: Floats, groups: Groups) -> bool:
    """Whether the values are the counts' proportions or percentages. Ones and zeros could as well be violations."""
    if not (parts := shares(counts, groups)).any():
        return False
    return np.allclose(values, 100 * parts, rtol=0, atol=WHOLE_PERCENT) or (
        np.allclose(values, parts, rtol=0, atol=ROUNDING) and not all_whole(values)
    )


def is_harmony(values: Floats, violations: Floats, weights: Floats) -> bool:
    """Whether the values are the weighted sums of the violations, with either sign, but for a few stale cells."""
    harmony = violations @ weights
    telling = (harmony != 0) | (values != 0)
    agreeing = [np.isclose(values, sign * harmony, rtol=1e-3, atol=ROUNDING)[telling] for sign in (1, -1)]
    return bool(harmony.any()) and any(
        own.all() or own.sum() >= max(ENOUGH_ROWS - 1, MOST * len(own)) for own in agreeing
    )


def is_combination(values: Floats, violations: Floats) -> bool:
    """Whether the values are some weighted sum of the violations. With few distinct rows, any values are."""
    values, violations = values[:SAMPLE_ROWS], violations[:SAMPLE_ROWS]
    if not np.isfinite(violations).all() or np.abs(violations).max(initial=0) > 1e100:
        return False
    weights = np.linalg.lstsq(violations, values)[0]
    return bool(values.any() and np.allclose(violations @ weights, values, rtol=1e-6, atol=ROUNDING))


def follows_from_violations(values: Floats, violations: Floats, groups: Groups) -> bool:
    """Whether a column with fractions in it seems to hold probabilities, harmonies or their exponentials."""
    if sums_to(1, values, groups) or sums_to(100, values, groups) or is_combination(values, violations):
        return True
    return bool(values.min() > 0) and is_combination(np.log(values), violations)


@dataclass(frozen=True, eq=False)
class Profile:
    """A column's numbers, beside those that are surely violations."""

    values: Floats
    groups: Groups
    typical: float | None
    """The usual largest number of another column, if some other column looks like violations."""
    largest: float
    """The largest number of any such column, leaving out those that are unusual."""
    others_whole: bool

    @cached_property
    def sizes(self) -> Floats:
        """Of the numbers that are not 0."""
        return np.asarray(np.abs(self.values[self.values != 0]))

    @property
    def never_zero(self) -> bool:
        return bool(self.values.all())

    @cached_property
    def level(self) -> bool:
        return len(self.groups.starts) < len(self.values) and is_level(self.values, self.groups)

    @cached_property
    def on_first_rows(self) -> bool:
        """Whether each tableau has a number on its first row, and on no other."""
        starts = self.groups.starts
        return 1 < len(starts) == len(self.sizes) < len(self.values) and bool(self.values[starts].all())

    @property
    def counts_rows(self) -> bool:
        return len(self.values) > 3 and len(self.groups.starts) > 1 and bool((np.diff(self.values) == 1).all())

    @property
    def counts_candidates(self) -> bool:
        """Whether it numbers or ranks the candidates of each tableau."""
        ordered = np.lexsort((self.values, self.groups.tableau_of))
        places = 1 + np.arange(len(self.values)) - self.groups.starts[self.groups.tableau_of]
        return len(self.values) > 3 and places.max() > 1 and bool((self.values[ordered] == places).all())

    @property
    def counts_tableaux(self) -> bool:
        firsts = self.values[self.groups.starts]
        return len(firsts) > 2 and bool((np.diff(firsts) == 1).all())

    @property
    def exceeds(self) -> bool:
        """Whether it has larger numbers than the others, or fractions where they have none."""
        if self.typical is None or not len(self.sizes):
            return False
        return bool(self.sizes.max() > max(self.largest + 1, FEW)) or (self.others_whole and not all_whole(self.sizes))

    @property
    def is_measure(self) -> bool:
        """Whether every candidate has a number of its own, on another scale than violations, as with ratings."""
        if not self.never_zero or self.typical is None:
            return False
        if all_whole(self.values):
            return self.exceeds or (len(self.values) > ENOUGH_ROWS and self.sizes.max() > max(self.largest, FEW - 1))
        # A gradient constraint has its fractions in common with other candidates of the tableau.
        distinct = len(np.unique(np.column_stack([self.groups.tableau_of, self.values]), axis=0))
        return self.exceeds and 2 * distinct > len(self.values)

    @property
    def dwarfs(self) -> bool:
        if self.typical is None or len(self.sizes) < 2:
            return False
        return bool(np.sort(self.sizes)[(len(self.sizes) - 1) // 2] >= max(LARGE, DWARFING * self.typical))

    @property
    def is_striking(self) -> bool:
        """Whether it is too unlike violations for a header alone to vouch for it."""
        by_tableau = (self.level and self.exceeds) or (
            (self.level or self.on_first_rows) and (self.dwarfs or self.counts_tableaux)
        )
        measured = self.is_measure and self.exceeds
        return by_tableau or measured or self.counts_rows or (self.dwarfs and self.sizes.max() > LARGEST_VIOLATION)


def first_tableaux(groups: Groups) -> Groups:
    """Enough whole tableaux to judge a column by."""
    count = int(np.searchsorted(groups.starts, SAMPLE_ROWS))
    return Groups(groups.starts[:count], int(groups.offsets[count]))


def profiles(
    table: Floats, groups: Groups, wanted: Sequence[int] = (), unlikely: Sequence[int] = ()
) -> dict[int, Profile]:
    """Those of the columns that are not plainly violations, and of the `wanted` ones.

    `table` is rows × columns. The `unlikely` columns are no standard for the others.
    """
    groups = first_tableaux(groups)
    table = table[: groups.size]
    largest, filled = np.abs(table).max(axis=0), np.count_nonzero(table, axis=0)
    firsts = table[groups.starts]
    level = (table == firsts[groups.tableau_of]).all(axis=0)
    on_first_rows = firsts.all(axis=0) & (filled == len(firsts)) & (len(firsts) > 1)
    plain = (filled > 0) & (filled < len(table)) & ~level
    odd = (filled > 0) & (~plain | on_first_rows | (largest >= LARGE))
    odd[list(wanted)] = True
    whole = (table == np.rint(table)).all(axis=0)
    plain &= ~(on_first_rows & (~whole | (largest > FEW)))
    plain[list(unlikely)] = False
    found = {}
    for column in np.flatnonzero(odd).tolist():
        others = plain & (np.arange(len(plain)) != column)
        counting = np.flatnonzero(others & whole)
        # Fractions on either side of all the counts may be frequencies or harmonies.
        others_whole = bool(len(counting) and (whole | ~others)[counting[0] : counting[-1]].all())
        if len(counting):
            others &= whole
        # The lower median, since of two others one may be odd too.
        typical = float(np.sort(largest[others])[(others.sum() - 1) // 2]) if others.any() else None
        usual = float(largest[others & (largest < LARGE)].max(initial=typical or 0))
        found[column] = Profile(table[:, column], groups, typical, usual, others_whole)
    return found


def _equal(numbers: Floats, sums: Floats) -> Bools:
    """Fractions may have been rounded, and whole numbers may not."""
    rounded = np.where(sums == np.rint(sums), 1e-9, 2 * ROUNDING)
    return np.asarray(np.abs(numbers - sums) <= rounded)


def is_sum(row: Floats, above: Floats, counts: int | None) -> bool:
    """Whether each of a row's numbers is the sum of those above it.

    `counts` is the column of frequencies, by which the others may be weighted.
    """
    if not len(above) or not row.any():
        return False
    sums, others = above.sum(axis=0), np.arange(len(row)) != counts
    if counts is not None and row[counts] and not _equal(row[counts], sums[counts]):
        return False
    # A column that is the same throughout a tableau may be filled down through its totals.
    others &= (row != 0) & ~((row == above[-2:]).all(axis=0) & (row != 1))
    totals = [sums] if counts is None else [sums, above[:, counts] @ above]
    return any(_equal(row, total)[others].all() for total in totals)


def sums_above(row: Floats, above: Floats, counts: int | None) -> int:
    """If a row holds sums, in how many columns it sums two or more numbers. Otherwise 0."""
    if not is_sum(row, above, counts):
        return 0
    summed = _equal(row, above.sum(axis=0))
    if counts is not None:
        summed |= _equal(row, above[:, counts] @ above)
    return int(np.count_nonzero((row != 0) & summed & (np.count_nonzero(above, axis=0) > 1)))


@dataclass(frozen=True, eq=False)
class Subtotals:
    rows: Ints
    sure: bool
    """False if each is the sum of just one frequency, as a second winner would be."""


def subtotals(table: Floats, offsets: Ints, labels: Ints, counts: int) -> Subtotals:
    """The last rows of tableaux, if they hold their sums: in every tableau, or wherever one label closes most."""
    none, starts, ends = Subtotals(np.empty(0, np.intp), sure=False), offsets[:-1], offsets[1:] - 1
    column = table[:, counts]
    balanced = (ends > starts) & _equal(2 * column[ends], np.add.reduceat(column, starts))
    summing = balanced & (column[ends] > 0)
    if summing.sum() < 2 or not (ends - starts > 1)[summing].any():
        return none
    label = np.bincount(labels[ends[summing]]).argmax()
    alike = balanced & (labels[ends] == label)
    one_label = 2 * alike.sum() > len(ends) and alike.sum() == np.count_nonzero(labels == label)
    if not one_label and not summing.all():
        closing = labels[ends] == label
        # A subtotal may be stale, or mistyped.
        stale = closing.all() and 2 * alike.sum() > len(ends) and (ends - starts > 1)[alike].any()
        return Subtotals(ends, sure=False) if stale and not np.delete(table[ends], counts, axis=1).any() else none
    found = alike if one_label and not summing.all() else summing
    spans = list(zip(starts[found & summing][:50].tolist(), ends[found & summing][:50].tolist(), strict=True))
    if not all(is_sum(table[end], table[start:end], counts) for start, end in spans):
        return none
    telling = sum(np.count_nonzero(column[start:end]) > 1 for start, end in spans)
    return Subtotals(ends[found], sure=bool(telling > 2 or (telling and one_label)))
