"""Which rows are candidates, weights, totals or notes. Most rules have a case on either side."""

import re

import pytest

from tests.files.tables import (
    LABELS,
    OTSOFT,
    XX,
    YY,
    H,
    X,
    Y,
    aside,
    assert_plain,
    labels,
    question,
    read,
    refusal,
    remarks,
)

NOTE, TOTALS, FURTHER, LOOSE = "a title or note", "totals", "a further table", "numbers with no candidate"
PROSE = "these came from my notes"
SPACED = "x|a|3|1|;;|b|1||2;;y|c|5|2|1;;|d|2||3"


def with_remarks(table):
    """With a column of words between the frequencies and the constraints, which must change nothing."""
    rows = [row.split("|") for row in table.split(";")]
    for cells in (cells for cells in rows if len(cells) > 3):
        cells.insert(3, "Gloss" if cells[0] == "Input" else "so so" if cells[1] in tuple("abcd") else "")
    return ";".join(map("|".join, rows))


@pytest.mark.parametrize(
    ("table", "row"),
    [
        (f"{H};|||2|0.5;{X};{Y}", 2),
        (f"|||2|0.5;{H};{X};{Y}", 1),
        (f"{OTSOFT};|||2|0.5;{X};{Y}", 3),
        (f"|||2|0.5;{OTSOFT};{X};{Y}", 1),
        (f"Input|Output|N|2|0.5;|||Max|Dep;{X};{Y}", 1),
        (f"Weights|||2|0.5;My data;{H};{X};{Y}", 1),
        (f"|||9|9;{H};||w (fitted) →|2|0.5;{X};{Y}", 3),
        (f"{H};|weights||2|0.5;{X};{Y}", 2),
        (f"{H};{X};{H};|weights||2|0.5;{Y}", 5),
        (f"{H};{X};{H};|||2|0.5;{Y}", 5),
        (f"{H};|||2|0.5;{X};{H};|||2|0.5;{Y}", 2),
        (f"{H};{X};{Y};;|Weights:||2|0.5", 7),
        (f"{H};{XX};{YY};|weight||2|0.5", 6),
        (f"{H};{X};{Y};Weights|||2|0.5", 6),
        (f"{H};|||9|9;{X};{Y};||λ|2|0.5", 7),
    ],
)
def test_a_row_of_weights(table, row):
    assert_plain(data := read(table))
    (grammar,) = data.grammars
    assert (grammar.weights, grammar.problem, str(grammar.origin)) == ((2, 0.5), None, f"row {row} of a.txt")
    assert (data.source.layout.weights_row, data.source.row_weights) == (row - 1, {"Max": 2, "Dep": 0.5})


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (f"|||2|1;My data;{H};{X};{Y}", ["row 1: numbers that are not labelled as weights", f"row 2: {NOTE}"]),
        (f"{H};||sigma|2|1;{X};{Y}", ["row 2: numbers that are not labelled as weights"]),
        (f"My data;of 2019;{H};{X};{Y};See also;the notes", [f"rows 1 to 2: {NOTE}", f"rows 8 to 9: {NOTE}"]),
        (f"{H};{X};|Total|4|1|2;{Y};|Total|7|2|4", [f"row 4: {TOTALS}", f"row 7: {TOTALS}"]),
        (f"{H};{X};{Y};all|SUM:|11|3|6", [f"row 6: {TOTALS}"]),
        (f"{H};{X};{Y};|Total|11.005||", [f"row 6: {TOTALS}"]),
        (f"{H};{X};{Y};;|Mean|2.75|0.75|1.5", [f"row 7: {TOTALS}"]),
        (f"{H};{XX};{YY};|Mean|2.75|0.75|1.5", [f"row 6: {TOTALS}"]),
        (f"{H};{X};Average:|||9|9;{Y}", [f"row 4: {TOTALS}"]),
        (f"{H};{X};{Y};||11|3|6", [f"row 6: {TOTALS}"]),
        (f"{H};{X};||4||;{Y}", [f"row 4: {TOTALS}"]),
        (f"{H};{X};both||4|1|2;{Y}", [f"row 4: {TOTALS}"]),
        (f"{H};{X};{Y};;|||7|7", [f"row 7: {LOOSE}"]),
        (f"{H};{X};{Y};fit|||7|7", [f"row 6: {LOOSE}"]),
        (f"{H};{X};{Y};A note;|||7|7", [f"row 6: {NOTE}", f"row 7: {LOOSE}"]),
        (f"{H};{X};{Y};;|Name||First|Second;|p||1|2", [f"rows 7 to 8: {FURTHER}"]),
        (f"{H};{X};{Y};;|Name||First|Second;|p||q|r", [f"rows 7 to 8: {FURTHER}"]),
        (f"{H};{X};{Y};|||Low|Up;|||1|2", [f"rows 6 to 7: {FURTHER}"]),
        (f"{H};{X};{Y};;|Constraint|Weight;|Max||2", [f"rows 7 to 8: {FURTHER}"]),
        (f"{H};{X};{Y};;|Form|Prob;|a||2", [f"rows 7 to 8: {FURTHER}"]),
        (f"{H};{X};{Y};;|||7|8;x|a|3|1|", [f"rows 7 to 8: {FURTHER}"]),
        (f"{H};{X};{Y};;|see||below", [f"row 7: {NOTE}"]),
        (f"{H};{X};{Y};|||p|q", [f"row 6: {NOTE}"]),
        (f"{H};{X};{Y};|Total|7|2|4", [f"row 6: {TOTALS}"]),
        (f"{H};{X};|Total|4;{Y};;|Total|11", [f"row 4: {TOTALS}", f"row 8: {TOTALS}"]),
        (f"{H};{X};{Y};;N||11|3|6;|||7|7", [f"row 7: {TOTALS}", f"row 8: {LOOSE}"]),
        (f"{H};{X};{Y};|||A note;|Name||First|Second;|p||1|2", [f"row 6: {NOTE}", f"rows 7 to 8: {FURTHER}"]),
        (f"{H};{X};{Y};;|||Up|p", [f"row 7: {FURTHER}"]),
        (f"{H};{X};{Y};|||Max", [f"row 6: {NOTE}"]),
        (f"{H};{X};{Y};;|||Dep|Max", [f"row 7: {FURTHER}"]),
        (f"{H};{X};|||checked;{Y}", [f"row 4: {NOTE}"]),
        (f"{H};{X};Second part;{Y}", [f"row 4: {NOTE}"]),
        (f"{H};{X};;Second part;{Y}", [f"row 5: {NOTE}"]),
        (f"{H};x|a|3|1|;# doubtful;|b|1||2;{Y}", [f"row 3: {NOTE}"]),
        (f"{H};{X};{Y};;|{PROSE}", [f"row 7: {NOTE}"]),
        (f"{H};{X};;|{PROSE};{Y}", [f"row 5: {NOTE}"]),
        (f"{H};{X};{Y};Sources;|mine", [f"rows 6 to 7: {NOTE}"]),
        (f"{H};{X};/** odd|e|1|1|1;{Y}", ["row 4: an OT-Help comment"]),
        (f"{H};{X};{Y};[End of Tableaux];z|e|1|1|1", ["rows 6 to 7: OT-Help's options"]),
    ],
)
def test_rows_that_are_set_aside(table, said):
    assert_plain(data := read(table))
    assert (aside(data), data.grammars) == (said, ())
    assert_plain(read(f"Title;{with_remarks(table)}"))


