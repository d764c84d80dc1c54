"""The result of fitting one model."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from hginterop.analysis.fit import intervals
from hginterop.analysis.fit.objective import Point
from hginterop.analysis.fit.optimum import Optimum, parameter_count
from hginterop.analysis.fit.problem import Problem
from hginterop.analysis.fit.sample import Sample
from hginterop.analysis.score import score_grammar, score_with
from hginterop.data.arrays import Bools, Floats
from hginterop.data.grammar import LOOSE, Origin
from hginterop.data.scored import Scored, log_likelihood
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, listing
from hginterop.extending.models import Backend

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fitted(Scored):
    """A model's best weights, its probabilities at them, and their statistics.

    A statistic that needs the sample size is NaN where that is unknown; `sample.caveat` says why. The standard errors
    and intervals are computed when they are first used.
    """

    problem: Problem = field(repr=False)
    optimum: Optimum = field(repr=False)

    def __repr__(self) -> str:
        return f"<Fitted: {self.model} on {len(self.data)} tableaux, log-likelihood {self.log_likelihood:.2f}>"

    @property
    def backend(self) -> Backend:
        return self.optimum.backend

    @property
    def sample(self) -> Sample:
        return self.problem.sample

    @cached_property
    def loose(self) -> Bools:
        """The weights that the data don't determine. `weights` holds one usable choice for them."""
        return np.array([status in LOOSE for status in self.statuses])

    @cached_property
    def log_likelihood(self) -> float:
        """Σ frequency · ln P, at any sample size given, and without any prior's penalty."""
        return log_likelihood(self.data, self.log_probabilities, self.sample.data.frequencies)

    @cached_property
    def log_likelihood_error(self) -> float:
        """A bound on the numerical error of `log_likelihood`, or NaN if the model states none."""
        if self.error is None:
            return math.nan
        counts = self.sample.data.frequencies
        with np.errstate(all="ignore"):
            each = self.data.overt_totals(self.error) / self.overt_probabilities
        if self.relative_error is not None and self.data.overt is None:
            each = np.fmin(each, self.relative_error)
        return float(counts[counts > 0] @ each[counts > 0])

    @cached_property
    def parameters(self) -> int:
        """How many parameters the data determine."""
        return parameter_count(self.backend, self.optimum.pool, self.optimum.limits.free)

    @property
    def observations(self) -> float:
        return math.nan if self.sample.size is None else self.sample.size

    def _counted(self, value: float) -> float:
        return math.nan if self.sample.size is None else value

    @property
    def deviance(self) -> float:
        """Twice the log-likelihood by which the model falls short of matching every tableau, as read."""
        return self._counted(max(2 * (self.sample.saturated - self.log_likelihood), 0.0))

    @property
    def aic(self) -> float:
        return self._counted(2 * self.parameters - 2 * self.log_likelihood)

    @property
    def aicc(self) -> float:
        """AIC + 2k(k + 1)/(n - k - 1), which is infinite unless n > k + 1."""
        k, spare = self.parameters, self.observations - self.parameters - 1
        return self.aic + (math.inf if spare <= 0 else 2 * k * (k + 1) / spare)

    @property
    def bic(self) -> float:
        return self.parameters * math.log(self.observations) - 2 * self.log_likelihood

    @cached_property
    def equally_good(self) -> Floats:
        """For each weight, the least and greatest of its best values. An end that is not known is NaN."""
        ends = [self.optimum.extent(k) if self.loose[k] else (weight, weight) for k, weight in enumerate(self.weights)]
        return np.array(ends, dtype=float)

    @cached_property
    def _curvature(self) -> Point:
        return intervals.observed_curvature(self.optimum)

    @cached_property
    def _variances(self) -> Floats:
        return np.diag(intervals.covariance(self.optimum, self._curvature, self.loose)).copy()

    @cached_property
    def standard_errors(self) -> Floats:
        """From the curvature at the peak. NaN for a weight that is fixed, undetermined or at a bound."""
        if self.sample.size is None or not self.optimum.has_intervals:
            return np.full(len(self.weights), np.nan)
        return np.sqrt(np.where(self.loose | (self._variances <= 0), np.nan, self._variances))

    @cached_property
    def _intervals(self) -> tuple[Floats, tuple[str, ...]]:
        options = self.problem.options
        if self.sample.size is None or options.intervals == "none" or not self.optimum.has_intervals:
            return np.full((len(self.weights), 2), np.nan), ("",) * len(self.weights)
        ends, methods = intervals.intervals(
            self.optimum, self._curvature, self._variances, self.equally_good, options.level, options.intervals
        )
        return ends, tuple(methods)

    @property
    def intervals(self) -> Floats:
        """Constraints × 2: the ends of each weight's confidence interval, which may be infinite."""
        return self._intervals[0]

    @property
    def interval_methods(self) -> tuple[str, ...]:
        """For each weight, "profile", "quadratic", or "" where it has no interval."""
        return self._intervals[1]

    def weights_frame(self) -> "pd.DataFrame":
        """One row a constraint: its weight, what the data say of it, its standard error and its interval."""
        import pandas as pd

        columns = {
            "weight": self.weights,
            "status": self.statuses,
            "standard_error": self.standard_errors,
            "low": self.intervals[:, 0],
            "high": self.intervals[:, 1],
            "least_best": self.equally_good[:, 0],
            "greatest_best": self.equally_good[:, 1],
            "remark": self.remarks,
        }
        return pd.DataFrame(columns, index=pd.Index(self.data.constraints, name="constraint"))

    def predict(self, data: Tableaux, temperature: float = 1.0) -> Scored:
        """The probabilities of new tableaux, flagging those that differ between equally good fits."""
        ours = self.data.constraints
        if data.constraints == ours:
            order = list(range(len(ours)))
        else:
            try:
                order = [self.data.constraint_index(name) for name in data.constraints]
            except HGInteropError as error:
                raise HGInteropError(f"the new tableaux have a constraint that was not fitted: {error}") from None
        missing = [name for k, name in enumerate(ours) if k not in order and name not in self.problem.left_out]
        if missing or len(set(order)) < len(order):
            raise HGInteropError(f"the new tableaux need one column for each of {listing(missing or ours, 20)}.")
        marks = np.zeros((len(data.candidates), len(ours)))
        marks[:, order] = data.violations
        batch = replace(data, constraints=ours, abbreviations=(), violations=marks).batch_without(self.problem.left_out)
        left_out = [name for name, k in zip(data.constraints, order, strict=True) if ours[k] in self.problem.left_out]
        origin = Origin("fit", self.data.source.name if self.data.source else "other tableaux")
        plain = scored = score_with(data, self.backend, self.weights[order], origin, left_out=left_out)
        if temperature != 1:
            scored = score_grammar(data, self.backend, replace(plain.grammar(), temperature=temperature))
        flags = self.optimum.undetermined(batch, plain.log_probabilities, np.zeros(len(data), bool))
        notes = (*scored.notes, *undetermined_note(scored, flags, "the new"))
        remarks, statuses = tuple(self.remarks[k] for k in order), tuple(self.statuses[k] for k in order)
        return replace(scored, fitted=True, undetermined=flags, remarks=remarks, statuses=statuses, notes=notes)


def undetermined_note(scored: Scored, flags: Bools, which: str) -> tuple[str, ...]:
    tableaux = np.flatnonzero(scored.data.batch.totals(flags.astype(float)))
    if not len(tableaux):
        return ()
    inputs = listing((scored.data.inputs[t] for t in tableaux.tolist()), 3)
    return (
        f"{scored.title}: equally good fits disagree on {len(tableaux):,} of {which} tableaux ({inputs}). "
        "Their probabilities are flagged, and are no prediction of the model. A prior (--prior-sd) would settle them.",
    )
