"""Priors, bounds, fixed weights and constraints that are left out."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import norm

import hginterop
from hginterop import HGInteropError
from tests.statistics import peers
from tests.statistics.samples import contests, tableaux

COUNTS = [[30, 10], [10, 20], [40, 5]]
APART = contests(np.eye(3), COUNTS)
"""Each weight is one tableau's logit."""
LOGITS = [math.log(3), math.log(0.5), math.log(8)]


def shrunk(counts, mean, sd):
    """Where the slope of the log-likelihood equals that of the penalty (w - μ)²/2σ²."""
    return brentq(lambda w: counts[0] - sum(counts) * expit(w) - (w - mean) / sd**2, -50, 50)


@pytest.mark.parametrize(
    ("options", "means", "sds"),
    [
        ({"prior_sd": 0.5}, [0, 0, 0], [0.5] * 3),
        ({"prior_sd": 0.5, "prior_mean": -2}, [-2] * 3, [0.5] * 3),
        ({"prior_sd": [0.2, 1, 3], "prior_mean": [3, 2, -1]}, [3, 2, -1], [0.2, 1, 3]),
        ({"prior_sd": {"C": 0.3, "A": 2}, "prior_mean": {"A": 4}}, [4, 0, 0], [2, math.inf, 0.3]),
        ({"prior": {"B": (1.5, 0.4)}}, [0, 1.5, 0], [math.inf, 0.4, math.inf]),
        ({"prior": {"B": (1.5, 0.4)}, "prior_sd": 2}, [0, 1.5, 0], [2, 0.4, 2]),
    ],
)
def test_a_gaussian_prior(options, means, sds):
    fit = hginterop.fit(APART, negative_weights=True, **options)
    best = np.array(list(map(shrunk, COUNTS, means, sds)))
    assert fit.weights == approx(best, abs=1e-6)
    assert fit.log_likelihood == approx(np.sum(COUNTS * np.log(expit([best, -best])).T))
    information = np.sum(COUNTS, axis=1) * expit(best) * expit(-best)
    assert fit.standard_errors == approx((information + np.power(sds, -2.0)) ** -0.5, rel=1e-3)
    assert fit.statuses == ("determined",) * 3


def test_a_profile_interval_includes_the_penalty():
    plain = peers.maxent_height([[[0, 0], [1, 0]], [[0, 0], [1, 1]]], COUNTS[::2])
    fit = hginterop.fit(contests([[1, 0], [1, 1]], COUNTS[::2]), negative_weights=True, prior_mean=2, prior_sd=0.5)

    def height(weights):
        return plain(weights) - ((weights - 2) ** 2).sum() / 0.5

    ends = [peers.profile_end(height, [(-9, 9)] * 2, 1, fit.weights[1], outside) for outside in (-2, 5)]
    assert fit.intervals[1] == approx(ends, abs=2e-3)


def test_the_constraints_without_a_prior_are_named():
    assert any("no prior on A, C" in note for note in hginterop.fit(APART, prior={"B": (0, 1)}).notes)
    assert not hginterop.fit(APART, prior={"B": (0, 1)}, prior_sd=2).notes


@pytest.mark.parametrize(
    ("options", "lower", "upper"),
    [
        ({}, 0, math.inf),
        ({"negative_weights": True}, -math.inf, math.inf),
        ({"min_weight": -0.25}, -0.25, math.inf),
        ({"min_weight": 1.5}, 1.5, math.inf),
        ({"negative_weights": True, "min_weight": 0}, 0, math.inf),
        ({"negative_weights": True, "max_weight": 0}, -math.inf, 0),
        ({"max_weight": 1, "bounds": {"C": (None, 1.5), "B": (-0.5, None)}}, [0, -0.5, 0], [1, 1, 1.5]),
        ({"min_weight": 0.5, "max_weight": 1, "bounds": {"B": (None, 3), "C": (0, None)}}, [0.5, 0.5, 0], [1, 3, 1]),
    ],
)
def test_bounds(options, lower, upper):
    fit, best = hginterop.fit(APART, **options), np.clip(LOGITS, lower, upper)
    assert fit.weights == approx(best, abs=1e-6)
    assert fit.statuses == tuple(np.where(best == LOGITS, "determined", "at bound"))
    assert fit.parameters == 3


