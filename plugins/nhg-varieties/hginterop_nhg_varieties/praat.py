"""Praat's strategies beyond plain and censored NHG. Each draws one noisy value a constraint, for all candidates."""

from collections.abc import Callable

import numpy as np

from hginterop import Backend, Batch, ClippedBackend, Estimate, Floats, Ints, SampledBackend, Slope, hookimpl
from hginterop.gaussian import Contest
from hginterop_nhg_varieties.contests import ExponentialContest, SoftContest, SoftExponentialContest


class PositiveHG(ClippedBackend):
    """Gaussian noise on each weight, clipped at 1: Praat's PositiveHG."""

    name = "positive-hg"
    title = "Positive HG"
    praat_strategy = "PositiveHG"
    floor = 1.0


class ExponentialHG(SampledBackend):
    """Gaussian noise on each log weight: Praat's ExponentialHG, and OTSoft's exponential NHG at noise 0.1."""

    name = "exponential-hg"
    title = "Exponential HG"
    values = "log weights"
    praat_strategy = "ExponentialHG"

    def contest(self, costs: Floats, copies: Floats, weights: Floats) -> Contest:
        return ExponentialContest(costs, copies, weights, self.noise)

    def flat_directions(self, batch: Batch) -> Floats:
        return self.common_shifts(batch)


class NoisyMaxEnt(SampledBackend):
    """MaxEnt with Gaussian noise on each weight: Praat's MaximumEntropy at a noise above 0."""

    name = "noisy-maxent"
    title = "Noisy MaxEnt"
    concave = linear = True
    praat_strategy = "MaximumEntropy"

    def contest(self, costs: Floats, copies: Floats, weights: Floats) -> Contest:
        return SoftContest(costs, copies, weights, self.noise)

    def flat_directions(self, batch: Batch) -> None:
        """They follow from `linear`."""


class ExponentialMaxEnt(SampledBackend):
    """MaxEnt with Gaussian noise, which may be 0, on each log weight: Praat's ExponentialMaximumEntropy."""

    name = "exponential-maxent"
    title = "Exponential MaxEnt"
    values = "log weights"
    praat_strategy = "ExponentialMaximumEntropy"

    def __init__(self, noise: float = 1.0, tolerance: float = 1e-4, **options: object) -> None:
        super().__init__(noise or 1.0, tolerance, **options)
        self.noise = float(noise)

    def contest(self, costs: Floats, copies: Floats, weights: Floats) -> Contest:
        return SoftExponentialContest(costs, copies, weights, self.noise)

    def exact(self, batch: Batch, weights: Floats) -> Estimate | None:
        if self.noise:
            return None
        parts = []
        for violations in batch:
            contest = self.contest(violations - violations.min(axis=0), np.ones(len(violations)), weights)
            parts.append(
                contest.log_shares(np.repeat(weights[:, None], len(violations), 1), np.arange(len(violations)))
            )
        logs = np.concatenate(parts, dtype=float)
        return Estimate(logs, np.full(len(logs), 1e-9), 1e-9 * (1 - logs))

    def likelihood(self, batch: Batch, rows: Ints, near: Floats) -> Callable[[Floats], Slope] | None:
        return super().likelihood(batch, rows, near) if self.noise else None


@hookimpl
def register_models(register: Callable[[type[Backend]], None]) -> None:
    for model in (PositiveHG, ExponentialHG, NoisyMaxEnt, ExponentialMaxEnt):
        register(model)
