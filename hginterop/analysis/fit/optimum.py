"""What is known of the best weights, however they were found."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import cycle

import numpy as np

from hginterop.analysis.evaluate import culprit
from hginterop.analysis.fit.bounds import Domain
from hginterop.analysis.fit.cones import ZERO, null_space, shortest, unit_rows
from hginterop.analysis.fit.newton import Peak
from hginterop.analysis.fit.objective import Surface, sound
from hginterop.analysis.fit.pool import Pool
from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.batch import Batch
from hginterop.errors import HGInteropError
from hginterop.extending import registry
from hginterop.extending.models import Backend
from hginterop.options.naming import named


class NoFitError(HGInteropError):
    """A model that gives attested candidates probability 0 whatever its weights."""

    def __init__(self, message: str, rows: Ints) -> None:
        super().__init__(message)
        self.rows = rows
        """Those candidates."""


class ConvergenceError(HGInteropError):
    """A fit that stopped short of a maximum."""


def converged(backend: Backend, peak: Peak) -> Peak:
    if not peak.converged:
        raise ConvergenceError(
            f"the fit of {backend.label} did not converge, so there is no result. It may help to give a weak prior "
            f"({named('prior_sd', 10)}), bounds ({named('max_weight', 50)}) or a smaller {named('tolerance')}."
        )
    return peak


class Optimum(ABC):
    """The set of equally good weights."""

    backend: Backend
    pool: Pool
    domain: Domain
    surface: Surface
    peak: Peak
    """A maximum of `surface`. Its value is the highest log-likelihood, less any prior's penalty, or its limit."""
    centred = False
    """Whether the values are determined only up to a shift, and are given with a mean of 0."""
    reference: int | None = None
    """The column that the fit itself holds still, so that the others are relative to it. `domain` has it fixed."""
    has_intervals = True
    other_peaks: tuple[Peak, ...] = ()
    """Where each start ended, if there were several."""
    _visited: tuple[Peak, ...] = ()

    @property
    @abstractmethod
    def weights(self) -> Floats:
        """Of the equally good weights, those with the smallest sum of squares."""

    @property
    @abstractmethod
    def groups(self) -> list[list[int]]:
        """The undetermined weights, in groups that trade off."""

    @property
    @abstractmethod
    def unbounded(self) -> Ints:
        """1 for each weight that rises without bound, -1 for each that falls, and otherwise 0."""

    @property
    @abstractmethod
    def runaway(self) -> Bools:
        """The weights that can grow without bound as they rule out unattested candidates."""

    @property
    @abstractmethod
    def prior_set(self) -> Bools:
        """The weights that would be undetermined without the prior."""

    @abstractmethod
    def extent(self, column: int) -> tuple[float, float]:
        """The least and greatest of an undetermined weight's equally good values. An unknown end is NaN."""

    @abstractmethod
    def undetermined(self, batch: Batch, logs: Floats, attested: Bools) -> Bools:
        """The candidates whose probability differs between equally good fits.

        `logs` are their ln P at `weights`, and `attested` marks the tableaux that were fitted.
        """

    @property
    def visited(self) -> Sequence[Peak]:
        """The other peaks, and any points that `visit` has kept."""
        return self.other_peaks + self._visited

    def visit(self, peak: Peak) -> None:
        """Hear where a climb within part of the domain ended. That is of use only if there may be unknown peaks."""
        if is_rugged(self.backend, self.pool):
            self._visited += (peak,)

    def beyond(self, column: int, sign: int, end: float, floor: float) -> Peak | None:
        """A point above `floor` with one weight at `end` or past it, if a search on other peaks finds one."""
        return None

    def profile_start(self, column: int) -> tuple[Surface, Floats]:
        """The surface on which to profile one weight, and best weights to start from."""
        return self.surface, self.peak.weights


def is_rugged(backend: Backend, pool: Pool) -> bool:
    """Whether several peaks are to be expected: a form may win by any of its parses, or by any of several rankings."""
    return pool.hidden or backend.values == "rankings"


