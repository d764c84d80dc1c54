"""Where to put values, such as rankings, of which only the differences matter."""

from dataclasses import dataclass

import numpy as np

from hginterop.analysis.fit.bounds import Domain
from hginterop.analysis.fit.optimum import flat_space, idle_in, is_flat
from hginterop.analysis.fit.pool import Pool
from hginterop.data.arrays import Bools, Floats
from hginterop.extending.models import Backend

USUAL = {"rankings": 100.0, "log weights": 0.0}
"""Praat starts every ranking at 100."""
ROOM = 25.0
"""A distance from a bound, in standard deviations of the noise, at which the bound is taken not to matter."""


@dataclass(frozen=True, eq=False)
class Level:
    """The likelihood is flat wherever the values are far apart, so a search must start with them close together."""

    anchors: Floats
    """The values to start from, each in turn."""
    floating: Bools | None = None
    """If nothing holds the values in place, those that act. One of them is to be held, as the reference."""

    @property
    def origin(self) -> float:
        """Of equally good values, those nearest to this are given."""
        return float(self.anchors[0])


def level_of(backend: Backend, pool: Pool, domain: Domain) -> Level:
    if backend.values == "weights":
        return Level(np.zeros(1))
    flat = flat_space(backend, pool, np.ones(len(domain.lower), bool))
    acting = ~idle_in(flat)
    if not acting.any() or not is_flat(flat, acting / np.sqrt(acting.sum())):
        return Level(np.zeros(1))
    if (held := domain.held & acting).any():
        return Level(np.unique(np.where(domain.free, domain.prior.mean, domain.lower)[held])[::-1])
    lowest, highest, room = domain.lower[acting].max(), domain.upper[acting].min(), ROOM * backend.unit
    if highest - lowest < 2 * room:
        return Level(np.array([(lowest + highest) / 2]))
    return Level(np.array([np.clip(USUAL[backend.values], lowest + room, highest - room)]), floating=acting)


def best_placed(curvature: Floats, among: Bools) -> int:
    """The value that the data hold most firmly against the others: the first, if several are about level."""
    firmness = np.where(among, np.abs(np.diag(curvature)), -1.0)
    return int(np.argmax(firmness >= 0.99 * firmness.max()))
