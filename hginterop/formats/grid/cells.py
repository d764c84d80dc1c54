"""What one cell holds: a label, a number however it was typed, or something unusable."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from hginterop.options.numbers import PLAIN, readings


@dataclass(frozen=True)
class Fault:
    """A cell that is neither a label nor a number. It is an error only if the cell is needed."""

    reason: str
    """What is wrong, and how to fix it."""


Cell = str | float | Fault
"""A blank cell is ''."""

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
        point, comma = readings(cell)
        if point is None or comma is None or point == comma:
            value = _WORDS.get(cell.casefold(), comma if point is None else point)
        else:
            value = comma if decimal == "comma" else point if decimal or "," not in cell else None
    return value if value is not None and math.isfinite(value) else None


def decimal_mark(cells: Iterable[Cell]) -> str | None:
    """ "point" or "comma", if some of the cells can be read with that mark alone, and none needs the other."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    marks = set()
    for text in texts:
        point, comma = readings(text)
        if (point is None) != (comma is None):
            marks.add("point" if comma is None else "comma")
    return marks.pop() if len(marks) == 1 else None
