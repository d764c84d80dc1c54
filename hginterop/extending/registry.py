"""Finds models, formats and commands. Built-ins register exactly as third parties do.

A package declares each name that it provides as an entry point. So a plugin is imported only when one of its names
is used, and a clash of names shows without importing anything.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pluggy

from hginterop.errors import HGInteropError, PluginError, listing, suggestion
from hginterop.extending import hooks
from hginterop.extending.known_plugins import install_hint

if TYPE_CHECKING:
    from hginterop.extending.commands import Command
    from hginterop.extending.formats import Format
    from hginterop.extending.models import Backend

Provided = TypeVar("Provided", "Backend", "Format", "Command")


def description(cls: type) -> str:
    """The first paragraph of a class's own docstring."""
    return " ".join((cls.__doc__ or "").split("\n\n")[0].split())


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Turn whatever a plugin's code raises into an error that names the plugin."""
    try:
        yield
    except (HGInteropError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise PluginError(f"{culprit} failed with {type(error).__name__}: {error}") from error


@cache
def _installed() -> Any:
    """One scan serves every group. Its type differs between versions of Python."""
    return entry_points()


def _package(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.module


class Registry(Generic[Provided]):
    """What is installed of one kind. `base` names the class that each must extend."""

    def __init__(self, kind: str, base: str) -> None:
        self.kind = kind
        self.group = f"hginterop.{kind}s"
        self._base = base
        self._loaded: dict[str, type[Provided]] = {}

    @cached_property
    def _declared(self) -> dict[str, list[EntryPoint]]:
        declared: dict[str, list[EntryPoint]] = {}
        # Ours come first, so that a search through the plugins seldom imports anyone else's.
        for entry in sorted(_installed().select(group=self.group), key=lambda e: not e.module.startswith("hginterop.")):
            declared.setdefault(entry.name.casefold(), []).append(entry)
        return declared

    def names(self) -> list[str]:
        return list(self._declared)

    def package(self, name: str) -> str:
        return listing(map(_package, self._declared[name]))

    def get(self, name: str) -> type[Provided]:
        """The class of that name, importing its plugin alone."""
        key = name.casefold()
        if key not in self._loaded:
            self._loaded[key] = self._load(key, self._entry(name))
        return self._loaded[key]

    def working(self) -> Iterator[type[Provided]]:
        """Each class that loads, imported only when it is reached."""
        for name in self.names():
            with suppress(PluginError):
                self.get(name)
            if name in self._loaded:
                yield self._loaded[name]

    def _entry(self, name: str) -> EntryPoint:
        entries = self._declared.get(name.casefold(), [])
        if not entries:
            hint = install_hint(name.casefold()) or suggestion(name, self.names())
            raise HGInteropError(f'no {self.kind} "{name}" is installed.{hint} Installed: {listing(self.names(), 30)}.')
        if len(entries) > 1:
            packages = " and ".join(map(_package, entries))
            raise PluginError(f'the packages {packages} each claim the {self.kind} "{name}". Uninstall one of them.')
        return entries[0]

    def _load(self, name: str, entry: EntryPoint) -> type[Provided]:
        culprit = f'the plugin {entry.module}, which provides the {self.kind} "{name}",'
        offered: list[type[Provided]] = []
        with blaming(culprit):
            manager = pluggy.PluginManager("hginterop")
            manager.add_hookspecs(hooks)
            manager.register(entry.load())
            manager.check_pending()
            getattr(manager.hook, f"register_{self.kind}s")(register=offered.append)
        base = getattr(import_module(f"hginterop.extending.{self.kind}s"), self._base)
        if not all(isinstance(cls, type) and issubclass(cls, base) and hasattr(cls, "name") for cls in offered):
            raise PluginError(f"{culprit} must register subclasses of hginterop.{self._base}, each with a name")
        found = [cls for cls in offered if cls.name.casefold() == name]
        if len(found) != 1:
            names = listing(f'"{cls.name}"' for cls in offered) or "nothing"
            raise PluginError(f"{culprit} must register one class of that name, but registers {names}")
        return found[0]


models: Registry[Backend] = Registry("model", "Backend")
formats: Registry[Format] = Registry("format", "Format")
commands: Registry[Command] = Registry("command", "Command")
