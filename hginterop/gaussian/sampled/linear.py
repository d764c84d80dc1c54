"""The contest in which the prices are the normal values themselves, for sets too intricate to integrate whole."""

import numpy as np

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.gaussian.exact.cones import Cones
from hginterop.gaussian.exact.hull import frames, vertices
from hginterop.gaussian.exact.polytopes import polytopes, walls
from hginterop.gaussian.precision import Reals
from hginterop.gaussian.sampled.contest import Contest, lowest
from hginterop.gaussian.sampled.sampling import Average, Draws, Integrand, average, normal_points
from hginterop.gaussian.sampled.tilting import cone_draws

_MOST_WALLS = 2e6
_PILOT = 13


class LinearContest(Contest):
    """The lowest costs @ values wins. Only a vertex of the rows' convex hull can."""

    def odds(self, values: Reals) -> Reals:
        sums = self.costs.astype(values.dtype) @ values
        return lowest(sums - sums.min(axis=0))

    def rivals(self) -> Bools:
        return vertices(self.costs)

    def _framed(self) -> tuple[Floats, Floats, Floats]:
        """The rows as points of full rank, the mean of the direction in which the highest wins, and the axes."""
        coordinates, axes, (rank,) = frames(-self.costs[None])
        return coordinates[0, :, :rank], axes[0, :rank] @ self.centre / self.scale, axes[0, :rank]

    def draws(self, rows: Ints) -> dict[int, Draws]:
        points, mean, axes = self._framed()
        idle = normal_points(len(self.centre), 10, 1).astype(float)
        idle -= axes.T @ (axes @ idle)
        found = zip(rows.tolist(), cone_draws(points, mean, rows), strict=True)
        return {row: Draws(axes.T @ z + idle[:, : len(logs)], logs) for row, (z, logs) in found}

    def mean_shares(self, tolerance: float) -> Average:
        """The likeliest rows' contest is integrated exactly. What the others take from it is sampled.

        That is small, so it needs few points. The remotest rows take less still, and are further levels with fewer
        points again (multilevel Monte Carlo; Giles 2015).
        """
        points, mean, _ = self._framed()
        heights = points @ mean
        heights -= heights.max()
        # A pilot with wider noise also ranks the rows that seldom win.
        z = normal_points(len(mean), _PILOT)
        plain, wide = (_wins(points, heights, spread * z) / z.shape[1] for spread in (1.0, 1.6))
        order = np.lexsort((-heights, -(plain + 0.01 * wide)))
        points, heights = points[order], heights[order]
        beyond = np.append(np.cumsum((plain + 0.01 * wide)[order][::-1])[::-1], 0.0)
        count = _leaders(beyond, len(mean), tolerance)
        shares, exact_error = np.zeros(len(points)), min(tolerance / 10, 1e-5)
        while (exact := _exact(points[:count], mean, exact_error)) is None:
            count -= 1
        shares[:count] = exact
        cuts = [count]
        for smaller in (20, 400):
            if cuts[-1] < (cut := int(np.argmax(beyond <= beyond[count] / smaller))) < 0.7 * len(points):
                cuts.append(cut)
        parts = np.array([1, 0.45, 0.35])[: len(cuts) * (count < len(points))]
        levels = zip(cuts, [*cuts[1:], len(points)], (parts / np.linalg.norm(parts)).tolist(), strict=False)
        variance = np.zeros(len(points))
        for kept, size, part in levels:
            taken = _taken(points[:size], heights[:size], kept)
            change, error = average(taken, len(mean), part * (tolerance - exact_error / 3), size)
            shares[:size] += change
            variance[:size] += error**2
        back = np.argsort(order)
        return Average(np.maximum(shares[back], 0), np.sqrt(variance[back] + exact_error**2))


def _wins(points: Floats, heights: Floats, z: Reals) -> Ints:
    lifted, parts = points.T.astype(np.float32), np.array_split(z.T, 1 + len(points) // 64)
    best = [(part @ lifted + np.maximum(heights, -1e30).astype(np.float32)).argmax(axis=1) for part in parts]
    return np.bincount(np.concatenate(best), minlength=len(points))


def _leaders(beyond: Floats, rank: int, tolerance: float) -> int:
    """The number of rows to integrate exactly that makes the least work in all. `beyond[k]` is the rest's share."""
    size, work = len(beyond) - 1, {}
    for count in range(2, size + 1):
        if (exact := walls(count, min(rank, count - 1))) > _MOST_WALLS:
            break
        sampled = (count < size) * max(beyond[count] * 1.5 / tolerance**2, 2**17)
        work[count] = 300 * exact + sampled * (rank + min(size, 64) / 2)
    return min(work, key=work.__getitem__)


def _exact(points: Floats, mean: Floats, accuracy: float) -> Floats | None:
    """The points' shares among themselves, or None if their hull was not found."""
    for part in polytopes(points, np.array([0, len(points)]), np.inf):
        if part.lattice.closed.all():
            chances = np.exp(Cones(part.lattice, part.axes @ mean, accuracy).logs)
            return np.bincount(part.vertex_rows, chances, len(points)).astype(float)
    return np.ones(1) if len(points) == 1 else None


def _taken(points: Floats, heights: Floats, kept: int) -> Integrand:
    """Each row's wins among all the rows, less its wins among the first `kept`, at each point and its opposite."""
    size, scale = len(points), np.abs(points).max()
    points, heights = (points - points[0]) / scale, np.maximum(heights / scale, -1e30)
    # Sobol points are most even along their first axes, so those are turned to where the likely rows differ most.
    leaning = points[: 2 * kept] / (1 + np.arange(len(points[: 2 * kept])))[:, None] ** 0.5
    slopes = (points @ np.linalg.eigh(-leaning.T @ leaning)[1]).astype(np.float32)
    levels = heights.astype(np.float32)[:, None]

    def taken(z: Reals) -> Reals:
        noise, changes = slopes @ z, np.zeros(size)
        for sums in (levels + noise, np.subtract(levels, noise, out=noise)):
            lost = sums.T[sums[kept:].max(axis=0) > sums[:kept].max(axis=0)]
            changes += np.bincount(lost.argmax(axis=1), minlength=size)
            changes -= np.bincount(lost[:, :kept].argmax(axis=1), minlength=size)
        return changes / 2

    return taken
