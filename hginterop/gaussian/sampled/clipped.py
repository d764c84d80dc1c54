"""The contest in which a price is its normal value, or a floor if the value is below that."""

import numpy as np

from hginterop.data.arrays import Bools, Floats
from hginterop.gaussian.dominance import row_sums, undominated, winning_prices
from hginterop.gaussian.precision import Reals
from hginterop.gaussian.sampled.contest import Contest, lowest


class ClippedContest(Contest):
    """The lowest costs @ max(floor, values) wins. Tied rows share the win, or with `skip` the trial is void.

    The entrants of one row always share its wins. The costs and the floor must not be negative.
    """

    def __init__(self, costs: Floats, copies: Floats, centre: Floats, scale: float, floor: float, skip: bool) -> None:
        super().__init__(costs, copies, centre, scale)
        self.floor = floor
        self.skip = skip

    def odds(self, values: Reals) -> Reals:
        odds = lowest(self.costs.astype(values.dtype) @ np.maximum(values, self.floor))
        if self.skip:
            odds *= odds.sum(axis=0) == 1
        return odds

    def rivals(self) -> Bools:
        return undominated(self.costs) if self.floor else super().rivals()

    def witness(self, row: int) -> Floats | None:
        clipped = np.minimum(self.centre, self.floor - 0.1 * self.scale)
        if not self.floor and not self.skip:
            return clipped
        differences = self.costs - self.costs[row]
        if ((differences <= 0).all(axis=1) & differences.any(axis=1)).any():
            return None
        if self.skip:
            prices, _ = winning_prices(differences)
            return None if prices is None else self.floor + prices * self.scale / prices.max()
        # With x = price/floor - 1, the row needs differences @ x + their sums ≥ 0. Where that holds only on a
        # boundary, it has a chance only if the columns that the boundary involves are all clipped.
        system = np.column_stack([differences, row_sums(differences)])
        free = np.ones(system.shape[1], dtype=bool)
        while free[-1]:
            prices, blamed = winning_prices(system[:, free])
            if prices is not None:
                clipped[free[:-1]] = self.floor * (1 + prices[:-1] / prices[-1])
                return clipped
            free[free] = ~blamed & blamed.any()
        return None
