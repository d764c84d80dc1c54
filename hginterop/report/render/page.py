"""A report as one self-contained HTML page. Every label is escaped, and nothing is fetched or run."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from importlib.resources import files
from pathlib import PureWindowsPath

import numpy as np

from hginterop.data.document import Block, Chart, Column, Report, Section, Table
from hginterop.extending.formats import Written
from hginterop.progress import task
from hginterop.report.build.charts import charts_of
from hginterop.report.build.methods import methods_paragraph
from hginterop.report.build.reading import summary
from hginterop.report.build.scoring import settings_lines, tableau_table, weights_table
from hginterop.report.render import pictures

MOST_CELLS = 40_000
"""Of one table. A browser takes about a second over this many."""
MOST_ROWS = 2_000
PROSE = 40
"""A column with text longer than this may wrap."""
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


@cache
def stylesheet() -> str:
    """The CSS for what this module writes. Its rules apply inside an element of the class "report"."""
    return files(__package__).joinpath("page.css").read_text(encoding="utf-8")


def _rows_allowed(columns: int) -> int:
    return max(1, min(MOST_ROWS, MOST_CELLS // columns))


def _cells(column: Column, rows: int) -> tuple[str, list[str]]:
    """A column's heading and cells, as elements."""
    texts = [column.text(row) for row in range(rows)]
    kind = ' class="number"' if column.numeric else ' class="prose"' if max(map(len, texts), default=0) > PROSE else ""
    heading = f'<th scope="col"{kind}>{escape(column.title)}</th>'
    return heading, [f"<td{kind}>{escape(text)}</td>" if text else "<td></td>" for text in texts]


def table_html(table: Table) -> str:
    """A table that scrolls under its headings. A very long one is cut, with a note."""
    rows, breaks, notes = min(len(table), _rows_allowed(len(table.columns))), set(table.breaks), list(table.notes)
    headings, cells = zip(*(_cells(column, rows) for column in table.columns), strict=True)
    lines = [f"<tr>{''.join(parts)}</tr>" for parts in zip(*cells, strict=True)]
    body = "\n".join(f"</tbody><tbody>{line}" if row in breaks else line for row, line in enumerate(lines))
    caption = f"<figcaption>{escape(table.title)}</figcaption>" if table.title else ""
    if rows < len(table):
        notes.append(f"These are the first {rows:,} of {len(table):,} rows. The workbook has them all.")
    return (
        f'<figure class="table">{caption}'
        f'<div class="scroll" tabindex="0" role="region" aria-label="{escape(table.title or "Table")}">'
        f"<table><thead><tr>{''.join(headings)}</tr></thead><tbody>{body}</tbody></table></div>"
        + "".join(f'<p class="note">{escape(note)}</p>' for note in notes)
        + "</figure>"
    )


def chart_html(chart: Chart) -> str:
    """A chart as inline SVG. Its elements have style attributes, and its only links are to itself or to data."""
    svg = pictures.draw([chart], "svg").decode()
    # On a page, the SVG's style sheet would apply to everything, and its groups' ids would clash with other charts'.
    svg = re.sub(
        r"<style.*?</style>|<metadata.*?</metadata>|(?<=<g) id=\"[^\"]*\"",
        "",
        svg[svg.index("<svg") :],
        flags=re.DOTALL,
    )
    return f'<figure class="chart" role="img" aria-label="{escape(chart.title)}">{svg}</figure>'


def _block_html(block: Block) -> str:
    if isinstance(block, str):
        return f"<p>{escape(block)}</p>"
    return table_html(block) if isinstance(block, Table) else chart_html(block)


def _anchor(title: str) -> str:
    return "section-" + re.sub(r"\W+", "-", title.casefold())


def sections_html(sections: Iterable[Section]) -> str:
    """Sections as elements, to go inside one of the class "report". Any thread may call this."""
    sections, parts = list(sections), []
    with task("Making the page", sum(len(section.blocks) for section in sections)) as advance:
        for section in sections:
            parts.append(f'<section id="{_anchor(section.title)}"><h2>{escape(section.title)}</h2>')
            for block in section.blocks:
                parts.append(_block_html(block))
                advance(1)
            parts.append("</section>")
    return "\n".join(parts)


def tableaux_section(report: Report) -> Section:
    """As many whole tableaux as a browser is quick with, and any weights that were given rather than fitted."""
    data, scored = report.data, report.scored
    most = _rows_allowed(len(data.constraints) + 2 * len(scored) + 6)
    count = max(1, int(np.searchsorted(data.offsets, most, "right")) - 1)
    table = tableau_table(data, scored, range(count), most=most)
    cut = f"These are the first {len(table):,} of {len(data.candidates):,} candidates. The workbook has them all."
    notes = [*table.notes, cut] if len(table) < len(data.candidates) else table.notes
    blocks: list[Block] = [Table("", table.columns, notes, table.breaks)]
    if scored and not any(s.fitted for s in scored):
        blocks += [weights_table(scored), " ".join(settings_lines(scored))]
    if not any(isinstance(block, Chart) for section in report.sections for block in section.blocks):
        blocks += charts_of(report)
    return Section("Tableaux" if len(data) > 1 else "Tableau", blocks)


def _sections(report: Report) -> Sequence[Section]:
    """A conclusion comes first. Other findings come before the tableaux, unless the report leads with those."""
    tableaux, notes = tableaux_section(report), report.all_notes()
    found = [tableaux, *report.sections] if report.leads_with_tableaux else [*report.sections, tableaux]
    found.sort(key=lambda section: not section.leads)
    if notes:
        found.append(Section("Notes", notes))
    return [*found, Section("Methods", [methods_paragraph(report)])]


def render(report: Report) -> Written:
    data, sections = report.data, _sections(report)
    # The file's folder is no business of whoever the page is sent to. A Windows path splits at either slash.
    name = PureWindowsPath(data.source.name).name if data.source else "Tableaux"
    title = escape(f"{report.title}: {name}" if report.title else name)
    facts = [
        *([f"Sheet {data.source.sheet}"] if data.source and data.source.sheet else []),
        summary(data),
    ]
    links = "".join(f'<a href="#{_anchor(section.title)}">{escape(section.title)}</a>' for section in sections)
    page = f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{stylesheet()}</style>
</head>
<body class="report standalone">
<header><h1>{title}</h1><p class="note">{escape(" · ".join(facts))}</p></header>
<nav aria-label="Contents">{links}</nav>
<main>
{sections_html(sections)}
</main>
</body>
</html>
"""
    return Written(page.encode(errors="replace"))
