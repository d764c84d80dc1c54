"""A layout in the making. It counts rows and columns as the grid does."""

from dataclasses import dataclass, field

import numpy as np

from hginterop.data.arrays import Floats, Ints
from hginterop.data.layout import Check, Layout, Signs, Verdict
from hginterop.formats.grid.detect.columns import Columns
from hginterop.formats.grid.detect.header import Header
from hginterop.formats.grid.detect.rows import Body
from hginterop.formats.grid.grouping import Groups
from hginterop.formats.grid.numbers import Numbers
from hginterop.formats.grid.table import Grid

INPUTS = {
    "column": Verdict("column", "inputs-in-a-column", "the inputs have a column"),
    "corner": Verdict("corner", "input-in-the-header", "each tableau has its input in its header"),
    "rows": Verdict("rows", "inputs-between-slashes", "each input stands above its candidates"),
    "none": Verdict("none", "no-inputs", "there are no inputs, so the forms under a header are one tableau"),
}
NAMES = Verdict("names", "row-of-names", "the first row of names over the numbers")
ABBREVIATIONS = Verdict("abbreviations", "second-row-of-names", "a second row of names")


@dataclass
class Draft:
    grid: Grid
    header: Header
    body: Body
    groups: Groups
    columns: Columns
    weights: list[int]
    """The rows of weights."""
    decimal: str | None
    structure: dict[str, Verdict] = field(default_factory=dict)
    signs: dict[str, Signs] = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def constraints(self) -> list[int]:
        return self.columns.with_role("constraint")

    def values(self, columns: list[int]) -> Floats:
        """Candidates × columns, as they are written."""
        return Numbers(self.grid, self.decimal).loosely(self.body.rows, columns)

    def values_of(self, column: int) -> Floats:
        return self.values([column]).ravel()

    def written_weights(self, columns: list[int]) -> Floats:
        weights: Floats = Numbers(self.grid, self.decimal).loosely(np.array(self.weights[:1]), columns)[0]
        return weights

    def regroup(self, groups: Groups, order: Ints | None) -> None:
        """`order` is the candidates' new order, if they have one."""
        body, self.groups = self.body, groups
        body.input_rows = np.maximum.accumulate(body.input_rows) if (body.input_rows < 0).any() else body.input_rows
        if order is not None:
            body.rows, body.overt_rows, body.input_rows = (
                body.rows[order],
                body.overt_rows[order],
                body.input_rows[order],
            )

    def layout(self, dropped: dict[int, Verdict], hidden: dict[int, Verdict]) -> Layout:
        """`dropped` and `hidden` are the file's rows and columns that were taken out before the rules saw the rest."""
        grid, header, body = self.grid, self.header, self.body
        columns = grid.columns.tolist()
        heads = {header.names_row: NAMES}
        if header.abbreviations_row is not None:
            heads[header.abbreviations_row] = ABBREVIATIONS

        def column(index: int | None) -> int | None:
            return None if index is None else int(columns[index])

        def lines(indices: list[int]) -> tuple[int, ...]:
            return tuple(grid.rows[indices].tolist())

        verdicts = body.verdicts | heads
        return Layout(
            header_rows=lines([*heads, *body.with_role("header")]),
            candidate_rows=grid.rows[body.rows],
            offsets=self.groups.offsets,
            input_rows=grid.rows[body.input_rows[self.groups.starts]],
            input_column=column(header.input_column(grid)),
            candidate_column=columns[header.label],
            constraint_columns=tuple(columns[c] for c in self.constraints),
            inputs_among_candidates=header.input is None,
            overt_rows=None if np.array_equal(body.overt_rows, body.rows) else grid.rows[body.overt_rows],
            overt_column=None if header.parse is None else columns[header.candidate],
            frequency_column=column(self.columns.only("frequency")),
            winner_column=column(self.columns.only("winner")),
            kept_columns=tuple(columns[c] for c in self.columns.kept),
            abbreviations_row=None if header.abbreviations_row is None else int(grid.rows[header.abbreviations_row]),
            weights_rows=lines(self.weights),
            headings={columns[c]: heading for c, heading in enumerate(header.headings) if heading},
            rows=dict(zip(lines(list(verdicts)), verdicts.values(), strict=True)) | dropped,
            columns={columns[c]: verdict for c, verdict in self.columns.verdicts.items()} | hidden,
            structure={"inputs": INPUTS[header.inputs], **self.structure},
            signs=self.signs,
            decimal=self.decimal,
            separator=grid.separator,
            encoding=grid.encoding,
            checks=tuple(self.checks),
            notes=(*body.notes, *self.columns.notes, *self.notes),
        )