def flat_space(backend: Backend, pool: Pool, movable: Bools) -> Floats:
    """Orthonormal columns for the directions, among the movable weights, that the backend says change nothing."""
    width, axes = len(movable), np.eye(len(movable))
    if not len(pool.batch):
        return axes[:, movable]
    with registry.blaming(culprit(backend)):
        declared = backend.flat_directions(pool.batch)
        if declared is not None:
            rows = sound(backend, declared, (len(declared), width), "flat directions") if len(declared) else axes[:0]
            return null_space(np.vstack([null_space(unit_rows(rows)).T, axes[~movable]]))
    if backend.linear:
        scaled = null_space(np.vstack([unit_rows(pool.batch.differences() / pool.scale), axes[~movable]]))
        return orthonormal(scaled / pool.scale[:, None])
    return axes[:, movable & (pool.spread == 0) & backend.differences_only]


def idle_in(flat: Floats) -> Bools:
    """The weights that can move alone within a `flat_space`."""
    return np.asarray(np.abs((flat**2).sum(axis=1) - 1) < ZERO)


def is_flat(flat: Floats, direction: Floats) -> bool:
    """Whether a direction of length 1 lies within a `flat_space`."""
    return bool(np.linalg.norm(flat.T @ direction) > 1 - ZERO)


def parameter_count(backend: Backend, pool: Pool, free: Bools) -> int:
    """The free weights less the backend's flat directions, and never more than there are free proportions."""
    proportions = int((pool.outcomes == np.arange(len(pool.outcomes))).sum()) - len(pool.batch)
    return min(int(free.sum()) - flat_space(backend, pool, free).shape[1], proportions)


def orthonormal(columns: Floats) -> Floats:
    basis: Floats = np.linalg.qr(columns)[0] * (np.abs(columns).max(axis=1, initial=0.0, keepdims=True) > 0)
    return basis


def smallest(weights: Floats, flat: Floats, domain: Domain, rows: Floats, least: Floats) -> Floats | None:
    """The shortest w, differing from `weights` along the columns of `flat`, within the bounds and rows·w ≥ least."""
    base = weights - flat @ (flat.T @ weights)
    axes = np.eye(len(weights))
    rows, least = np.vstack([rows, axes, -axes]), np.concatenate([least, domain.lower, -domain.upper])
    moved = rows @ flat
    lengths = np.linalg.norm(moved, axis=1)
    binding = np.isfinite(least) & (lengths > ZERO * np.linalg.norm(rows, axis=1))
    along = shortest(moved[binding] / lengths[binding, None], (least - rows @ base)[binding] / lengths[binding])
    if along is None:
        return None
    found = base + flat @ along
    slip = 1e-12 * (1 + np.abs(found).max())
    for end in (np.zeros(len(found)), domain.lower, domain.upper):
        found = np.where(np.abs(found - end) < slip, end, found)
    return domain.clip(found)


def starting_points(
    backend: Backend, domain: Domain, scale: Floats, count: int, draws: Floats, levels: Iterable[float] = (0.0,)
) -> list[Floats]:
    """A plain start, then scattered ones, about each of `levels` in turn. `draws` are normal, starts × constraints."""
    if backend.values != "weights":
        scatter = draws * (backend.unit if backend.values == "rankings" else 1.0)
    else:
        scatter = 3 * np.where(domain.lower < 0, draws, np.abs(draws)) / scale
    # A model that clips its weights may be flat, or have a corner, at 0.
    lift = 1 / scale if backend.values == "weights" and not backend.linear else 0.0
    plain = [domain.clip(np.where(domain.prior.applies, domain.prior.mean, level + lift)) for level in levels]
    offsets = [np.zeros(len(scale)), *scatter[: count - 1]]
    return [domain.clip(centre + offset) for centre, offset in zip(cycle(plain), offsets)]
