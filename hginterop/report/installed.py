"""The installed models and formats, and any that fail to load."""

from dataclasses import asdict
from inspect import cleandoc
from typing import Any

from hginterop import registry
from hginterop.errors import PluginError
from hginterop.report.output import RENDERERS


def installed() -> dict[str, list[dict[str, Any]]]:
    """A description of each model and format, and the error of each that is broken."""
    found: dict[str, list[dict[str, Any]]] = {"models": [], "formats": [], "problems": []}
    for name in registry.models.names():
        try:
            model = registry.models.get(name)
        except PluginError as error:
            found["problems"].append({"name": name, "error": str(error)})
            continue
        found["models"].append(
            {
                "name": name,
                "title": model.title or name,
                "package": registry.models.package(name),
                "description": " ".join(cleandoc(model.__doc__ or "").split("\n\n")[0].split()),
                "values": model.values,
                "praat_strategy": model.praat_strategy,
                "options": [asdict(option) for option in model.options],
            }
        )
    for name in registry.formats.names():
        try:
            kind = registry.formats.get(name)
        except PluginError as error:
            found["problems"].append({"name": name, "error": str(error)})
            continue
        found["formats"].append(
            {
                "name": name,
                "title": kind.title or name,
                "package": registry.formats.package(name),
                "reads": kind.can_read(),
                "writes": kind.can_write() or name in RENDERERS,
            }
        )
    return found
