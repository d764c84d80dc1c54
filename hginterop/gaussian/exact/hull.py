"""The span and the convex hull of sets of points, many sets at a time."""

from contextlib import suppress
from functools import cache
from itertools import combinations
from math import comb

import numpy as np

from hginterop.data.arrays import Bools, Floats, Ints

_FLAT = 1e-12
"""A set is flat in a direction in which it spreads less than this share of its width."""
_FEW_SUBSETS = 130


@cache
def generic(size: int) -> Floats:
    """Fixed numbers between 0.5 and 1.5, with no simple relation among them, for breaking ties."""
    return 0.5 + np.sqrt(np.arange(size) * np.pi + np.e) * 1e4 % 1


def frames(points: Floats) -> tuple[Floats, Floats, Ints]:
    """For sets × points × dimensions: coordinates about the centroid, their orthonormal axes as rows, and the ranks.

    This is Gram-Schmidt with pivoting, which on small sets is many times faster than a batched SVD.
    """
    count, size, width = points.shape
    rest, index = points - points.mean(axis=1, keepdims=True), np.arange(count)
    most = min(size - 1, width)
    coordinates, axes, ranks = np.zeros((count, size, most)), np.zeros((count, most, width)), np.zeros(count, np.intp)
    least = _FLAT**2 * np.einsum("spk,spk->sp", rest, rest).max(axis=1)
    for k in range(most):
        axis = rest[index, np.einsum("spk,spk->sp", rest, rest).argmax(axis=1)]
        square = np.einsum("sk,sk->s", axis, axis)
        if not (spreads := square > least).any():
            break
        axes[:, k] = axis = axis / np.sqrt(np.where(spreads, square, np.inf))[:, None]
        coordinates[..., k] = np.einsum("spk,sk->sp", rest, axis)
        rest -= coordinates[..., k, None] * axis[:, None]
        ranks += spreads
    return coordinates, axes, ranks


def facets(coordinates: Floats, jitter: float) -> Ints:
    """Simplices that tile each hull's boundary, as rows of indices into all the points together.

    The sets have full rank, and their centroids at 0. Moving each point along its own ray, by a share `jitter`,
    cuts a facet with more vertices into simplices, and none of those is flat. A set that Qhull fails on has none.
    """
    count, size, rank = coordinates.shape
    firsts = np.arange(count) * size
    if rank == 1:
        return np.concatenate([firsts + end(coordinates[..., 0], axis=1) for end in (np.argmin, np.argmax)])[:, None]
    if size == rank + 1:
        return np.asarray((firsts[:, None, None] + _subsets(size, rank)).reshape(-1, rank))
    scaled = coordinates / np.abs(coordinates).max(axis=1, keepdims=True)
    if comb(size, rank) > _FEW_SUBSETS:
        return np.concatenate([first + _qhull(points, jitter) for first, points in zip(firsts, scaled, strict=True)])
    moved = scaled * (1 + jitter * generic(size))[:, None]
    subsets = _subsets(size, rank)
    corners = moved[:, subsets]
    solid = np.abs(np.linalg.det(corners)) > 1e-11
    corners[~solid] = np.eye(rank)
    heights = np.linalg.solve(corners, np.ones(rank)) @ moved.mT
    heights[:, np.arange(len(subsets))[:, None], subsets] = 0
    sets, chosen = np.nonzero(solid & (heights.max(axis=2) < 1))
    return np.asarray(firsts[sets, None] + subsets[chosen])


@cache
def _subsets(size: int, rank: int) -> Ints:
    return np.array(list(combinations(range(size), rank)))


def _qhull(points: Floats, jitter: float) -> Ints:
    """Now and then the jitter happens to leave a facet flat to within rounding, so others are tried."""
    from scipy.spatial import ConvexHull, QhullError

    for attempt in range(4):
        moved = points * (1 + (1 + 3 * attempt) * jitter * np.roll(generic(len(points)), attempt))[:, None]
        with suppress(QhullError):
            simplices = ConvexHull(moved, qhull_options="Qt Q0 Pp").simplices.astype(np.intp)
            if (np.abs(np.linalg.det(points[simplices])) > 1e-13).all():
                return simplices
    return np.zeros((0, points.shape[1]), np.intp)


def vertices(points: Floats) -> Bools:
    """Which of some distinct points are vertices of their hull, in any number of dimensions (Clarkson 1994).

    Each point is tested against the vertices found so far. If it lies outside them, that shows the way to another.
    """
    from scipy.optimize import nnls

    coordinates, _, (rank,) = frames(points[None])
    if len(points) == rank + 1:
        return np.ones(len(points), bool)
    points = coordinates[0, :, :rank] / np.abs(coordinates[0, :, :rank]).max(axis=0)
    lifted, found = np.column_stack([points, np.ones(len(points))]), np.zeros(len(points), bool)
    lengths = np.einsum("pk,pk->p", points, points)

    def farthest(directions: Floats) -> Ints:
        """Among points that tie, the longest is a vertex."""
        heights = directions @ points.T
        tied = heights >= heights.max(axis=1, keepdims=True) - 1e-12 * np.abs(directions).sum(axis=1, keepdims=True)
        return np.asarray(np.where(tied, lengths, -1).argmax(axis=1))

    for directions in np.array_split(points @ np.linalg.inv(points.T @ points), 1 + len(points) ** 2 // 2**20):
        found[farthest(directions)] = True
    known = lifted[found].T
    for row in np.argsort(-lengths).tolist():
        while not found[row]:
            shares, distance = nnls(known, lifted[row], maxiter=100 * len(points))
            if distance < 1e-10:
                break
            beyond = int(farthest((lifted[row] - known @ shares)[None, :-1])[0])
            if found[beyond]:
                beyond = row
            found[beyond], known = True, np.column_stack([known, lifted[beyond]])
    return found
