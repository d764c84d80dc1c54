"""Stores a sheet's Layout in its workbook, and reuses each part of it only while the cells still bear it out."""

from dataclasses import replace
from typing import Any

from hginterop.data.layout import StoredSigns
from hginterop.data.source import Source
from hginterop.data.tableaux import Tableaux
from hginterop.errors import AmbiguousError, Choice
from hginterop.formats.grid.choices import COLUMN_ROLES, anchors
from hginterop.formats.grid.reading import read_grid
from hginterop.formats.grid.signs import pattern_of
from hginterop.formats.grid.table import Grid
from hginterop.formats.workbook.record import Record, weights_digest
from hginterop.formats.workbook.sorting import grouping_record, moved_candidate
from hginterop.formats.workbook.summary_reading import Summary
from hginterop.options.files import ReadOptions
from hginterop.options.naming import named

_SIGNS = ("violation_signs", "weight_signs")
_OTHERS = ("decimal", "repeated_inputs")


def reading_record(data: Tableaux) -> Record:
    """What the next run needs to read the sheet as this one did. What the rules decided, they will decide again."""
    source, roles = data.source, dict.fromkeys(data.constraints, "constraint")
    if not source or not source.layout:
        return Record(
            reading={"violation_signs": "as-written"},
            patterns={"violation_signs": pattern_of(data.violations)},
            roles=dict.fromkeys(data.columns, "ignore") | roles,
            grouping=grouping_record(data),
        )
    layout = source.layout
    signs = {name: own for name, own in layout.signs.items() if own.verdict.rule in ("given", "stored")}
    others = {name: getattr(source.options, name) for name in _OTHERS if getattr(source.options, name)}
    stored = {
        layout.headings.get(column, ""): own.role for column, own in layout.columns.items() if own.rule == "stored"
    }
    return Record(
        reading=others | {name: own.verdict.role for name, own in signs.items()},
        patterns={name: own.pattern for name, own in signs.items()},
        rows=source.choices["row"],
        chosen_columns=source.choices["column"],
        roles=stored | roles,
        row=source.row_weights,
        grouping=grouping_record(data),
    )


def read_as_before(grid: Grid, source: Source, options: ReadOptions, summary: Summary) -> Tableaux:
    """The tableaux of an annotated sheet, with the summary's weights. What the user now asks comes first."""
    record = summary.record
    signs = {
        name: StoredSigns(record.reading[name], record.patterns.get(name)) for name in _SIGNS if name in record.reading
    }
    data = read_grid(replace(grid, roles=record.roles, signs=signs), source, _with_stored(grid, options, record))
    if not options.moved_rows:
        _check_not_sorted(data, grid, record)
    data = replace(data, grammars=summary.settle(data, options.weights_from))
    _check_version_1_signs(data, grid, record)
    return data


def _with_stored(grid: Grid, options: ReadOptions, record: Record) -> ReadOptions:
    stored: dict[str, Any] = {name: record.reading.get(name) for name in _OTHERS if not getattr(options, name)}
    if not options.row and anchors(grid, "row", list(record.rows)) == record.rows:
        stored["row"] = tuple(record.rows)
    present = anchors(grid, "column", list(record.chosen_columns))
    # A role that only one column can have goes to the column that is named now.
    taken = {role for role in map(_role, options.column) if role in COLUMN_ROLES and not COLUMN_ROLES[role][1]}
    kept = [own for own, ends in record.chosen_columns.items() if present[own] == ends and _role(own) not in taken]
    return replace(options, column=(*(own for own in kept if own not in options.column), *options.column), **stored)


def _role(setting: str) -> str:
    return setting.rpartition("=")[2].strip().casefold()


def _check_not_sorted(data: Tableaux, grid: Grid, record: Record) -> None:
    layout = data.source and data.source.layout
    if not layout or not record.grouping or layout.input_column is None:
        return
    inputs = grid.codes[grid.column_index(layout.input_column), grid.row_indices(layout.candidate_rows)]
    if not inputs.all() and (row := moved_candidate(data, record.grouping)) is not None:
        raise AmbiguousError(
            f'the candidate "{data.candidates[row]}" now stands under the input '
            f'"{data.inputs[data.batch.tableau_of[row]]}", in other company than at the last run. Sorting mixes up '
            "tableaux whose input is on their first row alone. Undo the sort, or go back to an earlier copy. If the "
            f"rows are where you want them, give {named('moved_rows', 'accept')}.",
            replace(grid.where, row=int(layout.candidate_rows[row])),
            [Choice("The rows are where I want them", {"moved_rows": "accept"})],
        )


def _check_version_1_signs(data: Tableaux, grid: Grid, record: Record) -> None:
    """Version 1 stored a convention without the signs that it was for. It holds if no number has changed."""
    layout = data.source and data.source.layout
    if not layout or layout.signs["violation_signs"].verdict.rule != "stored" or "violation_signs" in record.patterns:
        return
    signs = layout.signs["violation_signs"]
    if (signs.verdict.role, signs.pattern) == ("as-written", "some negative"):
        return
    if record.version_1_digest in ("", weights_digest(data, data.grammars)):
        return
    readings = {"negative": "-1 is a violation", "as-written": "-1 is a reward"}
    ways = ", or ".join(f"{named('violation_signs', role)} if {said}" for role, said in readings.items())
    raise AmbiguousError(
        f"the signs of the violations may have been changed since the last run. Give {ways}.",
        grid.where,
        [Choice(said, {"violation_signs": role}) for role, said in readings.items()],
    )
