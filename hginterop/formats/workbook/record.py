"""What a workbook remembers from one run to the next, hidden on its summary sheet."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from hginterop.data.grammar import Grammar, Origin
from hginterop.data.layout import Pattern
from hginterop.data.tableaux import Tableaux
from hginterop.formats.grid.choices import COLUMN_ROLES, row_spans
from hginterop.formats.grid.signs import converted, pattern_of
from hginterop.formats.ooxml.fingerprints import unpacked
from hginterop.formats.stored_settings import version_1_options
from hginterop.formats.typed_json import built
from hginterop.formats.workbook.sorting import unpacked_grouping
from hginterop.options.files import ReadOptions

FORMAT_VERSION = 2

Maker = Literal["user", "row", "fit"]
"""Who set some weights: the user, on the summary sheet or in a command; the user's own row; or a fit."""


@dataclass(frozen=True)
class StoredWeights:
    """One model's weights and settings as we wrote them, so that an edit shows."""

    weights: Mapping[str, float]
    maker: Maker
    origin: Origin | None = None
    statuses: Mapping[str, str] = field(default_factory=dict)
    remarks: Mapping[str, str] = field(default_factory=dict)
    settings: str | None = None
    """`settings_of` the grammar, if that is known."""
    numbers: str = ""
    """For a fit, the `numbers_digest` of the tableaux that it was made on."""


@dataclass(frozen=True)
class StoredColumn:
    prints: str
    """The fingerprints of its values."""
    beyond: int | None = None
    """How many columns it lay beyond the last constraint."""
    gap: int | None = None
    """How many columns lay between it and the nearest of ours or the user's on its left."""


@dataclass(frozen=True)
class Record:
    reading: Mapping[str, str] = field(default_factory=dict)
    """The options that the sheet was read with, but for the roles of rows and columns."""
    patterns: Mapping[str, Pattern] = field(default_factory=dict)
    """The signs that the cells had, for each of those options that is about signs."""
    rows: Mapping[str, list[str]] = field(default_factory=dict)
    chosen_columns: Mapping[str, list[str]] = field(default_factory=dict)
    """The roles that the user gave to rows, and to columns, each with the `anchors` that it must still have."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """By heading, the columns that were constraints, and those that are known to be none."""
    row: Mapping[str, float] | None = None
    """What the user's own row of weights held."""
    grouping: Mapping[str, str] = field(default_factory=dict)
    grammars: Mapping[str, StoredWeights] = field(default_factory=dict)
    """By model. Weights for any model are under ''."""
    columns: Mapping[str, StoredColumn] | None = None
    """By heading. None if they are not known."""
    last_row: int = 0
    """The last that our columns filled."""
    pages: Mapping[str, str] = field(default_factory=dict)
    """The name of each of our sheets, by its title."""
    last_fit: str = ""
    """The `weights_digest` of the latest fit."""
    state: str = ""
    """The `state_digest` that our columns were made for."""
    version_1_pages: Mapping[str, str] = field(default_factory=dict)
    """By title, the fingerprints of each sheet's values, if it has no record of its own."""
    version_1_digest: str = ""
    """The `weights_digest` that those sheets were made for."""

    def to_json(self) -> dict[str, Any]:
        return {"version": FORMAT_VERSION, **asdict(self)}

    @classmethod
    def from_json(cls, found: Mapping[str, Any]) -> "Record":
        """It raises ValueError if any part is damaged, so that none can fail later."""
        if "version" not in found:
            try:
                found = _from_version_1(found)
            except (TypeError, AttributeError) as error:
                raise ValueError(error) from None
        record = built(cls, {key: value for key, value in found.items() if value is not None})
        ReadOptions.of(record.reading)
        row_spans(list(record.rows))
        if not all(setting.rpartition("=")[2].strip().casefold() in COLUMN_ROLES for setting in record.chosen_columns):
            raise ValueError("there is no such role")
        if not set(record.roles.values()) <= COLUMN_ROLES.keys():
            raise ValueError("there is no such role")
        if record.grouping:
            unpacked_grouping(record.grouping)
        for prints in (*record.version_1_pages.values(), *(own.prints for own in (record.columns or {}).values())):
            unpacked(prints)
        return record


