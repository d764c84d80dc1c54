"""The direction numbers of the Sobol sequence (Joe and Kuo 2008), from scipy's public sampler.

Importing scipy.stats takes longer than most commands do, so the numbers are kept in the user's cache folder.
"""

import os
from contextlib import suppress
from threading import Lock

import numpy as np
from platformdirs import user_cache_path

from hginterop.data.arrays import Ints

BITS = 30
_BLOCK = 32
"""Dimensions are taken in blocks, so that a few files serve all tableaux."""
_ONE_THREAD = Lock()


def direction_numbers(dimensions: int, count: int) -> Ints:
    """The first of them, as whole numbers of `BITS` bits: count × dimensions."""
    width = -(-dimensions // _BLOCK) * _BLOCK
    path = user_cache_path("hginterop", appauthor=False) / "sobol" / f"{count}x{width}"
    # scipy loads its table at first use, and does not promise that two threads may do so at once.
    with _ONE_THREAD:
        try:
            table = np.frombuffer(path.read_bytes(), "<u4").reshape(count, width)
        except (OSError, ValueError):
            table = _from_scipy(width, count).astype("<u4")
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                draft = path.with_suffix(f".{os.getpid()}")
                draft.write_bytes(table.tobytes())
                draft.replace(path)
    return table[:, :dimensions].astype(np.intp)


def _from_scipy(dimensions: int, count: int) -> Ints:
    """scipy gives the plain sequence in Gray code order, where point 2^(k+1) - 1 is direction number k by itself."""
    from scipy.stats import qmc

    sequence, points = qmc.Sobol(dimensions, scramble=False, bits=BITS), np.empty((count, dimensions))
    for k in range(count):
        sequence.fast_forward(2**k - 1 if k else 1)
        points[k] = sequence.random(1)[0]
    return np.asarray(points * 2**BITS, np.intp)
