"""What one cell holds: a label, a number however it was typed, or something unusable."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from hginterop.errors import HGInteropError, Place
from hginterop.options.numbers import PLAIN, parse_number, readings


@dataclass(frozen=True)
class Fault:
    """A cell that is neither a label nor a number. It is an error only if the cell is needed."""

    reason: str
    """What is wrong, and how to fix it."""


Cell = str | float | Fault
"""A blank cell is ''."""
Span = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell of a range, each as a row and a column."""

UNCOMPUTED = Fault("this formula has no stored value. Open the file in Excel or LibreOffice, recalculate and save it.")
DATE = Fault(
    "this is a date or time, which a spreadsheet may have made of something like 1-2 or 1/2. "
    "Format the cell as text or as a number, and type it again."
)
ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!")

# The last is the hand of the Wingdings font.
HANDS = "☞☛👉🖙\uf046"
NUMBER_STARTS = "0123456789+-−–—.,*∗＊✓✔" + HANDS

TRUTHS = [form(word) for word in ("true", "false") for form in (str.lower, str.upper, str.title)]

_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys("-−–—✓✔", 0.0) | dict.fromkeys(HANDS, 1.0)
_MARKS = re.compile(r"[*∗＊][*∗＊ ]*(?:![*∗＊ ]*)?")
_FRACTION = re.compile(r"[-+]?[0-9]{1,9}/[1-9][0-9]{0,8}")


def error_cell(error: str) -> Fault:
    return Fault(f"this cell holds the error {error}. Correct its formula, or type a value.")


def label(cell: Cell) -> str:
    """A cell as text: the number 7 is '7'. A fault has none."""
    if isinstance(cell, str):
        return cell
    return "" if isinstance(cell, Fault) else number_text(cell)


def cut_short(text: str, most: int = 40) -> str:
    """For quoting a cell in a message."""
    return text if len(text) <= most else text[:most] + "…"


def number_text(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def number(cell: Cell, decimal: str | None = None) -> float | None:
    """A cell's number, or None. Marks such as **! are counted, and 45% is 0.45.

    `decimal` settles 1,000 and 1.000. Without it the first is no number, and the second is one.
    """
    value: float | None
    if not isinstance(cell, str):
        value = None if isinstance(cell, Fault) else float(cell)
    elif decimal != "comma" and PLAIN.fullmatch(cell):
        value = float(cell)
    elif _MARKS.fullmatch(cell):
        value = float(len(cell) - cell.count(" ") - cell.count("!"))
    elif _FRACTION.fullmatch(cell):
        above, below = cell.split("/")
        value = int(above) / int(below)
    else:
        value = _WORDS.get(cell.casefold(), _with_separators(cell, decimal))
    return value if value is not None and math.isfinite(value) else None


def _with_separators(text: str, decimal: str | None) -> float | None:
    point, comma = readings(text)
    if point is None or (decimal == "comma" and comma is not None):
        return comma
    in_doubt = decimal is None and "," in text and comma not in (None, point)
    return None if in_doubt else point


def typed_number(cell: Cell, what: str, place: Place, decimal: str | None = None) -> float:
    """The number in a cell that needs one, such as a weight. Marks and ticks won't do."""
    if isinstance(cell, Fault):
        raise HGInteropError(cell.reason, place)
    if cell == "":
        raise HGInteropError(f"{what} is missing. Type one.", place)
    if has_digits(cell) and (value := number(cell, decimal)) is not None:
        return value
    try:
        return parse_number(cell, what)
    except HGInteropError as error:
        raise type(error)(error.message, place) from None


def has_digits(cell: Cell) -> bool:
    return any(map(str.isdigit, label(cell)))


def decimal_mark(cells: Iterable[Cell]) -> str | None:
    """ "point" or "comma", if some of the cells can be read with that mark alone, and none needs the other."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    marks = set()
    for text in texts:
        point, comma = readings(text)
        if (point is None) != (comma is None):
            marks.add("point" if comma is None else "comma")
    return marks.pop() if len(marks) == 1 else None
