"""The sizes past which a file is refused. Empty rows and columns don't count."""

import math

from hginterop.errors import HGInteropError, Place

FILE_BYTES = 200 * 2**20
UNPACKED_BYTES = 512 * 2**20
ROWS = 1_000_000
COLUMNS = 5_000
CELLS = 30_000_000
"""Rows times columns."""
CANDIDATES = 50_000
"""In one tableau."""


def check(count: int, limit: int, what: str, place: Place) -> None:
    if count > limit:
        raise HGInteropError(f"this is over the limit of {limit:,} {what}. Split the data into smaller parts.", place)


def check_table(rows: int, columns: int, place: Place) -> None:
    check(rows, ROWS, "rows", place)
    check(columns, COLUMNS, "columns", place)
    check(rows * columns, CELLS, "cells (rows times columns)", place)


def check_unpacked(size: int, place: Place) -> None:
    check(math.ceil(size / 2**20), UNPACKED_BYTES // 2**20, "MB when unpacked", place)
