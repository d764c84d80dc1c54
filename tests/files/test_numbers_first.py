"""The thresholds by which numbers are judged, each from both sides."""

import numpy as np
import pytest

from hginterop.formats.grid import computed, sums
from hginterop.formats.grid.grouping import Groups
from hginterop.formats.grid.profiles import unusual_columns
from tests.files.tables import XX, YY, H, X, Y, aside, assert_plain, labels, question, read
from tests.files.tables import with_columns as table

FACTS = (
    "level",
    "on_first_rows",
    "counts_rows",
    "counts_candidates",
    "counts_tableaux",
    "exceeds",
    "is_measure",
    "dwarfs",
    "is_striking",
)
MARKS = "1 0 0 2 0 1"


def numbers(text):
    return np.array([float(word) for word in text.split()])


def profile(values, others=(MARKS,), starts=(0, 2, 4), **keywords):
    values = numbers(values)
    columns = np.column_stack([*(numbers(own)[: len(values)] for own in others), values])
    groups = Groups(np.array([start for start in starts if start < len(values)]), len(values))
    return unusual_columns(columns, groups, **keywords).get(len(others))


@pytest.mark.parametrize(
    ("values", "facts"),
    [
        ("1 0 0 3 1 0", None),
        ("0 0 0 0 0 0", None),
        ("9 0 0 9 9 0", None),
        ("10 0 0 10 1 0", "exceeds dwarfs"),
        ("10 0 0 9 1 0", "exceeds"),
        ("10 0 0 0 0 0", "exceeds"),
        ("9 0 0 10 0 0", "exceeds"),
        ("30 0 0 10 0 0", "exceeds dwarfs"),
        ("31 0 0 10 0 0", "exceeds dwarfs is_striking"),
        ("-31 0 0 -10 0 0", "exceeds dwarfs is_striking"),
        ("31 0 0 1 1 0", "exceeds"),
        ("1 1 0 0 1 1", "level"),
        ("4 4 1 1 4 4", "level is_measure"),
        ("5 5 0 0 1 1", "level exceeds is_striking"),
        ("0.5 0.5 1 1 1 1", "level exceeds is_striking"),
        ("1 1 2 2 3 3", "level counts_tableaux is_striking"),
        ("1 1 2 2", "level"),
        ("1 0 1 0 1 0", "on_first_rows"),
        ("1 0 2 0 3 0", "on_first_rows counts_tableaux is_striking"),
        ("23 0 12 0 11 0", "on_first_rows exceeds dwarfs is_striking"),
        ("5 0 1 0 1 0", "on_first_rows exceeds"),
        ("0 1 0 1 0 1", None),
        ("1 2 3 4", "counts_rows is_striking"),
        ("1 2 3", ""),
        ("1 2 2 1", "counts_candidates"),
        ("1 2 1", ""),
        ("1 3 3 1 3 3", ""),
        ("1 4 3 1 3 3", "is_measure"),
        ("1 4 3 1 3", ""),
        ("1 5 2 1", "exceeds is_measure is_striking"),
        ("0.5 1 2 1", "exceeds is_measure is_striking"),
    ],
)
def test_what_a_columns_numbers_show(values, facts):
    found = profile(values)
    assert (found and " ".join(fact for fact in FACTS if getattr(found, fact))) == facts


@pytest.mark.parametrize(
    ("others", "typical", "largest", "whole"),
    [
        (["1 0 0 0 0 1", "3 0 0 1 0 0"], 1, 3, True),
        (["1 0 0 0 0 1", "3 0 0 1 0 0", "0 2 0 0 0 1"], 2, 3, True),
        (["1 0 0 0 0 1", "0 10 0 1 0 0"], 1, 1, True),
        (["0 12 0 1 0 0"], 12, 12, True),
        (["0 7.5 0 1 0 0", MARKS, "0 8.5 0 1 0 0"], 2, 2, True),
        ([MARKS, "0 7.5 0 1 0 0", MARKS], 2, 2, False),
        (["0 7.5 0 1 0 0"], 7.5, 7.5, False),
        ([MARKS, "4 0 1 0 1 0"], 2, 4, True),
        ([MARKS, "5 0 1 0 1 0"], 2, 2, True),
        ([MARKS, "1.5 0 1 0 1 0", MARKS], 2, 2, True),
        (["1 2 1 3 1 4", "3 3 0 0 1 1", "0 0 0 0 0 0"], None, 0, False),
    ],
)
def test_the_standard_that_the_other_columns_set(others, typical, largest, whole):
    found = profile("1 2 1 1 1 3", others)
    assert (found.typical, found.largest, found.others_whole) == (typical, largest, whole)


