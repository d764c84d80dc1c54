"""Seeded k-fold cross-validation, over a grid of priors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from hginterop.analysis.backends import Model
from hginterop.analysis.evaluate import evaluate
from hginterop.analysis.fit.fitting import FitOptions, NoFitError, checked_tableaux, from_keywords
from hginterop.analysis.fit.problem import Problem
from hginterop.analysis.fit.sample import Sample, is_whole, sample_of
from hginterop.data.arrays import Floats
from hginterop.data.scored import log_likelihood
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError
from hginterop.extending.models import Backend
from hginterop.options.fitting import OneOrEach
from hginterop.progress import task

if TYPE_CHECKING:
    import pandas as pd

MOST_TOKENS = 10**9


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


@dataclass(frozen=True, eq=False)
class Validation:
    data: Tableaux
    folds: int
    by: str
    seed: int
    trials: list[Trial]
    """The best first."""

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(list(map(vars, self.trials)))


def cross_validate(
    data: Tableaux,
    models: Model | Iterable[Model] = (),
    *,
    folds: int = 5,
    by: str = "token",
    prior_sds: Sequence[float] = (),
    prior_means: Sequence[float] = (),
    **keywords: Any,
) -> Validation:
    """How well each model predicts data that it was not fitted to, split by "token" or by "input".

    Each of `prior_sds` is crossed with each of `prior_means`. Further keywords are those of `fit`, such as `seed`.
    """
    backends, options = from_keywords(keywords.pop("model", models), keywords)
    return validate_all(checked_tableaux(data), backends, options, folds, by, prior_sds, prior_means)


def held_out_counts(data: Tableaux, folds: int, by: str, seed: int) -> list[Floats]:
    """The frequencies that each fold holds out. The order of the tableaux has no effect on the split by input."""
    rng, counts = np.random.default_rng(seed), data.frequencies
    if by == "input":
        totals = data.batch.totals(counts)
        labels = sorted({label for label, total in zip(data.inputs, totals, strict=True) if total})
        _check_folds(folds, len(labels), "attested inputs")
        fold_of = dict(zip(labels, (rng.permutation(len(labels)) % folds).tolist(), strict=True))
        own = np.array([fold_of.get(label, -1) for label in data.inputs])[data.batch.tableau_of]
        return [counts * (own == fold) for fold in range(folds)]
    if by != "token":
        raise HGInteropError(f'cross-validation is by token or by input, not "{by}"')
    if not is_whole(counts) or counts.sum() >= MOST_TOKENS:
        raise HGInteropError(f"a split by token needs whole counts that total under {MOST_TOKENS:,}. Give --by input.")
    left, parts = np.rint(counts).astype(np.int64), []
    _check_folds(folds, int(left.sum()), "observations")
    for fold in range(folds):
        parts.append(rng.multivariate_hypergeometric(left, int(left.sum()) // (folds - fold)))
        left = left - parts[-1]
    return [part.astype(float) for part in parts]


def _check_folds(folds: int, most: int, what: str) -> None:
    if not 2 <= folds <= min(most, 1000):
        raise HGInteropError(
            f"there must be from 2 to {min(most, 1000):,} folds, not {folds}: there are {most:,} {what}."
        )


def validate_all(
    data: Tableaux,
    backends: Sequence[Backend],
    options: FitOptions,
    folds: int,
    by: str,
    prior_sds: Sequence[float] = (),
    prior_means: Sequence[float] = (),
) -> Validation:
    original, data = data, sample_of(data, options.sample_size, options.total_sample_size).data
    parts = held_out_counts(data, folds, by, options.seed)
    grid = product(
        [*prior_means] if len(prior_means) else (options.prior_mean,),
        [*prior_sds] if len(prior_sds) else (options.prior_sd,),
    )
    priors, trials = [replace(options, prior_mean=mean, prior_sd=sd) for mean, sd in grid], []
    with task("Cross-validating", len(priors) * folds * len(backends)) as advance:
        for prior in priors:
            scores = np.zeros((len(backends), 3))
            for held in parts:
                training = replace(data, frequencies=np.maximum(data.frequencies - held, 0))
                problem = Problem(training, prior, Sample(training, None))
                for k, backend in enumerate(backends):
                    scores[k] += _fold(problem, backend, held)
                    advance(1)
            mean = None if prior.prior_sd is None else prior.prior_mean or 0.0
            for backend, (tested, trained, unsure) in zip(backends, scores.tolist(), strict=True):
                title = backend.title or backend.name
                trials.append(
                    Trial(backend.name, title, mean, prior.prior_sd, tested / folds, trained / folds, int(unsure))
                )
    return Validation(original, folds, by, options.seed, sorted(trials, key=lambda trial: -trial.held_out))


def _fold(problem: Problem, backend: Backend, held: Floats) -> tuple[float, float, bool]:
    data, batch = problem.data, problem.data.batch_without(problem.left_out)
    try:
        optimum = problem.solve(backend, problem.limits(backend))
    except NoFitError:
        return -np.inf, -np.inf, False
    logs = evaluate(backend, batch, optimum.weights).log_probabilities
    unsure = optimum.undetermined(batch, logs, problem.attested | (batch.totals(held) == 0))
    unsure |= optimum.runaway.any() & (data.overt_totals(np.exp(logs)) < 1e-6)
    return log_likelihood(data, logs, held), log_likelihood(data, logs, data.frequencies), bool(unsure[held > 0].any())
