"""Pools tableaux that have the same violation differences, whatever the order of their candidates."""

from dataclasses import dataclass

import numpy as np

from hginterop.analysis.diagnose.hashing import Keys, Steps, linear_hash, scrambled, whole_steps
from hginterop.analysis.fit.bounds import Domain, Prior
from hginterop.analysis.fit.newton import climb
from hginterop.analysis.fit.objective import Likelihood
from hginterop.analysis.fit.pool import Pool
from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.batch import Batch
from hginterop.data.tableaux import Tableaux
from hginterop.models.maxent import MaxEnt

SMOOTHING = 1e-4
"""The precision of the rough fit's prior, for each observation. It keeps the weights finite."""
ROUGH_GAIN = 5e-4
"""The log-likelihood that the rough fit may leave ungained, for each observation."""
UNCHECKED_RADIUS = 1e3
"""That prior keeps Newton's steps sound, so the trust region need not hold them back."""


@dataclass(frozen=True, eq=False)
class CellTable:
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


def _kinds(data: Tableaux, profiles: Keys) -> tuple[Ints, Ints]:
    """For each tableau, a number for its profile, and its place by profile, then most tokens, then input."""
    alphabetical = np.empty(len(data), dtype=np.intp)
    alphabetical[sorted(range(len(data)), key=data.inputs.__getitem__)] = np.arange(len(data))
    ranked = np.lexsort((alphabetical, -data.batch.totals(data.frequencies), profiles))
    opens = np.concatenate([[True], np.diff(profiles[ranked]) != 0])
    kind, place = np.empty_like(ranked), np.empty_like(ranked)
    kind[ranked], place[ranked] = np.cumsum(opens) - 1, np.arange(len(data))
    return kind, place


def cell_table(data: Tableaux) -> CellTable:
    batch, tableau, frequencies = data.batch, data.batch.tableau_of, data.frequencies
    steps = whole_steps(data.violations)
    keys, tokens = linear_hash(steps), batch.totals(frequencies)
    overt = np.bincount(data.outcomes)[data.outcomes] == 1
    # The distance from the tableau's mean row depends neither on the order nor on violations that all rows share.
    centred = keys * batch.sizes[tableau].astype(np.uint64) - np.add.reduceat(keys, batch.offsets[:-1])[tableau]
    kind, place = _kinds(data, np.add.reduceat(scrambled(centred + overt.astype(np.uint64)), batch.offsets[:-1]))

    rows = np.flatnonzero(overt & (tokens > 0)[tableau])
    rows = rows[np.lexsort((place[tableau[rows]], centred[rows], kind[tableau[rows]]))]
    first = np.ones(len(rows), dtype=bool)
    first[1:] = (np.diff(centred[rows]) != 0) | (np.diff(kind[tableau[rows]]) != 0)
    cell_of, example = np.cumsum(first) - 1, rows[first]
    twin = tableau[rows] == tableau[example][cell_of]
    copies = np.bincount(cell_of, twin)
    for row, cell in zip(rows[twin & ~first].tolist(), cell_of[twin & ~first].tolist(), strict=True):
        example[cell] = min(example[cell], row, key=data.candidates.__getitem__)

    kinds, starts = np.unique(kind[tableau[example]], return_index=True)
    return CellTable(
        batch=Batch(data.violations[example], np.append(starts, len(example))),
        steps=steps[example],
        keys=keys[example],
        frequencies=np.bincount(cell_of, frequencies[rows]) / copies,
        binary=batch.sizes[tableau[example[starts]]] == 2,
        trials=np.bincount(kind, tokens > 0)[kinds].astype(np.intp),
        example=example,
        rows=rows,
        cell_of=cell_of,
        log_tokens=np.log(tokens[tableau[rows]] / copies[cell_of]),
    )


def smoothed_frequencies(table: CellTable) -> Floats:
    """Each cell's frequency, or with over two candidates what a rough MaxEnt fit to the whole file expects.

    These decide which candidates are worth comparing. Choosing by a tableau's own counts would favour the
    candidates that chance had favoured, and bias the tests.
    """
    observed, tableau, marks = table.frequencies, table.batch.tableau_of, table.batch.differences()
    if table.binary.all():
        return observed
    marks = marks[:, marks.any(axis=0)]
    batch, cells = Batch(marks / np.abs(marks).max(axis=0), table.batch.offsets), np.arange(len(observed))
    pool, model = Pool(batch, observed, outcomes=cells, rows=cells), MaxEnt()
    weights = np.zeros(marks.shape[1])
    if len(weights) and (total := observed.sum()):
        endless = np.full(len(weights), np.inf)
        prior = Prior(mean=np.zeros(len(weights)), sd=np.full(len(weights), (SMOOTHING * total) ** -0.5))
        weights = climb(
            Likelihood(model, pool),
            Domain(-endless, endless, prior),
            start=weights,
            gain=ROUGH_GAIN * total / pool.unit,
            settle=np.inf,
            radius=UNCHECKED_RADIUS,
        ).last.weights
    return np.where(table.binary[tableau], observed, pool.totals * np.exp(model.log_probabilities(batch, weights)))