@pytest.mark.parametrize(
    ("table", "row", "label"),
    [
        (f"{H};{X};{Y};Source|me", 6, "me"),
        (f"{H};{X};{Y};;Tokens|all|40", 7, "all"),
        (f"{H};{X};{Y};;Source|me;|and you", 7, "me"),
        (f"{H};{XX};{YY};|checked", 6, "checked"),
    ],
)
def test_a_row_that_could_be_a_candidate_is_set_aside_with_a_note(table, row, label):
    assert_plain(data := read(table))
    assert re.match(rf"Set aside: rows? {row}\b", data.notes[-1])
    assert label in read(table, row=[f"{row}-=candidate"], repeated_inputs="separate").candidates


@pytest.mark.parametrize(
    "row", ["|all|11|3|6", "|合計|11||", "|e||3|6", "Summe|alle|11|3|6", "|O||13|13", "|all|11|3|6;A note"]
)
def test_a_row_of_sums_is_no_candidate_whatever_its_label(row):
    assert_plain(data := read(f"{H};{X};{Y};{row}"))
    assert aside(data)[0] == "row 6: totals: it is the sum of the rows above"


def test_a_log_likelihood_above_a_further_table():
    assert_plain(read(f"{H};{X};{Y};|Log likelihood|-7.2;;|Name||First|Second;|p||1|2"))


