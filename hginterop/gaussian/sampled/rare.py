"""Weighted draws from where a row of a contest seldom wins."""

import numpy as np

from hginterop.data.arrays import Floats, Ints
from hginterop.gaussian.sampled.contest import Contest
from hginterop.gaussian.sampled.sampling import Draws, normal_points

_CHAINS, _STEPS, _TRIES = 4, 24, 32
_SPREADS = np.array([1.0, 1.0, 1.0, 0.3])
_EFFORT = 20_000
"""The rows that are searched for, times the cost of a point, stay under this."""


def rare_draws(contest: Contest, rows: Ints) -> dict[int, Draws]:
    """Draws for each of `rows` that can win, by adaptive importance sampling (Bugallo et al. 2017).

    Four random searches climb from the row's witness towards its likeliest winning points. Normal clouds about these
    are moved to their weighted means, and sampled again. In a large contest only the first rows get this effort,
    and each of the rest has its witness as its one draw.
    """
    if len(rows) and (own := contest.draws(rows)) is not None:
        return own
    witnesses = {row: values for row in rows.tolist() if (values := contest.witness(row)) is not None}
    if not witnesses:
        return {}
    rows = np.array(list(witnesses))
    starts = (np.array(list(witnesses.values())) - contest.centre) / contest.scale
    parts = [slice(first, first + 512) for first in range(0, len(rows), 512)]
    heights = np.concatenate([_height(contest, rows[part], starts[part, None]) for part in parts])
    # Rounding can hide the win at a witness, but it is there.
    heights = np.where(np.isfinite(heights), heights, -0.5 * (starts**2).sum(axis=1, keepdims=True))
    found = {row: Draws(z[:, None], h - 1) for row, z, h in zip(witnesses, starts, heights, strict=True)}
    cost = len(contest.costs) + 4 * len(contest.centre)
    most, step = min(len(rows), 1 + _EFFORT // cost), 1 + 500 // cost
    for first in range(0, most, step):
        some = rows[first : first + step]
        centres = _climb(contest, some, starts[first : first + step])
        z, logs = _clouds(contest, some, centres, exponent=9, replicate=1)
        z, logs = _clouds(contest, some, _weighted_means(centres, z, logs), exponent=11, replicate=2)
        for row, points, weights in zip(some.tolist(), z, logs, strict=True):
            if (hits := np.isfinite(weights)).any():
                found[row] = Draws(points[hits].T, weights[hits])
    return found


def _height(contest: Contest, rows: Ints, z: Floats) -> Floats:
    """ln(share × density), but for a constant, at z of shape rows × ... × columns."""
    points = z.reshape(-1, z.shape[-1])
    values = (contest.centre + contest.scale * points).T
    logs = contest.log_shares(values, np.repeat(rows, len(points) // len(rows)))
    height: Floats = (logs - 0.5 * np.einsum("ij,ij->i", points, points)).reshape(z.shape[:-1])
    return height


def _climb(contest: Contest, rows: Ints, starts: Floats) -> Floats:
    """Rows × chains × columns. A move shrinks some coordinates, or shakes some by a step of any size."""
    rng = np.random.default_rng(0)
    shape = (_STEPS, _CHAINS, _TRIES, starts.shape[1])
    sizes = np.exp(rng.uniform(-4, 0, (*shape[:-1], 1)))
    chosen = rng.random(shape) < rng.uniform(1 / shape[-1], 1.2, sizes.shape)
    shakes = rng.normal(size=shape) * sizes * chosen * (np.arange(_TRIES) % 2)[:, None]
    keeps = 1 - np.minimum(3 * sizes, 1) * chosen * (np.arange(_TRIES) % 4 < 3)[:, None]
    keeps[:, :, 0] = 1
    z = np.repeat(starts[:, None, None], _CHAINS, axis=1)
    for keep, shake in zip(keeps, shakes, strict=True):
        tried = z * keep + shake * (1 + 0.3 * np.abs(z).max(axis=-1, keepdims=True))
        best = _height(contest, rows, tried).argmax(axis=-1)
        z = np.take_along_axis(tried, best[:, :, None, None], axis=2)
    return z[:, :, 0]


def _clouds(contest: Contest, rows: Ints, centres: Floats, exponent: int, replicate: int) -> tuple[Floats, Floats]:
    """Points from an even mixture of wide and narrow normals about the centres, and their log weights."""
    dimensions = centres.shape[-1]
    noise = normal_points(dimensions, exponent, replicate).T.reshape(_CHAINS, len(_SPREADS), -1, dimensions)
    z = (centres[:, :, None, None] + _SPREADS[:, None, None] * noise).reshape(len(rows), -1, dimensions)
    near, off = z - centres[:, :1], centres - centres[:, :1]
    squares = np.einsum("rpk,rpk->rp", near, near)[:, None] - 2 * off @ near.mT + (off**2).sum(axis=-1)[..., None]
    spreads, counts = (part[:, None, None, None] for part in np.unique(_SPREADS, return_counts=True))
    parts = np.log(counts / len(_SPREADS)) - dimensions * np.log(spreads) - squares / (2 * spreads**2)
    top = parts.max(axis=(0, 2))
    density = top + np.log(np.exp(np.maximum(parts - top[:, None], -50)).sum(axis=(0, 2)) / _CHAINS)
    return z, _height(contest, rows, z) - density - exponent * np.log(2)


def _weighted_means(centres: Floats, z: Floats, logs: Floats) -> Floats:
    """The weighted mean of each chain's cloud. Its old centre counts as one more draw, lest a few mislead it."""
    logs = logs.reshape(len(z), _CHAINS, 1, -1)
    weights = np.exp(logs - np.nan_to_num(logs.max(axis=-1, keepdims=True), neginf=0.0))
    sums = (weights @ z.reshape(len(z), _CHAINS, -1, z.shape[-1]))[:, :, 0]
    means: Floats = (centres + sums) / (1 + weights.sum(axis=-1))
    return means