def test_a_column_is_judged_beside_the_others():
    assert profile("15 0 0 15 0 0", ["3 0 0 1 0 0"]).dwarfs
    assert not profile("14 0 0 14 0 0", ["3 0 0 1 0 0"]).dwarfs
    assert [profile(f"{top} 1 1 2", ["6 0 0 1"]).exceeds for top in (7, 8)] == [False, True]
    assert [profile(f"{top} 1 1 2 1 2", ["6 0 0 1 0 0"]).is_measure for top in (6, 7)] == [False, True]
    assert not any(getattr(profile("700 400 500 90", ["1 1 2 1"]), fact) for fact in FACTS)
    assert profile("1 2 1 1 1 3", [MARKS, "0 3 0 0 0 0"], unlikely=[1]).largest == 2
    assert profile("1 0 0 3 1 0", wanted=[1]) is not None


def test_one_tableau_and_tableaux_of_one_candidate():
    assert not profile("1 2 3 4", starts=[0]).counts_rows
    assert profile("1 0 0 0", starts=[0]) is None
    lone = profile("1 1 1 1", starts=range(4))
    assert not (lone.level or lone.on_first_rows or lone.counts_candidates)


def test_fractions_that_candidates_share_are_a_gradient_constraint():
    assert not profile("0.2 0.2 0.8 0.8 0.2 0.8", starts=[0]).is_measure
    assert not profile("0.2 0.2 0.8 0.8 0.3 0.8", starts=[0]).is_measure
    assert profile("0.2 0.4 0.8 0.8 0.3 0.8", starts=[0]).is_measure


ABOVE = np.array([[3, 1, 0, 23], [1, 0, 2, 23], [5, 2, 1, 23]], float)


@pytest.mark.parametrize(
    ("row", "counts", "found"),
    [
        ("9 0 0 0", 0, 1),
        ("9 3 3 0", 0, 3),
        ("9 3 3 23", 0, 3),
        ("9 3 0 0", 0, 2),
        ("0 3 3 0", 0, 2),
        ("0 13 7 0", 0, 2),
        ("0 13 3 0", 0, 0),
        ("0 13 7 0", None, 0),
        ("9 3 3 0", None, 3),
        ("9.001 0 0 0", 0, 0),
        ("8 3 3 0", 0, 0),
        ("9 2 3 0", 0, 0),
        ("9 3 3 22", 0, 0),
        ("0 0 0 0", 0, 0),
    ],
)
def test_in_how_many_columns_a_row_is_a_sum(row, counts, found):
    assert sums.sums_above(numbers(row), ABOVE, counts) == found


def test_sums_of_fractions_may_be_rounded_and_one_number_is_no_sum():
    above = np.array([[0.333, 1], [0.333, 0]])
    assert [sums.sums_above(numbers(row), above, 0) for row in ("0.677 1", "0.679 1", "0 1")] == [1, 0, 0]
    assert not sums.is_sum(numbers("2 1"), np.ones((2, 2)), 0)