def test_a_further_table_with_numbers_gets_a_note():
    assert remarks(read(f"{H};{X};{Y};;|Name||First|Second;|p||1|2"))[0].startswith("The tableaux end at row 5.")
    assert not remarks(read(f"{H};{X};{Y};;|Name||First|Second"))


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (f"{H};{X};|weight||1|1;{Y}", "x:a,b,weight y:c,d"),
        (f"{H};{X};;|weight||1|1;{Y}", "x:a,b,weight y:c,d"),
        (f"{H};{X};{Y};|weight|4|1|1", f"{LABELS},weight"),
        (f"{H};{X};{Y};|weight", f"{LABELS},weight"),
        (f"{H};{X};{Y};z|weight||1|1", f"{LABELS} z:weight"),
        (f"{H};{X};|sum|4|1|1;{Y}", "x:a,b,sum y:c,d"),
        (f"{H};{X};|sum|1||2;{Y}", "x:a,b,sum y:c,d"),
        (f"{H};{X};;|sum|4|1|1;{Y}", "x:a,b,sum y:c,d"),
        (f"{H};{X};{Y};;z|mean|1|1|1", f"{LABELS} z:mean"),
        (f"{H};{X};{Y};|mean", f"{LABELS},mean"),
        (f"{H};{X};{Y};z|e|1|1|1;|f|8|3|5", f"{LABELS} z:e,f"),
        (f"{H};{X};{Y};|prior|1|9|9{';|e|1|1|1' * 10}", f"{LABELS},prior{',e' * 10}"),
        (f"{H};x|a|3|1|;;|b||1|1;y|c|5|2|1;|d|2||3", LABELS),
        (f"{H};x|a|3|1|;;|b|1||2;;|e|1|1|;y|c|5|2|1;;|d", "x:a,b,e y:c,d"),
        (f"{H};{X};{H};|e;{Y}", "x:a,b,e y:c,d"),
        (f"{H};x;|a;|b|1||2;y;|c|5|2|1;|d|2||3;z;|e", f"{LABELS} z:e"),
        (f"{H};{XX};A note;y|c;y|d|2||3", LABELS),
        (f"{H};{XX};A note;x|e;{YY}", "x:a,b,e y:c,d"),
        (f"{H};{X};;Part two;{Y};;Part three;z|e|1|1|1", f"{LABELS} z:e"),
        (f"{H}|H;x|a|3|1||0.5;|b|1||2|;;More;y|c|5|2|1|0.5;|d|2||3|0.5", LABELS),
        (f"{H};x|a|3|1|;|b|1|1|;;More;y|c|5||1;|d|2||3", LABELS),
        (f"{H};x|total|3|1|", "x:total"),
        (f"{H};{X};{Y};|e|11|3|5", f"{LABELS},e"),
        (f"{H};x|a;|b|1||2;{Y}", LABELS),
        (f"{H};{X};y|c;|d|2||3", LABELS),
        (f"{H};{X};;y|c;|d|2||3", LABELS),
        (f"{H};{X};y|c|5|2|1;|d", LABELS),
        (f"{H};{XX};y|c|5|2|1;y|d", LABELS),
        (f"{H};{XX};y|c|5|2|1;;y|d", LABELS),
        (f"{H};{X};{Y};z|e|4", f"{LABELS} z:e"),
        (f"{H};{X};{Y};z|e;|f", f"{LABELS} z:e,f"),
        (f"{H};{X};{Y};;z|e;|f|4", f"{LABELS} z:e,f"),
        (f"{H};{X};;{Y};;z|e;|f", f"{LABELS} z:e,f"),
        (f"{H};{X};;{Y};;z|e|4", f"{LABELS} z:e"),
        (f"{H};{X};z|e;{Y}", "x:a,b z:e y:c,d"),
        (f"{H};{X};{Y};{H};z|e", f"{LABELS} z:e"),
        (f"{H};x|a|3|1|;;|e;|b|1||2;{Y}", "x:a,e,b y:c,d"),
        (f"{H};{X};;|e|4;{Y}", "x:a,b,e y:c,d"),
        (f"{H};{SPACED};;|e", f"{LABELS},e"),
        (f"{H};{X};{Y};|a long form|4", f"{LABELS},a long form"),
        (f"{H};{X};{Y};|two words", f"{LABELS},two words"),
        (f"{H};x|abc|3|1|;|b|1||2;|a b cd", "x:abc,b,a b cd"),
        (f"{H};x|prior|3|1|;|b|1||2;y|c|5|2|1;|prior|2||3", "x:prior,b y:c,prior"),
        (f"{H};{X};y|prior|5|2|1;|d|2||3", "x:a,b y:prior,d"),
        (f"{H};{X};{Y};;|e|1|1|1", f"{LABELS},e"),
        (f"{H};{X};{Y};|e||1|1", f"{LABELS},e"),
        (f"{H};{X};{Y};;|e||1|1;|f|1|1|1", f"{LABELS},e,f"),
        (f"{H};x|a|3|1|;|b|||2;{Y};;|e||1|1", f"{LABELS},e"),
        (f"{H};{SPACED};;|e||1|1", f"{LABELS},e"),
        (f"{H};{X};{Y};{H};|e||1|1", f"{LABELS},e"),
        (f"{H};{X};Again;{X}", "x:a,b x:a,b"),
        (f"{H};{X};{X};;The end", "x:a,b x:a,b"),
        (f"{H};x;|a|3|1|;|b|1||2;y;|c|5|2|1;|d|2||3", LABELS),
        (f"{H};x;|a|3|1|;|b|1||2;y;|c;|d|2||3;A note", LABELS),
        (f"{H};x;|a|3|1|;|b|1||2;A note;{Y}", LABELS),
    ],
)
def test_rows_that_are_candidates(table, expected):
    data = read(table)
    assert (labels(data), data.grammars) == (expected, ())
    assert labels(read(f"Title;{with_remarks(table)}")) == expected


