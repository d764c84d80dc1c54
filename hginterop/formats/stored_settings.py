"""A grammar's settings as weights files, JSON and Praat's comment store them, in this format version or the first."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

from hginterop.data.grammar import Grammar, Status
from hginterop.errors import HGInteropError, Place

FORMAT_VERSION = 2
_TYPES = {"model": str, "values": str, "strategy": str, "noise": float, "tolerance": float, "options": dict}
_LISTS = ("left_out", "statuses", "remarks")

_VERSION_1_LEFT_OUT = "left_out"
"""Version 1 had these constraints among the model's options, as JSON."""
_VERSION_1_REMARKS: dict[str, Status] = {
    "": "determined",
    "fixed, not fitted": "fixed",
    "left out": "left out",
    "set by the prior, not by the data alone": "set by prior",
}
"""Version 1 had no statuses. These were its remarks on the weights that have one best value."""


def check_version(record: Mapping[str, Any], name: str) -> None:
    if record.get("format_version", 1) > FORMAT_VERSION:
        raise HGInteropError("it was written by a later version of hginterop. Update hginterop.", Place(name))


def stored_settings(grammar: Grammar) -> dict[str, Any]:
    found = {key: getattr(grammar, key) for key in (*_TYPES, *_LISTS)}
    return {key: value for key, value in found.items() if value not in (None, (), {})}


def with_settings(grammar: Grammar, stored: Mapping[str, Any]) -> Grammar:
    """It raises ValueError or TypeError if they are damaged."""
    given: dict[str, Any] = {key: read(stored[key]) for key, read in _TYPES.items() if stored.get(key) is not None}
    left_out, statuses, remarks = (tuple(map(str, stored.get(key) or ())) for key in _LISTS)
    grammar = without_version_1_options(replace(grammar, **given, left_out=left_out))
    return with_fit(grammar, remarks, statuses)


def with_fit(grammar: Grammar, remarks: Sequence[str], statuses: Sequence[Any]) -> Grammar:
    """With what a fit said of each weight, unless weights have since been added or removed."""
    statuses = statuses or [_VERSION_1_REMARKS.get(remark, "undetermined") for remark in remarks]
    if not len(remarks) == len(statuses) == len(grammar.names) or not set(statuses) <= set(get_args(Status)):
        return grammar
    return replace(grammar, remarks=tuple(remarks), statuses=tuple(statuses))


def without_version_1_options(grammar: Grammar) -> Grammar:
    options = dict(grammar.options)
    if _VERSION_1_LEFT_OUT not in options:
        return grammar
    left_out = tuple(map(str, json.loads(options.pop(_VERSION_1_LEFT_OUT))))
    return replace(grammar, options=options, left_out=left_out)


def version_1_options(grammar: Grammar) -> dict[str, str]:
    """For digests that must match those which version 1 stored."""
    left_out = {_VERSION_1_LEFT_OUT: json.dumps(grammar.left_out, ensure_ascii=False)} if grammar.left_out else {}
    return {**grammar.options, **left_out}
