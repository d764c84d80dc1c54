"""A Solver workbook with much in it that could be lost, and helpers to look at and edit workbooks."""

import re
import zipfile
from contextlib import contextmanager

import numpy as np
import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill
from openpyxl.workbook.defined_name import DefinedName
from scipy.special import softmax

from tests.support import run, workbook

ROWS = [
    ["Input", "Output", "Frequency", "*Coda", "Max", "Dep", "Harmony"],
    ["", "", "", 2, 1, 3],
    ["tak", "ta", 30, "", 1, ""],
    ["", "tak", 10, 1, "", ""],
    ["", "takə", 4, "", "", 1],
    ["pat", "-um-", 5, "", 2, ""],
    ["", "pat", 15, 1, "", ""],
]
HARMONIES = [1, 2, 3, 2, 2]


def solver_workbook(path):
    book = openpyxl.load_workbook(workbook(path, ROWS, Notes=[["Recorded in 2019"]]))
    sheet, chart = book["Data"], BarChart()
    for row in range(3, 8):
        sheet[f"G{row}"] = f"=SUMPRODUCT(D$2:F$2,D{row}:F{row})"
    sheet["B3"].comment, sheet["D1"].fill = Comment("the usual form", "me"), PatternFill("solid", fgColor="FFCC00")
    chart.add_data(Reference(sheet, 3, 3, 3, 7))
    book["Notes"].add_chart(chart, "C3")
    book.defined_names["weights"] = DefinedName("weights", attr_text="Data!$D$2:$F$2")
    book.save(path)
    # openpyxl stores no values for formulas, as Excel would have.
    with zipfile.ZipFile(path) as source:
        parts, values = {name: source.read(name) for name in source.namelist()}, iter(HARMONIES)
    name = "xl/worksheets/sheet1.xml"
    parts[name] = re.sub(rb"</f><v ?/>|</f><v></v>", lambda _: b"</f><v>%d</v>" % next(values), parts[name])
    with zipfile.ZipFile(path, "w") as copy:
        for name, content in parts.items():
            copy.writestr(name, content)
    return path


def cells(path, **options):
    book = openpyxl.load_workbook(path, **options)
    return {(s.title, *place): cell.value for s in book for place, cell in s._cells.items() if cell.value is not None}


def ours(path, sheet="Data"):
    """Our columns by heading, each as its letter and its values."""
    columns = openpyxl.load_workbook(path, data_only=True)[sheet].iter_cols()
    return {
        column[0].value.removesuffix(" †"): (
            column[0].column_letter,
            [c.value for c in column[1:] if c.value is not None],
        )
        for column in columns
        if str(column[0].value).endswith(" †")
    }


@contextmanager
def editing(path):
    book = openpyxl.load_workbook(path, data_only=True)
    yield book
    book.save(path)


def beside(sheet, label, offset=1):
    return next(cell for cell in sheet["A"] if cell.value == label).offset(0, offset)


def maxent(weights, extra=()):
    marks = np.array([[cell or 0 for cell in row[3:]] for row in ROWS[2:]])
    harmony = -marks @ weights
    return pytest.approx([*softmax(harmony[:3]), *softmax([*harmony[3:], *extra])])


def again(path, *words, verb="score"):
    done = run(verb, path, "-o", path, *words)
    assert done.status == 0, done.err
    return done


def paste(sheet, cells, row, column, cut=False):
    """Copy a range so that its corner is at that row and column. Return what was pasted, by row and column."""
    source = [cell for line in sheet[cells] for cell in line]
    down, across = row - source[0].row, column - source[0].column
    pasted = {(c.row + down, c.column + across): c.value for c in source if c.value is not None}
    for cell in source if cut else ():
        cell.value = None
    for place, value in pasted.items():
        sheet.cell(*place).value = value
    # As openpyxl will store them.
    return {place: float(f"{v:.16g}") if isinstance(v, float) else v for place, v in pasted.items()}
