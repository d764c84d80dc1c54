"""Which columns are frequencies, constraints, or neither. Most rules have a case on either side."""

import pytest

from tests.files.tables import COUNTS, OTSOFT, H, X, Y, aside, assert_plain, question, read, refusal, remarks
from tests.files.tables import with_columns as table

COMPUTED, BESIDE, BOOKS = "computed from the other columns", "beside the table", "bookkeeping"
LEVEL = "it has one value for each tableau"
UNUSED, SHARES = "not used as the frequencies", "computed from the frequencies"
GAP = "_ _ _ _ _"
# Max is 1 0 2 0 and Dep 0 2 1 3, so the weights 2 and 1 give SUMS, and 0.5 and 0.25 give QUARTERS.
SUMS, NEGATED, QUARTERS = "2 2 5 3", "-2 -2 -5 -3", "0.5 0.5 1.25 0.75"
WHOLE, FRACTIONS, PROBABILITIES = "1 1 0 4", "0.3 0.1 0.9 2.7", "0.7 0.3 0.45 0.55"
EXPONENTIALS = "0.60653066 0.60653066 0.2865048 0.47236655"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (table("Gloss one two 3 4"), ["F: text"]),
        (table(before=["Share 75 25 70.8 29"]), ["D: its numbers dwarf the violations"]),
        (table("Kind one _ two _"), ["F: text"]),
        (table("Kind _ to~be~checked _ _"), ["F: text"]),
        (table("_ one two six ten"), [f"F: {BESIDE}"]),
        (table(GAP, "Kind p q r 1"), [f"G: {BESIDE}"]),
        (table("Trial 1 1 2 2"), [f"F: {LEVEL}"]),
        (table("tab.prob 1 1 2 2", short="M|D|tp"), [f"F: {BOOKS}"]),
        (table(GAP, "Extra _ _ _ _"), [f"G: {BESIDE}"]),
        (table("the~figures~here~are~from~my~own~recordings _ _ _ _"), [f"F: {BESIDE}"]),
        (table(f"{'w' * 31}~a~b~c~d~e _ _ _ _"), [f"F: {BESIDE}"]),
        (table("Mine 2000 2001 5004 3000", weights="2000|1000"), [f"F: {COMPUTED}"]),
        (table("Kind one two six _"), ["F: text"]),
        (table("Kind _ a~b~c _ _"), ["F: text"]),
        (table("Kind _ a~b~c~d _ _"), ["F: text"]),
        (table("Note _ x _ _"), ["F: text"]),
        (table(before=["Count 3 1 5 2", "Observed _ _ _ _"]), [f"D: {UNUSED}", f"E: {UNUSED}"]),
        (table(before=["Winner 1 1 1 1"]), [f"D: {UNUSED}"]),
        (table(before=["Share 74.5 25.5 71 29"]), [f"D: {SHARES}"]),
        (table(before=["Share 0.755 0.245 0.71 0.29"]), [f"D: {SHARES}"]),
        (table(before=["Total 4 4 7 7", "Share 75 25 71 29"]), [f"D: {BOOKS}", f"E: {SHARES}"]),
        (table(before=["Item 1 1 2 2", "Freq 3 1 5 2"], frequency="Trial 1 1 2 2"), [f"C: {LEVEL}", f"D: {LEVEL}"]),
        (table(before=["_ 3 1 5 2"], frequency="Item 1 1 2 2"), [f"C: {LEVEL}"]),
        (table(f"P {FRACTIONS}", "Tokens 3 1 5 2", frequency=None), [f"E: {COMPUTED}"]),
        (table(f"P* {FRACTIONS}", "Mine _ _ _ _"), [f"F: {COMPUTED}", f"G: {BESIDE}"]),
        (table("eH _ _ _ _"), [f"F: {COMPUTED}"]),
        (table(f"Mine {SUMS}", weights="2|1"), [f"F: {COMPUTED}"]),
        (table(f"Mine {NEGATED}", weights="2|1"), [f"F: {COMPUTED}"]),
        (table("Mine 2 0 4 0", weights="2|0"), [f"F: {COMPUTED}"]),
        (table("Mine 0.33 0.67 1 1", weights="0.333333|0.333333"), [f"F: {COMPUTED}"]),
        (table(f"Mine {SUMS}", f"P {WHOLE}", weights="2|1"), [f"F: {COMPUTED}", f"G: {COMPUTED}"]),
        (table(f"Mine {SUMS}", f"Share {FRACTIONS}", weights="2|1"), [f"F: {COMPUTED}", f"G: {BESIDE}"]),
        (table(f"Mine {SUMS}", f"_ {WHOLE}", weights="2|1"), [f"F: {COMPUTED}", f"G: {BESIDE}"]),
        (table(f"Model_2 {FRACTIONS}"), [f"F: {COMPUTED}"]),
        (table(GAP, f"Mine {FRACTIONS}", weights="2|1"), [f"G: {COMPUTED}"]),
        (table(f"Harmony {WHOLE}", weights="2|1"), [f"F: {COMPUTED}"]),
        (table(f"H {SUMS}", weights="2|1"), [f"F: {COMPUTED}"]),
        (table(f"H {FRACTIONS}"), [f"F: {COMPUTED}"]),
        (table(f"Observed {FRACTIONS}"), [f"F: {COMPUTED}"]),
        (table(GAP, f"H {WHOLE}"), [f"G: {COMPUTED}"]),
        (table(GAP, f"H {WHOLE}", short="M|D||h"), [f"G: {COMPUTED}"]),
        (table(GAP, "H _ _ _ _"), [f"G: {COMPUTED}"]),
        (table("Harmony _ _ _ _"), [f"F: {COMPUTED}"]),
        (table(f"H {SUMS}", f"eH {FRACTIONS}"), [f"F: {COMPUTED}", f"G: {COMPUTED}"]),
        (table(f"H {SUMS}", f"eH {FRACTIONS}", short="M|D|h"), [f"F: {COMPUTED}", f"G: {COMPUTED}"]),
        (table(f"H {WHOLE}", f"eH {FRACTIONS}", weights="2|1"), [f"F: {COMPUTED}", f"G: {COMPUTED}"]),
        (table(f"H {QUARTERS}", short="M|D|h"), [f"F: {COMPUTED}"]),
        (table(f"H {FRACTIONS}", f"P {FRACTIONS}", short="M|D|h"), [f"F: {COMPUTED}", f"G: {COMPUTED}"]),
        (table(f"Z {FRACTIONS}", weights="2|1|1"), [f"F: {COMPUTED}"]),
        (table(f"_ {SUMS}", weights="2|1"), [f"F: {COMPUTED}"]),
        (table("_ 0.5 _ 0.25 _"), [f"F: {COMPUTED}"]),
        (table(GAP, f"_ {WHOLE}"), [f"G: {BESIDE}"]),
        (table(f"H {FRACTIONS}", "Item 1 1 2 2"), [f"F: {COMPUTED}", f"G: {BOOKS}"]),
        (table(f"H {FRACTIONS}", "Ident 1 1 2 x"), [f"F: {COMPUTED}", f"G: {BESIDE}"]),
        (table(GAP, "Item 1 1 2 2", f"Mine {FRACTIONS}"), [f"G: {LEVEL}", f"H: {BESIDE}"]),
        (table(before=["Percent 75 25 71 29"]), [f"D: {UNUSED}"]),
        (table(before=[f"Prob {PROBABILITIES}"]), [f"D: {UNUSED}"]),
        (table(before=["Count 3 1 5 2"]), [f"D: {UNUSED}"]),
        (table(before=["Count _ _ _ _"]), [f"D: {UNUSED}"]),
        (table(before=["Winner 1 0 1 0"]), [f"D: {UNUSED}"]),
        (table(before=["Observed 0.765 0.235 0.7 0.3"]), [f"D: {UNUSED}"]),
        (table(before=["Share 0.75 0.25 0.71 0.29", "Size 4 4 7 7"]), [f"D: {SHARES}", f"E: {BOOKS}"]),
        (table(before=["Share 75 25 71 29"]), [f"D: {SHARES}"]),
        (table(before=["Freq 3 1 5 2"], frequency="Count _ _ _ _"), [f"C: {UNUSED}"]),
        (table(before=["Freq 3 1 5 2"], frequency="Obs 0.75 0.25 0.71 0.29"), [f"C: {UNUSED}"]),
        (table(before=["Freq 3 1 5 2"], frequency="O 0.75 0.25 0.71 0.29"), [f"C: {UNUSED}"]),
        (table(before=["Freq 3 1 5 2"], frequency="Item 1 1 2 2"), [f"C: {LEVEL}"]),
        (table(before=["Freq 3 1 5 2"], frequency="Gloss one two six ten"), ["C: text"]),
        (table(before=["Freq 3 1 5 2"], frequency=GAP), []),
        (table(before=["_ 3 1 5 2"], frequency=GAP), []),
        (table(before=["Obs 0.75 0.25 0.71 0.29"], frequency="_ 3 1 5 2"), [f"D: {UNUSED}"]),
        (table(frequency="N 3 1 5 2"), []),
        (table(frequency="Corpus~freq. 3 1 5 2"), []),
        (table("Tokens 3 1 5 2", frequency=None), []),
        (table("Observed 3 1 5 2", frequency=None), []),
        (table("Wins 3 1 5 2", frequency=None), []),
    ],
)
def test_columns_that_are_set_aside(text, said):
    assert_plain(data := read(text))
    assert (aside(data), remarks(data)) == ([f"column {line}" for line in said], ())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (table(f"Mine {WHOLE}"), "Max Dep Mine"),
        (table("Mine 0 0.5 0.1 0"), "Max Dep Mine"),
        (table(f"{'w' * 30}~a~b~c~d~e _ _ _ _"), f"Max Dep {'w' * 30} a b c d e"),
        (table(f"{'w' * 33}~a~b~c~d _ _ _ _"), f"Max Dep {'w' * 33} a b c d"),
        (table("Mine _ _ _ _"), "Max Dep Mine"),
        (table(f"{'w' * 41} _ _ _ _"), f"Max Dep {'w' * 41}"),
        (table("a~b~c~d~e~f _ _ _ _"), "Max Dep a b c d e f"),
        (table(f"Mine {WHOLE}", weights="2|1"), "Max Dep Mine"),
        (table(f"Mine {SUMS}", weights="2|1|1"), "Max Dep Mine"),
        (table("Mine 2 0 4 0", weights="2|"), "Max Dep Mine"),
        (table("Mine 0 0 0 0", weights="0|0"), "Max Dep Mine"),
        (table("Mine 0.7 0.3 1 0", short="M|D|m"), "Max Dep Mine"),
        (table(f"Model {WHOLE}"), "Max Dep Model"),
        (table(f"Index {WHOLE}", short="M|D|I"), "Max Dep Index"),
        (table(GAP, f"Mine {WHOLE}", weights="2|1||1"), "Max Dep Mine"),
        (table(GAP, f"Mine {WHOLE}", f"Last {WHOLE}", short="M|D||m"), "Max Dep Mine Last"),
        (table(f"Trial {WHOLE}", f"Mine {WHOLE}"), "Max Dep Trial Mine"),
        (table(f"Harmony {WHOLE}", weights="2|1|1"), "Max Dep Harmony"),
        (table("Harmony 1 2 3 3", short="M|D|h"), "Max Dep Harmony"),
        (table(f"H {SUMS}", f"eH {FRACTIONS}", weights="2|1|1"), "Max Dep H"),
        (table(f"H {FRACTIONS}", f"Last {WHOLE}", weights="2|1|1|1"), "Max Dep H Last"),
        (table("H 0.3 0 0.9 2.7", short="M|D|h"), "Max Dep H"),
        (table(f"Harmony {SUMS}", f"Last {WHOLE}"), "Max Dep Harmony Last"),
        (table("Harmony _ _ _ _", f"Last {WHOLE}"), "Max Dep Harmony Last"),
        (table(f"Harmony {WHOLE}"), "Max Dep Harmony"),
        (table(f"H {WHOLE}", f"eH {FRACTIONS}"), "Max Dep H"),
        (table(f"P {WHOLE}"), "Max Dep P"),
        (table("P _ _ _ _"), "Max Dep P"),
        (table("F 0.3 0 0.9 2.7"), "Max Dep F"),
        (table(before=[f"H {WHOLE}"]), "H Max Dep"),
        (table(before=[f"O {WHOLE}"]), "O Max Dep"),
        (table(before=[f"N {WHOLE}"]), "N Max Dep"),
        (table(before=["Size 1 2 1 1"]), "Size Max Dep"),
        (table(before=["Size 0 0 0 0"]), "Size Max Dep"),
        (table(before=["*Share 0.75 0.25 0.71 0.29"]), "*Share Max Dep"),
        (table(before=["Mine 40 0 0 1"]), "Mine Max Dep"),
        ("|||Count|Max;|||Ct|M;x|a|3|1|;|b|1||2;y|c|5|2|1;|d|2||3", "Count Max"),
    ],
)
def test_columns_that_are_constraints(text, expected):
    data = read(text)
    assert (" ".join(data.constraints), data.frequencies.tolist(), remarks(data)) == (expected, COUNTS, ())


