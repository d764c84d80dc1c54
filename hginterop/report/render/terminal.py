"""A report as plain text that fits the terminal."""

import re
import shutil
import textwrap
from collections.abc import Sequence

import numpy as np

from hginterop.data.document import Column, Report, Table
from hginterop.options.naming import named
from hginterop.report.build.scoring import settings_lines, tableau_table, weights_table

SCREENFUL = 36
"""Candidates shown of a big file."""
LONGEST_TABLE = 100
WIDEST_HEADING = 12
GAP = "  "


def printable(text: str, keep_lines: bool = False) -> str:
    """Text whose control characters, which could move the cursor or recolour the screen, have become spaces."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]" if keep_lines else r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _screen() -> int:
    return max(shutil.get_terminal_size((120, 24)).columns, 40)


def wrapped(text: str) -> str:
    """A paragraph folded to the terminal. Piped or redirected text is left for its reader to fold."""
    columns = shutil.get_terminal_size((0, 0)).columns
    lines = printable(text, keep_lines=True).split("\n")
    if columns:
        lines = [
            textwrap.fill(line, min(columns, 120), break_long_words=False, break_on_hyphens=False) for line in lines
        ]
    return "\n".join(lines)


def _use_a_file() -> str:
    return f"use {named('output', 'OUT.xlsx')} or {named('json', True)}"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(int(wcswidth(text)), 0)


def _laid_out(column: Column, rows: int) -> tuple[list[str], list[str]]:
    """The lines of a column's heading, and its cells, all padded to one width."""
    cells = [printable(column.text(row)) for row in range(rows)]
    room = max([WIDEST_HEADING, *map(_width, cells)])
    heading = textwrap.wrap(printable(column.title), room, break_long_words=False, break_on_hyphens=False) or [""]
    width, right = max(map(_width, heading + cells)), column.numeric

    def pad(text: str) -> str:
        space = " " * (width - _width(text))
        return space + text if right else text + space

    return list(map(pad, heading)), list(map(pad, cells))


def _panels(columns: Sequence[tuple[list[str], list[str]]], labels: int) -> list[list[int]]:
    """The columns in groups that fit the screen, each led by the label columns."""
    widths = [_width(heading[0]) + len(GAP) for heading, _ in columns]
    panels = [list(range(labels))]
    for k in range(labels, len(columns)):
        if len(panels[-1]) > labels and sum(widths[j] for j in panels[-1]) + widths[k] > _screen() + len(GAP):
            panels.append(list(range(labels)))
        panels[-1].append(k)
    return panels


def table_text(table: Table, labels: int = 1) -> str:
    rows = min(len(table), LONGEST_TABLE)
    columns = [_laid_out(column, rows) for column in table.columns]
    lines, breaks = [wrapped(table.title)] if table.title else [], set(table.breaks)
    for number, panel in enumerate(_panels(columns, labels)):
        headings, cells = zip(*(columns[k] for k in panel), strict=True)
        depth, blanks = max(map(len, headings)), [" " * _width(heading[0]) for heading in headings]
        padded = [[blank] * (depth - len(heading)) + heading for heading, blank in zip(headings, blanks, strict=True)]
        if number:
            lines.append("")
        lines += [GAP.join(parts) for parts in zip(*padded, strict=True)]
        lines.append(GAP.join("-" * len(blank) for blank in blanks))
        for row, parts in enumerate(zip(*cells, strict=True)):
            if row in breaks:
                lines.append("")
            lines.append(GAP.join(parts))
    if rows < len(table):
        lines.append(f"... and {len(table) - rows:,} more rows. For all of them, {_use_a_file()}.")
    return "\n".join([*(line.rstrip() for line in lines), *map(wrapped, table.notes)])


def tableaux_text(report: Report) -> str:
    """The first screenful of tableaux, without the violations if those would not fit."""
    data = report.data
    count = max(1, int(np.searchsorted(data.offsets + np.arange(len(data) + 1), SCREENFUL + 1, "right")) - 1)
    if len(data.candidates) <= SCREENFUL:
        count = len(data)
    labels, left_out = 2 if data.overt is None else 3, []
    table = tableau_table(data, report.scored, range(count), most=SCREENFUL)
    if len(_panels([_laid_out(column, len(table)) for column in table.columns], labels)) > (1 if report.scored else 2):
        table = tableau_table(data, report.scored, range(count), most=SCREENFUL, violations=False)
        left_out.append("The violations are too wide for the screen.")
    if len(table) < len(data.candidates):
        left_out.append(f"These are the first {len(table)} of {len(data.candidates):,} candidates.")
    notes = [" ".join([*left_out, f"For everything, {_use_a_file()}."])] if left_out else []
    return table_text(Table("", table.columns, [*table.notes, *notes], table.breaks), labels)


def _weights_text(report: Report) -> str:
    """Weights that the models share fit on a line. Others need a table."""
    weights, settings = weights_table(report.scored), "\n".join(map(wrapped, settings_lines(report.scored)))
    if len(weights.columns) > 2:
        return f"{table_text(weights)}\n\n{settings}"
    pairs = ", ".join(f"{name} = {weights.columns[1].text(k)}" for k, name in enumerate(report.data.constraints))
    return f"{wrapped(f'{weights.title}: {printable(pairs)}')}\n{settings}"


def render(report: Report, tableaux: bool = True) -> str:
    """The tableaux, unless they went to a file, then each section without its charts."""
    parts = []
    if report.leads_with_tableaux and tableaux:
        parts.append(tableaux_text(report))
    if report.scored and report.shows_tableaux and not any(s.fitted for s in report.scored):
        parts.append(_weights_text(report))
    for section in report.sections:
        blocks = [
            wrapped(b) if isinstance(b, str) else table_text(b) for b in section.blocks if isinstance(b, str | Table)
        ]
        if blocks and section.in_terminal:
            parts += [f"{printable(section.title)}\n{'=' * _width(section.title)}", *blocks]
    return "\n\n".join(parts)
