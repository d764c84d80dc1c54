"""Made-up files of the kinds that the corpus has: each is read, and fitted, annotated or given to Praat."""

import numpy as np
import openpyxl
import pytest
from scipy.special import softmax

import hginterop
from hginterop.extending.known_plugins import PRAAT_MODELS
from tests.praat import assert_agrees_with_praat
from tests.support import essentials, workbook
from tests.workbook.solver import cells
from tests.workbook.validity import faults

NAMES, WEIGHTS = ["*Coda", "Max", "Dep"], np.array([1.5, 0.5, 1.0])
MARKS = [np.random.default_rng(size).integers(0, 3, (size, 3)) for size in (2, 3, 5, 8)]
SHARES = [softmax(-marks @ WEIGHTS) for marks in MARKS]
"""With these for frequencies, the best MaxEnt weights are WEIGHTS."""
ROWS = [
    (f"in{t}", f"out{k}", k, share, marks)
    for t in range(len(MARKS))
    for k, (share, marks) in enumerate(zip(SHARES[t].tolist(), MARKS[t].tolist(), strict=True))
]


def text(rows, separator="\t", end="\n"):
    return end.join(separator.join(map(str, row)) for row in rows)


def otsoft():
    """Padded numbers, blank violations, and a tableau that was never observed."""
    body = [
        ["" if k else input, label, f" {100 * p} ", *(n or "" for n in marks)] for input, label, k, p, marks in ROWS
    ]
    return [["", "", "", *NAMES], ["", "", "", "C", "M", "D"], *body, ["wug", "a", "", 1], ["", "b", "", "", 1]]


def praat():
    lines = ['"ooTextFile"', '"Collection" 2', '"OTGrammar 2" "g" <MaximumEntropy> 0 3']
    lines += [*(f'"{name}" 100 100 1' for name in NAMES), f"0 {len(MARKS)}"]
    for input, label, k, _, marks in ROWS:
        if not k:
            lines.append(f'"{input}" {len(MARKS[int(input[2:])])}')
        lines.append(f'"{label}" {text([marks], " ")}')
    pairs = [f'"{input}" "{label}" {100 * p}' for input, label, _, p, _ in ROWS]
    return "\n".join([*lines, f'"PairDistribution" "d" {len(pairs)}', *pairs])


def headers_each():
    rows = []
    for input, label, k, p, marks in ROWS:
        if not k:
            rows.append([f"/{input}/", "freq", *NAMES])
        rows.append([label, 100 * p, *("*" * n for n in marks)])
    return rows


def hidden():
    """Two parses with the same marks share each overt form, which changes no probability."""
    body = [[i, label, f"({label}){parse}", 100 * p, *marks] for i, label, _, p, marks in ROWS for parse in "ab"]
    return [["input", "output", "hidden", "probability", *NAMES], *body]


PLAIN = [["Input", "Output", "Frequency", *NAMES], *([i, label, p, *marks] for i, label, _, p, marks in ROWS)]
KINDS = {
    "OTSoft": text(otsoft(), end="\r\n"),
    "OTSoft as CSV": text(otsoft(), ",", "\r"),
    "proportions": text(PLAIN, ","),
    "a tableau for each token": text(PLAIN + PLAIN[1:] * 3, ","),
    "negative marks": text([PLAIN[0], *([*row[:3], *(-n for n in row[3:])] for row in PLAIN[1:])]),
    "a header for each tableau": text(headers_each(), ","),
    "hidden structure": text(hidden()),
    "a Praat Collection": praat(),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_fit_finds_the_weights_that_made_the_file(tmp_path, kind):
    (path := tmp_path / "a").write_bytes(KINDS[kind].encode())
    data = hginterop.read(path)
    assert list(data.constraints) == NAMES
    assert hginterop.fit(data, "maxent").weights == pytest.approx(WEIGHTS, abs=1e-3)


@pytest.mark.parametrize("strategy", PRAAT_MODELS)
def test_a_grammar_under_each_of_praats_strategies(tmp_path, strategy):
    (path := tmp_path / "a").write_text(praat().replace("MaximumEntropy", strategy))
    scored = hginterop.score(hginterop.read(path).take([2]), PRAAT_MODELS[strategy], WEIGHTS, noise=2, tolerance=1e-3)
    assert scored.strategy == strategy
    assert_agrees_with_praat(scored, tmp_path, 50_000)


def test_an_untidy_solver_sheet_gives_its_own_probabilities_and_loses_nothing(tmp_path):
    rows = [
        ["Fitted with Solver"],
        [],
        ["Input", "Output", "Count", *NAMES, "H", "eH", "Z", "p"],
        ["", "", "", *WEIGHTS],
    ]
    for input, label, k, p, marks in ROWS:
        harmony = float(WEIGHTS @ marks)
        computed = [harmony, np.exp(-harmony), np.exp(-harmony) / p, p]
        rows.append(["" if k else input, label, round(100 * p), *(n or "" for n in marks), *computed])
    rows += [[], ["Log likelihood", "", -123.4], [], ["", "Constraint", "", "Prior", "Spread"], ["", "Max", "", 0, 10]]
    book = openpyxl.load_workbook(path := workbook(tmp_path / "a.xlsx", rows, (1, 1), Notes=[["From 2019"]]))
    book["Data"].merge_cells("B2:F2")
    book["Data"].freeze_panes = "D6"
    book.save(path)
    data = hginterop.read(path)
    hginterop.write(hginterop.explain(data, 1, models="maxent"), out := tmp_path / "out.xlsx")
    assert cells(path).items() <= cells(out).items()
    assert essentials(hginterop.read(out)) == essentials(data)
    assert not faults(out) - faults(path)
    column = next(column for column in openpyxl.load_workbook(out)["Data"].columns if column[3].value == "P(MaxEnt) †")
    assert [cell.value for cell in column[5 : 5 + len(ROWS)]] == pytest.approx(np.concatenate(SHARES))
