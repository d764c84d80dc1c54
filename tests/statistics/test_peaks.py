"""Hidden structure with several peaks: the search, the intervals, and their agreement with the tests."""

import math
import pickle

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq
from scipy.stats import chi2

import hginterop
from tests.statistics import peers
from tests.statistics.samples import FOLDER, tableaux
from tests.support import corpus_file

DROP = chi2.ppf(0.95, 1) / 2
DATA = hginterop.read(FOLDER / "two-peaks.txt")
HEIGHT = peers.maxent_height(list(DATA.batch), np.split(DATA.frequencies, DATA.offsets[1:-1]), DATA.overt)
NEAR_PEAKS = [[1, 0, 3.5, 2], [2, 3.3, 0, 3.3]]


def highest(held=None):
    bounds = [(held[k],) * 2 if k in (held or {}) else (0, 30) for k in range(4)]
    return max(peers.peak(HEIGHT, bounds, start)[1] for start in NEAR_PEAKS)


@pytest.mark.parametrize("seed", range(4))
def test_the_search_goes_on_past_a_peak_that_draws_all_the_first_starts(seed):
    assert hginterop.fit(DATA, seed=seed, intervals="none").log_likelihood == approx(highest(), abs=1e-3)


def test_each_end_is_where_the_highest_ridge_meets_the_cut():
    fit, top = hginterop.fit(DATA), highest()
    for (k, _), end in np.ndenumerate(fit.intervals):
        loss = top - highest({k: end})
        assert loss == approx(DROP, abs=0.02) or (end == 0 and loss < DROP)


def test_the_tests_agree_with_the_intervals():
    result, top = hginterop.compare(DATA, "maxent"), highest()
    losses = np.array([top - highest({k: 0}) for k in range(4)])
    assert result.tests_frame().statistic.tolist() == approx(2 * losses, abs=5e-3)
    assert (result.best.intervals[:, 0] == 0).tolist() == (losses < DROP).tolist()


def test_a_profile_that_finds_a_higher_peak_restarts_the_fit():
    """With this seed, a search from so few starts stays on the lower peak."""
    assert hginterop.fit(DATA, starts=1, seed=1, intervals="none").log_likelihood < highest() - 0.5
    fit = hginterop.fit(DATA, starts=1, seed=1)
    assert fit.log_likelihood == approx(highest(), abs=1e-3)
    loaded = pickle.loads(pickle.dumps(fit))
    assert hginterop.compare([loaded]).tests["maxent"][3].statistic == approx(
        2 * (highest() - highest({3: 0})), abs=0.01
    )


def test_an_interval_spans_both_of_two_mirrored_peaks():
    """P(y) = 1 / (1 + 2 cosh w)."""
    marks, counts = [[[1], [-1], [0]]], [[90, 0, 10]]
    end = peers.profile_end(peers.maxent_height(marks, counts, "xxy"), [(0, 9)], 0, math.acosh(4.5), 9)
    assert hginterop.fit(tableaux(marks, counts, "xxy"), negative_weights=True).intervals[0] == approx(
        [-end, end], abs=5e-3
    )


def test_a_weight_that_is_far_larger_than_it_need_be_is_still_needed():
    """The second tableau drives it into the thousands. It can fall most of the way for little, but not to 0."""
    marks, counts = [[[0], [1]], [[0], [0.002]]], [[30, 0], [1, 0]]
    fit, height = hginterop.fit(tableaux(marks, counts)), peers.maxent_height(marks, counts)
    assert fit.weights[0] > 1000
    assert fit.intervals[0] == approx([brentq(lambda w: height([w]) + DROP, 0, 50), math.inf], abs=0.01)


def test_a_constraint_that_a_large_language_needs_has_an_interval_clear_of_zero():
    """With NonFinal at 0, the best log-likelihood is about -48, against 0. Its weight is given as over 100."""
    frame = hginterop.fit(corpus_file("ts100.csv")).weights_frame()
    assert 0 < frame.low["NonFinal"] < frame.weight["NonFinal"] / 2
