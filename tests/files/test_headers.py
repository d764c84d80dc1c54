"""Where the header is, and which columns hold the labels."""

import pytest

from tests.files.tables import LABELS, MARKS, OTSOFT, XX, YY, H, X, Y, assert_plain, labels, question, read, refusal

BODY = f"{X};{Y}"


def shifted(rows, *cells):
    """With a cell put before each row."""
    return ";".join(f"{cell}|{row}" for cell, row in zip(cells, rows.split(";"), strict=True))


def lowered(table, down):
    """Under lines of title, and one to three columns to the right."""
    margin = "|" * (1 + down % 3)
    return f"{margin}Title;" * down + ";".join(margin + row for row in table.split(";"))


def variants(table):
    return [read(table), *(read(lowered(table, down)) for down in (1, 2, 3, 62))]


@pytest.mark.parametrize(
    ("table", "header", "columns"),
    [
        (f"|||Max|Dep;{BODY}", (0,), (0, 1)),
        (f"Word|Form|Freq|Max|Dep;{BODY}", (0,), (0, 1)),
        (f"Word|Output|Freq|Max|Dep;{BODY}", (0,), (0, 1)),
        (f"|SR||Max|Dep;{BODY}", (0,), (0, 1)),
        (f"|||Max|Dep;Input|Output|Freq;{BODY}", (0,), (0, 1)),
        (f"Input|Output|Freq;|||Max|Dep;{BODY}", (1,), (0, 1)),
        (f"{H};{H};{BODY}", (0, 1), (0, 1)),
        (f"Word|Form|Freq|Max|Dep;Word|Form|Freq|Max|Dep;{BODY}", (0, 1), (0, 1)),
        (f"|||Faithfulness;{H};{BODY}", (1,), (0, 1)),
        (f"|||Faithfulness;|||Max|Dep;{BODY}", (1,), (0, 1)),
        (f"|||Max|Dep;||||||Sum;{BODY}", (0,), (0, 1)),
        (f"Study|Codas;Year|2019;;{H};{BODY}", (3,), (0, 1)),
        (f"Constraint|Weight;Max|2;Dep|1;;{H};{BODY}", (4,), (0, 1)),
        (f"Name|Kind|Weight;Max|faith|2;Dep|faith|1;;|||Max|Dep;{BODY}", (4,), (0, 1)),
        (f"|||Faithfulness;{OTSOFT};{BODY}", (1, 2), (0, 1)),
        (f"{OTSOFT};{X};{OTSOFT};{Y}", (0, 1, 4, 5), (0, 1)),
        ("Title;" * 199 + f"|||Max|Dep;{BODY}", (199,), (0, 1)),
        (f"||||Max|Dep;{shifted(BODY, 1, 2, 3, 4)}", (0,), (1, 2)),
        (f"||||Max|Dep;{shifted(BODY, '', 'odd', '', '')}", (0,), (1, 2)),
        (f"Gloss|Word|Form|Freq|Max|Dep;{shifted(BODY, 'one', '', 'two', '')}", (0,), (1, 2)),
        (f"Gloss|{H};{shifted(BODY, 'one', '', 'two', '')}", (0,), (1, 2)),
        (f"Item|Trial|Subject|{H};{shifted(BODY, *['1|1|1'] * 4)}", (0,), (3, 4)),
        (f"{H}|H|Candidate|P;{';'.join(f'{row}|0.5|e|0.5' for row in BODY.split(';'))}", (0,), (0, 1)),
        (f"Word|Form|Freq|Max|Dep|H|Output|P;{';'.join(f'{row}|0.5|e|0.5' for row in BODY.split(';'))}", (0,), (0, 1)),
        (f"{H}|Input;{';'.join(f'{row}|none' for row in BODY.split(';'))}", (0,), (0, 1)),
        ("Output|Input|Freq|Max|Dep;a|x|3|1|;b|x|1||2;c|y|5|2|1;d|y|2||3", (0,), (1, 0)),
        ("Word|Form|Gloss|Freq|Max|Dep;x|a|one|3|1|;|b|one|1||2;y|c|two|5|2|1;|d|two|2||3", (0,), (0, 1)),
    ],
    ids=lambda value: str(value)[-70:],
)
def test_headers(table, header, columns):
    assert_plain(data := read(table))
    layout = data.source.layout
    assert (layout.header_rows, (layout.input_column, layout.candidate_column)) == (header, columns)
    for down in (1, 2, 3, 61, 124) if header[0] < 9 else ():
        assert_plain(data := read(lowered(table, down)))
        layout = data.source.layout
        assert (layout.header_rows[0] - down, layout.candidate_column - 1 - down % 3) == (header[0], columns[1])


