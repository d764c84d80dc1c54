"""The pairs and squares that a diagnosis finds, against a search of every two contexts, and their intervals."""

import math
from collections import Counter, defaultdict
from itertools import combinations, permutations, product

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx
from scipy.linalg import null_space, orth
from scipy.special import logit, softmax
from scipy.stats import binomtest, norm

import hginterop
from tests.statistics import peers
from tests.statistics.samples import MODELS, VOWELS, R, contests, printed_rows, rounded, saved, tableaux
from tests.support import run

SCALES = {"logit": logit, "probit": norm.ppf}
CORNERS = ["top_left", "top_right", "bottom_left", "bottom_right"]


def unsigned(vector):
    return max(tuple(vector + 0.0), tuple(0.0 - vector))


def scattered(seed, width, count=14):
    """Distinct violation differences, none the mirror image of another, with counts."""
    rng = np.random.default_rng(seed)
    drawn = rng.choice([-1, 0, 0, 1, 2], (count, width))
    differences = np.array([*{unsigned(row): row for row in drawn if row.any()}.values()])
    return differences, rng.integers(5, 200, (len(differences), 2))


def all_pairs(differences):
    """For each change that recurs, its pairs (i, j, s): from context i to context j, mirrored if s is -1."""
    pairs = defaultdict(list)
    for (i, j), s in product(combinations(range(len(differences)), 2), (1, -1)):
        if np.count_nonzero(change := s * differences[j] - differences[i]) <= 2:
            pairs[unsigned(change)].append((i, j, s))
    return {change: own for change, own in pairs.items() if len(own) > 1}


def uniformity(differences, counts, pairs, link):
    """G² and df for the hypothesis that each pair's change on the scale is its change of violations times one b."""
    used = sorted({k for i, j, _ in pairs for k in (i, j)})
    axes = np.eye(len(differences))[:, used]
    equations = [[*(s * axes[j] - axes[i]), *(differences[i] - s * differences[j])] for i, j, s in pairs]
    return peers.regression(orth(null_space(equations)[: len(used)], rcond=1e-9), counts[used], link)[:2]


def diagnosis(data, folder, *options):
    return run("diagnose", saved(data, folder), "--model", "maxent", "--json", *options).json["diagnosis"]


def vector(change, width):
    return np.array([change.get(name, 0) for name in "ABCDEFG"[:width]])


@pytest.mark.parametrize(("seed", "width"), [(0, 2), (1, 3), (2, 3), (3, 4), (4, 4), (5, 5)])
def test_every_pair_is_found_once_and_tested(tmp_path, seed, width):
    differences, counts = scattered(seed, width, 5 * width)
    expected, found = all_pairs(differences), diagnosis(contests(differences, counts), tmp_path, "--most", "500")
    changes = {unsigned(vector(own["change"], width)): own for own in found["changes"]}
    assert (found["contexts"], found["changes_found"]) == (len(differences), len(expected))
    assert {change: own["pairs_found"] for change, own in changes.items()} == {c: len(p) for c, p in expected.items()}
    for change, own in changes.items():
        assert next(iter(own["change"].values())) > 0
        listed = [[int(context["input"][5:]) - 1 for context in pair["contexts"]] for pair in own["pairs"]]
        assert sorted(map(sorted, listed)) == sorted([i, j] for i, j, _ in expected[change])
        for pair, places in zip(own["pairs"], listed, strict=True):
            start, end = (np.array(context["differences"]) for context in pair["contexts"])
            assert (end - start).tolist() == vector(own["change"], width).tolist()
            assert np.sign(end + start) @ np.sign(end - start) >= 0
            for context, k in zip(pair["contexts"], places, strict=True):
                sign = 1 if context["candidate"] == "a" else -1
                assert context["differences"] == (sign * differences[k]).tolist()
                assert context["frequencies"] == counts[k, ::sign].tolist()
        for link, test in own["tests"].items():
            statistic, df = uniformity(differences, counts, expected[change], link)
            assert (test["statistic"] or 0, test["df"]) == approx((statistic, df), abs=1e-4)
    for link, test in found["joint"].items():
        everything = [pair for own in expected.values() for pair in own]
        assert (test["statistic"], test["df"]) == approx(uniformity(differences, counts, everything, link), abs=1e-3)
        tests = [own["tests"][link] for own in found["changes"] if own["tests"][link]["df"]]
        assert [own["p_holm"] for own in tests] == approx(peers.holm([own["p"] for own in tests]), abs=0)