def test_a_copy_of_the_one_constraint_with_a_weight_of_1_is_no_harmony():
    assert read(f"{H}|Mine;|||1|0;x|a|3|1||1;|b|1||2|").constraints == ("Max", "Dep", "Mine")
    assert read(f"{H}|Mine;|||1|1;x|a|3|1||1;|b|1||1|1").constraints == ("Max", "Dep")


def test_ones_and_zeros_are_not_taken_for_shares_of_the_frequencies():
    assert read(table(before=["Mine 1 0 0 1"], frequency="Freq 4 0 0 2")).constraints[0] == "Mine"


EITHER, WHICH = "F=constraint F=ignore", "cell C1: several columns may hold the frequencies."
FOLLOWS = 'cell F1: "Mine" may be a constraint, or harmonies or probabilities'
UNLIKE = 'cell F1: "Mine" may be a constraint, but its numbers are unlike'
ANY = "C=frequency C=constraint C=ignore"


@pytest.mark.parametrize(
    ("text", "said", "answers"),
    [
        (table(f"Mine {PROBABILITIES}"), FOLLOWS, EITHER),
        (table("Mine 70.5 30 0 0"), FOLLOWS, EITHER),
        (table("Mine 0.34 0.67 0.5 0.5"), FOLLOWS, EITHER),
        (table("Mine 0.5 0.5 1.25 0.755"), FOLLOWS, EITHER),
        (table("Mine 0.5 0.5 1 0"), FOLLOWS, EITHER),
        (table(f"Mine {PROBABILITIES}", "Last _ _ _ _"), FOLLOWS, EITHER),
        (table("Mine 0.7 0.33 0.45 0.55"), UNLIKE, EITHER),
        (table("Mine 1.5 -0.5 0.2 0.8"), UNLIKE, EITHER),
        (table("Mine 0.7 0.33 0.5 0.5"), UNLIKE, EITHER),
        (table("Mine 0.7 0.285 0.5 0.5"), UNLIKE, EITHER),
        (table("Mine 0.5 0.5 1.25 0.77"), UNLIKE, EITHER),
        (table(f"Mine {SUMS}"), UNLIKE, EITHER),
        (table(f"Mine {FRACTIONS}"), UNLIKE, EITHER),
        (table(before=[f"Model {FRACTIONS}"]), 'cell D1: "Model" may be a constraint, but', "D=constraint D=ignore"),
        (
            table(before=["Share 0.75 0.25 0.7 0.29"]),
            'cell D1: "Share" may be a constraint, but',
            "D=constraint D=ignore",
        ),
        (table(f"Mine {PROBABILITIES}", f"Last {WHOLE}"), UNLIKE, EITHER),
        (table(f"Mine {SUMS}", f"Last {FRACTIONS}", weights="2|1||1"), UNLIKE, EITHER),
        (table(f"Mine {FRACTIONS}", short="M|D|m"), UNLIKE, EITHER),
        (table("Mine 2 1 1 2"), UNLIKE, EITHER),
        (table(f"LL {WHOLE}"), 'cell F1: "LL" may be a constraint, or computed', EITHER),
        (
            table("_ 0.5 _ 0.25 _", before=[f"*Mine {FRACTIONS}"]),
            "cell G2: this column has no name.",
            "G=constraint G=ignore",
        ),
        (table(f"Mine {QUARTERS}"), FOLLOWS, EITHER),
        (table(f"Mine {EXPONENTIALS}"), FOLLOWS, EITHER),
        (table(f"Mine {FRACTIONS}", weights="2|1"), FOLLOWS, EITHER),
        (table(f"H {SUMS}"), 'cell F1: "H" may be a constraint, or computed', EITHER),
        (table(f"Sum {SUMS}"), 'cell F1: "Sum" may be a constraint, or computed', EITHER),
        (table(f"Error {WHOLE}"), 'cell F1: "Error" may be a constraint, or computed', EITHER),
        (table(f"P {WHOLE}", weights="2|1"), 'cell F1: "P" may be a constraint, or computed', EITHER),
        (table(f"P {WHOLE}", weights="2|1", short="M|D|p"), 'cell F1: "P" may be a constraint, or', EITHER),
        (table(f"H {SUMS}", f"Z {WHOLE}"), 'cell F1: "H" may be a constraint, or computed', EITHER),
        (table(GAP, f"Mine {WHOLE}"), 'cell G1: "Mine" may be a constraint, but an empty', "G=constraint G=ignore"),
        (table(GAP, f"Mine {FRACTIONS}"), 'cell G1: "Mine" may be a constraint, but an', "G=constraint G=ignore"),
        (
            table(f"H {FRACTIONS}", f"*Coda {WHOLE}"),
            'cell G1: "*Coda" may be a constraint, but it',
            "G=constraint G=ignore",
        ),
        (
            table(f"Harmony {FRACTIONS}", f"H {WHOLE}", f"Mine {WHOLE}", weights="2|1|||1"),
            'cell H1: "Mine"',
            "@H=constraint @H=ignore",
        ),
        (table("_ _ 1 _ 1"), "cell F3: this column has no name.", "F=constraint F=ignore"),
        (table("_ _ _ 0.5 _"), "cell F4: this column has no name.", "F=constraint F=ignore"),
        (table(f"_ {FRACTIONS}", weights="2|1|1"), "cell F3: this column has no name.", "F=constraint F=ignore"),
        (table(GAP, f"_ {WHOLE}", weights="2|1||1"), "cell G3: this column has no name.", "G=constraint G=ignore"),
        (table(before=["Count 3 1 5 3"]), WHICH, "C=frequency D=frequency"),
        (table(before=["Observed 0.775 0.225 0.7 0.3"]), WHICH, "C=frequency D=frequency"),
        (table(before=["Winner 1 0 1 0"], frequency="Freq 4 4 7 7"), WHICH, "C=frequency D=frequency"),
        (table(before=[f"Prob {PROBABILITIES}"], frequency="N 4 4 7 7"), WHICH, "C=frequency D=frequency"),
        ("Input|Output|N|Max;||1|2;x|a|3|1;|b|1|", 'cell C1: "N" has a weight, but', ANY),
        (
            table(frequency="Mine 9 1 5 0"),
            'cell C1: "Mine" may be a constraint, or the freq',
            ANY,
        ),
        (
            table(frequency="Mine 4 1 0 2"),
            'cell C1: "Mine" may be a constraint, or the freq',
            ANY,
        ),
        ("Input|Output|Mine|Max;||1|2;x|a|0.5|1;|b|1|", 'cell C1: "Mine" may be', ANY),
        ("Input|Output|Mine|Max;||1|2;x|a|31|1;|b|1|", 'cell C1: "Mine" may be', ANY),
        ("Input|Output|Mine|Max;||m|M;x|a|3|1;|b|1|", 'cell C1: "Mine" may be', ANY),
        (
            table(before=["Yours 31 0 0 1"], frequency="Mine 31 0 5 2"),
            'cell D1: "Yours"',
            "D=frequency D=constraint D=ignore",
        ),
    ],
)
def test_columns_that_are_asked_about_and_each_answer_is_taken(text, said, answers):
    message, offered = question(text)
    assert (message[: len(said)], offered) == (said, answers)
    for answer in answers.split():
        source, (letter, role) = read(text, column=[answer]).source, answer.lstrip("@").split("=")
        assert ("ABCDEFGH".index(letter) in source.layout.constraint_columns) == (role == "constraint")
        assert (f"frequencies in column {letter}" in source.description) == (role == "frequency")


