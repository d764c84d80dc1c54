"""Each named rule has a fixture: a table, and the row or column that the rule decides or asks about."""

from dataclasses import replace

import pytest

from hginterop.errors import column_letters
from hginterop.formats.grid.choices import Question
from hginterop.formats.grid.detect import column_rules, foot, frequency, row_rules, signs, structure, weights_row
from hginterop.formats.grid.detect.layout import detect
from hginterop.formats.grid.detect.rules import Rules
from hginterop.formats.text import text_grid
from hginterop.options.files import ReadOptions
from tests.files.tables import XX, YY, H, X, Y, tabbed
from tests.files.tables import with_columns as table

BODY, GAP = f"{H};{X};{Y}", "_ _ _ _ _"
SUMS, WHOLE, FRACTIONS = "2 2 5 3", "1 1 0 4", "0.3 0.1 0.9 2.7"
SIX = "x|a|3|1||{};|b|1||2|{};|c|4|1|1|{};y|d|5|2|1|{};|e|2||3|{};|f|0|1||{}"
SURFACES = "|Freq|Max|Dep;x|(a)|aa|3|1|;x|a)|aa|3||1;x|b|bb|1|2|;y|(c)|cc|2||1;y|c)|cc|2|1|;y|d|dd|5|2|1"

DECIDED = {
    "labelled-weights": (f"w|||2|1;{BODY}", 1, "weights"),
    "weights-of-the-harmonies": (f"Gewichte|||2|1;{table(f'Mine {SUMS}')}", 1, "weights"),
    "numbers-touching-the-header": (table(weights="2|1"), 2, "weights"),
    "numbers-above-the-table": (f"mine|||2|1;{BODY}", 1, "ignore"),
    "title-above-the-table": (f"Codas;{BODY}", 1, "ignore"),
    "headings-under-the-table": (f"{BODY};;|||Up|Down", 7, "ignore"),
    "words-under-the-table": (f"{BODY};|||p|q", 6, "ignore"),
    "headings-of-another-table": (f"{BODY};;|Form|Prob;|a||2", 7, "ignore"),
    "mistyped-candidate": (f"{H};{X};|e||one|;{Y}", 4, "candidate"),
    "note": (f"{BODY};;Done", 7, "ignore"),
    "title": (f"{H};{X};Second part;{Y}", 4, "ignore"),
    "weights-among-tableaux": (f"{BODY};Weights|||2|0.5", 6, "weights"),
    "numbers-under-a-header": (f"{H};{X};{H};|||2|0.5;{Y}", 5, "weights"),
    "totals-without-candidate": (f"{H};{X};Average:|||9|9;{Y}", 4, "ignore"),
    "sums-without-candidate": (f"{H};{X};||4||;{Y}", 4, "ignore"),
    "numbers-under-the-table": (f"{BODY};;|||7|7", 7, "ignore"),
    "weights-of-another-table": (f"{BODY};;|||7|8;x|a|3|1|", 7, "ignore"),
    "placeholder-weights": (f"{H};zz|zz|zz|1|2;{XX};{YY}", 2, "weights"),
    "first-row": (BODY, 2, "candidate"),
    "weights-as-a-label": (f"{H};{XX};{YY};|weight||2|0.5", 6, "weights"),
    "totals-as-a-label": (f"{BODY};|Total|7|2|4", 6, "ignore"),
    "violated": (BODY, 5, "candidate"),
    "title-over-a-header": ("One;/x/|Max|Dep;a|*|;b||*;Two;/y/|Max|Dep;c|*|;d||*", 5, "ignore"),
    "opens-a-tableau": (f"{H};{X};{H};y|c", 5, "candidate"),
    "two-cells-under-the-table": (f"{BODY};Source|me", 6, "ignore"),
    "input-and-label": (f"{BODY};z|e|1", 6, "candidate"),
    "label-without-input": (f"{H};{XX};{YY};|checked", 6, "ignore"),
    "sentence-apart": (f"{BODY};Sources;|mine", 7, "ignore"),
    "no-violations": (f"{BODY};|e|1", 6, "candidate"),
    "sum-of-all-tableaux": (f"{BODY};|Summe|11", 6, "ignore"),
    "subtotal": (f"{H};{X};|Σ|4;{Y};|Σ|7", 4, "ignore"),
    "means-of-the-rest": (f"{BODY};|Mittel|2.75|0.75|1.5", 6, "ignore"),
    "title-over-an-input": (f"{H};|Eins;{X};|Zwei;{Y}", 5, "ignore"),
    "gives-the-harmonies": (f"{table(f'Mine {SUMS}')};|Gewichte||2|1", 6, "weights"),
    "weights-at-the-foot": (f"{BODY};|my weights||2|1", 6, "weights"),
    "fractions-without-frequency": (f"{BODY};|Mittel||0.7|1.4", 6, "ignore"),
    "input-above-candidates": ("|Max|Dep;/x/;a|1|;b||2;/y/;c|2|1;d||3", 5, "input"),
    "input-with-weights": ("|Max|Dep;/x/|2.5|1;a|1|;b||2", 2, "weights"),
    "proportions-after-the-candidates": (table(frequency="Anteil 0.75 0.25 0.5 0.5"), "C", "frequency"),
    "large-after-the-candidates": (table(frequency="Anzahl 20 1 5 0"), "C", "frequency"),
    "constraint-after-the-candidates": (table(frequency=None), "C", "constraint"),
    "marks-in-a-papers-tableau": ("/x/|Mine|Yours;a|1|;b||*", "B", "constraint"),
    "words-after-a-gap": (table(GAP, "Kind p q r 1"), "G", "ignore"),
    "words": (table("Kind one two six ten"), "F", "ignore"),
    "unnamed-after-a-gap": (table(GAP, f"_ {WHOLE}"), "G", "ignore"),
    "unnamed-and-computed": (table("_ 0.5 _ 0.25 _"), "F", "computed"),
    "tableau-probability": (table(f"tab.prob {WHOLE}"), "F", "ignore"),
    "harmony": (table(f"Mine {SUMS}", weights="2|1"), "F", "computed"),
    "headed-as-computed": (table(f"Z {FRACTIONS}"), "F", "computed"),
    "harmony-before-its-exponent": (table(f"Mine {SUMS}", "Yours 0.1353 0.1353 0.0067 0.0498"), "F", "computed"),
    "weighted": (table("Age 23 23 23 23", weights="2|1|1"), "F", "constraint"),
    "headed-as-a-prediction": (table(f"Model_2 {FRACTIONS}"), "F", "computed"),
    "counts-the-rows": (f"{H}|Nummer;{SIX.format(1, 2, 3, 4, 5, 6)}", "F", "ignore"),
    "one-value-for-each-tableau": (table("Alter 23 23 41 41"), "F", "ignore"),
    "dwarfs-the-others": (table("Dauer 712 434 801 755"), "F", "ignore"),
    "never-zero-and-so-headed": (table("Rating 7 2 5 1"), "F", "ignore"),
    "abbreviated": (table("Mine 2 1 1 2", short="M|D|m"), "F", "constraint"),
    "empty-and-apart": (table(GAP, "Extra _ _ _ _"), "G", "ignore"),
    "fractions-after-a-gap": (table(GAP, "Mine 0.3 0 0.9 2.7", weights="2|1"), "G", "computed"),
    "level-constraint": (table("Mine 1 1 _ _"), "F", "constraint"),
    "named-numbers": (table("Subject 1 _ _ 1"), "F", "constraint"),
    "bookkeeping-after-the-end": (table(f"H {FRACTIONS}", "Item 1 1 2 2"), "G", "ignore"),
    "computed-after-the-end": (table(f"H {FRACTIONS}", f"Z {WHOLE}"), "G", "computed"),
    "counts-after-the-end": (table(f"H {FRACTIONS}", f"Mine {WHOLE}"), "G", "ignore"),
    "beside-the-table": (table(f"H {FRACTIONS}", f"Mine {FRACTIONS}"), "G", "ignore"),
    "surface-beside-candidate": (f"Input|Candidate|Surface{SURFACES}", "B", "parse"),
    "parses-in-the-sheets-tableaux": (
        "||||1|2|;Input|Form|Output|Freq|Max|Dep|p;"  # e^-1, e^-2, e^-3 and 1, over their sum
        "x|u|a|3|1||0.2369;x|u|b|1||1|0.0871;x|v|a|3|1|1|0.0321;x|v|b|1|||0.6439",
        "B",
        "parse",
    ),
    "all-negative": (f"{H};x|a|3|-1|;|b|1||-2", "violation_signs", "negative"),
    "as-written": (f"{H};x|a|3|1|-1;|b|1|2|", "violation_signs", "as-written"),
}
ASKED = {
    "first-candidate-without-label": (f"{H};x||9|9|9;{XX}", "B2"),
    "other-header": (f"{H};{X};|||Dep|Max;{Y}", "4"),
    "overt-form-without-parse": ("Input|Output|Hidden|Freq|Max|Dep;x|A|a|3|1|;|B;|C|c|1||2", "C3"),
    "input-or-note": (f"{H};{X};y;|c|5|2|1", "A4"),
    "input-without-candidate": (f"{H};{XX};x;{YY}", "B4"),
    "numbers-at-the-foot": (f"{BODY};||9|9|9", "B6"),
    "numbers-without-candidate": (f"{H};{X};||9|9|9;{Y}", "B4"),
    "label-apart": (f"{BODY};;|mine", "B7"),
    "sum-of-one-tableau": (f"{H};{X};|alle|4", "B4"),
    "subtotal-or-candidate": (f"{H};x|a|1|1|;|b|0||2;|Σ|1;y|c|0|2|1;|d|1||3;|Σ|1", "B4"),
    "numbers-without-frequency": (f"{BODY};|Gewichte||4|9", "B6"),
    "labelled-as-a-total": (f"{BODY};|Total|12|1|", "B6"),
    "constraint-or-frequencies": (table(frequency="Mine 2 1 0 1"), "C1"),
    "unnamed": (table("_ _ 1 _ 1"), "F3"),
    "heading-of-a-result": (table(f"Error {WHOLE}"), "F1"),
    "like-frequencies": (table("Anzahl 40 12 55 0", frequency=None), "E1"),
    "after-a-gap": (table(GAP, f"Mine {WHOLE}"), "G1"),
    "formulas-of-a-result": (table(f"Mine {WHOLE}"), "F1"),
    "follows-from-the-others": (table("Mine 0.7 0.3 0.45 0.55"), "F1"),
    "unlike-violations": (table("Urteil 7 2 5 1"), "F1"),
    "constraint-after-the-end": (table(f"H {FRACTIONS}", f"*Coda {WHOLE}"), "G1"),
    "one-frequency-for-each-form": (f"Input|Candidate|Heard{SURFACES}", "C1"),
    "mostly-negative": (f"{H};x|a|3|-1|*;|b|1||-2", "E2"),
    "lone-negative": (f"{H};x|a|3|1|-1;|b|1||2", "E2"),
}


