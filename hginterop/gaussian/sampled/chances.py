"""Each row's probability of winning a contest, and the same as a smooth function of the centre."""

from collections.abc import Callable

import numpy as np

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.gaussian.sampled.contest import Contest
from hginterop.gaussian.sampled.rare import rare_draws
from hginterop.gaussian.sampled.sampling import Draws, normal_points

_ROUGH = 0.2
"""A share whose relative error is above this is sampled again, where it lies."""
_MARGIN = 0.97
"""The share of the tolerance that sampling may use. The rest allows for rescaling the shares to a sum of 1."""
_FEW_HITS = 100
_REACH = 1.0
"""How far, in standard deviations, draws are reweighted. Their variance grows as exp(distance²)."""


def win_chances(contest: Contest, tolerance: float) -> tuple[Floats, Floats, Floats]:
    """ln P of each row, the error of P, and the error of ln P. All are -∞, 0 and 0 if every trial is void."""
    size = len(contest.costs)
    logs, error, relative = np.full(size, -np.inf), np.zeros(size), np.zeros(size)
    rivals = contest.rivals()
    logs[rivals], error[rivals], relative[rivals] = _chances(contest.among(rivals), tolerance)
    return logs, error, relative


def _chances(contest: Contest, tolerance: float) -> tuple[Floats, Floats, Floats]:
    if len(contest.costs) == 1:
        return np.zeros(1), np.zeros(1), np.zeros(1)
    mean, error = contest.mean_shares(_MARGIN * tolerance)
    if 0 < mean.sum() < 0.98:
        mean, error = contest.mean_shares(_MARGIN * tolerance * mean.sum())
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(mean)
        relative = np.where(error < mean, -np.log1p(-error / mean), np.inf)
    rough = np.flatnonzero(relative > _ROUGH)
    draws = rare_draws(contest, rough[np.argsort(-mean[rough], kind="stable")])
    for row in rough.tolist():
        if row not in draws:
            logs[row], error[row], relative[row] = -np.inf, 0.0, 0.0
            continue
        log, spread = draws[row].estimate()
        if spread < relative[row] or mean[row] < 1e-20:
            # The plain sample has the last word on how large a share can be.
            least, most = mean[row] - error[row] / 2, mean[row] + error[row] / 2
            logs[row], relative[row] = np.clip(log, np.log(least) if least > 0 else -np.inf, np.log(most)), spread
    possible = np.isfinite(logs)
    if possible.sum() <= 1:
        return np.where(possible, 0.0, -np.inf), np.zeros(len(logs)), np.zeros(len(logs))
    total = np.logaddexp.reduce(logs)
    logs -= total
    if total < -0.02:
        # Some trials were void. Where nearly all were, the relative errors say more than the absolute ones.
        relative[possible] += np.exp(logs) @ np.minimum(relative, 10)
        with np.errstate(over="ignore"):
            scaled = error * np.exp(min(-total, 700))
            error = np.minimum(np.minimum(scaled, np.exp(logs) * np.expm1(np.minimum(relative, 700)) + tolerance), 1)
    return logs, error, relative


def smooth_chances(contest: Contest, rows: Ints, exponent: int) -> Callable[[Floats], tuple[Floats, Floats]]:
    """A function from a centre to ln P of `rows` and its gradient, from 2^exponent points.

    The values drawn about the contest's own centre are kept, and weighted by their density about the new one (Geyer
    & Thompson 1992). So the result is analytic, though winning is a step. Beyond one standard deviation, where few
    draws would carry the weight, values are drawn afresh.
    """
    rivals = contest.rivals()
    wanted, places = np.unique(rows, return_inverse=True)
    live = rivals[wanted]
    if rivals.sum() == 1:
        return lambda centre: (np.where(rivals[rows], 0.0, -np.inf), np.zeros((len(rows), len(centre))))
    among = (np.cumsum(rivals) - 1)[wanted[live]]
    contest = contest.among(rivals)
    samples: list[_Sample] = []

    def sample_near(centre: Floats) -> _Sample:
        if not samples:
            samples.append(_Sample(contest, among, exponent))
        for sample in samples:
            if np.linalg.norm(centre - sample.centre) <= _REACH * contest.scale:
                return sample
        moved = contest.among(np.ones(len(contest.costs), dtype=bool))
        moved.centre = centre
        samples[1:] = [_Sample(moved, among, exponent)]
        return samples[1]

    def chances(centre: Floats) -> tuple[Floats, Floats]:
        logs, gradient = np.full(len(wanted), -np.inf), np.zeros((len(wanted), len(centre)))
        exact = contest.exact_slopes(centre)
        if exact and (exact[0][among] > 1e-8).all():
            logs[live], gradient[live] = np.log(exact[0][among]), exact[1][among] / exact[0][among, None]
        else:
            logs[live], gradient[live] = sample_near(centre).at(centre)
        return logs[places], gradient[places]

    return chances


class _Sample:
    """Draws about one centre: a shared set, and a set of its own for each row that the shared one seldom hits."""

    def __init__(self, contest: Contest, rows: Ints, exponent: int) -> None:
        self.centre, self.scale = contest.centre.copy(), contest.scale
        self.z = contest.axes()[0] @ normal_points(len(self.centre), exponent)
        parts = np.array_split(self.z, 1 + len(contest.costs) * 2**exponent // 2**22, axis=1)
        hits = sum(contest.totals(part) for part in parts) + np.zeros(len(contest.costs))
        rare = hits < _FEW_HITS
        # If most trials are void, the rows that are not asked for still count in the total.
        if hits.sum() > 0.1 * 2**exponent:
            rare &= np.isin(np.arange(len(hits)), rows)
        self.draws: dict[int, Draws] = rare_draws(contest, np.flatnonzero(rare)[np.argsort(-hits[rare])])
        self.rows = rows
        self.common: Bools = ~rare[rows]
        kept = np.vstack([np.arange(len(hits)) == rows[self.common, None], ~rare]).astype(np.float32)
        shares = np.hstack([kept @ contest.shares(contest.values(part)) for part in parts])
        self.shares, self.z = shares.astype(float) / 2**exponent, self.z.astype(float)

    def at(self, centre: Floats) -> tuple[Floats, Floats]:
        """ln P = ln Σ share · exp(shift · z), less the same for all rows together; its gradient is a mean of z."""
        shift = (centre - self.centre) / self.scale
        weighted = self.shares * np.exp(shift @ self.z)
        masses = np.maximum(weighted.sum(axis=1), 1e-300)
        shared_logs, shared_means = np.log(masses), weighted @ self.z.T / masses[:, None]
        logs, means = np.full(len(self.rows), -np.inf), np.zeros((len(self.rows), len(centre)))
        logs[self.common], means[self.common] = shared_logs[:-1], shared_means[:-1]
        all_logs, all_means = [shared_logs[-1] if masses[-1] > 1e-300 else -np.inf], [shared_means[-1]]
        for row, (points, log_weights) in self.draws.items():
            tilted = log_weights + shift @ points
            weights = np.exp(tilted - tilted.max())
            all_logs.append(tilted.max() + np.log(weights.sum()))
            all_means.append(points @ weights / weights.sum())
            logs[self.rows == row], means[self.rows == row] = all_logs[-1], all_means[-1]
        total = np.logaddexp.reduce(all_logs)
        gradient = (means - np.exp(np.array(all_logs) - total) @ np.array(all_means)) / self.scale
        return logs - total, gradient * np.isfinite(logs)[:, None]
