from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from hginterop.commands import shared
from hginterop.extending.commands import Command, Request
from hginterop.extending.hooks import hookimpl
from hginterop.options.models import TEMPERATURE, WEIGHTS, ModelOptions

if TYPE_CHECKING:
    from hginterop.data.document import Report


class Score(Command):
    """Compute each candidate's probability from weights."""

    name = "score"
    options = (WEIGHTS, *ModelOptions.declared(), TEMPERATURE)
    example = """hginterop score tableaux.xlsx -o scored.xlsx
hginterop score tableaux.txt --weights Max=2,Dep=1 --model nhg --noise 2"""

    def run(self, request: Request) -> Report:
        from hginterop.analysis.score import choose, score_chosen
        from hginterop.data.document import Report
        from hginterop.extending.formats import Outline

        data = request.data
        chosen = choose(data, **shared.scoring(request), temperature=request["temperature"])
        request.expect(Outline(data, len(chosen)))
        return Report(data, score_chosen(data, chosen))


@hookimpl
def register_commands(register: Callable[[type[Command]], None]) -> None:
    register(Score)
