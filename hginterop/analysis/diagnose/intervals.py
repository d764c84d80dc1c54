"""Confidence intervals for sums and differences of logits or probits."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from hginterop.analysis.scales import Scale
from hginterop.data.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Interval:
    """Estimates with their confidence limits, which are NaN if the frequencies are not counts."""

    estimate: Floats
    low: Floats
    high: Floats
    extreme: Bools
    """Whether a rate of 0 or 1 is involved."""


def wilson_log_odds(own: Floats, rival: Floats, z: float) -> tuple[Floats, Floats]:
    """Wilson's limits for own / (own + rival), as log odds: ln(own / rival) ± 2 asinh(z √(1/own + 1/rival) / 2).

    At a count of 0, one limit is infinite and the other is ln(z² / n), as the formula tends to.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        centre, reach = np.log(own / rival), 2 * np.arcsinh(z * np.sqrt(1 / own + 1 / rival) / 2)
        edge = np.log(z**2 / (own + rival))
        return np.where(rival == 0, -edge, centre - reach), np.where(own == 0, edge, centre + reach)


def contrast(scale: Scale, counts: Floats, sides: Ints, counted: bool, level: float) -> Interval:
    """For each row of `sides`, the sum of their rates on the scale. A mirrored side is thereby subtracted.

    The limits combine each rate's Wilson limits (l, u): Σx - √Σ(x - l)² to Σx + √Σ(u - x)², the method of variance
    estimates recovery. A rate of 0 or 1 makes one limit infinite, and is itself estimated with half an observation
    added to each candidate. If such rates pull both ways, the data say nothing, and the estimate is NaN.
    """
    own, rival = counts[sides], counts[sides ^ 1]
    extreme = (own == 0) | (rival == 0)
    half = np.where(extreme & counted, 0.5, 0.0)
    with np.errstate(divide="ignore", invalid="ignore"):
        values = scale.of_log_odds(np.log((own + half) / (rival + half)))
        silent = (own == 0).any(axis=1) & (rival == 0).any(axis=1)
        estimate = values.sum(axis=1)
        limits = wilson_log_odds(own, rival, float(ndtri((1 + level) / 2)))
        reach = [np.sqrt(((scale.of_log_odds(limit) - values) ** 2).sum(axis=1)) for limit in limits]
        low, high = (np.where(counted & ~silent, end, np.nan) for end in (estimate - reach[0], estimate + reach[1]))
    return Interval(np.where(silent, np.nan, estimate), low, high, extreme.any(axis=1))
