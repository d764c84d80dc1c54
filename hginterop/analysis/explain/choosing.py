"""Finds the tableau and the candidates that a user means."""

from collections.abc import Callable, Sequence
from unicodedata import normalize

import numpy as np

from hginterop.data.names import loosely
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, listing, suggestion
from hginterop.options.naming import named

_READINGS: tuple[Callable[[str], str], ...] = (
    str,
    lambda label: normalize("NFC", label).strip(),
    lambda label: normalize("NFC", label).strip().strip("/[]"),
    lambda label: loosely(label).strip("/[]"),
)
"""From strict to loose: slashes, brackets, case and spacing count only where they must."""


def _matches(typed: str, labels: Sequence[str]) -> list[int]:
    for reading in _READINGS:
        wanted = reading(typed)
        if found := [k for k, label in enumerate(labels) if reading(label) == wanted]:
            return found
    return []


def find_tableau(data: Tableaux, wanted: str | int | None) -> tuple[int, list[str]]:
    """The index of the tableau with that input, or with that number counting from 1, and any note on the choice."""
    place = data.place
    inputs = f"The inputs are {listing(dict.fromkeys(data.inputs))}."
    if wanted is None:
        if len(data) > 1:
            raise HGInteropError(
                f"say which tableau to explain, with {named('input')} or {named('tableau')}. {inputs}", place
            )
        return 0, []
    if not isinstance(wanted, str):
        if wanted not in range(1, len(data) + 1):
            raise HGInteropError(f"there is no tableau {wanted}. They are numbered from 1 to {len(data):,}.", place)
        return int(wanted) - 1, []
    found = _matches(wanted, data.inputs)
    if not found:
        hint = f" To pick one by its number, use {named('tableau', int(wanted))}." if wanted.isdecimal() else ""
        raise HGInteropError(f'there is no input "{wanted}".{hint or suggestion(wanted, data.inputs)} {inputs}', place)
    if len(found) == 1:
        return found[0], []
    spans = [slice(*data.offsets[t : t + 2]) for t in found]
    forms = {
        (data.inputs[t], *sorted(zip(data.candidates[rows], map(tuple, data.violations[rows].tolist()), strict=True)))
        for t, rows in zip(found, spans, strict=True)
    }
    if len(forms) > 1:
        numbers = listing(t + 1 for t in found)
        raise HGInteropError(
            f'"{wanted}" is the input of different tableaux, numbers {numbers}. '
            f"Pick one with {named('tableau', found[0] + 1)}, say.",
            place,
        )
    note = f"{len(found):,} tableaux have this input and the same violations. This is the first, number {found[0] + 1}"
    return found[0], [note + (", with its own frequencies only." if np.any(data.frequencies) else ".")]


def find_candidates(tableau: Tableaux, wanted: Sequence[str]) -> list[int]:
    found: list[int] = []
    for label in wanted:
        if not (rows := _matches(label, tableau.candidates)):
            raise HGInteropError(
                f'{tableau.inputs[0]} has no candidate "{label}".{suggestion(label, tableau.candidates)} '
                f"Its candidates are {listing(tableau.candidates)}."
            )
        found += rows
    return list(dict.fromkeys(found))
