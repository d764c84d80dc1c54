"""Newton's method in a trust region, within bounds.

Each step maximises the quadratic model g·s - s·Hs/2 over a box: the bounds, cut down to the trust region (Nocedal and
Wright, Numerical Optimization, chapters 4 and 16). The gain that the model promises is 0 exactly where the
Karush-Kuhn-Tucker conditions hold, and near a peak it is the log-likelihood still to be had. So it is the test of
convergence.
"""

from dataclasses import dataclass, replace

import numpy as np

from hginterop.analysis.fit.bounds import Limits
from hginterop.analysis.fit.objective import Point, Surface
from hginterop.data.arrays import Bools, Floats

GAIN = 1e-9
"""The log-likelihood that may be left ungained."""
STALLED_GAIN = 1e-3
"""The same, where the model's own numerical error stops further progress."""
MOST_STEPS = 300
FIRST_RADIUS = 4.0
UNTRIED = 0.1
"""The longest step, in harmony, that is taken without evaluating its end."""
RIDGE = 1e-11
SECANTS = 12
PATIENCE = 6
"""After this many steps with no true Hessian, one is worth measuring."""


@dataclass(frozen=True, eq=False)
class Peak:
    weights: Floats
    value: float
    last: Point
    """The last point evaluated. `weights` and `value` may be one small Newton step beyond it."""
    converged: bool


def _solved(matrix: Floats, target: Floats) -> Floats:
    try:
        return np.asarray(np.linalg.solve(matrix, target))
    except np.linalg.LinAlgError:
        return np.asarray(np.linalg.lstsq(matrix, target)[0])


def box_step(gradient: Floats, curvature: Floats, low: Floats, high: Floats) -> Floats:
    """The s in [low, high] that maximises g·s - s·Hs/2, for a positive definite H, by an active-set method."""
    step = np.minimum(np.maximum(0.0, low), high)
    pull = gradient - curvature @ step
    held = ((step <= low) & (pull <= 0)) | ((step >= high) & (pull >= 0))
    for _ in range(10 * len(step) + 10):
        move, free = np.zeros(len(step)), np.flatnonzero(~held)
        move[free] = _solved(curvature[free][:, free], pull[free])
        wall = np.where(move > 0, high, low)
        room = np.divide(wall - step, move, out=np.full(len(step), np.inf), where=np.abs(move) > 1e-200)
        share = min(1.0, max(float(room.min()), 0.0))
        blocked = room <= share
        step = np.where(blocked, wall, step + share * move)
        held |= blocked
        pull = gradient - curvature @ step
        if share == 1:
            least = 1e-13 * (np.abs(gradient) + np.abs(curvature) @ np.abs(step))
            released = held & (((pull > least) & (step < high)) | ((pull < -least) & (step > low)))
            if not released.any():
                break
            held &= ~released
    return step


def positive(curvature: Floats, scale: Floats, unit: float) -> Floats:
    """The curvature, made positive definite: negative eigenvalues are reflected, and a faint ridge is added."""
    size = np.abs(np.diag(curvature)) + 1e-14 * unit * scale**2
    ridged = curvature + np.diag(RIDGE * size)
    try:
        np.linalg.cholesky(ridged - np.diag(RIDGE / 2 * size))
    except np.linalg.LinAlgError:
        outer = np.outer(scale, scale)
        values, vectors = np.linalg.eigh(curvature / outer)
        values = np.abs(values)
        ridged = (vectors * (values + RIDGE * values.max() + 1e-14 * unit)) @ vectors.T * outer
    return ridged


def _with_secants(curvature: Floats, secants: list[tuple[Floats, Floats]]) -> Floats:
    """BFGS updates from the last few steps, which teach an information matrix what the true Hessian is."""
    for step, change in secants[-SECANTS:]:
        pushed = curvature @ step
        believed, seen = float(step @ pushed), float(step @ change)
        if believed > 0 and 0.05 < seen / believed < 20:
            curvature = curvature - np.outer(pushed, pushed) / believed + np.outer(change, change) / seen
    return curvature


def measured(surface: Surface, point: Point, free: Bools) -> Point:
    """The point with a Hessian from differences of the gradient, unless that leads where the value is -∞."""
    curvature = point.curvature.copy()
    for column in np.flatnonzero(free):
        step = 1e-4 / surface.scale[column]
        moved = surface(point.weights + step * np.eye(len(free))[column])
        if moved.value == -np.inf:
            return point
        curvature[free, column] = (point.gradient - moved.gradient)[free] / step
    return replace(point, curvature=(curvature + curvature.T) / 2)


def _proposal(
    surface: Surface, limits: Limits, point: Point, radius: float, secants: list[tuple[Floats, Floats]]
) -> tuple[Floats, float]:
    """The model's best step within the radius, and its promised gain."""
    gradient, free = point.gradient, limits.free
    # Weights that a bound holds fast are set aside, so that their curvature can't spoil that of the others.
    curvature = point.curvature if free.all() else point.curvature * np.outer(free, free)
    curvature = positive(curvature, surface.scale, surface.unit)
    if not point.exact:
        curvature = _with_secants(curvature, [(step, change * free) for step, change in secants])
        curvature = positive(curvature, surface.scale, surface.unit)
    reach = radius / surface.scale
    low, high = np.maximum(limits.lower - point.weights, -reach), np.minimum(limits.upper - point.weights, reach)
    step = box_step(gradient, curvature, low, high)
    return step, float(step @ (gradient - 0.5 * curvature @ step))


