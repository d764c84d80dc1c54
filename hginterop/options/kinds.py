"""The kinds of value that an option takes. Each is read from typed text, or taken from Python as it is."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from hginterop.errors import HGInteropError
from hginterop.options.numbers import is_number, parse_list, parse_named, parse_number, parse_whole

Range = tuple[float | None, float | None]


@dataclass(frozen=True)
class Kind:
    placeholder: str
    """What stands for the value in help."""
    parse: Callable[[Any], Any]
    """It returns a value that it has returned before unchanged."""
    repeats: bool = False
    """Whether the option may be given several times. `parse` then gets a list of the texts."""
    may_name_a_file: bool = False
    """The page opens no file that a request names, so it leaves such an option out."""
    writes: bool = False
    """Whether that file is written, and not read."""


def _text(given: Any) -> str:
    if not isinstance(given, str | int | float):
        raise HGInteropError(f"{given!r} is not text.")
    return str(given)


def _switch(given: Any) -> bool:
    if isinstance(given, str) or given not in (True, False):
        raise HGInteropError(f"{given!r} is neither True nor False.")
    return bool(given)


def _items(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _texts(given: Any) -> tuple[str, ...]:
    return tuple(map(_text, _items(given)))


def _tuple(given: Any) -> tuple[Any, ...]:
    return tuple(_items(given))


def _as_it_is(given: Any) -> Any:
    return given


def _file(given: Any) -> str:
    if not isinstance(given, str | os.PathLike):
        raise HGInteropError(f"{given!r} is not the name of a file.")
    return os.fsdecode(given)


def _files(given: Any) -> tuple[str, ...]:
    return tuple(map(_file, _items(given)))


def _limit(given: Any) -> float:
    """A number, or infinity."""
    if isinstance(given, str) and re.fullmatch(r"\s*[-+−]?(inf|infinity|∞)\s*", given, re.IGNORECASE):
        return -math.inf if given.strip()[0] in "-−" else math.inf
    return given if isinstance(given, float) and math.isinf(given) else parse_number(given)


def _numbers(given: Any) -> tuple[float, ...]:
    return tuple(parse_list(given) if isinstance(given, str) else map(parse_number, _items(given)))


def _one_or_each(given: Any) -> float | tuple[float, ...] | dict[str, float]:
    """In Python, also one number for each constraint, in order or by name."""
    if hasattr(given, "keys") and all(isinstance(name, str) for name in given.keys()):  # noqa: SIM118
        return {name: _limit(value) for name, value in dict(given).items()}
    if isinstance(given, str) or not getattr(given, "ndim", isinstance(given, Iterable)):
        return _limit(given)
    return tuple(map(_limit, given))


def _count(given: Any) -> float:
    return parse_number(given, counts=True)


def _count_or_column(given: Any) -> float | str:
    return given if isinstance(given, str) and not is_number(given) else _count(given)


def _named_numbers(given: Any) -> dict[str, float]:
    if hasattr(given, "keys"):
        return {str(name): parse_number(value) for name, value in dict(given).items()}
    return parse_named(";".join(_texts(given)))


def _ranges(given: Any) -> dict[str, Range]:
    ranges = {}
    for name, ends in given.items() if isinstance(given, Mapping) else map(_typed_range, _texts(given)):
        if len(_items(ends)) != 2:
            raise HGInteropError(f"{ends!r} is not a lowest and a highest value.")
        if name in ranges:
            raise HGInteropError(f'"{name}" is given two ranges.')
        low, high = (None if end is None else _limit(end) for end in ends)
        ranges[name] = low, high
    return ranges


def _typed_range(text: str) -> tuple[str, list[str | None]]:
    if not (found := re.fullmatch(r"(.+)=([^:=]*):([^:=]*)", text)):
        raise HGInteropError(f'"{text}" is not NAME=LOW:HIGH, as in Max=1:5 or Max=:5.')
    return found[1].strip(), [end.strip() or None for end in found.groups()[1:]]


def _settings(given: Any) -> dict[str, object]:
    if isinstance(given, Mapping):
        return dict(given)
    settings: dict[str, object] = {}
    for text in _texts(given):
        name, equals, value = text.partition("=")
        if not equals:
            raise HGInteropError(f'"{text}" is not NAME=VALUE, as in ties=skip.')
        settings[name.strip().replace("-", "_")] = value.strip()
    return settings


def _file_or_table(given: Any) -> Any:
    return given if isinstance(given, Mapping) else _file(given)


TEXT = Kind("TEXT", _text)
TEXTS = Kind("TEXT", _texts, repeats=True)
SWITCH = Kind("", _switch)
NUMBER = Kind("X", parse_number)
WHOLE = Kind("N", parse_whole)
LIMIT = Kind("X", _limit)
NUMBERS = Kind("X,X", _numbers)
NUMBER_OR_ONE_EACH = Kind("X", _one_or_each)
COUNT = Kind("N", _count)
COUNT_OR_COLUMN = Kind("N|COLUMN", _count_or_column)
NAMED_NUMBERS = Kind("NAME=X", _named_numbers, repeats=True)
RANGES = Kind("NAME=LOW:HIGH", _ranges, repeats=True)
SETTINGS = Kind("NAME=VALUE", _settings, repeats=True)
ITEMS = Kind("NAME", _tuple, repeats=True)
"""Names, or in Python whatever else may stand for one, such as a model's class."""
FILE = Kind("FILE", _file, may_name_a_file=True)
TARGET = Kind("OUT", _file, may_name_a_file=True, writes=True)
TARGETS = Kind("OUT", _files, repeats=True, may_name_a_file=True, writes=True)
FILE_OR_TABLE = Kind("FILE", _file_or_table, may_name_a_file=True)
WEIGHTS = Kind("WEIGHTS", _as_it_is, may_name_a_file=True)
"""They are parsed later, when the constraints are known."""
