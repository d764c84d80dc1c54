"""NHG and normal MaxEnt against mvtnorm, scipy and Praat, on workloads from a fresh seed; then time and memory at
scale.
"""

import resource
from functools import partial

import numpy as np
from common import best, corpus_file, table
from peers import mvtnorm_seconds, praat_run, problems, scipy_seconds, trials_needed

import hginterop

rng = np.random.default_rng()


def random_tableaux(count: int, low: int, high: int, width: int) -> hginterop.Tableaux:
    return hginterop.read([rng.poisson(0.6, (size, width)) for size in rng.integers(low, high + 1, count)])


def seconds(model: str, data: hginterop.Tableaux, sample: int, repeats: int) -> np.ndarray:
    """Ours, mvtnorm's, scipy's and Praat's."""
    weights, results = rng.uniform(0.5, 3, len(data.constraints)), []
    ours = best(lambda: results.append(hginterop.score(data, model, weights)), repeats)
    (some, factor), (few, larger) = (problems(results[0], most, rng) for most in (sample, sample // 8))
    trials = max(2_000_000 // len(data.candidates), 100)
    praat = praat_run(results[0], trials)[0] * trials_needed(results[0]) / trials if model == "nhg" else np.inf
    return np.array([ours, mvtnorm_seconds(some) * factor, scipy_seconds(few) * larger, praat])


def main() -> None:
    seconds("nhg", random_tableaux(1, 20, 20, 12), 8, 1)
    row = table(["Workload", "hginterop (s)", "mvtnorm", "scipy", "Praat", "Ratio to the fastest", "Goal"])

    def report(name: str, times: np.ndarray, goal: int) -> None:
        row(name, *(float(t) if t < np.inf else "" for t in times), float(times[1:].min() / times[0]), goal)

    report(
        "normal MaxEnt, 100 tableaux of 5 to 8", seconds("normal-maxent", random_tableaux(100, 5, 8, 8), 800, 5), 100
    )
    report("NHG, 2,000 tableaux of 2 to 4", seconds("nhg", random_tableaux(2000, 2, 4, 8), 8000, 5), 50)
    for low, high, count in ((5, 8, 10), (9, 16, 2), (17, 64, 1)):
        times = sum(seconds("nhg", random_tableaux(count, low, high, width), 64, 1) for width in (4, 6, 8, 10, 12))
        report(f"NHG, {5 * count} tableaux of {low} to {high}, 4 to 12 constraints", times, 10)
    metrical = hginterop.read(corpus_file("PraatMetricalGrammar_2stress.txt"))
    report("NHG, the metrical grammar", seconds("nhg", metrical, 8, 1), 10)

    row = table(
        ["Rows, in distinct tableaux of 2 to 5", "MaxEnt (s)", "normal MaxEnt", "NHG", "Peak memory so far (MB)"]
    )
    for count in (12_400, 124_000):
        data = random_tableaux(count, 2, 5, 10)
        work = (
            partial(hginterop.score, data, model, rng.uniform(0.5, 3, 10))
            for model in ("maxent", "normal-maxent", "nhg")
        )
        row(
            f"{len(data.candidates):,}",
            *(best(own, 1) for own in work),
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        )


if __name__ == "__main__":
    main()
