"""How the models differ on one tableau: what removing a candidate does, and the noise that matches MaxEnt."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from hginterop.analysis.backends import make_backend, make_backends
from hginterop.analysis.evaluate import evaluate
from hginterop.analysis.explain.case import Case, log_slack
from hginterop.analysis.scales import LOGIT, PROBIT
from hginterop.analysis.traits import uniform_scale
from hginterop.data.arrays import Floats, Ints
from hginterop.data.batch import Batch
from hginterop.progress import task

MOST_COMPARED = 4
MANY_CANDIDATES = 200
VARIANCES = (0.05, 200.0)
SEARCH_STEPS = 28
CRITERION = (
    "the least Kullback–Leibler divergence from {target}'s probabilities at the same weights, which is the variance "
    "that maximum likelihood would find in endless {target} data"
)


@dataclass(frozen=True)
class Ratio:
    """P(first) / P(second) under one model. It is NaN if neither can win."""

    before: float
    after: float
    relative_error: float
    moves: bool
    """Whether it changes by more than the error."""


@dataclass(frozen=True)
class Removal:
    """The ratio of two candidates' probabilities, with and without a third. Candidates are rows of the tableau."""

    first: int
    second: int
    removed: int
    ratios: Mapping[str, Ratio]


def removals(cases: Sequence[Case], likeliest: Ints) -> list[Removal]:
    """Each three of the likeliest candidates. In a big tableau, where a removal is slow, only the third is removed."""
    if len(likeliest) < 3:
        return []
    big = len(likeliest) > MANY_CANDIDATES
    compared = sorted(likeliest[: 3 if big else MOST_COMPARED].tolist())
    removed = [int(likeliest[2])] if big else compared[::-1]
    return [found for row in removed for found in _remove(cases, compared, row)]


def _remove(cases: Sequence[Case], compared: list[int], removed: int) -> Iterator[Removal]:
    estimates = [(case.estimate, case.vary(np.delete(case.violations, removed, axis=0))) for case in cases]
    for pair in combinations([row for row in compared if row != removed], 2):
        ratios, rows = {}, np.array(pair)
        for case, both in zip(cases, estimates, strict=True):
            places = list(zip(both, (rows, rows - (rows > removed)), strict=True))
            with np.errstate(invalid="ignore", over="ignore"):
                logs = np.array([np.subtract(*estimate.log_probabilities[at]) for estimate, at in places])
                error = float(sum(np.nan_to_num(log_slack(estimate)[at]).sum() for estimate, at in places))
                moves = abs(logs[1] - logs[0]) > (error + 1e-6 if np.isfinite(logs).all() else 0)
                before, after = np.exp(logs).tolist()
            ratios[case.scored.model] = Ratio(before, after, error, bool(moves))
        yield Removal(*pair, removed, ratios)


@dataclass(frozen=True, eq=False)
class Match:
    """The noise variance at which the model with probit uniformity best matches the one with logit uniformity."""

    title: str
    target: str
    variance: float
    """NaN if the tableau doesn't determine it."""
    reason: str = ""
    """Why it doesn't."""
    probabilities: Floats | None = None
    largest_difference: float = math.nan

    @property
    def determined(self) -> bool:
        return not math.isnan(self.variance)

    @property
    def criterion(self) -> str:
        return CRITERION.format(target=self.target)


def _least(function: Callable[[float], float], low: float, high: float) -> float:
    """Golden-section search: each step keeps 0.618 of the bracket, so the steps narrow it to 1.4e-6 of its width.

    SciPy has a minimiser, but importing it made `explain` on a small file 35% slower (1.10 s against 0.82 s).
    """
    # `best` is always the inner point nearer to `high`, and the two ends swap names to keep it so.
    shrink = (math.sqrt(5) - 1) / 2
    best = low + shrink * (high - low)
    lowest = function(best)
    with task("Matching the noise", SEARCH_STEPS) as advance:
        for _ in range(SEARCH_STEPS):
            other = high + shrink * (low - high)
            if (value := function(other)) < lowest:
                high, best, lowest = best, other, value
            else:
                low, high = high, other
            advance(1)
    return best


def matching_variance(cases: Sequence[Case]) -> Match | None:
    """Minimises Σ p ln(p / q) over the variance, to a relative 1e-5. It is convex in 1/σ, so has one minimum.

    If only one of the two models was chosen, its partner is among the default models. With neither, there is no match.
    """
    chosen = [(uniform_scale(case.backend), case) for case in cases]
    source = next((case for scale in (LOGIT, PROBIT) for own, case in chosen if own is scale), None)
    if source is None or source.scored.values != "weights" or len(source.violations) < 2:
        return None
    known = {scale: case.backend for scale, case in chosen[::-1] if case.scored.values == "weights"}
    if not {LOGIT, PROBIT} <= known.keys():
        known = {**{uniform_scale(backend): backend for backend in make_backends()}, **known}
    target, normal = known[LOGIT], known[PROBIT]
    titles, weights = (normal.label, target.label), source.scored.weights
    batch = Batch.of([source.violations])
    goal = evaluate(target, batch, weights).log_probabilities
    if not normal.uses_noise:
        return None
    if np.ptp(goal) < 1e-3:
        return Match(*titles, math.nan, "the candidates have the same harmony, or nearly, so any variance will do")
    if np.exp(goal[goal < goal.max() - 1e-9]).sum() < 1e-9:
        return Match(*titles, math.nan, "the best harmony is so far ahead that any modest variance will do")

    def logs(log_variance: float) -> Floats:
        backend = make_backend(type(normal), math.exp(log_variance / 2), normal.tolerance, normal.settings)
        return evaluate(backend, batch, weights).log_probabilities

    def divergence(log_variance: float) -> float:
        # Adding q - p, which sums to 0, makes each term positive, so that none is lost by cancellation.
        own, p = logs(log_variance), np.exp(goal)
        gap = np.minimum(own - goal, 1.0)
        return float(np.where(gap < 1, p * (np.expm1(gap) - gap), np.exp(own) - p * (1 + own - goal)).sum())

    best = _least(divergence, *map(math.log, VARIANCES))
    probabilities = np.exp(logs(best))
    return Match(*titles, math.exp(best), "", probabilities, float(np.abs(probabilities - np.exp(goal)).max()))
