"""The linear algebra behind separation and the shortest weights, against scipy's general solvers."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import linalg
from scipy.optimize import linprog, minimize

from hginterop.analysis.fit import cones
from hginterop.analysis.fit.bounds import Domain, Prior
from hginterop.analysis.fit.optimum import smallest


@pytest.fixture(params=["sound", "stopping short"])
def solver(request, monkeypatch):
    """scipy's nnls can stop short of its optimum without a word."""
    if request.param == "stopping short":
        monkeypatch.setattr("scipy.optimize.nnls", lambda columns, *_, **__: (np.full(columns.shape[1], 0.01), 1.0))


def normalised(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_rows_of_any_length_are_normalised_but_rounding_error_is_not():
    rows = np.array([[3e-11, 4e-11], [-30, 40], [1e-16, 0], [0, 0]])
    assert cones.unit_rows(rows) == approx(np.array([[0.6, 0.8], [-0.6, 0.8], [0, 0], [0, 0]]))
    plane = np.array([[1.0], [0.0]])
    assert cones.within(np.array([[1e-7, 1], [1e-11, 1], [-0.5, 0.5]]), plane).tolist() == [[1], [0], [-1]]


@pytest.mark.parametrize("shape", [(0, 3), (1, 3), (2, 3), (3, 3), (9, 3), (2, 1)])
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_a_null_space(shape, rank):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(shape[0], rank)) @ rng.normal(size=(rank, shape[1]))
    found, expected = cones.null_space(rows), linalg.null_space(rows) if len(rows) else np.eye(3)
    assert found @ found.T == approx(expected @ expected.T, abs=1e-9)


@pytest.mark.usefixtures("solver")
def test_a_cones_strict_rows_and_span():
    rng = np.random.default_rng(0)
    for _ in range(12):
        equal, rows = (rng.choice([-1.0, 0, 0, 1, 2], (count, 4)) for count in (rng.integers(2), rng.integers(1, 7)))
        rows = np.vstack([rows, -rows[:2].sum(axis=0) * rng.integers(2)])
        cone = cones.Cone.of(equal, rows)
        walls = np.vstack([-rows, equal, -equal])
        strict = np.array([linprog(-row, walls, np.zeros(len(walls)), bounds=(-1, 1)).fun < -1e-7 for row in rows])
        span = linalg.null_space(np.vstack([equal, rows[~strict], np.zeros(4)]))
        assert cone.strict.tolist() == strict.tolist() == (rows @ cone.inside > 1e-9).tolist()
        assert cone.basis @ cone.basis.T == approx(span @ span.T, abs=1e-8)


@pytest.mark.usefixtures("solver")
def test_a_direction_inside_or_a_proof_that_there_is_none():
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range(20):
        strict, weak = (normalised(rng.normal(size=(count, 3))) for count in (2, 4))
        direction, shares = cones.strictly_inside(strict, weak)
        rows = np.vstack([strict, weak])
        outcomes.add(exists := linprog(np.zeros(3), -rows, [-1, -1, 0, 0, 0, 0], bounds=(None, None)).success)
        if exists:
            assert np.linalg.norm(direction) == approx(1)
            assert (strict @ direction).min() > 0 and (weak @ direction).min() > -1e-9
        else:
            assert (direction, shares @ rows, shares[:2].sum()) == (None, approx(np.zeros(3), abs=1e-9), approx(1))
    assert outcomes == {True, False}
    direction, shares = cones.strictly_inside(strict[:0], weak)
    assert (direction.tolist(), shares.tolist()) == ([0] * 3, [0] * 4)


@pytest.mark.usefixtures("solver")
@pytest.mark.parametrize("size", [1, 1e-8, 1e8])
def test_the_shortest_vector_that_clears_some_hurdles(size):
    rng, outcomes = np.random.default_rng(1), set()
    for _ in range(12):
        rows, least = normalised(rng.normal(size=(6, 3))), rng.normal(size=6)
        found, feasible = cones.shortest(rows, size * least), linprog(np.zeros(3), -rows, -least, bounds=(None, None))
        outcomes.add(feasible.success)
        if feasible.success:
            hurdles = {"type": "ineq", "fun": lambda z, rows=rows, least=least: rows @ z - least}
            best = minimize(lambda z: z @ z, feasible.x, jac=lambda z: 2 * z, constraints=hurdles, tol=1e-12)
            assert found / size == approx(best.x, abs=1e-5)
        else:
            assert found is None
    assert outcomes == {True, False}
    assert cones.shortest(rows, -np.abs(least)).tolist() == [0] * 3


def test_hurdles_that_nearly_conflict_need_a_long_vector():
    rows = normalised(np.array([[1, 1e-4], [-1, 1e-4]]))
    assert cones.shortest(rows, np.ones(2)) == approx([0, 1e4], abs=1e-3)


@pytest.mark.parametrize(
    ("rows", "least", "expected"),
    [
        ([], [], [0.5, 0.5, 0]),
        ([[200, 0, 0]], [150], [0.75, 0.25, 0]),
        ([[1e-12, 0, 0]], [0.75e-12], [0.75, 0.25, 0]),
        ([[0, 1, 0]], [1], [0, 1, 0]),
        ([[0, 1, 0]], [1 - 1e-9], [1e-9, 1 - 1e-9, 0]),
        ([[3, 3, 0]], [3], [0.5, 0.5, 0]),
        ([[0, 1, 0]], [1.5], None),
    ],
)
def test_the_smallest_equally_good_weights(rows, least, expected):
    flat = np.array([[0.5**0.5, 0], [-(0.5**0.5), 0], [0, 1]])
    domain = Domain(np.array([0, 0, -math.inf]), np.full(3, math.inf), Prior.none(3))
    found = smallest(np.array([0.3, 0.7, 5]), flat, domain, np.reshape(rows, (-1, 3)), np.array(least, float))
    assert found is None if expected is None else found == approx(expected, rel=1e-5, abs=0)


def test_coordinates_that_move_together_are_grouped_however_long_the_chain():
    steps = np.zeros((9, 4))
    steps[[0, 5, 7], 0], steps[[2, 3], 1], steps[8, 2], steps[[5, 6], 3] = 1, [1, -1e-3], 1, [1, -1]
    assert cones.linked(linalg.orth(steps).round(14)) == [[0, 5, 6, 7], [2, 3], [8]]
