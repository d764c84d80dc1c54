"""Decides which column holds the frequencies."""

import numpy as np

from hginterop.errors import AmbiguousError, HGInteropError
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.computed import all_whole, follows_from, is_level, shares
from hginterop.formats.grid.roles import ask_columns
from hginterop.formats.grid.survey import BOOKKEEPING, Survey
from hginterop.formats.grid.vocabulary import COUNTS, PROBABILITIES, PROPORTIONS, WINNERS
from hginterop.options.naming import named

LARGEST_VIOLATION = 30
"""Under an unknown heading right after the candidates, larger numbers are taken for frequencies."""
SAME_SHARE = 0.02
"""Two columns agree if each candidate's share is this close, since either may have been rounded."""


def find_frequency(table: Survey, free: list[int]) -> None:
    """Going by its heading, or else by its place: the first column of numbers after the candidates."""
    result = table.result
    given = [column for column in free if table.given.get(column) == "frequency"]
    if len(given) > 1:
        raise HGInteropError(f"{named('column')} gives the role frequency to more than one column. Keep one.")
    free = [c for c in free if c not in table.given and not table.is_notes(c)]
    limit = min((c for c, role in table.given.items() if role == "constraint"), default=table.grid.width)
    leading = _before_constraints(table, [c for c in free if c < limit])
    # One letter may as well name a constraint, so it counts only where nothing else could be the frequencies.
    headed = [c for c in leading if table.frequency_rank(c) is not None]
    headed = [c for c in headed if len(table.keys[c]) > 1 or c == leading[0] or c < table.header.edge]
    result.frequency = chosen = given[0] if given else _choose(table, free, leading, headed, limit)
    if chosen is None:
        return
    for column in headed:
        if not given:
            _check_rival(table, chosen, column)
        spelt = len(table.keys[column]) > 1 or column < chosen
        if column != chosen and spelt and not table.claimed(column) and not _like_marks(table, column):
            table.set_aside(column, "not used as the frequencies", keep=True)
    _check_next(table, chosen, [c for c in free if c > chosen and c not in result.aside])


def _before_constraints(table: Survey, columns: list[int]) -> list[int]:
    """The columns up to the first with a heading that we don't know, or up to a gap."""
    leading: list[int] = []
    for column in columns:
        known = table.frequency_rank(column) is not None or table.keys[column] in vocabulary.HEADINGS
        if not known and (table.headings[column] or (leading and not table.filled[column])):
            break
        leading.append(column)
    return leading


def _choose(table: Survey, free: list[int], leading: list[int], headed: list[int], limit: int) -> int | None:
    """`headed` are those of the `leading` columns with a heading for frequencies. Constraints begin by `limit`."""
    unnamed = [c for c in leading[:2] if not table.headings[c] and (table.filled[c] or c == leading[0])]
    if unnamed and (not headed or (table.filled[unnamed[0]] and unnamed[0] < headed[0])):
        return next((c for c in unnamed if table.filled[c]), unnamed[0])
    if headed:
        return _best(table, headed)
    later = [c for c in free if table.frequency_rank(c) in (COUNTS, PROPORTIONS, WINNERS) and len(table.keys[c]) > 1]
    if later:
        return _best(table, later)
    first = next((c for c in free if table.headings[c] and table.keys[c] not in vocabulary.HEADINGS), limit)
    return _by_place(table, first) if first < limit else None


def _like_marks(table: Survey, column: int) -> bool:
    """Whole numbers under P or Prob may be a constraint's."""
    return table.frequency_rank(column) == PROBABILITIES and all_whole(table.values_of(column))


def _check_next(table: Survey, chosen: int, later: list[int]) -> None:
    """Percentages, each tableau's total, or more counts may stand between the frequencies and the constraints."""
    counts = table.values_of(chosen)
    for column in later:
        heading, values = table.headings[column], table.values_of(column)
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
    if _like_marks(table, other):
        return
    counts, rival = table.values([chosen, other]).T
    observed = table.frequency_rank(other) in (COUNTS, PROPORTIONS) and not np.allclose(
        shares(counts, table.groups), shares(rival, table.groups), rtol=0, atol=SAME_SHARE
    )
    if observed or (is_level(counts, table.groups) and rival.any() and not is_level(rival, table.groups)):
        raise _which(table, [chosen, other])


def _which(table: Survey, columns: list[int]) -> AmbiguousError:
    answers, doubt = [(column, "frequency") for column in columns], "several columns may hold the frequencies."
    return ask_columns(table.grid, table.options, table.headings, doubt, answers, table.header.names_row)


def _like_counts(table: Survey, column: int) -> bool:
    large = bool(table.values_of(column).max() > LARGEST_VIOLATION)
    return large and not table.claimed(column) and not vocabulary.like_constraint(table.headings[column])


def _best(table: Survey, headed: list[int]) -> int:
    ranks = {column: (not table.filled[column], table.frequency_rank(column)) for column in headed}
    best = [column for column in headed if ranks[column] == min(ranks.values())]
    first = best[0]
    if len(table.keys[first]) == 1 and first in table.weighted:
        doubt = f'"{table.headings[first]}" has a weight, but is also a usual heading for frequencies.'
        raise table.ask(first, doubt, "frequency", "constraint")
    rivals = [c for c in best[1:] if not table.claimed(c) and len(table.keys[c]) > 1]
    if any(not np.array_equal(table.values_of(first), table.values_of(rival)) for rival in rivals):
        raise _which(table, [first, *rivals])
    return first


def _by_place(table: Survey, column: int) -> int | None:
    """The column after the candidates has a heading that we don't know."""
    heading, values = table.headings[column], table.values_of(column)
    cells = table.grid.values.texts[np.unique(table.grid.codes[column, table.body.rows])].tolist()
    marks = any(cell.startswith("*") for cell in cells)
    bare_corner = not table.headings[table.header.candidate] or table.header.input is None
    if _like_counts(table, column):
        table.result.notes.append(
            f'Column {table.grid.letter(column)} ("{heading}") is taken for the frequencies. '
            f"If it is a constraint, give {table.as_constraint(column)}."
        )
        return column
    small = all_whole(values) and values.max() <= LARGEST_VIOLATION
    abbreviated = column in table.abbreviated and bare_corner and small
    if marks or vocabulary.like_constraint(heading) or (column in table.weighted and small) or abbreviated:
        table.result.notes.append(f'There is no column of frequencies: "{heading}" is read as a constraint.')
        return None
    if values.min() < 0:
        return None
    raise table.ask(column, f'"{heading}" may be a constraint, or the frequencies.', "frequency", "constraint")
