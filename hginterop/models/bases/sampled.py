"""The base of models in which noisy weights decide a contest among a tableau's candidates."""

from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.batch import Batch
from hginterop.data.grouping import linked_groups
from hginterop.extending.models import Estimate, EstimatingBackend, Slope, joined
from hginterop.gaussian.sampled.chances import smooth_chances, win_chances
from hginterop.gaussian.sampled.contest import Contest
from hginterop.progress import task

SAMPLING_LIMIT = 1e-5
"""An exact form with an error below this is not worth checking by sampling."""


class _Reduced(NamedTuple):
    """A tableau's contest, the row there of each candidate, and the weight behind each column."""

    contest: Contest
    rows: Ints
    columns: Ints


class SampledBackend(EstimatingBackend):
    """A subclass gives `contest`, and the sampler gives probabilities, errors, `can_win` and a smooth likelihood."""

    differences_only = True

    @abstractmethod
    def contest(self, costs: Floats, copies: Floats, weights: Floats) -> Contest:
        """The contest among a tableau's distinct candidates. Each column of `costs` varies, and its least is 0."""

    def exact(self, batch: Batch, weights: Floats) -> Estimate | None:
        """Results with both errors, from an exact form. Any tableau whose error is above the tolerance is sampled."""
        return None

    def exact_likelihood(
        self, batch: Batch, rows: Ints, near: Floats
    ) -> tuple[Bools, Callable[[Floats], Slope]] | None:
        """Which of `rows` have an exact form, and `likelihood` for those alone."""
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

    def estimate(self, batch: Batch, weights: Floats) -> Estimate:
        logs, error, relative = np.full((3, len(batch.violations)), np.inf)
        if (exact := self.exact(batch, weights)) is not None:
            logs[:], error[:], relative[:] = exact.log_probabilities, exact.error, exact.relative_error
        worst = np.maximum.reduceat(error, batch.offsets[:-1])
        waiting = np.flatnonzero(~(worst <= max(self.tolerance, SAMPLING_LIMIT)))
        with task(self.label, batch.sizes[waiting].sum()) as advance:
            for t in waiting.tolist():
                own = slice(batch.offsets[t], batch.offsets[t + 1])
                contest, rows, _ = self._reduced(batch.violations[own], weights)
                row_logs, row_error, row_relative = win_chances(contest, self.tolerance)
                copies = contest.copies[rows]
                logs[own], error[own] = row_logs[rows] - np.log(copies), row_error[rows] / copies
                relative[own] = row_relative[rows]
                advance(len(rows))
        return Estimate(logs, error, relative)

    def likelihood(self, batch: Batch, rows: Ints, near: Floats) -> Callable[[Floats], Slope] | None:
        exact = self.exact_likelihood(batch, rows, near)
        if exact is None:
            return self._sampled_likelihood(batch, rows, near)
        left = ~exact[0]
        return joined(exact, (left, self._sampled_likelihood(batch, rows[left], near)))[1]

    def _sampled_likelihood(self, batch: Batch, rows: Ints, near: Floats) -> Callable[[Floats], Slope]:
        owners = batch.tableau_of[rows]
        sampled, parts = np.unique(owners), []
        # Errors in different tableaux average out, so the more there are, the fewer points each needs.
        exponent = int(np.clip(19 - np.log2(len(sampled) + 1), 12, 16))
        for t in sampled.tolist():
            places = np.flatnonzero(owners == t)
            contest, merged, columns = self._reduced(batch.violations[batch.offsets[t] : batch.offsets[t + 1]], near)
            own = merged[rows[places] - batch.offsets[t]]
            spread = np.equal.outer(columns, np.arange(len(near))).astype(float)
            parts.append((places, smooth_chances(contest, own, exponent), np.log(contest.copies[own]), spread))

        def slope(weights: Floats) -> Slope:
            logs, gradient = np.zeros(len(rows)), np.zeros((len(rows), len(weights)))
            with task(self.label, len(parts)) as advance:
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

    def deciding(self, batch: Batch) -> Bools:
        """Tableaux × constraints: whether the constraint tells apart any candidates that can win."""
        possible, starts = self.can_win(batch)[:, None], batch.offsets[:-1]
        most = np.maximum.reduceat(np.where(possible, batch.violations, -np.inf), starts)
        return most > np.minimum.reduceat(np.where(possible, batch.violations, np.inf), starts)

    def flat_directions(self, batch: Batch) -> Floats | None:
        """One for each constraint that never tells two candidates apart."""
        idle = np.asarray(~(batch.differences() if self.differences_only else batch.violations).any(axis=0))
        return np.eye(len(idle))[idle]

    def common_shifts(self, batch: Batch) -> Floats:
        """`flat_directions` where only differences of values count: one for each group of constraints that meet."""
        deciding = self.deciding(batch).astype(float)
        return linked_groups(deciding.T @ deciding > 0).astype(float)
