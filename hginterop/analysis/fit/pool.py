"""The attested tableaux, each distinct one once, with their frequencies summed. This is for speed alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.batch import Batch
from hginterop.data.grouping import row_keys


@dataclass(frozen=True, eq=False)
class Pool:
    """It holds no tableau of one candidate, since that says nothing about the weights. So it may be empty."""

    batch: Batch
    counts: Floats
    outcomes: Ints
    """For each candidate, the row that holds its count: its own, or that of its overt form's first parse."""
    rows: Ints
    """For each of the original candidates, its row here, or -1."""

    @classmethod
    def of(cls, batch: Batch, counts: Floats, outcomes: Ints, differences_only: bool) -> "Pool":
        width, rows = batch.violations.shape[1], np.full(len(counts), -1)
        tableaux = np.flatnonzero((batch.totals(counts) > 0) & (batch.sizes > 1))
        if not len(tableaux):
            return cls(Batch(np.zeros((0, width)), np.zeros(1, np.intp)), np.zeros(0), np.zeros(0, np.intp), rows)
        kept, taken = batch.rows_of(tableaux), batch.take(tableaux)
        back = kept - outcomes[kept]
        if hidden := back.any():
            # Which parses share an overt form is part of what makes a tableau distinct.
            taken = Batch(np.column_stack([taken.violations, back]), taken.offsets)
        else:
            # Candidates in one order let more tableaux pool.
            order = np.lexsort((row_keys(taken.violations), taken.tableau_of))
            kept, taken = kept[order], Batch(taken.violations[order], taken.offsets)
        if differences_only:
            taken = Batch(taken.differences(), taken.offsets)
        distinct, rows[kept] = taken.distinct()
        size = len(distinct.violations)
        own = np.arange(size) - (distinct.violations[:, width].astype(np.intp) if hidden else 0)
        pooled = Batch(np.ascontiguousarray(distinct.violations[:, :width]), distinct.offsets)
        return cls(pooled, np.bincount(rows[kept], counts[kept], size).astype(float), own, rows)

    @cached_property
    def hidden(self) -> bool:
        return bool((self.outcomes != np.arange(len(self.outcomes))).any())

    @cached_property
    def attested(self) -> Bools:
        """The attested candidates, with every parse of an attested overt form."""
        return self.counts[self.outcomes] > 0

    @cached_property
    def totals(self) -> Floats:
        """For each candidate, the observations of its tableau."""
        return self.batch.totals(self.counts)[self.batch.tableau_of]

    @cached_property
    def saturated(self) -> float:
        """The highest log-likelihood that any model could have."""
        seen = self.counts > 0
        return float(self.counts[seen] @ np.log(self.counts[seen] / self.totals[seen]))

    @cached_property
    def unit(self) -> float:
        """The worth of one observation. Tolerances scale with it, since frequencies may be tiny fractions."""
        return min(1.0, max(float(self.totals.min()), 1e-4 * float(self.totals.max()))) if len(self.batch) else 1.0

    @cached_property
    def spread(self) -> Floats:
        """Each constraint's widest difference of violations within a tableau."""
        if not len(self.batch):
            return np.zeros(self.batch.violations.shape[1])
        marks, starts = self.batch.violations, self.batch.offsets[:-1]
        spread: Floats = (np.maximum.reduceat(marks, starts) - np.minimum.reduceat(marks, starts)).max(axis=0)
        return spread

    @cached_property
    def scale(self) -> Floats:
        """What a unit of each weight is worth in harmony, at most. It is 1 for a constraint that does nothing."""
        return np.where(self.spread > 0, self.spread, 1.0)

    def without(self, dropped: Bools) -> "Pool":
        """The pool without some unattested candidates. It must have no hidden structure."""
        if not dropped.any():
            return self
        offsets = np.concatenate([[0], np.cumsum(~dropped)])[self.batch.offsets]
        batch = Batch(self.batch.violations[~dropped], offsets)
        return Pool.of(batch, self.counts[~dropped], np.arange(offsets[-1]), differences_only=False)
