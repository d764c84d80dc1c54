"""The editor of a workbook's XML, against openpyxl's reading of what it saves."""

import io
import math
import zipfile
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from openpyxl.chart import BarChart
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.formatting.rule import DataBarRule
from openpyxl.styles import Alignment, Border, Color, Font, PatternFill, Side

from hginterop.formats.ooxml import drawing, imprint
from hginterop.formats.ooxml.book import Book
from hginterop.formats.ooxml.fingerprints import fingerprint, fingerprints
from hginterop.formats.ooxml.markup import MAIN, Element, text, unprefixed
from hginterop.formats.ooxml.page import Page, aligned, width_of
from hginterop.formats.ooxml.scanning import SheetXML, columns_named, span
from hginterop.formats.ooxml.sheet import Sheet
from hginterop.formats.ooxml.styles import EDITABLE, GREY, HEADING, NOTE, TITLE, WARNING, Style, decimals
from hginterop.formats.sheets import Sheets


def made(edit=None):
    """A book as openpyxl saves it, with one sheet called Sheet."""
    book, content = openpyxl.Workbook(), io.BytesIO()
    if edit:
        edit(book.active)
    book.save(content)
    return Book(content.getvalue())


def opened(book):
    return openpyxl.load_workbook(io.BytesIO(book.saved()))


def values(sheet):
    return {cell.coordinate: cell.value for cell in sheet._cells.values() if cell.value is not None}


def sheet_of(rows, before="", after=""):
    return Sheet([f'<worksheet xmlns="{MAIN}">{before}<sheetData>{rows}</sheetData>{after}</worksheet>'])


def references(sheet):
    root = ElementTree.fromstring("".join(sheet.pieces()))
    assert all(cell.get("r").endswith(row.get("r")) for row in root.iterfind(".//{*}row") for cell in row)
    return root.find("{*}dimension").get("ref"), " ".join(cell.get("r") for cell in root.iterfind(".//{*}c"))


@pytest.mark.parametrize("at_once", [1, 2, 4096])
def test_new_cells_take_their_places_in_order(monkeypatch, at_once):
    monkeypatch.setattr("hginterop.formats.ooxml.sheet._ROWS_AT_ONCE", at_once)
    sheet = sheet_of(
        '<row r="1"><c r="A1"><v>1</v></c></row>'
        '<row r="3" spans="1:28"><c r="A3"><v>1</v></c><c r="B3" s="1"/><c r="C3" s="1"/><c r="AB3"><v>1</v></c></row>'
        '<row r="4"/><row r="6"><c r="E6"><v>1</v></c></row><row r="8"><c r="A8"><v>1</v></c></row>'
    )
    sheet.put(3, [5, 2], ["a", "b"], 0)
    sheet.put(1, [4, 1, 2, 3], np.array([1.0, 2, 3, 4]), 0)
    sheet.put(2, [2, 3, 4], [None, "", math.nan], [0, 0, 1])
    sheet.put(9, [], [], 0)
    assert references(sheet) == ("A1:AB8", "A1 B2 A3 B3 C3 D3 AB3 B4 B5 C5 D6 E6 A8")


@pytest.mark.parametrize(("had", "now"), [("A1:B2", "A1:D5"), ("A1:F9", "A1:F9"), ("A1", "A1:D5")])
def test_the_stated_extent_grows_and_never_shrinks(had, now):
    sheet = sheet_of("", f'<dimension ref="{had}"/>')
    sheet.put(3, [4], [1.0], 0)
    sheet.put(0, [0], [1.0], 0)
    assert references(sheet) == (now, "A1 D5")


def test_values_read_back_as_they_were_written():
    book = Book()
    given = [0.1 + 0.2, -0.0, math.inf, -math.inf, " <a> & b ", "=1+1", "x" * 40_000, 7]
    book.write(book.new_page("A"), {(k, 0): (value, Style()) for k, value in enumerate(given)})
    expected = [0.30000000000000004, 0, "∞", "-∞", " <a> & b ", "=1+1", "x" * 32_767, 7]
    assert list(values(opened(book)["A"]).values()) == expected
    assert text("\x01_x0041_<") == "_x0001__x005F_x0041_&lt;"