NO_LABEL, MAYBE = "this row has no candidate.", "may be a candidate, or a note or total under the tableau."


@pytest.mark.parametrize(
    ("table", "said", "answers"),
    [
        (f"{H};{X};{Y};|Mean|2.5|0.75|1.5", f'cell B6: "Mean" {MAYBE}', "6=candidate 6=ignore"),
        (f"{H};{X};{Y};|Total|11.02||", f'cell B6: "Total" {MAYBE}', "6=candidate 6=ignore"),
        (f"{H};{X};|e|4|1|1;|f|8|2|3", f'cell B5: "f" {MAYBE}', "5=candidate 5=ignore"),
        (f"{H};{X};{Y};;|mine", f'cell B7: "mine" {MAYBE}', "7=candidate 7=ignore"),
        (f"{H};{X};{Y};;|tokens|40", f'cell B7: "tokens" {MAYBE}', "7=candidate 7=ignore"),
        (f"{H};{X};;|mine;{Y}", f'cell B5: "mine" {MAYBE}', "5=candidate 5=ignore"),
        (f"{H};{X};{Y};|{PROSE}", f'cell B6: "{PROSE}" {MAYBE}', "6=candidate 6=ignore"),
        (f"{H};x|abc|3|1|;|b|1||2;|a b cde", f'cell B4: "a b cde" {MAYBE}', "4=candidate 4=ignore"),
        (f"{H};{X};{Y};||9|9|9", f"cell B6: {NO_LABEL}", "6=candidate 6=weights 6=ignore"),
        (f"{H};{X};||9|9|9;{Y}", f"cell B4: {NO_LABEL}", "4=candidate 4=ignore"),
        (f"{H};{X};||4|1|2;{Y}", f"cell B4: {NO_LABEL}", "4=candidate 4=ignore"),
        (f"{H};{X};y||4|1|2;|d|2||3", f"cell B4: {NO_LABEL}", "4=candidate 4=ignore"),
        (f"{H};{XX};x||4|1|2;{YY}", f"cell B4: {NO_LABEL}", "4=candidate 4=ignore"),
        (f"{H};{XX};y||4|1|2;{YY}", f"cell B4: {NO_LABEL}", "4=candidate 4=ignore"),
        (f"{H};{XX};{YY};y||9|9|9", f"cell B6: {NO_LABEL}", "6=candidate 6=ignore"),
        (f"{H};{XX};x;{YY}", f"cell B4: {NO_LABEL}", "4=candidate 4=ignore"),
        (f"{H};{XX};y;{YY}", f"cell B4: {NO_LABEL}", "4=candidate 4=ignore"),
        (f"{H};{X};;|||7|;{Y}", f"cell B5: {NO_LABEL}", "5=candidate 5=ignore"),
        (f"{H};{X};;|||7|8;;{Y}", f"cell B5: {NO_LABEL}", "5=candidate 5=ignore"),
        (f"{H};{X};;|||7|8;|e|1|1|1", f"cell B5: {NO_LABEL}", "5=candidate 5=ignore"),
        (f"{H};x||9|9|9;{XX}", f"cell B2: {NO_LABEL}", "2=weights 2=ignore"),
        (f"{H};{X};y;|c|5|2|1", 'cell A4: "y" has no candidate beside it.', "4=input 4=ignore"),
        (f"{H};{X};|||Dep|Max;{Y}", "line 4: this header names other constraints", "4-=ignore 1-3=ignore"),
        (
            f"{H};{X};;Again;{X}",
            "line 5: under this note, some of the inputs above come again.",
            "5=ignore 5-=ignore 2-5=ignore",
        ),
        (f"{H};{X};;Again|||new;{X}", "line 5: under this note", "5=ignore 5-=ignore 2-5=ignore"),
        (
            f"{H}|H;x|a|3|1||0.5;;More;{Y}",
            "line 4: under this note, the table has other",
            "4=ignore 4-=ignore 2-4=ignore",
        ),
        (
            f"{H}|H;{X};;More;y|c|5|2|1|0.5",
            "line 5: under this note, the table has other",
            "5=ignore 5-=ignore 2-5=ignore",
        ),
        (f"{H};{X};{Y};|Sigma:|1|9|9;|e|1|1|1", 'cell B6: the rows from "Sigma:" down', "6-7=ignore 6-7=candidate"),
        (
            f"{H};{XX};{YY};;|fit|1|9|9;|sum of it|1|9|9",
            'cell B7: the rows from "fit" down',
            "7-8=ignore 7-8=candidate",
        ),
        (f"{H};{X};{Y};|prior|1|9|9{';|e|1|1|1' * 9}", 'cell B6: the rows from "prior"', "6-15=ignore 6-15=candidate"),
        (f"{H};{X};|e|1|1|1;{Y};;|mine", f'cell B8: "mine" {MAYBE}', "8=candidate 8=ignore"),
        (f"{H};{X};;Part;{Y};;Again;{Y}", "line 9: under this note, some of", "5,9=ignore 9-=ignore 2-9=ignore"),
        (f"Title;{H};{X};{Y};|Total||0|0", f'cell B7: "Total" {MAYBE}', "7=candidate 7=ignore"),
        (f"{H};x|a|3|1|;|Total|3|1|", f'cell B3: "Total" {MAYBE}', "3=candidate 3=ignore"),
        (f"{H};{X};;see||7|7|8;{Y}", f"cell B5: {NO_LABEL}", "5=candidate 5=ignore"),
        (f"{H};{X};|||7|8;{Y}", f"cell B4: {NO_LABEL}", "4=candidate 4=ignore"),
        (f"{H};x|a|3|1|;{YY};;|fit|1|9|9", 'cell B6: the rows from "fit" down', "6=ignore 6=candidate"),
        (f"{H};{XX};;|fit|1|9|9", 'cell B5: the rows from "fit" down', "5=ignore 5=candidate"),
        (f"{H};{X};|e|1|1|1;y;|c|5|2|1", 'cell A5: "y" has no candidate beside it.', "5=input 5=ignore"),
        (f"{H};{X};{Y};|μ|1|0|0;|σ²|1|9|9", 'cell B6: the rows from "μ" down', "6-7=ignore 6-7=candidate"),
        (f"{H};{X};{Y};;|fit||9|9", 'cell B7: "fit" has no frequency', "7=candidate 7=weights 7=ignore"),
        (f"{H};{X};y|c|5|2|1;|prior|1|9|9", 'cell B5: the rows from "prior" down', "5=ignore 5=candidate"),
    ],
)
def test_rows_that_are_asked_about_and_each_answer_is_taken(table, said, answers):
    message, offered = question(table)
    assert (message[: len(said)], offered) == (said, answers)
    lower = re.sub(r"\d+(?=[-=,])", lambda row: str(int(row[0]) + (row[0] != "1")), answers)
    assert question(f"Title;{with_remarks(table)}")[1] == lower
    for answer in answers.split():
        assert f'row="{answer}" if ' in message
        data = read(table, row=[answer], repeated_inputs="pool")
        rows, role = answer.split("=")
        row = int(re.split("[-,]", rows)[0]) - 1
        assert (row in data.source.layout.candidate_rows) == (role == "candidate")
        assert (data.source.layout.weights_row == row) == (role == "weights")


