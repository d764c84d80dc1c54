"""The rules for a column that holds neither labels nor the frequencies. Numbers count first, and words second."""

from hginterop.formats.grid import labels, vocabulary
from hginterop.formats.grid.computed import all_whole, follows_from_violations, is_combination, is_exponential, sums_to
from hginterop.formats.grid.detect.rules import Rules
from hginterop.formats.grid.detect.survey import Column
from hginterop.formats.grid.profiles import ENOUGH_ROWS, LARGEST_VIOLATION, Profile

COMPUTED, BESIDE, BOOKKEEPING = "computed from the other columns", "beside the table", "bookkeeping"
EITHER = ("constraint", "ignore")
LONGEST_NAME, MOST_WORDS = 40, 5
"""A heading past both is a note."""

AMONG, AFTER = Rules[Column](), Rules[Column]()
"""For a column while the constraints run on, and once a computed column or a gap has ended them."""


def _known(column: Column) -> bool:
    """A heading such as H, P or Harmony is usually over computed values, but may name a constraint."""
    counts = column.table.frequency_rank(column.at) is not None and len(column.key) > 1
    return counts or column.key in vocabulary.COMPUTED


def _vouched_for(column: Column) -> bool:
    """Whether the header's other rows outweigh such a heading."""
    if not column.claimed or column.gap:
        return False
    table = column.table
    if column.whole or not column.last:
        summed = column.lacks_a_weight or (column.key in vocabulary.HARMONY and column.before_computed)
        if column.weighted or not summed:
            return True
    if column.whole or table.weights_row is not None or column.before_computed:
        return False
    return not (column.found and follows_from_violations(column.values, table.values(column.found), table.groups))


def _doubted(column: Column) -> bool:
    return _known(column) and not _vouched_for(column)


def _profile(column: Column) -> Profile | None:
    """Its numbers, if they are not plainly violations and nothing settles that they are."""
    profile = column.table.profiles.get(column.at)
    if profile is None or column.weighted or labels.is_tagged(column.heading) or column.has_marks:
        return None
    return profile


def _once_a_tableau(column: Column, own: Profile) -> bool:
    """Whether it is blank, and not even 0, but for the first row of each tableau."""
    return own.on_first_rows and column.table.filled[column.at] <= len(column.table.groups.starts)


def _worded(column: Column) -> bool:
    return vocabulary.is_covariate(column.heading)


def _suspect(column: Column) -> bool:
    """Whether something beside its numbers speaks against it."""
    return _worded(column) or column.lacks_a_weight


def _unbacked(column: Column) -> bool:
    """Whether nothing beside its numbers speaks for it."""
    return _worded(column) or not (column.claimed or column.named_as_constraint or column.has_a_sibling)


@AMONG.give("ignore", BESIDE)
def words_after_a_gap(column: Column) -> bool:
    table = column.table
    wordy = column.gap and table.texts[column.at] > table.numbers[column.at] and not column.claimed
    return wordy or (table.is_notes(column.at) and (column.gap or not column.heading))


@AMONG.give("keep", "text")
def words(column: Column) -> bool:
    return column.table.is_notes(column.at)


@AMONG.give("ignore", BESIDE)
def unnamed_after_a_gap(column: Column) -> bool:
    return not column.heading and column.gap and not column.weighted


@AMONG.give("computed", COMPUTED)
def unnamed_and_computed(column: Column) -> bool:
    if column.heading or not column.found or column.weighted:
        return False
    table = column.table
    fractional = not column.whole and all_whole(table.values(column.found))
    return column.is_harmony or (fractional and table.numbers[column.at] >= len(table.groups.starts))


@AMONG.ask(
    "this column has no name. If it is a constraint, type its name in the header. "
    "If this row has slipped to the right, take out its extra cell.",
    *EITHER,
)
def unnamed(column: Column) -> bool:
    return not column.heading


@AMONG.give("keep", BOOKKEEPING)
def tableau_probability(column: Column) -> bool:
    return column.key == "tabprob" or (
        column.key in vocabulary.BOOKKEEPING and not column.filled and not column.claimed
    )