def test_references_that_are_missing_or_come_late():
    rows = '<row><c><v>1</v></c><c t="n" r="D1"><v>1</v></c><c/></row><row ht="9" r="5"><c><v>1</v></c></row><row/>'
    sheet = sheet_of(rows)
    assert (sheet.filled_columns(), sheet.filled_rows([0]), sheet.last_row(), sheet.count()) == ({0, 3}, {0, 4}, 5, 3)
    sheet.put(5, [0], [1.0], 0)
    assert references(sheet) == ("A1:F6", "A1 D1 E1 F1 A5")
    assert SheetXML(["<worksheet><sheetData/></worksheet>"]).last_row() == 0


def test_ranges_and_the_columns_that_formulas_use():
    assert (span("$B$3:AA10"), span("C:D"), span("ABC2")) == (((2, 1), (9, 26)), ((0, 2), (0, 3)), ((1, 730),) * 2)
    assert columns_named(["SUM($B2:D$9)+LOG10(G1)", "COUNT(J:K)"]) == {1, 2, 3, 6, 9, 10}


def test_elements_keep_their_children_as_written():
    element = Element("<?xml?><a x='1>'><b><b/></b><!-- <c> --><d y=\"2\"/><b>t</b></a>")
    assert (element.attributes, element.children) == ({"x": "1>"}, ["<b><b/></b>", '<d y="2"/>', "<b>t</b>"])
    element.put(Element("<b z='3'/>"), ["c", "b"])
    element.add("<c/>", ["c", "b"])
    assert str(element) == '<a x="1&gt;"><c/><d y="2"/><b z="3"></b></a>'
    assert unprefixed('<x:a xmlns:x="u"><x:b/></x:a>') == '<a xmlns:x="u" xmlns="u"><b/></a>'
    assert unprefixed('<?xml?><x:a xmlns:x="u"/>') == '<a xmlns:x="u" xmlns="u"/>'


def columns(sheet):
    found = ElementTree.fromstring(str(sheet.frame)).iterfind(".//{*}col")
    return " ".join(f"{own.get('min')}-{own.get('max')}:{own.get('width')}" for own in found)


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        (4, 4, "3-4:20 5-5:9 6-7:20 10-10:30"),
        (0, 2, "1-1:9 2-2:9 3-3:9 4-7:20 10-10:30"),
        (6, 8, "3-6:20 7-7:9 8-8:9 9-9:9 10-10:30"),
        (11, 11, "3-7:20 10-10:30 12-12:9"),
    ],
)
def test_settings_for_some_columns_leave_the_others_alone(first, last, expected):
    sheet = sheet_of("", '<cols><col min="3" max="7" width="20" hidden="1"/><col min="10" max="10" width="30"/></cols>')
    sheet.set_columns(first, last, width="9")
    assert (columns(sheet), sheet.hidden_columns()) == (expected, {2, 3, 4, 5, 6})


def test_a_column_that_the_user_widened_stays_wide():
    sheet = sheet_of(
        "", '<cols><col min="2" max="4" width="20" customWidth="1"/><col min="6" max="6" width="30"/></cols>'
    )
    for column, width in enumerate([12, 12, 25, 12, 12, 12]):
        sheet.widen(column, width)
    assert columns(sheet) == "1-1:12.0 2-2:20 3-3:25.0 4-4:20 5-5:12.0 6-6:12.0"


