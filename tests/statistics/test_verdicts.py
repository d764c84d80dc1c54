"""The lead of one fit over another, the test of the best one's deviance, and the words for both."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy.stats import chi2, chi2_contingency, norm, power_divergence

import hginterop
from tests.statistics.samples import VOWELS, contests, printed_rows, saved, tableaux
from tests.support import run

SCHWA = Path(hginterop.__file__).parent / "examples" / "french-schwa.txt"


def ratio(*counts):
    """G² against even odds."""
    return sum(power_divergence(own, lambda_=0).statistic for own in counts)


def vuong(best, other, counts):
    """From the observations one by one."""
    gaps = np.repeat(np.log(best.overt_probabilities / other.overt_probabilities), counts.astype(int))
    return gaps.sum(), gaps.std() * math.sqrt(len(gaps))


@pytest.mark.parametrize(
    ("wins", "verdict"),
    [(55, "don't choose"), (58, "don't choose"), (59, "favour"), (65, "favour"), (66, "strongly favour")],
)
def test_the_verdict_on_nested_sets_follows_their_likelihood_ratio(wins, verdict):
    """Halved, p is 0.16, 0.054, 0.036, 0.0012 and 0.0006."""
    result = hginterop.compare(contests([[1]], [[wins, 100 - wins]]), "maxent", without=["A"])
    statistic = ratio([wins, 100 - wins])
    assert result.conclusion.startswith(f"The data {verdict} ")
    assert f"G² = {statistic:.2f}, df = 1, p = " in result.conclusion
    assert (" below that of " in result.conclusion) == (statistic < 2)
    assert result.entries[1].lead.p == approx(chi2.sf(statistic, 1) / 2) == result.tests["maxent"][0].p


@pytest.mark.parametrize("negative", [False, True])
def test_several_constraints_are_tested_together(negative):
    counts = [[60, 40], [61, 39]]
    data = contests([[1, 0], [0, 1]], counts)
    lead = hginterop.compare(data, "maxent", without=[["A", "B"]], negative_weights=negative).entries[1].lead
    tails = chi2.sf(ratio(*counts), [2, 2 if negative else 1])
    assert (lead.df, lead.p) == (2, approx(tails.mean()))


def test_files_are_nested_only_if_weights_within_bounds_make_one_the_other():
    counts = [[70, 30], [90, 10], [80, 20]]
    whole = contests([[1, 0], [1, 1], [1, 1]], counts)
    same, other = contests([[1], [1], [1]], counts), contests([[2], [1], [1]], counts)
    assert hginterop.compare([same, whole], "maxent").entries[1].lead.df == 1
    assert hginterop.compare([other, whole], "maxent").entries[1].lead.df is None
    assert hginterop.compare([other, whole], "maxent", negative_weights=True).entries[1].lead.df == 1


@pytest.mark.parametrize("model", ["maxent", "normal-maxent", "nhg"])
def test_a_split_constraint_is_nested(model):
    counts = [[70, 30], [90, 10]]
    merged, split = contests([[1], [1]], counts, constraints=["Faith"]), contests([[1, 0], [0, 1]], counts)
    lead = hginterop.compare([merged, split], model).entries[1].lead
    assert (lead.df, lead.p) == (1, approx(chi2_contingency(counts, correction=False, lambda_=0).pvalue, rel=1e-3))


def test_leaving_a_constraint_out_of_nhg_takes_noise_away_and_is_not_nested():
    assert hginterop.compare(SCHWA, "nhg", without="*Clash").entries[1].lead.df is None


def test_a_lead_over_another_model_has_vuongs_standard_error():
    result = hginterop.compare(SCHWA, no_tests=True)
    text, rows = run("compare", SCHWA).out, run("compare", SCHWA, "--json").json["comparison"]
    for entry, row in zip(result.entries[1:], rows[1:], strict=True):
        difference, error = vuong(result.best, entry.fitted, result.best.data.frequencies)
        p = 2 * norm.sf(difference / error)
        assert (row["behind"], row["behind_se"], row["behind_p"]) == approx((difference, error, p), rel=1e-3)
        assert f"{error:.2f}" in printed_rows(text, entry.label)[1]
    assert result.conclusion.startswith(
        f"The data favour MaxEnt: its log-likelihood is {difference:.1f} above that of NHG, "
        f"with a standard error of {error:.1f}."
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_lead_is_the_same_in_any_order_of_tableaux_and_allows_for_parameters(seed):
    rng = np.random.default_rng(seed)
    counts = np.array([[90, 10], [70, 30], [60, 40], [85, 15], [55, 45]]) + rng.integers(5, size=(5, 2))
    first = contests([[2, 1], [1, 0], [0, 1], [2, 0], [0, 0]], counts)
    second = contests([[1], [2], [1], [1], [3]], counts)
    result = hginterop.compare([first, second.take(rng.permutation(5))], "maxent")
    difference, error = vuong(hginterop.fit(first), hginterop.fit(second), first.frequencies)
    lead = result.entries[1].lead
    assert (lead.difference, lead.standard_error) == approx((difference, error))
    assert lead.p == approx(2 * norm.sf((difference - 1) / error), rel=1e-3)


def test_having_fewer_parameters_adds_nothing_to_a_lead():
    counts = [[70, 30], [84, 16], [93, 7]]
    simple, other = contests([[1], [2], [3]], counts), contests([[1, 0], [0, 1], [1, 0]], counts)
    lead = hginterop.compare([other, simple], "maxent").entries[1].lead
    difference, error = vuong(hginterop.fit(simple), hginterop.fit(other), simple.frequencies)
    assert lead.p == approx(2 * norm.sf(difference / error), rel=1e-3)


def test_with_hidden_structure_the_observations_are_overt_forms():
    best, other = hginterop.compare(Path(__file__).with_name("two-peaks.txt"), ["maxent", "normal-maxent"]).entries
    expected = vuong(best.fitted, other.fitted, best.fitted.data.frequencies)
    assert (other.lead.difference, other.lead.standard_error) == approx(expected)


def test_a_lead_in_aic_that_rests_on_a_few_observations_is_no_verdict():
    counts = [[80, 20], [12, 8]]
    first, second = contests([[1], [0]], counts), contests([[1], [3]], counts)
    result = hginterop.compare([first, second], "maxent")
    difference, error = vuong(*(entry.fitted for entry in result.entries), first.frequencies)
    assert result.entries[1].delta_aic > 10
    assert difference < 1.96 * error
    assert result.conclusion.startswith("The data don't choose among MaxEnt (tableaux 1), MaxEnt (tableaux 2).")


def test_a_sure_lead_may_be_too_small_to_choose_by():
    counts = [[900, 100], [500, 500]]
    result = hginterop.compare([contests([[1], [own]], counts) for own in (1, 1.002)], "maxent")
    assert result.entries[1].lead.p < 0.001
    assert result.conclusion.startswith("The data don't choose")


def test_under_a_prior_there_is_no_verdict():
    result = hginterop.compare(SCHWA, prior_sd=0.3)
    assert "that is no verdict, since AIC makes no allowance for a prior" in result.conclusion
    assert result.misfit is None
    assert "The lead of" not in run("compare", SCHWA, "--prior-sd", "0.3").out


def test_fits_of_one_model_are_named_apart():
    fits = [hginterop.fit(SCHWA, "maxent", max_weight=most) for most in (1, 50)]
    assert [entry.label for entry in hginterop.compare(fits).entries] == ["MaxEnt (fit 2)", "MaxEnt (fit 1)"]


def test_the_constraints_of_the_best_file_are_tested(tmp_path):
    counts = [[50, 50], [90, 10]]
    worse = saved(contests([[1], [1]], counts, constraints=["Blunt"]), tmp_path, "worse.csv")
    better = saved(contests([[0], [1]], counts, constraints=["Sharp"]), tmp_path, "better.csv")
    text = run("compare", worse, better, "--model", "maxent").out
    assert "Tests of the constraints: better.csv" in text
    assert printed_rows(text, "Sharp")[0][0] == f"{ratio([90, 10]):.2f}"


def test_the_best_model_is_said_to_misfit_the_schwa_data():
    """Flemming (2021) gives a deviance of 14.6, with 8 proportions and 4 parameters."""
    result = hginterop.compare(SCHWA, no_tests=True)
    assert (result.misfit.df, result.misfit.p) == (4, approx(chi2.sf(14.64, 4), rel=0.01))
    assert "MaxEnt misses the data by more than chance (deviance 14.64, df = 4, p = 0.0055)" in result.conclusion


def test_a_misfit_names_the_worst_tableau_and_a_weight_at_its_bound_costs_no_degree_of_freedom():
    counts = [[48, 52], [30, 70], [45, 55]]
    test = hginterop.compare(contests([[1]] * 3, counts), "maxent").misfit
    assert (test.df, test.p, test.worst_input) == (3, approx(chi2.sf(ratio(*counts), 3)), "input2")


def test_a_candidate_that_cannot_win_is_no_degree_of_freedom():
    data = tableaux([[[2, 0], [0, 2], [1, 1]]] * 3, [[60, 40, 0], [50, 50, 0], [70, 30, 0]])
    assert hginterop.compare(data, "nhg", no_tests=True).misfit.df == 2


@pytest.mark.parametrize(
    "counts",
    [[[3, 1], [1, 3], [4, 0]], [[60, 40]] * 9 + [[1, 0]], [[60, 40]]],
    ids=["few counts", "one tiny tableau", "no freedom"],
)
def test_no_misfit_is_claimed_without_the_counts_for_it(counts):
    assert hginterop.compare(contests([[1]] * len(counts), counts), "maxent").misfit is None


def test_a_good_fit_gets_no_sentence_and_proportions_no_test():
    result = hginterop.compare(contests([[1], [1]], [[60, 40], [62, 38]]), "maxent")
    assert result.misfit.p > 0.5
    assert "misses" not in result.conclusion
    data = hginterop.read(VOWELS)
    assert hginterop.compare(replace(data, frequencies=data.frequencies / 7)).misfit is None


def test_the_note_on_the_tests_mentions_a_bound_only_if_there_is_one():
    words = ["compare", VOWELS, "--model", "maxent"]
    assert "p is halved" in run(*words).out
    assert "p is halved" not in run(*words, "--negative-weights").out


def test_a_diagnosis_gives_the_verdict_of_a_comparison():
    assert "favour MaxEnt: its log-likelihood is 5.7 above that of NHG" in hginterop.diagnose(SCHWA).conclusion[-1]
    assert "no allowance for a prior" in hginterop.diagnose(SCHWA, prior_sd=0.3).conclusion[-1]
