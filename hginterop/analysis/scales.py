"""The logit and probit scales."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import log_expit, log_ndtr, ndtri_exp

from hginterop.data.arrays import Floats


class Scale(ABC):
    """The inverse of a symmetric distribution function F."""

    name: str
    binary_only: bool
    """Whether it means something only in tableaux of two candidates."""

    def __reduce__(self) -> str:
        """There is one of each, and it comes back from a pickle as that very one."""
        return self.name.upper()

    @abstractmethod
    def of_log_odds(self, log_odds: Floats) -> Floats:
        """A rate on this scale, accurate in both tails."""

    @abstractmethod
    def log_rate(self, value: Floats) -> tuple[Floats, Floats, Floats]:
        """ln F, its derivative, and minus its second derivative."""


class Logit(Scale):
    name, binary_only = "logit", False

    def of_log_odds(self, log_odds: Floats) -> Floats:
        return log_odds

    def log_rate(self, value: Floats) -> tuple[Floats, Floats, Floats]:
        logs = log_expit(value)
        return logs, np.exp(logs - value), np.exp(2 * logs - value)


class Probit(Scale):
    name, binary_only = "probit", True

    def of_log_odds(self, log_odds: Floats) -> Floats:
        return np.copysign(ndtri_exp(log_expit(-np.abs(log_odds))), log_odds)

    def log_rate(self, value: Floats) -> tuple[Floats, Floats, Floats]:
        logs = log_ndtr(value)
        slope = np.exp(-(value**2) / 2 - logs) / np.sqrt(2 * np.pi)
        return logs, slope, np.clip(slope * (value + slope), 0, 1)


LOGIT, PROBIT = SCALES = (Logit(), Probit())
