"""Praat's seven strategies: our time against Praat's at equal error, and the agreement with a million of its trials."""

import numpy as np
from common import best, corpus_file, table
from peers import praat_run, trials_needed

import hginterop
from hginterop.extending.known_plugins import PRAAT_MODELS

TRIALS = 1_000_000


def main() -> None:
    rng = np.random.default_rng()
    metrical = hginterop.read(corpus_file("PraatMetricalGrammar_2stress.txt"))
    files = {
        "small": (hginterop.read(corpus_file("Pater2008Grammar.txt")), TRIALS),
        "medium": (hginterop.read(corpus_file("PAKAGrammar.txt")), TRIALS),
        "large": (metrical.take([5, 15, 25]), TRIALS // 20),
    }
    row = table(["Strategy", *(f"{name}: {what}" for name in files for what in ("s", "ratio")), "Largest gap (SE)"])
    for strategy, model in PRAAT_MODELS.items():
        cells, gaps = [], []
        for data, trials in files.values():
            weights, found = rng.uniform(0.5, 3, len(data.constraints)), []
            ours = best(lambda: found.append(hginterop.score(data, model, weights, noise=2)), 1)  # noqa: B023
            (theirs, shares), p = praat_run(found[0], trials), found[0].probabilities
            cells += [ours, theirs * trials_needed(found[0]) / trials / ours]
            gaps.append(((np.abs(shares - p) - found[0].error) / np.sqrt((p * (1 - p) + 4 / trials) / trials)).max())
        row(strategy, *cells, float(max(gaps)))


if __name__ == "__main__":
    main()
