"""A fit's figures, against R's glm and worked sums."""

import math

import numpy as np
import pytest
from pytest import approx

import hginterop
from tests.statistics import peers
from tests.statistics.samples import MODELS, TITLES, VOWELS, R, contests, printed_rows, rounded, tableaux
from tests.support import run

VOWEL_COUNTS = np.loadtxt(VOWELS, delimiter=",", skiprows=1, usecols=2).reshape(-1, 2)
N = VOWEL_COUNTS.sum()


def criteria(model):
    """AIC, AICc and BIC, with four parameters."""
    (aic,), (height,) = R[f"{model} aic"], R[f"{model} log_likelihood"]
    return [aic, aic + 2 * 4 * 5 / (N - 5), 4 * math.log(N) - 2 * height]


@pytest.mark.parametrize("model", MODELS)
def test_the_json_agrees_with_r(model):
    whole = run("fit", VOWELS, "--model", model, "--negative-weights", "--json").json
    found = whole["models"][model]
    assert found["weights"] == approx(R[f"{model} weights"], abs=1e-5)
    assert found["probabilities"][::2] == approx(R[f"{model} fitted"], abs=1e-6)
    assert [found["log_likelihood"]] == approx(R[f"{model} log_likelihood"], abs=1e-5)
    assert [found["deviance"]] == approx(R[f"{model} deviance"], abs=1e-5)
    assert [found["aic"], found["aicc"], found["bic"]] == approx(criteria(model), abs=1e-5)
    assert found["standard_errors"] == approx(R[f"{model} standard_errors"], rel=1e-3)
    assert np.ravel(found["intervals"]) == approx(R[f"{model} intervals 0.95"], abs=1e-3)
    assert (whole["sample_size"], found["parameters"], found["statuses"]) == (N, 4, ["determined"] * 4)
    assert found["interval_methods"] == ["profile"] * 4
    assert not any(found["undetermined"])


@pytest.mark.parametrize("model", MODELS)
def test_the_printed_tables_agree_with_r(model):
    text = run("fit", VOWELS, "--model", model, "--negative-weights").out
    gap = np.abs(R[f"{model} fitted"] - VOWEL_COUNTS[:, 0] / VOWEL_COUNTS.sum(axis=1)).mean()
    figures = [*rounded(R[f"{model} log_likelihood"], 2), "4", *rounded([*R[f"{model} deviance"], *criteria(model)], 2)]
    assert [*figures, f"{gap:.3f}"] in printed_rows(text, TITLES[model])
    columns = [R[f"{model} weights"], R[f"{model} standard_errors"], *R[f"{model} intervals 0.95"].reshape(4, 2).T]
    for name, row in zip(["Dep", "Cluster", "Clash", "Final"], np.transpose(columns), strict=True):
        assert np.array(printed_rows(text, name)[-1], dtype=float) == approx(row, abs=1.5e-3)


def test_the_frame_of_weights_agrees_with_r():
    frame = hginterop.fit(hginterop.read(VOWELS), negative_weights=True).weights_frame()
    assert frame.index.tolist() == ["Dep", "Cluster", "Clash", "Final"]
    for column in ("weight", "least_best", "greatest_best"):
        assert frame[column].tolist() == approx(R["maxent weights"], abs=1e-5)
    assert frame.standard_error.tolist() == approx(R["maxent standard_errors"], rel=1e-3)
    assert frame[["low", "high"]].to_numpy().ravel() == approx(R["maxent intervals 0.95"], abs=1e-3)


@pytest.mark.parametrize("model", ["normal-maxent", "nhg"])
def test_weights_and_their_errors_are_in_proportion_to_the_noise(model):
    fit = hginterop.fit(hginterop.read(VOWELS), model, noise=50, negative_weights=True)
    assert fit.weights / 50 == approx(R[f"{model} weights"], abs=1e-5)
    assert fit.standard_errors / 50 == approx(R[f"{model} standard_errors"], rel=1e-3)
    assert fit.intervals.ravel() / 50 == approx(R[f"{model} intervals 0.95"], abs=1e-3)