def test_a_count_above_30_under_an_unknown_heading_is_a_frequency():
    data = read(table(before=["Yours 30 0 0 1"], frequency="Mine 31 1 5 2"))
    assert (data.frequencies.tolist(), data.constraints) == ([31, 1, 5, 2], ("Yours", "Max", "Dep"))
    assert remarks(data) == (
        'Column C ("Mine") is taken for the frequencies. If it is a constraint, give column="C=constraint".',
    )


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (table(frequency=None), "Max"),
        (table(frequency="Mine * ** _ *!"), "Mine"),
        (table(frequency="*Mine 40 1 5 2"), "*Mine"),
        ("Input|Output|Mine|Max;||1|2;x|a|30|1;|b|1|", "Mine"),
        ("||Mine|Max;||m|M;x|a|30|1;|b|1|", "Mine"),
        (table(f"Prob {PROBABILITIES}", frequency=None), "Max"),
        (table(f"N {WHOLE}", frequency=None), "Max"),
    ],
)
def test_tables_with_no_frequencies(text, name):
    data = read(text)
    assert (data.constraints[0], data.frequencies.sum()) == (name, 0)
    assert remarks(data) == (f'There is no column of frequencies: "{name}" is read as a constraint.',)


def test_negative_numbers_are_no_frequencies():
    data = read("Input|Output|Mine|Yours;x|a|-1|;|b||-2")
    assert (data.violations.tolist(), data.frequencies.sum()) == ([[1, 0], [0, 2]], 0)


