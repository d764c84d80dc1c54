"""Censored NHG: each weight gets Gaussian noise, and a noisy weight below 0 counts as 0."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.batch import Batch
from hginterop.extending.hooks import hookimpl
from hginterop.extending.models import Backend, Estimate, Slope, joined
from hginterop.gaussian.exact.censored import Cases, Censored, CensoredChances
from hginterop.models.bases.clipped import ClippedBackend
from hginterop.options.declaring import Option
from hginterop.progress import task

MOST_WALLS = 400_000
"""In one tableau. Beyond this, sampling is quicker."""
WALLS_AT_ONCE, WALLS_IN_A_FIT = 100_000, 1_500_000
ACCURACY, FINEST = 1e-5, 1e-7
FEW_POINTS = 500


class CensoredNHG(ClippedBackend):
    """Gaussian noise on each weight, clipped at 0: OTSoft's default NHG, and Praat's LinearOT."""

    name = "censored-nhg"
    title = "Censored NHG"
    options = (Option("ties", "split", "split a tied trial among its winners, or skip it", ("split", "skip")),)
    scale_free = True
    praat_strategy = "LinearOT"

    @property
    def _accuracy(self) -> float:
        return min(max(self.tolerance / 10, FINEST), ACCURACY)

    def exact(self, batch: Batch, weights: Floats) -> Estimate:
        found = super().exact(batch, weights)
        assert found.error is not None and found.relative_error is not None
        if self.skips_ties:
            return found
        waiting = np.flatnonzero(np.maximum.reduceat(found.error, batch.offsets[:-1]) > self.tolerance)
        with task(self.title, batch.sizes[waiting].sum()) as advance:
            for rows, prepared in _portions(batch, waiting, WALLS_AT_ONCE):
                chances = CensoredChances(prepared, weights / self.noise, self._accuracy)
                found.log_probabilities[rows], found.relative_error[rows] = chances.logs, chances.relative_error
                found.error[rows] = np.where(prepared.sound, 2 * self._accuracy, np.inf)
                advance(len(rows))
        return found

    def exact_likelihood(self, batch: Batch, rows: Ints, near: Floats) -> tuple[Bools, Callable[[Floats], Slope]]:
        if self.skips_ties or not (portion := _for_a_fit(batch)):
            return super().exact_likelihood(batch, rows, near)
        own, prepared = portion
        places = np.full(len(batch.violations), -1)
        places[own[prepared.sound]] = np.flatnonzero(prepared.sound)
        covered = places[rows] >= 0
        wanted = places[rows[covered]]
        # Large counts magnify any error until a climb stalls, and on a few polyhedra more digits cost little.
        accuracy = FINEST if prepared.points <= FEW_POINTS else self._accuracy

        def slope(weights: Floats) -> Slope:
            chances = CensoredChances(prepared, weights / self.noise, accuracy, smooth=True)

            def hessian(coefficients: Floats) -> Floats:
                return chances.hessian(np.bincount(wanted, coefficients, len(own)).astype(float)) / self.noise**2

            return Slope(chances.logs[wanted], chances.gradient[wanted] / self.noise, hessian)

        rest, pairs = np.flatnonzero(~covered), np.zeros(len(rows), bool)
        pairs[rest], pair_slope = super().exact_likelihood(batch, rows[rest], near)
        return joined((pairs, pair_slope), (covered, slope))


def _portions(batch: Batch, tableaux: Ints, walls: float) -> Iterator[tuple[Ints, Censored]]:
    """The rows of those of the tableaux that are small enough, with their cases, about `walls` at a time."""
    waiting, work = dict[int, Cases](), 0.0
    for t in tableaux.tolist():
        if (cases := Cases.of(batch.violations[batch.offsets[t] : batch.offsets[t + 1]])) and cases.work <= MOST_WALLS:
            waiting[t], work = cases, work + cases.work + len(cases.row)
        if waiting and (work > walls or t == tableaux[-1]):
            yield batch.rows_of(np.array(list(waiting))), Censored(list(waiting.values()))
            waiting, work = {}, 0.0


@lru_cache(1)
def _for_a_fit(batch: Batch) -> tuple[Ints, Censored] | None:
    """As many tableaux as are quick. Pairs have a quicker integral, but among other tableaux its lack of a Hessian
    would cost more than it saves.
    """
    return next(_portions(batch, np.arange(len(batch)), WALLS_IN_A_FIT), None) if batch.sizes.max() > 2 else None


@hookimpl
def register_models(register: Callable[[type[Backend]], None]) -> None:
    register(CensoredNHG)
