"""One model's probabilities for some tableaux: what analysis hands to formats and reports."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from hginterop.data.arrays import Bools, Floats
from hginterop.data.grammar import Grammar, Origin, Status, ValueKind
from hginterop.data.tableaux import Tableaux

if TYPE_CHECKING:
    import pandas as pd

MOST_DIGITS = 6
UNSTATED_DIGITS = 4


def outcome_logs(data: Tableaux, logs: Floats) -> Floats:
    """ln P of each overt form, summed over its parses, on the row that holds its frequency. Other rows get -inf."""
    if data.overt is None:
        return logs
    summed = np.full(len(logs), -np.inf)
    np.logaddexp.at(summed, data.outcomes, logs)
    return summed


def log_likelihood(data: Tableaux, logs: Floats, frequencies: Floats) -> float:
    """Σ frequency · ln P, where an overt form's P is the sum over its parses."""
    return float(frequencies[frequencies > 0] @ outcome_logs(data, logs)[frequencies > 0])


@dataclass(frozen=True, eq=False, repr=False)
class Scored:
    """Arrays are flat, with one entry for each candidate of `data`."""

    data: Tableaux
    model: str
    title: str
    weights: Floats
    log_probabilities: Floats
    error: Floats | None
    """A bound on each probability's absolute error, or None if the backend states none."""
    values: ValueKind = "weights"
    noise: float | None = None
    """None for a model that has no noise setting."""
    tolerance: float = 1e-4
    options: Mapping[str, str] = field(default_factory=dict)
    strategy: str | None = None
    """The Praat decision strategy that computes this model, if one does."""
    origin: Origin = field(default_factory=Origin)
    """Where the weights came from."""
    fitted: bool = False
    notes: tuple[str, ...] = ()
    relative_error: Floats | None = None
    """A bound on the error of each ln P, which holds even where P itself underflows."""
    undetermined: Bools | None = None
    """After a fit, the candidates whose probability differs between equally good fits."""
    remarks: tuple[str, ...] = ()
    """After a fit, a word on each weight that the data don't determine ('' for the rest), to be shown beside it."""
    statuses: tuple[Status, ...] = ()
    """After a fit, what the data say of each weight."""
    left_out: tuple[str, ...] = ()
    """The constraints that the model lacks."""
    untempered: Grammar | None = None
    """If a temperature has divided `weights`, the grammar as it was before."""

    def __repr__(self) -> str:
        return f"<Scored: {self.model} on {len(self.data)} tableaux>"

    @cached_property
    def probabilities(self) -> Floats:
        return np.exp(self.log_probabilities)

    @cached_property
    def overt_probabilities(self) -> Floats:
        """For each candidate, the probability of its overt form: the sum over the parses."""
        return self.data.overt_totals(self.probabilities)

    @cached_property
    def harmony(self) -> Floats | None:
        """Minus the weighted sum of violations. Rankings give none."""
        return self.data.harmony(self.weights, self.values)

    @cached_property
    def log_likelihood(self) -> float:
        """Σ frequency · ln P, summing over parses. It is -inf if an attested candidate can't win."""
        return log_likelihood(self.data, self.log_probabilities, self.data.frequencies)

    @cached_property
    def digits(self) -> int:
        """The decimal places that the error supports: it is at most half a unit in the last of them."""
        if self.error is None:
            return UNSTATED_DIGITS
        worst = float((self.error if self.data.overt is None else self.data.overt_totals(self.error)).max())
        return max(0, min(MOST_DIGITS, math.floor(-math.log10(2 * worst + 1e-300))))

    def tableau_totals(self) -> Floats:
        """The number of observations in each tableau."""
        return self.data.batch.totals(self.data.frequencies)

    def grammar(self) -> Grammar:
        """These weights and settings, ready to apply to other tableaux."""
        return Grammar(
            self.data.constraints,
            tuple(self.weights.tolist()),
            self.origin,
            self.values,
            self.model,
            self.strategy,
            self.noise,
            self.tolerance,
            self.options,
            remarks=self.remarks,
            statuses=self.statuses,
            left_out=self.left_out,
        )

    def to_frame(self) -> "pd.DataFrame":
        """The tableaux, with harmony, observed proportion, probability and error beside each candidate."""
        import pandas as pd

        columns = {
            "harmony": self.harmony,
            "observed": self.data.observed,
            "probability": self.probabilities,
            "overt_probability": None if self.data.overt is None else self.overt_probabilities,
            "error": self.error,
            "undetermined": self.undetermined,
        }
        ours = pd.DataFrame({name: column for name, column in columns.items() if column is not None})
        return pd.concat([self.data.to_frame(), ours], axis=1)