@pytest.mark.parametrize(
    ("table", "short", "said"),
    [
        (f"{OTSOFT};{BODY}", ("M", "D"), "OTSoft, two header rows"),
        (f"|||Max|Dep;||ignored|M|;{BODY}", ("M", "Dep"), "OTSoft, two header rows"),
        (f"|||Max|Dep;Input|Output|Freq|M|D;{BODY}", ("M", "D"), "OTSoft, two header rows"),
        (f"{H};{BODY}", ("Max", "Dep"), "one header row"),
        (f"{H};{X};{H};{Y}", ("Max", "Dep"), "a header for each tableau"),
    ],
)
def test_abbreviations_and_the_description(table, short, said):
    assert_plain(data := read(table))
    assert (data.abbreviations, data.source.layout.constraint_columns, data.source.set_aside) == (short, (3, 4), ())
    columns = "inputs in column A, candidates in column B, frequencies in column C"
    assert data.source.description == f"{said}, {columns}, tab-delimited"


def test_a_heading_may_stand_in_the_row_of_weights_or_above_the_names():
    rows = ";".join(f"{row}|1.5" for row in BODY.split(";"))
    for top in (f"{H};|||2|1|Harmony", f"|||2|1|Harmony;{H}"):
        assert_plain(data := read(f"{top};{rows}"))
        assert data.source.set_aside == ('column F ("Harmony"): computed from the other columns',)
        assert data.grammars[0].weights == (2, 1)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("|||Max|Dep;1|10|3|1|;|01|1||2;2|10|5|2|1;|11|2||3", "1:10,01 2:10,11"),
        ("||Freq|Max|Dep;1|10|3|1|;|01|1||2;2|10|5|2|1;|11|2||3", "1:10,01 2:10,11"),
        ("||Max|Dep;1|a|1|;|b||2;2|c|2|1;|d||3", "1:a,b 2:c,d"),
        ("|||Max|Dep;9|1|a|1|;9||b||2;9|2|c|2|1;9||d||3", "1:a,b 2:c,d"),
        ("|||Max|Dep;1|10||1|;|01|||2;2|10||2|1;|11|||3", "1:10,01 2:10,11"),
        ("|||Max|Dep;x|10|3|1|;|01|1||2;y|10|5|2|1;|11|2||3", "x:10,01 y:10,11"),
        ("|||Max|Dep;x|a|3|1|;|1|1||2;y|2|5|2|1;|3|2||3", "x:a,1 y:2,3"),
        ("||Max|Dep;x|a|1|;|b||2;y|c|2|1;|7||3", "x:a,b y:c,7"),
        ("|||Max|Dep;1|x|a|1|;2||b||2;3|y|7|2|1;4||d||3", "x:a,b y:7,d"),
        ("||Max|Dep|Gloss;x|a|1||one;|b||2|one;y|c|2|1|two;|d||3|two", LABELS),
        ("||Max|Dep;x;|a|1|;|b||2;y;|c|2|1;|d||3", LABELS),
        ("|||Max|Dep;|x;1||a|1|;2||b||2;|y;3||c|2|1;4||d||3", LABELS),
        ("|||Max|Dep;|||2|1;|x|a|1|;odd||b||2;|y|c|2|1;||d||3", LABELS),
        ("|||Max|Dep;mine|||2|1;|x|a|1|;odd||b||2;|y|c|2|1;||d||3", LABELS),
        ("||Max|Dep;|weights|2|1;x|a|1|;|b||2;y|c|2|1;|d||3", LABELS),
        ("Input|Output|Max|Dep;x|w|1|;|b||2;y|c|2|1;|d||3", "x:w,b y:c,d"),
        ("Input|Output|Max|Dep;1|4|1|;|5||2;2|6|2|1;|7||3", "1:4,5 2:6,7"),
        ("Input|Output|Max|Dep;||2|1;1|4|1|;|5||2;2|6|2|1;|7||3", "1:4,5 2:6,7"),
        ("Input|Output|Max|Dep;||2|1;N|40;tokens;x|a|1|;|b||2;y|c|2|1;|d||3", LABELS),
        ("Item|Word|Form|Max|Dep;p|x|a|1|;q||b||2;r|y|c|2|1;s||d||3", LABELS),
        ("Word|Gloss|Max|Dep;x|a|1|;|b||2;y|c|2|1;|d||3", LABELS),
        ("Input:x|Max|Dep;a|1|;b||2;c|2|1;d||3", "x:a,b,c,d"),
        ("/x/|Max|Dep;a|1|;b||2;/y/|Max|Dep;c|2|1;d||3", "/x/:a,b /y/:c,d"),
        ("Input: x|Max|Dep;a|1|;b||2;;INPUT:y|Max|Dep;c|2|1;d||3", LABELS),
        ("x|Max|Dep;a|1|;b||2;y|Max|Dep;c|2|1;d||3", LABELS),
        ("x||Max|Dep;☞|a|1|;|b||2;y||Max|Dep;|c|2|1;☞|d||3", LABELS),
        ("x|Max|Dep;|M|D;a|1|;b||2;y|Max|Dep;|M|D;c|2|1;d||3", LABELS),
        ("x|Max|Dep;a|*|;b||**;c|**!|*;d||***", "x:a,b,c,d"),
        ("x|Max|Dep;☞ a|1|;b||2;c|2|1;d||3", "x:a,b,c,d"),
        ("/x/|Max|Dep;weights|2|1;a|1|;b||2;c|2|1;d||3", "/x/:a,b,c,d"),
    ],
)
def test_labels_without_headings(table, expected):
    for data in variants(table):
        assert (labels(data), data.constraints, data.violations.tolist()) == (expected, ("Max", "Dep"), MARKS)


