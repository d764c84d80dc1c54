"""Statistics of predicted tableaux, and the choice of a temperature."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize_scalar
from scipy.special import log_expit
from scipy.stats import norm

import hginterop
from hginterop import HGInteropError
from tests.statistics import peers
from tests.statistics.samples import contests, printed_rows, rounded, saved, tableaux
from tests.support import run

TRAINING = contests([[1]], [[90, 10]])
WUGS = contests([[1]], [[30, 10]])


def predicted(folder, wugs, *words):
    return run("fit", saved(TRAINING, folder), "--model", "maxent", "--predict", saved(wugs, folder, "w.csv"), *words)


def test_both_sets_of_statistics_are_given_and_labelled(tmp_path):
    held, trained = 30 * math.log(0.9) + 10 * math.log(0.1), peers.saturated([90, 10])
    deviance = 2 * (peers.saturated([30, 10]) - held)
    test, training = predicted(tmp_path, WUGS).out.split("Held-out test data")[1].split("Fit to training data")
    assert printed_rows(test, "MaxEnt") == [[*rounded([held, deviance], 2), "0.150"]]
    assert printed_rows(training, "MaxEnt")[0][0] == f"{trained:.2f}"
    found = predicted(tmp_path, WUGS, "--json").json
    assert (found["models"]["maxent"]["log_likelihood"], found["models"]["maxent"]["deviance"]) == approx(
        (held, deviance)
    )
    assert found["training"]["models"]["maxent"]["log_likelihood"] == approx(trained)


@pytest.mark.parametrize(("counts", "chart"), [([[30, 10]], "observed-predicted"), (None, "probabilities")])
def test_the_test_tableaux_are_charted(counts, chart):
    from hginterop.analysis.fit.fitting import Fits
    from hginterop.report.build.charts import charts_of
    from hginterop.report.build.prediction import chart_names, prediction_report

    fit, wugs = hginterop.fit(TRAINING), contests([[2]], counts)
    charts = charts_of(prediction_report(Fits(fit.spec, [fit], []), [fit.predict(wugs)], None))
    assert tuple(own.name for own in charts) == chart_names(wugs) == (chart, "weights")
    assert sorted(charts[0].series[0].y) == approx([0.25, 0.75] if counts else [1 / 82, 81 / 82])


def test_proportions_have_no_deviance(tmp_path):
    assert "there is no deviance" in predicted(tmp_path, contests([[1]], [[0.75, 0.25]])).out


@pytest.mark.parametrize(("model", "best"), [("maxent", 2), ("nhg", norm.ppf(0.9) / norm.ppf(0.75))])
def test_a_fitted_temperature_matches_the_test_rate(model, best):
    found = hginterop.fit(TRAINING, model).predict(WUGS, "fit")
    assert (found.origin.temperature, found.probabilities[0]) == approx((best, 0.75), abs=1e-3)
    assert "not wholly held out" in found.notes[0]


def test_the_command_fits_a_temperature(tmp_path):
    assert printed_rows(predicted(tmp_path, WUGS, "--temperature", "fit").out, "MaxEnt", "2.000")


def test_a_cross_validated_temperature_predicts_each_input_from_the_others():
    counts = np.array([[90, 10], [60, 40], [28, 2]])
    others = counts.sum(axis=0) - counts
    logits = np.log(others[:, 0] / others[:, 1])
    best = minimize_scalar(lambda t: -(counts * log_expit(np.outer(logits / t, [1, -1]))).sum(), bounds=(0.1, 10)).x
    found = hginterop.fit(contests([[1]] * 3, counts)).predict(contests([[1]]), "cross-validate")
    assert found.origin.temperature == approx(best, rel=1e-3)
    assert len(found.notes) == 1 and "3 folds by input" in found.notes[0]


def test_folds_that_determine_nothing_are_owned_up_to():
    found = hginterop.fit(contests(np.eye(2), [[30, 10]] * 2)).predict(contests([[1, 0]]), "cross-validate")
    assert found.origin.temperature == 1
    assert "in 2 of those folds" in found.notes[-1]


@pytest.mark.parametrize(("counts", "end"), [([9, 0], 0.01), ([1, 9], 100)])
def test_a_temperature_without_a_best_value_says_so(counts, end):
    found = hginterop.fit(TRAINING).predict(contests([[1]], [counts]), "fit")
    assert found.origin.temperature == end
    assert "only the end of the search" in found.notes[1]


@pytest.mark.parametrize(
    ("wugs", "temperature", "complaint"),
    [
        (contests([[1]]), "fit", "they have none"),
        (WUGS, "cross-validate", "two or more attested inputs"),
        (WUGS, "warm", "not a number, fit or cross-validate"),
        (WUGS, 0, "above 0"),
        (tableaux([[[0], [1], [2]]], [[5, 1, 1]]), "fit", "probability 0"),
    ],
)
def test_a_temperature_that_cannot_be_had(wugs, temperature, complaint):
    with pytest.raises(HGInteropError, match=complaint):
        hginterop.fit(TRAINING, "nhg").predict(wugs, temperature)
