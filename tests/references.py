"""Right answers, worked out without hginterop."""

from itertools import pairwise

import mpmath
import numpy as np
from scipy.special import ndtr, owens_t


def simulated(violations, weights, seed=0, trials=400_000, clip=False):
    noisy = np.asarray(weights)[:, None] + np.random.default_rng(seed).normal(size=(len(weights), trials))
    penalties = np.asarray(violations, float) @ (np.maximum(noisy, 0) if clip else noisy)
    wins = penalties <= penalties.min(axis=0) + 1e-12
    return (wins / wins.sum(axis=0)).mean(axis=1)


def normal_maxent_log(leads):
    """ln P of a candidate with those leads in harmony over its rivals."""

    def height(z):
        return mpmath.npdf(z) * mpmath.fprod(mpmath.ncdf(z + lead) for lead in leads)

    peak = max(np.arange(-2, 60, 0.25), key=height)
    scale = height(peak)
    return float(mpmath.log(mpmath.quad(lambda z: height(z) / scale, peak + np.arange(-9, 10, 1.5)) * scale))


def plane_nhg_logs(violations, weights):
    """ln P under NHG with two constraints: an integral over the angles at which each candidate wins."""
    marks, (a, b) = np.asarray(violations, float), weights
    steps = (marks[:, None] - marks).reshape(-1, 2)
    edges = np.unique(np.append(np.arctan2(steps[:, 0], -steps[:, 1])[steps.any(axis=1)], [-np.pi, np.pi]))

    def density(angle):
        along = a * mpmath.cos(angle) + b * mpmath.sin(angle)
        return 1 + along * mpmath.ncdf(along) / mpmath.npdf(along)

    totals = [mpmath.mpf(0)] * len(marks)
    for low, high in pairwise(edges):
        if high - low > 1e-12:
            winner = (marks @ [np.cos((low + high) / 2), np.sin((low + high) / 2)]).argmin()
            totals[winner] += mpmath.quad(density, np.linspace(low, high, 9), method="gauss-legendre")
    return np.array([float(mpmath.log(total / (2 * mpmath.pi))) - (a * a + b * b) / 2 for total in totals])


def triangle_nhg(violations, weights):
    """NHG for three candidates that are not in line, by Owen's (1956) formula for the bivariate normal."""
    found = []
    for row in range(3):
        leads = np.delete(violations - violations[row], row, axis=0)
        leads = leads / np.linalg.norm(leads, axis=1, keepdims=True)
        (h, k), rho = leads @ weights, leads[0] @ leads[1]
        root = np.sqrt(1 - rho**2)
        corners = owens_t(h, (k - rho * h) / (h * root)) + owens_t(k, (h - rho * k) / (k * root))
        found.append((ndtr(h) + ndtr(k)) / 2 - corners - (h * k < 0) / 2)
    return np.array(found)


def product_tableau(rng, sites):
    """A random tableau whose sites vary independently, with its weights and its exact NHG probabilities."""
    marks, weights, truth = np.zeros((1, 0)), np.zeros(0), np.ones(1)
    for size in sites:
        own, values = np.zeros((size, 3)), rng.uniform(0.5, 3, 3)
        while np.linalg.matrix_rank(own - own[0]) < size - 1:
            own = rng.poisson(0.7, (size, 3)).astype(float)
        lead = (own[1] - own[0]) @ values / np.linalg.norm(own[1] - own[0])
        chances = triangle_nhg(own, values) if size == 3 else ndtr([lead, -lead])
        marks = np.hstack([np.repeat(marks, size, axis=0), np.tile(own, (len(marks), 1))])
        weights, truth = np.append(weights, values), np.outer(truth, chances).ravel()
    return marks, weights, truth
