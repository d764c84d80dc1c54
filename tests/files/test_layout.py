"""The Layout: how it is shown, overridden, stored and checked; and the layouts and encodings that it covers."""

import shutil
from itertools import permutations

import openpyxl
import pytest

import hginterop
from hginterop.formats.files import parse
from hginterop.options.files import ReadOptions
from tests.files.tables import XX, YY, H, X, Y, assert_plain, labels, question, read, refusal, tabbed
from tests.files.tables import with_columns as table
from tests.support import FIXTURES, run, workbook

GAP = "_ _ _ _ _"


def saved(tmp_path, text):
    rows = [[float(cell) if cell.lstrip("-").isdigit() else cell for cell in row.split("|")] for row in text.split(";")]
    return workbook(tmp_path / "a.xlsx", rows)


def edit(path, sheet, change):
    book = openpyxl.load_workbook(path)
    change(book[sheet])
    book.save(path)


def negate(area):
    def change(sheet):
        for cell in (cell for row in sheet[area] for cell in row if cell.value):
            cell.value = -cell.value

    return change


def test_show_prints_it_and_json_holds_it(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(tabbed(f"Codas;{table('Age 23 23 41 41', weights='2|1')};|Summe|11"))
    lines = [" ".join(line.split()) for line in run("show", path).out.splitlines()]
    assert {
        "Layout of A2:E7",
        "Rows 4-7 candidates labelled, under the header",
        "Columns D-E constraints weighted",
    } <= set(lines)
    assert "Set aside" not in run("show", path).err
    layout = run("show", path, "--json").json["layout"]
    assert [(own["first"], own["last"], own["role"]) for own in layout["rows"]] == [
        *[(1, 1, "ignore"), (2, 2, "names"), (3, 3, "weights"), (4, 7, "candidate"), (8, 8, "ignore")]
    ]
    assert [own["role"] for own in layout["columns"]] == [
        "input",
        "candidate",
        "frequency",
        *["constraint"] * 2,
        "ignore",
    ]
    assert layout["columns"][-1] | {"reason": ""} == {
        **{"column": "F", "heading": "Age", "role": "ignore", "rule": "one-value-for-each-tableau", "reason": ""}
    }
    assert (layout["region"], layout["separator"], layout["violation_signs"]["role"]) == ("A2:E7", "tab", "as-written")


@pytest.mark.parametrize(
    "words", [["score"], ["fit"], ["explain", "--tableau", "1"], ["compare", "--no-tests"], ["simulate"]]
)
def test_every_command_says_what_was_set_aside(tmp_path, words):
    (path := tmp_path / "a.txt").write_bytes(tabbed(f"{table('Age 23 23 41 41', weights='2|1')};|Summe|11"))
    assert 'Set aside: row 7 ("Summe"), column F ("Age").' in run(words[0], path, *words[1:], "--model", "maxent").err


def test_one_question_covers_each_column_or_row_with_the_same_doubt():
    message, answers = question(table("Eins 7 2 5 1", "Zwei 1 6 2 3", "Mine 1 _ _ 1", "Drei 2 2 7 1"))
    assert (message[:50], answers) == (
        'cell F1: each of "Eins", "Zwei", "Drei" may be a c',
        "F-G,I=constraint F-G,I=ignore",
    )
    assert question(f"{H};{X};y;|c|5|2|1;z;|d|2||3")[1] == "4,6=input 4,6=ignore"
    assert labels(read(f"{H};{X};y;|c|5|2|1;z;|d|2||3", row="4,6=input")) == "x:a,b y:c z:d"


@pytest.mark.parametrize("columns", ["F-H", "f:h", "F-", "H-F", "F,G-H", "F, G, H"])
def test_a_range_of_columns(columns):
    assert_plain(read(table("Eins 1 _ _ 1", "Zwei _ 1 _ _", "Drei _ _ 1 _"), column=f"{columns}=ignore"))


def test_constraints_go_on_past_an_ignored_range():
    data = read(table("Eins 7 2 5 1", "Zwei 1 6 2 3", "Mine 1 _ _ 1"), column="F-G=ignore")
    assert (data.constraints, list(data.columns)) == (("Max", "Dep", "Mine"), ["Eins", "Zwei"])


def test_signs_that_the_user_chose_against_the_sheet_are_remembered(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx",
        [[*H.split("|"), "P"], ["", "", "", -2, -1], ["x", "a", 3, 1, 0, 0.731059], ["", "b", 1, 0, 1, 0.268941]],
    )
    assert hginterop.read(path).grammars[0].weights == (-2, -1)
    run("score", path, "--weight-signs", "negative", "-o", path)
    run("score", path, "-o", path)
    assert hginterop.read(path).grammars[0].weights == (2, 1)


def test_a_heading_that_looks_like_a_range_is_a_heading():
    assert_plain(read(table("D-E 1 _ _ 1"), column="D-E=ignore"))


def test_headed_columns_may_stand_in_any_order(tmp_path):
    rows = [row.split("|") for row in f"{table('RT 712 434 801 755')};|Summe|11|||".split(";")]
    for order in permutations(range(6)):
        if order.index(3) < order.index(4):
            text = ";".join("|".join(row[column] for column in order) for row in rows)
            assert_plain(read(text))
    path = saved(tmp_path, ";".join("|".join(row[::-1]) for row in rows))
    before = run("score", path, "--weights", "Max=2,Dep=1", "-o", path, "--json").json
    assert run("score", path, "-o", path, "--json").json["models"] == before["models"]
    assert [cell.value for cell in openpyxl.load_workbook(path)["Data"][1][:6]] == rows[0][::-1]


def test_stale_totals_are_asked_about():
    assert question(f"{H};{X};|Σ|4;{Y};|Σ|7;z|e|1|1|;|f|1||1;|Σ|3")[1] == "4,7,10=candidate 4,7,10=ignore"
    assert question(f"{H};{X};{Y};|Total N|12")[1] == "6=candidate 6=ignore"


def side_by_side(*tables):
    return ";".join("||".join(rows) for rows in zip(*(own.split(";") for own in tables), strict=True))


def test_tables_side_by_side_get_one_question():
    plain = f"{H};{X};{Y}"
    text = side_by_side(plain.replace("|3|1|", "|9|1|"), plain, plain.replace("|5|", "|8|"))
    assert question(text)[1] == "G-=ignore A-F,M-=ignore A-L=ignore"
    assert_plain(read(text, column="A-F,M-=ignore"))
    assert read(text, column="A-L=ignore").frequencies.tolist() == [3, 1, 8, 2]
    assert_plain(read(side_by_side(plain, plain)))


def test_the_lower_of_two_tables_can_be_read():
    text = f"Input|Output|Freq|Dep|Max;z|e|1|1|;|f|1||1;{H};{X};{Y}"
    assert_plain(read(text, row=question(text)[1].split()[-1]))


PRIORS = "|||cost|0.02|0.01;|spread:|50|centre:|0|0;|||weights|2|1"


@pytest.mark.parametrize(
    "text",
    [
        f"m0|m1|m2|m3|m4|m5|m6;|||Max|Dep;{X};{Y}",
        f"m0|m1|m2;|||Max|Dep;{X};{Y}",
        "|Freq|Max|Dep;/x/;a|3|1|;b|1||2;/y/;c|5|2|1;d|2||3".replace("/x/", "Input: x").replace("/y/", "Input: y"),
        f"Wort|Alter|Form|Freq|Max|Dep;{XX.replace('x|', 'x|23|')};{YY.replace('y|', 'y|41|')}",
    ],
)
def test_more_layouts(text):
    assert_plain(read(text))


@pytest.mark.parametrize("note", ["", "|||||still to be learned;"])
def test_priors_above_a_solver_header(note):
    body = f"{XX};{YY}".replace("x|", "x|one|").replace("y|", "y|two|")
    assert_plain(data := read(f"{note}{PRIORS};Input|lexeme|Output|Freq|Max|Dep;{body}"))
    assert data.grammars[0].weights == (2, 1)


@pytest.mark.parametrize(
    ("text", "expected", "counts"),
    [
        (
            "T1;;/x/|Max|Dep;a. p|*!;b. ☞ q||*;T2;;/y/|Max|Dep;(a) ☞r|*;(b) s||**!",
            "/x/:a. p,b. q /y/:(a) r,(b) s",
            [0, 1, 1, 0],
        ),
        ("|/x/|Max|Dep;a.|p|*!;b. ☞|q||*", "/x/:p,q", [0, 1]),
        ("UR|x|Max|Dep;SR|p|1|0;|q|0|1!", "x:p,q", [0, 0]),
        ("form|prob|Max|Dep;p|0.75|0|1;q|0.25|1|0", ":p,q", [0.75, 0.25]),
    ],
)
def test_tableaux_with_no_column_of_inputs(text, expected, counts):
    data = read(text)
    assert (labels(data), data.frequencies.tolist(), data.constraints) == (expected, counts, ("Max", "Dep"))


def test_a_candidate_beside_its_surface_form_is_a_parse_only_if_they_share_a_frequency():
    text = "Input|Candidate|Surface|Freq|Max|Dep;x|(a)|A|3|1|;x|a)|A|3||1;x|b|B|1|2|"
    assert (read(text).overt, read(text).frequencies.tolist()) == (("A", "A", "B"), [3, 0, 1])
    assert read(text.replace("a)|A|3||", "a)|A|2||")).overt is None


@pytest.mark.parametrize(("weights", "cell"), [("2|", "E2"), ("2|1.x", "E2"), ("o.5|1", "D2")])
def test_a_weights_row_with_a_gap_or_a_typo_keeps_the_rest(weights, cell):
    (grammar,) = (data := read(table("*Coda 1 _ _ 1", weights=f"{weights}|3"))).grammars
    assert (len(data.constraints), len(grammar.weights), grammar.weights[-1]) == (3, 2, 3)
    assert f"cell {cell}" in grammar.problem


def test_a_file_of_another_kind_is_named_as_such():
    assert "YAML or JSON" in refusal("constraints:;  - name: Max;  - name: Dep;examples:;  - input: x")
    assert "YAML or JSON" in refusal('{"constraints": ["Max"]}')
    assert "no constraints" in refusal(
        "Input|Output|Harmony|Predicted Prob|Given Prob|Freq;x|a|1.5|0.7|1|3;x|b|2.5|0.3|0|0"
    )


PRAAT = (
    '2 constraints\nconstraint [1]: "M\\s{AX}" 2 100 ! a\nconstraint [2]: "%%V%^^2^" 1 100\n'
    '%s1 tableaus\ninput [1]: "x" 2\n'
)
PRAAT_CANDIDATES = ' candidate [1]: "a" 0 1\n candidate [2]: "b" 1 0\n'


@pytest.mark.parametrize("fixed", ["", "0 fixed rankings\n"])
@pytest.mark.parametrize(("start", "strategy"), [("", "OptimalityTheory"), ("<HarmonicGrammar>\n", "HarmonicGrammar")])
def test_a_praat_grammar_without_its_header_and_with_markup(start, strategy, fixed):
    data = parse((start + PRAAT.replace("%s1", f"{fixed}1") + PRAAT_CANDIDATES).encode(), "a.txt", ReadOptions())
    assert (data.constraints, data.grammars[0].weights, data.grammars[0].strategy) == (("MAX", "V2"), (2, 1), strategy)
    assert hginterop.score(data, "maxent", {"M\\s{AX}": 3, "V2": 1}).weights.tolist() == [3, 1]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("word", ["søt", "p’a", "café", "mañana", "bête", "æble", "þing", "“a”", "a–b"])
def test_windows_text(word, end):
    content = tabbed(f"{H};{X};{Y}").decode().replace("x\ta", f"{word}\t{word}").replace("\n", end).encode("cp1252")
    data = parse(content, "a.txt", ReadOptions())
    assert (data.inputs[0], data.source.layout.encoding) == (word, "cp1252")
    assert data.notes[-1].startswith("The text is read as cp1252.")


@pytest.mark.parametrize(
    ("word", "encoding", "given"),
    [
        ("façade", "mac-roman", None),
        ("молоко", "cp1251", None),
        ("ʃa", "utf-16", None),
        ("łąka", "cp1250", "cp1250"),
        ("さくら", "shift-jis", "Shift-JIS"),
    ],
)
def test_other_encodings(word, encoding, given):
    content = tabbed(f"{H};{X};{Y}").decode().replace("x\ta", f"{word}\t{word}").replace("\n", "\r").encode(encoding)
    assert parse(content, "a.txt", ReadOptions(encoding=given)).inputs[0] == word


def test_a_wrong_encoding_is_named():
    assert 'no encoding "klingon"' in refusal(f"{H};{X}", encoding="klingon")
    assert "not text in ascii" in refusal(f"{H};{X};ø|c|1|1|", encoding="ascii")


def test_the_workbook_keeps_the_users_answers_while_their_columns_stay(tmp_path):
    path = saved(tmp_path, table("Urteil 7 2 5 1", frequency="Anzahl 3 1 2 0"))
    assert (
        run("score", path, "--weights", "1,1", "--column", "C=frequency", "--column", "F=ignore", "-o", path).status
        == 0
    )
    data = hginterop.read(path)
    assert (data.constraints, data.frequencies.tolist()) == (("Max", "Dep"), [3, 1, 2, 0])
    edit(path, "Data", lambda sheet: sheet.insert_cols(3))
    with pytest.raises(hginterop.AmbiguousError, match="may be a constraint"):
        hginterop.read(path)


@pytest.mark.parametrize("built", [False, True])
def test_negating_a_scored_workbooks_violations_does_not_reverse_the_result(tmp_path, built):
    path = saved(tmp_path, table())
    if built:
        (source := tmp_path / "a.txt").write_bytes(tabbed(table()))
        path = tmp_path / "built.xlsx"
    before = run("score", source if built else path, "--weights", "2,1", "--model", "maxent", "-o", path, "--json").json
    edit(path, "Tableaux" if built else "Data", negate("D3:E6" if built else "D2:E5"))
    assert run("score", path, "--json").json["models"] == before["models"]


def test_rewards_that_the_user_asked_for_stay_rewards_until_their_signs_change(tmp_path):
    path = saved(tmp_path, f"{H};x|a|3|-1|;|b|1||-2")
    run("score", path, "--weights", "1,1", "--violation-signs", "as-written", "-o", path)
    run("score", path, "-o", path)
    assert hginterop.read(path).violations.tolist() == [[-1, 0], [0, -2]]
    edit(path, "Data", negate("D2:E3"))
    assert hginterop.read(path).violations.tolist() == [[1, 0], [0, 2]]


def test_a_version_1_workbook_whose_signs_have_changed_is_asked_about(tmp_path):
    path = shutil.copy(FIXTURES / "version-1.xlsx", tmp_path)
    before = hginterop.read(path).violations
    edit(path, "Tableaux", negate("D3:I18"))
    with pytest.raises(hginterop.AmbiguousError, match="signs of the violations may have been changed"):
        hginterop.read(path)
    assert (hginterop.read(path, violation_signs="negative").violations == before).all()


@pytest.mark.parametrize("suffix", ["txt", "csv", "xlsx"])
@pytest.mark.parametrize(
    ("marks", "counts"),
    [
        ([[1, 712], [0, 434], [2, 801], [0, 755], [1, 300], [0, 90]], [1, 2, 3, 4, 5, 6]),
        ([[1, 1], [0, 2], [2, 3], [0, 4], [1, 5], [0, 6]], [1, 2, 3, 4, 5, 6]),
        ([[1, 0], [0, 1], [0, 0], [0, 1], [1, 0], [0, 0]], [1, 2, 3, 4, 5, 15]),
        ([[1, 0], [0, 1], [0, 0], [0, 1], [1, 0], [0, 0]], [1, 2, 3, 4, 5, 9]),
        ([[-1, 0], [0, -1], [1, 0], [0, -1], [-1, 0], [0, 0]], [1, 2, 4, 4, 5, 6]),
        ([[1, 0], [0, 1], [0, 0], [0, 1], [1, 0], [0.5, 1.5]], [1, 2, 4, 0, 0, 0]),
    ],
)
def test_what_we_write_reads_back_though_its_numbers_look_like_something_else(tmp_path, suffix, marks, counts):
    data = hginterop.read([marks[:3], marks[3:]], frequencies=[counts[:3], counts[3:]])
    hginterop.write(data, path := tmp_path / f"a.{suffix}")
    again = hginterop.read(path)
    assert (again.violations.tolist(), again.frequencies.tolist()) == (marks, counts)
    assert (again.constraints, again.candidates) == (data.constraints, data.candidates)


@pytest.mark.parametrize(
    "above",
    [
        "|||cost|0.02|0.01;|||centre|0|0",
        "|note|50|cost|0.02|0.01;|more|9|centre|0|0;|more|9|square|4|1",
        "||||to learn",
    ],
)
def test_what_stands_above_a_headed_table(above):
    body = f"{XX};{YY}".replace("x|", "x|one|").replace("y|", "y|two|")
    assert_plain(read(f"{above};Input|lexeme|Output|Freq|Max|Dep;{body}"))


def test_a_headed_table_under_a_real_one_is_not_preferred():
    assert_plain(read(f"|||Max|Dep;{X};{Y};;Input|Output|Share|Error;x|a|0.7|0.1"))


def test_priors_above_headings_that_we_dont_know():
    body = f"{XX};{YY}".replace("x|", "400|x|5|").replace("y|", "500|y|2|")
    priors = "|||mu||1.5|2.5;|||sd||3.5|4.5;|||weights||2|1"
    assert_plain(read(f"{priors};Dauer|Wort|Note|Form|Freq|Max|Dep;{body}"))


def test_an_input_on_the_row_above_the_names():
    assert labels(read("Title;;/x/|2.5|1;|Max|Dep;a|1|;b||2")) == "/x/:a,b"


def test_candidates_between_slashes_are_no_inputs():
    data = read("form|Max|Dep;/a/|1|;/b/||2")
    assert labels(data) == ":/a/,/b/"
    assert data.notes[-1].startswith("There are no inputs")


def test_a_range_that_is_ignored_lists_only_its_filled_columns():
    data = read(table(GAP, "Eins 1 _ _ 1", "Zwei _ 1 _ _"), column="F-=ignore")
    assert data.source.set_aside == ("column G: ignored, as asked", "column H: ignored, as asked")


def test_a_question_on_signs_points_at_the_odd_cell():
    assert question(f"{H};x|a|3||1;|b|1|1|2;|c|1|1|-1")[0].startswith("cell E4")