def support(context):
    """About one over the variance of the logit."""
    own, rival = context["frequencies"]
    return (own + rival) / (own + rival + 1) / (1 / (own + 0.5) + 1 / (rival + 0.5))


@pytest.mark.parametrize("seed", range(3))
def test_the_best_supported_come_first_and_a_limit_keeps_them(tmp_path, seed):
    differences, counts = scattered(seed, 3)
    data = contests(differences, counts // [15, 25] + [0, 1])
    whole = diagnosis(data, tmp_path, "--most", "500")
    pairs = [[1 / sum(1 / support(c) for c in pair["contexts"]) for pair in own["pairs"]] for own in whole["changes"]]
    corners = [min(map(support, square["contexts"])) for square in whole["squares"]]
    for sizes in (*pairs, corners, [sum(own[1:]) for own in pairs]):
        assert sizes == approx(sorted(sizes, reverse=True))
    few = diagnosis(data, tmp_path, "--most", "2")
    assert [own["pairs"] for own in few["changes"]] == [own["pairs"][:2] for own in whole["changes"][:2]]
    assert [own["pairs_found"] for own in few["changes"]] == [own["pairs_found"] for own in whole["changes"][:2]]
    assert [own["contexts"] for own in few["squares"]] == [own["contexts"] for own in whole["squares"][:2]]
    assert few["joint"] == whole["joint"]


@pytest.mark.parametrize("seed", range(4))
def test_every_square_is_found_once_and_tested(tmp_path, seed):
    differences, counts = scattered(seed, 3, 24)
    sides = {tuple(sign * row): k for k, row in enumerate(differences) for sign in (1, -1)}

    def unordered(corners):
        return frozenset(frozenset(tuple(sign * np.array(corner)) for corner in corners) for sign in (1, -1))

    expected = set()
    for corner, (across, down) in product(differences, combinations(np.array(list(sides)), 2)):
        square = [tuple(corner), tuple(across), tuple(down), tuple(across + down - corner)]
        if not ((across - corner) * (down - corner)).any() and len({sides.get(own) for own in square} - {None}) == 4:
            expected.add(unordered(square))
    squares = diagnosis(contests(differences, counts), tmp_path, "--most", "500")["squares"]
    found = [unordered([context["differences"] for context in square["contexts"]]) for square in squares]
    assert (len(found), set(found)) == (len(expected), expected)
    for square in squares:
        a, b, c, d = (np.array(context["differences"]) for context in square["contexts"])
        across, down = vector(square["across"], 3), vector(square["down"], 3)
        assert np.array_equal([b - a, d - c, c - a], [across, across, down])
        assert (len(square["across"]), min(square["across"])) < (len(square["down"]), min(square["down"]))
        assert all(next(iter(square[edge].values())) > 0 for edge in ("across", "down"))
        seen = np.array([context["frequencies"] for context in square["contexts"]])
        for link, scale in SCALES.items():
            assert square[link]["observed"] == approx(scale(seen[:, 0] / seen.sum(axis=1)) @ [1, -1, -1, 1])
            additive = peers.regression([[1, 0, 0], [1, 1, 0], [1, 0, 1], [1, 1, 1]], seen, link)
            assert (square["tests"][link]["statistic"], square["tests"][link]["df"]) == approx(additive[:2], abs=1e-4)
    tests = [square["tests"]["logit"] for square in squares]
    assert [test["p_holm"] for test in tests] == approx(peers.holm([test["p"] for test in tests]), abs=0)


def test_a_squares_edge_may_change_many_constraints():
    rows = [[1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 1, 0, 0, 0], [1, 0, 0, 0, 1, 1, 1], [1, 1, 1, 1, 1, 1, 1]]
    result = hginterop.diagnose(contests(rows, [[10, 10], [20, 10], [30, 10], [50, 10]]), "maxent")
    (square,) = result.squares_frame().itertuples()
    assert (square.across, square.down) == ("B +1, C +1, D +1", "E +1, F +1, G +1")
    assert (square.logit, square.maxent_logit) == approx((math.log(5 / 6), 0))
    assert [getattr(square, f"{corner}_frequency") for corner in CORNERS] == [10, 20, 30, 50]
    assert result.to_frame().empty


def recovered(rates, limits, signs, scale):
    """The method of variance estimates recovery, for a signed sum of rates on a scale."""
    values, ends = scale(np.array(rates)), scale(np.array(limits))
    reach = np.array([np.abs(end - value)[::sign] for value, end, sign in zip(values, ends, signs, strict=True)])
    return values @ signs + np.array([0, -np.linalg.norm(reach[:, 0]), np.linalg.norm(reach[:, 1])])


@pytest.mark.parametrize("level", [0.8, 0.95])
def test_intervals_combine_rs_wilson_limits(level):
    data = hginterop.read(VOWELS)
    result = hginterop.diagnose(data, "maxent", level=level)
    limits, rates = R[f"wilson {level}"].reshape(-1, 2), data.observed[::2]
    frames = [
        (result.to_frame(), {"from": -1, "to": 1}),
        (result.squares_frame(), dict(zip(CORNERS, [1, -1, -1, 1], strict=True))),
    ]
    for frame, places in frames:
        assert len(frame) >= 10
        for (_, row), (link, scale) in product(frame.iterrows(), SCALES.items()):
            at = [data.inputs.index(row[f"{place}_input"]) for place in places]
            signs = [sign if row[f"{place}_candidate"] == "vowel" else -sign for place, sign in places.items()]
            assert row[[link, f"{link}_low", f"{link}_high"]].tolist() == approx(
                recovered(rates[at], limits[at], signs, scale)
            )


LADDER = [[1, 0, 0, 0], [1, 0, 0, 1], [0, 2, 3, 0], [0, 2, 3, 1]]
"""Two pairs, each of which adds a violation of D."""


def wilson(own, rival):
    return tuple(binomtest(own, own + rival).proportion_ci(method="wilson"))


def test_the_printed_pairs(tmp_path):
    counts = [[12, 28], [33, 17], [20, 20], [9, 3]]
    text = run("diagnose", saved(contests(LADDER, counts), tmp_path), "--model", "maxent").out
    rows = printed_rows(text, "D +1", "input1 (a : b)", "input2 (a : b)", "12/40 → 33/50")
    for row, scale in zip(rows, SCALES.values(), strict=True):
        assert row[:3] == rounded(recovered([0.3, 0.66], [wilson(12, 28), wilson(33, 17)], [-1, 1], scale), 2)


@pytest.mark.parametrize("link", SCALES)
@pytest.mark.parametrize(
    ("start", "end"), [([0, 20], [15, 5]), ([15, 5], [0, 9]), ([3, 5], [20, 0]), ([0, 8], [20, 0])]
)
def test_a_rate_of_zero_or_one_gets_half_an_observation_and_an_open_interval(start, end, link):
    frame = hginterop.diagnose(contests(LADDER, [start, end, [9, 9], [9, 9]]), "maxent").to_frame()
    rates = [(own[0] + 0.5 * (0 in own)) / (sum(own) + (0 in own)) for own in (start, end)]
    expected = recovered(rates, [wilson(*start), wilson(*end)], [-1, 1], SCALES[link])
    assert frame.set_index("from_input").loc["input1", [link, f"{link}_low", f"{link}_high"]].tolist() == approx(
        expected
    )


@pytest.mark.parametrize("both", [[0, 20], [20, 0]])
def test_two_rates_at_the_same_extreme_say_nothing(both):
    frame = hginterop.diagnose(contests(LADDER, [both, both, [9, 9], [9, 9]]), "maxent").to_frame()
    assert frame.set_index("from_input").loc["input1", ["logit", "logit_low", "probit_high"]].isna().all()


def test_proportions_give_changes_but_no_intervals_or_tests():
    result = hginterop.diagnose(contests(LADDER, [[0.5, 0.5], [0.75, 0.25], [0.5, 0.5], [1, 0]]), "maxent")
    frame = result.to_frame()
    assert frame.logit.tolist() == approx([math.log(3), math.inf])
    assert frame[["logit_low", "logit_high"]].isna().all(axis=None)
    assert (result.joint, len(result.tests_frame()), len(result.conclusion)) == ({}, 0, 1)
    assert "sample size is unknown" in result.conclusion[0]
    assert result.squares_frame().logit_p.isna().all()


def test_each_models_predicted_changes_agree_with_r():
    data = hginterop.read(VOWELS)
    frame = hginterop.diagnose(data).to_frame()
    start, end = (frame[f"{place}_input"].map(data.inputs.index) for place in ("from", "to"))
    signs = [np.where(frame[f"{place}_candidate"] == "vowel", 1, -1) for place in ("from", "to")]
    for model, (link, scale) in product(MODELS, SCALES.items()):
        values = scale(R[f"{model} fitted"])
        assert frame[f"{model}_{link}"].tolist() == approx(signs[1] * values[end] - signs[0] * values[start], abs=1e-4)

    differences = data.violations[1::2] - data.violations[::2]
    leads, spreads = differences @ R["nhg weights"], np.linalg.norm(differences, axis=1)
    h, change, before, after = (
        signs[0] * leads[start],
        signs[1] * leads[end] - signs[0] * leads[start],
        spreads[start],
        spreads[end],
    )
    terms = {"harmony": h, "harmony_change": change, "sigma_d": before, "sigma_d_after": after}
    terms |= {"rescaling": h / after - h / before, "direct": change / after}
    for name, values in terms.items():
        assert frame[f"nhg_{name}"].tolist() == approx(values, abs=1e-4)
    assert [name for name in frame if name.endswith("_direct")] == ["nhg_direct"]


def test_a_model_whose_probit_is_not_a_lead_over_its_noise_has_no_split():
    frame = hginterop.diagnose(contests(LADDER, [[20, 10], [30, 10], [40, 10], [60, 10]]), "censored-nhg").to_frame()
    assert not [name for name in frame if name.endswith("_direct")]
    assert frame["censored-nhg_probit"].notna().all()


def test_a_prediction_that_rests_on_a_weight_without_bound_is_withheld():
    frame = hginterop.diagnose(contests(LADDER, [[20, 10], [40, 10], [10, 0], [10, 0]]), ["maxent", "nhg"]).to_frame()
    assert frame.maxent_logit.tolist() == approx([math.log(2), math.nan], nan_ok=True)
    assert frame.nhg_direct.isna().tolist() == [False, True]


def test_tableaux_with_the_same_differences_are_one_context_named_after_the_most_frequent(tmp_path):
    marks = [[[0, 0, 0, 0], row] for row in LADDER] + [[[3, 1, 0, 0], [2, 1, 0, 0]]] * 3
    counts = [[5, 5], [30, 10], [9, 9], [9, 9], [7, 13], [7, 13], [0, 0]]
    (change,) = diagnosis(tableaux(marks, counts, inputs=list("pqrsutv")), tmp_path)["changes"]
    context = change["pairs"][0]["contexts"][0]
    assert [context[key] for key in ("input", "candidate", "rival", "tableaux", "frequencies")] == [
        "t",
        "b",
        "a",
        3,
        [31, 19],
    ]


@pytest.mark.parametrize("unit", [0.1, 1 / 3, 1e-9, 1e9, 1234.5])
def test_fractions_of_violations_pair_as_whole_ones_do(unit):
    marks = np.array([[[0, 0, k], [1, 0, k + gap]] for k, gap in ((1, 1), (1, 2), (4, 3))]) * [1, 1, unit]
    frame = hginterop.diagnose(tableaux(marks, [[20, 10], [30, 10], [50, 10]]), "maxent").to_frame()
    assert frame.query("from_candidate == to_candidate").change.tolist() == [f"C {unit:+.4g}"] * 2


def test_constraints_with_one_name_are_told_apart_and_one_left_out_is_ignored():
    rows, counts = [[1, 0, 0, 0, 0], [1, 0, 1, 1, 3], [0, 3, 3, 2, 0], [0, 3, 4, 3, 5]], [[20, 10]] * 4
    result = hginterop.diagnose(contests(rows, counts, constraints=list("ABXXE")), "maxent", leave_out="E")
    assert set(result.to_frame().change) == {"X #3 +1, X #4 +1"}
    assert repr(result) == "<Diagnosis: 1 changes, 2 pairs, 0 squares>"


def triples():
    """In each tableau, a meets b and c. Every second tableau gives b one more violation, of E."""
    marks = [[[0] * 5, [1, 0, k, k, e], [0, 5 + k, 3 + 2 * k, 7 + 3 * k, 0]] for k in (0, 4) for e in (0, 1)]
    return marks, np.array([[50, 30, 20], [60, 20, 25], [40, 35, 12], [70, 10, 18]])


def test_larger_tableaux_give_pairwise_odds_and_no_observation_is_tested_twice():
    marks, counts = triples()
    result = hginterop.diagnose(tableaux(marks, counts))
    frame = result.to_frame().query("change == 'E +1'")
    assert len(frame) == 4
    for row in frame.itertuples():
        own, t = "abc".index(row.from_candidate), int(row.from_input[-1]) - 1
        assert (row.from_rival, row.to_rival, row.to_candidate) == ("b", "b", row.from_candidate)
        assert row.logit == approx(math.log(counts[t + 1, own] / counts[t + 1, 1] * counts[t, 1] / counts[t, own]))
    assert frame.maxent_logit.tolist() == approx([hginterop.fit(tableaux(marks, counts)).weights[4]] * 4)
    assert frame.probit.isna().all()
    tests = result.tests_frame().set_index(["change", "scale"]).loc["E +1"]
    expected = peers.regression([[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1]], counts[:, :2])
    assert tests.loc["logit", ["statistic", "df", "contexts"]].tolist() == approx([*expected[:2], 4], abs=1e-5)
    assert tests.df["probit"] == 0
    assert ["pairwise odds" in note for note in result.notes] == [True]


def test_the_probit_uses_only_the_tableaux_of_two():
    marks = [[[0, 0, 0, 0], row] for row in LADDER] + [[[0, 0, 0, 0], LADDER[0], [9, 9, 9, 9]]]
    counts = [[20, 20], [30, 10], [15, 9], [19, 9], [10, 70, 0]]
    result = hginterop.diagnose(tableaux(marks, counts), ["maxent", "nhg"])
    row = result.to_frame().query("change == 'D +1'").set_index("from_input").loc["input1"]
    assert (row.logit, row.probit, row.nhg_sigma_d) == approx((math.log(9), norm.ppf(0.75), 1))
    tests, x = (
        result.tests_frame().set_index(["change", "scale"]).statistic,
        [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1]],
    )
    assert tests["D +1", "probit"] == approx(peers.regression(x, counts[:4], "probit")[0], abs=1e-5)
    assert tests["D +1", "logit"] == approx(peers.regression(x, [[30, 90], *counts[1:4]])[0], abs=1e-5)


