"""Who wins at given noisy values, when they are exponentiated, or chosen among by MaxEnt, or both."""

import numpy as np

from hginterop import Bools, Floats, Ints
from hginterop.gaussian import Contest, Reals, lowest, undominated, winning_prices

_NEGLIGIBLE = 60.0
"""Odds of e^-60 count for nothing in a sum, and smaller ones are slow to compute."""
_LARGEST_POWER = 600.0


class ExponentialContest(Contest):
    """The lowest costs @ exp(values) wins."""

    def odds(self, values: Reals) -> Reals:
        if np.ptp(self.centre) + 10 * self.scale < 60:
            prices = np.exp(np.maximum(values - float(self.centre.max()), -80))
        else:
            prices = _powers(values - values.max(axis=0))
        odds = lowest(self.costs.astype(prices.dtype) @ prices)
        # The rows differ, so a tie means that a large price has swamped the small ones that decide.
        if len(close := np.flatnonzero(odds.sum(axis=0) > 1)):
            prices = _powers(values[:, close] - values[:, close].max(axis=0))
            odds[:, close] = _gaps(self.costs, prices) == 0
        return odds

    def rivals(self) -> Bools:
        return undominated(self.costs)

    def witness(self, row: int) -> Floats | None:
        prices, _ = winning_prices(self.costs - self.costs[row])
        return None if prices is None else np.log(prices) + (self.centre - np.log(prices)).mean()


class SoftContest(Contest):
    """A row's odds are exp(-costs @ values)."""

    def gaps(self, values: Reals) -> Reals:
        """Rows × points: how far each row's sum is above the least."""
        sums = self.costs.astype(values.dtype) @ values
        sums -= sums.min(axis=0)
        return sums

    def odds(self, values: Reals) -> Reals:
        gaps = self.gaps(values)
        np.minimum(gaps, _NEGLIGIBLE, out=gaps)
        return np.exp(np.negative(gaps, out=gaps), out=gaps)

    def log_shares(self, values: Reals, rows: Ints) -> Reals:
        gaps = self.gaps(values)
        total = self.copies @ np.exp(-np.minimum(gaps, _NEGLIGIBLE))
        logs: Reals = np.log(self.copies[rows] / total) - gaps[rows, np.arange(len(rows))]
        return logs


class SoftExponentialContest(SoftContest):
    """A row's odds are exp(-costs @ exp(values))."""

    def gaps(self, values: Reals) -> Reals:
        large = values.max(axis=0) > (7 if values.dtype == np.float32 else 15)
        if large.all():
            return _gaps(self.costs, _powers(values))
        gaps = super().gaps(np.exp(np.clip(values, -_NEGLIGIBLE, 16)))
        if large.any():
            gaps[:, large] = np.minimum(_gaps(self.costs, _powers(values[:, large])), np.finfo(gaps.dtype).max / 2)
        return gaps

    def witness(self, row: int) -> Floats:
        """With all prices below 1 every row has a fair chance, whereas at large ones a loser's is e^-price."""
        return np.minimum(self.centre, 0.0)


def _powers(values: Reals) -> Floats:
    """exp(values), with any vast gaps among the values and 0 narrowed until nothing overflows or vanishes."""
    exponents = values.astype(float)
    if np.abs(exponents).max() > _LARGEST_POWER:
        ladder = np.vstack([exponents, np.zeros(values.shape[1])])
        order = np.argsort(ladder, axis=0)
        steps = np.diff(np.take_along_axis(ladder, order, axis=0), axis=0, prepend=ladder.min(axis=0, keepdims=True))
        np.put_along_axis(ladder, order, np.minimum(steps, _LARGEST_POWER / len(values)).cumsum(axis=0), axis=0)
        exponents = ladder[:-1] - ladder[-1]
    return np.asarray(np.exp(exponents))


def _gaps(costs: Floats, prices: Floats) -> Floats:
    """Rows × points: each sum less the least, even where the prices span hundreds of orders of magnitude.

    Costs are taken from the leader's before they are priced, so what the two share cancels exactly.
    """
    gaps = costs @ prices
    waiting = np.arange(prices.shape[1])
    # Each round settles at least the highest price on which the leader was wrong.
    for _ in range(len(prices) + 1):
        leaders = gaps[:, waiting].argmin(axis=0)
        for leader in np.flatnonzero(np.bincount(leaders)).tolist():
            points = waiting[leaders == leader]
            gaps[:, points] = (costs - costs[leader]) @ prices[:, points]
        if not len(waiting := waiting[gaps[:, waiting].min(axis=0) < 0]):
            break
    return np.maximum(gaps, 0)
