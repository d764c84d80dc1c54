"""One set of observations with its options, ready to be fitted under any model."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from hginterop.analysis.fit.bounds import Limits, Prior, columns_named, limits_of, prior_of
from hginterop.analysis.fit.linear import LinearOptimum
from hginterop.analysis.fit.objective import possible
from hginterop.analysis.fit.optimum import ConvergenceError, NoFitError, Optimum
from hginterop.analysis.fit.perfect import PerfectOptimum, may_be_perfect
from hginterop.analysis.fit.pool import Pool
from hginterop.analysis.fit.sample import Sample, sample_of
from hginterop.analysis.fit.search import SearchedOptimum
from hginterop.analysis.fit.separation import Separation
from hginterop.analysis.score import candidate_names
from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.tableaux import Tableaux
from hginterop.errors import listing
from hginterop.extending.models import Backend
from hginterop.models.maxent import MaxEnt
from hginterop.options.fitting import FitOptions


class Problem:
    """It keeps what the models can share: the pool, and the separation."""

    def __init__(self, data: Tableaux, options: FitOptions, sample: Sample | None = None) -> None:
        self.data, self.options = data, options
        self.sample = sample or sample_of(data, options.sample_size, options.total_sample_size)
        self.left_out = tuple(data.constraints[k] for k in columns_named(data, options.leave_out))
        self.prior: Prior = prior_of(data, options)
        self._pools: dict[bool, Pool] = {}
        self._separations: dict[tuple[bool, bytes], Separation] = {}
        self._possible: dict[Backend, Bools] = {}

    @cached_property
    def attested(self) -> Bools:
        """The tableaux that have observations."""
        return self.data.batch.totals(self.sample.data.frequencies) > 0

    @cached_property
    def _draws(self) -> Floats:
        """Noise for the starting points. It goes with each constraint's name, so that their order does not matter."""
        names = self.data.constraints
        draws = np.random.default_rng(self.options.seed).standard_normal((self.options.starts, len(names)))
        return draws[:, np.argsort(np.argsort(names, kind="stable"))]

    def limits(self, backend: Backend) -> Limits:
        return limits_of(self.data, backend, self.options, self.prior)

    def pool(self, backend: Backend) -> Pool:
        if (key := backend.differences_only) not in self._pools:
            batch = self.data.batch_without(self.left_out)
            self._pools[key] = Pool.of(batch, self.sample.data.frequencies, self.data.outcomes, key)
        return self._pools[key]

    def solve(self, backend: Backend, limits: Limits, near: Floats | None = None) -> Optimum:
        """The best weights within the limits, searching from `near` if it is given."""
        pool = self.pool(backend)
        if backend not in self._possible:
            self._possible[backend] = possible(backend, pool)
        can_win = self._possible[backend]
        try:
            if len(
                dead := np.flatnonzero((pool.counts > 0) & (np.bincount(pool.outcomes, can_win, len(can_win)) == 0))
            ):
                raise NoFitError("whatever the weights", dead)
            if pool.hidden or not backend.linear:
                if near is None and (perfect := self._perfect(backend, pool, limits)):
                    return perfect
                return SearchedOptimum(backend, pool, can_win, limits, self._draws, near)
        except NoFitError as error:
            raise self._no_fit(backend, pool, error.rows, error.message) from None
        shape = np.isfinite([limits.lower, limits.upper]).tobytes() + limits.held.tobytes()
        if (key := (backend.differences_only, shape)) not in self._separations:
            self._separations[key] = Separation(pool, limits)
        draws = np.zeros((1, len(limits.lower))) if backend.concave else self._draws
        return LinearOptimum(backend, self._separations[key], limits, draws, near)

    def _perfect(self, backend: Backend, pool: Pool, limits: Limits) -> Optimum | None:
        if isinstance(backend, MaxEnt) or not may_be_perfect(pool, limits):
            return None
        with suppress(ConvergenceError):
            return PerfectOptimum.tried(backend, pool, limits, self._guide)
        return None

    @cached_property
    def _guide(self) -> Optimum:
        plain = FitOptions(leave_out=self.left_out)
        return self.solve(MaxEnt(), limits_of(self.data, MaxEnt(), plain, self.prior))

    def _no_fit(self, backend: Backend, pool: Pool, dead: Ints, when: str) -> NoFitError:
        data = self.data
        rows = np.flatnonzero(np.isin(pool.rows, dead) & (self.sample.data.frequencies > 0))
        named = listing(candidate_names(data, rows), 6)
        count = "an attested candidate" if len(rows) == 1 else f"{len(rows):,} attested candidates"
        return NoFitError(
            f"{backend.title or backend.name} has no fit: {when}, it gives probability 0 to {count} ({named}). "
            "It would need another constraint that favours them.",
            rows,
        )
