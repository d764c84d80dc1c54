"""Tableaux from a workbook are plain data, and a workbook is taken apart only once."""

import pickle
import shutil

import pytest

import hginterop
from hginterop.formats.sheets import Sheets
from tests.support import FIXTURES, essentials
from tests.workbook.solver import cells, maxent, ours


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_tableaux_from_other_spreadsheets(suffix):
    data = hginterop.read(FIXTURES / f"solver.{suffix}")
    back = pickle.loads(pickle.dumps(data))
    assert essentials(back) == essentials(data)
    assert (back.grammars[0].weights, back.source.sheets) == ((2, 1, 3), ("Data", "Notes"))


def test_unpickled_tableaux_annotate_the_users_workbook(solver, tmp_path):
    before = cells(solver)
    back = pickle.loads(pickle.dumps(hginterop.read(solver)))
    shutil.move(solver, tmp_path / "elsewhere.xlsx")
    hginterop.write(hginterop.score(back, "maxent"), out := tmp_path / "out.xlsx")
    assert before.items() <= cells(out).items()
    assert ours(out)["P(MaxEnt)"][1] == maxent([2, 1, 3])


def test_annotating_does_not_read_the_workbook_again(solver, tmp_path, monkeypatch):
    data = hginterop.read(solver)
    monkeypatch.setattr(Sheets, "__init__", lambda *_: pytest.fail("it was read again"))
    hginterop.write(hginterop.score(data, "maxent"), out := tmp_path / "out.xlsx")
    assert ours(out)["P(MaxEnt)"][1] == maxent([2, 1, 3])
