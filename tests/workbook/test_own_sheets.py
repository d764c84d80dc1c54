"""The sheets that we build: the tableaux, the template, and the summary, which is also read back."""

import hashlib
import io
import json
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest

import hginterop
from hginterop.data.grammar import Grammar, Origin
from hginterop.formats.files import parse
from hginterop.formats.ooxml.fingerprints import unpacked
from hginterop.formats.spreadsheet import Workbook
from hginterop.formats.workbook import record, table
from hginterop.formats.workbook.sorting import grouping_record, moved_candidate
from hginterop.formats.workbook.summary_writing import summary_page
from hginterop.formats.workbook.template import template
from hginterop.options.files import ReadOptions, WriteOptions
from tests.files.tables import OTSOFT, H, X, Y, read
from tests.support import FIXTURES, workbook
from tests.workbook.solver import ROWS, beside, cells, editing
from tests.workbook.validity import faults

NAMES = ("Max", "Dep")
PLAIN = Grammar(NAMES, (2, 0.5), Origin())
FIT = Grammar(
    NAMES,
    (1.25, 30),
    Origin("fit", "folder/a.txt"),
    model="nhg",
    strategy="HarmonicGrammar",
    noise=2.0,
    tolerance=0.001,
    options={"ties": "skip", "floor": "0"},
    statuses=("determined", "unbounded"),
    remarks=("", "no bound"),
)
OTHER = Grammar(NAMES, (3, 0), Origin(), "log weights", model="other", left_out=("Max", "Dep"))


def built(*grammars, text=f"{OTSOFT};{X};{Y}"):
    content = Workbook().write(replace(read(text), grammars=grammars), (), WriteOptions()).content
    return openpyxl.load_workbook(io.BytesIO(content))


def read_back(book, **options):
    book.save(content := io.BytesIO())
    return parse(content.getvalue(), "a.xlsx", ReadOptions(**options))


def shown(sheet, cells):
    return ["|".join("" if c.value is None else str(c.value) for c in row).rstrip("|") for row in sheet[cells]]


def where(sheet, cells, test):
    return " ".join(cell.coordinate for row in sheet[cells] for cell in row if test(cell))


def ruled(cell):
    return cell.border.top and cell.border.top.style


def yellow(cell):
    return cell.fill.fgColor.rgb == "FFFFF6D5"


def test_a_new_sheet_of_tableaux():
    sheet = built(text=f"|||Max|Dep|Item;|||M|D;x|a|3|1||7;|b|0||2|7;y|{'c' * 20}||2|1|8;|d|||3|8")["Tableaux"]
    assert shown(sheet, "A1:H7") == [
        *("Input|Candidate|Frequency|Max|Dep||Item", "|||M|D"),
        *("x|a|3|1|||7", "|b|0||2||7", f"y|{'c' * 20}||2|1||8", "|d|||3||8", ""),
    ]
    assert where(sheet, "A1:E6", ruled) == "A3 B3 C3 D3 E3 A5 B5 C5 D5 E5"
    assert where(sheet, "A1:C4", lambda cell: cell.font.b) == "A1 B1 C1 A3 A4"
    assert where(sheet, "D3:E4", lambda cell: cell.alignment.horizontal == "center") == "D3 E3 E4"
    assert (sheet.freeze_panes, sheet["B4"].number_format, sheet["D1"].alignment.wrap_text) == ("C3", "@", True)
    assert [sheet.column_dimensions[letter].width for letter in "ABCDG"] == [8, 24.5, 12.4, 6, 6.9]


def test_an_overt_forms_frequency_stands_on_its_first_parse():
    sheet = built(text=rf"{H};x|A \-> a|3|1|;|A \-> b|||2;|B \-> c||1|1")["Tableaux"]
    assert shown(sheet, "C3:C5") == ["3", "", "0"]


def test_what_a_sheet_cannot_hold(monkeypatch):
    assert built(text=f"{H};x|{'a' * 32_767}|3|1|")["Tableaux"]["C3"].value == 3
    with pytest.raises(hginterop.HGInteropError, match="1,048,576 rows, and 32,767 characters"):
        built(text=f"{H};x|{'a' * 32_768}|3|1|")
    monkeypatch.setattr(table, "MOST_ROWS", 6)
    assert built()["Tableaux"].max_row == 6
    with pytest.raises(hginterop.HGInteropError, match="a sheet holds 6 rows"):
        built(text=f"{H};{X};{Y};|e|1|1|1")