@AMONG.give("computed", COMPUTED)
def harmony(column: Column) -> bool:
    named = column.key.startswith("harmon") and column.lacks_a_weight and column.found
    past_the_weights = len(column.found) > 1 and column.table.weighted.isdisjoint(column.rest[:1])
    placed = _known(column) or past_the_weights or column.last
    return bool(named) or (column.lacks_a_weight and placed and column.is_harmony)


@AMONG.give("computed", COMPUTED)
def headed_as_computed(column: Column) -> bool:
    if not _doubted(column):
        return False
    unlike = not column.whole or column.gap or column.has_formulas or not column.table.numbers[column.at]
    return unlike and (column.filled or column.gap or (column.last and not column.claimed and len(column.heading) > 1))


@AMONG.give("computed", COMPUTED)
def harmony_before_its_exponent(column: Column) -> bool:
    table = column.table
    if not column.found or column.weighted or not column.filled:
        return False
    if column.key in vocabulary.HARMONY and _doubted(column) and column.before_computed:
        return table.weights_row is not None or is_combination(column.values, table.values(column.found))
    following = [c for c in column.rest[:1] if c in table.profiles or table.keys[c] in vocabulary.COMPUTED]
    return any(is_exponential(table.values_of(c), column.values, table.groups) for c in following)


@AMONG.ask("{} may be a constraint, or computed from the other columns.", *EITHER)
def heading_of_a_result(column: Column) -> bool:
    if not _doubted(column) or column.table.weights_row is not None:
        return _doubted(column)
    if column.found and not column.last:
        return False
    if column.found and column.key in vocabulary.HARMONY | {"sum", "total"}:
        return is_combination(column.values, column.table.values(column.found))
    return len(column.heading) > 1


@AMONG.give("constraint", "weighted")
def weighted(column: Column) -> bool:
    return column.weighted


@AMONG.give("computed", COMPUTED)
def headed_as_a_prediction(column: Column) -> bool:
    among_results = not column.found and any(own.role == "computed" for own in column.table.verdicts.values())
    return (
        not column.claimed
        and vocabulary.like_prediction(column.heading)
        and (among_results or (bool(column.found) and not column.whole))
    )


@AMONG.give("keep", "it numbers the rows")
def counts_the_rows(column: Column) -> bool:
    if not (own := _profile(column)):
        return False
    sure = len(own.values) > ENOUGH_ROWS and _unbacked(column)
    return (own.counts_rows and (sure or _suspect(column))) or (own.counts_candidates and _worded(column))


@AMONG.give("keep", "it has one value for each tableau")
def one_value_for_each_tableau(column: Column) -> bool:
    if not (own := _profile(column)) or not (own.level or _once_a_tableau(column, own)):
        return False
    if (
        own.dwarfs
        or (own.level and own.exceeds and not column.named_as_constraint)
        or (_worded(column) and (own.level or own.exceeds or own.counts_tableaux))
    ):
        return True
    throughout = (
        own.level
        and (own.never_zero or column.has_zeros_for_blanks)
        and (len(own.groups.starts) > 2 or column.lacks_a_weight)
    )
    counting = own.counts_tableaux and (own.level or own.exceeds) and not column.named_as_constraint
    return counting or (throughout and _unbacked(column))


@AMONG.ask("{} may be a constraint, but its numbers are like frequencies.", "frequency", *EITHER)
def like_frequencies(column: Column) -> bool:
    own, table = _profile(column), column.table
    chosen = table.frequency
    if chosen is not None and table.verdicts[chosen].rule != "large-after-the-candidates":
        return False
    if not _unbacked(column) or _worded(column) or (not own and column.found):
        return False
    parts = not column.whole and sums_to(1, column.values, table.groups)
    large = column.values.max() > LARGEST_VIOLATION
    return (not column.found and bool(parts or large)) or bool(own and own.dwarfs and own.values.min() >= 0)


@AMONG.give("keep", "its numbers dwarf the violations")
def dwarfs_the_others(column: Column) -> bool:
    own = _profile(column)
    return bool(own and own.dwarfs and _unbacked(column) and (own.never_zero or _suspect(column)))


