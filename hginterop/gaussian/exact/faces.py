"""The faces of convex hulls, from facets down to vertices, with the walls of their normal cones."""

from dataclasses import dataclass
from functools import cache
from typing import TypeVar, cast

import numpy as np

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.gaussian.precision import Reals

Array = TypeVar("Array", bound=Reals)
_INSIDE = 1e-11
"""A margin between unit vectors that is more than rounding."""


@dataclass(frozen=True, eq=False)
class Level:
    """The faces of one dimension. A face has a wall for each parent: each face that has it and one more vertex.

    Faces come in falling order of their number of walls, and walls in runs: all first walls, all second walls, and
    so on. So a sum over each face's walls is a few additions of slices.
    """

    sets: Ints
    """The set of points that each face belongs to."""
    face: Ints
    parent: Ints
    runs: list[int]

    def fold(self, combine: np.ufunc, values: Array) -> Array:
        """Combine the values of each face's walls. The values are overwritten."""
        start = len(self.sets)
        for run in self.runs[1:]:
            combine(values[:run], values[start : start + run], out=values[:run])
            start += run
        return cast(Array, values[: len(self.sets)])

    def among(self, chosen: Bools, parents: Ints) -> tuple["Level", Ints, Ints]:
        """The level for some sets, with the faces and walls that it keeps. `parents` are those kept above."""
        kept = chosen[self.sets]
        places, faces, walls = np.cumsum(kept), np.flatnonzero(kept), np.flatnonzero(kept[self.face])
        renumbered = np.zeros(parents[-1] + 1, np.intp)
        renumbered[parents] = np.arange(len(parents))
        runs = [run for run in places[np.array(self.runs) - 1].tolist() if run]
        sets = (np.cumsum(chosen) - 1)[self.sets[faces]]
        return Level(sets, places[self.face[walls]] - 1, renumbered[self.parent[walls]], runs), faces, walls


@dataclass(frozen=True, eq=False)
class Lattice:
    levels: list[Level]
    """From the facets, whose one parent is the whole hull, down to the vertices."""
    normals: list[Floats]
    """For each level, walls × dimensions: unit vectors that point into the face's cone."""
    points: Ints
    """The point that each face of the last level is."""
    true: Bools
    """False for a point that lies within a face of its hull, and so has no cone."""
    closed: Bools
    """For each point, whether its set's facets were found, and meet in pairs as they must."""


@cache
def _others(size: int) -> Ints:
    return np.nonzero(~np.eye(size, dtype=bool))[1].reshape(size, size - 1)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt(np.einsum("...k,...k->...", vectors, vectors))[..., None])


def _dual(bases: Floats) -> Floats:
    """The transposed inverse of each matrix. For the smallest, cofactors are several times faster than LAPACK."""
    if (size := bases.shape[1]) > 3:
        return np.asarray(np.linalg.inv(bases).mT)
    if size == 3:
        cofactors = np.cross(bases[:, [1, 2, 0]], bases[:, [2, 0, 1]])
    elif size == 2:
        cofactors = bases[:, ::-1, ::-1] * [[1, -1], [-1, 1]]
    else:
        cofactors = np.ones(bases.shape)
    return np.asarray(cofactors / np.einsum("fk,fk->f", cofactors[:, 0], bases[:, 0])[:, None, None])


def _keys(points: Ints) -> Ints:
    """Well-mixed 64-bit numbers, so that the sum over a face's vertices names the face."""
    keys = points.astype(np.uint64) + 1
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        keys *= np.uint64(factor)
        keys ^= keys >> 31
    return keys.view(np.int64)


def lattice(points: Floats, sets: Ints, facets: Ints, finite: Bools) -> Lattice:
    """`points` is points × rank, about a point inside each set, and `sets` gives their sets. The rest of `finite` are
    rays.

    A face carries the gradients of its barycentric coordinates. Minus the gradient of a vertex is the normal of the
    wall that dropping it opens, and projecting that normal out gives the gradients of the smaller face.
    """
    members, keys = facets, _keys(np.arange(len(points)))
    gradients = _dual(points.take(facets, axis=0))
    normal = outward = _unit(np.einsum("fvk,fv->fk", gradients, finite[facets].astype(float)))
    levels = [Level(sets[facets[:, 0]], np.arange(len(facets)), np.zeros(len(facets), np.intp), [len(facets)])]
    normals = [normal]
    for size in range(facets.shape[1], 1, -1):
        gradients = gradients - np.einsum("fvk,fk->fv", gradients, normal)[..., None] * normal[:, None]
        own = keys[members]
        smaller = (own.sum(axis=1, keepdims=True) - own).ravel()
        if finite.all():
            walls, face, runs = _in_runs(smaller)
        else:
            # Rays alone make no face.
            real = np.flatnonzero(finite[members].sum(axis=1, keepdims=True) > finite[members])
            walls, face, runs = _in_runs(smaller[real])
            walls = real[walls]
        parent, flat = walls // size, gradients.reshape(-1, points.shape[1])
        normals.append(-_unit(flat.take(walls, axis=0)))
        kept = size * parent[: runs[0], None] + _others(size)[walls[: runs[0]] % size]
        members, gradients, normal = members.take(kept), flat.take(kept, axis=0), normals[-1][: runs[0]]
        levels.append(Level(sets[members[:, 0]], face, parent, runs))
    # The sum of the normals of a true vertex's facets lies strictly inside its cone.
    rows = facets.ravel()
    inside = np.stack([np.bincount(rows, np.repeat(part, facets.shape[1]), len(points)) for part in outward.T], axis=1)
    margins = np.einsum("wk,wk->w", inside[members[levels[-1].face, 0]], normals[-1])
    closed = np.bincount(levels[0].sets, minlength=sets[-1] + 1) > 0
    if len(levels) > 1:
        ridges = levels[1]
        closed[ridges.sets[np.bincount(ridges.face) != 2]] = False
    true = levels[-1].fold(np.minimum, margins) > _INSIDE
    return Lattice(levels, normals, points=members[:, 0], true=true, closed=closed[sets])


def _in_runs(keys: Ints) -> tuple[Ints, Ints, list[int]]:
    """Given the key of each wall's face: the walls in the order that `Level` keeps, their faces, and the runs."""
    order = np.argsort(keys)
    ordered = keys[order]
    starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
    degrees = np.diff(starts, append=len(keys))
    starts = starts[np.argsort((degrees.max() - degrees).astype(np.min_scalar_type(degrees.max())), kind="stable")]
    runs = np.cumsum(np.bincount(degrees)[::-1])[-2::-1].tolist()
    walls = order[np.concatenate([starts[:run] + slot for slot, run in enumerate(runs)])]
    return walls, np.concatenate([np.arange(run) for run in runs]), runs
