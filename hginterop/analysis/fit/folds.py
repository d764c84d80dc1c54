"""Splits observations into folds, and fits all but one of them."""

from dataclasses import replace

import numpy as np

from hginterop.analysis.fit.optimum import Optimum
from hginterop.analysis.fit.problem import Problem
from hginterop.analysis.fit.sample import Sample, are_counts
from hginterop.analysis.fit.specification import Specification
from hginterop.data.arrays import Floats
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError
from hginterop.options.naming import named

MOST_FOLDS = 1000
MOST_TOKENS = 10**9
"""NumPy's limit for dealing tokens without replacement."""
RULED_OUT = 1e-6
"""A probability this small, beside a weight without bound, stands for 0."""


def held_out_counts(data: Tableaux, folds: int, by: str, seed: int) -> list[Floats]:
    """The frequencies that each fold holds out. The order of the tableaux has no effect on the split by input."""
    rng, counts = np.random.default_rng(seed), data.frequencies
    if by == "input":
        totals = data.batch.totals(counts)
        labels = sorted({label for label, total in zip(data.inputs, totals, strict=True) if total})
        _check_folds(folds, len(labels), "attested inputs")
        fold_of = dict(zip(labels, (rng.permutation(len(labels)) % folds).tolist(), strict=True))
        own = np.array([fold_of.get(label, -1) for label in data.inputs])[data.batch.tableau_of]
        return [counts * (own == fold) for fold in range(folds)]
    if by != "token":
        raise HGInteropError(f'cross-validation is by token or by input, not "{by}"')
    if not are_counts(counts) or counts.sum() >= MOST_TOKENS:
        raise HGInteropError(
            f"a split by token needs whole counts that total under {MOST_TOKENS:,}. Give {named('by', 'input')}."
        )
    left, parts = np.rint(counts).astype(np.int64), []
    _check_folds(folds, int(left.sum()), "observations")
    for fold in range(folds):
        parts.append(rng.multivariate_hypergeometric(left, int(left.sum()) // (folds - fold)))
        left = left - parts[-1]
    return [part.astype(float) for part in parts]


def _check_folds(folds: int, most: int, what: str) -> None:
    if not 2 <= folds <= min(most, MOST_FOLDS):
        raise HGInteropError(
            f"there must be from 2 to {min(most, MOST_FOLDS):,} folds, not {folds}: there are {most:,} {what}."
        )


def holding_out(spec: Specification, held: Floats) -> Problem:
    """The problem of fitting all the observations but those."""
    data = spec.sample.data
    training = replace(data, frequencies=np.maximum(data.frequencies - held, 0))
    return Problem(replace(spec, data=training, sample=Sample(training, size=None)))


def is_unsure(spec: Specification, optimum: Optimum, logs: Floats, held: Floats) -> bool:
    """Whether equally good fits disagree on the held-out data, or rule some out. `logs` are ln P at the optimum."""
    batch = spec.data.batch_without(spec.left_out)
    unsure = optimum.undetermined(batch, logs, spec.attested | (batch.totals(held) == 0))
    if optimum.runaway.any():
        unsure |= spec.data.overt_totals(np.exp(logs)) < RULED_OUT
    return bool(unsure[held > 0].any())
