"""How a search goes about it: its starts, its thresholds, and that no choice of units changes its course."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, logit
from scipy.stats import cauchy

import hginterop
from hginterop.analysis.fit import search
from hginterop.analysis.fit.bounds import Prior
from hginterop.analysis.fit.optimum import starting_points
from tests.statistics import peers
from tests.statistics.backends import Bare, Curved, Linear, Logged, Ranked, maxent_logs, recording
from tests.statistics.samples import contests, tableaux
from tests.statistics.surfaces import INF, domain

DRAWS = np.array([[0.5, -1, 2, 1], [-2, -0.25, -1, 1], [9, 9, 9, 9]])


class Noisy(Ranked):
    uses_noise = True


@pytest.mark.parametrize(
    ("backend", "plain", "scatter"),
    [
        (Linear(), [0, 0, 4, 2], [[0.75, -0.3, 6, 3], [3, -0.075, -3, 3]]),
        (Bare(), [0.5, 0.1, 4, 2], [[0.75, -0.3, 6, 3], [3, -0.075, -3, 3]]),
        (Logged(), [0, 0, 4, 2], DRAWS[:2]),
        (Noisy(noise=2), [0, 0, 4, 2], 2 * DRAWS[:2]),
    ],
)
def test_starts_are_scattered_by_three_units_of_harmony_from_a_plain_one(backend, plain, scatter):
    prior = Prior(np.array([0, 0, 4.0, 0]), np.array([INF, INF, 1, INF]))
    box = domain(np.array([0, -0.5, -INF, 2]), np.array([INF, INF, 8, INF]), 4, prior)
    found = starting_points(backend, box, np.array([2, 10, 1, 1.0]), 3, DRAWS)
    assert np.array(found) == approx(np.clip([plain, *np.add(plain, scatter)], box.lower, box.upper))


SHAPES = {
    "plain": ([[[0, 0], [1, 0]], [[0, 0], [1, 2]], [[0, 0], [0, 1]]], [[24, 8], [30, 2], [20, 12]], None),
    "loose": ([[[0, 0, 0, 0], [1, -2, 0, 0]], [[0, 0, 0, 0], [0, 0, 1, 0]]], [[24, 8], [32, 0]], None),
    "pinned": ([[[0, 0, 0], [1, 1, 0]], [[0, 0, 0], [0, 0, 2]]], [[8, 24], [16, 16]], None),
    "hidden": ([[[2, 0], [0, 2], [1, 1]], [[0, 0], [1, 0]]], [[30, 0, 2], [17, 15]], "xxyxy"),
}


@pytest.mark.parametrize("options", [{}, {"negative_weights": True}])
@pytest.mark.parametrize("shape", SHAPES)
def test_neither_the_noise_nor_the_size_of_fractions_changes_the_course(shape, options):
    """Powers of 4 rescale every double exactly."""
    marks, counts, forms = SHAPES[shape]
    courses = []
    for noise, total in ((1, 1), (64, 1), (1 / 64, 1), (1, 4.0**-6)):
        model = recording(uses_noise=True)
        fit = hginterop.fit(
            tableaux(marks, [np.divide(own, 32 / total) for own in counts], forms), model, noise=noise, **options
        )
        courses.append((np.array(model.asked), fit.remarks, fit.equally_good / noise))
    for asked, remarks, ranges in courses[1:]:
        assert (asked, remarks) == (approx(courses[0][0], abs=1e-6), courses[0][1])
        assert ranges == approx(courses[0][2], nan_ok=True)


@pytest.mark.parametrize(
    ("declared", "starts", "scattered"),
    [
        ({}, 8, 7),
        ({}, 3, 2),
        ({"concave": True}, 8, 0),
        ({"linear": True}, 4, 3),
        ({"linear": True, "concave": True}, 8, 0),
    ],
)
def test_only_a_model_that_may_have_several_peaks_gets_several_starts(declared, starts, scattered):
    model = recording(**declared)
    hginterop.fit(contests([[1], [1], [2]], [[30, 10], [20, 10], [30, 10]]), model, starts=starts, seed=3)
    draws = 3 * np.abs(np.random.default_rng(3).standard_normal(8)) / 2 + (0 if "linear" in declared else 0.5)
    assert np.isclose(np.ravel(model.asked), draws[:, None], rtol=1e-12).any(axis=1).sum() == scattered


def test_no_more_starts_follow_one_that_matches_the_data():
    model = recording()
    hginterop.fit(contests([[1]], [[expit(1), expit(-1)]]), model)
    assert np.ravel(model.asked) == approx(1, abs=0.01)


def shaped(function):
    """A model of one contest, in which the first candidate's logit is any function of the weights."""

    class Shaped(Bare):
        def log_probabilities(self, batch, weights):
            return maxent_logs(batch, np.eye(len(weights))[0] * function(*weights))

    return Shaped


