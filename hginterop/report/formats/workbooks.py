"""Excel workbooks, which take results beside the user's own cells."""

from collections.abc import Callable

from hginterop.data.document import Report
from hginterop.extending.formats import Format, Written
from hginterop.extending.hooks import hookimpl
from hginterop.formats.spreadsheet import MacroWorkbook, Workbook
from hginterop.options.files import WriteOptions


class Annotated(Workbook):
    def write_report(self, report: Report, options: WriteOptions) -> Written:
        if not report.scored and not report.sections:
            return super().write_report(report, options)
        from hginterop.report.render.workbook import render

        return render(report.of_whole_file(), self.name)


class AnnotatedWithMacros(Annotated, MacroWorkbook):
    pass


@hookimpl
def register_formats(register: Callable[[type[Format]], None]) -> None:
    register(Annotated)
    register(AnnotatedWithMacros)
