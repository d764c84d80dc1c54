"""Labels in a grid: how they are written so that they read back the same, and how they are read."""

import re
from collections.abc import Sequence

import numpy as np

from hginterop.data.arrays import Ints
from hginterop.data.tableaux import Tableaux
from hginterop.formats.cells import ERRORS, HANDS, number
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.grouping import Groups, recurring
from hginterop.formats.grid.profiles import unusual_columns
from hginterop.formats.grid.signs import pattern_of
from hginterop.formats.grid.sums import MOST_STRAYS, find_subtotals, sums_above
from hginterop.formats.grid.table import MISSING, DistinctCells, Grid
from hginterop.options.numbers import SPACES

ARROW = " \\-> "
"""Parts an overt form from its parse, as in Praat."""
END_OF_TABLEAUX = "[end of tableaux]"

MARK = " †"
"""Ends the heading of each column that we add."""

OLD = " old"
"""Follows the mark on a column that we no longer update."""
GUARD_NOTE = (
    "Labels that a spreadsheet would take for a formula, number or date have an apostrophe before them. "
    "hginterop drops it."
)

_OURS = re.compile(rf"(?:Observed|Harmony|(?:H|P|P overt)\(.+\)){MARK}(?:{OLD})?")
_TAG = re.compile(r" ?\{#[0-9]+\}\Z")
LETTER = re.compile(r"\(?(?:[a-z]|[0-9]{1,2})[.)]")
"""As in "b.", by which a paper numbers its candidates."""
_HAND = re.compile(rf"({LETTER.pattern})?[{SPACES}]*[{HANDS}][{SPACES}\ufe0f]*(?=.)", re.DOTALL)
_INTEGER = re.compile(r"'*(?:0|[1-9][0-9]{0,10})")
# What a spreadsheet takes for a formula, a number, a date or a truth value when it opens a CSV file.
_NOT_TEXT = re.compile(
    r"'*(?:[-+=@#−＝＋－＠]|[(.,$€£]*\s*\d[\d\s.,:/%)eE+-]*(?:[ap]m?)?\Z|(?:true|false)\Z"
    r"|(?:\d+[-/ ]?)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/ .,]*(?:(?<![a-z])|(?=\d))[\d ,/-]*\Z"
    r"|\d+[-/ ]?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))",
    re.IGNORECASE,
)


def annotations(grid: Grid) -> dict[int, tuple[int, str]]:
    """The file's columns of our results, and copies of them, each with the row and text of its heading.

    A heading that was pasted under other cells does not make their column ours.
    """
    texts = grid.values.texts
    codes = [code for code in grid.values.starting("HOP").tolist() if _OURS.fullmatch(texts[code])]
    if not codes:
        return {}
    headings = np.isin(grid.codes, codes)
    columns = np.flatnonzero(headings.any(axis=1))
    rows = headings[columns].argmax(axis=1)
    above = np.array([np.count_nonzero(grid.codes[c, :r]) for c, r in zip(columns, rows, strict=True)])
    # A title or a note may stand over a heading, in the row of the others.
    heads = (above == 0) | np.isin(rows, rows[above == 0] if (above == 0).any() else rows.min())
    return {
        int(grid.columns[c]): (int(grid.rows[r]), grid.text(r, c))
        for c, r in zip(columns[heads].tolist(), rows[heads].tolist(), strict=True)
    }


def with_overt_forms(data: Tableaux) -> list[str]:
    """The candidates' labels, each after its overt form if there is hidden structure."""
    if data.overt is None:
        return list(data.candidates)
    return list(map(ARROW.join, zip(data.overt, data.candidates, strict=True)))


def parted(labels: list[str]) -> tuple[list[str], list[str]]:
    """The overt forms and parses, if every label has both; otherwise no overt forms, and the labels."""
    if not all(ARROW in label for label in labels):
        return [], labels
    overt, parses = map(list, zip(*(label.split(ARROW, 1) for label in labels), strict=True))
    return overt, parses


def protected(labels: Sequence[str]) -> list[str]:
    """With a tag on each label that itself ends in one, which reading would take off."""
    return [f"{label} {{#1}}" if label.endswith("}") and _TAG.search(label) else label for label in labels]


def distinct_inputs(inputs: Sequence[str]) -> list[str]:
    """With its tableau's number as a tag on each input that has come before."""
    first: dict[str, int] = {}
    pairs = enumerate(zip(inputs, protected(inputs), strict=True), 1)
    return [safe if first.setdefault(own, t) == t else f"{own} {{#{t}}}".lstrip() for t, (own, safe) in pairs]


def untagged(labels: list[str]) -> list[str]:
    return [_TAG.sub("", label) for label in labels] if "{#" in "".join(labels) else labels


def _at_risk(label: str, integers: bool) -> bool:
    return bool(_NOT_TEXT.match(label)) and (integers or not _INTEGER.fullmatch(label))


def guarded(labels: Sequence[str], integers: bool = True) -> list[str]:
    """With an apostrophe before each label that a spreadsheet would not keep as text.

    Without `integers`, a label such as 12 is left alone, since it looks the same as a number.
    """
    changed = {label: f"'{label}" for label in set(labels) if _at_risk(label, integers)}
    return [changed.get(label, label) for label in labels]