CONTEST = contests([[1]], [[30, 10]])
HEIGHT = peers.maxent_height([[[0], [1]]], [[30, 10]])


@pytest.mark.parametrize(("lower", "status"), [(0.003, "undetermined"), (0.006, "determined")])
def test_peaks_within_five_thousandths_are_equally_good_and_the_smaller_is_given(lower, status):
    """The logit has peaks at 1 and 5. The log-likelihood's slope in it is 10 there."""
    model = shaped(lambda w: max(-lower / 10 - (w - 1) ** 2, -((w - 5) ** 2)))
    fit = hginterop.fit(CONTEST, model)
    assert (fit.weights[0], fit.statuses) == (approx(1 if status == "undetermined" else 5, abs=1e-3), (status,))


def test_the_best_of_many_peaks_is_found():
    fit = hginterop.fit(CONTEST, shaped(lambda w: math.cos(3 * w) - 1 - 0.002 * (w - 4 * math.pi / 3) ** 2), starts=30)
    assert fit.weights == approx([4 * math.pi / 3], abs=1e-3)


@pytest.mark.parametrize(
    ("low", "high", "status", "ends"),
    [
        (3, 3.8, "determined", [3, 3]),
        (3, 4.5, "undetermined", [math.nan, math.nan]),
        (3, 17, "undetermined", [math.nan, math.nan]),
        (3, 19, "undetermined", [math.nan, INF]),
        (0.05, 4, "undetermined", [0, math.nan]),
        (0.3, 4, "undetermined", [math.nan, math.nan]),
        (20, 48, "undetermined", [math.nan, math.nan]),
        (20, 52, "undetermined", [math.nan, INF]),
    ],
)
def test_a_plateau_is_tried_one_unit_away_and_then_far_away(low, high, status, ends):
    """Far is 15 units, or one and a half times the weight."""

    class Plateau(Bare):
        def log_probabilities(self, batch, weights):
            outside = max(low - weights[0], weights[0] - high, 0)
            return maxent_logs(batch, np.array([0.5 - outside]))

    fit = hginterop.fit(CONTEST, Plateau, starts=1)
    assert fit.log_likelihood == approx(HEIGHT([0.5]), abs=1e-4)
    assert (fit.statuses, fit.equally_good[0]) == ((status,), approx(ends, abs=0.01, nan_ok=True))


@pytest.mark.parametrize(("size", "flagged"), [(0.06, False), (0.09, True)])
def test_a_prediction_is_flagged_if_it_moves_by_two_percent(size, flagged):
    """A goes from 1.1 to 0 or 2.2, which moves the last logit by 1.1 · size, and its rate by a quarter of that."""
    fit = hginterop.fit(contests([[1, 1], [size, 0]], [[90, 10], [0, 0]]), Curved, max_weight=math.log(9))
    assert fit.undetermined.tolist() == [False, False, flagged, flagged]


@pytest.mark.parametrize(("count", "status"), [(1, "set by prior"), (3, "determined")])
def test_a_weight_is_set_by_its_prior_where_the_datas_curvature_is_under_a_fiftieth(count, status):
    """That curvature is n · p · (1 - p)."""
    fit = hginterop.fit(contests([[1]], [[count, 0]]), Curved, prior_mean=logit(0.99), prior_sd=0.1)
    assert fit.statuses == (status,)


@pytest.mark.parametrize(("noise", "weights"), [(1, [40, 0]), (2, [80, 0]), (0.1, [20, 0])])
def test_a_perfect_match_starts_from_a_lead_of_eight_deviations_and_widens_it(noise, weights):
    """The noise in the difference is 5 times the weights' own, and counts as at least a half."""
    data = contests([[3, -4]], [[1, 0]])
    assert hginterop.fit(data, "censored-nhg", noise=noise).weights * 3 == approx(weights)
    assert hginterop.fit(contests([[1]], [[1, 0]]), Curved).weights == approx([16])
    assert hginterop.fit(contests([[0.5]], [[1, 0]]), Curved).weights == approx([64])


