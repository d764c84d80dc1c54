"""Results are plain data: they pickle, record their own settings, and may come from any estimator."""

import json
import math
import multiprocessing
import pickle
import subprocess
import sys
from dataclasses import FrozenInstanceError, replace
from functools import partial

import numpy as np
import pytest

import hginterop
from hginterop.analysis.fit.fitting import fit_all
from hginterop.analysis.fit.layers import Intervals, Uncertainty
from hginterop.analysis.fit.result import Fitted, Method
from hginterop.data.document import Report, Table
from hginterop.extending import registry
from hginterop.report.build.methods import methods_paragraph
from hginterop.report.build.results import report_of
from tests.support import SCHWA, THREE


def reloaded(result):
    return pickle.loads(pickle.dumps(result))


def twins():
    """C1 and C2 always go together, so only their sum is determined. C3 is determined."""
    return hginterop.read([[[0, 0, 0], [1, 1, 0]], [[0, 0, 0], [0, 0, 1]]], frequencies=[[40, 10], [30, 20]])


WUGS = hginterop.read([[[0, 1, 0], [1, 0, 0]], [[0, 0, 0], [0, 0, 2]]])


def written(result, path):
    hginterop.write(result, path, overwrite=True)
    return json.loads(path.read_text("utf-8"))


def tables(report):
    return [block for section in report.sections for block in section.blocks if isinstance(block, Table)]


@pytest.mark.parametrize("model", registry.models.names())
def test_a_fit_comes_back_whole_from_a_pickle(model, tmp_path):
    data = twins()
    can_win = hginterop.get_model(model)().can_win(data.batch)
    if can_win is not None and not can_win.all():
        data = hginterop.read([[[0, 0, 1], [1, 1, 0]]], frequencies=[[40, 10]])
    fitted = hginterop.fit(data, model, starts=2, tolerance=1e-3)
    loaded = reloaded(fitted)
    assert written(loaded, tmp_path / "a.json") == written(fitted, tmp_path / "b.json")
    assert any(loaded.interval_methods)
    ours, theirs = loaded.predict(WUGS), fitted.predict(WUGS)
    assert ours.probabilities.tolist() == theirs.probabilities.tolist()
    assert ours.undetermined.tolist() == theirs.undetermined.tolist()
    assert reloaded(ours).probabilities.tolist() == ours.probabilities.tolist()


def test_a_loaded_fit_has_the_right_figures():
    loaded = reloaded(hginterop.fit(twins()))
    assert loaded.standard_errors[2] == pytest.approx(math.sqrt(1 / 30 + 1 / 20))
    assert loaded.equally_good[0] == pytest.approx([0, math.log(4)])
    assert loaded.predict(WUGS).undetermined.tolist() == [True, True, False, False]
    assert not loaded.data.violations.flags.writeable
    with pytest.raises(FrozenInstanceError):
        loaded.weights = None


def test_a_pickle_holds_no_solver_and_computes_no_intervals(monkeypatch):
    monkeypatch.setattr("hginterop.analysis.fit.intervals.observed_curvature", lambda _: pytest.fail("not lazy"))
    content = pickle.dumps(hginterop.fit(twins(), "nhg"))
    assert not [name for name in (b"Optimum", b"Problem", b"Separation", b"_Prepared") if name in content]


def test_figures_already_computed_need_no_second_fit(monkeypatch, tmp_path):
    fitted = hginterop.fit(twins())
    before = written(fitted, tmp_path / "a.json")
    monkeypatch.setattr("hginterop.analysis.fit.problem.Problem.solve", lambda *_: pytest.fail("fitted again"))
    assert written(reloaded(fitted), tmp_path / "b.json") == before


def test_a_loaded_fit_does_not_read_its_prior_file_again(tmp_path):
    (path := tmp_path / "prior.txt").write_text("constraint\tmu\tsigma\nC1\t0\t1\nC2\t0\t1\nC3\t0\t0.1\n")
    fitted = hginterop.fit(twins(), prior=path)
    content = pickle.dumps(fitted)
    path.unlink()
    assert pickle.loads(content).intervals.tolist() == fitted.intervals.tolist()


