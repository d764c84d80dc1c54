"""A report as one self-contained HTML page. Every label is escaped, and nothing is fetched or run."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
from jinja2 import Environment
from markupsafe import Markup, escape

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


@cache
def stylesheet() -> str:
    """The CSS for what this module writes. Its rules apply inside an element of the class "report"."""
    return files(__package__).joinpath("page.css").read_text(encoding="utf-8")


@cache
def _parts() -> Any:
    """The macros of parts.html. They escape every text that is not `Markup`."""
    text = files(__package__).joinpath("parts.html").read_text(encoding="utf-8")
    return Environment(autoescape=True, trim_blocks=True).from_string(text).module


def _rows_allowed(columns: int) -> int:
    return max(1, min(MOST_ROWS, MOST_CELLS // columns))


def _cells(column: Column, rows: int) -> tuple[Markup, list[str]]:
    """A column's class, as an attribute, and its cells. A loop in the template would take several times as long."""
    texts, kind = [column.text(row) for row in range(rows)], Markup()
    if column.numeric:
        kind = Markup(' class="number"')
    elif max(map(len, texts), default=0) > PROSE:
        kind = Markup(' class="prose"')
    opening = f"<td{kind}>"
    return kind, [f"{opening}{escape(text)}</td>" if text else "<td></td>" for text in texts]


def table_html(table: Table) -> str:
    """A table that scrolls under its headings. A very long one is cut, with a note."""
    rows, notes = min(len(table), _rows_allowed(len(table.columns))), list(table.notes)
    kinds, cells = zip(*(_cells(column, rows) for column in table.columns), strict=True)
    lines = [Markup("".join(parts)) for parts in zip(*cells, strict=True)]
    if rows < len(table):
        notes.append(f"These are the first {rows:,} of {len(table):,} rows. The workbook has them all.")
    edges = [0, *(row for row in table.breaks if row < rows), rows]
    shown = {
        "title": table.title,
        "headings": [(column.title, kind) for column, kind in zip(table.columns, kinds, strict=True)],
        "groups": [lines[start:end] for start, end in pairwise(edges)],
        "notes": notes,
    }
    html: str = _parts().table(shown)
    return html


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
    html: str = _parts().chart(chart.title, Markup(svg))
    return html


def _block_html(block: Block) -> str:
    if isinstance(block, str):
        html: str = _parts().paragraph(block)
        return html
    return table_html(block) if isinstance(block, Table) else chart_html(block)


def _anchor(title: str) -> str:
    return "section-" + re.sub(r"\W+", "-", title.casefold())


def sections_html(sections: Iterable[Section]) -> str:
    """Sections as elements, to go inside one of the class "report". Any thread may call this."""
    sections, parts = list(sections), []
    with task("Making the page", sum(len(section.blocks) for section in sections)) as advance:
        for section in sections:
            blocks = []
            for block in section.blocks:
                blocks.append(_block_html(block))
                advance(1)
            parts.append(_parts().section(_anchor(section.title), section.title, blocks))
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
    facts = [f"Sheet {data.source.sheet}"] if data.source and data.source.sheet else []
    page = _parts().document(
        title=f"{report.title}: {name}" if report.title else name,
        facts=[*facts, summary(data)],
        links=[(_anchor(section.title), section.title) for section in sections],
        stylesheet=Markup(stylesheet()),
        sections=Markup(sections_html(sections)),
    )
    return Written(page.encode(errors="replace"))
