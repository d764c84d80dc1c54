"""What the user pasted, set or fitted stays in the workbook, and no figure of ours is left stale."""

import shutil

import numpy as np
import openpyxl
import pytest
from openpyxl.styles import Font, PatternFill
from scipy.special import softmax

import hginterop
from tests.support import FIXTURES, SCHWA, libreoffice, run, workbook
from tests.workbook.solver import again, beside, cells, editing, maxent, ours, paste


def on(path, sheet):
    return {place[1:]: value for place, value in cells(path).items() if place[0] == sheet}


def weights_in_use(path):
    return {model: own["weights"] for model, own in run("score", path, "--json").json["models"].items()}


def numbers(found):
    return sorted(value for value in found.values() if isinstance(value, float))


def change_a_count(path):
    with editing(path) as book:
        book.worksheets[0]["C3"] = 3


@pytest.fixture(params=["this version", "version 1"])
def fitted(request, tmp_path):
    path = tmp_path / "fitted.xlsx"
    if request.param == "version 1":
        return shutil.copy(FIXTURES / "version-1.xlsx", path)
    run("fit", SCHWA, "-o", path)
    return path


@pytest.mark.parametrize("corner", [(2, 12), (120, 1)], ids=["to the right", "below"])
@pytest.mark.parametrize("sheet", ["Fit", "hginterop"])
def test_results_pasted_on_our_sheets_stay(fitted, sheet, corner):
    with editing(fitted) as book:
        pasted = paste(book[sheet], "A1:H24", *corner)
    for _ in range(2):
        change_a_count(fitted)
        again(fitted, verb="fit")
        assert pasted.items() <= on(fitted, sheet).items()
    fresh = fitted.with_name("fresh.xlsx")
    run("convert", fitted, text := fitted.with_name("t.txt"))
    run("fit", text, "-o", fresh)
    rest = {place: value for place, value in on(fitted, sheet).items() if place not in pasted}
    assert numbers(rest) == pytest.approx(numbers(on(fresh, sheet)))
    assert weights_in_use(fitted) == weights_in_use(fresh)


def test_a_table_that_was_cut_and_pasted_stays(solver):
    again(solver, verb="fit")
    with editing(solver) as book:
        moved = paste(book["Fit"], "A3:H6", 90, 1, cut=True)
    change_a_count(solver)
    again(solver, verb="fit")
    assert moved.items() <= on(solver, "Fit").items()


def test_rows_and_columns_inserted_in_our_sheets_leave_nothing_stale(solver):
    again(solver, verb="fit")
    with editing(solver) as book:
        for name in ("Fit", "hginterop"):
            book[name].insert_rows(1, 2)
            book[name].insert_rows(8, 3)
            book[name].insert_cols(2)
    change_a_count(solver)
    again(solver, verb="fit")
    run("convert", solver, text := solver.with_suffix(".csv"))
    run("fit", text, "-o", fresh := solver.with_stem("fresh"))
    assert numbers(on(solver, "Fit")) == pytest.approx(numbers(on(fresh, "Fit")))
    assert list(on(solver, "hginterop").values()).count("Max") == 1


@pytest.mark.parametrize("corner", [(1, 20), (12, 11), (12, 4), (5, 22)])
def test_a_copy_of_one_of_our_columns_stays(solver, corner):
    again(solver)
    with editing(solver) as book:
        pasted = paste(book["Data"], "K1:K7", *corner)
    for weights in ([1, 1, 1], [2, 1, 3], [3, 2, 1]):
        again(solver, "--weights", ",".join(map(str, weights)))
        found = on(solver, "Data")
        assert pasted.items() <= found.items()
        assert [found[row, 11] for row in range(3, 8)] == maxent(weights)


def test_a_column_that_was_cut_and_pasted_is_marked_as_old(solver):
    again(solver)
    with editing(solver) as book:
        paste(book["Data"], "K1:K7", 1, 20, cut=True)
    again(solver, "--weights", "1,1,1")
    found = on(solver, "Data")
    assert (found[1, 20], [found[row, 20] for row in range(3, 8)]) == ("P(MaxEnt) † old", maxent([2, 1, 3]))
    assert ours(solver)["P(MaxEnt)"][1] == maxent([1, 1, 1])


@pytest.mark.parametrize("saved_by_libreoffice", [False, True])
def test_a_highlight_on_our_cells_stays(solver, saved_by_libreoffice):
    again(solver, verb="fit")
    with editing(solver) as book:
        for cell in (book["Data"]["M3"], book["Fit"]["B4"], book["Fit"]["N30"]):
            cell.fill, cell.font = PatternFill("solid", fgColor="FFFF00"), Font(bold=True, color="FF0000")
    path = libreoffice(solver, "xlsx") if saved_by_libreoffice else solver
    change_a_count(path)
    again(path, verb="fit")
    book = openpyxl.load_workbook(path)
    for cell in (book["Data"]["M3"], book["Fit"]["B4"], book["Fit"]["N30"]):
        assert (cell.fill.fgColor.rgb[2:], cell.font.b, cell.font.color.rgb[2:]) == ("FFFF00", True, "FF0000")
    assert (book["Data"]["M4"].fill.fill_type, book["Fit"]["B4"].number_format) == (None, "0.00")


