"""Stochastic Harmonic Grammar on linguists' own files. The public names load when they are first used."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_MODULES = {
    "api": ("get_model", "read", "score", "write"),
    "arrays": ("Bools", "Floats", "Ints"),
    "backend": ("Backend", "Estimate", "EstimatingBackend", "Option", "Slope", "TableauBackend", "Working"),
    "batch": ("Batch",),
    "errors": ("AmbiguousError", "HGInteropError", "Place", "PluginError"),
    "format": ("Format", "Written"),
    "grammar": ("Grammar",),
    "hookspecs": ("hookimpl",),
    "options": ("ReadOptions", "WriteOptions"),
    "scored": ("Scored",),
    "tableaux": ("Tableaux",),
}

if TYPE_CHECKING:
    from hginterop import progress as progress
    from hginterop.api import *  # noqa: F403
    from hginterop.arrays import *  # noqa: F403
    from hginterop.backend import *  # noqa: F403
    from hginterop.batch import *  # noqa: F403
    from hginterop.errors import *  # noqa: F403
    from hginterop.format import *  # noqa: F403
    from hginterop.grammar import *  # noqa: F403
    from hginterop.hookspecs import *  # noqa: F403
    from hginterop.options import *  # noqa: F403
    from hginterop.scored import *  # noqa: F403
    from hginterop.tableaux import *  # noqa: F403
else:
    _HOMES = {name: module for module, names in _MODULES.items() for name in names}
    __all__ = sorted([*_HOMES, "progress"])

    def __getattr__(name: str) -> object:
        if name == "progress":
            return import_module("hginterop.progress")
        if name not in _HOMES:
            raise AttributeError(f"module 'hginterop' has no attribute {name!r}")
        return getattr(import_module(f"hginterop.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
