"""Which rows of costs can be the lowest at positive prices."""

import numpy as np

from hginterop.data.arrays import Bools, Floats

ROUNDING = 1e-12


def undominated(costs: Floats) -> Bools:
    """True for each row unless another is as low in every column and lower in one."""
    kept = np.zeros(len(costs), dtype=bool)
    # In dictionary order, no row is dominated by a later one.
    waiting = np.lexsort([np.arange(len(costs)), *costs.T])
    while len(waiting):
        excess = costs[waiting] - costs[waiting[0]]
        kept[waiting[~excess.any(axis=1)]] = True
        waiting = waiting[(excess < 0).any(axis=1)]
    return kept


def row_sums(differences: Floats) -> Floats:
    """Sums along the last axis, with 0 for those that are 0 but for rounding, such as 0.1 + 0.2 - 0.3."""
    sums = differences.sum(axis=-1)
    return np.where(np.abs(sums) > ROUNDING * np.abs(differences).sum(axis=-1), sums, 0.0)


def winning_prices(differences: Floats) -> tuple[Floats | None, Bools]:
    """Prices x > 0 with `differences` @ x > 0 in every row that is not all 0; or None, and columns to blame.

    Any x ≥ 0 with `differences` @ x ≥ 0 is 0 in some columns, or meets some rows with equality: the blamed columns
    are those and these rows'. Both answers come from least distance programming (Lawson & Hanson 1974, ch. 23).
    """
    from scipy.optimize import nnls

    scales = np.abs(differences).max(axis=0, initial=0.0)
    scales[scales == 0] = 1
    rows = np.vstack([differences[differences.any(axis=1)] / scales, np.eye(len(scales))])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    system = np.vstack([rows.T, np.ones(len(rows))])
    target = np.append(np.zeros(len(scales)), 1.0)
    multipliers = nnls(system, target, maxiter=50 * len(rows))[0]
    direction = system[:-1] @ multipliers
    if (rows @ direction).min() > 1e-14:
        return direction / scales, np.zeros(len(scales), dtype=bool)
    return None, np.asarray(rows[multipliers > 1e-9].any(axis=0))
