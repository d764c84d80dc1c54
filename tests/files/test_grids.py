"""Tables as people save and type them."""

import csv
import io
import zipfile

import pandas as pd
import pytest

import hginterop
from tests.support import essentials, libreoffice, run, workbook

HEAD = ["Input", "Output", "Frequency", "*Coda", "Max", "Dép"]
BODY = [
    ["tak", "ta", 30.5, "", 1, ""],
    ["", "tak", 10, 1, "", ""],
    ["", "také", 0, "", "", 1],
    ["NA", "007", 5, "", 2, ""],
    ["", "1-2", 15, 1, "", 3],
]
MARKS = [[0, 1, 0], [1, 0, 0], [0, 0, 1], [0, 2, 0], [1, 0, 3]]
RIGHT = (
    tuple(HEAD[3:]),
    ("tak", "NA"),
    ("ta", "tak", "také", "007", "1-2"),
    None,
    [0, 3, 5],
    [30.5, 10, 0, 5, 15],
    MARKS,
)
NAMES = ["", "", "", *HEAD[3:]]
FILLED = [[["tak", "NA"][k > 2], *row[1:]] for k, row in enumerate(BODY)]
WEIGHTS = ["", "", "", 2, 1.5, 0]


def cells(change, rows=BODY):
    return [[*row[:3], *map(change, row[3:])] for row in rows]


LAYOUTS = {
    "one header": [HEAD, *BODY],
    "two headers": [NAMES, ["", "", "", "Coda", "M", "D"], *BODY],
    "input on every row": [HEAD, *FILLED],
    "upper case": [[*map(str.upper, HEAD[:3]), *HEAD[3:]], *BODY],
    "title and empty rows": [["Codas in my data"], [], HEAD, [], *BODY[:3], [], *BODY[3:], [], []],
    "a rule under the header": [HEAD, ["", "", "", "-", "-", "-"], *BODY],
    "totals": [HEAD, *BODY, ["Total", "", 60.5, 2, 3, 4]],
    "note below": [HEAD, *BODY, [], ["Source: my own field notes, 2019"]],
    "stray spaces": [[f" {cell} " for cell in row] for row in [HEAD, *BODY]],
    "asterisks": [HEAD, *cells(lambda n: n and "*" * n + "!")],
    "negative": [HEAD, *cells(lambda n: n and -n)],
    "away from A1": [[], *(["", "", *row] for row in [HEAD, *BODY])],
    "R's row names": [["", *HEAD], *([k, *row] for k, row in enumerate(cells(lambda n: n or 0, FILLED), 1))],
    "bookkeeping": [[*HEAD[:3], "tab.prob", *HEAD[3:]], *([*row[:3], 7, *row[3:]] for row in FILLED)],
    "a header each": [NAMES, *BODY[:3], NAMES, *BODY[3:]],
    "OT-Help": [NAMES, NAMES, *BODY[:3], ["/** a comment"], *BODY[3:], ["[end of tableaux]"], ["[minimal weight]", 1]],
    "weights above": [WEIGHTS, HEAD, *BODY],
    "Solver": [[*HEAD, "Harmony", "eHarmony", "Z", "prob"], WEIGHTS, *([*row, 1.5, 0.22, 1.4, 0.16] for row in BODY)],
}


def saved(path, rows, separator="\t", end="\n", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))
    return path


def read(tmp_path, rows, **options):
    return hginterop.read(saved(tmp_path / "typed.txt", rows), **options)


@pytest.mark.parametrize("kind", ["\t", ",", ";", "xlsx"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(tmp_path, layout, kind):
    path = (
        workbook(tmp_path / "a.xlsx", LAYOUTS[layout])
        if kind == "xlsx"
        else saved(tmp_path / "a", LAYOUTS[layout], kind)
    )
    data = hginterop.read(path)
    assert essentials(data) == RIGHT
    assert [g.weights for g in data.grammars] == [(2, 1.5, 0)] * (WEIGHTS in LAYOUTS[layout])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "mac_roman"])
def test_encodings_and_line_ends(tmp_path, encoding, end):
    assert essentials(hginterop.read(saved(tmp_path / "a.TXT", [HEAD, *BODY], "\t", end, encoding))) == RIGHT


def test_decimal_commas_and_percentages(tmp_path):
    rows = [HEAD, *([str(cell).replace(".", ",") for cell in row] for row in BODY)]
    assert essentials(hginterop.read(saved(tmp_path / "a.csv", rows, ";"))) == RIGHT
    assert read(tmp_path, [HEAD[:4], ["x", "a", "45%", 1], ["", "b", "55 %", 0]]).frequencies.tolist() == [0.45, 0.55]


def test_a_comma_that_may_be_either_is_asked_about(tmp_path):
    rows = [HEAD[:4], ["x", "a", "1,250", 1], ["", "b", "30", 0]]
    with pytest.raises(hginterop.AmbiguousError, match=r"cell C2.*decimal="):
        read(tmp_path, rows)
    assert read(tmp_path, rows, decimal="point").frequencies.tolist() == [1250, 30]


@pytest.mark.parametrize("suffix", ["ods", "xls"])
def test_other_spreadsheets(tmp_path, suffix):
    path = libreoffice(workbook(tmp_path / "a.xlsx", LAYOUTS["Solver"], (2, 1)), suffix)
    assert essentials(hginterop.read(path)) == RIGHT
    assert run("score", path, "-o", tmp_path / "b.xlsx").status == 0
    assert essentials(hginterop.read(tmp_path / "b.xlsx")) == RIGHT


def test_a_frame():
    frame = pd.DataFrame([[None if cell == "" else cell for cell in row] for row in BODY], columns=HEAD)
    assert essentials(data := hginterop.read(frame)) == RIGHT
    assert essentials(hginterop.read(data.to_frame())) == RIGHT


