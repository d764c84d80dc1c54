"""From text to cells, and from cells to numbers."""

import csv
import io
import itertools
import random

import pandas as pd
import pytest

import hginterop
from hginterop.errors import Place
from hginterop.formats import size_limits
from hginterop.formats.cells import DATE, decimal_mark, number
from hginterop.formats.files import parse
from hginterop.formats.grid.delimited import separator_of, split
from hginterop.formats.text import OTSoftText, text_grid
from hginterop.options.files import ReadOptions
from tests.files.tables import H, X, Y, assert_plain, question, read, refusal, tabbed


@pytest.mark.parametrize(
    ("cell", "plain", "point", "comma"),
    [
        ("1,250", None, 1250, 1.25),
        ("1.250", 1.25, 1.25, 1250),
        ("1,25", 1.25, 1.25, 1.25),
        ("1.25", 1.25, 1.25, 1.25),
        ("1.250%", 0.0125, 0.0125, 12.5),
        ("1 250", 1250, 1250, 1250),
        ("−3", -3, -3, -3),
        ("* * *!*", 4, 4, 4),
        ("-3/4", -0.75, -0.75, -0.75),
        ("—", 0, 0, 0),
        ("☞", 1, 1, 1),
        ("1/0", None, None, None),
        ("1e999", None, None, None),
        (DATE, None, None, None),
        (2.5, 2.5, 2.5, 2.5),
    ],
)
def test_a_cells_number_under_each_decimal_mark(cell, plain, point, comma):
    assert [number(cell, mark) for mark in (None, "point", "comma")] == [plain, point, comma]


@pytest.mark.parametrize(
    ("cells", "mark"),
    [(["1.5", "2", 3.5], "point"), (["1,5", "1,250", "x"], "comma"), (["1.5", "1,5"], None), (["2"], None)],
)
def test_the_decimal_mark_that_some_cells_show(cells, mark):
    assert decimal_mark(cells) == mark


def counts(first, second, mark="1", **options):
    return read(f"{H};x|a|{first}|{mark}|;|b|{second}||2", **options).frequencies.tolist()


def test_other_cells_settle_a_number_that_could_be_either():
    assert counts("1,250", "2.5") == [1250, 2.5]
    assert counts("1,250", "30", mark="0,5") == [1.25, 30]
    assert counts("1.250", "2,5") == [1250, 2.5]
    assert counts("1.250", "1") == [1.25, 1]
    assert counts("1.250", "2.375") == [1.25, 2.375]
    assert counts("3", "30", mark="1.250") == [3, 30]
    assert counts("1.250", "37", decimal="comma") == [1250, 37]
    assert read(f"{H};1,250|a|3|1|;|b|1||2").inputs == ("1,250",)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("x|a|2|1|;|b|1.250||2", 'cell C3: "1.250" may be 1.25 or 1250.'),
        ("x|a|2|1|;|b|1||2;|c|1||-100,250 %", 'cell E4: "-100,250 %" may be -1002.5 or -1.0025.'),
        ("|||2,500|1;x|a|2|1|;|b|1||2", 'cell D2: "2,500" may be 2500 or 2.5.'),
    ],
)
def test_a_number_that_nothing_settles(rows, said):
    message, answers = question(f"{H};{rows}")
    assert (message[: len(said)], answers) == (said, "point comma")


def test_where_semicolons_part_the_cells_a_point_may_part_thousands():
    with pytest.raises(hginterop.AmbiguousError, match="cell D2"):
        parse(b"Input;Output;Freq;Max\nx;a;1;1.250\n;b;1;0", "a.csv", ReadOptions())


