"""What a column's numbers say of it, in any language: whether they are like violations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hginterop.data.arrays import Floats
from hginterop.formats.grid.computed import SAMPLE_ROWS, all_whole, is_level
from hginterop.formats.grid.grouping import Groups

LARGEST_VIOLATION = 30
"""Larger numbers are unusual as violations."""
LARGE = 10
"""From here on a number is large, if the other columns' are small."""
DWARFING = 5
"""By this factor a column of large numbers dwarfs the others."""
FEW = 4
"""Up to this, a number is like a count of violations whatever the other columns hold."""
ENOUGH_ROWS = 5
"""With fewer, violations may count the rows, or all be above 0, by chance."""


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


def unusual_columns(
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
