"""A pandas frame as a grid."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hginterop.data.source import Source
from hginterop.data.tableaux import Tableaux
from hginterop.errors import Place
from hginterop.formats.cells import DATE, Cell
from hginterop.formats.grid.reading import read_grid
from hginterop.formats.grid.table import DistinctCells, Grid
from hginterop.options.files import ReadOptions

if TYPE_CHECKING:
    import pandas as pd

NAME = "the frame"


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return value
    if hasattr(value, "isoformat"):
        return DATE
    return float(value) if hasattr(value, "__float__") else str(value)


def read_frame(frame: "pd.DataFrame", options: ReadOptions) -> Tableaux:
    """Its column names are the first row, unless they only count the columns. A named index is a column too."""
    if any(frame.index.names):
        frame = frame.reset_index()
    levels = [frame.columns.get_level_values(level) for level in range(frame.columns.nlevels)]
    names = [["" if str(name).startswith("Unnamed: ") else name for name in level] for level in levels]
    table = frame.to_numpy(dtype=object, na_value="")
    if names != [list(range(frame.shape[1]))]:
        table = np.vstack([np.array(names, dtype=object), table])
    rows, columns = np.nonzero(table != "")
    raw = DistinctCells()
    grid = Grid.of_stored(rows, columns, raw.add(table[rows, columns].tolist(), len(rows)), raw, Place(NAME), _cell)
    data = read_grid(grid, Source(NAME, "frame", b""), options)
    return replace(data, source=data.source and replace(data.source, layout=None))