def test_a_perfect_ranking_has_strata_eight_deviations_apart():
    differences = [[1, -3, 0, -1], [0, 1, -3, 0], [0, 0, 1, 0]]
    fit = hginterop.fit(contests(differences, [[1, 0]] * 3), Logged)
    assert fit.weights == approx((8 * math.sqrt(2) + math.log(6)) * np.array([3, 2, 1, 0]))
    pytest.importorskip("hginterop_stochastic_ot")
    fit = hginterop.fit(contests(differences, [[1, 0]] * 3), "stochastic-ot", noise=2)
    assert fit.weights == approx(100 + 16 * math.sqrt(2) * np.array([1.5, 0.5, -0.5, -1.5]))


def test_a_language_that_needs_constraints_to_gang_up_has_no_perfect_ranking():
    fit = hginterop.fit(contests([[1, -1], [-1, 2]], [[1, 0]] * 2), Logged, starts=1)
    assert fit.log_likelihood == approx(0, abs=0.005)
    assert 0 < fit.weights[0] - fit.weights[1] < math.log(2)


def test_a_fit_that_cannot_settle_is_an_error():
    class Restless(Curved):
        """Its fast route always promises more, farther on."""

        def likelihood(self, batch, rows, near):
            return lambda weights: hginterop.Slope(np.full(len(rows), -1.0), np.ones((len(rows), 1)))

    for model in (Restless, type("Restless", (Restless,), {"linear": True})):
        with pytest.raises(hginterop.ConvergenceError, match=r"did not converge.*prior_sd=10.*max_weight=50"):
            hginterop.fit(CONTEST, model, starts=1)


def test_a_peak_that_a_rough_climb_underrates_is_still_found():
    """The start at 1 is on a peak. The higher one is so broad that a rough climb takes any point on it for its top."""
    model = shaped(lambda w: max(-0.002 - (w - 1) ** 2, -2e-3 * (w - 6) ** 2 if w > 2 else -9))
    fit = hginterop.fit(CONTEST, model, starts=2, seed=6)
    assert fit.log_likelihood == approx(HEIGHT([0]), abs=0.005)


def test_a_narrow_peak_is_not_lost_to_the_faint_penalty():
    """At a weight of 3,000, that penalty pulls with a force of 3, and the peak's sides hold out only against 1."""

    class Far(Bare):
        bounds = (2990, 3010)

        def log_probabilities(self, batch, weights):
            return maxent_logs(batch, 0.01 * np.exp(-((weights - 2992) ** 2)))

    fit = hginterop.fit(CONTEST, Far)
    assert (fit.weights[0], fit.log_likelihood) == approx((2992, HEIGHT([0.01])), abs=1e-3, rel=0)


def declaring(directions, base=Curved):
    return type("Declaring", (base,), {"flat_directions": lambda self, batch: directions})


@pytest.mark.parametrize("size", [1, 64])
def test_along_declared_directions_the_weights_are_exactly_the_shortest(size):
    data = contests([[size, 2 * size, 0, 0], [0, 0, 0, size]], [[30, 10], [20, 10]])
    fit = hginterop.fit(data, declaring([[0, 0, -1, 0], [2, -1, 0, 0]]), negative_weights=True)
    assert fit.weights * size == approx([math.log(3) / 5, 2 * math.log(3) / 5, 0, math.log(2)], abs=1e-4)
    assert fit.statuses == ("trades off", "trades off", "no effect", "determined")
    assert fit.equally_good[:3].tolist() == [[-INF, INF]] * 3


@pytest.mark.parametrize("directions", [[[1, -1]], []])
def test_a_direction_that_is_wrongly_declared_flat_does_not_move_the_weights(directions):
    fit = hginterop.fit(contests(np.eye(2), [[300, 10], [200, 100]]), declaring(directions))
    assert fit.weights == approx([math.log(30), math.log(2)], abs=1e-4)
    assert (fit.statuses, fit.parameters) == (("determined",) * 2, 2 - len(directions))


