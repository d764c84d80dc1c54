"""The optimiser, on surfaces whose peaks are known. Where it steps shows whether it is sound and quick."""

from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy.linalg import sqrtm
from scipy.optimize import rosen, rosen_der, rosen_hess

from hginterop.analysis.fit import newton
from hginterop.analysis.fit.bounds import Prior
from hginterop.analysis.fit.newton import box_step, climb, maximise, measured, positive, reaches
from tests.statistics.surfaces import IN_ANY_UNITS, INF, Hill, bowl, domain


def random_curvature(rng, width, spread=1.0):
    axes = np.linalg.qr(rng.normal(size=(width, width)))[0]
    return axes * 10 ** rng.uniform(-spread, spread, width) @ axes.T


def best_in_box(gradient, curvature, low, high):
    """By trying every choice of a lower bound, an upper bound or neither for each coordinate."""
    steps = []
    for choice in map(np.array, product((-1, 0, 1), repeat=len(low))):
        step, free = np.where(choice < 0, low, high) * (choice != 0), choice == 0
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], (gradient - curvature @ step)[free])
        if ((low <= step) & (step <= high)).all():
            steps.append(step)
    return max(steps, key=lambda step: gradient @ step - step @ curvature @ step / 2)


@pytest.mark.parametrize("size", [1, 1e-6, 1e6])
def test_a_step_is_the_best_in_its_box(size, monkeypatch):
    rng, solved, solve = np.random.default_rng(0), [], newton._solved
    monkeypatch.setattr(newton, "_solved", lambda *system: solved.append(1) or solve(*system))
    for _ in range(40):
        curvature, gradient = random_curvature(rng, 4, 2), size * rng.normal(0, 3, 4)
        low, high = size * np.sort(rng.choice([-2, -0.5, 0, 0, 0.3, 1, 3], (2, 4)), axis=0)
        step = box_step(gradient, curvature, low, high)
        assert step / size == approx(best_in_box(gradient, curvature, low, high) / size, abs=1e-9)
    assert len(solved) <= 40 * 3


@pytest.mark.parametrize(
    ("gradient", "solves"), [([0.5, -0.5, 0.1], 1), ([-0.5, 0.5, 0.1], 1), ([0.5, -0.5, 7], 2), ([3, -5, 7], 4)]
)
def test_a_step_takes_one_solution_and_one_more_for_each_wall_that_it_meets(gradient, solves, monkeypatch):
    solved, solve = [], newton._solved
    monkeypatch.setattr(newton, "_solved", lambda *system: solved.append(1) or solve(*system))
    low, high = np.array([0.0, -1, -1]), np.array([1.0, 0, 1])
    assert box_step(np.array(gradient, float), np.eye(3), low, high) == approx(np.clip(gradient, low, high))
    assert len(solved) == solves


def test_a_singular_curvature_gives_the_shortest_step():
    assert box_step(np.ones(2), np.ones((2, 2)), np.full(2, -9.0), np.full(2, 9.0)) == approx([0.5, 0.5])


SCALE = np.array([0.01, 3, 700])


@pytest.mark.parametrize("unit", [1, 1e-5])
def test_a_curvature_is_made_positive_with_the_least_change(unit):
    outer, axes = unit * np.outer(SCALE, SCALE), np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]

    def made(inner):
        return positive(inner * outer, SCALE, unit) / outer

    for values in ([1, 2, 3], [1, 0, 3], [5, -2, 0], [-1e-3, 0, -4e-3]):
        inner = axes * values @ axes.T
        assert made(inner) == approx(axes * np.abs(values) @ axes.T, abs=1e-10 * np.abs(values).max())
        assert np.linalg.eigvalsh(made(inner)).min() > 1e-13 * np.abs(values).max()
    # Each weight's ridge goes by its own curvature, so a faint one is not swamped by a strong one.
    assert np.diag(made(np.diag([1e9, 1e-9, 0]))) == approx([1e9, 1e-9, 1e-25], rel=1e-6, abs=0)
    assert np.diag(made(np.diag([-1e-9, 0, 0]))) == approx([1e-9, 1e-14, 1e-14], rel=1e-4, abs=0)
    swap = np.array([[0.0, 1, 0], [1, 0, 2], [0, 2, 1]])
    assert made(swap) == approx(sqrtm(swap @ swap).real, abs=1e-8)


