"""The steps of an explanation, what it finds surprising, and how it contrasts the models."""

import math
from itertools import combinations

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit, softmax
from scipy.stats import norm

import hginterop
from hginterop import HGInteropError, Working
from tests.references import triangle_nhg
from tests.statistics.backends import Bare, Logged, Ranked
from tests.statistics.samples import MODELS, contests, printed_rows, rounded, saved, tableaux
from tests.support import run

MARKS, WEIGHTS = np.array([[2, 0, 0], [0, 1, 1], [1, 2, 0], [0, 0, 3]]), np.array([1, 0.5, 0.75])


def explained(folder, marks, weights, *options):
    path = saved(tableaux([marks]), folder)
    return run("explain", path, f"--weights={','.join(map(str, weights))}", "--json", *options).json["explanation"]


def normal_maxent(harmony, sd=1.0):
    z = np.linspace(-9, 9, 361)
    rates = norm.cdf(z[:, None, None] + np.subtract.outer(harmony, harmony) / sd).prod(axis=2) / norm.cdf(z)[:, None]
    return norm.pdf(z) @ rates * (z[1] - z[0])


def test_each_candidates_steps(tmp_path):
    found = explained(tmp_path, MARKS, WEIGHTS, "--noise", "2")
    assert (found["input"], found["tableau"], found["two_candidates"]) == ("input1", 1, {})
    assert [own["candidate"] for own in found["candidates"]] == list("abcd")
    for row, own in enumerate(found["candidates"]):
        c = np.delete(MARKS, row, axis=0) - MARKS[row]
        assert (own["rivals"], own["differences"]) == ([x for x in "abcd" if x != own["candidate"]], c.tolist())
        assert all(own["models"][model]["harmony_differences"] == approx(c @ WEIGHTS) for model in MODELS)
        assert own["models"]["nhg"]["covariance"] == (4 * c @ c.T).tolist()
        assert own["models"]["normal-maxent"]["covariance"] == (4 + 4 * np.eye(3)).tolist()
        assert own["models"]["maxent"]["probability"] == approx(softmax(-MARKS @ WEIGHTS)[row])
        assert own["models"]["normal-maxent"]["probability"] == approx(
            normal_maxent(-MARKS @ WEIGHTS, 2)[row], abs=1e-6
        )


def test_two_candidates_in_python_and_in_print(tmp_path):
    data, lead = contests([[2, -1, 0]]), 1.5
    chances = {"maxent": expit(lead), "normal-maxent": norm.cdf(lead / 8**0.5), "nhg": norm.cdf(lead / 20**0.5)}
    spreads = {"maxent": math.nan, "normal-maxent": 8**0.5, "nhg": 20**0.5}
    result = hginterop.explain(data, weights=WEIGHTS, noise=2)
    for model, p in chances.items():
        own = result.binary[model]
        assert (own.logit, own.probit, own.sigma_d) == approx((logit(p), norm.ppf(p), spreads[model]), nan_ok=True)
    assert result.to_frame().query("candidate == 'a'").set_index("model").probability.to_dict() == approx(chances)
    assert result.to_frame().columns[0] == "model"
    assert result.to_frame().index.tolist() == list(range(6))
    assert repr(result) == "<Explanation of input1: maxent, normal-maxent, nhg>"
    text = run("explain", saved(data, tmp_path), "--weights", "1,0.5,0.75", "--noise", "2").out
    assert rounded([lead, logit(chances["nhg"]), lead / 20**0.5, 20**0.5], 3) in printed_rows(text, "NHG")


def test_a_probit_is_accurate_far_in_the_tail():
    for sign in (1, -1):
        assert hginterop.explain(contests([[sign]]), 1, [60], "nhg").binary["nhg"].probit == approx(60 * sign)


def test_one_candidate_has_no_steps_or_contrasts(tmp_path):
    found = explained(tmp_path, [[1, 0]], [1, 0])
    assert (found["surprises"], found["independence"], "matching_variance" in found) == ([], [], False)
    assert "covariance" not in found["candidates"][0]["models"]["nhg"]


class Telling(Bare):
    """Its steps show which candidate and rivals they are for."""

    def explain(self, violations, weights, candidate):
        rivals = np.delete(np.arange(len(violations)), candidate)
        steps = {"own": candidate, "rivals": rivals, "products": np.outer(rivals, rivals), "fixed": [1, 2]}
        steps["differences"] = violations[rivals] - violations[candidate]
        return [Working(key, key, value) for key, value in steps.items()]


