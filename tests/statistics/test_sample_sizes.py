"""Counts and proportions, and the statistics that need a sample size."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import hginterop
from hginterop import HGInteropError
from tests.statistics import peers
from tests.statistics.samples import contests, saved
from tests.support import run

SHARES = [[0.75, 0.25], [0.5, 0.5], [0, 0]]


def sample(counts=SHARES, **columns):
    return replace(contests([[1]] * len(counts), counts), columns=columns)


def said(data, folder, *options):
    done = run("fit", saved(data, folder), "--model", "maxent", *options)
    assert done.status == 0
    return done.out + done.err


@pytest.mark.parametrize(
    ("data", "options", "wins", "losses"),
    [
        (sample([[3, 1], [4, 4], [0, 0]]), {}, 7, 5),
        (sample([[0.1 * 3 * 10, 1], [4, 4]]), {}, 7, 5),
        (sample(), {"sample_size": 40}, 50, 30),
        (sample(), {"sample_size": 1}, 1.25, 0.75),
        (sample(), {"sample_size": "40"}, 50, 30),
        (sample([[3, 1], [4, 4], [0, 0]]), {"sample_size": 40}, 50, 30),
        (sample([[3, 1], [4, 4], [0, 0]]), {"total_sample_size": 120}, 70, 50),
        (sample(N=(40, None, 10, 10, None, None)), {"sample_size": "n"}, 35, 15),
        (sample(N=(None, "40", "", 0, 7, 8)), {"sample_size": " N "}, 30, 10),
        (sample(N=(0.8, 0.8, 0.2, 0.2, 1, 1)), {"sample_size": "N", "total_sample_size": 50}, 35, 15),
    ],
)
def test_the_statistics_are_those_of_the_counts_implied(data, options, wins, losses):
    fit, height = hginterop.fit(data, **options), peers.saturated([wins, losses])
    assert fit.weights == approx([math.log(wins / losses)])
    assert fit.standard_errors == approx([math.sqrt(1 / wins + 1 / losses)], rel=1e-3)
    assert (fit.log_likelihood, fit.bic) == approx((height, math.log(wins + losses) - 2 * height))


@pytest.mark.parametrize(
    ("data", "options", "odds"),
    [
        (sample(), {}, 1.25 / 0.75),
        (sample([[3e-12, 1e-12], [1e-12, 1e-12]]), {}, 2),
        (sample([[300.01, 100], [1, 1]]), {}, 301.01 / 101),
        (sample(N=(0.8, 0.8, 0.2, 0.2, 1, 1)), {"sample_size": "N"}, 35 / 15),
    ],
)
def test_without_a_sample_size_only_the_weights_are_given(data, options, odds):
    fit = hginterop.fit(data, **options)
    assert fit.weights == approx([math.log(odds)])
    assert np.isnan([fit.deviance, fit.aic, fit.aicc, fit.bic, *fit.standard_errors, *fit.intervals[0]]).all()


@pytest.mark.parametrize(
    ("totals", "caveat"),
    [
        ([100, 100, 0], "totals 100,"),
        ([1000, 1000], "totals 1,000,"),
        ([10_000], "totals 10,000,"),
        ([100, 99, 101, 100], "totals about 100,"),
        ([100, 100, 100, 98], None),
        ([100, 99, 101], None),
        ([99, 99], None),
        ([10, 10], None),
    ],
)
def test_round_totals_may_be_percentages(tmp_path, totals, caveat):
    text = said(sample([[total - total // 3, total // 3] for total in totals]), tmp_path)
    assert caveat in text if caveat else "assumes that those are counts" not in text


@pytest.mark.parametrize(("total", "warned"), [(50, False), (50.5, False), (48, True), (5, True)])
def test_one_size_for_unequal_tableaux_is_remarked_on(total, warned):
    notes = hginterop.fit(sample([[40, 10], [total - 1, 1], [0, 0]]), sample_size=20).notes
    assert any("unequal totals" in note for note in notes) == warned


def test_a_column_that_looks_like_sample_sizes_is_pointed_out():
    data = sample(Tokens=(4, 4, 2, 2, 1, 1), gloss=("x",) * 6)
    (note,) = hginterop.fit(data).notes
    assert '"Tokens" was not used' in note
    assert not hginterop.fit(data, sample_size="tokens").notes


def test_a_given_size_is_stated(tmp_path):
    assert "is 40 in each tableau" in said(sample(), tmp_path, "--sample-size", "40")
    (tmp_path / "other").mkdir()
    assert "is 90 in all" in said(sample(), tmp_path / "other", "--total-sample-size", "90")


@pytest.mark.parametrize(
    ("data", "options", "complaint"),
    [
        (sample(), {"sample_size": 10, "total_sample_size": 20}, "not both"),
        (sample(), {"sample_size": 0.5}, "1 or more"),
        (sample(), {"total_sample_size": 2e15}, "number of observations"),
        (sample(), {"sample_size": "A"}, "read as a constraint"),
        (sample(), {"sample_size": "size"}, "other columns are: none"),
        (sample(gloss=("x",) * 6), {"sample_size": "size"}, "other columns are: gloss"),
        (sample(sizes=(1,) * 6), {"sample_size": "size"}, 'Did you mean "sizes"'),
        (sample(N=(4, 4, 2, 3, 1, 1)), {"sample_size": "N"}, '"input2" it holds 2, 3[.]'),
        (sample(N=(None, "", 2, 3, 1, 1)), {"sample_size": "N"}, '"input1" it holds nothing'),
        (sample(N=(4, 4, -0.5, None, 1, 1)), {"sample_size": "N"}, '"input2" it holds -0.5[.]'),
        (sample(N=(4, 4, "many", None, 1, 1)), {"sample_size": "N"}, '"input2" it holds many[.]'),
        (sample(N=(0, 0, 0, 0, 1, 1)), {"sample_size": "N"}, "is 0 in every tableau"),
    ],
)
def test_a_sample_size_that_makes_no_sense_is_refused(data, options, complaint):
    with pytest.raises(HGInteropError, match=complaint):
        hginterop.fit(data, **options)
