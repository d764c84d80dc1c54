"""Whether a fit falls short of the data by more than chance."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from hginterop.analysis.fit.maximum import maximum_of
from hginterop.analysis.fit.result import Fitted
from hginterop.analysis.significance import ratio_p
from hginterop.data.scored import outcome_logs

LEAST_EXPECTED, AMPLE, AMPLE_SHARE = 1, 5, 0.8
"""Cochran's rule for χ²: no expected count is under 1, and four in five are 5 or more."""


@dataclass(frozen=True)
class Misfit:
    """The test of a fit's deviance."""

    deviance: float
    df: int
    p: float
    worst_input: str
    """That of the tableau with the largest part of the deviance."""


def misfit(fitted: Fitted) -> Misfit | None:
    """None where the counts don't support the test, or the fit is not a plain maximum of the likelihood."""
    if fitted.sample.size is None or fitted.spec.prior.applies.any() or maximum_of(fitted) is None:
        return None
    batch, counts = fitted.data.batch, fitted.sample.data.frequencies
    totals, logs = batch.totals(counts), outcome_logs(fitted.data, fitted.log_probabilities)
    possible = np.isfinite(logs) & (totals[batch.tableau_of] > 0)
    expected = totals[batch.tableau_of] * np.exp(logs)
    if expected[possible].min() < LEAST_EXPECTED or (expected[possible] >= AMPLE).mean() < AMPLE_SHARE:
        return None
    # A weight that its bound has stopped has used up no degree of freedom.
    domain = fitted.domain
    stopped = domain.free & ~fitted.loose & ((fitted.weights == domain.lower) | (fitted.weights == domain.upper))
    df = int(possible.sum() - np.count_nonzero(totals) - fitted.parameters + stopped.sum())
    if df < 1:
        return None
    parts = batch.totals(np.asarray(xlogy(counts, counts) - xlogy(counts, expected), float))
    worst = fitted.data.inputs[int(parts.argmax())]
    return Misfit(fitted.deviance, df, ratio_p(fitted.deviance, df), worst)