def test_a_corner_holds_the_input():
    source = read("|/x/|Max|Dep;|a|1|;|b||2").source
    assert source.description == "a header for each tableau, candidates in column B, tab-delimited"
    assert (source.layout.input_column, source.layout.candidate_column) == (1, 1)


@pytest.mark.parametrize("table", ["|||Max|Dep;x|a;|b", f"{H};x|a;|b"])
def test_tableaux_with_no_numbers_yet(table):
    data = read(table)
    assert (labels(data), data.violations.tolist()) == ("x:a,b", [[0, 0], [0, 0]])


def test_a_single_candidate_will_do_if_there_is_nothing_better():
    assert labels(read("|||Max|Dep;x|a|3|1|")) == "x:a"
    assert labels(read(f"Study|Kind|Year;Codas|pilot|2019;;{H};{BODY}")) == LABELS


def test_a_constraint_named_parse():
    data = read(f"Input|Output|Freq|Parse|Dep;{BODY}")
    assert (data.constraints, data.overt) == (("Parse", "Dep"), None)


def test_names_that_are_mostly_text():
    assert read("|||Max|2|Dep;x|a|3|1||1;|b|1||2|").constraints == ("Max", "2", "Dep")


def test_three_columns_of_text_are_asked_about():
    alike = read(f"Kind|Word|Form|Freq|Max|Dep;{shifted(BODY, 'p', '', 'q', '')}")
    assert labels(alike) == "p:a,b q:c,d"
    table = f"Kind|Word|Form|Freq|Max|Dep;{shifted(BODY, 'p', '', '', '')}"
    message, answers = question(table)
    assert (message[:38], answers) == ("column B: several columns hold text, a", "B=candidate C=candidate")
    assert_plain(read(table, column=["C=candidate"]))
    assert labels(read(table, column=["Form=candidate", "Kind=input"])) == "p:a,b,c,d"


def test_the_users_roles_outrank_the_headings():
    assert labels(read(f"{H};{XX};{YY}", column=["A=candidate", "B=input"])) == "a:x b:x c:y d:y"


