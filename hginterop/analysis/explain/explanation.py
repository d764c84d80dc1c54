"""Works one tableau through under each model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hginterop.analysis.backends import Model
from hginterop.analysis.explain.case import Case
from hginterop.analysis.explain.choosing import find_candidates, find_tableau
from hginterop.analysis.explain.contrasts import Match, Removal, matching_variance, removals
from hginterop.analysis.explain.surprises import Surprise, surprises
from hginterop.analysis.fit.fitting import fit_all
from hginterop.analysis.given import Data, as_tableaux
from hginterop.analysis.keywords import Keywords
from hginterop.analysis.scales import PROBIT
from hginterop.analysis.score import choose, score_grammar, score_with
from hginterop.analysis.traits import sigma_d, workings
from hginterop.analysis.weights import Weights
from hginterop.data.arrays import Floats, Ints
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError
from hginterop.extending.models import Backend, Working
from hginterop.options.analyses import FIT, ExplainOptions
from hginterop.options.declaring import documented
from hginterop.options.files import ReadOptions
from hginterop.options.fitting import FitOptions
from hginterop.options.models import ModelOptions

if TYPE_CHECKING:
    import pandas as pd

MOST_WORKED = 32
"""Up to this many candidates, each is worked against all the others. Past it, a few are, against the likeliest."""
FEW = 3
LARGEST_WORKED = 4_000
"""Past this many candidates no model is asked for its steps, since a covariance has their square in entries."""


@dataclass(frozen=True, eq=False)
class Steps:
    """The way to one candidate's probability. Vectors and matrices run over `rivals`."""

    candidate: int
    rivals: Ints
    differences: Floats
    """C: each rival's violations less the candidate's."""
    harmony_differences: Mapping[str, Floats]
    """For each model that has harmony, the candidate's less each rival's."""
    workings: Mapping[str, Sequence[Working]]
    """Each model's own steps."""


@dataclass(frozen=True)
class Binary:
    """The first of two candidates under one model."""

    logit: float
    probit: float
    sigma_d: float
    """NaN for a model that has none."""


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Candidates are numbered as rows of `tableau`, from 0."""

    data: Tableaux
    index: int
    cases: Sequence[Case] = field(repr=False)
    likeliest: Ints
    """Every candidate: any that were asked for, then the rest by their highest probability."""
    steps: Sequence[Steps]
    binary: Mapping[str, Binary]
    surprises: Sequence[Surprise]
    removals: Sequence[Removal]
    match: Match | None
    notes: Sequence[str] = ()
    asked: int = 0
    """How many of `likeliest` were asked for."""
    whole: Sequence[Scored] = ()
    """If the weights were fitted, the fits to the whole file."""

    def __repr__(self) -> str:
        return f"<Explanation of {self.tableau.inputs[0]}: {', '.join(s.model for s in self.scored)}>"

    @property
    def scored(self) -> list[Scored]:
        """Each model's weights and probabilities for this tableau."""
        return [case.scored for case in self.cases]

    @property
    def tableau(self) -> Tableaux:
        return self.cases[0].scored.data

    def working(self, model: str, candidate: str, key: str) -> float | Floats:
        """One of a model's steps, such as working("nhg", "a", "covariance")."""
        row = find_candidates(self.tableau, [candidate])[0]
        found = {w.key: w.value for s in self.steps if s.candidate == row for w in s.workings.get(model, ())}
        if key not in found:
            raise HGInteropError(f'there is no "{key}" for {candidate} under {model}. It has: {", ".join(found)}')
        return found[key]

    def to_frame(self) -> "pd.DataFrame":
        """One row for each model and candidate, with its harmony, probability and error."""
        import pandas as pd

        frames = [s.to_frame() for s in self.scored]
        for frame, s in zip(frames, self.scored, strict=True):
            frame.insert(0, "model", s.model, allow_duplicates=True)
        return pd.concat(frames, ignore_index=True)


