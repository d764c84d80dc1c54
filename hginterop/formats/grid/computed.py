"""Tells from its values that a column was computed from the others."""

import numpy as np

from hginterop.data.arrays import Floats
from hginterop.formats.grid.grouping import Groups

SAMPLE_ROWS = 2000
ROUNDING = 6e-3
"""Computed values may have been saved with just two decimals."""
WHOLE_PERCENT = 0.51
"""Percentages may have been saved with none."""


def all_whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())


def is_level(values: Floats, groups: Groups) -> bool:
    """Whether the values are the same for all the candidates of each tableau, and not all 0."""
    return bool(values.any() and (values == values[groups.starts][groups.tableau_of]).all())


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
    """Whether the values are the weighted sums of the violations, with either sign."""
    harmony = violations @ weights
    return bool(harmony.any()) and any(
        np.allclose(values, sign * harmony, rtol=1e-3, atol=ROUNDING) for sign in (1, -1)
    )


def is_combination(values: Floats, violations: Floats) -> bool:
    """Whether the values are some weighted sum of the violations. With few distinct rows, any values are."""
    values, violations = values[:SAMPLE_ROWS], violations[:SAMPLE_ROWS]
    if not np.isfinite(violations).all() or np.abs(violations).max(initial=0) > 1e100:
        return False
    weights = np.linalg.lstsq(violations, values)[0]
    return bool(values.any() and np.allclose(violations @ weights, values, rtol=1e-6, atol=ROUNDING))


def computed_as(values: Floats, violations: Floats, groups: Groups) -> str | None:
    """What a column with fractions in it seems to be, if it seems to follow from the violations."""
    if values.min() >= 0:
        totals = np.add.reduceat(values, groups.starts)
        for whole in (1, 100):
            if np.allclose(totals[totals > 0] / whole, 1, rtol=0, atol=2 * ROUNDING):
                return "probabilities, since it sums to 1 in each tableau"
    if is_combination(values, violations):
        return "harmonies, since it is a weighted sum of the other columns"
    if values.min() > 0 and is_combination(np.log(values), violations):
        return "exponentiated harmonies"
    return None
