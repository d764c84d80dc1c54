"""MaxEnt: a candidate's probability is proportional to e to the power of its harmony."""

from collections.abc import Callable

import numpy as np

from hginterop.arrays import Floats
from hginterop.backend import Backend, Estimate, EstimatingBackend
from hginterop.batch import Batch
from hginterop.hookspecs import hookimpl


class MaxEnt(EstimatingBackend):
    """Gumbel noise on each candidate's harmony: P is proportional to exp(harmony)."""

    name = "maxent"
    title = "MaxEnt"
    uses_noise = False
    concave = differences_only = linear = True
    praat_strategy = "MaximumEntropy"

    def estimate(self, batch: Batch, weights: Floats) -> Estimate:
        harmony = -batch.differences() @ weights
        harmony -= np.maximum.reduceat(harmony, batch.offsets[:-1])[batch.tableau_of]
        logs = harmony - np.log(batch.totals(np.exp(harmony)))[batch.tableau_of]
        return Estimate(logs, np.full(len(logs), 1e-12), np.full(len(logs), 1e-12))


@hookimpl
def register_models(register: Callable[[type[Backend]], None]) -> None:
    register(MaxEnt)
