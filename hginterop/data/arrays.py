"""Names for the array types used throughout."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

# glibc hands each large temporary back to the system, and pays to get it again, until it has seen a larger one freed.
# This one is never touched. On Linux it saved a tenth of the CPU time of `fit` on a large file (2.24 s against 2.49 s,
# with 32,000 page faults against 238,000), for a higher peak of memory (172 MB against 127 MB).
np.empty(30 * 2**20, np.uint8)
