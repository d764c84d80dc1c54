"""Finds the pairs of contexts that differ in one or two constraints, and groups them by that change."""

from dataclasses import dataclass

import numpy as np

from hginterop.analysis.diagnose.contexts import Contexts, leading_sign
from hginterop.analysis.diagnose.hashing import join, random_keys
from hginterop.data.arrays import Bools, Ints

MOST_KEYS = 400_000
MOST_MATCHES = 60_000
"""Past either, the contexts with the fewest observations are left out of the search."""


@dataclass(frozen=True, eq=False)
class Links:
    """Pairs, as two sides each. Changes are numbered best supported first, and so are the pairs of each."""

    start: Ints
    end: Ints
    change: Ints
    repeated: int
    """How many changes have two pairs or more. They come first."""
    searched: int
    """How many of the contexts were searched."""


def _near(contexts: Contexts, count: int) -> tuple[Ints, Ints] | None:
    """Among the first `count` contexts, the sides that differ in at most two constraints; None if too many do.

    Two such sides become equal when those constraints are zeroed. So each side is filed under what is left when
    none, one or two of its own non-zero entries are zeroed, and only sides filed together are ever compared.
    """
    keys, steps = contexts.keys[: 2 * count], contexts.steps[: 2 * count]
    side, column = np.nonzero(steps)
    if (both := join(side, side, 2 * MOST_KEYS)) is None:
        return None
    i, j = (index[both[0] < both[1]] for index in both)
    part = steps[side, column].view(np.uint64) * random_keys(steps.shape[1], "constraints")[column]
    tag = random_keys(steps.shape[1], "zeroed")[column]
    less_one, less_two, everyone = keys[side] - part, keys[side[i]] - part[i] - part[j], np.arange(len(keys))
    # Each line is one way for the sets of zeroed constraints to number two at most between them.
    searches = [
        (less_one, side, keys, everyone),
        (less_two, side[i], keys, everyone),
        (less_one, side, less_one, side),
        (less_two + tag[i], side[i], less_one + tag, side),
        (less_two + tag[j], side[i], less_one + tag, side),
        (less_two + tag[i] + tag[j], side[i], less_two + tag[i] + tag[j], side[i]),
    ]
    found = []
    for left, left_sides, right, right_sides in searches:
        # A mirror image would only repeat each match, so one side of each context is enough on the left.
        stored = left_sides & 1 == 0
        if (match := join(left[stored], right, MOST_MATCHES + stored.sum())) is None:
            return None
        found.append([left_sides[stored][match[0]], right_sides[match[1]]])
    first, second = np.concatenate(found, axis=1)
    low, high = np.minimum(first, second), np.maximum(first, second)
    codes = np.unique(((low & ~1) * len(keys) + (high ^ (low & 1)))[~contexts.overlap(first, second)])
    return codes // len(keys), codes % len(keys)


def oriented(contexts: Contexts, start: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Of the four ways to state each pair, the one that reads as the rival gaining a violation.

    The change's first constraint goes up, and the differences move away from 0. Where they move neither away nor
    towards it, the first candidate is chosen as for a single context.
    """
    steps = contexts.steps
    forward = leading_sign(steps[end] - steps[start]) > 0
    start, end = np.where(forward, start, end), np.where(forward, end, start)
    middle = steps[start] + steps[end]
    outward = (np.sign(middle) * np.sign(steps[end] - steps[start])).sum(axis=1)
    mirror = np.where(outward == 0, leading_sign(middle) > 0, outward < 0)
    return np.where(mirror, end ^ 1, start), np.where(mirror, start ^ 1, end)


def find_links(contexts: Contexts) -> Links:
    count = len(contexts)
    while (near := _near(contexts, count) if count else (np.arange(0), np.arange(0))) is None:
        count = count * 2 // 3
    start, end = near
    keys = contexts.keys[end] - contexts.keys[start]
    _, change, sizes = np.unique(np.minimum(keys, -keys), return_inverse=True, return_counts=True)
    support = 1 / (1 / contexts.support[start >> 1] + 1 / contexts.support[end >> 1])
    # Uniformity takes two pairs to test, so a change is as well supported as its pairs other than the best.
    best = np.zeros(len(sizes))
    np.maximum.at(best, change, support)
    rank = np.argsort(np.lexsort((best - np.bincount(change, support), sizes < 2)))
    order = np.lexsort((-support, rank[change]))
    return Links(start[order], end[order], rank[change][order], int(np.count_nonzero(sizes > 1)), count)


def independent(contexts: Contexts, start: Ints, end: Ints) -> Bools:
    """Pairs, taken in order, among whose contexts no observation counts twice."""
    if not len(contexts.overlaps):
        return np.ones(len(start), dtype=bool)
    taken: set[int] = set()
    blocked: set[int] = set()
    chosen = []
    for pair in zip((start >> 1).tolist(), (end >> 1).tolist(), strict=True):
        chosen.append(blocked.isdisjoint(pair))
        if not chosen[-1]:
            continue
        for context in pair:
            if context not in taken:
                taken.add(context)
                blocked.update(contexts.overlapping[context])
    return np.array(chosen, dtype=bool)
