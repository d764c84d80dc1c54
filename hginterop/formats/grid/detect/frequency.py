"""Decides which column holds the frequencies: by its heading, or else by its place and its numbers."""

import numpy as np

from hginterop.data.layout import Verdict
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.choices import Question
from hginterop.formats.grid.computed import all_whole, follows_from, is_level, shares, sums_to
from hginterop.formats.grid.detect.column_rules import BOOKKEEPING
from hginterop.formats.grid.detect.rules import Rules, given
from hginterop.formats.grid.detect.survey import Column, Survey
from hginterop.formats.grid.profiles import DWARFING, LARGE, LARGEST_VIOLATION
from hginterop.formats.grid.vocabulary import COUNTS, PROBABILITIES, PROPORTIONS, WINNERS

SAME_SHARE = 0.02
"""Two columns agree if each candidate's share is this close, since either may have been rounded."""

UNNAMED = Verdict("frequency", "unnamed-after-the-candidates", "the unnamed column after the candidates")
HEADED = Verdict("frequency", "headed-as-frequencies", "its heading says so")
UNUSED = Verdict("keep", "other-frequencies", "not used as the frequencies")
SHARES = Verdict("keep", "shares-of-the-frequencies", "computed from the frequencies")
SIZES = Verdict("keep", "size-of-each-tableau", BOOKKEEPING)

BY_PLACE = Rules[Column]()
"""For the first column of numbers, where no heading says which has the frequencies."""


def _like_counts(column: Column) -> bool:
    return bool(column.values.max() > LARGEST_VIOLATION) and not column.claimed and not column.named_as_constraint


@BY_PLACE.give("frequency", "it shares out 1 or 100 in each tableau")
def proportions_after_the_candidates(column: Column) -> bool:
    groups, values = column.table.groups, column.values
    parts = sums_to(100, values, groups) or (not column.whole and sums_to(1, values, groups))
    return parts and not column.claimed and not column.named_as_constraint


@BY_PLACE.give("frequency", "large numbers right after the candidates")
def large_after_the_candidates(column: Column) -> bool:
    own = column.table.profiles.get(column.at)
    if not own or own.typical is None or column.claimed or column.named_as_constraint or column.values.min() < 0:
        return _like_counts(column)
    largest = column.values.max()
    return _like_counts(column) or bool(largest >= max(LARGE, DWARFING * own.typical))


@BY_PLACE.give("constraint", "there is no column of frequencies")
def constraint_after_the_candidates(column: Column) -> bool:
    header = column.table.header
    small = column.whole and column.values.max() <= LARGEST_VIOLATION
    bare_corner = not header.headings[header.candidate] or header.input is None
    claimed = column.weighted or (column.claimed and bare_corner)
    return column.has_marks or column.named_as_constraint or (claimed and bool(small)) or bool(column.values.min() < 0)


@BY_PLACE.give("constraint", "there is no column of frequencies")
def marks_in_a_papers_tableau(column: Column) -> bool:
    table = column.table
    like_the_rest = column.whole and column.at not in table.profiles and not column.values.all()
    marked = any(Column(table, other).has_marks for other in table.body.core[:10])
    return like_the_rest and (marked or (table.header.inputs == "corner" and table.grid.values.has_hands))


@BY_PLACE.ask("{} may be a constraint, or the frequencies.", "frequency", "constraint", "ignore")
def constraint_or_frequencies(column: Column) -> bool:
    return True


def find_frequency(table: Survey, free: list[int]) -> None:
    chosen = next((column for column in free if table.given.get(column) == "frequency"), None)
    fixed = table.stored | table.given
    free = [c for c in free if c not in fixed and not table.is_notes(c) and not _is_covariate(table, c)]
    limit = min((c for c, role in fixed.items() if role == "constraint"), default=table.grid.width)
    leading = _before_constraints(table, [c for c in free if c < limit])
    # One letter may as well name a constraint, so it counts only where nothing else could be the frequencies.
    headed = [c for c in leading if table.frequency_rank(c) is not None]
    headed = [c for c in headed if len(table.keys[c]) > 1 or c == leading[0] or c < table.header.edge]
    found = _choose(table, free, leading, headed, limit) if chosen is None else (chosen, given("frequency"))
    if found is None:
        return
    table.frequency, table.verdicts[found[0]] = found
    for column in headed:
        if chosen is None:
            _check_rival(table, found[0], column)
        spelt = len(table.keys[column]) > 1 or column < found[0]
        if column != found[0] and spelt and not table.claimed(column) and not _like_marks(table, column):
            table.verdicts[column] = UNUSED
    _check_next(table, found[0], [c for c in free if c > found[0] and c not in table.verdicts])


