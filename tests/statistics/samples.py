"""Tableaux for the statistical tests, and ways to read what a command says of them."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

import hginterop

FOLDER = Path(__file__).parent
VOWELS = FOLDER / "vowels.csv"
MODELS = ["maxent", "normal-maxent", "nhg"]
TITLES = {"maxent": "MaxEnt", "normal-maxent": "Normal MaxEnt", "nhg": "NHG"}
R = {
    name: np.array(values, dtype=float)
    for name, *values in (line.split("\t") for line in (FOLDER / "figures.tsv").read_text().splitlines())
}
"""What figures.R prints."""


def tableaux(marks, counts=None, overt=None, **labels):
    """The constraints are called A, B, C and so on, and the candidates a, b, c."""
    if np.shape(marks[0])[1] <= 26:
        labels.setdefault("constraints", [chr(ord("A") + k) for k in range(np.shape(marks[0])[1])])
    if max(map(len, marks)) <= 26:
        labels.setdefault("candidates", [[chr(ord("a") + k) for k in range(len(own))] for own in marks])
    data = hginterop.read(marks, frequencies=counts, **labels)
    return replace(data, overt=tuple(overt)) if overt else data


def contests(differences, counts=None, **labels):
    """Tableaux of two candidates, each given by the second's violations less the first's."""
    differences = np.array(differences, dtype=float)
    return tableaux(np.stack([np.maximum(-differences, 0), np.maximum(differences, 0)], axis=1), counts, **labels)


def saved(data, folder, name="tableaux.csv"):
    hginterop.write(data, folder / name)
    return folder / name


def printed_rows(text, *opening):
    """The cells of the printed rows that open with those cells. Blank cells are missing."""
    rows = [re.split(r" {2,}", line.strip()) for line in text.splitlines()]
    return [row[len(opening) :] for row in rows if tuple(row[: len(opening)]) == opening]


def rounded(values, digits):
    return [f"{value:z.{digits}f}" for value in values]