def test_a_question_keeps_the_earlier_answers():
    message, _ = question(f"{H};{X};{Y};;|mine", row=["3=ignore"])
    assert message.endswith(
        'Give row="7=candidate" if row 7 is a candidate, or row="7=ignore" if row 7 is not part of the tableaux.'
    )


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (H, "line 1: there are no candidates under this header."),
        (f"{H};|a|3|1|;{Y}", "cell A2: the first candidate has no input."),
        (f"{H};{X};y|c||x|;|d|2||3", 'cell D4: "x" is not a number of violations.'),
        (f"{H};{X};;y|c||p|q;|d|2||3", 'cell D5: "p" is not a number of violations.'),
        (f"{H};{X};y|c||one|two;|d|2||3", 'cell D4: "one" is not a number of violations.'),
        (f"{H};{X};y|c|5|2|1;|d||x|", 'cell D5: "x" is not a number of violations.'),
        (f"{H};x|a|0|1|;|b|-1|1|;|c|-2|1|", "cell C3: a frequency can't be negative, as -1 is."),
        (f"{H};|a|3|1|;|b|1||2;{Y}", "cell A2: the first candidate has no input."),
        (f"{H};Total||3|1|", "line 1: there are no candidates under this header."),
        (f"{H};{X};y|c|5|2|1;|d||see|below", 'cell D5: "see" is not a number of violations.'),
        (f"{H};{X};;y|c||H|;|d|2||3", 'cell D5: "H" is not a number of violations.'),
        (f"{H};{X};;y|c||one|;|d|2||3", 'cell D5: "one" is not a number of violations.'),
        (f"{H};{X};y|#REF!|5|2|1", "cell B4: this cell holds the error #REF!."),
        (f"{H};{X};#N/A|c|5|2|1", "cell A4: this cell holds the error #N/A."),
        (f"{H};{X};y|c|-0.5|2|1", "cell C4: a frequency can't be negative, as -0.5 is."),
    ],
)
def test_rows_that_are_refused(table, said):
    assert refusal(table).startswith(said)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (["3=ignore"], "x:a y:c,d"),
        (["3-4=IGNORE"], "x:a,d"),
        (["4-=ignore"], "x:a,b"),
        (["3- = ignore", "4=candidate"], "x:a y:c"),
        (["5=weights"], "x:a,b y:c"),
    ],
)
def test_the_users_roles(settings, expected):
    assert labels(read(f"{H};{X};{Y}", row=settings)) == expected


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("3", 'takes ROW=ROLE, not "3"'),
        ("3=title", "The roles are weights, input, candidate, ignore"),
        ("x=ignore", "a range"),
    ],
)
def test_a_bad_role(setting, said):
    assert said in refusal(f"{H};{X}", row=[setting])


