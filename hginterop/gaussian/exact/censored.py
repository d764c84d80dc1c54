"""Exactly, the chance that each row of costs is the lowest at prices max(0, u + z), with ties split evenly.

Given which prices are above 0, a row wins on the normal cone of its vertex in a polyhedron: the rows' hull, drawn out
along each of those axes. So its probability is a sum, over the sets of such prices, of what `Cones` computes. Most
sets reduce to the same few polyhedra, once dominated rows and then idle columns are dropped.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import log_ndtr

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.gaussian.exact.cones import Cones
from hginterop.gaussian.exact.independent import hazard
from hginterop.gaussian.exact.polytopes import polyhedra, walls
from hginterop.gaussian.threads import in_threads

_MOST_COLUMNS, _MOST_PAIRS = 10, 2**20
_WORTH_THREADS = 500
"""With fewer terms, starting threads costs more than it saves."""


@dataclass(frozen=True, eq=False)
class Cases:
    """One set of rows, split by which prices are above 0. A term is one row's win in one case."""

    size: int
    states: Floats
    """Cases × columns: 1 for a price that is above 0 but tells no live rows apart, and -1 for one that is clipped."""
    polyhedra: list[tuple[Floats, Ints]]
    """The costs of each, and its columns."""
    case: Ints
    row: Ints
    point: Ints
    """For each term, its row's place among all the polyhedra's, or -1 if it has no rival left."""
    ties: Ints

    @property
    def work(self) -> float:
        return sum(walls(len(costs) + len(columns), len(columns)) for costs, columns in self.polyhedra)

    @classmethod
    def of(cls, costs: Floats) -> "Cases | None":
        """None if there are too many cases."""
        used = np.flatnonzero(np.ptp(costs, axis=0))
        if len(used) > _MOST_COLUMNS or len(costs) ** 2 << len(used) > _MOST_PAIRS:
            return None
        own, bits, free = costs[:, used], 1 << np.arange(len(used)), np.arange(2 ** len(used))
        lower = ((own[:, None] < own) @ bits) & free[:, None, None]
        equal = (lower | lower.mT) == 0
        live = ~np.asarray(((lower == 0) & ~equal).any(axis=2))
        first = equal.argmax(axis=2)
        chief = live & (first == np.arange(len(own)))
        acting = np.bitwise_or.reduce(lower * (live[:, None] & live[..., None]), axis=(1, 2))
        starts, found, total = np.full(len(free), -1), [], 0
        known: dict[tuple[int, bytes], int] = {}
        for case in np.flatnonzero(acting).tolist():
            if (key := (int(acting[case]), chief[case].tobytes())) not in known:
                columns = used[bits & key[0] > 0]
                found.append((costs[chief[case]][:, columns], columns))
                known[key], total = total, total + len(found[-1][0])
            starts[case] = known[key]
        states = np.zeros((len(free), costs.shape[1]))
        states[:, used] = np.where(free[:, None] & bits, acting[:, None] & bits == 0, -1)
        cases, rows = np.nonzero(live)
        points = np.where(acting[cases], starts[cases] + np.cumsum(chief, axis=1)[cases, first[cases, rows]] - 1, -1)
        return cls(len(costs), states, found, cases, rows, points, equal.sum(axis=2)[cases, rows])


def _renumbered(indices: list[Ints], sizes: list[int]) -> Ints:
    """Indices into several arrays of those sizes, as indices into all the arrays end to end."""
    starts = np.cumsum([0, *sizes[:-1]])
    return np.concatenate([own + start for own, start in zip(indices, starts, strict=True)])


