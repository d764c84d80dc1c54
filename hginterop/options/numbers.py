"""The one parser of numbers that people type. Where a number could be either of two, it asks."""

import math
import re
from typing import Any

from hginterop.errors import HGInteropError

SPACES = " \t\r\n\v\f\xa0\u2002\u2003\u2007\u2009\u200b\u202f\u2060\u3000\ufeff"
PLAIN = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9][0-9]{{0,2}}(?:[{group} \xa0\u2009\u202f'’][0-9]{{3}})+(?:[{point}][0-9]*)?")
    for mark, group, point in (("point", ",", "."), ("comma", ".", ","))
}
_NUMBER = r"[-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


class TwoReadingsError(HGInteropError):
    """A number such as 1,296."""


def _read(text: str, decimal: str) -> float | None:
    """The number in a text whose decimal mark is a "point" or a "comma"."""
    scale = 100 if text.endswith("%") else 1
    text = text.rstrip("%!" + SPACES).replace("−", "-").replace("–", "-")
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(r"[^-0-9.]" if decimal == "point" else r"[^-0-9,]", "", text)
    if decimal == "comma":
        if "." in text:
            return None
        text = text.replace(",", ".")
    return float(text) / scale if PLAIN.fullmatch(text) else None


def readings(text: str) -> tuple[float | None, float | None]:
    """A text's number if the decimal mark is a point, and if it is a comma."""
    return _read(text, "point"), _read(text, "comma")


def is_number(text: str) -> bool:
    """Whether a text is a number, in one reading or in two."""
    return readings(text.strip(SPACES)) != (None, None)


def parse_number(given: Any, what: str = "a number", *, counts: bool = False) -> float:
    """A finite number, from text or as it is. `what` says what it should be, for a message.

    1,296 is asked about. 1.296 has a decimal point, unless it `counts` things: then it may be 1296 too.
    """
    value = _from_text(given.strip(SPACES), counts) if isinstance(given, str) else _from_value(given)
    if value is None or not math.isfinite(value):
        raise HGInteropError(f'"{given}" is not {what}.')
    return value


def _from_value(given: Any) -> float | None:
    try:
        return None if isinstance(given, bool) else float(given)
    except (TypeError, ValueError, OverflowError):
        return None


def _from_text(text: str, counts: bool) -> float | None:
    point, comma = readings(text)
    if point is None:
        return comma
    if comma is not None and comma != point and (counts or "," in text):
        large, small = sorted((point, comma), key=abs, reverse=True)
        raise TwoReadingsError(f'"{text}" may be {large:.10g} or {small:.10g}. Type the one that you mean.')
    return point


def parse_whole(given: Any, what: str = "a whole number") -> int:
    # A long seed has more digits than a float holds.
    if isinstance(given, str) and re.fullmatch(r"\s*[-+]?[0-9]{1,100}\s*", given):
        return int(given)
    if isinstance(given, int) and not isinstance(given, bool):
        return given
    value = parse_number(given, what, counts=True)
    if value != int(value):
        raise HGInteropError(f'"{given}" is not {what}.')
    return int(value)


def parse_list(text: str, what: str = "a number") -> list[float]:
    """'15,8,8', or with semicolons or spaces between the numbers, which may then have decimal commas."""
    if ";" in text:
        parts = text.split(";")
    elif re.search(r"\d\s+[-+−\d.]", text):
        parts = text.split()
    else:
        parts = text.split(",")
        if any(re.fullmatch(r"0\d+", part) for part in parts[1:]):
            raise TwoReadingsError(
                f'a comma in "{text}" may part two numbers, or stand inside one. Put semicolons between the numbers.'
            )
    return [parse_number(part.strip(), what) for part in parts]


def starts_like_a_list(text: str) -> bool:
    return bool(re.match(rf"\s*(?:{_NUMBER})?\s*([,; ]|$)", text))


def parse_named(text: str) -> dict[str, float]:
    """'Max=2,Dep=1.5'. A name may hold commas or equals signs, and a number may have a decimal comma."""
    named: dict[str, float] = {}
    rest = text.strip()
    while rest:
        match = re.match(rf"(.+?)\s*=\s*([-+−]?\d+,\d+|{_NUMBER})\s*(?:[,;]\s*|$)", rest, re.DOTALL)
        if not match:
            raise HGInteropError(f'"{rest}" is not a name and a number, as in Max=2,Dep=1.5')
        if match[1] in named:
            raise HGInteropError(f'"{match[1]}" is given two values')
        named[match[1]] = parse_number(match[2])
        rest = rest[match.end() :]
    return named
