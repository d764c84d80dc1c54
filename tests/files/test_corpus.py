"""Every corpus file behaves as its role says."""

import re

import numpy as np
import pytest

import hginterop
from tests.support import CORPUS, corpus_file, manifest, needs_corpus, read_corpus, run

pytestmark = needs_corpus
COUNTS = ("inputs", "candidates", "constraints", "total_frequency", "total_violations")


def each(*roles):
    return pytest.mark.parametrize("row", manifest(*roles), ids=lambda row: row["file"].partition("/")[2])


@each("tableaux", "untidy")
def test_counts(row):
    try:
        data = hginterop.read(CORPUS / row["file"], sheet=row["sheet"] or None)
    except hginterop.AmbiguousError as error:
        assert row["role"] == "untidy"
        assert re.search(r"(row|distribution)=", error.message)
        data = read_corpus(row)
    found = (len(data), len(data.candidates), len(data.constraints), data.frequencies.sum(), data.violations.sum())
    for name, count in zip(COUNTS, found, strict=True):
        assert not row[name] or count == pytest.approx(float(row[name]), abs=0.51), name


@each("hidden-structure")
def test_an_overt_form_counts_once(row):
    data = read_corpus(row)
    assert data.overt is not None
    assert data.batch.totals(data.frequencies).tolist() == [1] * len(data)


@each("read-or-refuse", "companion")
def test_no_traceback(row):
    done = run("show", CORPUS / row["file"])
    assert done.status == (0 if row["file"].endswith("french.txt") else 1)
    assert "failed with" not in done.err


def test_a_solver_sheets_own_weights_give_its_prob_column():
    import openpyxl

    path = corpus_file("maxent_out_no_wugs_no_context_positive_weights.xlsx")
    rows = list(openpyxl.load_workbook(path, read_only=True, data_only=True)["maxent_out"].values)
    expected = [row[rows[0].index("prob")] for row in rows[2:]]
    assert hginterop.score(hginterop.read(path), "maxent").probabilities == pytest.approx(expected, abs=1e-9)


def test_the_maxent_grammar_tools_weights_give_its_predictions():
    results = corpus_file("russian_preps_linzen_et_al_2013_maxent_grammar_tool_solution.txt")
    expected = [
        float(line.split("\t")[3]) for line in results.read_text().split("Predicted:\n")[1].strip().splitlines()
    ]
    data = hginterop.read(corpus_file("russian_preps_linzen_et_al_2013_grammar.txt"))
    assert hginterop.score(data, "maxent", results).probabilities == pytest.approx(expected, abs=1e-9)


def test_a_list_of_negative_weights():
    scored = hginterop.score(
        hginterop.read(corpus_file("maxent_tableau1.txt")), "maxent", corpus_file("maxent_weights1.txt")
    )
    assert scored.weights.tolist() == [2.19, 0.43]


def test_praat_frequencies_in_a_second_file():
    stem = "russian_preps_linzen_et_al_2013_grammar"
    data = hginterop.read(corpus_file(f"{stem}.OTGrammar"), frequencies=corpus_file(f"{stem}.PairDistribution"))
    assert (
        np.sort(data.frequencies).tolist() == np.sort(hginterop.read(corpus_file(f"{stem}.txt")).frequencies).tolist()
    )
    other = hginterop.read(corpus_file("Pater2008Grammar.txt"), frequencies=corpus_file("Pater2008_dist.txt"))
    assert other.frequencies.sum() == 4


def test_binary_and_text_grammars_agree():
    text, binary = (hginterop.read(corpus_file(f"Infant{kind}.OTGrammar")) for kind in ("", "_binary"))
    assert (text.constraints, text.inputs, text.candidates) == (binary.constraints, binary.inputs, binary.candidates)
    assert np.array_equal(text.violations, binary.violations)
    assert binary.grammars[0].strategy == "ExponentialHG"
