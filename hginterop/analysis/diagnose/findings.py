"""The comparisons that a diagnosis lists: contexts, the changes between them, and squares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hginterop.analysis.diagnose.contexts import Contexts
from hginterop.analysis.diagnose.intervals import Interval
from hginterop.analysis.diagnose.uniformity import Test
from hginterop.data.arrays import Floats, Ints
from hginterop.data.tableaux import Tableaux


@dataclass(frozen=True)
class Context:
    """A contest of `candidate` against `rival`, named after the most frequent of the tableaux that it pools."""

    input: str
    candidate: str
    rival: str
    tableaux: int
    frequencies: tuple[float, float]
    binary_frequencies: tuple[float, float]
    """Those from tableaux of two candidates, which alone have a probit."""
    differences: tuple[float, ...]
    """The rival's violations less the candidate's."""


def describe(data: Tableaux, contexts: Contexts, sides: Ints) -> dict[int, Context]:
    """Each of the sides in the file's own words."""
    sides = np.unique(sides)
    both = np.column_stack([sides, sides ^ 1])
    rows, labels = contexts.rows[both], data.overt or data.candidates
    parts = zip(
        sides.tolist(),
        data.batch.tableau_of[rows[:, 0]].tolist(),
        rows.tolist(),
        contexts.trials[sides >> 1].tolist(),
        contexts.counts(binary_only=False)[both].tolist(),
        contexts.counts(binary_only=True)[both].tolist(),
        contexts.differences[sides].tolist(),
        strict=True,
    )
    return {
        side: Context(data.inputs[tableau], labels[own], labels[rival], trials, (a, b), (c, d), tuple(differences))
        for side, tableau, (own, rival), trials, (a, b), (c, d), differences in parts
    }


def change_between(data: Tableaux, contexts: Contexts, start: int, end: int) -> dict[str, float]:
    """By how much each constraint's violation difference changes."""
    changed = np.flatnonzero(contexts.steps[end] != contexts.steps[start]).tolist()
    sizes = contexts.differences[end] - contexts.differences[start]
    # Two constraints may share a name, and must not share an entry.
    change = {}
    for k in changed:
        name = data.constraints[k]
        change[name if data.constraints.count(name) == 1 else f"{name} #{k + 1}"] = float(f"{sizes[k]:.12g}")
    return change


def change_label(change: Mapping[str, float]) -> str:
    """'*CCC +1, *Cluster -1'."""
    return ", ".join(f"{name} {size:+.4g}" for name, size in change.items())


@dataclass(frozen=True, eq=False)
class Contrasts:
    """Pairs or squares, one a row. Mappings are by scale, "logit" or "probit", and `predicted` first by model."""

    contexts: Sequence[tuple[Context, ...]]
    observed: Mapping[str, Interval]
    predicted: Mapping[str, Mapping[str, Floats]]

    def __len__(self) -> int:
        return len(self.contexts)


@dataclass(frozen=True, eq=False)
class Change:
    """A change in the violation differences that separates two or more pairs of contexts."""

    violations: Mapping[str, float]
    pairs: int
    """How many pairs it has. The tests use them all, so far as they share no observations."""
    rows: range
    """The best supported of them, as rows of `Diagnosis.pairs`."""
    tests: Mapping[str, Test]
    """By scale. There are none if the frequencies are not counts."""

    @property
    def label(self) -> str:
        return change_label(self.violations)


@dataclass(frozen=True, eq=False)
class Square:
    """Four contexts, row by row. Its contrast is the change along the second row less that along the first."""

    across: Mapping[str, float]
    down: Mapping[str, float]
    logit_changes: tuple[float, float]
    """As observed along each row."""
    tests: Mapping[str, Test]