def test_the_template():
    sheet, guide = openpyxl.load_workbook(io.BytesIO(template()))
    assert shown(sheet, "A1:G10") == [
        *("Input|Candidate|Frequency|*Complex|Max|Max/_V|Max/_Pause", "||Weights|2|1|1.5|2.5"),
        *("/wɛst bæŋk/|wɛst bæŋk|24|1", "|wɛs bæŋk|61||1", "/wɛst ɛnd/|wɛst ɛnd|52|1", "|wɛs ɛnd|30||1|1"),
        *("/wɛst/|wɛst|58|1", "|wɛs|14||1||1", "/bɛt bæk/|bɛt bæk|67", "|bɛ bæk|21||1"),
    ]
    assert (where(sheet, "A1:G10", yellow), where(sheet, "B1:B10", ruled)) == ("D2 E2 F2 G2", "B3 B5 B7 B9")
    assert (sheet.freeze_panes, [sheet.column_dimensions[c].number_format for c in "ABC"]) == (
        "C3",
        ["@", "@", "General"],
    )
    assert where(sheet, "A2:B6", lambda cell: cell.font.b) == "A3 A4 A5 A6"
    assert [way in "\n".join(shown(guide, "A1:A20")) for way in ("browser", "command line", "Python")] == [True] * 3


def test_the_summary_of_weights_for_any_model():
    sheet = built(PLAIN)["hginterop"]
    assert shown(sheet, "A4:J13") == [
        *("Weights", "Constraint|All models", "Max|2", "Dep|0.5", "", "Models"),
        "Model|Name|Noise (SD)|Tolerance|Options|Values|Praat strategy|Accuracy|Source of the weights",
        *("All models|||||weights|||the weights given", "", "About this workbook"),
    ]
    assert (where(sheet, "A1:J16", yellow), sheet["B6"].number_format) == ("B6 B7 C11 D11", "General")
    assert [cell.alignment.horizontal for cell in (*sheet[5][:2], sheet["C10"])] == ["left", "right", "left"]


def test_the_summary_of_several_models():
    sheet = built(FIT, OTHER)["hginterop"]
    assert shown(sheet, "A4:J7") == [
        "Weights, log weights",
        "Constraint|nhg|other",
        "Max|1.25|3",
        "Dep|30|0|  nhg: no bound",
    ]
    assert shown(sheet, "A11:J12") == [
        "nhg|nhg|2|0.001|ties=skip; floor=0|weights|HarmonicGrammar|||a fit to a.txt",
        "other|other||||log weights||Max\nDep||the weights given",
    ]
    assert [sheet[cell].number_format for cell in ("B6", "B7", "C7")] == ["0.000", '"("0.0")"', "General"]
    assert where(sheet, "A11:J12", yellow) == "C11 D11 E11 H11 D12 H12"


@pytest.mark.parametrize(
    "grammars", [(PLAIN,), (FIT, OTHER), (replace(PLAIN, model="p"), replace(PLAIN, model="q")), ()]
)
def test_the_summary_is_read_back(grammars):
    expected = tuple(replace(grammar, origin=Origin("file", part="sheet hginterop")) for grammar in grammars)
    book = built(*grammars)
    assert read_back(book).grammars == expected
    sheet = book["hginterop"]
    sheet.insert_cols(2)
    sheet.insert_rows(7)
    sheet["A7"], sheet["B7"], sheet["B5"] = "a note", "of mine", "Mine"
    assert read_back(book).grammars == expected


@pytest.mark.parametrize(
    ("cell", "value", "said"),
    [
        ("B6", "1,296", 'sheet hginterop, cell B6: "1,296" may be 1296 or 1.296'),
        ("B7", "**", 'cell B7: "**" is not a weight'),
        ("C11", "#REF!", "cell C11: this cell holds the error"),
        ("D11", "small", 'cell D11: "small" is not a tolerance'),
        ("E11", "left_out=[Max]", "row 11: left_out must be a list"),
    ],
)
def test_a_faulty_edit_of_the_summary(cell, value, said):
    book = built(FIT, OTHER)
    book["hginterop"][cell] = value
    first, second = read_back(book).grammars
    assert (said in first.problem, second.problem) == (True, None)


