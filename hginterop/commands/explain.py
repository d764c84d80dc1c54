from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from hginterop.extending.commands import Command, Request
from hginterop.extending.hooks import hookimpl
from hginterop.options.analyses import FIT, ExplainOptions
from hginterop.options.files import ReadOptions
from hginterop.options.fitting import FitOptions
from hginterop.options.models import WEIGHTS, ModelOptions

if TYPE_CHECKING:
    from hginterop.data.document import Report


class Explain(Command):
    """Work one tableau through, step by step."""

    name = "explain"
    options = (
        *ExplainOptions.declared(),
        WEIGHTS,
        *ModelOptions.declared(),
        FIT,
        *FitOptions.declared(),
    )
    example = """hginterop explain tableaux.xlsx --input /pat/
hginterop explain tableaux.txt --tableau 3 --weights 15,8,8 --candidate b -o worked.html"""

    def run(self, request: Request) -> Report:
        from hginterop.analysis.explain.explanation import explain
        from hginterop.extending.formats import Outline
        from hginterop.report.build.explanation import explanation_report

        request.expect(Outline(request.data, len(request["model"]) or 1))
        keywords = {own.name: request[own.name] for own in (*self.options, *ReadOptions.declared())}
        return explanation_report(explain(request.data, **keywords))


@hookimpl
def register_commands(register: Callable[[type[Command]], None]) -> None:
    register(Explain)
