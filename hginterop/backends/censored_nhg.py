"""Censored NHG: each weight gets Gaussian noise, and a noisy weight below 0 counts as 0."""

from collections.abc import Callable

from hginterop.backend import Backend, Option
from hginterop.backends.clipped import ClippedBackend
from hginterop.hookspecs import hookimpl


class CensoredNHG(ClippedBackend):
    """Gaussian noise on each weight, clipped at 0: OTSoft's default NHG, and Praat's LinearOT."""

    name = "censored-nhg"
    title = "Censored NHG"
    options = (Option("ties", "split", "split a tied trial among its winners, or skip it", ("split", "skip")),)
    scale_free = True
    praat_strategy = "LinearOT"


@hookimpl
def register_models(register: Callable[[type[Backend]], None]) -> None:
    register(CensoredNHG)