def test_na_is_a_blank_only_where_nothing_else_is():
    data = read(f"{H};x|a|3|1|NA;|b|1|NA|2;{Y.replace('||', '|NaN|')}")
    assert_plain(data)
    assert data.notes == ("NA is read as a blank, that is 0, in columns that have no other blanks or zeros.",)
    assert refusal(f"{H};x|a|3|1|NA;|b|1|1|2").startswith('cell E2: "NA" is not a number')
    assert refusal(f"{H};x|a|3|1|NA;|b|1|1|NA;|c|1|1|0").startswith('cell E2: "NA" is not a number')
    assert read(f"{H};x|a|3|0|NA;|b|1|1|NA;|c|1|1|1").violations[:, 1].tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("bad", "ending"),
    [
        (["1|x"], "blank for 0."),
        (["1|x"] * 2, " Other cells that hold no number: E5."),
        (["1|x"] * 5, ": E5, E6, E7, E8."),
        (["1|x"] * 6, ': E5, E6, E7, E8, E9. To leave the column out, give column="E=ignore".'),
        (["1|x"] * 9, ': E5, E6, E7, E8, E9 and 3 more. To leave the column out, give column="E=ignore".'),
        (["1|x", *["x|1"] * 6], ": D5, D6, D7, D8, D9 and 1 more."),
    ],
)
def test_each_bad_cell_is_listed(bad, ending):
    rows = [f"|c{k}|1|{cells}" for k, cells in enumerate([*bad, *["1|1"] * 12])]
    message = refusal(";".join([H, X, *rows]))
    assert message.startswith('cell E4: "x" is not a number of violations.')
    assert message.endswith(ending)


@pytest.mark.parametrize(("cell", "shown"), [("t" * 40,) * 2, ("t" * 41, "t" * 40 + "…"), ("1_0",) * 2, ("1e999",) * 2])
def test_a_bad_cell_is_quoted(cell, shown):
    assert f'"{shown}" is not' in refusal(f"{H};{X};|c|1|1|{cell}")


@pytest.mark.parametrize("separator", ["\t", ",", ";", "|"])
def test_cells_are_split_as_the_csv_module_wrote_them(separator):
    rng = random.Random(separator)
    pieces = ["", "", "a", "7", "ŋ", "ab", '"', 'a"b', '"ab"', "a b", " a ", "a\nb", "\xa0b", "a,b", "a;b;c"]
    for _ in range(60):
        rows = [rng.choices(pieces, k=rng.randint(2, 5)) for _ in range(rng.randint(1, 5))]
        text, quoting = io.StringIO(), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
        expected = {(r, c): cell.strip() for r, row in enumerate(rows) for c, cell in enumerate(row) if cell}
        assert split(text.getvalue(), separator, Place("a")).filled() == expected


@pytest.mark.parametrize(
    ("text", "separator", "rows"),
    [
        ('"ta\t1\nta"\t2', "\t", [['"ta', "1"], ['ta"', "2"]]),
        ('"ta,1,1,1\n1,ta",2', ",", [['"ta', "1", "1", "1"], ["1", 'ta"', "2"]]),
        ('"a,b,c,d,e",2', ",", [["a,b,c,d,e", "2"]]),
        ('"a\nb\nc",2', ",", [["a\nb\nc", "2"]]),
        ('"a,b,c\nd,e\nf",2', ",", [["a,b,c\nd,e\nf", "2"]]),
        ("\x7f,~", ",", [["\x7f", "~"]]),
        ('"ta,1,1\nta",2', ",", [["ta,1,1\nta", "2"]]),
        ('"ta,1,1,1\nta",2', ",", [['"ta', "1", "1", "1"], ['ta"', "2"]]),
        ('",",",",a', ",", [[",", ",", "a"]]),
        ('"\t"a"b"\tb"', "\t", [['"', '"a"b"', 'b"']]),
        ('"a" b\ta "b"', "\t", [['"a" b', 'a "b"']]),
        ('  a   "b c" 1\n d 2', " ", [["a", "b c", "1"], ["d", "2"]]),
    ],
)
def test_stress_marks_are_no_quotation_marks(text, separator, rows):
    expected = {(r, c): cell for r, row in enumerate(rows) for c, cell in enumerate(row)}
    assert split(text, separator, Place("a")).filled() == expected


