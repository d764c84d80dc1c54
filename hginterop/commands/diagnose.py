from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from hginterop.commands import shared
from hginterop.extending.commands import Command, Request
from hginterop.extending.hooks import hookimpl
from hginterop.options.analyses import DiagnoseOptions
from hginterop.options.fitting import FitOptions
from hginterop.options.models import ModelOptions

if TYPE_CHECKING:
    from hginterop.data.document import Report


class Diagnose(Command):
    """Test logit and probit uniformity on the data."""

    name = "diagnose"
    options = (*ModelOptions.declared(), *DiagnoseOptions.declared(), *FitOptions.declared())
    example = """hginterop diagnose tableaux.xlsx
hginterop diagnose tableaux.xlsx -o report.html -o figures.pdf"""

    def run(self, request: Request) -> Report:
        from hginterop.analysis.diagnose.diagnosis import Diagnosis
        from hginterop.analysis.fit.fitting import fit_all
        from hginterop.extending.formats import Outline
        from hginterop.report.build.diagnosis import chart_names, diagnosis_report

        data, backends = request.data, shared.backends(request)
        request.expect(Outline(data, len(backends), chart_names([backend.name for backend in backends])))
        fits = fit_all(data, backends, request.options(FitOptions))
        return diagnosis_report(Diagnosis(fits, request["most"]))


@hookimpl
def register_commands(register: Callable[[type[Command]], None]) -> None:
    register(Diagnose)