@pytest.mark.parametrize(
    "table",
    [
        "Some prose, and no more",
        "1|2|3;4|5|6",
        BODY,
        "Constraint|Weight|SE;Max|1|2;Dep|2|1",
        "Input|Max|Dep;x|1|;y||2",
        "||Max;x|a;|b",
        "||Max|Dep;x|a|p;|b|q",
        "|||Max|Dep;x;y",
        "|||Max|Dep",
        "Title;" * 200 + f"|||Max|Dep;{BODY}",
    ],
    ids=lambda table: table[-40:],
)
def test_files_with_no_tableaux(table):
    assert refusal(table).startswith("no tableaux were found.")


def test_an_empty_file():
    assert refusal(";||;").startswith("there is nothing in it.")


@pytest.mark.parametrize("head", ["||Max|Dep", "Word|Form|Max|Dep"])
def test_a_first_tableau_with_one_violated_candidate_is_not_lost(head):
    assert labels(read(f"{head};x|a|1|;|b;{head};y|c|2|1;|d||3")) == LABELS
    assert labels(read(f"{head};prior|mu|1|1;;{head};x|a|1|;|b||2;y|c|2|1;|d||3")) == LABELS
    assert labels(read(f"||Low|High;p|q|1|;|r;{head};x|a|1|;|b||2;y|c|2|1;|d||3")) == LABELS


def test_a_note_in_the_margin_above_the_first_candidate_is_no_input():
    assert labels(read("|||Max|Dep;odd;|1|a|1|;||b||2;|2|c|2|1;||d||3")) == "1:a,b 2:c,d"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("|||Max;1|10|3|1;|01|1|", "1:10,01"),
        ("||Max;x|a|1;|b|2", "x:a,b"),
        ("/x/|Max;a|1;b|2", "/x/:a,b"),
        ("|||Max;x|a;|b", "x:a,b"),
        ("|||Max;1|10|3|1;2|01|1|", "1:10 2:01"),
        ("|||Max;1|10|3|1", "1:10"),
        ("||Max;x;|a|1;|b|2", "x:a,b"),
        ("Input|Output|Max;x|a", "x:a"),
        ("Input|Output|Max;x|4|1", "x:4"),
        ("Input|Output|Max;x|4|1;;Done", "x:4"),
        ("Input|Output|Max;x;|a|1", "x:a"),
    ],
)
def test_the_smallest_tables(table, expected):
    for data in variants(table):
        assert (labels(data), data.constraints) == (expected, ("Max",))


@pytest.mark.parametrize("between", range(3))
def test_the_headings_of_the_labels_may_stand_some_rows_under_the_names(between):
    table = ";".join(["|||Max|Dep", *["A note"] * between, "Output|Input|Freq", "a|x|3|1|;b|x|1||2;c|y|5|2|1;d|y|2||3"])
    assert_plain(read(table))


def test_a_candidate_that_is_called_output_is_no_heading():
    assert labels(read("||Max|Dep;x|a|1|;|out;y|c|2|1;|d||3")) == "x:a,out y:c,d"
    assert labels(read("||Max|Dep;x|out|1|;|b||2;y|c|2|1;|d||3")) == "x:out,b y:c,d"
    assert labels(read("||Max|Dep;in|out|1|;|b||2;y|c|2|1;|d||3")) == "in:out,b y:c,d"


def test_a_column_of_parses_stands_near_the_candidates():
    assert read("Input|Output|Freq|Hidden|Max;x|A|3|a|1;x|A|3|b|0").candidates == ("a", "b")
    assert read("Input|Output|Freq|Max|Hidden;x|A|3|1|one;x|B|3|0|two").candidates == ("A", "B")


def test_a_constraint_may_be_named_in_the_second_row_alone():
    data = read("|||Max||Id;|||M|D|I;x|a|3|1||1;|b|1||2|")
    assert (data.constraints, data.abbreviations) == (("M", "D", "I"),) * 2
    data = read("|||Max|Dep|;|||M||I;x|a|3|1||1;|b|1||2|")
    assert (data.constraints, data.abbreviations) == (("Max", "Dep", "I"), ("M", "Dep", "I"))


def test_a_remark_beside_a_candidate_with_no_violations_is_no_header():
    assert labels(read("||Max|Dep|Comment;x|a|1||so so;|b|||so so;y|c|2|1|so so;|d||3|so so")) == LABELS