def test_edits_of_the_summary():
    book = built(FIT, OTHER)
    sheet = book["hginterop"]
    sheet["A6"], sheet["B6"], sheet["A8"], sheet["B8"], sheet["F12"] = "M", "1,5", "New", 4, "odd"
    first, second = read_back(book).grammars
    assert (first.names, first.weights, first.statuses) == (("M", "Dep", "New"), (1.5, 30, 4), ())
    assert (second.names, second.values) == (("M", "Dep"), "weights")


def test_a_copy_of_the_summary_is_passed_over():
    book = built(PLAIN)
    book.copy_worksheet(book["hginterop"])["B6"] = 9
    assert read_back(book).grammars[0].weights == (2, 0.5)


@pytest.mark.parametrize(
    ("row", "summary", "choice", "weight", "said"),
    [
        (2, 5, None, 5, "those of sheet hginterop. To use row 2 of sheet Data, change it"),
        (2, 5, "row", 2, "those of row 2 of sheet Data, as asked"),
        (6, 2, None, 6, "those of row 2 of sheet Data, which has changed"),
        (6, 2, "summary", 2, "those of sheet hginterop"),
        (6, 5, "row", 6, "as asked"),
        (6, 5, None, 5, "changed both in row 2 of sheet Data and on sheet hginterop (maxent)"),
        (6, 6, None, 6, ""),
        (2 + 1e-14, 2, None, 2, ""),
        ("x", 2, None, 1, '"x" is not a weight'),
    ],
)
def test_which_weights_are_used(tmp_path, row, summary, choice, weight, said):
    path = workbook(tmp_path / "a.xlsx", [row[:6] for row in ROWS])
    hginterop.write(hginterop.score(hginterop.read(path), "maxent"), path)
    with editing(path) as book:
        book["Data"]["D2"], beside(book["hginterop"], "*Coda").value = row, summary
    (grammar,) = hginterop.read(path, weights_from=choice).grammars
    told = grammar.problem or " ".join(grammar.notes)
    assert (grammar.model, grammar.weights[0], said in told, bool(told)) == ("maxent", weight, True, bool(said))


def tableaux(text):
    """Each candidate's marks are the digit after it."""
    rows = [
        f"{'' if k else input}|{label[0]}|1|{label[1:] or 0}|1"
        for input, _, labels in (part.partition(":") for part in text.split())
        for k, label in enumerate(labels.split(","))
    ]
    return read(";".join([H, *rows]), repeated_inputs="separate")


@pytest.mark.parametrize(
    ("before", "after", "moved"),
    [
        ("x:a,b y:c,d", "y:d,c x:b,a", None),
        ("x:a,b y:c,d", "x:a,d y:c,b", 1),
        ("x:a,b y:c,d", "x:a y:c,d,b5", 3),
        ("x:a,b y:c,d", "z:a,b y:c,d", None),
        ("x:a,b y:c,d", "x:a y:c,d z:b,e", None),
        ("x:a,b y:c,d", "x:a,b y:c,d,b", None),
        ("x:a,b z:e,f y:c,d", "x:a,b y:c,d,e", None),
        ("x:a1,b2 y:a3,b4", "x:a1,b4 y:a3,b2", 1),
        ("x:a,b1 y:a,b2 z:a,c", "x:a y:a,b2 z:a,c,b3", None),
        ("y:e,f x:a1,b2 x:a3,b4", "y:e,f x:a1,b4 x:a3,b2", 2),
        ("y:e,f,g x:a1,b2 x:a3,b4", "x:a1,b4 y:e,f,g x:a3,b2", 0),
        ("x:a1,b2,c3 x:a4,b5 x:a6,b7", "x:a4,b5 x:a1,b7,c3 x:a6,b2", 2),
        ("x:a1,b2 x:a3,b4", "x:b4,a3 x:a1,b2", None),
        ("x:a1,b2 x:a3,b4", "x:a1,b5 x:a3,b4", None),
    ],
)
def test_a_moved_candidate_is_told_from_an_edit(before, after, moved):
    assert moved_candidate(tableaux(after), grouping_record(tableaux(before))) == moved