@pytest.mark.parametrize("words", [["diagnose"], ["compare"], ["explain", "--tableau", "1", "--fit"]])
def test_only_fit_puts_fitted_weights_in_place_of_the_users(solver, words):
    again(solver)
    with editing(solver) as book:
        beside(book["hginterop"], "Max").value = 0.25
    again(solver, *words[1:], verb=words[0])
    assert set(map(tuple, weights_in_use(solver).values())) == {(2, 0.25, 3)}
    columns = ours(solver)
    assert columns["P(MaxEnt)"][1] == maxent([2, 0.25, 3])
    assert columns["P(MaxEnt, fitted)"][1] == pytest.approx([30 / 44, 10 / 44, 4 / 44, 0.25, 0.75], abs=0.3)
    assert "Earlier weights" in again(solver, verb="fit").err
    assert weights_in_use(solver)["maxent"] != [2, 0.25, 3]
    assert [value for (_, column), value in on(solver, "Earlier weights").items() if column == 2] == [
        "Weight",
        2,
        0.25,
        3,
    ]


def test_other_models_keep_their_fits(fitted):
    fits = weights_in_use(fitted)
    again(fitted, "--model", "maxent")
    assert weights_in_use(fitted) == fits
    assert on(fitted, "Fit")[1, 1] == "Fit"
    again(fitted, "--model", "maxent", "--weights", "1,1,1,1,1,1")
    assert weights_in_use(fitted) == fits | {"maxent": [1] * 6}
    assert set(fits["maxent"]) <= set(on(fitted, "Earlier weights").values())
    again(fitted, "--model", "censored-nhg", "--weights", "2,2,2,2,2,2")
    assert weights_in_use(fitted) == fits | {"maxent": [1] * 6, "censored-nhg": [2] * 6}


def test_a_kept_fit_says_when_the_data_have_changed(solver):
    again(solver, verb="fit")
    change_a_count(solver)
    again(solver, "--model", "maxent", verb="fit")
    sheet = openpyxl.load_workbook(solver)["hginterop"]
    assert [beside(sheet, title, 8).value[:10] for title in ("MaxEnt", "NHG")] == ["a fit to s", "an old fit"]


def test_weights_for_other_constraints_are_set_aside(solver):
    nhg = run("fit", solver, "-o", solver, "--json").json["models"]["nhg"]["weights"]
    with editing(solver) as book:
        book["Data"]["F1"] = "Dep-V"
    again(solver, "--model", "maxent", verb="fit")
    assert list(weights_in_use(solver)) == ["maxent"]
    assert set(np.round(nhg, 9)) <= set(np.round([0, *numbers(on(solver, "Earlier weights"))], 9))


def test_a_temperature_does_not_compound(solver):
    for words in (["--temperature", "5"], ["--temperature", "5"], []):
        again(solver, *words)
        assert ours(solver)["P(MaxEnt)"][1] == maxent([0.4, 0.2, 0.6])
        assert beside(openpyxl.load_workbook(solver)["hginterop"], "Dep").value == 3
    again(solver, "--temperature", "1")
    assert ours(solver)["P(MaxEnt)"][1] == maxent([2, 1, 3])


def test_a_prediction_at_a_temperature_stores_the_fitted_weights(solver):
    fit = run("fit", SCHWA, "--model", "maxent", "--json").json["models"]["maxent"]
    run("fit", SCHWA, "--model", "maxent", "--predict", SCHWA, "--temperature", "2", "-o", out := solver.with_stem("p"))
    assert beside(openpyxl.load_workbook(out)["hginterop"], "*Clash").value == pytest.approx(fit["weights"][2])
    expected = softmax(-hginterop.read(SCHWA).violations[:2] @ fit["weights"] / 2)
    assert run("score", out, "--json").json["models"]["maxent"]["probabilities"][:2] == pytest.approx(expected)


@pytest.mark.parametrize(("cell", "label"), [("A3", "dak"), ("B4", "takk")])
def test_an_explanation_does_not_outlive_its_labels(solver, cell, label):
    again(solver, "--tableau", "1", verb="explain")
    again(solver)
    assert "Violations for tak" in on(solver, "Explanation").values()
    with editing(solver) as book:
        book["Data"][cell] = label
    again(solver)
    assert on(solver, "Explanation")[1, 1].startswith("What stood here")


def test_with_the_summary_deleted_no_old_figure_stays_unmarked(fitted):
    old, first = on(fitted, "Fit")[4, 2], openpyxl.load_workbook(fitted)["hginterop"]
    with editing(fitted) as book:
        del book["hginterop"]
    change_a_count(fitted)
    again(fitted, verb="fit")
    if beside(first, "Format version").value == 1:
        assert on(fitted, "Fit")[1, 2].startswith("Old:")
        assert on(fitted, "Fit 2")[4, 2] != old
    else:
        assert openpyxl.load_workbook(fitted).sheetnames == ["Tableaux", "Fit", "Chart data", "hginterop"]
        assert on(fitted, "Fit")[4, 2] != old
    assert [text for text in on(fitted, "Tableaux").values() if "P(NHG)" in str(text)] == ["P(NHG) †"]


