"""Strict domination at sampled ranking values, for tableaux too intricate to integrate."""

import numpy as np

from hginterop import Bools, Floats
from hginterop.gaussian import Contest, Reals, undominated


class RankingContest(Contest):
    """Going down the values, each column keeps those of the surviving rows that have its least cost."""

    def odds(self, values: Reals) -> Reals:
        marks = np.array([np.unique(column, return_inverse=True)[1] for column in self.costs.T])
        marks = marks.astype(np.min_scalar_type(marks.max() + 1)).T
        out = np.zeros((len(marks), values.shape[1]), dtype=marks.dtype)
        for columns in np.argsort(-values, axis=0):
            out |= marks.take(columns, axis=1)
            # An eliminated row has all its bits set, so it is never the least again.
            out = -(out > out.min(axis=0)).astype(marks.dtype)
        return np.asarray((out == 0).astype(np.float32))

    def rivals(self) -> Bools:
        return undominated(self.costs)

    def witness(self, row: int) -> Floats | None:
        """By recursive constraint demotion (Tesar & Smolensky 2000), keeping the values' own order where it can."""
        differences = np.delete(self.costs - self.costs[row], row, axis=0)
        values, unranked = self.centre.copy(), np.ones(len(self.centre), dtype=bool)
        while len(differences):
            ready = unranked & (differences >= 0).all(axis=0) & differences.any(axis=0)
            if not ready.any():
                return None
            column = np.flatnonzero(ready)[self.centre[ready].argmax()]
            unranked[column] = False
            differences = differences[differences[:, column] == 0]
            values[unranked] = np.minimum(values[unranked], values[column] - 0.1 * self.scale)
        return values
