"""What a report says, apart from how it is shown. The terminal, workbook, page and pictures all render this."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux

Cell = str | float | None
"""Text is shown as it is, even in a column of numbers. None and NaN are blank."""

PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
"""Okabe and Ito's colours, which colour-blind readers can tell apart."""


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    cells: Sequence[Cell]
    digits: int | None = None
    """Decimal places for its numbers. With None they are shown as briefly as possible."""

    def text(self, row: int) -> str:
        cell = self.cells[row]
        if isinstance(cell, str):
            return cell
        if cell is None or math.isnan(cell):
            return ""
        if math.isinf(cell):
            return "∞" if cell > 0 else "-∞"
        return f"{cell:z.10g}" if self.digits is None or abs(cell) >= 1e12 else f"{cell:z.{self.digits}f}"

    @property
    def numeric(self) -> bool:
        """Whether it lines up on the right."""
        return self.digits is not None or any(not isinstance(cell, str | None) for cell in self.cells)


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    columns: Sequence[Column]
    notes: Sequence[str] = ()
    """Shown right under the table."""
    breaks: Sequence[int] = ()
    """Rows that begin a new group, such as a tableau."""

    def __post_init__(self) -> None:
        if len({len(column.cells) for column in self.columns}) != 1:
            raise ValueError(f'the table "{self.title}" needs columns, all of one length')

    def __len__(self) -> int:
        return len(self.columns[0].cells)


@dataclass(frozen=True, eq=False)
class Series:
    label: str
    x: Sequence[float]
    y: Sequence[float]
    style: Literal["points", "line"] = "points"
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None
    """With `low`, the ends of an interval around each y. An end that is NaN or infinite is not drawn."""
    colour: int | None = None
    """An index into PALETTE, which also picks the marker. It defaults to the series' position."""


@dataclass(frozen=True, eq=False)
class Chart:
    name: str
    """A few words with hyphens, for a file name."""
    title: str
    x_title: str
    y_title: str
    series: Sequence[Series]
    categories: Sequence[str] = ()
    """If given, the labels of x = 0, 1, 2, ... Series may sit slightly off those, so as not to overlap."""
    diagonal: bool = False
    """Whether both axes run from 0 to 1, with the line y = x."""


Block = str | Table | Chart
"""A string is a paragraph."""


@dataclass(frozen=True, eq=False)
class Section:
    """One sheet of a workbook, or one headed part of a page."""

    title: str
    blocks: Sequence[Block]
    in_terminal: bool = True
    """False for detail that only files and the page have room for."""
    leads: bool = False
    """Whether a page puts it before all the others, as it does a conclusion."""


@dataclass(frozen=True, eq=False)
class Report:
    """The results of a command, which any format can write."""

    data: Tableaux
    scored: Sequence[Scored] = ()
    """Each model's weights and probabilities, to go beside the candidates."""
    sections: Sequence[Section] = ()
    figures: Mapping[str, Any] = field(default_factory=dict)
    """Merged, key by key at every depth, into the JSON of `data` and `scored`. Arrays and NaN are allowed."""
    notes: Sequence[str] = ()
    """Beyond those of `data` and `scored`."""
    shows_tableaux: bool = True
    """Whether scored tableaux come before the sections."""
    title: str = ""
    whole: Callable[[], "Report"] | None = None
    """For a report on part of a file, the same on all of it: a saved copy of the user's file must lose nothing."""
    methods: Sequence[str] = ()
    """Sentences for a methods paragraph, beyond the models, their settings and the version."""

    adopts_fits: bool = True
    """Whether fitted weights take the place of those that the user has set in a workbook."""
    sources: Sequence[Tableaux] = ()
    """Other tableaux that it was worked out from."""

    @property
    def leads_with_tableaux(self) -> bool:
        return self.shows_tableaux and bool(self.scored or not self.sections)

    def of_whole_file(self) -> "Report":
        return replace(self.whole(), whole=None) if self.whole else self

    def inputs(self) -> list[Path]:
        """The files of tableaux that it was worked out from."""
        return [data.source.path for data in (self.data, *self.sources) if data.source and data.source.path]

    def all_notes(self) -> list[str]:
        return list(dict.fromkeys([*self.data.notes, *(note for s in self.scored for note in s.notes), *self.notes]))