def unguarded(labels: list[str], integers: bool = True) -> list[str]:
    if "\0'" not in "\0" + "\0".join(labels):
        return labels
    return [label[1:] if label[:1] == "'" and _at_risk(label, integers) else label for label in labels]


def quoted(labels: Sequence[str]) -> list[str]:
    return ['"' + label.replace('"', '""') + '"' for label in labels]


def quoted_if_needed(labels: Sequence[str]) -> list[str]:
    """For tab-delimited text, where only a label that would be read as quoted is quoted."""
    return [quoted([label])[0] if len(label) > 1 and label[0] == label[-1] == '"' else label for label in labels]


def without_hands(labels: list[str]) -> tuple[list[str], Ints]:
    """The labels without the pointing hands before them, and the indices of those that had one."""
    found = {index: hand for index, label in enumerate(labels) if (hand := _HAND.match(label))}
    labels = labels.copy()
    for index, hand in found.items():
        letter = f"{hand[1]} " if hand[1] else ""
        labels[index] = letter + labels[index][hand.end() :]
    return labels, np.array(list(found), np.intp)


def is_tagged(label: str) -> bool:
    """We tag a label that we write if it could be taken for anything else."""
    return bool(_TAG.search(label))


def _tagged(labels: Sequence[str], reserved: Sequence[str] = ()) -> list[str]:
    """With a tag on each label that would be read as something else."""
    special = {"", END_OF_TABLEAUX, *ERRORS, *reserved}
    return [f"{label} {{#1}}".lstrip() if label in special else label for label in protected(labels)]


def written_names(data: Tableaux, names: Sequence[str], plain: bool = False) -> list[str]:
    """Constraint names for a header, where a name such as 1 would be taken for a weight.

    A `plain` file has no other way to say that a column of unusual numbers is a constraint.
    """
    special = [name for name in names if number(name, "point") is not None or name in MISSING]
    if plain:
        groups = Groups(data.offsets[:-1], len(data.candidates))
        worded = [k for k, name in enumerate(data.constraints) if vocabulary.is_covariate(name)]
        profiles = unusual_columns(data.violations, groups, worded)
        special += [
            names[k]
            for k, profile in profiles.items()
            if k in worded or (profile.is_striking and not vocabulary.like_constraint(data.constraints[k]))
        ]
        if pattern_of(data.violations) == "mostly negative":
            special.append(names[0])
    return _tagged(names, special)


def written_labels(data: Tableaux, distinct: bool = False) -> tuple[list[str], list[str], list[str]]:
    """The inputs and candidates as a grid holds them, and notes on any that were changed.

    `distinct` tags every input that has come before, not only those that would be ambiguous.
    """
    notes = []
    candidates = with_overt_forms(data)
    if data.overt is not None:
        notes.append(
            f'Hidden structure is written as "overt{ARROW}parse", with each frequency on the first parse. '
            "hginterop reads it back, but OTSoft and maxent.ot would take each parse for an output of its own."
        )
    values = DistinctCells()
    codes = [values.add(labels, len(labels)).astype(np.intp) for labels in (data.inputs, candidates)]
    again, strangers = recurring(Groups(data.offsets[:-1], len(candidates)), *codes)
    # With one candidate each, the inputs stand on every row, where neighbours with one label would be joined.
    tagged = again if distinct or len(data) == len(candidates) else strangers
    inputs = _tagged(data.inputs)
    if tagged.any():
        inputs = np.where(tagged, np.array(distinct_inputs(data.inputs), object), np.array(inputs, object)).tolist()
        reason = "maxent.ot pools rows with the same input" if distinct else "it could be taken for part of the first"
        notes.append(
            f'An input that comes again is tagged with its tableau\'s number, as in "{inputs[tagged.argmax()]}", since '
            f"{reason}. hginterop drops the tags when it reads the file."
        )
    reserved = list(vocabulary.spellings(vocabulary.TOTALS + vocabulary.STATISTICS))
    reserved += [candidates[row] for row in _doubtful_rows(data)]
    subtotals = find_subtotals(np.column_stack([data.frequencies, data.violations]), data.offsets, codes[1], 0)
    return inputs, _tagged(candidates, [*reserved, *(candidates[row] for row in subtotals.rows[:1].tolist())]), notes


def _doubtful_rows(data: Tableaux) -> list[int]:
    """The candidates whose numbers are the sums or means of the others', or that alone have fractions."""
    table = np.column_stack([data.frequencies, data.violations])
    fractional = np.flatnonzero((data.violations != np.rint(data.violations)).any(axis=1))
    attested = (data.batch.totals(data.frequencies) > 0)[data.batch.tableau_of]
    # Only a tableau with no frequencies at all is written with blanks for them.
    found: list[int] = fractional[~attested[fractional]].tolist() if len(fractional) <= MOST_STRAYS else []
    if not attested.any():
        found = [row for row in found if row == len(table) - 1]
    for row in {0, len(table) - 1} if data.batch.sizes[0] == 1 else {len(table) - 1}:
        sums = sums_above(table[row], np.delete(table, row, axis=0), 0)
        if sums > 1 or (sums and table[row, 0]) or fractional.tolist() == [row]:
            found.append(row)
    return found
