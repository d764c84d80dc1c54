"""Finding what belongs together in arrays: equal rows, and linked nodes."""

import numpy as np
from numpy.typing import NDArray

from hginterop.data.arrays import Bools, Floats, Ints


def row_keys(rows: Floats) -> Floats:
    """A number for each row, to sort by. Equal rows have the very same key, and others seldom do.

    Sorting the rows themselves, as np.unique(axis=0) does, is many times slower. A matrix product would be quicker
    still, but may round two equal rows differently.
    """
    keys: Floats = np.einsum("rk,k->r", rows, np.sqrt(np.arange(rows.shape[1]) + np.pi))
    return keys


def row_bytes(rows: Floats) -> NDArray[np.void]:
    """Each row of numbers near 1 as one value, for where a chance match of keys would give a wrong answer.

    Rows that differ only by rounding get the same bytes. Adding 0 turns -0 into 0.
    """
    return np.ascontiguousarray(np.round(rows, 12) + 0.0).view(f"V{8 * rows.shape[1]}").ravel()


def distinct_rows(rows: Floats) -> Floats:
    """Each row once, but for rounding, in an order that does not depend on the one given."""
    if not rows.size:
        return rows[:1]
    return rows[np.unique(row_bytes(rows), return_index=True)[1]]


def components(count: int, first: Ints, second: Ints) -> Ints:
    """For each of `count` nodes, the lowest node that the edges (first[i], second[i]) link it to.

    Each round hooks the higher root of every edge to the lower, and then shortens the paths. SciPy has this, but
    importing scipy.sparse for it made `diagnose` on a small file 16% slower (1.16 s against 1.00 s).
    """
    roots = np.arange(count)
    while (roots[first] != roots[second]).any():
        ends = roots[first], roots[second]
        np.minimum.at(roots, np.maximum(*ends), np.minimum(*ends))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return roots


def linked_groups(adjacent: Bools) -> Bools:
    """Groups × nodes: the members of each component of a square adjacency matrix, in order of their lowest nodes."""
    first, second = np.nonzero(adjacent)
    roots = components(len(adjacent), first, second)
    groups: Bools = np.unique(roots)[:, None] == roots
    return groups
