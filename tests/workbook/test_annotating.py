"""Nothing of the user's is lost, and nothing of ours goes stale."""

import subprocess
import zipfile
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from openpyxl.worksheet.table import Table

import hginterop
from tests.support import CORPUS, FIXTURES, SCHWA, THREE, essentials, libreoffice, manifest, read_corpus, run
from tests.workbook.solver import again, beside, cells, editing, maxent, ours


def assert_survives(before, after):
    for data_only in (False, True):
        old, new = cells(before, data_only=data_only), cells(after, data_only=data_only)
        assert {place: str(getattr(new.get(place), "text", new.get(place))) for place in old} == {
            place: str(getattr(value, "text", value)) for place, value in old.items()
        }
    old, new = zipfile.ZipFile(before), zipfile.ZipFile(after)
    changed = {name.rpartition("/")[2] for name in old.namelist() if old.read(name) != new.read(name)}
    assert len(changed - {"[Content_Types].xml", "workbook.xml", "workbook.xml.rels", "styles.xml"}) == 1
    for name in new.namelist():
        if name.endswith((".xml", ".rels")):
            ElementTree.fromstring(new.read(name))


def test_everything_survives(solver, tmp_path):
    content = solver.read_bytes()
    run("score", solver, "-o", out := tmp_path / "out.xlsx")
    assert solver.read_bytes() == content
    assert_survives(solver, out)
    book, columns = openpyxl.load_workbook(out), ours(out)
    assert (book["Data"]["B3"].comment.text, book["Data"]["D1"].fill.fgColor.rgb) == ("the usual form", "00FFCC00")
    assert "weights" in book.defined_names
    assert list(columns) == ["Harmony", "Observed", "P(MaxEnt)", "P(Normal MaxEnt)", "P(NHG)"]
    assert columns["Harmony"] == ("I", [-1, -2, -3, -2, -2])
    assert columns["P(MaxEnt)"][1] == maxent([2, 1, 3])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "row", [r for r in manifest("tableaux", "untidy") if r["file"].endswith(".xlsx")], ids=lambda r: r["sheet"]
)
def test_real_workbooks_survive(tmp_path, row):
    data = read_corpus(row)
    hginterop.write(hginterop.score(data, "maxent", np.ones(len(data.constraints))), out := tmp_path / "out.xlsx")
    assert_survives(CORPUS / row["file"], out)
    back = hginterop.read(out)
    assert essentials(back) == essentials(data)
    assert set(back.grammars[0].weights) == {1}


def test_scoring_again_changes_nothing(solver):
    again(solver)
    first = ours(solver)
    again(solver)
    content = solver.read_bytes()
    again(solver)
    assert ours(solver) == first
    assert solver.read_bytes() == content


@pytest.mark.parametrize("size", [7, 300])
def test_a_sheet_that_is_read_in_many_blocks_is_annotated_alike(solver, tmp_path, monkeypatch, size):
    run("score", solver, "-o", whole := tmp_path / "whole.xlsx")
    monkeypatch.setattr("hginterop.formats.ooxml.package.BLOCK", size)
    run("score", solver, "-o", split := tmp_path / "split.xlsx")
    assert_survives(solver, split)
    again(split)
    assert ours(split) == ours(whole)
    assert ours(split)["P(MaxEnt)"][1] == maxent([2, 1, 3])


def test_fewer_models_leave_no_stale_columns(solver):
    again(solver, verb="fit")
    again(solver, "--model", "maxent", "--weights", "1,1,1")
    assert list(ours(solver)) == ["Harmony", "Observed", "P(MaxEnt)"]
    assert max(column for sheet, _, column in cells(solver) if sheet == "Data") == 11
    book = openpyxl.load_workbook(solver)
    assert book["Fit"]["A1"].value.startswith("What stood here")
    assert not book["Fit"]._charts
    assert len(book["Data"].conditional_formatting) == 2


def test_added_rows_and_constraints(solver):
    again(solver)
    with editing(solver) as book:
        sheet = book["Data"]
        sheet.insert_cols(7)
        sheet["G1"], sheet["G2"], sheet["B8"], sheet["G8"] = "Ident", 0.5, "pad", 1
    again(solver)
    assert ours(solver)["P(MaxEnt)"] == ("L", maxent([2, 1, 3], [-0.5]))


def test_a_constraint_typed_in_the_blank_column(tmp_path):
    run("score", THREE, "--weights", "15,8,8", "-o", path := tmp_path / "a.xlsx")
    with editing(path) as book:
        book["Tableaux"]["G1"], book["Tableaux"]["G3"] = "New", 1
    assert "no weight for New" in run("score", path).err
    with editing(path) as book:
        name = beside(book["hginterop"], "C3", 0).offset(1, 0)
        name.value, name.offset(0, 1).value = "New", 1
    again(path)
    assert ours(path, "Tableaux")["P(MaxEnt)"] == ("J", pytest.approx([1 / 3] * 3))


@pytest.mark.parametrize("typed", ["check this", 0.123])
def test_a_cell_that_the_user_filled_stays(solver, typed):
    again(solver)
    with editing(solver) as book:
        book["Data"]["K4"], book["hginterop"]["F6"], book["hginterop"]["A40"] = typed, "my remark", typed
    assert "typed among our columns" in again(solver).err
    for _ in range(2):
        found = cells(solver)
        assert (found["Data", 4, 11], found["hginterop", 6, 6], found["hginterop", 40, 1]) == (
            typed,
            "my remark",
            typed,
        )
        assert [place for place in found if place[0] == "Data" and 9 <= place[2] <= 11] == [("Data", 4, 11)]
        assert ours(solver)["P(MaxEnt)"][1] == maxent([2, 1, 3])
        again(solver)


