"""Constraint values as a file or a user states them."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from hginterop.errors import HGInteropError

Values = Literal["weights", "log weights", "rankings"]

LEFT_OUT = "left_out"
"""The option that lists, in JSON, the constraints left out of a model. A weight of 0 would still add noise."""


SETTLED = {
    "fixed": "fixed, not fitted",
    "left out": "left out",
    "set by prior": "set by the prior, not by the data alone",
}
"""The remarks on weights that have one value all the same."""


def joint_remark(remarks: Mapping[str, str]) -> str:
    """Several models' remarks on one weight, given by title: once, if they agree."""
    if len(set(remarks.values())) == 1:
        return next(iter(remarks.values()))
    return ". ".join(f"{title}: {remark}" for title, remark in remarks.items() if remark)


def without_folders(origin: str) -> str:
    """An origin for a file that others will see, to whom the folders on this computer are nothing."""
    return re.sub(r"(?:^|(?<=to )|(?<=of ))(?!row \d|sheet |a fit ).*[/\\]", "", origin)


def left_out_of(options: Mapping[str, str]) -> tuple[str, ...]:
    try:
        return tuple(map(str, json.loads(options.get(LEFT_OUT, "[]"))))
    except (TypeError, ValueError):
        raise HGInteropError(f'{LEFT_OUT} must be a list such as ["Max"], not {options[LEFT_OUT]}') from None


def leaving_out(options: Mapping[str, str], names: Sequence[str]) -> dict[str, str]:
    """The options, with exactly those constraints left out."""
    others = {name: value for name, value in options.items() if name != LEFT_OUT}
    return {**others, LEFT_OUT: json.dumps(list(names), ensure_ascii=False)} if names else others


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
    remarks: tuple[str, ...] = ()
    """If they were fitted, a word on each weight that the data did not determine, and '' for the rest."""
    problem: str | None = None
    """Why they can't be used, such as a cell that is no number. It is an error only if they are needed."""
    temperature: float = 1.0
    """Every harmony is divided by it. Only a workbook stores it apart from the weights."""

    def tempered(self) -> "Grammar":
        """The grammar that gives the same probabilities at a temperature of 1."""
        if not 0 < self.temperature < math.inf:
            raise HGInteropError(f"the temperature must be above 0, not {self.temperature:g}")
        if self.temperature == 1:
            return self
        if self.values == "rankings":
            raise HGInteropError(f"a temperature divides harmony, and {self.model} has none. Use --noise.")
        if self.values == "weights":
            weights = tuple(weight / self.temperature for weight in self.weights)
        else:
            weights = tuple(weight - math.log(self.temperature) for weight in self.weights)
        origin = f"{self.origin}, divided by the temperature {self.temperature:g}"
        return replace(self, weights=weights, origin=origin, temperature=1.0)

    @property
    def from_praat(self) -> bool:
        """Whether it is as Praat saves one: with a strategy, but no model or noise."""
        return bool(self.strategy) and not self.model and self.noise is None

    @property
    def loose(self) -> list[bool]:
        """For each weight, whether a fit found it to be just one choice among equally good ones."""
        return [bool(remark) and remark not in SETTLED.values() for remark in self.remarks or [""] * len(self.weights)]
