"""The text and CSV that we write, byte for byte, and what is said of them."""

from dataclasses import replace

import pytest

import hginterop
from hginterop.extending.formats import Outline
from hginterop.formats.files import parse
from hginterop.formats.text import CSV, TSV, OTSoftText
from hginterop.options.files import ReadOptions, WriteOptions
from tests.files.tables import OTSOFT, H, X, Y, read


def written(kind, data, scored=()):
    return kind().write(data, scored, WriteOptions())


def lines(kind, data):
    return written(kind, data).content.decode("utf-8-sig").replace("\t", "|").split("\r\n")[:-1]


def test_plain_tableaux():
    data = read(f"{H};{X}")
    assert lines(OTSoftText, data) == ["|||Max|Dep", "|||Max|Dep", "x|a|3|1|", "|b|1||2"]
    assert lines(CSV, data) == ['"Input","Output","Frequency","Max","Dep"', '"x","a",3,1,0', '"x","b",1,0,2']


@pytest.mark.parametrize(
    ("label", "text", "csv"),
    [
        ("12", "12", "'12"),
        ("007", "'007", "'007"),
        ("-um", "'-um", "'-um"),
        ("'-um", "''-um", "''-um"),
        ("'ta", "'ta", "'ta"),
        ("mar 3", "'mar 3", "'mar 3"),
        ("mara", "mara", "mara"),
        ("", "{#1}", "{#1}"),
        ("Total", "Total {#1}", "Total {#1}"),
        ("a {#2}", "a {#2} {#1}", "a {#2} {#1}"),
        ("{a}", "{a}", "{a}"),
        ('"', '"', '""'),
        ('"a', '"a', '""a'),
        ('a"', 'a"', 'a""'),
        ('""', '""""""', '""""'),
        ("☞", "☞", "☞"),
    ],
)
def test_labels_that_could_be_taken_for_something_else(label, text, csv):
    data = replace(read(f"{H};{X}"), candidates=("a", label))
    assert (lines(OTSoftText, data)[-1], lines(CSV, data)[-1]) == (f"|{text}|1||2", f'"x","{csv}",1,0,2')
    for kind in (OTSoftText, CSV):
        assert parse(written(kind, data).content, "a", ReadOptions()).candidates == ("a", label)


def test_an_apostrophe_in_anothers_file_stays():
    assert read(f"{H};x|'-um|3|1|;|b|1||2").candidates[0] == "'-um"


@pytest.mark.parametrize(
    ("table", "text", "csv"),
    [
        (f"{H};{Y};{X};{X}", ["y", "x", "x"], ["y", "y", "x", "x", "x {#3}", "x {#3}"]),
        (f"{H};{X};x|c|1|1|;|d|1||1", ["x", "x {#2}"], ["x", "x", "x {#2}", "x {#2}"]),
        (f"{H};x|a|1|1|;y|a|1|1|;x|a|1||1", ["x", "y", "x {#3}"], ["x", "y", "x {#3}"]),
        (f"{H};{X};|a|1|1|;|b|1||1;{Y}", ["x", "y"], ["x", "", "", "", "y", ""]),
    ],
)
def test_inputs_and_candidates_that_come_again(table, text, csv):
    data = read(table, repeated_inputs="separate")
    assert [line.split("|")[0] for line in lines(OTSoftText, data) if line[0] != "|"] == text
    assert [line.split(",")[0].strip('"') for line in lines(CSV, data)[1:]] == csv


@pytest.mark.parametrize(
    ("kind", "table", "said"),
    [
        (OTSoftText, f"{H};{X}", []),
        (CSV, f"{H};{X}", []),
        (TSV, f"{H};{X}", ["OTSoft opens no .tsv"]),
        (CSV, f"{OTSOFT};{X}", ["abbreviations are left out"]),
        (CSV, f"{H};{X};{X}", ['as in "x {#2}", since maxent.ot pools']),
        (CSV, f"{H};{X};|-c|1|1|1", ["apostrophe"]),
        (OTSoftText, f"{H};{X};|-c|1|1|1", ["apostrophe"]),
        (OTSoftText, f'{H};{X};|"c;d"|1|1|1', ["line breaks inside labels"]),
        (OTSoftText, f"{H};{X};|ŋ|1|1|1;|ə|1|1|1;|ʃ|1|1|1;|ʒ|1|1|1", ["labels such as ŋ, ə, ʃ and 1 more"]),
        (OTSoftText, f"{H};{X};|c|1|0.25|1", ["OTSoft rounds fractional"]),
        (OTSoftText, f"{H};{X};|c|1|0.75|1", ["OTSoft rounds fractional"]),
        (OTSoftText, f"{H}|Item;x|a|3|1||7;|b|1||2|7", ["other columns: Item"]),
        (OTSoftText, rf"{H};x|A \-> a|3|1|", ["Hidden structure is written"]),
        (OTSoftText, f"{H};|||2|1;{X}", ['ending "-weights.txt". To use them, give it with weights=.']),
        (OTSoftText, f"{H};w|||2|;{X}", ["No weights are written"]),
    ],
)
def test_what_is_said(kind, table, said):
    notes = written(kind, read(table)).notes
    assert len(notes) == len(said)
    assert all(words in note for words, note in zip(said, notes, strict=True))


def test_probabilities_have_no_place_and_weights_go_beside():
    data = read(f"{H};{X}")
    result = written(CSV, data, [hginterop.score(data, "maxent", [2, 1])])
    assert list(result.companions) == CSV().companions(Outline(data, 1)) == ["-weights.txt"]
    assert "no place for probabilities" in result.notes[-1]


def test_any_heading_in_our_own_csv_is_a_constraint():
    data = replace(read(f"{H};{X}"), constraints=("Frequency of it", "2"), abbreviations=())
    assert parse(written(CSV, data).content, "a", ReadOptions()).constraints == data.constraints
    data = replace(data, constraints=("Subject", "Harmony"), abbreviations=())
    assert parse(written(CSV, data).content, "a", ReadOptions()).constraints == data.constraints
