"""Standard errors, and intervals that stay valid at a bound.

A weight's interval holds each value t, within its bounds, at which the best log-likelihood with that weight fixed at t
is within z²/2 of the maximum: the profile likelihood. It needs no symmetry, never crosses a bound, and is defined for a
weight that trades off or grows without bound. Each end is found by Newton's method on √(2 · loss), which is nearly
linear in t, to about a thousandth of the interval's width.
"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from hginterop.analysis.fit.bounds import Limits
from hginterop.analysis.fit.newton import box_step, climb, maximise, measured, positive
from hginterop.analysis.fit.objective import Point, Surface
from hginterop.analysis.fit.optimum import Optimum
from hginterop.data.arrays import Bools, Floats
from hginterop.progress import task

LARGE = 100_000
"""Attested candidates × rivals × weights, beyond which "auto" takes the shortcut where it is safe."""
PRECISE = 0.25
"""A standard error in harmony below which the log-likelihood is close to quadratic across the interval."""
FARTHEST = 100.0
"""A change in harmony beyond which a profile that has levelled off is taken to stay so."""


class Quadratic:
    """The log-likelihood's quadratic approximation at a point, as a `Surface`."""

    def __init__(self, surface: Surface, point: Point) -> None:
        self.scale, self.unit, self.slack, self._point = surface.scale, surface.unit, surface.slack, point

    def __call__(self, weights: Floats) -> Point:
        point, step = self._point, weights - self._point.weights
        gradient = point.gradient - point.curvature @ step
        return Point(weights, point.value + 0.5 * float(step @ (point.gradient + gradient)), gradient, point.curvature)

    def refocus(self, weights: Floats) -> bool:
        return False


def observed_curvature(optimum: Optimum) -> Point:
    """The unpenalised point at the peak, with the true Hessian: by differences of the gradient if need be."""
    surface, weights = optimum.surface, optimum.peak.weights
    surface.refocus(weights)
    point = surface(weights)
    return point if point.exact else measured(surface, point, optimum.limits.free)


def covariance(optimum: Optimum, point: Point, loose: Bools) -> Floats:
    """A generalised inverse of the curvature, with weights at a bound held there. `loose` marks undetermined ones."""
    limits, surface = optimum.limits, optimum.surface
    moving = limits.free & (loose | ((point.weights > limits.lower) & (point.weights < limits.upper)))
    inverse, block = np.zeros_like(point.curvature), np.ix_(moving, moving)
    if moving.any():
        curvature = point.penalised(limits.prior).curvature[block]
        inverse[block] = np.linalg.inv(positive(curvature, surface.scale[moving], surface.unit))
    return inverse


def _end(
    surface: Surface, limits: Limits, point: Point, top: float, z: float, k: int, inner: float, step: float
) -> float:
    """Going from `inner`, which is as good as the peak, by `step` at first: where the loss reaches z²/2."""
    sign, origin, outer, before = np.sign(step), inner, np.nan, 0.0
    bound = (limits.upper if sign > 0 else limits.lower)[k]
    t = inner + step
    for _ in range(60):
        t = float(np.clip(t, limits.lower[k], limits.upper[k]))
        fixed = limits.fixing(k, t)
        start = _predicted(surface, fixed, point, abs(t - point.weights[k]) * surface.scale[k])
        surface.refocus(start)
        peak = climb(surface, fixed, start, 2e-3, np.inf)
        if not peak.converged:
            peak = maximise(surface, fixed, point.weights, 2e-3, np.inf)
        root, onward = np.sqrt(2 * max(top - peak.value, 0.0)), np.nan
        if peak.value > -np.inf:
            point = peak.last
            slope = point.gradient[k] - point.curvature[k] @ (peak.weights - point.weights)
            onward = t - (z - root) * root / slope if sign * slope < 0 and root > 0.05 else np.nan
        level, before = np.isnan(outer) and abs(t - origin) * surface.scale[k] > FARTHEST and root < before + 0.01, root
        if root < z and (t == bound or level):
            return float(bound)
        if abs(root - z) < 0.03 and not np.isnan(onward):
            return float(np.clip(onward, limits.lower[k], limits.upper[k]))
        inner, outer = (t, outer) if root < z else (inner, t)
        if np.isnan(outer):
            t = origin + sign * np.fmin(abs(onward - origin), 4 * abs(t - origin))
        elif abs(outer - inner) < 1e-4 * abs(outer - origin):
            return float(outer)
        else:
            t = onward if 0.01 < (onward - inner) / (outer - inner) < 0.99 else (inner + outer) / 2
    return float(bound if np.isnan(outer) else outer)


def _predicted(surface: Surface, limits: Limits, point: Point, distance: float) -> Floats:
    """The best weights within the limits, by the quadratic model at a point."""
    reach = (1 + 4 * distance) / surface.scale
    low, high = (np.clip(end - point.weights, -reach, reach) for end in (limits.lower, limits.upper))
    curvature = positive(point.curvature, surface.scale, surface.unit)
    return limits.clip(point.weights + box_step(point.gradient, curvature, low, high))


def intervals(
    optimum: Optimum, point: Point, variances: Floats, extents: Floats, level: float, method: str
) -> tuple[Floats, Sequence[str]]:
    """Each weight's interval, and the method used for it. `extents` are the equally good values of each."""
    limits, pool = optimum.limits, optimum.pool
    z, top = NormalDist().inv_cdf((1 + level) / 2), optimum.peak.value
    large = (pool.batch.sizes[pool.batch.tableau_of] - 1)[pool.attested].sum() * limits.free.sum() > LARGE
    ends, methods = np.full((len(variances), 2), np.nan), [""] * len(variances)
    with task(f"Intervals for {optimum.backend.title or optimum.backend.name}", limits.free.sum()) as advance:
        for k in np.flatnonzero(limits.free).tolist():
            surface, start = optimum.profile_start(k)
            spread, scale = np.sqrt(variances[k]), surface.scale[k]
            if not spread > 0 or extents[k, 0] != extents[k, 1]:
                spread = 1 / np.sqrt(max(point.curvature[k, k] + limits.prior.precision[k], scale**2))
            shortcut = method == "quadratic" or (method == "auto" and large and spread * scale < PRECISE)
            if shortcut and surface is optimum.surface and not optimum.runaway[k]:
                surface, methods[k] = Quadratic(surface, point), "quadratic"
            else:
                methods[k] = "profile"
            at = (point if surface is optimum.surface else surface(start)).penalised(limits.prior)
            for side, sign in enumerate((-1, 1)):
                edge, bound = extents[k, side], (limits.lower, limits.upper)[side][k]
                if edge == bound:
                    ends[k, side] = bound
                elif np.isinf(edge):
                    first = sign * max(abs(start[k]) / 2, 1 / scale)
                    ends[k, side] = _end(surface, limits, at, top, z, k, start[k], first)
                else:
                    inner = start[k] if np.isnan(edge) else edge
                    ends[k, side] = _end(surface, limits, at, top, z, k, inner, sign * z * min(spread, 10 / scale))
            advance(1)
    for peak in optimum.other_peaks:
        if top - peak.value < z * z / 2:
            ends = np.column_stack([np.minimum(ends[:, 0], peak.weights), np.maximum(ends[:, 1], peak.weights)])
    return ends, methods
