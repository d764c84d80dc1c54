"""Which model, or which set of constraints, the data favour."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any

import numpy as np

from hginterop.analysis.backends import Model
from hginterop.analysis.compare.constraint_tests import ConstraintTest, constraint_tests, obstacle
from hginterop.analysis.compare.cross_validation import Validation, validate_all
from hginterop.analysis.compare.leads import Lead, lead
from hginterop.analysis.compare.misfit import Misfit, misfit
from hginterop.analysis.compare.observations import Seen, observations
from hginterop.analysis.compare.verdict import misfit_verdict, verdict
from hginterop.analysis.fit.fitting import Fits, fit_each
from hginterop.analysis.fit.optimum import NoFitError
from hginterop.analysis.fit.result import Fitted
from hginterop.analysis.fit.specification import Specification
from hginterop.analysis.given import Data, as_tableaux
from hginterop.analysis.keywords import Keywords
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, listing
from hginterop.extending.models import Backend
from hginterop.options.analyses import FOLD_BY, FOLDS, CompareOptions, FoldOptions
from hginterop.options.declaring import documented
from hginterop.options.files import ReadOptions
from hginterop.options.fitting import FitOptions
from hginterop.options.kinds import TEXTS
from hginterop.options.models import ModelOptions
from hginterop.progress import task, tell

if TYPE_CHECKING:
    import pandas as pd

LEAD_KEYS = ("behind", "behind_se", "behind_p", "nested_df")


@dataclass(frozen=True, eq=False)
class Entry:
    """One fit among those compared. The figures are NaN if the sample size is unknown."""

    constraints: str
    """What tells its constraint set from the others', or '' if there is only one."""
    fitted: Fitted
    delta_aic: float
    delta_bic: float
    akaike_weight: float
    lead: Lead | None
    """The best fit's over this one."""

    @property
    def label(self) -> str:
        return self.fitted.title + (f" ({self.constraints})" if self.constraints else "")


@documented(CompareOptions, FoldOptions, FitOptions, ModelOptions, ReadOptions)
def compare(
    what: Data | Sequence[Data] | Sequence[Fitted],
    models: Model | Iterable[Model] = (),
    *,
    without: str | Sequence[str | Sequence[str]] = (),
    no_tests: bool = False,
    folds: int | None = None,
    by: str | None = None,
    prior_sds: Sequence[float] = (),
    prior_means: Sequence[float] = (),
    **keywords: Any,
) -> "Comparison":
    """Compare fits; or fit each model to each of some tableaux or files, and compare those.

    Each item of `without` adds a constraint set that lacks those constraints. `no_tests` skips the test of each
    constraint. Any of `folds`, `by`, `prior_sds` and `prior_means` adds `validations`, as from `cross_validate`.
    A model's own options are keywords too.
    """
    items: list[Any] = list(what) if isinstance(what, list | tuple) and what else [what]
    folding = FoldOptions.among({"folds": folds, "by": by, "prior_sds": prior_sds, "prior_means": prior_means})
    if all(isinstance(item, Fitted) for item in items):
        if models or without or folding != FoldOptions() or keywords:
            raise HGInteropError("these models are fitted already. To choose models or options, give the tableaux.")
        result = Comparison(_as_sets(items), tests=not no_tests)
    else:
        given = Keywords.sorted(models, keywords)
        backends, files = given.backends(), [as_tableaux(item, given.reading) for item in items]
        result = validated(compare_all(files, backends, given.fitting, without, tests=not no_tests), backends, folding)
    tell(result.notes)
    return result


def validated(result: "Comparison", backends: Sequence[Backend], folding: FoldOptions) -> "Comparison":
    """With each constraint set cross-validated, if any option asks for that."""
    if folding == FoldOptions():
        return result
    folds, by = FOLDS if folding.folds is None else folding.folds, folding.by or FOLD_BY
    result.validations = [
        validate_all(fits.data, backends, fits.options, folds, by, folding.prior_sds, folding.prior_means)
        for fits in result.sets
    ]
    return result


def _as_sets(fitted: Sequence[Fitted]) -> list[Fits]:
    """Each fit alone. Fits from several processes hold copies of the tableaux, which must count as one file."""
    sets: list[Fits] = []
    for one in fitted:
        data = next((fits.data for fits in sets if fits.data.is_copy_of(one.data)), one.data)
        sets.append(Fits(one.spec if data is one.data else replace(one.spec, data=data), [one], []))
    return sets


def compare_all(
    files: Sequence[Tableaux],
    backends: Sequence[Backend],
    options: FitOptions,
    without: str | Sequence[str | Sequence[str]] = (),
    tests: bool = True,
) -> "Comparison":
    variants = [options]
    for names in [without] if isinstance(without, str) else without:
        variants.append(replace(options, leave_out=(*options.leave_out, *TEXTS.parse(names))))
    specs = [Specification.of(data, variant) for data in files for variant in variants]
    _check_same(specs)
    return Comparison([fit_each(spec, backends) for spec in specs], tests)


def _name(data: Tableaux, number: int) -> str:
    return PureWindowsPath(data.source.name).name if data.source else f"tableaux {number}"


def _observations(data: Tableaux) -> Counter[Seen]:
    return Counter(seen for seen, _ in observations(data))


def _check_same(specs: Sequence[Specification]) -> None:
    first = specs[0]
    for number, other in enumerate(specs[1:], 2):
        if other.data is first.data and np.array_equal(other.sample.data.frequencies, first.sample.data.frequencies):
            continue
        ours, theirs = _observations(first.sample.data), _observations(other.sample.data)
        if ours != theirs:
            inputs = dict.fromkeys(label for label, _ in (ours - theirs) + (theirs - ours))
            raise HGInteropError(
                f"{_name(first.data, 1)} and {_name(other.data, number)} don't hold the same observations, so their "
                f"likelihoods can't be compared. The labels or frequencies differ for {listing(inputs, 4)}."
            )