@pytest.mark.parametrize(
    ("size", "asked", "worked"),
    [
        (32, [], range(32)),
        (33, [], range(30, 33)),
        (40, ["candidate2"], [1]),
        (40, [f"candidate{k}" for k in (9, 1, 5, 7)], [0, 4, 6, 8]),
    ],
)
def test_of_a_long_tableau_the_likeliest_are_worked_through(size, asked, worked):
    marks = np.outer(np.arange(size)[::-1], np.ones(size - 1))
    result = hginterop.explain(tableaux([marks]), 1, np.full(size - 1, 0.01), Telling, candidate=asked)
    assert [steps.candidate for steps in result.steps] == list(worked)
    for row, steps in zip(worked, result.steps, strict=True):
        first = list(worked) if asked else []
        rivals = sorted([k for k in dict.fromkeys([*first, *range(size)[::-1]]) if k != row][:31])
        assert steps.rivals.tolist() == rivals
        found = {
            key: result.working("bare", f"candidate{row + 1}", key)
            for key in ("own", "rivals", "products", "fixed", "differences")
        }
        assert (found["own"], found["rivals"].tolist(), found["fixed"].tolist()) == (row, rivals, [1, 2])
        assert np.array_equal(found["products"], np.outer(rivals, rivals))
        assert np.array_equal(found["differences"], marks[rivals] - marks[row])
    with pytest.raises(HGInteropError, match=r'no "sigma".*own, rivals'):
        result.working("bare", f"candidate{worked[0] + 1}", "sigma")


@pytest.mark.parametrize("size", [4000, 4001])
def test_a_huge_tableau_has_no_workings(size):
    class Counting(Logged):
        def explain(self, violations, weights, candidate):
            return [Working("count", "count", len(violations))]

    result = hginterop.explain(tableaux([np.arange(size)[:, None]]), 1, [1], Counting)
    assert [len(steps.workings["logged"]) for steps in result.steps] == [int(size == 4000)] * 3
    assert bool(result.notes) == (size > 4000)


@pytest.mark.parametrize("value", [math.nan, np.zeros((1, 1, 1))])
def test_malformed_steps_are_blamed(value):
    class Muddled(Bare):
        def explain(self, violations, weights, candidate):
            return [Working("odd", "odd", value)]

    with pytest.raises(hginterop.PluginError, match='explains "odd"'):
        hginterop.explain(contests([[1]]), 1, [1], Muddled)


INPUTS = ["/pat/", "pat", "/Pát ka/", "/ta/", "/ta/", "/ma/", "/ma/"]
LABELLED = tableaux([[[0], [k]] for k in (1, 2, 3, 4, 5, 6, 6)], inputs=INPUTS)


@pytest.mark.parametrize(
    ("wanted", "lead"),
    [("/pat/", 1), ("pat", 2), (" /pat/ ", 1), ("[Pa\u0301t ka]", 3), ("pátka", 3), (1, 1), (5, 5), (7, 6), ("ma", 6)],
)
def test_the_tableau_is_found_by_its_input_or_number(wanted, lead):
    result = hginterop.explain(LABELLED, wanted, [1], "maxent")
    assert result.binary["maxent"].logit == approx(lead)
    assert list(result.notes) == (
        ["2 tableaux have this input and the same violations. This is the first, number 6."] if wanted == "ma" else []
    )


@pytest.mark.parametrize(
    ("wanted", "options", "complaint"),
    [
        (None, {}, "say which tableau"),
        (0, {}, "from 1 to 7"),
        (8, {}, "from 1 to 7"),
        ("/ta/", {}, "different tableaux, numbers 4, 5[.]"),
        ("3", {}, 'no input "3". To pick one by its number'),
        ("/pata/", {}, 'Did you mean "/pat/"'),
        (1, {"candidate": "z"}, '/pat/ has no candidate "z"'),
        (1, {"fit": True}, "not both"),
    ],
)
def test_a_choice_that_picks_no_one_tableau_is_refused(wanted, options, complaint):
    with pytest.raises(HGInteropError, match=complaint):
        hginterop.explain(LABELLED, wanted, [1], **options)


