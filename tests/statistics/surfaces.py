"""Surfaces whose peaks are known, for the optimiser to climb."""

import math

import numpy as np
import pytest

from hginterop.analysis.fit.bounds import Domain, Prior
from hginterop.analysis.fit.objective import Point

INF = math.inf
IN_ANY_UNITS = pytest.mark.parametrize("units", [{}, {"scale": 250.0, "unit": 1e-6}, {"scale": 0.004, "unit": 0.3}])


class Hill:
    """A surface from a function that gives a value, a gradient and a curvature. It notes where it is evaluated."""

    def __init__(self, function, width=1, exact=True, slack=0.0, scale=1.0, unit=1.0):
        self.function, self.exact, self.visited = function, exact, []
        self.scale, self.unit, self.slack = np.ones(width) * scale, unit, slack * unit

    def __call__(self, weights):
        self.visited.append(weights * self.scale)
        value, gradient, curvature = self.function(self.visited[-1])
        curvature = np.atleast_2d(curvature) * np.outer(self.scale, self.scale)
        value = np.asarray(value, dtype=float).item()
        return Point(weights, self.unit * value, self.unit * self.scale * gradient, self.unit * curvature, self.exact)

    def refocus(self, weights):
        return False

    @property
    def path(self):
        return np.ravel(self.visited)


def domain(lower=-INF, upper=INF, width=1, prior=None):
    return Domain(np.ones(width) * lower, np.ones(width) * upper, prior or Prior.none(width))


def bowl(centre, curvature=1.0, stated=None):
    curvature = np.atleast_2d(curvature)
    stated = curvature if stated is None else stated
    return lambda x: (-(x - centre) @ curvature @ (x - centre) / 2, curvature @ (centre - x), stated)