@pytest.mark.parametrize(
    ("tableaux", "rows", "sure"),
    [
        ("a1 b2 s3, c4 d1 s5", [2, 5], True),
        ("a1 b2 s3, c4 d0 s4", [2, 5], True),
        ("a1 b0 s1, c0 d1 s1", [2, 5], False),
        ("a1 b2 s3, c4 d1 t5", [2, 5], False),
        ("a1 b2 s3, c4 d1 t5, e1 f1 u2", [2, 5, 8], True),
        ("a1 b2 s3, c4 d1 s5, e0 f0 s0", [2, 5, 8], True),
        ("a1 b2 s3, c4 d1 s5, e1 f7", [2, 5], True),
        ("a1 b2 s3, c4 d1 s5, e1 f7, g1 h3", [], False),
        ("a1 b2 s3, c4 d1 s5, s1 f7", [], False),
        ("a1 b2 s3, c4 d1 s5, e1 f1 s3", [2, 5, 8], False),
        ("a1 b2 s3, c4 d1 s5, e1 f1 s3, g1 h1 s3", [], False),
        ("a1 b2 s3, c4 d1 t5, e1 f7", [], False),
        ("a1 b2 s3, c4 d1 s6", [], False),
        ("a1 s1, c4 s4", [], False),
        ("a1 s1, c4 d1 s5", [1, 4], True),
    ],
)
def test_subtotals(tableaux, rows, sure):
    groups = [own.split() for own in tableaux.split(",")]
    cells = [cell for own in groups for cell in own]
    counts, codes = np.array([[float(cell[1:]), 0] for cell in cells]), np.array([ord(cell[0]) for cell in cells])
    offsets = np.cumsum([0, *map(len, groups)])
    found = sums.find_subtotals(counts, offsets, codes, 0)
    assert (found.rows.tolist(), found.sure) == (rows, sure)
    counts[offsets[1] - 1, 1] = 7
    assert not len(sums.find_subtotals(counts, offsets, codes, 0).rows)


@pytest.mark.parametrize(
    ("values", "found"),
    [
        ("1 2 3 4 5 0", True),
        ("-1 -2 -3 -4 -5 0", True),
        ("1 2 3 4 9 0", True),
        ("1 2 3 9 9 0", False),
        ("1 2 3 4 9 9", False),
    ],
)
def test_harmonies_are_known_despite_a_stale_cell(values, found):
    assert computed.is_harmony(numbers(values), numbers("1 2 3 4 5 0")[:, None], np.ones(1)) == found
    assert not computed.is_harmony(numbers("1 2 3 9"), numbers("1 2 3 4")[:, None], np.ones(1))


@pytest.mark.parametrize(
    ("values", "harmony", "found"),
    [
        ("0.368 0.135", "1 2", True),
        ("2.718 7.39", "1 2", True),
        ("0.731 0.269", "1 2", True),
        ("0.269 0.731", "1 2", True),
        ("0.374 0.135", "1 2", False),
        ("0.5 0.5", "1 1", False),
        ("1 0", "0 50", False),
        ("0.999 0", "0 701", False),
    ],
)
def test_exponentials(values, harmony, found):
    assert computed.is_exponential(numbers(values), numbers(harmony), Groups(np.array([0]), 2)) == found


BODY, BARE = f"{H};{X};{Y}", "Input|Output|Max|Dep|Id;x|a|1||;|b||2|1;y|c|2|1|1;|d||3|"


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (f"{BODY};|e|0|0.5|1.5", "e"),
        (f"{BODY};|e||1|1", "e"),
        (f"{BODY};|e||9|", "e"),
        (f"{BODY};|e||9|0", "e"),
        (f"{BODY};z|e||1|;|f||9|9", "f"),
        (f"{H};x|a|3|1|;|b|||2;{Y};|e||0.5|", "e"),
        (f"{H};x|a|3|1|;|b|||2;{Y};|e||9|9", "e"),
        (f"{H};x|a|3|0.5|;|b|1||2.5;{Y};|e||0.5|1.5", "e"),
        (f"{H};x|a|3|1|;|b||0.5|1.5", "b"),
        (f"{BARE};|e|0.5|1|", "e"),
        (f"{BARE};|e|3||", "e"),
        (f"{BARE};|e|0.5|0.5|0.5", "d"),
        (f"{BARE};|e|3|6|2", "d"),
        (f"{BODY};|mean||0.7|1.4;|sd||0.2|0.3;|se||0.1|0.2", "d"),
        (f"{H};{XX};{YY};Σ|all|11||", "d"),
        (f"{H};{X};|Σ|4;{Y};|Σ|7;|all|11", "d"),
        ("/x/|n|Max|Dep;a|3|1|;b|1||2;Σ|4;/y/|n|Max|Dep;c|5|2|1;d|2||3;Σ|7", "d"),
        ("Input|Output|Dauer|Zahl|Max|Dep;x|a|400|30|1|;|b|500|10||2;y|c|450|50|2|1;|d|600|0||3;|Σ||90", "d"),
    ],
)
def test_the_last_row(text, last):
    assert read(text, column=["Zahl=frequency"] if "Zahl" in text else []).candidates[-1] == last


