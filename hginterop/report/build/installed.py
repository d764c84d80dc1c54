"""The installed models, formats and commands, and any that fail to load."""

from collections.abc import Callable
from typing import Any

from hginterop.errors import PluginError
from hginterop.extending import registry
from hginterop.extending.commands import Command
from hginterop.extending.formats import Format
from hginterop.extending.models import Backend
from hginterop.extending.registry import Registry, description
from hginterop.options.declaring import Option


def _option(option: Option) -> dict[str, Any]:
    return {"name": option.name, "default": option.default, "help": option.help, "choices": option.choices}


def _model(cls: type[Backend]) -> dict[str, Any]:
    return {
        "description": description(cls),
        "values": cls.values,
        "praat_strategy": cls.praat_strategy,
        "options": [_option(option) for option in cls.options],
    }


def _format(cls: type[Format]) -> dict[str, Any]:
    return {"reads": cls.can_read(), "writes": cls.can_write()}


def _command(cls: type[Command]) -> dict[str, Any]:
    return {"description": description(cls)}


def installed() -> dict[str, list[dict[str, Any]]]:
    """A description of each model, format and command, and the error of each that is broken."""
    found: dict[str, list[dict[str, Any]]] = {"models": [], "formats": [], "commands": [], "problems": []}
    kinds: list[tuple[Registry[Any], Callable[[Any], dict[str, Any]]]] = [
        (registry.models, _model),
        (registry.formats, _format),
        (registry.commands, _command),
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
