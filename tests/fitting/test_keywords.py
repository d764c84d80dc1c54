"""What the Python functions take: paths, and each option of their commands as a keyword."""

import inspect
import math
from dataclasses import replace

import numpy as np
import pytest

import hginterop
from tests.support import SCHWA, THREE, workbook

FUNCTIONS = [hginterop.fit, hginterop.compare, hginterop.cross_validate, hginterop.diagnose, hginterop.explain]
ROWS = [["Input", "Candidate", "Frequency", "Max"], ["a", "x", 30, ""], ["", "y", 10, 1]]


def proportions(*sizes):
    data = hginterop.read([[[0], [1]]] * len(sizes), frequencies=[[0.75, 0.25]] * len(sizes))
    return replace(data, columns={"n": tuple(cell for size in sizes for cell in (size, None))})


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("kind", [str, lambda path: path])
def test_a_path_stands_for_its_tableaux(function, kind):
    extra = {"tableau": 1} if function is hginterop.explain else {}
    by_path, by_data = (function(data, model="maxent", **extra) for data in (kind(SCHWA), hginterop.read(SCHWA)))
    assert by_path.to_frame().equals(by_data.to_frame())


@pytest.mark.parametrize("function", [*FUNCTIONS, lambda data: hginterop.fit(SCHWA).predict(data)])
def test_anything_else_is_refused(function):
    with pytest.raises(hginterop.HGInteropError, match=r"path of a file.* not a dict"):
        function({})


def test_reading_options_go_with_a_path(tmp_path):
    path = workbook(tmp_path / "a.xlsx", ROWS, Other=[ROWS[0], ["b", "x", 90, ""], ["", "y", 10, 2]])
    fitted = hginterop.fit(path, sheet="Data")
    assert fitted.weights == pytest.approx([math.log(3)])
    assert fitted.predict(path, sheet="Other").probabilities == pytest.approx([0.9, 0.1])
    with pytest.raises(hginterop.HGInteropError, match="read already"):
        hginterop.fit(fitted.data, sheet="Other")


@pytest.mark.parametrize("function", FUNCTIONS)
def test_help_lists_the_options(function):
    assert {"prior_sd", "noise", "option", "sheet"} <= inspect.signature(function).parameters.keys()
    assert "prior_sd: a Gaussian prior" in function.__doc__


def test_a_models_own_option_is_a_keyword_or_in_option():
    for keywords in (
        {"ties": "skip"},
        {"option": {"ties": "skip"}},
        {"option": "ties=skip"},
        {"options": {"ties": "skip"}},
    ):
        data = hginterop.read([[[0, 1], [1, 0]]], frequencies=[[3, 1]])
        assert hginterop.fit(data, "censored-nhg", starts=1, **keywords).options == {"ties": "skip"}
    with pytest.raises(hginterop.HGInteropError, match='Did you mean "prior_sd"'):
        hginterop.fit(SCHWA, prior_sds=1)


def test_explains_keywords():
    result = hginterop.explain(SCHWA, tableau=3, candidate="∅", model="maxent", prior_sd=0.001)
    assert (result.index, result.asked, result.likeliest[0]) == (2, 1, 1)
    assert result.scored[0].weights == pytest.approx(0, abs=1e-3)
    with pytest.raises(hginterop.HGInteropError, match="input= or tableau=, not both"):
        hginterop.explain(SCHWA, "x", tableau=1)
    with pytest.raises(hginterop.HGInteropError, match="not both"):
        hginterop.explain(THREE, weights=[1, 1, 1], fit=True)


def test_compares_keywords():
    result = hginterop.compare(SCHWA, "maxent", no_tests=True, folds=2, prior_sds=[1, 3])
    assert not result.tests
    assert result.validations[0].trials == hginterop.cross_validate(SCHWA, "maxent", folds=2, prior_sds="1,3").trials
    with pytest.raises(hginterop.HGInteropError, match="fitted already"):
        hginterop.compare([result.best], prior_sd=1)


@pytest.mark.parametrize("means", [[1, 2], (1, 2), np.array([1, 2]), {"C2": 2, "C1": 1}])
def test_a_prior_may_have_a_mean_for_each_constraint(means):
    data = hginterop.read([[[0, 0], [1, 1]]], frequencies=[[3, 1]])
    assert hginterop.fit(data, prior_mean=means, prior_sd=1e-4).weights == pytest.approx([1, 2], abs=1e-6)


@pytest.mark.parametrize(
    ("options", "totals"),
    [({"sample_size": 40}, [40] * 3), ({"sample_size": "n"}, [5, 0, 9]), ({"total_sample_size": 100}, [34, 33, 33])],
)
def test_simulating_a_fit_uses_its_sample_size(options, totals):
    simulated = hginterop.simulate(hginterop.fit(proportions(5.0, 0.0, 9.0), **options))
    assert simulated.batch.totals(simulated.frequencies).tolist() == totals


def test_a_column_of_sizes_is_read_as_typed_numbers_are():
    assert hginterop.fit(proportions("1 296", "4"), sample_size="n").observations == 1300
    with pytest.raises(hginterop.HGInteropError, match=r'column "n", "1,296" may be 1296 or 1\.296'):
        hginterop.fit(proportions("1,296", "4"), sample_size="n")
