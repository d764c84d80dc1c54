import math

import numpy as np
import pytest

import hginterop
from tests.support import SCHWA, THREE, run


def test_the_supplements_tableau():
    result = hginterop.explain(hginterop.read(THREE), "input", [15, 8, 8])
    assert result.steps[0].differences.tolist() == [[-1, 2, 0], [-1, 1, 1]]
    assert result.working("nhg", "a", "covariance").tolist() == [[5, 3], [3, 3]]
    assert result.working("normal-maxent", "a", "covariance").tolist() == [[2, 1], [1, 2]]
    assert result.working("nhg", "b", "covariance")[0, 1] == 2
    assert result.match.variance == pytest.approx(1.54, abs=0.005)


def test_two_candidates():
    binary = hginterop.explain(hginterop.read([[[0, 1], [2, 0]]]), 1, [1, 0.5]).binary
    assert binary["maxent"].logit == pytest.approx(1.5)
    assert (binary["nhg"].sigma_d, binary["nhg"].probit) == pytest.approx((math.sqrt(5), 1.5 / math.sqrt(5)))


@pytest.mark.parametrize(
    ("marks", "weights", "said"),
    [
        ([[1, 0, 0], [0, 2, 0], [0, 1, 1]], [15, 8, 8], "same harmony"),
        ([[0, 1], [1, 1]], [1, 1], "bounded"),
        ([[2, 0], [1, 1], [0, 2]], [1, 2], "never"),
        ([[1, 0], [0, 1]], [0, 1], "weight"),
    ],
)
def test_surprises(tmp_path, marks, weights, said):
    hginterop.write(hginterop.read([marks]), path := tmp_path / "a.txt")
    assert (
        said
        in run("explain", path, "--weights", ",".join(map(str, weights)))
        .out.split("Worth noticing")[1]
        .split("How the models")[0]
    )


def test_only_maxent_ignores_a_third_candidate():
    text = " ".join(run("explain", THREE, "--weights", "15,8,8").out.split())
    # Alone, a against b is Φ(1/√2) under normal MaxEnt and Φ(1/√5) under NHG.
    assert "P(a) / P(b) c 2.72 3.46 → 3.17 2.30 → 2.05" in text


def test_a_mistyped_input_gets_a_suggestion(tmp_path):
    hginterop.write(hginterop.read([np.eye(2)] * 2, inputs=["/pataka/", "/mana/"]), path := tmp_path / "a.txt")
    assert 'Did you mean "/pataka/"' in run("explain", path, "--weights", "1,1", "--input", "/patka/").err


def test_in_a_workbook_the_whole_file_is_kept(tmp_path):
    assert run("explain", SCHWA, "--tableau", "2", "-o", tmp_path / "a.xlsx", "--json").json["models"].keys() == {
        "maxent",
        "normal-maxent",
        "nhg",
    }
    assert len(hginterop.read(tmp_path / "a.xlsx")) == 8
