"""Separation: the candidates that ever larger weights would rule out at no cost, found exactly.

Where only differences of harmony matter, the likelihood never falls along a direction r just when r keeps within the
bounds, keeps the attested candidates of each tableau level, and lets no rival gain on them. Those directions are the
recession cone (Albert and Anderson 1984; Geyer 2009). A rival that falls behind along one of them has probability 0
in the limit. Without such rivals, the likelihood has a true maximum, and that is the limit's value.
"""

from functools import cached_property

import numpy as np

from hginterop.analysis.fit.bounds import Domain
from hginterop.analysis.fit.cones import ZERO, Cone, strictly_inside, unit_rows, within
from hginterop.analysis.fit.pool import Pool
from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.batch import Batch
from hginterop.data.grouping import distinct_rows, row_bytes
from hginterop.progress import task

VANISHED = 4e-7
"""The probability left to the vanishing candidates of a tableau. It rounds to 0 at six places."""
SHORTFALL = 1e-4
"""How far the log-likelihood at the reported weights may be from its limit."""


def first_rows(batch: Batch, chosen: Bools) -> Ints:
    """For each candidate, the first chosen row of its tableau. Every tableau must have one."""
    rows = np.flatnonzero(chosen)
    return rows[np.searchsorted(rows, batch.offsets[:-1])][batch.tableau_of]


def leads_over(pool: Pool, weights: Floats, rivals: Bools) -> Floats:
    """Each rival's violations, less those of the best attested candidate in its tableau."""
    batch = pool.batch
    penalties = np.where(pool.attested, batch.violations @ weights, np.inf)
    best = penalties == np.minimum.reduceat(penalties, batch.offsets[:-1])[batch.tableau_of]
    return (batch.violations - batch.violations[first_rows(batch, best)])[rivals]


def have_vanished(pool: Pool, logs: Floats, rivals: Bools) -> bool:
    """Whether the rivals, at these ln P, no longer count."""
    left = np.exp(logs) * rivals
    return bool(pool.batch.totals(left).max() <= VANISHED and left @ pool.totals <= SHORTFALL * pool.unit)


def walls(at_lower: Bools, at_upper: Bools) -> Floats:
    """Rows a with a·r ≥ 0 for the directions r that those bounds allow."""
    axes = np.eye(len(at_lower))
    return np.vstack([axes[at_lower], -axes[at_upper]])


class Separation:
    """The recession cone of a pool. Directions are in units of `pool.scale`, so that all constraints count alike."""

    def __init__(self, pool: Pool, domain: Domain) -> None:
        self.pool = pool
        marks = pool.batch.violations / pool.scale
        self.differences = marks - marks[first_rows(pool.batch, pool.attested)]
        """Each candidate's violations, less those of an attested one."""
        rivals, bounds = self.differences[~pool.attested], walls(np.isfinite(domain.lower), np.isfinite(domain.upper))
        level = np.vstack([self.differences[pool.attested], np.eye(len(pool.scale))[domain.held]])
        self.cone = Cone.of(level[level.any(axis=1)], np.vstack([rivals, bounds]))
        self.vanishing = np.zeros(len(marks), bool)
        """The candidates of the pool whose probability goes to 0."""
        self.vanishing[~pool.attested] = self.cone.strict[: len(rivals)]
        self.remaining = pool.without(self.vanishing)
        self._leads = distinct_rows(within(unit_rows(self.differences[self.vanishing]), self.cone.basis))
        self._walls = within(bounds, self.cone.basis)
        self._hopeless: dict[bytes, Bools] = {}

    @cached_property
    def unbounded(self) -> Ints:
        """1 for each weight that must rise without bound to reach the limit, -1 if it must fall, and otherwise 0."""
        signs = np.zeros(len(self.pool.scale), np.intp)
        if len(self._leads):
            for column in np.flatnonzero(np.abs(self.cone.inside) > ZERO):
                sign = np.sign(self.cone.inside[column])
                against = unit_rows(-sign * self.cone.basis[column : column + 1])
                if strictly_inside(self._leads, np.vstack([self._walls, against]))[0] is None:
                    signs[column] = sign
        return signs

    @cached_property
    def involved(self) -> Bools:
        """The weights that can move without bound, and that bear on a vanishing candidate."""
        moving = np.abs(self.cone.basis).max(axis=1, initial=0.0) > ZERO
        involved: Bools = moving & (np.abs(self.differences[self.vanishing]) > ZERO).any(axis=0)
        return involved

    def hopeless(self, batch: Batch) -> Bools:
        """The candidates of other tableaux whose probability goes to 0 however the limit is approached.

        A candidate escapes that if it is at least level with all its rivals along some direction that separates.
        """
        key = batch.violations.tobytes() + batch.offsets.tobytes()
        if key not in self._hopeless:
            self._hopeless[key] = self._search(batch) if len(self._leads) else np.zeros(len(batch.violations), bool)
        return self._hopeless[key]

    def _search(self, batch: Batch) -> Bools:
        marks = batch.differences() / self.pool.scale @ self.cone.basis

        def level_with_best(direction: Floats) -> Bools:
            penalties = marks @ direction
            return penalties <= np.minimum.reduceat(penalties, batch.offsets[:-1])[batch.tableau_of] + 1e-3 * ZERO

        escapes = level_with_best(self.cone.inside @ self.cone.basis)
        # The proof that a candidate is hopeless rests on a few rivals, and the same few recur throughout a file.
        proofs: dict[bytes, list[set[bytes]]] = {}
        with task("Checking the predictions", len(marks)) as advance:
            for row, tableau in enumerate(batch.tableau_of.tolist()):
                advance(1)
                if escapes[row]:
                    continue
                rivals = unit_rows(marks[batch.offsets[tableau] : batch.offsets[tableau + 1]] - marks[row])
                keys = row_bytes(rivals)
                own = set(keys.tolist())
                if any(proof <= own for key in own for proof in proofs.get(key, ())):
                    continue
                direction, shares = strictly_inside(self._leads, np.vstack([self._walls, rivals]))
                if direction is not None:
                    escapes |= level_with_best(direction)
                    escapes[row] = True
                elif used := keys[shares[-len(keys) :] > ZERO].tolist():
                    proofs.setdefault(used[0], []).append(set(used))
        return ~escapes
