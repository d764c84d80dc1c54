"""Where tableaux came from, so that results can go back beside them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hginterop.data.layout import Layout
from hginterop.options.files import ReadOptions


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    """The file's name, as messages give it."""
    format: str
    """The name of the format that read it."""
    content: bytes = field(repr=False)
    sheet: str | None = None
    layout: Layout | None = None
    description: str = ""
    """The layout in words, for `show`: 'OTSoft, two header rows, tab-delimited'."""
    set_aside: tuple[str, ...] = ()
    """Every row, column or object that was not read as tableaux, each with its reason."""
    aside_note: str = ""
    """The note of the tableaux that says the same in a line."""
    choices: Mapping[str, Mapping[str, list[str]]] = field(default_factory=dict)
    """The settings of "row" and "column" that it was read with, each with what its ends began with."""
    row_weights: Mapping[str, float] | None = None
    """What its own row of weights holds."""
    sheets: tuple[str, ...] = ()
    """The names of all the sheets, if it is a workbook."""
    opened: object = field(default=None, repr=False)
    """What its format made of `content`, to save doing so again. A pickled or copied source lacks it."""
    path: Path | None = None
    """The file on disk, if it came from one."""
    options: ReadOptions = field(default_factory=ReadOptions)
    """The options that it was read with."""
    companion: str | None = None
    """The suffix of a file that was written beside it, with its frequencies."""

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "opened": None}
