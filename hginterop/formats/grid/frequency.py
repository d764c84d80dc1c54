"""Decides which column holds the frequencies."""

import numpy as np

from hginterop.errors import AmbiguousError, HGInteropError
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.computed import (
    follows_from,
    is_level,
    is_whole,
    shares,
)
from hginterop.formats.grid.roles import ask_columns
from hginterop.formats.grid.survey import BOOKKEEPING, Survey

LARGEST_VIOLATION = 30
"""Under an unknown heading right after the candidates, larger numbers are taken for frequencies."""


def find_frequency(table: Survey, free: list[int]) -> None:
    """Going by its heading, or else by its place: the first column of numbers after the candidates."""
    result = table.result
    given = [column for column in free if table.given.get(column) == "frequency"]
    if len(given) > 1:
        raise HGInteropError("--column gives the role frequency to more than one column. Keep one.")
    free = [c for c in free if c not in table.given and not table.is_notes(c)]
    leading: list[int] = []
    limit = min((c for c, role in table.given.items() if role == "constraint"), default=table.grid.width)
    for column in (c for c in free if c < limit):
        if (
            table.frequency_rank(column) is None
            and table.keys[column] not in vocabulary.HEADINGS
            and (table.headings[column] or (leading and not table.filled[column]))
        ):
            break
        leading.append(column)
    # One letter may as well name a constraint, so it counts only where nothing else could be the frequencies.
    named = [c for c in leading if table.frequency_rank(c) is not None]
    named = [c for c in named if len(table.keys[c]) > 1 or c == leading[0] or c < table.header.edge]
    unnamed = [c for c in leading[:2] if not table.headings[c] and (table.filled[c] or c == leading[0])]
    if given:
        result.frequency = given[0]
    elif unnamed and (table.filled[unnamed[0]] or not named) and not (named and named[0] < unnamed[0]):
        result.frequency = next((c for c in unnamed if table.filled[c]), unnamed[0])
    elif named:
        result.frequency = _best(table, named)
    elif later := [c for c in free if table.frequency_rank(c) in (0, 1, 2) and len(table.keys[c]) > 1]:
        result.frequency = _best(table, later)
    elif first := [c for c in free if table.keys[c] not in vocabulary.HEADINGS and table.headings[c]][:1]:
        result.frequency = _by_place(table, first[0]) if first[0] < limit else None
    for column in named:
        if result.frequency is not None and not given:
            _check_rival(table, result.frequency, column)
        spelt = len(table.keys[column]) > 1 or column < (result.frequency or 0)
        rival = column != result.frequency and not table.claimed(column) and spelt
        if rival and (table.frequency_rank(column) != 3 or not is_whole(table.values([column]))):
            table.set_aside(column, "not used as the frequencies", keep=True)
    if result.frequency is not None:
        _check_next(table, result.frequency, [c for c in free if c > result.frequency and c not in result.aside])


def _check_next(table: Survey, chosen: int, later: list[int]) -> None:
    """Percentages, each tableau's total, or more counts may stand between the frequencies and the constraints."""
    counts = table.values([chosen])[:, 0]
    for column in later:
        heading, values = table.headings[column], table.values([column])[:, 0]
        if not heading or table.claimed(column) or vocabulary.like_constraint(heading) or not values.any():
            return
        if follows_from(values, counts, table.groups):
            table.set_aside(column, "computed from the frequencies", keep=True)
        elif table.keys[column] in vocabulary.SIZES and is_level(values, table.groups):
            table.set_aside(column, BOOKKEEPING, keep=True)
        elif table.headings[chosen] and table.frequency_rank(chosen) is None and _like_counts(table, column):
            raise table.ask(column, f'"{heading}" may be a constraint, or more frequencies.', "constraint", "ignore")
        else:
            return


def _check_rival(table: Survey, chosen: int, other: int) -> None:
    """A column headed Frequency or N may count the input, while another says how its candidates share it."""
    if other == chosen or table.claimed(other) or len(table.keys[other]) == 1 or not table.numbers[other]:
        return
    counts, rival = table.values([chosen, other]).T
    if table.frequency_rank(other) == 3 and is_whole(rival):
        return
    observed = table.frequency_rank(other) in (0, 1) and not np.allclose(
        shares(counts, table.groups), shares(rival, table.groups), 0, 0.02
    )
    if observed or (is_level(counts, table.groups) and rival.any() and not is_level(rival, table.groups)):
        raise _which(table, [chosen, other])


def _which(table: Survey, columns: list[int]) -> AmbiguousError:
    answers, doubt = [(column, "frequency") for column in columns], "several columns may hold the frequencies."
    return ask_columns(table.grid, table.options, table.headings, doubt, answers, table.header.names_row)


def _like_counts(table: Survey, column: int) -> bool:
    large = bool(table.values([column]).max() > LARGEST_VIOLATION)
    return large and not table.claimed(column) and not vocabulary.like_constraint(table.headings[column])


def _best(table: Survey, named: list[int]) -> int | None:
    ranks = {column: (not table.filled[column], table.frequency_rank(column)) for column in named}
    best = [column for column in named if ranks[column] == min(ranks.values())]
    first = best[0]
    if len(table.keys[first]) == 1 and first in table.weighted:
        doubt = f'"{table.headings[first]}" has a weight, but is also a usual heading for frequencies.'
        raise table.ask(first, doubt, "frequency", "constraint")
    rivals = [c for c in best[1:] if not table.claimed(c) and len(table.keys[c]) > 1]
    if any(not np.array_equal(table.values([first]), table.values([rival])) for rival in rivals):
        raise _which(table, [first, *rivals])
    return first


def _by_place(table: Survey, column: int) -> int | None:
    """The column after the candidates has a heading that we don't know."""
    heading, values = table.headings[column], table.values([column])[:, 0]
    cells = table.grid.values.texts[np.unique(table.grid.codes[column, table.body.rows])].tolist()
    marks = any(cell.startswith("*") for cell in cells)
    bare_corner = not table.headings[table.header.candidate] or table.header.input is None
    if _like_counts(table, column):
        table.result.notes.append(
            f'Column {table.grid.letter(column)} ("{heading}") is taken for the frequencies. '
            f"If it is a constraint, give --column {table.grid.letter(column)}=constraint."
        )
        return column
    small = is_whole(values) and values.max() <= LARGEST_VIOLATION
    abbreviated = column in table.abbreviated and bare_corner and small
    if marks or vocabulary.like_constraint(heading) or (column in table.weighted and small) or abbreviated:
        table.result.notes.append(f'There is no column of frequencies: "{heading}" is read as a constraint.')
        return None
    if values.min() < 0:
        return None
    raise table.ask(column, f'"{heading}" may be a constraint, or the frequencies.', "frequency", "constraint")
