"""Each model's probabilities at given weights."""

from collections.abc import Iterable, Mapping

import numpy as np

from hginterop.analysis.evaluate import evaluate
from hginterop.analysis.models import Model, backend_classes, check_options, make_backend
from hginterop.analysis.weights import Weights, align, grammar_for, grammars_of, recorded_models
from hginterop.arrays import Floats
from hginterop.backend import Backend
from hginterop.errors import HGInteropError, listing
from hginterop.grammar import Grammar
from hginterop.options import ReadOptions
from hginterop.scored import Scored
from hginterop.tableaux import Tableaux

LARGEST_HARMONY = 1e100


def score_with(data: Tableaux, backend: Backend, weights: Floats, origin: str, notes: Iterable[str] = ()) -> Scored:
    """One backend's probabilities at a weight vector."""
    with np.errstate(over="ignore"):
        reach = np.abs(weights).sum() * np.abs(data.violations).max() / (backend.noise if backend.uses_noise else 1)
    if reach > LARGEST_HARMONY:
        raise HGInteropError(
            f"harmonies of over {LARGEST_HARMONY:g} times the noise can't be computed. Scale them down."
        )
    estimate = evaluate(backend, data.batch, weights)
    title, notes = backend.title or backend.name, list(notes)
    if estimate.error is not None and (worst := estimate.error.max()) > backend.tolerance:
        notes.append(f"{title} reached an error of {worst:.1e}, not the tolerance of {backend.tolerance:g}.")
    if len(rows := np.flatnonzero(data.frequencies)) and np.isneginf(estimate.log_probabilities).any():
        rows = rows[data.overt_totals(np.isfinite(estimate.log_probabilities).astype(float))[rows] == 0]
        labels = [f"{data.inputs[data.batch.tableau_of[r]]} → {(data.overt or data.candidates)[r]}" for r in rows]
        if labels:
            notes.append(f"{title} gives attested candidates probability 0, so ln L is -∞: {listing(labels, 4)}.")
    return Scored(
        data,
        backend.name,
        title,
        weights,
        estimate.log_probabilities,
        estimate.error,
        values=backend.values,
        noise=backend.noise if backend.uses_noise else None,
        tolerance=backend.tolerance,
        options={name: str(value) for name, value in backend.settings.items()},
        strategy=backend.praat_strategy,
        origin=origin,
        notes=tuple(notes),
        relative_error=estimate.relative_error,
    )


def choose(
    data: Tableaux,
    models: Iterable[Model] = (),
    weights: Weights | None = None,
    noise: float | None = None,
    tolerance: float | None = None,
    options: Mapping[str, object] | None = None,
    reading: ReadOptions | None = None,
) -> list[tuple[Backend, Floats, Grammar]]:
    """Each model with its weight vector and the grammar that it came from.

    Whatever is not given comes from the source of the weights: its models, noise, tolerance and options.
    """
    grammars = grammars_of(data, weights, reading or ReadOptions())
    classes = backend_classes(list(models) or recorded_models(grammars, noise))
    check_options(classes, options or {})
    chosen = []
    for cls in classes:
        grammar = grammar_for(cls, grammars, noise_given=noise is not None)
        backend = make_backend(
            cls,
            grammar.noise if noise is None else noise,
            grammar.tolerance if tolerance is None else tolerance,
            {**grammar.options, **(options or {})},
        )
        chosen.append((backend, align(grammar, data), grammar))
    return chosen


def score_all(
    data: Tableaux,
    models: Iterable[Model] = (),
    weights: Weights | None = None,
    noise: float | None = None,
    tolerance: float | None = None,
    options: Mapping[str, object] | None = None,
    reading: ReadOptions | None = None,
) -> list[Scored]:
    """The probabilities under each model that `choose` settles on."""
    return [
        score_with(data, backend, vector, grammar.origin, grammar.notes)
        for backend, vector, grammar in choose(data, models, weights, noise, tolerance, options, reading)
    ]
