"""The Gaussian measure of every normal cone of a polytope, by a recursion over its faces.

Let Q_F(t) be the chance that a face F is highest, given that its vertices tie, in the direction y ~ N(tμ, I). By the
divergence theorem it changes only through the walls of F's cone (compare Ruben 1960; Koyama & Takemura 2015):

    dQ_F/dt = Σ m · φ(t·m) · Q_G(t)

over F's parents G, where m is the signed distance from μ to that wall's plane. At t = ∞ each Q is 0 or 1. So one
integral for each face, from the facets down, gives every vertex's probability at t = 1, and the walls give its
derivatives. Nothing here needs a covariance of full rank, and a face is computed once for all its vertices.

The integrals are Gauss-Legendre collocation in ln(t² - 1 + δ). Each Q is kept divided by exp(-d²/2), where d is the
distance from μ to its cone, so far tails keep their relative accuracy. The number of nodes follows from the accuracy
asked and the range of the distances.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.polynomial import legendre
from scipy.special import erfcx

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.gaussian.exact.faces import Lattice, Level
from hginterop.gaussian.exact.hull import generic
from hginterop.gaussian.precision import Reals

SINGLE = 1e-5
"""At this accuracy or a coarser one, single precision is enough."""
_PASS = 30_000
"""The fixed cost of integrating a group of sets, in walls × nodes."""
_ROOT = np.sqrt(2 * np.pi)
_NODES = np.array([0, 7, 11, 15, 19, 27, 39, 63, 95, 127, 191, 255, 383])


@dataclass(frozen=True, eq=False)
class _Walls:
    """A level as seen from the mean."""

    level: Level
    distance: Floats
    density: Floats
    """φ(m) times the parent's scale, over the face's."""
    open: Bools
    """Whether the parent's Q tends to 1."""
    holds: Bools
    """Whether the face's Q tends to 1."""


class Cones:
    """`logs` has ln P of each vertex in the lattice, for directions about `means` (sets × rank).

    Where walls meet at the mean, the recursion would divide rounding errors by each other. So the mean is nudged off
    them, and the gradient then takes ln P back. A `smooth` result has a smaller nudge, to match its derivatives.
    """

    def __init__(self, lattice: Lattice, means: Floats, accuracy: float, smooth: bool = False) -> None:
        self.lattice, self._sets = lattice, lattice.levels[-1].sets
        nudge = generic(means.shape[1]) / np.linalg.norm(generic(means.shape[1]))
        nudge *= 1e-7 if smooth else (0.4 * accuracy) ** 0.5
        self._walls, gaps, corners, rounding = _distances(lattice, means, nudge)
        scales = np.where(self._walls[-1].holds, 0.0, -gaps / 2)
        farthest = np.zeros(len(means))
        np.maximum.at(farthest, self._sets, -scales)
        self._values = _integrated(self._walls, farthest, corners, accuracy)
        values = self._values[-1]
        sizes = self._walls[-1].level.fold(np.add, np.abs(self._flows(-1)) / (1 + np.abs(self._walls[-1].distance)))
        with np.errstate(divide="ignore", invalid="ignore"):
            self.logs = np.where(lattice.true, scales + np.log(np.where(values > 0, values, accuracy)), -np.inf)
            relative = np.where(values > 0, accuracy**0.5 * (1 + sizes / values) - 1e-14 * scales, np.inf)
        self.logs -= self._gradient @ nudge
        # Cones that were badly conditioned show it by not summing to 1.
        excess = np.abs(np.bincount(self._sets, np.exp(self.logs), len(means)) - 1)
        slip = (rounding + np.where(excess > accuracy, 4 * excess, 0))[self._sets]
        self.relative_error = np.where(lattice.true, relative + slip, 0.0)
        self.error = np.where(lattice.true, np.minimum(accuracy + slip, 1.0), 0.0)

    def _flows(self, depth: int) -> Floats:
        """φ(m) · Q of the parent, for each wall of a level."""
        walls = self._walls[depth]
        return walls.density * (self._values[depth - 1][walls.level.parent] if -depth < len(self._walls) else 1.0)

    def _slopes(self, depth: int) -> Floats:
        return self._walls[depth].level.fold(np.add, self.lattice.normals[depth] * self._flows(depth)[:, None])

    @cached_property
    def _gradient(self) -> Floats:
        return (
            self._slopes(-1) / np.where(self.lattice.true & (self._values[-1] > 0), self._values[-1], np.inf)[:, None]
        )

    def gradient(self, axes: Floats) -> Floats:
        """∇ ln P of each vertex in w, where each set's mean is `axes[set] @ w`."""
        gradient: Floats = np.einsum("vr,vrk->vk", self._gradient, axes[self._sets])
        return gradient

    def hessian(self, coefficients: Floats, axes: Floats) -> Floats:
        """Σ coefficient · ∇² ln P in w."""
        walls, values = self._walls[-1], self._values[-1]
        used = np.flatnonzero(coefficients[walls.level.face])
        faces, normals = walls.level.face[used], self.lattice.normals[-1][used]
        changes = -(walls.distance * self._flows(-1))[used, None] * normals
        if len(self._walls) > 1:
            changes += walls.density[used, None] * self._slopes(-2)[walls.level.parent[used]]
        changes *= (coefficients / np.where(values > 0, values, np.inf))[faces, None]
        turned = np.stack([normals, changes], axis=1) @ axes[self._sets[faces]]
        slopes = self.gradient(axes)
        total: Floats = turned[:, 0].T @ turned[:, 1] - (slopes.T * coefficients) @ slopes
        return total


