"""Calls a backend, and lets none of its numbers through unchecked."""

import numpy as np

from hginterop.data.arrays import Floats
from hginterop.data.batch import Batch
from hginterop.errors import PluginError
from hginterop.extending import registry
from hginterop.extending.models import Backend, Estimate

SUM_SLACK = 1e-6


def culprit(backend: Backend) -> str:
    return f'the model "{backend.name}" (from {type(backend).__module__})'


def evaluate(backend: Backend, batch: Batch, weights: Floats) -> Estimate:
    """The backend's checked estimate, with each distinct tableau computed once."""
    if backend.differences_only:
        batch = Batch(batch.differences(), batch.offsets)
    distinct, rows = batch.distinct()
    with registry.blaming(culprit(backend)):
        estimate = checked(backend, distinct, backend.estimate(distinct, weights.copy()))
    error, relative = (None if part is None else part[rows] for part in (estimate.error, estimate.relative_error))
    return Estimate(estimate.log_probabilities[rows], error, relative)


def checked(backend: Backend, batch: Batch, estimate: Estimate) -> Estimate:
    """The estimate as arrays, if it has the right shape, no NaN, and sums of 1 within its error."""

    def column(values: Floats, what: str) -> Floats:
        array = np.asarray(values, dtype=float)
        if array.shape != (len(batch.violations),):
            raise PluginError(
                f"{culprit(backend)} returned {what} of shape {array.shape}, for {len(batch.violations)} candidates"
            )
        if np.isnan(array).any():
            raise PluginError(f"{culprit(backend)} returned NaN among its {what}")
        return array

    logs = column(estimate.log_probabilities, "log-probabilities")
    error, relative = (None if e is None else column(e, "errors") for e in (estimate.error, estimate.relative_error))
    with np.errstate(over="ignore"):
        sums = batch.totals(np.exp(logs))
    slack = SUM_SLACK if error is None else SUM_SLACK + np.minimum(2 * batch.totals(error), 0.1)
    if (wrong := np.abs(sums - 1) > slack).any():
        raise PluginError(
            f"{culprit(backend)} returned probabilities that sum to {sums[wrong][0]:.7g} in a tableau, not 1. "
            "A model must return the natural logarithm of each candidate's probability."
        )
    return Estimate(np.minimum(logs, 0.0), error, relative)
