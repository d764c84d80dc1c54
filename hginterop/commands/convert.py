from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from hginterop.commands import shared
from hginterop.extending.commands import Command, Request
from hginterop.extending.hooks import hookimpl
from hginterop.options.files import OUTPUT
from hginterop.options.models import WEIGHTS, ModelOptions

if TYPE_CHECKING:
    from hginterop.data.document import Report


class Convert(Command):
    """Move tableaux between OTSoft, CSV, Excel and Praat."""

    name = "convert"
    options = (
        replace(OUTPUT, help="the suffix picks the format: .txt, .csv, .xlsx, .OTGrammar, .Collection, ..."),
        WEIGHTS,
        *ModelOptions.declared(),
    )
    argument = "output"
    example = """hginterop convert tableaux.xlsx tableaux.txt
hginterop convert tableaux.txt grammar.OTGrammar --weights 15,8,8 --model nhg"""

    def run(self, request: Request) -> Report:
        from hginterop.analysis.score import with_weights
        from hginterop.data.document import Report
        from hginterop.report.build.reading import without_aside_note

        data = with_weights(request.data, **shared.scoring(request))
        if not data.source or not data.source.set_aside:
            return Report(data)
        opening = "Only the tableaux and weights are converted. This is left out:"
        return Report(without_aside_note(data), notes=["\n- ".join([opening, *data.source.set_aside])])


@hookimpl
def register_commands(register: Callable[[type[Command]], None]) -> None:
    register(Convert)
