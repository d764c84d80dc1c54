from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from hginterop.extending.commands import Command, Request
from hginterop.extending.hooks import hookimpl

if TYPE_CHECKING:
    from hginterop.data.document import Report


class Show(Command):
    """Print what was understood of a file."""

    name = "show"
    example = "hginterop show tableaux.xlsx --sheet Data"

    def run(self, request: Request) -> Report:
        from hginterop.report.build.reading import reading_report

        return reading_report(request.data)


@hookimpl
def register_commands(register: Callable[[type[Command]], None]) -> None:
    register(Show)