def _labels(specs: Sequence[Specification]) -> list[str]:
    """What tells each from the others: its file, its constraints, its prior."""
    files = list(dict.fromkeys(spec.data for spec in specs))
    names = [_name(data, number) for number, data in enumerate(files, 1)]
    if len(set(names)) < len(names):
        names = [f"{number}: {name}" for number, name in enumerate(names, 1)]
    varied = []
    if len(files) > 1:
        varied.append([names[files.index(spec.data)] for spec in specs])
    if len({spec.left_out for spec in specs}) > 1:
        varied.append([f"without {listing(spec.left_out)}" if spec.left_out else "all constraints" for spec in specs])
    if len({spec.prior.summary for spec in specs}) > 1:
        varied.append([spec.prior.summary for spec in specs])
    return [", ".join(aspect[k] for aspect in varied) for k in range(len(specs))]


def _apart(labelled: Sequence[tuple[str, Fitted]]) -> list[tuple[str, Fitted]]:
    """Fits that would have one name, as those under different bounds would, get their places in the list."""
    uses = Counter((label, one.title) for label, one in labelled)
    return [
        (", ".join(filter(None, [label, f"fit {number}"])) if uses[label, one.title] > 1 else label, one)
        for number, (label, one) in enumerate(labelled, 1)
    ]


def _entries(labelled: Sequence[tuple[str, Fitted]]) -> list[Entry]:
    """The Akaike weight is exp(-ΔAIC/2), as a share of the sum of those."""
    aic, bic = np.array([(one.aic, one.bic) for _, one in labelled]).T
    odds = np.exp((aic.min() - aic) / 2)
    order = np.argsort([-one.log_likelihood for _, one in labelled] if np.isnan(aic).any() else aic, kind="stable")
    best = labelled[order[0]][1]
    entries: list[Entry] = []
    for k in order.tolist():
        (label, one), share = labelled[k], float(odds[k] / odds.sum())
        behind = lead(best, one) if entries else None
        entries.append(Entry(label, one, float(aic[k] - aic.min()), float(bic[k] - bic.min()), share, behind))
    return entries


class Comparison:
    """`entries` has every fit, the lowest AIC first. `validations` has one for each set, if any were asked for."""

    def __init__(self, sets: Sequence[Fits], tests: bool = True) -> None:
        self.sets, self.tested, self.sample = sets, tests, sets[0].sample
        self.validations: Sequence[Validation] = ()
        specs = [fits.spec for fits in sets]
        _check_same(specs)
        self.labels = _labels(specs)
        labelled = [(label, one) for label, fits in zip(self.labels, sets, strict=True) for one in fits.fitted]
        if not labelled:
            raise NoFitError(" ".join(self.notes), sets[0].no_fit[0].rows)
        self.entries = _entries(_apart(labelled))

    def __repr__(self) -> str:
        return f"<Comparison: {self.conclusion}>"

    @property
    def best(self) -> Fitted:
        """The fit with the lowest AIC or, if the sample size is unknown, the highest likelihood."""
        return self.entries[0].fitted

    @cached_property
    def misfit(self) -> Misfit | None:
        """The test of the best fit's deviance, where the counts support one."""
        return misfit(self.best)

    @property
    def tested_set(self) -> int:
        """The place of the first constraint set from the best fit's file."""
        data = next(fits.data for fits in self.sets if self.best in fits.fitted)
        return next(k for k, fits in enumerate(self.sets) if fits.data is data)

    @cached_property
    def tests(self) -> dict[str, list[ConstraintTest]]:
        """For each model of `tested_set`, a likelihood-ratio test of each constraint."""
        spec = self.sets[self.tested_set].spec
        fitted = [one for fits in self.sets if fits.spec is spec for one in fits.fitted]
        fitted = [one for one in fitted if self.tested and obstacle(one) is None]
        with task("Testing the constraints", sum(len(one.weights) for one in fitted)) as advance:
            return {one.model: constraint_tests(one, advance) for one in fitted}

    @property
    def notes(self) -> list[str]:
        return [
            f"{label}: {failure.reason}" if label else failure.reason
            for label, fits in zip(self.labels, self.sets, strict=True)
            for failure in fits.no_fit
        ]

    @property
    def conclusion(self) -> str:
        best, *rest = self.entries
        if not rest:
            said = f"There is only one fit, {best.label}, so nothing to compare it with."
        elif self.sample.size is None:
            said = f"{best.label} has the highest likelihood, but without a sample size its lead can't be judged."
        else:
            said = verdict(best.label, {entry.label: entry.lead for entry in rest if entry.lead})
        return " ".join([said, *misfit_verdict(best.label, self.misfit)])

    def rows(self) -> list[dict[str, Any]]:
        names = ("log_likelihood", "deviance", "parameters", "aic", "aicc", "bic")
        return [
            {"model": e.fitted.model, "constraints": e.constraints}
            | {name: getattr(e.fitted, name) for name in names}
            | {"delta_aic": e.delta_aic, "delta_bic": e.delta_bic, "akaike_weight": e.akaike_weight}
            | dict(zip(LEAD_KEYS, astuple(e.lead) if e.lead else [math.nan] * 3 + [None], strict=True))
            for e in self.entries
        ]

    def to_frame(self) -> "pd.DataFrame":
        """One row a fit."""
        import pandas as pd

        return pd.DataFrame(self.rows())

    def tests_frame(self) -> "pd.DataFrame":
        """One row for each model and constraint."""
        import pandas as pd

        return pd.DataFrame([{"model": model, **vars(test)} for model, tests in self.tests.items() for test in tests])
