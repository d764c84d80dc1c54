from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from hginterop.commands import shared
from hginterop.extending.commands import Command, Request
from hginterop.extending.hooks import hookimpl
from hginterop.options.analyses import ExplainOptions
from hginterop.options.declaring import Option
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
        Option("fit", False, "use fitted weights, as is done anyway if the file has none", group=FitOptions.heading),
        *FitOptions.declared(),
    )
    example = """hginterop explain tableaux.xlsx --input /pat/
hginterop explain tableaux.txt --tableau 3 --weights 15,8,8 --candidate b -o worked.html"""

    def run(self, request: Request) -> Report:
        from hginterop.analysis.explain.explanation import explain
        from hginterop.extending.formats import Outline
        from hginterop.report.build.explanation import explanation_report

        which, fitting = request.options(ExplainOptions), request.options(FitOptions)
        request.expect(Outline(request.data, len(request["model"]) or 1))
        result = explain(
            request.data,
            which.tableau if which.input is None else which.input,
            candidates=which.candidate,
            fit=fitting if request["fit"] or fitting != FitOptions() else None,
            **{**shared.scoring(request), "options": request["option"] or {}},
        )
        return explanation_report(result)


@hookimpl
def register_commands(register: Callable[[type[Command]], None]) -> None:
    register(Explain)
