"""The log-likelihood with its derivatives, from whatever the backend offers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from hginterop.analysis.evaluate import checked, culprit
from hginterop.analysis.fit.bounds import Prior
from hginterop.analysis.fit.pool import Pool
from hginterop.data.arrays import Bools, Floats
from hginterop.errors import PluginError
from hginterop.extending import registry
from hginterop.extending.models import Backend, Slope
from hginterop.progress import task

DIFFERENCE_STEP = 1e-4
"""Central differences with this step in harmony have a relative error near 1e-9 on a smooth model."""
IN_FOCUS = 0.5
"""How far, in harmony, the weights may move before a backend is asked for its `likelihood` again."""


@dataclass(frozen=True, eq=False)
class Point:
    """The log-likelihood less any prior's penalty, at some weights."""

    weights: Floats
    value: float
    gradient: Floats
    curvature: Floats
    """Minus the Hessian, or the information matrix where the backend has no Hessian."""
    exact: bool = True
    """Whether `curvature` is from a Hessian."""

    def penalised(self, prior: Prior) -> "Point":
        if not prior.applies.any():
            return self
        pull = prior.precision * (self.weights - prior.mean)
        value = self.value - 0.5 * float(pull @ (self.weights - prior.mean))
        return Point(self.weights, value, self.gradient - pull, self.curvature + np.diag(prior.precision), self.exact)


class Surface(Protocol):
    """What the optimiser climbs."""

    scale: Floats
    """A change of 1 / scale in a weight is a large one."""
    unit: float
    slack: float
    """How far a change in the value may be from the truth."""

    def __call__(self, weights: Floats) -> Point: ...

    def refocus(self, weights: Floats) -> bool:
        """Get ready for work near these weights, and say whether that changed anything."""
        ...


def possible(backend: Backend, pool: Pool) -> Bools:
    """False for the candidates that the backend says can never win."""
    rows = len(pool.counts)
    with registry.blaming(culprit(backend)):
        can_win = backend.can_win(pool.batch) if rows else None
        return np.ones(rows, bool) if can_win is None else sound(backend, can_win, (rows,), "can_win") > 0


def sound(backend: Backend, values: object, shape: tuple[int, ...], what: str) -> Floats:
    """A backend's array, if it has the right shape and no NaN."""
    array = np.asarray(values, dtype=float)
    if array.shape != shape:
        raise PluginError(f"{culprit(backend)} returned {what} of shape {array.shape}, where {shape} was due")
    if np.isnan(array).any():
        raise PluginError(f"{culprit(backend)} returned NaN among its {what}")
    return array