def _moved(limits: Limits, weights: Floats, step: Floats) -> Floats:
    """weights + step, landing exactly on any bound that the step reaches."""
    moved = np.where(step <= limits.lower - weights, limits.lower, weights + step)
    return limits.clip(np.where(step >= limits.upper - weights, limits.upper, moved))


def climb(
    surface: Surface,
    limits: Limits,
    start: Floats,
    gain: float = GAIN,
    settle: float = 1e-3,
    enough: float = np.inf,
    steps: int = 0,
) -> Peak:
    """Climb until under `gain` is left to be had, and the next step is shorter than `settle` in harmony.

    A value of `enough` ends the climb at once.
    """

    hessian: Floats | None = None

    def at(weights: Floats) -> Point:
        found = surface(weights)
        return (found if hessian is None else replace(found, curvature=hessian)).penalised(limits.prior)

    point, radius = at(limits.clip(start)), FIRST_RADIUS
    if point.value == -np.inf:
        return Peak(point.weights, point.value, point, False)
    secants: list[tuple[Floats, Floats]] = []
    step, promised = _proposal(surface, limits, point, radius, secants)
    for count in range(steps or MOST_STEPS):
        if point.value >= enough:
            return Peak(point.weights, point.value, point, True)
        if not point.exact and count % (PATIENCE + len(step) // 2) == PATIENCE - 1:
            # An information matrix overstates the curvature along a ridge, and the climb would crawl.
            hessian, secants = measured(surface, surface(point.weights), limits.free).curvature, []
            point = replace(point, curvature=hessian + np.diag(limits.prior.precision))
            step, promised = _proposal(surface, limits, point, radius, secants)
        length = float(np.abs(step * surface.scale).max())
        if promised <= gain * surface.unit and length < 0.99 * radius and length <= settle:
            # Where the surface is flat the step can be long, and nothing has shown that it stays flat so far.
            weights = _moved(limits, point.weights, step) if length <= UNTRIED else point.weights
            return Peak(weights, point.value + promised, point, True)
        if promised <= 1e-17 * surface.unit or radius < 1e-7:
            break
        trial = at(_moved(limits, point.weights, step))
        gained, taught = trial.value - point.value, [*secants, (step, point.gradient - trial.gradient)]
        if gained > 1e-4 * promised:
            radius = max(radius, 3 * length) if gained > 0.6 * promised else radius
            radius = length / 2 if gained < 0.1 * promised else radius
            point, secants = trial, taught
            step, promised = _proposal(surface, limits, point, radius, secants)
            continue
        if promised < surface.slack and gained > -surface.slack:
            # The values are too close to tell apart, so the gradients decide.
            onward, remaining = _proposal(surface, limits, trial, radius, taught)
            if remaining < 0.5 * promised:
                point, secants, step, promised = trial, taught, onward, remaining
                continue
            if promised < 1e-3 * STALLED_GAIN * surface.unit and length < 0.99 * radius:
                break
        radius, secants = length / 4, []
        step, promised = _proposal(surface, limits, point, radius, secants)
    left = _proposal(surface, limits, point, FIRST_RADIUS, [])[1]
    return Peak(point.weights, point.value, point, left <= max(gain, STALLED_GAIN) * surface.unit)


def maximise(
    surface: Surface, limits: Limits, start: Floats, gain: float = GAIN, settle: float = 1e-3, enough: float = np.inf
) -> Peak:
    """`climb`, letting the surface refocus until the peak lies where the surface is accurate."""
    weights = limits.clip(start)
    surface.refocus(weights)
    peak = climb(surface, limits, weights, max(gain, 0.1), np.inf, enough)
    for attempt in range(12):
        if not surface.refocus(peak.weights) and (attempt or gain >= 0.1):
            return peak
        previous, peak = peak, climb(surface, limits, peak.weights, gain, settle, enough)
        # Along a flat direction the weights may drift for ever, with nothing gained.
        if attempt and peak.converged and abs(peak.value - previous.value) < STALLED_GAIN * surface.unit:
            return peak
    return replace(peak, converged=False)


def reaches(surface: Surface, limits: Limits, start: Floats, enough: float) -> Peak:
    """A short climb, given up once the rate of gain shows that it won't get to `enough`."""
    weights, value = limits.clip(start), -np.inf
    for _ in range(8):
        moved = surface.refocus(weights)
        peak = climb(surface, limits, weights, 1e-3, np.inf, enough, steps=15)
        if peak.value >= enough and not surface.refocus(peak.weights):
            break
        if (peak.converged and not moved) or peak.value == -np.inf or peak.value + 5 * (peak.value - value) < enough:
            break
        weights, value = peak.weights, peak.value
    return peak
