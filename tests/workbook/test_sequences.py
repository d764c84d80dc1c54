"""Random sequences of commands and edits on one workbook.

After each command, no cell, format or file of the user's is lost, and every figure of ours is current or marked as old.
The user below keeps its own account of what it has typed, and works out the right figures without the product.
"""

import os
import random
import re
import shutil
from itertools import count

import numpy as np
import openpyxl
import pytest
from openpyxl.styles import PatternFill
from scipy.special import softmax

from tests.support import libreoffice, run, workbook

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

HEADER = ["Input", "Output", "Frequency", "Coda", "Max", "Dep"]
FIRST_ROWS = [
    *(["tak", "ta", 30, 0, 1, 0], [None, "tak", 10, 1, 0, 0], [None, "taka", 4, 0, 0, 1]),
    *(["pat", "pa", 5, 0, 2, 0], [None, "pat", 15, 1, 0, 0]),
    *(["kip", "kip", 9, 2, 0, 0], [None, "kipi", 6, 1, 0, 1]),
]
OUR_SHEETS = ("hginterop", "Fit", "Comparison", "Explanation", "Chart data")
SEEDS = range(int(os.environ.get("HGINTEROP_SEQUENCES", "8")))


def look(cell):
    return cell.value, cell.number_format, cell.fill.fill_type and cell.fill.fgColor.rgb[-6:]


def same(first, second):
    """A heading may have been marked as old."""
    return second == pytest.approx(first, rel=1e-12) if isinstance(first, float) else second in (first, f"{first} old")


