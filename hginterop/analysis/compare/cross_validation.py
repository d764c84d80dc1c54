"""Seeded k-fold cross-validation, over a grid of priors."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from hginterop.analysis.backends import Model
from hginterop.analysis.evaluate import evaluate
from hginterop.analysis.fit.optimum import NoFitError
from hginterop.analysis.fit.problem import Problem
from hginterop.analysis.fit.sample import Sample, are_counts, sample_of
from hginterop.analysis.fit.specification import Specification
from hginterop.analysis.given import Data, as_tableaux
from hginterop.analysis.keywords import Keywords
from hginterop.data.arrays import Floats
from hginterop.data.scored import log_likelihood
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError
from hginterop.extending.models import Backend
from hginterop.options.analyses import FOLD_BY, FOLDS, FoldOptions
from hginterop.options.declaring import documented
from hginterop.options.files import ReadOptions
from hginterop.options.fitting import FitOptions, OneOrEach
from hginterop.options.models import ModelOptions
from hginterop.options.naming import named
from hginterop.options.numbers import parse_list, parse_whole
from hginterop.progress import task

if TYPE_CHECKING:
    import pandas as pd

MOST_FOLDS = 1000
MOST_TOKENS = 10**9
"""NumPy's limit for dealing tokens without replacement."""
RULED_OUT = 1e-6
"""A probability this small, beside a weight without bound, stands for 0."""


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
    if not are_counts(counts) or counts.sum() >= MOST_TOKENS:
        raise HGInteropError(
            f"a split by token needs whole counts that total under {MOST_TOKENS:,}. Give {named('by', 'input')}."
        )
    left, parts = np.rint(counts).astype(np.int64), []
    _check_folds(folds, int(left.sum()), "observations")
    for fold in range(folds):
        parts.append(rng.multivariate_hypergeometric(left, int(left.sum()) // (folds - fold)))
        left = left - parts[-1]
    return [part.astype(float) for part in parts]


def _check_folds(folds: int, most: int, what: str) -> None:
    if not 2 <= folds <= min(most, MOST_FOLDS):
        raise HGInteropError(
            f"there must be from 2 to {min(most, MOST_FOLDS):,} folds, not {folds}: there are {most:,} {what}."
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
    data, options, totals = spec.sample.data, spec.options, np.zeros((len(backends), 3))
    for held in parts:
        training = replace(data, frequencies=np.maximum(data.frequencies - held, 0))
        problem = Problem(replace(spec, data=training, sample=Sample(training, size=None)))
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
    unsure = optimum.undetermined(batch, logs, spec.attested | (batch.totals(held) == 0))
    if optimum.runaway.any():
        unsure |= data.overt_totals(np.exp(logs)) < RULED_OUT
    return log_likelihood(data, logs, held), log_likelihood(data, logs, data.frequencies), bool(unsure[held > 0].any())
