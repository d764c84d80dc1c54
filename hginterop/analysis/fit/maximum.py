"""The maximum-likelihood estimator, and its two layers."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from hginterop.analysis.fit import intervals
from hginterop.analysis.fit.audit import audit
from hginterop.analysis.fit.layers import Identifiability, Intervals, Uncertainty
from hginterop.analysis.fit.objective import Point
from hginterop.analysis.fit.optimum import Optimum, is_rugged, parameter_count
from hginterop.analysis.fit.pool import Pool
from hginterop.analysis.fit.problem import Problem
from hginterop.analysis.fit.result import MAXIMUM_LIKELIHOOD, Fitted, undetermined_note
from hginterop.analysis.fit.search import AS_GOOD
from hginterop.analysis.fit.specification import Specification
from hginterop.data.arrays import Bools, Floats
from hginterop.data.batch import Batch
from hginterop.data.grammar import LOOSE, Status
from hginterop.errors import HGInteropError, listing
from hginterop.extending.models import Backend
from hginterop.options.fitting import FitOptions

SAME_WEIGHTS = 1e-3
"""How closely a second solution must match the first. Another machine may round differently."""
MOST_RESTARTS = 5


def maximum_likelihood(problem: Problem, backend: Backend) -> Fitted:
    """The weights of the highest likelihood, less any prior's penalty."""
    near = None
    for _ in range(MOST_RESTARTS):
        maximum = Maximum(problem, backend, near)
        fitted = _identified(Fitted.at(problem.spec, backend, maximum.weights, MAXIMUM_LIKELIHOOD), maximum)
        audit(maximum.optimum, fitted.log_likelihood, fitted.log_likelihood_error)
        if not is_rugged(backend, maximum.pool) or (near := _better_point(fitted, maximum.optimum)) is None:
            break
    return fitted


def _better_point(fitted: Fitted, optimum: Optimum) -> Floats | None:
    """The profiles behind the intervals range widely, and may come upon a higher peak than the search did."""
    _ = fitted.intervals
    best = max(optimum.visited, key=lambda peak: peak.value, default=optimum.peak)
    margin = max(AS_GOOD * optimum.pool.unit, optimum.surface.slack)
    return best.weights if best.value > optimum.peak.value + margin else None


class Maximum:
    """The way back to the solver, for figures that are asked for later.

    The solver's state is only a cache. It is left out of a pickle, and is rebuilt by solving again, which is seeded.
    """

    def __init__(self, problem: Problem, backend: Backend, near: Floats | None = None) -> None:
        self.spec, self.backend, self._near = problem.spec, backend, near
        optimum = problem.solve(backend, self.spec.domain(backend), near)
        self.weights = optimum.weights
        self._solved: tuple[Problem, Optimum] | None = problem, optimum

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_solved": None}

    @property
    def problem(self) -> Problem:
        return self._solution()[0]

    @property
    def optimum(self) -> Optimum:
        return self._solution()[1]

    @property
    def pool(self) -> Pool:
        """It takes no solving."""
        return self._solved[1].pool if self._solved else self.spec.pool(self.backend)

    def _solution(self) -> tuple[Problem, Optimum]:
        if self._solved is None:
            again = Maximum(Problem(self.spec), self.backend, self._near)
            if not np.allclose(again.weights, self.weights, rtol=SAME_WEIGHTS, atol=SAME_WEIGHTS):
                raise HGInteropError(
                    f"this saved fit of {self.backend.label} can't be continued, since the installed model now gives "
                    "other weights. Fit it again."
                )
            # A sampled likelihood keeps the points that it last chose, so it must be led the same way as at first.
            _ = again.optimum.groups
            self._solved = again._solution()
        return self._solved