def test_identical_candidates_keep_the_odds_of_one_and_parses_are_left_out():
    marks = [[[0, 0, 0, 0], row] for row in LADDER]
    marks[1] = [LADDER[1], [0, 0, 0, 0], LADDER[1]]
    counts = [[20, 20], [4, 30, 8], [9, 9], [9, 9]]
    labels = [["a", "b"], ["z", "a", "y"], ["a", "b"], ["a", "b"]]
    data = tableaux(marks, counts, candidates=labels)
    row = hginterop.diagnose(data, "maxent").to_frame().set_index("from_input").loc["input1"]
    assert (row.to_rival, row.to_rival_frequency, row.logit) == ("y", 6, approx(math.log(5)))
    assert row.maxent_logit == approx(hginterop.fit(data).weights[3])
    hidden = hginterop.diagnose(
        tableaux(marks, [[20, 20], [12, 30, 0], [9, 9], [9, 9]], "ab" + "bab" + "abab"), "maxent"
    )
    assert hidden.to_frame().empty
    assert "several parses" in hidden.notes[-1]


@pytest.mark.parametrize("size", [8, 9, 13])
def test_of_a_long_tableau_the_candidates_that_the_whole_file_favours_are_compared(tmp_path, size):
    """The last candidate of the first tableau is frequent by chance, which must not get it chosen."""
    steps = np.random.default_rng(size).permutation(2 ** np.arange(size - 1) / 2**size + np.arange(size - 1))
    marks = [np.column_stack([[*steps, size], np.zeros(size), np.zeros(size)]) for _ in range(2)]
    for own in marks:
        own[:, 1] = own[:, 0] ** 2
    marks[1][:, 2] = marks[1][:, 0] > 0.9
    counts = [np.rint(900 * softmax(-0.6 * own[:, 0])) for own in marks]
    counts[0][-1] = 40
    result = hginterop.diagnose(tableaux(marks, counts), "maxent", most=500)
    frame = result.to_frame()
    compared = {*frame.from_candidate, *frame.from_rival, *frame.to_candidate, *frame.to_rival}
    assert compared == {chr(ord("a") + k) for k in np.argsort(marks[0][:, 0])[:8]}
    assert any("only the 8 likeliest" in note for note in result.notes) == (size > 8)


