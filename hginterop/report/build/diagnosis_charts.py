"""The charts of a diagnosis: the changes with their intervals, and rates against harmony difference."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit, ndtri

from hginterop.analysis.diagnose.diagnosis import Diagnosis
from hginterop.analysis.diagnose.intervals import wilson_log_odds
from hginterop.analysis.diagnose.predictions import Prediction
from hginterop.analysis.scales import LOGIT, PROBIT, Scale
from hginterop.data.arrays import Bools, Floats
from hginterop.data.document import Chart, Series
from hginterop.report.build.charts import OBSERVED, dodged

MOST_POINTS = 150
MOST_CURVES = 4


def change_chart(result: Diagnosis, scale: Scale, rows: Sequence[int]) -> Iterator[Chart]:
    """The observed change in each of those pairs, beside each model's."""
    observed = result.pairs.observed[scale.name]
    rows = [row for row in rows if np.isfinite(observed.estimate[row])]
    if not rows:
        return
    among, change_of = 1 + len(result.predictions), {row: change for change in result.changes for row in change.rows}
    estimate, low, high = (part[rows].tolist() for part in (observed.estimate, observed.low, observed.high))
    label = f"Observed, with {100 * result.fits.options.level:g}% interval" if result.counted else "Observed"
    series = [Series(label, dodged(len(rows), 0, among), estimate, low=low, high=high, colour=OBSERVED)]
    for k, fitted in enumerate(result.fits.fitted):
        values = result.pairs.predicted[fitted.model][scale.name][rows]
        series.append(Series(fitted.title, dodged(len(rows), k + 1, among), values.tolist(), colour=k))
    labels = [f"{change_of[row].label}\n{' → '.join(c.input for c in result.pairs.contexts[row])}" for row in rows]
    title = f"Change in {scale.name}"
    yield Chart(f"{scale.name}-changes", f"{title} between paired contexts", "Pair", title, series, labels)


def rate_chart(result: Diagnosis, model: Prediction, colour: int) -> Iterator[Chart]:
    """Each context's rate against this model's harmony difference.

    A model with uniformity has one curve, and one with a σ_d has a curve for each value of it. For any other, and
    where no tableau has just two candidates, its predictions are shown as points.
    """
    contexts, fitted = result.contexts, model.fitted
    binary_only = model.uniform is not LOGIT and bool(contexts.binary.any())
    usable = np.flatnonzero((contexts.binary | (not binary_only)) & ~model.unbounded[::2])
    sides = 2 * usable[:MOST_POINTS]
    if model.harmony is None or not len(sides):
        return
    counts, x = contexts.counts(binary_only), model.harmony[sides]
    own, rival = counts[sides], counts[sides ^ 1]
    z = float(ndtri((1 + result.fits.options.level) / 2))
    low, high = (expit(limit) if result.counted else x * np.nan for limit in wilson_log_odds(own, rival, z))
    grid = np.linspace(min(x.min(), 0) - 0.1 * np.ptp(x) - 0.1, max(x.max(), 0) + 0.1 * np.ptp(x) + 0.1, 61)

    def points(label: str, where: Bools, colour: int) -> Series:
        rates, ends = (own / (own + rival))[where].tolist(), (low[where].tolist(), high[where].tolist())
        return Series(label, x[where].tolist(), rates, "points", *ends, colour)

    def curve(label: str, scale: Scale, slope: float, colour: int) -> Series:
        return Series(label, grid.tolist(), np.exp(scale.log_rate(slope * grid)[0]).tolist(), "line", colour=colour)

    series, rest = [], np.ones(len(sides), dtype=bool)
    if (slope := _slope(model, x, model.values[(model.uniform or LOGIT).name][sides])) and model.uniform:
        series = [points("Observed", rest, OBSERVED), curve(fitted.title, model.uniform, slope, colour)]
        rest = np.zeros(len(sides), dtype=bool)
    elif not model.uniform:
        spreads = model.spreads(sides).round(9)
        values, numbers = np.unique(spreads[~np.isnan(spreads)], return_counts=True)
        for k, value in enumerate(np.sort(values[np.argsort(-numbers, kind="stable")[:MOST_CURVES]])):
            label, where, own_colour = f"σ_d = {value:.3g}", spreads == value, 2 + k
            series += [points(f"Observed, {label}", where, own_colour)]
            series += [curve(f"{fitted.title}, {label}", PROBIT, 1 / value, own_colour)]
            rest &= ~where
    if rest.any():
        scale = PROBIT if binary_only else LOGIT
        predicted = np.exp(scale.log_rate(np.clip(model.values[scale.name][sides[rest]], -30, 30))[0])
        other = ", other σ_d" if series else ""
        series += [points(f"Observed{other}", rest, OBSERVED)]
        series += [Series(fitted.title + other, x[rest].tolist(), predicted.tolist(), colour=0 if other else colour)]
    title = f"{fitted.title}: rate against harmony difference"
    if len(sides) < len(usable):
        title += f", in the {len(sides)} largest of {len(usable):,} contexts"
    firsts = {(result.data.overt or result.data.candidates)[row] for row in contexts.rows[sides].tolist()}
    y_title = f"Rate of {firsts.pop() if len(firsts) == 1 else 'a candidate'} against its rival"
    yield Chart(f"rates-{fitted.model}", title, "Harmony difference", y_title, series)


def _slope(model: Prediction, harmony: Floats, values: Floats) -> float:
    """The model's own logit or probit for a unit of harmony, if that is a constant; else 0."""
    if not model.uniform or not np.isfinite(values).all() or not harmony.any():
        return 0.0
    slope = float(harmony @ values / (harmony @ harmony))
    return slope if np.allclose(slope * harmony, values, rtol=1e-3, atol=1e-3) else 0.0
