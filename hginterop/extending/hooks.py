"""What a plugin may provide."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from pluggy import HookimplMarker, HookspecMarker

if TYPE_CHECKING:
    from hginterop.extending.commands import Command
    from hginterop.extending.formats import Format
    from hginterop.extending.models import Backend

hookspec = HookspecMarker("hginterop")
hookimpl = HookimplMarker("hginterop")


@hookspec
def register_models(register: Callable[[type[Backend]], None]) -> None:
    """Call `register` with each `Backend` class that the plugin provides."""


@hookspec
def register_formats(register: Callable[[type[Format]], None]) -> None:
    """Call `register` with each `Format` class that the plugin provides."""


@hookspec
def register_commands(register: Callable[[type[Command]], None]) -> None:
    """Call `register` with each `Command` class that the plugin provides."""
