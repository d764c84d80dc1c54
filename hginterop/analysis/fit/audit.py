"""Checks that a backend's fast routes told a fit the truth."""

import numpy as np

from hginterop.analysis.evaluate import culprit
from hginterop.analysis.fit.objective import Likelihood
from hginterop.analysis.fit.optimum import Optimum
from hginterop.errors import PluginError
from hginterop.extending import registry


def audit(optimum: Optimum, log_likelihood: float, error: float) -> None:
    """The optimiser's maximum must be the log-likelihood of the probabilities that are reported.

    `error` bounds the numerical error of the latter, and is NaN if the backend states none.
    """
    backend, pool, weights, prior = optimum.backend, optimum.pool, optimum.weights, optimum.domain.prior
    believed = optimum.peak.value + 0.5 * float(prior.precision @ (weights - prior.mean) ** 2)
    slack = 0.05 * pool.unit + 10 * np.nan_to_num(error, posinf=np.inf) + 1e-3 * abs(believed)
    if not abs(log_likelihood - believed) <= slack:
        raise PluginError(
            f"{culprit(backend)} contradicts itself: its fit reached a log-likelihood of {believed:.2f}, but its "
            f"probabilities at those weights give {log_likelihood:.2f}. Check what it declares with hginterop.testing."
        )
    if not len(pool.batch):
        return
    with registry.blaming(culprit(backend)):
        if backend.likelihood(pool.batch, np.flatnonzero(pool.counts)[:1], weights.copy()) is not None:
            return
        if backend.gradient(pool.batch, weights.copy()) is None:
            return
    # A wrong gradient vanishes in the wrong place, and nothing else would show it.
    surface = Likelihood(backend, pool)
    logs, direction = surface.logs(weights), np.cos(1 + np.arange(len(weights))) / surface.scale
    stated, measured = surface.slopes(weights, logs) @ direction, surface.along(weights, direction, logs)
    if np.exp(logs) @ np.abs(stated - measured) > 0.02 * np.exp(logs) @ np.abs(measured) + 1e-4 * len(pool.batch):
        raise PluginError(f"{culprit(backend)} returned a gradient that does not match its probabilities")
