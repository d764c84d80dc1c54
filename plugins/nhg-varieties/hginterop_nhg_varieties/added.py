"""One noise term for each constraint, added to its cells after weight and violations are multiplied.

The weights move the candidates' means apart from the noise, so this is no function of noisy weights.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.special import log_ndtr

from hginterop import Batch, Bools, Estimate, Floats, Ints, Slope, get_model, progress
from hginterop.gaussian import Contest, Reals, normal_points, win_chances

_ROUNDING = 1e-12
_BLUR = 0.03
"""A fit needs slopes, so there a step in the probability is rounded off over this share of the noise."""


class AddedContest(Contest):
    """Row r pays means[r] + costs[r] @ values, where the costs are 0 or 1 and no two rows have the same."""

    def __init__(self, loadings: Floats, means: Floats, scale: float) -> None:
        # The means ride along as a last column, so that `among` keeps them with their rows.
        super().__init__(np.column_stack([loadings, means]), np.ones(len(means)), np.zeros(loadings.shape[1]), scale)

    @cached_property
    def precision(self) -> type[np.floating]:
        return np.float32 if 1e-9 < self.scale < 1e9 else np.float64

    def odds(self, values: Reals) -> Reals:
        costs = self.costs.astype(values.dtype)
        sums = costs[:, :-1] @ values + costs[:, -1:]
        return np.asarray((sums == sums.min(axis=0)).astype(values.dtype))

    def witness(self, row: int) -> Floats:
        """Lower the noise on the row's own constraints, and raise it on all others."""
        values: Floats = (1 - 2 * self.costs[row, :-1]) * (self.costs[row, -1] + self.scale)
        return values


class ClippedAddedContest(Contest):
    """Row r pays max(0, weight + value/cost) × cost in each column where its cost is not 0."""

    def __init__(self, costs: Floats, copies: Floats, weights: Floats, scale: float) -> None:
        super().__init__(costs, copies, np.zeros(len(weights)), scale)
        self.weights = weights

    @cached_property
    def precision(self) -> type[np.floating]:
        return np.float64

    def cells(self, values: Reals) -> tuple[Floats, Floats, Ints]:
        """Rows × kinds of cell, as 0 or 1; each kind's clipped weight at each point, times its cost; and its column."""
        rows, columns = np.nonzero(self.costs)
        kinds, kind = np.unique(np.column_stack([columns, self.costs[rows, columns]]), axis=0, return_inverse=True)
        has = np.zeros((len(self.costs), len(kinds)))
        has[rows, kind.ravel()] = 1
        column, cost = kinds[:, 0].astype(np.intp), kinds[:, 1:]
        return has, cost * np.maximum(self.weights[column, None] + values[column] / cost, 0), column

    def odds(self, values: Reals) -> Reals:
        has, terms, _ = self.cells(values)
        sums = has @ terms
        least = sums.min(axis=0)
        return np.asarray((sums <= least + _ROUNDING * np.abs(least)).astype(float))

    def witness(self, row: int) -> Floats | None:
        """Without rewards, every row ties once all cells are clipped. With them, a win is searched for."""
        reach = np.abs(self.costs * self.weights).max(axis=0) + self.scale
        if (self.costs >= 0).all():
            return np.asarray(-reach)
        tried = 2 * reach[:, None] * normal_points(len(reach), 14)
        wins = np.flatnonzero(self.odds(tried)[row])
        return tried[:, wins[np.linalg.norm(tried[:, wins], axis=0).argmin()]] if len(wins) else None


def estimate(batch: Batch, weights: Floats, noisy: Bools, noise: float, tolerance: float, clip: bool) -> Estimate:
    """`noisy` marks the cells that get their constraint's noise."""
    parts = []
    with progress.task("Post-multiplicative NHG", len(batch)) as advance:
        for violations, loadings in zip(batch, Batch(noisy.astype(float), batch.offsets), strict=True):
            if clip:
                contest, groups, _ = _clipped_contest(violations, weights, noise)
                found, best = win_chances(contest, tolerance), np.ones(len(groups), dtype=bool)
            else:
                # Candidates with the same noise differ by a constant, so only the best of them can win.
                patterns, groups = _patterns(loadings)
                means, least = violations @ weights, np.full(len(patterns), np.inf)
                np.minimum.at(least, groups, means)
                best = means - least[groups] <= _ROUNDING * (np.abs(violations) @ np.abs(weights))
                found = _gaussian(patterns, least - least.min(), noise, tolerance)
            logs, error, relative = (part[groups] for part in found)
            ties = np.bincount(groups, best)[groups]
            parts.append(
                (np.where(best, logs - np.log(ties), -np.inf), best * error / ties, np.where(best, relative, 0))
            )
            advance(1)
    return Estimate(*np.hstack(parts))


def _patterns(loadings: Floats) -> tuple[Floats, Ints]:
    """The distinct rows, without columns that are the same throughout, and each row's place among them."""
    patterns, groups = np.unique(loadings[:, np.ptp(loadings, axis=0) > 0], axis=0, return_inverse=True)
    return patterns, groups.ravel()