def test_erasing_and_the_styles_of_blanks():
    sheet = sheet_of(
        '<row r="1"><c r="A1" s="4"><v>1</v></c><c r="B1" s="5"><v>1</v></c></row>'
        '<row r="2"><c r="A2" s="5"><v>1</v></c><c r="B2"><v>1</v></c></row><row r="3"><c r="A3"><v>1</v></c></row>'
    )
    assert (
        sheet.first_style(),
        sheet_of("").first_style(),
        sheet_of('<row r="1"><c r="A1"/></row>').first_style(),
    ) == (4, 0, 0)
    sheet.erase([0], lambda row, column, xml: row < 2, keeps=lambda style: style == 5)
    assert (sheet.filled_rows([0]), sheet.filled_rows([1]), sheet.blank_styles([0, 1])) == (
        {2},
        {0, 1},
        {0: {1: 5}, 1: {}},
    )


def test_panes_and_grid_lines():
    book = made()
    book.sheet("Sheet").set_view((3, 1))
    book.new_page("Page")
    sheet, page = opened(book)
    assert (sheet.freeze_panes, sheet.sheet_view.pane.xSplit, sheet.sheet_view.pane.ySplit) == ("B4", 1, 3)
    assert (sheet.sheet_view.showGridLines, page.sheet_view.showGridLines, page.freeze_panes) == (True, False, None)


def test_our_bars_come_and_go_and_the_users_stay():
    def bars(book):
        return [
            (str(own.sqref), rule.priority) for own in opened(book).active.conditional_formatting for rule in own.rules
        ]

    book = made(
        lambda sheet: sheet.conditional_formatting.add("A1:A9", DataBarRule("min", end_type="max", color="123456"))
    )
    book.sheet("Sheet").add_bars(2, np.array([6, 2, 4]), "ABCDEF")
    assert (bars(book), book.sheet("Sheet").bars(["ABCDEF"])) == (
        [("A1:A9", 1), ("C3:C7", 2)],
        [(((2, 2), (6, 2)), "ABCDEF")],
    )
    book.sheet("Sheet").remove_bars(["ABCDEF"])
    assert bars(book) == [("A1:A9", 1)]


def test_a_bars_twin_from_another_program_goes_with_it():
    rule = '<cfRule type="dataBar"><dataBar><color rgb="FFABCDEF"/></dataBar><x14:id>{1}</x14:id></cfRule>'
    twin = '<x14:cfRule id="{1}"></x14:cfRule><xm:sqref>C3</xm:sqref>'
    twin = f"<x14:conditionalFormatting>{twin}</x14:conditionalFormatting>"
    extension = f"<extLst><ext><x14:conditionalFormattings>{twin}</x14:conditionalFormattings></ext></extLst>"
    sheet = sheet_of("", after=f'<conditionalFormatting sqref="C3">{rule}</conditionalFormatting>{extension}')
    sheet.remove_bars(["ABCDEF"])
    assert sheet.frame.children == ["<sheetData/>"]


def look(cell):
    font, sides = cell.font, [side for side in ("left", "right", "top", "bottom") if getattr(cell.border, side).style]
    fill, align = cell.fill.fill_type and cell.fill.fgColor.rgb[2:], cell.alignment
    return (
        cell.number_format,
        font.b,
        font.i,
        font.sz,
        fill,
        sides,
        align.horizontal,
        bool(align.wrap_text),
        align.indent,
    )


@pytest.mark.parametrize("make", [Book, made])
def test_styles(make):
    book = make()
    styles = {
        Style(): ("General", False, False, 11, None, [], "general", False, 0),
        Style("@", italic=True, align="left", wrap=True, indent=True): (
            "@",
            False,
            True,
            11,
            None,
            [],
            "left",
            True,
            1,
        ),
        Style(decimals(2), size=9): ("0.00", False, False, 9, None, [], "general", False, 0),
        Style(decimals(0), bold=True): ("0", True, False, 11, None, [], "general", False, 0),
        Style(decimals(None), lines=("top",)): ("General", False, False, 11, None, ["top"], "general", False, 0),
        HEADING: ("General", True, False, 11, "E4EAF2", ["bottom"], "general", False, 0),
        TITLE: ("General", True, False, 15, None, [], "general", False, 0),
    }
    book.write(name := book.new_page("A"), {(k, 0): (1.0, style) for k, style in enumerate(styles)})
    assert [look(cell) for cell in opened(book)[name]["A"]] == list(styles.values())
    # A second run finds them, and adds none.
    second = Book(book.saved())
    assert [second.styles[style] for style in styles] == [book.styles[style] for style in styles]
    assert [second.styles.touches(second.styles[style]) for style in styles] == [{}] * len(styles)


