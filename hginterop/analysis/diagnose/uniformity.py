"""Likelihood-ratio tests that a change in violations moves a rate by the same amount in every context.

The null model is binomial, with F⁻¹(rate) = a + x·b. Here x is the context's violation differences, b is the effect
of a violation, and a is free for each group of contexts that the pairs link together. The alternative gives each
context its own rate. A context is one binomial observation, however many pairs it is in.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincc, gammaln, xlogy

from hginterop.analysis.diagnose.contexts import Contexts
from hginterop.analysis.scales import Scale
from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.grouping import components

MOST_STEPS = 200
SETTLED = 1e-6
NEVER_SEEN = 1e-4
"""An expected count so small that the fit is taken to be heading for a rate of 0 or 1."""
GRID = np.arange(-8, 9)


@dataclass(frozen=True)
class Test:
    """`df` is 0 and the figures are NaN where there is nothing to test."""

    __test__ = False

    statistic: float = math.nan
    """G², twice the log of the likelihood ratio."""
    df: int = 0
    p: float = math.nan
    """Corrected for small counts."""
    p_chi_square: float = math.nan
    """From the large-sample distribution, uncorrected."""
    contexts: int = 0
    """How many were informative."""
    p_holm: float = math.nan
    """`p` allowing for the other changes or squares that were tested with it."""


@dataclass(frozen=True, eq=False)
class Design:
    """Many tests with one effect each, or one test with several. A row is a context in a test."""

    tests: int
    test: Ints
    side: Ints
    group: Ints
    free: Bools
    """False in a group that links a context to its own mirror image, which forces a = 0."""
    x: Floats

    def take(self, rows: Bools) -> "Design":
        return Design(self.tests, self.test[rows], self.side[rows], self.group[rows], self.free[rows], self.x[rows])

    def totals(self, values: Floats) -> Floats:
        return np.bincount(self.test, values, self.tests).astype(float)

    def regress(self, weights: Floats, weighted: Floats) -> tuple[Floats, Floats]:
        """The fitted values of weighted least squares on `weighted` / `weights`, and each row's leverage."""
        group, x = self.group, self.x
        inverse = self.free / (np.bincount(group, weights)[group] + 1e-300)
        fitted, leverage = np.bincount(group, weighted)[group] * inverse, weights * inverse
        opens = np.diff(group, prepend=-1) != 0
        x = x - np.add.reduceat(weights[:, None] * x, np.flatnonzero(opens))[np.cumsum(opens) - 1] * inverse[:, None]
        if x.shape[1] == 1:
            dual = x / (self.totals(weights * (x[:, 0] ** 2 + 1e-14))[self.test, None] + 1e-300)
            fitted += dual[:, 0] * self.totals(weighted * x[:, 0])[self.test]
        else:
            dual = x @ np.linalg.inv((x.T * weights) @ x + (1e-14 * weights.sum() + 1e-300) * np.eye(x.shape[1]))
            fitted += dual @ (weighted @ x)
        return fitted.astype(float), leverage + weights * np.einsum("ij,ij->i", dual, x)


def design(contexts: Contexts, start: Ints, end: Ints, test: Ints | None = None, tests: int = 1) -> Design:
    """One test for each number in `test`, whose pairs all have one change; without it, one joint test."""
    offset = 0 if test is None else test * 2 * len(contexts)
    ends = np.concatenate([start, start ^ 1, end, end ^ 1]).reshape(4, -1) + offset
    nodes, index = np.unique(ends.ravel(), return_inverse=True)
    roots = components(len(nodes), *index.reshape(2, -1))
    # Each context is there on both sides. The side in the lower group is kept, so a group's sides all agree.
    rows = np.arange(0, len(nodes), 2) + (roots[1::2] < roots[::2])
    rows = rows[np.argsort(roots[rows], kind="stable")]
    number, side = np.divmod(nodes[rows], 2 * len(contexts))
    x = contexts.differences[side]
    if test is None:
        x = x[:, x.any(axis=0)]
        x = x / np.abs(x).max(axis=0, initial=0)
    else:
        column, size = np.zeros(tests, dtype=np.intp), np.ones(tests)
        column[test] = (contexts.steps[end] != contexts.steps[start]).argmax(axis=1)
        size[test] = np.abs(contexts.differences[end, column[test]] - contexts.differences[start, column[test]])
        x = (x[np.arange(len(x)), column[number]] / size[number])[:, None]
    return Design(tests, number, side, roots[rows], roots[rows] != roots[rows ^ 1], x)