def _distances(lattice: Lattice, means: Floats, nudge: Floats) -> tuple[list[_Walls], Floats, Floats, Floats]:
    """The walls; each vertex's squared distance to its cone's boundary; and for each set, the least squared distance
    to where two walls meet, and the error that rounding the means may cause."""
    noise = 2e-15 * np.abs(means).sum(axis=1)
    all_walls, corners, rounding = [], np.full(len(means), np.inf), np.zeros(len(means))
    holds, gaps = np.ones(1, bool), np.full(1, np.inf)
    for level, normals in zip(lattice.levels, lattice.normals, strict=True):
        sets = level.sets[level.face]
        distance = normals @ means[0] if len(means) == 1 else np.einsum("wk,wk->w", normals, means.take(sets, axis=0))
        # A tie must stay one, so that the nudge breaks it the same way at every wall.
        distance[np.abs(distance) < 4 * noise[sets]] = 0
        if noise.max() > 1e-12:
            close = sets[np.abs(distance) < 10]
            rounding[close] = noise[close]
        distance += normals @ nudge
        squares, opens, beyond = distance**2, holds[level.parent], gaps[level.parent]
        np.minimum.at(corners, sets, squares + beyond)
        squares += np.where(opens, 0.0, beyond)
        gaps, holds = level.fold(np.minimum, squares.copy()), level.fold(np.minimum, distance.copy()) > 0
        density = np.exp(np.maximum((np.where(holds, 0.0, gaps)[level.face] - squares) / 2, -700)) / _ROOT
        all_walls.append(_Walls(level, distance, density, opens, holds))
    return all_walls, gaps, corners, rounding


