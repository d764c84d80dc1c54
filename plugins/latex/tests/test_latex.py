import shutil
import subprocess
import unicodedata

import numpy as np
import pytest

import hginterop

LABELS = ["ʃəŋˈθɛ̃ː", r"\input{x}", "a_b^c", "50% & $1 #2", "[ta]", "*NC~", "--'\"`", "∅→σ", "<x|y>"]


def test_labels_compile_and_stay_text(tmp_path):
    if not (shutil.which("xelatex") and shutil.which("pdftotext")):
        pytest.skip("xelatex is not installed")
    data = hginterop.read([np.eye(9)[:, :2]], candidates=[LABELS], constraints=["*[+hi]_%", "Max"], inputs=["/a&b/"])
    hginterop.write([hginterop.score(data, model, [2, 1]) for model in ("maxent", "nhg")], tmp_path / "a.tex")
    done = subprocess.run(
        ["xelatex", "-halt-on-error", "-no-shell-escape", "a.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
    assert "Missing character" not in (tmp_path / "a.log").read_text("utf-8")
    text = subprocess.run(["pdftotext", "-layout", tmp_path / "a.pdf", "-"], capture_output=True, text=True).stdout
    plain = "".join(unicodedata.normalize("NFD", text).split())
    assert [label for label in LABELS[1:] if "".join(label.split()) not in plain] == []
    assert "ʃəŋˈθɛ" in plain
    assert f"{np.exp(-2) / (7 + np.exp(-1) + np.exp(-2)):.3f}" in text


def test_weights_harmony_and_probabilities(tmp_path):
    data = hginterop.read([[[1, 0, 0], [0, 2, 0], [0, 1, 1]]])
    hginterop.write(hginterop.score(data, "nhg", [15, 8, 8]), tmp_path / "a.tex")
    text = (tmp_path / "a.tex").read_text("utf-8")
    assert "$15$ & $8$ & $8$" in text
    assert "$-16$ & $0.260$" in text
