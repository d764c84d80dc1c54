"""The roles that the user gives to rows and columns, and the questions that ask for them."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby

import numpy as np

from hginterop.data.arrays import Bools
from hginterop.errors import AmbiguousError, Choice, HGInteropError, Place, column_letters, listing, suggestion
from hginterop.formats.grid.table import Grid
from hginterop.options.files import ReadOptions
from hginterop.options.naming import named

COLUMN_ROLES = {
    "input": ("holds the inputs", ""),
    "candidate": ("holds the candidates", ""),
    "parse": ("holds hidden parses", ""),
    "frequency": ("holds the frequencies", ""),
    "constraint": ("is a constraint", "are constraints"),
    "ignore": ("is not part of the tableaux", "are not part of the tableaux"),
}
"""What each role says of one column, and of several if several can have it."""
ROW_ROLES = {
    "weights": ("holds the weights", ""),
    "input": ("holds the input of the rows under it", "hold the inputs of the rows under them"),
    "candidate": ("is a candidate", "are candidates"),
    "ignore": ("is not part of the tableaux", "are not part of the tableaux"),
}
MOST_OFFERED = 4
"""Of several rows or columns, this many are each offered a role that only one can have."""

_ROWS = re.compile(r"([0-9]{1,9})(?:\s*([-:–])\s*([0-9]{1,9})?)?")
_COLUMNS = re.compile(r"@?([A-Z]{1,3})(?:\s*([-:–])\s*([A-Z]{1,3})?)?")


class Question(AmbiguousError):
    """A doubt about a table's layout. `rule` names its cause."""

    def __init__(self, message: str, place: Place | None, choices: Iterable[Choice], rule: str = "") -> None:
        super().__init__(message, place, choices)
        self.rule = rule


class ForTheUser(Question):
    """The sheet's own figures can't settle it: which table is wanted, or whether a cell is a slip."""


def _given(settings: Sequence[str], what: str, roles: Mapping[str, object]) -> list[tuple[str, str]]:
    pairs = []
    for setting in settings:
        target, _, role = (part.strip() for part in setting.rpartition("="))
        if not target or role.casefold() not in roles:
            raise HGInteropError(
                f'{named(what)} takes {what.upper()}=ROLE, not "{setting}". The roles are {listing(roles)}.'
            )
        pairs.append((target, role.casefold()))
    return pairs


def _spans(target: str, form: re.Pattern[str], number: Callable[[str], int]) -> list[tuple[int, float]] | None:
    """The ends of each range in a list such as 3,7-9,20-. None if it is not one."""
    spans = []
    for item in target.split(","):
        if not (found := form.fullmatch(item.strip())):
            return None
        first, is_range, last = found.groups()
        ends = number(first), number(last or first) if last or not is_range else math.inf
        spans.append((int(min(ends)), max(ends)))
    return spans


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1


def row_spans(settings: Sequence[str]) -> list[tuple[int, float, str]]:
    """The numbers of the first and last row of each range that the settings name, and their role."""
    found = []
    for target, role in _given(settings, "row", ROW_ROLES):
        if (spans := _spans(target, _ROWS, int)) is None:
            raise HGInteropError(f'{named("row")} takes a number or a range such as 20-35 or 20-, not "{target}"')
        found += [(first, last, role) for first, last in spans]
    return found


def row_roles(grid: Grid, options: ReadOptions) -> dict[str, Bools]:
    """For each role, the rows that have it."""
    masks = {role: np.zeros(grid.height, bool) for role in ROW_ROLES}
    for first, last, role in row_spans(options.row):
        start, stop = np.searchsorted(grid.rows, [first - 1, last])
        for other, mask in masks.items():
            mask[start:stop] = other == role
    return masks


def _lettered(grid: Grid, target: str) -> list[int]:
    spans = _spans(target, _COLUMNS, _column_number) or []
    return [c for c, place in enumerate(grid.columns.tolist()) if any(a <= place <= b for a, b in spans)]


def _columns_named(grid: Grid, target: str, headings: Sequence[str], strict: bool) -> list[int]:
    """A heading as it is typed comes before a letter, and a letter before a heading in another letter case."""
    headed = [column for column, heading in enumerate(headings) if heading == target]
    if not headed and (lettered := _lettered(grid, target)):
        return lettered
    headed = headed or [column for column, heading in enumerate(headings) if heading.casefold() == target.casefold()]
    if len(headed) > 1 and strict:
        letters = listing(map(grid.letter, headed))
        raise HGInteropError(f'the columns {letters} are all headed "{target}". Give a letter.', grid.where)
    found = headed or _lettered(grid, target.upper())
    if not found and strict:
        hint = suggestion(target, filter(None, headings))
        raise HGInteropError(f'{named("column")} names "{target}", but there is no such column.{hint}', grid.where)
    return found


