"""A concave likelihood is always climbed to its top, whatever the bounds, the separation and the fractions."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax

import hginterop
from tests.statistics import peers
from tests.statistics.samples import tableaux
from tests.support import SHARED

RANGES = [(0, np.inf)] * 6 + [(-np.inf, np.inf), (-50, 50), (1, 5), (0, 1000), (-np.inf, 3), (20, np.inf)]


def awkward(seed):
    """Sparse marks, some fractional and some repeated, with weights large enough to leave candidates unattested."""
    rng = np.random.default_rng(seed)
    width = rng.integers(2, 11)
    sizes = rng.choice([1, 1, 1, 0.5, -0.5, 1 / 3, 30], width)
    copied = np.where(rng.random(width) < 0.3, rng.integers(width, size=width), np.arange(width))
    marks = [(rng.poisson(0.5, (rng.integers(2, 5), width)) * sizes)[:, copied] for _ in range(rng.integers(1, 9))]
    weights = rng.exponential(3, width) / np.abs(sizes[copied])
    counts = [rng.multinomial(rng.choice([1, 10, 500]), softmax(-own @ weights)) for own in marks]
    if seed % 4 == 0:
        counts = [own / own.sum() for own in counts]
    return marks, counts, [RANGES[k] for k in rng.integers(len(RANGES), size=width)]


@pytest.mark.parametrize("seed", range(40))
def test_no_general_optimiser_gets_higher(seed):
    marks, counts, bounds = awkward(seed)
    data, height = tableaux(marks, counts), peers.maxent_height(marks, counts)
    fit = hginterop.fit(data, bounds=dict(zip(data.constraints, bounds, strict=True)))
    assert (np.clip(fit.weights, *np.transpose(bounds)) == fit.weights).all()
    assert not (fit.intervals[:, 0] > fit.intervals[:, 1]).any()
    top = -minimize(lambda w: -height(w), fit.weights, method="L-BFGS-B", bounds=bounds).fun
    assert height(fit.weights) >= top - 1e-3


@pytest.mark.parametrize("bound", [5, 50, 1000])
def test_a_bound_that_does_not_bind_leaves_a_separated_fit_alone(bound):
    path = SHARED / "faults" / "no-convergence.csv"
    if not path.exists():
        pytest.skip("the shared files are absent")
    data = hginterop.read(path)
    bounds = [(0, 40)] * 9 + [(-bound, bound)]
    height = peers.maxent_height(list(data.batch), np.split(data.frequencies, data.offsets[1:-1]))
    fit = hginterop.fit(data, bounds={"C10": bounds[-1]})
    assert fit.log_likelihood == pytest.approx(peers.peak(height, bounds)[1], abs=1e-3)
