"""Tableaux survive every format, and nothing is dropped silently."""

import csv

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hginterop
from tests.support import SCHWA, THREE, essentials, libreoffice, run

SUFFIXES = ["txt", "csv", "xlsx", "OTGrammar", "Collection"]
AWKWARD = [
    "=foo",
    "-um-",
    "'ta",
    "+x",
    "@y",
    "NA",
    "007",
    "1-2",
    "a,b",
    'say "x"',
    '"q"',
    "ʃəŋ",
    "a;b",
    "!",
    "<b>",
    "x {#2}",
    "*",
    "TRUE",
]
NAMES = ["Max", "*NC", "H", "P", "prob", "Harmony", "Id(±voi)", "1", "=X", "a, b", "*[+hi]", "lexeme", "Dep", "w", "N"]
labels = st.sampled_from(AWKWARD) | st.text("abə.", min_size=1, max_size=3)


@st.composite
def tableaux(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True))
    candidates = draw(st.lists(st.lists(labels, min_size=1, max_size=4), min_size=1, max_size=4))
    scale, counted = draw(st.sampled_from([1, 1, 0.5])), draw(st.sampled_from([0, 1, 0.25]))
    return hginterop.read(
        [rng.poisson(0.8, (len(own), len(names))) * scale for own in candidates],
        frequencies=[rng.poisson(3, len(own)) * counted for own in candidates],
        constraints=names,
        inputs=[draw(labels) for _ in candidates],
        candidates=candidates,
    )


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(data=tableaux())
def test_round_trip(tmp_path_factory, suffix, data):
    hginterop.write(data, path := tmp_path_factory.mktemp("trip") / f"a.{suffix}")
    assert essentials(hginterop.read(path)) == essentials(data)


