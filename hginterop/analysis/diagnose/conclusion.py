"""What the tests allow one to say, in plain words."""

from collections.abc import Iterator, Mapping, Sequence

from hginterop.analysis.compare.leads import lead
from hginterop.analysis.compare.verdict import verdict
from hginterop.analysis.diagnose.findings import Change, Square
from hginterop.analysis.diagnose.predictions import Prediction
from hginterop.analysis.diagnose.uniformity import Test
from hginterop.analysis.fit.result import Fitted
from hginterop.analysis.scales import LOGIT, SCALES
from hginterop.analysis.significance import ALPHA, p_equals
from hginterop.errors import listing

CLOSE_STATISTICS = 4
"""Two values of G² within this are a likelihood ratio of under e², which is weak evidence."""


def _cited(test: Test) -> str:
    return f"G² = {test.statistic:.2f}, df = {test.df}, {p_equals(test.p)}"


def _names(titles: Sequence[str], joiner: str = "and") -> str:
    return f"{', '.join(titles[:-1])} {joiner} {titles[-1]}" if len(titles) > 1 else "".join(titles)


def uniformity(joint: Mapping[str, Test], changes: Sequence[Change], models: Sequence[Prediction]) -> Iterator[str]:
    """The joint tests decide. Single changes are named only after Holm's adjustment."""
    tested = [scale for scale in SCALES if joint[scale.name].df]
    if not tested:
        yield (
            "Uniformity can't be tested here: too few of the pairs are independent and show variation. "
            "Where one candidate always wins, the size of a change can't be seen."
        )
        return
    for scale in tested:
        test, titles = joint[scale.name], [m.fitted.title for m in models if m.uniform is scale]
        verb = "predicts" if len(titles) == 1 else "predict"
        whose = f", which {_names(titles)} {verb}," if titles else ""
        outcome = "is rejected" if test.p < ALPHA else "is not rejected"
        text = f"{scale.name.capitalize()} uniformity{whose} {outcome} over all the pairs ({_cited(test)})."
        uneven = [f'"{change.label}"' for change in changes if change.tests[scale.name].p_holm < ALPHA]
        if uneven:
            text += f" Taken alone, the effect of {listing(uneven, 3)} varies with the context."
        yield text
    rejected = [scale for scale in tested if joint[scale.name].p < ALPHA]
    others = _names([m.fitted.title for m in models if m.uniform is None], "or")
    if len(tested) == 2 and len(rejected) == 1:
        first, second = (joint[scale.name] for scale in SCALES)
        close = first.df == second.df and abs(first.statistic - second.statistic) < CLOSE_STATISTICS
        kept = next(scale for scale in tested if scale not in rejected)
        yield (
            "The two statistics are close, so this is only weak evidence for one scale over the other."
            if close
            else f"So the data count against {rejected[0].name} uniformity. They don't prove {kept.name} uniformity."
        )
    elif rejected:
        claim = f"is no evidence for {others}" if others else "points to no other model"
        yield (
            f"That {claim} by itself: "
            "a missing constraint, or speakers and items that differ, would also break uniformity."
        )
    else:
        yield "These tests rule out none of the models, and confirm none: a real departure may take more data to show."


def constant_differences(squares: Sequence[Square]) -> Iterator[str]:
    tests = [square.tests[LOGIT.name] for square in squares if square.tests[LOGIT.name].df]
    uneven = sum(test.p_holm < ALPHA for test in tests)
    which = "the one square" if len(tests) == 1 else f"{uneven or 'any'} of the {len(tests)} squares"
    if uneven:
        yield f"The logit difference is not constant in {which} tested, against Hayes and Zuraw's generalisation."
    elif tests:
        yield (
            f"The logit difference is not shown to vary in {which} tested, in line with Hayes and Zuraw's "
            "generalisation."
        )


def best_fit(fitted: Sequence[Fitted]) -> Iterator[str]:
    if len(fitted) < 2:
        return
    best, *rest = sorted(fitted, key=lambda fit: fit.aic)
    said = verdict(best.title, {fit.title: lead(best, fit) for fit in rest})
    yield f"On the whole file: {said}"
