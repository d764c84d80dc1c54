"""OTSoft's varieties of NHG: noise for each cell, and noise added after multiplying weight by violations."""

from collections.abc import Callable

import numpy as np

from hginterop import (
    Backend,
    Batch,
    Bools,
    ClippedBackend,
    Estimate,
    EstimatingBackend,
    Floats,
    HGInteropError,
    Ints,
    Option,
    Slope,
    Working,
    hookimpl,
)
from hginterop.gaussian import Contest
from hginterop_nhg_varieties import added, independent
from hginterop_nhg_varieties.cells import CellContest

MOST_CELLS = 1000
NEGATIVES = Option("negatives", "allow", "allow a noisy weight below 0, or clip it to 0", ("allow", "clip"))


def _spread_working(spreads: Floats, candidate: int) -> list[Working]:
    return [
        Working("sigma", "Standard deviation of its harmony", float(spreads[candidate])),
        Working("rival_sigmas", "Standard deviation of the rival's harmony", np.delete(spreads, candidate)),
    ]


class _ClippedCells(ClippedBackend):
    """Censored NHG, as if each cell with a violation were a constraint of its own."""

    name = "cell-nhg"
    differences_only = False

    def costs(self, violations: Floats) -> tuple[Floats, Ints]:
        rows, columns = np.nonzero(violations)
        if len(rows) > MOST_CELLS:
            raise HGInteropError(
                f"a tableau has violations in {len(rows):,} cells, and cell-nhg with negatives=clip takes at most "
                f"{MOST_CELLS:,}. Use negatives=allow, or fewer candidates."
            )
        return np.equal.outer(np.arange(len(violations)), rows) * violations[rows, columns], columns

    def pair_costs(self, first: Floats, second: Floats) -> tuple[Floats, Ints]:
        return np.hstack([-first, second]), np.tile(np.arange(first.shape[1]), 2)

    def contest(self, costs: Floats, copies: Floats, weights: Floats) -> Contest:
        return CellContest(costs, copies, weights, self.noise, floor=0.0, skip=False)


class CellNHG(EstimatingBackend):
    """Gaussian noise on the weight, drawn anew for each cell: (weight + noise) × violations."""

    name = "cell-nhg"
    title = "Cell NHG"
    options = (NEGATIVES,)
    scale_free = True

    def __init__(self, noise: float = 1.0, tolerance: float = 1e-4, **options: object) -> None:
        super().__init__(noise, tolerance, **options)
        self._clipped = _ClippedCells(noise, tolerance) if self.settings["negatives"] == "clip" else None
        self.concave = self.linear = not self._clipped
        self.clips = self._clipped is not None

    def _spreads(self, violations: Floats) -> Floats:
        spreads: Floats = self.noise * np.linalg.norm(violations, axis=1)
        return spreads

    def estimate(self, batch: Batch, weights: Floats) -> Estimate:
        if self._clipped:
            return self._clipped.estimate(batch, weights)
        return independent.estimate(batch, weights, self._spreads(batch.violations))

    def likelihood(self, batch: Batch, rows: Ints, near: Floats) -> Callable[[Floats], Slope] | None:
        if self._clipped:
            return self._clipped.likelihood(batch, rows, near)
        return independent.likelihood(batch, rows, self._spreads(batch.violations))

    def can_win(self, batch: Batch) -> Bools:
        """Each candidate has noise of its own, or else no violation to lose by."""
        return np.ones(len(batch.violations), dtype=bool)

    def flat_directions(self, batch: Batch) -> Floats | None:
        return self._clipped.flat_directions(batch) if self._clipped else None

    def explain(self, violations: Floats, weights: Floats, candidate: int) -> list[Working]:
        if self._clipped:
            return self._clipped.explain(violations, weights, candidate)
        return _spread_working(self._spreads(violations), candidate)


class PostNHG(EstimatingBackend):
    """Gaussian noise added after multiplying: weight × violations + noise."""

    name = "post-nhg"
    title = "Post-multiplicative NHG"
    options = (
        Option(
            "per", "constraint", "draw the noise once for each constraint, or for each cell", ("constraint", "cell")
        ),
        Option("zeros", "quiet", "whether cells with no violation stay quiet or get noise too", ("quiet", "noisy")),
        NEGATIVES,
    )
    scale_free = True

    def __init__(self, noise: float = 1.0, tolerance: float = 1e-4, **options: object) -> None:
        super().__init__(noise, tolerance, **options)
        # As in OTSoft, noise for each cell is never clipped, and clipping leaves cells with no violation quiet.
        self._per_cell = self.settings["per"] == "cell"
        self._clip = self.settings["negatives"] == "clip" and not self._per_cell
        self._everywhere = self.settings["zeros"] == "noisy" and not self._clip
        self.concave = self._per_cell
        self.linear = not self._clip
        self.clips = self._clip

    def _noisy(self, violations: Floats) -> Bools:
        return np.asarray((violations != 0) | self._everywhere)

    def _spreads(self, violations: Floats) -> Floats:
        spreads: Floats = self.noise * np.sqrt(self._noisy(violations).sum(axis=1))
        return spreads

    def estimate(self, batch: Batch, weights: Floats) -> Estimate:
        if self._per_cell:
            return independent.estimate(batch, weights, self._spreads(batch.violations))
        return added.estimate(batch, weights, self._noisy(batch.violations), self.noise, self.tolerance, self._clip)

    def likelihood(self, batch: Batch, rows: Ints, near: Floats) -> Callable[[Floats], Slope] | None:
        if self._per_cell:
            return independent.likelihood(batch, rows, self._spreads(batch.violations))
        if self._everywhere:
            # The same noise in every candidate cancels, so each probability is a step, with no slope.
            return None
        return added.likelihood(batch, rows, self._noisy(batch.violations), self.noise, self._clip)

    def explain(self, violations: Floats, weights: Floats, candidate: int) -> list[Working]:
        return _spread_working(self._spreads(violations), candidate) if self._per_cell else []


@hookimpl
def register_models(register: Callable[[type[Backend]], None]) -> None:
    register(CellNHG)
    register(PostNHG)