RIGHT = Alignment("right")


@pytest.mark.parametrize(
    ("given", "touched"),
    [
        ({"font": Font(b=True), "alignment": RIGHT}, "fontId"),
        ({"font": Font(i=True), "alignment": RIGHT}, "fontId"),
        ({"font": Font(u="single")}, "fontId"),
        ({"font": Font(color="FF00AA00")}, "fontId"),
        ({"font": Font(color=Color(theme=4))}, "fontId"),
        ({"fill": PatternFill("solid", fgColor=Color(theme=1))}, "fillId"),
        ({"border": Border(left=Side("thick"))}, "borderId"),
        *(({"number_format": code}, "numFmtId") for code in ("0%", "0.00%", "0.00E+00", "0.0%", "0.0E+0")),
        ({"font": Font(b=True)}, ""),
        ({"font": Font(color=Color(theme=1)), "alignment": RIGHT}, ""),
        ({"font": Font(color=Color(auto=True))}, ""),
        ({"font": Font(i=True, color=GREY), "alignment": RIGHT}, ""),
        ({"font": Font(b=True), "fill": PatternFill("solid", fgColor=HEADING.fill), "alignment": RIGHT}, ""),
        ({"fill": PatternFill("solid", fgColor=EDITABLE.fill.lower())}, ""),
        ({"fill": PatternFill("lightGrid", fgColor="00AA00")}, ""),
        *(({"number_format": code}, "") for code in ("0.00", "# ?/?", "0.0000")),
    ],
)
def test_which_parts_of_a_style_are_the_users(given, touched):
    book = made(lambda sheet: [setattr(sheet["A1"], part, value) for part, value in given.items()])
    assert " ".join(book.styles.touches(book.sheet("Sheet").first_style())) == touched
    assert book.styles.touches(999) == {}


def test_a_blank_that_the_user_filled_with_colour_keeps_it():
    book = made(lambda sheet: setattr(sheet["A2"], "fill", PatternFill("solid", fgColor="FF00AA00")))
    book.write("Sheet", {(0, 0): (1.0, Style("0.0")), (1, 0): (2.0, Style("0.0"))})
    assert [(look(cell)[0], look(cell)[4]) for cell in opened(book).active["A"]] == [("0.0", None), ("0.0", "00AA00")]


def test_sheets_get_names_that_excel_takes_and_numbers_of_their_own():
    book = made()
    names = [book.new_page(name) for name in ("sheet", "sheet", "a/b: [c]?", "n" * 40)]
    assert names == ["sheet 2", "sheet 3", "a b   c", "n" * 27]
    archive = zipfile.ZipFile(io.BytesIO(book.saved()))
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    assert [own.get("sheetId") for own in sheets] == list("12345")
    assert {f"xl/worksheets/sheet{k}.xml" for k in range(1, 6)} <= set(archive.namelist())
    assert {"xl/workbook.xml", "xl/styles.xml", "xl/theme/theme1.xml"} <= set(
        zipfile.ZipFile(io.BytesIO(Book().saved())).namelist()
    )


def test_new_parts_of_a_strict_workbook_are_strict():
    source, content = zipfile.ZipFile(io.BytesIO(made().saved())), io.BytesIO()
    strict = "http://purl.oclc.org/ooxml/spreadsheetml/main"
    with zipfile.ZipFile(content, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).decode().replace(MAIN, strict))
    for book, namespace in ((Book(content.getvalue()), strict), (made(), MAIN)):
        assert book.sheet(book.new_page("A")).frame.attributes["xmlns"] == namespace


