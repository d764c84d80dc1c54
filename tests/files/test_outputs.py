"""An output never costs the user a file."""

import errno
import os
import shutil
import stat
from pathlib import Path

import pytest

import hginterop
from tests.support import SCHWA, THREE, run, workbook
from tests.workbook.solver import ROWS, cells, editing, ours

ONES = ("--weights", "1,1,1,1,1,1")
NOTES = "My data\nInput,Output,Frequency,A,B,Gloss\nx,a,3,1,0,one\nx,b,1,0,1,two\n"
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions and links")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workbook(tmp_path / "thesis.xlsx", [["Chapter 1"]])
    workbook(tmp_path / "book.xlsx", [row[:6] for row in ROWS], Notes=[["Recorded in 2019"]])
    (tmp_path / "notes.csv").write_text(NOTES)
    run("convert", "book.xlsx", "a.csv")
    shutil.copy(SCHWA, "t.txt")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def no_work(monkeypatch):
    """Any scoring or fitting fails the test."""

    def worked(*_, **__):
        pytest.fail("the work was started")

    monkeypatch.setattr("hginterop.Batch.distinct", worked)
    monkeypatch.setattr("hginterop.Batch.differences", worked)


LOSSES = [
    ["score", "t.txt", *ONES, "-o", "thesis.xlsx"],
    ["convert", "a.csv", "thesis.xlsx"],
    ["convert", "book.xlsx", "book.xlsx"],
    ["template", "thesis.xlsx"],
    ["simulate", "book.xlsx", "--model", "maxent", "-o", "book.xlsx"],
    ["simulate", "a.csv", "--weights", "1,1,1", "--model", "maxent", "-o", "a.csv"],
    ["fit", "book.xlsx", "--predict", "a.csv", "-o", "book.xlsx"],
    ["compare", "a.csv", "book.xlsx", "-o", "book.xlsx"],
    ["fit", "notes.csv", "-o", "notes.csv"],
    ["fit", "t.txt", "--save-weights", "t.txt"],
    ["fit", "book.xlsx", "-o", "new.xlsx", "-o", "t.txt"],
    ["explain", "t.txt", "--tableau", "1", "-o", "thesis.xlsx"],
    ["diagnose", "t.txt", "-o", "thesis.xlsx"],
]


@pytest.mark.parametrize("words", LOSSES, ids=" ".join)
def test_a_file_that_would_be_lost_is_refused(folder, words):
    before, done = contents(folder), run(*words)
    assert (done.status, done.out) == (1, "")
    assert "--overwrite" in done.err
    assert contents(folder) == before
    assert run(*words, "--overwrite").status == 0
    assert contents(folder) != before


@pytest.mark.parametrize("words", [words for words in LOSSES if words[-1] != "a.csv"], ids=" ".join)
def test_it_is_refused_before_any_work(words, no_work):
    assert "--overwrite" in run(*words).err


@pytest.mark.parametrize(
    ("output", "companion"),
    [
        ("o.txt", "o-weights.txt"),
        ("o.csv", "o-weights.txt"),
        ("o.OTGrammar", "o.PairDistribution"),
        ("o.Collection", "o-weights.txt"),
        ("o.svg", "o-weights.svg"),
    ],
)
def test_a_companion_is_guarded_too(folder, output, companion, request):
    assert run("fit", "t.txt", "-o", output).status == run("fit", "t.txt", "--prior-sd", 3, "-o", output).status == 0
    with Path(companion).open("a") as file:
        file.write("\nmine")
    before = contents(folder)
    request.getfixturevalue("no_work")
    assert f"{companion}: it already exists, and has been changed" in run("fit", "t.txt", "-o", output).err
    assert contents(folder) == before


def test_a_file_with_a_companions_name_is_no_obstacle_if_none_is_written():
    Path("g-weights.txt").write_text("C1 15\nC2 8\nC3 8")
    assert run("score", THREE, "--weights", "g-weights.txt", "--model", "nhg", "-o", "g.OTGrammar").status == 0


