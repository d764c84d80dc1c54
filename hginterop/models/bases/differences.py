"""What the models that act on differences of harmony have in common."""

import numpy as np

from hginterop.data.arrays import Floats
from hginterop.data.batch import Batch
from hginterop.extending.models import Working


def normal_working(covariance: Floats) -> list[Working]:
    """The steps of a model in which the noise in a candidate's harmony differences is normal."""
    steps = [Working("covariance", "Σ, the covariance of the noise in the harmony differences", covariance)]
    if len(covariance) == 1:
        steps.append(Working("sigma_d", "σ_d, the standard deviation of that noise", float(covariance[0, 0] ** 0.5)))
    return steps


def rounding(batch: Batch, differences: Floats, weights: Floats) -> Floats:
    """How far rounding the harmonies may move each probability. It counts only at huge weights, in a close contest."""
    slips = 2e-16 * (np.abs(differences) @ np.abs(weights))
    if slips.max() > 1e-14:
        penalties = differences @ weights
        rivals = penalties - slips <= np.minimum.reduceat(penalties + slips, batch.offsets[:-1])[batch.tableau_of] + 50
        close = batch.totals(rivals.astype(float)) > 1
        slips = (close * np.maximum.reduceat(slips * rivals, batch.offsets[:-1]))[batch.tableau_of]
    return np.asarray(np.minimum(slips, 1.0))
