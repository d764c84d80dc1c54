"""JSON, web pages and pictures, which are written and never read."""

from collections.abc import Callable, Sequence

from hginterop.data.document import Report
from hginterop.extending.formats import Format, Outline, Written
from hginterop.extending.hooks import hookimpl
from hginterop.options.files import WriteOptions


class Json(Format):
    name = "json"
    title = "Every figure, as JSON"

    def write_report(self, report: Report, options: WriteOptions) -> Written:
        from hginterop.report.render.as_json import dumps

        return Written(dumps(report).encode() + b"\n")


class Page(Format):
    name = "html"
    title = "Report for a browser"

    def write_report(self, report: Report, options: WriteOptions) -> Written:
        from hginterop.report.render.page import render

        return render(report)


class Svg(Format):
    name = "svg"
    title = "Charts, as drawings"

    def write_report(self, report: Report, options: WriteOptions) -> Written:
        from hginterop.report.render.pictures import render

        return render(report, self.name)

    def companions(self, outline: Outline) -> Sequence[str]:
        from hginterop.report.render.pictures import endings

        return endings(outline.charts, self.name)


class Pdf(Svg):
    name = "pdf"
    title = "Charts, as PDF"


class Png(Svg):
    name = "png"
    title = "Charts, as images"


@hookimpl
def register_formats(register: Callable[[type[Format]], None]) -> None:
    for cls in (Json, Page, Svg, Pdf, Png):
        register(cls)
