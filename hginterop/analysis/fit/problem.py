"""A specification being solved, under any model."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from hginterop.analysis.fit.bounds import Domain, domain_of
from hginterop.analysis.fit.linear import LinearOptimum
from hginterop.analysis.fit.objective import possible
from hginterop.analysis.fit.optimum import ConvergenceError, NoFitError, Optimum, is_rugged
from hginterop.analysis.fit.peaks import MOST_ROUNDS, patience
from hginterop.analysis.fit.perfect import PerfectOptimum, may_be_perfect
from hginterop.analysis.fit.pool import Pool
from hginterop.analysis.fit.search import NoStartError, SearchedOptimum
from hginterop.analysis.fit.separation import Separation
from hginterop.analysis.fit.specification import Specification
from hginterop.analysis.score import candidate_names
from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.errors import listing
from hginterop.extending.models import Backend
from hginterop.models.maxent import MaxEnt
from hginterop.options.fitting import FitOptions


class Problem:
    """It keeps the work that the models can share: the pool, and the separation."""

    def __init__(self, spec: Specification) -> None:
        self.spec = spec
        self._pools: dict[bool, Pool] = {}
        self._separations: dict[tuple[bool, bytes], Separation] = {}
        self._possible: dict[Backend, Bools] = {}

    def _draws(self, count: int) -> Floats:
        """Noise for the starting points. It goes with each constraint's name, so that their order does not matter."""
        names = self.spec.data.constraints
        draws = np.random.default_rng(self.spec.options.seed).standard_normal((count, len(names)))
        return draws[:, np.argsort(np.argsort(names, kind="stable"))]

    def pool(self, backend: Backend) -> Pool:
        if backend.differences_only not in self._pools:
            self._pools[backend.differences_only] = self.spec.pool(backend)
        return self._pools[backend.differences_only]

    def solve(self, backend: Backend, domain: Domain, near: Floats | None = None) -> Optimum:
        """The best weights within the domain, searching from `near` if it is given."""
        pool, can_win, starts = self.pool(backend), self._can_win(backend), self.spec.options.starts
        if backend.linear and not pool.hidden:
            draws = np.zeros((1, len(domain.lower))) if backend.concave else self._draws(starts)
            return LinearOptimum(backend, self._separation(backend, domain), domain, draws, near)
        try:
            if near is None and (perfect := self._perfect(backend, pool, domain)):
                return perfect
            further = MOST_ROUNDS * patience(backend, pool, starts) if is_rugged(backend, pool) else 0
            draws = self._draws(starts + further)
            return SearchedOptimum(backend, pool, can_win, domain, draws[:starts], near, further=draws[starts:])
        except NoStartError as error:
            raise self._no_fit(backend, error.rows, "at every set of weights that was tried") from None

    def _can_win(self, backend: Backend) -> Bools:
        """The pool's possible winners, among which there must be a parse of every attested form."""
        pool = self.pool(backend)
        if backend not in self._possible:
            self._possible[backend] = possible(backend, pool)
        can_win = self._possible[backend]
        winning_parses = np.bincount(pool.outcomes, can_win, len(can_win))
        if len(dead := np.flatnonzero((pool.counts > 0) & (winning_parses == 0))):
            raise self._no_fit(backend, dead, "whatever the weights")
        return can_win

    def _separation(self, backend: Backend, domain: Domain) -> Separation:
        """It depends on which bounds there are, and not on where they lie."""
        shape = np.isfinite([domain.lower, domain.upper]).tobytes() + domain.held.tobytes()
        if (key := (backend.differences_only, shape)) not in self._separations:
            self._separations[key] = Separation(self.pool(backend), domain)
        return self._separations[key]

    def _perfect(self, backend: Backend, pool: Pool, domain: Domain) -> Optimum | None:
        """A shortcut past the search, which a model that is as quick as the guide has no use for."""
        if backend.closed_form or not may_be_perfect(pool, domain):
            return None
        with suppress(ConvergenceError):
            return PerfectOptimum.tried(backend, pool, domain, self._guide)
        return None

    @cached_property
    def _guide(self) -> Optimum:
        guide, plain = MaxEnt(), FitOptions(leave_out=self.spec.left_out)
        return self.solve(guide, domain_of(self.spec.data, guide, plain, self.spec.prior))

    def _no_fit(self, backend: Backend, dead: Ints, when: str) -> NoFitError:
        """`dead` are rows of the pool."""
        rows = np.flatnonzero(np.isin(self.pool(backend).rows, dead) & (self.spec.sample.data.frequencies > 0))
        names = listing(candidate_names(self.spec.data, rows), 6)
        count = "an attested candidate" if len(rows) == 1 else f"{len(rows):,} attested candidates"
        return NoFitError(
            f"{backend.label} has no fit: {when}, it gives probability 0 to {count} ({names}). "
            "It would need another constraint that favours them.",
            rows,
        )
