"""The three models against outside references."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_ndtr

import hginterop
from tests import references
from tests.support import FIXTURES, corpus_file

MODELS = ["maxent", "normal-maxent", "nhg"]
CASES = json.loads((FIXTURES / "probabilities.json").read_text())
seeds = st.integers(0, 10**6)


def score(violations, model, weights, **settings):
    return hginterop.score(hginterop.read([violations]), model, weights, **settings)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_probabilities(case, model):
    scored, marks = score(case["violations"], model, case["weights"]), np.unique(case["violations"], axis=0)
    exact = model != "nhg" or len(marks) <= 4 or np.linalg.matrix_rank(marks - marks[0]) <= 2
    assert scored.error.max() <= (1e-9 if exact else 1e-4)
    slack = scored.error + (2 * case["nhg_error"] if model == "nhg" else 1e-15)
    assert (np.abs(scored.probabilities - case[model]) <= slack).all()


@pytest.mark.parametrize("harmonies", [[0, -28], [0, -3, -25], [0, 0, 0, 0, -1, -21], [0] * 60 + [-19], [0, -9, -70]])
def test_normal_maxent_and_one_hot_nhg_in_the_far_tail(harmonies):
    """With a constraint of its own for each candidate, NHG is normal MaxEnt."""
    harmonies = np.array(harmonies, float)
    expected = [references.normal_maxent_log(np.delete(harmonies[k] - harmonies, k)) for k in (0, -1)]
    for model in ["normal-maxent", "nhg"][: 1 + (len(harmonies) < 9)]:
        found = score(np.eye(len(harmonies)), model, -harmonies).log_probabilities[[0, -1]]
        assert found == pytest.approx(expected, abs=1e-3)
        assert np.exp(found) == pytest.approx(np.exp(expected), abs=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_nhg_of_rank_two_is_exact_in_the_far_tail(seed):
    rng = np.random.default_rng(seed)
    marks = np.unique(rng.integers(-2, 5, (rng.integers(3, 12), 2)), axis=0)
    weights = rng.uniform(-1, 1, 2) * [1, 4, 14, 20][seed % 4]
    scored, expected = score(marks, "nhg", weights), references.plane_nhg_logs(marks, weights)
    assert scored.probabilities == pytest.approx(np.exp(expected), abs=1e-9)
    assert scored.log_probabilities == pytest.approx(expected, abs=0.01)


def test_nhg_errors_hold_on_a_thousand_tableaux():
    rng, passed = np.random.default_rng(1), 0
    for k in range(1000):
        sites = (3, 3, 3, 2) if k % 25 == 0 else [(3,), (2, 2), (3, 2), (3, 3), (2, 2, 2), (3, 2, 2)][k % 6]
        marks, weights, truth = references.product_tableau(rng, sites)
        scored = score(marks, "nhg", weights, tolerance=1e-3)
        assert scored.error.max() <= 1e-3
        passed += (np.abs(scored.probabilities - truth) > scored.error + 1e-14).any()
    assert passed < 10


def test_rare_winners_of_a_large_tableau_get_honest_logs():
    """Nine optional sites: 512 candidates, with probabilities down to e^-100."""
    choices, weights = (np.arange(512)[:, None] >> np.arange(9)) & 1, np.linspace(0.3, 7, 9)
    scored = score(np.vstack([choices, np.full(9, 0.5)]), "nhg", weights, tolerance=1e-3)
    truth = log_ndtr(weights * (1 - 2 * choices)).sum(axis=1)
    assert scored.probabilities[-1] == 0
    assert np.isfinite(scored.relative_error).all()
    assert (np.abs(scored.log_probabilities[:-1] - truth) <= scored.relative_error[:-1]).mean() > 0.99


@pytest.mark.parametrize("weights", [[0, 0, 0, 0], [1, 1, 1, 1], [1, 1, 0, -2], [1e6, 1e6, 1e6, 2], [3, 1, 2, 0.5]])
@pytest.mark.parametrize("seed", range(4))
def test_nhg_agrees_with_a_simulation_even_at_ties(seed, weights):
    marks = np.random.default_rng(seed).poisson(0.7, (4 + 5 * seed, 4))
    expected = references.simulated(marks, np.array(weights, float))
    assert score(marks, "nhg", weights).probabilities == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize("model", MODELS)
@given(seeds, st.integers(1, 12), st.integers(1, 6))
def test_invariances(model, seed, size, width):
    rng = np.random.default_rng(seed)
    marks, weights = rng.poisson(0.8, (size, width)) * rng.choice([1, 0.5, -1], width), rng.uniform(-1, 4, width)
    base, rows, columns = score(marks, model, weights), rng.permutation(size), rng.permutation(width)
    same = pytest.approx(base.probabilities, abs=2 * base.error.max() + 1e-14)
    assert base.probabilities.sum() == pytest.approx(1, abs=size * base.error.max() + 1e-14)
    assert score(marks[rows], model, weights).probabilities[np.argsort(rows)] == same
    assert score(marks[:, columns], model, weights[columns]).probabilities == same
    assert score(marks + rng.integers(0, 5, width), model, weights).probabilities == same
    assert np.array_equal(score(marks, model, weights).probabilities, base.probabilities)
    if model != "maxent":
        assert score(marks, model, 7 * weights, noise=7).probabilities == same


def test_candidates_that_differ_only_by_rounding_are_one():
    found = score([[0.1 + 0.2, 1], [0.3, 1], [1, 0]], "nhg", [1, 0.7]).probabilities
    assert found == pytest.approx([0.25, 0.25, 0.5], abs=1e-9)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("size", [1e4, 1e12, 1e60])
def test_huge_weights(model, size):
    scored = score([[1, 0, 0], [0, 2, 0], [0, 1, 1], [1, 1, 3]], model, np.array([1, 2, 3]) * size)
    assert scored.probabilities == pytest.approx([1, 0, 0, 0], abs=1e-9)
    assert scored.error.max() <= 1e-9
    assert np.isfinite(scored.log_probabilities).all()


def test_a_tolerance_that_cannot_be_met_is_reported():
    marks, weights, _ = references.product_tableau(np.random.default_rng(0), (3, 3))
    assert "not the tolerance of 1e-14" in score(marks, "nhg", weights, tolerance=1e-14).notes[0]


@pytest.mark.parametrize("name", ["sample_hu_wug.txt", "AnttilaFinnishGenitivePlurals.txt"])
def test_real_files_against_a_simulation(name):
    data = hginterop.read(corpus_file(name))
    weights = np.linspace(0.5, 3, len(data.constraints))
    scored = hginterop.score(data, "nhg", weights)
    for t, marks in enumerate(list(data.batch)[:25]):
        own = scored.probabilities[data.offsets[t] : data.offsets[t + 1]]
        assert own == pytest.approx(references.simulated(marks, weights, trials=50_000), abs=0.011)