def test_every_short_line_with_stray_quotation_marks():
    """Between tabs, a cell is quoted only if it begins and ends with a mark, and has an even number of them."""
    pieces = ["", "a", "!", '"', '"a', 'a"', '!"', '"!', 'a"a', '"a"', '"a"a"', '"a"a', '!"a"']
    rows = list(itertools.product(pieces, repeat=3))
    grid = split("\n".join("\t".join(["x", *row, "x"]) for row in rows), "\t", Place("a"))
    assert [grid.texts(k)[1:4] for k in range(grid.height)] == [["a" if c == '"a"' else c for c in row] for row in rows]


@pytest.mark.parametrize(
    ("first", "second"), list(itertools.product(['"a', 'a"', '!"', '"a"a"'], ['b"', '"b', '"!', "b"]))
)
def test_only_a_mark_at_each_end_joins_two_pieces(first, second):
    joined = first.startswith('"') and second.endswith('"')
    assert (split(f"{first},{second}", ",", Place("a")).width == 1) == joined


@pytest.mark.parametrize(
    ("text", "separator"),
    [
        ("a,b\nc,d\ne\tf", "\t"),
        ("a,b\nc,d\ng,h\ne\tf", ","),
        ("a,b\t\nc,d\t", ","),
        ("a;1,5\nb;2,5", ";"),
        ('a;"b,c,d"\ne;f', ";"),
        ('a "b,c,d" e|f', "|"),
        ("a b\nc d", " "),
        ("a b", " "),
        ("a,b,c,d" + "\ne f" * 6, " "),
        ("a,b\nc d", ","),
        ("a,b\nc d\ne f", " "),
        ('"a\tb",c\n"d\te",f', ","),
    ],
)
def test_the_separator(text, separator):
    assert separator_of(text) == separator


@pytest.mark.parametrize(
    ("table", "top"),
    [
        ("Input|Output|Max;1|x|a|1;2|x|b|0", "|Input|Output|Max"),
        ("Input|Output|Max;1|x|a|1", "|Input|Output|Max"),
        ("Input|Output|Max;1|x|a|1;2||b|0", "|Input|Output|Max"),
        ("Input|Output|Max;1|x|a|1;1|x|b|0", "Input|Output|Max|"),
        ("Input|Output|Max;1|x|a|1;y|x|b|0", "Input|Output|Max|"),
        ("Input|Output|Max;1|x|a|1;|x|b|0", "Input|Output|Max|"),
        ("Input|Output|Max;1|x||1;2|x|b|0", "Input|Output|Max|"),
        ("Input||Max;1|x|a|1;2|x|b|0", "Input||Max|"),
        ("Word|Input|Max;1|x|a|1;2|x|b|0", "Word|Input|Max|"),
        ("Input|Output|Freq|Max;1|a|3|1;2|b|1|0", "Input|Output|Freq|Max"),
    ],
)
def test_a_header_that_lacks_a_cell_over_rs_row_names(table, top):
    assert "|".join(text_grid(tabbed(table), "a").texts(0)) == top


@pytest.mark.parametrize(
    ("content", "is_text"),
    [
        (b"a\tb\n", True),
        (b"a\tb\rooTextFile", True),
        ("ē,ā".encode("utf-16-le"), True),
        ("ē\tā".encode("utf-16-le"), True),
        ("ēā".encode("utf-16"), True),
        (b"\x89PNG\x01", False),
        (b"%PDF-1.7", False),
        ('\n File type = "ooTextFile"'.encode("utf-16-be"), False),
        (b"ooBinaryFile", False),
    ],
)
def test_what_counts_as_text(content, is_text):
    assert OTSoftText().recognises(content) == is_text


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"%PDF-1.7", "this kind of file holds no tableaux"),
        ("Input\tOutput\0".encode("utf-16"), "this is not plain text"),
        (b"a\t\0" + bytes(range(256)), "this is not text in a known encoding"),
        (b"|weights| after optimization:\n", "these are the MaxEnt Grammar Tool's results.* with weights="),
    ],
)
def test_files_of_other_kinds(content, said):
    with pytest.raises(hginterop.HGInteropError, match=f"^a.txt: {said}"):
        parse(content, "a.txt", ReadOptions())


def test_an_old_end_of_file_mark_and_a_misleading_suffix():
    assert_plain(parse(tabbed(f"{H};{X};{Y}") + b"\x1a", "a.xlsx", ReadOptions()))