def test_ignored_rows_are_listed_and_remembered_by_their_first_text():
    source = read(f"{H};{X};{Y};z|{'e' * 9}|1|1|1", row=["3-4=ignore", "6=ignore", "9=ignore"]).source
    assert source.set_aside == ('rows 3 to 4 ("b"): ignored, as asked', 'row 6 ("z"): ignored, as asked')
    assert source.choices["row"] == {"3-4=ignore": ["b", "y"], "6=ignore": ["z"], "9=ignore": [""]}


@pytest.mark.parametrize(("length", "shown"), [(40, "t" * 40), (41, "t" * 40 + "…")])
def test_a_long_title_is_cut_short(length, shown):
    assert read(f"{'t' * length};{H};{X}").source.set_aside == (f'row 1 ("{shown}"): {NOTE}',)


@pytest.mark.parametrize(
    ("row", "said", "kept"),
    [
        ("w|||2||", "cell E2: there is no weight for Dep, Id. Add one", {"Max": 2}),
        ("w|||2|two|1", 'cell E2: "two" is not a weight. Type a weight for Dep, even', {"Max": 2, "Id": 1}),
        ("|||#REF!|#REF!|#REF!", "cell D2: this cell holds the error #REF!", {}),
        (
            "w|||2|1|1;w|||2|1|1;w|||2|1|3",
            'rows 2 and 4 hold different weights. Give row="2=weights" or row="4=w',
            None,
        ),
    ],
)
def test_faulty_weights_do_not_stop_the_reading(row, said, kept):
    (grammar,) = read(f"{H}|Id;{row};{X}").grammars
    assert said in grammar.problem
    assert kept is None or dict(zip(grammar.names, grammar.weights, strict=True)) == kept


@pytest.mark.parametrize(
    ("row", "options", "doubted"),
    [
        ("|||1|2|3|4", {}, True),
        ("w|||1|2|3|4", {}, False),
        ("|||1|2|3|4", {"row": "2=weights"}, False),
        ("|||1|2|3|5", {}, False),
        ("|||1|2|3", {}, False),
    ],
)
def test_weights_that_may_just_number_the_constraints(row, options, doubted):
    (grammar,) = read(f"{H}|Id{'|Ons' if row.count('|') == 6 else ''};{row};{X}", **options).grammars
    assert ("line 2: these may be weights, or just number" in (grammar.problem or "")) == doubted


@pytest.mark.parametrize(
    ("weights", "marks", "options", "expected", "notes"),
    [
        ("2|0", "1|", {}, (2, 1), (0, 0)),
        ("-0.5|0", "1|", {}, (0.5, 1), (1, 0)),
        ("2|0", "-0.5|", {}, (2, 0.5), (0, 1)),
        ("-2|0.5", "1|", {}, (-2, 1), (0, 0)),
        ("0|0", "0|0", {}, (0, 0), (0, 0)),
        ("2|0", "1|", {"weight_signs": "negative", "violation_signs": "negative"}, (-2, -1), (1, 1)),
        ("-2|0", "-1|", {"weight_signs": "negative"}, (2, 1), (1, 1)),
        ("-2|0", "-1|", {"weight_signs": "as-written"}, (-2, 1), (0, 1)),
        ("-2|0", "-1|", {"violation_signs": "as-written"}, (2, -1), (1, 0)),
    ],
)
def test_signs_and_their_record(weights, marks, options, expected, notes):
    data = read(f"{H};|||{weights};x|a|1|{marks};|b|1||", **options)
    assert (data.grammars[0].weights[0], data.violations[0, 0]) == expected
    assert (len(data.grammars[0].notes), len(remarks(data))) == notes
    recorded = [data.source.layout.signs[f"{what}_signs"].verdict.role for what in ("weight", "violation")]
    assert recorded == ["negative" if negated else "as-written" for negated in notes]


def test_weights_and_violations_that_are_all_negative():
    message, answers = question(f"{H};|||-2|0;x|a|1|-1|;|b|1||")
    assert message.startswith("line 2: the weights and the violations are all negative")
    assert answers == "negative negative as-written as-written negative as-written"


