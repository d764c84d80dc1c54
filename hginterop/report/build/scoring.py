"""Tableaux with their probabilities, the weights and the settings, as tables and sentences."""

import math
from collections.abc import Sequence

import numpy as np

from hginterop.data.document import Cell, Column, Table
from hginterop.data.grammar import Origin, ValueKind, joint_remark
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.options.naming import command_named

VALUE_HEADINGS: dict[ValueKind, str] = {"weights": "Weight", "log weights": "Log weight", "rankings": "Ranking"}
TWO_FIGURES = 0.005
"""An error in ln P that still gives a tiny probability to two figures."""
LEAST_LOG = -2000


def no_comparison() -> str:
    return (
        "The models share one set of weights but have different scales, so this does not show which fits best. "
        f"For that, fit each model: {command_named('compare')}."
    )


def share_weights(scored: Sequence[Scored]) -> bool:
    """Whether all the models have the same values, given rather than fitted."""
    first = scored[0]
    return all(not s.fitted and s.values == first.values and np.array_equal(s.weights, first.weights) for s in scored)


def probability_text(scored: Scored, row: int) -> str:
    """A probability to the digits that its error supports. Only an impossible candidate shows as 0."""
    log_p, digits = float(scored.log_probabilities[row]), scored.digits
    if log_p == -math.inf:
        text = "0"
    elif math.exp(log_p) >= 10**-digits:
        text = f"{math.exp(log_p):.{digits}f}"
    elif scored.relative_error is not None and scored.relative_error[row] < TWO_FIGURES and log_p > LEAST_LOG:
        exponent = math.floor(log_p / math.log(10))
        mantissa, carry = f"{math.exp(log_p - exponent * math.log(10)):.1e}".split("e")
        text = f"{mantissa}e{exponent + int(carry)}"
    else:
        text = f"<{10**-digits:.{digits}f}"
    return text + ("?" if scored.undetermined is not None and scored.undetermined[row] else "")


def tableau_table(
    data: Tableaux,
    scored: Sequence[Scored],
    tableaux: range | None = None,
    *,
    most: int | None = None,
    violations: bool = True,
) -> Table:
    """A run of tableaux, one row a candidate, cut after `most` rows."""
    chosen = range(len(data)) if tableaux is None else tableaux
    start, stop = int(data.offsets[chosen.start]), int(data.offsets[chosen.stop])
    rows = slice(start, stop if most is None else min(stop, start + most))
    numbers = range(rows.start, rows.stop)
    opens = {
        int(data.offsets[t]) - start: data.inputs[t] for t in chosen[: len(numbers)] if data.offsets[t] < rows.stop
    }
    columns = [
        Column("Input", [opens.get(i, "") for i in range(len(numbers))]),
        Column("Candidate", data.candidates[rows]),
    ]
    counted = data.outcomes[rows] == numbers

    def once(values: Sequence[float]) -> list[Cell]:
        return [value if first else None for value, first in zip(values, counted, strict=True)]

    if data.overt is not None:
        columns.insert(1, Column("Overt form", data.overt[rows]))
    if attested := data.frequencies.any():
        columns.append(Column("Frequency", once(data.frequencies[rows].tolist())))
    if violations:
        cells = np.where(data.violations[rows] == 0, np.nan, data.violations[rows]).T.tolist()
        columns += map(Column, data.abbreviations, cells)
    if scored and (len(scored) == 1 or share_weights(scored)) and (harmony := scored[0].harmony) is not None:
        columns.append(Column("Harmony", _rounded(harmony[rows].tolist()), 2 if scored[0].fitted else None))
    if attested and scored:
        columns.append(Column("Observed", once(data.observed[rows].tolist()), 3))
    for s in scored:
        columns.append(Column(s.title, [probability_text(s, row) for row in numbers], s.digits))
        if data.overt is not None:
            columns.append(Column(f"{s.title}, overt", once(s.overt_probabilities[rows].tolist()), s.digits))
    unsure = any(s.undetermined is not None and s.undetermined[rows].any() for s in scored)
    notes = ["? marks a probability that differs between equally good fits."] if unsure else []
    return Table("Tableaux", columns, notes, breaks=list(opens)[1:])


def _rounded(values: list[float]) -> list[float]:
    return [float(f"{value:.6g}") for value in values]


def weights_table(scored: Sequence[Scored]) -> Table:
    """One row a constraint, and one column a model, or a single column if the models share their weights."""
    shared = share_weights(scored)
    columns = [Column("Constraint", scored[0].data.constraints)]
    for s in scored[:1] if shared else scored:
        title = VALUE_HEADINGS[s.values] if shared else s.title
        columns.append(Column(title, _rounded(s.weights.tolist()), 2 if s.fitted or s.statuses else None))
    if any(any(s.remarks) for s in scored):
        said = [{s.title: s.remarks[k] if s.remarks else "" for s in scored} for k in range(len(columns[0].cells))]
        columns.append(Column("Remark", list(map(joint_remark, said))))
    return Table(scored[0].values.capitalize(), columns)


def accuracy(scored: Scored) -> str:
    if scored.error is None:
        return "accuracy not stated by the model"
    worst = max(float(scored.error.max()), 1e-15)
    unit = 10.0 ** math.floor(math.log10(worst))
    return f"error at most {math.ceil(worst / unit - 1e-9) * unit:.0e}"


def settings_lines(scored: Sequence[Scored]) -> list[str]:
    """Where the weights came from, then each model's settings and accuracy."""
    found = [s for s in scored if not s.fitted and s.origin != Origin("given")]
    lines = list(dict.fromkeys(f"{s.values.capitalize()} from {s.origin.without_folders()}." for s in found))
    for s in scored:
        noise = [] if s.noise is None else [f"noise {s.noise:g}"]
        settings = [*noise, *(f"{name} = {value}" for name, value in s.grammar().settings().items()), accuracy(s)]
        lines.append(f"{s.title}: {', '.join(settings)}.")
    if len(scored) > 1 and share_weights(scored) and scored[0].data.frequencies.any():
        lines.append(no_comparison())
    return lines
