"""Maximum-likelihood weights, for any backend."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from hginterop.analysis.backends import Model, make_backends
from hginterop.analysis.fit.audit import audit
from hginterop.analysis.fit.optimum import NoFitError, Optimum
from hginterop.analysis.fit.problem import Problem
from hginterop.analysis.fit.result import Fitted, undetermined_note
from hginterop.analysis.fit.sample import Sample
from hginterop.analysis.score import score_with
from hginterop.data.arrays import Ints
from hginterop.data.grammar import Origin, Status
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, listing, suggestion
from hginterop.extending.models import Backend
from hginterop.options.fitting import FitOptions
from hginterop.progress import task, tell

__all__ = ["FitOptions", "Fits", "Fitted", "NoFit", "NoFitError", "fit", "fit_all", "from_keywords"]

DEFAULTS = FitOptions()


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
    """Several models fitted to the same tableaux."""

    problem: Problem
    fitted: list[Fitted]
    no_fit: list[NoFit]

    @property
    def data(self) -> Tableaux:
        return self.problem.data

    @property
    def sample(self) -> Sample:
        return self.problem.sample

    @property
    def options(self) -> FitOptions:
        return self.problem.options


def fit(data: Tableaux, model: Model = "maxent", **keywords: Any) -> Fitted:
    """The model's maximum-likelihood weights.

    The keywords are `noise`, `tolerance`, the fields of `FitOptions`, and the model's own options.
    """
    (backend,), options = from_keywords([model], keywords)
    with task(f"Fitting {backend.title or backend.name}", 1):
        fitted = fit_one(Problem(checked_tableaux(data), options), backend)
    loose = [name for name, loose in zip(data.constraints, fitted.loose, strict=True) if loose]
    said = [f"The data do not determine {listing(loose)}: see .weights_frame()."] if loose else []
    tell([*fitted.notes, *said, *filter(None, [fitted.sample.caveat])])
    return fitted


def checked_tableaux(data: object) -> Tableaux:
    if not isinstance(data, Tableaux):
        raise HGInteropError(f"give tableaux, as hginterop.read returns them, not a {type(data).__name__}")
    return data


def from_keywords(models: Model | Iterable[Model], keywords: Mapping[str, Any]) -> tuple[list[Backend], FitOptions]:
    """The backends and options that Python keywords ask for."""
    options, ours = FitOptions.among(keywords), {own.name for own in FitOptions.declared()}
    rest = {name: value for name, value in keywords.items() if name not in ours}
    noise, tolerance, own = rest.pop("noise", None), rest.pop("tolerance", None), rest.pop("options", None) or {}
    chosen = [models] if isinstance(models, str | type) else list(models)
    declared = {option.name for backend in make_backends(chosen) for option in backend.options} if rest else set()
    for name in rest.keys() - declared:
        known = [*(field.name for field in fields(FitOptions)), "noise", "tolerance", *declared]
        raise HGInteropError(f'a fit has no option "{name}".{suggestion(name, known)}')
    return make_backends(chosen, noise, tolerance, {**own, **rest}), options


def fit_all(data: Tableaux, backends: Iterable[Backend], options: FitOptions = DEFAULTS) -> Fits:
    """Each model's fit. A model that has none is set aside with its reason; it is an error if none has one."""
    fits = fit_each(Problem(data, options), backends)
    if not fits.fitted:
        raise NoFitError(" ".join(failure.reason for failure in fits.no_fit), fits.no_fit[0].rows)
    return fits


def fit_each(problem: Problem, backends: Iterable[Backend]) -> Fits:
    fits, chosen = Fits(problem, [], []), list(backends)
    with task("Fitting", len(chosen)) as advance:
        for backend in chosen:
            try:
                fits.fitted.append(fit_one(problem, backend))
            except NoFitError as error:
                fits.no_fit.append(NoFit(backend.name, backend.title or backend.name, error.message, error.rows))
            advance(1)
    return fits


def fit_one(problem: Problem, backend: Backend) -> Fitted:
    data = problem.data
    optimum = problem.solve(backend, problem.limits(backend))
    origin = Origin("fit", data.source.name if data.source else "")
    scored = score_with(data, backend, optimum.weights, origin, left_out=problem.left_out)
    flags = optimum.undetermined(data.batch_without(problem.left_out), scored.log_probabilities, problem.attested)
    statuses, remarks = zip(*(_standing(problem, optimum, k) for k in range(len(data.constraints))), strict=True)
    notes = (
        *scored.notes,
        *problem.sample.notes,
        *problem.prior.notes,
        *undetermined_note(scored, flags, "the" if optimum.pool.hidden else "the unattested"),
    )
    scored = replace(scored, fitted=True, undetermined=flags, remarks=remarks, statuses=statuses, notes=notes)
    shared = {field.name: getattr(scored, field.name) for field in fields(Scored)}
    fitted = Fitted(**shared, problem=problem, optimum=optimum)
    audit(optimum, fitted.log_likelihood, fitted.log_likelihood_error)
    return fitted


def _standing(problem: Problem, optimum: Optimum, k: int) -> tuple[Status, str]:
    """What the data say of one weight, and a remark on it unless it is simply determined."""
    names, limits = problem.data.constraints, optimum.limits
    if not limits.free[k]:
        return ("left out", "left out") if names[k] in problem.left_out else ("fixed", "fixed, not fitted")
    group = next((group for group in optimum.groups if k in group), None)
    if group is None:
        if optimum.prior_set[k]:
            return "set by prior", "set by the prior, not by the data alone"
        at_bound = optimum.weights[k] in (limits.lower[k], limits.upper[k])
        return ("at bound" if at_bound else "determined"), ""
    if sign := optimum.unbounded[k]:
        return "unbounded", f"{'grows' if sign > 0 else 'falls'} without bound"
    if optimum.backend.differences_only and not np.any(optimum.pool.spread[k]):
        return "no effect", "no effect on the attested tableaux"
    growth = "can grow without bound" if optimum.runaway[k] else ""
    if len(group) > 1:
        return "trades off", f"trades off with {listing((names[j] for j in group if j != k), 4)}" + (
            growth and f"; {growth}"
        )
    return "undetermined", "not determined" + (growth and f"; {growth}")
