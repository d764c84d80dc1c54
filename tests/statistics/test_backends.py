"""Each route that a model may offer gives R's figures, and a model that contradicts itself is caught."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import hginterop
from hginterop import Estimate, PluginError, Slope
from tests.statistics.backends import Bare, Curved, Fast, Linear, Sloped, maxent_gradient, maxent_logs
from tests.statistics.samples import VOWELS, R, contests, tableaux

DATA = contests([[1, 0], [0, 1]], [[300, 100], [200, 100]])


@pytest.mark.parametrize("model", [Bare, Sloped, Fast, Curved, Linear])
def test_every_route_agrees_with_r(model):
    fit = hginterop.fit(hginterop.read(VOWELS), model, negative_weights=True, starts=2)
    assert fit.weights == approx(R["maxent weights"], abs=1e-4)
    assert fit.standard_errors == approx(R["maxent standard_errors"], rel=1e-3)
    assert fit.intervals.ravel() == approx(R["maxent intervals 0.95"], abs=1e-3)
    assert ([fit.aic], fit.statuses) == (approx(R["maxent aic"]), ("determined",) * 4)


def test_violations_that_a_whole_tableau_shares_count_unless_the_model_says_not():
    class Fading(Bare):
        """A tableau's harmonies are divided by its total of violations."""

        def log_probabilities(self, batch, weights):
            totals = batch.totals(batch.violations.sum(axis=1))[batch.tableau_of]
            return maxent_logs(replace(batch, violations=batch.violations / totals[:, None]), weights)

    fit = hginterop.fit(tableaux([[[0], [1]], [[1], [2]]], [[270, 10], [30, 10]]), Fading)
    assert fit.weights == approx([math.log(27)], abs=1e-4)


def altered(change):
    """A model whose fast route returns `change(slope)`."""

    class Altered(Curved):
        def likelihood(self, batch, rows, near):
            honest = super().likelihood(batch, rows, near)
            return lambda weights: change(honest(weights))

    return Altered


def shifted(total):
    """Its fast route misstates the log-likelihood of DATA by that much."""
    return altered(lambda slope: replace(slope, log_probabilities=slope.log_probabilities + total / 700))


@pytest.mark.parametrize("options", [{}, {"prior_sd": 0.1, "prior_mean": 0.5}])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_fast_route_that_misstates_the_likelihood_is_caught(sign, options):
    """The slack is 0.05 and a thousandth of the log-likelihood, which is about -420."""
    hginterop.fit(DATA, shifted(sign * 0.4), **options)
    with pytest.raises(PluginError, match="contradicts itself"):
        hginterop.fit(DATA, shifted(sign * 0.55), **options)


def test_a_fast_route_for_another_model_is_caught():
    class Doubled(Curved):
        def log_probabilities(self, batch, weights):
            return maxent_logs(batch, 2 * weights)

    with pytest.raises(PluginError, match=r"contradicts itself.*-415\.89.*-467\.\d\d"):
        hginterop.fit(DATA, Doubled)


def erring(model, error, relative=None):
    class Erring(model):
        def estimate(self, batch, weights):
            logs = maxent_logs(batch, weights)
            return Estimate(logs, np.full(len(logs), error), relative and np.full(len(logs), relative))

    return Erring


def test_a_stated_error_widens_the_slack_tenfold():
    """An error e in each probability is one of Σ n · e / P = 1,400 e in the log-likelihood."""
    assert hginterop.fit(DATA, erring(shifted(1.7), 1e-4)).log_likelihood_error == approx(0.14, rel=1e-4)
    with pytest.raises(PluginError, match="contradicts itself"):
        hginterop.fit(DATA, erring(shifted(2), 1e-4))
    assert hginterop.fit(DATA, erring(Curved, 1e-4, relative=1e-5)).log_likelihood_error == approx(700e-5)
    assert math.isnan(hginterop.fit(DATA, Curved).log_likelihood_error)


@pytest.mark.parametrize(("factor", "caught"), [(1.01, False), (0.99, False), (1.04, True), (0.96, True), (3, True)])
def test_a_wrong_gradient_is_caught(factor, caught):
    class Steep(Sloped):
        def gradient(self, batch, weights):
            return factor * maxent_gradient(batch, weights)

    if caught:
        with pytest.raises(PluginError, match="gradient that does not match"):
            hginterop.fit(DATA, Steep)
    else:
        assert hginterop.fit(DATA, Steep).weights == approx([math.log(3), math.log(2)], abs=1e-3)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda s: replace(s, log_probabilities=np.exp(s.log_probabilities)), "above 1"),
        (lambda s: replace(s, log_probabilities=s.log_probabilities[1:]), r"log-probabilities of shape \(3,\)"),
        (lambda s: replace(s, log_probabilities=s.log_probabilities * np.nan), "NaN among its log-probabilities"),
        (lambda s: replace(s, gradient=s.gradient.T), r"gradients of shape \(2, 4\)"),
        (lambda s: replace(s, gradient=s.gradient * np.nan), "NaN among its gradients"),
        (lambda s: replace(s, hessian=lambda c: c), "second derivatives of shape"),
        (lambda s: 1 / 0, "curved"),
    ],
)
def test_a_malformed_fast_route_is_blamed(change, complaint):
    with pytest.raises(PluginError, match=complaint):
        hginterop.fit(DATA, altered(change))


