"""Which model, or which set of constraints, the data favour."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any

import numpy as np

from hginterop.analysis.backends import Model
from hginterop.analysis.compare.constraint_tests import ConstraintTest, constraint_tests, untestable
from hginterop.analysis.fit.fitting import (
    FitOptions,
    Fits,
    Fitted,
    NoFitError,
    checked_tableaux,
    fit_each,
    from_keywords,
)
from hginterop.analysis.fit.problem import Problem
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, listing
from hginterop.extending.models import Backend
from hginterop.progress import task, tell

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Entry:
    """One fit among those compared. The figures are NaN if the sample size is unknown."""

    constraints: str
    """What tells its constraint set from the others', or '' if there is only one."""
    fitted: Fitted
    delta_aic: float
    delta_bic: float
    akaike_weight: float

    @property
    def label(self) -> str:
        return self.fitted.title + (f" ({self.constraints})" if self.constraints else "")


def compare(
    what: Tableaux | Sequence[Tableaux] | Sequence[Fitted],
    models: Model | Iterable[Model] = (),
    *,
    without: Sequence[str | Sequence[str]] = (),
    **keywords: Any,
) -> "Comparison":
    """Compare fits; or fit each model to each of some tableaux, and compare those.

    Each item of `without` adds a constraint set that lacks those constraints. Further keywords are those of `fit`.
    """
    items: list[Any] = list(what) if isinstance(what, list | tuple) else [what]
    if items and all(isinstance(item, Fitted) and hasattr(item, "problem") for item in items):
        result = Comparison([Fits(item.problem, [item], []) for item in items])
    else:
        backends, options = from_keywords(keywords.pop("model", models), keywords)
        result = compare_all(list(map(checked_tableaux, items or [what])), backends, options, without)
    tell(result.notes)
    return result


def compare_all(
    files: Sequence[Tableaux],
    backends: Sequence[Backend],
    options: FitOptions,
    without: Sequence[str | Sequence[str]] = (),
    tests: bool = True,
) -> "Comparison":
    def names(given: str | Sequence[str]) -> list[str]:
        return [given] if isinstance(given, str) else list(given)

    sets = [[*names(options.leave_out), *names(extra)] for extra in [(), *names(without)]]  # type: ignore[arg-type]
    problems = [Problem(data, replace(options, leave_out=own)) for data in files for own in sets]
    _check_same(problems)
    return Comparison([fit_each(problem, backends) for problem in problems], tests)


def _name(data: Tableaux, number: int) -> str:
    return PureWindowsPath(data.source.name).name if data.source else f"tableaux {number}"


def _observations(data: Tableaux) -> Counter[tuple[str, tuple[tuple[str, str], ...]]]:
    forms, counts = data.overt or data.candidates, data.frequencies.tolist()
    spans = zip(data.inputs, pairwise(data.offsets.tolist()), strict=True)
    found = (
        (label, tuple(sorted((forms[r], f"{counts[r]:.9g}") for r in range(*span) if counts[r])))
        for label, span in spans
    )
    return Counter(tableau for tableau in found if tableau[1])


def _check_same(problems: Sequence[Problem]) -> None:
    first = problems[0]
    for number, other in enumerate(problems[1:], 2):
        if other.data is first.data and np.array_equal(other.sample.data.frequencies, first.sample.data.frequencies):
            continue
        ours, theirs = _observations(first.sample.data), _observations(other.sample.data)
        if ours != theirs:
            inputs = dict.fromkeys(label for label, _ in (ours - theirs) + (theirs - ours))
            raise HGInteropError(
                f"{_name(first.data, 1)} and {_name(other.data, number)} don't hold the same observations, so their "
                f"likelihoods can't be compared. The labels or frequencies differ for {listing(inputs, 4)}."
            )


class Comparison:
    """`entries` has every fit, the lowest AIC first."""

    def __init__(self, sets: Sequence[Fits], tests: bool = True) -> None:
        self.sets, self.tested, self.sample = sets, tests, sets[0].sample
        _check_same([fits.problem for fits in sets])
        files = list(dict.fromkeys(fits.data for fits in sets))
        names = [_name(data, k) for k, data in enumerate(files, 1)]
        names = names if len(set(names)) == len(names) else [f"{k}: {name}" for k, name in enumerate(names, 1)]
        varied = len({fits.problem.left_out for fits in sets}) > 1
        self.labels = [
            ", ".join(
                [names[files.index(fits.data)]] * (len(files) > 1)
                + [f"without {listing(fits.problem.left_out)}" if fits.problem.left_out else "all constraints"] * varied
            )
            for fits in sets
        ]
        fitted = [(label, one) for label, fits in zip(self.labels, sets, strict=True) for one in fits.fitted]
        if not fitted:
            raise NoFitError(" ".join(self.notes), sets[0].no_fit[0].rows)
        aic, bic = (np.array([getattr(one, name) for _, one in fitted]) for name in ("aic", "bic"))
        odds = np.exp((aic.min() - aic) / 2)
        figures = np.column_stack([aic - aic.min(), bic - bic.min(), odds / odds.sum()]).tolist()
        entries = [Entry(*pair, *own) for pair, own in zip(fitted, figures, strict=True)]
        self.entries = sorted(
            entries, key=lambda e: -e.fitted.log_likelihood if math.isnan(e.delta_aic) else e.delta_aic
        )

    def __repr__(self) -> str:
        return f"<Comparison: {self.conclusion}>"

    @property
    def best(self) -> Fitted:
        """The fit with the lowest AIC or, if the sample size is unknown, the highest likelihood."""
        return self.entries[0].fitted

    @cached_property
    def tests(self) -> dict[str, list[ConstraintTest]]:
        """For each model of the first constraint set, a likelihood-ratio test of each constraint."""
        fitted = [one for fits in self.sets if fits.problem is self.sets[0].problem for one in fits.fitted]
        fitted = [one for one in fitted if self.tested and not untestable(one)]
        with task("Testing the constraints", sum(len(one.weights) for one in fitted)) as advance:
            return {one.model: constraint_tests(one, advance) for one in fitted}

    @property
    def notes(self) -> list[str]:
        pairs = zip(self.labels, self.sets, strict=True)
        return [f"{label}: " * bool(label) + failure.reason for label, fits in pairs for failure in fits.no_fit]

    @property
    def conclusion(self) -> str:
        best, *rest = self.entries
        if not rest:
            return f"There is only one fit, {best.label}, so nothing to compare it with."
        if self.sample.size is None:
            return f"{best.label} has the highest likelihood, but without a sample size its lead can't be judged."
        if close := [entry.label for entry in rest if entry.delta_aic < 2]:
            return f"The data don't choose among {listing([best.label, *close])}: their AICs are within 2."
        strength = (
            "strongly favour" if rest[0].delta_aic > 10 else "favour" if rest[0].delta_aic > 4 else "lean towards"
        )
        return f"The data {strength} {best.label}: its AIC is {rest[0].delta_aic:.1f} below that of {rest[0].label}."

    def rows(self) -> list[dict[str, Any]]:
        names = ("log_likelihood", "deviance", "parameters", "aic", "aicc", "bic")
        return [
            {"model": e.fitted.model, "constraints": e.constraints}
            | {name: getattr(e.fitted, name) for name in names}
            | {"delta_aic": e.delta_aic, "delta_bic": e.delta_bic, "akaike_weight": e.akaike_weight}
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