class Likelihood:
    """Σ count · ln P over a pool, summing over parses: a `Surface`.

    It uses the backend's `likelihood`, or else its `gradient`, or else central differences.
    """

    def __init__(self, backend: Backend, pool: Pool, can_win: Bools | None = None) -> None:
        self.backend, self.pool = backend, pool
        self.scale = (pool.scale if backend.values == "weights" else np.ones(len(pool.scale))) / backend.unit
        self.unit = pool.unit
        self.slack = backend.tolerance * float(pool.counts.sum())
        rows = np.flatnonzero(pool.attested if can_win is None else pool.attested & can_win)
        self._rows = rows
        forms, self._form_of = np.unique(pool.outcomes[rows], return_inverse=True)
        self._counts = pool.counts[forms]
        self._focus: Floats | None = None
        self._fast: Callable[[Floats], Slope] | None = None

    @cached_property
    def _varying(self) -> Bools:
        pool = self.pool
        return pool.spread > 0 if self.backend.differences_only else np.asarray(pool.batch.violations.any(axis=0))

    @property
    def fast(self) -> bool:
        """Whether the backend's own `likelihood` is in use."""
        return self._fast is not None

    def refocus(self, weights: Floats) -> bool:
        if not len(self._rows):
            return False
        if self._focus is not None and (
            not self.fast or np.abs((weights - self._focus) * self.scale).max() <= IN_FOCUS
        ):
            return False
        self._focus = weights.copy()
        with registry.blaming(culprit(self.backend)):
            self._fast = self.backend.likelihood(self.pool.batch, self._rows.copy(), weights.copy())
        return True

    def __call__(self, weights: Floats) -> Point:
        width = len(weights)
        if not len(self._rows):
            return Point(weights, 0.0, np.zeros(width), np.zeros((width, width)))
        if self._focus is None:
            self.refocus(weights)
        with task("Fitting", 1) as advance, registry.blaming(culprit(self.backend)), np.errstate(all="ignore"):
            advance(0)
            if self._fast is None:
                logs = self.logs(weights)
                slopes = self.slopes(weights, logs)
                return self._point(weights, Slope(logs[self._rows], slopes[self._rows]), self.information(logs, slopes))
            return self._point(weights, self._fast(weights.copy()), None)

    def logs(self, weights: Floats) -> Floats:
        """ln P of every candidate in the pool."""
        with registry.blaming(culprit(self.backend)):
            estimate = self.backend.estimate(self.pool.batch, weights.copy())
            return checked(self.backend, self.pool.batch, estimate).log_probabilities

    def slopes(self, weights: Floats, logs: Floats) -> Floats:
        """∂ ln P / ∂ weight for every candidate in the pool; 0 for one that can't win."""
        with registry.blaming(culprit(self.backend)):
            given = self.backend.gradient(self.pool.batch, weights.copy())
            if given is not None:
                return self._gradient(given, logs)
        slopes = np.zeros((len(logs), len(weights)))
        for column in np.flatnonzero(self._varying):
            axis = np.arange(len(weights)) == column
            slopes[:, column] = self.along(weights, axis, logs, size=1 / self.scale[column])
        return slopes

    def along(self, weights: Floats, direction: Floats | Bools, logs: Floats, size: float = 1.0) -> Floats:
        """The derivative of each ln P in a direction, by central differences."""
        step = DIFFERENCE_STEP * size
        with np.errstate(invalid="ignore"):
            change = (self.logs(weights + step * direction) - self.logs(weights - step * direction)) / (2 * step)
        return np.where(np.isfinite(change) & np.isfinite(logs), change, 0.0)

    def information(self, logs: Floats, slopes: Floats) -> Floats:
        """Fisher's information, Σ N · P · g gᵀ over the overt forms, where g = ∇ ln P."""
        probabilities = np.exp(logs)
        if self.pool.hidden:
            sums = np.zeros_like(slopes)
            np.add.at(sums, self.pool.outcomes, probabilities[:, None] * slopes)
            probabilities = np.bincount(self.pool.outcomes, probabilities, len(logs)).astype(float)
            slopes = sums / np.maximum(probabilities, 1e-300)[:, None]
        information: Floats = (slopes.T * (self.pool.totals * probabilities)) @ slopes
        return information

    def _gradient(self, given: Floats, logs: Floats) -> Floats:
        slopes, shape = np.asarray(given, dtype=float), (len(logs), len(self.scale))
        if slopes.shape == shape and not np.isfinite(logs).all():
            slopes = np.where(np.isfinite(logs)[:, None], slopes, 0.0)
        return sound(self.backend, slopes, shape, "gradients")

    def _point(self, weights: Floats, slope: Slope, information: Floats | None) -> Point:
        """With shares s of an overt form's parses, its gradient is ḡ = Σ s g and its Hessian Σ s (H + g gᵀ) - ḡ ḡᵀ."""
        width, counts = len(weights), self._counts
        logs = sound(self.backend, slope.log_probabilities, self._rows.shape, "log-probabilities")
        if (logs > 0.1).any():
            raise PluginError(f"{culprit(self.backend)} returned probabilities above 1. It must return their logs.")
        slopes = form_slopes = self._gradient(slope.gradient, logs)
        form_logs, shares = logs, counts
        if self.pool.hidden:
            form_logs = np.full(len(counts), -np.inf)
            np.logaddexp.at(form_logs, self._form_of, logs)
        value = float(counts @ form_logs)
        if not np.isfinite(value):
            return Point(weights, -np.inf, np.zeros(width), np.zeros((width, width)))
        if self.pool.hidden:
            within = np.exp(logs - form_logs[self._form_of])
            shares = counts[self._form_of] * within
            form_slopes = np.zeros((len(counts), width))
            np.add.at(form_slopes, self._form_of, within[:, None] * slopes)
        if slope.hessian is not None:
            curvature = -sound(self.backend, slope.hessian(shares.copy()), (width, width), "second derivatives")
            if self.pool.hidden:
                centred = slopes - form_slopes[self._form_of]
                curvature -= (centred.T * shares) @ centred
        else:
            curvature = (form_slopes.T * counts) @ form_slopes if information is None else information
        gradient = counts @ form_slopes
        if not (np.isfinite(gradient).all() and np.isfinite(curvature).all()):
            return Point(weights, -np.inf, np.zeros(width), np.zeros((width, width)))
        return Point(weights, value, gradient, (curvature + curvature.T) / 2, slope.hessian is not None)
