"""The base of models in which noisy weights decide a contest among a tableau's candidates."""

from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hginterop.arrays import Bools, Floats, Ints
from hginterop.backend import Estimate, EstimatingBackend, Slope
from hginterop.batch import Batch
from hginterop.gaussian.chances import smooth_chances, win_chances
from hginterop.gaussian.contest import Contest
from hginterop.progress import task

_PAIRS_AT_ONCE = 256


class _Reduced(NamedTuple):
    """A tableau's contest, the row there of each candidate, and the weight behind each column."""

    contest: Contest
    rows: Ints
    columns: Ints


class SampledBackend(EstimatingBackend):
    """A subclass gives `contest`, and gets probabilities, errors, `can_win` and a smooth likelihood from the sampler."""

    differences_only = True

    @abstractmethod
    def contest(self, costs: Floats, copies: Floats, weights: Floats) -> Contest:
        """The contest among a tableau's distinct candidates. In each column of `costs` some differ, and the least is 0."""

    def pairs(self, differences: Floats, weights: Floats) -> tuple[Floats, Floats, Floats] | None:
        """An exact form for two candidates, if there is one: ln P, its error and its gradient, for each of each pair.

        A row of `differences` is the second candidate's violations less the first's.
        """
        return None

    def costs(self, violations: Floats) -> tuple[Floats, Ints]:
        """What each candidate pays for each noisy value, and the weight that each value is drawn about."""
        return violations, np.arange(violations.shape[1])

    def _reduced(self, violations: Floats, weights: Floats) -> _Reduced:
        costs, columns = self.costs(violations)
        costs = costs - costs.min(axis=0)
        used = costs.any(axis=0)
        distinct, rows, copies = np.unique(costs[:, used], axis=0, return_inverse=True, return_counts=True)
        contest = self.contest(distinct, copies.astype(float), weights[columns[used]])
        return _Reduced(contest, rows.ravel(), columns[used])

    def _pair_tableaux(self, batch: Batch) -> Ints:
        tableaux = np.flatnonzero(batch.sizes == 2)
        first = batch.offsets[tableaux]
        return tableaux[(batch.violations[first] != batch.violations[first + 1]).any(axis=1)]

    def _exact(self, batch: Batch, tableaux: Ints, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """`pairs` for some tableaux, by candidate. The error is infinite wherever there is no exact answer."""
        size = len(batch.violations)
        logs, relative, gradient = np.zeros(size), np.full(size, np.inf), np.zeros(batch.violations.shape)
        for start in range(0, len(tableaux), _PAIRS_AT_ONCE):
            rows = batch.offsets[tableaux[start : start + _PAIRS_AT_ONCE], None] + np.arange(2)
            found = self.pairs(batch.violations[rows[:, 1]] - batch.violations[rows[:, 0]], weights)
            if found is None:
                break
            logs[rows], relative[rows], gradient[rows] = found
        return logs, relative, gradient

    def estimate(self, batch: Batch, weights: Floats) -> Estimate:
        logs, relative, _ = self._exact(batch, self._pair_tableaux(batch), weights)
        error = np.where(relative < 0.01, np.exp(logs) * np.minimum(relative, 0.01), np.inf)
        waiting = np.flatnonzero(np.maximum.reduceat(error, batch.offsets[:-1]) > max(self.tolerance, 1e-5))
        with task(self.title or self.name, batch.sizes[waiting].sum()) as advance:
            for t in waiting.tolist():
                own = slice(batch.offsets[t], batch.offsets[t + 1])
                contest, rows, _ = self._reduced(batch.violations[own], weights)
                found = win_chances(contest, self.tolerance)
                copies = contest.copies[rows]
                logs[own], error[own] = found[0][rows] - np.log(copies), found[1][rows] / copies
                relative[own] = found[2][rows]
                advance(len(rows))
        return Estimate(logs, error, relative)

    def likelihood(self, batch: Batch, rows: Ints, near: Floats) -> Callable[[Floats], Slope] | None:
        owners = batch.tableau_of[rows]
        exact = np.intersect1d(self._pair_tableaux(batch), owners)
        exact = exact[batch.totals(self._exact(batch, exact, near)[1])[exact] < 1e-3]
        sampled = np.setdiff1d(owners, exact)
        exponent = int(np.clip(19 - np.log2(len(sampled) + 1), 12, 16))
        parts = []
        for t in sampled.tolist():
            places = np.flatnonzero(owners == t)
            contest, merged, columns = self._reduced(batch.violations[batch.offsets[t] : batch.offsets[t + 1]], near)
            own = merged[rows[places] - batch.offsets[t]]
            spread = np.equal.outer(columns, np.arange(len(near))).astype(float)
            parts.append((places, smooth_chances(contest, own, exponent), np.log(contest.copies[own]), spread))

        def slope(weights: Floats) -> Slope:
            logs, relative, gradient = (part[rows] for part in self._exact(batch, exact, weights))
            # Far out, where the exact form fails, a very low value sends the search back.
            logs[np.isinf(relative)], gradient[np.isinf(relative)] = -1e6, 0.0
            with task(self.title or self.name, len(parts)) as advance:
                for places, chances, log_copies, spread in parts:
                    found, slopes = chances(spread @ weights)
                    logs[places], gradient[places] = found - log_copies, slopes @ spread
                    advance(1)
            return Slope(logs, gradient)

        return slope

    def can_win(self, batch: Batch) -> Bools:
        parts = []
        for violations in batch:
            contest, rows, _ = self._reduced(violations, np.zeros(violations.shape[1]))
            possible = contest.rivals()
            if possible.sum() > 1:
                rivals = contest.among(possible)
                possible[possible] = [rivals.witness(row) is not None for row in range(len(rivals.costs))]
            parts.append(possible[rows])
        return np.concatenate(parts)

    def flat_directions(self, batch: Batch) -> Floats:
        """One for each constraint that never tells two candidates apart."""
        idle = ~(batch.differences() if self.differences_only else batch.violations).any(axis=0)
        return np.eye(len(idle))[idle]
