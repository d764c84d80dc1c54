import numpy as np
import pytest

import hginterop
from tests import references
from tests.praat import assert_agrees_with_praat, random_tableaux
from tests.support import SCHWA, THREE


def test_a_bounded_candidate_and_the_tie_rule():
    data = hginterop.read([[[0, 1], [1, 1]]])
    assert hginterop.score(data, "nhg", [0, 1]).probabilities[1] == pytest.approx(1 / 2)
    assert hginterop.score(data, "censored-nhg", [0, 1]).probabilities[1] == pytest.approx(1 / 4)
    assert hginterop.score(data, "censored-nhg", [0, 1], ties="skip").probabilities[1] == 0


@pytest.mark.parametrize(("ties", "expected"), [("split", [0.423, 0.310, 0.267]), ("skip", [0.477, 0.279, 0.244])])
def test_ties_among_three(ties, expected):
    scored = hginterop.score(hginterop.read(THREE), "censored-nhg", [1, 0.5, 0.2], ties=ties)
    assert scored.probabilities == pytest.approx(expected, abs=1.5e-3)
    assert scored.error.max() <= 1e-4


@pytest.mark.parametrize("seed", range(12))
def test_against_a_simulation(seed):
    rng = np.random.default_rng(seed)
    marks, weights = rng.poisson(0.7, (2 + seed, 2 + seed % 7)), rng.uniform(-0.5, 3, 2 + seed % 7)
    scored = hginterop.score(hginterop.read([marks]), "censored-nhg", weights, tolerance=1e-3)
    assert scored.probabilities == pytest.approx(references.simulated(marks, weights, clip=True), abs=0.004)


@pytest.mark.parametrize("model", ["maxent", "nhg", "censored-nhg"])
def test_against_praat(model, tmp_path):
    data, weights = random_tableaux(1)
    assert_agrees_with_praat(hginterop.score(data, model, weights, noise=2), tmp_path)


def test_french_schwa():
    assert hginterop.fit(hginterop.read(SCHWA), "censored-nhg").deviance <= 11.855


@pytest.mark.parametrize(
    ("marks", "expected"),
    [([[0, 1], [0, 1], [1, 1]], [0.5, 0.5, 0]), ([[1, 0], [1, 0], [1, 0]], [1 / 3] * 3)],
)
def test_duplicates_share_when_ties_are_skipped(marks, expected):
    scored = hginterop.score(hginterop.read([marks]), "censored-nhg", [0, 1], ties="skip")
    assert scored.probabilities == pytest.approx(expected, abs=1e-4)


def test_a_duplicate_takes_nothing_from_a_rival_when_ties_are_skipped():
    prices = np.maximum(np.random.default_rng(0).normal([1, 0.2], size=(400_000, 2)), 0)
    first = (prices[:, 0] < prices[:, 1]).sum() / (prices[:, 0] != prices[:, 1]).sum()
    data = hginterop.read([[[1, 0], [1, 0], [0, 1]]], frequencies=[[10, 10, 60]])
    scored = hginterop.score(data, "censored-nhg", [1, 0.2], ties="skip")
    assert scored.probabilities == pytest.approx([first / 2, first / 2, 1 - first], abs=0.003)
    fitted = hginterop.fit(data, "censored-nhg", ties="skip", fix={data.constraints[1]: 0.2}, starts=1)
    assert fitted.probabilities == pytest.approx([1 / 8, 1 / 8, 3 / 4], abs=0.003)
