"""A sheet's own harmonies and probabilities are recomputed, and settle how it is read."""

import math

import pytest

import hginterop
from tests.files.tables import aside, labels, question, read
from tests.files.tables import with_columns as table

# With the weights 2 and 1, the harmonies are 2 2 5 3. With 2 and 0.5, they are 2 1 4.5 1.5.
HARMONY = "2 1 4.5 1.5"
LOWER = [1 / (1 + math.e), 1 / (1 + 1 / math.e), 1 / (1 + math.e**3), 1 / (1 + math.e**-3)]
HIGHER = [1 - share for share in LOWER]


def cells(values, digits=6):
    return " ".join(f"{value:.{digits}f}" for value in values)


def chances(data):
    return hginterop.score(data, "maxent").probabilities


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ([f"H {HARMONY}"], "harmonies (column F)"),
        (["H -2 -1 -4.5 -1.5", f"P {cells(LOWER)}"], "harmonies (column F) and probabilities (column G)"),
        ([f"P {cells(LOWER, 2)}"], "probabilities (column F)"),
        (
            [f"Wert {HARMONY}", f"Anteil {cells([100 * p for p in LOWER], 2)}"],
            "harmonies (column F) and probabilities (column G)",
        ),
        (["eH 0.135335 0.367879 0.011109 0.223130"], "exponentiated harmonies (column F)"),
    ],
)
def test_a_reading_that_reproduces_them_says_so(columns, said):
    data = read(table(*columns, weights="2|0.5"))
    assert data.notes[-1] == f"This reading reproduces the sheet's own {said}."
    assert chances(data) == pytest.approx(LOWER)


def test_weights_that_were_saved_rounded_still_reproduce_them():
    """The weights were 2.014 and 0.504."""
    assert "reproduces" in read(table("H 2.014 1.008 4.532 1.512", weights="2.01|0.5")).notes[-1]
    assert "differ" in read(table("H 2.03 1.008 4.532 1.512", weights="2.01|0.5")).notes[-1]


@pytest.mark.parametrize(
    ("column", "said"),
    [
        (
            "H 2 1 4.5 1.52",
            "1 of the sheet's own 4 harmonies differ from what its weights give: cell F6 has 1.52, not 1.5.",
        ),
        (
            "Harmony -2 -1 -9 -3",
            "2 of the sheet's own 4 harmonies differ from what its weights give: cell F5 has -9, not -4.5.",
        ),
        (
            f"P {cells([0.3, 0.7, *LOWER[2:]])}",
            "2 of the sheet's own 4 probabilities differ from what its weights give under MaxEnt: cell F",
        ),
    ],
)
def test_where_none_does_the_worst_cell_is_named(column, said):
    data = read(table(column, weights="2|0.5"))
    assert data.notes[-1].startswith(said)
    assert not any("reproduces" in note for note in data.notes)


def test_observed_shares_are_not_taken_for_stale_predictions():
    assert "sheet's own" not in read(table("P 0.75 0.25 0.714 0.286", weights="2|0.5")).notes[-1]


@pytest.mark.parametrize("theirs", [LOWER, HIGHER])
@pytest.mark.parametrize("weights", ["2|0.5", "-2|-0.5"])
@pytest.mark.parametrize("negative", [False, True])
def test_the_signs_are_those_that_give_the_sheets_probabilities(theirs, weights, negative):
    text = table(f"P {cells(theirs)}", weights=weights)
    if negative:
        text = text.replace("|3|1||", "|3|-1||").replace("||2|0.7", "||-2|0.7").replace("||2|0.2", "||-2|0.2")
        text = text.replace("|5|2|1|", "|5|-2|-1|").replace("|2||3|", "|2||-3|")
    data = read(text)
    assert chances(data) == pytest.approx(theirs)
    assert data.notes[-1].startswith("This reading reproduces")


def test_the_users_signs_outrank_the_sheets():
    data = read(table(f"P {cells(HIGHER)}", weights="-2|-0.5"), weight_signs="negative")
    assert chances(data) == pytest.approx(LOWER)
    assert data.notes[-1].startswith("4 of the sheet's own 4 probabilities differ")


def test_a_slip_is_asked_about_even_if_the_sheet_computes_with_it():
    text = "Input|Output|Freq|Max|Dep|H;|||2|1;x|a|3|-1||-2;|b|1||2|2;y|c|5|-2|-1|-5;|d|2||-3|-3"
    assert question(text)[1] == "either negative as-written"
    assert "1 of the sheet's own 4 harmonies differ" in read(text, violation_signs="either").notes[-1]


ALL_FOUR = [math.exp(-h) / sum(math.exp(-g) for g in (2, 1, 4.5, 1.5)) for h in (2, 1, 4.5, 1.5)]


def test_tableaux_are_joined_or_split_as_the_sheets_probabilities_are():
    assert labels(joined := read(table(f"P {cells(ALL_FOUR)}", weights="2|0.5"))) == "x:a,b,c,d"
    assert chances(joined) == pytest.approx(ALL_FOUR)
    one_input = table(f"P {cells(LOWER)}", "Trial 1 1 2 2", weights="2|0.5").replace(";y|", ";|")
    assert labels(read(one_input)) == "x:a,b x:c,d"
    assert labels(read(one_input, repeated_inputs="pool")) == "x:a,b,c,d"


def test_a_question_that_the_sheet_answers_is_not_asked():
    rows = ["x|a|3|1|", "y|c|5|2|1", "x|b|1||2", "y|d|2||3"]
    shares = [LOWER[k] for k in (0, 2, 1, 3)]
    text = ";".join(
        ["Input|Output|Freq|Max|Dep|P", "|||2|0.5", *(f"{row}|{p:.6f}" for row, p in zip(rows, shares, strict=True))]
    )
    assert labels(data := read(text)) == "x:a,b y:c,d"
    assert (
        "Rows with the same input are one tableau: only that reading reproduces the sheet's own figures." in data.notes
    )
    assert question(text.replace("|||2|0.5;", ""))[1] == "separate pool"


def test_the_constraints_are_those_that_the_sheet_sums():
    data = read(table("Mine 1 0 0 1", f"H {HARMONY}", weights="2|0.5|3"))
    assert (data.constraints, aside(data)[0]) == (("Max", "Dep"), "column F: the sheet's own harmonies leave it out")
    assert len(read(table("Mine 1 0 0 1", f"H {HARMONY}", weights="2|0.5|3"), column="F=constraint").constraints) == 3
    assert read(table("tab.prob 1 0 0 1", "H 5 1 4.5 4.5", weights="2|0.5|3")).constraints == ("Max", "Dep", "tab.prob")


def test_summed_probabilities_show_hidden_structure():
    odds = [math.exp(-h) for h in (2, 0.5, 4)]
    first = (odds[0] + odds[1]) / sum(odds)
    text = f"Input|Output|Heard|Max|Dep|P;|||2|0.5;x|a1|one|1||{first};x|a2|one||1|{first};x|b|two|2||{1 - first}"
    data = read(text)
    assert (data.overt, data.candidates) == (("one", "one", "two"), ("a1", "a2", "b"))
    assert data.notes[-1].startswith("This reading reproduces")