def valley(x):
    return -rosen(x), -rosen_der(x), rosen_hess(x)


def test_a_measured_curvature_is_the_hessian_of_the_free_weights():
    hill, at = Hill(lambda x: (*valley(x)[:2], np.eye(3)), 3, scale=SCALE), np.array([0.5, 2, -1])
    found = measured(hill, hill(at / SCALE), np.array([True, True, False])).curvature / np.outer(SCALE, SCALE)
    assert found[:2, :2] == approx(rosen_hess(at)[:2, :2], rel=1e-3)
    assert (found[2].tolist(), found[0, 1]) == (approx([0, 0, 1]), found[1, 0])
    edge = Hill(lambda x: (0 if x[0] <= 0 else -INF, x, 7))
    assert measured(edge, edge(np.zeros(1)), np.ones(1, bool)).curvature == 7


@IN_ANY_UNITS
@pytest.mark.parametrize(
    ("function", "path"),
    [
        (bowl(3), [0, 3]),
        (bowl(-100), [0, -4, -16, -52, -100]),  # A step as good as its promise triples the trust region.
        (bowl(0.5, stated=0.01), [0, 4, 1, 0.25, 1]),  # One that loses is tried again at a quarter.
        (bowl(2.1, stated=0.01), [0, 4, 2, 4, 2.5]),  # One that gains under a tenth of it halves the region.
        (bowl(3, stated=0.01), [0, 4, 0, 3]),  # One in between leaves it as it is.
        (bowl(4.5, stated=0.01), [0, 4, 8, 5]),
        (bowl(5.5, stated=0.01), [0, 4, 16, 7]),
        (lambda x: bowl(3)(x) if x < 2.9 else (-INF, 0, 0), [0, 3, 0.75, 3]),
    ],
)
def test_the_trust_region(function, path, units):
    hill = Hill(function, **units)
    climb(hill, domain(), np.zeros(1), steps=len(path) - 1)
    assert hill.path == approx(path, abs=1e-6)


@IN_ANY_UNITS
@pytest.mark.parametrize(
    ("function", "options", "evaluations", "end", "converged"),
    [
        (bowl(0.05), {"gain": 2e-3, "settle": INF}, 1, 0.05, True),  # A short last step is taken on trust.
        (bowl(0.5), {"gain": 0.2, "settle": INF}, 1, 0, True),  # A long one is not.
        (bowl(0.5), {"gain": 0.1, "settle": INF}, 2, 0.5, True),
        (bowl(0.05), {"gain": 2e-3}, 2, 0.05, True),
        (bowl(5e-4, 1e-3), {}, 1, 5e-4, True),
        (bowl(5e-4, 1e-1), {}, 2, 5e-4, True),
        (bowl(3.9, 1e-12), {"settle": INF}, 1, 0, True),
        (bowl(50, 1e-12), {"settle": INF}, 3, 16, True),  # A gain that is small only for want of room is no peak.
        (bowl(50, 1e-21), {}, 1, 0, True),
        (bowl(50), {"steps": 1}, 2, 4, False),
        (bowl(4.04), {"steps": 1}, 2, 4, True),
        (bowl(4.05), {"steps": 1}, 2, 4, False),
        (bowl(4.05), {"steps": 1, "gain": 0.01}, 2, 4, True),
        (bowl(50), {"radius": 20}, 3, 50, True),
        (lambda x: (-INF, 1, 1), {}, 1, 0, False),
        (lambda x: (-abs(x), 1, 1), {}, 13, 0, False),  # The gradient lies, and the region shrinks to 4⁻¹².
    ],
)
def test_when_a_climb_ends(function, options, evaluations, end, converged, units):
    hill = Hill(function, **units)
    peak = climb(hill, domain(), np.zeros(1), **options)
    assert (len(hill.visited), peak.converged) == (evaluations, converged)
    assert peak.weights * hill.scale == approx([end], abs=1e-6)
    if converged and "steps" not in options:
        assert peak.value / hill.unit == approx(0, abs=1e-9)


