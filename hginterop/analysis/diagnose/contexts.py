"""Contexts: contests between two candidates, pooled by the difference in their violations.

Either candidate can be taken as the first. A `side` is a context with that settled: side 2c is context c as
stored, and side 2c + 1 is its mirror image, so `side ^ 1` swaps the candidates and `side >> 1` is the context.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from hginterop.analysis.diagnose.cells import CellTable, cell_table, log_totals, smoothed_frequencies
from hginterop.analysis.diagnose.hashing import Keys, Steps, join
from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.tableaux import Tableaux

MOST_CANDIDATES = 8
"""Of one tableau: the likeliest are compared, two at a time."""
MOST_CONTEXTS = 20_000


@dataclass(frozen=True, eq=False)
class Contexts:
    """The contexts with the most observations come first. Arrays have an entry for each side, unless they say not."""

    table: CellTable
    cells: Ints
    """Contests × 2: each contest's two cells of the table. No cell serves one context twice."""
    context_of: Ints
    """For each contest. A context's contests are adjacent, with the best first."""
    support: Floats
    """For each context, about one over the variance of its logit."""
    found: int
    """How many contexts the file has. The rest had the fewest observations."""

    def __len__(self) -> int:
        return len(self.support)

    @cached_property
    def _example(self) -> Ints:
        return self.cells[np.searchsorted(self.context_of, np.arange(len(self)))].ravel()

    @cached_property
    def _rival(self) -> Ints:
        return np.asarray(self._example[np.arange(2 * len(self)) ^ 1])

    @cached_property
    def rows(self) -> Ints:
        """A row of the file that shows the side's first candidate."""
        return self.table.example[self._example]

    def violations(self, side: int) -> Floats:
        """Those of the first candidate and of its rival."""
        return self.table.batch.violations[self._example[[side, side ^ 1]]]

    @cached_property
    def differences(self) -> Floats:
        """The rival's violations less the first candidate's, whose lead in harmony is this times the weights."""
        return self.table.batch.violations[self._rival] - self.table.batch.violations[self._example]

    @cached_property
    def steps(self) -> Steps:
        return self.table.steps[self._rival] - self.table.steps[self._example]

    @cached_property
    def keys(self) -> Keys:
        return self.table.keys[self._rival] - self.table.keys[self._example]

    @cached_property
    def _tableau(self) -> Ints:
        return self.table.batch.tableau_of[self.cells[:, 0]]

    @cached_property
    def trials(self) -> Ints:
        """For each context, how many of the file's tableaux it pools."""
        return np.bincount(self.context_of, self.table.trials[self._tableau], len(self)).astype(np.intp)

    @cached_property
    def binary(self) -> Bools:
        """For each context, whether any of its tableaux has just two candidates. If so, `rows` shows one that has."""
        return np.bincount(self.context_of, self.table.binary[self._tableau], len(self)) > 0

    def _members(self, binary_only: bool) -> tuple[Ints, Ints]:
        used = self.table.binary[self._tableau] if binary_only else slice(None)
        return (2 * self.context_of[used, None] + np.arange(2)).ravel(), self.cells[used].ravel()

    def counts(self, binary_only: bool) -> Floats:
        """How often each side's first candidate was observed."""
        sides, cells = self._members(binary_only)
        return np.bincount(sides, self.table.frequencies[cells], 2 * len(self)).astype(float)

    def log_expected(self, log_cells: Floats, binary_only: bool) -> Floats:
        """ln of the same counts as a model expects them, given `CellTable.log_expected`."""
        sides, cells = self._members(binary_only)
        return log_totals(sides, log_cells[cells], 2 * len(self))

    @cached_property
    def overlaps(self) -> Ints:
        """Sorted codes c · len(self) + d, for distinct contexts c and d that share a candidate, and so its tokens."""
        shared = ~self.table.binary[self._tableau]
        cells, context = self.cells[shared].ravel(), np.repeat(self.context_of[shared], 2)
        first, second = (context[index] for index in join(cells, cells) or ())
        return np.unique((first * len(self) + second)[first != second])

    def overlap(self, first: Ints, second: Ints) -> Bools:
        """Whether the contexts of two sides share observations."""
        codes, known = (first >> 1) * len(self) + (second >> 1), np.append(self.overlaps, -1)
        return (known[np.searchsorted(self.overlaps, codes)] == codes) | (first >> 1 == second >> 1)  # type: ignore[no-any-return]

    @cached_property
    def overlapping(self) -> list[list[int]]:
        """For each context, the others that it shares observations with."""
        bounds = np.searchsorted(self.overlaps, np.arange(len(self) + 1) * len(self)).tolist()
        others = (self.overlaps % len(self)).tolist()
        return [others[start:stop] for start, stop in pairwise(bounds)]


