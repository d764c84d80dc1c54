"""Stochastic OT: each ranking value gets Gaussian noise, and the constraints then dominate strictly in that order."""

from collections.abc import Callable

import numpy as np

from hginterop import Backend, Batch, Bools, Estimate, Floats, Ints, SampledBackend, Slope, Working, hookimpl, progress
from hginterop.gaussian import Contest
from hginterop_stochastic_ot.contest import RankingContest
from hginterop_stochastic_ot.graph import Graph, graphs
from hginterop_stochastic_ot.integral import WIDEST_GAP, Grid, extrapolated, integrate, integrate_with_gradient

_FINEST = 6


class StochasticOT(SampledBackend):
    """Gaussian noise on each ranking value, then strict domination: Praat's OptimalityTheory."""

    name = "stochastic-ot"
    title = "Stochastic OT"
    values = "rankings"
    scale_free = True
    praat_strategy = "OptimalityTheory"

    def contest(self, costs: Floats, copies: Floats, weights: Floats) -> Contest:
        return RankingContest(costs, copies, weights, self.noise)

    def exact(self, batch: Batch, weights: Floats) -> Estimate:
        logs, relative = np.full(len(batch.violations), -np.inf), np.zeros(len(batch.violations))
        with progress.task(self.title, len(batch)) as advance:
            for graph in graphs(batch, None, Grid.size(weights / self.noise)):
                logs[graph.rows], relative[graph.rows] = self._refined(graph, weights / self.noise)
                advance(graph.tableaux)
        error = np.exp(logs) * np.minimum(relative, 1)
        # A tableau whose graph was too large has no winner yet, and is left to the sampler.
        error[batch.totals(np.exp(logs))[batch.tableau_of] < 0.5] = np.inf
        if Grid.narrows(weights / self.noise):
            relative[np.isfinite(logs) & (logs < -(WIDEST_GAP**2) / 5)] = np.inf
        return Estimate(logs, error, relative)

    def _refined(self, graph: Graph, centres: Floats) -> tuple[Floats, Floats]:
        """ln P and its error, which is how much the last halving of the step changed the extrapolated value."""
        logs = [integrate(graph, Grid.of(centres, level)) for level in (1, 2)]
        for level in range(3, _FINEST + 1):
            logs.append(integrate(graph, Grid.of(centres, level)))
            best = extrapolated(*logs[-2:])
            relative = np.abs(best - extrapolated(*logs[-3:-1])) + 1e-11
            if (np.exp(best) * relative).max() <= self.tolerance:
                break
        return np.minimum(best, 0.0), relative

    def exact_likelihood(self, batch: Batch, rows: Ints, near: Floats) -> tuple[Bools, Callable[[Floats], Slope]]:
        parts = list(graphs(batch, np.unique(rows), Grid.size(near / self.noise)))
        covered = np.isin(rows, np.concatenate([rows[:0], *(graph.rows for graph in parts)]))

        def slope(weights: Floats) -> Slope:
            grids = [Grid.of(weights / self.noise, level) for level in (1, 2)]
            logs, gradient = np.zeros(len(batch.violations)), np.zeros(batch.violations.shape)
            for graph in parts:
                coarse, fine = (integrate_with_gradient(graph, grid) for grid in grids)
                logs[graph.rows], gradient[graph.rows] = map(extrapolated, coarse, fine)
            return Slope(logs[rows[covered]], gradient[rows[covered]] / self.noise)

        return covered, slope

    def flat_directions(self, batch: Batch) -> Floats:
        return self.common_shifts(batch)

    def explain(self, violations: Floats, weights: Floats, candidate: int) -> list[Working]:
        """Against one rival, the highest constraint that tells the two apart decides."""
        pairs = [violations[[candidate, rival]] for rival in range(len(violations)) if rival != candidate]
        if not pairs:
            return []
        alone = np.exp(self.log_probabilities(Batch.of(pairs), weights)[::2])
        return [Working("against_each", "Chance of beating the rival, were it the only one", alone)]


@hookimpl
def register_models(register: Callable[[type[Backend]], None]) -> None:
    register(StochasticOT)
