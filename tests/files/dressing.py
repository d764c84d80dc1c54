"""Clean tableaux, dressed at random as people keep them, mostly under invented names. The right reading is known."""

import random
from dataclasses import replace

import numpy as np

from hginterop.errors import AmbiguousError
from hginterop.formats.files import parse
from hginterop.options.files import ReadOptions
from tests.support import workbook

COVARIATES = ["Age", "RT", "ID", "Item", "Year", "Rating", "logfreq", "Duration"]


class Dressed:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.used, self.worn = set(), []
        self.sizes = [rng.randint(2, 5) for _ in range(rng.randint(2, 6))]
        self.starts = np.cumsum([0, *self.sizes])
        self.tableau_of = np.repeat(range(len(self.sizes)), self.sizes)
        self.height = len(self.tableau_of)
        self.marks = np.column_stack([self.constraint() for _ in range(rng.randint(2, 6))])
        self.names = [self.word().capitalize() for _ in self.marks.T]
        if self.wears("a constraint with a bookkeeper's name", 0.15):
            self.names[rng.randrange(len(self.names))] = rng.choice(["Subject", "Item", "Index"])
        self.candidates = [self.word() for _ in range(self.height)]
        self.counts = self.frequencies()
        self.weights = None
        self.rows = self.lay_out()

    def wears(self, name, chance):
        if self.rng.random() < chance:
            self.worn.append(name)
        return name in self.worn

    def word(self):
        while True:
            word = "".join(self.rng.choice("bgkvzʃ") + self.rng.choice("aeiuø") for _ in range(3))
            if word not in self.used:
                self.used.add(word)
                return word

    def heading(self, usual, chance=0.5):
        return usual if self.rng.random() < chance else self.word()

    def constraint(self):
        while True:
            marks = np.array([self.rng.choice([0, 0, 0, 1, 1, 2]) for _ in range(self.height)], float)
            if (marks != marks[self.starts[:-1]][self.tableau_of]).any() and not marks.all():
                return marks

    def frequencies(self):
        rng, kind = self.rng, self.rng.choice(["tokens", "tokens", "tokens", "proportions", "winners"])
        self.kind, counts = (
            kind,
            np.array([rng.choice([0, *[rng.randint(1, 90)] * 4]) for _ in range(self.height)], float),
        )
        counts[self.starts[:-1]] += 1
        if kind == "winners":
            counts[:] = 0
            counts[[start + rng.randrange(size) for start, size in zip(self.starts, self.sizes, strict=False)]] = 1
        if kind == "proportions":
            counts = np.round(counts / np.add.reduceat(counts, self.starts[:-1])[self.tableau_of], 3)
        return counts

    def covariate(self, name):
        rng, tableaux = self.rng, range(len(self.sizes))
        by_tableau = {
            "Age": [rng.randint(18, 70) for _ in tableaux],
            "Item": [101 + t for t in tableaux],
            "Year": [rng.randint(1950, 2020) for _ in tableaux],
            "logfreq": [round(rng.uniform(0.5, 9), 2) for _ in tableaux],
        }
        if name in by_tableau:
            values = [by_tableau[name][t] for t in self.tableau_of]
            once = rng.random() < 0.25
            return ["" if once and row not in self.starts else value for row, value in enumerate(values)]
        if name == "Rating":
            # Ratings that all stayed under 5 would be just like violations.
            ratings = [rng.choice([6, 7]), *(rng.randint(1, 7) for _ in range(self.height - 1))]
            return rng.sample(ratings, len(ratings))
        draw = {
            "RT": lambda _: rng.randint(350, 1200),
            "ID": lambda row: row + 1,
            "Duration": lambda _: round(rng.uniform(40, 200), 1),
        }
        return list(map(draw[name], range(self.height)))

    def columns(self):
        """Each is a role, a heading, its cells and its weight."""
        rng, sign = self.rng, -1 if self.wears("negative violations", 0.2) else 1
        zero = rng.choice(["", "", 0])
        inputs = [self.word() for _ in self.sizes]
        every = self.wears("inputs on every row", 0.4)
        labels = ("Input", "Output") if rng.random() < 0.6 else (self.word(), self.word())
        counts = self.counts.tolist()
        columns = [
            [
                "input",
                labels[0],
                [inputs[t] if every or r in self.starts else "" for r, t in enumerate(self.tableau_of)],
                "",
            ],
            ["candidate", labels[1], self.candidates, ""],
            ["frequency", self.heading("Frequency", 1 if self.kind == "winners" else 0.6), counts, ""],
        ]
        if self.wears("weights", 0.45):
            self.weights = [round(rng.uniform(0.2, 4), 1) + 0.05 for _ in self.names]
        for k, name in enumerate(self.names):
            cells = [sign * mark or zero for mark in self.marks[:, k].tolist()]
            columns.append(["constraint", name, cells, self.weights[k] if self.weights else ""])
        if sign < 0 and np.count_nonzero(self.marks) > 2 and self.wears("a slip of sign", 0.15):
            row, k = rng.choice(np.argwhere(self.marks).tolist())
            columns[3 + k][2][row] = rng.choice([self.marks[row, k], "*" * int(self.marks[row, k])])
        self.add_own_figures(columns, sign)
        last = 3 + len(self.names)
        for name in rng.sample(COVARIATES, rng.choice([0, 0, 1, 1, 1, 2])):
            if name not in self.names:
                self.worn.append(name)
                place = rng.choice([0, 2, 3, rng.randint(3, last), last, len(columns)])
                columns.insert(place, ["covariate", self.heading(name), self.covariate(name), ""])
                last += place <= last
        if self.wears("glosses", 0.15):
            glosses = [self.word() if row in self.starts else "" for row in range(self.height)]
            columns.insert(len(columns), ["text", self.heading("Gloss"), glosses, ""])
        return columns

    def add_own_figures(self, columns, sign):
        self.has_own = bool(self.weights) and self.wears("own figures", 0.5)
        if not self.has_own:
            return
        if sign > 0 and self.wears("negative weights, meant so", 0.2):
            self.weights = [-weight for weight in self.weights]
            for column, weight in zip(columns[3:], self.weights, strict=True):
                column[3] = weight
        harmony = self.marks @ self.weights
        odds = np.exp(-harmony)
        chances = odds / np.add.reduceat(odds, self.starts[:-1])[self.tableau_of]
        digits = self.rng.choice([3, 15])
        figures = [("Harmony", sign * harmony), ("eHarmony", odds), ("P", chances)]
        for heading, values in self.rng.choice([figures, figures, figures[::2]]):
            columns.append(["computed", self.heading(heading), np.round(values, digits).tolist(), ""])

    def sums(self, columns, rows, label, all_columns):
        cells = []
        for role, _, values, _ in columns:
            summed = role == "frequency" or (role == "constraint" and all_columns)
            cells.append(
                round(sum(values[row] or 0 for row in rows), 6) if summed else label if role == "candidate" else ""
            )
        return cells

    def lay_out(self):
        rng, columns = self.rng, self.columns()
        roles, headings, cells, weights = map(list, zip(*columns, strict=True))
        body, label_at = list(map(list, zip(*cells, strict=True))), roles.index("candidate")
        all_columns = rng.random() < 0.4 and "a slip of sign" not in self.worn
        subtotal = self.heading("Subtotal") if max(self.sizes) > 2 and self.wears("subtotals", 0.12) else None
        titled = not subtotal and self.wears("a header for each tableau", 0.1)
        rows = [headings]
        for t, (start, end) in enumerate(zip(self.starts, self.starts[1:], strict=False)):
            if titled and t:
                rows += [[], [f"{self.word()} {t + 1}"], headings]
            rows += body[start:end]
            if subtotal:
                rows.append(self.sums(columns, range(start, end), subtotal, all_columns))
        if self.wears("a total", 0.2):
            rows.append(self.sums(columns, range(self.height), self.heading("Total N"), all_columns))
        self.finds_weights = True
        if self.weights:
            place, word = rng.choice(["above", "below", "labelled", "foot"]), self.heading("Fitted weights")
            self.worn.append(f"weights {place}")
            weights[label_at] = word if place in ("labelled", "foot") else ""
            checked = self.has_own and "a slip of sign" not in self.worn
            self.finds_weights = checked or weights[label_at] in ("", "Fitted weights")
            rows.insert({"above": 0, "labelled": 0, "below": 1, "foot": len(rows)}[place], weights)
            if place == "labelled" and self.wears("priors", 0.5):
                for _ in range(2):
                    prior = [round(rng.uniform(0, 9), 2) if role == "constraint" else "" for role in roles]
                    prior[label_at] = self.word()
                    rows.insert(0, prior)
        if self.wears("a title", 0.25):
            rows = [[f"{self.word()} {self.word()}"], *([[]] if rng.random() < 0.5 else []), *rows]
        return rows

    def saved(self, folder, excel):
        if excel:
            return workbook(folder / "a.xlsx", self.rows).read_bytes(), "a.xlsx"
        separator = self.rng.choice("\t,;")
        lines = [
            separator.join(f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row)
            for row in self.rows
        ]
        return self.rng.choice(["\n", "\r\n"]).join(lines).encode(), "a.txt"

    def fault(self, data):
        """What is wrong with a reading, or None."""
        found = {
            "constraints": list(data.constraints) == self.names,
            "candidates": list(data.candidates) == self.candidates,
            "tableaux": data.offsets.tolist() == self.starts.tolist(),
        }
        if all(found.values()):
            found["frequencies"] = np.allclose(data.frequencies, self.counts)
            found["violations"] = np.array_equal(data.violations, self.marks)
            usable = [grammar.weights for grammar in data.grammars if not grammar.problem]
            right = bool(usable) and self.weights is not None and np.allclose(usable[0], self.weights)
            found["weights"] = right or (not usable and not (self.weights and self.finds_weights))
        return next((part for part, right in found.items() if not right), None)

    def outcome(self, content, name, options=None, depth=4):
        """ "right", "asked" if some answers lead to the right reading, or what went wrong."""
        options = options or ReadOptions()
        try:
            fault = self.fault(parse(content, name, options))
        except AmbiguousError as question:
            answers = (replace(options, **choice.options) for choice in question.choices if depth)
            if any(self.outcome(content, name, answer, depth - 1) in ("right", "asked") for answer in answers):
                return "asked"
            return f"no answer is right: {question}"
        except ValueError as error:
            return f"refused: {error}"
        return f"misread: {fault}" if fault else "right"