def leading_sign(rows: Steps) -> Ints:
    """The sign of the first entry in each row that is not 0."""
    return np.asarray(np.sign(rows[np.arange(len(rows)), (rows != 0).argmax(axis=1)]), np.intp)


def _contests(table: CellTable, expected: Floats) -> Ints:
    """Every two of each tableau's likeliest cells."""
    parts = [np.empty((0, 2), dtype=np.intp)]
    for cells in table.batch.by_size():
        if cells.shape[1] > MOST_CANDIDATES:
            likeliest = np.argsort(-expected[cells], axis=1, kind="stable")[:, :MOST_CANDIDATES]
            cells = np.take_along_axis(cells, likeliest, axis=1)
        parts.append(cells[:, np.transpose(np.triu_indices(cells.shape[1], 1))].reshape(-1, 2))
    return np.concatenate(parts)


def find_contexts(data: Tableaux) -> Contexts:
    """As stored, a context's first candidate has more violations of the first constraint that tells the two apart."""
    table = cell_table(data)
    # Single precision hides the rounding that the order of a sum leaves, so that ties break the same way each time.
    expected = smoothed_frequencies(table).astype(np.float32).astype(float)
    cells = _contests(table, expected)
    keys = table.keys[cells[:, 1]] - table.keys[cells[:, 0]]
    cells = np.where((keys > -keys)[:, None], cells[:, ::-1], cells)
    _, context = np.unique(np.minimum(keys, -keys), return_inverse=True)

    binary = table.binary[table.batch.tableau_of[cells[:, 0]]]
    order = np.lexsort((-expected[cells].sum(axis=1), ~binary, context))
    cells, context = cells[order], context[order]
    fresh = np.zeros(cells.size, dtype=bool)
    fresh[np.unique(context[:, None] * len(expected) + cells, return_index=True)[1]] = True
    alone = fresh.reshape(-1, 2).all(axis=1)
    cells, context = cells[alone], context[alone]

    own, rival = (np.bincount(context, expected[column]) for column in cells.T)
    attested = np.flatnonzero(np.bincount(context, table.frequencies[cells].sum(axis=1)))
    kept = attested[np.argsort(-(own + rival)[attested], kind="stable")][:MOST_CONTEXTS]
    rank = np.full(len(own), len(kept))
    rank[kept] = np.arange(len(kept))
    order = np.argsort(rank[context], kind="stable")[: np.count_nonzero(rank[context] < len(kept))]
    cells, context = cells[order], rank[context][order]

    first = cells[np.searchsorted(context, np.arange(len(kept)))]
    flip = leading_sign(table.steps[first[:, 0]] - table.steps[first[:, 1]]) < 0
    cells = np.where(flip[context, None], cells[:, ::-1], cells)
    own, rival = own[kept], rival[kept]
    support = 1 / (1 / (own + 0.5) + 1 / (rival + 0.5)) * (own + rival) / (own + rival + 1)
    return Contexts(table, cells, context, support, len(attested))