def test_a_repeated_header_is_not_taken_for_a_tableaus_corner():
    head = "Word|Form|Max|Dep;||M|D"
    assert labels(read(f"{head};x|a|1|;|b;{head};y|c;|d|2|1;{head};z|e;|f|1|;|g||1")) == f"{LABELS} z:e,f,g"


KINDS = "x|a|one|1|;|b|two||2;y|c|six|2|1;|d|ten||3"
"""By their contents alone, any of three columns might hold the candidates."""


@pytest.mark.parametrize(
    "table",
    [
        f"Word|Output|Kind|Max|Dep;{KINDS}",
        f"Input|Output|Kind|Max|Dep;{KINDS}",
        f"Word|Output|Gloss|2|1;|||Max|Dep;{KINDS}",
        f"||Kind|Max|Dep;Input|Output;{KINDS}",
        f"||Kind|Max|Dep;|||2|1;Input|Output;{KINDS}",
        "N|Prob|Output|Input|Max|Dep;3|0.75|a|x|1|;1|0.25|b|x||2;5|0.7|c|y|2|1;2|0.3|d|y||3",
        "Word|Form|Freq|Max|Dep|Output|P;x|a|3|1||eee|0.5;|b|1||2|eee|0.5;y|c|5|2|1|eee|0.5;|d|2||3|eee|0.5",
    ],
)
def test_headings_tell_the_candidates_from_other_text(table):
    for data in variants(table):
        assert (labels(data), data.constraints, data.violations.tolist()) == (LABELS, ("Max", "Dep"), MARKS)


def test_headings_of_labels_in_the_row_of_weights():
    data = read(f"Input|Output||2|1;||Kind|Max|Dep;{KINDS}")
    assert (labels(data), data.grammars[0].weights) == (LABELS, (2, 1))


def beside(cell, rows=BODY):
    return ";".join(f"{row}|{cell}" for row in rows.split(";"))


@pytest.mark.parametrize(
    "table",
    [
        f"|||Max|Dep;Word||Mine|M|D;{BODY}",
        f"Word|Form|Freq|Max|Dep;Word|Form|Freq|M|D;{BODY}",
        f"{H};UR|SR||M|D;{BODY}",
        f"|||Max|Dep;|form||M|D;{BODY}",
        f"|||Max|Dep;|2019||M|D;{BODY}",
        "|||Max|Dep;Input|Output||M|D;1|10|3|1|;|01|1||2;2|10|5|2|1;|11|2||3",
        f"|||Max|Dep;|||M|D|Kind;{beside('so so so')}",
        f"|||Max|Dep;|||M|D|Harmony;{beside(1.5)}",
        f"|||Max|Dep;|||M|D||Mine;|||2|1;{beside('|1.5')}",
        "||Max|Dep;||M|D;x|a|1|;|b||2;y|c|2|1;|d||3",
        "||Faith;||Max|Dep;||M|D;x|a|1|;|b||2;y|c|2|1;|d||3",
        "||Max|Dep;||M|D;||one|two;x|a|1|;|b||2;y|c|2|1;|d||3",
    ],
)
def test_only_the_columns_of_violations_decide_which_row_has_the_names(table):
    for data in variants(table):
        assert (data.constraints, data.abbreviations, data.violations.tolist()) == (("Max", "Dep"), ("M", "D"), MARKS)


def test_a_heading_two_rows_above_the_names_is_not_the_columns():
    assert "this column has no name" in question(f"|||||Harmony;Title;{H};{beside(1)}")[0]


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("Title;More;Input|Output;x|a|3;|b|1", "line 3: there are no constraints."),
        (f"|||Max|Dep;x|a|3|one|;|b|1||2;{Y}", 'cell D2: "one" is not a number'),
        (f"|||Max|Dep;x|a|3|one|two;|b|1||2;{Y}", 'cell D2: "one" is not a number'),
        (f"|||Max|Dep;x|a||one|2;|b|1||2;{Y}", 'cell D2: "one" is not a number'),
        (f"|||Max|Dep;x|a|#REF!|#REF!|;|b|1||2;{Y}", "cell C2: this cell holds the error"),
    ],
)
def test_a_mistyped_first_candidate_is_no_header(table, said):
    assert refusal(table).startswith(said)
