"""The base of models in which a noisy weight is clipped at a floor."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from scipy.special import ndtr

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.batch import Batch
from hginterop.extending.models import Estimate, Slope, Working
from hginterop.gaussian.exact.clipped_pairs import clipped_pairs
from hginterop.gaussian.sampled.clipped import ClippedContest
from hginterop.gaussian.sampled.contest import Contest
from hginterop.models.bases.sampled import SampledBackend

_PAIRS_AT_ONCE = 128
_TRUSTED = 1e-3
"""The largest error in ln P at which the integral for two candidates is taken to have converged."""


class ClippedBackend(SampledBackend):
    """NHG in which no noisy weight is below `floor`. A subclass may offer the option `ties`."""

    floor: ClassVar[float] = 0.0
    clips = True

    @property
    def skips_ties(self) -> bool:
        return self.settings.get("ties") == "skip"

    def contest(self, costs: Floats, copies: Floats, weights: Floats) -> Contest:
        return ClippedContest(costs, copies, weights, self.noise, self.floor, self.skips_ties)

    def exact(self, batch: Batch, weights: Floats) -> Estimate:
        logs, relative, _ = self._pairs(batch, np.arange(len(batch)), weights)
        error = np.where(relative < _TRUSTED, np.exp(logs) * np.minimum(relative, _TRUSTED), np.inf)
        return Estimate(logs, error, relative)

    def exact_likelihood(self, batch: Batch, rows: Ints, near: Floats) -> tuple[Bools, Callable[[Floats], Slope]]:
        owners = batch.tableau_of[rows]
        covered = batch.totals(self._pairs(batch, np.unique(owners), near)[1])[owners] < _TRUSTED
        tableaux = np.unique(owners[covered])

        def slope(weights: Floats) -> Slope:
            logs, relative, gradient = (part[rows[covered]] for part in self._pairs(batch, tableaux, weights))
            # Far out, where the integral fails, a very low value sends the search back.
            logs[np.isinf(relative)], gradient[np.isinf(relative)] = -1e6, 0.0
            return Slope(logs, gradient)

        return covered, slope

    def _pairs(self, batch: Batch, tableaux: Ints, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """ln P, its error and its gradient, by candidate. The error is ∞ but in those `tableaux` that are pairs."""
        size = len(batch.violations)
        logs, relative, gradient = np.zeros(size), np.full(size, np.inf), np.zeros(batch.violations.shape)
        first = batch.offsets[tableaux[batch.sizes[tableaux] == 2]]
        first = first[(batch.violations[first] != batch.violations[first + 1]).any(axis=1)]
        for start in range(0, len(first), _PAIRS_AT_ONCE):
            rows = first[start : start + _PAIRS_AT_ONCE, None] + np.arange(2)
            differences, columns = self.pair_costs(batch.violations[rows[:, 0]], batch.violations[rows[:, 1]])
            found = clipped_pairs(differences, weights[columns], self.noise, self.floor, self.skips_ties)
            logs[rows], relative[rows] = found[:2]
            to_weights = np.equal.outer(columns, np.arange(len(weights))).astype(float)
            gradient[rows] = np.nan_to_num(found[2], posinf=0, neginf=0) @ to_weights
        return logs, relative, gradient

    def pair_costs(self, first: Floats, second: Floats) -> tuple[Floats, Ints]:
        """`costs` for many pairs of candidates at once: the second's less the first's."""
        return second - first, np.arange(first.shape[1])

    def explain(self, violations: Floats, weights: Floats, candidate: int) -> list[Working]:
        costs, columns = self.costs(violations)
        differs = np.delete(costs != costs[candidate], candidate, axis=0)
        clipped = np.where(differs, ndtr((self.floor - weights[columns]) / self.noise), 1.0).prod(axis=1)
        title = f"Chance that every weight that tells it from the rival is clipped to {self.floor:g}"
        return [Working("all_clipped", title, clipped)]
