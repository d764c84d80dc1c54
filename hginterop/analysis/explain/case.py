"""One model at work on one tableau."""

from dataclasses import dataclass

import numpy as np

from hginterop.analysis.evaluate import evaluate
from hginterop.data.arrays import Floats
from hginterop.data.batch import Batch
from hginterop.data.scored import Scored
from hginterop.extending.models import Backend, Estimate

ROUNDING = 1e-9
UNSTATED_ERROR = 1e-4


@dataclass(frozen=True, eq=False)
class Case:
    backend: Backend
    scored: Scored

    @property
    def violations(self) -> Floats:
        """As the model sees them: a constraint that was left out has none."""
        return self.scored.data.batch_without(self.scored.left_out).violations

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.scored.log_probabilities, self.scored.error, self.scored.relative_error)

    def vary(self, violations: Floats) -> Estimate:
        """The same model and weights, on an altered tableau."""
        return evaluate(self.backend, Batch.of([violations]), self.scored.weights)


def slack(estimate: Estimate) -> Floats:
    """How far each probability may be off. A smaller difference is never remarked on."""
    if estimate.error is None:
        return np.full(len(estimate.log_probabilities), UNSTATED_ERROR)
    return estimate.error + ROUNDING


def log_slack(estimate: Estimate) -> Floats:
    """The same for each ln P."""
    if estimate.relative_error is not None:
        return estimate.relative_error + ROUNDING
    if estimate.error is None:
        return slack(estimate)
    with np.errstate(over="ignore", invalid="ignore"):
        return estimate.error * np.exp(-estimate.log_probabilities) + ROUNDING
