"""Constraint values as a file or a user states them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath
from typing import Literal

from hginterop.errors import HGInteropError
from hginterop.options.naming import named

ValueKind = Literal["weights", "log weights", "rankings"]
Status = Literal[
    "determined",
    "at bound",
    "set by prior",
    "fixed",
    "left out",
    "no effect",
    "trades off",
    "unbounded",
    "undetermined",
]
"""What a fit found of one weight."""
LOOSE: tuple[Status, ...] = ("no effect", "trades off", "unbounded", "undetermined")
"""The statuses of weights that have more than one best value, or none."""


def joint_remark(remarks: Mapping[str, str]) -> str:
    """Several models' remarks on one weight, given by title: once, if they agree."""
    if len(set(remarks.values())) == 1:
        return next(iter(remarks.values()))
    return ". ".join(f"{title}: {remark}" for title, remark in remarks.items() if remark)


@dataclass(frozen=True)
class Origin:
    """Where some weights came from. As text, it follows the word "from"."""

    kind: Literal["given", "file", "fit"] = "given"
    file: str = ""
    """The file that held them, or that they were fitted to."""
    part: str = ""
    """Where in the file: 'row 2 of sheet Data'."""
    temperature: float = 1.0
    """What they have since been divided by."""

    def __str__(self) -> str:
        if self.kind == "given":
            text = "the weights given"
        elif self.kind == "fit":
            text = f"a fit to {self.file}" if self.file else "a fit"
        else:
            text = " of ".join(filter(None, [self.part, self.file]))
        return text if self.temperature == 1 else f"{text}, divided by the temperature {self.temperature:g}"

    def without_folders(self) -> "Origin":
        """For a file that others will see. A Windows path splits at either slash."""
        return replace(self, file=PureWindowsPath(self.file).name)


@dataclass(frozen=True)
class Grammar:
    """Values for named constraints, with whatever their source says about how to use them."""

    names: tuple[str, ...]
    """Names or abbreviations. They are always matched by name, so one that is absent is reported as missing."""
    weights: tuple[float, ...]
    origin: Origin
    values: ValueKind = "weights"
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
    statuses: tuple[Status, ...] = ()
    """If they were fitted, what the data say of each."""
    left_out: tuple[str, ...] = ()
    """The constraints that the model lacks. A weight of 0 would still add noise."""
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
            raise HGInteropError(f"a temperature divides harmony, and {self.model} has none. Use {named('noise')}.")
        if self.values == "weights":
            weights = tuple(weight / self.temperature for weight in self.weights)
        else:
            weights = tuple(weight - math.log(self.temperature) for weight in self.weights)
        origin = replace(self.origin, temperature=self.temperature)
        return replace(self, weights=weights, origin=origin, temperature=1.0)

    @property
    def from_praat(self) -> bool:
        """Whether it is as Praat saves one: with a strategy, but no model or noise."""
        return bool(self.strategy) and not self.model and self.noise is None

    @property
    def loose(self) -> list[bool]:
        """For each weight, whether a fit found it to be just one choice among equally good ones."""
        return [status in LOOSE for status in self.statuses] or [False] * len(self.weights)

    def unfitted(self) -> "Grammar":
        """Without what a fit said, which does not carry over to other weights or another model."""
        return replace(self, remarks=(), statuses=())

    def settings(self) -> dict[str, str]:
        """The model's options and the constraints that it lacks, to be shown."""
        return {**self.options, "left out": ", ".join(self.left_out)} if self.left_out else dict(self.options)
