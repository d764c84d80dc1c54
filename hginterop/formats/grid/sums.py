"""Tells from its numbers that a row holds totals."""

from dataclasses import dataclass

import numpy as np

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.formats.grid.computed import ROUNDING
from hginterop.formats.grid.profiles import LARGE

FEW_TABLEAUX = 5
MOST_STRAYS = 10
"""More rows than this with fractions are candidates under a gradient constraint."""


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


def find_subtotals(table: Floats, offsets: Ints, labels: Ints, counts: int) -> Subtotals:
    """The last rows of tableaux, if they hold their sums: in every tableau, or wherever one label closes most."""
    none, starts, ends = Subtotals(np.empty(0, np.intp), sure=False), offsets[:-1], offsets[1:] - 1
    column = table[:, counts]
    balanced = (ends > starts) & _equal(2 * column[ends], np.add.reduceat(column, starts))
    summing = balanced & (column[ends] > 0)
    # Shares that come to 1 with the last row need it.
    if not (ends - starts > 1)[summing].any() or (column[ends[summing]] == 0.5).all():
        return none
    if summing.sum() == 1:
        return _lone(table, starts[summing][0], ends[summing][0], counts) if len(ends) <= FEW_TABLEAUX else none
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
    # Where every tableau has the same candidates, it means nothing that the last has one label.
    others_differ = len(np.unique(labels[starts])) > 1
    telling = sum(np.count_nonzero(column[start:end]) > 1 for start, end in spans)
    sure, percentages = telling > 2 or (telling and one_label and others_differ), (column[ends[found]] == 50).all()
    return Subtotals(ends[found], sure=bool(sure and not percentages))


def _lone(table: Floats, start: int, end: int, counts: int) -> Subtotals:
    """One tableau's last row, which among few tableaux seldom has a large sum by chance."""
    likely = table[end, counts] >= LARGE and sums_above(table[end], table[start:end], counts)
    return Subtotals(np.array([end] if likely else [], np.intp), sure=False)
