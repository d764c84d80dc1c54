"""Chooses the temperature at which a fit predicts best."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hginterop.analysis.evaluate import evaluate
from hginterop.analysis.fit.folds import held_out_counts, holding_out, is_unsure
from hginterop.analysis.fit.specification import Specification
from hginterop.analysis.score import check_temperature
from hginterop.data.arrays import Floats
from hginterop.data.grammar import Grammar
from hginterop.data.scored import log_likelihood
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError
from hginterop.extending.models import Backend
from hginterop.options.analyses import FOLDS
from hginterop.options.fitting import CROSS_VALIDATED
from hginterop.options.naming import named
from hginterop.progress import task

COLDEST, HOTTEST = 0.01, 100.0
GRID = 17
"""The temperatures that are tried first, evenly on a log scale. An odd number includes 1."""
LEVEL = 1e-6
"""A share of the log-likelihood that is no real difference."""

Height = Callable[[float], float]
"""A log-likelihood as a function of the temperature."""
Chosen = tuple[float, list[str]]
"""A temperature, and the notes that say how it was chosen."""


def fitted_temperature(data: Tableaux, backend: Backend, grammar: Grammar) -> Chosen:
    """That of the highest likelihood for the frequencies of the tableaux to be predicted."""
    check_temperature(backend)
    if not data.frequencies.any():
        raise HGInteropError(
            "a temperature is fitted to the frequencies of the tableaux to be predicted, and they have none. "
            f"Give a number, or {named('temperature', CROSS_VALIDATED)}."
        )
    best, notes = _best(_height(data, data.frequencies, backend, grammar), backend)
    how = (
        f"{backend.label}'s temperature of {best:.3g} was fitted to the predicted tableaux, so their log-likelihood "
        "is not wholly held out: it has one free parameter."
    )
    return best, [how, *notes]


def validated_temperature(spec: Specification, backend: Backend, grammar: Grammar) -> Chosen:
    """That at which fits to some of the training inputs best predict the others. `grammar` gives only the settings."""
    check_temperature(backend)
    data, batch = spec.sample.data, spec.data.batch_without(spec.left_out)
    folds = min(FOLDS, len({label for label, seen in zip(data.inputs, spec.attested, strict=True) if seen}))
    if folds < 2:
        raise HGInteropError("a temperature is cross-validated by input, so the fit needs two or more attested inputs")
    heights, unsure = [], 0
    with task("Cross-validating", folds) as advance:
        for held in held_out_counts(data, folds, "input", spec.options.seed):
            problem = holding_out(spec, held)
            optimum = problem.solve(backend, spec.domain(backend))
            heights.append(_height(data, held, backend, replace(grammar, weights=tuple(optimum.weights.tolist()))))
            unsure += is_unsure(
                problem.spec, optimum, evaluate(backend, batch, optimum.weights).log_probabilities, held
            )
            advance(1)
    best, notes = _best(lambda temperature: sum(height(temperature) for height in heights), backend)
    how = (
        f"{backend.label}'s temperature of {best:.3g} was chosen by cross-validation of the training tableaux, in "
        f"{folds} folds by input with the seed {spec.options.seed}."
    )
    if unsure:
        notes.append(
            f"{backend.label}: in {unsure} of those folds the other inputs don't determine the prediction, or rule out "
            f"what was seen, so the temperature is partly arbitrary. Add a prior ({named('prior_sd')})."
        )
    return best, [how, *notes]


def _height(data: Tableaux, counts: Floats, backend: Backend, grammar: Grammar) -> Height:
    seen = np.flatnonzero(data.batch.totals(counts))
    rows, batch = data.batch.rows_of(seen), data.batch_without(grammar.left_out).take(seen)

    def height(temperature: float) -> float:
        weights, logs = replace(grammar, temperature=temperature).tempered().weights, np.zeros(len(counts))
        logs[rows] = evaluate(backend, batch, np.array(weights)).log_probabilities
        return log_likelihood(data, logs, counts)

    return height


def _best(height: Height, backend: Backend) -> Chosen:
    from scipy.optimize import minimize_scalar

    grid = np.geomspace(COLDEST, HOTTEST, GRID)
    values = np.array([height(temperature) for temperature in grid.tolist()])
    if values.max() == -np.inf:
        raise HGInteropError(
            f"no temperature can be chosen for {backend.label}, which gives attested candidates probability 0 at each."
        )
    as_good = values >= values.max() - LEVEL * (1 + abs(values.max()))
    if as_good.all():
        return 1.0, [f"{backend.label}: every temperature does as well on these data, so 1 is used."]
    if as_good[0] or as_good[-1]:
        end, better = (COLDEST, "lower") if as_good[0] else (HOTTEST, "higher")
        return end, [
            f"{backend.label}: {end:g} is only the end of the search. A {better} temperature is at least as good."
        ]
    k = int(values.argmax())
    around = math.log(grid[k - 1]), math.log(grid[k + 1])
    found = minimize_scalar(lambda log: -height(math.exp(log)), bounds=around, method="bounded")
    return math.exp(found.x), []
