"""The type of the arrays that may be held in single precision, for speed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.floating[Any]]
