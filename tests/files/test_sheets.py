"""What only a spreadsheet has: sheets to choose among, merged and hidden cells, formulas, and damage."""

import datetime
import re
import shutil
import zipfile

import openpyxl
import pytest

import hginterop
from hginterop.formats import size_limits
from hginterop.formats.sheets import Sheets
from tests.files.tables import H, X, Y, aside, assert_plain, labels, remarks
from tests.support import FIXTURES, workbook
from tests.workbook.solver import cells
from tests.workbook.validity import rezip

PLAIN = f"{H};{X};{Y}"


def rows(table):
    return [[float(c) if re.fullmatch(r"[\d.]+", c) else c for c in row.split("|")] for row in table.split(";")]


@pytest.fixture
def book(tmp_path):
    def make(table=PLAIN, edit=None, corner=(0, 0), **others):
        path = workbook(tmp_path / "a.xlsx", rows(table), corner, **{name: rows(own) for name, own in others.items()})
        if edit:
            edit((opened := openpyxl.load_workbook(path))["Data"])
            opened.save(path)
        return path

    return make


@pytest.mark.parametrize(
    ("merged", "cell"),
    [("D2:D3", "D2"), ("D2:E2", "D2"), ("C4:C5", "C4"), ("E4:E5", "E4"), ("C3:D3", "C3"), ("E3:E9", "E3")],
)
def test_a_merged_number_is_refused(book, merged, cell):
    with pytest.raises(hginterop.HGInteropError, match=f"sheet Data, cell {cell}: this number is in a merged cell"):
        hginterop.read(book(edit=lambda sheet: sheet.merge_cells(merged)))


@pytest.mark.parametrize("merged", ["E3:F3", "E5:E6", "D5:D6", "A2:A3", "D7:E8", "E2:F2", "G2:H3"])
def test_a_merge_that_covers_no_other_number_is_harmless(book, merged):
    assert_plain(hginterop.read(book(edit=lambda sheet: sheet.merge_cells(merged))))


def test_merged_blanks_titles_and_overt_frequencies_are_harmless(book):
    def merge(*ranges):
        return lambda sheet: [sheet.merge_cells(own) for own in ranges]

    path = book(f"|||Faith;{H};x|a|3|1|;|b|1||;|c|1|1|1", merge("D1:E1", "D4:E4"))
    assert hginterop.read(path).violations.tolist() == [[1, 0], [0, 0], [1, 1]]
    path = book("Input|Output|Hidden|Freq|Max;x|A|a|3|1;||b||2", merge("D2:D3"))
    assert hginterop.read(path).frequencies.tolist() == [3, 0]


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_other_spreadsheets_are_read_and_give_a_new_workbook(tmp_path, suffix):
    data = hginterop.read(FIXTURES / f"solver.{suffix}")
    assert (labels(data), data.frequencies.tolist()) == ("tak:ta,tak,takə pat:-um-,pat", [30, 10, 4, 5, 15])
    assert aside(data) == ["column G: computed from the other columns", "sheet Notes: another sheet"]
    hginterop.write(hginterop.score(data, "maxent"), out := tmp_path / "a.xlsx")
    assert hginterop.read(out).same_tableaux(data)


def test_merged_cells_of_an_old_workbook_are_known():
    assert Sheets((FIXTURES / "solver.xls").read_bytes(), "a").grid("Data").merged == [((2, 0), (4, 0))]


def test_vast_gaps_in_an_opendocument_file_are_cut_short(tmp_path):
    gap = '<table:table-row table:number-rows-repeated="900000"><table:table-cell/></table:table-row>'
    path = shutil.copy(FIXTURES / "solver.ods", tmp_path / "a.ods")
    rezip(path, **{"content.xml": lambda xml: xml.replace("<table:table-row", f"{gap}<table:table-row", 1)})
    assert hginterop.read(path).source.layout.header_rows == (99,)


def test_hidden_rows_are_read_with_a_note(book):
    def hide(sheet):
        for row in (1, 2, 5):
            sheet.row_dimensions[row].hidden = True

    assert_plain(data := hginterop.read(book(edit=hide)))
    assert remarks(data) == ("2 of the candidates are in hidden rows, and are read like the rest.",)


