"""What may be known of fitted weights besides their values. An estimator adds the layers that it can supply.

A layer must pickle, and may leave its figures uncomputed until they are asked for.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.batch import Batch
from hginterop.options.fitting import FitOptions


class Identifiability(ABC):
    """Which weights and predictions the data determine."""

    unbounded: Ints
    """1 for each weight that rises without bound, -1 for each that falls, and otherwise 0."""
    runaway: Bools
    """The weights that can grow without bound as they rule out unattested candidates."""
    centred: bool
    """Whether the values are determined only up to a shift, and are given with a mean of 0."""
    reference: int | None = None
    """If they are determined only up to a shift, and are given relative to one of them, its column."""

    @abstractmethod
    def parameters(self) -> int:
        """How many parameters the data determine."""

    @abstractmethod
    def equally_good(self) -> Floats:
        """Constraints × 2: the least and greatest of each weight's best values. An end that is not known is NaN."""

    @abstractmethod
    def undetermined(self, batch: Batch, logs: Floats) -> Bools:
        """The candidates of new tableaux whose probability differs between equally good fits. `logs` are their ln P."""


@dataclass(frozen=True, eq=False)
class Intervals:
    ends: Floats
    """Constraints × 2. An end may be infinite, and is NaN where a weight has no interval."""
    methods: tuple[str, ...]
    """For each weight, the method's name, such as "profile" or "quadratic"; "" where it has no interval."""


class Uncertainty(ABC):
    """How far the weights might be from the truth. It is consulted only if the sample size is known."""

    @abstractmethod
    def standard_errors(self) -> Floats:
        """NaN for a weight that has none."""

    @abstractmethod
    def intervals(self, options: FitOptions) -> Intervals:
        """Confidence intervals at the level, and by the method, that the options ask for."""