@pytest.mark.parametrize("model", ["maxent", "normal-maxent"])
def test_weights_and_their_errors_are_in_inverse_proportion_to_the_violations(model):
    data, sizes = hginterop.read(VOWELS), np.array([1e-4, 1, 3000, 0.25])
    fit = hginterop.fit(tableaux([own * sizes for own in data.batch], VOWEL_COUNTS), model, negative_weights=True)
    assert fit.weights * sizes == approx(R[f"{model} weights"], abs=1e-5)
    assert fit.standard_errors * sizes == approx(R[f"{model} standard_errors"], rel=1e-3)
    assert (fit.intervals * sizes[:, None]).ravel() == approx(R[f"{model} intervals 0.95"], abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_tableaux_of_any_size_agree_with_a_general_optimiser(seed):
    rng = np.random.default_rng(seed)
    marks = [rng.integers(0, 3, (size, 3)) for size in (1, 2, 3, 4, 5, 3)]
    marks += [np.add(marks[3][::-1], [1, 0, 2]), marks[4]]
    counts = [rng.integers(1, 30, len(own)) for own in marks[:-1]] + [[0] * 5]
    height = peers.maxent_height(marks, counts)
    best, top = peers.peak(height, [(-20, 20)] * 3)
    fit = hginterop.fit(tableaux(marks, counts), negative_weights=True)
    assert fit.weights == approx(best, abs=1e-4)
    assert fit.deviance == approx(2 * (peers.saturated(*counts[:-1]) - top))
    assert fit.standard_errors == approx(np.sqrt(np.diag(np.linalg.inv(-peers.hessian(height, best)))), rel=1e-4)


@pytest.mark.parametrize(("counts", "extra"), [([1, 1], math.inf), ([2, 1], 4.0), ([4, 2], 1.0)])
def test_aicc_with_few_observations(counts, extra):
    """2k(k + 1)/(n - k - 1), with one parameter."""
    fit = hginterop.fit(contests([[1]], [counts]))
    assert fit.aicc == approx(2 - 2 * peers.saturated(counts) + extra)
    assert fit.deviance == approx(0, abs=1e-8)
    assert fit.deviance >= 0


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("differences", "options", "count"),
    [
        ([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]], {}, 3),
        ([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]], {"fix": {"A": 1}}, 2),
        ([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]], {"leave_out": ["A", "B"]}, 1),
        ([[1, 1, 0], [0, 1, 1], [1, 2, 1], [2, 2, 0]], {}, 2),
        ([[1, 1, 0], [2, 2, 0], [3, 3, 0], [1, 1, 0]], {}, 1),
        ([[1, 1, 0], [2, 2, 0], [3, 3, 0], [1, 1, 0]], {"fix": {"A": 0.1}}, 1),
        ([[0, 0, 0]] * 4, {}, 0),
    ],
)
def test_the_parameters_are_the_rank_of_the_free_violation_differences(model, differences, options, count):
    fit = hginterop.fit(contests(differences, [[7, 3], [6, 4], [8, 3], [9, 2]]), model, **options)
    assert fit.parameters == count
    assert fit.aic == approx(2 * count - 2 * fit.log_likelihood)


def test_tableaux_of_one_candidate_determine_nothing():
    fit = hginterop.fit(tableaux([[[1, 0]], [[0, 2]]], [[5], [3]]))
    assert (fit.log_likelihood, fit.parameters, fit.weights.tolist()) == (0, 0, [0, 0])
    assert fit.statuses == ("no effect", "no effect")
    assert fit.intervals.tolist() == [[0, math.inf]] * 2


def test_a_result_says_briefly_what_it_is():
    fit = hginterop.fit(hginterop.read(VOWELS), negative_weights=True)
    assert repr(fit) == f"<Fitted: maxent on 12 tableaux, log-likelihood {R['maxent log_likelihood'][0]:.2f}>"
    assert fit.fitted
