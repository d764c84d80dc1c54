"""Newton's method in a trust region, within bounds.

Each step maximises the quadratic model g·s - s·Hs/2 over a box: the bounds, cut down to the trust region (Nocedal and
Wright, Numerical Optimization, chapters 4 and 16). The gain that the model promises is 0 exactly where the
Karush-Kuhn-Tucker conditions hold, and near a peak it is the log-likelihood still to be had. So it is the test of
convergence.
"""

from dataclasses import dataclass, replace

import numpy as np

from hginterop.analysis.fit.bounds import Domain
from hginterop.analysis.fit.objective import Point, Surface
from hginterop.data.arrays import Bools, Floats

GAIN = 1e-9
"""The log-likelihood that may be left ungained."""
STALLED_GAIN = 1e-3
"""The same, where the model's own numerical error stops further progress."""
ROUGH_GAIN = 0.1
"""The same, in a first climb that only finds where the peak lies."""
ROUNDING = 1e-17
"""A gain that a double can't show."""
SETTLED = 1e-3
"""A step, in harmony, that changes no weight as it is printed."""
UNTRIED = 0.1
"""The longest step, in harmony, that is taken without evaluating its end."""
FIRST_RADIUS, LEAST_RADIUS = 4.0, 1e-7
"""Of the trust region, in harmony."""
ACCEPTED, POOR, GOOD = 1e-4, 0.1, 0.6
"""Shares of the promised gain: above which a step is taken, below which the region shrinks, above which it grows."""
MOST_STEPS, MOST_REFOCUSINGS = 300, 12
SPURT, MOST_SPURTS = 15, 8
"""The steps in each spurt of a short climb, and how many spurts it gets."""
RIDGE = 1e-11
"""The share of the curvature that is added to its diagonal, so that a flat direction has a finite step."""
SECANTS = 12
"""How many past steps correct an information matrix."""
PATIENCE = 6
"""After this many steps with no true Hessian, one is worth measuring."""

Secant = tuple[Floats, Floats]
"""A step, and the fall in the gradient over it."""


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


def _with_secants(curvature: Floats, secants: list[Secant]) -> Floats:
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
    surface: Surface, domain: Domain, point: Point, radius: float, secants: list[Secant]
) -> tuple[Floats, float]:
    """The model's best step within the radius, and its promised gain."""
    gradient, free = point.gradient, domain.free
    # Weights that a bound holds fast are set aside, so that their curvature can't spoil that of the others.
    curvature = point.curvature if free.all() else point.curvature * np.outer(free, free)
    curvature = positive(curvature, surface.scale, surface.unit)
    if not point.exact:
        curvature = _with_secants(curvature, [(step, change * free) for step, change in secants])
        curvature = positive(curvature, surface.scale, surface.unit)
    reach = radius / surface.scale
    low, high = np.maximum(domain.lower - point.weights, -reach), np.minimum(domain.upper - point.weights, reach)
    step = box_step(gradient, curvature, low, high)
    return step, float(step @ (gradient - 0.5 * curvature @ step))


def _moved(domain: Domain, weights: Floats, step: Floats) -> Floats:
    """weights + step, landing exactly on any bound that the step reaches."""
    moved = np.where(step <= domain.lower - weights, domain.lower, weights + step)
    return domain.clip(np.where(step >= domain.upper - weights, domain.upper, moved))


