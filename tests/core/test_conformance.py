"""The conformance kit passes the built-in models, and fails wrong ones for the right reason."""

import numpy as np
import pytest
from scipy.special import log_softmax

from hginterop import Estimate, TableauBackend
from hginterop.testing import check_backend


@pytest.mark.parametrize("model", ["maxent", "normal-maxent", "nhg", "censored-nhg"])
def test_the_built_in_models_pass(model):
    assert check_backend(model, tolerance=1e-3) is None


class Softmax(TableauBackend):
    name = "softmax"

    def tableau(self, violations, weights):
        return log_softmax(-violations @ weights)


def variant(**members):
    return type("Variant", (Softmax,), members)


def biased(self, batch, weights):
    logs = self.log_probabilities(batch, weights * (1 + 100 * self.tolerance))
    return Estimate(logs, np.full(len(logs), 1e-12))


WRONG = {
    "sum to": variant(tableau=lambda self, v, w: -v @ w),
    "order of candidates": variant(tableau=lambda self, v, w: log_softmax(-v @ w + 0.01 * np.arange(len(v)))),
    "order of constraints": variant(tableau=lambda self, v, w: log_softmax(-v @ np.sort(w))),
    "repeatability": variant(tableau=lambda self, v, w: log_softmax(-v @ w + np.random.default_rng().random(len(v)))),
    "gradient": variant(gradient=lambda self, batch, w: -batch.violations),
    "differences_only": variant(differences_only=True, tableau=lambda self, v, w: log_softmax(-(v**2) @ w)),
    "linear": variant(linear=True, tableau=lambda self, v, w: log_softmax(-v @ w**2)),
    "scale_free": variant(scale_free=True),
    "concave": variant(concave=True, tableau=lambda self, v, w: log_softmax(-v @ np.sin(9 * w))),
    "flat_directions": variant(flat_directions=lambda self, batch: np.ones((1, 4))),
    "can_win": variant(can_win=lambda self, batch: batch.violations[:, 0] == 0),
    "error at tolerance": variant(estimate=biased),
}


@pytest.mark.parametrize("fault", WRONG)
def test_a_wrong_backend_fails(fault):
    check_backend(Softmax)
    with pytest.raises(AssertionError, match=fault):
        check_backend(WRONG[fault])