class User:
    def __init__(self, folder, seed):
        self.rng, self.folder, self.serial = random.Random(seed), folder, count(1)
        self.path = workbook(folder / "book.xlsx", [HEADER, *FIRST_ROWS], Notes=[["Recorded in 2019"]])
        self.thesis = workbook(folder / "thesis.xlsx", [["Chapter 1"]]).read_bytes()
        self.book = openpyxl.load_workbook(self.path)
        self.mine = {("Notes", 1, 1)} | {("Data", r, c) for r in range(1, 9) for c in range(1, 7)}
        self.height, self.weights_set, self.made_for = 8, [], {}

    # Edits

    def sheet(self, *names):
        return self.book[self.rng.choice([name for name in names if name in self.book.sheetnames] or ["Notes"])]

    def own(self, sheet, row, column, value):
        sheet.cell(row, column).value = value
        self.mine.add((sheet.title, row, column))

    def paste(self):
        sheet = self.sheet(*OUR_SHEETS)
        visible = [cell for cell in sheet._cells.values() if cell.value is not None and cell.column < 45]
        top, height = self.rng.randint(1, 6), self.rng.randint(1, 25)
        down, across = self.rng.choice([(max((c.row for c in visible), default=0) + 2, 0), (0, 14), (3, 24)])
        moves = [
            (c.row + down, c.column + across, c.value) for c in visible if top <= c.row < top + height and c.column < 10
        ]
        if all(sheet.cell(row, column).value is None for row, column, _ in moves):
            for move in moves:
                self.own(sheet, *move)

    def copy_a_column(self):
        sheet = self.book["Data"]
        if marked := [cell.column for cell in sheet[1] if str(cell.value).endswith("†")]:
            source, target, down = (
                self.rng.choice(marked),
                sheet.max_column + self.rng.randint(1, 3),
                self.rng.choice([0, 0, 20]),
            )
            for row in range(1, self.height + 1):
                self.own(sheet, row + down, target, sheet.cell(row, source).value)

    def type_a_note(self):
        sheet = self.sheet("Data", *OUR_SHEETS)
        row, column = self.rng.randint(2, self.height), self.rng.randint(10, 14)
        if sheet.title != "Data" and sheet.cell(row, column).value is not None:
            return
        self.own(sheet, row, column, self.rng.choice([f"note {next(self.serial)}", 0.0123 + next(self.serial)]))
        sheet.cell(row, column).fill = PatternFill("solid", fgColor="FFAA00")
        sheet.cell(row, column).number_format = "0.0"

    def shift(self, sheet, at, axis):
        (sheet.insert_rows if axis == 1 else sheet.insert_cols)(at)
        moved = {place for place in self.mine if place[0] == sheet.title and place[axis] >= at}
        self.mine = (self.mine - moved) | {(name, r + (axis == 1), c + (axis == 2)) for name, r, c in moved}

    def insert_in_our_sheet(self):
        self.shift(self.sheet(*OUR_SHEETS), self.rng.randint(1, 9), self.rng.choice([1, 1, 2]))

    def insert_a_candidate(self):
        sheet, row = self.book["Data"], self.rng.randint(3, self.height)
        self.shift(sheet, row, 1)
        self.height += 1
        serial = next(self.serial)
        for column, value in enumerate([None, f"new{serial}", 2, *(self.rng.randint(0, 2) for _ in range(3))], 1):
            self.own(sheet, row, column, value)

    def relabel(self):
        cell = self.book["Data"].cell(self.rng.randint(2, self.height), self.rng.randint(1, 2))
        cell.value = cell.value and f"{cell.value}x"

    def change_a_count(self):
        self.book["Data"].cell(self.rng.randint(2, self.height), 3).value += self.rng.randint(1, 9)

    def set_a_weight(self):
        if found := self.yellow():
            # A weight that is typed over is gone by the user's own hand.
            self.weights_set = [weight for weight in self.weights_set if weight != found["Max"].value]
            found["Max"].value = weight = 0.25 + next(self.serial) / 1024
            self.weights_set.append(weight)

    def delete_the_summary(self):
        if "hginterop" in self.book.sheetnames:
            del self.book["hginterop"]
            self.mine = {place for place in self.mine if place[0] != "hginterop"}
            self.weights_set.clear()

    def save_in_libreoffice(self):
        self.book.save(self.path)
        shutil.move(libreoffice(self.path, "xlsx"), self.path)
        self.book = openpyxl.load_workbook(self.path)
        self.command(saved=True)

    def sort(self):
        """A sort that mixes up the tableaux must be refused. The user then undoes it."""
        self.command()
        before, sheet = self.tableaux(), self.book["Data"]
        rows = [[cell.value for cell in row] for row in sheet[f"A3:F{self.height}"]]
        for order in (sorted(rows, key=lambda row: row[2]), rows):
            for r, row in enumerate(order, 3):
                for c, value in enumerate(row, 1):
                    sheet.cell(r, c).value = value
            if {key: sorted(own) for key, own in self.tableaux().items()} != {
                key: sorted(own) for key, own in before.items()
            }:
                self.book.save(self.path)
                content = self.path.read_bytes()
                assert "Undo the sort" in run("fit", self.path, "-o", self.path).err
                assert self.path.read_bytes() == content

    # What the user sees

    def tableaux(self):
        found, label = {}, None
        for first, *rest in self.book["Data"].iter_rows(2, self.height, 1, 6, values_only=True):
            label = first or label
            found.setdefault(label, []).append(tuple(rest))
        return found

    def ours(self, sheet):
        cells = (cell for cell in sheet._cells.values() if (sheet.title, cell.row, cell.column) not in self.mine)
        return [cell for cell in cells if cell.value is not None and not str(cell.value).startswith("hginterop record")]

    def yellow(self):
        """MaxEnt's weight cells on the summary sheet, by constraint."""
        cells = self.ours(self.book["hginterop"]) if "hginterop" in self.book.sheetnames else []
        heads = [cell for cell in cells if cell.value in ("All models", "MaxEnt")]
        head = min(heads, key=lambda cell: cell.row, default=None)
        return {cell.value: cell.parent.cell(cell.row, head.column) for cell in cells if cell.value in HEADER[3:]}

    # Commands

    def command(self, saved=False):
        if not saved:
            self.book.save(self.path)
        before = {place: look(self.book[place[0]].cell(*place[1:])) for place in self.mine}
        weights = [1 + next(self.serial) / 64, 1, 2]
        choices = [["fit"], ["compare", "--no-tests"], ["score", "--weights", ",".join(map(str, weights))]]
        if self.yellow():
            choices += [["score"], ["score", "--temperature", "2"], ["explain", "--tableau", "1"]]
        verb, *words = self.rng.choice(choices)
        models = self.rng.choice([["--model", "maxent"], ["--model", "maxent", "--model", "normal-maxent"]])
        if verb in ("score", "explain") and "--weights" not in words:
            models = models[:2]
        for refused in (["simulate", self.path, "-o", self.path], [verb, self.path, "-o", self.folder / "thesis.xlsx"]):
            assert run(*refused, *models[:2], *(words if refused[0] == verb else ())).status == 1
        done = run(verb, self.path, *words, *models, "-o", self.path, "--json")
        result = done.json["models"]["maxent"]
        self.weights_set += weights[:1] if "--weights" in words else []
        self.book = openpyxl.load_workbook(self.path)
        for place, (value, *style) in before.items():
            now = look(self.book[place[0]].cell(*place[1:]))
            # A cell that the user left blank may be filled.
            assert value is None or (same(value, now[0]) and list(now[1:]) == style), place
        assert (self.folder / "thesis.xlsx").read_bytes() == self.thesis
        self.check_weights()
        self.check_columns(result)
        self.check_sheets(verb, result)

    def check_weights(self):
        held = [
            cell.value
            for name in ("hginterop", "Earlier weights")
            if name in self.book
            for cell in self.ours(self.book[name])
        ]
        assert set(self.weights_set) <= set(held)

    def check_columns(self, result):
        marks = [np.array([row[2:] for row in rows], float) for rows in self.tableaux().values()]
        cells = self.ours(self.book["hginterop"])
        warmth = next((c for c in cells if c.value == "Temperature"), None)
        temperature = warmth.offset(1, 0).value if warmth else 1
        stored = np.array([self.yellow()[name].value for name in HEADER[3:]]) / temperature
        expected = {"P(MaxEnt) †": stored, "P(MaxEnt, fitted) †": np.array(result["weights"])}
        sheet = self.book["Data"]
        cells = self.ours(sheet)
        headings = {cell.column: cell.value for cell in cells if cell.row == 1}
        live = [text for text in headings.values() if not text.endswith("old")]
        assert len(set(live)) == len(live) and "P(MaxEnt) †" in live
        assert {cell.column for cell in cells} == set(headings), "a figure has no heading"
        for column, text in headings.items():
            if text in expected:
                found = [sheet.cell(row, column).value for row in range(2, self.height + 1)]
                assert found == pytest.approx(np.concatenate([softmax(-own @ expected[text]) for own in marks]))

    def check_sheets(self, verb, result):
        written = {"fit": ["Fit"], "compare": ["Fit", "Comparison"], "explain": ["Explanation"]}.get(verb, [])
        for sheet in self.book:
            title = re.sub(r" \d+$", "", sheet.title)
            values = [cell.value for cell in self.ours(sheet)]
            if title not in ("Fit", "Comparison", "Explanation") or any(str(v).startswith("Old:") for v in values):
                continue
            if title in written:
                self.made_for[title] = self.tableaux()
                assert values.count(title) == 1, "two runs are on one sheet"
                if title != "Explanation":
                    assert sum(isinstance(v, float) and same(v, result["log_likelihood"]) for v in values) == 1
                    assert values.count("Log-likelihood") == 1
            elif self.made_for[title] != self.tableaux():
                assert len(values) == 1 and values[0].startswith("What stood here")


EDITS = {
    User.paste: 5,
    User.copy_a_column: 2,
    User.type_a_note: 2,
    User.insert_in_our_sheet: 3,
    User.insert_a_candidate: 2,
    User.relabel: 2,
    User.change_a_count: 3,
    User.set_a_weight: 2,
    User.delete_the_summary: 0.7,
    User.sort: 1,
    User.save_in_libreoffice: 0.5 if shutil.which("soffice") else 0,
}


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost_and_nothing_is_stale(tmp_path, seed):
    user = User(tmp_path, seed)
    for _ in range(7):
        user.command()
        for edit in user.rng.choices(list(EDITS), list(EDITS.values()), k=user.rng.randint(1, 3)):
            print(edit.__name__)
            edit(user)
    user.command()