@pytest.mark.parametrize("value", [datetime.date(2020, 1, 2), datetime.time(1, 2), datetime.timedelta(hours=30)])
def test_a_date_is_no_label(book, value):
    with pytest.raises(hginterop.HGInteropError, match="cell B3: this is a date or time"):
        hginterop.read(book(edit=lambda sheet: sheet.cell(3, 2, value)))


def with_formulas(path, columns, formula):
    """Each number in those columns becomes the stored value of a formula."""
    pattern = rf'(<c r="[{columns}]\d+" t="n">)(<v>)'
    return rezip(path, **{"sheet1.xml": lambda xml: re.sub(pattern, rf"\1<f>{formula}</f>\2", xml)})


def more(*headings):
    return ";".join(
        [
            f"{H}|{'|'.join(headings)}",
            *(row + f"|{k}" * len(headings) for k, row in enumerate([*X.split(";"), *Y.split(";")])),
        ]
    )


def test_formulas_show_that_a_column_is_computed(book):
    with pytest.raises(hginterop.AmbiguousError, match=r"cell F1: .* since its formulas use SUMPRODUCT"):
        hginterop.read(with_formulas(book(more("Mine")), "F", "SUMPRODUCT(D2:E2)"))
    data = hginterop.read(with_formulas(book(more("P", "Mine")), "FG", "EXP(D2)"))
    assert (aside(data), remarks(data)) == ([f"column {c}: computed from the other columns" for c in "FG"], ())
    for columns, formula in (("F", "LEN(B2)"), ("DF", "LN(9)")):
        assert hginterop.read(with_formulas(book(more("Mine")), columns, formula)).constraints[-1] == "Mine"


def test_a_formula_that_gives_empty_text_is_a_blank(book):
    def blank(end):
        cell = f'<c r="E2" t="str"><f>""</f>{end}</c></row>'
        return rezip(book(), **{"sheet1.xml": lambda xml: re.sub(r'(<c r="D2".*?</c>).*?</row>', rf"\1{cell}", xml)})

    assert_plain(hginterop.read(blank("<v></v>")))
    with pytest.raises(hginterop.HGInteropError, match="cell E2: this formula has no stored value"):
        hginterop.read(blank(""))


@pytest.mark.parametrize("stray", [None, "XFD1048576"])
def test_a_table_keeps_its_place_in_the_sheet(book, stray):
    def edit(sheet):
        if stray:
            sheet[stray] = "stray"

    assert_plain(data := hginterop.read(book(edit=edit, corner=(3, 27))))
    layout = data.source.layout
    assert (layout.header_rows, layout.candidate_rows.tolist(), layout.constraint_columns) == (
        (3,),
        [4, 5, 6, 7],
        (30, 31),
    )
    assert ("column XFD: beside the table" in aside(data)) == bool(stray)


def test_the_sheet_that_is_chosen(book):
    def chosen(path, **options):
        return hginterop.read(path, **options).source.sheet

    assert chosen(book("|||Max;x|a|3|1", Real=PLAIN)) == "Real"
    assert chosen(book("Read me", Small="|||Max;x|a|3|1")) == "Small"
    assert chosen(book(edit=lambda sheet: setattr(sheet, "sheet_state", "hidden"), Shown=PLAIN)) == "Shown"
    path = book(**{"Data ": PLAIN})
    assert (chosen(path, sheet="Data "), chosen(path, sheet=" data")) == ("Data ", "Data")
    with pytest.raises(hginterop.AmbiguousError, match='give sheet="Data"') as caught:
        chosen(path := book(Second=PLAIN, Notes="Read me"))
    assert [choice.options["sheet"] for choice in caught.value.choices] == ["Data", "Second"]
    hginterop.write(hginterop.score(hginterop.read(path, sheet="Second"), "maxent", [1, 2]), path)
    assert hginterop.read(path).source.set_aside[-2:] == ("sheet Data: another sheet", "sheet Notes: another sheet")
    assert (chosen(path), hginterop.read(path, sheet="Data").grammars) == ("Second", ())
    hginterop.write(hginterop.score(hginterop.read(path, sheet="Data"), "maxent", [3, 4]), path)
    assert [hginterop.read(path, sheet=name).grammars[0].weights for name in ("Second", "Data")] == [(1, 2), (3, 4)]