def test_a_fixed_weight_overrides_its_bounds_and_is_no_parameter():
    fit = hginterop.fit(contests([[1, 1, 0], [0, 0, 1]], COUNTS[::2]), fix={"A": -2}, leave_out="C")
    assert fit.weights == approx([-2, 2 + math.log(3), 0])
    assert (fit.statuses, fit.parameters) == (("fixed", "determined", "left out"), 1)
    assert fit.remarks == ("fixed, not fitted", "", "left out")


@pytest.mark.parametrize("model", ["maxent", "censored-nhg"])
def test_with_every_weight_fixed_a_fit_is_a_score(model):
    fit = hginterop.fit(contests([[1, -1]], [[30, 10]]), model, fix={"A": 20, "B": 19})
    p = expit(1) if model == "maxent" else norm.cdf(0.5**0.5)
    assert (fit.aic, fit.parameters) == approx((-2 * (30 * math.log(p) + 10 * math.log(1 - p)), 0), abs=0.01)


def test_under_nhg_leaving_a_constraint_out_takes_its_noise_away():
    data = contests([[1, 2]], [[30, 10]])
    assert hginterop.fit(data, "nhg", leave_out="B").weights[0] == approx(norm.ppf(0.75))
    assert hginterop.fit(data, "nhg", fix={"B": 0}).weights[0] == approx(norm.ppf(0.75) * math.sqrt(5))


@pytest.mark.parametrize(
    ("typed", "gone"),
    [("Id(a,b)", [0]), ("Max, Id(a,b)", [0, 1]), ("Id(a,b),Max,x,y,z", [0, 1, 2]), (["x,y,z", "Max", "Max"], [1, 2])],
)
def test_a_list_of_constraints_whose_names_hold_commas(typed, gone):
    data = contests(np.eye(4), [[30, 10]] * 4, constraints=["Id(a,b)", "Max", "x,y,z", "x"])
    assert np.flatnonzero(hginterop.fit(data, leave_out=typed).weights == 0).tolist() == gone


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"leave_out": "A,D"}, 'no constraint "D"'),
        ({"leave_out": "D,A"}, 'no constraint "D"'),
        ({"leave_out": "A,B,D"}, 'no constraint "D"'),
        ({"leave_out": "A,B,C,D"}, 'no constraint "D"'),
        ({"fix": {"D": 1}}, 'fixed weights.*no constraint "D"'),
        ({"fix": {"A": 1, "a": 2}}, '"A" is named twice'),
        ({"fix": {"A": 1}, "leave_out": "A"}, "both fixed and left out"),
        ({"fix": {"A": -1.1e12}}, "a fixed weight must be"),
        ({"bounds": {"B": (2, 1)}}, '"B" lies between'),
        ({"max_weight": -1}, '"A" lies between'),
        ({"min_weight": 2e12}, '"A" lies between'),
        ({"negative_weights": True, "max_weight": -2e12}, '"A" lies between'),
        ({"prior_sd": 0}, "above 0"),
        ({"prior_sd": 1e-13}, "above 0"),
        ({"prior_sd": 1, "prior_mean": 2e12}, "mean must be"),
        ({"prior_sd": [1, 2]}, "3 constraints, not 2"),
        ({"prior_sd": [1, 2, 3, 4]}, "3 constraints, not 4"),
        ({"prior_ds": 1}, "prior_ds.*prior_sd"),
    ],
)
def test_settings_that_make_no_sense_are_refused(options, complaint):
    with pytest.raises(HGInteropError, match=complaint):
        hginterop.fit(APART, **options)


def test_tableaux_without_frequencies_are_refused():
    with pytest.raises(HGInteropError, match="no frequencies"):
        hginterop.fit(tableaux([np.eye(2)]))


def test_the_most_extreme_settings_that_are_allowed_work():
    fit = hginterop.fit(APART, prior={"A": (2, 1e-12)}, fix={"B": 0}, bounds={"C": (-1e12, 1e12)})
    assert fit.weights == approx([2, 0, math.log(8)])
    assert hginterop.fit(contests([[1e-12]], [[30, 10]]), min_weight=1e12).weights == approx([1e12 * math.log(3)])