@AMONG.give("keep", "no candidate satisfies it, and its heading is not a constraint's")
def never_zero_and_so_headed(column: Column) -> bool:
    own = _profile(column)
    return bool(own and own.never_zero and _worded(column) and (own.exceeds or len(own.values) > ENOUGH_ROWS))


@AMONG.give("constraint", "named and abbreviated")
def abbreviated(column: Column) -> bool:
    own = _profile(column)
    unlike = own and ((own.is_striking and not column.named_as_constraint) or (_worded(column) and own.exceeds))
    return column.at in column.table.abbreviated and not column.gap and not unlike


@AMONG.give("ignore", BESIDE)
def empty_and_apart(column: Column) -> bool:
    sentence = len(column.heading) > LONGEST_NAME and len(column.heading.split()) > MOST_WORDS
    return not column.filled and (column.gap or sentence)


def _parted(column: Column) -> bool:
    return column.gap and column.at not in column.table.abbreviated


@AMONG.give("computed", COMPUTED)
def fractions_after_a_gap(column: Column) -> bool:
    return _parted(column) and column.lacks_a_weight and not column.whole


@AMONG.ask("{} may be a constraint, but an empty column parts it from the others.", *EITHER)
def after_a_gap(column: Column) -> bool:
    return _parted(column)


def _may_be_computed(column: Column) -> bool:
    return bool(column.found) and column.filled and not _known(column) and not column.claimed and column.last


@AMONG.ask("{} may be a constraint, or computed, since its formulas use SUMPRODUCT, EXP or the like.", *EITHER)
def formulas_of_a_result(column: Column) -> bool:
    return column.has_formulas and _may_be_computed(column) and not Column(column.table, column.found[0]).has_formulas


@AMONG.ask("{} may be a constraint, or harmonies or probabilities that follow from the other columns.", *EITHER)
def follows_from_the_others(column: Column) -> bool:
    table = column.table
    if not _may_be_computed(column) or column.whole:
        return False
    return column.lacks_a_weight or follows_from_violations(column.values, table.values(column.found), table.groups)


@AMONG.ask("{} may be a constraint, but its numbers are unlike the others' violations.", *EITHER)
def unlike_violations(column: Column) -> bool:
    if not (own := _profile(column)) or own.level:
        return False
    if own.is_striking and not (column.named_as_constraint or column.has_a_sibling):
        return True
    once = _once_a_tableau(column, own)
    numbered = once and len(set(own.sizes.tolist())) == len(own.sizes)
    if _worded(column) and (numbered or own.exceeds):
        return True
    odd = own.is_measure or own.counts_candidates or own.dwarfs or (own.exceeds and once)
    return odd and _unbacked(column) and not _known(column)


@AMONG.give("constraint", "it is the same throughout each tableau, and so decides nothing")
def level_constraint(column: Column) -> bool:
    own = column.table.profiles.get(column.at)
    return bool(own and own.level)


@AMONG.give("constraint", "named, with numbers like violations")
def named_numbers(column: Column) -> bool:
    return True


@AFTER.give("keep", BOOKKEEPING)
def bookkeeping_after_the_end(column: Column) -> bool:
    return _worded(column) and not column.weighted


@AFTER.give("computed", COMPUTED)
def computed_after_the_end(column: Column) -> bool:
    return column.key in vocabulary.HEADINGS or column.has_formulas


def _like_violations(column: Column) -> bool:
    table = column.table
    return bool(column.heading and table.numbers[column.at] and not table.texts[column.at] and column.whole)


@AFTER.ask("{} may be a constraint, but it stands apart from the others.", *EITHER)
def constraint_after_the_end(column: Column) -> bool:
    return _like_violations(column) and (column.claimed or column.named_as_constraint)


@AFTER.give("ignore", "it stands apart from the constraints")
def counts_after_the_end(column: Column) -> bool:
    return _like_violations(column) and column.at not in column.table.profiles


@AFTER.give("ignore", BESIDE)
def beside_the_table(column: Column) -> bool:
    return True