def inputs(text):
    return ";".join([H, *(f"{pair.replace(':', '|')}|{k}|1|" for k, pair in enumerate(text.split()))])


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        ("x:a x:b x:c x:a x:b x:c y:a y:b", "x:a,b,c x:a,b,c y:a,b", "a separate tableau each time: x."),
        ("y:a y:b x:a x:b x:a x:b x:a x:b", "y:a,b x:a,b x:a,b x:a,b", "a separate tableau each time: x."),
        ("x:a x:a x:b x:a x:a x:b", "x:a,a,b x:a,a,b", "the same candidate twice, and both are kept: x, x."),
        ("y:a y:b x:a x:a x:a x:a", "y:a,b x:a,a,a,a", "the same candidate twice, and both are kept: x."),
        ("x:a x:b x:a x:b x:a", "x:a,b,a,b,a", "the same candidate twice"),
        ("x:a x:b x:a x:c", "x:a,b,a,c", "the same candidate twice"),
        ("x:a y:b", "x:a y:b", "Every tableau has just one candidate."),
        ("X:a x:b", "X:a x:b", "Every tableau has just one candidate."),
        ("x:a", "x:a", None),
        ("x:b x:a y:a y:b", "x:b,a y:a,b", None),
        ("X:a y:a y:b x:a x:b", "X:a y:a,b x:a,b", None),
        ("p:a q:a X:a x:a x:b", "p:a q:a X:a x:a,b", None),
        ("x:a NA:b NA:c y:a NA:b", "x:a,b,c y:a,b", "The input NA is read as the same as the one above it."),
        ("x:a -:b y:a", "x:a -:b y:a", "Every tableau has just one"),
        ("x:a x:b -:a y:a -:a", "x:a,b -:a y:a -:a", "a separate tableau each time: -."),
        ("x:a NA:b NA:c y:a", "x:a NA:b,c y:a", None),
        ("-:a x:a -:a y:a -:a", "-:a x:a -:a y:a -:a", "a separate tableau each time: -."),
        ("x:a :b -:a y:a -:a", "x:a,b -:a y:a -:a", "a separate tableau each time: -."),
    ],
)
def test_grouping(text, expected, note):
    data = read(inputs(text))
    assert labels(data) == expected
    assert note in " ".join(remarks(data)) if note else not remarks(data)


@pytest.mark.parametrize(
    ("text", "said", "answers"),
    [
        ("p:a X:a x:a x:b", 'line 3: the input "X" has just one candidate, and is nearly the same as "x"', "separate"),
        ("x:a x:b x.:c", 'line 4: the input "x." has just one candidate, and is nearly the same as "x"', "separate"),
        ("p:a p:b x:a x:b y:c y:d x:c x:d", 'line 8: the input "x" was already in row 4, with other', "separate pool"),
    ],
)
def test_doubtful_grouping(text, said, answers):
    message, offered = question(inputs(text))
    assert (message[: len(said)], offered) == (said, answers)
    assert read(inputs(text), repeated_inputs="separate").source.options.repeated_inputs == "separate"


def test_pooling_moves_each_row_with_its_numbers():
    data = read(f"{H};x|a|3|1|;y|c|5|2|1;x|b|1||2;y|d|2||3", repeated_inputs="pool")
    assert_plain(data)
    assert data.source.layout.candidate_rows.tolist() == [1, 3, 2, 4]
    assert remarks(data) == ("Blocks with the same input are pooled as one tableau: x, y.",)


HIDDEN = "Input|Output|Hidden|Freq|Max|Dep"
STAIRS = "UR|SR|p|HR|Max|Dep"


@pytest.mark.parametrize(
    "table",
    [
        f"{HIDDEN};x|A|a|3|1|;x|A|b|3||2;y|A|c|5|2|1;y|B|d|2||3",
        f"{HIDDEN};x|A|a||1|;||b|3||2;y|A|c|5|2|1;|B|d|2||3",
        f"{HIDDEN};x|A|a|3|1|;y|A|c|5|2|1;x|A|b|||2;y|B|d|2||3",
        "Input|Candidate|Overt|Freq|Max|Dep;x|a|A|3|1|;|b|A|||2;y|c|A|5|2|1;|d|B|2||3",
        f"{STAIRS};x;|A|3;|||a|1|;|||b||2;y;|A|5;|||c|2|1;|B|2;|||d||3",
        f"{STAIRS};x|A|3;|||a|1|;|||b||2;y|A|5;|||c|2|1;|B|2;|||d||3;|The end",
        rf"{H};x|A \-> a|3|1|;|A \-> b|||2;y|A \-> c|5|2|1;|B \-> d|2||3",
    ],
)
def test_hidden_structure(table):
    data = read(table, repeated_inputs="pool")
    assert (labels(data), data.overt, data.frequencies.tolist()) == (LABELS, ("A", "A", "A", "B"), [3, 0, 5, 2])
    assert data.violations.tolist() == [[1, 0], [0, 2], [2, 1], [0, 3]]
    assert "hidden structure" in data.source.description


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (f"{HIDDEN};x|A|a|3|1|;x|A|b|0.5||2", 'cell D3: the parses of "A" have different frequencies'),
        (f"{HIDDEN};x|A|a|3|1|;|B|b|1||2;y||c|5|2|1", "cell B4: this parse has no overt form."),
        (f"{HIDDEN};w|A|e|1|1|;x||a|3|1|;||b|1||2;y|A|c|5|2|1", "cell B3: this parse"),
        (f"{HIDDEN};x|A|a|3|1|;x|A|b|1||2;x|B|c|1|1|1;x|B|d|2|2|2", 'cell D3: the parses of "A" have'),
        (f"{STAIRS};x;|A|3;|||a|1|;|B|1;|C|1;|||b||2;|D|1", "cell B5: this overt form has no parse."),
        (f"{STAIRS};x;|A|3;|||a|1|;|B|1;|C|1;|||b||2", "cell B5: this overt form has no parse."),
    ],
)
def test_faulty_hidden_structure(table, said):
    assert refusal(table).startswith(said)


