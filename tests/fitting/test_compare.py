import math
import re
import shlex
import shutil

import numpy as np
import pytest
from scipy.stats import chi2

import hginterop
from hginterop.analysis.fit.folds import held_out_counts
from tests.support import FIXTURES, ROOT, SCHWA, run

ONSETS = FIXTURES / "onset-clusters.txt"


def test_across_models():
    table = hginterop.compare(hginterop.read(SCHWA)).to_frame()
    assert table.model.tolist() == ["maxent", "normal-maxent", "nhg"]
    assert table.delta_aic.tolist() == pytest.approx([0, 21.71 - 14.64, 26.05 - 14.64], abs=0.01)
    odds = np.exp(-table.delta_aic / 2)
    assert table.akaike_weight.tolist() == pytest.approx((odds / odds.sum()).tolist())


def test_across_files_and_constraint_sets():
    rows = run("compare", SCHWA, FIXTURES / "french-schwa-revised.txt", "--model", "maxent", "--json").json[
        "comparison"
    ]
    assert [(row["constraints"], row["parameters"]) for row in rows] == [
        ("french-schwa-revised.txt", 5),
        ("french-schwa.txt", 4),
    ]
    rows = hginterop.compare(hginterop.read(ONSETS), "maxent", without=["SSP"]).rows()
    assert (rows[1]["constraints"], rows[1]["log_likelihood"]) == ("without SSP", pytest.approx(-238.71, abs=0.01))


def test_other_observations_are_refused():
    assert "same observations" in run("compare", SCHWA, ONSETS).err
    with pytest.raises(hginterop.HGInteropError, match="same observations"):
        hginterop.compare([hginterop.fit(hginterop.read(path)) for path in (SCHWA, ONSETS)])


def test_a_constraints_test_allows_for_the_bound():
    data = hginterop.read(ONSETS)
    tests = hginterop.compare(data, "maxent").tests_frame().set_index("constraint")
    assert tests.statistic["SSP"] == pytest.approx(2 * (238.71 - 228.811), abs=0.02)
    assert tests.p["SSP"] == pytest.approx(chi2.sf(tests.statistic["SSP"], 1) / 2)
    free = hginterop.compare(data, "maxent", negative_weights=True).tests["maxent"][3]
    assert free.p == pytest.approx(chi2.sf(free.statistic, 1))


def test_nhgs_null_keeps_the_constraints_noise():
    data = hginterop.read(ONSETS)
    null = hginterop.compare(data, "nhg").tests["nhg"][3].null_log_likelihood
    assert null == pytest.approx(hginterop.fit(data, "nhg", fix={"SSP": 0}).log_likelihood, abs=1e-4)
    assert abs(null - hginterop.fit(data, "nhg", leave_out="SSP").log_likelihood) > 1


@pytest.mark.parametrize("by", ["token", "input"])
def test_folds_divide_the_data(by):
    data = hginterop.read([[[0], [1]]] * 6, frequencies=[[7, 3]] * 6, inputs=list("abcabd"))
    parts = held_out_counts(data, 3, by, seed=1)
    assert np.array_equal(sum(parts), data.frequencies)
    if by == "token":
        assert [part.sum() for part in parts] == [20] * 3
    else:
        assert all(part[0] == part[6] and part[2] == part[8] for part in parts)


def test_cross_validation_by_input():
    data = hginterop.read([[[0], [1]]] * 2, frequencies=[[30, 10], [20, 10]])
    (trial,) = hginterop.cross_validate(data, "maxent", folds=2, by="input").trials
    assert trial.held_out == pytest.approx(
        (30 * math.log(2 / 3) + 10 * math.log(1 / 3) + 20 * math.log(0.75) + 10 * math.log(0.25)) / 2
    )
    grid = [hginterop.cross_validate(data, "maxent", prior_sds=[0.01, 5], seed=3).to_frame() for _ in range(2)]
    assert grid[0].equals(grid[1])
    assert grid[0].prior_sd.tolist() == [5, 0.01]


def test_simulate(tmp_path):
    words = ["simulate", SCHWA, "--weights", "0,0,0,0,0,0", "--model", "nhg", "--sample-size", "10000", "-o"]
    run(*words, tmp_path / "a.txt")
    run(*words, tmp_path / "b.txt")
    assert (tmp_path / "a.txt").read_bytes() == (tmp_path / "b.txt").read_bytes()
    assert hginterop.read(tmp_path / "a.txt").frequencies == pytest.approx(5000, abs=200)


def test_the_tutorials_commands_run_and_give_what_it_shows(tmp_path, monkeypatch):
    shutil.copy(SCHWA, tmp_path)
    monkeypatch.chdir(tmp_path)
    blocks, printed = (
        re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text("utf-8"), re.DOTALL),
        "",
    )
    assert len(blocks) > 5
    for kind, text in blocks:
        if kind == "sh":
            done = [run(*shlex.split(line)[1:]) for line in text.splitlines()]
            assert [own.status for own in done] == [0] * len(done)
            printed = " ".join(" ".join(own.out for own in done).split())
        elif kind == "text":
            assert all(" ".join(line.split()) in printed for line in text.splitlines())
        else:
            exec(text, {})
