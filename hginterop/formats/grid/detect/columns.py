"""Gives each column its role."""

from dataclasses import dataclass, replace

import numpy as np

from hginterop.data.layout import Verdict
from hginterop.errors import HGInteropError
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.choices import Question
from hginterop.formats.grid.detect.column_rules import AFTER, AMONG, BESIDE, BOOKKEEPING
from hginterop.formats.grid.detect.frequency import find_frequency
from hginterop.formats.grid.detect.label_columns import marks_rows
from hginterop.formats.grid.detect.rules import STORED, given
from hginterop.formats.grid.detect.survey import Column, Survey
from hginterop.formats.grid.detect.tables import other_tables
from hginterop.formats.grid.labels import LETTER

WINNERS = Verdict("winner", "pointing-hands", "a hand marks each winner")
BEFORE_THE_LABELS = Verdict("keep", "before-the-labels", BOOKKEEPING)
EMPTY = Verdict("ignore", "beside-the-table", BESIDE)
COPY = Verdict("ignore", "copy-of-the-table", "a copy of the table")
_APART = {"after-a-gap", "constraint-after-the-end", "counts-after-the-end"}


@dataclass
class Columns:
    verdicts: dict[int, Verdict]
    kept: list[int]
    """Those set aside whose values stay with the tableaux."""
    notes: list[str]

    def with_role(self, role: str) -> list[int]:
        return sorted(column for column, verdict in self.verdicts.items() if verdict.role == role)

    def only(self, role: str) -> int | None:
        return next(iter(self.with_role(role)), None)


def find_columns(table: Survey) -> Columns:
    _labels(table)
    _before_the_constraints(table)
    find_frequency(table, _undecided(table))
    _constraints(
        table, [c for c in range(table.grid.width) if c not in table.verdicts or table.verdicts[c].role == "constraint"]
    )
    if any(verdict.rule in _APART for verdict in table.verdicts.values()) and (copy := other_tables(table)):
        table.verdicts |= dict.fromkeys(copy, COPY)
        table.doubts = {rule: own for rule, own in table.doubts.items() if own[0] not in copy}
    if table.doubts:
        raise _question(table)
    if not table.constraints:
        raise HGInteropError(
            "there are no constraints. Put their names in this row, after the input, candidate and frequency.",
            table.grid.place(table.header.names_row),
        )
    _note_doubtful(table)
    kept = [
        c for c, verdict in table.verdicts.items() if verdict.role == "keep" and table.filled[c] and table.headings[c]
    ]
    verdicts = {
        column: replace(verdict, role="ignore") if verdict.role == "keep" else verdict
        for column, verdict in sorted(table.verdicts.items())
        if verdict.role in ("frequency", "constraint") or table.grid.codes[column].any()
    }
    return Columns(verdicts, sorted(kept), table.notes)


def _undecided(table: Survey) -> list[int]:
    return [column for column in range(table.grid.width) if column not in table.verdicts]


def _labels(table: Survey) -> None:
    header = table.header
    headings = {"input": vocabulary.INPUT, "candidate": vocabulary.CANDIDATE | vocabulary.OVERT}
    for role, column in (("input", header.input), ("candidate", header.candidate), ("parse", header.parse)):
        if column is None:
            continue
        if table.given.get(column) == role:
            table.verdicts[column] = given(role)
        elif table.keys[column] in headings.get(role, vocabulary.PARSE | vocabulary.CANDIDATE):
            table.verdicts[column] = Verdict(role, "headed-as-labels", "its heading says so")
        else:
            table.verdicts[column] = Verdict(role, "labels-before-the-numbers", "labels before the numbers")


def _before_the_constraints(table: Survey) -> None:
    for column in _undecided(table):
        if table.given.get(column) == "ignore":
            table.verdicts[column] = given("keep")
        elif column in table.given:
            continue
        elif table.stored.get(column) == "ignore":
            table.verdicts[column] = Verdict("keep", "stored", STORED)
        elif column < table.header.edge and _has_pointers(table, column):
            table.verdicts[column] = WINNERS
        elif column < table.header.edge and table.frequency_rank(column) is None:
            table.verdicts[column] = BEFORE_THE_LABELS if table.headings[column] else EMPTY


def _has_pointers(table: Survey, column: int) -> bool:
    if not table.filled[column]:
        return False
    codes = np.unique(table.grid.codes[column, table.body.rows])
    texts = table.grid.values.labels(codes[codes != 0][:60])
    return bool(texts) and marks_rows(texts) and not all(map(LETTER.fullmatch, texts))


def _constraints(table: Survey, free: list[int]) -> None:
    """They run from left to right until a computed column, or a gap and then something else."""
    ended = gap = False
    for index, column in enumerate(free):
        if table.given.get(column) == "constraint":
            table.verdicts[column] = given("constraint")
        elif table.stored.get(column) == "constraint":
            fitted = table.headings[column] in table.options.fitted_constraints
            table.verdicts[column] = Verdict("constraint", "stored", "it was fitted" if fitted else STORED)
        elif not table.filled[column] and not table.headings[column]:
            table.verdicts[column], gap = EMPTY, bool(table.constraints)
            continue
        elif column not in table.verdicts:
            table.record(column, (AFTER if ended else AMONG).decide(Column(table, column, free[index + 1 :], gap)))
        verdict = table.verdicts[column]
        if verdict.role == "constraint":
            table.constraints.append(column)
            gap = False
        elif table.constraints and not any(column in own for own in table.doubts.values()):
            ended = ended or gap or verdict.role != "keep"


def _question(table: Survey) -> Question:
    """One question, about all the columns that have the first doubt."""
    rule, columns = next(iter(table.doubts.items()))
    row = None
    if not table.headings[columns[0]]:
        row = int(table.body.rows[table.grid.codes[columns[0], table.body.rows].astype(bool).argmax()])
    roles = tuple(dict.fromkeys([*rule.answers, "frequency"])) if table.frequency is None else rule.answers
    return table.ask(columns, rule.doubt([f'"{table.headings[c]}"' for c in columns]), roles, rule.name, row)


def _note_doubtful(table: Survey) -> None:
    for column, verdict in table.verdicts.items():
        if verdict.rule == "counts-after-the-end":
            table.notes.append(
                f'Column {table.grid.letter(column)} ("{table.headings[column]}") stands apart from the constraints, '
                f"and is not read. If it is one, give {table.as_constraint(column)}."
            )
