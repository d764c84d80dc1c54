"""Data that a model matches perfectly in the limit. No log-likelihood is above 0, so weights that reach it need no
search.

Where each tableau has one attested form, MaxEnt, which is quick, proposes the weights and the parses. They are scaled
up until the model itself leaves nothing to the other candidates.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from hginterop.analysis.evaluate import evaluate
from hginterop.analysis.fit.bounds import Domain
from hginterop.analysis.fit.level import USUAL
from hginterop.analysis.fit.newton import Peak
from hginterop.analysis.fit.objective import Likelihood, Point
from hginterop.analysis.fit.optimum import Optimum
from hginterop.analysis.fit.pool import Pool
from hginterop.analysis.fit.separation import have_vanished, leads_over
from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.batch import Batch
from hginterop.extending.models import Backend

_SCALES = (8.0, 16.0, 64.0)
"""The leads to try for the attested forms, in standard deviations of the noise."""


def may_be_perfect(pool: Pool, domain: Domain) -> bool:
    one_form = len(pool.batch) > 0 and np.count_nonzero(pool.counts) == len(pool.batch)
    return bool(one_form and not domain.prior.applies.any() and np.isinf(domain.upper[domain.free]).all())


def _strata(leads: Floats) -> Floats | None:
    """Each constraint's height by recursive constraint demotion (Tesar & Smolensky 2000), or None if that fails."""
    heights, unranked = np.zeros(leads.shape[1]), np.ones(leads.shape[1], bool)
    while len(leads):
        ready = unranked & (leads >= 0).all(axis=0) & leads.any(axis=0)
        if not ready.any():
            return None
        unranked &= ~ready
        heights[unranked] -= 1
        leads = leads[~leads[:, ready].any(axis=1)]
    return heights


def _proposals(backend: Backend, pool: Pool, guide: Floats, domain: Domain) -> Iterator[Floats]:
    leads = leads_over(pool, guide, ~pool.attested)
    if not len(leads) or (leads @ guide).min() <= 0:
        return
    if backend.values == "weights":
        unit = guide / (leads @ guide / np.linalg.norm(leads, axis=1)).min() * max(backend.unit, 0.5)
        yield from (domain.clip(scale * unit) for scale in _SCALES)
    elif (heights := _strata(leads)) is not None:
        gap = backend.unit * np.sqrt(2)
        if backend.values == "log weights":
            # A stratum must outweigh all the violations below it together.
            gap += np.log1p(np.abs(leads).sum(axis=1).max()) / _SCALES[0]
        yield from (domain.clip(_placed(backend, pool, domain, scale * gap * heights)) for scale in _SCALES[:2])


def _placed(backend: Backend, pool: Pool, domain: Domain, heights: Floats) -> Floats:
    """Shifted to meet a fixed value. Failing that, rankings lie about their usual level, and log weights from 0 up."""
    acting = pool.spread > 0
    if len(fixed := np.flatnonzero(acting & ~domain.free)):
        return np.asarray(heights + domain.lower[fixed[0]] - heights[fixed[0]])
    if backend.values == "log weights":
        return np.asarray(heights - heights.min())
    centred = heights - heights.mean() + USUAL["rankings"]
    return np.asarray(centred + max((domain.lower - centred)[acting].max(), 0.0))


class PerfectOptimum(Optimum):
    """Any large enough weights that pick the attested forms are as good, so none is determined."""

    has_intervals = False

    def __init__(self, backend: Backend, pool: Pool, domain: Domain, guide: Optimum, weights: Floats) -> None:
        self.backend, self.pool, self.domain, self._guide, self._weights = backend, pool, domain, guide, weights
        self.surface = Likelihood(backend, pool)
        level = Point(weights, 0.0, gradient=np.zeros(len(weights)), curvature=np.zeros((len(weights), len(weights))))
        self.peak = Peak(weights, 0.0, level, converged=True)

    @classmethod
    def tried(cls, backend: Backend, pool: Pool, domain: Domain, guide: Optimum) -> "PerfectOptimum | None":
        for weights in _proposals(backend, pool, guide.weights, domain):
            if have_vanished(pool, evaluate(backend, pool.batch, weights).log_probabilities, ~pool.attested):
                return cls(backend, pool, domain, guide, weights)
        return None

    @property
    def weights(self) -> Floats:
        return self._weights

    @cached_property
    def groups(self) -> list[list[int]]:
        acting = self.domain.free & (self.pool.spread > 0)
        return [np.flatnonzero(acting).tolist(), *([k] for k in np.flatnonzero(self.domain.free & ~acting).tolist())]

    @property
    def unbounded(self) -> Ints:
        return np.zeros(len(self._weights), np.intp)

    @property
    def runaway(self) -> Bools:
        return self.domain.free & (self.pool.spread > 0)

    @property
    def prior_set(self) -> Bools:
        return self.domain.prior.applies

    def extent(self, column: int) -> tuple[float, float]:
        return np.nan, np.nan

    def undetermined(self, batch: Batch, logs: Floats, attested: Bools) -> Bools:
        guide = self._guide
        guide_logs = evaluate(guide.backend, batch, guide.weights).log_probabilities
        return guide.undetermined(batch, guide_logs, attested) & np.isfinite(logs)
