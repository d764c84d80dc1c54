"""A conformance kit for backends. A plugin's test is one line: `check_backend(MyModel)`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hginterop.analysis.backends import Model, backend_classes
from hginterop.analysis.evaluate import checked
from hginterop.data.arrays import Floats, Ints
from hginterop.data.batch import Batch
from hginterop.errors import PluginError
from hginterop.extending.models import Backend, Slope

ROUNDING = 1e-8
STEP = 1e-4


def check_backend(model: Model, *, seed: int = 0, tableaux: int = 10, **settings: Any) -> None:
    """Raise AssertionError, listing every fault, unless the model keeps the contract and all that it declares.

    It is tried on `tableaux` seeded random tableaux and a few awkward ones. `settings` go to its constructor.
    """
    (cls,) = backend_classes([model])
    rng = np.random.default_rng(seed)
    awkward: list[Any] = [
        [[1, 0, 2, 0]],
        [[1, 0, 0, 1], [1, 0, 0, 1], [0, 1, 1, 0]],
        [[2, 0, 0, 0], [1, 1, 0, 0], [0, 2, 0, 0]],
        [[0, 1, 0, 0], [1, 1, 0, 0]],
    ]
    random = [rng.poisson(0.7, (size, 4)) for size in rng.integers(2, 7, tableaux)]
    try:
        trial = _Trial(cls(**settings), settings, Batch.of([*awkward, *random]), rng.uniform(0.5, 2.5, 4), rng)
        faults = [fault for check in _CHECKS for fault in check(trial)]
    except PluginError as error:
        faults = [str(error)]
    if faults:
        raise AssertionError("\n- ".join([f'the model "{cls.name}" breaks the backend contract:', *faults]))


@dataclass
class _Trial:
    backend: Backend
    settings: dict[str, Any]
    batch: Batch
    weights: Floats
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self.p, self.error = self.run()

    def run(self, batch: Batch | None = None, weights: Floats | None = None, **changes: Any) -> tuple[Floats, Floats]:
        """Probabilities and their errors from a fresh backend. One that states no error is held to rounding."""
        batch = self.batch if batch is None else batch
        backend = type(self.backend)(**{**self.settings, **changes})
        estimate = checked(
            backend, batch, backend.estimate(batch, (self.weights if weights is None else weights).copy())
        )
        p = np.exp(estimate.log_probabilities)
        return p, np.zeros(len(p)) if estimate.error is None else estimate.error

    def unchanged(self, claim: str, other: tuple[Floats, Floats], rows: Ints | slice = slice(None)) -> Iterator[str]:
        """A fault unless `other` gives our probabilities of `rows`, within the two errors."""
        gap = np.abs(other[0] - self.p[rows])
        # A statistical bound is passed now and then, hence the factor.
        if (gap > 1.5 * (other[1] + self.error[rows]) + ROUNDING).any():
            yield f"{claim}: a probability moved by {gap.max():.2g}, which is more than its stated error"


def _repeatability(trial: _Trial) -> Iterator[str]:
    violations, weights = trial.batch.violations.copy(), trial.weights.copy()
    runs = [np.exp(trial.backend.log_probabilities(Batch(violations, trial.batch.offsets), weights)) for _ in range(2)]
    if not (np.array_equal(violations, trial.batch.violations) and np.array_equal(weights, trial.weights)):
        yield "it changes the violations or weights that it is given"
    if not all(np.allclose(p, trial.p, rtol=1e-12, atol=0) for p in runs):
        yield "repeatability: the same input gave different probabilities"


def _order(trial: _Trial) -> Iterator[str]:
    batch = trial.batch
    rows = np.lexsort((trial.rng.random(len(trial.p)), batch.tableau_of))
    yield from trial.unchanged("order of candidates", trial.run(Batch(batch.violations[rows], batch.offsets)), rows)
    turned = Batch(np.roll(batch.violations, 1, axis=1), batch.offsets)
    yield from trial.unchanged("order of constraints", trial.run(turned, np.roll(trial.weights, 1)))
    some = np.arange(len(batch))[::-2]
    yield from trial.unchanged("order and choice of tableaux", trial.run(batch.take(some)), batch.rows_of(some))


def _error(trial: _Trial) -> Iterator[str]:
    if trial.error.max() > trial.backend.tolerance or trial.error.min() < 0:
        yield f"error: it states {trial.error.max():.2g} at a tolerance of {trial.backend.tolerance:g}"
    if trial.error.any():
        for factor in (0.2, 30):
            tolerance = min(trial.backend.tolerance * factor, 0.5)
            yield from trial.unchanged(f"error at tolerance {tolerance:g}", trial.run(tolerance=tolerance))


def _invariances(trial: _Trial) -> Iterator[str]:
    backend, batch, weights = trial.backend, trial.batch, trial.weights
    if backend.differences_only:
        shifts = trial.rng.integers(1, 4, (len(batch), len(weights)))[batch.tableau_of]
        yield from trial.unchanged("differences_only", trial.run(Batch(batch.violations + shifts, batch.offsets)))
    if backend.scale_free:
        yield from trial.unchanged("scale_free", trial.run(weights=3 * weights, noise=3 * backend.noise))
    if not backend.uses_noise:
        yield from trial.unchanged("uses_noise = False", trial.run(noise=3.0))
    if backend.linear:
        # With a constraint listed twice, moving weight from one copy to the other changes no harmony.
        doubled = Batch(batch.violations[:, [0, 0, 1, 2]], batch.offsets)
        twin = _Trial(backend, trial.settings, doubled, weights, trial.rng)
        yield from twin.unchanged("linear", twin.run(weights=weights + np.array([-0.45, 0.45, 0, 0])))
    directions = backend.flat_directions(batch)
    if directions is None:
        return
    for direction in directions:
        moved = weights + 0.4 * direction / np.abs(direction).max()
        yield from trial.unchanged("flat_directions", trial.run(weights=moved))


def _concavity(trial: _Trial) -> Iterator[str]:
    if not trial.backend.concave:
        return
    for _ in range(4):
        step = trial.rng.uniform(-0.5, 0.5, len(trial.weights))
        (a, a_error), (b, b_error) = (trial.run(weights=trial.weights + sign * step) for sign in (1, -1))
        if (np.sqrt(np.maximum(a - a_error, 0) * np.maximum(b - b_error, 0)) > trial.p + trial.error + ROUNDING).any():
            yield "concave: ln P midway between two weight vectors is below the mean of its values at them"
            return


def _winners(trial: _Trial) -> Iterator[str]:
    possible = trial.backend.can_win(trial.batch)
    if possible is not None and trial.p[~possible].any():
        yield "can_win: a candidate that is said never to win has a probability above 0"


def _slopes(function: Callable[[Floats], Floats], weights: Floats, step: float) -> Floats:
    """Central differences, with one weight along the last axis."""
    moves = step * np.eye(len(weights))
    return np.stack([(function(weights + move) - function(weights - move)) / (2 * step) for move in moves], axis=-1)


def _derivatives(trial: _Trial) -> Iterator[str]:
    backend, weights = trial.backend, trial.weights
    rows = np.flatnonzero(trial.p > 0.02)
    sampled = trial.error.max() > ROUNDING
    # A wide step lifts the differences of a sampled probability clear of its error.
    step = 0.05 if sampled else STEP
    slack = (0.02 if sampled else 1e-5) + 2 * trial.error.max() / (step * trial.p[rows, None])
    gradient, likelihood = backend.gradient(trial.batch, weights), backend.likelihood(trial.batch, rows, weights)
    if gradient is None and likelihood is None:
        return
    expected = _slopes(lambda w: np.log(trial.run(weights=w)[0][rows]), weights, step)

    def wrong(given: Floats) -> bool:
        return given.shape != expected.shape or not (np.abs(given - expected) <= slack * (1 + np.abs(expected))).all()

    if gradient is not None and (np.shape(gradient) != trial.batch.violations.shape or wrong(gradient[rows])):
        yield "gradient: it differs from finite differences of ln P"
    if likelihood is not None:
        slope = likelihood(weights)
        if not np.allclose(np.exp(slope.log_probabilities), trial.p[rows], atol=5e-3 if sampled else ROUNDING):
            yield "likelihood: its probabilities differ from those of log_probabilities"
        if wrong(slope.gradient):
            yield "likelihood: its gradient differs from finite differences of ln P"
        yield from _hessian(likelihood, slope, weights, step, 0.05 if sampled else 1e-4)


def _hessian(
    likelihood: Callable[[Floats], Slope], at: Slope, weights: Floats, step: float, slack: float
) -> Iterator[str]:
    if at.hessian is not None:
        coefficients = np.linspace(0.5, 1.5, len(at.log_probabilities))
        expected = _slopes(lambda w: coefficients @ likelihood(w).gradient, weights, step)
        if not np.allclose(at.hessian(coefficients), expected, rtol=0, atol=slack * (1 + np.abs(expected).max())):
            yield "likelihood: its Hessian differs from finite differences of its gradient"


def _explanation(trial: _Trial) -> Iterator[str]:
    for violations in trial.batch:
        for working in trial.backend.explain(violations, trial.weights, 0):
            if np.isnan(working.value).any() or np.ndim(working.value) > 2:
                yield f'explain: "{working.key}" is not a number, a vector or a matrix'
                return


_CHECKS = (_repeatability, _order, _error, _invariances, _concavity, _winners, _derivatives, _explanation)
