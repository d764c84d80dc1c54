"""Information criteria across fits, and the likelihood-ratio test of each constraint."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.special import softmax
from scipy.stats import chi2

import hginterop
from hginterop import HGInteropError
from tests.statistics import peers
from tests.statistics.backends import Bare, Curved, Logged
from tests.statistics.samples import MODELS, TITLES, VOWELS, R, contests, printed_rows, rounded, saved, tableaux
from tests.support import run

NAMES = ["Dep", "Cluster", "Clash", "Final"]
N = np.loadtxt(VOWELS, delimiter=",", skiprows=1, usecols=2).sum()
SETS = ["all constraints", "without Final", "without Clash"]


def criteria():
    """For each of SETS under MaxEnt: the deviance, the parameters, ΔAIC, ΔBIC and the Akaike weight."""
    deviance, k = np.concatenate([R["maxent deviance"], R["without Final"], R["without Clash"]]), np.array([4, 3, 3])
    aic, bic = deviance + 2 * k, deviance + math.log(N) * k
    return deviance, k, aic - aic.min(), bic - bic.min(), softmax(-aic / 2)


def test_constraint_sets_agree_with_r():
    """AIC prefers the whole set here, and BIC the one without Final."""
    words = ["compare", VOWELS, "--model", "maxent", "--without", "Clash", "--without", "Final"]
    rows, text = run(*words, "--json").json["comparison"], run(*words).out
    assert [row["constraints"] for row in rows] == SETS
    for name, expected in zip(
        ("deviance", "parameters", "delta_aic", "delta_bic", "akaike_weight"), criteria(), strict=True
    ):
        assert [row[name] for row in rows] == approx(expected, abs=1e-5)
    for label, deviance, k, delta_aic, delta_bic, weight in zip(SETS, *criteria(), strict=True):
        figures = [
            str(k),
            *rounded([deviance, R["maxent aic"][0] + delta_aic, delta_aic, delta_bic], 2),
            f"{weight:.3f}",
        ]
        assert printed_rows(text, "MaxEnt", label)[0][1:] == figures


def test_models_agree_with_r():
    data = hginterop.read(VOWELS)
    order = ["normal-maxent", "maxent", "nhg"]
    aic = np.concatenate([R[f"{model} aic"] for model in order])
    for result in (hginterop.compare(data), hginterop.compare([hginterop.fit(data, model) for model in MODELS])):
        frame = result.to_frame()
        assert (frame.model.tolist(), result.best.model) == (order, "normal-maxent")
        assert frame.aic.tolist() == approx(aic)
        assert frame.akaike_weight.tolist() == approx(softmax(-aic / 2), abs=1e-6)
        assert frame.constraints.tolist() == [""] * 3
        assert result.conclusion.startswith("The data don't choose among Normal MaxEnt, MaxEnt")
        assert repr(result) == f"<Comparison: {result.conclusion}>"


def test_one_fit_or_no_sample_size_gives_no_verdict():
    data = hginterop.read(VOWELS)
    assert "only one fit, MaxEnt," in hginterop.compare(data, "maxent").conclusion
    result = hginterop.compare(replace(data, frequencies=data.frequencies / 7))
    assert result.conclusion.startswith("Normal MaxEnt has the highest likelihood, but without a sample size")
    assert result.to_frame().model.tolist() == ["normal-maxent", "maxent", "nhg"]
    assert result.to_frame()[["delta_aic", "delta_bic", "akaike_weight"]].isna().all(axis=None)
    assert result.tests_frame().empty


def test_files_are_named_apart(tmp_path):
    first, second = contests([[1], [2]], [[30, 10], [90, 10]]), contests([[1], [1]], [[30, 10], [90, 10]])
    assert hginterop.compare([second, first], "maxent").to_frame().constraints.tolist() == ["tableaux 2", "tableaux 1"]
    for folder in "ab":
        (tmp_path / folder).mkdir()
    files = [hginterop.read(saved(data, tmp_path / folder, "t.csv")) for data, folder in ((first, "a"), (second, "b"))]
    assert hginterop.compare(files, "maxent").to_frame().constraints.tolist() == ["1: t.csv", "2: t.csv"]


def test_the_same_observations_may_be_laid_out_differently():
    first = tableaux([[[0], [1]], [[0], [2]]], [[30, 10], [90, 10]], inputs=["x", "y"])
    marks, labels = [[[2], [0], [50]], [[0], [1]], [[0], [1]]], [["b", "a", "c"], ["a", "b"], ["a", "b"]]
    second = tableaux(marks, [[10, 90, 0], [0, 0], [30, 10]], inputs=["y", "z", "x"], candidates=labels)
    assert hginterop.compare([first, second], "maxent").to_frame().delta_aic.tolist() == approx([0, 0], abs=1e-6)


@pytest.mark.parametrize("counts", [[90, 11], [10, 90], [90, 10.001], [0, 0]])
def test_other_observations_are_refused(counts):
    first, other = (contests([[1], [2]], [[30, 10], own]) for own in ([90, 10], counts))
    with pytest.raises(HGInteropError, match=r"tableaux 1 and tableaux 3 don't hold.*differ for input2[.]"):
        hginterop.compare([first, first, other], "maxent")


def test_fits_at_other_sample_sizes_are_refused():
    data = contests([[1]], [[0.75, 0.25]])
    with pytest.raises(HGInteropError, match="same observations"):
        hginterop.compare([hginterop.fit(data, sample_size=size) for size in (40, 80)])


def test_a_model_with_no_fit_is_left_out_and_named(tmp_path):
    data = tableaux([[[2, 0, 0], [1, 1, 1], [0, 2, 0]]], [[5, 3, 2]])
    result = hginterop.compare(data, ["maxent", "nhg"], without=["C"])
    assert len(result.to_frame()) == 3
    assert [note[:26] for note in result.notes] == ["without C: NHG has no fit:"]
    with pytest.raises(hginterop.NoFitError, match=r"^NHG has no fit") as caught:
        hginterop.compare(data, "nhg", leave_out="C")
    assert caught.value.rows.tolist() == [1]
    assert "NHG has no fit" in run("fit", saved(data, tmp_path), "--model", "nhg", "--leave-out", "C").err


@pytest.mark.parametrize("model", MODELS)
def test_the_test_of_each_constraint_agrees_with_r(model):
    words = ["compare", VOWELS, "--model", model, "--negative-weights"]
    tests, text = run(*words, "--json").json["constraint_tests"][model], run(*words).out
    drop = R[f"{model} drop"]
    assert [test["constraint"] for test in tests] == NAMES
    assert [test["statistic"] for test in tests] == approx(drop, abs=1e-4)
    assert [test["null_log_likelihood"] for test in tests] == approx(R[f"{model} log_likelihood"] - drop / 2)
    assert [test["p"] for test in tests] == approx(chi2.sf(drop, 1), rel=1e-4, abs=0)
    assert printed_rows(text, "Final") == [[f"{drop[3]:.2f}", f"{chi2.sf(drop[3], 1):#.2g}"]]
    assert printed_rows(text, "Dep") == [[f"{drop[0]:.2f}", "< 0.0001"]]
    assert TITLES[model] in text


@pytest.mark.parametrize("model", ["maxent", Curved])
@pytest.mark.parametrize(("sign", "bounds", "share"), [(1, (0, 9), 0.5), (-1, (-9, 0), 0.5), (1, (-1, 9), 1)])
def test_p_is_halved_where_zero_is_a_bound(model, sign, bounds, share):
    data = contests([[sign]], [[13, 10]])
    (test,) = hginterop.compare(data, model, bounds={"A": bounds}).tests_frame().itertuples()
    statistic = 2 * (peers.saturated([13, 10]) + 23 * math.log(2))
    assert (test.statistic, test.p) == approx((statistic, share * chi2.sf(statistic, 1)), abs=1e-5)


def test_constraints_whose_test_is_trivial_or_impossible_say_why():
    differences = np.eye(8)[[0, 2, 4, 5, 6, 7]]
    differences[0, 1] = 1
    counts = [[30, 10], [10, 30], [30, 10], [30, 10], [30, 10], [10, 0]]
    options = {"fix": {"E": 1}, "leave_out": "F", "bounds": {"G": (0.5, 5)}}
    frame = hginterop.compare(contests(differences, counts), "maxent", **options).tests_frame()
    assert frame.statistic.tolist() == approx([0, 0, 0, 0, *[math.nan] * 3, 20 * math.log(2)], nan_ok=True)
    assert frame.p.tolist()[:4] == [1] * 4
    assert frame.remark.tolist() == [
        *["others can stand in for it"] * 2,
        *["", "it has no effect", "fixed, not fitted", "left out", "0 is outside its bounds", ""],
    ]


def test_a_constraint_without_which_there_is_no_fit():
    class Needy(Bare):
        """At a weight of 0, only the candidate with the fewest violations can win."""

        def log_probabilities(self, batch, weights):
            if weights[0] == 0:
                return np.where(batch.violations[:, 0] == 0, 0.0, -np.inf)
            return super().log_probabilities(batch, weights)

    (test,) = hginterop.compare(contests([[1]], [[30, 10]]), Needy).tests_frame().itertuples()
    assert (test.statistic, test.p) == (math.inf, 0)


def test_there_are_no_tests_under_a_prior_for_log_weights_or_on_request():
    data = contests([[1]], [[30, 10]])
    assert hginterop.compare(data, "maxent", prior_sd=5).tests_frame().empty
    assert hginterop.compare(data, [Logged, "maxent"]).tests_frame().model.tolist() == ["maxent"]
    assert not run("compare", VOWELS, "--model", "maxent", "--no-tests", "--json").json["constraint_tests"]


@pytest.mark.parametrize("options", [{"models": "nhg"}, {"without": "A"}, {"folds": 3}, {"prior_sd": 2}])
def test_options_that_finished_fits_would_ignore_are_refused(options):
    with pytest.raises(HGInteropError):
        hginterop.compare([hginterop.fit(contests([[1]], [[30, 10]]))], **options)