def test_the_columns_under_drawings():
    def edit(sheet):
        fixed, stretched = BarChart(), BarChart()
        fixed.width, stretched.anchor = 5.1, TwoCellAnchor(_from=AnchorMarker(10), to=AnchorMarker(12))
        sheet.add_chart(fixed, "C1")
        sheet.add_chart(stretched)

    # 5.1 cm is just over three columns of 1.67 cm.
    assert made(edit).under_drawings("Sheet") == {2, 3, 4, 5, 10, 11, 12}


def test_our_charts_come_and_go_and_a_copy_stays():
    def chart(title, sheet):
        return 4, title, f"<chartSpace><a:t>{title}</a:t><plotArea><f>{sheet}!A1</f></plotArea></chartSpace>"

    def parts():
        return sorted(name[10:-4] for name in zipfile.ZipFile(io.BytesIO(book.saved())).namelist() if "charts/" in name)

    book = made(lambda sheet: sheet.add_chart(BarChart()))
    drawing.add_charts(
        book, "Sheet", [chart("A", "'It''s'"), chart("A", "'It''s'"), chart("B", "Other"), chart("C", "'It''s'")]
    )
    root = ElementTree.fromstring(book.package.read("xl/drawings/drawing1.xml"))
    assert [own.get("id") for own in root.iterfind(".//{*}cNvPr")] == list("12345")
    assert [drawing.any_chart_of(book, name) for name in ("It's", "Other", "ther")] == [True, True, False]
    drawing.remove_charts(book, "Sheet", "It's", None)
    assert parts() == ["chart1", "chart3", "chart4"]
    # As another program renames them.
    book.package.write(
        "xl/drawings/drawing1.xml", book.package.read("xl/drawings/drawing1.xml").replace("hginterop ", "")
    )
    drawing.remove_charts(book, "Sheet", "It's", ["C"])
    drawing.remove_charts(book, "Sheet", "Other", ["B"])
    assert parts() == ["chart1", "chart3"]


@pytest.mark.parametrize(
    ("title", "shown"),
    [("a\nb", "a b"), ("x" * 255,) * 2, ("x" * 256, "x" * 254 + "…"), ("x" + "𝔠" * 128, "x" + "𝔠" * 126 + "…")],
    ids=range(4),
)
def test_a_charts_title_fits_excel(title, shown):
    assert drawing.chart_text(title) == shown


def test_a_page_wraps_its_lines_and_fits_its_columns():
    page, left = Page(), Style(align="left")
    page.line(f"{'a' * 60} {'b' * 59} c\n\n{'d' * 60} ee-{'f' * 57}", NOTE)
    page.headings(["h" * 30, "i", "j"], [False, True, False])
    page.row([(1.0, left), ("k" * 70, left), ("l" * 30, left)])
    page.row([(None, left), (None, left), (None, left), ("m" * 10, Style())])
    assert [value for (row, _), (value, _) in page.cells.items() if row < 5] == [
        f"{'a' * 60} {'b' * 59}",
        "c",
        "d" * 60,
        f"ee-{'f' * 57}",
    ]
    assert (page.height, page.cells[1, 0][1], page.cells[5, 1][1].align, page.cells[5, 1][1].bold) == (
        8,
        NOTE,
        "right",
        True,
    )
    assert page.widths == pytest.approx({0: 22.3, 1: 68.5, 2: 11, 3: 13.5})
    assert (width_of([]), width_of(["x" * 99, 1])) == pytest.approx((2.5, 52))
    assert [style.indent for style in aligned([False, True, True, False, False])] == [False, False, False, True, False]


