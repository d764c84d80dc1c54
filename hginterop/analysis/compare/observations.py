"""A file's observations, apart from its layout: what two files must share for their likelihoods to be compared."""

from itertools import pairwise

from hginterop.data.tableaux import Tableaux

Seen = tuple[str, tuple[tuple[str, str], ...]]
"""A tableau's input, and its attested forms with their counts, sorted."""


def observations(data: Tableaux) -> list[tuple[Seen, list[int]]]:
    """Each attested tableau, with the rows of its forms in that same order."""
    forms, counts = data.overt or data.candidates, data.frequencies.tolist()
    found = []
    for label, span in zip(data.inputs, pairwise(data.offsets.tolist()), strict=True):
        cells = sorted((forms[row], f"{counts[row]:.9g}", row) for row in range(*span) if counts[row])
        if cells:
            seen = (label, tuple((form, count) for form, count, _ in cells))
            found.append((seen, [row for _, _, row in cells]))
    return found
