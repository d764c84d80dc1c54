"""Tableaux as OTSoft's text, and as CSV for maxent.ot."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence

import numpy as np

from hginterop.data.arrays import Floats
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.errors import listing
from hginterop.extending.formats import Written, grammars_to_write
from hginterop.formats.cells import number_text
from hginterop.formats.grid.labels import GUARD_NOTE, guarded, quoted, quoted_if_needed, written_labels, written_names
from hginterop.formats.grid.signs import check_writable
from hginterop.formats.weights import weights_file
from hginterop.options.files import WriteOptions
from hginterop.options.naming import named


def _texts(values: Floats, zero: str) -> list[str]:
    distinct, places = np.unique(values, return_inverse=True)
    shown = np.array([number_text(value) if value else zero for value in distinct.tolist()], dtype=object)
    texts: list[str] = shown[places].tolist()
    return texts


def _file(
    data: Tableaux,
    scored: Sequence[Scored],
    options: WriteOptions,
    rows: list[str],
    notes: list[str],
    start: bytes = b"",
) -> Written:
    notes += check_writable(data.violations, options, "violation")
    grammars, remarks = grammars_to_write(data, scored)
    companions = {}
    if grammars:
        companions["-weights.txt"], more = weights_file(grammars, options)
        notes += more
        notes.append(
            f'The weights are in the file ending "-weights.txt". To use them, give it with {named("weights")}.'
        )
    if scored:
        notes.append("This format has no place for probabilities. For those, write an .xlsx or .json file.")
    if data.columns:
        notes.append(
            f"This format has no place for the other columns: {listing(data.columns)}. An .xlsx file keeps them."
        )
    return Written(
        start + "".join(f"{row}\r\n" for row in rows).encode(errors="replace"), companions, (*notes, *remarks)
    )


def otsoft_text(data: Tableaux, scored: Sequence[Scored], options: WriteOptions) -> Written:
    inputs, candidates, notes = written_labels(data)
    groups = [
        written_names(data, data.constraints, plain=True),
        written_names(data, data.abbreviations),
        inputs,
        candidates,
    ]
    labels = [label for group in groups for label in group]
    if re.search(r"[\t\r\n]", "".join(labels)):
        notes.append("Tabs and line breaks inside labels are written as spaces, since OTSoft's text has no quoting.")
        groups = [[re.sub(r"[\t\r\n]+", " ", label) for label in group] for group in groups]
    if (safe := [guarded(group, integers=False) for group in groups]) != groups:
        notes.append(GUARD_NOTE)
        groups = safe
    if '"' in "".join(labels):
        groups = list(map(quoted_if_needed, groups))
    if foreign := [label for label in dict.fromkeys(labels) if not label.isascii()]:
        notes.append(
            "The file is in UTF-8. OTSoft expects a Windows code page, and will garble labels such as "
            f"{listing(foreign, 3)}."
        )
    if (data.violations != np.rint(data.violations)).any():
        notes.append("OTSoft rounds fractional violations to whole numbers. They are written in full.")
    names, short, inputs, candidates = groups
    column = np.full(len(candidates), "", dtype=object)
    column[data.offsets[:-1]] = inputs
    columns = [column.tolist(), candidates, _texts(data.frequencies, "0"), *(_texts(v, "") for v in data.violations.T)]
    rows = ["\t".join(["", "", "", *header]) for header in (names, short)]
    return _file(data, scored, options, rows + list(map("\t".join, zip(*columns, strict=True))), notes)


def maxent_ot_csv(data: Tableaux, scored: Sequence[Scored], options: WriteOptions) -> Written:
    inputs, candidates, notes = written_labels(data, distinct=True)
    plain = [written_names(data, data.constraints), inputs, candidates]
    safe = list(map(guarded, plain))
    names, inputs, candidates = safe
    if safe != plain:
        notes.append(GUARD_NOTE)
    if data.abbreviations != data.constraints:
        notes.append("CSV for maxent.ot has one header row, so the abbreviations are left out.")
    column = np.repeat(np.array(quoted(inputs), dtype=object), data.batch.sizes)
    # With its input on every row, a tableau that repeats its own list of candidates would be read as two.
    if len(set(zip(data.batch.tableau_of.tolist(), candidates, strict=True))) < len(candidates):
        column[np.setdiff1d(np.arange(len(column)), data.offsets)] = ""
    columns = [column.tolist(), quoted(candidates), *(_texts(v, "0") for v in (data.frequencies, *data.violations.T))]
    header = ",".join(quoted(["Input", "Output", "Frequency", *names]))
    return _file(data, scored, options, [header, *map(",".join, zip(*columns, strict=True))], notes, BOM_UTF8)
