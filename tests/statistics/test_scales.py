"""The logit and probit scales, against mpmath."""

import mpmath
import numpy as np
import pytest
from pytest import approx

from hginterop.analysis.scales import LOGIT, PROBIT

RATES = {LOGIT: mpmath.sigmoid, PROBIT: mpmath.ncdf}


@pytest.mark.parametrize("scale", RATES)
@pytest.mark.parametrize("value", [-30, -3, -0.4, 0, 1.5, 8])
def test_a_rate_and_its_derivatives(scale, value):
    with mpmath.workdps(50):
        log, slope, bend = map(float, mpmath.diffs(lambda x: mpmath.log(RATES[scale](x)), value, 2))
        log_odds = float(mpmath.log(RATES[scale](value) / RATES[scale](-value)))
    assert np.ravel(scale.log_rate(np.array([value], float))) == approx([log, slope, -bend], rel=1e-8, abs=0)
    assert scale.of_log_odds(np.array([log_odds])) == approx([value])
