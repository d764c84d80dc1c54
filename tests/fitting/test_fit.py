import json
import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_softmax

import hginterop
from hginterop.analysis.fit.bounds import Domain, Prior
from hginterop.analysis.fit.newton import climb
from hginterop.analysis.fit.objective import Point
from tests.support import FIXTURES, SCHWA, corpus_file, manifest, read_corpus, run

MODELS = ["maxent", "normal-maxent", "nhg"]
ONSETS = FIXTURES / "onset-clusters.txt"
BEST = json.loads((FIXTURES / "fits.json").read_text())


def coda():
    """maxent.ot's own example, whose weights are exactly ln 27 and ln 9."""
    marks = [[[0, 1], [1, 0]], [[0, 2], [1, 0]]]
    return hginterop.read(marks, frequencies=[[30, 10], [5, 15]], constraints=["Coda", "Max"])


@pytest.mark.parametrize("name", BEST)
def test_reference_log_likelihoods(name):
    own = [path for path in (SCHWA, FIXTURES / name) if path.name == name and path.exists()]
    models = run("fit", own[0] if own else corpus_file(name), "--json").json["models"]
    assert {model: models[model]["log_likelihood"] for model in MODELS} == pytest.approx(BEST[name], abs=0.01)


def test_french_schwa():
    fits = [hginterop.fit(hginterop.read(SCHWA), model) for model in MODELS]
    assert [fit.deviance for fit in fits] == pytest.approx([14.64, 21.71, 26.05], abs=0.006)
    assert fits[0].parameters == 4
    assert [name for name, loose in zip(fits[0].data.constraints, fits[0].loose, strict=True) if not loose] == [
        "*Clash"
    ]


def test_onset_clusters():
    data = hginterop.read(ONSETS)
    fit = hginterop.fit(data)
    assert (fit.parameters, fit.aic, fit.bic) == pytest.approx((3, 463.62, 475.60), abs=0.006)
    without = [
        hginterop.fit(data, leave_out=names).log_likelihood for names in ("SSP", "MaxStressed", "SSP,MaxStressed")
    ]
    assert without == pytest.approx([-238.71, -250.09, -258.98], abs=0.006)


def test_maxent_ots_example_with_and_without_a_prior():
    fit = hginterop.fit(coda())
    assert fit.weights == pytest.approx([math.log(27), math.log(9)], abs=1e-6)
    assert (fit.aic, fit.aicc, fit.bic) == pytest.approx((71.48022, 71.69074, 75.66891), abs=1e-4)
    # Each logit's variance is 1/a + 1/b, and Max is the difference of the two.
    assert fit.standard_errors[1] == pytest.approx(math.sqrt(1 / 30 + 1 / 10 + 1 / 5 + 1 / 15), rel=1e-4)
    assert hginterop.fit(coda(), prior_sd=2).weights == pytest.approx([2.590525, 1.709999], abs=1e-4)


def test_prior_files(tmp_path):
    (path := tmp_path / "p.txt").write_text("Max\t0\t8\nCoda\t0\t8")
    with pytest.raises(hginterop.HGInteropError, match="prior_kind="):
        hginterop.fit(coda(), prior=path)
    expected = pytest.approx([2.590525, 1.709999], abs=1e-4)
    assert hginterop.fit(coda(), prior=path, prior_kind="variance").weights == expected
    path.write_text("Constraint,Mu,Sigma\nCoda,0,2\nMax,0,2")
    assert hginterop.fit(coda(), prior=path).weights == expected
    for text, said in (
        ("Name,Mu,Variance\nCoda,0,4\nMax,0,4", "prior_kind="),
        ("Name,Mu,SD\nCoda,0,2\nMax,0,2,5", "D3"),
    ):
        path.write_text(text)
        with pytest.raises(hginterop.HGInteropError, match=said):
            hginterop.fit(coda(), prior=path)


def test_the_sign_of_the_maxent_grammar_tools_means(tmp_path):
    def weights(mean, **signs):
        (path := tmp_path / "p.txt").write_text(f"Max\t{mean}\t0.00001\nCoda\t0\t0.00001")
        return hginterop.fit(coda(), prior=path, prior_kind="variance", **signs).weights

    with pytest.raises(hginterop.AmbiguousError, match=r"B1.*prior.signs"):
        weights(10)
    assert weights(-10) == pytest.approx([0, 10], abs=0.01)
    assert weights(10, prior_signs="as-written") == pytest.approx([0, 10], abs=0.01)
    assert weights(10, prior_signs="negative") == pytest.approx([0, 0], abs=0.01)


def test_the_maxent_grammar_tools_weights():
    data = hginterop.read(corpus_file("JapaneseLoanword.txt"))
    fit = hginterop.fit(data, prior=corpus_file("JLConstraint.txt"), prior_kind="variance")
    assert fit.weights == pytest.approx([36.6516, 18.3258, 18.3258], abs=0.01)


