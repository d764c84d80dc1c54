"""Random tableaux in random mixtures of the layouts that the reader knows. The right reading is known beforehand."""

import random

import pytest

from tests.files.tables import read

NAMES, SHORT, WEIGHTS = ["*Coda", "Faith", "Lapse", "Tier"], ["C", "Fa", "La", "Ti"], [2.5, 1.5, 4.0, 0.5]
CHOICES = {
    "corner": [("Input", "Output"), ("Word", "Form"), ("", ""), ("Word", "Candidate"), ("UR", "SR")],
    "frequency": ["Freq", "", None],
    "abbreviations": [False, True],
    "weights": [None, None, "above", "below", "labelled", "foot"],
    "title": [
        [],
        [],
        [["Codas"]],
        [["Codas"], [], ["From my notes"]],
        [["Speaker", "Ann"], []],
        [["", "A long preface"]] * 70,
    ],
    "margin": [None, None, "blank", "numbers"],
    "right": [None, None, "notes", "computed"],
    "inputs": ["first", "first", "every", "own row"],
    "between": [None, None, "gap", "header", "caption"],
    "foot": [None, None, "total", "note", "table"],
}


class Mixture:
    def __init__(self, seed):
        rng = random.Random(seed)
        vars(self).update({name: rng.choice(options) for name, options in CHOICES.items()})
        self.width, self.sizes = rng.randint(2, 4), [rng.randint(2, 4) for _ in range(rng.randint(2, 3))]
        self.marks = [[rng.choice([0, 0, 1, 2]) for _ in range(self.width)] for _ in range(sum(self.sizes))]
        # The first and last candidates have violations, since one with none at either end may be a note.
        self.marks[0][0] = self.marks[-1][-1] = 1
        self.counts = [0 if self.frequency is None else rng.randint(1, 60) for _ in self.marks]
        self.rows, self.candidate_rows, self.weights_row = list(self.title), [], None
        self.add_weights("above")
        self.add_header()
        self.add_weights("below")
        self.add_weights("labelled", "Weights")
        for tableau in range(len(self.sizes)):
            self.add_tableau(tableau)
        self.add_foot()

    def add(self, input, label, count, marks, more=(), margin=""):
        left = [] if self.margin is None else [margin if self.margin == "numbers" else ""]
        self.rows.append(
            [*left, input, label, *([] if self.frequency is None else [count]), *marks[: self.width], *more]
        )

    def add_header(self):
        more = {"notes": ["Comment"], "computed": ["Harmony", "p"]}.get(self.right, ())
        self.add(*self.corner, self.frequency, NAMES, more)
        if self.abbreviations:
            self.add("", "", "", SHORT)

    def add_weights(self, where, label=""):
        if self.weights == where:
            self.weights_row = len(self.rows)
            self.add(label, "", "", WEIGHTS)

    def add_tableau(self, tableau):
        if tableau and self.between == "header":
            self.add_header()
        elif tableau and self.between:
            self.rows.append([])
        if tableau and self.between == "caption" and self.inputs != "own row":
            self.add(f"Part {tableau}", "", "", [])
        if self.inputs == "own row":
            self.add(f"in{tableau}", "", "", [])
        for k in range(self.sizes[tableau]):
            index = len(self.candidate_rows)
            input = f"in{tableau}" if self.inputs == "every" or (self.inputs == "first" and not k) else ""
            more = {"notes": ["heard twice"], "computed": [index + 0.25, 0.125]}.get(self.right, ())
            self.candidate_rows.append(len(self.rows))
            self.add(input, f"out{k}", self.counts[index], [n or "" for n in self.marks[index]], more, index + 1)

    def add_foot(self):
        if self.foot == "total":
            self.add("Total", "", sum(self.counts), [sum(column) for column in zip(*self.marks, strict=True)])
        self.add_weights("foot", "Weights")
        if self.foot == "note":
            self.rows += [[], ["All of this is made up"]]
        elif self.foot == "table":
            self.rows.append([])
            self.add("", "Name", "", ["Lowest", "Highest"])
            self.add("", "Ann", "", [7, 9])

    def __str__(self):
        return ";".join("|".join(map(str, row)) for row in self.rows)


@pytest.mark.parametrize("batch", range(10))
def test_each_mixture_is_read_rightly(batch):
    for seed in range(60 * batch, 60 * (batch + 1)):
        check(Mixture(seed))


def check(made):
    data = read(str(made))
    assert data.inputs == tuple(f"in{t}" for t in range(len(made.sizes))), made
    assert (data.batch.sizes.tolist(), data.source.layout.candidate_rows.tolist()) == (made.sizes, made.candidate_rows)
    assert list(data.constraints) == NAMES[: made.width], made
    assert list(data.abbreviations) == (SHORT if made.abbreviations else NAMES)[: made.width], made
    assert (data.violations.tolist(), data.frequencies.tolist()) == (made.marks, made.counts), made
    assert data.source.layout.weights_row == made.weights_row, made
    assert [list(own.weights) for own in data.grammars] == ([WEIGHTS[: made.width]] if made.weights else []), made
