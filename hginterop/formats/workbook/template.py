"""A starter workbook."""

from dataclasses import replace

from hginterop.formats.ooxml.book import Book
from hginterop.formats.ooxml.page import Page
from hginterop.formats.ooxml.sheet import Value
from hginterop.formats.ooxml.styles import EDITABLE, GREY, HEADING, LABEL, SUBTITLE, TITLE, Style

NAMES = ("*Complex", "Max", "Max/_V", "Max/_Pause")
WEIGHTS = (2.0, 1.0, 1.5, 2.5)
TABLEAUX = {
    "/wɛst bæŋk/": (("wɛst bæŋk", 24, 1, 0, 0, 0), ("wɛs bæŋk", 61, 0, 1, 0, 0)),
    "/wɛst ɛnd/": (("wɛst ɛnd", 52, 1, 0, 0, 0), ("wɛs ɛnd", 30, 0, 1, 1, 0)),
    "/wɛst/": (("wɛst", 58, 1, 0, 0, 0), ("wɛs", 14, 0, 1, 0, 1)),
    "/bɛt bæk/": (("bɛt bæk", 67, 0, 0, 0, 0), ("bɛ bæk", 21, 0, 1, 0, 0)),
}
INSTRUCTIONS = {
    "Fill in the sheet Tableaux": (
        "Its example is English t-deletion, with made-up frequencies. Type over it.",
        "Give each candidate a row. Write the input on the first row of its tableau.",
        "Don't sort the rows unless you have written the input on every one: the tableaux would be mixed up.",
        "A frequency is how often you observed the candidate. Leave the column blank if you have none.",
        "Give each constraint a column, with its name in row 1 and its weight in the yellow row.",
        "Type violations as numbers or as asterisks. A blank cell is 0.",
        "Add as many rows and constraints as you need. Leave no empty column among the constraints.",
    ),
    "Save it, and run hginterop": (
        "On hginterop's page in your browser: drop this file on the page, and download the result.",
        "On the command line, for the probabilities at your weights: hginterop score FILE.xlsx -o scored.xlsx",
        "On the command line, for the best weights for your frequencies: hginterop fit FILE.xlsx -o fitted.xlsx",
        'In Python: hginterop.write(hginterop.fit("FILE.xlsx"), "fitted.xlsx")',
    ),
}


def template() -> bytes:
    book, table, guide = Book(), Page(), Page()
    centred = Style(align="center")
    table.row(
        [("Input", HEADING), ("Candidate", HEADING), ("Frequency", replace(HEADING, align="right"))]
        + [(name, replace(HEADING, align="center", number="@")) for name in NAMES]
    )
    table.row(
        [(None, LABEL), (None, LABEL), ("Weights", Style(italic=True, colour=GREY, align="right"))]
        + [(weight, replace(EDITABLE, align="center")) for weight in WEIGHTS]
    )
    for input, candidates in TABLEAUX.items():
        for k, (label, frequency, *marks) in enumerate(candidates):
            cells: list[tuple[Value, Style]] = [
                (None if k else input, replace(LABEL, bold=True)),
                (label, LABEL),
                (frequency, Style()),
            ]
            cells += [(mark or None, centred) for mark in marks]
            table.row([(value, replace(style, lines=() if k else ("top",))) for value, style in cells])
    sheet = book.package.add_sheet("Tableaux")
    book.lay(sheet, table)
    book.sheet(sheet).set_view((2, 2))
    # As text, so that Excel makes no formula of -um- and no date of 1-2.
    book.sheet(sheet).set_columns(0, 1, style=str(book.styles[LABEL]), width="18")
    guide.line("How to use this workbook", TITLE)
    for heading, lines in INSTRUCTIONS.items():
        guide.line()
        guide.line(heading, SUBTITLE)
        guide.line("\n".join(lines))
    book.lay(book.new_page("Instructions"), guide)
    return book.saved()