def test_bounds_fixed_and_negative_weights():
    assert hginterop.fit(coda(), max_weight=2).weights[0] == 2
    assert hginterop.fit(coda(), fix={"Max": 0}).weights == pytest.approx([math.log(35 / 25), 0])
    data = hginterop.read([[[1], [0]]], frequencies=[[30, 10]])
    fit = hginterop.fit(data)
    assert (fit.weights[0], fit.intervals[0, 0], fit.statuses) == (0, 0, ("at bound",))
    assert hginterop.fit(data, negative_weights=True).weights[0] == pytest.approx(-math.log(3))
    assert run("fit", ONSETS, "--bounds", "SSP=:0.5", "--fix", "Max=1", "--json").json["models"]["maxent"]["weights"][
        1::2
    ] == [1, 0.5]


@pytest.mark.parametrize("model", MODELS)
def test_a_weight_that_grows_without_bound(model):
    data = hginterop.read([[[0, 0], [1, 0]], [[0, 0], [0, 1]]], frequencies=[[10, 0], [30, 10]])
    fit = hginterop.fit(data, model)
    assert fit.statuses == ("unbounded", "determined")
    assert fit.log_likelihood == pytest.approx(30 * math.log(0.75) + 10 * math.log(0.25), abs=1e-3)
    assert fit.intervals[0, 1] == math.inf


@pytest.mark.parametrize("model", [*MODELS, "censored-nhg"])
def test_predictions_that_equally_good_fits_disagree_on_are_flagged(model):
    marks = [[[0, 0, 0], [1, 1, 0]], [[1, 0, 0], [0, 1, 0]], [[0, 0, 0], [1, 1, 0]]]
    fit = hginterop.fit(
        hginterop.read(marks, frequencies=[[30, 0 if model == "censored-nhg" else 10], [0, 0], [0, 0]]), model
    )
    assert fit.undetermined.tolist() == [False, False, True, True, False, False]


def test_the_nest_file_has_hundreds_of_those():
    data = hginterop.read(corpus_file("OTSoft_simpleNEst_GLA_PDDP_nodiaBackup.txt"))
    assert 216 <= np.count_nonzero(data.batch.totals(hginterop.fit(data).undetermined * 1.0)) <= 920


def test_a_model_with_no_fit_is_named_and_the_others_finish(tmp_path):
    (path := tmp_path / "a.txt").write_text("\t\t\tA\tB\nx\tleft\t5\t2\t0\n\tmiddle\t3\t1\t1\n\tright\t2\t0\t2")
    found = run("fit", path, "--json").json
    assert list(found["models"]) == ["maxent", "normal-maxent"]
    assert "x → middle" in found["no_fit"]["nhg"]


def test_proportions_are_not_counts(tmp_path):
    text = (
        "input\toutput\tprobability\ttab.prob\tA\nx\ta\t.75\t40\t0\nx\tb\t.25\t40\t1\ny\ta\t.5\t10\t0\ny\tb\t.5\t10\t1"
    )
    (path := tmp_path / "a.txt").write_text(text)
    plain = run("fit", path, "--json")
    assert plain.json["models"]["maxent"]["aic"] is None
    assert '"tab.prob" was not used' in plain.err
    sized = run("fit", path, "--sample-size", "tab.prob", "--json").json
    assert (sized["sample_size"], sized["models"]["maxent"]["weights"]) == (50, pytest.approx([math.log(35 / 15)]))
    assert "assumes that those are counts" in run("fit", ONSETS).out


def test_deviance_uses_the_tableaux_as_read():
    trials = hginterop.read([[[0], [1]]] * 4, frequencies=[[1, 0]] * 3 + [[0, 1]])
    assert hginterop.fit(trials).deviance == pytest.approx(-2 * (3 * math.log(0.75) + math.log(0.25)))


@pytest.mark.parametrize("model", MODELS)
def test_hidden_structure_sums_over_parses(tmp_path, model):
    (path := tmp_path / "a.csv").write_text("input,output,hidden,probability,A\nm,x,p,90,0\nm,x,q,90,0\nm,y,r,10,1")
    assert hginterop.fit(hginterop.read(path), model).overt_probabilities[0] == pytest.approx(0.9, abs=1e-4)


def test_a_backend_with_no_gradient():
    class Plain(hginterop.TableauBackend):
        name = "plain"

        def tableau(self, violations, weights):
            return log_softmax(-violations @ weights)

    assert hginterop.fit(coda(), Plain).weights == pytest.approx([math.log(27), math.log(9)], abs=1e-3)


