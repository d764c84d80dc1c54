"""The installed models and formats, and any that fail to load."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from hginterop.errors import PluginError
from hginterop.extending import registry
from hginterop.extending.formats import Format
from hginterop.extending.models import Backend
from hginterop.extending.registry import Registry
from hginterop.report.output import RENDERERS


def _model(cls: type[Backend]) -> dict[str, Any]:
    return {
        "description": description(cls),
        "values": cls.values,
        "praat_strategy": cls.praat_strategy,
        "options": [asdict(option) for option in cls.options],
    }


def _format(cls: type[Format]) -> dict[str, Any]:
    return {"reads": cls.can_read(), "writes": cls.can_write() or cls.name in RENDERERS}


def description(cls: type[Backend]) -> str:
    """The first paragraph of a model's docstring."""
    return " ".join((cls.__doc__ or "").split("\n\n")[0].split())


def installed() -> dict[str, list[dict[str, Any]]]:
    """A description of each model and format, and the error of each that is broken."""
    found: dict[str, list[dict[str, Any]]] = {"models": [], "formats": [], "problems": []}
    kinds: list[tuple[Registry[Any], Callable[[Any], dict[str, Any]]]] = [
        (registry.models, _model),
        (registry.formats, _format),
    ]
    for known, details in kinds:
        for name in known.names():
            try:
                cls = known.get(name)
            except PluginError as error:
                found["problems"].append({"name": name, "error": str(error)})
            else:
                about = {"name": name, "title": cls.title or name, "package": known.package(name)}
                found[f"{known.kind}s"].append(about | details(cls))
    return found
