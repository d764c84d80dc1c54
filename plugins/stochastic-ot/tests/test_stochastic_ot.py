import numpy as np
import pytest
from scipy.special import ndtr, ndtri

import hginterop
from hginterop.testing import check_backend
from tests.praat import assert_agrees_with_praat, random_tableaux


def test_conformance():
    assert check_backend("stochastic-ot") is None


def test_two_constraints_in_conflict():
    scored = hginterop.score(hginterop.read([[[0, 5], [1, 0]]]), "stochastic-ot", [101, 98], noise=2)
    assert scored.probabilities[0] == pytest.approx(ndtr(3 / np.sqrt(8)), abs=1e-8)
    assert scored.harmony is None


@pytest.mark.parametrize("seed", [1, 2])
def test_against_praat(seed, tmp_path):
    data, weights = random_tableaux(seed)
    assert_agrees_with_praat(hginterop.score(data, "stochastic-ot", weights + 100, noise=2), tmp_path)


def test_rankings_are_determined_only_up_to_a_shift():
    fitted = hginterop.fit(hginterop.read([[[0, 1], [1, 0]]], frequencies=[[80, 20]]), "stochastic-ot")
    assert fitted.weights == pytest.approx(np.array([1, -1]) * ndtri(0.8) / np.sqrt(2), abs=1e-3)
    assert fitted.parameters == 1
