from itertools import combinations, permutations, product

import numpy as np
import pytest
from scipy import stats

from mlcbench.evaluate import rank_null
from mlcbench.evaluate import significance as tests


def table(datasets, methods, ties, seed=0):
    values = np.random.default_rng(seed).normal(size=(datasets, methods)) + 0.4 * np.arange(methods)
    return np.round(values) if ties else values


@pytest.mark.parametrize("shape", [(5, 3), (7, 9), (60, 4)])
@pytest.mark.parametrize("ties", [False, True])
def test_friedmans_statistics_match_scipy_and_iman_davenport(shape, ties):
    values, (n, k) = table(*shape, ties), shape
    found = tests.friedman(values)
    chi_squared = stats.friedmanchisquare(*values.T).statistic
    f = (n - 1) * chi_squared / (n * (k - 1) - chi_squared)
    assert found.mean_ranks == pytest.approx(stats.rankdata(-values, axis=1).mean(axis=0))
    assert (found.chi_squared, found.f) == pytest.approx((chi_squared, f))
    if n * k > 200:
        assert found.p == pytest.approx(stats.f.sf(f, k - 1, (k - 1) * (n - 1)))
        assert found.critical_f == pytest.approx(stats.f.isf(0.05, k - 1, (k - 1) * (n - 1)))


def test_friedman_at_its_extremes():
    assert tests.friedman(np.ones((6, 3))).p == 1
    assert tests.friedman(np.tile([1.0, 2, 3], (6, 1))).p == pytest.approx(6 / 6**6)
    assert tests.friedman(np.tile(np.arange(9.0), (6, 1))).p > 0


@pytest.mark.parametrize(
    ("wins", "ties", "losses"), [(5, 0, 0), (5, 1, 0), (6, 0, 0), (8, 0, 2), (40, 5, 25)]
)
def test_for_two_methods_the_rank_tests_are_the_sign_test(wins, ties, losses):
    values = np.array([[1.0, 0]] * wins + [[0, 0]] * ties + [[0, 1]] * losses)
    found, exact = tests.friedman(values), stats.binomtest(wins, wins + losses).pvalue
    assert (found.p, found.basis) == (pytest.approx(exact), "exact")
    assert tests.nemenyi(values)[0, 1] >= found.p


@pytest.mark.parametrize("ties", [False, True])
def test_small_tables_get_the_p_value_of_all_orders(ties):
    values = table(5, 3, ties)
    ranks = stats.rankdata(-values, axis=1)
    sums = np.array(list(product(*map(permutations, ranks)))).sum(axis=1)
    assert tests.friedman(values).p == pytest.approx(np.mean((sums**2).sum(1) >= (ranks.sum(0) ** 2).sum()))
    assert tests.nemenyi(values).min() >= np.mean(np.ptp(sums, axis=1) >= np.ptp(ranks.sum(0))) - 1e-12


@pytest.mark.parametrize("shape", [(5, 2), (7, 2), (5, 3), (8, 4), (5, 8)])
def test_equal_methods_are_told_apart_at_most_one_time_in_twenty(shape):
    tables = np.random.default_rng(0).random((400, *shape))
    found = [tests.friedman(each) for each in tables]
    assert np.mean([each.p < 0.05 for each in found]) <= 0.075
    assert all((each.p < 0.05) == (each.f > each.critical_f) for each in found)
    apart = [np.ptp(each.mean_ranks) > each.critical_difference for each in found]
    assert np.mean(apart) <= 0.075
    assert apart[:60] == [tests.nemenyi(each).min() < 0.05 for each in tables[:60]]


@pytest.mark.parametrize("shape", [(70, 3), (40, 6)])
@pytest.mark.parametrize("ties", [False, True])
def test_nemenyi_matches_scikit_posthocs_on_large_tables(shape, ties):
    posthocs = pytest.importorskip("scikit_posthocs")
    values = table(*shape, ties)
    assert tests.nemenyi(values) == pytest.approx(
        posthocs.posthoc_nemenyi_friedman(values).to_numpy(), abs=1e-7
    )