def test_an_empty_column_of_frequencies():
    data = read(f"{OTSOFT};x|a||1|;|b|||2")
    assert (data.constraints, remarks(data), "frequencies in column C" in data.source.description) == (
        ("Max", "Dep"),
        (),
        True,
    )


def test_counts_beyond_the_computed_columns_get_a_note():
    (note,) = remarks(read(table(f"H {FRACTIONS}", f"Mine {WHOLE}")))
    assert note.startswith('Column G ("Mine") stands apart')
    assert note.endswith('give column="G=constraint".')


@pytest.mark.parametrize(
    ("column", "counts"),
    [
        ("Winner Yes no NO win", [1, 0, 0, 1]),
        ("Winner ✓ _ - ✔", [1, 0, 0, 1]),
        ("Winner TRUE FALSE false True", [1, 0, 0, 1]),
        ("Freq 0 - _ 0", [0, 0, 0, 0]),
        ("Freq 1/4 75% 1e2 .5", [0.25, 0.75, 100, 0.5]),
    ],
)
def test_what_may_stand_for_a_frequency(column, counts):
    assert read(table(frequency=column)).frequencies.tolist() == counts


@pytest.mark.parametrize(
    "text",
    [
        "Input||Output|Max|Dep;x||a|1|;|☞|b||2;y|→|c|2|1;||d||3",
        "|||Max|Dep;x||a|1|;|☞|b||2;y|->|c|2|1;||d||3",
        "|||Max|Dep;|x|a|1|;☞||b||2;☞|y|c|2|1;||d||3",
        "Input|Output|Max|Dep;x|a|1|;|☞b||2;y|👉\ufe0f c|2|1;|d||3",
    ],
)
def test_pointing_hands_are_the_frequencies(text):
    data = read(text)
    assert (data.inputs, data.candidates, data.frequencies.tolist()) == (("x", "y"), tuple("abcd"), [0, 1, 1, 0])
    assert not aside(data)


