"""A fit's predictions for other tableaux, and frequencies drawn from a grammar."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit
from scipy.stats import chi2, chisquare, norm

import hginterop
from hginterop import HGInteropError
from tests.statistics.samples import contests, tableaux
from tests.support import run

TRAINING = contests([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 1]], [[30, 10], [20, 10], [50, 10]])
"""A is ln 3, B is ln 2, and C + D is ln 5."""


@pytest.mark.parametrize("temperature", [1, 2, 0.5])
def test_new_tableaux_are_matched_by_name(temperature):
    wugs = contests([[0, 2, 0, 0], [1, 0, 1, -1], [1, 0, 0, 0]], constraints=["D", "A", "C", "B"])
    found = hginterop.fit(TRAINING).predict(wugs, temperature)
    assert found.probabilities[::2] == approx(expit(np.log([9, 2.5, 5**0.5]) / temperature))
    assert found.undetermined.tolist() == [False] * 4 + [True] * 2
    assert found.statuses == ("trades off", "determined", "trades off", "determined")
    assert found.remarks[:2] == ("trades off with C", "")
    assert found.fitted
    assert "disagree on 1 of the new tableaux (input3)" in found.notes[0]


def test_a_constraint_that_was_left_out_adds_no_noise_and_needs_no_column():
    fit = hginterop.fit(TRAINING, "nhg", leave_out="C")
    for names, row in (("CABD", [5, 1, 0, 0]), ("ABCD", [1, 0, 5, 0]), ("BAD", [0, 1, 0])):
        found = fit.predict(contests([row], constraints=list(names)))
        assert (found.probabilities[0], found.notes) == (approx(0.75), ())


@pytest.mark.parametrize(
    ("names", "complaint"), [("ABCDE", "not fitted.*E"), ("ABD", "each of C[.]"), ("ABCDa", "each of A, B, C, D[.]")]
)
def test_other_constraints_are_refused(names, complaint):
    with pytest.raises(HGInteropError, match=complaint):
        hginterop.fit(TRAINING).predict(contests([[1] * len(names)], constraints=list(names)))


def test_simulated_frequencies_are_multinomial():
    marks = [[[1], [0], [2]], [[0], [1]]] * 150
    drawn = hginterop.simulate(hginterop.score(tableaux(marks), "maxent", [math.log(2)]), 70, seed=1)
    expected = np.tile([20, 40, 10, 140 / 3, 70 / 3], 150)
    assert drawn.batch.totals(drawn.frequencies).tolist() == [70] * 300
    assert 0.01 < chi2.sf(chisquare(drawn.frequencies, expected).statistic, 450) < 0.99
    assert drawn.notes == ("The frequencies are simulated from MaxEnt, with seed 1.",)


def test_the_seed_decides_the_draw():
    scored = hginterop.score(TRAINING, "maxent", [1, 1, 1, 1])
    default, first, second = (hginterop.simulate(scored, 1000, *seed).frequencies.tolist() for seed in ((), [0], [1]))
    assert default == first != second


def test_by_default_each_tableau_keeps_its_total():
    scored = hginterop.score(
        tableaux([np.eye(2), np.eye(3)[:, :2], np.eye(2)], [[3, 4], [9, 0, 2], [0, 0]]), "nhg", [1, 2]
    )
    drawn = hginterop.simulate(scored)
    assert drawn.batch.totals(drawn.frequencies).tolist() == [7, 11, 0]


def test_a_candidate_that_cannot_win_is_never_drawn():
    drawn = hginterop.simulate(hginterop.score(tableaux([[[2, 0], [0, 2], [1, 1]]]), "nhg", [1, 2]), 10**15)
    assert drawn.frequencies / 1e15 == approx([norm.cdf(0.5**0.5), norm.sf(0.5**0.5), 0], abs=1e-5)
    assert drawn.frequencies[2] == 0


def test_only_overt_forms_are_observed():
    drawn = hginterop.simulate(hginterop.score(tableaux([np.eye(3)], overt="xyx"), "maxent", [1, 1, 1]), 90_000)
    assert drawn.frequencies == approx([60_000, 30_000, 0], rel=0.02)


@pytest.mark.parametrize(
    ("counts", "arguments"),
    [([0.5, 0.25], ()), ([0, 0], ()), ([1, 1], [0]), ([1, 1], [-1]), ([1, 1], [2e15]), ([1, 1], [5, -1])],
)
def test_a_draw_needs_a_whole_size_and_seed(counts, arguments):
    with pytest.raises(HGInteropError, match=r"observations|seed"):
        hginterop.simulate(hginterop.score(contests([[1]], [counts]), "maxent", [1]), *arguments)


def test_a_draw_needs_a_result():
    with pytest.raises(HGInteropError, match="result of score or fit"):
        hginterop.simulate(TRAINING, 5)


@pytest.mark.parametrize(
    ("options", "totals"),
    [({"sample_size": 30}, [30] * 3), ({"total_sample_size": 10}, [5, 3, 2]), ({"total_sample_size": 11}, [6, 3, 2])],
)
def test_a_fits_sample_size_is_shared_out_by_the_largest_remainders(options, totals):
    """Of 10, the tableaux have 5.2, 2.7 and 2.1; of 11, they have 5.72, 2.97 and 2.31."""
    drawn = hginterop.simulate(hginterop.fit(contests([[1]] * 3, [[0.4, 0.12], [0.2, 0.07], [0.1, 0.11]]), **options))
    assert drawn.batch.totals(drawn.frequencies).tolist() == totals


@pytest.mark.parametrize("marks", [(1, 1, 2, 2, 3, 3), (10.5, 20.25, 30.5, 17.5, 12.5, 40)])
def test_a_fitted_constraint_is_no_covariate_in_the_new_tableaux(tmp_path, marks):
    """Read on its own, the file's second column would be set aside."""
    training, wugs = tmp_path / "training.csv", tmp_path / "wugs.csv"
    header = "Input,Candidate,Frequency,Max,Size\n"
    training.write_text(header + "a,x,30,0,0\n,y,10,1,0\nb,x,20,0,0\n,y,10,0,1\n")
    wugs.write_text(header + "".join(f"in{k // 2},c{k},5,{k % 2},{mark}\n" for k, mark in enumerate(marks)))
    expected = expit(math.log(3) + math.log(2) * np.diff(marks)[::2])
    assert hginterop.read(wugs).constraints == ("Max",)
    assert hginterop.fit(training, "maxent").predict(wugs).probabilities[::2] == approx(expected, rel=1e-5)
    model = run("fit", training, "--model", "maxent", "--predict", wugs, "--json").json["models"]["maxent"]
    assert np.ravel(model["probabilities"])[::2] == approx(expected, rel=1e-5)
