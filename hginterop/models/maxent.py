"""MaxEnt: a candidate's probability is proportional to e to the power of its harmony."""

from collections.abc import Callable

import numpy as np

from hginterop.data.arrays import Floats, Ints
from hginterop.data.batch import Batch
from hginterop.extending.hooks import hookimpl
from hginterop.extending.models import Backend, Estimate, EstimatingBackend, Slope, Working
from hginterop.models.bases.differences import rounding

ERROR = 1e-12


class MaxEnt(EstimatingBackend):
    """Gumbel noise on each candidate's harmony: P is proportional to exp(harmony)."""

    name = "maxent"
    title = "MaxEnt"
    uses_noise = False
    concave = differences_only = linear = closed_form = True
    praat_strategy = "MaximumEntropy"

    def estimate(self, batch: Batch, weights: Floats) -> Estimate:
        marks = batch.differences()
        logs = _softmax(batch, marks @ -weights)
        error = ERROR + rounding(batch, marks, weights)
        return Estimate(logs, error, error - 1e-14 * logs)

    def likelihood(self, batch: Batch, rows: Ints, near: Floats) -> Callable[[Floats], Slope]:
        """The gradient is the expected violations less the candidate's, and the Hessian minus their covariance."""
        marks, owners = batch.differences(), batch.tableau_of[rows]
        own = marks[rows]

        def slope(weights: Floats) -> Slope:
            logs = _softmax(batch, marks @ -weights)
            shared = np.exp(logs)[:, None] * marks
            expected = batch.totals(shared)

            def hessian(coefficients: Floats) -> Floats:
                totals = np.bincount(owners, coefficients, len(batch))
                return (expected.T * totals) @ expected - (shared.T * totals[batch.tableau_of]) @ marks

            return Slope(logs[rows], expected.take(owners, axis=0) - own, hessian)

        return slope

    def explain(self, violations: Floats, weights: Floats, candidate: int) -> list[Working]:
        leads = np.delete(violations - violations[candidate], candidate, axis=0) @ weights
        odds = np.exp(np.minimum(-leads, 700))
        return [
            Working("rival_odds", "The rival's odds against it, e^-(harmony difference)", odds),
            Working("denominator", "1 plus those odds, which is 1/P", float(1 + odds.sum())),
        ]


def _softmax(batch: Batch, harmony: Floats) -> Floats:
    harmony -= np.maximum.reduceat(harmony, batch.offsets[:-1])[batch.tableau_of]
    return harmony - np.log(batch.totals(np.exp(harmony)))[batch.tableau_of]


@hookimpl
def register_models(register: Callable[[type[Backend]], None]) -> None:
    register(MaxEnt)