class Censored:
    """Many sets of rows, ready for any u. `sound` marks the rows of the sets whose polyhedra were all found."""

    def __init__(self, sets: Sequence[Cases]) -> None:
        counts = [sum(len(costs) for costs, _ in own.polyhedra) for own in sets]
        self.size, self.points, width = sum(own.size for own in sets), sum(counts), sets[0].states.shape[1]
        self.states = np.concatenate([own.states for own in sets])
        self.case = _renumbered([own.case for own in sets], [len(own.states) for own in sets])
        self.row = _renumbered([own.row for own in sets], [own.size for own in sets])
        points = [own.point for own in sets]
        # One more point, which always wins, serves the terms that have no rival.
        self.point = np.where(np.concatenate(points) < 0, self.points, _renumbered(points, counts))
        self.log_ties = np.log(np.concatenate([own.ties for own in sets]))
        alike, start = defaultdict(list), 0
        for costs, columns in (part for own in sets for part in own.polyhedra):
            alike[costs.shape].append((start + np.arange(len(costs)), costs, np.eye(width)[columns]))
            start += len(costs)
        self.parts = list(polyhedra([tuple(map(np.array, zip(*same, strict=True))) for same in alike.values()]))
        found = np.arange(self.points + 1) == self.points
        for part in self.parts:
            found[part.sound_rows[part.sound_rows >= 0]] = True
        owners = np.repeat(np.arange(len(sets)), [own.size for own in sets])
        self.sound: Bools = np.bincount(owners[self.row], ~found[self.point], len(sets))[owners] == 0


class CensoredChances:
    """`logs` has ln P of each row."""

    def __init__(self, prepared: Censored, u: Floats, accuracy: float, smooth: bool = False) -> None:
        self._prepared, self._u = prepared, u
        apply = in_threads if len(prepared.row) > _WORTH_THREADS else map
        self._cones = list(apply(lambda part: Cones(part.lattice, part.axes @ u, accuracy, smooth), prepared.parts))
        logs, relative = np.append(np.full(prepared.points, -np.inf), 0.0), np.zeros(prepared.points + 1)
        for part, cones in zip(prepared.parts, self._cones, strict=True):
            logs[part.vertex_rows], relative[part.vertex_rows] = cones.logs, cones.relative_error
        self._above, self._clipped = np.maximum(prepared.states, 0), np.maximum(-prepared.states, 0)
        outside = self._above @ log_ndtr(u) + self._clipped @ log_ndtr(-u)
        terms = outside[prepared.case] + logs[prepared.point] - prepared.log_ties
        tops = np.full(prepared.size, -np.inf)
        np.maximum.at(tops, prepared.row, terms)
        scaled = np.exp(terms - tops[prepared.row])
        totals = np.bincount(prepared.row, scaled, prepared.size)
        self.logs, self._shares = tops + np.log(totals), scaled / totals[prepared.row]
        errors = self._shares * np.minimum(relative, 1e3)[prepared.point]
        self.relative_error = np.bincount(prepared.row, errors, prepared.size) + 1e-12 * (1 - self.logs)

    @cached_property
    def _slopes(self) -> Floats:
        prepared, u = self._prepared, self._u
        inside = np.zeros((prepared.points + 1, len(u)))
        for part, cones in zip(prepared.parts, self._cones, strict=True):
            inside[part.vertex_rows] = cones.gradient(part.axes)
        slopes: Floats = (self._above * hazard(u) - self._clipped * hazard(-u))[prepared.case] + inside[prepared.point]
        return slopes

    @cached_property
    def gradient(self) -> Floats:
        row, size = self._prepared.row, self._prepared.size
        sums = [np.bincount(row, self._shares * column, size) for column in self._slopes.T]
        return np.column_stack(sums).astype(float)

    def hessian(self, coefficients: Floats) -> Floats:
        """Σ coefficient · ∇² ln P. For a sum of terms, that is their mean Hessian plus their gradients' covariance."""
        prepared, weights = self._prepared, coefficients[self._prepared.row] * self._shares
        centred = self._slopes - self.gradient[prepared.row]
        by_case = np.bincount(prepared.case, weights, len(prepared.states))
        total: Floats = (centred.T * weights) @ centred
        for states, u in ((self._above, self._u), (self._clipped, -self._u)):
            total -= np.diag(by_case @ states * hazard(u) * (hazard(u) + u))
        by_point = np.bincount(prepared.point, weights, prepared.points + 1).astype(float)
        for part, cones in zip(prepared.parts, self._cones, strict=True):
            total += cones.hessian(by_point[part.vertex_rows], part.axes)
        return total
