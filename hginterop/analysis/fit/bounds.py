"""Bounds, fixed weights and priors, matched to the constraints."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from hginterop.data.arrays import Bools, Floats
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, listing
from hginterop.extending.models import Backend
from hginterop.options.fitting import FitOptions, OneOrEach
from hginterop.options.naming import named

Value = TypeVar("Value")
LARGEST = 1e12
"""Beyond this, a double can't hold a weight and a difference in harmony that matters."""


@dataclass(frozen=True, eq=False)
class Prior:
    """Independent Gaussian priors. The penalty is Σ (w - mean)² / 2σ²; a constraint without one has σ = ∞."""

    mean: Floats
    sd: Floats
    notes: tuple[str, ...] = ()

    @classmethod
    def none(cls, width: int) -> "Prior":
        return cls(np.zeros(width), np.full(width, np.inf))

    @property
    def precision(self) -> Floats:
        return self.sd**-2.0

    @property
    def applies(self) -> Bools:
        return np.isfinite(self.sd)

    @property
    def summary(self) -> str:
        """A few words that follow "with"."""
        if not self.applies.any():
            return "no prior"
        if len(set(zip(self.mean, self.sd, strict=True))) > 1:
            return "Gaussian priors"
        return f"Gaussian priors of mean {self.mean[0]:g} and standard deviation {self.sd[0]:g}"


@dataclass(frozen=True, eq=False)
class Domain:
    """Where the weights may lie, and the prior over that. A fixed weight has equal bounds."""

    lower: Floats
    upper: Floats
    prior: Prior

    @property
    def free(self) -> Bools:
        return self.lower < self.upper

    @property
    def held(self) -> Bools:
        """The weights that have one best value whatever the data: fixed ones, and those with a prior."""
        return ~self.free | self.prior.applies

    def clip(self, weights: Floats) -> Floats:
        return np.minimum(np.maximum(weights, self.lower), self.upper)

    def clip_one(self, column: int, value: float) -> float:
        return float(np.clip(value, self.lower[column], self.upper[column]))

    def bound(self, column: int, sign: float) -> float:
        """A weight's upper bound for a positive sign, and otherwise its lower."""
        return float(self.upper[column] if sign > 0 else self.lower[column])

    @property
    def ends_at_zero(self) -> Bools:
        return np.asarray((self.lower == 0) | (self.upper == 0))

    def contains(self, weights: Floats) -> bool:
        return bool((self.clip(weights) == weights).all())

    def fixing(self, column: int, value: float) -> "Domain":
        lower, upper = self.lower.copy(), self.upper.copy()
        lower[column] = upper[column] = value
        return Domain(lower, upper, self.prior)

    def without_prior(self) -> "Domain":
        return replace(self, prior=Prior.none(len(self.lower)))


def columns_named(data: Tableaux, names: str | Iterable[str]) -> list[int]:
    """The columns of some constraints. One text may list several with commas, though a name may hold commas too."""
    columns: list[int] = []
    for text in [names] if isinstance(names, str) else names:
        parts, start = text.split(","), 0
        while start < len(parts):
            for stop in range(len(parts), start, -1):
                try:
                    columns.append(data.constraint_index(",".join(parts[start:stop]).strip()))
                except HGInteropError:
                    if stop == start + 1:
                        raise
                else:
                    start = stop
                    break
    return sorted(set(columns))


def _by_column(data: Tableaux, entries: Iterable[tuple[str, Value]], where: str) -> dict[int, Value]:
    found: dict[int, Value] = {}
    for name, value in entries:
        try:
            column = data.constraint_index(name)
        except HGInteropError as error:
            raise HGInteropError(f"in {where}, {error}") from None
        if column in found:
            raise HGInteropError(f'in {where}, "{data.constraints[column]}" is named twice. Keep one.')
        found[column] = value
    return found


def _moderate(value: float, what: str) -> float:
    if not abs(value) <= LARGEST:
        raise HGInteropError(f"{what} must be a number between -{LARGEST:g} and {LARGEST:g}, not {value:g}")
    return float(value)


def _prior_pair(mean: float, sd: float) -> tuple[float, float]:
    if not sd >= 1 / LARGEST:
        raise HGInteropError(
            f"a prior's standard deviation must be above 0, not {sd:g}. To pin a weight, use {named('fix')}."
        )
    return _moderate(mean, "a prior's mean"), sd


def _for_each(data: Tableaux, given: OneOrEach, unnamed: float) -> list[float]:
    width = len(data.constraints)
    if isinstance(given, Mapping):
        by_column = _by_column(data, given.items(), "the prior")
        return [by_column.get(column, unnamed) for column in range(width)]
    if not isinstance(given, Sequence):
        return [given] * width
    if len(given) != width:
        raise HGInteropError(f"a prior needs one number, or one for each of the {width} constraints, not {len(given)}")
    return list(given)


def prior_of(data: Tableaux, options: FitOptions) -> Prior:
    prior = Prior.none(len(data.constraints))
    if options.prior_sd is not None:
        means, sds = _for_each(data, options.prior_mean or 0.0, 0.0), _for_each(data, options.prior_sd, math.inf)
        for column, pair in enumerate(zip(means, sds, strict=True)):
            prior.mean[column], prior.sd[column] = _prior_pair(*pair)
    if options.prior is None:
        return prior
    notes: tuple[str, ...] = ()
    if isinstance(options.prior, Mapping):
        given = _by_column(data, options.prior.items(), "the prior")
    else:
        from hginterop.formats.priors import read_priors

        read = read_priors(options.prior, options.prior_kind, options.prior_signs)
        pairs = zip(read.mu, read.sigma, strict=True)
        given = _by_column(data, zip(read.names, pairs, strict=True), str(options.prior))
        notes = tuple(read.notes)
    for column, (mean, sd) in given.items():
        prior.mean[column], prior.sd[column] = _prior_pair(mean, sd)
    if bare := [name for name, applies in zip(data.constraints, prior.applies, strict=True) if not applies]:
        notes += (
            f"There is no prior on {listing(bare)}. Use {named('prior_sd')} to give one to those that are not named.",
        )
    return replace(prior, notes=notes)


def domain_of(data: Tableaux, backend: Backend, options: FitOptions, prior: Prior) -> Domain:
    """The backend's own bounds, overridden by the options from the most general to the most particular."""
    low, high = backend.bounds or (0.0 if backend.values == "weights" else -math.inf, math.inf)
    if options.negative_weights:
        low = -math.inf
    if options.min_weight is not None:
        low = options.min_weight
    if options.max_weight is not None:
        high = options.max_weight
    lower, upper = np.full(len(data.constraints), float(low)), np.full(len(data.constraints), float(high))
    for column, (least, most) in _by_column(data, (options.bounds or {}).items(), "the bounds").items():
        lower[column] = low if least is None else least
        upper[column] = high if most is None else most
    fixed = _by_column(data, (options.fix or {}).items(), "the fixed weights")
    for column in columns_named(data, options.leave_out):
        if column in fixed:
            raise HGInteropError(f'"{data.constraints[column]}" is both fixed and left out. Choose one.')
        fixed[column] = 0.0
    for column, value in fixed.items():
        lower[column] = upper[column] = _moderate(value, "a fixed weight")
    if (empty := ~(lower <= upper) | (lower > LARGEST) | (upper < -LARGEST)).any():
        column = int(empty.argmax())
        raise HGInteropError(
            f'no weight for "{data.constraints[column]}" lies between its lower bound of {lower[column]:g} and its '
            f"upper bound of {upper[column]:g}. Change one of them."
        )
    return Domain(lower, upper, prior)
