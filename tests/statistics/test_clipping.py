"""Tests and standard errors under a model in which a weight of 0 still acts."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.stats import chi2

import hginterop
from tests.statistics import peers
from tests.statistics.samples import contests
from tests.support import SCHWA, run


@pytest.mark.parametrize(("counts", "options"), [([30, 10], {}), ([36, 4], {}), ([26, 14], {"negative_weights": True})])
def test_the_null_is_the_model_without_the_constraint(counts, options):
    """Without it the two candidates tie. At a weight of 0 it acts half of the time, and the first gets 3/4."""
    (test,) = hginterop.compare(contests([[1]], [counts]), "censored-nhg", **options).tests["censored-nhg"]
    statistic = 2 * (peers.saturated(counts) - 40 * math.log(0.5))
    assert (test.statistic, test.null_log_likelihood) == approx((statistic, 40 * math.log(0.5)), abs=2e-3)
    assert test.p == approx(chi2.sf(statistic, 1) / 2, rel=2e-3)


def test_a_constraint_that_does_harm_at_any_weight():
    harmful, idle = hginterop.compare(contests([[1, 0]], [[20, 20]]), "censored-nhg").tests["censored-nhg"]
    assert (harmful.statistic, harmful.p, harmful.remark) == (0, 1, "Censored NHG fits better without it")
    assert harmful.null_log_likelihood == approx(40 * math.log(0.5))
    assert (idle.p, idle.remark) == (1, "it has no effect")


def test_the_report_says_how_each_model_is_tested():
    text = " ".join(run("compare", SCHWA, "--model", "censored-nhg", "--model", "maxent").out.split())
    assert "fixed at 0 and the others are refitted. Under Censored NHG it is left out instead" in text


def test_a_standard_error_that_its_interval_belies_is_withheld():
    """A is barely held at 0, and B is known only as well as A + B, until A is let go."""
    data = contests([[1, 0], [1, 1]], [[4, 5], [9000, 1000]])
    fit = hginterop.fit(data)
    height = peers.maxent_height([[[0, 0], [1, 0]], [[0, 0], [1, 1]]], [[4, 5], [9000, 1000]])
    assert fit.intervals[1, 0] == approx(peers.profile_end(height, [(0, 9)] * 2, 1, math.log(9), 0), abs=5e-3)
    assert fit.belied.tolist() == [False, True]
    assert np.isnan(fit.standard_errors).all()
    assert hginterop.fit(data, intervals="none").standard_errors[1] == approx(math.sqrt(1 / 9000 + 1 / 1000), rel=1e-3)


def test_the_report_says_why_a_standard_error_is_missing_or_doubtful():
    assert "No SE is given for NoSchwa" in run("fit", SCHWA, "--model", "censored-nhg").out
    assert "may be far too small" in run("fit", SCHWA, "--model", "censored-nhg", "--intervals", "none").out
