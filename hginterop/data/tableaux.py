"""The data: labels, frequencies, one violation matrix and offsets. Immutable, and of no file format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hginterop.data.arrays import Floats, Ints
from hginterop.data.batch import Batch
from hginterop.data.grammar import Grammar, ValueKind
from hginterop.data.names import loosely
from hginterop.data.source import Source
from hginterop.errors import HGInteropError, Place, listing, suggestion

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Tableaux:
    """Tableau t has the input `inputs[t]` and the candidates `offsets[t]:offsets[t + 1]`."""

    constraints: tuple[str, ...]
    inputs: tuple[str, ...]
    candidates: tuple[str, ...]
    violations: Floats
    """Candidates × constraints, as positive counts. A negative one is a reward."""
    offsets: Ints
    frequencies: Floats
    """One for each candidate; all 0 if there are none. An overt form's stands on its first parse alone."""
    abbreviations: tuple[str, ...] = ()
    """One for each constraint. They default to the names."""
    overt: tuple[str, ...] | None = None
    """With hidden structure, the overt form of each candidate, which is then a parse."""
    columns: Mapping[str, tuple[str | float | None, ...]] = field(default_factory=dict)
    """Bookkeeping columns such as tab.prob, with a value for each candidate."""
    grammars: tuple[Grammar, ...] = ()
    """The weights that the file holds. Of those that suit a model, the first is used."""
    notes: tuple[str, ...] = ()
    """What the user should know about the reading."""
    source: Source | None = None

    def __post_init__(self) -> None:
        for name, dtype in (("violations", np.float64), ("frequencies", np.float64), ("offsets", np.intp)):
            array = np.array(getattr(self, name), dtype=dtype, order="C")
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        object.__setattr__(self, "abbreviations", self.abbreviations or self.constraints)
        rows, width = len(self.candidates), len(self.constraints)
        if not rows or not width:
            raise HGInteropError("tableaux need at least one candidate and one constraint")
        if self.violations.shape != (rows, width) or len(self.abbreviations) != width:
            raise HGInteropError(f"violations must be {rows} candidates by {width} constraints")
        if self.frequencies.shape != (rows,) or (self.overt is not None and len(self.overt) != rows):
            raise HGInteropError(f"each of the {rows} candidates needs one frequency, and one overt form or none")
        offsets = self.offsets
        if len(offsets) != len(self.inputs) + 1 or offsets[0] or offsets[-1] != rows or (np.diff(offsets) < 1).any():
            raise HGInteropError("each input needs a tableau of at least one candidate")
        if not np.isfinite(self.violations).all():
            raise HGInteropError("violations must be finite numbers")
        if not np.isfinite(self.frequencies).all() or (self.frequencies < 0).any():
            raise HGInteropError("frequencies must be finite and not negative")

    def __reduce__(self) -> tuple[Any, ...]:
        """By way of the constructor, so that the arrays come back read-only, and nothing cached is carried along."""
        return type(self), tuple(getattr(self, own.name) for own in fields(self))

    @classmethod
    def from_arrays(
        cls,
        violations: Sequence[ArrayLike],
        frequencies: Sequence[ArrayLike] | None = None,
        *,
        constraints: Sequence[str] | None = None,
        inputs: Sequence[str] | None = None,
        candidates: Sequence[Sequence[str]] | None = None,
    ) -> "Tableaux":
        """Tableaux from one violation matrix each. Labels default to C1, input1 and candidate1."""
        try:
            batch = Batch.of(violations)
            rows, width = batch.violations.shape
        except (TypeError, ValueError):
            raise HGInteropError("give one matrix of numbers for each tableau, all with the same columns") from None
        sizes = batch.sizes.tolist()
        for name, given in (("frequencies", frequencies), ("candidates", candidates)):
            if given is not None and [np.size(part) for part in given] != sizes:
                raise HGInteropError(f"{name} must be one list for each tableau, of lengths {listing(sizes)}")
        if candidates is None:
            candidates = [[f"candidate{i + 1}" for i in range(size)] for size in sizes]
        return cls(
            constraints=tuple([f"C{k + 1}" for k in range(width)] if constraints is None else constraints),
            inputs=tuple([f"input{t + 1}" for t in range(len(batch))] if inputs is None else inputs),
            candidates=tuple(label for labels in candidates for label in labels),
            violations=batch.violations,
            offsets=batch.offsets,
            frequencies=np.zeros(rows) if frequencies is None else np.concatenate([np.ravel(f) for f in frequencies]),
        )

    def __len__(self) -> int:
        return len(self.inputs)

    def __repr__(self) -> str:
        return (
            f"<Tableaux: {len(self)} tableaux, {len(self.candidates)} candidates, {len(self.constraints)} constraints>"
        )

    @cached_property
    def batch(self) -> Batch:
        return Batch(self.violations, self.offsets)

    @cached_property
    def outcomes(self) -> Ints:
        """For each candidate, the row that holds its frequency: its own, or its overt form's first parse's."""
        if self.overt is None:
            return np.arange(len(self.candidates))
        first: dict[tuple[int, str], int] = {}
        keys = zip(self.batch.tableau_of.tolist(), self.overt, strict=True)
        return np.array([first.setdefault(key, row) for row, key in enumerate(keys)])

    def overt_totals(self, values: Floats) -> Floats:
        """For each candidate, the sum of `values` over the parses of its overt form."""
        return np.bincount(self.outcomes, values, len(values))[self.outcomes].astype(float)

    @cached_property
    def observed(self) -> Floats:
        """The observed proportion of each candidate, or of its overt form. NaN in a tableau with no observations."""
        with np.errstate(invalid="ignore"):
            return self.frequencies[self.outcomes] / self.batch.totals(self.frequencies)[self.batch.tableau_of]

    def same_tableaux(self, other: "Tableaux") -> bool:
        """Whether the two have the same labels and numbers, wherever they came from."""
        labels = ("constraints", "inputs", "candidates", "overt", "columns")
        numbers = ("offsets", "frequencies", "violations")
        return all(getattr(self, name) == getattr(other, name) for name in labels) and all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in numbers
        )

    def is_copy_of(self, other: "Tableaux") -> bool:
        """Whether the two are the same tableaux from the same place, as they are after a pickle or a second reading."""
        return self is other or (self.place == other.place and self.same_tableaux(other))

    def constraint_index(self, name: str) -> int:
        """The column of a constraint, by name or abbreviation. Case and spacing count only where they must."""
        for key in (str, loosely):
            for labels in (self.constraints, self.abbreviations):
                found = [k for k, label in enumerate(labels) if key(label) == key(name)]
                if len(found) == 1:
                    return found[0]
                if found:
                    raise HGInteropError(f'{len(found)} constraints are called "{name}". Give each its own name.')
        hint = suggestion(name, self.constraints + self.abbreviations)
        raise HGInteropError(
            f'there is no constraint "{name}".{hint} The constraints are {listing(self.constraints, 20)}.'
        )

    def aligned(self, grammar: Grammar) -> Grammar:
        """The grammar with its values in the order of the constraints. Each constraint needs exactly one."""
        if grammar.names == self.constraints:
            return grammar
        vector = np.full(len(self.constraints), np.nan)
        for name, weight in zip(grammar.names, grammar.weights, strict=True):
            try:
                column = self.constraint_index(name)
            except HGInteropError as error:
                raise HGInteropError(f"in {grammar.origin}, {error}") from None
            if not np.isnan(vector[column]):
                raise HGInteropError(f'in {grammar.origin}, "{self.constraints[column]}" has two weights. Keep one.')
            vector[column] = weight
        if missing := [name for name, weight in zip(self.constraints, vector, strict=True) if np.isnan(weight)]:
            raise HGInteropError(f"in {grammar.origin}, there is no weight for {listing(missing)}. Add one, even if 0.")
        order = np.argsort([self.constraint_index(name) for name in grammar.names]).tolist()
        return replace(
            grammar,
            names=self.constraints,
            weights=tuple(vector.tolist()),
            remarks=tuple(grammar.remarks[k] for k in order) if grammar.remarks else (),
            statuses=tuple(grammar.statuses[k] for k in order) if grammar.statuses else (),
            left_out=tuple(self.constraints[self.constraint_index(n)] for n in grammar.left_out if n in grammar.names),
        )

    def harmony(self, weights: ArrayLike, values: ValueKind = "weights") -> Floats | None:
        """Minus each candidate's weighted sum of violations. Rankings give none."""
        if values == "rankings":
            return None
        with np.errstate(over="ignore", invalid="ignore"):
            harmony: Floats = 0.0 - self.violations @ (np.asarray(weights) if values == "weights" else np.exp(weights))
        return harmony

    @property
    def place(self) -> Place | None:
        """The file and sheet that they came from."""
        return Place(self.source.name, self.source.sheet) if self.source else None

    def batch_without(self, constraints: Sequence[str]) -> Batch:
        """The numbers as a model sees them when those constraints are left out: their columns are 0."""
        if not constraints:
            return self.batch
        violations = self.violations.copy()
        violations[:, [self.constraint_index(name) for name in constraints]] = 0
        return Batch(violations, self.offsets)

    def take(self, tableaux: ArrayLike) -> "Tableaux":
        """The given tableaux alone, no longer tied to their file."""
        chosen = np.asarray(tableaux, dtype=np.intp)
        batch, rows = self.batch.take(chosen), self.batch.rows_of(chosen).tolist()
        return replace(
            self,
            inputs=tuple(self.inputs[t] for t in chosen.tolist()),
            candidates=tuple(self.candidates[row] for row in rows),
            violations=batch.violations,
            offsets=batch.offsets,
            frequencies=self.frequencies[rows],
            overt=self.overt and tuple(self.overt[row] for row in rows),
            columns={name: tuple(column[row] for row in rows) for name, column in self.columns.items()},
            source=None,
        )

    def to_frame(self) -> "pd.DataFrame":
        """One row a candidate: input, candidate, overt form if any, frequency, and the violations."""
        import pandas as pd

        labels: dict[str, Any] = {
            "input": np.repeat(np.array(self.inputs, dtype=object), self.batch.sizes),
            "candidate": self.candidates,
            **({} if self.overt is None else {"overt": self.overt}),
            "frequency": self.frequencies,
        }
        return pd.concat([pd.DataFrame(labels), pd.DataFrame(self.violations, columns=list(self.constraints))], axis=1)
