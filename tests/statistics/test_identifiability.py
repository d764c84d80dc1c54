"""What the data don't determine: weights that trade off or grow without bound, and predictions that rest on them."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import linprog
from scipy.special import expit, logit
from scipy.stats import norm

import hginterop
from hginterop.analysis.fit import separation
from hginterop.analysis.fit.cones import strictly_inside
from tests.statistics import peers
from tests.statistics.backends import Bare, Curved, Linear, maxent_logs
from tests.statistics.samples import MODELS, contests, printed_rows, saved, tableaux
from tests.support import run

INF, LN3 = math.inf, math.log(3)
EXACT_AND_BY_TRIAL = pytest.mark.parametrize("model", ["maxent", Linear, Curved])


@pytest.mark.parametrize(("model", "size"), [("maxent", 1), ("maxent", 20), (Linear, 1), (Curved, 1), (Curved, 0.05)])
def test_of_equally_good_weights_the_shortest_are_given(model, size):
    """The shortest w with d·w = ln 3 is d · ln 3 / ‖d‖²."""
    differences = size * np.array([[1, 2, 0, 0, 0, 0], [0, 0, 1, 0, 0, 0], [0, 0, 0, 0, 1, 1]])
    fit = hginterop.fit(contests(differences, [[30, 10]] * 3), model)
    assert fit.weights * size == approx(LN3 * np.array([0.2, 0.4, 1, 0, 0.5, 0.5]), abs=0.01)
    assert fit.statuses == ("trades off", "trades off", "determined", "no effect", "trades off", "trades off")
    assert [fit.remarks[k] for k in (0, 1, 2, 5)] == ["trades off with B", "trades off with A", "", "trades off with E"]
    assert fit.standard_errors[2] * size == approx(math.sqrt(1 / 30 + 1 / 10), rel=1e-3)


@pytest.mark.parametrize(
    ("differences", "options", "weights", "ranges"),
    [
        ([1, 2], {}, [LN3 / 5, 2 * LN3 / 5], [[0, LN3], [0, LN3 / 2]]),
        ([1, -2], {}, [LN3, 0], [[LN3, INF], [0, INF]]),
        ([1, -2], {"max_weight": 5}, [LN3, 0], [[LN3, 5], [0, (5 - LN3) / 2]]),
        ([1, 1], {"negative_weights": True}, [LN3 / 2] * 2, [[-INF, INF]] * 2),
        ([1, 1], {"min_weight": -1}, [LN3 / 2] * 2, [[-1, LN3 + 1]] * 2),
        ([1, 1], {"bounds": {"A": (0.8, 1)}}, [0.8, LN3 - 0.8], [[0.8, 1], [LN3 - 1, LN3 - 0.8]]),
        ([1, 1], {"bounds": {"A": (-INF, 0.1)}}, [0.1, LN3 - 0.1], [[-INF, 0.1], [LN3 - 0.1, INF]]),
        ([1, 0], {"bounds": {"B": (2, 3)}}, [LN3, 2], [[LN3, LN3], [2, 3]]),
    ],
)
def test_the_range_of_equally_good_values(differences, options, weights, ranges):
    frame = hginterop.fit(contests([differences], [[30, 10]]), **options).weights_frame()
    assert frame.weight.tolist() == approx(weights, abs=1e-6)
    assert frame[["least_best", "greatest_best"]].to_numpy() == approx(np.array(ranges), abs=1e-6)


@EXACT_AND_BY_TRIAL
@pytest.mark.parametrize(
    ("options", "weight"), [({}, 0), ({"min_weight": 2}, 2), ({"min_weight": -9, "max_weight": -2}, -2)]
)
def test_bounds_can_settle_weights_that_would_trade_off(model, options, weight):
    fit = hginterop.fit(contests([[1, 1]], [[10, 30]]), model, **options)
    assert (fit.weights.tolist(), fit.statuses) == ([weight] * 2, ("at bound",) * 2)


@pytest.mark.parametrize("model", ["maxent", Curved])
@pytest.mark.parametrize("size", [1, -1, 10, -0.1])
def test_a_weight_that_rules_out_an_unattested_candidate(model, size):
    fit = hginterop.fit(contests([[size, 0], [0, 1]], [[10, 0], [30, 10]]), model, negative_weights=True)
    assert fit.statuses == ("unbounded", "determined")
    assert fit.remarks[0] == ("grows without bound" if size > 0 else "falls without bound")
    assert fit.weights_frame().least_best.tolist() == approx([size * INF, LN3], abs=1e-3)
    assert fit.log_likelihood == approx(peers.saturated([30, 10]), abs=0.005)
    assert sorted(fit.intervals[0] * size) == approx([logit(math.exp(-1.9207 / 10)), INF], abs=0.01)


@pytest.mark.parametrize(
    ("model", "count", "options", "weight"),
    [
        ("maxent", 10, {}, 15),  # exp(-15) is 3e-7
        ("maxent", 1, {}, 15),
        ("normal-maxent", 10, {}, 10),  # Φ(-5/√2) is 2e-4
        ("nhg", 10, {}, 5),  # Φ(-5) is 3e-7
        ("nhg", 10, {"noise": 2}, 10),
        ("maxent", 300, {}, 15),
        ("maxent", 400, {}, 20),  # The log-likelihood must be within 1e-4 of its limit too.
        ("maxent", 10**7, {}, 30),
    ],
)
def test_such_a_weight_is_given_at_the_first_margin_that_suffices(model, count, options, weight):
    assert hginterop.fit(contests([[1]], [[count, 0]]), model, **options).weights == approx([weight])


def test_the_margin_allows_for_the_number_of_rivals():
    assert hginterop.fit(tableaux([[[0], [1], [1]]], [[10, 0, 0]])).weights == approx([20])


@EXACT_AND_BY_TRIAL
def test_weights_of_which_either_could_grow(model):
    fit = hginterop.fit(contests([[1, 1, 0], [0, 0, 1]], [[10, 0], [30, 10]]), model)
    assert [remark.endswith("can grow without bound") for remark in fit.remarks] == [True, True, False]
    assert "unbounded" not in fit.statuses
    assert fit.intervals[:2].tolist() == [[0, INF]] * 2


@EXACT_AND_BY_TRIAL
def test_a_bound_or_a_prior_stops_the_growth(model):
    data = contests([[1, 0], [0, 1]], [[10, 0], [30, 10]])
    bounded = hginterop.fit(data, model, max_weight=3)
    assert (bounded.weights[0], bounded.statuses) == (3, ("at bound", "determined"))
    shrunk = hginterop.fit(data, model, prior_sd=2)
    assert 10 * expit(-shrunk.weights[0]) == approx(shrunk.weights[0] / 4, abs=1e-4)


@EXACT_AND_BY_TRIAL
def test_a_prior_settles_weights_and_is_said_to(model):
    data = contests([[1, 1, 0, 0], [0, 0, 1, 0]], [[30, 10], [30, 10]])
    fit = hginterop.fit(data, model, prior_sd=2, prior_mean=[0.2, 0.5, 0, 4])
    assert fit.statuses == ("set by prior", "set by prior", "determined", "set by prior")
    assert (fit.weights[1] - fit.weights[0], fit.weights[3]) == approx((0.3, 4), abs=1e-4)
    partly = hginterop.fit(data, model, prior={"C": (0, 2)})
    assert partly.statuses == ("trades off", "trades off", "determined", "no effect")


@EXACT_AND_BY_TRIAL
def test_only_the_predictions_that_rest_on_a_loose_weight_are_flagged(model):
    seen = [[1, 1, 0, 0], [0, 0, 1, 0]]
    unseen = [[2, 2, -1, 0], [1, 0, 0, 0], [0, 0, 1, 1], [0, 0, 3, 0]]
    fit = hginterop.fit(contests(seen + unseen, [[30, 10]] * 2 + [[0, 0]] * 4), model)
    assert fit.undetermined.tolist() == np.repeat([False, False, False, True, True, False], 2).tolist()
    (note,) = fit.notes
    assert "disagree on 2 of the unattested tableaux (input4, input5)" in note


@pytest.mark.parametrize(
    ("rivals", "flags"),
    [
        ([[1, 0, 0]], [0, 0]),  # It is ruled out however A and B grow.
        ([[1, -1, 0]], [1, 1]),  # Either may grow faster.
        ([[1, -1, 0], [2, 1, 0]], [1, 1, 0]),
        ([[0, 0, 1], [0, 1, 0]], [0, 0, 0]),
        ([[0.1, 0, 0]], [1, 1]),  # It is ruled out in the limit, but not at the weights given.
        ([[1, -1, 0], [-1, 1, 0], [0.9, 0.9, 0]], [1, 1, 1, 0]),
        ([[-2, 1, 0], [1, -2, 0]], [0, 1, 1]),  # One rival or the other always gains on the first.
    ],
)
def test_predictions_where_weights_grow_without_bound(rivals, flags):
    marks = [[[0, 0, 0], axis] for axis in np.eye(3)] + [np.add([[0, 0, 0], *rivals], 2)] * 2
    fit = hginterop.fit(tableaux(marks, [[10, 0], [10, 0], [30, 10]] + [[0] * len(flags)] * 2))
    assert fit.undetermined.tolist() == [0] * 6 + flags * 2


def directions(marks, counts):
    """Rows a, with a·r ≤ 0 along any direction r in which no attested candidate falls behind a rival."""
    rows = [
        own[i] - other for own, seen in zip(marks, counts, strict=True) for i in np.flatnonzero(seen) for other in own
    ]
    return np.array(rows, dtype=float)


@pytest.mark.parametrize("seed", range(30))
def test_random_sparse_data_against_linear_programming(seed):
    rng = np.random.default_rng(seed)
    width, lowest = 5, None if seed % 3 == 0 else 0
    marks = [rng.poisson(0.6, (rng.integers(2, 5), width)) * [1, 1, 1, 3, 1] for _ in range(6)]
    chances = [np.exp(-own @ [3, 1.5, 0.5, 0.3, 0.2]) for own in marks]
    counts = [rng.multinomial(4 * (t < 3), own / own.sum()) for t, own in enumerate(chances)]
    fit = hginterop.fit(tableaux(marks, counts), negative_weights=lowest is None, intervals="none")

    gains, box = directions(marks, counts), [(lowest, None)] * width
    vanish = np.array([linprog(row, gains, 0 * gains[:, 0], bounds=box).status == 3 for row in gains])
    level, separated = gains[~vanish], gains[vanish]
    assert (
        fit.log_likelihood
        >= peers.peak(peers.maxent_height(marks, counts), [(-40 if lowest is None else 0, 40)] * width)[1] - 2e-4
    )

    def extreme(objective, sign):
        """Over the weights that keep the harmony differences of the candidates that don't vanish."""
        found = linprog(sign * objective, A_eq=level, b_eq=level @ fit.weights, bounds=box, options={"presolve": False})
        return sign * found.fun if found.success else -sign * INF

    def separable(*walls):
        rows = np.vstack([gains, *walls])
        limits = np.concatenate([-1.0 * vanish, np.zeros(len(rows) - len(gains))])
        return linprog(np.zeros(width), rows, limits, bounds=box).success

    for axis, (_, row) in zip(np.eye(width), fit.weights_frame().iterrows(), strict=True):
        must = [sign * INF for sign in (-1, 1) if len(separated) and not separable(sign * axis)]
        ends = must * 2 or [extreme(axis, 1), extreme(axis, -1)]
        assert [row.least_best, row.greatest_best] == approx(ends, abs=1e-4)
        assert (row.status == "unbounded") == bool(must)
        assert (row.status in ("determined", "at bound")) == (not must and ends[1] - ends[0] < 1e-4)

    for own, rows in zip(
        marks[3:], np.split(np.arange(len(fit.undetermined)), fit.data.offsets[1:-1])[3:], strict=True
    ):
        alive = np.array([separable(candidate - own) for candidate in own])
        moving = any(extreme(lead, -1) - extreme(lead, 1) > 1e-4 for lead in own[alive] - own[alive][0])
        lingering = ~alive & (fit.probabilities[rows] > 1e-4)
        assert fit.undetermined[rows].tolist() == ((alive | lingering) & (moving | lingering.any())).tolist()