def test_without_weights_the_whole_file_is_fitted_first(tmp_path):
    data = contests([[1, 0], [1, 0], [0, 1]], [[25, 1], [5, 9], [0, 0]])
    result = hginterop.explain(data, 2)
    assert [own.logit for own in result.binary.values()] == approx([math.log(3)] * 3)
    assert result.notes[0].startswith("There are no weights, so each model was first fitted")
    bounded = hginterop.explain(data, 2, models="maxent", max_weight=0.5)
    assert (bounded.binary["maxent"].logit, bounded.notes[0][:10]) == (approx(0.5), "Each model")
    marked = ["0.500000?" in run("explain", saved(data, tmp_path), "--tableau", k).out for k in (2, 3)]
    assert marked == [False, True]
    with pytest.raises(HGInteropError, match="there are no weights"):
        hginterop.explain(contests([[1]]))


def surprises(folder, kind, marks, weights, *options):
    return [own for own in explained(folder, marks, weights, *options)["surprises"] if own["kind"] == kind]


def test_equal_harmony_with_unequal_probability(tmp_path):
    marks, weights = np.array([[0, 1, 1], [1, 0, 0], [0, 2, 0]]), [1.2, 0.7, 0.7]
    p = triangle_nhg(marks, weights)
    (found,) = surprises(tmp_path, "equal-harmony", marks, weights)
    assert (found["models"], found["candidates"]) == (["nhg"], ["c", "a"])
    assert found["text"].startswith(
        f"c and a have the same harmony, -1.4, but NHG gives them {p[2]:.4f} and {p[0]:.4f}."
    )


def test_lower_harmony_with_higher_probability(tmp_path):
    marks, weights = np.array([[0, 1, 1], [1, 0, 0], [0, 2, 0]]), [1.2, 0.71, 0.7]
    (found,) = surprises(tmp_path, "lower-harmony-likelier", marks, weights)
    assert found["text"].startswith("c has a lower harmony than a, -1.42 against -1.41, but NHG")
    assert not surprises(tmp_path, "equal-harmony", marks, weights)


def test_only_the_three_widest_gaps_are_told(tmp_path):
    marks = np.array([[1, 1, 1], [3, 0, 0], [0, 2, 1], [0, 3, 0], [0, 0, 3]])
    found = surprises(tmp_path, "equal-harmony", marks, [1, 1, 1])
    assert len(found) == 3
    assert all(own["candidates"][0] in "bde" and own["candidates"][1] in "ac" for own in found)


def test_nothing_is_surprising_in_a_plain_tableau(tmp_path):
    assert explained(tmp_path, np.eye(3), [1, 1, 2])["surprises"] == []


def test_a_bounded_candidate_that_wins(tmp_path):
    (found,) = surprises(tmp_path, "bounded-wins", [[1, 1], [0, 1]], [5, 1])
    assert (found["models"], found["candidates"]) == (MODELS, ["a"])
    assert found["text"].startswith("a is harmonically bounded by b,")
    assert (
        f"{expit(-5):.4f} under MaxEnt, {norm.cdf(-5 / 2**0.5):.4f} under Normal MaxEnt, under 0.0001 under NHG. Noise"
        in found["text"]
    )


@pytest.mark.parametrize(
    ("middle", "bounded"), [(1.5, True), (1, True), (0.999, False), (0.9999999, False), (0.5, False)]
)
def test_collective_bounding(tmp_path, middle, bounded):
    found = surprises(tmp_path, "bounded-wins", [[2, 0], [middle, middle], [0, 2]], [1, 2], "--model", "maxent")
    assert [own["text"][:25] for own in found] == (["b is collectively bounded"] if bounded else [])


def test_at_most_three_bounded_candidates_are_told_and_the_reason_once(tmp_path):
    found = surprises(tmp_path, "bounded-wins", [[4], [3], [2], [1], [0]], [1], "--model", "maxent")
    assert [(own["candidates"], "Noise on" in own["text"]) for own in found] == [
        (["d"], True),
        (["c"], False),
        (["b"], False),
    ]


def test_a_candidate_that_never_wins(tmp_path):
    found = surprises(tmp_path, "never-wins", [[2, 0], [1, 1], [0, 2]], [1, 2])
    assert [(own["models"], own["candidates"]) for own in found] == [(["nhg"], ["b"])]
    assert found[0]["text"].startswith("b can never win under NHG, whatever the weights")

    class Hard(Bare):
        def log_probabilities(self, batch, weights):
            return np.where(batch.violations @ weights > 0, -np.inf, 0)

    (never,) = hginterop.explain(contests([[1]]), 1, [1], Hard).surprises
    assert "at these weights" in never.text