def test_an_overt_form_with_no_parse_beside_it():
    assert question(f"{HIDDEN};x|A|a|3|1|;|B;|C|c|1||2")[1] == "3=ignore"


def test_one_parse_under_two_overt_forms_is_no_duplicate():
    assert not remarks(read(f"{HIDDEN};x|A|a|3|1|;|B|a|1||2;|A|b|3|1|1"))


def test_each_pair_of_overt_form_and_parse_is_a_candidate_of_its_own():
    rows = [f"x|O{form}|p{parse}|{form}|1|" for form in range(4) for parse in range(4)]
    data = read(";".join([HIDDEN, *rows, *(row.replace("x", "y") for row in rows)]))
    assert (data.batch.sizes.tolist(), remarks(data)) == ([16, 16], ())
    assert data.frequencies.tolist() == [0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0] * 2


def test_a_subtotal_may_sum_200_rows():
    rows = [f"{'' if k else 'x'}|c{k}|1|1|" for k in range(201)]
    assert len(read(";".join([H, *rows[:200], "|Total|200|200|", Y])).candidates) == 202
    assert question(";".join([H, *rows, "|Total|201|201|", Y]))[1] == "203=candidate 203=ignore"
    assert len(read(";".join([H, *rows, "|Total|201|201|"])).candidates) == 201


@pytest.mark.parametrize(
    ("tableaux", "lone", "asked"), [(49, 2, True), (49, 3, False), (50, 3, True), (99, 4, False), (100, 4, True)]
)
def test_a_lone_candidate_is_doubted_only_where_such_are_rare(tableaux, lone, asked):
    pairs = [f"i{t}:a i{t}:b" for t in range(tableaux - lone)]
    table = inputs(" ".join(["I0:a", *pairs, *(f"lone{k}:a" for k in range(lone - 1))]))
    assert "nearly the same" in question(table)[0] if asked else len(read(table)) == tableaux


def test_notes_name_three_inputs():
    data = read(inputs(" ".join(f"{input}:a :a" for input in "pqrspqrs")))
    assert [note.partition(": ")[2] for note in remarks(data)] == ["p, q, r and 1 more.", "p, q, r and 5 more."]


def test_pooled_rows_are_checked_in_their_new_order():
    data = read(inputs("y:a x:b y:c z:a x:b"), repeated_inputs="pool")
    assert (labels(data), remarks(data)[1]) == (
        "y:a,c x:b,b z:a",
        "Some tableaux have the same candidate twice, and both are kept: x.",
    )


def test_inputs_with_one_accent_typed_in_two_ways():
    assert labels(read(inputs("y:a y:b e\u0301:a \u00e9:b z:a z:b"))) == "y:a,b e\u0301:a,b z:a,b"


def test_a_candidate_with_no_violations_under_repeated_weights():
    assert labels(read(f"{H};{X};{H};|weights||2|1;|e;{Y}")) == "x:a,b,e y:c,d"


def test_a_caption_in_the_margin():
    upper, lower = f"|{H};|x|a|3|1|;||b|1||2", "|x|a|3|1|;||b|1||2"
    assert question(f"{upper};;Again;{lower}")[1] == "5=ignore 5-=ignore 2-5=ignore"
    for between in ("Again", ";||||||Again"):
        assert labels(read(f"{upper};{between};{lower}")) == "x:a,b x:a,b"


@pytest.mark.parametrize("heading", ["Gloss", "", "Mine"])
def test_constraints_go_on_past_a_column_of_remarks(heading):
    """The last row is surely a candidate only if Dep is surely a constraint."""
    table = f"Input|Output|Freq|Max|{heading}|Dep;x|a|3|1|so so so|;|b|1||so so so|2;;|e|1||so so so|1"
    assert labels(read(table, column=["E=ignore"])) == "x:a,b,e"
