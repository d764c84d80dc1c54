"""Linear algebra on cones and polyhedra. Each linear program here is solved exactly, by an active-set method for
non-negative least squares (Lawson and Hanson, Solving Least Squares Problems, chapter 23)."""

from dataclasses import dataclass

import numpy as np

from hginterop.data.arrays import Bools, Floats
from hginterop.data.grouping import distinct_rows, linked_groups

ZERO = 1e-9
"""Among vectors of length 1, anything shorter is rounding error."""
_SHORT = 1e-6
"""A slope that is too large to be rounding error."""


def unit_rows(rows: Floats) -> Floats:
    """Each row at length 1, or 0 if it is only rounding error."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(np.divide(rows, lengths, out=np.zeros_like(rows), where=lengths > 1e-13))


def null_space(rows: Floats) -> Floats:
    """Orthonormal columns that span the directions on which every row, of length about 1, is 0."""
    if not rows.size:
        return np.eye(rows.shape[1])
    _, sizes, vectors = np.linalg.svd(np.linalg.qr(rows, mode="r") if len(rows) > rows.shape[1] else rows)
    basis: Floats = vectors[int((sizes > ZERO).sum()) :].T
    return basis


def within(rows: Floats, basis: Floats) -> Floats:
    """Rows of length about 1 in the coordinates of a subspace, and at length 1 again; 0 if they vanish there."""
    projected = rows @ basis
    projected[np.linalg.norm(projected, axis=1) < ZERO] = 0
    return unit_rows(projected)


def _combination(columns: Floats) -> tuple[Floats, Floats]:
    """The non-negative combination of the columns nearest to (0, ..., 0, 1): its coefficients and its residual."""
    from scipy.optimize import lsq_linear, nnls

    target = np.zeros(len(columns))
    target[-1] = 1
    shares = nnls(columns, target, maxiter=100 * len(columns) + 10 * columns.shape[1])[0]
    # Among many dependent columns, nnls can stop short without a word. At the optimum, no share gains by moving.
    slopes = columns.T @ (columns @ shares - target) / np.maximum(np.linalg.norm(columns, axis=0), 1)
    if np.abs(np.minimum(slopes, shares)).max(initial=0.0) > _SHORT:
        shares = np.maximum(lsq_linear(columns, target, (0, np.inf), method="bvls", tol=1e-14).x, 0)
    return shares, columns @ shares - target


def strictly_inside(strict: Floats, weak: Floats) -> tuple[Floats | None, Floats]:
    """A direction r with strict·r > 0 and weak·r ≥ 0, or None, with the coefficients that prove there is none.

    By Motzkin's theorem there is none just when a non-negative combination of the rows, using some strict one, is 0.
    """
    if not len(strict):
        return np.zeros(strict.shape[1]), np.zeros(len(weak))
    marks = np.concatenate([np.ones(len(strict)), np.zeros(len(weak))])
    shares, residual = _combination(np.vstack([np.vstack([strict, weak]).T, marks]))
    length = float(np.linalg.norm(residual[:-1]))
    found = length > ZERO and (strict @ residual[:-1]).min() > 0
    return (residual[:-1] / length if found else None), shares


@dataclass(frozen=True, eq=False)
class Cone:
    """The directions r with equal·r = 0 and rows·r ≥ 0."""

    basis: Floats
    """Orthonormal columns that span it."""
    strict: Bools
    """The rows that are above 0 somewhere in it. The others are 0 throughout."""
    inside: Floats
    """A direction at which all of those rows are above 0 at once."""

    @classmethod
    def of(cls, equal: Floats, rows: Floats) -> "Cone":
        """Rows in a combination that sums to 0 must each be 0. That lowers the dimension, so the search is short."""
        basis, rows = null_space(unit_rows(equal)), unit_rows(rows)
        while True:
            projected = within(rows, basis)
            strict = np.asarray(projected.any(axis=1))
            open_rows = distinct_rows(projected[strict])
            inside, shares = strictly_inside(open_rows, open_rows[:0])
            if inside is not None:
                return cls(basis, strict, basis @ inside)
            basis = basis @ null_space(open_rows[shares > ZERO * shares.max()])


def shortest(rows: Floats, least: Floats) -> Floats | None:
    """The shortest z with rows·z ≥ least, or None if there is none. The rows have length 1."""
    size = float(least.max(initial=0.0))
    if size <= 0:
        return np.zeros(rows.shape[1])
    shares, residual = _combination(np.vstack([rows.T, np.maximum(least / size, -1e9)]))
    if np.linalg.norm(residual) < ZERO:
        return None
    # The rows that bind give z again, without the cancellation that the residual suffers when z is long.
    binding = shares > ZERO * shares.max()
    found: Floats = np.asarray(np.linalg.lstsq(rows[binding], least[binding], rcond=ZERO)[0])
    return found if (rows @ found >= least - 1e-7 * (size + np.abs(found).max())).all() else None


def linked(basis: Floats, noise: float = 1e-7) -> list[list[int]]:
    """The smallest groups of coordinates that move independently of each other in a subspace."""
    groups = linked_groups(np.abs(basis @ basis.T) > noise)
    return [np.flatnonzero(group).tolist() for group in groups if basis[group].any()]
