"""Candidates whose penalties are independent sums of clipped normal variables."""

import numpy as np
from scipy.special import log_ndtr, ndtr, roots_legendre

from hginterop import Floats
from hginterop.gaussian import Average, ClippedContest

_REACH = 6.5
_MOST_POINTS = 2**21


class CellContest(ClippedContest):
    """A clipped contest, with floor 0, in which each column is one row's own.

    Each row's distribution is a convolution, taken on a lattice. The results from two lattices are extrapolated to a
    step of 0.
    """

    def mean_shares(self, tolerance: float) -> Average:
        """The error is what the last halving of the step changed."""
        shares: list[Floats] = []
        while found := self._on_lattice(self.centre, 4 * 2 ** len(shares)):
            shares.append(found[0])
            if len(shares) > 2:
                best = _extrapolated(*shares[-2:])
                if (error := np.abs(best - _extrapolated(*shares[-3:-1])).max() + 1e-8) <= tolerance:
                    return Average(np.where(best > 1e-12, best, 0.0), np.full(len(best), error))
        return super().mean_shares(tolerance)

    def exact_slopes(self, centre: Floats) -> tuple[Floats, Floats] | None:
        coarse, fine = (self._on_lattice(centre, fineness) for fineness in (4, 8))
        if coarse and fine:
            return _extrapolated(coarse[0], fine[0]), _extrapolated(coarse[1], fine[1])
        return None

    def _on_lattice(self, centre: Floats, fineness: int) -> tuple[Floats, Floats] | None:
        """Each row's share and its gradient, with `fineness` points to the least standard deviation."""
        paid, u = self.costs > 0, centre / self.scale
        spreads = self.costs.max(axis=0)[:, None]
        step = spreads.min() / fineness
        size = 2 ** int(np.log2((self.costs @ (np.maximum(u, 0) + _REACH)).max() / step + len(u)) + 1)
        # A reward shows here as a cost to all the other rows, which are then not independent.
        if paid.sum() > len(u) or size * len(u) > _MOST_POINTS:
            return None
        # Second differences of E max(0, X - t) share each bit of mass between two points, and keep the mean.
        gaps = u[:, None] - step * np.arange(size + 1) / spreads
        rates = spreads * ndtr(gaps) / step
        excess = gaps * rates + spreads * np.exp(-0.5 * gaps**2) / (step * np.sqrt(2 * np.pi))
        cells = np.fft.rfft(np.diff(excess, 2, prepend=excess[:, :1] + 1))
        owners = paid.argmax(axis=0)
        masses = np.fft.irfft([cells[own].prod(axis=0) for own in paid])
        partners = [cells[paid[row] & (np.arange(len(u)) != k)].prod(axis=0) for k, row in enumerate(owners)]
        mass_slopes = np.fft.irfft(np.fft.rfft(np.diff(rates, 2, prepend=rates[:, :1])) * partners)
        atoms = np.exp(paid @ log_ndtr(-u))
        atom_slopes = -atoms[owners] * np.exp(-0.5 * u**2 - log_ndtr(-u)) / np.sqrt(2 * np.pi)
        # Among j others at exactly 0, a row's share is 1/(j + 1) = ∫ x^j dx over [0, 1]. Those x go first.
        points, sizes = roots_legendre(int(self.copies.sum()) // 2 + 1)

        def at_and_above(masses: Floats, atoms: Floats) -> tuple[Floats, Floats]:
            masses[:, 0] -= atoms
            beyond = np.hstack([atoms[:, None] * (points - 1) / 2, masses / 2 - masses.cumsum(axis=1) - atoms[:, None]])
            return np.hstack([atoms[:, None] * sizes / 2, masses]), beyond

        (at, above), (at_slopes, above_slopes) = at_and_above(masses, atoms), at_and_above(mass_slopes, atom_slopes)
        above = np.maximum(1 + above, 1e-30)
        others = self.copies[:, None] * np.exp(self.copies @ np.log(above) - np.log(above))
        slopes = np.where(paid, others @ at_slopes.T, (at * others) @ (above_slopes / above[owners]).T)
        return (at * others).sum(axis=1), slopes / self.scale


def _extrapolated(coarse: Floats, fine: Floats) -> Floats:
    return fine + (fine - coarse) / 3
