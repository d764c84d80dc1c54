"""The convention of writing violations or weights as negative numbers."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from hginterop.data.arrays import Floats
from hginterop.errors import HGInteropError
from hginterop.options.files import WriteOptions
from hginterop.options.naming import named

Quantity = Literal["violation", "weight"]


@dataclass(frozen=True, eq=False)
class Signed:
    values: Floats
    """In our convention."""
    negated: bool = False
    notes: tuple[str, ...] = ()

    @property
    def convention(self) -> str:
        """The option's value that reads them this way."""
        return "negative" if self.negated else "as-written"


def all_negative(values: ArrayLike) -> bool:
    """Whether some value is negative, and none is positive."""
    array = np.asarray(values, dtype=float)
    return bool(array.max(initial=0) == 0 and array.min(initial=0) < 0)


def signed(values: ArrayLike, option: str | None, what: Quantity) -> Signed:
    """The values as the option says to read them. With none, they are negated if they are all negative."""
    array = np.asarray(values, dtype=float)
    if option == "negative":
        note = f"The {what}s are taken to be written as negative numbers: -2 is read as 2."
    elif option is None and all_negative(array):
        note = f"Every non-zero {what} is negative, so -2 is read as 2. If they are rewards, give {_as_written(what)}."
    else:
        return Signed(array)
    return Signed(0.0 - array, negated=True, notes=(note,))


def check_writable(values: ArrayLike, options: WriteOptions, what: Quantity) -> list[str]:
    """Refuse to write to text what would be read back with the other sign, unless the options insist."""
    if not all_negative(values):
        return []
    if not options.allow_all_negative:
        raise HGInteropError(
            f"every non-zero {what} is negative, and text can't record that they are meant so: they would be read back "
            f"as positive. Write an .xlsx file, or give {named('allow_all_negative', True)}, and read it with "
            f"{_as_written(what)}."
        )
    return [f"Every non-zero {what} is negative. To read them back as they are, give {_as_written(what)}."]


def _as_written(what: Quantity) -> str:
    return named(f"{what}_signs", "as-written")
