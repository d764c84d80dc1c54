"""A Praat grammar as tableaux."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from hginterop.batch import Batch
from hginterop.errors import HGInteropError, Place, listing
from hginterop.formats.grid.labels import parted, untagged
from hginterop.formats.praat.frequencies import with_frequencies
from hginterop.formats.praat.objects import OTGrammar, objects
from hginterop.grammar import Grammar, Values
from hginterop.options import ReadOptions
from hginterop.source import Source
from hginterop.tableaux import Tableaux

COMPANION = ".PairDistribution"
PLACEHOLDER = 100.0
"""The ranking of every constraint in a grammar that we write with no weights."""
VALUES: dict[str, Values] = {
    "OptimalityTheory": "rankings",
    "ExponentialHG": "log weights",
    "ExponentialMaximumEntropy": "log weights",
}
_RECORD = {"model": str, "noise": float, "options": dict, "scale": float, "abbreviations": list, "remarks": tuple}


def read_praat(content: bytes, name: str, options: ReadOptions) -> Tableaux:
    grammars, frequencies, comment = objects(content, name)
    if not grammars:
        raise HGInteropError(
            "it holds frequencies but no grammar. Give the grammar, and this with --frequencies.", Place(name)
        )
    if len(grammars) > 1:
        names = listing(f'"{grammar.name}"' for grammar in grammars)
        raise HGInteropError(
            f"it holds several grammars: {names}. In Praat, save the one that you want alone.", Place(name)
        )
    (found,), record = grammars, _record(comment, name)
    batch, (overt, candidates) = Batch.of(found.marks), parted(untagged(found.candidates))
    short = record.get("abbreviations", ())
    data = Tableaux(
        constraints=tuple(found.constraints),
        abbreviations=tuple(map(str, short)) if len(short) == len(found.constraints) else (),
        inputs=tuple(untagged(found.inputs)),
        candidates=tuple(candidates),
        overt=tuple(overt) or None,
        violations=batch.violations / (record.get("scale") or 1),
        offsets=batch.offsets,
        frequencies=np.zeros(len(candidates)),
        grammars=_grammar(found, record, name),
        source=Source(
            name,
            "otgrammar",
            content,
            description=f"Praat OTGrammar, {found.strategy} strategy",
            set_aside=tuple(f"{part}: used only in learning" for part in found.unused),
            companion=COMPANION if record.get("frequencies") else None,
        ),
    )
    return (
        with_frequencies(data, frequencies, name, options.distribution)
        if frequencies and not options.frequencies
        else data
    )


def _record(comment: str, name: str) -> dict[str, Any]:
    try:
        record = json.loads(comment or "{}")
        return {key: _RECORD.get(key, lambda same: same)(value) for key, value in record.items() if value is not None}
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise HGInteropError('its "! hginterop" comment is damaged. Delete that line.', Place(name)) from None


def _grammar(found: OTGrammar, record: dict[str, Any], name: str) -> tuple[Grammar, ...]:
    if record.get("weights") is False and set(found.rankings) == {PLACEHOLDER}:
        return ()
    values = VALUES.get(found.strategy, "weights")
    grammar = Grammar(tuple(found.constraints), tuple(found.rankings), name, values, strategy=found.strategy)
    if record.get("strategy") != found.strategy:
        return (grammar,)
    remarks = record.get("remarks", ())
    return (
        replace(
            grammar,
            model=record.get("model"),
            noise=record.get("noise"),
            options=record.get("options", {}),
            remarks=remarks if len(remarks) == len(found.constraints) else (),
        ),
    )
