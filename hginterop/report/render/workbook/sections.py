"""A report's sections as sheets."""

from collections.abc import Sequence
from dataclasses import replace

from hginterop.data.document import Chart, Section, Table
from hginterop.formats.ooxml.drawing import add_charts
from hginterop.formats.ooxml.page import Page, aligned
from hginterop.formats.ooxml.styles import NOTE, SUBTITLE, TITLE, decimals
from hginterop.report.render.workbook.pages import Pages

CHART_ROWS = 24


def _table(page: Page, table: Table) -> None:
    if table.title:
        page.line(table.title, SUBTITLE)
    numeric, breaks = [column.numeric for column in table.columns], set(table.breaks)
    page.headings([column.title for column in table.columns], numeric)
    plain = [replace(s, number=decimals(c.digits)) for c, s in zip(table.columns, aligned(numeric), strict=True)]
    ruled = [replace(style, lines=("top",)) for style in plain]
    for row, cells in enumerate(zip(*(column.cells for column in table.columns), strict=True)):
        page.row(list(zip(cells, ruled if row in breaks else plain, strict=True)))
    for note in table.notes:
        page.line(note, NOTE)


def _page(section: Section) -> tuple[Page, list[tuple[int, Chart]]]:
    """Its cells, and its charts with the row of each."""
    page, charts = Page(), []
    page.line(section.title, TITLE)
    for block in section.blocks:
        page.line()
        if isinstance(block, str):
            page.line(block)
        elif isinstance(block, Table):
            _table(page, block)
        else:
            charts.append((page.height, block))
            page.height += CHART_ROWS
    return page, charts


def lay_sections(pages: Pages, sections: Sequence[Section]) -> None:
    """Write each section over its old sheet, and clear the sheets that no longer hold."""
    laid = {section.title: _page(section) for section in sections}
    charted = any(charts for _, charts in laid.values())
    numbers_title = pages.make_way(list(laid), charted)
    tops = {
        title: pages.lay(title, page, [chart.title for _, chart in charts], numbers_title)
        for title, (page, charts) in laid.items()
    }
    if not charted:
        return
    from hginterop.report.render.workbook.charts import chart_xml, list_points

    points = Page()
    columns = {chart: list_points(points, chart) for _, charts in laid.values() for _, chart in charts}
    first_row, numbers = pages.lay(numbers_title, points), pages.names[numbers_title]
    for title, (_, charts) in laid.items():
        drawn = [
            (tops[title] + row, chart.title, chart_xml(chart, numbers, first_row, columns[chart]))
            for row, chart in charts
        ]
        add_charts(pages.book, pages.names[title], drawn)