class MaximumIdentifiability(Identifiability):
    """From the set of weights that all reach the maximum."""

    def __init__(self, maximum: Maximum, loose: Bools) -> None:
        self.maximum, self.loose = maximum, loose
        optimum = maximum.optimum
        self.unbounded, self.runaway, self.centred = optimum.unbounded, optimum.runaway, optimum.centred
        self.reference = optimum.reference
        self._extents: Floats | None = None

    def parameters(self) -> int:
        backend = self.maximum.backend
        return parameter_count(backend, self.maximum.pool, self.maximum.spec.domain(backend).free)

    def equally_good(self) -> Floats:
        if self._extents is None:
            extents = np.column_stack([self.maximum.weights, self.maximum.weights])
            for column in np.flatnonzero(self.loose).tolist():
                extents[column] = self.maximum.optimum.extent(column)
            self._extents = extents
        return self._extents

    def undetermined(self, batch: Batch, logs: Floats) -> Bools:
        if not self.loose.any():
            return np.zeros(len(logs), bool)
        return self.maximum.optimum.undetermined(batch, logs, attested=np.zeros(len(batch), bool))


class LikelihoodUncertainty(Uncertainty):
    """Standard errors from the curvature at the peak, and intervals from the profile likelihood."""

    def __init__(self, identified: MaximumIdentifiability) -> None:
        self._identified, self._maximum = identified, identified.maximum

    @cached_property
    def _peak(self) -> Point:
        return intervals.observed_curvature(self._maximum.optimum)

    @cached_property
    def _variances(self) -> Floats:
        return np.diag(intervals.covariance(self._maximum.optimum, self._peak, self._identified.loose)).copy()

    def standard_errors(self) -> Floats:
        return np.sqrt(np.where(self._identified.loose | (self._variances <= 0), np.nan, self._variances))

    def intervals(self, options: FitOptions) -> Intervals:
        return intervals.intervals(
            self._maximum.optimum,
            self._peak,
            self._variances,
            extents=self._identified.equally_good(),
            level=options.level,
            method=options.intervals,
        )


def maximum_of(fitted: Fitted) -> Maximum | None:
    """The maximum behind a fit, or None if another estimator made it."""
    if isinstance(fitted.identifiability, MaximumIdentifiability):
        return fitted.identifiability.maximum
    return None


def _identified(fitted: Fitted, maximum: Maximum) -> Fitted:
    """The plain result with both layers, and with a status for each weight and a flag for each candidate."""
    optimum, spec = maximum.optimum, fitted.spec
    flags = optimum.undetermined(spec.data.batch_without(spec.left_out), fitted.log_probabilities, spec.attested)
    statuses, remarks = zip(*(_standing(spec, optimum, k) for k in range(len(fitted.weights))), strict=True)
    identified = MaximumIdentifiability(maximum, loose=np.isin(statuses, LOOSE))
    return replace(
        fitted,
        undetermined=flags,
        statuses=statuses,
        remarks=remarks,
        notes=(*fitted.notes, *undetermined_note(fitted, flags, "the" if optimum.pool.hidden else "the unattested")),
        identifiability=identified,
        uncertainty=LikelihoodUncertainty(identified) if optimum.has_intervals else None,
    )


def _standing(spec: Specification, optimum: Optimum, k: int) -> tuple[Status, str]:
    """What the data say of one weight, and a remark on it unless it is simply determined."""
    names, domain = spec.data.constraints, optimum.domain
    if k == optimum.reference:
        return "fixed", "the reference"
    if not domain.free[k]:
        return ("left out", "left out") if names[k] in spec.left_out else ("fixed", "fixed, not fitted")
    group = next((group for group in optimum.groups if k in group), None)
    if group is None:
        if optimum.prior_set[k]:
            return "set by prior", "set by the prior, not by the data alone"
        at_bound = optimum.weights[k] in (domain.lower[k], domain.upper[k])
        return ("at bound" if at_bound else "determined"), ""
    if sign := optimum.unbounded[k]:
        return "unbounded", f"{'grows' if sign > 0 else 'falls'} without bound"
    if optimum.backend.differences_only and not optimum.pool.spread[k]:
        return "no effect", "no effect on the attested tableaux"
    growth = "; can grow without bound" if optimum.runaway[k] else ""
    if len(group) > 1:
        partners = listing((names[j] for j in group if j != k), 4)
        return "trades off", f"trades off with {partners}{growth}"
    return "undetermined", f"not determined{growth}"
