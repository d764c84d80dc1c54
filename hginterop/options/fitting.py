"""The options of a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hginterop.errors import HGInteropError
from hginterop.options import kinds
from hginterop.options.declaring import Option, Options, option
from hginterop.options.files import SIGNS
from hginterop.options.kinds import Kind, Range
from hginterop.options.naming import named
from hginterop.options.numbers import is_number, parse_number

OneOrEach = float | Sequence[float] | Mapping[str, float]
"""One number for all the constraints, or one for each, in order or by name."""
MOST_STARTS = 10_000
FITTED, CROSS_VALIDATED = "fit", "cross-validate"


@dataclass(frozen=True)
class FitOptions(Options):
    """The keywords of `hginterop.fit`."""

    heading = "fitting"

    negative_weights: bool = option(False, "let weights go below 0", label="Allow negative weights")
    min_weight: float | None = option(
        None, "the lowest value of any weight", kind=kinds.LIMIT, label="Lowest weight", placeholder="W", unset="0"
    )
    max_weight: float | None = option(
        None, "the highest value of any weight", kind=kinds.LIMIT, label="Highest weight", placeholder="W", unset="none"
    )
    bounds: Mapping[str, Range] | None = option(None, "one weight's bounds; either may be left out", kind=kinds.RANGES)
    fix: Mapping[str, float] | None = option(
        None, "hold weights at these values", kind=kinds.NAMED_NUMBERS, label="Fixed weights", placeholder="NAME=W"
    )
    leave_out: Sequence[str] = option((), "fit without a constraint", placeholder="NAME")
    prior_mean: OneOrEach | None = option(
        None, "the prior's mean", kind=kinds.NUMBER_OR_ONE_EACH, label="Prior's mean", placeholder="MU", unset="0"
    )
    prior_sd: OneOrEach | None = option(
        None,
        "a Gaussian prior on each weight, with this standard deviation",
        kind=kinds.NUMBER_OR_ONE_EACH,
        label="Prior's SD",
        placeholder="SD",
        unset="none",
    )
    prior: str | Mapping[str, tuple[float, float]] | None = option(
        None, "a file with a constraint, a mean and a spread on each line", kind=kinds.FILE_OR_TABLE, label="Prior file"
    )
    prior_kind: str | None = option(
        None,
        "that spread: sd as in maxent.ot, variance as in the MaxEnt Grammar Tool",
        ("sd", "variance"),
        about="prior",
    )
    sample_size: float | str | None = option(
        None,
        "the observations in each tableau, if the frequencies are proportions: a number, or a column's heading",
        kind=kinds.COUNT_OR_COLUMN,
        label="Observations in each tableau",
    )
    total_sample_size: float | None = option(
        None, "the observations in the whole file", kind=kinds.COUNT, label="Observations in all"
    )
    intervals: str = option("auto", "how to find the weights' intervals", ("auto", "profile", "quadratic", "none"))
    level: float = option(0.95, "their confidence level", label="Confidence level", placeholder="P")
    starts: int = option(8, "starting points, where the likelihood may have several peaks", label="Starting points")
    seed: int = option(0, "the seed of those starts, and of cross-validation")
    prior_signs: str | None = option(
        None,
        "negative: a mean of -2 in the prior file is a weight of 2, and 2 is -2; as-written: each is what it says",
        SIGNS,
        about="prior",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0.5 <= self.level < 1:
            raise HGInteropError(f"the level of the intervals lies between 0.5 and 1, as 0.95 does, not {self.level:g}")
        if not 1 <= self.starts <= MOST_STARTS:
            raise HGInteropError(f"the number of starts lies between 1 and {MOST_STARTS:,}, not {self.starts}")
        if self.seed < 0:
            raise HGInteropError(f"the seed is a whole number, 0 or more, not {self.seed}")
        if self.prior_mean is not None and self.prior_sd is None:
            raise HGInteropError(f"a prior's mean needs its standard deviation too: add {named('prior_sd')}")
        for name in ("prior_kind", "prior_signs"):
            if getattr(self, name) is not None and not isinstance(self.prior, str):
                raise HGInteropError(
                    f"{named(name)} describes a file given with {named('prior')}. {named('prior_sd')} is always a σ."
                )


def _temperature(given: float | str) -> float | str:
    if not isinstance(given, str) or is_number(given):
        return parse_number(given)
    if (word := given.strip().casefold()) not in (FITTED, CROSS_VALIDATED):
        raise HGInteropError(f'"{given}" is not a number, {FITTED} or {CROSS_VALIDATED}.')
    return word


PREDICTION_TEMPERATURE = Option(
    "temperature",
    None,
    f"divide every harmony by this when predicting; {FITTED} finds the best for those tableaux, and {CROSS_VALIDATED} "
    "the best for held-out training inputs",
    kind=Kind("T", _temperature),
    about="predict",
)
