"""The statistics worked out from their definitions, slowly and without hginterop."""

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import log_softmax, xlogy
from scipy.stats import chi2, logistic, norm

LINKS = {"logit": logistic, "probit": norm}


def maxent_height(marks, counts, overt=None):
    """MaxEnt's log-likelihood as a function of the weights. `overt` has a letter for each candidate."""
    letters = iter(overt or range(sum(map(len, marks))))
    forms = [np.array([next(letters) for _ in own]) for own in marks]

    def height(weights):
        total = 0.0
        for own, seen, form in zip(marks, counts, forms, strict=True):
            logs = log_softmax(-np.asarray(own, dtype=float) @ weights)
            total += sum(n * np.logaddexp.reduce(logs[form == form[k]]) for k, n in enumerate(seen) if n)
        return total

    return height


def peak(height, bounds, start=None):
    """The best weights within the bounds, and their height."""
    start = np.ones(len(bounds)) if start is None else start
    start = np.clip(start, *np.transpose(bounds))
    found = minimize(lambda w: -height(w), start, method="SLSQP", bounds=bounds, tol=1e-12)
    return found.x, -found.fun


def profile_end(height, bounds, k, inside, outside, level=0.95):
    """Where, between two values of a weight, the best height has fallen by half of chi-square's quantile."""
    best, top = peak(height, bounds)

    def excess(value):
        held = [(value, value) if j == k else own for j, own in enumerate(bounds)]
        return 2 * (top - peak(height, held, best)[1]) - chi2.ppf(level, 1)

    return brentq(excess, inside, outside, xtol=1e-5)


def hessian(height, at, step=1e-3):
    axes = step * np.eye(len(at))
    return np.array(
        [
            [height(at + a + b) - height(at + a - b) - height(at - a + b) + height(at - a - b) for a in axes]
            for b in axes
        ]
    ) / (4 * step**2)


def saturated(*tableaux):
    return sum(xlogy(counts, np.divide(counts, sum(counts))).sum() for counts in tableaux)


def regression(x, counts, link="logit"):
    """A binomial regression by Fisher's scoring: its G², its degrees of freedom, and its linear predictor."""
    x, counts, law = np.asarray(x, dtype=float), np.asarray(counts, dtype=float), LINKS[link]
    totals, eta = counts.sum(axis=1), np.zeros(len(x))
    for _ in range(50):
        p, density = law.cdf(eta), law.pdf(eta)
        root = density * np.sqrt(totals / (p * (1 - p)))
        working = eta + (counts[:, 0] / totals - p) / density
        eta, before = x @ np.linalg.lstsq(root[:, None] * x, root * working)[0], eta
        if np.abs(eta - before).max() < 1e-8:
            break
    height = counts[:, 0] @ law.logcdf(eta) + counts[:, 1] @ law.logsf(eta)
    return 2 * (saturated(*counts) - height), len(x) - np.linalg.matrix_rank(x), eta


def holm(ps):
    """Each p is the lowest level at which Holm's procedure, going from the smallest up, gets as far as it."""
    ordered = sorted(ps)
    return [min(1, max((len(ps) - k) * q for k, q in enumerate(ordered) if q <= p)) for p in ps]
