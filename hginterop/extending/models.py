"""The backend contract: what a model must and may provide."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.batch import Batch
from hginterop.data.grammar import ValueKind
from hginterop.errors import HGInteropError, suggestion
from hginterop.options.declaring import Option
from hginterop.progress import task

DEFAULT_NOISE = 1.0
DEFAULT_TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Estimate:
    """Log-probabilities, with bounds on the error of each P and of each ln P where the backend knows them."""

    log_probabilities: Floats
    error: Floats | None = None
    relative_error: Floats | None = None


@dataclass(frozen=True, eq=False)
class Slope:
    """ln P of some candidates at one weight vector, with its derivatives."""

    log_probabilities: Floats
    gradient: Floats
    """∂ ln P / ∂ weight: candidates × constraints."""
    hessian: Callable[[Floats], Floats] | None = None
    """Given a coefficient c for each candidate, the constraints × constraints matrix Σ c ∇² ln P."""


Part = tuple[Bools, Callable[[Floats], Slope]]
"""Which of some candidates a function covers, and their `Slope` at any weights."""


def joined(*parts: Part) -> Part:
    """One function from several that cover different candidates. It has a Hessian if they all do."""
    covered = np.logical_or.reduce([mask for mask, _ in parts])
    used = [(mask[covered], function) for mask, function in parts if mask.any()]

    def slope(weights: Floats) -> Slope:
        found = [(mask, function(weights)) for mask, function in used]
        logs, gradient = np.zeros(covered.sum()), np.zeros((covered.sum(), len(weights)))
        for mask, part in found:
            logs[mask], gradient[mask] = part.log_probabilities, part.gradient

        def hessian(coefficients: Floats) -> Floats:
            return sum(
                (part.hessian(coefficients[mask]) for mask, part in found if part.hessian),
                np.zeros((len(weights),) * 2),
            )

        return Slope(logs, gradient, hessian if all(part.hessian for _, part in found) else None)

    return covered, used[0][1] if len(used) == 1 else slope


@dataclass(frozen=True, eq=False)
class Working:
    """A quantity that `explain` shows for one candidate: a number, or a vector or matrix over its rivals."""

    key: str
    """Its name in JSON, such as 'covariance'."""
    title: str
    value: float | Floats


class Backend(ABC):
    """A model. Only `name` and `log_probabilities` are required, and nothing undeclared is assumed."""

    name: ClassVar[str]
    """The word by which users choose it."""
    title: ClassVar[str] = ""
    """The name in column headings. It defaults to `name`."""
    options: ClassVar[tuple[Option, ...]] = ()
    values: ClassVar[ValueKind] = "weights"
    bounds: ClassVar[tuple[float, float] | None] = None
    """Default bounds in a fit. None means (0, ∞) for weights, and no bounds for other values."""
    uses_noise: ClassVar[bool] = True
    concave: bool = False
    """Whether each ln P is concave in the weights, so that one start finds the optimum."""
    differences_only: bool = False
    """Whether adding a constant to one constraint's violations throughout a tableau changes nothing."""
    linear: bool = False
    """Whether the weights matter only through differences of harmony, a candidate gaining as its lead grows."""
    clips: bool = False
    """Whether a noisy weight has a floor, so that a constraint of weight 0 still penalises its violations."""
    scale_free: ClassVar[bool] = False
    """Whether multiplying the weights and the noise by one positive number changes nothing."""
    closed_form: ClassVar[bool] = False
    """Whether it is as quick to compute as MaxEnt, so that a fit gains nothing by asking MaxEnt for weights to try."""
    praat_strategy: ClassVar[str | None] = None
    """The Praat decision strategy that computes this model (at noise 0, if the model uses no noise)."""

    def __init__(self, noise: float = DEFAULT_NOISE, tolerance: float = DEFAULT_TOLERANCE, **options: object) -> None:
        if self.uses_noise and not (math.isfinite(noise) and noise > 0):
            raise HGInteropError(f"the noise of {self.name} is a standard deviation and must be above 0, not {noise:g}")
        if not 0 < tolerance < 1:
            raise HGInteropError(f"the tolerance must lie between 0 and 1, such as 1e-4, not {tolerance:g}")
        known = {option.name: option for option in self.options}
        for name in options.keys() - known.keys():
            raise HGInteropError(f'the model {self.name} has no option "{name}".{suggestion(name, known)}')
        self.noise = float(noise)
        self.tolerance = float(tolerance)
        self.settings: Mapping[str, str | float | int] = {
            name: option.parse(options.get(name, option.default)) for name, option in known.items()
        }

    def __reduce__(self) -> tuple[Callable[[], "Backend"], tuple[()]]:
        """A backend is its class and its settings. Whatever else it holds is a cache, which a pickle leaves out."""
        return partial(type(self), self.noise, self.tolerance, **self.settings), ()

    @property
    def label(self) -> str:
        """Its name in headings and messages."""
        return self.title or self.name

    @property
    def unit(self) -> float:
        """The size of a difference in harmony that matters: the noise, or 1 if there is none."""
        return self.noise if self.uses_noise and self.noise else 1.0

    @abstractmethod
    def log_probabilities(self, batch: Batch, weights: Floats) -> Floats:
        """ln P of each candidate in the batch; -inf for one that can't win."""

    def estimate(self, batch: Batch, weights: Floats) -> Estimate:
        """`log_probabilities` with its error. Override this to state one."""
        return Estimate(self.log_probabilities(batch, weights))

    def gradient(self, batch: Batch, weights: Floats) -> Floats | None:
        """∂ ln P / ∂ weight, as candidates × constraints. With None, a fit takes finite differences."""
        return None

    def likelihood(self, batch: Batch, rows: Ints, near: Floats) -> Callable[[Floats], Slope] | None:
        """A fast route for fitting, in place of `gradient`: a function from weights to the `Slope` of `rows` alone.

        The function must be smooth, so any random points or orderings are chosen now, to suit the weights `near`.
        A fit asks again when it has moved far from them.
        """
        return None

    def flat_directions(self, batch: Batch) -> Floats | None:
        """Independent directions, one a row, in which the weights can move without changing any probability.

        The data determine as many parameters as there are constraints, less these. None leaves it to `linear`
        and `differences_only`.
        """
        return None

    def can_win(self, batch: Batch) -> Bools | None:
        """False for each candidate whose probability is 0 whatever the weights."""
        return None

    def explain(self, violations: Floats, weights: Floats, candidate: int) -> list[Working]:
        """This model's own steps towards one candidate's probability in one tableau."""
        return []


class TableauBackend(Backend):
    """A backend written for one tableau at a time."""

    @abstractmethod
    def tableau(self, violations: Floats, weights: Floats) -> Floats:
        """ln P of each candidate, given one tableau's violations (candidates × constraints)."""

    def log_probabilities(self, batch: Batch, weights: Floats) -> Floats:
        parts = []
        with task(self.label, len(batch)) as advance:
            for violations in batch:
                parts.append(self.tableau(violations, weights))
                advance(1)
        return np.concatenate(parts)


class EstimatingBackend(Backend):
    """A backend that computes probabilities and their error in one pass."""

    @abstractmethod
    def estimate(self, batch: Batch, weights: Floats) -> Estimate:
        """ln P of each candidate in the batch, with its error."""

    def log_probabilities(self, batch: Batch, weights: Floats) -> Floats:
        return self.estimate(batch, weights).log_probabilities
