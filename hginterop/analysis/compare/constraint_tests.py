"""A likelihood-ratio test of each constraint.

The null model fixes the weight at 0 and keeps the column, since under NHG dropping it would also take away noise.
Where 0 is the weight's bound, twice the loss is 0 half of the time, and otherwise χ² with one degree of freedom
(Self & Liang 1987).

Where noisy weights are clipped, a weight of 0 still penalises, so the null model leaves the constraint out. Under a
floor of 0 that is the limit as the weight falls to -∞: a bound again, and any higher bound only lowers the statistic.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto

from hginterop.analysis.fit.bounds import Domain
from hginterop.analysis.fit.maximum import Maximum, maximum_of
from hginterop.analysis.fit.optimum import NoFitError, parameter_count
from hginterop.analysis.fit.problem import Problem
from hginterop.analysis.fit.result import Fitted
from hginterop.analysis.fit.search import AS_GOOD
from hginterop.analysis.significance import ratio_p

NO_LOSS = 1e-5
"""A loss that may be only the two fits' own error."""


@dataclass(frozen=True)
class ConstraintTest:
    constraint: str
    null_log_likelihood: float = math.nan
    statistic: float = math.nan
    p: float = math.nan
    remark: str = ""


class Obstacle(Enum):
    """Why a fit's constraints can't be tested."""

    NO_SAMPLE_SIZE = auto()
    PRIOR = auto()
    NOT_WEIGHTS = auto()
    NOT_A_MAXIMUM = auto()


def obstacle(fitted: Fitted) -> Obstacle | None:
    if fitted.sample.size is None:
        return Obstacle.NO_SAMPLE_SIZE
    if fitted.spec.prior.applies.any():
        return Obstacle.PRIOR
    if fitted.values != "weights":
        return Obstacle.NOT_WEIGHTS
    if maximum_of(fitted) is None:
        return Obstacle.NOT_A_MAXIMUM
    return None


def constraint_tests(fitted: Fitted, advance: Callable[[float], None]) -> list[ConstraintTest]:
    """For a fit that has no `obstacle`."""
    maximum, tests = maximum_of(fitted), []
    assert maximum is not None
    for column in range(len(fitted.weights)):
        tests.append(_test(fitted, maximum, column))
        advance(1)
    return tests


def _test(fitted: Fitted, maximum: Maximum, k: int) -> ConstraintTest:
    name, domain = fitted.data.constraints[k], fitted.domain
    if not domain.free[k]:
        return ConstraintTest(name, remark=fitted.remarks[k])
    if fitted.backend.clips:
        return _test_by_leaving_out(fitted, maximum, k)
    if not domain.lower[k] <= 0 <= domain.upper[k]:
        return ConstraintTest(name, remark="0 is outside its bounds")
    null = domain.fixing(k, 0.0)
    statistic = _statistic(maximum, null) if fitted.weights[k] else 0.0
    p = ratio_p(statistic, 1, bounded=domain.ends_at_zero[k])
    remark = ""
    if (
        not statistic
        and fitted.loose[k]
        and parameter_count(fitted.backend, maximum.pool, null.free) == fitted.parameters
    ):
        remark = "it has no effect" if fitted.statuses[k] == "no effect" else "others can stand in for it"
    return ConstraintTest(name, fitted.log_likelihood - statistic / 2, statistic, p, remark)


def _test_by_leaving_out(fitted: Fitted, maximum: Maximum, k: int) -> ConstraintTest:
    name, spec = fitted.data.constraints[k], fitted.spec
    if fitted.statuses[k] == "no effect":
        return ConstraintTest(name, fitted.log_likelihood, 0.0, 1.0, "it has no effect")
    without = Problem(replace(spec, left_out=(*spec.left_out, name)))
    loss = _loss(maximum, without, fitted.domain.fixing(k, 0.0))
    if loss > NO_LOSS:
        return ConstraintTest(name, fitted.log_likelihood - loss, 2 * loss, ratio_p(2 * loss, 1, bounded=True))
    remark = f"{fitted.title} fits better without it" if loss < -AS_GOOD else ""
    return ConstraintTest(name, fitted.log_likelihood - loss, 0.0, 1.0, remark)


def _statistic(maximum: Maximum, null: Domain) -> float:
    """G²: twice the log-likelihood that is lost by keeping to the null domain."""
    optimum = maximum.optimum
    # The intervals may have come upon a better null fit than a new search does, and the two must agree.
    known = [peak.value for peak in optimum.visited if null.contains(peak.weights)]
    loss = min(_loss(maximum, maximum.problem, null), optimum.peak.value - max(known, default=-math.inf))
    return 2 * loss if loss > NO_LOSS else 0.0


def _loss(maximum: Maximum, problem: Problem, null: Domain) -> float:
    peak = maximum.optimum.peak
    try:
        return peak.value - problem.solve(maximum.backend, null, near=peak.weights).peak.value
    except NoFitError:
        return math.inf
