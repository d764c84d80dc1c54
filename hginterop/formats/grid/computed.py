"""Tells from its values that a column was computed from the others."""

import numpy as np

from hginterop.data.arrays import Floats
from hginterop.formats.grid.grouping import Groups

SAMPLE_ROWS = 2000
ROUNDING = 6e-3
"""Computed values may have been saved with just two decimals."""
WHOLE_PERCENT = 0.51
"""Percentages may have been saved with none."""
MOST = 0.75
"""The share of its cells by which a column is known for the harmonies."""
FEWEST = 4
"""And the fewest cells."""


def all_whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())


def is_level(values: Floats, groups: Groups) -> bool:
    """Whether the values are the same for all the candidates of each tableau, and not all 0."""
    return bool(values.any() and (values == values[groups.starts][groups.tableau_of]).all())


def softmax(scores: Floats, groups: Groups) -> Floats:
    odds = np.exp(scores - np.maximum.reduceat(scores, groups.starts)[groups.tableau_of])
    return shares(odds, groups)


def sums_to(whole: float, values: Floats, groups: Groups) -> bool:
    """Whether the values share out that amount in each tableau that has any."""
    totals = np.add.reduceat(values, groups.starts)
    if values.min() < 0 or not totals.any():
        return False
    return np.allclose(totals[totals > 0] / whole, 1, rtol=0, atol=2 * ROUNDING)


def is_exponential(values: Floats, harmony: Floats, groups: Groups) -> bool:
    """Whether the values are the harmonies exponentiated, or those as probabilities, with either sign."""
    if all_whole(values) or len(np.unique(harmony)) < 2 or np.abs(harmony).max() > 700:
        return False
    forms = (form for sign in (1, -1) for form in (np.exp(sign * harmony), softmax(sign * harmony, groups)))
    return any(np.allclose(values, form, rtol=1e-2, atol=ROUNDING / 10) for form in forms)


def shares(counts: Floats, groups: Groups) -> Floats:
    totals = np.add.reduceat(counts, groups.starts)[groups.tableau_of]
    return np.asarray(np.divide(counts, totals, out=np.zeros(len(counts)), where=totals > 0))


def follows_from(values: Floats, counts: Floats, groups: Groups) -> bool:
    """Whether the values are the counts' proportions or percentages. Ones and zeros could as well be violations."""
    if not (parts := shares(counts, groups)).any():
        return False
    return np.allclose(values, 100 * parts, rtol=0, atol=WHOLE_PERCENT) or (
        np.allclose(values, parts, rtol=0, atol=ROUNDING) and not all_whole(values)
    )


def is_harmony(values: Floats, violations: Floats, weights: Floats) -> bool:
    """Whether the values are the weighted sums of the violations, with either sign, but for a few stale cells."""
    harmony = violations @ weights
    telling = (harmony != 0) | (values != 0)
    agreeing = [np.isclose(values, sign * harmony, rtol=1e-3, atol=ROUNDING)[telling] for sign in (1, -1)]
    return bool(harmony.any()) and any(own.all() or own.sum() >= max(FEWEST, MOST * len(own)) for own in agreeing)


def is_combination(values: Floats, violations: Floats) -> bool:
    """Whether the values are some weighted sum of the violations. With few distinct rows, any values are."""
    values, violations = values[:SAMPLE_ROWS], violations[:SAMPLE_ROWS]
    if not np.isfinite(violations).all() or np.abs(violations).max(initial=0) > 1e100:
        return False
    weights = np.linalg.lstsq(violations, values)[0]
    return bool(values.any() and np.allclose(violations @ weights, values, rtol=1e-6, atol=ROUNDING))


def follows_from_violations(values: Floats, violations: Floats, groups: Groups) -> bool:
    """Whether a column with fractions in it seems to hold probabilities, harmonies or their exponentials."""
    if sums_to(1, values, groups) or sums_to(100, values, groups) or is_combination(values, violations):
        return True
    return bool(values.min() > 0) and is_combination(np.log(values), violations)