def _from_version_1(old: Mapping[str, Any]) -> dict[str, Any]:
    remarks, pages, grammars = old.get("remarks", {}), old.get("pages", {}), {}
    for model, weights in old.get("weights", {}).items():
        maker = "fit" if model in remarks else "row" if same_weights(weights, old.get("row")) else "user"
        grammars[model] = {"weights": weights, "maker": maker, "remarks": remarks.get(model, {})}
    reading, patterns = dict(old.get("reading") or {}), {}
    if (convention := reading.pop("weight_signs", None)) and old.get("row"):
        pattern = pattern_of(converted(np.array(list(old["row"].values()), float), convention))
        # Only a convention that the user must have asked for outranks the sheet's own probabilities.
        if (convention == "negative") != (pattern == "all negative"):
            reading["weight_signs"], patterns["weight_signs"] = convention, pattern
    return {
        "reading": reading,
        "patterns": patterns,
        **{key: old.get(key) for key in ("rows", "roles", "row")},
        "grammars": grammars,
        "columns": {heading: {"prints": prints} for heading, prints in old.get("columns", {}).items()},
        "pages": {title: name for title, (name, _) in pages.items()},
        "version_1_pages": {title: prints for title, (_, prints) in pages.items()},
        "version_1_digest": old.get("digest"),
    }


def stored(grammar: Grammar, maker: Maker, numbers: str = "") -> StoredWeights:
    statuses = dict(zip(grammar.names, grammar.statuses, strict=False))
    remarks = dict(zip(grammar.names, grammar.remarks, strict=False))
    origin = grammar.origin.without_folders()
    return StoredWeights(by_name(grammar), maker, origin, statuses, remarks, settings_of(grammar), numbers)


def by_name(grammar: Grammar) -> dict[str, float]:
    return dict(zip(grammar.names, grammar.weights, strict=True))


def same_weights(first: Mapping[str, float] | None, second: Mapping[str, float] | None) -> bool:
    """Whether they are equal but for a spreadsheet's rounding."""
    if first is None or second is None or first.keys() != second.keys():
        return first == second
    return all(math.isclose(first[name], second[name], rel_tol=1e-13) for name in first)


def settings_of(grammar: Grammar) -> str:
    """The settings that make the same weights another grammar."""
    return json.dumps([grammar.noise and f"{grammar.noise:.12g}", version_1_options(grammar)], sort_keys=True)


def weights_digest(data: Tableaux, grammars: Sequence[Grammar]) -> str:
    """It stays the same as long as figures worked out from these numbers and weights still hold."""
    settings = [([f"{w:.12g}" for w in g.weights], g.model, g.noise, version_1_options(g)) for g in grammars]
    found = hashlib.sha256(json.dumps([data.constraints, data.offsets.tolist(), settings]).encode())
    marks = data.violations.astype("f4", order="C")
    marks += 0.0
    found.update(marks.data)
    found.update(data.frequencies.astype("f4").data)
    return found.hexdigest()


def numbers_digest(data: Tableaux) -> str:
    """It stays the same as long as a fit would, whatever the names of the inputs and candidates."""
    found = hashlib.sha256(weights_digest(data, []).encode())
    found.update(data.outcomes.astype("<i8").data)
    for column in data.columns.values():
        found.update(" ".join(f"{cell:.9g}" for cell in column if isinstance(cell, float)).encode())
    return found.hexdigest()


def state_digest(data: Tableaux, grammars: Sequence[Grammar], last_fit: str) -> str:
    """It stays the same as long as all that our sheets say still holds, labels included."""
    labels = [*data.abbreviations, *data.inputs, *data.candidates, *(data.overt or ())]
    parts = [numbers_digest(data), weights_digest(data, grammars), last_fit, *(f"{g.temperature:g}" for g in grammars)]
    return hashlib.sha256("\0".join([*parts, *labels]).encode(errors="replace")).hexdigest()
