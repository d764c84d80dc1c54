"""Exact, additive keys for violations.

A diagnosis looks up sums and differences of rows, such as the fourth corner of a square. The keys of `data.grouping`
can't serve, since rounding keeps theirs from adding up.
"""

import hashlib

import numpy as np
from numpy.typing import NDArray

from hginterop.data.arrays import Floats, Ints

Keys = NDArray[np.uint64]
Steps = NDArray[np.int64]


def whole_steps(violations: Floats) -> Steps:
    """Violations as whole numbers of a small unit for each constraint, so that 0.3 - 0.2 is exactly 0.1.

    Halves, thirds and so on to sixteenths are exact, since 720720 is a multiple of 1 to 16.
    """
    if np.abs(violations).max() < 2**40 and ((steps := violations.astype(np.int64)) == violations).all():
        return steps
    largest = np.maximum(np.abs(violations).max(axis=0), 1e-290)
    scaled: Floats = np.rint(violations * 720720 * 10 ** (6 - np.ceil(np.log10(largest))))
    return scaled.astype(np.int64)


def random_keys(count: int, seed: str) -> Keys:
    """Odd 64-bit numbers, the same in every run and release."""
    return np.asarray(np.frombuffer(hashlib.shake_128(seed.encode()).digest(8 * count), "<u8") | np.uint64(1))


def linear_hash(steps: Steps) -> Keys:
    """A key for each row, such that the key of a sum or difference of rows is that of their keys, modulo 2⁶⁴."""
    return steps.view(np.uint64) @ random_keys(steps.shape[1], "constraints")


def scrambled(keys: Keys) -> Keys:
    """Keys with their linearity destroyed, so that a sum of them stands for a set."""
    for multiplier in random_keys(2, "scrambling"):
        keys = (keys ^ (keys >> np.uint64(31))) * multiplier
    return keys ^ (keys >> np.uint64(31))


def join(left: Keys | Ints, right: Keys | Ints, most: float = np.inf) -> tuple[Ints, Ints] | None:
    """Every (i, j) with left[i] = right[j], or None if there are more than `most`."""
    order = np.argsort(right)
    low, high = np.searchsorted(right[order], left, "left"), np.searchsorted(right[order], left, "right")
    counts = high - low
    if counts.sum() > most:
        return None
    places = np.arange(counts.sum()) + np.repeat(high - np.cumsum(counts), counts)
    return np.repeat(np.arange(len(left)), counts), order[places]
