import numpy as np
import pytest

import hginterop
from hginterop.testing import check_backend
from tests.praat import assert_agrees_with_praat, random_tableaux

PRAAT = ["positive-hg", "exponential-hg", "noisy-maxent", "exponential-maxent"]


def clipped(values):
    return np.maximum(values, 0)


# Each cell's term, from the weights, the violations, and noise for each constraint and for each cell.
OTSOFT = [
    ("cell-nhg", {}, lambda w, v, z, cells: (w + cells) * v),
    ("cell-nhg", {"negatives": "clip"}, lambda w, v, z, cells: clipped(w + cells) * v),
    ("post-nhg", {}, lambda w, v, z, cells: w * v + z * (v != 0)),
    ("post-nhg", {"zeros": "noisy"}, lambda w, v, z, cells: w * v + z),
    ("post-nhg", {"negatives": "clip"}, lambda w, v, z, cells: clipped(w * v + z) * (v != 0)),
    ("post-nhg", {"per": "cell"}, lambda w, v, z, cells: w * v + cells * (v != 0)),
    ("post-nhg", {"per": "cell", "zeros": "noisy"}, lambda w, v, z, cells: w * v + cells),
]


@pytest.mark.parametrize(("model", "options"), [(model, {}) for model in PRAAT] + [own[:2] for own in OTSOFT], ids=str)
def test_conformance(model, options):
    assert check_backend(model, tolerance=1e-3, **options) is None


@pytest.mark.parametrize("model", PRAAT)
def test_against_praat(model, tmp_path):
    data, weights = random_tableaux(2)
    assert_agrees_with_praat(hginterop.score(data, model, weights, noise=2, tolerance=3e-4), tmp_path)
    assert hginterop.score(hginterop.read(tmp_path / "checked.OTGrammar"), tolerance=0.01).model == model


def test_exponential_maxent_without_noise(tmp_path):
    data, weights = random_tableaux(3)
    assert_agrees_with_praat(hginterop.score(data, "exponential-maxent", weights - 1, noise=0), tmp_path)


@pytest.mark.parametrize(("model", "options", "term"), OTSOFT, ids=[str(own[:2]) for own in OTSOFT])
def test_otsofts_varieties_against_a_simulation(model, options, term):
    (data, weights), rng, expected = random_tableaux(4), np.random.default_rng(0), []
    for marks in data.batch:
        sums = term(weights, marks, rng.normal(size=(200_000, 1, 4)), rng.normal(size=(200_000, *marks.shape))).sum(
            axis=2
        )
        wins = sums <= sums.min(axis=1, keepdims=True) + 1e-9
        expected += (wins / wins.sum(axis=1, keepdims=True)).mean(axis=0).tolist()
    assert hginterop.score(data, model, weights, tolerance=1e-3, **options).probabilities == pytest.approx(
        expected, abs=0.005
    )


@pytest.mark.parametrize("model", [*PRAAT, "cell-nhg", "post-nhg"])
def test_a_fit_reaches_rates_that_the_model_can_match(model):
    data = hginterop.read([[[1, 0, 0], [0, 1, 0]], [[1, 0, 0], [0, 0, 1]]], frequencies=[[30, 70], [60, 40]])
    assert hginterop.fit(data, model).probabilities == pytest.approx([0.3, 0.7, 0.6, 0.4], abs=0.005)


@pytest.mark.parametrize(("model", "options"), [("exponential-hg", {}), ("post-nhg", {"zeros": "noisy"})])
def test_a_temperature_that_would_do_nothing_is_refused(model, options):
    with pytest.raises(hginterop.HGInteropError, match="a temperature has no effect under"):
        hginterop.score(hginterop.read([[[1, 0], [0, 1]]]), model, [1, 2], temperature=2, **options)


@pytest.mark.parametrize("model", ["positive-hg", "noisy-maxent", "exponential-maxent", "cell-nhg", "post-nhg"])
def test_elsewhere_a_temperature_evens_the_odds(model):
    data = hginterop.read([[[1, 0], [0, 1]]])
    cold, warm = (hginterop.score(data, model, [1, 2], temperature=t).probabilities[0] for t in (1, 2))
    assert 0.5 < warm < cold - 0.01


def test_a_temperature_divides_the_harmony_of_log_weights():
    scored = hginterop.score(hginterop.read([[[1, 0], [0, 1]]]), "exponential-maxent", [0, 1], noise=0, temperature=2)
    assert scored.probabilities[0] == pytest.approx(1 / (1 + np.exp((1 - np.e) / 2)))