@pytest.mark.parametrize(
    "text",
    [
        f"{BODY};|e||0.5|",
        f"{BODY};|e||3|1",
        f"{BODY};z|e||4|9",
        f"{BARE};|e|3|6|",
        f"{H}|Id;x|a|3|1|;|b|1||2|1;y|c|5|2|1;|e||1|1|1",
    ],
)
def test_a_last_row_that_is_asked_about(text):
    assert question(text)[1].startswith(f"{text.count(';') + 1}=candidate")


def test_a_total_under_frequencies_with_an_unknown_heading():
    assert_plain(read(f"{table(frequency='Zahl 3 1 5 2')};|Σ|11", column="C=frequency"))
    for counts, total in (("40 1 50 2", 93), ("0.75 0.25 1 0", 2)):
        assert labels(read(f"{table(frequency=f'Zahl {counts}')};|Σ|{total}")) == "x:a,b y:c,d"


SIX = "Input|Output|Freq|Max|Dep|{};x|a|3|1||{};|b|1||2|{};y|c|4|1|1|{};|d|5|2|1|{};z|e|2||3|{};|f|0|1||{}"


@pytest.mark.parametrize(
    ("column", "role"),
    [
        ("Mine 2 2 3 3 2 2", "aside"),
        ("*Mine 2 2 3 3 2 2", "constraint"),
        ("*Mine 1 1 2 2 3 3", "constraint"),
        ("*Mine 23 23 41 41 23 23", "aside"),
        ("Mine 0 0 1 1 1 1", "aside"),
        ("Mine _ _ 1 1 1 1", "constraint"),
        ("Age _ _ 1 1 1 1", "aside"),
        ("Mine 1 _ 2 _ 3 _", "asked"),
        ("Mine 5 _ 6 _ 7 _", "aside"),
        ("Item 1 _ 2 _ 3 _", "aside"),
        ("Item 3 _ 1 _ 2 _", "asked"),
        ("Item 1 _ 1 _ 2 _", "constraint"),
        ("Item 3 0 1 0 2 0", "constraint"),
        ("Item 7 _ 1 _ 1 _", "aside"),
        ("Mine 7 _ 1 _ 1 _", "asked"),
        ("Mine 7 0 1 0 1 0", "constraint"),
        ("Mine 1 2 3 4 5 6", "aside"),
        ("*Mine 1 2 3 4 5 6", "constraint"),
        ("Index 1 2 1 2 1 2", "aside"),
        ("Mine 1 2 1 2 2 1", "asked"),
        ("Mine * ** * ** ** *", "constraint"),
        ("Mine 1 2! 1 2 2 1", "constraint"),
        ("Rating 1 3 1 2 2 3", "aside"),
        ("Rating 0 7 1 2 2 3", "asked"),
        ("RT 400 _ 500 450 _ 600", "aside"),
        ("RT~(ms) 400 _ 500 450 _ 600", "aside"),
        ("Mine 400 _ 500 450 _ 600", "asked"),
        ("*Mine 400 20 500 450 30 600", "constraint"),
        ("Mine 1 3 1 2 2 3", "constraint"),
    ],
)
def test_a_column_of_numbers_after_the_constraints(column, role):
    text = SIX.format(*("" if cell == "_" else cell.replace("~", " ") for cell in column.split()))
    if role == "asked":
        assert question(text)[1] == "F=constraint F=ignore"
    else:
        assert len((data := read(text)).constraints) == 2 + (role == "constraint")
        assert len(data.columns) == len(aside(data)) == (role == "aside")