def _fit(design: Design, scale: Scale, counts: Floats) -> tuple[Floats, Floats]:
    """The null model's F⁻¹(rate) for each row, and each test's G², by Newton's method with step halving.

    `counts` is 2 × rows. The log-likelihood is concave, so this is its maximum or, if rates run to 0 or 1, its limit.
    """
    signs = np.array([[1.0], [-1.0]])
    saturated = xlogy(counts, counts / counts.sum(axis=0))
    weights = 1 / (1 / (counts + 0.5)).sum(axis=0)
    step = design.regress(weights, weights * scale.of_log_odds(np.log((counts[0] + 0.5) / (counts[1] + 0.5))))[0]
    values, deviance = np.zeros(len(step)), np.full(design.tests, np.inf)
    for _ in range(MOST_STEPS):
        logs, slopes, bends = scale.log_rate(signs * (values + step))
        reached = 2 * design.totals((saturated - counts * logs).sum(axis=0))
        gain = deviance - reached
        better = (gain >= -SETTLED)[design.test]
        values, deviance = np.where(better, values + step, values), np.minimum(deviance, reached)
        if (np.abs(gain) < SETTLED * (1 + 1e-3 * deviance)).all():
            break
        weights = (counts * bends).sum(axis=0) + 1e-10
        step = np.where(better, design.regress(weights, (signs * counts * slopes).sum(axis=0))[0], step / 2)
    else:
        deviance[np.abs(gain) > 1e-3] = np.nan
    return values, np.maximum(deviance, 0)


def _moments(total: Floats, expected: Floats, leverage: Floats) -> tuple[Floats, Floats]:
    """The mean of each context's term of G², and its part of the variance, given the fitted parameters.

    Fixing the parameters ties a count to the others. Taking those as normal, the count y has its binomial
    probability times exp(-(y - m)² h / 2v(1 - h)), for mean m, variance v and leverage h. With large counts this
    gives 1 - h and 2(1 - h), which sum to the moments of the chi-square distribution. The sum over y takes 17 evenly
    spaced counts, covering five standard deviations each way.
    """
    n, m, rest = total[:, None], expected[:, None], np.clip(1 - leverage, 1e-9, 1)[:, None]
    variance = m * (1 - m / n)
    y = np.rint(m) + np.ceil(0.65 * np.sqrt(variance * rest)) * GRID
    possible = (y >= 0) & (y <= n)
    y = np.clip(y, 0, n)
    logs = y * np.log(m / (n - m)) - gammaln(y + 1) - gammaln(n - y + 1)
    logs = np.where(possible, logs - (y - m) ** 2 * (1 - rest) / (2 * variance * rest), -np.inf)
    chance = np.exp(logs - logs.max(axis=1, keepdims=True))
    chance /= chance.sum(axis=1, keepdims=True)
    term = 2 * (xlogy(y, y / m) + xlogy(n - y, (n - y) / (n - m)))
    # The fit also fixes each count's mean at m, which the normal factor misses when counts are small.
    centre = (chance * y).sum(axis=1, keepdims=True)
    spread = (chance * (y - centre) ** 2).sum(axis=1, keepdims=True)
    chance *= 1 + (m - centre) * (y - centre) / (spread + 1e-12)
    mean = (chance * term).sum(axis=1)
    return mean, np.abs((chance * (term - mean[:, None]) ** 2).sum(axis=1)) / rest[:, 0]


def run_tests(design: Design, scale: Scale, side_counts: Floats) -> list[Test]:
    """Each test of the design. Its degrees of freedom are the informative contexts less the null model's rank.

    With small counts G² is far from chi-square, in either direction. So p comes from the gamma distribution with
    G²'s own mean and variance, which is that chi-square distribution when counts are large.
    """
    own, rival = side_counts[design.side], side_counts[design.side ^ 1]
    # A group that always chose the same candidate is fitted exactly, by an infinite a.
    varies = (np.bincount(design.group, own) > 0) & (np.bincount(design.group, rival) > 0)
    used = (varies[design.group] | ~design.free) & (own + rival > 0)
    if not used.any():
        return [Test()] * design.tests
    design, counts = design.take(used), np.array([own[used], rival[used]])
    values, statistic = _fit(design, scale, counts)

    total, rarer = counts.sum(axis=0), np.where(values < 0, counts[0], counts[1])
    logs, slopes, _ = scale.log_rate(np.array([-np.abs(values), np.abs(values)]))
    expected = total * np.exp(logs[0])
    live = (expected > NEVER_SEEN) | (rarer > 0)
    if not live.any():
        return [Test()] * design.tests
    design, total = design.take(live), total[live]
    expected = np.maximum(expected[live], NEVER_SEEN * np.minimum(total, 1))
    unit = np.ones(len(total))
    df = np.rint(design.totals(1 - design.regress(unit, unit)[1]))
    leverage = design.regress(total * slopes.prod(axis=0)[live] + 1e-10, unit)[1]
    mean, variance = (design.totals(part * (leverage < 1 - 1e-6)) for part in _moments(total, expected, leverage))
    # With one observation a context G² hardly varies, and no smooth distribution describes it. The floor keeps p safe.
    variance = np.maximum(variance, mean)
    with np.errstate(divide="ignore", invalid="ignore"):
        p = gammaincc(mean**2 / variance, statistic * mean / variance)
        plain = gammaincc(df / 2, statistic / 2)
    p[df == 0] = np.nan
    rows = np.column_stack([statistic, df, p, plain, design.totals(unit), holm(p)]).tolist()
    return [Test(g, int(d), p, q, int(n), adjusted) if p >= 0 else Test() for g, d, p, q, n, adjusted in rows]


def holm(p: Floats) -> Floats:
    """Holm's adjustment for the number of tests: the i-th smallest of m is multiplied by m - i + 1. NaN stays."""
    adjusted, order = p.copy(), np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