def _is_covariate(table: Survey, column: int) -> bool:
    """Such a column may stand before the frequencies."""
    own = table.profiles.get(column)
    if own is None or column in table.weighted or table.keys[column] in vocabulary.SIZES:
        return False
    worded = vocabulary.is_covariate(table.headings[column]) and own.never_zero
    by_tableau = (own.level and own.never_zero) or (own.on_first_rows and _counts_follow(table, column))
    return worded or own.counts_rows or (by_tableau and (own.exceeds or own.counts_tableaux))


def _counts_follow(table: Survey, column: int) -> bool:
    """Only the first candidate of each tableau may be attested, so other frequencies must be in sight."""
    following = table.values(list(range(column + 1, min(column + 3, table.grid.width))))
    return following.max(initial=0) >= LARGE or not all_whole(following) or "" in table.headings[column:][:2]


def _before_constraints(table: Survey, columns: list[int]) -> list[int]:
    """The columns up to the first with a heading that we don't know, or up to a gap."""
    leading: list[int] = []
    for column in columns:
        known = table.frequency_rank(column) is not None or table.keys[column] in vocabulary.HEADINGS
        if not known and (table.headings[column] or (leading and not table.filled[column])):
            break
        leading.append(column)
    return leading


def _choose(
    table: Survey, free: list[int], leading: list[int], headed: list[int], limit: int
) -> tuple[int, Verdict] | None:
    """`headed` are those of the `leading` columns with a heading for frequencies. Constraints begin by `limit`."""
    unnamed = [c for c in leading[:2] if not table.headings[c] and (table.filled[c] or c == leading[0])]
    if unnamed and (not headed or (table.filled[unnamed[0]] and unnamed[0] < headed[0])):
        return next((c for c in unnamed if table.filled[c]), unnamed[0]), UNNAMED
    later = [c for c in free if table.frequency_rank(c) in (COUNTS, PROPORTIONS, WINNERS) and len(table.keys[c]) > 1]
    if headed or later:
        return _best(table, headed or later), HEADED
    first = next((c for c in free if table.headings[c] and table.keys[c] not in vocabulary.HEADINGS), limit)
    return _by_place(table, first) if first < limit else None


def _by_place(table: Survey, column: int) -> tuple[int, Verdict] | None:
    rule, heading = BY_PLACE.decide(Column(table, column)), table.headings[column]
    if rule.answers:
        raise table.ask([column], rule.doubt([f'"{heading}"']), rule.answers, rule.name)
    if rule.role == "constraint":
        table.notes.append(f'There is no column of frequencies: "{heading}" is read as a constraint.')
        table.verdicts[column] = rule.verdict
        return None
    table.notes.append(
        f'Column {table.grid.letter(column)} ("{heading}") is taken for the frequencies. '
        f"If it is a constraint, give {table.as_constraint(column)}."
    )
    return column, rule.verdict


def _like_marks(table: Survey, column: int) -> bool:
    """Whole numbers under P or Prob may be a constraint's."""
    return table.frequency_rank(column) == PROBABILITIES and all_whole(table.values([column]))


def _check_next(table: Survey, chosen: int, later: list[int]) -> None:
    """Percentages, or each tableau's total, may stand between the frequencies and the constraints."""
    counts = table.values_of(chosen)
    for at in later:
        column = Column(table, at)
        if not column.heading or column.claimed or column.named_as_constraint or not column.values.any():
            return
        if follows_from(column.values, counts, table.groups):
            table.verdicts[at] = SHARES
        elif column.key in vocabulary.SIZES and is_level(column.values, table.groups):
            table.verdicts[at] = SIZES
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


def _which(table: Survey, columns: list[int]) -> Question:
    return table.ask(columns, "several columns may hold the frequencies.", ("frequency",), "several-frequencies")


def _best(table: Survey, headed: list[int]) -> int:
    ranks = {column: (not table.filled[column], table.frequency_rank(column)) for column in headed}
    best = [column for column in headed if ranks[column] == min(ranks.values())]
    first = best[0]
    if len(table.keys[first]) == 1 and first in table.weighted:
        doubt = f'"{table.headings[first]}" has a weight, but is also a usual heading for frequencies.'
        raise table.ask([first], doubt, ("frequency", "constraint", "ignore"), "weighted-frequencies")
    rivals = [c for c in best[1:] if not table.claimed(c) and len(table.keys[c]) > 1]
    if any(not np.array_equal(table.values([first]), table.values([rival])) for rival in rivals):
        raise _which(table, [first, *rivals])
    return first