@pytest.mark.parametrize("suffix", ["xlsx", "txt", "csv", "json", "html", "png", "pdf", "svg", "OTGrammar", "tex"])
def test_our_own_output_is_replaced_until_it_is_changed_or_renamed(suffix):
    out, kept = Path(f"out.{suffix}"), Path(f"kept.{suffix}")
    assert run("score", THREE, "--weights", "1,2,3", "-o", out).status == 0
    first = shutil.copy(out, kept).read_bytes()
    assert run("score", "t.txt", *ONES, "-o", out).status == 0
    assert out.read_bytes() != first
    assert "--overwrite" in run("score", "t.txt", *ONES, "-o", kept).err
    # The same bytes may be written again, and that does not make the file ours.
    assert run("score", THREE, "--weights", "1,2,3", "-o", kept).status == 0
    assert "--overwrite" in run("score", "t.txt", *ONES, "-o", kept).err
    out.write_bytes(out.read_bytes() + b" ")
    assert "has been changed" in run("score", "t.txt", *ONES, "-o", out).err


def test_a_workbook_that_was_annotated_in_place_is_still_the_users():
    assert run("score", "book.xlsx", "-o", "./book.xlsx").status == 0
    assert "--overwrite" in run("score", "t.txt", *ONES, "-o", "book.xlsx").err


def test_a_weights_file_is_not_divided_by_the_temperature_in_place():
    run("score", "t.txt", *ONES, "-o", "w.txt")
    assert (
        "read by this command"
        in run("score", "t.txt", "--weights", "w-weights.txt", "--temperature", 5, "-o", "w.txt").err
    )


def test_two_outputs_with_one_name(folder):
    before = contents(folder)
    assert "two different outputs" in run("fit", "t.txt", "-o", "w.txt", "--save-weights", "w.txt").err
    assert contents(folder) == before


def test_python_has_the_same_rule():
    scored = hginterop.score(hginterop.read("notes.csv"), "maxent", [1, 1])
    for name in ("thesis.xlsx", "notes.csv"):
        with pytest.raises(hginterop.HGInteropError, match="overwrite"):
            hginterop.write(scored, name)
    hginterop.write(scored, "thesis.xlsx", overwrite=True)
    assert hginterop.read("thesis.xlsx").candidates == ("a", "b")


def test_what_was_saved_in_a_workbook_after_it_was_read_stays():
    data = hginterop.read("book.xlsx")
    hginterop.write(hginterop.fit(data, "maxent"), "book.xlsx")
    with editing("book.xlsx") as book:
        book["Notes"]["A2"] = "added meanwhile"
    hginterop.write(hginterop.fit(data, "nhg"), "book.xlsx")
    assert cells("book.xlsx")["Notes", 2, 1] == "added meanwhile"
    assert "P(NHG)" in ours("book.xlsx")
    assert [grammar.model for grammar in hginterop.read("book.xlsx").grammars] == ["maxent", "nhg"]
    with editing("book.xlsx") as book:
        book["Data"]["C3"] = 31
    with pytest.raises(hginterop.HGInteropError, match="changed since they were read"):
        hginterop.write(hginterop.fit(data, "nhg"), "book.xlsx")


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        (errno.ENOSPC, "disk is full"),
        (errno.EROFS, "another folder"),
        (errno.EACCES, "another folder"),
        (errno.EINVAL, "shorter name"),
    ],
)
def test_each_failure_has_its_own_advice(monkeypatch, code, advice):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", fail)
    said = run("convert", "t.txt", "new.csv").err
    assert advice in said
    assert "Excel" not in said


@pytest.mark.parametrize(("mode", "advice"), [(0o644, "Excel"), (0o444, "read-only")])
def test_a_locked_file_is_told_from_a_read_only_one(monkeypatch, mode, advice):
    def denied(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    Path("a.csv").chmod(mode)
    monkeypatch.setattr(Path, "open", denied)
    assert advice in run("convert", "t.txt", "a.csv").err


@posix
@pytest.mark.parametrize(
    ("name", "advice"), [("x" * 300 + ".txt", "shorter name"), ("loop.txt", "leads back to itself")]
)
def test_an_impossible_name_gives_no_traceback(name, advice):
    Path("loop.txt").symlink_to("loop.txt")
    for words in (
        ["show", name],
        ["convert", "t.txt", name],
        ["score", "t.txt", "--weights", name],
        ["fit", "t.txt", "--save-weights", name],
        ["fit", "t.txt", "--prior", name],
    ):
        assert advice in run(*words).err


@posix
def test_a_draft_is_never_more_readable_than_the_file_that_it_replaces(monkeypatch):
    modes = []
    monkeypatch.setattr(os, "fsync", lambda file: modes.append(stat.S_IMODE(os.fstat(file).st_mode)))
    Path("book.xlsx").chmod(0o640)
    run("score", "book.xlsx", "-o", "book.xlsx")
    assert (modes, stat.S_IMODE(Path("book.xlsx").stat().st_mode)) == ([0o600], 0o640)
