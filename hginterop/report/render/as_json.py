"""A report as one strict JSON object."""

import json
import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from hginterop import __version__
from hginterop.data.arrays import Floats
from hginterop.data.document import Report
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.formats.stored_settings import FORMAT_VERSION
from hginterop.report.build.scoring import no_comparison, share_weights


def _counts(values: Floats) -> Any:
    """Whole numbers as integers, which is how people write them."""
    whole = np.abs(values).max() < 2**53 and (values == np.rint(values)).all()
    return (values.astype(np.int64) if whole else values).tolist()


def _tableaux(data: Tableaux) -> list[dict[str, Any]]:
    rows = zip(data.candidates, _counts(data.frequencies), _counts(data.violations), strict=True)
    candidates = [{"candidate": label, "frequency": frequency, "violations": marks} for label, frequency, marks in rows]
    for candidate, overt in zip(candidates, data.overt or (), strict=False):
        candidate["overt"] = overt
    spans = zip(data.inputs, pairwise(data.offsets.tolist()), strict=True)
    return [{"input": label, "candidates": candidates[start:stop]} for label, (start, stop) in spans]


def _model(scored: Scored) -> dict[str, Any]:
    figures = {
        "weights": scored.weights,
        "values": scored.values,
        "noise": scored.noise,
        "tolerance": None if scored.error is None else scored.tolerance,
        "options": scored.options,
        "left_out": scored.left_out or None,
        "probabilities": scored.probabilities,
        "log_probabilities": scored.log_probabilities,
        "overt_probabilities": None if scored.data.overt is None else scored.overt_probabilities,
        "error": scored.error,
        "relative_error": scored.relative_error,
        "log_likelihood": scored.log_likelihood,
    }
    return {key: value for key, value in figures.items() if value is not None}


def _merged(base: Any, extra: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(extra, Mapping)):
        return extra
    return {**base, **{key: _merged(base.get(key), value) for key, value in extra.items()}}


def _strict(value: Any, key: str, nulled: dict[str, None]) -> Any:
    """Plain Python values, with None for each infinite or undefined number. `nulled` gathers where those were."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "biu" or (value.dtype.kind == "f" and np.isfinite(value).all()):
            return value.tolist()
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(name): _strict(part, str(name), nulled) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(part, key, nulled) for part in value]
    if isinstance(value, float) and not math.isfinite(value):
        reason = "undefined" if math.isnan(value) else "infinity" if value > 0 else "minus infinity"
        reason += ": the candidate can't win" if key == "log_probabilities" else ""
        nulled[f'In "{key}", null stands for {reason}.'] = None
        return None
    return value


def dumps(report: Report) -> str:
    data, notes = report.data, report.all_notes()
    if len(report.scored) > 1 and share_weights(report.scored) and data.frequencies.any():
        notes.append(no_comparison())
    nulled: dict[str, None] = {}
    figures = _strict(_merged({"models": {s.model: _model(s) for s in report.scored}}, report.figures), "", nulled)
    head = {"hginterop": __version__, "format_version": FORMAT_VERSION}
    table = {"constraints": data.constraints, "abbreviations": data.abbreviations, "tableaux": _tableaux(data)}
    return json.dumps({**head, **table, **figures, "notes": [*notes, *nulled]}, allow_nan=False, check_circular=False)
