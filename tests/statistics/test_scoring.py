"""Which weights, noise and options a score uses, and what it says of them."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit
from scipy.stats import norm

import hginterop
from hginterop import Grammar, HGInteropError, Option
from hginterop.data.grammar import Origin
from tests.statistics.backends import Bare, Logged, maxent_logs
from tests.statistics.samples import contests, saved, tableaux
from tests.support import run

DATA = contests([[1, -2]], [[3, 1]])


def grammar(weights=(3, 1), **settings):
    return Grammar(("A", "B"), weights, Origin("file", "stored.txt"), **settings)


def holding(*grammars):
    return replace(DATA, grammars=grammars)


class Sharp(Bare):
    name, options = "sharp", (Option("sharpness", 1.0, "multiplies every harmony"),)

    def log_probabilities(self, batch, weights):
        return maxent_logs(batch, self.settings["sharpness"] * weights)


@pytest.mark.parametrize(
    ("stored", "model", "given", "p"),
    [
        (grammar(), "maxent", {}, expit(1)),
        (grammar(), "nhg", {}, norm.cdf(5**-0.5)),
        (grammar(noise=2), "nhg", {}, norm.cdf(20**-0.5)),
        (grammar(noise=2), "nhg", {"noise": 3}, norm.cdf(45**-0.5)),
        (grammar(temperature=2), "maxent", {}, expit(0.5)),
        (grammar(temperature=2), "maxent", {"temperature": 4}, expit(0.25)),
        (grammar(model="normal-maxent", noise=2), None, {}, norm.cdf(8**-0.5)),
        (grammar(model="normal-maxent", noise=2), "nhg", {}, norm.cdf(20**-0.5)),
        (grammar(strategy="HarmonicGrammar"), None, {}, norm.cdf(20**-0.5)),
        (grammar(strategy="HarmonicGrammar"), None, {"noise": 1}, norm.cdf(5**-0.5)),
        (grammar(strategy="MaximumEntropy"), None, {"noise": 0}, expit(1)),
        (grammar(strategy="MaximumEntropy", noise=0), None, {}, expit(1)),
        (grammar(), Sharp, {"sharpness": 3}, expit(3)),
        (grammar(model="sharp", options={"sharpness": "2"}), Sharp, {}, expit(2)),
        (grammar(model="sharp", options={"sharpness": "2"}), Sharp, {"sharpness": 3}, expit(3)),
        (grammar(model="other", options={"sharpness": "2"}), Sharp, {}, expit(1)),
        (grammar((0, 0)), Logged, {}, expit(-1)),
        (grammar((3, 0), model="nhg", left_out=("B",)), None, {}, norm.cdf(3)),
        (grammar((3, 1), model="nhg", left_out=("B",)), None, {}, norm.cdf(5**-0.5)),
        (grammar((3, -1), model="nhg", left_out=("B",)), None, {}, norm.cdf(5**0.5)),
    ],
)
def test_what_is_not_given_comes_from_the_source_of_the_weights(stored, model, given, p):
    for scored in (hginterop.score(holding(stored), model, **given), hginterop.score(DATA, model, stored, **given)):
        assert scored.probabilities[0] == approx(p)
        assert scored.log_likelihood == approx(3 * math.log(p) + math.log(1 - p))


def test_a_score_records_its_settings():
    stored = holding(grammar(tolerance=0.01, noise=3))
    assert [hginterop.score(stored, "nhg", tolerance=own).tolerance for own in (None, 1e-3)] == [0.01, 1e-3]
    assert [hginterop.score(stored, model).noise for model in ("maxent", "nhg")] == [None, 3]
    assert hginterop.score(stored, Sharp, sharpness=2).options == {"sharpness": "2.0"}
    assert hginterop.score(stored, Sharp).title == "sharp"


@pytest.mark.parametrize(
    ("data", "model", "weights", "note"),
    [
        (holding(grammar()), "maxent", None, None),
        (holding(grammar()), "maxent", [3, 1], None),
        (holding(grammar(), grammar((2, 1))), "maxent", [2, 1], None),
        (holding(grammar()), "maxent", [2, 1], "weights in stored.txt are not used"),
        (
            holding(grammar(), replace(grammar(), origin=Origin("fit"))),
            "maxent",
            [4, 1],
            "weights in stored.txt are not used",
        ),
        (holding(grammar(model="nhg")), "maxent", None, "MaxEnt uses the weights recorded for nhg."),
        (holding(grammar(model="nhg"), grammar(model="x")), "maxent", None, "recorded for nhg, x."),
        (DATA, "nhg", grammar(strategy="HarmonicGrammar"), "The noise is 2, Praat's default"),
        (DATA, "maxent", grammar(strategy="HarmonicGrammar"), None),
        (DATA, "nhg", grammar(statuses=("determined", "trades off")), "did not determine B."),
        (DATA, "nhg", grammar(left_out=("B",)), "included now that it has a weight: B."),
        (DATA, "nhg", grammar((3, 0), left_out=("B",)), None),
    ],
)
def test_what_is_said_of_the_weights(data, model, weights, note):
    assert [note in own for own in hginterop.score(data, model, weights).notes] == ([True] if note else [])


@pytest.mark.parametrize(
    ("data", "model", "options", "complaint"),
    [
        (holding(grammar(model="nhg"), grammar((1, 1), model="x")), "maxent", {}, "for nhg, x, but none for maxent"),
        (holding(grammar(model="logged", values="log weights")), "maxent", {}, r"are log weights \(logged\)"),
        (holding(grammar(model="maxent")), Logged, {}, "takes log weights"),
        (holding(grammar(problem="B2 is no number")), "maxent", {}, "B2 is no number"),
        (holding(grammar()), Sharp, {"sharpnes": 1}, 'no option "sharpnes" for sharp. Did you mean "sharpness"'),
        (holding(grammar()), int, {}, "a subclass of Backend"),
        (holding(grammar()), 3, {}, "a subclass of Backend"),
        (holding(grammar(strategy="Unheard")), None, {}, "Unheard strategy"),
        (DATA, "maxent", {}, "1,1"),
        (contests([[1] * 8]), "maxent", {}, "1,1,1,1,1,1,1,1"),
        (contests([[1] * 9]), "maxent", {}, "FILE"),
        (DATA, "nhg", {"weights": [1e60, -1e60], "noise": 3e-40}, "Scale them down"),
    ],
)
def test_weights_that_do_not_suit_are_refused(data, model, options, complaint):
    with pytest.raises(HGInteropError, match=complaint):
        hginterop.score(data, model, **options)


@pytest.mark.parametrize("weight", ["1.5", 1.5, "A=1.5", np.array([1.5])])
def test_a_single_weight(weight):
    assert hginterop.score(contests([[2]]), "maxent", weight).probabilities[0] == approx(expit(3))


def test_an_attested_candidate_that_cannot_win_is_named():
    marks = [[[2, 0], [1, 1], [0, 2]]]
    scored = hginterop.score(tableaux(marks, [[1, 1, 1]]), "nhg", [1, 1])
    assert scored.log_likelihood == -math.inf
    assert scored.notes == ("NHG gives attested candidates probability 0, so ln L is -∞: input1 → b.",)
    for other in (tableaux(marks, [[1, 0, 1]]), tableaux(marks, [[1, 1, 0]], "xyy")):
        scored = hginterop.score(other, "nhg", [1, 1])
        assert (scored.log_likelihood, scored.notes) == (approx(2 * math.log(0.5)), ())


def test_a_models_options_reach_a_fit_and_an_explanation():
    data = contests([[1]], [[30, 10]])
    for options in ({"sharpness": 2}, {"options": {"sharpness": 2}}):
        assert hginterop.fit(data, Sharp, **options).weights == approx([math.log(3) / 2], abs=1e-4)
        assert hginterop.explain(data, 1, [1], Sharp, **options).binary["sharp"].logit == approx(2)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--weights", "3,1", "--model", "nhg", "--noise", "2"], {"nhg": norm.cdf(20**-0.5)}),
        (["--weights", "3,1", "--model", "maxent"], {"maxent": expit(1)}),
        (
            ["--weights", "3,1", "--noise", "2"],
            {"maxent": expit(1), "normal-maxent": norm.cdf(8**-0.5), "nhg": norm.cdf(20**-0.5)},
        ),
        (["--weights", "B=1,A=3"], {"maxent": expit(1), "normal-maxent": norm.cdf(2**-0.5), "nhg": norm.cdf(5**-0.5)}),
    ],
)
def test_weights_and_settings_given_to_convert_are_those_that_the_new_file_scores_with(tmp_path, options, expected):
    assert run("convert", saved(DATA, tmp_path), tmp_path / "new.xlsx", *options).status == 0
    found = run("score", tmp_path / "new.xlsx", "--json").json["models"]
    assert {model: own["probabilities"][0] for model, own in found.items()} == approx(expected)


@pytest.mark.parametrize(
    ("stored", "options", "expected"),
    [
        ([], [], []),
        ([grammar()], [], [(None, (3, 1), None)]),
        ([grammar()], ["--noise", "2"], [(None, (3, 1), 2)]),
        ([grammar()], ["--weights", "5,4"], [(None, (5, 4), None)]),
        ([grammar()], ["--model", "nhg"], [("nhg", (3, 1), 1)]),
        ([grammar(model="nhg", noise=3)], ["--noise", "2"], [("nhg", (3, 1), 2)]),
        ([grammar(model="nhg", noise=3)], ["--tolerance", "0.01"], [("nhg", (3, 1), 3)]),
        ([grammar(model="nhg", noise=3)], ["--model", "maxent"], [("maxent", (3, 1), None)]),
    ],
)
def test_convert_changes_only_the_settings_that_it_is_given(tmp_path, stored, options, expected):
    source = saved(holding(*stored), tmp_path, "old.xlsx")
    assert run("convert", source, tmp_path / "new.xlsx", *options).status == 0
    found = [(own.model, own.weights, own.noise) for own in hginterop.read(tmp_path / "new.xlsx").grammars]
    assert found[:1] == expected


def test_a_praat_strategy_finds_a_model_with_or_without_noise():
    with pytest.raises(HGInteropError, match="noise of nhg"):
        hginterop.score(DATA, weights=grammar(strategy="HarmonicGrammar"), noise=0)
    assert hginterop.score(DATA, weights=grammar(strategy="LinearOT")).model == "censored-nhg"


@pytest.mark.parametrize("command", ["score", "convert"])
def test_the_options_for_reading_apply_to_a_file_of_weights_too(tmp_path, command):
    source = saved(DATA, tmp_path, "old.xlsx")
    (tmp_path / "weights.txt").write_text("A\t-4\nB\t1")
    target = [tmp_path / "new.xlsx"] if command == "convert" else ["-o", tmp_path / "new.xlsx"]
    assert (
        run(command, source, *target, "--weights", tmp_path / "weights.txt", "--weight-signs", "negative").status == 0
    )
    assert hginterop.score(hginterop.read(tmp_path / "new.xlsx"), "maxent").probabilities[0] == approx(expit(6))
