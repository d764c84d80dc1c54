"""Confidence intervals for weights."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq
from scipy.special import log_expit
from scipy.stats import chi2, norm

import hginterop
from tests.statistics import peers
from tests.statistics.samples import MODELS, VOWELS, R, contests, tableaux

DROP = chi2.ppf(0.95, 1) / 2


@pytest.mark.parametrize("model", MODELS)
def test_profile_intervals_at_another_level_agree_with_r(model):
    fit = hginterop.fit(hginterop.read(VOWELS), model, negative_weights=True, level=0.8, intervals="profile")
    assert fit.intervals.ravel() == approx(R[f"{model} intervals 0.8"], abs=1e-3)


@pytest.mark.parametrize("level", [0.8, 0.95])
@pytest.mark.parametrize("model", MODELS)
def test_quadratic_intervals_are_walds(model, level):
    fit = hginterop.fit(hginterop.read(VOWELS), model, negative_weights=True, level=level, intervals="quadratic")
    wald = norm.interval(level, R[f"{model} weights"], R[f"{model} standard_errors"])
    assert fit.intervals == approx(np.transpose(wald), abs=1e-3)
    assert fit.interval_methods == ("quadratic",) * 4


def test_a_quadratic_interval_under_a_prior_adds_its_precision():
    fit = hginterop.fit(contests([[1]], [[30, 10]]), prior_mean=math.log(3), prior_sd=0.25, intervals="quadratic")
    spread = (40 * 0.75 * 0.25 + 16) ** -0.5
    assert fit.standard_errors == approx([spread])
    assert fit.intervals[0] == approx(norm.interval(0.95, math.log(3), spread), abs=1e-4)


def test_no_intervals_leave_the_standard_errors():
    fit = hginterop.fit(hginterop.read(VOWELS), negative_weights=True, intervals="none")
    assert np.isnan(fit.intervals).all()
    assert (fit.intervals.shape, fit.interval_methods) == ((4, 2), ("",) * 4)
    assert fit.standard_errors == approx(R["maxent standard_errors"], rel=1e-3)


def binomial_end(counts, inside, outside, top=None):
    top = peers.saturated(counts) if top is None else top
    return brentq(lambda w: top - counts @ log_expit([w, -w]) - DROP, inside, outside)


@pytest.mark.parametrize("size", [1, 0.01, 40])
@pytest.mark.parametrize("counts", [[3, 1], [200, 1], [1, 9], [50_000, 1], [2_000_000, 1_000_000]])
def test_a_lopsided_interval(counts, size):
    best = math.log(counts[0] / counts[1])
    ends = np.array([binomial_end(counts, best, best - 30), binomial_end(counts, best, best + 30)])
    fit = hginterop.fit(contests([[size]], [counts]), negative_weights=True)
    assert fit.intervals[0] * size == approx(ends, abs=1e-3 * np.ptp(ends))


@pytest.mark.parametrize("method", ["auto", "quadratic"])
@pytest.mark.parametrize("size", [1, -1, 0.01, 40])
@pytest.mark.parametrize("count", [1, 10, 100_000])
def test_a_weight_without_bound_has_one_finite_end(count, size, method):
    """With n of n observations, the end is where Pⁿ = exp(-z²/2)."""
    fit = hginterop.fit(contests([[size]], [[count, 0]]), negative_weights=True, intervals=method)
    assert sorted(fit.intervals[0] * size) == approx([-math.log(math.expm1(DROP / count)), math.inf], abs=3e-3)
    assert fit.interval_methods == ("profile",)
    assert np.isnan(fit.standard_errors[0])


def test_an_interval_stops_at_a_bound():
    fit = hginterop.fit(contests([[1]], [[12, 10]]), max_weight=0.7)
    assert fit.intervals.tolist() == [[0, 0.7]]
    assert fit.standard_errors == approx([math.sqrt(1 / 12 + 1 / 10)])


@pytest.mark.parametrize("sign", [1, -1])
def test_a_weight_at_its_bound_has_an_interval_but_no_standard_error(sign):
    bounds = {"A": (0, math.inf) if sign > 0 else (-math.inf, 0)}
    fit = hginterop.fit(contests([[sign, 0], [sign, 1]], [[10, 30], [30, 10]]), bounds=bounds)
    height = peers.maxent_height([[[0, 0], [1, 0]], [[0, 0], [1, 1]]], [[10, 30], [30, 10]])
    assert sorted(sign * fit.intervals[0]) == approx([0, peers.profile_end(height, [(0, 20)] * 2, 0, 0, 3)], abs=1e-3)
    assert fit.standard_errors == approx([math.nan, math.sqrt(1 / 30 + 1 / 10)], nan_ok=True)


def test_a_fixed_weight_has_no_interval_and_narrows_the_others():
    fit = hginterop.fit(contests([[1, 1]], [[30, 10]]), fix={"A": 0.1})
    ends = [binomial_end([30, 10], 1, end) - 0.1 for end in (-5, 5)]
    assert fit.intervals == approx(np.array([[math.nan] * 2, ends]), abs=1e-3, nan_ok=True)
    assert fit.interval_methods == ("", "profile")


def test_weights_that_trade_off_have_intervals_beyond_their_equally_good_values():
    """A + 2B is the first logit, and C - D the second."""
    fit = hginterop.fit(contests([[1, 2, 0, 0], [0, 0, 1, -1]], [[30, 10], [40, 5]]))
    high, low = binomial_end([30, 10], 1, 5), binomial_end([40, 5], 2, 0)
    assert fit.intervals == approx(np.array([[0, high], [0, high / 2], [low, math.inf], [0, math.inf]]), abs=2e-3)
    assert np.isnan(fit.standard_errors).all()


def test_a_standard_error_allows_for_other_weights_that_trade_off():
    """C is the difference of two logits, whichever of A and B stands at its bound."""
    fit = hginterop.fit(contests([[1, -1, 0], [1, -1, 1]], [[20, 10], [40, 5]]))
    assert fit.standard_errors[2] == approx(math.sqrt(1 / 20 + 1 / 10 + 1 / 40 + 1 / 5), rel=1e-4)


def test_weights_that_grow_together():
    marks, counts = [[[0, 0], [1, 0]], [[0, 1], [1, 0]]], [[25, 0], [40, 10]]
    height, fit = peers.maxent_height(marks, counts), hginterop.fit(tableaux(marks, counts))
    ends = [peers.profile_end(height, [(0, 40)] * 2, k, 20, 0) for k in range(2)]
    assert fit.intervals == approx(np.array([[end, math.inf] for end in ends]), abs=5e-3)


@pytest.mark.parametrize("seed", range(3))
def test_profiles_that_meet_other_weights_bounds(seed):
    rng = np.random.default_rng(seed)
    marks = [rng.integers(0, 3, (3, 3)) for _ in range(3)]
    counts = [
        1 + rng.multinomial(15, np.exp(-own @ [1.5, 0.1, 0.6]) / np.exp(-own @ [1.5, 0.1, 0.6]).sum()) for own in marks
    ]
    height, fit = peers.maxent_height(marks, counts), hginterop.fit(tableaux(marks, counts))
    top = peers.peak(height, [(0, 30)] * 3)[1]
    for (k, _), end in np.ndenumerate(fit.intervals):
        loss = top - peers.peak(height, [(end, end) if j == k else (0, 30) for j in range(3)], fit.weights)[1]
        assert loss == approx(DROP, abs=0.01) or (end == 0 and loss < DROP)


@pytest.mark.parametrize(("size", "method"), [(91, "profile"), (92, "quadratic")])
def test_only_the_precise_weights_of_a_large_file_take_the_shortcut(size, method):
    """The threshold is 100,000 attested candidates × rivals × weights: 12 · (91 · 90 + 2) is just below it."""
    marks = np.random.default_rng(0).integers(0, 4, (size, 12))
    marks[:, -1] = 0
    data = tableaux([marks, [np.zeros(12), 5 * np.eye(12)[-1]]], [[50] * size, [30, 10]])
    assert hginterop.fit(data, negative_weights=True).interval_methods == (method,) * 11 + ("profile",)
    assert hginterop.fit(data, intervals="profile").interval_methods == ("profile",) * 12


def test_a_weight_without_bound_keeps_its_lower_end_and_its_test_when_there_are_several_starts():
    """Once the loser has vanished, the first weight changes nothing, so a start at 0 stays there."""
    result = hginterop.compare(contests([[1, 0], [0, 1]], [[10, 0], [30, 10]]), "post-nhg")
    assert result.sets[0].fitted[0].intervals[0] == approx([norm.ppf(math.exp(-DROP / 10)), math.inf], abs=1e-3)
    assert result.tests["post-nhg"][0].statistic == approx(2 * 10 * math.log(2), abs=1e-3)
