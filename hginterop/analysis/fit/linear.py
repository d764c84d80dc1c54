"""The best weights of a model in which only differences of harmony matter. Here the set of them is known exactly.

Once the vanishing candidates are set aside, equally good weights give the same harmony differences in every attested
tableau. So they form a polyhedron: a flat through one of them, cut by the bounds.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from hginterop.analysis.fit.bounds import Domain
from hginterop.analysis.fit.cones import ZERO, Cone, linked, unit_rows
from hginterop.analysis.fit.newton import Peak, maximise
from hginterop.analysis.fit.objective import Likelihood, Surface
from hginterop.analysis.fit.optimum import (
    ConvergenceError,
    Optimum,
    converged,
    orthonormal,
    smallest,
    starting_points,
)
from hginterop.analysis.fit.separation import Separation, first_rows, have_vanished, leads_over, walls
from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.batch import Batch
from hginterop.data.grouping import distinct_rows
from hginterop.extending.models import Backend
from hginterop.options.naming import named

MARGINS = (*range(5, 40, 5), *(40 * 1.5**power for power in range(41)))
"""The leads in harmony to try over the vanishing candidates: even steps, and then ever larger ones."""
TOUCHING = 1e-6
"""A weight this near to a bound, in harmony, is at it."""
NEGLIGIBLE = 1e-4
"""A probability that is too small to be worth a flag."""


class LinearOptimum(Optimum):
    def __init__(
        self, backend: Backend, separation: Separation, domain: Domain, draws: Floats, near: Floats | None = None
    ) -> None:
        self.backend, self.pool, self.domain, self.separation = backend, separation.pool, domain, separation
        self.surface = surface = Likelihood(backend, separation.remaining)
        starts = starting_points(backend, domain, surface.scale, 1 if backend.concave else len(draws), draws)
        if near is not None:
            starts[0] = near
        peaks = [maximise(surface, domain, start) for start in starts]
        self.peak = converged(backend, max(peaks, key=lambda peak: peak.value))
        self.other_peaks = tuple(peaks) if len(peaks) > 1 else ()

    def _freedom(self, separation: Separation, domain: Domain) -> Floats:
        """Orthonormal columns, in units of `pool.scale`, that span the polyhedron."""
        weights, close = self.peak.weights, TOUCHING * self.backend.unit / self.pool.scale
        level = np.vstack([separation.differences[~separation.vanishing], np.eye(len(weights))[domain.held]])
        touching = walls(weights - domain.lower <= close, domain.upper - weights <= close)
        basis = Cone.of(level[level.any(axis=1)], touching).basis
        return np.asarray(basis * (np.abs(basis).max(axis=1, initial=0.0, keepdims=True) > ZERO))

    @cached_property
    def _scaled(self) -> Floats:
        return self._freedom(self.separation, self.domain)

    @cached_property
    def _flat(self) -> Floats:
        return orthonormal(self._scaled / self.pool.scale[:, None])

    @cached_property
    def weights(self) -> Floats:
        """With separation, the smallest weights that put each vanishing candidate a margin behind the best one.

        The margin is the first of 5, 10, 15, ... at which those candidates no longer count.
        """
        pool, vanishing, found = self.pool, self.separation.vanishing, self.peak.weights
        if not self._flat.shape[1]:
            return found
        leads = distinct_rows(leads_over(pool, found, vanishing))
        whole = Likelihood(self.backend, pool)
        for margin in MARGINS:
            least = np.full(len(leads), margin * self.backend.unit)
            if (weights := smallest(found, self._flat, self.domain, leads, least)) is None:
                break
            if not len(leads) or have_vanished(pool, whole.logs(weights), vanishing):
                return weights
        raise ConvergenceError(
            f"some weights of {self.backend.label} grow without bound, and no finite ones come "
            f"near the limit. Add a prior ({named('prior_sd', 10)}) or a bound ({named('max_weight', 50)})."
        )

    @cached_property
    def groups(self) -> list[list[int]]:
        return linked(self._scaled)

    @property
    def unbounded(self) -> Ints:
        return self.separation.unbounded

    @property
    def visited(self) -> Sequence[Peak]:
        """A peak of the limiting surface is reached only as the unbounded weights go to their limits."""
        limits = np.copysign(np.inf, self.unbounded)
        return [replace(peak, weights=np.where(self.unbounded, limits, peak.weights)) for peak in super().visited]

    @property
    def runaway(self) -> Bools:
        return self.separation.involved

    @cached_property
    def prior_set(self) -> Bools:
        if not self.domain.prior.applies.any():
            return self.domain.prior.applies
        bare = self.domain.without_prior()
        loose: Bools = np.asarray(self._freedom(Separation(self.pool, bare), bare).any(axis=1))
        return loose & ~self._scaled.any(axis=1)

    def extent(self, column: int) -> tuple[float, float]:
        if sign := self.unbounded[column]:
            return sign * np.inf, sign * np.inf
        return self._end(column, -1), self._end(column, 1)

    def _end(self, column: int, sign: int) -> float:
        """How far a weight can go in the polyhedron: a linear program."""
        bound = self.domain.bound(column, sign)
        alone = np.abs(self._scaled[column] @ self._scaled[column] - 1) < ZERO
        if alone or bound in (self.peak.weights[column], self.weights[column]):
            return bound
        if sign * self.separation.cone.inside[column] > ZERO:
            return bound
        from scipy.optimize import Bounds, LinearConstraint, milp

        at, flat = self.peak.weights, self._flat
        room = LinearConstraint(flat, self.domain.lower - at, self.domain.upper - at)
        solved = milp(-sign * flat[column], constraints=room, bounds=Bounds(), options={"presolve": False})
        if solved.x is None or not solved.success:
            return sign * np.inf
        end = float(at[column] + flat[column] @ solved.x)
        return bound if abs(end - bound) < 1e-9 else end

    def undetermined(self, batch: Batch, logs: Floats, attested: Bools) -> Bools:
        flags, tableaux = np.zeros(len(logs), bool), np.flatnonzero(~attested & (batch.sizes > 1))
        if not (len(tableaux) and self._scaled.shape[1]):
            return flags
        rows, others = batch.rows_of(tableaux), batch.take(tableaux)
        distinct, places = Batch(others.differences(), others.offsets).distinct()
        hopeless = self.separation.hopeless(distinct)[places]
        marks = others.violations / self.pool.scale
        moving = np.abs(unit_rows(marks - marks[first_rows(others, ~hopeless)]) @ self._scaled).max(axis=1) > ZERO
        # A hopeless candidate may fall so slowly that it still counts at the reported weights.
        lingering = hopeless & (logs[rows] > np.log(NEGLIGIBLE))
        loose = others.totals(((moving & ~hopeless) | lingering).astype(float)) > 0
        flags[rows] = loose[others.tableau_of] & (~hopeless | lingering) & np.isfinite(logs[rows])
        return flags

    def profile_start(self, column: int) -> tuple[Surface, Floats]:
        if not self.unbounded[column]:
            return super().profile_start(column)
        # With this weight held finite, some of the vanishing candidates come back.
        pinned = Separation(self.pool, self.domain.fixing(column, 0.0))
        return Likelihood(self.backend, pinned.remaining), self.weights