def _clipped_contest(violations: Floats, weights: Floats, noise: float) -> tuple[ClippedAddedContest, Ints, Bools]:
    used = np.ptp(violations, axis=0) > 0
    costs, groups, copies = np.unique(violations[:, used], axis=0, return_inverse=True, return_counts=True)
    return ClippedAddedContest(costs, copies.astype(float), weights[used], noise), groups.ravel(), used


def _gaussian(patterns: Floats, means: Floats, noise: float, tolerance: float) -> tuple[Floats, Floats, Floats]:
    """If some weights give the patterns these means, this is plain NHG with the patterns as violations."""
    if len(patterns) > 1:
        differences, gaps = patterns - patterns[0], means - means[0]
        weights = np.linalg.lstsq(differences, gaps)[0]
        if np.abs(differences @ weights - gaps).max() <= 1e-10 * (noise + means.max()):
            plain = get_model("nhg")(noise, tolerance).estimate(Batch.of([patterns]), weights)
            if plain.error is not None and plain.relative_error is not None:
                return plain.log_probabilities, plain.error, plain.relative_error
    return win_chances(AddedContest(patterns, means, noise), tolerance)


def likelihood(batch: Batch, rows: Ints, noisy: Bools, noise: float, clip: bool) -> Callable[[Floats], Slope]:
    owners = batch.tableau_of[rows]
    exponent = int(np.clip(18 - np.log2(len(rows) + 1), 10, 15))

    def slope(weights: Floats) -> Slope:
        logs, gradient = np.zeros(len(rows)), np.zeros((len(rows), len(weights)))
        for t in np.unique(owners).tolist():
            own, places = slice(batch.offsets[t], batch.offsets[t + 1]), np.flatnonzero(owners == t)
            violations, wanted = batch.violations[own], rows[places] - own.start
            if clip:
                logs[places], gradient[places] = _blurred(violations, wanted, weights, noise, exponent)
                continue
            patterns, groups = _patterns(noisy[own].astype(float))
            for place, row in zip(places, wanted, strict=True):
                logs[place], gradient[place] = _conditioned(violations, patterns[groups], row, weights / noise)
            gradient[places] /= noise
        return Slope(logs, gradient)

    return slope


def _log_sum(logs: Floats) -> tuple[Floats, Floats]:
    """ln Σ exp down the columns, and each term's share of it."""
    top = logs.max(axis=0)
    terms = np.exp(np.maximum(logs - top, -100))
    return top + np.log(terms.sum(axis=0)), terms / terms.sum(axis=0)


def _conditioned(violations: Floats, loadings: Floats, row: int, weights: Floats) -> tuple[float, Floats]:
    """ln P and its gradient at noise 1, with one direction of the noise integrated exactly.

    Lowering the noise on the row's own constraints and raising it on the rest gains on each rival in step with the
    number of cells in which they differ. So given the other directions, P is Φ of the least of its leads.
    """
    differences, noises = violations - violations[row], loadings - loadings[row]
    distances = np.abs(noises).sum(axis=1)
    apart = distances > 0
    total, shares = _log_sum(-differences[~apart] @ weights / _BLUR)
    log, gradient = -total, shares @ differences[~apart] / _BLUR
    if apart.any():
        width = loadings.shape[1]
        rates, direction = width**0.5 / distances[apart, None], 1 - 2 * loadings[row]
        across = noises[apart] * rates - direction / width**0.5
        points = normal_points(width, 12 if across.any() else 0)
        leads = (differences[apart] * rates) @ weights[:, None] + across @ points
        least = leads.min(axis=0)
        below = log_ndtr(least)
        total, shares = _log_sum(below)
        pulls = np.bincount(leads.argmin(axis=0), shares * np.exp(-0.5 * least**2 - below), len(leads))
        log = log + total - np.log(len(least))
        gradient = gradient + pulls @ (differences[apart] * rates) / (2 * np.pi) ** 0.5
    return float(log), gradient


def _blurred(violations: Floats, rows: Ints, weights: Floats, noise: float, exponent: int) -> tuple[Floats, Floats]:
    """ln P and its gradient under clipping, with the winner at each point chosen by a steep softmax."""
    contest, groups, used = _clipped_contest(violations, weights, noise)
    gradient = np.zeros((len(rows), len(weights)))
    if not used.any():
        return np.full(len(rows), -np.log(len(violations))), gradient
    has, terms, columns = contest.cells(noise * normal_points(int(used.sum()), exponent).astype(float))
    has = has[groups] / (_BLUR * noise)
    sums = has @ terms
    totals, winners = _log_sum(-sums)
    logs, points = _log_sum((-sums[rows] - totals).T)
    pulls = points.T @ ((terms != 0) * (has.T @ winners)).T - has[rows] * (points.T @ (terms != 0).T)
    costs = contest.costs[has[np.unique(groups, return_index=True)[1]].argmax(axis=0), columns]
    gradient[:, used] = (pulls * costs) @ np.equal.outer(columns, np.arange(used.sum()))
    return logs - exponent * np.log(2), gradient
