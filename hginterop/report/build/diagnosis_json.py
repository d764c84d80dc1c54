"""The figures of a diagnosis, for JSON."""

from typing import Any

from hginterop.analysis.diagnose.diagnosis import Diagnosis
from hginterop.analysis.diagnose.findings import Contrasts
from hginterop.analysis.diagnose.predictions import SPLIT

REASONS = (
    'In "diagnosis", a null limit beside a rate of 0 or 1 is infinite. Any other null there is a figure that the '
    "data don't give: a probit with over two candidates, a change between rates both 0 or both 1, a prediction that "
    "rests on a weight without bound, a test with 0 degrees of freedom, or an interval with no sample size."
)


def _contrasts(contrasts: Contrasts) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [{"contexts": list(map(vars, contexts))} for contexts in contrasts.contexts]
    for scale, observed in contrasts.observed.items():
        predicted = {model: values[scale].tolist() for model, values in contrasts.predicted.items()}
        parts = zip(observed.estimate.tolist(), observed.low.tolist(), observed.high.tolist(), strict=True)
        for k, (estimate, low, high) in enumerate(parts):
            models = {model: values[k] for model, values in predicted.items()}
            rows[k][scale] = {"observed": estimate, "low": low, "high": high, "predicted": models}
    return rows


def figures(result: Diagnosis) -> dict[str, Any]:
    pairs = _contrasts(result.pairs)
    for model, split in result.splits.items():
        for pair, *terms in zip(pairs, *(getattr(split, name).tolist() for name in SPLIT), strict=True):
            pair.setdefault("split", {})[model] = dict(zip(SPLIT, terms, strict=True))
    return {
        "conclusion": result.conclusion,
        "contexts": result.contexts.found,
        "level": result.fits.options.level,
        "uniformity": {p.fitted.model: p.uniform and p.uniform.name for p in result.predictions},
        "changes_found": result.links.repeated,
        "changes": [
            {
                "change": change.violations,
                "pairs_found": change.pairs,
                "pairs": pairs[change.rows.start : change.rows.stop],
                "tests": {scale: vars(test) for scale, test in change.tests.items()},
            }
            for change in result.changes
        ],
        "joint": {scale: vars(test) for scale, test in result.joint.items()},
        "squares": [
            {"across": s.across, "down": s.down, **corners, "tests": {k: vars(test) for k, test in s.tests.items()}}
            for s, corners in zip(result.squares, _contrasts(result.corners), strict=True)
        ],
    }
