"""Censored NHG: each weight gets Gaussian noise, and a noisy weight below 0 counts as 0."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from scipy.special import ndtr

from hginterop.arrays import Floats
from hginterop.backend import Backend, Option, Working
from hginterop.backends.sampled import SampledBackend
from hginterop.gaussian.clipped import ClippedContest
from hginterop.gaussian.clipped_pairs import clipped_pairs
from hginterop.gaussian.contest import Contest
from hginterop.hookspecs import hookimpl

TIES = Option("ties", "split", "split a tied trial among its winners, or skip it", ("split", "skip"))


class ClippedBackend(SampledBackend):
    """NHG in which no noisy weight is below `floor`. A subclass may offer the option `ties`."""

    floor: ClassVar[float] = 0.0

    @property
    def skips_ties(self) -> bool:
        return self.settings.get("ties") == "skip"

    def contest(self, costs: Floats, copies: Floats, weights: Floats) -> Contest:
        contest = ClippedContest(costs, copies, weights, self.noise, self.floor, self.skips_ties)
        # If every possible winner has a twin, every trial ties, and there is nothing to do but split them.
        if self.skips_ties and copies.max() > 1:
            contest.skip = any(contest.witness(row) is not None for row in np.flatnonzero(copies == 1).tolist())
        return contest

    def pairs(self, differences: Floats, weights: Floats) -> tuple[Floats, Floats, Floats] | None:
        return clipped_pairs(differences, weights, self.noise, self.floor, self.skips_ties)

    def explain(self, violations: Floats, weights: Floats, candidate: int) -> list[Working]:
        differences = np.delete(violations - violations[candidate], candidate, axis=0)
        clipped = np.where(differences != 0, ndtr((self.floor - weights) / self.noise), 1.0).prod(axis=1)
        title = f"Chance that every constraint that tells it from each rival is clipped to {self.floor:g}"
        return [Working("all_clipped", title, clipped)]


class CensoredNHG(ClippedBackend):
    """Gaussian noise on each weight, clipped at 0: OTSoft's default NHG, and Praat's LinearOT."""

    name = "censored-nhg"
    title = "Censored NHG"
    options = (TIES,)
    scale_free = True
    praat_strategy = "LinearOT"


@hookimpl
def register_models(register: Callable[[type[Backend]], None]) -> None:
    register(CensoredNHG)