def layout_of(text, **facts):
    return detect(replace(text_grid(tabbed(text), "a.txt"), **facts), ReadOptions())


def test_every_rule_has_a_fixture_and_a_name_of_its_own():
    modules = (column_rules, foot, frequency, row_rules, signs, structure, weights_row)
    lists = {id(own): own for module in modules for own in vars(module).values() if isinstance(own, Rules)}
    names = [rule.name for rules in lists.values() for rule in rules]
    assert len(names) == len(set(names))
    assert set(names) <= DECIDED.keys() | ASKED.keys()


@pytest.mark.parametrize("rule", DECIDED)
def test_a_rule_that_decides(rule):
    text, where, role = DECIDED[rule]
    layout = layout_of(text)
    verdicts = {row + 1: own for row, own in layout.rows.items()}
    verdicts |= {column_letters(column): own for column, own in layout.columns.items()}
    verdicts |= {name: own.verdict for name, own in layout.signs.items()}
    assert (verdicts[where].rule, verdicts[where].role) == (rule, role)
    if isinstance(where, int):
        assert (where - 1 in layout.candidate_rows) == (role == "candidate")


@pytest.mark.parametrize("rule", ASKED)
def test_a_rule_that_asks(rule):
    text, cell = ASKED[rule]
    with pytest.raises(Question) as asked:
        layout_of(text, computed={5: "SUMPRODUCT"} if rule == "formulas-of-a-result" else {})
    place = asked.value.place
    assert (asked.value.rule, f"{'' if place.column is None else column_letters(place.column)}{place.row + 1}") == (
        rule,
        cell,
    )
