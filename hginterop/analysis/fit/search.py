"""The best weights of any other model, or with hidden structure. Here the set of them is found by trial.

Several starts look for the highest peak. A faint penalty on the sum of squares then draws the weights to the smallest
that are as good, and is lifted. Each weight along which the peak is nearly flat is then moved, and the others refitted.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from hginterop.analysis.evaluate import evaluate
from hginterop.analysis.fit.bounds import Domain, Prior
from hginterop.analysis.fit.cones import linked, null_space
from hginterop.analysis.fit.level import best_placed, level_of
from hginterop.analysis.fit.newton import ROUGH_GAIN, SETTLED, STALLED_GAIN, Peak, maximise, reaches
from hginterop.analysis.fit.objective import Likelihood, Point
from hginterop.analysis.fit.optimum import (
    Optimum,
    converged,
    flat_space,
    idle_in,
    is_flat,
    is_rugged,
    orthonormal,
    smallest,
    starting_points,
)
from hginterop.analysis.fit.peaks import further_draws, further_peaks, is_new, patience
from hginterop.analysis.fit.pool import Pool
from hginterop.data.arrays import Bools, Floats, Ints
from hginterop.data.batch import Batch
from hginterop.data.grouping import distinct_rows
from hginterop.extending.models import Backend

AS_GOOD = 0.005
"""Fits whose log-likelihoods are this close are taken as equally good."""
FLAT = 0.02
"""A curvature below this, a standard error of 7 in harmony, is worth a closer look."""
POLISHED = 3
"""How many of the starts are climbed to the top."""
WORTH_POLISHING = 3.0
"""How far in log-likelihood a rough climb may end below the best one, and still be among those."""
FINAL_GAIN = 1e-6
NUDGE, NEAR, FAR = 0.2, 1.0, 15.0
"""The changes in harmony by which a weight is moved, to see whether the others can make up for it."""
DRIFT = 0.3
"""A weight that moves this far in harmony, once the faint penalty is lifted, was being held back by it."""
INVOLVED = 1e-3
"""The share of a weight's axis that must lie in some flat directions, for it to count as part of them."""
DIFFERENT = 0.02
"""A probability that moves by more than this between equally good fits is undetermined."""


class NoStartError(Exception):
    """The likelihood is 0 at every start."""

    def __init__(self, rows: Ints) -> None:
        self.rows = rows
        """The attested rows of the pool that are to blame."""


class Centred:
    """A surface that a shift of all the values leaves unchanged, with a penalty that holds their sum at 0."""

    def __init__(self, surface: Likelihood, shift: Floats) -> None:
        self.scale, self.unit, self.slack, self.refocus = surface.scale, surface.unit, surface.slack, surface.refocus
        self._surface = surface
        stiffness = 100 * max(float(surface.pool.counts.sum()), surface.unit) * float(surface.scale.max()) ** 2
        self._penalty = stiffness * np.outer(shift, shift)

    def __call__(self, weights: Floats) -> Point:
        point, pull = self._surface(weights), self._penalty @ weights
        value = point.value - 0.5 * float(pull @ weights)
        return Point(weights, value, point.gradient - pull, point.curvature + self._penalty, point.exact)


@dataclass(frozen=True, eq=False)
class Probe:
    """What moving one weight showed."""

    open_below: bool
    open_above: bool
    as_good: tuple[Floats, ...]


