"""A report's sections as sheets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hginterop.formats.sheets import Sheets
from hginterop.formats.xlsx.book import Book, Page, aligned
from hginterop.formats.xlsx.drawing import set_charts
from hginterop.formats.xlsx.styles import NOTE, SUBTITLE, TITLE, decimals
from hginterop.report.document import Chart, Section, Table

CHART_DATA = "Chart data"
CHART_ROWS = 24
STALE = (
    "What stood here was for other tableaux or weights, and has been cleared. Run the command again to bring it back."
)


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


def lay_sections(
    book: Book, sections: Sequence[Section], sheets: Sheets | None, recorded: Mapping[str, Sequence[str]], current: bool
) -> dict[str, Sequence[str]]:
    """Write each section over its old sheet. Other old sheets stay if they are `current`, and are cleared if not.

    Return the name and the record of each sheet, by title.
    """
    old = {title: own for title, own in recorded.items() if sheets and own[0] in sheets.names}
    record = dict(old)
    titles = [section.title for section in sections]
    titles += [CHART_DATA] * any(isinstance(block, Chart) for section in sections for block in section.blocks)
    names = {title: old[title][0] if title in old else book.new_page(title) for title in titles}

    def lay(title: str, page: Page) -> int:
        name, prints = old.get(title, (names.get(title, ""), ""))
        record[title] = name, page.prints()
        return book.lay(name, page, sheets.grid(name) if sheets and title in old else None, prints)

    points, charts = Page(), dict[str, list[tuple[int, Chart]]]()
    for section in sections:
        page, placed = Page(), []
        page.line(section.title, TITLE)
        for block in section.blocks:
            page.line()
            if isinstance(block, str):
                page.line(block)
            elif isinstance(block, Table):
                _table(page, block)
            else:
                placed.append((page.height, block))
                page.height += CHART_ROWS
        top = lay(section.title, page)
        charts[section.title] = [(top + row, chart) for row, chart in placed]
    if CHART_DATA in names:
        from hginterop.report.workbook.charts import chart_xml, list_points

        columns = {chart: list_points(points, chart) for placed in charts.values() for _, chart in placed}
        top = lay(CHART_DATA, points)
    for title, placed in charts.items():
        drawn = [(row, chart.title, chart_xml(chart, names[CHART_DATA], top, columns[chart])) for row, chart in placed]
        set_charts(book, names[title], drawn)
    for title in old.keys() - names.keys():
        # Charts of an older run would point at the new run's numbers.
        if not current or CHART_DATA in names:
            set_charts(book, old[title][0], [])
        if not current:
            page = Page()
            page.line(STALE, NOTE)
            lay(title, page)
    return record
