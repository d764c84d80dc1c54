"""The convention of writing violations or weights as negative numbers."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from hginterop.data.arrays import Floats
from hginterop.data.layout import Pattern, Signs
from hginterop.errors import HGInteropError
from hginterop.options.files import WriteOptions
from hginterop.options.naming import named

Quantity = Literal["violation", "weight"]


@dataclass(frozen=True, eq=False)
class Signed:
    values: Floats
    """In our convention."""
    notes: tuple[str, ...] = ()


def all_negative(values: ArrayLike) -> bool:
    """Whether some value is negative, and none is positive."""
    return pattern_of(values) == "all negative"


def pattern_of(values: ArrayLike) -> Pattern:
    array = np.asarray(values, dtype=float)
    negative, positive = np.count_nonzero(array < 0), np.count_nonzero(array > 0)
    if not negative:
        return "none negative"
    if not positive:
        return "all negative"
    return "mostly negative" if negative > positive else "some negative"


def converted(values: Floats, convention: str) -> Floats:
    if convention == "either":
        return np.abs(values)
    return 0.0 - values if convention == "negative" else values


def notes_on(signs: Signs, what: Quantity) -> tuple[str, ...]:
    verdict = signs.verdict
    if verdict.rule == "sheets-own-signs":
        how = "with their signs reversed" if verdict.role == "negative" else "with the signs that they have"
        return (f"The {what}s are read {how}, since the sheet's own probabilities need that.",)
    if verdict.role == "negative":
        return (_negated(what, unasked=verdict.rule == "all-negative"),)
    if what == "violation" and verdict.rule == "as-written" and signs.pattern != "none negative":
        return ("Some violations are negative, and are read as rewards.",)
    return ()


def _negated(what: Quantity, unasked: bool) -> str:
    if unasked:
        return f"Every non-zero {what} is negative, so -2 is read as 2. If they are rewards, give {_as_written(what)}."
    return f"The {what}s are taken to be written as negative numbers: -2 is read as 2."


def signed(values: ArrayLike, option: str | None, what: Quantity) -> Signed:
    """The values as the option says to read them. With none, they are negated if they are all negative."""
    array = np.asarray(values, dtype=float)
    if option == "negative" or (option is None and all_negative(array)):
        return Signed(0.0 - array, (_negated(what, unasked=option is None),))
    return Signed(array)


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