class SearchedOptimum(Optimum):
    def __init__(
        self,
        backend: Backend,
        pool: Pool,
        can_win: Bools,
        domain: Domain,
        draws: Floats,
        near: Floats | None = None,
        *,
        further: Floats,
    ) -> None:
        """`draws` scatter the first starts, and `further` those that follow while new peaks turn up."""
        self.backend, self.pool, self.domain = backend, pool, domain
        self._patience = patience(backend, pool, len(draws))
        self._likelihood = Likelihood(backend, pool, can_win)
        self._level = level_of(backend, pool, domain)
        count = 1 if backend.concave and not pool.hidden else len(draws)
        peaks = self._relative_peaks(count, draws, further, near)
        if peaks is None:
            self._keep_to(domain)
            peaks = self._search(count, draws, further, near)
        self.other_peaks = tuple(peaks) if len(peaks) > 1 else ()
        self.peak, self._drift = self._settled(max(peaks, key=lambda peak: peak.value), peaks)

    def _keep_to(self, domain: Domain) -> None:
        """Set up the search within a domain."""
        self.domain = domain
        self._declared = flat_space(self.backend, self.pool, ~domain.held)
        self._idle = ~domain.held & idle_in(self._declared)
        # A weight that does nothing stays out of the search, so that it can't drift.
        rest = domain.clip(np.full(len(domain.lower), self._level.origin))
        self._box = Domain(
            np.where(self._idle, rest, domain.lower), np.where(self._idle, rest, domain.upper), domain.prior
        )
        self._shift = self._box.free / np.sqrt(max(int(self._box.free.sum()), 1))
        unbounded = np.isinf(self._box.lower) & np.isinf(self._box.upper)
        self.centred = is_flat(self._declared, self._shift) and bool(unbounded[self._box.free].all())
        self.surface = Centred(self._likelihood, self._shift) if self.centred else self._likelihood

    def _starts(self, count: int, draws: Floats) -> list[Floats]:
        return starting_points(self.backend, self._box, self._likelihood.scale, count, draws, self._level.anchors)

    def _further_starts(self, draws: Floats) -> list[Floats]:
        return self._starts(len(draws) + 1, further_draws(draws))[1:]

    def _search(self, count: int, draws: Floats, further: Floats, near: Floats | None) -> list[Peak]:
        """Where each start ends."""
        starts, self._further = self._starts(count, draws), self._further_starts(further)
        if near is not None:
            starts = [self._box.clip(near), *starts][:count]
        if self.centred:
            shift = self._shift
            starts, self._further = ([w - shift * (shift @ w) for w in own] for own in (starts, self._further))
        peaks = self._peaks(starts)
        peaks += further_peaks(
            self.surface, self._box, self._further, peaks, patience=self._patience, top=self._unbeatable
        )
        if max(peak.value for peak in peaks) == -np.inf:
            raise NoStartError(self._impossible(starts))
        return peaks

    def _relative_peaks(self, count: int, draws: Floats, further: Floats, near: Floats | None) -> list[Peak] | None:
        """The peaks with a reference held still. None if the values don't float, or the bounds turn out to matter."""
        floating, origin, given = self._level.floating, self._level.origin, self.domain
        if floating is None:
            return None
        # Any value will do as the reference until the peak shows which is best placed.
        first = int(floating.argmax())
        unbounded = Domain(
            np.where(floating, -np.inf, given.lower), np.where(floating, np.inf, given.upper), given.prior
        )
        self._keep_to(unbounded.fixing(first, origin))
        peaks = self._search(count, draws, further, None if near is None else near + floating * (origin - near[first]))
        best = max(peaks, key=lambda peak: peak.value)
        reference = best_placed(best.last.curvature, floating)
        domain = given.fixing(reference, origin)
        moved = [replace(p, weights=p.weights + floating * (origin - p.weights[reference])) for p in peaks]
        moved = [peak for peak in moved if np.allclose(domain.clip(peak.weights), peak.weights)]
        self.domain = given
        if not any(peak.value >= best.value - AS_GOOD * self.pool.unit for peak in moved):
            return None
        self.reference = reference
        self._keep_to(domain)
        self._further = self._further_starts(further)
        return [replace(peak, weights=domain.clip(peak.weights)) for peak in moved]

    @property
    def _unbeatable(self) -> float:
        """No weights can beat the saturated model, so what comes this close to it has nothing left to gain."""
        return self.pool.saturated - STALLED_GAIN * self.pool.unit

    def _peaks(self, starts: list[Floats]) -> list[Peak]:
        """A rough climb from each start, until one can't be beaten, and then a full climb from the best few."""
        pool, top, rough = self.pool, self._unbeatable, list[Peak]()
        for start in starts:
            rough.append(maximise(self.surface, self._box, start, gain=ROUGH_GAIN, settle=np.inf, enough=top))
            if rough[-1].value >= top and not pool.hidden:
                break
        rough.sort(key=lambda peak: -peak.value)
        close = [peak for peak in rough[:POLISHED] if peak.value > rough[0].value - WORTH_POLISHING * pool.unit]
        polished = [
            maximise(self.surface, self._box, peak.weights, gain=STALLED_GAIN, settle=np.inf, enough=top)
            for peak in close
        ]
        return polished + rough[len(close) :]

    def _impossible(self, starts: list[Floats]) -> Ints:
        """The attested candidates with probability 0 at every start, or failing that at any."""
        pool = self.pool
        alive = [np.bincount(pool.outcomes, np.isfinite(self._likelihood.logs(w)), len(pool.counts)) for w in starts]
        dead = (np.array(alive) == 0) & (pool.counts > 0)
        return np.flatnonzero(dead.all(axis=0) if dead.all(axis=0).any() else dead.any(axis=0))

    def _settled(self, best: Peak, peaks: list[Peak]) -> tuple[Peak, Floats]:
        """The final peak, and how far each weight went when the faint penalty was lifted."""
        floor, prior = best.value - AS_GOOD * self.pool.unit, self.domain.prior
        origin = self._level.origin
        start = min((peak.weights for peak in peaks if peak.value >= floor), key=lambda w: (w - origin) @ (w - origin))
        faint = self.backend.unit * np.sqrt(1e3 / self.pool.unit)
        drawn_in = replace(
            self._box,
            prior=Prior(np.where(prior.applies, prior.mean, origin), np.where(prior.applies, prior.sd, faint)),
        )
        modest = maximise(self.surface, drawn_in, start, gain=FINAL_GAIN, settle=np.inf).weights
        # Only a prior on every weight makes sure that there is one place to settle at.
        settle = SETTLED if self.domain.held.all() else np.inf
        finish = partial(maximise, self.surface, self._box, gain=FINAL_GAIN, settle=settle, enough=self.pool.saturated)
        peak = finish(modest)
        if not (peak.converged and peak.value >= floor):
            again = finish(best.weights)
            if again.value > peak.value or not peak.converged:
                peak = again
        peak = replace(peak, converged=peak.converged or peak.value >= self._unbeatable)
        return converged(self.backend, peak), peak.weights - modest

    def beyond(self, column: int, sign: int, end: float, floor: float) -> Peak | None:
        if not is_rugged(self.backend, self.pool):
            return None
        lower, upper = self._box.lower.copy(), self._box.upper.copy()
        (lower if sign > 0 else upper)[column] = end
        domain = Domain(lower, upper, self._box.prior)
        for start in self._starts_within(domain, floor):
            if (found := reaches(self.surface, domain, start, enough=floor)).value >= floor:
                return maximise(self.surface, domain, found.weights, gain=STALLED_GAIN, settle=np.inf)
        return None

    def _starts_within(self, domain: Domain, floor: float) -> list[Floats]:
        """Any point above the floor that is known to lie there, then each different peak, then new starts."""
        inside = [p for p in self.visited if p.value >= floor and domain.contains(p.weights)]
        different: list[Peak] = []
        for peak in sorted(self.other_peaks, key=lambda peak: -peak.value):
            if is_new(peak, different, self.pool.unit):
                different.append(peak)
        count = max(self._patience // 2, 1)
        return [*(peak.weights for peak in (*inside[:1], *different[:count])), *self._further[:count]]

    def _as_good(self, value: float) -> bool:
        return value >= self.peak.value - AS_GOOD * self.pool.unit

    @cached_property
    def weights(self) -> Floats:
        found = self.peak.weights
        if not self._declared.shape[1]:
            return found
        origin, domain = self._level.origin, self.domain
        about = Domain(domain.lower - origin, domain.upper - origin, domain.prior)
        least = smallest(found - origin, self._declared, about, rows=np.zeros((0, len(found))), least=np.zeros(0))
        if least is None:
            return found
        least = domain.clip(least + origin)
        self._likelihood.refocus(least)
        return least if self._as_good(self._likelihood(least).penalised(self.domain.prior).value) else found

    def _nearly_flat(self, curvature: Floats, movable: Bools) -> Floats:
        """Orthonormal columns, in units of harmony, for the directions in which the peak hardly curves."""
        scale, point = self.surface.scale, self.peak.last
        pinned = np.abs(point.gradient) / scale > FLAT * self.pool.unit
        pinned &= (self.peak.weights == self.domain.lower) | (self.peak.weights == self.domain.upper)
        loose = movable & ~pinned
        values, vectors = np.linalg.eigh((curvature / np.outer(scale, scale))[np.ix_(loose, loose)])
        return np.asarray(np.eye(len(scale))[:, loose] @ vectors[:, np.abs(values) < FLAT * self.pool.unit])

    @cached_property
    def _flat(self) -> Floats:
        flat = self._nearly_flat(self.peak.last.curvature, self._box.free & ~self.domain.held)
        # A sampled model's noise can hide a direction that it has declared flat.
        kept = np.eye(len(flat))[self._idle]
        if self.centred:
            kept = np.vstack([kept, self._shift])
        declared = self._declared @ null_space(kept @ self._declared)
        return flat if flat.shape[1] >= declared.shape[1] else orthonormal(declared * self.surface.scale[:, None])

    def _refit(self, column: int, change: float) -> Floats | None:
        """Equally good weights with one of them changed so, or to its bound; None if there are none."""
        weights, scale = self.peak.weights, self.surface.scale
        value = self.domain.clip_one(column, weights[column] + change)
        along = self._flat @ self._flat[column] / scale
        domain = self._box.fixing(column, value)
        with_others = weights + along / along[column] * (value - weights[column])
        for start in (with_others, weights):
            found = reaches(self.surface, domain, start, enough=self.peak.value - AS_GOOD * self.pool.unit)
            self.visit(found)
            if found.converged or self._as_good(found.value):
                return found.weights if self._as_good(found.value) else None
        return None

    @cached_property
    def _probes(self) -> dict[int, Probe]:
        """For each weight that has other values as good."""
        probes = {column: self._probe(column) for column in np.flatnonzero(~self.domain.held).tolist()}
        return {column: probe for column, probe in probes.items() if probe.as_good}

    def _probe(self, column: int) -> Probe:
        weights, scale = self.peak.weights, self.surface.scale[column]
        far = max(FAR / scale, 1.5 * abs(weights[column] - self._level.origin))
        if self._idle[column]:
            axis = np.eye(len(weights))[column]
            moved = tuple(self.domain.clip(weights + sign * far * axis) for sign in (-1, 1))
            return Probe(open_below=True, open_above=True, as_good=moved)
        # Separate peaks of equal height, such as mirror-image analyses of hidden structure.
        ties = [peak.weights for peak in self.other_peaks if self._as_good(peak.value)]
        found = [tie for tie in ties if abs(tie[column] - weights[column]) * scale > NEAR]
        if self._flat[column] @ self._flat[column] <= INVOLVED:
            return Probe(open_below=False, open_above=False, as_good=tuple(found))
        open_below, below = self._probe_side(column, sign=-1, far=far)
        open_above, above = self._probe_side(column, sign=1, far=far)
        found += below + above
        if not found and (self._declared[column] ** 2).sum() > INVOLVED and not self.centred:
            nudged = [self._refit(column, sign * NUDGE / scale) for sign in (-1, 1) if self._room(column, sign) > 0]
            found = [other for other in nudged if other is not None]
        return Probe(open_below, open_above, tuple(found))

    def _room(self, column: int, sign: int) -> float:
        """How far a weight is from its bound on that side, in harmony."""
        return float(abs(self.domain.bound(column, sign) - self.peak.weights[column]) * self.surface.scale[column])

    def _probe_side(self, column: int, *, sign: int, far: float) -> tuple[bool, list[Floats]]:
        """Whether a weight can go right to its bound on that side, and the farthest equally good weights found."""
        if self._room(column, sign) < 0.1 * NEAR:
            return True, []
        close = self._refit(column, sign * NEAR / self.surface.scale[column])
        if close is None:
            return False, []
        distant = self._refit(column, sign * far)
        return (False, [close]) if distant is None else (True, [distant])

    @cached_property
    def groups(self) -> list[list[int]]:
        loose = np.isin(np.arange(len(self._flat)), list(self._probes))
        groups = linked(self._flat * loose[:, None], 0.02)
        return sorted(groups + [[k] for k in self._probes if not any(k in group for group in groups)])

    @cached_property
    def unbounded(self) -> Ints:
        signs, drift = np.zeros(len(self._drift), np.intp), self._drift * self.surface.scale
        for column, probe in self._probes.items():
            rises = probe.open_above and self.domain.upper[column] == np.inf and drift[column] > DRIFT
            falls = probe.open_below and self.domain.lower[column] == -np.inf and drift[column] < -DRIFT
            signs[column] = int(rises and not probe.open_below) - int(falls and not probe.open_above)
        return signs

    @property
    def runaway(self) -> Bools:
        ends = np.array([self.extent(k) if k in self._probes else (0, 0) for k in range(len(self._drift))])
        runaway: Bools = np.isinf(ends).any(axis=1) & (np.abs(self._drift * self.surface.scale) > DRIFT)
        return runaway

    @cached_property
    def prior_set(self) -> Bools:
        prior = self.domain.prior
        if not prior.applies.any():
            return prior.applies
        flat = self._nearly_flat(self.peak.last.curvature - np.diag(prior.precision), self.domain.free)
        flat = np.hstack([flat, flat_space(self.backend, self.pool, self.domain.free)])
        loose: Bools = ((flat**2).sum(axis=1) > INVOLVED) & ~np.isin(np.arange(len(flat)), list(self._probes))
        return loose

    def extent(self, column: int) -> tuple[float, float]:
        if sign := self.unbounded[column]:
            return sign * np.inf, sign * np.inf
        probe = self._probes[column]
        least = self.domain.lower[column] if probe.open_below else np.nan
        greatest = self.domain.upper[column] if probe.open_above else np.nan
        return least, greatest

    def undetermined(self, batch: Batch, logs: Floats, attested: Bools) -> Bools:
        # The parses of an attested form can trade probability among themselves.
        flags, tableaux = np.zeros(len(logs), bool), np.flatnonzero(~attested | self.pool.hidden)
        if len(tableaux):
            rows, others = batch.rows_of(tableaux), batch.take(tableaux)
            as_good = [weights for probe in self._probes.values() for weights in probe.as_good]
            for weights in distinct_rows(np.array(as_good)):
                moved = np.exp(evaluate(self.backend, others, weights).log_probabilities) - np.exp(logs[rows])
                flags[rows] |= np.abs(moved) > DIFFERENT
        return flags
