"""The best weights of a model in which only differences of harmony matter. Here the set of them is known exactly.

Once the vanishing candidates are set aside, equally good weights give the same harmony differences in every attested
tableau. So they form a polyhedron: a flat through one of them, cut by the bounds.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, chain, repeat

import numpy as np

from hginterop.analysis.fit.bounds import Limits
from hginterop.analysis.fit.cones import ZERO, Cone, distinct_rows, linked, unit_rows
from hginterop.analysis.fit.newton import maximise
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
from hginterop.extending.models import Backend


def _margins() -> Iterator[float]:
    return chain(range(5, 40, 5), accumulate(repeat(1.5, 40), lambda margin, factor: margin * factor, initial=40.0))


class LinearOptimum(Optimum):
    def __init__(
        self, backend: Backend, separation: Separation, limits: Limits, draws: Floats, near: Floats | None = None
    ) -> None:
        self.backend, self.pool, self.limits, self.separation = backend, separation.pool, limits, separation
        self.surface = surface = Likelihood(backend, separation.remaining)
        starts = starting_points(backend, limits, surface.scale, 1 if backend.concave else len(draws), draws)
        starts[0] = starts[0] if near is None else near
        peaks = [maximise(surface, limits, start) for start in starts]
        self.peak = converged(backend, max(peaks, key=lambda peak: peak.value))
        self.other_peaks = tuple(peaks) if len(peaks) > 1 else ()

    def _freedom(self, separation: Separation, limits: Limits) -> Floats:
        """Orthonormal columns, in units of `pool.scale`, that span the polyhedron."""
        weights, close = self.peak.weights, 1e-6 * self.backend.unit / self.pool.scale
        level = np.vstack([separation.differences[~separation.vanishing], np.eye(len(weights))[limits.held]])
        touching = walls(weights - limits.lower <= close, limits.upper - weights <= close)
        basis = Cone.of(level[level.any(axis=1)], touching).basis
        return np.asarray(basis * (np.abs(basis).max(axis=1, initial=0.0, keepdims=True) > ZERO))

    @cached_property
    def _scaled(self) -> Floats:
        return self._freedom(self.separation, self.limits)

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
        leads = distinct_rows(leads_over(pool, found, vanishing))[0]
        whole = Likelihood(self.backend, pool)
        for margin in _margins():
            least = np.full(len(leads), margin * self.backend.unit)
            if (weights := smallest(found, self._flat, self.limits, leads, least)) is None:
                break
            if not len(leads) or have_vanished(pool, whole.logs(weights), vanishing):
                return weights
        raise ConvergenceError(
            f"some weights of {self.backend.title or self.backend.name} grow without bound, and no finite ones come "
            "near the limit. Add a prior (--prior-sd 10) or a bound (--max-weight 50)."
        )

    @cached_property
    def groups(self) -> list[list[int]]:
        return linked(self._scaled)

    @property
    def unbounded(self) -> Ints:
        return self.separation.unbounded

    @property
    def runaway(self) -> Bools:
        return self.separation.involved

    @cached_property
    def prior_set(self) -> Bools:
        if not self.limits.prior.applies.any():
            return self.limits.prior.applies
        bare = self.limits.without_prior()
        loose: Bools = np.asarray(self._freedom(Separation(self.pool, bare), bare).any(axis=1))
        return loose & ~self._scaled.any(axis=1)

    def extent(self, column: int) -> tuple[float, float]:
        if sign := self.unbounded[column]:
            return sign * np.inf, sign * np.inf
        return self._end(column, -1), self._end(column, 1)

    def _end(self, column: int, sign: int) -> float:
        """How far a weight can go in the polyhedron: a linear program."""
        bound = float((self.limits.upper if sign > 0 else self.limits.lower)[column])
        alone = np.abs(self._scaled[column] @ self._scaled[column] - 1) < ZERO
        if alone or bound in (self.peak.weights[column], self.weights[column]):
            return bound
        if sign * self.separation.cone.inside[column] > ZERO:
            return bound
        from scipy.optimize import Bounds, LinearConstraint, milp

        at, flat = self.peak.weights, self._flat
        room = LinearConstraint(flat, self.limits.lower - at, self.limits.upper - at)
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
        lingering = hopeless & (logs[rows] > np.log(1e-4))
        loose = others.totals(((moving & ~hopeless) | lingering).astype(float)) > 0
        flags[rows] = loose[others.tableau_of] & (~hopeless | lingering) & np.isfinite(logs[rows])
        return flags

    def profile_start(self, column: int) -> tuple[Surface, Floats]:
        if not self.unbounded[column]:
            return super().profile_start(column)
        # With this weight held finite, some of the vanishing candidates come back.
        pinned = Separation(self.pool, self.limits.fixing(column, 0.0))
        return Likelihood(self.backend, pinned.remaining), self.weights
