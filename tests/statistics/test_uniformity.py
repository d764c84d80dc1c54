"""The tests of logit and probit uniformity, and what is concluded from them."""

import math
from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, xlogy
from scipy.stats import binom, chi2, gamma, nchypergeom_fisher, norm

import hginterop
from tests.statistics import peers
from tests.statistics.backends import Logged
from tests.statistics.samples import VOWELS, R, contests, printed_rows, saved
from tests.support import run

CHANGES = ["Cluster +1", "Clash +1", "Final +1", "joint"]


def ladder(counts, groups=None):
    """Pairs of contexts that differ in one violation of A, and that differ from other pairs in three constraints."""
    rows = [
        [step, 1 + k, 3 + 2 * k, 7 + 3 * k]
        for k, size in enumerate(groups or [2] * (len(counts) // 2))
        for step in range(size)
    ]
    return contests(rows, counts)


def ladder_design(pairs):
    return np.column_stack([np.repeat(np.eye(pairs), 2, axis=0), np.tile([0, 1], pairs)])


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_the_statistics_agree_with_r(link):
    frame = (
        hginterop.diagnose(hginterop.read(VOWELS), "maxent").tests_frame().query("scale == @link").set_index("change")
    )
    for change in CHANGES:
        assert frame.loc[change, ["statistic", "df", "p_chi_square"]].tolist() == approx(
            R[f"{link} {change}"], abs=1e-5
        )
        assert frame.p[change] == approx(R[f"{link} {change}"][2], abs=0.01)
        assert frame.contexts[change] == 12
    single = frame.drop("joint").query("df > 0")
    assert single.p_holm.tolist() == approx(peers.holm(single.p.tolist()))


def test_the_printed_table_has_holms_adjustment():
    """With large counts, p is that of chi-square."""
    words = ["diagnose", VOWELS, "--model", "maxent", "--most", "3"]
    found, text = run(*words, "--json").json["diagnosis"], run(*words).out
    labels = [", ".join(f"{name} {size:+g}" for name, size in own["change"].items()) for own in found["changes"]]
    assert sorted(labels) == sorted(CHANGES[:3])
    for k, label in enumerate(labels):
        row = printed_rows(text, label)[-1][1:]
        for link, cells in (("logit", row[:4]), ("probit", row[4:])):
            ps = [own["tests"][link]["p"] for own in found["changes"]]
            statistic, df, _ = R[f"{link} {label}"]
            assert cells == [f"{statistic:.2f}", f"{df:.0f}", f"{ps[k]:#.2g}", f"{peers.holm(ps)[k]:#.2g}"]


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_with_large_counts_p_is_that_of_chi_square(link):
    counts = np.array(
        [[50_000, 50_000], [73_000, 27_000], [30_000, 70_000], [53_000, 47_000], [9_000, 1_000], [9_640, 360]]
    )
    statistic, df, _ = peers.regression(ladder_design(3), counts, link)
    test = hginterop.diagnose(ladder(counts), "maxent").joint[link]
    assert (test.statistic, test.df) == approx((statistic, df))
    assert math.log(test.p) == approx(chi2.logsf(statistic, df), rel=3e-3)


def corrected_p(x, counts, link):
    """The documented approximation, summed over every count: given the fitted parameters, each count y has its
    binomial chance times exp(-(y - m)²h / 2v(1 - h)), tilted so that its mean is m."""
    statistic, _, eta = peers.regression(x, counts, link)
    totals, rates = np.sum(counts, axis=1), peers.LINKS[link].cdf(eta)
    weighted = x * (peers.LINKS[link].pdf(eta) * np.sqrt(totals / (rates * (1 - rates))))[:, None]
    mean = variance = 0
    for n, rate, h in zip(totals, rates, np.diag(weighted @ np.linalg.pinv(weighted)), strict=True):
        y, m = np.arange(n + 1), n * rate
        chance = binom.pmf(y, n, rate) * np.exp(-((y - m) ** 2) * h / (2 * m * (1 - rate) * (1 - h)))
        chance /= chance.sum()
        chance *= 1 + (m - chance @ y) * (y - chance @ y) / (chance @ (y - chance @ y) ** 2)
        term = 2 * (xlogy(y, y / m) + xlogy(n - y, (n - y) / (n - m)))
        mean, variance = mean + chance @ term, variance + abs(chance @ (term - chance @ term) ** 2) / (1 - h)
    variance = max(variance, mean)
    return gamma.sf(statistic, mean**2 / variance, scale=variance / mean)


SMALL = [
    [[2, 6], [5, 3], [1, 8], [7, 2], [4, 4], [3, 6], [3, 5], [8, 1]],
    [[0, 9], [3, 9], [2, 12], [1, 9], [1, 14], [6, 6], [3, 8], [3, 9]],
    [[1, 0], [0, 1], [0, 1], [1, 0], [0, 1], [1, 0], [1, 1], [2, 0]],
    [[20, 25], [31, 12], [2, 40], [19, 30], [60, 3], [40, 3], [14, 14], [30, 9]],
]


@pytest.mark.parametrize("link", ["logit", "probit"])
@pytest.mark.parametrize("counts", SMALL)
def test_with_small_counts_p_is_from_a_gamma_distribution(counts, link):
    test = hginterop.diagnose(ladder(counts), "maxent").joint[link]
    assert test.p == approx(corrected_p(ladder_design(4), counts, link), rel=2e-3)


@pytest.mark.parametrize("counts", SMALL[:2])
def test_that_p_is_nearer_than_chi_squares_to_the_exact_conditional_one(counts):
    """Given each pair's margins and the total of the second contexts' wins, the tables are hypergeometric."""
    tables, eta = np.reshape(counts, (4, 2, 2)), peers.regression(ladder_design(4), counts)[2].reshape(4, 2)
    chances, terms, sums = np.ones(1), np.zeros(1), np.zeros(1)
    for table, own in zip(tables, eta, strict=True):
        (first, second), wins = table.sum(axis=1), table[:, 0].sum()
        k = np.arange(max(0, wins - first), min(wins, second) + 1)
        cells = np.array([wins - k, first - wins + k, k, second - k])
        expected = np.array([first, first, second, second]) * expit(np.repeat(own, 2) * [1, -1, 1, -1])
        chances = np.outer(chances, nchypergeom_fisher.pmf(k, first + second, second, wins, 1)).ravel()
        terms = np.add.outer(terms, 2 * xlogy(cells, cells / expected[:, None]).sum(axis=0)).ravel()
        sums = np.add.outer(sums, k).ravel()
    chances *= sums == tables[:, 1, 0].sum()
    test = hginterop.diagnose(ladder(counts), "maxent").joint["logit"]
    exact = chances @ np.where(np.isclose(terms, test.statistic), 0.5, terms > test.statistic) / chances.sum()
    assert abs(test.p - exact) < abs(test.p_chi_square - exact)


@pytest.mark.parametrize("link", ["logit", "probit"])
@pytest.mark.parametrize("extra", [[[9, 0], [4, 0]], [[0, 9], [0, 4]]])
def test_a_pair_that_never_varies_adds_nothing(link, extra):
    plain, more = (hginterop.diagnose(ladder(counts), "maxent").joint[link] for counts in (SMALL[0], SMALL[0] + extra))
    assert (more.statistic, more.df, more.p, more.contexts) == approx((plain.statistic, 3, plain.p, 8))


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_contexts_that_an_infinite_effect_fits_exactly_add_nothing(link):
    data = ladder([[0, 9], [5, 4], [0, 9], [2, 7], [3, 6], [9, 0]])
    result = hginterop.diagnose(data, "maxent")
    assert (result.joint[link].df, result.joint[link].contexts) == (0, 0)
    assert np.isnan([result.joint[link].statistic, result.joint[link].p]).all()
    assert result.conclusion[0].startswith("Uniformity can't be tested here")


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_a_chain_with_extreme_rates_agrees_with_a_general_optimiser(link):
    counts = np.array([[0, 500], [1, 4000], [300, 2], [2, 1], [900, 1]])
    law = peers.LINKS[link]

    def height(line):
        eta = line[0] + line[1] * np.arange(5)
        return counts[:, 0] @ law.logcdf(eta) + counts[:, 1] @ law.logsf(eta)

    top = peers.peak(lambda line: height(line) / 100, [(-40, 40)] * 2, [-5, 3])[1] * 100
    frame = hginterop.diagnose(ladder(counts, [5]), "maxent").tests_frame().set_index(["change", "scale"])
    assert frame.statistic["A +1", link] == approx(2 * (peers.saturated(*counts) - top), rel=1e-5)


def drawn(rate, size):
    """Counts that follow a rate exactly, in three pairs with a large effect."""
    wins = np.rint(size * rate(np.array([-2, 0, -1, 1, 0.3, 2.3])))
    return np.column_stack([wins, size - wins])


def cited(counts, link):
    statistic, df, _ = peers.regression(ladder_design(len(counts) // 2), counts, link)
    return f"(G² = {statistic:.2f}, df = {df}, p "


@pytest.mark.parametrize(("rate", "kept", "lost"), [(expit, "logit", "probit"), (norm.cdf, "probit", "logit")])
def test_data_that_follow_one_scale_count_against_the_other(rate, kept, lost):
    counts = drawn(rate, 90_000)
    said = hginterop.diagnose(ladder(counts)).conclusion
    sentences = dict(zip(("logit", "probit"), said, strict=False))
    assert sentences["logit"].startswith("Logit uniformity, which MaxEnt predicts, is ")
    assert sentences["probit"].startswith("Probit uniformity, which Normal MaxEnt predicts, is ")
    assert sentences[kept].endswith(f" is not rejected over all the pairs {cited(counts, kept)}= 1.0).")
    assert sentences[lost].endswith(
        f" is rejected over all the pairs {cited(counts, lost)}< 0.0001). "
        'Taken alone, the effect of "A +1" varies with the context.'
    )
    assert said[2] == f"So the data count against {lost} uniformity. They don't prove {kept} uniformity."


def test_little_data_rule_nothing_out():
    said = hginterop.diagnose(ladder(drawn(expit, 30))).conclusion
    assert ["is not rejected" in sentence for sentence in said[:2]] == [True, True]
    assert said[2].startswith("These tests rule out none of the models")


@pytest.mark.parametrize(
    ("models", "moral"),
    [
        (["maxent"], "That points to no other model by itself"),
        (["maxent", "nhg"], "That is no evidence for NHG by itself"),
        ([Logged, "nhg", "censored-nhg"], "That is no evidence for NHG or Censored NHG by itself"),
    ],
)
def test_rejecting_both_is_no_evidence_for_a_third(models, moral):
    said = hginterop.diagnose(ladder([[50, 50], [90, 10], [60, 40], [50, 50]]), models).conclusion
    assert said[1].startswith("Probit uniformity is rejected")
    assert said[2].startswith(moral)


def lopsided(wins):
    return [[500, 500], [700, 300], [900, 100], [wins, 1000 - wins]]


@pytest.mark.parametrize("wins", range(926, 990, 3))
def test_each_verdict_turns_at_five_percent(wins):
    counts = lopsided(wins)
    statistics = [peers.regression(ladder_design(2), counts, link)[0] for link in ("logit", "probit")]
    rejected = [corrected_p(ladder_design(2), counts, link) < 0.05 for link in ("logit", "probit")]
    said = hginterop.diagnose(ladder(counts), "maxent").conclusion
    assert [" is rejected " in sentence for sentence in said[:2]] == rejected
    assert [" is not rejected " in sentence for sentence in said[:2]] == [not own for own in rejected]
    assert ["Taken alone" in sentence for sentence in said[:2]] == rejected
    if sum(rejected) == 1:
        assert said[2].startswith("The two statistics are close" if np.ptp(statistics) < 4 else "So the data count")
    else:
        assert said[2].startswith("That points" if all(rejected) else "These tests rule out none")


def test_a_single_change_is_named_only_after_holms_adjustment():
    data = hginterop.read(VOWELS)
    result = hginterop.diagnose(data, "maxent", total_sample_size=1.25 * data.frequencies.sum())
    tests = result.tests_frame().query("scale == 'logit' and change != 'joint'")
    assert tests.p.min() < 0.05 < tests.p_holm.min()
    assert " is rejected " in result.conclusion[0]
    assert "Taken alone" not in result.conclusion[0]
    assert "sample size is" in result.conclusion[-1]


@pytest.mark.parametrize(("p", "text"), [(0.0497, "0.0497"), (0.0503, "0.0503"), (0.048, "0.048"), (0.0002, "0.00020")])
def test_a_printed_p_stays_on_its_side_of_five_percent(tmp_path, p, text):
    """The constraint's G² is set to chi-square's quantile by scaling the sample."""
    size = chi2.isf(p, 1) / (2 * (peers.saturated([0.51, 0.49]) + math.log(2)))
    path = saved(contests([[1]], [[0.51, 0.49]]), tmp_path)
    out = run("compare", path, "--model", "maxent", "--negative-weights", "--total-sample-size", round(size)).out
    assert printed_rows(out, "A")[0][1] == text


@pytest.mark.parametrize(
    ("columns", "counts", "said"),
    [
        (2, [[50, 50], [100, 50], [150, 50], [300, 50]], "is not shown to vary in the one square tested, in line with"),
        (2, [[50, 50], [100, 50], [150, 50], [90, 50]], "is not constant in the one square tested, against"),
        (
            3,
            [[50, 50], [100, 50], [150, 50], [300, 50], [60, 50], [120, 50]],
            "is not shown to vary in any of the 3 squares",
        ),
        (3, [[50, 50], [100, 50], [150, 50], [300, 50], [150, 50], [60, 50]], "is not constant in 2 of the 3 squares"),
        (
            3,
            [[50, 50], [100, 50], [150, 50], [300, 50], [100, 50], [105, 50]],
            "is not shown to vary in any of the 3 squares",
        ),
        (2, [[9, 0], [9, 0], [9, 0], [9, 0]], None),
    ],
)
def test_what_is_said_of_the_squares(columns, counts, said):
    rows = [[step, 1 + k, 3 + 2 * k, 7 + 3 * k] for k, step in product(range(columns), (0, 1))]
    sentences = [own for own in hginterop.diagnose(contests(rows, counts), "maxent").conclusion if "Hayes" in own]
    assert [said in own for own in sentences] == ([True] if said else [])


def test_what_is_said_of_the_whole_file():
    data, gap = hginterop.read(VOWELS), (R["maxent aic"] - R["normal-maxent aic"])[0] / 2
    said = hginterop.diagnose(data).conclusion[-1]
    assert said.startswith("On the whole file: The data don't choose among Normal MaxEnt, MaxEnt")
    said = hginterop.diagnose(data, ["maxent", "normal-maxent"], total_sample_size=1000 * data.frequencies.sum())
    assert f"strongly favour Normal MaxEnt: its log-likelihood is {1000 * gap:,.1f} above" in said.conclusion[-2]
