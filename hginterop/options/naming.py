"""Names an option or a command in the words of the interface in use.

`named("prior_sd", 10)` is `--prior-sd 10` on the command line, `prior_sd=10` in Python, and its field on the page.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

import hginterop


class Interface(Protocol):
    def option(self, name: str, value: object) -> str: ...

    def command(self, name: str) -> str: ...


class Python:
    def option(self, name: str, value: object) -> str:
        if name == "json" or (name == "output" and value):
            return f'hginterop.write(result, "{"OUT.json" if name == "json" else value}")'
        if value is None:
            return f"{name}="
        return f'{name}="{value}"' if isinstance(value, str) else f"{name}={value!r}"

    def command(self, name: str) -> str:
        return f"hginterop.{name}()" if name in dir(hginterop) else f'hginterop.run("{name}")'


_PYTHON = Python()
_interface: ContextVar[Interface] = ContextVar("interface", default=_PYTHON)


@contextmanager
def speaking(interface: Interface) -> Iterator[None]:
    token = _interface.set(interface)
    try:
        yield
    finally:
        _interface.reset(token)


def named(option: str, value: object = None) -> str:
    """An option, by its Python keyword, with a value if one is given. For a switch, give True."""
    return _interface.get().option(option, value)


def command_named(command: str) -> str:
    return _interface.get().command(command)