@documented(ExplainOptions, FitOptions, ModelOptions, ReadOptions)
def explain(
    data: Data,
    input: str | int | None = None,
    weights: Weights | None = None,
    models: Model | Iterable[Model] = (),
    *,
    tableau: int | None = None,
    candidate: str | Sequence[str] = (),
    fit: bool = False,
    **keywords: Any,
) -> Explanation:
    """Explain the tableau with that `input`, or with the number `tableau`, counting from 1.

    `weights` are as for `score`. With none, or with `fit` or any option of a fit, each model is first fitted.
    `candidate` is one or more to work through first. A model's own options are keywords too.
    """
    which = ExplainOptions.among({"input": input, "tableau": tableau, "candidate": candidate})
    given = Keywords.sorted(models, keywords)
    # The options for reading apply to a file of weights too, so they may come with tableaux.
    whole = data if isinstance(data, Tableaux) else as_tableaux(data, given.reading)
    index, notes = find_tableau(whole, input if tableau is None else which.tableau)
    chosen = whole.take([index])
    asked = find_candidates(chosen, which.candidate)
    fit = FIT.parse(fit) or given.fitting != FitOptions()
    if fit and weights is not None:
        raise HGInteropError("give weights, or ask for a fit, but not both")
    if fit or (weights is None and not whole.grammars and whole.frequencies.any()):
        fits = fit_all(whole, given.backends(), given.fitting)
        notes += [f"{'Each' if fit else 'There are no weights, so each'} model was first fitted to the whole file."]
        notes += [failure.reason for failure in fits.no_fit]
        return explain_scored(whole, index, [(one.backend, one) for one in fits.fitted], asked, notes)
    grammars = choose(whole, given.models, weights, given.noise, given.tolerance, given.own, given.reading)
    cases = [Case(backend, score_grammar(chosen, backend, grammar)) for backend, grammar in grammars]
    return _explanation(whole, index, cases, asked, notes)


def explain_scored(
    data: Tableaux,
    index: int,
    results: Sequence[tuple[Backend, Scored]],
    asked: Sequence[int] = (),
    notes: Sequence[str] = (),
) -> Explanation:
    """Explain tableau `index`, counting from 0, from each backend's scores or fit for the whole file."""
    tableau, rows, cases = data.take([index]), slice(*data.offsets[index : index + 2]), []
    for backend, whole in results:
        scored = score_with(tableau, backend, whole.weights, whole.origin, left_out=whole.left_out)
        unsure = None if whole.undetermined is None else whole.undetermined[rows]
        scored = replace(
            scored, fitted=whole.fitted, remarks=whole.remarks, statuses=whole.statuses, undetermined=unsure
        )
        cases.append(Case(backend, scored))
    return replace(_explanation(data, index, cases, asked, notes), whole=[whole for _, whole in results])


def _explanation(
    data: Tableaux, index: int, cases: Sequence[Case], asked: Sequence[int], notes: Sequence[str]
) -> Explanation:
    highest = np.max([case.scored.log_probabilities for case in cases], axis=0)
    highest[list(asked)] = np.inf
    likeliest, count = np.argsort(-highest, kind="stable"), len(highest)
    worked = np.sort(likeliest if count <= MOST_WORKED else likeliest[: len(asked) or FEW])
    steps = [_steps(cases, row, np.sort(likeliest[likeliest != row][: MOST_WORKED - 1])) for row in worked.tolist()]
    binary = {case.scored.model: _binary(case, steps[0]) for case in cases} if count == 2 else {}
    if count > LARGEST_WORKED:
        notes = [*notes, f"With over {LARGEST_WORKED:,} candidates, the models' own steps are left out."]
    found = surprises(cases, likeliest) if count > 1 else []
    return Explanation(
        data,
        index,
        cases,
        likeliest,
        steps,
        binary,
        surprises=found,
        removals=removals(cases, likeliest),
        match=matching_variance(cases),
        notes=notes,
        asked=len(asked),
    )


def _binary(case: Case, steps: Steps) -> Binary:
    logit = np.subtract(*case.scored.log_probabilities)
    return Binary(float(logit), float(PROBIT.of_log_odds(logit)), sigma_d(steps.workings[case.scored.model]))


def _steps(cases: Sequence[Case], row: int, rivals: Ints) -> Steps:
    violations = cases[0].violations
    count, places = len(violations), rivals - (rivals > row)

    def shown(working: Working) -> Working:
        """Only the entries for `rivals`. A matrix has a row for each, and a column for each rival or constraint."""
        value = working.value
        if isinstance(value, np.ndarray) and len(value) == count - 1:
            square = value.shape[1:] == (count - 1,) and working.key != "differences"
            value = value[np.ix_(places, places)] if square else value[places]
        return replace(working, value=value)

    def own_steps(case: Case) -> list[Working]:
        if not 1 < count <= LARGEST_WORKED:
            return []
        return [shown(working) for working in workings(case.backend, case.violations, case.scored.weights, row)]

    own = {case.scored.model: own_steps(case) for case in cases}
    harmonies = {case.scored.model: case.scored.harmony for case in cases}
    leads = {model: harmony[row] - harmony[rivals] for model, harmony in harmonies.items() if harmony is not None}
    return Steps(row, rivals, violations[rivals] - violations[row], leads, own)
