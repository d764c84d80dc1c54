"""Short stand-ins for the values that we wrote, which survive another program's saving of the file."""

import zlib
from base64 import b64decode, b64encode
from struct import pack, unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hginterop.data.arrays import Floats

Prints = NDArray[np.uint32]
_ZIPPED = "z:"


def fingerprint(value: object) -> int:
    """32 bits of a cell's value. Rounding a number to 15 digits, as spreadsheets do, leaves them alone."""
    if isinstance(value, int | float):
        return int(unpack("<I", pack("<f", max(min(value + 0.0, 1e38), -1e38)))[0])
    return zlib.crc32("".join(str(value).split()).encode(errors="replace"))


def fingerprints(values: Floats) -> Prints:
    return np.clip(values + 0.0, -1e38, 1e38).astype("<f4").view("<u4")


def packed(prints: ArrayLike) -> str:
    return _ZIPPED + b64encode(zlib.compress(np.asarray(prints, "<u4").tobytes(), 1)).decode()


def unpacked(text: str) -> Prints:
    """It raises ValueError if the text is damaged. Format version 1 did not compress them."""
    content = b64decode(text.removeprefix(_ZIPPED), validate=True)
    if text.startswith(_ZIPPED):
        try:
            content = zlib.decompress(content)
        except zlib.error as error:
            raise ValueError(error) from None
    return np.frombuffer(content, "<u4")
