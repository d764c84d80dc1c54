"""Standard errors, and intervals that stay valid at a bound.

A weight's interval holds each value t, within its bounds, at which the best log-likelihood with that weight fixed at t
is within z²/2 of the maximum: the profile likelihood. It needs no symmetry, never crosses a bound, and is defined for a
weight that trades off or grows without bound. Each end is found by Newton's method on √(2 · loss), which is nearly
linear in t, to about a thousandth of the interval's width.
"""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from hginterop.analysis.fit.bounds import Domain
from hginterop.analysis.fit.layers import Intervals
from hginterop.analysis.fit.newton import Peak, box_step, climb, maximise, measured, positive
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
LEVEL = 0.01
"""A rise in √(2 · loss) between two trials that counts as having levelled off."""
CLOSE = 0.03
"""From this near to z, one more Newton step is accurate enough, and need not be checked."""
LEAST_ROOT = 0.05
"""Below this, √(2 · loss) is mostly the error of the refit, and gives Newton's method no slope."""
NARROW = 1e-4
"""The relative width of a bracket that is taken as the end. It is reached where the profile has a cliff."""
PROFILE_GAIN = 2e-3
"""The log-likelihood that a refit may leave ungained: a thousandth of the loss at a 95% end."""
MOST_TRIALS = 60
PAST = 0.02
"""How far past an end, in harmony, other ridges are looked for. It is beyond the end's own error."""
MOST_RIDGES = 10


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
    return point if point.exact else measured(surface, point, optimum.domain.free)


def covariance(optimum: Optimum, point: Point, loose: Bools) -> Floats:
    """A generalised inverse of the curvature, with weights at a bound held there. `loose` marks undetermined ones."""
    domain, surface = optimum.domain, optimum.surface
    moving = domain.free & (loose | ((point.weights > domain.lower) & (point.weights < domain.upper)))
    inverse, block = np.zeros_like(point.curvature), np.ix_(moving, moving)
    if moving.any():
        curvature = point.penalised(domain.prior).curvature[block]
        inverse[block] = np.linalg.inv(positive(curvature, surface.scale[moving], surface.unit))
    return inverse


@dataclass(frozen=True, eq=False)
class _Profile:
    """The best log-likelihood as a function of the weight in one column."""

    surface: Surface
    domain: Domain
    column: int
    top: float
    """The maximum."""
    z: float
    visit: Callable[[Peak], None] = lambda peak: None
    """It is told where each refit ends."""

    def end(self, point: Point, origin: float, step: float) -> float:
        """Going from `origin`, which is as good as the peak, by `step` at first: where the loss reaches z²/2.

        The end lies beyond `inner`, and short of `outer` once that is known.
        """
        k, z, sign = self.column, self.z, np.sign(step)
        bound = self.domain.bound(k, sign)
        inner, outer, previous_root, t = origin, np.nan, 0.0, origin + step
        for _ in range(MOST_TRIALS):
            t = self.domain.clip_one(k, t)
            point, root, onward = self._trial(point, t, sign)
            # A large weight may have a long way to fall before it is missed, so only growth can level off.
            far = abs(t - origin) * self.surface.scale[k] > FARTHEST and sign * t > 0
            levelled = far and np.isnan(outer) and root < previous_root + LEVEL
            if root < z and (t == bound or levelled):
                return bound
            if abs(root - z) < CLOSE and not np.isnan(onward):
                return self.domain.clip_one(k, onward)
            inner, outer = (t, outer) if root < z else (inner, t)
            if abs(outer - inner) < NARROW * min(abs(outer - origin), FARTHEST / self.surface.scale[k]):
                return float(outer)
            t, previous_root = _next_trial(origin, inner, outer, onward, sign), root
        return float(bound if np.isnan(outer) else outer)

    def _trial(self, point: Point, t: float, sign: float) -> tuple[Point, float, float]:
        """With the weight at t: the best point, √(2 · loss), and where Newton's method puts the end, or NaN."""
        surface, k = self.surface, self.column
        fixed = self.domain.fixing(k, t)
        start = _predicted(surface, fixed, point, distance=abs(t - point.weights[k]) * surface.scale[k])
        surface.refocus(start)
        peak = climb(surface, fixed, start, gain=PROFILE_GAIN, settle=np.inf)
        if not peak.converged:
            peak = maximise(surface, fixed, point.weights, gain=PROFILE_GAIN, settle=np.inf)
        self.visit(peak)
        root = np.sqrt(2 * max(self.top - peak.value, 0.0))
        if peak.value == -np.inf:
            return point, root, np.nan
        point = peak.last
        slope = point.gradient[k] - point.curvature[k] @ (peak.weights - point.weights)
        if sign * slope < 0 and root > LEAST_ROOT:
            return point, root, t - (self.z - root) * root / slope
        return point, root, np.nan


