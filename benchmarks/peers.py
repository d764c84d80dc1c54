"""What the other programs take to compute probabilities to an error of 1e-4."""

import numpy as np
import parselmouth
from common import FOLDER, best, rscript
from parselmouth.praat import call
from scipy.stats import multivariate_normal

import hginterop
from hginterop import Floats, Scored

Problem = tuple[Floats, Floats]
"""A candidate's leads in harmony, and their covariance."""

PMVNORM = """
library(mvtnorm)
chance <- function(upper, sigma) {
  if (length(upper) == 1) return(pnorm(upper / sqrt(sigma[1])))
  pmvnorm(upper = upper, sigma = sigma,
          algorithm = if (length(upper) < 4) TVPACK(1e-4) else GenzBretz(maxpts = 1e8, abseps = 1e-4))[1]
}
"""
_TIMED = """
numbers <- readBin(commandArgs(TRUE)[1], "double", 1e8); problems <- list(); at <- 1
while (at < length(numbers)) {
  n <- numbers[at]
  problems[[length(problems) + 1]] <- list(numbers[at + 1:n], matrix(numbers[at + n + 1:(n * n)], n))
  at <- at + 1 + n + n * n
}
cat(system.time(for (p in problems) chance(p[[1]], p[[2]]))[3])
"""


def problems(scored: Scored, most: int, rng: np.random.Generator) -> tuple[list[Problem], float]:
    """A sample of the distinct candidates, and the factor that scales its time. mvtnorm takes at most 1,000 rivals."""
    tableaux = [np.unique(marks, axis=0) if scored.model == "nhg" else marks for marks in scored.data.batch]
    every = [(marks, row) for marks in tableaux if 1 < len(marks) <= 1000 for row in range(len(marks))]
    found = []
    for marks, row in (every[k] for k in rng.permutation(len(every))[:most]):
        leads = np.delete(marks - marks[row], row, axis=0)
        found.append((leads @ scored.weights, leads @ leads.T if scored.model == "nhg" else 1 + np.eye(len(leads))))
    return found, len(every) / len(found)


def mvtnorm_seconds(sample: list[Problem]) -> float:
    np.concatenate([np.r_[len(upper), upper, sigma.ravel()] for upper, sigma in sample]).tofile(FOLDER / "problems")
    return rscript(PMVNORM + _TIMED, FOLDER / "problems")[0]


def scipy_seconds(sample: list[Problem]) -> float:
    def work() -> list[object]:
        return [multivariate_normal.cdf(upper, cov=sigma, allow_singular=True, abseps=1e-4) for upper, sigma in sample]

    # It takes minutes on a candidate with hundreds of rivals.
    return best(work, 1) if max(len(upper) for upper, _ in sample) < 64 else np.inf


def praat_run(scored: Scored, trials: int) -> tuple[float, Floats]:
    """The time that Praat takes for that many trials of each tableau, and its shares."""
    hginterop.write(scored, path := FOLDER / "peer.OTGrammar")
    grammar, counts = parselmouth.read(str(path)), []
    seconds = best(lambda: counts.append(call(grammar, "To output Distributions", trials, scored.noise or 0.0)), 1)
    shares = [call(counts[0], "Get value", row + 1, 1) / trials for row in range(len(scored.probabilities))]
    return seconds, np.array(shares)


def trials_needed(scored: Scored) -> float:
    """For an error of 1e-4 at 99% confidence, on average over the tableaux."""
    variances = scored.probabilities * (1 - scored.probabilities)
    return float(np.maximum.reduceat(variances, scored.data.offsets[:-1]).mean() * (2.576 / 1e-4) ** 2)
