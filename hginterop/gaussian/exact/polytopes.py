"""Exactly, the chance that each point of a set is the highest in a normally distributed direction."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.gaussian.exact.faces import Lattice, lattice
from hginterop.gaussian.exact.hull import facets, frames, generic

FINE = 5e-10
"""The accuracy for small sets and for flat ones."""
_SMALL = 200
_WALLS_AT_ONCE = 40_000
_CELLS_AT_ONCE = 2**18


def walls(size: int, rank: int) -> float:
    """Roughly how many walls a hull's faces have, which is the work of integrating them. Exact for a simplex."""
    power = rank / 3.7
    # In few dimensions, most of many points lie inside the hull.
    extra = (min(size, 80) if rank < 6 else size) - rank - 1
    return np.inf if rank > 40 else float((rank + 1) * 2**rank * (1 + extra / power) ** power)


def merged(points: Floats, offsets: Ints) -> tuple[Floats, Ints, Ints]:
    """Sets of points with each point once, their offsets, and each given point's place among them.

    Points that differ only by rounding, as 0.1 + 0.2 and 0.3 do, are one point.
    """
    sets = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    mix = generic(points.shape[1])
    keys, sizes = points @ mix, np.maximum.reduceat(np.abs(points) @ mix, offsets[:-1])
    order = np.argsort(keys)
    order = order[np.argsort(sets[order].astype(np.min_scalar_type(len(offsets))), kind="stable")]
    new = np.diff(keys[order], prepend=0) > 1e-14 * sizes[sets]
    new[offsets[:-1]] = True
    close = np.flatnonzero(~new)
    new[close] = np.abs(points[order[close]] - points[order[close - 1]]).max(axis=1) > 1e-14 * sizes[sets[close]]
    counts, places = np.cumsum(new), np.empty(len(order), np.intp)
    places[order] = counts - 1
    return points.take(order[new], axis=0), np.append(0, counts[offsets[1:] - 1]), places


@dataclass(frozen=True, eq=False)
class Polytopes:
    """Sets of one rank, ready for `Cones` with the means `axes @ direction`."""

    lattice: Lattice
    axes: Floats
    """Sets × rank × dimensions."""
    rows: Ints
    """All their points, by their place among those given."""
    fine: bool

    @property
    def vertex_rows(self) -> Ints:
        return self.rows[self.lattice.points]

    @property
    def sound_rows(self) -> Ints:
        """The points of the sets whose hulls were found."""
        return self.rows[self.lattice.closed]


_Piece = tuple[Ints, Floats, Floats]


def polytopes(points: Floats, offsets: Ints, most_walls: float) -> Iterator[Polytopes]:
    """The sets of two or more distinct points that are within the limit, in portions that fit the cache."""
    sizes = np.diff(offsets)
    waiting: dict[tuple[int, bool], list[_Piece]] = {}
    work: dict[tuple[int, bool], float] = {}
    for size in (np.flatnonzero(np.bincount(sizes)[2:]) + 2).tolist():
        all_rows = offsets[:-1][sizes == size, None] + np.arange(size)
        step = 1 + _CELLS_AT_ONCE // (size * points.shape[1])
        for rows in (all_rows[start : start + step] for start in range(0, len(all_rows), step)):
            coordinates, axes, ranks = frames(points.take(rows, axis=0))
            for rank in np.flatnonzero(np.bincount(ranks)).tolist():
                if not rank or (each := walls(size, rank)) > most_walls:
                    continue
                key, chosen = (rank, rank <= 2 or each <= _SMALL), np.flatnonzero(ranks == rank)
                count = 1 + int(_WALLS_AT_ONCE / each)
                for some in (chosen[start : start + count] for start in range(0, len(chosen), count)):
                    waiting.setdefault(key, []).append((rows[some], coordinates[some, :, :rank], axes[some, :rank]))
                    work[key] = work.get(key, 0) + each * len(some)
                    if work[key] >= _WALLS_AT_ONCE:
                        work[key] = 0
                        yield from _assembled(waiting.pop(key), key[1])
    for (_, fine), pieces in waiting.items():
        yield from _assembled(pieces, fine)


def _assembled(pieces: list[_Piece], fine: bool) -> Iterator[Polytopes]:
    rows, coordinates, axes = zip(*pieces, strict=True)
    return _joined(rows, coordinates, axes, [facets(part, 1e-11 if fine else 1e-8) for part in coordinates], fine)


def _joined(
    rows: Sequence[Ints], coordinates: Sequence[Floats], axes: Sequence[Floats], simplices: Sequence[Ints], fine: bool
) -> Iterator[Polytopes]:
    starts, all_rows = np.cumsum([0, *(part.size for part in rows)]), np.concatenate([part.ravel() for part in rows])
    if len(joined := np.concatenate([part + start for part, start in zip(simplices, starts, strict=False)])):
        sizes = np.concatenate([np.full(*part.shape) for part in rows])
        points = np.concatenate([part.reshape(-1, part.shape[2]) for part in coordinates])
        faces = lattice(points, np.repeat(np.arange(len(sizes)), sizes), joined, all_rows >= 0)
        yield Polytopes(faces, np.concatenate(axes), all_rows, fine)


def winners(parts: list[Polytopes], offsets: Ints) -> tuple[Bools, Bools]:
    """The points that the parts settle, or that are alone in their sets; and those of them that are vertices."""
    settled = np.repeat(np.diff(offsets) == 1, np.diff(offsets))
    possible = settled.copy()
    for part in parts:
        settled[part.sound_rows], possible[part.vertex_rows] = True, part.lattice.true
    return settled, possible


def polyhedra(pieces: Iterable[tuple[Any, ...]]) -> Iterator[Polytopes]:
    """Hulls of costs, drawn out along every axis. A piece has the rows, costs and axes of many sets of one shape.

    The rays have the row -1. A projective map brings them in to finite points, whose hull has the same faces.
    """
    by_rank: dict[int, list[tuple[Ints, Floats, Floats, Ints]]] = {}
    for rows, costs, axes in pieces:
        count, size, rank = costs.shape
        costs = costs - costs.min(axis=1, keepdims=True)
        rays = np.broadcast_to(np.eye(rank), (count, rank, rank))
        scaled = costs / costs.max(axis=1, keepdims=True)
        shape = np.hstack([scaled / (1 + scaled.sum(axis=2, keepdims=True)), rays])
        simplices = facets(shape - shape.mean(axis=1, keepdims=True), 1e-8)
        simplices = simplices[np.asarray((simplices % (size + rank) < size).any(axis=1))]
        points = np.hstack([2 * costs.max(axis=1, keepdims=True) - costs, -rays])
        by_rank.setdefault(rank, []).append((np.hstack([rows, np.full((count, rank), -1)]), points, axes, simplices))
    for same in by_rank.values():
        all_rows, all_points, all_axes, all_simplices = zip(*same, strict=True)
        yield from _joined(all_rows, all_points, all_axes, all_simplices, fine=False)