def test_in_a_file_with_too_many_pairs_the_most_frequent_contexts_are_searched():
    count = 400
    frequencies = 5 + np.arange(count)
    data = contests(np.column_stack([np.ones(count), 1 + np.arange(count)]), np.column_stack([frequencies] * 2))
    result = hginterop.diagnose(data, "maxent", most=2)
    (note,) = result.notes
    searched = int(note.split()[5])
    assert 100 < searched < 300
    assert note.endswith("contexts with the most observations, of 400.")
    assert (result.joint["logit"].df, result.joint["logit"].statistic) == approx((searched - 2, 0), abs=1e-6)
    assert result.to_frame().from_frequency.min() > 400


@pytest.mark.parametrize("most", [1, 10_001, 2.5])
def test_the_number_to_list_is_checked(most):
    with pytest.raises(hginterop.HGInteropError):
        hginterop.diagnose(contests([[1]], [[3, 1]]), "maxent", most=most)


def test_fractions_are_told_apart_however_close_and_summed_exactly():
    """The steps of 1/3 and of 1/7 each recur, but for one that is off by a billionth."""
    sizes = [1 / 3, 2 / 3, 1 / 16, 1 / 16 + 1 / 3, 5 / 7, 6 / 7, 1 / 13, 1 / 13 + 1 / 7, 0.5, 0.5 + 1 / 7 + 1e-9]
    rows = [[size, 1 + k // 2, 3 + 2 * (k // 2), 7 + 3 * (k // 2)] for k, size in enumerate(sizes)]
    frame = hginterop.diagnose(contests(rows, [[20, 10]] * 10), "maxent").to_frame()
    assert frame.change.value_counts().to_dict() == {"A +0.3333": 2, "A +0.1429": 2}


def test_the_diagonal_of_simpler_squares_is_no_edge():
    """A cube in four constraints has 24 faces, and 48 + 12 squares with an edge across two. None is across three."""
    rows = [[9, 5, 7, *corner] for corner in product((0, 1), repeat=4)]
    frame = hginterop.diagnose(contests(rows, [[20 + k, 10] for k in range(16)]), "maxent", most=500).squares_frame()
    widths = [(row.across.count("1"), row.down.count("1")) for row in frame.itertuples()]
    assert Counter(widths) == {(1, 1): 24, (1, 2): 48, (2, 2): 12}


def crowded(seed):
    rng = np.random.default_rng(seed)
    marks = [rng.permutation(list(product((0, 1), (0, 1), (0, 1, 2))))[: rng.integers(2, 5)] for _ in range(9)]
    return marks, [rng.integers(1, 60, len(own)) for own in marks]


@pytest.mark.parametrize("seed", range(4))
def test_in_larger_tableaux_no_pair_or_square_shares_a_candidates_tokens(tmp_path, seed):
    marks, counts = crowded(seed)
    cells = defaultdict(list)
    for t, own in enumerate(marks):
        for i, j in permutations(range(len(own)), 2):
            cells[tuple(own[j] - own[i])].append(((t, i), (t, j)))
    found = diagnosis(tableaux(marks, counts), tmp_path, "--most", "500")
    assert found["contexts"] == len(cells) / 2
    # Where one candidate is in two contests with the same difference, only one of them counts.
    plain = {d: own for d, own in cells.items() if len({cell for contest in own for cell in contest}) == 2 * len(own)}
    tokens = {d: {cell for contest in own for cell in contest} for d, own in plain.items()}
    listed = [own["contexts"] for own in found["squares"] + [p for own in found["changes"] for p in own["pairs"]]]
    assert found["squares"]
    for contexts in listed:
        known = [context for context in contexts if tuple(context["differences"]) in plain]
        for first, second in combinations(known, 2):
            assert not tokens[tuple(first["differences"])] & tokens[tuple(second["differences"])]
        for context in known:
            seen = [[counts[t][k] for t, k in contest] for contest in plain[tuple(context["differences"])]]
            assert (context["frequencies"], context["tableaux"]) == (np.sum(seen, axis=0).tolist(), len(seen))


@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_tableaux_or_candidates_changes_a_diagnosis(seed):
    marks, counts = crowded(seed)
    marks, counts = marks + marks[:3], counts + counts[:3]
    labels, inputs = [list("abcd"[: len(own)]) for own in marks], [f"w{t}" for t in range(len(marks))]
    first = hginterop.diagnose(tableaux(marks, counts, inputs=inputs), "maxent")
    marks, counts, labels = ([own[::-1] for own in part[::-1]] for part in (marks, counts, labels))
    marks = [own + t for t, own in enumerate(marks)]
    second = hginterop.diagnose(tableaux(marks, counts, inputs=inputs[::-1], candidates=labels), "maxent")
    for frame in ("to_frame", "tests_frame", "squares_frame"):
        assert_frame_equal(getattr(first, frame)(), getattr(second, frame)(), atol=1e-6)


def test_of_two_contests_that_share_a_candidate_and_a_difference_the_more_frequent_counts():
    marks = [[[0, 0, 0, 0], row] for row in LADDER]
    marks[0] = [[0, 0, 0, 0], [1, 0, 0, 0], [2, 0, 0, 0]]
    frame = hginterop.diagnose(tableaux(marks, [[80, 20, 5], [9, 3], [9, 9], [9, 9]]), "maxent").to_frame()
    row = frame.query("change == 'D +1'").set_index("from_input").loc["input1"]
    assert (row.from_frequency, row.from_rival_frequency) == (80, 20)


@pytest.mark.parametrize("seed", range(4))
def test_a_test_takes_the_pairs_in_order_and_skips_those_that_would_count_a_token_again(tmp_path, seed):
    """No two contests here have the same difference, so two contexts share tokens only within a tableau."""
    rng = np.random.default_rng(seed)
    bases = [np.column_stack([np.zeros(4), rng.integers(0, 90, (4, 3))]) for _ in range(2)]
    marks = [
        np.column_stack([rng.permutation([0, 1, 3, 7]) * step, base[:, 1:]]) for base in bases for step in (0, 1, 2)
    ]
    counts = [rng.integers(5, 60, 4) for _ in marks]
    changes = diagnosis(tableaux(marks, counts), tmp_path, "--most", "500")["changes"]
    assert changes
    for change in changes:
        taken, pairs = {}, []
        for pair in change["pairs"]:
            own = {(c["input"], frozenset([c["candidate"], c["rival"]])): c for c in pair["contexts"]}
            if not any(t == u and a != b and a & b for t, a in own for u, b in taken):
                taken |= own
                pairs.append(list(own))
        assert change["tests"]["logit"]["contexts"] == (len(taken) if len(pairs) > 1 else 0)


def test_a_lone_square_whose_diagonals_are_no_pairs():
    rows = [[7, 3, 3, 0, 0, 0], [7, 3, 3, 1, 0, 0], [7, 3, 3, 0, 1, 1], [7, 3, 3, 1, 1, 1]]
    frame = hginterop.diagnose(contests(rows, [[10, 10], [20, 10], [30, 10], [50, 10]]), "maxent").squares_frame()
    assert frame[["across", "down"]].to_numpy().tolist() == [["D +1", "E +1, F +1"]]
    assert frame.logit.tolist() == approx([math.log(5 / 6)])
