"""The result of fitting one model, by any estimator."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hginterop.analysis.fit.bounds import Domain
from hginterop.analysis.fit.layers import Identifiability, Intervals, Uncertainty
from hginterop.analysis.fit.optimum import parameter_count
from hginterop.analysis.fit.sample import Sample, apportioned
from hginterop.analysis.fit.specification import Specification
from hginterop.analysis.fit.temperature import fitted_temperature, validated_temperature
from hginterop.analysis.given import Data, as_tableaux
from hginterop.analysis.score import score_grammar, score_with
from hginterop.data.arrays import Bools, Floats
from hginterop.data.grammar import LOOSE, Grammar, Origin
from hginterop.data.scored import Scored, log_likelihood
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, listing
from hginterop.extending.models import Backend
from hginterop.options.declaring import documented
from hginterop.options.files import ReadOptions
from hginterop.options.fitting import FITTED, PREDICTION_TEMPERATURE, FitOptions
from hginterop.options.naming import named

if TYPE_CHECKING:
    import pandas as pd

LOPSIDED = 1.5
"""The factor by which an end of an interval may be nearer or farther than the standard error implies."""


@dataclass(frozen=True)
class Method:
    """How some weights were estimated."""

    name: str
    """It follows "fitted by"."""
    settings: Mapping[str, str | float] = field(default_factory=dict)
    """The estimator's own, such as a learning rate."""