@pytest.mark.parametrize(("wins", "status"), [(15, "trades off"), (10, "at bound")])
def test_a_declared_direction_is_nudged_along_where_the_bounds_leave_little_room(wins, status):
    fit = hginterop.fit(contests([[1, 1]], [[wins, 10]]), declaring([[1, -1]]))
    assert (fit.weights, fit.statuses) == (approx([math.log(wins / 10) / 2] * 2, abs=1e-4), (status,) * 2)


class Shifted(Bare):
    """For tableaux in which every candidate has as many violations in all."""

    values = "rankings"


def test_centring_does_not_hide_or_invent_other_flat_directions():
    model = declaring([[1, 1, 1, 1, 1], [0, 0, 0, 1, 0]], Bare)
    data = contests(np.eye(5)[:3] - np.eye(5)[4], [[30, 10], [20, 10], [10, 40]])
    fit = hginterop.fit(data, model, negative_weights=True, starts=2)
    values = np.log([3, 2, 0.25, 1])
    assert fit.weights == approx(np.insert(values - values.mean(), 3, 0), abs=1e-3)
    assert fit.statuses == ("determined",) * 3 + ("undetermined", "determined")
    centring = np.eye(4) - 1 / 4
    variances = np.diag(centring * [1 / 30 + 1 / 10, 1 / 20 + 1 / 10, 1 / 10 + 1 / 40, 0] @ centring)
    assert np.delete(fit.standard_errors, 3) == approx(np.sqrt(variances), rel=2e-3)


def test_the_reference_is_the_best_placed_value_and_an_idle_one_rests_beside_it():
    model = declaring([[1, 1, 1, 1, 1], [0, 0, 0, 1, 0]], Shifted)
    fit = hginterop.fit(contests(np.eye(5)[:3] - np.eye(5)[4], [[30, 10], [20, 10], [10, 40]]), model, starts=2)
    assert fit.weights == approx(100 + np.log([3, 2, 0.25, 1, 1]), abs=1e-3)
    assert fit.statuses == ("determined",) * 3 + ("undetermined", "fixed")
    assert fit.standard_errors[:3] == approx(np.sqrt([1 / 30 + 1 / 10, 1 / 20 + 1 / 10, 1 / 10 + 1 / 40]), rel=2e-3)


@pytest.mark.parametrize(("options", "level"), [({"fix": {"C": 5}}, 5), ({"bounds": {"C": (500, INF)}}, 525)])
def test_an_anchor_or_a_bound_sets_the_level(options, level):
    fit = hginterop.fit(
        contests([[1, 0, -1], [0, 1, -1]], [[30, 10], [20, 10]]), declaring([[1, 1, 1]], Shifted), starts=2, **options
    )
    assert fit.weights == approx(level + np.log([3, 2, 1]), abs=1e-3)
    assert fit.statuses[:2] == ("determined",) * 2


@pytest.mark.parametrize("declared", [{"concave": True}, {"linear": True}])
def test_a_constraints_test_starts_from_the_fitted_weights(declared):
    model = recording(**declared)
    result = hginterop.compare(contests(np.eye(2), [[30, 10], [20, 10]]), model)
    model.asked.clear()
    result.tests_frame()
    assert model.asked[0] == approx([0, math.log(2)], abs=1e-4)
    count = len(model.asked)
    result.tests_frame()
    assert len(model.asked) == count


@pytest.mark.parametrize("centred", [False, True])
def test_a_declared_direction_counts_even_if_a_rough_curvature_hides_it(centred):
    class Blurred(Curved):
        values = "rankings" if centred else "weights"

        def likelihood(self, batch, rows, near):
            plain = super().likelihood(batch, rows, near)

            def slope(weights):
                found = plain(weights)
                return replace(found, hessian=lambda shares: found.hessian(shares) - np.eye(4))

            return slope

    directions = [[1, 1, 1, 1], [2, -1, 0, 0]] if centred else [[2, -1, 0, 0]]
    data = contests([[1, 2, -3, 0], [0, 0, 1, -1 if centred else 0], [0, 0, -1 if centred else 0, 1]], [[30, 10]] * 3)
    fit = hginterop.fit(data, declaring(directions, Blurred), negative_weights=True, starts=1)
    assert fit.statuses[:2] == ("trades off", "trades off")
    assert centred or fit.statuses[2:] == ("determined", "determined")


