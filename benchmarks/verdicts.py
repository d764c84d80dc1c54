"""How often `compare` says "favour" of two fits that are equally good, in seeded simulations on the schwa tableaux."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from common import table
from scipy.optimize import brentq

import hginterop

SCHWA = hginterop.read(Path(hginterop.__file__).parent / "examples" / "french-schwa.txt")
PAIRS = [("maxent", "nhg"), ("maxent", "normal-maxent"), ("normal-maxent", "nhg")]
SIZES = (20, 60, 162, 5000)
DRAWS = 1000


def fitted_to(shares, model, **options):
    return hginterop.fit(replace(SCHWA, frequencies=1e4 * shares), model, **options)


def equally_far(first, second, start):
    """Proportions on the way from one model's to the other's, where their best likelihoods are equal.

    They keep `start` times the real data's residuals, so that both models can be well off.
    """
    ends = [fitted_to(SCHWA.observed, model).probabilities for model in (first, second)]
    residuals = start * (SCHWA.observed - (ends[0] + ends[1]) / 2)

    def shares(mix):
        return np.clip(mix * ends[0] + (1 - mix) * ends[1] + residuals, 0.005, 0.995)

    def gap(mix):
        return fitted_to(shares(mix), first).log_likelihood - fitted_to(shares(mix), second).log_likelihood

    return shares(brentq(gap, -4, 4))


def rate(shares, size, models, **options):
    rng, favoured = np.random.default_rng(0), 0
    for _ in range(DRAWS):
        wins = rng.binomial(size, shares[::2])
        data = replace(SCHWA, frequencies=np.column_stack([wins, size - wins]).ravel().astype(float))
        favoured += "favour" in hginterop.compare(data, models, no_tests=True, **options).conclusion
    return f"{favoured / DRAWS:.1%}"


def main():
    row = table(["Fits", "Truth", *(f"{size:,} a tableau" for size in SIZES)])
    for pair in PAIRS:
        for start, truth in ((0, "between the two"), (1, "far from both")):
            shares = equally_far(*pair, start)
            row(" and ".join(pair), truth, *(rate(shares, size, pair) for size in SIZES))
    shares = fitted_to(SCHWA.observed, "maxent", leave_out="*Clash").probabilities
    nested = [rate(shares, size, "maxent", without="*Clash") for size in SIZES]
    row("maxent with and without \\*Clash", "without", *nested)


if __name__ == "__main__":
    main()
