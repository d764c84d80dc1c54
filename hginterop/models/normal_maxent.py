"""Normal MaxEnt: each candidate's harmony gets Gaussian noise of its own, and the highest wins."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import log_ndtr

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.batch import Batch
from hginterop.extending.hooks import hookimpl
from hginterop.extending.models import Backend, Estimate, EstimatingBackend, Slope, Working
from hginterop.gaussian.exact.independent import ERROR, RELATIVE_ERROR, Integrals, hazard, integrals
from hginterop.models.bases.differences import normal_working, rounding
from hginterop.progress import task


class NormalMaxEnt(EstimatingBackend):
    """Gaussian noise on each candidate's harmony: multinomial probit."""

    name = "normal-maxent"
    title = "Normal MaxEnt"
    concave = differences_only = linear = scale_free = True

    def estimate(self, batch: Batch, weights: Floats) -> Estimate:
        marks = batch.differences()
        means, logs = marks @ weights / -self.noise, np.zeros(len(marks))
        pairs, partners = _pairs(batch, np.arange(len(logs)))
        logs[pairs] = log_ndtr((means[pairs] - means[partners]) / np.sqrt(2))
        with task(self.title, len(logs) - len(pairs)) as advance:
            for _, targets, piece in _pieces(batch, means, np.ones(len(logs), bool)):
                logs[targets] = piece.logs[piece.good]
                advance(len(targets))
        slip = rounding(batch, marks, weights / self.noise)
        return Estimate(np.minimum(logs, 0), ERROR + slip, RELATIVE_ERROR - 1e-13 * logs + slip)

    def likelihood(self, batch: Batch, rows: Ints, near: Floats) -> Callable[[Floats], Slope]:
        loadings, size = batch.differences() / -self.noise, len(batch.violations)
        wanted, (pairs, partners) = np.bincount(rows, minlength=size) > 0, _pairs(batch, rows)
        leads = (loadings[pairs] - loadings[partners]) / np.sqrt(2)

        def slope(weights: Floats) -> Slope:
            logs, gradient, probits = np.zeros(size), np.zeros(loadings.shape), leads @ weights
            rates, means = hazard(probits), loadings @ weights
            logs[pairs], gradient[pairs] = log_ndtr(probits), rates[:, None] * leads
            pieces = list(_pieces(batch, means, wanted))
            for members, targets, piece in pieces:
                logs[targets], gradient[targets] = piece.logs[piece.good], piece.gradient(loadings[members])[piece.good]

            def hessian(coefficients: Floats) -> Floats:
                spread = np.bincount(rows, coefficients, size)
                total: Floats = -(leads.T * (spread[pairs] * rates * (rates + probits))) @ leads
                for members, targets, piece in pieces:
                    own = np.zeros(piece.good.shape)
                    own[piece.good] = spread[targets]
                    total += piece.hessian(loadings[members], own)
                return total

            return Slope(logs[rows], gradient[rows], hessian)

        return slope

    def explain(self, violations: Floats, weights: Floats, candidate: int) -> list[Working]:
        return normal_working(self.noise**2 * (1 + np.eye(len(violations) - 1)))


def _pairs(batch: Batch, rows: Ints) -> tuple[Ints, Ints]:
    """Those of the rows that have just one rival, and that rival."""
    rows = np.flatnonzero(np.bincount(rows[batch.sizes[batch.tableau_of[rows]] == 2]))
    return rows, 2 * batch.offsets[batch.tableau_of[rows]] + 1 - rows


def _pieces(batch: Batch, means: Floats, wanted: Bools) -> Iterator[tuple[Ints, Ints, Integrals]]:
    """For tableaux of three or more: the rows of each piece's sets, the rows that it settles, and the piece."""
    for rows in batch.by_size():
        if rows.shape[1] <= 2:
            continue
        for piece in integrals(means[rows], wanted[rows]):
            yield rows[piece.sets], rows[piece.sets[:, None], piece.members][piece.good], piece


@hookimpl
def register_models(register: Callable[[type[Backend]], None]) -> None:
    register(NormalMaxEnt)