def test_fingerprints_are_those_that_stored_files_hold():
    """1.0 is 3F800000 in single precision, and CBF43926 is the CRC-32 of the digits 1 to 9."""
    assert (fingerprint(1), fingerprint(-0.0), fingerprint("1234 56789\n")) == (0x3F800000, 0, 0xCBF43926)
    numbers = [1 / 3, -0.0, 1e300, -1e300]
    assert fingerprints(np.array(numbers)).tolist() == [fingerprint(own) for own in (0.333333333333333, 0, 1e38, -1e38)]


OURS = {(0, 0): "Title", (2, 0): "Max", (2, 1): 1.5, (2, 2): 7.0, (3, 0): "Dep", (3, 1): 2.5, (3, 2): 7.0}


def stamped(cells=OURS, top=0):
    placed = {(top + row, column): value for (row, column), value in cells.items()}
    return placed | imprint.stamp(placed, top, {"mine": 1}, {})


def moved(cells, row=99, column=99, by=1):
    """As after rows or columns are inserted there, or deleted."""
    return {(r + by * (r >= row), c + by * (c >= column)): value for (r, c), value in cells.items()}


def without(cells, *places):
    return {place: value for place, value in cells.items() if place not in places}


ROW_2 = [(2, 0), (2, 1), (2, 2)]


@pytest.mark.parametrize(
    ("cells", "theirs"),
    [
        (stamped(), {}),
        (stamped(top=5), {(4, 0): "Title", (9, 0): "Dep"}),
        (moved(stamped(), row=0, by=3), {(0, 0): "Title"}),
        (moved(stamped(), row=2, by=3), {(2, 0): "Max", (3, 1): 1.5}),
        (moved(stamped(), column=1, by=2), {(2, 1): "mine", (2, 5): 7.0}),
        (moved(stamped(), column=30, by=2), {(2, 4): 7.0}),
        (moved(without(stamped(), (2, 1), (3, 1)), column=2, by=-1), {(2, 2): 1.5}),
        (moved(without(stamped(), *ROW_2), row=3, by=-1), {}),
        (stamped(), {(1, 0): "Max", (1, 1): 1.5, (1, 2): 7.0, (2, 3): 7.0}),
        (without(stamped(), (2, 1)), {(2, 1): 9.0, (2, 3): 1.5}),
        (without(stamped(), *ROW_2), {(1, 0): "Max", (2, 5): "Max", (2, 6): 1.5}),
        (without(stamped(), *ROW_2) | {(1, 0): "Max", (1, 1): 1.5}, {}),
        (without(stamped(), (2, 0), (2, 1)), {}),
        (without(stamped(), (3, 52)), {(4, 0): "Dep", (4, 1): 2.5, (4, 2): 7.0, (2, 53): imprint.END}),
        (stamped(), {(9, 52): imprint.END}),
        (stamped({(0, 0): "Title"}), {}),
        (stamped({(0, 60): "Far"}), {}),
        (stamped(), moved(stamped(), row=0, by=10)),
        (stamped(top=10), moved(stamped(top=10), row=0, by=-10)),
    ],
    ids=range(19),
)
def test_our_cells_are_told_from_the_users(cells, theirs):
    held = imprint.find(dict(sorted((cells | theirs).items())))
    assert (held.ours, held.record["mine"]) == (cells.keys() - theirs.keys(), 1)


def test_the_hidden_cells():
    assert list(imprint.stamp(OURS, 0, {}, {})) == [(0, 52), (3, 52)]
    assert list(imprint.stamp({(7, 0): "a", (9, 0): " ", (10, 0): math.nan, (11, 0): None}, 7, {}, {(0, 70): 1})) == [
        (7, 72),
        (8, 72),
    ]
    long = imprint.stamp(OURS, 0, {"long": "x" * 70_000}, {})
    assert (list(long), max(map(len, long.values())) < 32_767) == ([(0, 52), (0, 53), (0, 54), (3, 52)], True)
    assert len(imprint.find(long).record["long"]) == 70_000
    later = imprint.stamp({}, 9, {"mine": 2}, stamped())
    assert imprint.find(stamped() | moved(later, row=0)).record["mine"] == 2
    odd = imprint.stamp({(0, 0): math.inf, (0, 1): -math.inf, (0, 2): "x" * 40_000}, 0, {}, {})
    assert len(imprint.find(odd | {(0, 0): "∞", (0, 1): "-∞", (0, 2): "x" * 32_767}).ours) == 5