def grouped(tmp_path, text, **options):
    rows = [[*(label.strip("_") for label in pair.split(":")), 1, k % 3] for k, pair in enumerate(text.split())]
    return read(tmp_path, [HEAD[:4], *rows], **options)


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("x:a _:b x:a _:b", [2, 2]),
        ("x:a x:b x:a x:b", [2, 2]),
        ("x:a x:b x:a y:c y:d", [3, 2]),
        ("x:a x:a y:c y:d", [2, 2]),
        ("x:a x:b y:c y:d x:b x:e", [2, 2, 2]),
    ],
)
def test_where_tableaux_begin(tmp_path, text, sizes):
    assert grouped(tmp_path, text).batch.sizes.tolist() == sizes


def test_an_input_that_comes_again_with_other_candidates_is_ambiguous(tmp_path):
    text = "x:a x:b y:c y:d x:e x:f"
    with pytest.raises(hginterop.AmbiguousError, match="repeated_inputs="):
        grouped(tmp_path, text)
    assert grouped(tmp_path, text, repeated_inputs="pool").batch.sizes.tolist() == [4, 2]


def test_inputs_that_look_alike(tmp_path):
    assert grouped(tmp_path, "\u00e9:a e\u0301:b y:c y:d").batch.sizes.tolist() == [2, 2]
    assert grouped(tmp_path, "A:a A:b a:c a:d").batch.sizes.tolist() == [2, 2]
    with pytest.raises(hginterop.AmbiguousError, match="nearly the same"):
        grouped(tmp_path, "Tak:a tak:b tak:c y:c y:d")


def test_a_hand_marks_the_winner(tmp_path):
    data = read(tmp_path, [["/tak/", "*Coda", "Max"], ["☞ ta", "", "*"], ["tak", "*!", ""]])
    assert (data.candidates, data.frequencies.tolist()) == (("ta", "tak"), [1, 0])


def test_signs(tmp_path):
    assert read(tmp_path, LAYOUTS["negative"], violation_signs="as-written").violations.min() == -3
    assert (
        read(tmp_path, [HEAD, *cells(lambda n: -2 if n == 2 else n)], violation_signs="as-written").violations.min()
        == -2
    )
    negative = ["", "", "", -2, -1, 0]
    assert read(tmp_path, [HEAD, negative, *BODY]).grammars[0].weights == (2, 1, 0)
    with pytest.raises(hginterop.AmbiguousError, match="violation_signs="):
        read(tmp_path, [HEAD, negative, *LAYOUTS["negative"][1:]])


@pytest.mark.parametrize(
    "text",
    [
        "input,output,hidden,probability,Trochee,Parse\nma,A,(A)a,1,0,1\nma,A,(Aa),1,0,0\nma,B,(aB),0,1,0",
        "UR,SR,p,HR,Trochee,Parse\nma\n,A,1\n,,,(A)a,0,1\n,,,(Aa),0,0\n,B,0\n,,,(aB),1,0",
    ],
)
def test_hidden_structure(tmp_path, text):
    (path := tmp_path / "a.csv").write_text(text)
    scored = hginterop.score(hginterop.read(path), "maxent", [0, 0])
    assert scored.data.frequencies.tolist() == [1, 0, 0]
    assert scored.overt_probabilities == pytest.approx([2 / 3, 2 / 3, 1 / 3])


@pytest.mark.parametrize(
    ("value", "said"), [("x", '"x" is not a number'), ("=1+1", "no stored value"), ("#REF!", "#REF!")]
)
def test_a_bad_cell_is_named(tmp_path, value, said):
    done = run("show", workbook(tmp_path / "a.xlsx", [HEAD, *BODY[:3], ["p", "q", 1, 1, value], BODY[4]]))
    assert done.status == 1
    assert "a.xlsx, sheet Data, cell E5" in done.err
    assert said in done.err


def test_choosing_a_sheet(tmp_path):
    assert essentials(hginterop.read(workbook(tmp_path / "a.xlsx", [["Read me"]], Real=[HEAD, *BODY]))) == RIGHT
    path = workbook(tmp_path / "b.xlsx", [HEAD, *BODY[:3]], Second=[HEAD, *BODY])
    assert "--sheet" in run("show", path).err
    assert 'Did you mean "Second"' in run("show", path, "--sheet", "Secnd").err
    assert essentials(hginterop.read(path, sheet="second")) == RIGHT


def test_merged_inputs(tmp_path):
    import openpyxl

    book = openpyxl.load_workbook(path := workbook(tmp_path / "a.xlsx", [HEAD, *BODY]))
    book.active.merge_cells("A2:A4")
    book.save(path)
    assert essentials(hginterop.read(path)) == RIGHT


def test_xml_with_prefixes_and_no_cell_references(tmp_path):
    import re

    source = zipfile.ZipFile(workbook(tmp_path / "a.xlsx", [HEAD, *cells(lambda n: n or 0, FILLED)]))
    with zipfile.ZipFile(path := tmp_path / "b.xlsx", "w") as copy:
        for name in source.namelist():
            xml = source.read(name).decode()
            if name.endswith(("sheet1.xml", "workbook.xml", "styles.xml")):
                xml = re.sub(r"<(/?)(?=[a-z])", r"<\1x:", re.sub(r' r="\w+"', "", xml)).replace("xmlns=", "xmlns:x=")
            copy.writestr(name, xml)
    assert run("score", path, "--weights", "1,2,3", "-o", path).status == 0
    assert essentials(data := hginterop.read(path)) == RIGHT
    assert data.grammars[0].weights == (1, 2, 3)
