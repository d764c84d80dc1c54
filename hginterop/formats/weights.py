"""Writes our own file of weights."""

import json
from collections.abc import Sequence

from hginterop.data.grammar import Grammar
from hginterop.formats.cells import number_text
from hginterop.formats.grid.labels import GUARD_NOTE, guarded, quoted_if_needed
from hginterop.formats.grid.signs import check_writable
from hginterop.formats.stored_settings import FORMAT_VERSION, stored_settings
from hginterop.options.files import WriteOptions

FIRST_WORDS = "# hginterop weights "
"""The rest of the first line is JSON, with each column's settings."""


def weights_file(grammars: Sequence[Grammar], options: WriteOptions) -> tuple[bytes, list[str]]:
    """A tab-delimited file with a column for each model, and notes."""
    notes = [note for g in grammars if g.values == "weights" for note in check_writable(g.weights, options, "weight")]
    settings = list(map(stored_settings, grammars))
    lines = [FIRST_WORDS + json.dumps({"format_version": FORMAT_VERSION, "columns": settings})]
    lines.append("\t".join(["Constraint", *(g.model or "Weight" for g in grammars)]))
    plain = [" ".join(name.split()) for name in grammars[0].names]
    names = guarded(plain, integers=False)
    if names != plain:
        notes.append(GUARD_NOTE)
    for k, name in enumerate(quoted_if_needed(names)):
        lines.append("\t".join([name, *(number_text(g.weights[k]) for g in grammars)]))
    return "".join(f"{line}\r\n" for line in lines).encode(errors="replace"), notes