def _integrated(all_walls: list[_Walls], farthest: Floats, corners: Floats, accuracy: float) -> list[Floats]:
    """Each level's scaled Q at t = 1. Sets that need the same number of nodes go together."""
    digits = -np.log(accuracy)
    # Past s = t² - 1 = `ends` no two walls act together, and each one's own integral is a normal tail.
    ends = (2 * digits + 4) / np.maximum(corners, 1e-32)
    offsets = np.clip(4 / (farthest + 1e-9), 1e-9, 1.0)
    spans = np.log1p(ends / offsets)
    needed = np.where(ends > 0, digits * (0.3 + 0.155 * spans), 0)
    counts = _NODES[np.minimum(np.searchsorted(_NODES, needed), len(_NODES) - 1)]
    values = [np.empty(len(walls.holds)) for walls in all_walls[-3:]]
    distinct, each = sorted(set(counts.tolist())), sum(len(walls.distance) for walls in all_walls) / len(counts)
    for count, more in zip(distinct, [*distinct[1:], np.inf], strict=True):
        chosen = counts == count
        # A pass of its own costs more than a few spare nodes do.
        if count and chosen.sum() * each * (more - count) < _PASS:
            counts[chosen] = more
            continue
        nodes, matrix = _collocation(count)
        grid = offsets[chosen, None] * np.expm1(spans[chosen, None] * nodes)
        steps = spans[chosen, None] * (grid + offsets[chosen, None]) / (2 * np.sqrt(1 + grid))
        kind = np.float32 if accuracy >= SINGLE and grid.max() < 1e25 and farthest[chosen].max() < 1e9 else np.float64
        grid, steps, matrix, end = grid.astype(kind), steps.astype(kind), matrix.astype(kind), ends[chosen]
        above: Reals = np.ones((1, count + 1), kind)
        faces = np.zeros(1, np.intp)
        for depth, walls in enumerate(all_walls, -len(all_walls)):
            places: Ints | slice
            if chosen.all():
                level, places = walls.level, slice(None)
            else:
                level, faces, kept = walls.level.among(chosen, faces)
                parts = (walls.distance[kept], walls.density[kept], walls.open[kept], walls.holds[faces])
                walls, places = _Walls(level, *parts), faces
            if not count:
                above = np.zeros((len(level.sets), 1))
            elif depth == -1 and len(all_walls) > 1:
                above = _last(walls, grid, above, steps * matrix[:, 0])
            else:
                terms = _decay(grid, level.sets[level.face], walls.distance)
                if depth > -len(all_walls):
                    terms *= above.take(level.parent, axis=0)
                terms *= _strength(walls).astype(terms.dtype)[:, None]
                sums = level.fold(np.add, terms)
                sums *= steps.take(level.sets, axis=0)
                above = sums @ matrix
            above += _at_end(walls, end)[:, None]
            if depth >= -3:
                values[depth][places] = above[:, 0]
    return values


def _decay(grid: Reals, sets: Ints, distance: Floats) -> Reals:
    terms = grid.take(sets, axis=0)
    terms *= np.maximum(-0.5 * distance**2, -1e12).astype(grid.dtype)[:, None]
    return np.asarray(np.exp(np.maximum(terms, -60, out=terms), out=terms))


def _strength(walls: _Walls) -> Floats:
    return walls.distance * np.where(walls.density > 1e-18, walls.density, 0)


def _last(walls: _Walls, grid: Reals, above: Reals, weights: Reals) -> Floats:
    """The vertices' integrals, which are wanted only at t = 1. The two ends of an edge share one."""
    level, sets, distance = walls.level, np.zeros(len(above), np.intp), np.zeros(len(above))
    sets[level.parent], distance[level.parent] = level.sets[level.face], walls.distance
    integrals = np.einsum("en,en,en->e", _decay(grid, sets, distance), above, weights.take(sets, axis=0))
    return np.asarray(level.fold(np.add, _strength(walls) * integrals[level.parent])[:, None])


def _at_end(walls: _Walls, ends: Floats) -> Floats:
    faces, distance = walls.level.face[walls.open], walls.distance[walls.open]
    end = ends[walls.level.sets[faces]]
    tails = erfcx(np.abs(distance) * np.sqrt((1 + end) / 2)) * np.exp(-0.5 * distance**2 * end)
    tails *= np.copysign(walls.density[walls.open], distance) * (_ROOT / 2)
    return np.asarray(walls.holds.astype(float) - np.bincount(faces, tails, len(walls.holds)))


@cache
def _collocation(count: int) -> tuple[Floats, Floats]:
    """0 and the Gauss nodes in [0, 1], and the matrix from values there to minus the integral from each up to 1."""
    matrix = np.zeros((count + 1, count + 1))
    if not count:
        return np.zeros(1), matrix
    nodes, weights = legendre.leggauss(count)
    series = legendre.legvander(nodes, count - 1).T * weights * (np.arange(count) + 0.5)[:, None]
    points = np.append(-1, nodes)
    matrix[1:] = (legendre.legvander(points, count) @ legendre.legint(series, lbnd=1)).T / 2
    return (points + 1) / 2, matrix
