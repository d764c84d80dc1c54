"""What a fitted model predicts in each context."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hginterop.analysis.diagnose.contexts import Contexts
from hginterop.analysis.fit.result import Fitted
from hginterop.analysis.scales import PROBIT, SCALES, Scale
from hginterop.analysis.traits import sigma_d, uniform_scale, workings
from hginterop.data.arrays import Floats, Ints

SPLIT = ("harmony", "harmony_change", "sigma_d", "sigma_d_after", "rescaling", "direct")
"""The figures of a `Split`."""


@dataclass(frozen=True, eq=False)
class Split:
    """A probit change as h(σ_d - σ_d′)/(σ_d σ_d′) + Δh/σ_d′: equation (38b) of Flemming (2021, Glossa 6)."""

    harmony: Floats
    harmony_change: Floats
    sigma_d: Floats
    sigma_d_after: Floats

    @property
    def rescaling(self) -> Floats:
        """The first term, which depends on the harmony difference that was there before the change."""
        return self.harmony * (self.sigma_d - self.sigma_d_after) / (self.sigma_d * self.sigma_d_after)

    @property
    def direct(self) -> Floats:
        return self.harmony_change / self.sigma_d_after


class Prediction:
    """Arrays have an entry for each side."""

    def __init__(self, fitted: Fitted, contexts: Contexts) -> None:
        self.fitted, self.contexts = fitted, contexts
        self.uniform: Scale | None = uniform_scale(fitted.backend)
        cells = contexts.table.log_expected(fitted.log_probabilities)
        mirror = np.arange(2 * len(contexts)) ^ 1
        # A weight that can grow for ever stands at an arbitrary size, and so do the logits that it pushes.
        counts = contexts.counts(binary_only=False)
        self.unbounded = contexts.steps[:, fitted.runaway].any(axis=1) & (counts * counts[mirror] == 0)
        self.values: dict[str, Floats] = {}
        for scale in SCALES:
            logs = contexts.log_expected(cells, scale.binary_only)
            with np.errstate(invalid="ignore"):
                self.values[scale.name] = scale.of_log_odds(logs - logs[mirror])
        self._spreads: dict[int, float] = {}

    @cached_property
    def harmony(self) -> Floats | None:
        """The first candidate's lead."""
        harmony, rows = self.fitted.harmony, self.contexts.rows
        return None if harmony is None else harmony[rows] - harmony[rows[np.arange(len(rows)) ^ 1]]

    def contrast(self, scale: Scale, sides: Ints) -> Floats:
        """The sum over each row of sides. It is NaN where a weight without bound decides it."""
        with np.errstate(invalid="ignore"):
            return np.where(self.unbounded[sides].any(axis=1), np.nan, self.values[scale.name][sides].sum(axis=1))

    def _spread(self, context: int) -> float:
        if context not in self._spreads:
            violations, fitted = self.contexts.violations(2 * context), self.fitted
            self._spreads[context] = sigma_d(workings(fitted.backend, violations, fitted.weights, 0))
        return self._spreads[context]

    def spreads(self, sides: Ints) -> Floats:
        """σ_d as the backend explains it, and NaN unless its own probit is indeed the harmony difference over that."""
        binary = self.contexts.binary[sides >> 1]
        spreads = np.full(len(sides), np.nan)
        if self.harmony is None or not binary.any() or np.isnan(self._spread(int(sides[binary][0]) >> 1)):
            return spreads
        spreads[binary] = [self._spread(context) for context in (sides[binary] >> 1).tolist()]
        probits = self.values[PROBIT.name][sides]
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.where(np.isclose(self.harmony[sides] / spreads, probits, rtol=1e-3, atol=1e-3), spreads, np.nan)

    def split(self, start: Ints, end: Ints) -> Split | None:
        """For a model whose σ_d depends on the violations."""
        if self.uniform or self.harmony is None:
            return None
        before, after = self.spreads(start), self.spreads(end)
        if np.isnan(before + after).all():
            return None
        harmony = np.where(self.unbounded, np.nan, self.harmony)
        return Split(harmony[start], harmony[end] - harmony[start], before, after)
