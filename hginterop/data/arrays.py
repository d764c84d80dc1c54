"""Names for the array types used throughout."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

# glibc hands each large temporary back to the system, and pays to get it again, until it has seen a larger one freed.
# This one is never touched, so it costs nothing, and reading and scoring are a quarter faster for it.
np.empty(30 * 2**20, np.uint8)
