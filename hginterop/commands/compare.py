from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from hginterop.commands import shared
from hginterop.extending.commands import Command, Request
from hginterop.extending.hooks import hookimpl
from hginterop.options.analyses import CompareOptions, FoldOptions
from hginterop.options.fitting import FitOptions
from hginterop.options.models import ModelOptions

if TYPE_CHECKING:
    from hginterop.data.document import Report


class Compare(Command):
    """Say which model or constraint set the data favour.

    The files must all have the same observations.
    """

    name = "compare"
    options = (*ModelOptions.declared(), *CompareOptions.declared(), *FoldOptions.declared(), *FitOptions.declared())
    reads = "several"
    example = """hginterop compare tableaux.xlsx
hginterop compare first.txt second.txt --model maxent --without Dep
hginterop compare tableaux.xlsx --folds 5 --by input --prior-sds 1,3,10"""

    def run(self, request: Request) -> Report:
        from hginterop.analysis.compare.comparison import compare_all, validated
        from hginterop.extending.formats import Outline
        from hginterop.report.build.comparison import comparison_report
        from hginterop.report.build.fitting import CHARTS

        backends, own, folding = shared.backends(request), request.options(CompareOptions), request.options(FoldOptions)
        request.expect(Outline(request.data, len(backends), CHARTS))
        result = compare_all(request.files, backends, request.options(FitOptions), own.without, not own.no_tests)
        return comparison_report(validated(result, backends, folding))


@hookimpl
def register_commands(register: Callable[[type[Command]], None]) -> None:
    register(Compare)
