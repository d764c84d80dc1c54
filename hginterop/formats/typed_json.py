"""Stored JSON as the dataclass that it was made from."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin

Record = TypeVar("Record")


def built(cls: type[Record], found: object) -> Record:
    """It raises ValueError if a field is missing, or is not of its declared type. Other keys are passed over."""
    record: Record = _as(cls, found)
    return record


def _as(kind: Any, value: Any) -> Any:
    outer, inner = get_origin(kind), get_args(kind)
    if outer is UnionType:
        return None if value is None else _as(inner[0], value)
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        given = {own.name: _as(own.type, value[own.name]) for own in fields(kind) if own.name in value}
        try:
            return kind(**given)
        except TypeError as missing:
            raise ValueError(missing) from None
    if outer is Mapping and isinstance(value, dict):
        return {key: _as(inner[1], own) for key, own in value.items()}
    if outer is list and isinstance(value, list):
        return [_as(inner[0], own) for own in value]
    if type(value) is kind or (kind is float and type(value) is int) or (outer is Literal and value in inner):
        return value
    raise ValueError(f"{kind} is not what was stored")