def test_frames():
    rows = [["x", "a", 3, 1, 0], ["x", "b", 1, 0, 2], ["y", "c", 5, 2, 1], ["y", "d", 2, 0, 3]]
    frame, names = pd.DataFrame(rows, columns=H.split("|")), H.split("|")
    assert_plain(data := hginterop.read(frame.set_index("Input")))
    assert data.source.layout is None
    assert_plain(hginterop.read(pd.DataFrame([names, *rows])))
    unnamed = ["Unnamed: 0", "Unnamed: 1", "Unnamed: 2", "Max", "Dep"]
    two_rows = pd.MultiIndex.from_arrays([unnamed, [*unnamed[:3], "M", "D"]])
    assert_plain(data := hginterop.read(pd.DataFrame(rows, columns=two_rows)))
    assert data.abbreviations == ("M", "D")
    with pytest.raises(hginterop.HGInteropError, match="the frame, cell B2: this is a date"):
        hginterop.read(frame.assign(Output=pd.Timestamp("2020-01-02")))
    with pytest.raises(hginterop.HGInteropError, match="there is nothing in it"):
        hginterop.read(pd.DataFrame())


@pytest.mark.parametrize(
    ("check", "most", "said"),
    [
        (lambda n, place: size_limits.check_table(n, 1, place), 1_000_000, "1,000,000 rows"),
        (lambda n, place: size_limits.check_table(1, n, place), 5_000, "5,000 columns"),
        (lambda n, place: size_limits.check_table(n, 40, place), 750_000, "30,000,000 cells"),
        (size_limits.check_unpacked, 536_870_912, "512 MB when unpacked"),
    ],
)
def test_the_documented_limits_are_exact(check, most, said):
    check(most, Place("a"))
    with pytest.raises(hginterop.HGInteropError, match=f"a: this is over the limit of {said}"):
        check(most + 1, Place("a"))


def test_the_other_documented_limits():
    assert (size_limits.FILE_BYTES, size_limits.CANDIDATES) == (209_715_200, 50_000)


def test_the_largest_tableau_is_the_one_that_is_named(monkeypatch):
    monkeypatch.setattr(size_limits, "CANDIDATES", 2)
    assert refusal(f"{H};{X};{Y};|e|1|1|1").startswith("line 4: this is over the limit of 2 candidates")


def test_a_file_of_just_the_largest_size_is_read_whole(tmp_path, monkeypatch):
    (path := tmp_path / "a.txt").write_bytes(content := tabbed(f"{H};{X};{Y}"))
    monkeypatch.setattr("hginterop.formats.disk.FILE_BYTES", len(content))
    assert_plain(hginterop.read(path))
    path.write_bytes(content + b"\n")
    with pytest.raises(hginterop.HGInteropError, match="over the limit"):
        hginterop.read(path)


@pytest.mark.parametrize(
    ("name", "said"), [("none.txt", "no such file"), (".", "It is a folder"), ("a\0", "null char")]
)
def test_a_file_that_cannot_be_opened(tmp_path, name, said):
    with pytest.raises(hginterop.HGInteropError, match=said):
        hginterop.read(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "most", "what"), [("a,b,,c", 3, "cells"), ("a,,,,,b", 5, "cells"), ("a\n\n\n", 5, "lines")]
)
def test_text_is_refused_before_it_fills_the_memory(monkeypatch, text, most, what):
    monkeypatch.setattr(size_limits, "check_table", lambda *_: None)
    monkeypatch.setattr(size_limits, "CELLS", most)
    assert split(text, ",", Place("a")).height == 1
    monkeypatch.setattr(size_limits, "CELLS", most - 1)
    with pytest.raises(hginterop.HGInteropError, match=f"limit of {most - 1} {what}"):
        split(text, ",", Place("a"))


def test_the_first_of_several_doubtful_numbers_is_named():
    assert question(f"{H};x|a|2,500|1|;|b|1,250||2;|c|2,500|1|1")[0].startswith('cell C2: "2,500"')
