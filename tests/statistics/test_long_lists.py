"""A message about many things names the first few, and counts the rest rightly."""

import re

import numpy as np
import pytest

import hginterop
from tests.statistics.samples import contests, tableaux

AVERAGES = [[[k, 10 - k] for k in range(11)]]
"""Under NHG, nine of these candidates can never win."""


def refusal(work):
    with pytest.raises(hginterop.HGInteropError) as caught:
        work()
    return str(caught.value)


def surprises(marks, weights):
    return " ".join(own.text for own in hginterop.explain(tableaux(marks), 1, weights, "nhg").surprises)


def uneven():
    """Each of five constraints has opposite effects in two pairs."""
    rows = [
        [*(step * axis), k + 1, 3 + 2 * k, 7 + 3 * k]
        for k, axis in enumerate(np.tile(np.eye(5), (2, 1)))
        for step in (0, 1)
    ]
    counts = [[50, 50], [90, 10]] * 5 + [[50, 50], [10, 90]] * 5
    return hginterop.diagnose(contests(rows, counts), "maxent", most=5).conclusion[0]


@pytest.mark.parametrize(
    ("message", "pattern"),
    [
        (
            lambda: refusal(lambda: hginterop.fit(tableaux(AVERAGES, [[1] * 11]), "nhg")),
            r"9 attested.*→ g and 3 more\)",
        ),
        (lambda: hginterop.score(tableaux(AVERAGES, [[1] * 11]), "nhg", [1, 1]).notes[0], "→ e and 5 more"),
        (lambda: surprises(AVERAGES, [1, 1]), "b, c, d, e, f and 4 more can never win"),
        (lambda: surprises([[[1]] * 9], [1]), "a, b, c, d, e and 4 more have the same violations"),
        (lambda: hginterop.fit(contests([[1] * 9], [[3, 1]])).remarks[1], "^trades off with A, C, D, E and 4 more$"),
        (lambda: hginterop.fit(contests([[1] * 300], [[3, 1]])).remarks[-1], "C4 and 295 more$"),
        (
            lambda: hginterop.fit(contests([[1, 0]] + [[0, 1]] * 9, [[3, 1]] + [[0, 0]] * 9)).notes[0],
            "input4 and 6 more",
        ),
        (
            lambda: refusal(lambda: hginterop.fit(contests([[1] * 26], [[3, 1]])).predict(contests([[1]]))),
            "U and 5 more",
        ),
        (
            lambda: refusal(lambda: hginterop.compare([contests([[1]] * 9, [[k, 1]] * 9) for k in (2, 3)])),
            "input4 and 5 more",
        ),
        (uneven, r'effect of ("[A-E] \+1",? ){3}and 2 more varies'),
    ],
)
def test_a_long_list_is_cut_short(message, pattern):
    assert re.search(pattern, message())