@pytest.mark.parametrize(("enough", "end"), [(-1250, 0), (-1249, 4), (-600, 16)])
def test_a_climb_ends_as_soon_as_it_has_enough(enough, end):
    peak = climb(Hill(bowl(50)), domain(), np.zeros(1), enough=enough)
    assert (peak.weights[0], peak.converged) == (approx(end), True)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_climb_lands_exactly_on_a_bound(sign):
    """In doubles, 0.2 + (0.9 - 0.2) falls short of 0.9."""
    peak = climb(Hill(bowl(3 * sign)), domain(-0.9, 0.9), np.array([0.2 * sign]))
    assert peak.weights.tolist() == [0.9 * sign]


@IN_ANY_UNITS
def test_rosenbrocks_valley(units):
    hill = Hill(valley, 2, **units)
    peak = climb(hill, domain(width=2), np.array([-1.2, 1]) / hill.scale)
    assert (peak.weights * hill.scale, peak.converged) == (approx([1, 1], abs=1e-6), True)
    assert len(hill.visited) <= 40


def test_a_fixed_weights_curvature_does_not_disturb_the_others():
    hill = Hill(bowl(np.array([2, 0]), [[1, 3], [3, -5]]), 2)
    climb(hill, domain([-INF, 0], [INF, 0], 2), np.zeros(2))
    assert hill.path == approx([0, 0, 2, 0])


@pytest.mark.parametrize(
    ("stated", "path"),
    [(4, [0, 0.25, 1]), (0.8, [0, 1.25, 1]), (16, [0, 1 / 16, 1]), (25, [0, 0.04, 1 - 0.96**2, 1 - 0.96**3])],
)
def test_one_secant_corrects_an_information_matrix_unless_it_is_wildly_out(stated, path):
    hill = Hill(bowl(1, stated=stated), exact=False)
    assert climb(hill, domain(), np.zeros(1)).weights == approx([1])
    assert hill.path[:4] == approx(path)


def test_a_secant_that_is_far_too_steep_is_ignored():
    hill = Hill(bowl(0.6, stated=0.04), exact=False)
    climb(hill, domain(), np.zeros(1), steps=2, radius=1)
    assert hill.path == approx([0, 1, 0])
    hill = Hill(bowl(0.6, stated=0.06), exact=False)
    climb(hill, domain(), np.zeros(1), steps=2, radius=1)
    assert hill.path == approx([0, 1, 0.6])


def test_secants_are_combined_by_bfgs():
    """In its inverse form: (I - s yᵀ/y·s) H (I - y sᵀ/y·s) + s sᵀ/y·s. The last weight is fixed."""
    curvature, centre = random_curvature(np.random.default_rng(1), 4, 0.2), np.array([1, -1, 0.5, 0])
    hill = Hill(bowl(centre, curvature, np.eye(4)), 4, exact=False)
    climb(hill, domain([-INF] * 3 + [0], [INF] * 3 + [0], 4), np.zeros(4), steps=4)
    x, inverse = np.zeros(3), np.eye(3)
    for found in hill.visited[1:]:
        s = inverse @ curvature[:3, :3] @ (centre[:3] - x)
        y = curvature[:3, :3] @ s
        turn = np.eye(3) - np.outer(s, y) / (y @ s)
        x, inverse = x + s, turn @ inverse @ turn.T + np.outer(s, s) / (y @ s)
        assert found == approx([*x, 0], abs=1e-8)
    assert len(hill.visited) == 5


@pytest.mark.parametrize("sd", [INF, 2.0])
def test_a_crawl_is_cut_short_by_measuring_the_hessian(sd):
    hill = Hill(bowl(np.ones(2), np.eye(2), 1000 * np.eye(2)), 2, exact=False)
    peak = climb(hill, domain(width=2, prior=Prior(np.zeros(2), np.full(2, sd))), np.zeros(2))
    assert peak.weights == approx([1 / (1 + sd**-2)] * 2)
    # The start, five steps, three evaluations for the Hessian, and the step to the peak.
    assert len(hill.visited) == 10
    assert peak.last.curvature == approx(np.eye(2) * (1 + sd**-2), abs=1e-6)


@pytest.mark.parametrize(("width", "steps"), [(1, [5, 11, 17]), (4, [5, 13]), (7, [5, 14])])
def test_the_hessian_is_measured_less_often_where_it_costs_more(width, steps, monkeypatch):
    hill, seen = Hill(lambda x: (x.sum(), np.ones(width), np.eye(width)), width, exact=False), []
    monkeypatch.setattr(newton, "measured", lambda _, point, __: seen.append(point.weights[0]) or point)
    climb(hill, domain(width=width), np.zeros(width), steps=20)
    assert seen == approx(steps)