@pytest.mark.parametrize("shape", [(8, 3), (15, 5)])
def test_wilcoxon_holm_matches_scikit_posthocs(shape):
    posthocs = pytest.importorskip("scikit_posthocs")
    values = table(*shape, ties=False)
    expected = posthocs.posthoc_wilcoxon(list(values.T), p_adjust="holm").to_numpy()
    assert tests.wilcoxon_holm(values) == pytest.approx(expected)


def test_wilcoxon_stays_exact_with_ties_and_zeros():
    for a, b in combinations(table(8, 3, ties=True).T, 2):
        assert tests.wilcoxon(a - b) == pytest.approx(stats.wilcoxon(a, b).pvalue)
    assert tests.wilcoxon([0, 0, 0]) == 1


@pytest.mark.parametrize("methods, quantile", [(2, 1.960), (5, 2.728), (9, 3.102), (10, 3.164)])
def test_critical_difference_matches_demsars_table(methods, quantile):
    expected = quantile * np.sqrt(methods * (methods + 1) / (6 * 7))
    assert tests.critical_difference(methods, 7) == pytest.approx(expected, rel=3e-4)


def test_the_range_integral_holds_for_many_methods():
    expected = stats.studentized_range.ppf(0.95, 60, np.inf) / np.sqrt(2) * np.sqrt(60 * 61 / 60)
    assert tests.critical_difference(60, 10) == pytest.approx(expected, rel=1e-6)


def test_the_corrected_interval_worked_by_hand():
    # Mean 3, s² = 2.5, so the variance is (1/5 + 1/4) · 2.5 = 1.125; t(4) = 2.7764.
    effect = tests.corrected_mean([1, 2, 3, 4, 5], test_to_train=0.25)
    assert effect.interval == pytest.approx((3 - 2.9449, 3 + 2.9449), abs=1e-4)
    assert effect.sign == 1
    assert tests.corrected_mean([0.5], 0.25) == tests.Effect(0.5, None)


def test_rounding_noise_is_no_difference():
    assert tests.corrected_mean([0.1 + 0.2 - 0.3] * 5, 0.25).sign == 0
    assert tests.win_tie_loss([0.1 + 0.2 - 0.3, 1, 1, -1]) == (2, 1, 1)


def test_the_hodges_lehmann_interval_excludes_zero_exactly_when_wilcoxon_rejects():
    rng = np.random.default_rng(0)
    samples = [rng.normal(0.7, size=rng.integers(3, 14)) for _ in range(200)]
    rejected = [tests.wilcoxon(sample) <= 0.05 for sample in samples]
    assert [tests.hodges_lehmann(sample).sign != 0 for sample in samples] == rejected
    assert 0 < sum(rejected) < 200


def test_slope_matches_scipy():
    x, y = [1, 2, 4, 7], [0.3, 0.2, 0.9, 1.1]
    line = stats.linregress(x, y)
    half = stats.t.ppf(0.975, 2) * line.stderr
    assert tests.slope(x, y).interval == pytest.approx((line.slope - half, line.slope + half))
    assert tests.slope(x[:2], y[:2]).interval is None
    assert tests.slope(x, [2, 2, 2, 2]) == tests.Effect(0, (0, 0))


def test_random_orders_agree_with_the_exact_count(monkeypatch):
    values = table(7, 4, ties=True)
    exact = tests.friedman(values)
    monkeypatch.setattr(rank_null, "MAX_EXACT_METHODS", 0)
    monkeypatch.setattr(rank_null, "_null", rank_null._null.__wrapped__)
    drawn = tests.friedman(values)
    assert (exact.basis, drawn.basis) == ("exact", "permutation")
    assert drawn.p == pytest.approx(exact.p, abs=4 * np.sqrt(exact.p / rank_null.PERMUTATIONS))
