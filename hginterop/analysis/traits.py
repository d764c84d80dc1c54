"""What kind of model a backend is, found from what it returns rather than from its name."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from hginterop.analysis.evaluate import culprit, evaluate
from hginterop.analysis.scales import LOGIT, SCALES, Scale
from hginterop.data.arrays import Floats
from hginterop.data.batch import Batch
from hginterop.errors import HGInteropError, PluginError
from hginterop.extending import registry
from hginterop.extending.models import Backend, Working

PROBES = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, -1, 0], [-1, 1, 1], [1, -2, 1], [0, 1, -1]], dtype=float)
"""Violation differences. The first three give each constraint's effect, from which uniformity predicts the rest."""
PROBE_WEIGHTS = np.array([0.7, 0.45, 0.3])
PROBE_TEMPERATURE = 10.0
UNMOVED = 1e-3
"""A change in probability that may be only the error of computing it."""


def uniform_scale(backend: Backend) -> Scale | None:
    """The scale, if any, on which a violation has the same effect in every context under this model.

    The model is tried on a few small tableaux. For the logit, the odds must also survive a third candidate.
    """
    weights = PROBE_WEIGHTS * (backend.noise if backend.uses_noise and backend.values != "log weights" else 1)
    shared = np.arange(len(PROBES))[:, None, None] % 2
    pairs = np.stack([np.maximum(-PROBES, 0), np.maximum(PROBES, 0)], axis=1) + shared

    def log_odds(tableaux: Floats) -> tuple[Floats, float]:
        estimate, size = evaluate(backend, Batch.of(tableaux), weights), tableaux.shape[1]
        slack = 1e-6 if estimate.error is None else min(1e-6 + 50 * estimate.error.max(), 0.01)
        return estimate.log_probabilities[::size] - estimate.log_probabilities[1::size], slack

    # A model that can't take the probes, being written for one set of constraints, is credited with no uniformity.
    with suppress(HGInteropError), np.errstate(invalid="ignore"):
        odds, slack = log_odds(pairs)
        for scale in SCALES:
            values = scale.of_log_odds(odds)
            if np.abs(values).max() > 10 * slack and (np.abs(values - PROBES @ values[:3]) < slack).all():
                if scale is not LOGIT:
                    return scale
                crowded, _ = log_odds(np.concatenate([pairs, pairs[::-1, :1]], axis=1))
                return scale if (np.abs(crowded - odds) < slack).all() else None
    return None


def ignores_temperature(backend: Backend) -> bool:
    """Whether the model picks the same winners when every harmony is scaled, as it does if its noise scales too."""
    batch = Batch.of(np.stack([np.maximum(-PROBES, 0), np.maximum(PROBES, 0)], axis=1))
    if backend.values == "log weights":
        cold, warm = PROBE_WEIGHTS, PROBE_WEIGHTS - np.log(PROBE_TEMPERATURE)
    else:
        cold, warm = PROBE_WEIGHTS * PROBE_TEMPERATURE * backend.unit, PROBE_WEIGHTS * backend.unit
    # A model that can't take the probes is given the benefit of the doubt.
    with suppress(HGInteropError):
        first, second = (np.exp(evaluate(backend, batch, weights).log_probabilities) for weights in (cold, warm))
        return bool(np.abs(first - second).max() < UNMOVED)
    return False


def workings(backend: Backend, violations: Floats, weights: Floats, candidate: int) -> list[Working]:
    """The backend's own steps, checked to be numbers, vectors or matrices."""
    with registry.blaming(culprit(backend)):
        steps = [
            (str(step.key), str(step.title), np.asarray(step.value, dtype=float))
            for step in backend.explain(violations.copy(), weights.copy(), candidate)
        ]
    for key, _, value in steps:
        if value.ndim > 2 or np.isnan(value).any():
            raise PluginError(f'{culprit(backend)} explains "{key}" with NaN, or with more than two dimensions')
    return [Working(key, title, value if value.ndim else float(value)) for key, title, value in steps]


def sigma_d(steps: Sequence[Working]) -> float:
    """The standard deviation of the noise in the harmony difference of two candidates; NaN if the model gives none."""
    return next((step.value for step in steps if step.key == "sigma_d" and isinstance(step.value, float)), np.nan)
