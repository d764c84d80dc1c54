"""Many tableaux as bare numbers: all that a backend sees."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from hginterop.data.arrays import Floats, Ints
from hginterop.data.grouping import row_keys


@dataclass(frozen=True, eq=False)
class Batch:
    """Tableau t is rows `offsets[t]:offsets[t + 1]` of `violations` (candidates × constraints, positive counts).

    Every tableau has at least one candidate.
    """

    violations: Floats
    offsets: Ints

    @classmethod
    def of(cls, tableaux: Iterable[ArrayLike]) -> "Batch":
        """A batch from one violation matrix for each tableau."""
        matrices = [np.asarray(matrix, dtype=float) for matrix in tableaux]
        return cls(np.concatenate(matrices), np.cumsum([0, *map(len, matrices)]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[Floats]:
        """Each tableau's violation matrix."""
        return (self.violations[start:stop] for start, stop in pairwise(self.offsets.tolist()))

    @cached_property
    def sizes(self) -> Ints:
        """The number of candidates in each tableau."""
        return np.diff(self.offsets)

    @cached_property
    def tableau_of(self) -> Ints:
        """The tableau that each candidate belongs to."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def totals(self, values: Floats) -> Floats:
        """The sum of the candidates' `values` in each tableau."""
        return np.add.reduceat(values, self.offsets[:-1], axis=0)

    def differences(self) -> Floats:
        """Violations less those of each tableau's first candidate."""
        return self.violations - np.repeat(self.violations[self.offsets[:-1]], self.sizes, axis=0)

    def rows_of(self, tableaux: Ints) -> Ints:
        """The rows of the given tableaux, in the order given."""
        sizes = self.sizes[tableaux]
        return np.asarray(
            np.repeat(self.offsets[tableaux] - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        )

    def take(self, tableaux: Ints) -> "Batch":
        """A batch of the given tableaux."""
        return Batch(
            self.violations.take(self.rows_of(tableaux), axis=0), np.concatenate([[0], np.cumsum(self.sizes[tableaux])])
        )

    def by_size(self) -> Iterator[Ints]:
        """Rows of all tableaux of one size, as a tableaux × candidates array, for each size in turn."""
        for size in np.flatnonzero(np.bincount(self.sizes)):
            yield self.offsets[:-1][self.sizes == size, None] + np.arange(size)

    def distinct(self) -> tuple["Batch", Ints]:
        """The batch with each violation matrix once, and for each of our rows its row there."""
        own, places = np.arange(len(self)), np.arange(len(self.violations)) - self.offsets[self.tableau_of]
        # Each row's key is weighted by its place, so that the same candidates in another order make another key.
        keys = self.totals((row_keys(self.violations) + 1) * np.sqrt(np.e + places))
        _, earliest, inverse = np.unique(keys, return_index=True, return_inverse=True)
        first = np.where(self.sizes[earliest[inverse]] == self.sizes, earliest[inverse], own)
        # Equal tableaux have equal keys, but so may others, by chance.
        later = np.flatnonzero(first != own)
        rows = self.rows_of(later)
        unlike = self.violations[rows] != self.violations[self.rows_of(first[later])]
        apart = self.tableau_of[rows[np.flatnonzero(unlike) // unlike.shape[1]]]
        first[apart] = apart
        if len(kept := np.flatnonzero(first == own)) == len(self):
            return self, np.arange(len(self.violations))
        batch = self.take(kept)
        return batch, batch.rows_of(np.searchsorted(kept, first))
