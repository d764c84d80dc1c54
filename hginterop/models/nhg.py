"""Noisy Harmonic Grammar: each weight gets Gaussian noise, and the candidate of highest harmony wins."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np

from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.batch import Batch
from hginterop.extending.hooks import hookimpl
from hginterop.extending.models import Backend, Estimate, Slope, Working
from hginterop.gaussian.exact.cones import SINGLE, Cones
from hginterop.gaussian.exact.hull import vertices
from hginterop.gaussian.exact.polytopes import FINE, Polytopes, merged, polytopes, winners
from hginterop.gaussian.sampled.contest import Contest
from hginterop.gaussian.sampled.linear import LinearContest
from hginterop.gaussian.threads import in_threads
from hginterop.models.bases.differences import normal_working
from hginterop.models.bases.sampled import SampledBackend
from hginterop.progress import task

MOST_WALLS = 100_000
"""Above this, integrating the likeliest candidates and sampling the rest is quicker than integrating them all."""
MOST_WALLS_IN_A_FIT = 300_000
FIT_ACCURACY = 1e-8
POINTS_WORTH_THREADS, WALLS_WORTH_THREADS = 10_000, 20_000
"""With less work than this, starting threads costs more than it saves."""


class _Prepared:
    """All that does not depend on the weights."""

    def __init__(self, batch: Batch) -> None:
        points, offsets, self.places = merged(-batch.violations, batch.offsets)
        self.parts = list(polytopes(points, offsets, MOST_WALLS_IN_A_FIT))
        self.settled, self.possible = winners(self.parts, offsets)
        self.distinct = Batch(points, offsets)
        large = sum(len(normals) for part in self.parts for normals in part.lattice.normals) > WALLS_WORTH_THREADS
        self.map: Callable[..., Iterator[Cones]] = in_threads if large else map


class NHG(SampledBackend):
    """Gaussian noise on each weight, which may go below 0: Praat's HarmonicGrammar."""

    name = "nhg"
    title = "NHG"
    concave = linear = scale_free = True
    praat_strategy = "HarmonicGrammar"

    def contest(self, costs: Floats, copies: Floats, weights: Floats) -> Contest:
        return LinearContest(costs, copies, weights, self.noise)

    def exact(self, batch: Batch, weights: Floats) -> Estimate:
        points, offsets, places = merged(-batch.violations, batch.offsets)
        alone = winners([], offsets)[0]
        logs, relative = np.where(alone, 0.0, -np.inf), np.zeros(len(points))
        error = np.where(alone, 0.0, np.inf)
        accuracy = min(max(self.tolerance / 10, FIT_ACCURACY), SINGLE)

        def integrated(part: Polytopes) -> tuple[Polytopes, Cones]:
            return part, self._cones(part, weights, FINE if part.fine else accuracy)

        parts = polytopes(points, offsets, MOST_WALLS)
        with task(self.title, len(points)) as advance:
            apply = in_threads if len(points) > POINTS_WORTH_THREADS else map
            for part, cones in apply(integrated, parts):
                rows = part.vertex_rows
                logs[rows], relative[rows], error[rows] = cones.logs, cones.relative_error, cones.error
                error[part.sound_rows] = np.where(np.isfinite(logs[part.sound_rows]), error[part.sound_rows], 0.0)
                error[part.rows[~part.lattice.closed]] = np.inf
                advance(len(part.rows))
        return Estimate(logs[places] - np.log(np.bincount(places))[places], error[places], relative[places])

    def _cones(self, part: Polytopes, weights: Floats, accuracy: float, smooth: bool = False) -> Cones:
        return Cones(part.lattice, part.axes @ (weights / self.noise), accuracy, smooth)

    @cached_property
    def _known(self) -> WeakKeyDictionary[Batch, _Prepared]:
        return WeakKeyDictionary()

    def _prepared(self, batch: Batch) -> _Prepared:
        if batch not in self._known:
            self._known[batch] = _Prepared(batch)
        return self._known[batch]

    def exact_likelihood(self, batch: Batch, rows: Ints, near: Floats) -> tuple[Bools, Callable[[Floats], Slope]]:
        known = self._prepared(batch)
        covered = known.settled[known.places[rows]]
        wanted, size = known.places[rows[covered]], len(known.settled)
        shared = np.log(np.bincount(known.places))[wanted]

        def slope(weights: Floats) -> Slope:
            logs, gradient, found = np.where(known.possible, 0.0, -np.inf), np.zeros((size, len(weights))), []
            with task(self.title, len(known.parts)) as advance:
                each = partial(self._cones, weights=weights, accuracy=FIT_ACCURACY, smooth=True)
                for cones, part in zip(known.map(each, known.parts), known.parts, strict=True):
                    found.append(cones)
                    logs[part.vertex_rows], gradient[part.vertex_rows] = cones.logs, cones.gradient(part.axes)
                    advance(1)

            def hessian(coefficients: Floats) -> Floats:
                spread, total = np.bincount(wanted, coefficients, size), np.zeros((len(weights), len(weights)))
                for part, cones in zip(known.parts, found, strict=True):
                    total += cones.hessian(np.where(part.lattice.true, spread[part.vertex_rows], 0.0), part.axes)
                return total / self.noise**2

            return Slope(logs[wanted] - shared, gradient[wanted] / self.noise, hessian)

        return covered, slope

    def can_win(self, batch: Batch) -> Bools:
        """The vertices of the convex hull of a tableau's violations."""
        known = self._prepared(batch)
        possible, distinct = known.possible.copy(), known.distinct
        for t in np.unique(distinct.tableau_of[~known.settled]).tolist():
            own = slice(distinct.offsets[t], distinct.offsets[t + 1])
            possible[own] = vertices(distinct.violations[own])
        return possible[known.places]

    def flat_directions(self, batch: Batch) -> None:
        """They follow from `linear`."""

    def explain(self, violations: Floats, weights: Floats, candidate: int) -> list[Working]:
        differences = np.delete(violations - violations[candidate], candidate, axis=0)
        return normal_working(self.noise**2 * differences @ differences.T)


@hookimpl
def register_models(register: Callable[[type[Backend]], None]) -> None:
    register(NHG)
