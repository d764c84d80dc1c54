"""Tells our cells from the user's, by remembering the values that we wrote.

Values are remembered rather than places, since people insert and sort rows, and other programs save the file.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterable
from struct import pack, unpack
from zlib import crc32

import numpy as np

from hginterop.arrays import Floats


def fingerprint(value: object) -> int:
    """32 bits of a cell's value. Rounding a number to 15 digits, as spreadsheets do, leaves them alone."""
    if isinstance(value, int | float):
        return int(unpack("<I", pack("<f", max(min(value + 0.0, 1e38), -1e38)))[0])
    return crc32("".join(str(value).split()).encode(errors="replace"))


def fingerprints(values: Floats) -> list[int]:
    found: list[int] = np.unique(np.clip(values + 0.0, -1e38, 1e38).astype("<f4").view("<u4")).tolist()
    return found


def packed(prints: Iterable[int]) -> str:
    return b64encode(np.unique(np.fromiter(prints, "<u4")).tobytes()).decode()


def unpacked(text: str) -> set[int]:
    return set(np.frombuffer(b64decode(text), "<u4").tolist())
