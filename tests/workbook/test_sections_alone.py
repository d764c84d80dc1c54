"""A report with sections but no probabilities, as a plugin's command makes, adds its sheets and spoils no other."""

import shutil

import openpyxl
import pytest

import hginterop
from hginterop.data.document import Chart, Column, Report, Section, Series, Table
from hginterop.report.render.workbook import render
from tests.support import FIXTURES
from tests.workbook.solver import again, beside, cells, editing, maxent, ours, solver_workbook
from tests.workbook.validity import faults


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = solver_workbook(tmp_path_factory.mktemp("sections") / "a.xlsx")
    again(path, "--model", "maxent", "--model", "nhg", verb="fit")
    return path


@pytest.fixture
def fitted(original, tmp_path):
    return shutil.copy(original, tmp_path / "a.xlsx")


def add_census(path, count=41.0, charted=True):
    blocks = [Table("Counts", [Column("Count", [count])])]
    if charted:
        blocks.append(Chart("census", "A census", "x", "y", [Series("Counts", [1.0], [count])]))
    written = render(Report(hginterop.read(path), sections=[Section("Census", blocks)]), "xlsx")
    path.write_bytes(written.content)
    return written.notes


def shown(path):
    return {place: value for place, value in cells(path).items() if not str(value).startswith("hginterop record")}


def plotted(path):
    """By sheet, the sheet whose numbers each of its charts plots."""
    return {
        sheet.title: [(own.series[0].val or own.series[0].yVal).numRef.f.split("!")[0] for own in sheet._charts]
        for sheet in openpyxl.load_workbook(path)
        if sheet._charts
    }


def test_all_that_is_current_stays(fitted, solver):
    before, charts = shown(fitted), plotted(fitted)
    assert charts["Fit"]
    for count in (41.0, 42.0):
        assert add_census(fitted, count) == ()
        after = shown(fitted)
        assert {place: after[place] for place in after if place[0] not in ("Census", "Chart data 2")} == before
        assert [value for place, value in after.items() if place[0] == "Census"] == ["Census", "Counts", "Count", count]
        assert plotted(fitted) == charts | {"Census": ["'Chart data 2'"]}
    assert not faults(fitted) - faults(solver)


@pytest.mark.parametrize("version", [1, 2])
def test_the_weights_and_sheets_of_earlier_versions_stay(tmp_path, version):
    path = shutil.copy(FIXTURES / f"version-{version}.xlsx", tmp_path / "a.xlsx")
    before, grammars = shown(path), hginterop.read(path).grammars
    add_census(path, charted=False)
    # That workbook of version 2 does not record which weights its columns are for.
    kept = {place: value for place, value in before.items() if version == 1 or place[0] != "Tableaux"}
    assert kept.items() <= shown(path).items()
    assert hginterop.read(path).grammars == grammars
    again(path)
    assert [value for place, value in cells(path).items() if place[0] == "hginterop"].count("Constraint") == 1


def test_its_sheet_lasts_until_the_weights_change(fitted):
    add_census(fitted)
    again(fitted)
    assert 41 in shown(fitted).values()
    again(fitted, "--weights", "1,2,3")
    assert 41 not in shown(fitted).values()
    assert list(plotted(fitted)) == ["Notes"]


@pytest.mark.parametrize("edited", ["row", "summary"])
def test_an_edit_of_the_weights_clears_stale_figures_and_is_not_forgotten(fitted, edited):
    with editing(fitted) as book:
        for k, name in enumerate(["*Coda", "Max", "Dep"]):
            cell = book["Data"].cell(2, 4 + k) if edited == "row" else beside(book["hginterop"], name)
            cell.value = k + 5
    assert "have been cleared. To bring them back, use hginterop.score()." in add_census(fitted)[0]
    assert not ours(fitted)
    assert "has been cleared" in shown(fitted)["Fit", 1, 1]
    again(fitted)
    assert ours(fitted)["P(MaxEnt)"][1] == maxent([5, 6, 7])


def test_a_workbook_that_was_never_annotated(solver):
    before = cells(solver)
    add_census(solver)
    assert before.items() <= cells(solver).items()
    assert plotted(solver)["Census"] == ["'Chart data'"]
    assert hginterop.read(solver).grammars[0].weights == (2, 1, 3)


def test_a_record_that_grows_overwrites_no_cell(fitted, monkeypatch):
    with editing(fitted) as book:
        book["hginterop"]["BB1"] = "mine"
    monkeypatch.setattr("hginterop.formats.ooxml.imprint._CHUNK", 1000)
    with pytest.raises(hginterop.HGInteropError, match="needs cell BB1 of sheet hginterop"):
        add_census(fitted)
