"""Seeded k-fold cross-validation, over a grid of priors."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from hginterop.analysis.backends import Model
from hginterop.analysis.evaluate import evaluate
from hginterop.analysis.fit.folds import held_out_counts, holding_out, is_unsure
from hginterop.analysis.fit.optimum import NoFitError
from hginterop.analysis.fit.problem import Problem
from hginterop.analysis.fit.sample import Sample, sample_of
from hginterop.analysis.fit.specification import Specification
from hginterop.analysis.given import Data, as_tableaux
from hginterop.analysis.keywords import Keywords
from hginterop.data.arrays import Floats
from hginterop.data.scored import log_likelihood
from hginterop.data.tableaux import Tableaux
from hginterop.extending.models import Backend
from hginterop.options.analyses import FOLD_BY, FOLDS, FoldOptions
from hginterop.options.declaring import documented
from hginterop.options.files import ReadOptions
from hginterop.options.fitting import FitOptions, OneOrEach
from hginterop.options.models import ModelOptions
from hginterop.options.numbers import parse_list, parse_whole
from hginterop.progress import task

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Trial:
    """One model under one prior. The log-likelihoods are means over the folds of each fold's sum, as in maxent.ot."""

    model: str
    title: str
    prior_mean: OneOrEach | None
    prior_sd: OneOrEach | None
    held_out: float
    training: float
    unsure_folds: int
    """The folds in which equally good fits disagree on the held-out data, or rule some of them out."""


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    data: Tableaux
    folds: int
    by: str
    seed: int
    trials: list[Trial]
    """The best first."""
    options: FitOptions
    """Those of every fit, but for the priors that the trials name."""
    sample: Sample
    backends: tuple[Backend, ...]

    def __repr__(self) -> str:
        return f"<Validation: {len(self.trials)} trials, {self.folds} folds by {self.by}>"

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(list(map(vars, self.trials)))


@documented(FoldOptions, FitOptions, ModelOptions, ReadOptions, omit=["intervals", "level"])
def cross_validate(
    data: Data,
    models: Model | Iterable[Model] = (),
    *,
    folds: int = FOLDS,
    by: str = FOLD_BY,
    prior_sds: Sequence[float] = (),
    prior_means: Sequence[float] = (),
    **keywords: Any,
) -> Validation:
    """How well each model predicts data that it was not fitted to, split by "token" or by "input".

    Each of `prior_sds` is crossed with each of `prior_means`. A model's own options are keywords too.
    """
    given = Keywords.sorted(models, keywords)
    backends = given.backends()
    return validate_all(as_tableaux(data, given.reading), backends, given.fitting, folds, by, prior_sds, prior_means)


def validate_all(
    data: Tableaux,
    backends: Sequence[Backend],
    options: FitOptions,
    folds: int,
    by: str,
    prior_sds: Sequence[float] = (),
    prior_means: Sequence[float] = (),
) -> Validation:
    folds = parse_whole(folds, "a number of folds")
    sample = sample_of(data, options.sample_size, options.total_sample_size)
    parts = held_out_counts(sample.data, folds, by, options.seed)
    grid = product(_grid(prior_means) or [options.prior_mean], _grid(prior_sds) or [options.prior_sd])
    specs = [Specification.of(data, replace(options, prior_mean=mean, prior_sd=sd)) for mean, sd in grid]
    with task("Cross-validating", len(specs) * folds * len(backends)) as advance:
        trials = [trial for spec in specs for trial in _trials(spec, backends, parts, advance)]
    trials.sort(key=lambda trial: -trial.held_out)
    return Validation(data, folds, by, options.seed, trials, options, sample, tuple(backends))


def _grid(values: Sequence[float]) -> list[Any]:
    """The values to try, from typed text, one number or several. `FitOptions` checks each."""
    if isinstance(values, str):
        return parse_list(values)
    return list(values) if isinstance(values, Iterable) else [values]


def _trials(
    spec: Specification, backends: Sequence[Backend], parts: Sequence[Floats], advance: Callable[[float], None]
) -> Iterator[Trial]:
    """Each model under one prior."""
    options, totals = spec.options, np.zeros((len(backends), 3))
    for held in parts:
        problem = holding_out(spec, held)
        for k, backend in enumerate(backends):
            totals[k] += _fold(problem, backend, held)
            advance(1)
    mean = None if options.prior_sd is None else options.prior_mean or 0.0
    for backend, (tested, trained, unsure) in zip(backends, totals.tolist(), strict=True):
        yield Trial(
            backend.name,
            backend.label,
            mean,
            options.prior_sd,
            held_out=tested / len(parts),
            training=trained / len(parts),
            unsure_folds=int(unsure),
        )


def _fold(problem: Problem, backend: Backend, held: Floats) -> tuple[float, float, bool]:
    """The log-likelihoods of the held-out and the training data, and whether the first is arbitrary."""
    spec = problem.spec
    data, batch = spec.data, spec.data.batch_without(spec.left_out)
    try:
        optimum = problem.solve(backend, spec.domain(backend))
    except NoFitError:
        return -np.inf, -np.inf, False
    logs = evaluate(backend, batch, optimum.weights).log_probabilities
    unsure = is_unsure(spec, optimum, logs, held)
    return log_likelihood(data, logs, held), log_likelihood(data, logs, data.frequencies), unsure
