"""The charts of a report, and the one that any scored tableaux can give."""

from collections.abc import Sequence

import numpy as np

from hginterop.data.document import Chart, Report, Series
from hginterop.data.scored import Scored

OBSERVED = 6
"""The colour of observations: black. Model k of a report has colour k in every chart."""
MOST_CATEGORIES = 24


def charts_of(report: Report) -> list[Chart]:
    """The charts of its sections or, if they have none, one of the probabilities."""
    charts = [block for section in report.sections for block in section.blocks if isinstance(block, Chart)]
    return charts or ([probability_chart(report.scored)] if report.scored else [])


def dodged(count: int, position: int, among: int) -> list[float]:
    """0, 1, ... count - 1, moved aside so that this series does not hide the others in its category."""
    return [k + (position - (among - 1) / 2) * min(0.2, 0.8 / among) for k in range(count)]


def probability_chart(scored: Sequence[Scored]) -> Chart:
    """Each model's probabilities for the first tableaux, or for the likeliest candidates of a long first tableau."""
    data = scored[0].data
    whole = int(np.searchsorted(data.offsets, MOST_CATEGORIES, "right")) - 1
    rows, title = np.arange(data.offsets[max(whole, 1)]), "Probabilities"
    if not whole:
        best = np.max([s.probabilities[rows] for s in scored], axis=0)
        rows = np.sort(np.argsort(-best, kind="stable")[:MOST_CATEGORIES])
        title += f" of the {MOST_CATEGORIES} likeliest candidates for {data.inputs[0]}"
    elif whole < len(data):
        title += f" in the first {whole} of {len(data):,} tableaux"
    values = [(s.title, s.probabilities[rows], k) for k, s in enumerate(scored)]
    if data.overt is None and data.frequencies[rows].any():
        values.insert(0, ("Observed", data.observed[rows], OBSERVED))
    series = [
        Series(label, dodged(len(rows), k, len(values)), y.tolist(), colour=colour)
        for k, (label, y, colour) in enumerate(values)
    ]
    labels = [f"{data.inputs[data.batch.tableau_of[row]]} → {data.candidates[row]}" for row in rows]
    return Chart("probabilities", title, "Candidate", "Probability", series, labels)