def test_the_printed_table_marks_what_is_not_an_estimate(tmp_path):
    differences = [[1, 2, 0, 0, 0], [0, 0, 1, 0, 0], [0, 0, 0, 1, 0]]
    text = run("fit", saved(contests(differences, [[30, 10], [10, 0], [10, 30]]), tmp_path), "--model", "maxent").out
    a, b, c, d, e = (printed_rows(text, name)[-1] for name in "ABCDE")
    assert (a[0], a[-1]) == ("(0.2)", "trades off with B; as good from 0.00 to 1.10")
    assert (b[0], b[-1]) == ("(0.4)", "trades off with A; as good from 0.00 to 0.55")
    assert (c[0], c[-1]) == ("∞", "grows without bound")
    assert (d[0], d[-1]) == ("0.000", "at its bound")
    assert e[-1].startswith("no effect")


def test_a_script_is_told_which_weights_are_loose(caplog):
    hginterop.fit(contests([[1, 1, 0], [0, 0, 1]], [[30, 10]] * 2))
    assert "do not determine A, B:" in caplog.text
    caplog.clear()
    hginterop.fit(contests([[1]], [[30, 10]]))
    assert not caplog.text


@pytest.mark.parametrize(
    ("counts", "rows", "said"),
    [
        ([[5, 3, 2], [1, 0, 1]], [1], r"an attested candidate \(input1 → b\)"),
        ([[5, 3, 2], [1, 1, 0]], [1, 4], r"2 attested candidates \(input1 → b, input2 → b\)"),
    ],
)
def test_nhg_has_no_fit_where_an_attested_candidate_is_an_average_of_others(counts, rows, said):
    with pytest.raises(hginterop.NoFitError, match=f"NHG has no fit: whatever the weights.*{said}") as caught:
        hginterop.fit(tableaux([[[2, 0], [1, 1], [0, 2]]] * 2, counts), "nhg")
    assert caught.value.rows.tolist() == rows