@pytest.mark.parametrize(
    ("first", "said"), [("", "a.xlsx: there is nothing in it"), ("Read me", "sheet Data: no tableaux")]
)
def test_a_workbook_with_no_tableaux(book, first, said):
    with pytest.raises(hginterop.HGInteropError, match=said):
        hginterop.read(book(first, Other=first))


def test_the_options_of_a_reading_are_remembered_while_they_apply(book):
    path = book(f"{H}|Mine;x|a|3|-1||1;|b|1||-2|0;|odd|9|9|9|9")
    data = hginterop.read(path, violation_signs="as-written", row="4=ignore", column="Mine=ignore")
    hginterop.write(hginterop.score(data, "maxent", [1, 1]), path)
    assert hginterop.read(path).violations.tolist() == [[-1, 0], [0, -2]]
    assert hginterop.read(path, violation_signs="negative").violations.tolist() == [[1, 0], [0, 2]]
    assert labels(hginterop.read(path, row="3=ignore")) == "x:a,odd"
    opened = openpyxl.load_workbook(path)
    opened["Data"]["B4"] = "c"
    opened.save(path)
    assert labels(hginterop.read(path)) == "x:a,b,c"


def test_a_heading_of_ours_that_was_pasted_lower_down_hides_no_column(book):
    data = hginterop.read(book(f"||||||See;{H}|P(NHG) †|Observed †;x|a|3|1||0.5|0.5;|b|1||2|0.5|0.5;{Y};;|||Harmony †"))
    assert_plain(data)
    assert aside(data)[-2:] == ["column F: our own results", "column G: our own results"]


@pytest.mark.parametrize("damage", [lambda content: content[:-30], lambda content: b"\xd0\xcf\x11\xe0" + content[:99]])
def test_a_damaged_workbook(book, damage):
    (path := book()).write_bytes(damage(path.read_bytes()))
    with pytest.raises(hginterop.HGInteropError, match="it is damaged, or is not a spreadsheet"):
        hginterop.read(path)


def test_a_request_to_stop_is_not_taken_for_damage(book, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    path = book()
    monkeypatch.setattr(zipfile, "ZipFile", stop)
    with pytest.raises(KeyboardInterrupt):
        hginterop.read(path)


@pytest.mark.parametrize(("limit", "most"), [("CELLS", 25), ("COLUMNS", 5)])
def test_the_limits_apply_to_a_sheet(book, monkeypatch, limit, most):
    monkeypatch.setattr(size_limits, limit, most)
    assert_plain(hginterop.read(book()))
    monkeypatch.setattr(size_limits, limit, most - 1)
    with pytest.raises(hginterop.HGInteropError, match=f"sheet Data: this is over the limit of {most - 1}"):
        hginterop.read(book())


def test_annotating_keeps_every_cell_of_each_layout(book, tmp_path):
    for table in (f"{H};{X};{H};{Y}", f"|||2|1;|||Max|Dep;|||M|D;{X};;{Y};Total||11|3|6;;|Name||First|Second;|p||1|2"):
        path = book(table, corner=(1, 2))
        hginterop.write(hginterop.score(hginterop.read(path), "maxent", [1, 1]), out := tmp_path / "out.xlsx")
        assert cells(path).items() <= cells(out).items()
        assert_plain(hginterop.read(out))


def test_a_renamed_summary_is_still_ours(book):
    hginterop.write(hginterop.score(hginterop.read(path := book()), "maxent", [1, 2]), path)
    opened = openpyxl.load_workbook(path)
    opened["hginterop"].title = "Settings"
    opened.save(path)
    data = hginterop.read(path)
    assert (data.grammars[0].weights, [line for line in aside(data) if line.startswith("sheet")]) == ((1, 2), [])


def test_an_apostrophe_in_a_cell_is_part_of_its_label(book):
    assert labels(hginterop.read(book(f"{H};x|'-um|3|1|;|b|1||2"))) == "x:'-um,b"