def returning(*parts):
    class Returning(Bare):
        def estimate(self, batch, weights):
            return Estimate(*parts)

    return Returning


HALVES = np.log([0.5, 0.5])


@pytest.mark.parametrize(
    ("parts", "complaint"),
    [
        ([[0.5, 0.5]], "sum to 3.297443 "),
        ([HALVES + 2e-6], "sum to 1.000002 "),
        ([HALVES - 2e-6], "sum to 0.999998 "),
        ([HALVES + 0.005, [1e-3, 1e-3]], "sum to 1.005"),
        ([HALVES + 0.11, [1, 1]], "sum to 1.116"),
        ([[0.0]], r"shape \(1,\), for 2 candidates"),
        ([[0.0, 0.0, 0.0]], r"shape \(3,\), for 2 candidates"),
        ([[0, np.nan]], "NaN among its log-probabilities"),
        ([HALVES, [0, np.nan]], "NaN among its errors"),
        ([HALVES, [0, 0], [0]], "errors of shape"),
    ],
)
def test_malformed_probabilities_are_blamed(parts, complaint):
    with pytest.raises(PluginError, match=complaint):
        hginterop.score(contests([[1]]), returning(*parts), [1])


def test_a_sum_may_be_off_by_twice_the_stated_error_but_no_probability_exceeds_one():
    scored = hginterop.score(contests([[1]]), returning(np.log([1.003, 0.0005]), [1e-3, 1e-3]), [1])
    assert scored.probabilities == approx([1, 0.0005])
    assert "an error of 1.0e-03, not the tolerance of 0.0001" in scored.notes[0]
    assert not hginterop.score(contests([[1]]), returning(HALVES, [1e-3, 1e-3]), [1], tolerance=1e-3).notes


@pytest.mark.parametrize(
    ("counts", "relative", "rough"), [([1, 1], [0.2, 0.2], 2), ([1, 0], [0.2, 0.2], 1), ([1, 0], [0.05, 0.2], 0)]
)
def test_a_rough_log_likelihood_is_remarked_on(counts, relative, rough):
    notes = hginterop.score(contests([[1]], [counts]), returning(HALVES, [0, 0], relative), [1]).notes
    assert [f"rough: {rough} attested" in note for note in notes] == ([True] if rough else [])


def test_the_fast_route_is_asked_for_again_when_the_fit_has_moved():
    class Local(Curved):
        """Its fast route is accurate only near the weights that it was prepared for."""

        def likelihood(self, batch, rows, near):
            honest = super().likelihood(batch, rows, near)

            def slope(weights):
                found = honest(weights)
                beyond = np.maximum(np.abs(weights - near) - 0.6, 0)
                pull = 0.02 * beyond * np.sign(weights - near)
                return Slope(found.log_probabilities - 0.01 * beyond @ beyond, found.gradient - pull, found.hessian)

            return slope

    fit = hginterop.fit(contests(np.eye(2), [[3000, 100], [200, 100]]), Local, starts=1)
    assert fit.weights == approx([math.log(30), math.log(2)], abs=1e-4)


@pytest.mark.parametrize("wrong", [0, 1])
def test_a_gradient_that_is_wrong_for_one_constraint_is_caught_whatever_its_scale(wrong):
    class Lopsided(Sloped):
        def gradient(self, batch, weights):
            return maxent_gradient(batch, weights) * (1 + 0.2 * np.eye(2)[wrong])

    with pytest.raises(PluginError, match="gradient that does not match"):
        hginterop.fit(contests([[1000, 0], [0, 0.01]], [[300, 100], [200, 100]]), Lopsided)


@pytest.mark.parametrize("part", ["gradient", "hessian"])
def test_a_fit_steps_back_from_where_the_derivatives_overflow(part):
    class Overflowing(Curved):
        def likelihood(self, batch, rows, near):
            plain = super().likelihood(batch, rows, near)
            endless = {"gradient": np.array([[np.inf], [1]]), "hessian": lambda _: np.full((1, 1), np.inf)}
            return lambda weights: (
                replace(plain(weights), **{part: endless[part]}) if weights[0] < -0.5 else plain(weights)
            )

    fit = hginterop.fit(
        contests([[1]], [[300, 100]]), Overflowing, negative_weights=True, starts=1, prior_mean=3.4, prior_sd=1e6
    )
    assert fit.weights == approx([math.log(3)], abs=1e-4)
