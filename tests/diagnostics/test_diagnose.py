import math
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

import hginterop
from tests.support import SCHWA, run


def test_french_schwa():
    result = hginterop.diagnose(hginterop.read(SCHWA))
    clash = result.to_frame().query("change == '*Clash +1'")
    assert len(clash) == 4
    assert clash.maxent_logit.tolist() == pytest.approx([0.48] * 4, abs=0.006)
    assert (clash.nhg_sigma_d.tolist(), clash.nhg_sigma_d_after.tolist()) == (
        pytest.approx([3**0.5] * 4),
        pytest.approx([2] * 4),
    )
    assert (clash.nhg_rescaling + clash.nhg_direct).tolist() == pytest.approx(clash.nhg_probit.tolist())
    assert math.log(135 / 27) - math.log(111 / 51) == pytest.approx(clash.logit.max())
    corners = result.squares_frame().filter(like="_input").map(lambda label: label[:3])
    assert {tuple(set(row)) for row in corners.to_numpy()} >= {("/∅/",), ("/ə/",)}


def test_order_and_pooling_change_nothing():
    data = hginterop.read(SCHWA)
    parts = [(marks[::-1], data.frequencies[2 * t : 2 * t + 2][::-1]) for t, marks in enumerate(data.batch)][::-1]
    halves = [(marks, half) for marks, counts in parts for half in (counts // 2, counts - counts // 2)]
    other = hginterop.read(
        [marks for marks, _ in halves], frequencies=[counts for _, counts in halves], constraints=data.constraints
    )
    ours, theirs = (hginterop.diagnose(own, "maxent").tests_frame() for own in (data, other))
    assert sorted(ours.statistic) == pytest.approx(sorted(theirs.statistic))


def rejections(model, size, runs):
    scored = hginterop.fit(hginterop.read(SCHWA), model)
    joint = [hginterop.diagnose(hginterop.simulate(scored, size, seed), "maxent").joint for seed in range(runs)]
    return {scale: np.mean([own[scale].p < 0.05 for own in joint]) for scale in ("logit", "probit")}


@pytest.mark.parametrize(("model", "scale"), [("maxent", "logit"), ("normal-maxent", "probit")])
def test_a_true_uniformity_is_rejected_at_the_nominal_rate(model, scale):
    assert 0.02 <= rejections(model, 162, 300)[scale] <= 0.085


def test_with_enough_data_both_reject_nhg():
    assert rejections("nhg", 20_000, 5) == {"logit": 1, "probit": 1}


def test_rates_of_zero_and_one():
    data = hginterop.read(SCHWA)
    result = hginterop.diagnose(replace(data, frequencies=np.append([0, 162], data.frequencies[2:])), "maxent")
    assert np.isfinite(result.to_frame().logit).all()
    assert 0 <= result.joint["logit"].p <= 1


def test_no_usable_pairs_and_larger_tableaux():
    result = hginterop.diagnose(hginterop.read([np.eye(3)], frequencies=[[5, 3, 2]]))
    assert "no usable pairs" in result.conclusion[0]
    assert "pairwise odds" in result.notes[0]


def test_every_output(tmp_path):
    source = tmp_path / "a.txt"
    source.write_text(SCHWA.read_text("utf-8").replace("*Clash", "<script>$_{&"), "utf-8")
    words = [word for suffix in ("xlsx", "html", "svg", "pdf", "png") for word in ("-o", tmp_path / f"out.{suffix}")]
    assert "diagnosis" in run("diagnose", source, *words, "--json").json
    page = (tmp_path / "out.html").read_text("utf-8")
    assert "<script" not in page
    assert not re.search(r'(src|href)="(?!#|data:)', page)
    assert all(text in page for text in ("&lt;script&gt;$_{&amp;", "Methods", "hginterop 0.", "Comparison", "<svg"))
    assert str(tmp_path) not in page
    assert sum(len(sheet._charts) for sheet in openpyxl.load_workbook(tmp_path / "out.xlsx")) == 7
    assert (tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
