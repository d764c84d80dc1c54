"""New frequencies, drawn from a grammar."""

from dataclasses import replace

import numpy as np

from hginterop.analysis.fit.sample import LARGEST_SAMPLE, are_counts
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError
from hginterop.options.naming import named
from hginterop.options.numbers import parse_number, parse_whole


def simulate(result: Scored, sample_size: int | None = None, seed: int = 0) -> Tableaux:
    """The tableaux of a score or a fit, with frequencies drawn from its probabilities.

    Each tableau gets `sample_size` observations; by default, as many as it has, or as a fit was told that it has.
    """
    if not isinstance(result, Scored):
        raise HGInteropError(f"simulate takes the result of score or fit, not a {type(result).__name__}")
    data, seed = result.data, parse_whole(seed, "a whole number, as a seed must be")
    if sample_size is None:
        totals = result.tableau_totals()
    else:
        totals = np.full(len(data), parse_number(sample_size, "a sample size", counts=True))
    if not (totals.any() and are_counts(totals) and totals.max() <= LARGEST_SAMPLE):
        raise HGInteropError(
            f"give the number of observations to draw for each tableau, as with {named('sample_size', 100)}."
        )
    if seed < 0:
        raise HGInteropError(f"the seed is a whole number, 0 or more, not {seed}")
    rng, counts = np.random.default_rng(seed), np.zeros(len(data.candidates))
    for rows in data.batch.by_size():
        # The last candidate gets whatever rounding leaves over, so it must be one that can win.
        rows = np.take_along_axis(rows, np.argsort(result.probabilities[rows], axis=1, kind="stable"), axis=1)
        chances, sizes = result.probabilities[rows], np.rint(totals[data.batch.tableau_of[rows[:, 0]]])
        counts[rows] = rng.multinomial(sizes.astype(np.int64), chances / chances.sum(axis=1, keepdims=True))
    note = f"The frequencies are simulated from {result.title}, with seed {seed}."
    frequencies = np.bincount(data.outcomes, counts, len(counts)).astype(float)
    return replace(data, frequencies=frequencies, columns={}, grammars=(), notes=(note,), source=None)
