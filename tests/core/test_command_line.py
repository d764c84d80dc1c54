import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hginterop
from hginterop.commands import ORDER
from tests.support import SCHWA, THREE, corpus_file, run

SUPPLEMENT = {
    "maxent": [0.576117, 0.211942, 0.211942],
    "normal-maxent": [0.633702, 0.183149, 0.183149],
    "nhg": [0.598651, 0.260424, 0.140926],
}


def test_the_supplements_tableau_as_json():
    result = run("score", THREE, "--weights", "15,8,8", "--json").json
    assert result["constraints"] == ["C1", "C2", "C3"]
    assert result["tableaux"][0]["candidates"][1] == {"candidate": "b", "frequency": 0, "violations": [0, 2, 0]}
    assert list(result["models"]) == list(SUPPLEMENT)
    for name, expected in SUPPLEMENT.items():
        assert result["models"][name]["weights"] == [15, 8, 8]
        assert result["models"][name]["probabilities"] == pytest.approx(expected, abs=5e-7)


def test_the_supplements_tableau_in_the_terminal():
    lines = run("score", THREE, "--weights", "15,8,8").out.splitlines()
    assert next(line for line in lines if "/input/" in line).split() == [
        "/input/",
        "a",
        "1",
        "-15",
        "0.576117",
        "0.633702",
        "0.598651",
    ]


def test_shared_weights_are_not_presented_as_a_comparison():
    out = run("score", SCHWA, "--weights", "1,1,1,1,1,1").out
    assert "different scales" in out
    assert "likelihood" not in out


def test_an_infinite_figure_is_null_with_its_reason(tmp_path):
    file = tmp_path / "collinear.csv"
    file.write_text("Input,Output,Frequency,A,B\nx,a,1,2,0\nx,b,1,1,1\nx,c,1,0,2\n")
    result = run("score", file, "--weights", "1,1.5", "--model", "nhg", "--json").json
    assert result["models"]["nhg"]["log_likelihood"] is None
    assert any("x → b" in note for note in result["notes"])


def test_only_an_impossible_candidate_is_shown_as_zero():
    out = run("score", THREE, "--weights", "1,50,50", "--model", "maxent").out
    assert "1.0e-43" in out  # e^-99
    assert "0.000000" not in out


def test_weights_may_begin_with_a_minus_sign():
    assert run("score", THREE, "--weights", "-1,-2,-3", "--json").json["models"]["nhg"]["weights"] == [-1, -2, -3]


@pytest.mark.parametrize("name", ["sample_hu_wug.txt", "AnttilaFinnishGenitivePlurals.txt"])
def test_real_files_are_scored_and_cut_to_a_screenful(name):
    file = corpus_file(name)
    data = hginterop.read(file)
    weights = ",".join(str(0.5 + k / 4) for k in range(len(data.constraints)))
    assert len(run("score", file, "--weights", weights).out.splitlines()) < 55
    for model in run("score", file, "--weights", weights, "--json").json["models"].values():
        assert data.batch.totals(np.array(model["probabilities"])) == pytest.approx(1, abs=1e-8)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["score", "absent.xlsx"], "absent.xlsx: there is no such file"),
        (["score", THREE], "three-candidates.txt: there are no weights"),
        (["score", THREE.parent], "Name a file inside it"),
        (["score", THREE, "--weights", "1,1,1", "--model", "maxnet"], 'Did you mean "maxent"'),
        (["score", THREE, "--weights", "1,1,1", "--noise", "0"], "above 0"),
        (["score", THREE, "--weights", "1,1,1", "--tolerance", "0"], "between 0 and 1"),
        (["score", THREE, "--weights", "1,1,1", "--option", "ties=skip"], 'no option "ties"'),
        (["score", THREE, "--weights", "1,1,1", "-o", "out.xslx"], 'Did you mean ".xlsx"'),
        (["score", THREE, "--weights", "1,1,1", "-o", "no/folder/out.xlsx"], "folder exists"),
        (["scroe", THREE], 'Did you mean "score"'),
    ],
)
def test_bad_requests_say_what_to_do(words, complaint):
    done = run(*words)
    assert done.status
    assert complaint in done.err
    assert not done.out


@pytest.mark.parametrize("command", ORDER)
def test_help_shows_an_example(command):
    assert f"example:\n  hginterop {command}" in run(command, "--help").out


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch, failure):
    def fail(_):
        raise failure

    out = tmp_path / "out.xlsx"
    out.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    assert run("score", THREE, "--weights", "15,8,8", "-o", out, "--overwrite").status in (1, 130)
    assert list(tmp_path.iterdir()) == [out]
    assert out.read_bytes() == b"old"


def test_a_locked_file_is_named(monkeypatch):
    def locked(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "open", locked)
    assert "close it" in run("show", THREE).err


def test_ipa_is_printed_where_the_locale_lacks_it():
    done = subprocess.run(
        [sys.executable, "-m", "hginterop", "score", SCHWA, "--weights", "1,1,1,1,1,1"],
        env={**os.environ, "PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert "/ə/" in done.stdout.decode()


@given(st.lists(st.lists(st.lists(st.integers(0, 1), min_size=2, max_size=2), min_size=1, max_size=2), min_size=1))
def test_repeated_tableaux_get_the_probabilities_that_they_have_alone(tableaux):
    expected = []
    for rows in tableaux:
        odds = np.exp(-np.array(rows) @ [0.5, 2])
        expected += list(odds / odds.sum())
    assert hginterop.score(hginterop.read(tableaux), "maxent", [0.5, 2]).probabilities == pytest.approx(expected)
