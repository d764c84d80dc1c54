"""Every kind of workbook that we write passes the validator, but for faults that its input had."""

import re
import shutil
import zipfile

import numpy as np
import openpyxl
import pytest

import hginterop
from tests.support import CORPUS, FIXTURES, SCHWA, libreoffice, manifest, read_corpus, run
from tests.workbook.solver import beside, editing
from tests.workbook.validity import faults, rezip

COMMANDS = {
    "score": ["score", "--weights", "{}", "--temperature", "2"],
    "fit": ["fit"],
    "compare": ["compare", "--folds", "2", "--prior-sd", "5"],
    "explain": ["explain", "--tableau", "1"],
    "diagnose": ["diagnose"],
    "simulate": ["simulate", "--weights", "{}", "--model", "maxent"],
}


def write(name, source, target):
    verb, *words = COMMANDS[name]
    weights = ",".join(["1.5"] * len(hginterop.read(source).constraints))
    done = run(verb, source, *(word.format(weights) for word in words), "-o", target)
    assert done.status == 0, done.err
    return target


@pytest.mark.parametrize("name", COMMANDS)
def test_a_new_workbook(tmp_path, name):
    assert not faults(write(name, SCHWA, tmp_path / "out.xlsx"))


def test_the_template_and_a_converted_file(tmp_path):
    run("template", tmp_path / "a.xlsx")
    run("convert", SCHWA, tmp_path / "b.xlsm", "--weights", "1,2,3,4,5,6")
    assert not faults(tmp_path / "a.xlsx") + faults(tmp_path / "b.xlsm")


@pytest.mark.parametrize("saved_by", ["openpyxl", "LibreOffice", "version 1"])
def test_each_command_in_turn_on_one_workbook(solver, saved_by):
    path = libreoffice(solver, "xlsx") if saved_by == "LibreOffice" else solver
    if saved_by == "version 1":
        shutil.copy(FIXTURES / "version-1.xlsx", path)
    had = faults(path)
    for name in ("score", "diagnose", "fit", "explain", "compare", "score"):
        assert not faults(write(name, path, path)) - had


def test_weights_set_aside_and_a_highlighted_figure(solver):
    write("fit", solver, solver)
    with editing(solver) as book:
        beside(book["hginterop"], "Max").value = 7
        book["Data"]["M3"].fill = openpyxl.styles.PatternFill("solid", fgColor="FFFF00")
        del book["Chart data"]
    had = faults(solver)
    assert not faults(write("fit", solver, solver)) - had
    assert "Earlier weights" in openpyxl.load_workbook(solver).sheetnames


@pytest.mark.parametrize("label", ["a\x01b", "x" * 400, "𝔞" * 200, "<&>\n", "\ufffe"])
def test_any_label_can_stand_in_a_chart(tmp_path, label):
    marks = np.random.default_rng(0).poisson(1, (30, 2))
    data = hginterop.read([marks], frequencies=[np.ones(30)], inputs=[label], constraints=[label, "B"])
    hginterop.write(hginterop.explain(data, 1, [1, 1], "maxent"), path := tmp_path / "a.xlsx")
    assert not faults(path)
    (chart,) = openpyxl.load_workbook(path)["Explanation"]._charts
    assert chart.title.tx.rich.p[0].r[0].t.startswith("Probabilities of the 24 likeliest")


def test_a_package_that_declares_its_links_one_by_one(solver):
    def by_override(types):
        links = [name for name in zipfile.ZipFile(solver).namelist() if name.endswith(".rels")]
        kind = "application/vnd.openxmlformats-package.relationships+xml"
        overrides = "".join(f'<Override PartName="/{name}" ContentType="{kind}"/>' for name in links)
        return re.sub(r'<Default Extension="rels"[^>]*>', "", types).replace("</Types>", f"{overrides}</Types>")

    types = by_override(zipfile.ZipFile(solver).read("[Content_Types].xml").decode())
    had = faults(rezip(solver, **{"[Content_Types].xml": lambda _: types}))
    for name in ("fit", "diagnose", "score"):
        assert not faults(write(name, solver, solver)) - had


def test_the_users_number_formats_are_not_redefined(solver):
    path = libreoffice(solver, "xlsx")
    assert 'numFmtId="164" formatCode="General"' in zipfile.ZipFile(path).read("xl/styles.xml").decode()
    write("fit", path, path)
    cell = openpyxl.load_workbook(path)["Data"]["C3"]
    assert (cell.value, cell.number_format) == (30, "General")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("row", manifest("tableaux", "untidy", ending=".xlsx"), ids=lambda row: row["sheet"])
def test_real_workbooks_gain_no_fault(tmp_path, row):
    data = read_corpus(row)
    if len(data.candidates) > 2000:
        pytest.skip("the validator takes minutes on a sheet of this size")
    hginterop.write(hginterop.explain(data, 1, np.ones(len(data.constraints)), "maxent"), out := tmp_path / "out.xlsx")
    assert not faults(out) - faults(CORPUS / row["file"])