def _next_trial(origin: float, inner: float, outer: float, onward: float, sign: float) -> float:
    """Newton's guess, but at most four times as far out as before; or if it leaves the bracket, the middle of that."""
    if np.isnan(outer):
        return float(origin + sign * np.fmin(abs(onward - origin), 4 * abs(inner - origin)))
    if 0.01 < (onward - inner) / (outer - inner) < 0.99:
        return onward
    return (inner + outer) / 2


def _predicted(surface: Surface, domain: Domain, point: Point, distance: float) -> Floats:
    """The best weights within the domain, by the quadratic model at a point."""
    reach = (1 + 4 * distance) / surface.scale
    low, high = (np.clip(end - point.weights, -reach, reach) for end in (domain.lower, domain.upper))
    curvature = positive(point.curvature, surface.scale, surface.unit)
    return domain.clip(point.weights + box_step(point.gradient, curvature, low, high))


def intervals(
    optimum: Optimum, point: Point, variances: Floats, *, extents: Floats, level: float, method: str
) -> Intervals:
    """Each weight's interval, and the method used for it. `extents` are the equally good values of each."""
    domain, pool = optimum.domain, optimum.pool
    z, top = NormalDist().inv_cdf((1 + level) / 2), optimum.peak.value
    rivals = (pool.batch.sizes[pool.batch.tableau_of] - 1)[pool.attested].sum()
    large = rivals * domain.free.sum() > LARGE
    ends, methods = np.full((len(variances), 2), np.nan), [""] * len(variances)
    profiles: dict[int, _Profile] = {}
    with task(f"Intervals for {optimum.backend.label}", domain.free.sum()) as advance:
        for k in np.flatnonzero(domain.free).tolist():
            surface, start = optimum.profile_start(k)
            spread, scale = np.sqrt(variances[k]), surface.scale[k]
            if not spread > 0 or extents[k, 0] != extents[k, 1]:
                spread = 1 / np.sqrt(max(point.curvature[k, k] + domain.prior.precision[k], scale**2))
            shortcut = method == "quadratic" or (method == "auto" and large and spread * scale < PRECISE)
            if shortcut and surface is optimum.surface and not optimum.runaway[k]:
                surface, methods[k] = Quadratic(surface, point), "quadratic"
                profile = _Profile(surface, domain, k, top, z)
            else:
                methods[k] = "profile"
                profile = profiles[k] = _Profile(surface, domain, k, top, z, optimum.visit)
            at = (point if surface is optimum.surface else surface(start)).penalised(domain.prior)
            ends[k, 0] = _side(profile, at, sign=-1, start=start[k], edge=extents[k, 0], spread=spread)
            ends[k, 1] = _side(profile, at, sign=1, start=start[k], edge=extents[k, 1], spread=spread)
            advance(1)
        for k, profile in profiles.items():
            ends[k] = _widened(optimum, profile, -1, ends[k, 0]), _widened(optimum, profile, 1, ends[k, 1])
    for peak in optimum.visited:
        if top - peak.value < z * z / 2:
            ends = np.column_stack([np.minimum(ends[:, 0], peak.weights), np.maximum(ends[:, 1], peak.weights)])
    return Intervals(ends, tuple(methods))


def _widened(optimum: Optimum, profile: _Profile, sign: int, end: float) -> float:
    """A profile follows one ridge. This carries its end onward along any other that is still high enough there."""
    k, domain = profile.column, profile.domain
    scale = profile.surface.scale[k]
    for _ in range(MOST_RIDGES):
        if end == domain.bound(k, sign):
            break
        past = domain.clip_one(k, end + sign * PAST * min(abs(end - optimum.peak.weights[k]), 1 / scale))
        found = optimum.beyond(k, sign, past, floor=profile.top - profile.z**2 / 2)
        if found is None:
            break
        optimum.visit(found)
        end = profile.end(found.last, origin=found.weights[k], step=sign / scale)
    return end


def _side(profile: _Profile, point: Point, *, sign: int, start: float, edge: float, spread: float) -> float:
    """One end of an interval. `edge` is the last equally good value on that side, and `spread` a rough error."""
    scale = profile.surface.scale[profile.column]
    if edge == profile.domain.bound(profile.column, sign):
        return edge
    if np.isinf(edge):
        return profile.end(point, origin=start, step=sign * max(abs(start) / 2, 1 / scale))
    origin = start if np.isnan(edge) else edge
    return profile.end(point, origin, step=sign * profile.z * min(spread, 10 / scale))
