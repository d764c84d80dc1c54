"""How a table was understood: the role of each row and column, and why. Both count from 0, as from cell A1."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from hginterop.data.arrays import Ints

Pattern = Literal["none negative", "some negative", "mostly negative", "all negative"]
"""The signs of the numbers that are not 0."""


@dataclass(frozen=True)
class Verdict:
    role: str
    rule: str
    """The name of the rule that decided it. It is "given" for the user's own choice."""
    reason: str


CANDIDATE = Verdict("candidate", "labelled-row", "labelled, under the header")


@dataclass(frozen=True)
class Signs:
    verdict: Verdict
    """Its role is the convention, as the option names it."""
    pattern: Pattern


@dataclass(frozen=True)
class StoredSigns:
    """A convention that a workbook was read with, and the signs that its cells then had, if those are known."""

    convention: str
    pattern: Pattern | None = None

    def holds_for(self, pattern: Pattern) -> bool:
        had_rewards = self.convention == "as-written" and self.pattern != "none negative"
        return self.pattern in (None, pattern) or (had_rewards and pattern == "some negative")


@dataclass(frozen=True)
class Check:
    """One of the sheet's own computed columns, beside what our reading gives."""

    column: int
    kind: str
    """"harmonies", "exponentiated harmonies" or "probabilities"."""
    compared: int
    differing: int
    row: int
    """Where the two differ most."""
    theirs: float
    ours: float


@dataclass(frozen=True, eq=False)
class Layout:
    header_rows: tuple[int, ...]
    """The row of names, the row of abbreviations if there is one, and any header repeated lower down."""
    candidate_rows: Ints
    """The row of each candidate, tableau by tableau."""
    offsets: Ints
    """Where each tableau begins among those, and where the last ends."""
    input_rows: Ints
    """For each tableau, the row with its input."""
    input_column: int | None
    candidate_column: int
    constraint_columns: tuple[int, ...]
    inputs_among_candidates: bool = False
    """Whether the inputs have no column of their own."""
    overt_rows: Ints | None = None
    """For each candidate, the row with its overt form and frequency, if that is not its own."""
    overt_column: int | None = None
    frequency_column: int | None = None
    winner_column: int | None = None
    kept_columns: tuple[int, ...] = ()
    """Those set aside whose values stay with the tableaux, such as tab.prob."""
    abbreviations_row: int | None = None
    weights_rows: tuple[int, ...] = ()
    headings: Mapping[int, str] = field(default_factory=dict)
    rows: Mapping[int, Verdict] = field(default_factory=dict)
    """Each filled row, but for those that are plainly candidates."""
    columns: Mapping[int, Verdict] = field(default_factory=dict)
    structure: Mapping[str, Verdict] = field(default_factory=dict)
    """Where the "inputs" are, how the candidates form "tableaux", and any hidden "parses"."""
    signs: Mapping[str, Signs] = field(default_factory=dict)
    """By the option that would set them: "violation_signs", and "weight_signs" if there are weights."""
    decimal: str | None = None
    separator: str | None = None
    encoding: str | None = None
    """Its name, if it is not Unicode."""
    checks: tuple[Check, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def weights_row(self) -> int | None:
        return self.weights_rows[0] if self.weights_rows else None

    @property
    def region(self) -> tuple[tuple[int, int], tuple[int, int]]:
        """The first and the last cell of the table, each as a row and a column."""
        rows = [*self.header_rows, *self.weights_rows, self.input_rows.min(), self.candidate_rows.max()]
        labels = (self.input_column, self.candidate_column, self.overt_column, self.frequency_column)
        columns = [*self.constraint_columns, *(column for column in labels if column is not None)]
        return (int(min(rows)), min(columns)), (int(max(rows)), max(columns))

    def row_runs(self) -> Iterator[tuple[int, int, Verdict]]:
        """The first and last row of each run that has one verdict."""
        judged = {row: own for row, own in self.rows.items() if own.role != "candidate" or own.rule == "given"}
        verdicts = list(dict.fromkeys([CANDIDATE, *judged.values()]))
        rows = np.union1d(self.candidate_rows, list(judged)).astype(np.intp)
        codes = np.zeros(len(rows), np.intp)
        codes[np.searchsorted(rows, list(judged))] = list(map(verdicts.index, judged.values()))
        starts = np.flatnonzero(np.diff(codes, prepend=-1)).tolist()
        for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
            yield int(rows[start]), int(rows[end - 1]), verdicts[codes[start]]