def test_a_weight_of_zero_that_matters(tmp_path):
    (found,) = surprises(tmp_path, "zero-weight", [[0, 0, 1, 0], [1, 2, 1, 0]], [1, 0, 0, 0])
    assert (found["models"], found["constraints"]) == (["nhg"], ["B"])
    assert found["text"].startswith(
        "B has weight 0 but still matters under NHG: a weight of 0 still gets noise. Without it,"
    )
    before, after = norm.cdf(5**-0.5), norm.cdf(1)
    assert found["text"].endswith(
        (f"a would go from {before:.4f} to {after:.4f}.", f"b would go from {1 - before:.4f} to {1 - after:.4f}.")
    )
    assert not surprises(tmp_path, "zero-weight", [[0, 0], [1, 0.02]], [1, 0])


@pytest.mark.parametrize(("idle", "told"), [(500, 0), (501, 1)])
def test_very_many_weights_of_zero_are_removed_together(idle, told):
    """Each alone moves the probability by too little to mention."""
    result = hginterop.explain(contests([[1] + [0.01] * idle]), 1, [1] + [0] * idle, "nhg")
    assert ["have weight 0 but matter" in own.text for own in result.surprises if own.kind == "zero-weight"] == [
        True
    ] * told


def test_identical_candidates(tmp_path):
    marks = np.eye(5)[[0, 1, 0, 2, 1, 1, 3, 3, 4, 4]]
    found = surprises(tmp_path, "identical", marks, [1] * 5, "--model", "maxent")
    assert [own["candidates"] for own in found] == [["a", "c"], ["b", "e", "f"], ["g", "h"]]


def test_how_ratios_move_when_a_third_candidate_goes(tmp_path):
    marks = np.vstack([[3, 3, 3], MARKS])
    harmony = -marks @ WEIGHTS
    found = explained(tmp_path, marks, WEIGHTS, "--model", "maxent", "--model", "normal-maxent")["independence"]
    expected = [(pair, gone) for gone in "edcb" for pair in combinations("bcde".replace(gone, ""), 2)]
    assert [(tuple(own["ratio"]), own["removed"]) for own in found] == expected
    for own in found:
        i, j, gone = map("abcde".index, [*own["ratio"], own["removed"]])
        before, after = normal_maxent(harmony), np.insert(normal_maxent(np.delete(harmony, gone)), gone, 0)
        normal, plain = own["models"]["normal-maxent"], own["models"]["maxent"]
        assert (normal["before"], normal["after"]) == approx((before[i] / before[j], after[i] / after[j]), rel=1e-5)
        assert (plain["before"], plain["after"]) == approx((math.exp(harmony[i] - harmony[j]),) * 2)
        assert (normal["moves"], plain["moves"]) == (harmony[i] != harmony[j], False)


def test_a_ratio_with_a_candidate_that_could_not_win_before(tmp_path):
    found = explained(tmp_path, [[2, 0], [1, 1], [0, 2]], [1, 2], "--model", "nhg")["independence"]
    ratios = {own["removed"]: own["models"]["nhg"] for own in found}
    odds = norm.cdf(0.5**0.5) / norm.sf(0.5**0.5)
    assert [ratios["a"][key] for key in ("before", "after", "moves")] == [0, approx(odds), True]
    assert [ratios["b"][key] for key in ("before", "after", "moves")] == [approx(odds), approx(odds), False]


@pytest.mark.parametrize(
    ("error", "relative", "total"), [(None, None, 4e-4), (1e-3, None, 1e-3 * (3 + 3 + 2 + 2)), (1e-3, 0.02, 0.08)]
)
def test_a_ratios_error_is_the_sum_of_those_of_its_four_probabilities(error, relative, total):
    class Stated(Bare):
        def estimate(self, batch, weights):
            logs = self.log_probabilities(batch, weights)
            return hginterop.Estimate(logs, *(own and np.full(len(logs), own) for own in (error, relative)))

    removal = hginterop.explain(tableaux([np.eye(3)]), 1, [1, 1, 1], Stated).removals[0]
    assert removal.ratios["bare"].relative_error == approx(total, rel=1e-4)


@pytest.mark.parametrize(("size", "count"), [(2, 0), (3, 3), (200, 12), (201, 1)])
def test_a_big_tableau_loses_only_its_third_candidate(size, count):
    found = hginterop.explain(tableaux([np.arange(size)[::-1, None]]), 1, [1], Bare).removals
    assert len(found) == count
    assert count != 1 or (found[0].first, found[0].second, found[0].removed) == (199, 200, 198)