def test_a_loaded_fit_is_not_continued_by_a_model_that_has_changed(monkeypatch):
    content = pickle.dumps(hginterop.fit(twins(), "normal-maxent"))
    cls = hginterop.get_model("normal-maxent")
    original = cls.__init__
    monkeypatch.setattr(cls, "__init__", lambda self, noise, tolerance: original(self, 2 * noise, tolerance))
    with pytest.raises(hginterop.HGInteropError, match="Fit it again"):
        pickle.loads(content).intervals  # noqa: B018


@pytest.mark.parametrize(
    "make",
    [
        partial(hginterop.score, THREE, "nhg", [15, 8, 8]),
        partial(hginterop.compare, SCHWA, without=["Dep"], folds=2),
        partial(hginterop.cross_validate, SCHWA, folds=2),
        partial(hginterop.diagnose, SCHWA),
        partial(hginterop.explain, SCHWA, tableau=2),
        partial(hginterop.explain, THREE, weights=[15, 8, 8]),
    ],
)
def test_every_result_comes_back_whole(make, tmp_path):
    result = make()
    loaded = reloaded(result)
    assert written(loaded, tmp_path / "a.json") == written(result, tmp_path / "b.json")
    assert loaded.to_frame().equals(result.to_frame())


def test_fits_and_errors_pass_between_processes(tmp_path):
    bounded = hginterop.read([[[0], [1], [2]]], frequencies=[[5, 3, 1]])
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        fits = pool.map(partial(hginterop.fit, SCHWA), ["maxent", "nhg"], chunksize=1)
        with pytest.raises(hginterop.NoFitError) as caught:
            pool.apply_async(hginterop.fit, (bounded, "nhg")).get(timeout=60)
    assert caught.value.rows.tolist() == [1]
    assert [fit.deviance for fit in fits] == pytest.approx([14.64, 26.05], abs=0.01)
    assert hginterop.compare(fits).labels == ["", ""]
    hginterop.write(fits, tmp_path / "both.xlsx")
    assert hginterop.score(tmp_path / "both.xlsx", "nhg").weights == pytest.approx(fits[1].weights)


def test_each_fit_is_written_with_its_own_settings(tmp_path):
    data = hginterop.read(SCHWA)
    fits = [
        hginterop.fit(data, "maxent", prior_sd=10, level=0.9),
        hginterop.fit(data, "nhg", sample_size=50, negative_weights=True),
    ]
    report = report_of(fits)
    methods = methods_paragraph(report)
    assert "MaxEnt: The weights were fitted by maximum likelihood, at or above 0, with Gaussian priors of" in methods
    assert "NHG: The weights were fitted by maximum likelihood, unbounded, with no prior." in methods
    assert "NHG: The sample size is 50 in each tableau" in methods
    statistics, first, second = tables(report)
    assert statistics.columns[1].cells == ["Gaussian priors of mean 0 and standard deviation 10", "no prior"]
    assert [note.split(" observations")[0] for note in statistics.notes[:2]] == ["MaxEnt: 1,296", "NHG: 400"]
    assert any("can't be compared" in note for note in statistics.notes)
    assert (first.columns[3].title, second.columns[3].title) == ("90% from", "95% from")
    models = written(fits, tmp_path / "a.json")["models"]
    assert [(own["sample_size"], own["level"]) for own in models.values()] == [(1296, 0.9), (400, 0.95)]


def test_a_comparison_tells_fits_apart_by_their_priors():
    fits = [hginterop.fit(SCHWA), hginterop.fit(SCHWA, prior_sd=1)]
    assert hginterop.compare(fits).labels == ["no prior", "Gaussian priors of mean 0 and standard deviation 1"]