@pytest.mark.parametrize("second", SUFFIXES)
@pytest.mark.parametrize("first", SUFFIXES)
def test_weights_and_probabilities_survive_every_pair(tmp_path, first, second):
    def weights(path):
        return ["--weights", path.with_name(f"{path.stem}-weights.txt")] * (path.suffix in (".txt", ".csv"))

    a, b, given = tmp_path / f"a.{first}", tmp_path / f"b.{second}", ["--weights", "1,2,.5,1,2,0", "--noise", "1.5"]
    assert run("convert", SCHWA, a, *given).status == run("convert", a, b, *weights(a)).status == 0
    found, expected = (
        run("score", *words, "--model", "nhg", "--json").json for words in ([b, *weights(b)], [SCHWA, *given])
    )
    assert found["tableaux"] == expected["tableaux"]
    assert found["models"] == expected["models"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_hidden_structure_survives(tmp_path, suffix):
    (source := tmp_path / "a.csv").write_text(
        "input,output,hidden,probability,A,B\nm,x,p,3,0,1\nm,x,q,3,0,0\nm,y,r,1,1,0"
    )
    assert run("convert", source, target := tmp_path / f"b.{suffix}").status == 0
    assert essentials(hginterop.read(target)) == essentials(hginterop.read(source))


def test_otsoft_text(tmp_path):
    (source := tmp_path / "a.csv").write_text("Input,Output,Frequency,Max,Dep\nə,a,3,0.5,0\nə,b,0,0,1\n", "utf-8")
    done = run("convert", source, tmp_path / "b.txt")
    assert (
        tmp_path / "b.txt"
    ).read_bytes() == "\t\t\tMax\tDep\r\n\t\t\tMax\tDep\r\nə\ta\t3\t0.5\t\r\n\tb\t0\t\t1\r\n".encode()
    assert "garble" in done.err
    assert "rounds" in done.err


@pytest.mark.parametrize("suffix", ["csv", "txt", "tsv"])
def test_labels_stay_text_in_a_spreadsheet(tmp_path, suffix):
    labels = ["=1+1", "-um-", "007", "1-2", "+x", "1e3"]
    data = hginterop.read([np.eye(6)], candidates=[labels], constraints=labels)
    hginterop.write(hginterop.score(data, "maxent", range(6)), path := tmp_path / f"a.{suffix}")
    for file in (path, weights := tmp_path / "a-weights.txt"):
        rows = list(csv.reader(file.open(encoding="utf-8-sig"), delimiter="," if file.suffix == ".csv" else "\t"))
        assert [row[file == path] for row in rows[-6:]] == [f"'{label}" for label in labels]
    assert hginterop.score(hginterop.read(path), "maxent", weights).weights.tolist() == list(range(6))
    if suffix == "csv":
        column = [cell.value for cell in openpyxl.load_workbook(libreoffice(path, "xlsx")).active["B"][1:]]
        assert [text.removeprefix("'") for text in column] == labels


@pytest.mark.parametrize("resaved", [False, True])
def test_a_tab_in_a_label_survives_csv(tmp_path, resaved):
    data = hginterop.read(
        [np.eye(2)], frequencies=[[1, 2]], inputs=["x\ty"], candidates=[["a\tb", "c"]], constraints=["A\tB", "C"]
    )
    hginterop.write(data, path := tmp_path / "a.csv")
    if resaved:
        path.write_bytes(path.read_bytes()[3:])
    assert essentials(hginterop.read(path)) == essentials(data)


def test_what_is_said_of_otsoft_is_true(tmp_path):
    (source := tmp_path / "a.csv").write_text("Input,Output,Frequency,A,B\n1,a,3,40000,0\n1,b,1,0,1\n")
    assert "OTSoft" not in run("convert", source, tmp_path / "b.txt").err
    assert "\r\n1\ta\t3\t40000" in (tmp_path / "b.txt").read_bytes().decode()
    assert "OTSoft opens no .tsv" in run("convert", source, tmp_path / "b.tsv").err


def test_all_negative_values_need_an_option_in_text_but_not_in_a_workbook(tmp_path):
    data = hginterop.read([[[-1, 0], [0, -2]]])
    with pytest.raises(hginterop.HGInteropError, match="allow_all_negative=True"):
        hginterop.write(data, tmp_path / "a.txt")
    hginterop.write(data, tmp_path / "a.txt", allow_all_negative=True)
    assert hginterop.read(tmp_path / "a.txt", violation_signs="as-written").violations.min() == -2
    for suffix in ("xlsx", "OTGrammar"):
        hginterop.write(hginterop.score(data, "nhg", [-1, -3]), tmp_path / f"a.{suffix}")
        back = hginterop.score(hginterop.read(tmp_path / f"a.{suffix}"))
        assert (back.data.violations.min(), back.weights.tolist()) == (-2, [-1, -3])


@pytest.mark.parametrize(
    "text",
    [
        "C3\t8\nC1\t15.5\nC2\t9",
        "Constraint,Weight\r\nc1,15.5\r\nc2,9\r\nc3,8\r\n",
        "My weights\n\nC1;15,5\nC2;9\nC3;8",
        "C1 = 15.5\nC2 = 9\nC3 = 8",
        "C1=15.5\nC2=9\nC3=8",
        "C1 -15.5\nC2 -9\nC3 -8",
        "C2\tC1\tC3\n9\t15.5\t8",
        "Constraint\tInitial value\tMu\tSigma\nC1\t15.5\t0\t1\nC2\t9\t0\t1\nC3\t8\t0\t1",
        '"","constraint","weight"\n"1","C1",15.5\n"2","C2",9\n"3","C3",8',
        '{"C1": 15.5, "C3": 8, "C2": 9}',
        "|weights| after optimization:\nC1 (mu=0.0, sigma^2=1.0E7)\t1.55E1\nC2 (mu=0.0, "
        "sigma^2=1.0)\t9.0\nC3 (mu=0.0, sigma^2=1.0)\t8.0\n",
    ],
)
def test_weights_files(tmp_path, text):
    (path := tmp_path / "w.txt").write_text(text)
    assert hginterop.score(hginterop.read(THREE), "maxent", path).weights.tolist() == [15.5, 9, 8]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("C1\t1\nC2\t2", "no weight for C3"),
        ("C1\t1\nC2\tx\nC3\t1", "cell B2"),
        ("C1\t0\t9\nC2\t0\t9\nC3\t0\t9", "--prior"),
    ],
)
def test_bad_weights_files(tmp_path, text, said):
    (path := tmp_path / "w.txt").write_text(text)
    assert said in run("score", THREE, "--weights", path).err


@pytest.mark.parametrize("suffix", ["json", "xlsx", "txt"])
def test_our_own_results_as_weights(tmp_path, suffix):
    fitted = run("fit", SCHWA, "--save-weights", path := tmp_path / f"w.{suffix}", "--json").json["models"]
    scored = run("score", SCHWA, "--weights", path, "--json")
    assert {m: own["probabilities"] for m, own in scored.json["models"].items()} == {
        m: own["probabilities"] for m, own in fitted.items()
    }
    assert "did not determine" in scored.err
