"""The rules for a row under the header that is not plainly a candidate. There is one list for each kind of row."""

import re

from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.detect.outline import Row
from hginterop.formats.grid.detect.rules import Rule, Rules
from hginterop.formats.grid.table import NUMBER, TEXT

NOTE, TOTALS, FURTHER = "a title or note", "totals", "a further table"
WEIGHT_LABELS = ("weight", "weights", "fitted weights")
CANDIDATE_OR_NOT = "{} may be a candidate, or a note or total under the tableau."
UNNAMED = "this row has no candidate. Type its label here, such as ∅ for an empty form."
_TITLE = re.compile(r"(?:tableau|table)\s*\(?[0-9]|\([0-9]+\)", re.IGNORECASE)

WORDS, BARE, NUMBERS, LABELLED, EMPTY = (Rules[Row]() for _ in range(5))
"""For a row with words where numbers belong; with neither label nor numbers; with numbers alone; with a label; and
with a label but no violations."""


def rule_for(row: Row) -> Rule[Row]:
    table = row.table
    if table.worded[row.at] and not row.numeric:
        return WORDS.first(row) or BARE.decide(row)
    if not table.labelled[row.at]:
        return (NUMBERS if row.numeric else BARE).decide(row)
    return LABELLED.first(row) or EMPTY.decide(row)


def _heads(row: Row) -> bool:
    return len(row.valued_texts) > 1 and max(map(len, row.valued_texts)) > 1


def _under_the_table(row: Row) -> bool:
    return row.beyond and (row.apart or not row.table.labelled[row.at])


@WORDS.give("end", FURTHER)
def headings_under_the_table(row: Row) -> bool:
    return _under_the_table(row) and _heads(row)


@WORDS.give("ignore", NOTE)
def words_under_the_table(row: Row) -> bool:
    return _under_the_table(row)


@WORDS.ask(
    "this header names other constraints than the first, or has them in another order. "
    "Make the headers the same, or read one table.",
    "table",
)
def other_header(row: Row) -> bool:
    return not row.last and any(row.table.header.headings[column] in row.valued_texts for column in row.table.core)


@WORDS.give("end", FURTHER)
def headings_of_another_table(row: Row) -> bool:
    keys = [vocabulary.key(text) for text in row.valued_texts if len(text) > 1]
    known = any(map(vocabulary.is_weights, row.valued_texts)) or not vocabulary.HEADINGS.isdisjoint(keys)
    return row.apart and row.at > row.table.header.start and (_heads(row) or known)


@WORDS.give("candidate", "it has a label")
def mistyped_candidate(row: Row) -> bool:
    return bool(row.table.labelled[row.at])


@BARE.ask(UNNAMED, "ignore")
def overt_form_without_parse(row: Row) -> bool:
    header = row.table.header
    return header.parse is not None and bool(row.table.grid.kinds[header.candidate, row.at]) and not row.last


@BARE.give("ignore", NOTE)
def note(row: Row) -> bool:
    comment = row.table.grid.text(row.at, row.table.header.input).startswith(("# ", "//", "% "))
    return row.last or not row.input or comment


@BARE.ask("{} has no candidate beside it. It may be an input, or a note.", "input", "ignore")
def input_or_note(row: Row) -> bool:
    table, under = row.table, row.at + 1
    return bool(table.labelled[under] and not table.inputs[under] and not table.headers[under])


@BARE.ask(UNNAMED, "candidate", "ignore")
def input_without_candidate(row: Row) -> bool:
    return row.shares_input


@BARE.give("ignore", NOTE)
def title(row: Row) -> bool:
    return True


@NUMBERS.give("weights", "it is labelled as weights")
def weights_among_tableaux(row: Row) -> bool:
    return not row.shares_input and any(map(vocabulary.is_weights, row.leading_texts))


@NUMBERS.give("weights", "numbers right under a header")
def numbers_under_a_header(row: Row) -> bool:
    return bool(row.table.headers[row.at - 1]) and not row.leading_texts


@NUMBERS.give("ignore", TOTALS)
def totals_without_candidate(row: Row) -> bool:
    return not row.shares_input and any(text.casefold().rstrip(":") in vocabulary.TOTALS for text in row.leading_texts)


@NUMBERS.give("ignore", TOTALS)
def sums_without_candidate(row: Row) -> bool:
    table = row.table
    # Between tableaux, a candidate whose label is missing could match a short run of sums by chance.
    apart = row.last or (table.inputs[row.at + 1] if row.input else not table.violated[row.at])
    return not row.shares_input and bool(apart) and row.is_sum


@NUMBERS.give("ignore", "numbers with no candidate")
def numbers_under_the_table(row: Row) -> bool:
    return row.beyond and not row.shares_input and (row.apart or bool(row.input))


@NUMBERS.ask(UNNAMED, "candidate", "weights", "ignore")
def numbers_at_the_foot(row: Row) -> bool:
    return row.beyond and not row.shares_input


