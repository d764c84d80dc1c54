"""Brings labels that stand after or among the constraints to the front, where the rules look for them."""

from dataclasses import replace

import numpy as np

from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.detect.header import NEAR
from hginterop.formats.grid.detect.label_columns import SAMPLE_ROWS
from hginterop.formats.grid.profiles import FEW
from hginterop.formats.grid.table import NUMBER, TEXT, Grid

_LABELS = (vocabulary.INPUT, vocabulary.CANDIDATE)


def labels_first(grid: Grid) -> Grid:
    """Only headings can show such labels. Each column keeps its place in the file, in `grid.columns`."""
    for row in range(min(NEAR, grid.height - 1)):
        if np.count_nonzero(grid.kinds[:, row] == TEXT) < 3:
            continue
        keys = list(map(vocabulary.key, grid.texts(row)))
        found = [next((c for c, key in enumerate(keys) if key in words), None) for words in _LABELS]
        if None not in found:
            labels = [column for column in found if column is not None]
            return _reordered(grid, row, labels)
    return grid


def _reordered(grid: Grid, row: int, labels: list[int]) -> Grid:
    edge = max(labels)
    if edge < 2:
        return grid
    codes = grid.codes[: edge + 1, row + 1 : row + SAMPLE_ROWS]
    codes = codes[:, codes[labels[1]] != 0]
    if not codes.size:
        return grid
    kinds, sizes = grid.values.kinds[codes], np.abs(grid.values.numbers_or_zeros[codes])
    wordy = (kinds == TEXT).sum(axis=1) > (kinds == NUMBER).sum(axis=1)
    # A Solver sheet may repeat its labels among its computed columns.
    if not wordy[labels].all() or wordy.sum() > len(labels) + 1:
        return grid
    like_marks = sizes.any(axis=1) & ~sizes.all(axis=1) & (np.median(sizes, axis=1) < FEW)
    # Beyond an empty column stands some other table.
    first = max(np.flatnonzero(~grid.codes[: min(labels)].any(axis=1)), default=0)
    valued = []
    for column, heading in list(enumerate(grid.texts(row)))[first : edge + 1]:
        counts = vocabulary.frequency_rank(heading) is not None
        if heading and not wordy[column] and (counts or (like_marks[column] and not vocabulary.is_covariate(heading))):
            valued.append(column)
    if not valued and labels[0] < labels[1]:
        return grid
    others = [column for column in range(edge + 1) if column not in valued and column not in labels]
    order = [*others, *labels, *valued, *range(edge + 1, grid.width)]
    return replace(grid, codes=grid.codes[order], columns=grid.columns[order])
