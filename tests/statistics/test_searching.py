"""Fits that are found by trial: hidden structure, models that are not linear, and perfect matches."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.special import softmax

import hginterop
from tests.statistics import peers
from tests.statistics.backends import Bare, Curved, Fast, Logged, Ranked, Sloped, maxent_logs
from tests.statistics.samples import contests, tableaux

INF, LN3 = math.inf, math.log(3)
PARSES = [
    [[1, 0, 0], [0, 2, 0], [0, 0, 1]],
    [[0, 0, 0], [1, 0, 0]],
    [[0, 0, 0], [0, 1, 0]],
    [[0, 1, 1], [0, 0, 0], [2, 0, 0], [1, 0, 1]],
]
FORMS, SEEN = "xxy" + "xy" + "xy" + "xyxy", [[50, 0, 20], [40, 15], [30, 20], [12, 45, 0, 0]]


@pytest.mark.parametrize("model", ["maxent", Bare, Sloped, Fast, Curved])
def test_hidden_structure_agrees_with_a_general_optimiser(model):
    height = peers.maxent_height(PARSES, SEEN, FORMS)
    best, top = peers.peak(height, [(0, 9)] * 3)
    fit = hginterop.fit(tableaux(PARSES, SEEN, FORMS), model, starts=2)
    assert fit.weights == approx(best, abs=1e-3)
    assert (fit.deviance, fit.parameters) == approx((2 * (peers.saturated(*SEEN) - top), 3), abs=1e-4)
    assert fit.standard_errors == approx(np.sqrt(np.diag(np.linalg.inv(-peers.hessian(height, best)))), rel=2e-3)
    if model == "maxent":
        ends = [peers.profile_end(height, [(0, 9)] * 3, 2, best[2], outside) for outside in (0, 5)]
        assert fit.intervals[2] == approx(ends, abs=2e-3)


def test_tableaux_that_differ_only_in_their_overt_forms_are_not_pooled():
    marks, counts, forms = [[[0], [1], [2]]] * 2, [[30, 0, 10], [30, 10, 0]], "xxy" + "xyy"
    best, top = peers.peak(peers.maxent_height(marks, counts, forms), [(0, 9)])
    fit = hginterop.fit(tableaux(marks, counts, forms))
    assert (fit.weights[0], fit.log_likelihood) == approx((best[0], top), abs=1e-4)


def test_there_are_no_more_parameters_than_free_proportions():
    fit = hginterop.fit(tableaux([np.eye(4)], [[30, 0, 10, 0]], "xxyy"))
    assert (fit.parameters, fit.log_likelihood) == approx((1, peers.saturated([30, 10])), abs=1e-3)
    assert fit.undetermined.all()
    assert "disagree on 1 of the tableaux" in fit.notes[0]


def mirrored(extra=(), seen=()):
    """P(y) = 1 / (1 + 2 cosh w), which is 0.1 at w = ±2.185."""
    return tableaux([[[1], [-1], [0]], *extra], [[90, 0, 10], *seen], "xxy" + "xy" * len(extra))


def test_two_peaks_of_equal_height_leave_the_weight_undetermined():
    fit, height = (
        hginterop.fit(mirrored(), negative_weights=True),
        peers.maxent_height([[[1], [-1], [0]]], [[90, 0, 10]], "xxy"),
    )
    assert (abs(fit.weights[0]), fit.statuses) == (approx(math.acosh(4.5), abs=1e-3), ("undetermined",))
    assert fit.undetermined.tolist() == [True, True, False]
    assert fit.intervals[0, 0] <= -2.18 and fit.intervals[0, 1] >= 2.18
    assert fit.log_likelihood == approx(height([math.acosh(4.5)]))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("count", "within"), [(1, True), (15, False)])
def test_the_higher_of_two_peaks_is_found_and_a_close_one_is_in_the_interval(sign, count, within):
    extra, seen = [[[0], [sign * 0.1]]], [[count, 0]]
    height = peers.maxent_height([[[1], [-1], [0]], *extra], [[90, 0, 10], *seen], "xxyxy")
    fit = hginterop.fit(mirrored(extra, seen), negative_weights=True)
    best, top = peers.peak(height, [(-9, 9)], [2 * sign])
    assert (fit.weights[0], fit.log_likelihood, fit.statuses) == (
        approx(best[0], abs=1e-3),
        approx(top),
        ("determined",),
    )
    assert (fit.intervals[0, 0] < 0 < fit.intervals[0, 1]) == within


def test_the_order_of_the_constraints_does_not_decide_which_peak_is_found():
    marks = np.array([[1, -1, 0], [-1, 1, 0], [0, 0, 1]])
    for seed in range(3):
        fits = [
            hginterop.fit(
                tableaux([marks[:, order]], [[90, 0, 10]], "xxy", constraints=list(np.array(["A", "B", "C"])[order])),
                fix={"C": 0},
                starts=2,
                seed=seed,
            )
            for order in ([0, 1, 2], [1, 2, 0])
        ]
        assert fits[0].probabilities == approx(fits[1].probabilities, abs=1e-3)


@pytest.mark.parametrize(
    ("differences", "options", "ranges"),
    [
        ([1, 1], {"negative_weights": True}, [[-INF, INF]] * 2),
        ([1, -1], {}, [[math.nan, INF], [0, INF]]),
        ([1, -1], {"bounds": {"A": (-INF, 0), "B": (-INF, 0)}}, [[-INF, 0], [-INF, math.nan]]),
        ([1, 1], {}, [[0, math.nan]] * 2),
        ([1, 0], {"bounds": {"B": (2, 3)}}, [[LN3, LN3], [2, 3]]),
    ],
)
def test_a_trial_gives_only_the_ends_that_it_reaches(differences, options, ranges):
    frame = hginterop.fit(contests([differences], [[30, 10]]), Curved, **options).weights_frame()
    assert frame[["least_best", "greatest_best"]].to_numpy() == approx(np.array(ranges), abs=1e-3, nan_ok=True)


def test_an_interval_reaches_past_an_end_that_a_trial_left_unknown():
    data = contests([[1, -1]], [[30, 10]])
    low = peers.profile_end(peers.maxent_height([[[0], [1]]], [[30, 10]]), [(0, 9)], 0, LN3, 0)
    assert hginterop.fit(data, Curved).intervals == approx(np.array([[low, INF], [0, INF]]), abs=3e-3)


def test_declared_flat_directions_are_no_parameters_and_give_the_shortest_weights():
    class Declaring(Curved):
        def flat_directions(self, batch):
            return [[2, -1, 0]]

    fit = hginterop.fit(contests([[1, 2, 0], [2, 4, 0], [0, 0, 1]], [[30, 10], [90, 10], [20, 10]]), Declaring)
    assert fit.weights == approx([LN3 / 5, 2 * LN3 / 5, math.log(2)], abs=1e-5)
    assert (fit.parameters, fit.statuses) == (2, ("trades off", "trades off", "determined"))


def test_a_short_range_of_equally_good_values_is_found_along_a_declared_direction():
    """Neither weight can move by a whole unit of harmony, since their sum is ln 1.5."""
    data = tableaux([[[0, 0], [1, 1], [1, 1]]], [[30, 40, 0]], "xyy")
    assert hginterop.fit(data).statuses == ("trades off", "trades off")


def test_values_that_matter_only_in_their_differences_are_relative_to_a_reference():
    counts = [[30, 10], [80, 10], [60, 3]]
    height = peers.maxent_height([[[0, 0, 0], axis] for axis in np.eye(3)], counts)
    best, top = peers.peak(lambda w: height(6 * softmax([*w, -sum(w)])), [(-5, 5)] * 2, [0, 0])
    fit = hginterop.fit(contests(np.eye(3), counts), Ranked, starts=2)
    assert fit.weights == approx(np.array([*best, -sum(best)]) - best[1] + 100, abs=1e-3)
    assert (fit.log_likelihood, fit.parameters) == approx((top, 2))
    assert fit.statuses == ("determined", "fixed", "determined")


def test_log_weights_have_no_bound_at_zero():
    fit = hginterop.fit(contests([[1, 0], [0, 5]], [[20, 10], [40, 5]]), Logged, starts=2, intervals="none")
    weights = np.array([math.log(2), math.log(8) / 5])
    assert fit.weights == approx(np.log(weights), abs=1e-4)
    errors = np.sqrt([1 / 20 + 1 / 10, (1 / 40 + 1 / 5) / 25])
    assert fit.standard_errors == approx(errors / weights, rel=2e-3)


def test_a_models_own_bounds_are_the_default():
    class Bounded(Curved):
        bounds = (0.5, 1.0)

    data = contests(np.eye(2), [[10, 10], [30, 10]])
    assert hginterop.fit(data, Bounded).weights.tolist() == [0.5, 1]
    assert hginterop.fit(data, Bounded, max_weight=5).weights == approx([0.5, LN3], abs=1e-4)


LANGUAGE = [[1, -3, 0, 0], [0, 1, -3, 0], [0, 0, 1, 0]], [[1, 0]] * 3


@pytest.mark.parametrize("model", [Sloped, Logged, "stochastic-ot", "censored-nhg"])
def test_categorical_data_that_a_model_matches_perfectly(model):
    if model == "stochastic-ot":
        pytest.importorskip("hginterop_stochastic_ot")
    differences, counts = LANGUAGE
    unseen = [[1, 1, 0, 0], [0, 0, 1, -1]]
    fit = hginterop.fit(contests(differences + unseen, counts + [[0, 0]] * 2), model)
    assert fit.probabilities[:6:2] == approx(1, abs=4e-7)
    assert fit.weights[0] > fit.weights[1] > fit.weights[2]
    assert fit.remarks[0] == "trades off with B, C; can grow without bound"
    assert fit.statuses[:3] == ("trades off",) * 3
    assert fit.statuses[3] in ("no effect", "undetermined")
    assert np.isnan([*fit.intervals.ravel(), *fit.standard_errors]).all()
    assert np.isnan(fit.weights_frame().least_best).all()
    assert not fit.undetermined[:8].any()
    assert fit.undetermined[8]


@pytest.mark.parametrize(
    ("differences", "options", "height"),
    [
        ([[1], [-1]], {}, 2 * math.log(0.5)),
        ([[1], [0]], {}, math.log(0.5)),
        ([[1], [1]], {"max_weight": LN3}, 2 * math.log(0.75)),
        ([[1], [1]], {"prior_mean": LN3, "prior_sd": 1e-3}, 2 * math.log(0.75)),
    ],
)
def test_categorical_data_that_cannot_be_matched(differences, options, height):
    assert hginterop.fit(contests(differences, [[1, 0]] * 2), Curved, **options).log_likelihood == approx(
        height, abs=2e-3
    )


def test_a_candidate_that_no_start_lets_win_is_named():
    class Strict(Bare):
        """Three violations of a constraint are fatal, which it does not declare."""

        def log_probabilities(self, batch, weights):
            fatal = np.where(batch.violations.max(axis=1) >= 3, -np.inf, maxent_logs(batch, weights))
            return fatal - np.logaddexp.reduceat(fatal, batch.offsets[:-1])[batch.tableau_of]

    class StrictSloped(Strict):
        """Its gradient is undefined for the candidates that can't win."""

        def gradient(self, batch, weights):
            chances = np.exp(self.log_probabilities(batch, weights))[:, None]
            slopes = batch.totals(chances * batch.violations)[batch.tableau_of] - batch.violations
            return np.where(chances > 0, slopes, np.nan)

    marks = [[[0], [1], [3]], [[0], [3]]]
    with pytest.raises(hginterop.NoFitError, match=r"that was tried.*an attested candidate \(input2 → b\)"):
        hginterop.fit(tableaux(marks, [[30, 10, 0], [5, 1]]), Strict)
    for model in (Strict, StrictSloped):
        fit = hginterop.fit(tableaux(marks, [[30, 10, 0], [5, 0]]), model)
        assert (fit.weights[0], fit.standard_errors[0]) == approx((LN3, math.sqrt(1 / 30 + 1 / 10)), abs=1e-3)


@pytest.mark.parametrize(("fatal", "rows"), [([], [0, 1]), ([[0], [3]], [3])])
def test_candidates_that_can_never_win_together_are_blamed_only_if_no_one_alone_is(fatal, rows):
    class Picky(hginterop.TableauBackend):
        """A rival with just one violation always wins at a weight above 1.5, and any other rival never does."""

        name = "picky"

        def tableau(self, violations, weights):
            wanted = int(weights[0] > 1.5 and 1 in violations)
            return np.where(violations[:, 0] == wanted, 0.0, -np.inf)

    marks = [[[0], [1]], *([fatal] if fatal else [])]
    with pytest.raises(hginterop.NoFitError) as caught:
        hginterop.fit(tableaux(marks, [[3, 1]] * len(marks)), Picky)
    assert caught.value.rows.tolist() == rows
