"""Weighted draws from convex cones far out in a normal distribution's tail.

Expectation propagation (Cunningham, Hennig & Lacoste-Julien 2011) fits a normal to the mass in each cone. A draw
then crosses the most binding walls in turn: each coordinate comes from that normal, with the wall's own factor
replaced by the true truncation. As with Botev's (2017) tilting, the weights stay even however far the cone is.
"""

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri_exp

from hginterop.data.arrays import Floats, Ints
from hginterop.gaussian.exact.independent import hazard
from hginterop.gaussian.sampled.sampling import Draws, normal_points
from hginterop.progress import task

_WALLS, _SWEEPS, _DAMPING = 64, 10, 0.5
_FARTHEST = 1000.0
"""Beyond this distance ln P is taken as -distance²/2, with no stated error."""


def cone_draws(points: Floats, mean: Floats, rows: Ints) -> list[Draws]:
    """For each row, draws of z for which that vertex is the highest of `points` in the direction mean + z."""
    exponent, found = 10 if len(rows) < 8 else 8, []
    step = 1 + 2**21 // (len(points) * 2**exponent)
    with task("Rare candidates", len(rows)) as advance:
        for start in range(0, len(rows), 64):
            some = rows[start : start + 64]
            walls, pushes = map(np.array, zip(*(_walls(points, mean, row) for row in some.tolist()), strict=True))
            nearest = np.einsum("rw,rwk->rk", pushes, walls)
            near = np.flatnonzero(np.linalg.norm(nearest, axis=1) < _FARTHEST)
            draws = [Draws(z[:, None], np.array([-0.5 * z @ z - 1])) for z in nearest]
            slack = np.maximum(np.einsum("rwk,rk->rw", walls, mean + nearest), 0)
            z, logs = _sampled(walls[near], slack[near], pushes[near], nearest[near], exponent)
            for first in range(0, len(near), step):
                part = slice(first, first + step)
                heights = points @ (z[part] + mean[:, None])
                hits = heights[np.arange(len(heights)), some[near[part]]] >= heights.max(axis=1)
                for index, own, weights, hit in zip(near[part], z[part], logs[part], hits, strict=True):
                    if (hit := hit & np.isfinite(weights)).any():
                        draws[index] = Draws(own[:, hit], weights[hit])
            found += draws
            advance(len(some))
    return found


def _walls(points: Floats, mean: Floats, row: int) -> tuple[Floats, Floats]:
    """The normals of the walls that matter most, and the push from each that takes the mean to the nearest point."""
    from scipy.optimize import nnls

    normals = points[row] - np.delete(points, row, axis=0)
    normals /= np.sqrt(np.einsum("wk,wk->w", normals, normals))[:, None]
    pushes = nnls(normals.T, -mean, maxiter=100 * len(points))[0]
    if len(normals) <= _WALLS:
        return normals, pushes
    shares = nnls(np.vstack([normals.T, np.ones(len(normals))]), np.eye(len(mean) + 1)[-1], maxiter=100 * len(points))[
        0
    ]
    inside = shares @ normals
    slack = normals @ (mean + pushes @ normals + 3 * inside / (np.linalg.norm(inside) + 1e-300))
    chosen = np.argpartition(np.where(pushes > 0, -np.inf, slack), _WALLS)[:_WALLS]
    return normals[chosen], pushes[chosen]


def _fitted(walls: Floats, slack: Floats, pushes: Floats, nearest: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Each wall's factor exp(pull·s - firmness·s²/2), and the mean and covariance of x = z - nearest under them."""
    firmness, pull = pushes**2, 2 * pushes
    for sweep in range(_SWEEPS + 1):
        covariance = np.linalg.inv(np.eye(walls.shape[2]) + (walls.mT * firmness[:, None]) @ walls)
        centre = np.einsum("rjk,rk->rj", covariance, np.einsum("rw,rwk->rk", pull, walls) - nearest)
        if sweep == _SWEEPS:
            break
        variance = np.einsum("rwk,rwk->rw", walls @ covariance, walls)
        precision = np.maximum(1 / variance - firmness, 1.0)
        natural, spread = np.einsum("rwk,rk->rw", walls, centre) / variance - pull, precision**-0.5
        t = np.maximum(natural * spread + slack / spread, -2 * _FARTHEST)
        rate = hazard(t)
        kept = np.where(t < -30, 1 / (t**2 + 6), np.clip(1 - rate * (rate + t), 1e-4, 1))
        moment = spread * (t + rate) - slack
        firmness += _DAMPING * (np.minimum(precision / kept - precision, 1e9) - firmness)
        pull += _DAMPING * (moment * precision / kept - natural - pull)
    return firmness, pull, centre, np.asarray(covariance)


def _sampled(walls: Floats, slack: Floats, pushes: Floats, nearest: Floats, exponent: int) -> tuple[Floats, Floats]:
    """Rows × dimensions × points, and their log weights."""
    firmness, pull, centre, covariance = _fitted(walls, slack, pushes, nearest)
    values, vectors = np.linalg.eigh(covariance)
    root = vectors * np.sqrt(values := np.maximum(values, 1e-14))[:, None]
    # Walls at infinity give the directions that no true wall faces.
    spare = np.zeros(centre.shape)
    walls = np.hstack([walls, spare[..., None] + np.eye(walls.shape[2])])
    slack, firmness, pull = (
        np.hstack([own, spare + far]) for own, far in ((slack, 1e6), (firmness + 1e-9, 0), (pull, 0))
    )
    index, rest = np.arange(len(walls)), walls @ root
    least = 1e-12 * np.einsum("rwk,rwk->rw", rest, rest)
    uniform = np.log(ndtr(normal_points(walls.shape[2], exponent).astype(float)))
    x = np.repeat(centre[..., None], 2**exponent, axis=2)
    logs = 0.5 * np.log(values).sum(axis=1, keepdims=True) - exponent * np.log(2)
    for u in uniform:
        squares = np.einsum("rwk,rwk->rw", rest, rest)
        wall = np.where(squares > least, squares * (firmness + 1e-12), -1).argmax(axis=1)
        size = np.sqrt(squares[index, wall, None])
        axis = rest[index, wall] / size
        rest -= (rest @ axis[..., None]) * axis[:, None]
        reached = (walls[index, wall, None] @ x)[:, 0]
        precision = np.maximum(1 - firmness[index, wall, None] * size**2, 0.01)
        peak = (firmness[index, wall, None] * reached - pull[index, wall, None]) * size / precision
        kept = log_ndtr((peak + (reached + slack[index, wall, None]) / size) * np.sqrt(precision))
        drawn = ndtri_exp(u + kept)
        x += (root @ axis[..., None]) * (peak - drawn / np.sqrt(precision))[:, None]
        logs = logs + kept + 0.5 * (drawn**2 - np.log(precision))
    x += nearest[..., None]
    return x, logs - 0.5 * np.einsum("rkp,rkp->rp", x, x)