class _Climber:
    """Where a climb stands, and the step that it means to take next."""

    def __init__(self, surface: Surface, domain: Domain, start: Floats, radius: float) -> None:
        self.surface, self.domain, self.radius = surface, domain, radius
        self.hessian: Floats | None = None
        """A measured curvature, which stands in for an information matrix from then on."""
        self.secants: list[Secant] = []
        self.point = self._at(domain.clip(start))
        self.step, self.promised = np.zeros(len(start)), 0.0

    @property
    def length(self) -> float:
        """Of the step, in harmony."""
        return float(np.abs(self.step * self.surface.scale).max())

    def _at(self, weights: Floats) -> Point:
        found = self.surface(weights)
        if self.hessian is not None:
            found = replace(found, curvature=self.hessian)
        return found.penalised(self.domain.prior)

    def propose(self) -> None:
        self.step, self.promised = _proposal(self.surface, self.domain, self.point, self.radius, self.secants)

    def wants_hessian(self, steps_taken: int) -> bool:
        """An information matrix overstates the curvature along a ridge, and the climb would crawl."""
        period = PATIENCE + len(self.step) // 2
        return not self.point.exact and steps_taken % period == PATIENCE - 1

    def measure_hessian(self) -> None:
        self.hessian = measured(self.surface, self.surface(self.point.weights), self.domain.free).curvature
        self.point = replace(self.point, curvature=self.hessian + np.diag(self.domain.prior.precision))
        self.secants = []
        self.propose()

    def _promises_under(self, gain: float) -> bool:
        """Whether the model offers no more than that, and not merely because the trust region cuts it short."""
        return self.promised <= gain * self.surface.unit and self.length < 0.99 * self.radius

    def has_arrived(self, gain: float, settle: float) -> bool:
        return self._promises_under(gain) and self.length <= settle

    def is_stuck(self) -> bool:
        return self.promised <= ROUNDING * self.surface.unit or self.radius < LEAST_RADIUS

    def try_step(self) -> bool:
        """Take the step if it gains, and otherwise shrink the trust region. False if there is no use in going on."""
        trial = self._at(_moved(self.domain, self.point.weights, self.step))
        gained = trial.value - self.point.value
        taught = [*self.secants, (self.step, self.point.gradient - trial.gradient)]
        if gained > ACCEPTED * self.promised:
            self._resize(gained)
            self.point, self.secants = trial, taught
            self.propose()
            return True
        if self.promised < self.surface.slack and gained > -self.surface.slack:
            # The values are too close to tell apart, so the gradients decide.
            onward, remaining = _proposal(self.surface, self.domain, trial, self.radius, taught)
            if remaining < self.promised / 2:
                self.point, self.secants, self.step, self.promised = trial, taught, onward, remaining
                return True
            if self._promises_under(1e-3 * STALLED_GAIN):
                return False
        self.radius, self.secants = self.length / 4, []
        self.propose()
        return True

    def _resize(self, gained: float) -> None:
        if gained > GOOD * self.promised:
            self.radius = max(self.radius, 3 * self.length)
        elif gained < POOR * self.promised:
            self.radius = self.length / 2

    def here(self, *, converged: bool) -> Peak:
        return Peak(self.point.weights, self.point.value, self.point, converged)

    def summit(self) -> Peak:
        """One step on, without evaluating the surface there."""
        weights = self.point.weights
        # Where the surface is flat the step can be long, and nothing has shown that it stays flat so far.
        if self.length <= UNTRIED:
            weights = _moved(self.domain, weights, self.step)
        return Peak(weights, self.point.value + self.promised, self.point, converged=True)


def climb(
    surface: Surface,
    domain: Domain,
    start: Floats,
    *,
    gain: float = GAIN,
    settle: float = SETTLED,
    enough: float = np.inf,
    steps: int | None = None,
    radius: float = FIRST_RADIUS,
) -> Peak:
    """Climb until under `gain` is left to be had, and the next step is shorter than `settle` in harmony.

    A value of `enough` ends the climb at once. It takes at most `steps` steps, the first within `radius`.
    """
    climber = _Climber(surface, domain, start, radius)
    if climber.point.value == -np.inf:
        return climber.here(converged=False)
    climber.propose()
    for steps_taken in range(MOST_STEPS if steps is None else steps):
        if climber.point.value >= enough:
            return climber.here(converged=True)
        if climber.wants_hessian(steps_taken):
            climber.measure_hessian()
        if climber.has_arrived(gain, settle):
            return climber.summit()
        if climber.is_stuck() or not climber.try_step():
            break
    _, left = _proposal(surface, domain, climber.point, FIRST_RADIUS, secants=[])
    return climber.here(converged=left <= max(gain, STALLED_GAIN) * surface.unit)


def maximise(
    surface: Surface,
    domain: Domain,
    start: Floats,
    *,
    gain: float = GAIN,
    settle: float = SETTLED,
    enough: float = np.inf,
) -> Peak:
    """`climb`, letting the surface refocus until the peak lies where the surface is accurate."""
    weights = domain.clip(start)
    surface.refocus(weights)
    peak = climb(surface, domain, weights, gain=max(gain, ROUGH_GAIN), settle=np.inf, enough=enough)
    for attempt in range(MOST_REFOCUSINGS):
        close_enough = attempt > 0 or gain >= ROUGH_GAIN
        if not surface.refocus(peak.weights) and close_enough:
            return peak
        previous, peak = peak, climb(surface, domain, peak.weights, gain=gain, settle=settle, enough=enough)
        # Along a flat direction the weights may drift for ever, with nothing gained.
        if attempt > 0 and peak.converged and abs(peak.value - previous.value) < STALLED_GAIN * surface.unit:
            return peak
    return replace(peak, converged=False)


def reaches(surface: Surface, domain: Domain, start: Floats, *, enough: float) -> Peak:
    """A short climb, in spurts, given up once five more at the same rate of gain would not get to `enough`."""
    weights, value = domain.clip(start), -np.inf
    for _ in range(MOST_SPURTS):
        moved = surface.refocus(weights)
        peak = climb(surface, domain, weights, gain=STALLED_GAIN, settle=np.inf, enough=enough, steps=SPURT)
        if peak.value >= enough and not surface.refocus(peak.weights):
            break
        hopeless = peak.value == -np.inf or peak.value + 5 * (peak.value - value) < enough
        if hopeless or (peak.converged and not moved):
            break
        weights, value = peak.weights, peak.value
    return peak
