"""The seeded sampler: means of functions of a standard normal vector, by randomised quasi-Monte Carlo."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from hginterop.data.arrays import Floats, Ints
from hginterop.gaussian.precision import Reals
from hginterop.gaussian.sampled import sobol
from hginterop.gaussian.threads import in_threads
from hginterop.progress import task

Integrand = Callable[[Reals], Reals]
"""Given points (dimensions × points), the sum over them of each quantity."""

REPLICATES = 16
STANDARD_ERRORS = 4.0
"""Student's t with 15 degrees of freedom passes this about once in 900."""
_BITS = 16
_FIRST, _LAST = 13, 24
"""A replicate starts with 2^13 points, or fewer at a coarse tolerance, and doubles up to 2^24."""
_CACHE_CELLS = 2**19
_FEWEST_DRAWS = 10


class Average(NamedTuple):
    """Means, and a bound on the error of each."""

    mean: Floats
    error: Floats


class Draws(NamedTuple):
    """Standard normal points (columns × points), whose weights sum to a row's mean share."""

    z: Floats
    log_weights: Floats

    def estimate(self) -> tuple[float, float]:
        """The logarithm of the share, and its error, which is unknown (∞) where a few draws carry all the weight."""
        top = self.log_weights.max()
        weights = np.exp(self.log_weights - top)
        effective = weights.sum() ** 2 / (weights @ weights)
        error = STANDARD_ERRORS / effective**0.5 if effective >= _FEWEST_DRAWS else np.inf
        return top + np.log(weights.sum()), error


def average(integrand: Integrand | Sequence[Integrand], dimensions: int, tolerance: float, width: int = 1) -> Average:
    """E[f(z)] for a standard normal z and quantities f between -1 and 1, the same at every call.

    Sixteen independently scrambled Sobol sequences (Matoušek 1998) double in length until the error is within
    `tolerance`, or they hold 2^28 points. The error is 4 standard errors of their means, plus 6/points for regions
    that no point has reached, plus the resolution of the points. Given several forms of one integral, the one that
    starts best is continued. `width` is the integrand's memory for each point, and sets the size of a block.
    """
    first = int(np.clip(np.ceil(np.log2(2 / tolerance)), 9, _FIRST))
    block = int(np.clip(np.log2(_CACHE_CELLS / (width + dimensions)), 7, first))
    started = []
    for form in [integrand] if callable(integrand) else integrand:
        rounds = _doubling(form, dimensions, block, first)
        started.append((next(rounds), rounds))
        if started[-1][0].error.max() <= tolerance:
            break
    result, rounds = min(started, key=lambda pair: float(pair[0].error @ pair[0].error))
    while result.error.max() > max(tolerance, 2 * _resolution(dimensions)) and (better := next(rounds, None)):
        result = better
    return result


def normal_points(dimensions: int, exponent: int, replicate: int = 0) -> Reals:
    """The first 2^exponent points of one scrambled sequence, as standard normal vectors: dimensions × points."""
    return _quantiles(replicate)[_net(dimensions, exponent, replicate)]


def _resolution(dimensions: int) -> float:
    """Between them, the replicates cut each axis into 2^20 equally likely parts."""
    return float(dimensions**0.5 / (2 * REPLICATES * 2**_BITS))


def _doubling(integrand: Integrand, dimensions: int, block: int, first: int) -> Iterator[Average]:
    def added(replicate: int, exponent: int) -> Any:
        net, quantiles = _net(dimensions, block, replicate), _quantiles(replicate)
        # Each later block of a digital sequence is the first, with some bits flipped.
        flips = _span(_scrambled(dimensions, exponent)[replicate, block:exponent]).T[..., None]
        fresh = flips if exponent == first else flips[len(flips) // 2 :]
        return sum(integrand(quantiles.take(net ^ flip, mode="wrap")).astype(float) for flip in fresh)

    sums: list[Any] = [0.0] * REPLICATES
    for exponent in range(first, _LAST + 1):
        with task("Sampling", REPLICATES) as advance:
            work = partial(added, exponent=exponent)
            parts = in_threads(work, range(REPLICATES)) if exponent >= _FIRST else map(work, range(REPLICATES))
            for replicate, part in enumerate(parts):
                sums[replicate] += part
                advance(1)
        means = np.array(sums) / 2**exponent
        spread = means.std(axis=0, ddof=1) / REPLICATES**0.5
        unseen = 6 / (REPLICATES * 2**exponent) + _resolution(dimensions)
        yield Average(means.mean(axis=0), STANDARD_ERRORS * spread + unseen)


@cache
def _quantiles(replicate: int) -> Reals:
    """Looking a quantile up is ten times faster than computing it. Each replicate's are offset differently."""
    quantiles: Reals = ndtri((np.arange(2**_BITS) + (replicate + 0.5) / REPLICATES) / 2**_BITS).astype(np.float32)
    return quantiles


@lru_cache(8 * REPLICATES)
def _net(dimensions: int, exponent: int, replicate: int) -> Ints:
    scrambled = _scrambled(dimensions, exponent)[replicate]
    net: Ints = _span(scrambled[:exponent]) ^ scrambled[-1, :, None]
    return net


def _span(directions: Ints) -> Ints:
    """The exclusive-or of every subset of the rows, one a column, in the order of counting."""
    points = np.zeros((directions.shape[1], 1), dtype=np.intp)
    for direction in directions:
        points = np.hstack([points, points ^ direction[:, None]])
    return points


@lru_cache(256)
def _scrambled(dimensions: int, count: int) -> Ints:
    """Direction numbers times a random triangular matrix, then a shift: replicates × (count + 1) × dimensions."""
    plain = sobol.direction_numbers(dimensions, count) >> (sobol.BITS - _BITS)
    rng = np.random.default_rng(dimensions)
    scrambled = np.zeros((REPLICATES, count + 1, dimensions), dtype=np.intp)
    for bit in range(_BITS):
        scrambled[:, :-1] ^= (plain >> bit & 1) * rng.integers(2**bit, 2 ** (bit + 1), (REPLICATES, 1, dimensions))
    scrambled[:, -1] = rng.integers(0, 2**_BITS, (REPLICATES, dimensions))
    return scrambled
