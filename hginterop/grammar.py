"""Constraint values as a file or a user states them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Values = Literal["weights", "log weights", "rankings"]


@dataclass(frozen=True)
class Grammar:
    """Values for named constraints, with whatever their source says about how to use them."""

    names: tuple[str, ...]
    """Names or abbreviations. They are always matched by name, so one that is absent is reported as missing."""
    weights: tuple[float, ...]
    origin: str
    """Where they were found, to follow the word "from": 'row 2 of sheet Data'."""
    values: Values = "weights"
    model: str | None = None
    """The model that they belong to, if the source records one."""
    strategy: str | None = None
    """Praat's decision strategy, such as 'HarmonicGrammar'."""
    noise: float | None = None
    tolerance: float | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """Told to the user when these weights are used."""
    problem: str | None = None
    """Why they can't be used, such as a cell that is no number. It is an error only if they are needed."""
