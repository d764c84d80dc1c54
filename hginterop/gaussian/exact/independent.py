"""The chance that each of several independent unit normal variables is the largest.

    P(a) = ∫ φ(x - u_a) ∏ Φ(x - u_b) dx, over b ≠ a

The integrand is entire and log-concave, so the trapezoid rule converges faster than any power of its step (Trefethen
& Weideman 2014). One grid serves all the variables of a set. One whose mass lies off that grid, or is too narrow for
it, gets a grid of its own about its mode. The error in P is below 1e-10, and in ln P below 1e-5.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import erfcx, log_ndtr

from hginterop.data.arrays import Bools, Floats, Ints

ERROR, RELATIVE_ERROR = 1e-10, 1e-5
_LOG_ROOT = 0.5 * np.log(2 * np.pi)
_REACH, _DEEPEST = 7.0, 24.0
_CELLS = 2**17
_OWN_NODES = np.linspace(-6, 6, 17)


def hazard(x: Floats) -> Floats:
    """φ(x) / Φ(x)."""
    return np.asarray(np.sqrt(2 / np.pi) / erfcx(np.minimum(x, 30) / -np.sqrt(2)))


@dataclass(frozen=True, eq=False)
class Integrals:
    """Some variables' integrals. With z = x - u, `weights` is each one's integrand, scaled to a sum of 1."""

    sets: Ints
    members: Ints
    """Sets × targets."""
    good: Bools
    """Which targets this grid settles."""
    logs: Floats
    z: Floats
    """Sets × variables × nodes."""
    weights: Floats
    """Sets × targets × nodes."""

    @cached_property
    def _rates(self) -> Floats:
        return hazard(self.z)

    def _own(self, values: Floats) -> Floats:
        return values if self.members.shape[1] > 1 else values[np.arange(len(values))[:, None], self.members]

    def gradient(self, loadings: Floats) -> Floats:
        """∂ ln P / ∂w, sets × targets × K, where u = loadings @ w and `loadings` is sets × variables × K.

        With x - u_a held, each rival's Φ changes by its hazard times (loadings_a - loadings_b).
        """
        rates = self._rates
        pulls, along = self.weights @ rates.sum(axis=1)[..., None], self.weights @ (rates.mT @ loadings)
        gradient: Floats = pulls * self._own(loadings) - along
        return gradient

    def hessian(self, loadings: Floats, coefficients: Floats) -> Floats:
        """Σ coefficient · ∇² ln P: the variance over the nodes of the gradient, plus the mean second derivative."""
        rates, own = self._rates, self._own(loadings)
        bends = rates * (rates + self.z)
        total, along = rates.sum(axis=1), rates.mT @ loadings
        weights = self.weights * coefficients[..., None]
        at_nodes = weights.sum(axis=1)
        mixed = _outer(own, weights @ (bends.mT @ loadings - total[..., None] * along))
        squares = (
            (own, (weights @ (total**2 - bends.sum(axis=1))[..., None])[..., 0]),
            (along, at_nodes),
            (loadings, -(bends @ at_nodes[..., None])[..., 0]),
            (self.gradient(loadings), -coefficients),
        )
        return mixed + mixed.T + sum(_outer(rows * scale[..., None], rows) for rows, scale in squares)


def _outer(left: Floats, right: Floats) -> Floats:
    return left.reshape(-1, left.shape[-1]).T @ right.reshape(-1, left.shape[-1])


def integrals(means: Floats, wanted: Bools) -> Iterator[Integrals]:
    """Pieces that between them settle each `wanted` variable once. Both arrays are sets × variables."""
    size = means.shape[1]
    means = means - means.max(axis=1, keepdims=True)
    step = max(0.47 * size**-0.18, 0.12)
    # A loser's mode is at most half way down to it.
    depths = np.minimum(4 * np.ceil(np.where(wanted, -means / 2 - 1.5, 0).max(axis=1).clip(0) / 4), _DEEPEST)
    left = wanted.copy()
    for depth in sorted(set(depths.tolist())):
        nodes = np.arange(-_REACH - depth, _REACH + step, step)
        for sets in _chunks(np.flatnonzero(depths == depth), size * len(nodes)):
            z = nodes - means[sets, :, None]
            below = log_ndtr(z)
            logs, weights = _summed(below.sum(axis=1, keepdims=True) - below - 0.5 * z**2, step)
            good = wanted[sets] & (weights[..., 0] < 1e-8) & (weights.max(axis=2) < 0.45) & (logs > -2000)
            left[sets] &= ~good
            yield Integrals(sets, np.broadcast_to(np.arange(size), good.shape), good, logs, z, weights)
    sets, members = np.nonzero(left)
    for some in _chunks(np.arange(len(sets)), size * len(_OWN_NODES)):
        yield _about_modes(means, sets[some], members[some])


def _chunks(items: Ints, cells: int) -> Iterator[Ints]:
    count = max(_CELLS // cells, 1)
    return (items[start : start + count] for start in range(0, len(items), count))


def _summed(terms: Floats, step: Floats | float) -> tuple[Floats, Floats]:
    tops = terms.max(axis=2, keepdims=True)
    weights = np.exp(np.maximum(terms - tops, -300))
    totals = weights.sum(axis=2, keepdims=True)
    return (tops + np.log(totals * step))[..., 0] - _LOG_ROOT, weights / totals


def _about_modes(means: Floats, sets: Ints, members: Ints) -> Integrals:
    """Newton's method climbs to the mode from where it would be if each Φ's tail were exactly Gaussian."""
    index = np.arange(len(sets))
    leads = means[sets] - means[sets, members, None]
    mode = (np.cumsum(-np.sort(-leads, axis=1), axis=1) / np.arange(2, leads.shape[1] + 2)).max(axis=1)
    leads[index, members] = -1e3
    for _ in range(6):
        z = mode[:, None] - leads
        rates = hazard(z)
        bend = 1 + np.clip(rates * (rates + z), 0, 1).sum(axis=1)
        mode += (rates.sum(axis=1) - mode) / bend
    spread = bend[:, None] ** -0.5
    nodes = mode[:, None] + spread * _OWN_NODES
    z = nodes[:, None] - leads[..., None]
    terms = log_ndtr(z).sum(axis=1) - 0.5 * nodes**2
    logs, weights = _summed(terms[:, None], spread[..., None] * (_OWN_NODES[1] - _OWN_NODES[0]))
    return Integrals(sets, members[:, None], np.ones((len(sets), 1), bool), logs, z, weights)
