"""The page's fields and tabs, made from the declared options and the installed commands, and its words for them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from hginterop.commands.running import command_names, options_of
from hginterop.errors import PluginError
from hginterop.extending import registry
from hginterop.extending.commands import Command
from hginterop.options.declaring import Option
from hginterop.options.files import ReadOptions
from hginterop.options.fitting import FitOptions
from hginterop.options.flags import CommandLine
from hginterop.options.models import WEIGHTS, ModelOptions

OWN_CONTROLS = {
    "show": "the tab “What was read”",
    "score": "“Compute probabilities”",
    "fit": "“Fit and compare”",
    "compare": "“Fit and compare”",
    "diagnose": "the tab “Diagnostics”",
    "explain": "a click on an input",
    "convert": "“Download”",
}
"""The commands that the page has controls of its own for. Each other one gets a tab."""
_OWN_FIELDS = {"model": "“Models”", "weights": "“Weights”", "output": "“Download workbook”", "json": "“Download”"}


def offered(options: Iterable[Option]) -> tuple[Option, ...]:
    """Those that a request may set: none that names a file, or that qualifies one that does."""
    options = tuple(options)
    files = {own.name for own in options if own.takes.may_name_a_file}
    return tuple(own for own in options if own.name not in files and own.about not in files)


READING, FITTING = offered(ReadOptions.declared()), offered(FitOptions.declared())
_, _, NOISE, TOLERANCE = MODELS = ModelOptions.declared()
SIDEBAR = (*READING, *FITTING, *MODELS, WEIGHTS)


def own_fields(cls: type[Command]) -> tuple[Option, ...]:
    """The fields on a command's tab. The options that it shares with others are at the side."""
    return tuple(own for own in offered(cls.options) if own not in SIDEBAR)


def tabs() -> Iterator[type[Command]]:
    for name in command_names():
        with suppress(PluginError):
            cls = registry.commands.get(name)
            options_of(cls)
            if name not in OWN_CONTROLS and cls.on_page and cls.reads != "nothing" and not cls.argument:
                yield cls


def title(cls: type[Command]) -> str:
    return cls.title or cls.name.replace("-", " ").capitalize()


def model_options() -> list[tuple[Option, list[str]]]:
    """Each option of the installed models, once, with the models that have it."""
    found: dict[str, tuple[Option, list[str]]] = {}
    for cls in registry.models.working():
        for own in offered(cls.options):
            found.setdefault(own.name, (own, []))[1].append(cls.name)
    return list(found.values())


class Page:
    """The page's words for options and commands, while `command` runs."""

    def __init__(self, command: type[Command] | None = None) -> None:
        self._own = own_fields(command) if command else ()

    def option(self, name: str, value: object) -> str:
        if name in ("output", "json") or (name in _OWN_FIELDS and value is None):
            return _OWN_FIELDS[name]
        if name in _OWN_FIELDS:
            return f"{_OWN_FIELDS[name]} set to {value}"
        if name == "option" and value is not None:
            name, _, value = str(value).partition("=")
        for own in chain(self._own, SIDEBAR, (own for own, _ in model_options())):
            if own.name == name:
                return f"“{own.title}”" if value is None or value is True else f"“{own.title}” set to {value}"
        return f"{CommandLine().option(name, value)} (on the command line)"

    def command(self, name: str) -> str:
        titles = {cls.name: f"the tab “{title(cls)}”" for cls in tabs()} | OWN_CONTROLS
        return titles.get(name, f"{CommandLine().command(name)} (on the command line)")