def test_the_digests_change_with_what_they_stand_for():
    data = read(f"{H}|tab.prob;x|a|3|1||0.5;|b|1||2|0.5")

    def changed(other=data, grammar=PLAIN):
        first, second = (
            (record.weights_digest(own, [g]), record.numbers_digest(own), record.state_digest(own, [g], ""))
            for own, g in ((data, PLAIN), (other, grammar))
        )
        return [one != two for one, two in zip(first, second, strict=True)]

    assert changed(replace(data, violations=np.array([[1, -0.0], [0, 2]]))) == [False, False, False]
    assert (
        changed(replace(data, frequencies=[3, 2])) == changed(replace(data, violations=-data.violations)) == [True] * 3
    )
    assert changed(replace(data, candidates=("a", "c"))) == [False, False, True]
    assert (
        changed(replace(data, overt=("A", "A")))
        == changed(replace(data, columns={"tab.prob": (1.0, 1.0)}))
        == [False, True, True]
    )
    assert (
        changed(grammar=replace(PLAIN, left_out=("Max",)))
        == changed(grammar=replace(PLAIN, noise=2.0))
        == [True, False, True]
    )
    assert changed(grammar=replace(PLAIN, temperature=2.0)) == [False, False, True]


def test_digests_and_settings_are_those_that_stored_files_hold():
    grammar = replace(PLAIN, noise=2.0, options={"z": "1"}, left_out=("ŋ",))
    assert record.settings_of(grammar) == r'["2", {"left_out": "[\"\u014b\"]", "z": "1"}]'
    start = b'[["Max", "Dep"], [0, 2], [[["2", "0.5"], null, null, {}]]]'
    expected = hashlib.sha256(start + np.array([1, 0, 0, 2, 3, 1], "f4").tobytes()).hexdigest()
    assert record.weights_digest(read(f"{H};{X}"), [PLAIN]) == expected


def test_who_set_the_weights_of_version_1():
    weights = {"p": {"A": 1.0}, "q": {"A": 1.0}, "r": {"A": 2.0}, "s": {"B": 1.0}}
    found = record.Record.from_json({"weights": weights, "remarks": {"p": {"A": ""}}, "row": {"A": 1.0}})
    assert [own.maker for own in found.grammars.values()] == ["fit", "row", "user", "user"]


def test_the_grouping_is_recorded_as_in_a_stored_workbook():
    path = FIXTURES / "version-2.xlsx"
    stored = json.loads(cells(path)["hginterop", 1, 53].partition("|")[2][:-1])["grouping"]
    found = grouping_record(hginterop.read(path))
    assert {key: unpacked(own).tolist() for key, own in found.items()} == {
        key: unpacked(own).tolist() for key, own in stored.items()
    }


def test_a_new_workbook_is_valid_and_compressed(tmp_path):
    (path := tmp_path / "a.xlsx").write_bytes(template())
    assert not faults(path)
    archive = zipfile.ZipFile(path)
    styles = ElementTree.fromstring(archive.read("xl/theme/theme1.xml")).find(".//{*}fmtScheme")
    assert [len(own) for own in styles] == [3, 3, 3, 3]
    assert sum(own.file_size for own in archive.infolist()) > 2 * path.stat().st_size


def test_a_renamed_sheet_of_tableaux_keeps_its_summary():
    book = built(PLAIN)
    book["Tableaux"].title, book["hginterop"].title = "Mine", "hginterop notes"
    assert read_back(book).grammars[0].weights == (2, 0.5)
    book.copy_worksheet(book["Mine"])
    assert read_back(book, sheet="Mine").grammars == ()


def test_a_sort_is_asked_about_where_inputs_stand_on_first_rows():
    book = built(PLAIN)
    book["Tableaux"]["B4"], book["Tableaux"]["B6"] = "d", "b"
    with pytest.raises(hginterop.AmbiguousError, match='row 4: the candidate "d" now stands under the input "x"'):
        read_back(book)
    assert read_back(book, moved_rows="accept").candidates == tuple("adcb")
    book["Tableaux"]["A4"], book["Tableaux"]["A6"] = "x", "y"
    assert read_back(book).candidates == tuple("adcb")


@pytest.mark.parametrize("temperature", [0.5, 2.0])
def test_a_temperature_and_notes_on_the_summary(temperature):
    page = summary_page("Data", [replace(PLAIN, temperature=temperature)], {}, ["A note"])
    assert [page.cells[row, 7][0] for row in (9, 10)] == ["Temperature", temperature]
    assert [page.cells[row, 0][0] for row in (17, 19)] == ["What the run that wrote this sheet said", "A note"]