@pytest.mark.parametrize("model", [Curved, Bare])
def test_weights_that_may_be_as_large_as_one_likes_are_not_said_to_grow(model):
    fit = hginterop.fit(contests([[1, -1, 0]], [[30, 10]]), model)
    assert fit.remarks[:2] == ("trades off with B", "trades off with A")
    assert "grow" not in fit.remarks[2]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_weight_that_drifts_towards_a_far_bound_is_not_said_to_grow_without_one(sign):
    fit = hginterop.fit(contests([[sign]], [[10, 0]]), Curved, min_weight=-60, max_weight=60)
    assert (fit.statuses, fit.remarks) == (("undetermined",), ("not determined",))
    assert fit.equally_good[0, ::sign] * sign == approx([math.nan, 60], nan_ok=True)


def test_the_small_weights_of_a_steep_constraint_are_not_mistaken_for_zero():
    fit = hginterop.fit(contests([[1e9, 2e9]], [[30, 10]]))
    assert fit.weights * 1e9 == approx(math.log(3) * np.array([0.2, 0.4]))


@pytest.mark.parametrize("model", [Bare, Curved, Logged, "nhg", "censored-nhg"])
def test_no_model_learns_anything_from_tableaux_of_one_candidate(model):
    fit = hginterop.fit(tableaux([[[1, 0]], [[0, 2]], np.eye(2)], [[5], [3], [0, 0]]), model)
    assert (fit.log_likelihood, fit.parameters, fit.deviance) == (0, 0, 0)
    assert fit.undetermined.tolist() == [False, False, True, True]
    assert fit.intervals[:, 1].tolist() == [INF, INF]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_weight_that_only_anothers_bounds_hem_in_is_nudged(sign):
    """B can move by a half, and so then can A."""
    fit = hginterop.fit(contests([[1, sign]], [[30, 10]]), declaring([[1, -sign]]), bounds={"B": (0, 0.5)})
    assert fit.remarks == ("trades off with B", "trades off with A")


@pytest.mark.parametrize("starts", [2, 8])
def test_a_linear_model_with_heavy_tails_has_a_second_peak_in_its_interval(starts):
    class Cauchit(Bare):
        linear = differences_only = True

        def log_probabilities(self, batch, weights):
            leads = np.diff((batch.violations @ weights).reshape(-1, 2))
            return cauchy.logcdf(leads * [1, -1]).ravel()

    # The leads are A and A - B. The two tableaux pull A equally towards 0 and towards B.
    data = contests([[1, 0], [1, -1]], [[9, 9], [9, 9]])
    fit = hginterop.fit(data, Cauchit, fix={"B": 7}, starts=starts, seed=3)
    grid = np.linspace(0, 7, 1401)
    heights = 9 * cauchy.logcdf([grid, -grid, grid - 7, 7 - grid]).sum(axis=0)
    assert fit.log_likelihood == approx(heights.max(), abs=1e-3)
    assert heights.max() - heights[700] > 3
    assert fit.intervals[0, 0] < 1 and fit.intervals[0, 1] > 6


def test_a_weight_close_to_its_own_bound_is_nudged_too():
    """A + B is ln 3, and B's bounds leave A only the half from 0.6 to 1.1."""
    fit = hginterop.fit(contests([[1, 1]], [[30, 10]]), declaring([[1, -1]]), bounds={"A": (0.3, 1.4), "B": (0, 0.5)})
    assert fit.remarks == ("trades off with B", "trades off with A")


@pytest.mark.parametrize(("behind", "count"), [([0, 0.5, 1, 1.5], 3), ([0, 2.9, 3.1, 5], 2), ([0, 3.1, 4, 5], 1)])
def test_the_three_best_rough_climbs_are_finished_if_they_are_within_three(behind, count, monkeypatch):
    finished, values, plain = [], iter(behind[::-1]), search.maximise

    def scripted(*arguments, **options):
        peak = plain(*arguments, **options)
        if options["gain"] == search.ROUGH_GAIN:
            return replace(peak, value=peak.value - next(values))
        finished.append(options["gain"])
        return peak

    monkeypatch.setattr(search, "maximise", scripted)
    hginterop.fit(contests([[1], [2]], [[30, 10], [30, 10]]), Curved, starts=4)
    assert finished.count(search.STALLED_GAIN) == count