def test_a_column_that_a_formula_uses_keeps_its_place(solver):
    again(solver)
    with editing(solver) as book:
        book["Notes"]["A2"] = "=Data!K3"
    assert "Your formulas use our columns" in again(solver, verb="fit").err
    assert ours(solver)["P(MaxEnt)"][0] == "K"


def test_our_columns_stay_out_of_a_range_that_another_sheet_sums(solver):
    with editing(solver) as book:
        book["Notes"]["A2"] = "=SUM(Data!D3:P3)"
    again(solver)
    assert ours(solver)["Harmony"][0] == "Q"


def test_a_table_that_takes_in_our_columns_is_not_broken(solver):
    again(solver)
    with editing(solver) as book:
        book["Data"].add_table(Table(displayName="Results", ref="I1:K7"))
    assert "Resize the table" in run("score", solver, "-o", solver).err


def test_whichever_weights_were_edited_are_used(solver):
    again(solver, verb="fit")
    with editing(solver) as book:
        book["Data"]["D2"] = 5
    assert "which has changed" in again(solver).err
    assert ours(solver)["P(MaxEnt)"][1] == maxent([5, 1, 3])
    with editing(solver) as book:
        beside(book["hginterop"], "Max").value = "0,5"
        beside(book["hginterop"], "NHG", 2).value = 2
    again(solver)
    assert ours(solver)["P(MaxEnt)"][1] == maxent([5, 0.5, 3])
    assert hginterop.score(hginterop.read(solver), "nhg").noise == 2
    with editing(solver) as book:
        book["Data"]["D2"], beside(book["hginterop"], "Dep").value = 1, 9
    assert "--weights-from" in run("score", solver).err
    again(solver, "--weights-from", "row")
    assert ours(solver)["P(MaxEnt)"][1] == maxent([1, 1, 3])


def test_score_reproduces_a_fit_after_libreoffice_saves_it(solver):
    fitted = run("fit", solver, "-o", solver, "--json").json["models"]
    path = libreoffice(solver, "xlsx")
    before = ours(path)
    again(path)
    for model, title in (("maxent", "MaxEnt"), ("nhg", "NHG")):
        assert ours(path)[f"P({title})"] == (before[f"P({title})"][0], pytest.approx(fitted[model]["probabilities"]))
    again(path, verb="fit")
    book = openpyxl.load_workbook(path)
    assert book.sheetnames == ["Data", "Notes", "hginterop", "Fit", "Chart data"]
    assert (book["Fit"]["A1"].value, len(book["Fit"]._charts), len(book["Data"].conditional_formatting)) == (
        "Fit",
        2,
        4,
    )


def test_renamed_sheets(solver):
    again(solver, "--weights", "1,1,1")
    with editing(solver) as book:
        book["Data"].title, book["hginterop"].title = "Mine", "Summary"
    assert hginterop.read(solver).grammars[0].weights == (1, 1, 1)


def test_labels_stay_text(tmp_path):
    labels = ["=foo", "-um-", "'ta", "<&>", "_x000A_", "007", "a\x01b"]
    data = hginterop.read([np.eye(7)], candidates=[labels], constraints=[f"={k}" for k in range(7)])
    hginterop.write(hginterop.score(data, "maxent", [1] * 7), path := tmp_path / "a.xlsx")
    assert hginterop.read(path).candidates == tuple(labels)
    assert {cell.data_type for sheet in openpyxl.load_workbook(path) for row in sheet.rows for cell in row} <= {
        "s",
        "n",
    }


def test_libreoffice_shows_the_figures(tmp_path):
    run("score", THREE, "--weights", "15,8,8", "-o", path := tmp_path / "a.xlsx")
    text = subprocess.run(
        ["pdftotext", "-layout", libreoffice(path, "pdf"), "-"], capture_output=True, text=True
    ).stdout
    assert "0.576117 0.633702 0.598651" in " ".join(text.split())
    assert "###" not in text


def test_a_failed_write_leaves_the_old_file_whole(solver, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    content = solver.read_bytes()
    monkeypatch.setattr("os.fsync", fail)
    assert "No space left" in run("score", solver, "-o", solver).err
    assert solver.read_bytes() == content
    assert list(solver.parent.iterdir()) == [solver]


def test_the_template_scores_and_fits_before_and_after_additions(tmp_path):
    run("template", path := tmp_path / "t.xlsx")
    assert run("score", path, "--json").json["models"]["maxent"]["probabilities"][0] == pytest.approx(1 / (1 + np.e))
    assert run("fit", path, "--json").json["models"]["nhg"]["parameters"] == 4
    with editing(path) as book:
        book["Tableaux"].append(["", "bɛtə bæk", 3, "", "", "", "", "*"])
        book["Tableaux"]["H1"], book["Tableaux"]["H2"] = "Dep", 4
    assert run("score", path, "--json").json["models"]["maxent"]["weights"][-1] == 4
    assert run("fit", path, "--json").json["models"]["nhg"]["parameters"] == 5
    assert "already exists" in run("template", path).err


@pytest.mark.parametrize("name", ["version-1.xlsx", "version-1-weights.txt"])
def test_files_of_format_version_1_still_open(name):
    models = run("score", SCHWA, "--weights", FIXTURES / name, "--json").json["models"]
    assert [own["log_likelihood"] for own in models.values()] == pytest.approx(
        [-593.0598, -596.5939, -598.7637], abs=1e-3
    )
