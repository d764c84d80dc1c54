"""The options of a fit. The command line builds its own from these fields."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

from hginterop.errors import HGInteropError, listing

Range = tuple[float | None, float | None]
INTERVALS = ("auto", "profile", "quadratic", "none")


@dataclass(frozen=True)
class FitOptions:
    """Each field is a keyword of `hginterop.fit`, and an option: `prior_sd` is `--prior-sd`."""

    negative_weights: bool = False
    min_weight: float | None = None
    max_weight: float | None = None
    bounds: Mapping[str, Range] | None = None
    """The lowest and highest value of single constraints. An end that is None keeps the general bound."""
    fix: Mapping[str, float] | None = None
    leave_out: str | Sequence[str] = ()
    prior_mean: float | None = None
    prior_sd: float | None = None
    """The standard deviation of a Gaussian prior on each weight that `prior` does not name."""
    prior: str | os.PathLike[str] | Mapping[str, tuple[float, float]] | None = None
    """A prior file, or each constraint's mean and standard deviation."""
    prior_kind: Literal["sd", "variance"] | None = None
    """What the third column of the prior file holds, if its header does not say."""
    sample_size: float | str | None = None
    """The observations in each tableau: a number, or the heading of a column."""
    total_sample_size: float | None = None
    intervals: Literal["auto", "profile", "quadratic", "none"] = "auto"
    level: float = 0.95
    starts: int = 8
    """How many starting points to try where the likelihood may have several peaks."""
    seed: int = 0
    prior_signs: Literal["negative", "as-written"] | None = None
    """Whether each mean in the prior file stands for its opposite."""

    def __post_init__(self) -> None:
        if self.intervals not in INTERVALS:
            raise HGInteropError(f'intervals is one of {listing(INTERVALS)}, not "{self.intervals}"')
        if self.prior_kind not in (None, "sd", "variance"):
            raise HGInteropError(f'the kind of a prior file is sd or variance, not "{self.prior_kind}"')
        if self.prior_signs not in (None, "negative", "as-written"):
            raise HGInteropError(f'the signs of a prior file are negative or as-written, not "{self.prior_signs}"')
        if not 0.5 <= self.level < 1:
            raise HGInteropError(f"the level of the intervals lies between 0.5 and 1, as 0.95 does, not {self.level:g}")
        if not 1 <= self.starts <= 10_000:
            raise HGInteropError(f"the number of starts lies between 1 and 10,000, not {self.starts}")
        if self.seed < 0:
            raise HGInteropError(f"the seed is a whole number, 0 or more, not {self.seed}")
        if self.prior_mean is not None and self.prior_sd is None:
            raise HGInteropError("a prior's mean needs its standard deviation too: add --prior-sd")
        if self.prior_kind is not None and (self.prior is None or isinstance(self.prior, Mapping)):
            raise HGInteropError("--prior-kind describes a file given with --prior. --prior-sd is always a σ.")

    @classmethod
    def split(cls, keywords: Mapping[str, Any]) -> tuple["FitOptions", dict[str, Any]]:
        """The fit's options among Python keywords, and the remaining keywords."""
        ours = {field.name for field in fields(cls)}
        rest = {name: value for name, value in keywords.items() if name not in ours}
        return cls(**{name: value for name, value in keywords.items() if name in ours}), rest
