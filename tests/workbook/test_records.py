"""A hidden record that is damaged, or is from a later version, gives a clear error or is safely passed over."""

import json
import random
import shutil
from base64 import b64encode

import pytest

import hginterop
from hginterop.formats.ooxml.fingerprints import packed
from tests.support import FIXTURES, run, workbook
from tests.workbook.solver import again, beside, cells, editing, maxent, ours, solver_workbook

START = "hginterop record|"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = solver_workbook(tmp_path_factory.mktemp("records") / "a.xlsx")
    again(path, "--model", "maxent", "--intervals", "none", verb="fit")
    return path


@pytest.fixture
def fitted(original, tmp_path):
    return shutil.copy(original, tmp_path / "a.xlsx")


def change(path, keys, value, sheet="hginterop", checked=False):
    """Put a value into a record. Unless it is `checked`, the record loses its check, as older ones have none."""
    with editing(path) as book:
        inner = record = json.loads(book[sheet]["BA1"].value[len(START) : -1])
        if not checked:
            record.pop("check", None)
        *outer, last = keys.split("/")
        for key in outer:
            inner = inner[key]
        inner[last] = value
        book[sheet]["BA1"] = f"{START}{json.dumps(record)}|"


def assert_refused(path, where="BA1"):
    with pytest.raises(hginterop.HGInteropError, match=rf"sheet hginterop: the hidden record .* type {where} in"):
        hginterop.read(path)


BAD_PRINTS = ["z:not base64!", "z:" + b64encode(b"not zlib").decode(), "AAAA", 7]
DAMAGE = [
    *((keys, bad) for keys in ("cells", "grouping/rows", "columns/Observed †/prints") for bad in BAD_PRINTS),
    ("cells", packed([1, 2])),
    ("at", [0]),
    ("at", [0, 10**12]),
    ("at", [0, -1]),
    ("height", "tall"),
    ("serial", None),
    ("reading", ["negative"]),
    ("reading", {"violation_signs": "upside-down"}),
    ("reading", {"colour": "red"}),
    ("rows", {"x=ignore": []}),
    ("rows", {"3=ignore": "tak"}),
    ("roles/Max", "bystander"),
    ("row/Max", "1"),
    ("grouping", {"inputs": packed([1])}),
    ("grouping/sizes", packed([3, 3])),
    ("grouping/sizes", packed([5, 0])),
    ("grouping/sizes", packed([5])),
    ("grouping/rows", packed([1])),
    ("grammars/maxent", {"weights": {}}),
    ("grammars/maxent/maker", "nobody"),
    ("grammars/maxent/origin", "a fit"),
    ("grammars/maxent/origin/temperature", "hot"),
    ("columns/Observed †/gap", 0.5),
    ("pages/Fit", 3),
    ("version_1_pages", {"Fit": "?"}),
]


@pytest.mark.parametrize(("keys", "value"), DAMAGE, ids=[keys for keys, _ in DAMAGE])
def test_each_kind_of_damage_to_the_summarys_record(fitted, keys, value):
    change(fitted, keys, value)
    assert_refused(fitted)


def test_damage_that_leaves_a_plausible_record_is_seen_by_its_check(fitted):
    change(fitted, "reading/violation_signs", "negative", checked=True)
    assert_refused(fitted)


def test_a_record_with_no_check_is_read(fitted):
    change(fitted, "reading/violation_signs", "negative")
    assert hginterop.read(fitted).violations.min() == -2


@pytest.mark.parametrize("text", ['{"version": 2, "rea', "[1]", "{}", "[" * 5000], ids=range(4))
def test_a_record_that_is_no_record(fitted, text):
    with editing(fitted) as book:
        book["hginterop"]["BA1"] = f"{START}{text}|"
    assert_refused(fitted)


@pytest.mark.parametrize(("keys", "value"), [("summary", "?"), ("pages", {"Fit": 1}), ("weights", []), ("columns", 1)])
def test_damage_to_a_record_of_version_1(tmp_path, keys, value):
    change(path := shutil.copy(FIXTURES / "version-1.xlsx", tmp_path / "a.xlsx"), keys, value)
    assert_refused(path)


def test_the_way_out_loses_nothing(fitted):
    weights = hginterop.read(fitted).grammars[0].weights
    with editing(fitted) as book:
        book["hginterop"]["BB1"] = f"{START}junk|"
        book["hginterop"]["K3"] = "my note"
    assert_refused(fitted, "BA1:BB1")
    with editing(fitted) as book:
        book["hginterop"]["BA1"] = book["hginterop"]["BB1"] = None
    assert "Make them agree" in run("score", fitted).err
    again(fitted, "--weights-from", "summary")
    assert ours(fitted)["P(MaxEnt)"][1] == maxent(weights)
    assert cells(fitted)["hginterop", 3, 11] == "my note"


def test_a_partial_copy_of_the_record_is_passed_over_only_beside_one_that_has_not_moved(fitted):
    with editing(fitted) as book:
        book["hginterop"]["BA90"] = book["hginterop"]["BA1"].value[:60]
    assert hginterop.read(fitted).grammars[0].model == "maxent"
    with editing(fitted) as book:
        book["hginterop"].insert_rows(1)
    assert_refused(fitted, "BA91")


@pytest.mark.parametrize(("keys", "value"), [("cells", "z:?"), ("title", 1), ("charts", "Weights")])
@pytest.mark.parametrize("summary", ["kept", "deleted"])
def test_a_sheet_of_results_with_a_damaged_record_is_kept_and_marked(fitted, keys, value, summary):
    change(fitted, keys, value, "Fit")
    if summary == "deleted":
        with editing(fitted) as book:
            del book["hginterop"]
    before = {place: value for place, value in cells(fitted).items() if place[0] == "Fit"}
    assert "Sheet Fit is kept, and marked as old" in again(fitted, "--weights", "1,2,3").err
    assert before.items() <= cells(fitted).items()


@pytest.mark.parametrize("where", ["record", "cell"])
def test_a_later_version(fitted, where):
    if where == "record":
        change(fitted, "version", 3)
    else:
        change(fitted, "cells", {"in": "a new shape"})
        with editing(fitted) as book:
            beside(book["hginterop"], "Format version").value = 3
    with pytest.raises(hginterop.HGInteropError, match=r"sheet hginterop: its format version is 3.*Update hginterop"):
        hginterop.read(fitted)


def test_no_slip_of_one_character_reverses_the_signs(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["Input", "Output", "Frequency", "A"], ["x", "a", 1, -1], ["", "b", 2, 0]])
    again(path, "--violation-signs", "as-written", "--weights", "1", "--model", "maxent")
    text, rng = cells(path)["hginterop", 1, 53], random.Random(1)
    for at in [text.index("reading"), *rng.sample(range(len(START), text.index('"check"')), 12)]:
        with editing(path) as book:
            book["hginterop"]["BA1"] = f"{text[:at]}~{text[at + 1 :]}"
        assert_refused(path)
