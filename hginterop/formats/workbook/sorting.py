"""Notices that a sort has moved candidates to other tableaux.

Where an input stands on its tableau's first row alone, as OTSoft needs, sorted rows still look like tableaux. So the
workbook records which candidates went with which input. Editing, adding, deleting or relabelling a row moves none.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from hginterop.data.tableaux import Tableaux
from hginterop.formats.ooxml.fingerprints import Prints, fingerprint, fingerprints, packed, unpacked


def _of_labels(labels: Sequence[str]) -> Prints:
    known = {label: fingerprint(label) for label in set(labels)}
    return np.fromiter(map(known.__getitem__, labels), np.uint32, len(labels))


def _stirred(prints: Prints) -> Prints:
    """So that sums of different fingerprints are seldom equal. 0 stays 0."""
    return (prints ^ (prints >> np.uint32(15))) * np.uint32(0x2C1B3C6D)


def _prints(data: Tableaux) -> dict[str, Prints]:
    """`rows` has each candidate's label and numbers. The order of the constraints, or a new blank one, is nothing."""
    labels = _of_labels(data.candidates)
    rows = labels + _stirred(fingerprints(data.frequencies))
    for name, marks in zip(data.constraints, data.violations.T, strict=True):
        rows += _stirred(_stirred(fingerprints(marks)) * np.uint32(fingerprint(name) | 1))
    return {
        "inputs": _of_labels(data.inputs),
        "sizes": data.batch.sizes.astype(np.uint32),
        "labels": labels,
        "rows": rows,
    }


def grouping_record(data: Tableaux) -> dict[str, str]:
    return {name: packed(prints) for name, prints in _prints(data).items()}


def unpacked_grouping(record: Mapping[str, str]) -> dict[str, Prints]:
    """It raises ValueError if the record is damaged."""
    old = {name: unpacked(record.get(name, "")) for name in ("inputs", "sizes", "labels", "rows")}
    sizes = old["sizes"]
    tableaux_agree = len(sizes) == len(old["inputs"]) > 0 and sizes.all()
    if not (tableaux_agree and sizes.sum() == len(old["labels"]) == len(old["rows"])):
        raise ValueError("it describes no tableaux")
    return old


def moved_candidate(data: Tableaux, record: Mapping[str, str]) -> int | None:
    """A candidate that was in another tableau when the record was made, if there is one."""
    old, new = unpacked_grouping(record), _prints(data)
    if all(np.array_equal(old[name], new[name]) for name in new):
        return None
    for key in ("rows", "labels"):
        if (row := _under_another_input(old, new, key)) is not None:
            return row
    return _regrouped(old, new)


def _under_another_input(old: Mapping[str, Prints], new: Mapping[str, Prints], key: str) -> int | None:
    before, after = (
        list(zip(np.repeat(own["inputs"], own["sizes"]).tolist(), own[key].tolist(), strict=True)) for own in (old, new)
    )
    lost, gained = Counter(before) - Counter(after), Counter(after) - Counter(before)
    # Between inputs that are there both times. Otherwise one was relabelled, added or deleted.
    inputs = set(np.intersect1d(old["inputs"], new["inputs"]).tolist())
    left = {row for input, row in lost if input in inputs}
    if key == "labels":
        # A label that many tableaux share may be dropped from one and added to another by chance.
        left &= {label for label, times in Counter(old[key].tolist()).items() if times == 1}
    moved = {(input, row) for input, row in gained if input in inputs and row in left}
    return next((k for k, pair in enumerate(after) if pair in moved), None)


def _regrouped(old: Mapping[str, Prints], new: Mapping[str, Prints]) -> int | None:
    """Where inputs repeat: the first row of a tableau that is new, though the rows and inputs are all as they were."""
    if not all(np.array_equal(np.sort(old[key]), np.sort(new[key])) for key in ("rows", "inputs")):
        return None
    starts = [np.cumsum(own["sizes"], dtype=np.intp) - own["sizes"] for own in (old, new)]
    before, after = (np.add.reduceat(_stirred(own["rows"]), at) for own, at in zip((old, new), starts, strict=True))
    strange = np.flatnonzero(~np.isin(after, before))
    return int(starts[1][strange[0]]) if len(strange) else None