def test_such_a_candidate_costs_nothing_if_it_is_unattested():
    fit = hginterop.fit(tableaux([[[2, 0], [1, 1], [0, 2]]], [[30, 0, 10]]), "nhg")
    assert fit.weights == approx([0, math.sqrt(2) * norm.ppf(0.75)], abs=0.01)


@pytest.mark.parametrize("model", MODELS)
def test_a_categorical_language_is_matched_by_weights_that_all_grow(model):
    fit = hginterop.fit(contests([[1, -1, 0], [0, 1, -2]], [[1, 0], [1, 0]]), model)
    assert fit.statuses[:2] == ("unbounded", "unbounded")
    assert fit.weights / fit.weights[1] == approx([2, 1, 0])
    assert fit.probabilities[::2] == approx(1, abs=4e-7)


def test_one_proof_that_a_candidate_is_hopeless_serves_wherever_it_recurs(monkeypatch):
    fit, solved = hginterop.fit(contests(np.eye(2), [[10, 0]] * 2)), []
    monkeypatch.setattr(separation, "strictly_inside", lambda *rows: solved.append(1) or strictly_inside(*rows))
    wugs = tableaux([[[0, 0], [1, 1], [2 + k, 2 + k]] for k in range(20)])
    assert not fit.predict(wugs).undetermined.any()
    assert not fit.predict(wugs).undetermined.any()
    assert len(solved) == 1


@pytest.mark.parametrize(("slowness", "weight"), [(2.3, 35), (2.6, 40), (3, 60), (5, 90)])
def test_past_forty_the_margin_grows_by_half_each_time(slowness, weight):
    """The rival's probability is under 4e-7 from a logit of 14.7."""

    class Slow(Bare):
        linear = concave = True

        def log_probabilities(self, batch, weights):
            return maxent_logs(batch, weights / slowness)

    assert hginterop.fit(contests([[1]], [[10, 0]]), Slow).weights == approx([weight])


def test_a_limit_that_no_margin_comes_near_is_an_error():
    class Lapsing(Bare):
        """One choice in a hundred is made at random."""

        linear = concave = True

        def log_probabilities(self, batch, weights):
            return np.log(0.99 * np.exp(maxent_logs(batch, weights)) + 0.005)

    with pytest.raises(hginterop.ConvergenceError, match=r"no finite ones come near.*prior_sd=10.*max_weight=50"):
        hginterop.fit(contests([[1]], [[10, 0]]), Lapsing)