@pytest.mark.parametrize(
    "theirs",
    [
        {},
        {(2, 4): "Max", (2, 5): 1.5},
        {(7, 0): "Max", (7, 1): 1.5},
        {(0, 0): "Title"},
        {(2, 1): "mine", (5, 0): "mine"},
    ],
)
def test_a_page_whose_places_were_not_recorded(theirs):
    cells = moved(OURS | {(4, 1): 7.0}, row=0)
    assert imprint.by_value(cells | theirs, set(map(fingerprint, OURS.values())), top=1) == cells.keys()


def test_a_page_is_laid_again_around_the_users_cells():
    def lay(book, *lines):
        page = Page()
        for line in lines:
            page.line(line, WARNING)
        saved = book.saved()
        book = Book(saved)
        top = book.lay("Sheet", page, imprint.find(Sheets(saved, "a").grid("Sheet").filled()), {})
        sheet = opened(book).active
        assert sheet.column_dimensions["BA"].hidden
        return Book(book.saved()), top, {place: value for place, value in values(sheet).items() if place[0] == "A"}

    book, *found = lay(made(), "one", "two")
    assert found == [0, {"A1": "one", "A2": "two"}]
    book.write("Sheet", {(2, 0): ("mine", Style())})
    book, *found = lay(book, "new")
    assert found == [0, {"A1": "new", "A3": "mine"}]
    book, *found = lay(book, "one", "two", "mine")
    assert found == [0, {"A1": "one", "A2": "two", "A3": "mine"}]
    book, *found = lay(book, "one", "two", "six")
    assert found == [4, {"A3": "mine", "A5": "one", "A6": "two", "A7": "six"}]


def test_new_number_formats_take_the_next_free_numbers():
    for book, first in ((Book(), 164), (made(lambda sheet: setattr(sheet["A1"], "number_format", "0.00000")), 165)):
        assert [book.styles[Style(code)] > 0 for code in ("0.0", "@", "0.000")] == [True] * 3
        styles = ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(book.saved())).read("xl/styles.xml"))
        assert [int(own.get("numFmtId")) for own in styles.find("{*}cellXfs")][-3:] == [first, 49, first + 1]


def test_a_chart_goes_with_its_own_parts_and_recalculation_is_asked_for():
    book = made(lambda sheet: sheet.add_chart(BarChart()))
    style, _ = book.package.add("xl/charts/chart1.xml", "chartStyle", "xl/charts/style{}.xml", "text/xml", "<a/>")
    picture, _ = book.package.add("xl/charts/chart1.xml", "image", "xl/media/image{}.xml", "text/xml", "<a/>")
    book.package.remove("xl/drawings/drawing1.xml", "rId1")
    assert [book.package.has(part) for part in ("xl/charts/chart1.xml", style, picture)] == [False, False, True]
    book = Book()
    book.new_page("A")
    book.package.recalculate_on_opening()
    assert book.package.element(book.package.book).child("calcPr").attributes == {"fullCalcOnLoad": "1"}


def test_values_alone_find_a_page_from_the_first_row_and_column():
    marks = {fingerprint("Title"), fingerprint(1.5)}
    assert imprint.by_value({(0, 0): "Title", (0, 2): 1.5, (2, 0): 1.5}, marks) == {(0, 0)}
    assert imprint.by_value({(0, 0): 1.5, (0, 2): 1.5}, marks) == {(0, 0)}
