"""Fits one model or several, for any backend and by any estimator."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from hginterop.analysis.backends import Model
from hginterop.analysis.fit.maximum import maximum_likelihood
from hginterop.analysis.fit.optimum import NoFitError
from hginterop.analysis.fit.problem import Problem
from hginterop.analysis.fit.result import Fitted
from hginterop.analysis.fit.sample import Sample
from hginterop.analysis.fit.specification import Specification
from hginterop.analysis.given import Data, as_tableaux
from hginterop.analysis.keywords import Keywords
from hginterop.data.arrays import Ints
from hginterop.data.tableaux import Tableaux
from hginterop.errors import listing
from hginterop.extending.models import Backend
from hginterop.options.declaring import documented
from hginterop.options.files import ReadOptions
from hginterop.options.fitting import FitOptions
from hginterop.options.models import ModelOptions
from hginterop.progress import task, tell

__all__ = ["Estimator", "FitOptions", "Fits", "Fitted", "NoFit", "fit", "fit_all", "fit_each"]

DEFAULTS = FitOptions()

Estimator = Callable[[Problem, Backend], Fitted]
"""It finds weights for `problem.spec`, and returns `Fitted.at` them, with whatever layers it can add."""


@dataclass(frozen=True, eq=False)
class NoFit:
    """A model that gives attested candidates probability 0."""

    model: str
    title: str
    reason: str
    rows: Ints
    """Those candidates."""


@dataclass(frozen=True, eq=False)
class Fits:
    """Several models fitted to the same tableaux with the same options."""

    spec: Specification
    fitted: list[Fitted]
    no_fit: list[NoFit]

    @property
    def data(self) -> Tableaux:
        return self.spec.data

    @property
    def sample(self) -> Sample:
        return self.spec.sample

    @property
    def options(self) -> FitOptions:
        return self.spec.options


@documented(FitOptions, ModelOptions, ReadOptions, omit=["model"])
def fit(data: Data, model: Model = "maxent", **keywords: Any) -> Fitted:
    """The model's maximum-likelihood weights, for tableaux or a file of them.

    A model's own options are keywords too.
    """
    given = Keywords.sorted([model], keywords)
    (backend,) = given.backends()
    spec = Specification.of(as_tableaux(data, given.reading), given.fitting)
    with task(f"Fitting {backend.label}", 1):
        fitted = maximum_likelihood(Problem(spec), backend)
    notes = list(fitted.notes)
    if loose := [name for name, is_loose in zip(spec.data.constraints, fitted.loose, strict=True) if is_loose]:
        notes.append(f"The data do not determine {listing(loose)}: see .weights_frame().")
    tell([*notes, *fitted.sample.caveats])
    return fitted


def fit_all(
    data: Tableaux,
    backends: Iterable[Backend],
    options: FitOptions = DEFAULTS,
    estimator: Estimator = maximum_likelihood,
) -> Fits:
    """Each model's fit. A model that has none is set aside with its reason; it is an error if none has one."""
    fits = fit_each(Specification.of(data, options), backends, estimator)
    if not fits.fitted:
        raise NoFitError(" ".join(failure.reason for failure in fits.no_fit), fits.no_fit[0].rows)
    return fits


def fit_each(spec: Specification, backends: Iterable[Backend], estimator: Estimator = maximum_likelihood) -> Fits:
    problem, chosen = Problem(spec), list(backends)
    fitted, no_fit = [], []
    with task("Fitting", len(chosen)) as advance:
        for backend in chosen:
            try:
                fitted.append(estimator(problem, backend))
            except NoFitError as error:
                no_fit.append(NoFit(backend.name, backend.label, error.message, error.rows))
            advance(1)
    return Fits(spec, fitted, no_fit)