def test_the_last_step_never_leaves_a_plateau_untried():
    class Cliff:
        """Almost level above 0, with a fall below it."""

        scale, unit, slack = np.ones(1), 1.0, 0.0

        def __call__(self, w):
            return Point(w, -1e-9 * (w[0] + 1) ** 2 + min(w[0], 0), -2e-9 * (w + 1) + (w < 0), np.full((1, 1), 2e-9))

    free = Domain(np.array([-np.inf]), np.array([np.inf]), Prior.none(1))
    peak = climb(Cliff(), free, np.array([2.0]), gain=1e-6, settle=np.inf)
    assert Cliff()(peak.weights).value == pytest.approx(0, abs=1e-6)


def test_a_fit_that_has_not_converged_is_an_error(monkeypatch):
    monkeypatch.setattr("hginterop.analysis.fit.newton.MOST_STEPS", 0)
    assert "did not converge" in run("fit", SCHWA).err


@pytest.mark.parametrize("model", MODELS)
def test_intervals_cover_the_true_weights(model):
    rng, truth = np.random.default_rng(0), np.array([1.5, 0.7, 0.1])
    marks = [np.eye(3)[rng.permutation(3)][:size] * rng.integers(1, 3, 3) for size in (2, 3, 3, 2, 3, 3)]
    scored = hginterop.score(hginterop.read(marks), model, truth)
    fits = [hginterop.fit(hginterop.simulate(scored, 150, seed), model) for seed in range(200)]
    covered = [(fit.intervals[:, 0] <= truth) & (truth <= fit.intervals[:, 1]) for fit in fits]
    assert 0.91 <= np.mean(covered) <= 0.985
    assert np.mean([fit.weights for fit in fits], axis=0) == pytest.approx(truth, abs=0.06)


def test_a_wug_test_with_a_temperature(tmp_path):
    hginterop.write(coda(), tmp_path / "a.txt")
    (wugs := tmp_path / "wugs.txt").write_text("\t\t\tMax\tCoda\nblik\tbli\t\t1\t\n\tblik\t\t\t1")
    found = run("fit", tmp_path / "a.txt", "--model", "maxent", "--predict", wugs, "--temperature", "2", "--json").json
    assert found["models"]["maxent"]["probabilities"][0] == pytest.approx(3**0.5 / (1 + 3**0.5))


@pytest.mark.parametrize(
    "row", manifest("tableaux", "untidy", "hidden-structure"), ids=lambda row: row["file"].partition("/")[2]
)
def test_every_corpus_file_fits_or_is_explained(row):
    data = read_corpus(row)
    if not data.frequencies.any():
        with pytest.raises(hginterop.HGInteropError, match="no frequencies"):
            hginterop.fit(data)
        return
    # Those with over 5,000 candidates are fitted under every model by benchmarks/corpus.py.
    for model in MODELS[: 1 if len(data.candidates) > 5000 else 3]:
        try:
            fit = hginterop.fit(data, model)
        except hginterop.NoFitError as error:
            assert model == "nhg"
            assert not hginterop.score(data, model, np.ones(len(data.constraints))).probabilities[error.rows].any()
        else:
            assert fit.log_likelihood >= hginterop.score(data, model, fit.weights * 0.9 + 0.01).log_likelihood - 0.01


def test_large_counts_on_a_flat_ridge_converge_under_censored_nhg():
    """Twins share a probability, and the five weights can give each tableau any other split."""
    marks = [[[2, 0, 0, 3, 1], [0, 0, 0, 0, 0]], [[0, 0, 2, 0, 1], [0, 2, 0, 0, 0], [0, 2, 0, 0, 0]]]
    data = hginterop.read(marks, frequencies=[[624, 19376], [5936, 7120, 6944]])
    best = np.array([624, 19376, 5936, 7032, 7032])
    assert hginterop.fit(data, "censored-nhg").log_likelihood == pytest.approx(best @ np.log(best / 20000), abs=0.01)


def test_a_fit_that_matches_the_overt_forms_has_converged():
    marks = [[[3, 1, 0], [0, 0, 0]], [[1, 0, 0], [1, 0, 3], [1, 1, 1], [3, 1, 0]], [[0, 1, 3], [1, 0, 2]]]
    data = hginterop.read(marks, frequencies=[[20000, 0], [19977, 0, 23, 0], [20000, 0]])
    best = 19977 * math.log(19977 / 20000) + 23 * math.log(23 / 20000)
    fitted = hginterop.fit(replace(data, overt=tuple("aaaabbaa")), "nhg")
    assert fitted.log_likelihood == pytest.approx(best, abs=0.01)


def test_a_least_squares_solver_that_stops_short_does_not_change_the_weights(monkeypatch):
    """scipy's nnls does so on a large file under Windows. The winner must lead by 15, and 7.5 + 7.5 is the shortest."""
    monkeypatch.setattr("scipy.optimize.nnls", lambda columns, *_, **__: (np.full(columns.shape[1], 0.01), 1.0))
    data = hginterop.read([[[0, 0], [1, 1]]], frequencies=[[5, 0]])
    assert hginterop.fit(data).weights == pytest.approx([7.5, 7.5])