def test_frequencies_outrank_pointing_hands():
    assert_plain(data := read(f"{H};{X.replace('b', '☞ b')};{Y}"))
    assert remarks(data) == ("The pointing hands are not used, since there are frequencies.",)


def test_bookkeeping_columns_keep_their_values():
    text = "Item||Input|Output|Freq|Gloss|Max|Dep|Note|H|Mine;7|1|x|a|3|one|1|||0.5|0.5;|2||b|1|||2||0.25|1"
    data = read(text)
    assert data.columns == {"Item": (7, None), "Gloss": ("one", None)}
    assert aside(data)[:2] == [f"column A: {BOOKS}", f"column B: {BESIDE}"]
    assert data.source.set_aside[2] == 'column F ("Gloss"): text'
    assert read(text, column=["Dep=ignore"]).columns["Dep"] == (None, 2)
    assert list(read(table(before=["% 75 25 71 29", "Share 75 25 71 29", "Size 4 4 7 7"])).columns) == [
        "%",
        "Share",
        "Size",
    ]


def test_frequencies_may_stand_before_the_labels():
    assert_plain(read("N|Input|Output|Max|Dep;3|x|a|1|;1||b||2;5|y|c|2|1;2||d||3"))
    assert_plain(read("Count|Input|Output|Freq|Max|Dep;one|x|a|3|1|;two||b|1||2;six|y|c|5|2|1;ten||d|2||3"))