def column_roles(grid: Grid, options: ReadOptions, headings: Sequence[str], strict: bool = True) -> dict[int, str]:
    """The role of each column that has one. `@H` is the column lettered H, even if another is headed H."""
    roles: dict[int, str] = {}
    for target, role in _given(options.column, "column", COLUMN_ROLES):
        roles.update(dict.fromkeys(_columns_named(grid, target, headings, strict), role))
    for role, (_, several) in COLUMN_ROLES.items():
        if strict and not several and list(roles.values()).count(role) > 1:
            raise HGInteropError(f"{named('column')} gives the role {role} to more than one column. Keep one.")
    return roles


def ignored_ranges(grid: Grid, options: ReadOptions) -> list[int]:
    """The ignored ranges of columns that reach an edge. Another table may stand there, header and all."""
    ignored: set[int] = set()
    for target, role in _given(options.column, "column", COLUMN_ROLES):
        spans = _spans(target, _COLUMNS, _column_number) or []
        if role != "ignore":
            ignored -= set(_lettered(grid, target))
        elif any(last > first and (first == 0 or last == math.inf) for first, last in spans) and not grid.values.find(
            [target]
        ):
            ignored |= set(_lettered(grid, target))
    return sorted(grid.columns[list(ignored)].tolist())


def anchors(grid: Grid, what: str, settings: Sequence[str]) -> dict[str, list[str]]:
    """For each setting of "row" or "column", the first text at its ends. While those stay, it means the same."""
    found = {}
    for setting in settings:
        target = setting.rpartition("=")[0].strip()
        if what == "row":
            lines = [grid.codes[:, grid.rows == int(line) - 1] for line in re.findall(r"[0-9]{1,9}", target)]
        elif _spans(target.upper(), _COLUMNS, _column_number) and not grid.values.find([target]):
            lines = [grid.codes[grid.columns == _column_number(end)] for end in re.findall("[A-Z]+", target.upper())]
        else:
            found[setting] = [str(target.casefold() in grid.values.joined.casefold().split("\0"))]
            continue
        found[setting] = [next(iter(grid.values.labels(codes[codes != 0][:1])), "") for codes in lines]
    return found


def _ranges(places: Sequence[int], name: Callable[[int], str]) -> str:
    runs = [[place for _, place in run] for _, run in groupby(enumerate(places), lambda pair: pair[1] - pair[0])]
    return ",".join(name(run[0]) if len(run) == 1 else f"{name(run[0])}-{name(run[-1])}" for run in runs)


def letters(grid: Grid, columns: Iterable[int]) -> str:
    return _ranges(grid.columns[list(columns)].tolist(), column_letters)


def lines(grid: Grid, rows: Iterable[int]) -> str:
    return _ranges(grid.rows[list(rows)].tolist(), lambda row: str(row + 1))


def column_setting(grid: Grid, headings: Sequence[str], columns: Sequence[int], role: str) -> str:
    target = letters(grid, columns)
    return f"{'@' if target in headings else ''}{target}={role}"


def question(
    doubt: str,
    place: Place,
    options: ReadOptions,
    what: str,
    answers: Mapping[str, str | tuple[str, ...]],
    rule: str,
    kind: type[Question] = Question,
) -> Question:
    """`answers` gives, for each wording, the settings of the option `what` that it adds."""
    added = {said: (own,) if isinstance(own, str) else own for said, own in answers.items()}
    ways = ", or ".join(
        f"{' and '.join(named(what, setting) for setting in own)} if {said[0].lower()}{said[1:]}"
        for said, own in added.items()
    )
    choices = [Choice(said, {what: (*getattr(options, what), *own)}) for said, own in added.items()]
    return kind(f"{doubt} Give {ways}.", place, choices, rule)


def _offers(
    noun: str, members: Sequence[int], roles: Iterable[str], name: Callable[[list[int]], str]
) -> dict[str, tuple[list[int], str]]:
    """Each role for all the members or, if only one can have it, for each of the first few."""
    wordings, offers = COLUMN_ROLES if noun == "Column" else ROW_ROLES, {}
    for role in roles:
        one, several = wordings[role]
        if several and len(members) > 1:
            offers[f"{noun}s {listing(name(list(members)).split(','))} {several}"] = list(members), role
        else:
            offers |= {f"{noun} {name([member])} {one}": ([member], role) for member in members[:MOST_OFFERED]}
    return offers


def column_answers(grid: Grid, headings: Sequence[str], columns: Sequence[int], roles: Iterable[str]) -> dict[str, str]:
    offers = _offers("Column", columns, roles, lambda some: letters(grid, some))
    return {said: column_setting(grid, headings, some, role) for said, (some, role) in offers.items()}


def row_answers(grid: Grid, rows: Sequence[int], roles: Iterable[str]) -> dict[str, str]:
    offers = _offers("Row", rows, roles, lambda some: lines(grid, some))
    return {said: f"{lines(grid, some)}={role}" for said, (some, role) in offers.items()}
