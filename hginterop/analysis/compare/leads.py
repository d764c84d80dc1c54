"""How far one fit is ahead of another, and whether that could be chance.

Where one fit is a special case of the other, the test is the likelihood ratio. Otherwise it is Vuong's (1989): the
difference in log-likelihood is a sum over the observations, whose spread gives its standard error.
"""

import math
from dataclasses import dataclass

import numpy as np

from hginterop.analysis.compare.constraint_tests import NO_LOSS, obstacle
from hginterop.analysis.compare.observations import observations
from hginterop.analysis.evaluate import evaluate
from hginterop.analysis.fit.cones import ZERO
from hginterop.analysis.fit.result import Fitted
from hginterop.analysis.significance import ratio_p
from hginterop.data.arrays import Floats, Ints
from hginterop.data.scored import outcome_logs

SAME_PROBABILITY = 1e-6
"""Beyond the errors that two results state."""


@dataclass(frozen=True)
class Lead:
    difference: float
    """In log-likelihood. It is negative if the leader is ahead only for its fewer parameters."""
    standard_error: float
    p: float
    """NaN under a prior, and without a sample size."""
    df: int | None = None
    """That of the likelihood-ratio test, if the fits are nested."""


def lead(first: Fitted, second: Fitted) -> Lead:
    """Of the first over the second, which has the same observations and no lower an AIC."""
    difference = first.log_likelihood - second.log_likelihood
    if first.sample.size is None:
        return Lead(difference, math.nan, math.nan)
    error = _standard_error(first, second)
    if first.spec.prior.applies.any() or second.spec.prior.applies.any():
        return Lead(difference, error, math.nan)
    larger, smaller = (first, second) if first.parameters > second.parameters else (second, first)
    df, gain = larger.parameters - smaller.parameters, larger.log_likelihood - smaller.log_likelihood
    if df and larger.model == smaller.model and not (obstacle(larger) or obstacle(smaller)):
        if (added := _added(larger, smaller)) is not None:
            bounded = bool(larger.domain.ends_at_zero[added].all())
            return Lead(difference, error, _nested_p(gain, df, bounded=bounded), df)
        if _spans(larger, smaller):
            return Lead(difference, error, _nested_p(gain, df, bounded=False), df)
    # A lead that is due to more parameters, or only to fewer, is no evidence. Nor is one within the numerical error.
    slack = NO_LOSS + np.nansum([first.log_likelihood_error, second.log_likelihood_error])
    earned = min(difference, (second.aic - first.aic) / 2) - slack
    return Lead(difference, error, math.erfc(earned / max(error, NO_LOSS) / math.sqrt(2)) if earned > 0 else 1.0)


def _attested(fitted: Fitted) -> Ints:
    """The rows with observations, in an order that depends on their labels and counts but not on the file's layout."""
    return np.array([row for _, rows in sorted(observations(fitted.sample.data)) for row in rows])


def _observed_logs(fitted: Fitted, logs: Floats, rows: Ints) -> Floats:
    return outcome_logs(fitted.data, logs)[rows]


def _paired_rows(first: Fitted, second: Fitted) -> tuple[Ints, Ints]:
    if first.data is second.data:
        rows = np.flatnonzero(first.sample.data.frequencies)
        return rows, rows
    return _attested(first), _attested(second)


def _standard_error(first: Fitted, second: Fitted) -> float:
    ours, theirs = _paired_rows(first, second)
    counts = first.sample.data.frequencies[ours]
    with np.errstate(invalid="ignore"):
        gaps = _observed_logs(first, first.log_probabilities, ours)
        gaps = gaps - _observed_logs(second, second.log_probabilities, theirs)
        return math.sqrt(counts @ (gaps - np.average(gaps, weights=counts)) ** 2)


def _reproduces(larger: Fitted, weights: Floats, smaller: Fitted) -> bool:
    """Nesting is tried, not assumed: under NHG a constraint with a weight of 0 still adds noise."""
    ours, theirs = _paired_rows(larger, smaller)
    logs = evaluate(larger.backend, larger.data.batch_without(larger.left_out), weights).log_probabilities
    found = np.exp(_observed_logs(larger, logs, ours))
    wanted = np.exp(_observed_logs(smaller, smaller.log_probabilities, theirs))
    slack = SAME_PROBABILITY + (0 if smaller.error is None else 2 * smaller.error.max())
    return bool(np.abs(found - wanted).max() <= slack)


def _added(larger: Fitted, smaller: Fitted) -> Ints | None:
    """The columns that the larger fit adds, if with those at 0 it can be the smaller one."""
    kept = {name: k for k, name in enumerate(smaller.data.constraints) if name not in smaller.left_out}
    names = larger.data.constraints
    weights = np.array([smaller.weights[kept[name]] if name in kept else 0.0 for name in names])
    fitted_there = [name in kept and smaller.domain.free[kept[name]] for name in names]
    added = np.flatnonzero(larger.domain.free & ~np.array(fitted_there))
    if not len(added) or weights[added].any() or not larger.domain.contains(weights):
        return None
    return added if _reproduces(larger, weights, smaller) else None


def _spans(larger: Fitted, smaller: Fitted) -> bool:
    """Whether the larger fit's constraints can combine to give each of the smaller one's, as after a split."""
    layouts = [(one.data.inputs, one.data.candidates, one.data.offsets.tolist()) for one in (larger, smaller)]
    if not larger.backend.linear or layouts[0] != layouts[1]:
        return False
    batch, domain, free = larger.data.batch, larger.domain, larger.domain.free
    attested = batch.totals(larger.sample.data.frequencies)[batch.tableau_of] > 0
    have, need = (one.data.batch_without(one.left_out).differences()[attested] for one in (larger, smaller))
    harmony = need @ smaller.weights - have[:, ~free] @ larger.weights[~free]
    have, need = have[:, free], need[:, smaller.domain.free]
    gaps = have @ np.linalg.lstsq(have, need, rcond=None)[0] - need
    if (np.abs(gaps).max(axis=0) > ZERO * np.abs(need).max(axis=0)).any():
        return False
    from scipy.optimize import lsq_linear

    weights = larger.weights.copy()
    weights[free] = lsq_linear(have, harmony, (domain.lower[free], domain.upper[free]), method="bvls").x
    return _reproduces(larger, weights, smaller)


def _nested_p(gain: float, df: int, *, bounded: bool) -> float:
    return ratio_p(2 * gain, df, bounded=bounded) if gain > NO_LOSS else 1.0