@pytest.mark.parametrize(
    ("setting", "left"),
    [
        ("Max=ignore", "Dep D"),
        ("max=ignore", "Dep D"),
        ("D=ignore", "Max Dep"),
        ("@D=ignore", "Dep D"),
        ("e=ignore", "Max D"),
    ],
)
def test_a_column_is_named_by_its_heading_or_letter(setting, left):
    assert " ".join(read(table(f"D {WHOLE}"), column=[setting]).constraints) == left


def test_nothing_after_a_given_constraint_is_taken_for_frequencies_by_its_place():
    data = read(table(before=["Yours 40 0 1 1"], frequency="Mine 3 1 5 2"), column=["C=constraint"])
    assert (data.constraints, data.frequencies.sum()) == (("Mine", "Yours", "Max", "Dep"), 0)


def test_a_constraint_with_no_name():
    assert read(table(f"_ {WHOLE}"), column=["F=constraint"]).constraints == ("Max", "Dep", "Column F")


@pytest.mark.parametrize(
    ("text", "settings", "said"),
    [
        (table(), ["Maxx=ignore"], 'names "Maxx", but there is no such column. Did you mean "Max"?'),
        (table(f"Max {WHOLE}"), ["Max=ignore"], 'the columns D, F are all headed "Max".'),
        (table(), ["C=frequency", "D=frequency"], "frequency to more than one column"),
        (table(), ["D=ignore", "E=ignore"], "line 1: there are no constraints."),
        (table("Mine x _ x _"), [], 'cell F2: "x" is not a number of violations.'),
        (table("Mine xx _ xx _"), [], 'cell F2: "xx" is not a number'),
        (table("Mine _ two _ _"), [], 'cell F3: "two" is not a number'),
        (table("Mine _ two~marks _ _"), [], 'cell F3: "two marks" is not a number'),
        (table("Mine one two six 1"), [], 'cell F2: "one" is not a number'),
        (table("*Mine one two six ten"), [], 'cell F2: "one" is not a number'),
        (table("Mine one two six ten", short="M|D|m"), [], 'cell F3: "one" is not a number'),
        (table(frequency="Freq few few many few"), [], 'cell C2: "few" is not a frequency.'),
        (table(frequency="Winner yes no maybe no"), [], 'cell C2: "yes" is not a frequency.'),
        (table(f"#REF! {WHOLE}"), ["F=constraint"], "cell F1: this cell holds the error #REF!"),
    ],
)
def test_columns_that_are_refused(text, settings, said):
    assert said in refusal(text, column=settings)


