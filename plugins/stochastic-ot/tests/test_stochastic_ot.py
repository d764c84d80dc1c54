import numpy as np
import pytest
from scipy.special import log_ndtr, ndtr, ndtri, softmax

import hginterop
from hginterop.testing import check_backend
from tests.praat import assert_agrees_with_praat, random_tableaux
from tests.statistics import peers
from tests.support import SCHWA, run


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
    assert fitted.weights == pytest.approx([100, 100 - ndtri(0.8) * np.sqrt(2)], abs=1e-3)
    assert fitted.remarks == ("the reference", "")
    assert fitted.parameters == 1


def pairs_height(data):
    """The log-likelihood of tableaux of two candidates, at a noise of 1.

    A candidate wins if the highest of the constraints that prefer it is above all those that prefer the other.
    """
    differences = data.violations[1::2] - data.violations[::2]
    sides = np.stack([differences > 0, differences < 0], axis=1).reshape(data.violations.shape).astype(float)
    z = np.linspace(-7, 7, 57)

    def height(rankings):
        # Constraints × others × points: ln of the chance that the other is below this one, at its ranking + z.
        below = log_ndtr(np.subtract.outer(rankings, rankings)[..., None] + z) * (1 - np.eye(len(rankings)))[..., None]
        highest = np.exp(np.einsum("tj,kjz->tkz", differences != 0, below)) @ softmax(-(z**2) / 2)
        return data.frequencies @ np.log((np.repeat(highest, 2, axis=0) * sides).sum(axis=1) + 1e-300)

    return height


@pytest.fixture(scope="module")
def schwa():
    """The tableaux, their log-likelihood, and its peak with NoSchwa at 0."""
    data = hginterop.read(SCHWA)
    height = pairs_height(data)
    return data, height, *peers.peak(height, [(0, 0)] + [(-12, 12)] * 5, np.zeros(6))


@pytest.mark.parametrize(("column", "value"), [*((k, 100) for k in range(6)), (0, -40), (3, 5000)])
def test_an_anchor_anywhere_only_shifts_the_rankings(schwa, column, value):
    data, _, best, top = schwa
    fitted = hginterop.fit(data, "stochastic-ot", noise=2, fix={data.constraints[column]: value}, intervals="none")
    assert fitted.log_likelihood == pytest.approx(top, abs=1e-3)
    assert fitted.weights == pytest.approx(2 * (best - best[column]) + value, abs=0.02)


@pytest.mark.parametrize(
    ("options", "level"),
    [({}, 100), ({"min_weight": 0}, 100), ({"min_weight": 200}, 225), ({"min_weight": 0, "max_weight": 100}, 75)],
)
def test_rankings_are_relative_to_a_reference_that_keeps_clear_of_the_bounds(schwa, options, level):
    data, _, best, _ = schwa
    fitted = hginterop.fit(data, "stochastic-ot", intervals="none", **options)
    assert fitted.weights == pytest.approx(best + level, abs=0.01)
    assert (fitted.statuses, fitted.parameters) == (("fixed",) + ("determined",) * 5, 5)


def test_bounds_that_leave_little_room_are_kept(schwa):
    data, height, *_ = schwa
    fitted = hginterop.fit(data, "stochastic-ot", min_weight=99, max_weight=101, intervals="none")
    assert fitted.log_likelihood == pytest.approx(peers.peak(height, [(-1, 1)] * 6, np.zeros(6))[1], abs=1e-3)


def test_intervals_are_for_the_distance_from_the_reference(schwa):
    data, height, best, _ = schwa
    ends, bounds = hginterop.fit(data, "stochastic-ot").intervals - 100, [(0, 0)] + [(-12, 12)] * 5
    for k in (1, 5):
        assert ends[k] == pytest.approx(
            [peers.profile_end(height, bounds, k, best[k], best[k] + d) for d in (-1, 1)], abs=0.01
        )
    lowered = np.array([9.6, 11.5, -50.2, 9.7, 10.4, 9.0]) - 9.6
    assert height(best) - height(lowered) < 1.92
    assert ((ends[1:, 0] < lowered[1:]) & (lowered[1:] < ends[1:, 1])).all()


def test_the_report_names_the_reference():
    assert "NoSchwa is held at 100" in run("fit", SCHWA, "--model", "stochastic-ot", "--intervals", "none").out


@pytest.mark.parametrize("options", [{"fix": {"B": 500}}, {"min_weight": 500}])
def test_a_perfect_ranking_meets_an_anchor_or_a_bound(options):
    data = hginterop.read([[[0, 1], [1, 0]]], frequencies=[[1, 0]], constraints=["A", "B"])
    assert hginterop.fit(data, "stochastic-ot", **options).weights == pytest.approx([500 + 8 * np.sqrt(2), 500])


def test_an_interval_takes_in_a_second_way_to_rank():
    """The third constraint's own ridge ends near -1.1, but the fourth can take over its work."""
    differences = np.array(
        [
            [-1, -1, 0, 0, 1],
            [1, 0, 0, 0, -1],
            [1, -1, -1, 0, -1],
            [0, 0, -1, -1, 1],
            [1, 1, 1, 0, -1],
            [-1, 1, -1, 0, -1],
        ]
    )
    marks = list(np.stack([np.maximum(-differences, 0), np.maximum(differences, 0)], axis=1))
    data = hginterop.read(marks, frequencies=[[wins, 60 - wins] for wins in (12, 46, 26, 41, 53, 23)])
    fitted, bounds = hginterop.fit(data, "stochastic-ot"), [(-9, 9), (-9, 9), (-30, -30), (-9, 9), (0, 0)]
    assert fitted.log_likelihood - peers.peak(pairs_height(data), bounds, np.zeros(5))[1] < 1.92
    assert fitted.intervals[2, 0] == -np.inf
