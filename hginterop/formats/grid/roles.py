"""The roles that the user gives to rows and columns, and the questions that ask for them."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from hginterop.data.arrays import Bools
from hginterop.errors import AmbiguousError, Choice, HGInteropError, listing, suggestion
from hginterop.formats.grid.table import Grid
from hginterop.options.files import ReadOptions
from hginterop.options.naming import named

COLUMN_ROLES = {
    "input": "holds the inputs",
    "candidate": "holds the candidates",
    "parse": "holds hidden parses",
    "frequency": "holds the frequencies",
    "constraint": "is a constraint",
    "ignore": "is not part of the tableaux",
}
ROW_ROLES = {"weights": "holds the weights", "candidate": "is a candidate", "ignore": "is not part of the tableaux"}


def _given(settings: Sequence[str], what: str, roles: Mapping[str, str]) -> list[tuple[str, str]]:
    pairs = []
    for setting in settings:
        target, _, role = (part.strip() for part in setting.rpartition("="))
        if not target or role.casefold() not in roles:
            raise HGInteropError(
                f'{named(what)} takes {what.upper()}=ROLE, not "{setting}". The roles are {listing(roles)}.'
            )
        pairs.append((target, role.casefold()))
    return pairs


def row_spans(settings: Sequence[str]) -> list[tuple[int, float, str]]:
    """The numbers of the first and last row that each setting takes in, and their role."""
    spans = []
    for target, role in _given(settings, "row", ROW_ROLES):
        span = re.fullmatch(r"([0-9]{1,9})(-([0-9]{1,9})?)?", target)
        if not span:
            raise HGInteropError(f'{named("row")} takes a number or a range such as 20-35 or 20-, not "{target}"')
        first, is_range, last = span.groups()
        spans.append((int(first), float(last or math.inf) if is_range else int(first), role))
    return spans


def row_roles(grid: Grid, options: ReadOptions) -> dict[str, Bools]:
    """For each role, the rows that have it."""
    masks = {role: np.zeros(grid.height, bool) for role in ROW_ROLES}
    for first, last, role in row_spans(options.row):
        chosen = (grid.rows >= first - 1) & (grid.rows < last)
        for other, mask in masks.items():
            mask[chosen] = other == role
    return masks


def row_anchors(grid: Grid, settings: Sequence[str]) -> dict[str, list[str]]:
    """For each setting, the first text in the rows at its ends. While those stay, it means the same rows."""

    def first_text(line: str) -> str:
        return next(
            (text for row in np.flatnonzero(grid.rows == int(line) - 1).tolist() for text in grid.texts(row) if text),
            "",
        )

    return {setting: list(map(first_text, re.findall(r"[0-9]{1,9}", setting))) for setting in settings}


def column_roles(grid: Grid, options: ReadOptions, headings: Sequence[str], strict: bool = True) -> dict[int, str]:
    """The role of each column that has one. `@H` is the column lettered H, even if another is headed H."""
    roles: dict[int, str] = {}
    for target, role in _given(options.column, "column", COLUMN_ROLES):
        found = [column for column, heading in enumerate(headings) if heading == target]
        found = found or [column for column in range(grid.width) if grid.letter(column) == target.removeprefix("@")]
        found = found or [column for column, text in enumerate(headings) if text.casefold() == target.casefold()]
        found = found or [column for column in range(grid.width) if grid.letter(column) == target.upper()]
        if len(found) > 1 and strict:
            letters = listing(map(grid.letter, found))
            raise HGInteropError(f'the columns {letters} are all headed "{target}". Give a letter.', grid.where)
        if not found and strict:
            hint = suggestion(target, filter(None, headings))
            raise HGInteropError(f'{named("column")} names "{target}", but there is no such column.{hint}', grid.where)
        roles.update(dict.fromkeys(found, role))
    return roles


def column_setting(grid: Grid, headings: Sequence[str], column: int, role: str) -> str:
    letter = grid.letter(column)
    return f"{'@' if letter in headings else ''}{letter}={role}"


def _question(
    grid: Grid, doubt: str, cell: tuple[int | None, int | None], what: str, answers: Mapping[str, tuple[str, ...]]
) -> AmbiguousError:
    """`answers` gives each wording's settings: the earlier ones, and last the one that it adds."""
    ways = ", or ".join(
        f"{named(what, settings[-1])} if {wording[0].lower()}{wording[1:]}" for wording, settings in answers.items()
    )
    choices = [Choice(wording, {what: settings}) for wording, settings in answers.items()]
    return AmbiguousError(f"{doubt} Give {ways}.", grid.place(*cell), choices)


def ask_columns(
    grid: Grid,
    options: ReadOptions,
    headings: Sequence[str],
    doubt: str,
    answers: Sequence[tuple[int, str]],
    row: int | None = None,
) -> AmbiguousError:
    """The error that offers each column and role in `answers`."""
    settings = {
        f"Column {grid.letter(column)} {COLUMN_ROLES[role]}": (
            *options.column,
            column_setting(grid, headings, column, role),
        )
        for column, role in answers
    }
    return _question(grid, doubt, (row, answers[0][0]), "column", settings)


def ask_rows(
    grid: Grid, options: ReadOptions, doubt: str, row: int, answers: Mapping[str, str], column: int | None = None
) -> AmbiguousError:
    """The error that offers each wording in `answers`, with the setting of a row's role."""
    settings = {wording: (*options.row, setting) for wording, setting in answers.items()}
    return _question(grid, doubt, (row, column), "row", settings)


def ask_row(
    grid: Grid, options: ReadOptions, doubt: str, row: int, roles: Sequence[str], column: int | None = None
) -> AmbiguousError:
    answers = {f"Row {grid.line(row)} {ROW_ROLES[role]}": f"{grid.line(row)}={role}" for role in roles}
    return ask_rows(grid, options, doubt, row, answers, column)