@NUMBERS.give("end", FURTHER)
def weights_of_another_table(row: Row) -> bool:
    table, under = row.table, row.at + 1
    if row.last or not row.gap or row.leading_texts or table.spaced:
        return False
    return bool(not table.gap[under] and table.inputs[under] and (table.grid.kinds[table.core, row.at] == NUMBER).all())


@NUMBERS.ask(UNNAMED, "candidate", "ignore")
def numbers_without_candidate(row: Row) -> bool:
    return True


@LABELLED.give("weights", "one word fills its cells before the numbers")
def placeholder_weights(row: Row) -> bool:
    table = row.table
    if row.at != table.header.start or not row.input or row.shares_input or not table.violated[row.at]:
        return False
    cells = table.grid.codes[: (table.grid.kinds[:, row.at] >= NUMBER).argmax(), row.at]
    return len(cells) > 2 and len(set(cells.tolist())) == 1 and table.grid.values.kinds[cells[0]] == TEXT


@LABELLED.give("candidate", "the first row under the header")
def first_row(row: Row) -> bool:
    return row.at == row.table.header.start


def _labelled_as_weights(row: Row) -> bool:
    table = row.table
    return row.word in WEIGHT_LABELS and not row.input and not table.counted[row.at] and bool(table.violated[row.at])


@LABELLED.give("weights", "it is labelled as weights")
def weights_as_a_label(row: Row) -> bool:
    clear = row.last and (row.gap or row.inputs_on_every_row or " " in row.word)
    return _labelled_as_weights(row) and (bool(row.table.headers[row.at - 1]) or clear)


@LABELLED.give("ignore", TOTALS)
def totals_as_a_label(row: Row) -> bool:
    clear = not row.input and ("likelihood" in row.word or (row.last and (row.gap or row.inputs_on_every_row)))
    return row.word in vocabulary.TOTALS and row.numeric and (row.is_sum or clear)


@LABELLED.give("candidate", "it has a label and violations")
def violated(row: Row) -> bool:
    return bool(row.table.violated[row.at])


def _over_a_header(row: Row) -> bool:
    return not row.numeric and not row.input and bool(row.table.repeats[row.at + 1 : row.at + 2].any())


@EMPTY.give("ignore", NOTE)
def title_over_a_header(row: Row) -> bool:
    return _over_a_header(row) and (row.table.titled or row.parted or bool(_TITLE.match(row.label)))


@EMPTY.give("ignore", NOTE)
def title_over_an_input(row: Row) -> bool:
    return bool(row.table.titles[row.at])


@EMPTY.give("candidate", "the first row of its tableau")
def opens_a_tableau(row: Row) -> bool:
    table, over = row.table, row.at - 1
    if table.headers[over] or table.role(over) == "input" or (table.role(over) == "weights" and not row.last):
        return True
    return not table.labelled[over] and table.role(over) != "ignore"


def _new_input(row: Row) -> bool:
    return row.input not in (0, row.table.inputs[row.at - 1])


def _joined(row: Row) -> bool:
    """Whether the next row is a candidate of the same tableau."""
    table, under = row.table, row.at + 1
    return under < table.grid.height and bool(table.labelled[under]) and table.inputs[under] in (0, row.input)


@EMPTY.give("ignore", "a note, since it has no violations")
def two_cells_under_the_table(row: Row) -> bool:
    off = row.parted and not row.gaps_above
    alone = not _joined(row) and (not row.numeric or off)
    prose = off and not row.table.numeric[row.at : row.at + 2].any()
    return _new_input(row) and row.beyond and (alone or prose)


@EMPTY.give("candidate", "it has an input and a label")
def input_and_label(row: Row) -> bool:
    return _new_input(row) or (row.input != 0 and (bool(row.table.taken[row.at - 1]) or not row.last))


@EMPTY.give("ignore", "a note, since it has no violations")
def label_without_input(row: Row) -> bool:
    return row.input != 0 or (row.inputs_on_every_row and not row.numeric)


def _is_sentence(row: Row) -> bool:
    grid, column = row.table.grid, row.table.header.label
    if row.numeric or row.label.count(" ") < 2:
        return False
    return len(row.label) > 2 * max((len(grid.text(other, column)) for other in row.above), default=0)


@EMPTY.give("ignore", NOTE)
def sentence_apart(row: Row) -> bool:
    return row.parted and (_is_sentence(row) or (row.beyond and row.table.role(row.at - 1) == "ignore"))


@EMPTY.ask(CANDIDATE_OR_NOT, "candidate", "ignore")
def label_apart(row: Row) -> bool:
    followed = _joined(row) and row.table.violated[row.at + 1]
    return _is_sentence(row) or (row.parted and not followed and (row.beyond or not row.numeric))


@EMPTY.give("candidate", "it has a label")
def no_violations(row: Row) -> bool:
    return True
