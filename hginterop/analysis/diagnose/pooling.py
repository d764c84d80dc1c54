"""Pools tableaux that have the same violation differences, whatever the order of their candidates."""

from dataclasses import dataclass

import numpy as np

from hginterop.analysis.diagnose.hashing import Keys, Steps, linear_hash, scrambled, whole_steps
from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.batch import Batch
from hginterop.data.tableaux import Tableaux

NEWTON_STEPS = 12


@dataclass(frozen=True, eq=False)
class Pool:
    """Distinct attested tableaux, in an order that the file's own order does not affect. A row of one is a cell.

    Parses that share an overt form are left out, since no one of them was observed. Identical candidates are one
    cell, which has their mean frequency, so that its odds are still those of one candidate.
    """

    batch: Batch
    steps: Steps
    keys: Keys
    frequencies: Floats
    binary: Bools
    """For each tableau, whether it has just two candidates in the file."""
    trials: Ints
    """For each tableau, how many of the file's it pools."""
    example: Ints
    """For each cell, its row in the most frequent of those."""
    rows: Ints
    cell_of: Ints
    log_tokens: Floats
    """For each of the file's `rows` that is used, its cell, and ln of the tokens that its probability stands for."""

    def log_expected(self, log_probabilities: Floats) -> Floats:
        """ln of the frequency that a model expects in each cell."""
        return log_totals(self.cell_of, self.log_tokens + log_probabilities[self.rows], len(self.keys))


def log_totals(group: Ints, logs: Floats, count: int) -> Floats:
    """ln Σ exp(logs) in each group, without underflow."""
    top = np.full(count, -np.finfo(float).max)
    np.maximum.at(top, group, logs)
    with np.errstate(divide="ignore"):
        return top + np.log(np.bincount(group, np.exp(logs - top[group]), count))


def pool(data: Tableaux) -> Pool:
    batch, tableau, frequencies = data.batch, data.batch.tableau_of, data.frequencies
    steps = whole_steps(data.violations)
    keys, tokens = linear_hash(steps), batch.totals(frequencies)
    overt = np.bincount(data.outcomes)[data.outcomes] == 1
    # The distance from the tableau's mean row depends neither on the order nor on violations that all rows share.
    centred = keys * batch.sizes[tableau].astype(np.uint64) - np.add.reduceat(keys, batch.offsets[:-1])[tableau]
    profile = np.add.reduceat(scrambled(centred + overt.astype(np.uint64)), batch.offsets[:-1])
    rows = np.flatnonzero(overt & (tokens > 0)[tableau])

    named = np.empty(len(data), dtype=np.intp)
    named[sorted(range(len(data)), key=data.inputs.__getitem__)] = np.arange(len(data))
    ranked = np.lexsort((named, -tokens, profile))
    opens = np.concatenate([[True], np.diff(profile[ranked]) != 0])
    place, kind = np.empty_like(named), np.empty_like(named)
    place[ranked], kind[ranked] = np.arange(len(data)), np.cumsum(opens) - 1

    rows = rows[np.lexsort((place[tableau[rows]], centred[rows], kind[tableau[rows]]))]
    first = np.ones(len(rows), dtype=bool)
    first[1:] = (np.diff(centred[rows]) != 0) | (np.diff(kind[tableau[rows]]) != 0)
    cell_of, example = np.cumsum(first) - 1, rows[first]
    twin = tableau[rows] == tableau[example][cell_of]
    copies = np.bincount(cell_of, twin)
    for row, cell in zip(rows[twin & ~first].tolist(), cell_of[twin & ~first].tolist(), strict=True):
        example[cell] = min(example[cell], row, key=data.candidates.__getitem__)

    kinds, starts = np.unique(kind[tableau[example]], return_index=True)
    return Pool(
        Batch(data.violations[example], np.append(starts, len(example))),
        steps[example],
        keys[example],
        np.bincount(cell_of, frequencies[rows]) / copies,
        batch.sizes[tableau[example[starts]]] == 2,
        np.bincount(kind, tokens > 0)[kinds].astype(np.intp),
        example,
        rows,
        cell_of,
        np.log(tokens[tableau[rows]] / copies[cell_of]),
    )


def smoothed_frequencies(pool: Pool) -> Floats:
    """Each cell's frequency, or with over two candidates what a rough log-linear fit to the whole file expects.

    These decide which candidates are worth comparing. Choosing by a tableau's own counts would favour the
    candidates that chance had favoured, and bias the tests.
    """
    batch, observed = pool.batch, pool.frequencies
    if pool.binary.all():
        return observed
    tableau, marks = batch.tableau_of, batch.differences()
    marks = marks[:, marks.any(axis=0)]
    marks /= np.abs(marks).max(axis=0)
    tokens, ridge = batch.totals(observed)[tableau], 1e-4 * observed.sum() + 1e-300

    def fit(weights: Floats) -> tuple[Floats, float]:
        logs = -marks @ weights
        logs -= log_totals(tableau, logs, len(batch))[tableau]
        return np.exp(logs), observed @ logs - ridge * weights @ weights / 2

    weights = np.zeros(marks.shape[1])
    shares, height = fit(weights)
    for _ in range(NEWTON_STEPS):
        spread = marks - batch.totals(shares[:, None] * marks)[tableau]
        slope = -observed @ spread - ridge * weights
        step = np.linalg.solve((spread.T * (tokens * shares)) @ spread + ridge * np.eye(len(weights)), slope)
        if step @ slope <= 1e-3 * observed.sum():
            break
        while (trial := fit(weights + step))[1] < height:
            step /= 2
        weights, (shares, height) = weights + step, trial
    return np.where(pool.binary[tableau], observed, tokens * shares)
