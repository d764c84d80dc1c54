"""Finds squares of contexts on which every constraint ignores either the row or the column."""

from itertools import combinations

import numpy as np

from hginterop.analysis.diagnose.contexts import Contexts
from hginterop.analysis.diagnose.pairing import Links, oriented
from hginterop.data.arrays import Bools, Ints
from hginterop.data.grouping import components

WIDE_SEARCH = 48
"""Among this many contexts, an edge of a square may change any number of constraints."""
MOST_NEIGHBOURS = 96
MOST_CORNERS = 300


def _edges(contexts: Contexts, links: Links, rank: Ints) -> tuple[Ints, Ints]:
    """Edges from a context as stored to a side of a better supported one, sorted by the ranks of the two.

    A wide edge counts only where no chain of pairs links its ends: else it is the diagonal of simpler squares.
    """
    start, end = np.concatenate([links.start, links.start ^ 1]), np.concatenate([links.end, links.end ^ 1])
    linked = components(2 * len(contexts), start, end)
    best = 2 * np.argsort(rank)[:WIDE_SEARCH]
    wide = np.meshgrid(best, np.concatenate([best, best + 1]))
    apart = (linked[wide[0]] != linked[wide[1]]) & ~contexts.overlap(*wide)
    start, end = np.concatenate([start, end, wide[0][apart]]), np.concatenate([end, start, wide[1][apart]])
    kept = np.flatnonzero((start & 1 == 0) & (rank[end >> 1] < rank[start >> 1]))
    kept = kept[np.lexsort((end[kept], rank[end[kept] >> 1], rank[start[kept] >> 1]))]
    return start[kept], end[kept]


def find_squares(contexts: Contexts, links: Links, most: int) -> Ints:
    """Squares × 4 sides, row by row, ordered by the support of their weakest corner.

    The corners are x, x + a, x + b and x + a + b, where no constraint is in both a and b. Each context in turn is
    tried as the weakest: two of its edges give three corners, and the fourth is looked up by its hash.
    """
    keys, steps = contexts.keys, contexts.steps
    rank = np.argsort(np.argsort(-contexts.support, kind="stable"))
    start, end = _edges(contexts, links, rank)
    by_key, found = np.argsort(keys), [np.empty((0, 4), dtype=np.intp)]
    sorted_keys, bounds = keys[by_key], np.flatnonzero(np.diff(start, prepend=-1, append=-1))
    for at in np.flatnonzero(np.diff(bounds) > 1)[:MOST_CORNERS]:
        corner, around = start[bounds[at]], end[bounds[at] : bounds[at + 1]][:MOST_NEIGHBOURS]
        changed = (steps[around] != steps[corner]).astype(np.float32)
        across, down = (around[index] for index in np.nonzero(np.triu(changed @ changed.T == 0)))
        wanted = keys[across] + keys[down] - keys[corner]
        far = by_key[np.searchsorted(sorted_keys, wanted) % len(keys)]
        squares = np.column_stack([np.full(len(far), corner), across, down, far])
        squares = squares[(keys[far] == wanted) & (rank[far >> 1] < rank[corner >> 1])]
        if len(squares):
            i, j = np.transpose(list(combinations(range(4), 2)))
            found.append(squares[~contexts.overlap(squares[:, i], squares[:, j]).any(axis=1)])
            if sum(map(len, found)) >= most:
                break
    return _upright(contexts, np.concatenate(found)[:most])


def _upright(contexts: Contexts, squares: Ints) -> Ints:
    """Each square with the simpler change along its rows, and both changes stated as those of pairs are."""
    steps, keys = contexts.steps, contexts.keys

    def width(corner: int) -> Ints:
        changed = steps[squares[:, corner]] != steps[squares[:, 0]]
        return changed.sum(axis=1) * steps.shape[1] + changed.argmax(axis=1)  # type: ignore[no-any-return]

    def rearranged(where: Bools, corners: list[int]) -> Ints:
        return np.where(where[:, None], squares[:, corners], squares)

    squares = rearranged(width(1) > width(2), [0, 2, 1, 3])
    start, end = oriented(contexts, squares[:, 0], squares[:, 1])
    squares = squares ^ ((start != squares[:, 0]) & (start != squares[:, 1]))[:, None]
    squares = rearranged(start != squares[:, 0], [1, 0, 3, 2])
    start, end = oriented(contexts, squares[:, 0], squares[:, 2])
    return rearranged(keys[end] - keys[start] != keys[squares[:, 2]] - keys[squares[:, 0]], [2, 3, 0, 1])