def test_a_fit_beside_a_score_still_says_how_it_was_fitted():
    data = twins()
    methods = methods_paragraph(report_of([hginterop.fit(data, prior_sd=2), hginterop.score(data, "nhg", [1, 1, 1])]))
    assert "MaxEnt: The weights were fitted by" in methods and "standard deviation 2." in methods


def test_a_constraints_name_is_not_reworded_in_a_remark():
    data = replace(twins(), constraints=("Max", "Align-infix", "Dep"), abbreviations=())
    remarks = tables(report_of(hginterop.fit(data)))[1].columns[-1].cells
    assert remarks[0] == "trades off with Align-infix; as good from 0.00 to 1.39"


def test_a_report_is_written_as_it_is():
    report = Report(twins(), title="Mine")
    assert report_of(report) is report
    with pytest.raises(hginterop.HGInteropError, match="not dict"):
        report_of({})


def test_writing_a_score_loads_no_fitter(tmp_path):
    program = (
        "import sys, hginterop; hginterop.write(hginterop.score(sys.argv[1], 'maxent', [1, 1, 1]), sys.argv[2]); "
        "print([name for name in sys.modules if name.startswith('hginterop.analysis.fit')])"
    )
    done = subprocess.run([sys.executable, "-c", program, THREE, tmp_path / "a.json"], capture_output=True, check=True)
    assert done.stdout.strip() == b"[]"


def perceptron(problem, backend, rate=0.1, passes=400):
    """A toy learner: each tableau in turn moves the weights by its expected violations less its observed ones."""
    spec = problem.spec
    data, domain = spec.sample.data, spec.domain(backend)
    weights = np.zeros(len(data.constraints))
    for _ in range(passes):
        for t in range(len(data)):
            one = data.batch.take(np.array([t]))
            expected = np.exp(backend.log_probabilities(one, weights))
            observed = data.observed[data.offsets[t] : data.offsets[t + 1]]
            weights = domain.clip(weights + rate * (expected - observed) @ one.violations)
    return Fitted.at(spec, backend, weights, Method("the perceptron", {"rate": rate, "passes": passes}))


class Spread(Uncertainty):
    def __init__(self, weights):
        self.weights = weights

    def standard_errors(self):
        return np.full(len(self.weights), 0.25)

    def intervals(self, options):
        return Intervals(self.weights[:, None] + [-0.5, 0.5], ("bootstrap",) * len(self.weights))


def test_another_estimators_result_is_reported_and_written_alike(tmp_path):
    data, maxent = twins(), hginterop.get_model("maxent")()
    (learned,) = fit_all(data, [maxent], estimator=perceptron).fitted
    learned = reloaded(learned)
    assert learned.weights == pytest.approx([math.log(2), math.log(2), math.log(1.5)], abs=1e-3)
    assert learned.parameters == 2 and np.isnan(learned.intervals).all()
    assert learned.predict(WUGS).probabilities[2] == pytest.approx(9 / 13, abs=1e-3)
    assert learned.weights_frame().status.isna().all()

    together = [learned, hginterop.fit(data, "nhg")]
    methods = methods_paragraph(report_of(together))
    assert "MaxEnt: The weights were fitted by the perceptron (rate = 0.1; passes = 400), at or above 0" in methods
    assert "NHG: The weights were fitted by maximum likelihood" in methods
    for suffix in ("xlsx", "html", "json"):
        hginterop.write(together, tmp_path / f"learned.{suffix}")
    assert hginterop.score(tmp_path / "learned.xlsx", "maxent").weights == pytest.approx(learned.weights)
    comparison = report_of(hginterop.compare(together))
    assert any("not fitted by maximum likelihood" in str(block) for block in comparison.sections[0].blocks)

    layered = replace(learned, uncertainty=Spread(learned.weights))
    assert written(layered, tmp_path / "layered.json")["models"]["maxent"]["standard_errors"] == [0.25] * 3
    assert "Intervals are from the bootstrap method." in methods_paragraph(report_of(layered))
