"""How often a fit with hidden structure misses the highest peak, cuts an interval short, or contradicts its tests.

    python benchmarks/peaks.py --fits 1000 --checked 100

The judge is SciPy's L-BFGS-B, from 200 starts, on a MaxEnt likelihood that is written here.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from common import table
from scipy.optimize import minimize
from scipy.stats import chi2

import hginterop
from hginterop import Floats, Tableaux

FORMS, PARSES, OBSERVATIONS = 3, 2, 40
MISSED = 0.01
DROP = chi2.ppf(0.95, 1) / 2
PAST, TOO_TIGHT = 0.05, 0.02
"""An end is too tight if, this far past it, the best log-likelihood is still this far above the cut."""
Cost = Callable[[Floats], tuple[float, Floats]]


def problem(rng: np.random.Generator) -> tuple[Tableaux, Cost]:
    """Random tableaux, and minus their log-likelihood with its gradient."""
    size, width = rng.integers(3, 7), rng.integers(3, 7)
    marks = rng.poisson(0.9, (size, FORMS, PARSES, width)).astype(float)
    odds = np.exp(-marks @ rng.exponential(1.5, width)).sum(axis=2)
    counts = rng.multinomial(OBSERVATIONS, odds / odds.sum(axis=1, keepdims=True))

    def cost(weights: Floats) -> tuple[float, Floats]:
        harmony = -marks @ weights
        forms = np.logaddexp.reduce(harmony, axis=2)
        whole = np.logaddexp.reduce(forms, axis=1)
        seen = counts[..., None] * np.exp(harmony - forms[..., None])
        expected = OBSERVATIONS * np.exp(harmony - whole[:, None, None])
        return -(counts * (forms - whole[:, None])).sum(), np.tensordot(seen - expected, marks, 3)

    frequencies = np.zeros(marks.shape[:3])
    frequencies[..., 0] = counts
    data = hginterop.read(list(marks.reshape(size, -1, width)), frequencies=list(frequencies.reshape(size, -1)))
    return replace(data, overt=tuple(f"form{k // PARSES}" for k in range(FORMS * PARSES)) * size), cost


def highest(cost: Cost, bounds: list[tuple[float, float]], starts: int, rng: np.random.Generator) -> float:
    points = rng.exponential(1, (starts, len(bounds))) * rng.choice([1, 3, 10], (starts, 1))
    points = np.clip(points, *np.transpose(bounds))
    return -min(float(minimize(cost, point, jac=True, bounds=bounds, method="L-BFGS-B").fun) for point in points)


def tight_ends(fitted: hginterop.Fitted, cost: Cost, starts: int, rng: np.random.Generator) -> list[bool]:
    """For each end that is not at a bound, whether it is too tight."""
    found = []
    for (k, side), end in np.ndenumerate(fitted.intervals):
        if PAST < end < np.inf:
            bounds = [(0.0, np.inf)] * len(fitted.weights)
            bounds[k] = (end + PAST, np.inf) if side else (0.0, end - PAST)
            found.append(highest(cost, bounds, starts, rng) > fitted.log_likelihood - DROP + TOO_TIGHT)
    return found


def contradictions(fitted: hginterop.Fitted) -> list[bool]:
    """For each constraint, whether its test and its interval disagree on a weight of 0."""
    losses = np.array([test.statistic / 2 for test in hginterop.compare([fitted]).tests["maxent"]])
    return list(np.where(fitted.intervals[:, 0] == 0, losses > DROP + TOO_TIGHT, losses < DROP - TOO_TIGHT))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fits", type=int, default=1000)
    parser.add_argument("--checked", type=int, default=100, help="how many also have their intervals and tests checked")
    parser.add_argument("--starts", type=int, default=200, help="the judge's; a fifth as many at an interval's end")
    parser.add_argument("--seed", type=int, default=0, help="that of the first fit")
    given = parser.parse_args()
    missed, tight, contradicted = [], [], []
    for number in range(given.fits):
        rng = np.random.default_rng(given.seed + number)
        data, cost = problem(rng)
        fitted = hginterop.fit(data)
        top = highest(cost, [(0.0, np.inf)] * len(fitted.weights), given.starts, rng)
        missed.append(fitted.log_likelihood < top - MISSED)
        if number < given.checked:
            tight += tight_ends(fitted, cost, given.starts // 5, rng)
            contradicted += contradictions(fitted)
    row = table(["Fault", "Found", "Of"])
    row("a fit below the highest peak", sum(missed), len(missed))
    row("an end too tight", sum(tight), len(tight))
    row("a test that contradicts its interval", sum(contradicted), len(contradicted))


if __name__ == "__main__":
    main()
