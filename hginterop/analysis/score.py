"""Each model's probabilities at given weights."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from hginterop.analysis.backends import Model, backend_classes, check_options, make_backend
from hginterop.analysis.evaluate import evaluate
from hginterop.analysis.weights import Weights, grammar_for, grammars_of, recorded_models
from hginterop.data.arrays import Floats, Ints
from hginterop.data.grammar import Grammar, Origin
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, listing
from hginterop.extending.models import Backend
from hginterop.options.files import ReadOptions
from hginterop.options.naming import command_named, named

LARGEST_HARMONY = 1e100
ROUGH = 0.1
"""An error in an attested candidate's ln P that is worth a note."""


def candidate_names(data: Tableaux, rows: Ints) -> list[str]:
    return [f"{data.inputs[data.batch.tableau_of[r]]} → {(data.overt or data.candidates)[r]}" for r in rows.tolist()]


def score_with(
    data: Tableaux,
    backend: Backend,
    weights: Floats,
    origin: Origin,
    notes: Iterable[str] = (),
    left_out: Sequence[str] = (),
) -> Scored:
    """One backend's probabilities at a weight vector."""
    with np.errstate(over="ignore"):
        reach = np.abs(weights).sum() * np.abs(data.violations).max() / backend.unit
    if reach > LARGEST_HARMONY:
        raise HGInteropError(
            f"harmonies of over {LARGEST_HARMONY:g} times the noise can't be computed. Scale them down."
        )
    estimate = evaluate(backend, data.batch_without(left_out), weights)
    title, notes = backend.label, list(notes)
    if estimate.error is not None and (worst := estimate.error.max()) > backend.tolerance:
        notes.append(f"{title} reached an error of {worst:.1e}, not the tolerance of {backend.tolerance:g}.")
    if len(rows := np.flatnonzero(data.frequencies)) and np.isneginf(estimate.log_probabilities).any():
        rows = rows[data.overt_totals(np.isfinite(estimate.log_probabilities).astype(float))[rows] == 0]
        if labels := candidate_names(data, rows):
            notes.append(f"{title} gives attested candidates probability 0, so ln L is -∞: {listing(labels, 4)}.")
    if estimate.relative_error is not None:
        rough = (estimate.relative_error > ROUGH) & (data.frequencies > 0) & np.isfinite(estimate.log_probabilities)
        if data.overt is None and rough.any():
            notes.append(f"{title}'s ln L is rough: {rough.sum()} attested candidates are too rare to compute closely.")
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
        left_out=tuple(left_out),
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
    temperature: float | None = None,
) -> list[tuple[Backend, Grammar]]:
    """Each model with its grammar, in the order of the constraints.

    Whatever is not given comes from the source of the weights: its models, noise, tolerance, options and temperature.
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
        grammar = data.aligned(grammar)
        notes = (*grammar.notes, *_cautions(data, grammar, overriding=weights is not None))
        grammar = replace(grammar, notes=notes, temperature=grammar.temperature if temperature is None else temperature)
        chosen.append((backend, _restoring_edited(grammar)))
    return chosen


def _cautions(data: Tableaux, grammar: Grammar, overriding: bool) -> Iterator[str]:
    if overriding and data.grammars and all(own.weights != grammar.weights for own in data.grammars):
        yield f"The {grammar.values} in {data.grammars[0].origin} are not used, since others are given."
    if loose := [name for name, own in zip(grammar.names, grammar.loose, strict=True) if own]:
        yield (
            f"The fit behind these {grammar.values} did not determine {listing(loose)}. Probabilities for "
            "inputs that it had no frequencies for may be arbitrary. "
            f"To have those flagged, predict them from the fit itself ({command_named('fit')})."
        )


def _restoring_edited(grammar: Grammar) -> Grammar:
    """A constraint that was left out comes back once the user gives it a weight."""
    weights = dict(zip(grammar.names, grammar.weights, strict=True))
    back = [name for name in grammar.left_out if weights.get(name)]
    notes = [f"Left out before, but included now that it has a weight: {listing(back)}."] if back else []
    left_out = tuple(name for name in grammar.left_out if weights.get(name) == 0)
    return replace(grammar, left_out=left_out, notes=(*grammar.notes, *notes))


def with_weights(
    data: Tableaux,
    models: Sequence[Model] = (),
    weights: Weights | None = None,
    noise: float | None = None,
    tolerance: float | None = None,
    options: Mapping[str, object] | None = None,
    reading: ReadOptions | None = None,
) -> Tableaux:
    """The tableaux with the given weights and settings in place of their own, ready to be written."""
    if not (models or options or weights is not None or noise is not None or tolerance is not None):
        return data
    grammars = grammars_of(data, weights, reading or ReadOptions())
    if not models and not options and not any(grammar.model or grammar.strategy for grammar in grammars):
        backend = choose(data, (), weights, noise, tolerance, options, reading)[-1][0]
        own = replace(data.aligned(grammars[0]), noise=backend.noise if noise else grammars[0].noise)
        return replace(data, grammars=(own,))
    chosen = choose(data, models, weights, noise, tolerance, options, reading)
    return replace(data, grammars=tuple(_under(backend, grammar) for backend, grammar in chosen))


def _under(backend: Backend, grammar: Grammar) -> Grammar:
    return replace(
        grammar,
        model=backend.name,
        values=backend.values,
        strategy=backend.praat_strategy,
        noise=backend.noise if backend.uses_noise else None,
        options={name: str(value) for name, value in backend.settings.items()},
    )


def score_all(
    data: Tableaux,
    models: Iterable[Model] = (),
    weights: Weights | None = None,
    noise: float | None = None,
    tolerance: float | None = None,
    options: Mapping[str, object] | None = None,
    reading: ReadOptions | None = None,
    temperature: float | None = None,
) -> list[Scored]:
    """The probabilities under each model that `choose` settles on."""
    return score_chosen(data, choose(data, models, weights, noise, tolerance, options, reading, temperature))


def score_chosen(data: Tableaux, chosen: Iterable[tuple[Backend, Grammar]]) -> list[Scored]:
    return [score_grammar(data, backend, grammar) for backend, grammar in chosen]


def score_grammar(data: Tableaux, backend: Backend, grammar: Grammar) -> Scored:
    """One backend's probabilities under a grammar that is in the order of the constraints."""
    grammar = replace(_under(backend, grammar), tolerance=backend.tolerance)
    used = grammar.tempered()
    if used is not grammar:
        check_temperature(backend)
    scored = score_with(data, backend, np.array(used.weights), used.origin, used.notes, used.left_out)
    return replace(
        scored, remarks=grammar.remarks, statuses=grammar.statuses, untempered=None if used is grammar else grammar
    )


def check_temperature(backend: Backend) -> None:
    """Refuse a temperature under a model on which it would have no effect."""
    from hginterop.analysis.traits import ignores_temperature

    if backend.values == "rankings":
        reason = "which has no harmony to divide"
    elif ignores_temperature(backend):
        reason = "where dividing every harmony leaves the same winner"
    else:
        return
    raise HGInteropError(
        f"a temperature has no effect under {backend.label}, {reason}. Use {named('temperature', 1)}, and "
        f"{named('noise')} for more or less variation."
    )
