import parselmouth
import pytest
from parselmouth.praat import call

import hginterop
from tests.support import SCHWA, THREE, essentials, run

GRAMMAR = '''File type = "ooTextFile"
Object class = "OTGrammar 2"
<{}> 0 ! leak
2 constraints
constraint [1]: "Códa ""x""" 3 99 1 ! a "comment"
"Max" 2 99 1
0 fixed rankings 1 tableaus
input [1]: "tak" 2 "ta" 0 {}
candidate [2]: "tak!" 1
0
'''


def grammar(tmp_path, strategy="HarmonicGrammar", mark=1, encoding="utf-8"):
    (path := tmp_path / "g.OTGrammar").write_text(GRAMMAR.format(strategy, mark), encoding)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_grammar_is_scored_under_its_own_strategy_at_noise_two(tmp_path, encoding):
    done = run("score", grammar(tmp_path, encoding=encoding), "--json")
    assert done.json["constraints"] == ['Códa "x"', "Max"]
    assert list(done.json["models"]) == ["nhg"]
    assert done.json["models"]["nhg"]["probabilities"][0] == pytest.approx(0.638163195)  # Φ(1 / 2√2)
    assert "Praat's default" in done.err


@pytest.mark.parametrize("strategy", ["OptimalityTheory", "ExponentialHG"])
def test_rankings_and_log_weights_are_never_taken_for_weights(tmp_path, strategy):
    done = run("score", grammar(tmp_path, strategy), "--model", "nhg")
    assert done.status == 1
    assert strategy in done.err


def test_a_missing_plugin_is_named(tmp_path, monkeypatch):
    from hginterop.extending.registry import Registry

    models = Registry("model", "Backend")
    models._declared.pop("stochastic-ot", None)
    monkeypatch.setattr("hginterop.extending.registry.models", models)
    assert "pip install ./plugins/stochastic-ot" in run("score", grammar(tmp_path, "OptimalityTheory")).err


def test_a_fractional_mark_is_refused_with_its_line(tmp_path):
    assert "line 8: Praat would cut the mark 0.5" in run("show", grammar(tmp_path, mark=0.5)).err


def test_fractions_are_scaled_only_where_that_keeps_the_probabilities(tmp_path):
    from tests.praat import assert_agrees_with_praat

    data = hginterop.read([[[0.5, 0], [0, 0.25]]])
    assert_agrees_with_praat(hginterop.score(data, "nhg", [1, 1]), tmp_path)
    with pytest.raises(hginterop.HGInteropError, match="Multiply the violations by 4"):
        hginterop.write(hginterop.score(data, "maxent", [1, 1]), tmp_path / "a.OTGrammar")


@pytest.mark.parametrize("command", ["Save as text file", "Save as short text file", "Save as binary file"])
def test_praat_opens_what_we_write_and_we_read_what_it_saves(tmp_path, command):
    done = run("convert", SCHWA, tmp_path / "a.OTGrammar", "--weights", "1,2,3,4,5,6.5", "--noise", "1.5")
    assert "noise of 1.5" in done.err
    objects = [parselmouth.read(str(tmp_path / f"a.{suffix}")) for suffix in ("OTGrammar", "PairDistribution")]
    assert call(objects[0], "Get candidate", 1, 1) == "ə"
    assert call(objects[0], "Get ranking value", 6) == 6.5
    objects.append(call(objects[0], "To output Distributions", 10, 2.0))
    call(objects, command, str(saved := tmp_path / "saved"))
    assert essentials(data := hginterop.read(saved)) == essentials(hginterop.read(SCHWA))
    assert "PairDistribution's" in data.notes[0]
    assert hginterop.read(saved, distribution="2").frequencies.sum() == 80


def test_a_model_that_praat_lacks_survives_and_is_reported(tmp_path):
    done = run("score", THREE, "--weights", "15,8,8", "--model", "normal-maxent", "-o", tmp_path / "a.OTGrammar")
    assert "no strategy for normal-maxent" in done.err
    assert hginterop.score(hginterop.read(tmp_path / "a.OTGrammar")).probabilities[0] == pytest.approx(
        0.633702, abs=1e-6
    )


def test_a_frequency_for_no_candidate_is_an_error(tmp_path):
    (pairs := tmp_path / "p").write_text('"ooTextFile"\n"PairDistribution"\n2 "tak" "ta" 1/2 "tak" "tek" 3')
    assert "tak → tek" in run("show", grammar(tmp_path), "--frequencies", pairs).err
