"""A real Praat, to check against."""

import numpy as np
import parselmouth
from parselmouth.praat import call

import hginterop


def praat_shares(path, noise, trials=1_000_000):
    grammar = parselmouth.read(str(path))
    parselmouth.praat.run("random_initializeWithSeedUnsafelyButPredictably (1)")
    counts = call(grammar, "To output Distributions", trials, noise)
    return (
        np.array([call(counts, "Get value", row + 1, 1) for row in range(call(counts, "Get number of rows"))]) / trials
    )


def assert_agrees_with_praat(scored, folder, trials=1_000_000):
    """Within 4.5 standard errors and our own stated error, on the grammar that we write."""
    hginterop.write(scored, path := folder / "checked.OTGrammar")
    shares, p = praat_shares(path, scored.noise or 0.0, trials), scored.probabilities
    assert (np.abs(shares - p) <= 4.5 * np.sqrt(p * (1 - p) / trials) + 3 / trials + scored.error).all()


def random_tableaux(seed):
    rng = np.random.default_rng(seed)
    return hginterop.read([rng.poisson(0.7, (size, 4)) for size in (2, 3, 6)]), rng.uniform(0, 2.5, 4)