def test_with_the_summary_deleted_a_number_typed_over_ours_stays(solver):
    again(solver)
    with editing(solver) as book:
        del book["hginterop"]
        book["Data"]["K3"] = 0.123
    again(solver)
    assert (on(solver, "Data")[1, 11], on(solver, "Data")[3, 11]) == ("P(MaxEnt) † old", 0.123)


def test_a_renamed_sheet_keeps_the_numbers_of_its_charts(solver):
    again(solver, verb="fit")
    points = on(solver, "Chart data")
    with editing(solver) as book:
        book["Fit"].title = "First run"
    change_a_count(solver)
    again(solver, verb="fit")
    book = openpyxl.load_workbook(solver)
    assert numbers(on(solver, "Chart data")) == pytest.approx(numbers(points))
    assert [len(book[name]._charts) for name in ("First run", "Fit")] == [2, 2]
    assert "Chart data 2" in book["Fit"]._charts[0].series[0].yVal.numRef.f


def sort_rows(sheet, first, width, key):
    rows = sorted(([c.value for c in row] for row in sheet.iter_rows(min_row=first, max_col=width)), key=key)
    for r, row in enumerate(rows, first):
        for c, value in enumerate(row, 1):
            sheet.cell(r, c).value = value


@pytest.mark.parametrize("built_by", ["convert", "score"])
@pytest.mark.parametrize("width", [9, 15], ids=["the table", "whole rows"])
def test_a_sort_that_mixes_up_the_tableaux_is_noticed(tmp_path, built_by, width):
    path = tmp_path / "a.xlsx"
    run(built_by, SCHWA, "--weights", "1,1,1,1,1,1", *(["-o"] if built_by == "score" else []), path)
    with editing(path) as book:
        sort_rows(book["Tableaux"], 3, width, lambda row: row[1] != book["Tableaux"]["B3"].value)
    assert "Undo the sort" in run("score", path).err
    assert run("score", path, "--moved-rows", "accept", "-o", path).status == run("score", path).status == 0


def test_a_sort_among_tableaux_with_one_input_is_noticed(tmp_path):
    data = hginterop.read([[[0], [1]], [[2], [3]]], inputs=["x", "x"], candidates=[["a", "b"]] * 2)
    hginterop.write(data, path := tmp_path / "a.xlsx")
    with editing(path) as book:
        book["Tableaux"]["D4"], book["Tableaux"]["D6"] = 3, 1
    with pytest.raises(hginterop.AmbiguousError, match="Undo the sort"):
        hginterop.read(path)


def test_other_edits_and_harmless_sorts_are_not_taken_for_one(solver, tmp_path):
    again(solver)
    with editing(solver) as book:
        sheet = book["Data"]
        sheet["A3"], sheet["C4"], sheet["B7"], sheet["B8"], sheet["D8"] = "dak", 11, "tak", "ta", 2
    assert hginterop.read(solver).batch.sizes.tolist() == [3, 3]
    rows = [
        ["Input", "Output", "Frequency", "A"],
        *([i, c, n, n % 2] for i, c, n in zip("xxyy", "abcd", range(4), strict=True)),
    ]
    again(path := workbook(tmp_path / "full.xlsx", rows), "--weights", "1")
    with editing(path) as book:
        sort_rows(book["Data"], 2, 4, lambda row: -row[2])
    assert hginterop.read(path).candidates == tuple("dcba")


def test_a_workbook_of_version_1_is_upgraded_whole(tmp_path):
    path = shutil.copy(FIXTURES / "version-1.xlsx", tmp_path / "a.xlsx")
    before, weights = cells(path), weights_in_use(path)
    again(path)
    again(path)
    after = cells(path)
    assert {place: value for place, value in before.items() if place[0] != "hginterop"} == pytest.approx(
        {place: value for place, value in after.items() if place[0] != "hginterop"}
    )
    assert weights_in_use(path) == weights
    assert beside(openpyxl.load_workbook(path)["hginterop"], "Format version").value == 2
    assert len(openpyxl.load_workbook(path)["Fit"]._charts) == 2


def test_a_workbook_of_version_2_opens_whole(tmp_path):
    path = shutil.copy(FIXTURES / "version-2.xlsx", tmp_path / "a.xlsx")
    models = run("score", path, "-o", path, "--json").json["models"]
    assert models["maxent"]["weights"] == [0.5, 1, 1.5, 0.5, 0.5, 0]
    assert models["nhg"]["log_likelihood"] == pytest.approx(-598.7637, abs=1e-3)
    assert on(path, "Fit") == on(FIXTURES / "version-2.xlsx", "Fit")