@IN_ANY_UNITS
@pytest.mark.parametrize(
    ("error", "slack", "stated", "end"),
    [(0.02, 0.03, 1, 0.1), (0.02, 0.01, 1, 0), (0.005, 0.004, 1, 0), (0.02, 0.03, 3, 0.1), (0.02, 0.03, 4, 0)],
)
def test_where_values_are_too_rough_to_compare_the_gradient_decides(error, slack, stated, end, units):
    """Every value but the first is too low by `error`. The gradient's word is taken if it halves the gain left."""

    def rough(x):
        value, *rest = bowl(0.1, stated=stated)(x)
        return value - error * (x[0] != 0), *rest

    hill = Hill(rough, slack=slack, **units)
    assert climb(hill, domain(), np.zeros(1)).weights * hill.scale == approx([end], abs=1e-3)


@pytest.mark.parametrize(("slope", "at_once"), [(1e-3, True), (2e-3, False)])
def test_a_tiny_gain_that_the_gradient_does_not_bear_out_ends_the_climb(slope, at_once):
    hill = Hill(lambda x: (0, slope, 1), slack=0.1)
    assert climb(hill, domain(), np.zeros(1)).converged
    assert (len(hill.visited) == 2) == at_once


class Shifting(Hill):
    """Each time it refocuses, it becomes the next of some functions."""

    def __init__(self, functions, **options):
        super().__init__(functions[0], **options)
        self.left, self.foci = list(functions), []

    def refocus(self, weights):
        self.foci.append(weights[0] * self.scale[0])
        if not self.left:
            return False
        self.function = self.left.pop(0)
        return True


def raised(function, by):
    return lambda x: (function(x)[0] + by, *function(x)[1:])


@IN_ANY_UNITS
@pytest.mark.parametrize(
    ("functions", "gain", "foci", "end", "converged"),
    [
        ([bowl(0.3)], 1e-9, [0, 0, 0.3], 0.3, True),  # A rough climb, and then a fine one.
        ([bowl(0.3)], 0.1, [0, 0], 0, True),
        ([bowl(0.6)], 0.5, [0, 0], 0, True),
        ([bowl(1), bowl(2)], 0.1, [0, 1, 2], 2, True),
        ([bowl(1), bowl(2), raised(bowl(3), 1)], 1e-9, [0, 1, 2, 3], 3, True),
        (
            [raised(bowl(k), -5 + k * 9e-4) for k in range(1, 9)],
            1e-9,
            [0, 1, 2],
            3,
            True,
        ),  # It drifts, and gains nothing.
        ([raised(bowl(k), -k * 2e-3) for k in range(1, 20)], 1e-9, range(13), 13, False),
    ],
)
def test_a_surface_is_refocused_until_its_peak_stays(functions, gain, foci, end, converged, units):
    hill = Shifting(functions, **units)
    peak = maximise(hill, domain(), np.zeros(1), gain=gain)
    assert (hill.foci, peak.converged) == (approx(list(foci), abs=1e-6), converged)
    assert peak.weights * hill.scale == approx([end], abs=1e-6)


def slope(x):
    """Each step along it is 1 long, and gains 1."""
    return x, 1, 1


@pytest.mark.parametrize(
    ("functions", "enough", "end"),
    [
        ([slope], 9.5, 10),
        ([slope], 104, 105),
        ([slope], 106, 30),  # After two spurts of 15, five more would reach only 105.
        ([lambda x: (x + 0.0, 1, 1) if x < 29.5 else (30, 1e-9, 1)], 40, 30),
        ([bowl(2)], 1, 2),
        ([bowl(2), raised(bowl(3), 2)], 1, 2),
        ([raised(bowl(2), 2), bowl(3), bowl(3)], 1, 3),  # What seemed enough is checked where it was found.
        ([lambda x: (-INF, 0, 0), bowl(2)], 1, 0),
    ],
)
def test_a_short_climb_gives_up_when_it_is_too_slow(functions, enough, end):
    assert reaches(Shifting(functions), domain(), np.zeros(1), enough=enough).weights == approx([end], abs=0.2)
