"""The corpus's Praat grammars under all seven strategies, against a real Praat."""

import numpy as np
import pytest

import hginterop
from hginterop.extending.known_plugins import PRAAT_MODELS
from tests.praat import assert_agrees_with_praat
from tests.support import manifest, read_corpus

GRAMMARS = [row for row in manifest("tableaux", "untidy") if row["layout"].startswith("Praat")]


@pytest.mark.parametrize("strategy", PRAAT_MODELS)
@pytest.mark.parametrize("row", GRAMMARS, ids=lambda row: row["file"].partition("/")[2])
def test_a_tableau_of_each(row, strategy, tmp_path):
    """benchmarks/strategies.py checks whole grammars."""
    data = read_corpus(row).take([0])
    weights = np.random.default_rng(0).uniform(0.5, 3, len(data.constraints))
    scored = hginterop.score(data, PRAAT_MODELS[strategy], weights, noise=2, tolerance=1e-3)
    assert scored.strategy == strategy
    assert_agrees_with_praat(scored, tmp_path, 200_000)
