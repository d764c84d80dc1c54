"""Matches Praat's frequencies to candidates."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from hginterop.data.tableaux import Tableaux
from hginterop.errors import AmbiguousError, Choice, HGInteropError, Place, listing, suggestion
from hginterop.formats.grid.labels import ARROW, untagged, with_overt_forms
from hginterop.formats.praat.objects import Frequencies, objects
from hginterop.formats.signatures import is_praat
from hginterop.options.naming import named

_Owner = int | str | None
"""What a frequency says of its tableau: the index, the input, or nothing."""


def holds_only_frequencies(content: bytes, name: str) -> bool:
    return is_praat(content) and not objects(content, name)[0]


def with_frequency_file(data: Tableaux, content: bytes, name: str, which: str | None) -> Tableaux:
    found = objects(content, name)[1] if is_praat(content) else []
    if not found:
        raise HGInteropError("it holds no PairDistribution or Distributions object.", Place(name))
    notes = (f"The frequencies are those of {name}, not the file's own.",) if data.frequencies.any() else ()
    return with_frequencies(replace(data, notes=data.notes + notes), found, name, which)


def _chosen(found: Sequence[Frequencies], name: str, which: str | None) -> tuple[Frequencies, list[str]]:
    labels = [f'{k}, the {own.kind} "{own.name}"' for k, own in enumerate(found, 1)]
    if which is not None:
        matches = [own for k, own in enumerate(found, 1) if str(which).casefold() in (str(k), own.name.casefold())]
        if not matches:
            hint = suggestion(str(which), (own.name for own in found))
            raise HGInteropError(
                f'there is no distribution "{which}".{hint} There are: {"; ".join(labels)}.', Place(name)
            )
        return matches[0], []
    pairs = [own for own in found if own.kind == "PairDistribution"]
    if len(usable := pairs or found) > 1:
        numbers = [k for k, own in enumerate(found) if any(own is other for other in usable)]
        raise AmbiguousError(
            f"it has several sets of frequencies: {'; '.join(labels[k] for k in numbers)}. Choose one by its number or "
            f"name: give {named('distribution', str(numbers[0] + 1))}, say.",
            Place(name),
            [Choice(f"Frequencies {labels[k]}", {"distribution": str(k + 1)}) for k in numbers],
        )
    note = (
        "The frequencies are the PairDistribution's, not those of the Distributions object. "
        f"To pick another, use {named('distribution')}."
    )
    return usable[0], [note] if len(found) > 1 else []


def _rows_by_name(data: Tableaux) -> dict[tuple[_Owner, str], list[int]]:
    """The candidates that each way of naming one may mean."""
    rows = defaultdict[tuple[_Owner, str], list[int]](list)
    for row, (label, tableau) in enumerate(zip(with_overt_forms(data), data.batch.tableau_of.tolist(), strict=True)):
        forms = [label]
        if data.overt is not None and data.outcomes[row] == row:
            forms.append(data.overt[row])
        for key in product((None, tableau, data.inputs[tableau]), forms):
            rows[key].append(row)
    return rows


def _owner(data: Tableaux, input: str | None) -> _Owner:
    """An input that we tagged with its tableau's number means that tableau."""
    if input is None:
        return None
    plain = untagged([input])[0]
    if plain != input:
        tableau = int(input.rpartition("{#")[2].rstrip("}")) - 1
        if 0 < tableau < len(data) and data.inputs[tableau] == plain:
            return tableau
    return plain


def with_frequencies(data: Tableaux, found: Sequence[Frequencies], name: str, which: str | None) -> Tableaux:
    """An output is a candidate's label or, with hidden structure, an overt form."""
    chosen, notes = _chosen(found, name, which)
    owners, rows = data.batch.tableau_of.tolist(), _rows_by_name(data)
    given: dict[tuple[_Owner, str], list[float]] = defaultdict(list)
    for input, output, weight in chosen.pairs:
        given[_owner(data, input), untagged([output])[0]].append(weight)
    frequencies, unknown = np.zeros(len(owners)), []
    for (owner, output), weights in given.items():
        places = rows.get((owner, output), [])
        if not places and isinstance(owner, str):
            places = rows.get((owner.strip("/|"), output), [])
        if owner is None and len({owners[row] for row in places}) > 1 and any(weights):
            message = f'"{output}" is a candidate in several tableaux. Label its row "input{ARROW}output".'
            raise HGInteropError(message, Place(name))
        if len(places) > len(weights):
            # As in Praat, an input means the first tableau that has it.
            places = [row for row in places if owners[row] == owners[places[0]]]
        if len(places) == len(weights):
            frequencies[places] += weights
        elif places:
            frequencies[places[0]] += sum(weights)
        elif any(weights):
            unknown.append(f"{owner} → {output}" if isinstance(owner, str) else output)
    if unknown:
        message = (
            f"some frequencies belong to no candidate: {listing(unknown, 4)}. Correct them, or add the candidates."
        )
        raise HGInteropError(message, Place(name))
    frequencies = np.bincount(data.outcomes, frequencies, len(owners)).astype(float)
    return replace(data, frequencies=frequencies, notes=(*data.notes, *notes, *chosen.notes))
