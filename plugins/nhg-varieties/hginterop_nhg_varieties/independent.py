"""Candidates whose penalties are independent normal variables, each with its own standard deviation."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import log_ndtr, roots_legendre

from hginterop import Batch, Estimate, Floats, Ints, Slope, progress

_REACH = 9.0
_GROWTH = 0.08
_CELLS = 500


def estimate(batch: Batch, weights: Floats, spreads: Floats) -> Estimate:
    """P(a) = ∫ f_a(x) ∏ P(b > x) dx, for penalties with means violations @ weights and those standard deviations.

    Only a candidate with no violation can have a spread of 0. It wins if all others are above 0. The integral is by
    Gauss-Legendre panels, and its error is the difference between rules of 6 and 9 points.
    """
    logs, relative = np.zeros((2, len(spreads)))
    with progress.task("Integrating", len(spreads)) as advance:
        for rows in _groups(batch):
            coarse, logs[rows] = (_integral(batch.violations[rows], weights, spreads[rows], n)[0] for n in (6, 9))
            relative[rows] = np.abs(logs[rows] - coarse) + 1e-11
            advance(rows.size)
    return Estimate(np.minimum(logs, 0), np.exp(logs) * np.minimum(relative, 1), relative)


def likelihood(batch: Batch, rows: Ints, spreads: Floats) -> Callable[[Floats], Slope]:
    def slope(weights: Floats) -> Slope:
        logs, gradient = np.zeros(len(spreads)), np.zeros(batch.violations.shape)
        for group in _groups(batch):
            group = group[np.isin(group, rows).any(axis=1)]
            if len(group):
                logs[group], gradient[group] = _integral(batch.violations[group], weights, spreads[group], 6)
        return Slope(logs[rows], gradient[rows])

    return slope


def _groups(batch: Batch) -> Iterator[Ints]:
    for rows in batch.by_size():
        yield from np.array_split(rows, min(len(rows), 1 + rows.size // _CELLS))


def _nodes(means: Floats, spreads: Floats, order: int) -> tuple[Floats, Floats]:
    """Points and their weights, tableaux × points.

    The winner is all but surely below a ceiling, and a candidate that matters has all its action within 18 of its
    standard deviations under that. So panels that widen in step with their distance from it resolve every scale.
    """
    noisy = spreads > 0
    ceiling = (means + _REACH * spreads).min(axis=1)
    low = np.minimum((means - _REACH * spreads).min(axis=1), ceiling - _REACH * spreads.max(axis=1) - 1e-300)
    high = np.where(noisy.all(axis=1), np.maximum(means.max(axis=1), ceiling), 0.0)
    # Against a sure 0, a far loser's mass hugs 0.
    finest = np.where(
        noisy, spreads**2 / np.maximum(spreads + means * ~noisy.all(axis=1, keepdims=True), 1e-300), np.inf
    )
    finest = np.where(noisy.any(axis=1), np.minimum(finest, np.where(noisy, spreads, np.inf)).min(axis=1), 1.0)
    unit = finest / np.sqrt(np.log(means.shape[1] + 1)) / _GROWTH
    ends = np.arcsinh((np.stack([low, high]) - ceiling) / unit)
    panels = int(np.ceil((ends[1] - ends[0]).max() / _GROWTH)) + 1
    edges = ceiling[:, None] + unit[:, None] * np.sinh(np.linspace(ends[0], ends[1], panels + 1, axis=1))
    points, sizes = roots_legendre(order)
    halves = np.diff(edges)[..., None] / 2
    x = edges[:, :-1, None] + halves * (points + 1)
    return x.reshape(len(means), -1), (halves * sizes).reshape(len(means), -1)


def _integral(violations: Floats, weights: Floats, spreads: Floats, order: int) -> tuple[Floats, Floats]:
    """ln P and its gradient, for tableaux of one size."""
    means, sure = violations @ weights, spreads == 0
    x, sizes = _nodes(means, spreads, order)
    # The last point, 0, serves the candidates with no spread.
    x = np.column_stack([x, np.zeros(len(x))])
    scales = np.where(sure, 1.0, spreads)[..., None]
    z = (x[:, None] - means[..., None]) / scales
    above = np.where(sure[..., None], 0.0, log_ndtr(-z))
    log_hazards = -0.5 * z**2 - np.log(scales * np.sqrt(2 * np.pi)) - above
    with np.errstate(divide="ignore"):
        terms = log_hazards + np.log(np.column_stack([sizes, np.zeros(len(x))]))[:, None]
        terms[sure] = -np.inf
        terms[..., -1] = np.where(sure, -np.log(np.maximum(sure.sum(axis=1, keepdims=True), 1)), -np.inf)
    terms += above.sum(axis=1, keepdims=True)
    tops = terms.max(axis=2, keepdims=True)
    chances = np.exp(terms - tops)
    totals = chances.sum(axis=2, keepdims=True)
    chances /= totals
    hazards = np.exp(log_hazards)
    own = (chances * (z / scales - hazards)).sum(axis=2, keepdims=True)
    return (tops + np.log(totals))[..., 0], chances @ (hazards.mT @ violations) + own * violations
