"""A likelihood-ratio test of each constraint.

The null model fixes the weight at 0 and keeps the column, since under NHG dropping it would also take away noise.
Where 0 is the weight's bound, twice the loss is 0 half of the time, and otherwise χ² with one degree of freedom
(Self & Liang 1987).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from hginterop.analysis.fit.optimum import NoFitError, parameter_count
from hginterop.analysis.fit.result import Fitted

NO_LOSS = 1e-5


@dataclass(frozen=True)
class ConstraintTest:
    constraint: str
    null_log_likelihood: float = math.nan
    statistic: float = math.nan
    p: float = math.nan
    remark: str = ""


def untestable(fitted: Fitted) -> str:
    """Why this fit's constraints can't be tested, or ''."""
    if fitted.sample.size is None:
        return "The constraints are not tested, since the sample size is unknown."
    if fitted.problem.prior.applies.any():
        return "The constraints are not tested, since a likelihood-ratio test needs fits without a prior."
    if fitted.values != "weights":
        return f"{fitted.title}'s constraints are not tested, since its values are {fitted.values}, and 0 is no null."
    return ""


def constraint_tests(fitted: Fitted, advance: Callable[[float], None]) -> list[ConstraintTest]:
    tests = []
    for column in range(len(fitted.weights)):
        tests.append(_test(fitted, column))
        advance(1)
    return tests


def _test(fitted: Fitted, k: int) -> ConstraintTest:
    optimum, name = fitted.optimum, fitted.data.constraints[k]
    limits = optimum.limits
    if not limits.free[k] or not limits.lower[k] <= 0 <= limits.upper[k]:
        return ConstraintTest(name, remark=fitted.remarks[k] if not limits.free[k] else "0 is outside its bounds")
    null, statistic = limits.fixing(k, 0.0), 0.0
    if fitted.weights[k]:
        try:
            loss = optimum.peak.value - fitted.problem.solve(fitted.backend, null, optimum.peak.weights).peak.value
        except NoFitError:
            loss = math.inf
        statistic = 2 * loss if loss > NO_LOSS else 0.0
    p = math.erfc(math.sqrt(statistic / 2))
    if statistic and 0 in (limits.lower[k], limits.upper[k]):
        p /= 2
    replaced = (
        not statistic
        and fitted.loose[k]
        and parameter_count(fitted.backend, optimum.pool, null.free) == fitted.parameters
    )
    remark = (
        ("it has no effect" if fitted.statuses[k] == "no effect" else "others can stand in for it") if replaced else ""
    )
    return ConstraintTest(name, fitted.log_likelihood - statistic / 2, statistic, p, remark)
