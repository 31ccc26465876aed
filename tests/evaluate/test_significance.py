from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from mlcbench.evaluate import significance as tests


def table(datasets, methods, ties, seed=0):
    values = np.random.default_rng(seed).normal(size=(datasets, methods)) + 0.4 * np.arange(methods)
    return np.round(values) if ties else values


@pytest.mark.parametrize("shape", [(5, 3), (7, 9), (20, 4)])
@pytest.mark.parametrize("ties", [False, True])
def test_friedman_matches_scipy_and_iman_davenport(shape, ties):
    values, (n, k) = table(*shape, ties), shape
    found = tests.friedman(values)
    chi_squared = stats.friedmanchisquare(*values.T).statistic
    f = (n - 1) * chi_squared / (n * (k - 1) - chi_squared)
    assert found.mean_ranks == pytest.approx(stats.rankdata(-values, axis=1).mean(axis=0))
    assert (found.chi_squared, found.f) == pytest.approx((chi_squared, f))
    assert found.p == pytest.approx(stats.f.sf(f, k - 1, (k - 1) * (n - 1)))
    assert found.critical_f == pytest.approx(stats.f.isf(0.05, k - 1, (k - 1) * (n - 1)))


def test_friedman_at_its_extremes():
    assert tests.friedman(np.ones((6, 3))).p == 1
    assert tests.friedman(np.tile([1.0, 2, 3], (6, 1))).p == 0


@pytest.mark.parametrize("shape", [(5, 3), (7, 9), (30, 6)])
@pytest.mark.parametrize("ties", [False, True])
def test_nemenyi_matches_scikit_posthocs(shape, ties):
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