def test_a_missing_weight_or_a_family_name_tips_the_balance():
    for cells in ("1 2 3 4", "2 2 3 3", "400 _ _ 600"):
        assert read(table(f"Mine {cells}", weights="2|1")).constraints == ("Max", "Dep")
    assert len(read(table("Mine 2 2 3 3")).constraints) == 3
    assert len(read(table("Stress-L 1 _ _ 2", "Stress-R 7 2 5 1")).constraints) == 4
    assert question(table("Strea-L 1 _ _ 2", "Stress-R 7 2 5 1"))[1] == "G=constraint G=ignore"
    assert len(read(table("Stress-L 1 _ _ 2", "Stress-R 70 20 50 10")).constraints) == 3


@pytest.mark.parametrize("before", ["Alter 23 23 41 41", "Alter 23 _ 41 _", "Nummer 1 2 3 4", "RT 400 500 450 600"])
def test_a_covariate_before_frequencies_with_an_unknown_heading(before):
    data = read(table(frequency=before, before=["Zahl 40 1 50 0"]), column=["C=ignore"] if "Nummer" in before else [])
    assert (data.frequencies.tolist(), data.constraints) == ([40, 1, 50, 0], ("Max", "Dep"))


def test_frequencies_that_only_first_candidates_have():
    assert read(table(frequency="Zahl 40 _ 50 _")).frequencies.tolist() == [40, 0, 50, 0]


@pytest.mark.parametrize(
    "text",
    [
        f"{H};{XX};x Σ|all|4|1|2;{YY};y Σ|all|7|2|4",
        f"{H};alle|Summe|11|3|6;{X};{Y}",
        f"{H};|Summe|11|3|6;{X};{Y}",
        f"{H};|Gewichte||1.5|2.5;{X};{Y}",
        f"{H};Modell|Gewichte||1.5|2.5;{X};{Y}",
        f"{H};{X};|Gewichte||1.5|2.5;{Y};|Gewichte||1.5|2.5",
        f"{H};{X};|Subtotal|4;{Y}",
        f"Constraint|Weight||{H};Max|2||x|a|3|1|;Dep|1|||b|1||2;|||y|c|5|2|1;||||d|2||3",
    ],
)
def test_totals_and_weights_elsewhere_than_at_the_foot(text):
    assert_plain(read(text))


def test_candidates_that_are_sums_by_chance():
    halves = "x|a|0.25|1|;|b|0.25||2;|c|0.5||;y|a|0.3|1|;|b|0.2||1;|c|0.5||"
    assert labels(read(f"{H};{halves}")) == "x:a,b,c y:a,b,c"
    assert question(f"{H};x|a|20|1|;|b|30||2;|Σ|50||;y|c|10|1|;|d|40||1;|Σ|50||")[1] == "4,7=candidate 4,7=ignore"
    assert question(f"{H};x|a|3|1|;|b|||2;{Y};|e||0.5|1")[1].startswith("6=candidate")
    assert question(f"{H};x|a|2|1|;|b|3||2;|c|5||;y|a|3|1|;|b|1||1;|c|4||")[1] == "4,7=candidate 4,7=ignore"
    assert question(f"{H};{X};|e|6|1|1;|Σ|10;{Y}")[1] == "5=candidate 5=ignore"
    assert labels(read(f"{H};{X};|e|5|1|1;|f|9;{Y}")) == "x:a,b,e,f y:c,d"
    assert labels(read(f"{H};z|e|4|1|1;{X};{Y}")) == "z:e x:a,b y:c,d"
