"""A grid to tableaux: detect its Layout, extract by it, and say what was done."""

from dataclasses import replace

from hginterop.data.source import Source
from hginterop.data.tableaux import Tableaux
from hginterop.formats.grid.choices import anchors
from hginterop.formats.grid.describe import aside_in_a_line, describe, notes_on, set_aside
from hginterop.formats.grid.detect.layout import detect
from hginterop.formats.grid.extract import extract
from hginterop.formats.grid.table import Grid
from hginterop.options.files import ReadOptions


def read_grid(grid: Grid, source: Source, options: ReadOptions) -> Tableaux:
    """`source` is returned with the tableaux, filled in with what was understood."""
    layout = detect(grid, options)
    data = extract(grid, layout)
    source = replace(
        source,
        layout=layout,
        description=describe(layout, hidden=data.overt is not None),
        set_aside=(*set_aside(grid, layout), *source.set_aside),
        aside_note=aside_in_a_line(grid, layout),
        choices={"row": anchors(grid, "row", options.row), "column": anchors(grid, "column", options.column)},
        row_weights=next((dict(zip(own.names, own.weights, strict=True)) for own in data.grammars), None),
        options=options,
    )
    return replace(data, notes=(*data.notes, *filter(None, [source.aside_note]), *notes_on(layout)), source=source)
