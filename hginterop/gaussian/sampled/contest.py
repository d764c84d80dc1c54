"""A contest: rows of costs compete, under prices that are functions of independent normal values."""

from abc import ABC, abstractmethod
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.gaussian.precision import Reals
from hginterop.gaussian.sampled.sampling import Average, Draws, Integrand, average, normal_points

_PILOT = 12
_MANY_ROWS = 24


class Contest(ABC):
    """Row r of `costs` stands for `copies[r]` equal entrants. Column k has the value centre[k] + scale · z[k].

    A subclass says who wins at given values, in `odds`. The rest has defaults.
    """

    def __init__(self, costs: Floats, copies: Floats, centre: Floats, scale: float) -> None:
        self.costs = costs
        self.copies = copies
        self.centre = centre
        self.scale = scale

    @abstractmethod
    def odds(self, values: Reals) -> Reals:
        """Rows × points: the relative chance of one entrant of each row at each column of `values`.

        The largest at a point is 1. A point where all are 0 is a void trial, and is not counted.
        """

    def log_shares(self, values: Reals, rows: Ints) -> Reals:
        """The logarithm of the share of `rows[i]` at point i."""
        with np.errstate(divide="ignore"):
            return np.log(self.shares(values)[rows, np.arange(len(rows))])

    def witness(self, row: int) -> Floats | None:
        """Values at which the row has a share, or None if its probability is 0 wherever the centre lies."""
        return self.centre

    def draws(self, rows: Ints) -> dict[int, Draws] | None:
        """Weighted draws from where each of those rare rows wins, if there is a better way than a general search."""
        return None

    def rivals(self) -> Bools:
        """False for rows that are quickly seen to have no share and to affect no other's."""
        return np.ones(len(self.costs), dtype=bool)

    def among(self, rows: Bools) -> Self:
        """The contest of some rows alone."""
        smaller = copy(self)
        vars(smaller).pop("precision", None)
        smaller.costs, smaller.copies = self.costs[rows], self.copies[rows]
        return smaller

    @cached_property
    def precision(self) -> type[np.floating]:
        """Single precision is twice as fast, and is enough while the noise is not lost in the sums."""
        columns = np.abs(self.costs).max(axis=0)
        coarse = columns @ (np.abs(self.centre) / self.scale + 1) < 100 * columns[columns > 0].min(initial=np.inf)
        return np.float32 if coarse and 1e-9 < self.scale * columns.max() < 1e9 else np.float64

    def values(self, z: Reals) -> Reals:
        """The values at standard normal points (columns × points)."""
        values: Reals = np.multiply(z, self.scale, dtype=self.precision)
        values += self.centre.astype(self.precision)[:, None]
        return values

    def shares(self, values: Reals) -> Reals:
        """Rows × points: each row's chance of winning."""
        odds = self.odds(values)
        copies = self.copies.astype(odds.dtype)
        return odds * copies[:, None] / np.maximum(copies @ odds, 1)

    def totals(self, z: Reals) -> Reals:
        """Each row's shares, summed over standard normal points."""
        odds = self.odds(self.values(z))
        copies = self.copies.astype(odds.dtype)
        return copies * (odds @ np.reciprocal(np.maximum(copies @ odds, 1)))

    def mean_shares(self, tolerance: float) -> Average:
        """Each row's mean share. Override this where an exact form exists.

        Where few of many rows matter, those few are sampled closely, and the others' effect, which is small and so
        needs few points, is sampled apart (two-level Monte Carlo; Giles 2015).
        """
        size, dimensions = len(self.costs), len(self.centre)
        if size > _MANY_ROWS:
            rough = average(self.totals, dimensions, tolerance=1.0, width=size)
            order = np.argsort(rough.mean)
            leading = np.ones(size, dtype=bool)
            leading[order[:-1]] = np.cumsum(rough.mean[order[:-1]]) > 10 * tolerance
            if rough.error.max() <= tolerance:
                return rough
            if leading.sum() <= 0.6 * size:
                return self._in_two_levels(leading, tolerance)
        return self._sampled(tolerance)

    def exact_slopes(self, centre: Floats) -> tuple[Floats, Floats] | None:
        """Each row's mean share at another centre, and its gradient, if they can be had without sampling."""
        return None

    def _in_two_levels(self, leading: Bools, tolerance: float) -> Average:
        leaders = self.among(leading)

        def correction(z: Reals) -> Reals:
            totals = self.totals(z)
            totals[leading] -= leaders.totals(z)
            return totals

        mean, error = average(correction, len(self.centre), 0.6 * tolerance, len(leading))
        main = leaders._sampled(0.8 * tolerance)
        mean[leading] += main.mean
        error[leading] = np.hypot(error[leading], main.error)
        return Average(np.maximum(mean, 0), error)

    def _sampled(self, tolerance: float) -> Average:
        forms = [self._turned(axes) for axes in self.axes()]
        return average(forms, len(self.centre), tolerance, len(self.costs))

    def _turned(self, axes: Reals) -> Integrand:
        return lambda z: self.totals(axes @ z)

    def axes(self) -> list[Reals]:
        """Orthogonal matrices that put what matters most first, where Sobol points are most even.

        One turns to the principal axes of Cov(shares, z), which suits nearly linear prices. The other only
        reorders, which keeps a kink in one price along one axis.
        """
        z = normal_points(len(self.centre), _PILOT)
        shares = self.shares(self.values(z))
        slopes = (shares - shares.mean(axis=1, keepdims=True)) @ z.T
        moments = (slopes.T @ slopes).astype(np.float64)
        choices = np.linalg.eigh(-moments)[1], np.eye(len(moments))[:, np.argsort(-moments.diagonal())]
        return [axes.astype(np.float32) for axes in choices]


def lowest(sums: Reals) -> Reals:
    """1 for the least in each column and for any within rounding of it, else 0. The sums must not be negative."""
    least = sums.min(axis=0)
    least *= 1 + 8 * np.finfo(sums.dtype).eps
    return np.asarray(np.less_equal(sums, least, out=sums, casting="unsafe"))
