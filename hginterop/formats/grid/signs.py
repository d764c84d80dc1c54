"""The convention of writing violations or weights as negative numbers."""

import numpy as np
from numpy.typing import ArrayLike

from hginterop.data.arrays import Floats
from hginterop.errors import HGInteropError
from hginterop.options.files import WriteOptions


def all_negative(values: ArrayLike) -> bool:
    """Whether some value is negative, and none is positive."""
    array = np.asarray(values, dtype=float)
    return bool(array.max(initial=0) == 0 and array.min(initial=0) < 0)


def signed(values: ArrayLike, option: str | None, what: str) -> tuple[Floats, str | None]:
    """The values in our convention, and a note if they were negated. `what` is "violation" or "weight"."""
    array = np.asarray(values, dtype=float)
    if option == "negative":
        return 0.0 - array, f"The {what}s are taken to be written as negative numbers: -2 is read as 2."
    if option is None and all_negative(array):
        return 0.0 - array, (
            f"Every non-zero {what} is negative, so -2 is read as 2. If they are rewards, give "
            f"--{what}-signs as-written."
        )
    return array, None


def check_writable(values: ArrayLike, options: WriteOptions, what: str) -> list[str]:
    """Refuse to write to text what would be read back with the other sign, unless the options insist."""
    if not all_negative(values):
        return []
    if not options.allow_all_negative:
        raise HGInteropError(
            f"every non-zero {what} is negative, and text can't record that they are meant so: they would be read back "
            "as positive. Write an .xlsx file, or give --allow-all-negative, and read it with "
            f"--{what}-signs as-written."
        )
    return [f"Every non-zero {what} is negative. To read them back as they are, give --{what}-signs as-written."]
