"""A Praat grammar as tableaux."""

import json
from typing import Any

import numpy as np

from hginterop.data.batch import Batch
from hginterop.data.grammar import Grammar, Origin, ValueKind
from hginterop.data.source import Source
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, Place, listing
from hginterop.formats.grid.labels import parted, untagged
from hginterop.formats.praat.frequencies import with_frequencies
from hginterop.formats.praat.objects import COMPANION, OTGrammar, objects
from hginterop.formats.stored_settings import with_settings
from hginterop.options.files import ReadOptions
from hginterop.options.naming import named

PLACEHOLDER = 100.0
"""The ranking of every constraint in a grammar that we write with no weights."""
VALUES: dict[str, ValueKind] = {
    "OptimalityTheory": "rankings",
    "ExponentialHG": "log weights",
    "ExponentialMaximumEntropy": "log weights",
}
_RECORD = {"scale": float, "abbreviations": list}


def read_praat(content: bytes, name: str, options: ReadOptions) -> Tableaux:
    grammars, frequencies, comment = objects(content, name, options.encoding)
    if not grammars:
        raise HGInteropError(
            f"it holds frequencies but no grammar. Give the grammar, and this with {named('frequencies')}.", Place(name)
        )
    if len(grammars) > 1:
        names = listing(f'"{grammar.name}"' for grammar in grammars)
        raise HGInteropError(
            f"it holds several grammars: {names}. In Praat, save the one that you want alone.", Place(name)
        )
    found, record = grammars[0], _record(comment, name)
    batch = Batch.of(found.marks)
    overt, candidates = parted(untagged(found.candidates))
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
    if frequencies and not options.frequencies:
        return with_frequencies(data, frequencies, name, options.distribution)
    return data


def _record(comment: str, name: str) -> dict[str, Any]:
    try:
        record = json.loads(comment or "{}")
        given = {key: value for key, value in record.items() if value is not None}
        return given | {key: read(given[key]) for key, read in _RECORD.items() if key in given}
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise _damaged(name) from None


def _grammar(found: OTGrammar, record: dict[str, Any], name: str) -> tuple[Grammar, ...]:
    if record.get("weights") is False and set(found.rankings) == {PLACEHOLDER}:
        return ()
    values = VALUES.get(found.strategy, "weights")
    grammar = Grammar(
        tuple(found.constraints), tuple(found.rankings), Origin("file", name), values, strategy=found.strategy
    )
    if record.get("strategy") != found.strategy:
        return (grammar,)
    try:
        return (with_settings(grammar, record),)
    except (ValueError, TypeError):
        raise _damaged(name) from None


def _damaged(name: str) -> HGInteropError:
    return HGInteropError('its "! hginterop" comment is damaged. Delete that line.', Place(name))