MAXIMUM_LIKELIHOOD = Method("maximum likelihood")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fitted(Scored):
    """A model's fitted weights, its probabilities at them, their statistics, and the settings that gave them.

    A statistic that needs the sample size is NaN where that is unknown; `sample.caveat` says why. The standard errors
    and intervals are computed when they are first used.
    """

    spec: Specification
    backend: Backend
    method: Method
    identifiability: Identifiability | None = None
    """Without it, no weight has a status and no probability a flag."""
    uncertainty: Uncertainty | None = None
    """Without it, there are no standard errors or intervals."""

    @classmethod
    def at(cls, spec: Specification, backend: Backend, weights: Floats, method: Method) -> Self:
        """The plain result for the weights that an estimator has found, keeping to `spec.domain(backend)`."""
        origin = Origin("fit", spec.data.source.name if spec.data.source else "")
        scored = score_with(spec.data, backend, weights, origin, left_out=spec.left_out)
        scored = replace(scored, fitted=True, notes=(*scored.notes, *spec.sample.notes, *spec.prior.notes))
        inherited = {own.name: getattr(scored, own.name) for own in fields(Scored)}
        return cls(**inherited, spec=spec, backend=backend, method=method)

    def __repr__(self) -> str:
        return f"<Fitted: {self.model} on {len(self.data)} tableaux, log-likelihood {self.log_likelihood:.2f}>"

    @property
    def fit_options(self) -> FitOptions:
        return self.spec.options

    @property
    def sample(self) -> Sample:
        return self.spec.sample

    @cached_property
    def domain(self) -> Domain:
        """The bounds and the prior of each weight."""
        return self.spec.domain(self.backend)

    @cached_property
    def loose(self) -> Bools:
        """The weights that the data don't determine. `weights` holds one usable choice for them."""
        if not self.statuses:
            return np.zeros(len(self.weights), bool)
        return np.isin(self.statuses, LOOSE)

    @property
    def runaway(self) -> Bools:
        """The weights that are known to be able to grow without bound."""
        return self.identifiability.runaway if self.identifiability else np.zeros(len(self.weights), bool)

    def tableau_totals(self) -> Floats:
        """At any sample size given. A size for the whole file is shared out in whole observations."""
        if self.sample.size is None:
            return super().tableau_totals()
        return apportioned(self.data.batch.totals(self.sample.data.frequencies))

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
        if self.identifiability:
            return self.identifiability.parameters()
        return parameter_count(self.backend, self.spec.pool(self.backend), self.domain.free)

    @property
    def observations(self) -> float:
        return math.nan if self.sample.size is None else self.sample.size

    def _counted(self, value: float) -> float:
        return math.nan if self.sample.size is None else value

    @property
    def deviance(self) -> float:
        """Twice the log-likelihood by which the model falls short of matching every tableau, as read."""
        return self.sample.deviance(self.log_likelihood)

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
        if self.identifiability:
            return self.identifiability.equally_good()
        return np.full((len(self.weights), 2), np.nan)

    @cached_property
    def standard_errors(self) -> Floats:
        """NaN for a weight that is fixed, undetermined or at a bound, and where its interval would belie it."""
        return np.where(self.belied, np.nan, self._local_errors)

    @cached_property
    def _local_errors(self) -> Floats:
        if self.uncertainty is None or self.sample.size is None:
            return np.full(len(self.weights), np.nan)
        return self.uncertainty.standard_errors()

    @cached_property
    def belied(self) -> Bools:
        """The weights whose interval is far from weight ± z · SE, so that the standard error would mislead."""
        if np.isnan(self._local_errors).all():
            return np.zeros(len(self.weights), bool)
        expected = NormalDist().inv_cdf((1 + self.fit_options.level) / 2) * self._local_errors[:, None]
        reach = np.abs(self.intervals - self.weights[:, None])
        cut_short = self.intervals == np.column_stack([self.domain.lower, self.domain.upper])
        return np.asarray(((reach > LOPSIDED * expected) | ((reach < expected / LOPSIDED) & ~cut_short)).any(axis=1))

    @cached_property
    def _intervals(self) -> Intervals:
        if self.uncertainty is None or self.sample.size is None or self.fit_options.intervals == "none":
            return Intervals(np.full((len(self.weights), 2), np.nan), ("",) * len(self.weights))
        return self.uncertainty.intervals(self.fit_options)

    @property
    def intervals(self) -> Floats:
        """Constraints × 2: the ends of each weight's confidence interval, which may be infinite."""
        return self._intervals.ends

    @property
    def interval_methods(self) -> tuple[str, ...]:
        """For each weight, "profile", "quadratic", or "" where it has no interval."""
        return self._intervals.methods

    def weights_frame(self) -> "pd.DataFrame":
        """One row a constraint: its weight, what the data say of it, its standard error and its interval."""
        import pandas as pd

        columns = {
            "weight": self.weights,
            "status": self.statuses or None,
            "standard_error": self.standard_errors,
            "low": self.intervals[:, 0],
            "high": self.intervals[:, 1],
            "least_best": self.equally_good[:, 0],
            "greatest_best": self.equally_good[:, 1],
            "remark": self.remarks or "",
        }
        return pd.DataFrame(columns, index=pd.Index(self.data.constraints, name="constraint"))

    @documented(ReadOptions)
    def predict(self, data: Data, temperature: float | str | None = None, **reading: Any) -> Scored:
        """The probabilities of new tableaux or a file, flagging those that differ between equally good fits.

        `temperature` is a number, "fit" for the best on those tableaux, or "cross-validate" for the best on held-out
        training inputs. The result has it as `origin.temperature`.
        """
        temperature = PREDICTION_TEMPERATURE.parse(temperature)
        data = as_tableaux(data, replace(ReadOptions.of(reading), fitted_constraints=self.data.constraints))
        order, ours = self._columns_of(data), self.data.constraints
        left_out = [name for name, k in zip(data.constraints, order, strict=True) if ours[k] in self.left_out]
        origin = Origin("fit", self.data.source.name if self.data.source else "other tableaux")
        plain = scored = score_with(data, self.backend, self.weights[order], origin, left_out=left_out)
        if temperature not in (None, 1):
            scored = score_grammar(data, self.backend, self._at_temperature(plain, temperature))
        if self.identifiability is None:
            return replace(scored, fitted=True)
        marks = np.zeros((len(data.candidates), len(ours)))
        marks[:, order] = data.violations
        batch = replace(data, constraints=ours, abbreviations=(), violations=marks).batch_without(self.left_out)
        flags = self.identifiability.undetermined(batch, plain.log_probabilities)
        return replace(
            scored,
            fitted=True,
            undetermined=flags,
            remarks=tuple(self.remarks[k] for k in order) if self.remarks else (),
            statuses=tuple(self.statuses[k] for k in order) if self.statuses else (),
            notes=(*scored.notes, *undetermined_note(scored, flags, "the new")),
        )

    def _at_temperature(self, plain: Scored, temperature: float | str) -> Grammar:
        """The grammar of a prediction, with a temperature that is given, or else chosen now."""
        grammar = plain.grammar()
        if not isinstance(temperature, str):
            return replace(grammar, temperature=temperature)
        if temperature == FITTED:
            best, notes = fitted_temperature(plain.data, self.backend, grammar)
        elif self.method == MAXIMUM_LIKELIHOOD:
            best, notes = validated_temperature(self.spec, self.backend, self.grammar())
        else:
            raise HGInteropError(f"a temperature can't be cross-validated for weights fitted by {self.method.name}")
        return replace(grammar, temperature=best, notes=tuple(notes))

    def _columns_of(self, new: Tableaux) -> list[int]:
        """For each constraint of the new tableaux, its place among the fitted ones."""
        ours = self.data.constraints
        if new.constraints == ours:
            return list(range(len(ours)))
        try:
            order = [self.data.constraint_index(name) for name in new.constraints]
        except HGInteropError as error:
            raise HGInteropError(f"the new tableaux have a constraint that was not fitted: {error}") from None
        missing = [name for k, name in enumerate(ours) if k not in order and name not in self.left_out]
        if missing or len(set(order)) < len(order):
            raise HGInteropError(f"the new tableaux need one column for each of {listing(missing or ours, 20)}.")
        return order


def undetermined_note(scored: Scored, flags: Bools, which: str) -> tuple[str, ...]:
    tableaux = np.flatnonzero(scored.data.batch.totals(flags.astype(float)))
    if not len(tableaux):
        return ()
    inputs = listing((scored.data.inputs[t] for t in tableaux.tolist()), 3)
    return (
        f"{scored.title}: equally good fits disagree on {len(tableaux):,} of {which} tableaux ({inputs}). "
        "Their probabilities are flagged, and are no prediction of the model. "
        f"A prior ({named('prior_sd')}) would settle them.",
    )
