"""Decides which weights a model gets, and matches them to the constraints."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, cast, runtime_checkable

import numpy as np

from hginterop.analysis.backends import Model, strategy_model
from hginterop.data.arrays import Floats
from hginterop.data.grammar import Grammar, Origin
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, listing
from hginterop.extending.models import Backend
from hginterop.options.files import ReadOptions
from hginterop.options.naming import command_named, named
from hginterop.options.numbers import is_number, parse_list, parse_named, parse_number, starts_like_a_list

GIVEN = Origin("given")
PRAAT_NOISE = 2.0
MOST_TYPED = 8
"""With more constraints than this, a message suggests a file of weights."""
_A_WEIGHT = "a weight. Give numbers, as in 15,8,8 or Max=2,Dep=1.5"


@runtime_checkable
class HasGrammar(Protocol):
    def grammar(self) -> Grammar: ...


Weights = str | os.PathLike[str] | Sequence[float] | Floats | Mapping[str, float] | Grammar | HasGrammar
"""Typed text, a file, numbers in order, numbers by name, or an earlier result."""


def grammars_of(data: Tableaux, weights: Weights | None, reading: ReadOptions) -> tuple[Grammar, ...]:
    """The grammars to choose from: those given, or else the file's own."""
    if weights is None:
        if not data.grammars:
            example = ",".join(["1"] * len(data.constraints)) if len(data.constraints) <= MOST_TYPED else "FILE"
            raise HGInteropError(
                f"there are no weights. Give them with {named('weights', example)} (for {listing(data.constraints)}), "
                f"add a row of weights under the constraint names, or find them with {command_named('fit')}.",
                data.place,
            )
        return data.grammars
    if isinstance(weights, Grammar):
        return (weights,)
    if isinstance(weights, HasGrammar):
        return (weights.grammar(),)
    if isinstance(weights, os.PathLike) or (isinstance(weights, str) and _names_a_file(weights)):
        from hginterop.formats.weights_reading import read_weights

        return read_weights(weights, reading)
    if isinstance(weights, str):
        weights = parse_named(weights) if "=" in weights else parse_list(weights, _A_WEIGHT)
    # A pandas Series is not a Mapping, but its labels count all the same.
    if hasattr(weights, "keys") and all(isinstance(name, str) for name in weights.keys()):  # noqa: SIM118
        by_name: dict[str, Any] = dict(cast(Mapping[str, Any], weights))
        return (Grammar(tuple(by_name), tuple(map(_number, by_name.values())), GIVEN),)
    return (_in_order(data, [_number(value) for value in np.atleast_1d(np.asarray(weights, dtype=object))]),)


def _names_a_file(text: str) -> bool:
    if is_number(text):
        return False
    return os.path.isfile(text) or not ("=" in text or starts_like_a_list(text))  # noqa: PTH113


def _number(value: Any) -> float:
    return parse_number(value, _A_WEIGHT)


def _in_order(data: Tableaux, numbers: list[float]) -> Grammar:
    count, width = len(numbers), len(data.constraints)
    if count < width:
        raise HGInteropError(f"{count} weights for {width} constraints: none for {listing(data.constraints[count:])}")
    if count > width:
        raise HGInteropError(
            f"{count} weights for {width} constraints ({listing(data.constraints)}): "
            f"no constraint is left for {listing(f'{number:g}' for number in numbers[width:])}"
        )
    return Grammar(data.constraints, tuple(numbers), GIVEN)


def recorded_models(grammars: Sequence[Grammar], noise: float | None) -> list[Model]:
    """The models that the grammars say they are for."""
    models: list[Model] = []
    for grammar in grammars:
        if grammar.model:
            models.append(grammar.model)
        elif grammar.strategy:
            models.append(strategy_model(grammar.strategy, grammar.noise if noise is None else noise))
    return models


def grammar_for(cls: type[Backend], grammars: Sequence[Grammar], noise_given: bool) -> Grammar:
    """The first grammar that is the model's own or for any model; failing that, weights that all the others share."""
    grammar = next((g for g in grammars if g.model in (cls.name, None)), None)
    if grammar is None:
        owners = listing(g.model for g in grammars)
        if len({(g.names, g.weights, g.values) for g in grammars}) > 1:
            raise HGInteropError(
                f"there are weights for {owners}, but none for {cls.name}. "
                f"Give it weights with {named('weights')}, or fit it."
            )
        note = f"{cls.title or cls.name} uses the weights recorded for {owners}. The models have different scales."
        noise = next((g.noise for g in grammars if g.noise), None)
        grammar = replace(
            grammars[0].unfitted(),
            noise=noise,
            options={},
            notes=(*grammars[0].notes, note),
        )
    if grammar.problem:
        raise HGInteropError(grammar.problem)
    # Bare numbers are whatever the model takes; only a source that records a model or strategy says what they are.
    if (grammar.model or grammar.strategy) and grammar.values != cls.values:
        raise HGInteropError(
            f"the values in {grammar.origin} are {grammar.values} ({grammar.strategy or grammar.model}), but "
            f"{cls.name} takes {cls.values}. Leave out {named('model')}, or give {cls.values} with {named('weights')}."
        )
    if grammar.from_praat and cls.uses_noise and not noise_given:
        note = (
            f"The noise is {PRAAT_NOISE:g}, Praat's default, since the grammar records none. "
            f"Set it with {named('noise')}."
        )
        grammar = replace(grammar, noise=PRAAT_NOISE, notes=(*grammar.notes, note))
    return grammar
