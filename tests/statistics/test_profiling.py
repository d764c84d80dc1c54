"""The search for an interval's end, on profiles of known shape, and how many evaluations it takes."""

import math

import numpy as np
import pytest
from pytest import approx

import hginterop
from hginterop.analysis.fit.intervals import _Profile
from tests.statistics.backends import recording
from tests.statistics.samples import VOWELS, contests
from tests.statistics.surfaces import INF, Hill, bowl, domain

EITHER_WAY = pytest.mark.parametrize(("sign", "scale", "origin"), [(1, 1.0, 0), (-1, 300.0, 7), (1, 0.002, -40)])


def searched(root, step, sign, scale, origin, bound=INF):
    """The end where √(2 · loss) is 2, and the trials on the way. `root` gives that and its slope at each distance."""

    def function(x):
        value, slope = root(sign * (x[0] - origin))
        return 3 - value**2 / 2, -sign * value * slope if value < INF else 0, 1

    hill = Hill(function, scale=scale)
    profile = _Profile(hill, domain((origin - bound) / scale, (origin + bound) / scale), 0, 3.0, 2.0)
    end = profile.end(hill(np.array([origin / scale])), origin / scale, sign * step / scale)
    return sign * (end * scale - origin), sign * (hill.path[1:] - origin)


def line(slope):
    return lambda t: (slope * t, slope)


@EITHER_WAY
@pytest.mark.parametrize(
    ("root", "step", "trials", "end"),
    [
        (line(1), 1.98, [1.98], 2),  # From close by, Newton's step is not checked.
        (line(1), 1.95, [1.95, 2], 2),
        (line(1), 2.02, [2.02], 2),
        (line(1), 5, [5, 2], 2),
        (line(1), 0.1, [0.1, 0.4, 1.6, 2], 2),  # No trial is over four times as far as the last.
        (line(1), 300, [300, 150, 2], 2),  # Nor within a hundredth of the bracket's ends.
        (line(0.001), 150, [150, 600, 2000], 2000),  # It is far, but still rising.
        (lambda t: (t * t / 2, t), 1, [1, 2.5, 2.05, 2.00061], 2),
        (lambda t: (0.04 * t, 9), 1, [1, 4], None),  # So near the peak, the slope is not believed.
        (lambda t: (0.5 * t, -1), 1, [1, 4, 2.5], 4),  # Nor is one of the wrong sign.
        (lambda t: (min(t / 2, 1), 0), 1, [1, 4, 16, 64, 256], INF),  # It has levelled off.
        (lambda t: (1 + 0.005 * math.log(1 + t), 0), 50, [50, 200], INF),
        (lambda t: (0, 0), 100.5, [100.5], INF),
        (lambda t: (0, 0), 99.5, [99.5, 398], INF),
        (lambda t: (0 if t < 150.1 else INF, 0), 200, [200, 100, 150, 175], 150.1),
        (lambda t: (0 if t < 3.3 else INF, 0), 1, [1, 4, 2.5, 3.25, 3.625], 3.3),
    ],
)
def test_the_trials_on_the_way_to_an_end(root, step, trials, end, sign, scale, origin):
    found, path = searched(root, step, sign, scale, origin)
    path = path[np.diff(path, prepend=-1) != 0]
    assert path[: len(trials)] == approx(trials, rel=1e-5)
    assert end is None or found == approx(end, rel=1.1e-4)
    if end in (2, 2000, INF):
        assert len(path) == len(trials)
    elif end:
        assert len(path) <= 16


@EITHER_WAY
@pytest.mark.parametrize(("bound", "step", "end"), [(1.5, 1, 1.5), (1.5, 9, 1.5), (3, 9, 2), (1.99, 1.98, 1.99)])
def test_no_trial_or_end_passes_a_bound(bound, step, end, sign, scale, origin):
    found, path = searched(line(1), step, sign, scale, origin, bound)
    assert (found, path.max() <= bound + 1e-9) == (approx(end), True)


@pytest.mark.parametrize("scale", [1.0, 300.0, 0.002])
@pytest.mark.parametrize(("coupling", "evaluations"), [(0.5, 1), (4.4, 1), (4.6, 2)])
def test_the_other_weights_start_where_the_curvature_predicts(scale, coupling, evaluations):
    """The second weight's best value is `coupling` times the first, and may be guessed 1 + 4 · 2 from its last."""
    hill = Hill(bowl(np.zeros(2), [[1 + coupling**2, -coupling], [-coupling, 1]]), 2, scale=scale)
    end = _Profile(hill, domain(width=2), 0, 0.0, 2.0).end(hill(np.zeros(2)), 0.0, 2 / scale)
    assert (end * scale, len(hill.visited) - 1) == approx((2, evaluations))


@pytest.mark.parametrize(("method", "most"), [("profile", 9), ("quadratic", 1)])
def test_a_plain_interval_takes_one_evaluation_for_each_end(method, most):
    model = recording()
    data = hginterop.read(VOWELS)
    fit = hginterop.fit(data, model, negative_weights=True, intervals=method, starts=1, total_sample_size=20_000)
    model.asked.clear()
    first = fit.intervals, fit.standard_errors
    assert len(model.asked) == most
    assert (fit.intervals is first[0], fit.standard_errors is first[1], len(model.asked)) == (True, True, most)


@pytest.mark.parametrize("size", [1, 64, 1 / 64])
@pytest.mark.parametrize(
    ("differences", "counts", "first"),
    [
        ([1], [10, 0], [15, 7.5]),  # From a weight without bound, halfway to 0.
        ([1, 1], [30, 10], [math.log(3) + 1.959964 / 7.5**0.5]),  # From the last equally good value, by z errors.
    ],
)
def test_the_first_trial_for_a_loose_weight(size, differences, counts, first):
    model = recording(linear=True, concave=True)
    fit = hginterop.fit(contests([size * np.array(differences)], [counts]), model)
    assert np.isnan(fit.standard_errors).all()
    model.asked.clear()
    assert not np.isnan(fit.intervals).any()
    assert [size * own[0] for own in model.asked[: len(first)]] == approx(first)
