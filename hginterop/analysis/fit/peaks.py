"""The search for the peaks of a likelihood that may have many, as with hidden structure or rankings."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from hginterop.analysis.fit.bounds import Domain
from hginterop.analysis.fit.newton import STALLED_GAIN, Peak, maximise
from hginterop.analysis.fit.objective import Surface
from hginterop.analysis.fit.pool import Pool
from hginterop.data.arrays import Floats
from hginterop.extending.models import Backend

THOROUGH = 5
"""How many times more starts a likelihood gets if it is quick."""
QUICK = 20_000
"""The most violation cells in a quick likelihood."""
MOST_ROUNDS = 5
"""A search ends after this many times the starts that would have ended it, had they found nothing."""
SPREADS = (3.0, 1.0, 9.0)
"""The factors by which further starts are scattered, in turn. Some peaks are reached only from far out."""
SAME_HEIGHT = 0.05
"""Climbs whose log-likelihoods end this close are taken to have found one peak."""


def patience(backend: Backend, pool: Pool, starts: int) -> int:
    """How many starts in a row must find nothing new for a search to end."""
    return starts * THOROUGH if backend.closed_form and pool.batch.violations.size <= QUICK else starts


def further_draws(draws: Floats) -> Floats:
    """Standard normal draws, made to vary more in size, both between starts and within one."""
    spreads = [spread for spread, _ in zip(cycle(SPREADS), draws)]
    return np.asarray(draws * np.abs(draws) * np.array(spreads)[:, None])


def is_new(peak: Peak, known: Sequence[Peak], unit: float) -> bool:
    return peak.value > -np.inf and all(abs(peak.value - other.value) > SAME_HEIGHT * unit for other in known)


def further_peaks(
    surface: Surface, domain: Domain, starts: Sequence[Floats], known: Sequence[Peak], *, patience: int, top: float
) -> list[Peak]:
    """Climb from one start after another, until `patience` in a row find nothing new, or a peak reaches `top`."""
    peaks, fruitless = list(known), 0
    for start in starts:
        if fruitless == patience or max(peak.value for peak in peaks) >= top:
            break
        peak = maximise(surface, domain, start, gain=STALLED_GAIN, settle=np.inf, enough=top)
        fruitless = 0 if is_new(peak, peaks, surface.unit) else fruitless + 1
        peaks.append(peak)
    return peaks[len(known) :]