@pytest.mark.parametrize("lead", [0.01, 1, 4, 20])
@pytest.mark.parametrize("models", [MODELS, ["maxent"], ["normal-maxent"], [Bare]])
def test_with_two_candidates_the_matching_variance_is_exact(lead, models):
    """Φ(h / σ√2) = expit(h)."""
    match = hginterop.explain(contests([[1]]), 1, [lead], models).match
    assert match.variance == approx((lead / norm.isf(expit(-lead))) ** 2 / 2, rel=1e-4)
    assert match.largest_difference == approx(0, abs=1e-5)


@pytest.mark.parametrize("scale", [1, 5])
def test_the_matching_variance_has_the_least_divergence(tmp_path, scale):
    harmony = -scale * MARKS @ WEIGHTS
    best = minimize_scalar(lambda v: -softmax(harmony) @ np.log(normal_maxent(harmony, v**0.5)), bounds=(0.5, 9))
    found = explained(tmp_path, MARKS, scale * WEIGHTS)["matching_variance"]
    chances = normal_maxent(harmony, best.x**0.5)
    assert found["variance"] == approx(best.x, rel=1e-4)
    assert found["probabilities"] == approx(chances, abs=1e-5)
    assert found["largest_difference"] == approx(np.abs(chances - softmax(harmony)).max(), abs=1e-5)


@pytest.mark.parametrize(("lead", "reason"), [(0, "same harmony"), (5e-4, "same harmony"), (22, "so far ahead")])
def test_a_tableau_that_does_not_determine_the_variance(lead, reason):
    match = hginterop.explain(contests([[1]]), 1, [lead]).match
    assert math.isnan(match.variance)
    assert reason in match.reason


@pytest.mark.parametrize("model", ["nhg", Logged])
def test_there_is_no_match_without_a_uniform_model_of_plain_weights(model):
    assert hginterop.explain(contests([[1]]), 1, [1], model).match is None


@pytest.mark.parametrize("seed", range(6))
def test_bounding_in_random_tableaux_against_a_sweep_of_weights(seed):
    """With two constraints and whole violations up to 9, a candidate that can be the best is so on a wide arc."""
    rng = np.random.default_rng(seed)
    marks = np.column_stack([np.sort(rng.choice(10, 5, replace=False)), np.sort(rng.choice(10, 5))[::-1]]) * 10.0 ** (
        seed - 3
    )
    angles = np.linspace(0.001, np.pi / 2 - 0.001, 1000)
    winners = set((marks @ [np.cos(angles), np.sin(angles)]).argmin(axis=0).tolist())
    found = hginterop.explain(tableaux([marks]), 1, [0, 1e-9], Bare).surprises
    told = sorted("abcde".index(own.candidates[0]) for own in found if own.kind == "bounded-wins")
    assert set(told) <= set(range(5)) - winners
    assert len(told) == min(3, 5 - len(winners))


@pytest.mark.parametrize(("rank", "rival", "told"), [(16, 0.5, 1), (17, 0.5, 0), (64, 0, 1), (65, 0, 0)])
def test_bounding_is_looked_for_among_the_likeliest(rank, rival, told):
    """Only the least likely candidate is bounded: by the first two together, or by the first alone."""
    marks = np.eye(rank - 1)
    last = (1 - rival) * marks[0] + rival * marks[1] + 0.25 * marks[2]
    found = hginterop.explain(tableaux([[*marks, last]]), 1, np.ones(rank - 1), Logged).surprises
    assert len(found) == told


@pytest.mark.parametrize(("error", "told"), [(None, 1), (0.04, 1), (0.06, 0)])
def test_a_gap_within_the_stated_errors_is_no_surprise(error, told):
    class Biased(Bare):
        def estimate(self, batch, weights):
            return hginterop.Estimate(np.log([0.55, 0.45]), error and np.full(2, error))

    found = hginterop.explain(tableaux([np.eye(2)]), 1, [1, 1], Biased, tolerance=0.1).surprises
    assert [own.kind for own in found] == ["equal-harmony"] * told


def test_rankings_have_no_harmony_to_be_surprised_at():
    result = hginterop.explain(tableaux([np.eye(2)]), 1, [0, 0], Ranked)
    assert (list(result.surprises), result.steps[0].harmony_differences, result.match) == ([], {}, None)


def test_even_of_two_tableaux_one_must_be_chosen():
    with pytest.raises(HGInteropError, match="say which tableau"):
        hginterop.explain(contests([[1], [2]]), weights=[1])