def test_two_constraints_with_one_name():
    assert remarks(read(table(f"Max {WHOLE}")))[0].startswith("Some constraints have the same name.")


def test_a_letter_heads_the_frequencies_only_where_nothing_else_could():
    assert read(table(before=[f"N {WHOLE}"], frequency="Observed 3 1 5 2")).frequencies.tolist() == COUNTS
    data = read(table(before=[f"N {WHOLE}"], frequency="Item 1 1 2 2"), column=["N=constraint"])
    assert (data.constraints[0], data.frequencies.sum()) == ("N", 0)
    assert_plain(read("Item|N|Input|Output|Max|Dep;1|3|x|a|1|;1|1||b||2;2|5|y|c|2|1;2|2||d||3"))


def test_a_column_with_a_weight_or_abbreviation_is_no_rival_frequency():
    for second in ("|||Ct|M", "|||2|1"):
        data = read(f"Input|Output|Freq|Count|Max;{second};x|a|3|1|0;|b|1|3|2")
        assert (data.constraints, data.frequencies.tolist()) == (("Count", "Max"), [3, 1])


def test_shares_of_frequencies_that_sum_to_less_than_one():
    data = read(table(before=["Share 75 25 0 0"], frequency="Freq 0.3 0.1 0 0"))
    assert data.constraints == ("Max", "Dep")


def test_huge_violations_do_not_upset_the_search_for_computed_columns():
    assert read(f"{H}|*Mine;x|a|3|1e200||0.5;|b|1||2|0.25").constraints[-1] == "*Mine"
