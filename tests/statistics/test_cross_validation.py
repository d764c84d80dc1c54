"""Held-out likelihoods, on data for which every split gives the same folds."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq
from scipy.special import expit, log_expit
from scipy.stats import hypergeom

import hginterop
from hginterop import HGInteropError
from tests.statistics import peers
from tests.statistics.samples import VOWELS, contests, printed_rows, rounded, saved, tableaux
from tests.support import run


def height(counts, logit):
    return np.dot(counts, log_expit([logit, -logit]))


def by_input(parts, mean=0, sd=math.inf):
    """The mean held-out and training log-likelihoods of one logit, with each part held out in turn."""
    figures = []
    for held in np.array(parts):
        rest = np.sum(parts, axis=0) - held
        logit = brentq(lambda w, rest=rest: rest[0] - sum(rest) * expit(w) - (w - mean) / sd**2, -9, 9)
        figures.append([height(held, logit), height(rest, logit)])
    return np.mean(figures, axis=0)


PARTS = [[30, 10], [20, 10], [9, 8]]


def test_leaving_one_input_out_agrees_with_regressions_on_the_rest():
    data = hginterop.read(VOWELS)
    counts, x = data.frequencies.reshape(-1, 2), data.violations[1::2] - data.violations[::2]
    figures = []
    for k in range(12):
        rest = np.arange(12) != k
        logits = x @ np.linalg.lstsq(x[rest], peers.regression(x[rest], counts[rest])[2])[0]
        each = np.array(list(map(height, counts, logits)))
        figures.append([each[k], each[rest].sum()])
    (trial,) = hginterop.cross_validate(data, "maxent", folds=12, by="input", negative_weights=True).trials
    assert [trial.held_out, trial.training] == approx(np.mean(figures, axis=0))
    assert (trial.prior_mean, trial.prior_sd, trial.unsure_folds) == (None, None, 0)


def test_a_repeated_input_stays_in_one_fold():
    data = contests([[1]] * 5, [[25, 1], [20, 10], [5, 9], [0, 0], [9, 8]], inputs=list("xyxuz"))
    (trial,) = hginterop.cross_validate(data, "maxent", folds=3, by="input").trials
    assert [trial.held_out, trial.training] == approx(by_input(PARTS))


def test_a_grid_of_priors_in_the_json_and_the_table(tmp_path):
    words = ["compare", saved(contests([[1]] * 3, PARTS), tmp_path), "--model", "maxent", "--folds", "3"]
    words += ["--by", "input", "--prior-sds", "0.1,2", "--prior-means", "0,1"]
    (found,), text = run(*words, "--json").json["cross_validation"], run(*words).out
    expected = sorted(((*by_input(PARTS, mean, sd), mean, sd) for mean in (0, 1) for sd in (0.1, 2)), reverse=True)
    rows = [[trial[key] for key in ("held_out", "training", "prior_mean", "prior_sd")] for trial in found["trials"]]
    assert np.array(rows) == approx(np.array(expected))
    assert (found["folds"], found["by"], found["seed"]) == (3, "input", 0)
    assert [row[-2:] for row in printed_rows(text, "MaxEnt")[-4:]] == [rounded(row[:2], 2) for row in expected]


@pytest.mark.parametrize(
    ("options", "mean"), [({"prior_sd": 0.3}, 0), ({"prior_sds": [0.3], "prior_sd": 9, "prior_mean": 2}, 2)]
)
def test_the_fits_own_prior_applies(options, mean):
    frame = hginterop.cross_validate(contests([[1]] * 3, PARTS), "maxent", folds=3, by="input", **options).to_frame()
    assert frame[["held_out", "training", "prior_mean", "prior_sd"]].to_numpy()[0] == approx(
        [*by_input(PARTS, mean, 0.3), mean, 0.3]
    )


@pytest.mark.parametrize(("counts", "options"), [([7, 3], {}), ([0.7, 0.3], {"sample_size": 10})])
def test_leaving_one_token_out(counts, options):
    """With one parameter for one proportion, all three models give the same figures."""
    trials = hginterop.cross_validate(contests([[1]], [counts]), folds=10, **options).trials
    held_out = 0.7 * math.log(6 / 9) + 0.3 * math.log(2 / 9)
    training = 0.7 * peers.saturated([6, 3]) + 0.3 * peers.saturated([7, 2])
    assert np.array([[trial.held_out, trial.training] for trial in trials]) == approx(
        np.array([[held_out, training]] * 3), abs=1e-5
    )
    assert {trial.title for trial in trials} == {"MaxEnt", "Normal MaxEnt", "NHG"}


def test_tokens_are_dealt_at_random_into_equal_folds():
    """If one fold has k of the 60 wins, then k is hypergeometric, and the other fold has the rest."""
    k = np.arange(21, 40)
    figures = np.array([by_input([[wins, 40 - wins], [60 - wins, wins - 20]])[0] for wins in k])
    data = contests([[1]], [[60, 20]])
    found = [hginterop.cross_validate(data, "maxent", folds=2, seed=seed).trials[0].held_out for seed in range(30)]
    assert np.abs(figures - np.array(found)[:, None]).min(axis=1) == approx(0, abs=1e-6)
    assert np.mean(found) == approx(hypergeom.pmf(k, 80, 60, 40) @ figures, abs=0.5)
    assert len(set(np.round(found, 6))) > 2


def test_the_default_is_five_folds_of_tokens():
    result = hginterop.cross_validate(contests([[1]], [[70, 30]]), "maxent", fix={"A": 1})
    assert [result.trials[0].held_out, result.trials[0].training] == approx(height([70, 30], 1) * np.array([0.2, 0.8]))


def test_the_order_of_the_tableaux_does_not_change_a_split_by_input():
    data = hginterop.read(VOWELS)
    first, second, other = (
        hginterop.cross_validate(own, "maxent", folds=3, by="input", seed=seed).trials[0].held_out
        for own, seed in ((data, 0), (data.take(range(11, -1, -1)), 0), (data, 1))
    )
    assert first == approx(second)
    assert first != approx(other)


@pytest.mark.parametrize(
    ("differences", "counts", "unsure"),
    [
        ([[1, 0], [1, 0], [1, 1]], PARTS, 1),  # Only the last input says anything of B.
        ([[1], [1], [1]], [[9, 0], [9, 0], [9, 1]], 1),  # The others rule its one exception out.
        ([[1], [1], [1]], [[9, 0], [9, 0], [9, 0]], 0),
        ([[1], [1], [30]], [[30, 10], [30, 10], [9000, 1]], 0),  # Its exception is improbable, but not ruled out.
    ],
)
def test_folds_whose_figure_is_arbitrary_are_counted(differences, counts, unsure):
    assert (
        hginterop.cross_validate(contests(differences, counts), "maxent", folds=3, by="input").trials[0].unsure_folds
        == unsure
    )


def test_a_model_with_no_fit_comes_last():
    data = tableaux([[[2, 0], [1, 1], [0, 2]]], [[20, 20, 20]])
    first, last = hginterop.cross_validate(data, ["nhg", "maxent"]).trials
    assert (first.model, last.held_out, last.training, last.unsure_folds) == ("maxent", -math.inf, -math.inf, 0)


def test_hidden_structure_is_held_out_by_overt_form():
    data = replace(tableaux([[[0], [0], [1]]] * 3, [[a, 0, b] for a, b in PARTS]), overt=tuple("xxy" * 3))
    (trial,) = hginterop.cross_validate(data, "maxent", folds=3, by="input", negative_weights=True).trials
    assert [trial.held_out, trial.training] == approx(by_input(PARTS), abs=1e-4)


@pytest.mark.parametrize(
    ("counts", "options", "complaint"),
    [
        (PARTS, {"folds": 1}, "from 2 to 87 folds, not 1"),
        (PARTS, {"folds": 88}, "there are 87 observations"),
        ([[900, 900]] * 3, {"folds": 1001}, "from 2 to 1,000 folds"),
        ([[3, 1], [0, 0], [2, 2]], {"folds": 3, "by": "input"}, "there are 2 attested inputs"),
        (PARTS, {"by": "speaker"}, "speaker"),
        (PARTS, {"by": "word"}, "word"),
        ([[0.5, 0.5]] * 3, {}, "whole counts"),
        ([[2e8, 2e8]] * 3, {}, "under 1,000,000,000"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(counts, options, complaint):
    with pytest.raises(HGInteropError, match=complaint):
        hginterop.cross_validate(contests([[1]] * 3, counts), "maxent", **options)
