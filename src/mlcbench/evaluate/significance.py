"""Tests and intervals for comparing methods, after Demšar (JMLR 7, 2006) and Nadeau and Bengio (2003).

A `table` has a row for each data set and a column for each method, and in it more is better. `differences`
are paired ones between two methods. `alpha` is a test's level, and an interval then covers 1 − alpha.
scipy.stats takes half a second to load, so only the tests that need it import it.
"""

from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from mlcbench.evaluate.rank_null import rank_null

ALPHA = 0.05
# With fewer data sets than this, the rank tests have too little power to be worth reporting.
FEWEST_DATASETS = 5
# Figures that agree to this many decimals are tied: the rest is rounding noise.
DECIMALS = 12
WIDEST_RANGE = 12.0  # standard normals hardly ever span more

Interval: TypeAlias = tuple[float, float]


@dataclass(frozen=True)
class Effect:
    """An estimate, its confidence interval and its p against zero; None where the design gives none."""

    value: float
    interval: Interval | None = None
    p: float | None = field(default=None, compare=False)

    @property
    def sign(self) -> int:
        """1 if the interval lies above zero, -1 if below, else 0."""
        if self.interval is None:
            return 0
        return int(self.interval[0] > 0) - int(self.interval[1] < 0)


@dataclass(frozen=True)
class Friedman:
    """The outcome of Friedman's test that all methods rank alike."""

    mean_ranks: np.ndarray  # 1 is best
    chi_squared: float
    f: float  # Iman and Davenport's statistic; infinite when every data set gives the same order
    critical_f: float  # a larger F is significant; infinite if none can be
    p: float
    basis: str  # of p: exact, permutation or F approximation
    critical_difference: float  # Nemenyi's: a larger gap in mean rank is significant


def corrected_mean(values: ArrayLike, test_to_train: float, alpha: float = ALPHA) -> Effect:
    """mean ± t(n−1) · √((1/n + n_test/n_train) · s²), over the n `values` of splits that overlap.

    `test_to_train` is n_test/n_train, the ratio of a split's test rows to its training rows.
    """
    values = np.round(np.asarray(values, dtype=float), DECIMALS)
    if len(values) < 2:
        return Effect(float(values.mean()))
    variance = (1 / len(values) + test_to_train) * values.var(ddof=1)
    return _t_interval(float(values.mean()), variance, len(values) - 1, alpha)


def bootstrap_interval(value: float, resampled: ArrayLike, alpha: float = ALPHA) -> Effect:
    """value ± t · s, where s is the standard deviation of the same figure on resamples of the test rows.

    For a paired comparison, pass two methods' differences. A resample's NaN (undefined) is skipped.
    """
    resampled = np.round(np.asarray(resampled, dtype=float), DECIMALS)
    resampled, value = resampled[~np.isnan(resampled)], round(value, DECIMALS)
    if len(resampled) < 2:
        return Effect(value)
    return _t_interval(value, resampled.var(ddof=1), len(resampled) - 1, alpha)


def slope(x: ArrayLike, y: ArrayLike, alpha: float = ALPHA) -> Effect:
    """The least-squares slope of `y` on `x`, for independent points; two points give no interval."""
    from scipy import stats

    line, freedom = stats.linregress(x, y), np.size(x) - 2
    # SciPy gives a constant y no standard error.
    variance = np.nan_to_num(line.stderr) ** 2
    return _t_interval(float(line.slope), variance, freedom, alpha) if freedom else Effect(float(line.slope))


def _t_interval(centre: float, variance: float, freedom: int, alpha: float) -> Effect:
    half = float(special.stdtrit(freedom, 1 - alpha / 2) * np.sqrt(variance))
    p = 2 * special.stdtr(freedom, -abs(centre) / np.sqrt(variance)) if variance else centre == 0
    return Effect(centre, (centre - half, centre + half), float(p))


def average_ranks(values: ArrayLike) -> np.ndarray:
    """Rank 1 for the least value; tied values share the mean of their ranks."""
    rounded = np.round(np.asarray(values, dtype=float), DECIMALS)
    _, group, counts = np.unique(rounded, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[group]


def rank_table(table: np.ndarray) -> np.ndarray:
    """Each method's rank on each data set, 1 being best."""
    return np.array([average_ranks(-row) for row in table])


def friedman(table: np.ndarray, alpha: float = ALPHA) -> Friedman:
    """χ² = 12N/(k(k+1)) · (Σ rⱼ² − k(k+1)²/4), corrected for ties; F = (N−1)χ² / (N(k−1) − χ²).

    A small table gets its p-value and critical value from the ranks' own distribution; a large one from F's.
    """
    n, k = table.shape
    ranks = rank_table(table)
    centred = ranks - (k + 1) / 2
    # Without ties, Σ centred² is Nk(k²−1)/12, which gives the formula above.
    total, spread = float(np.sum(centred**2)), float(np.sum(centred.sum(axis=0) ** 2))

    def statistics(spread: float) -> tuple[float, float]:
        chi_squared = (k - 1) * spread / total if total else 0.0
        rest = round(n * (k - 1) - chi_squared, 9)
        return chi_squared, (n - 1) * chi_squared / rest if rest > 0 else np.inf

    chi_squared, f = statistics(spread)
    difference = critical_difference(k, n, alpha)
    if (null := rank_null(ranks)) is None:
        freedom = (k - 1, (k - 1) * (n - 1))
        critical, p = special.fdtri(*freedom, 1 - alpha), special.fdtrc(*freedom, f)
    else:
        critical, p = statistics(null.spread.critical(alpha))[1], null.spread.tail(spread)
        # Rank sums move in halves, so a quarter keeps the critical difference clear of every gap.
        difference = max(difference, (null.range.critical(alpha) + 0.25) / n)
    basis = "F approximation" if null is None else "exact" if null.exact else "permutation"
    return Friedman(ranks.mean(axis=0), chi_squared, f, float(critical), float(p), basis, difference)


@cache
def critical_difference(methods: int, datasets: int, alpha: float = ALPHA) -> float:
    """Nemenyi's large-sample CD = q/√2 · √(k(k+1)/(6N)) for k `methods` on N `datasets`.

    q is a quantile of the studentised range. `friedman` gives the CD that also holds for a small table.
    """
    low, high = 0.0, WIDEST_RANGE
    while high - low > 10**-DECIMALS:
        middle = (low + high) / 2
        low, high = (middle, high) if _range_tail(middle, methods) > alpha else (low, middle)
    return low * _rank_error(methods, datasets)


def nemenyi(table: np.ndarray) -> np.ndarray:
    """Each pair of methods' p-value: Nemenyi's, or that of the ranks' own distribution if it is larger."""
    (n, k), ranks = table.shape, rank_table(table)
    sums = ranks.sum(axis=0)
    gaps, null = np.abs(sums[:, None] - sums), rank_null(ranks)
    p = _range_tail(gaps / n / _rank_error(k, n), k)
    return np.maximum(p, null.range.tail(gaps)) if null else p


def _range_tail(width: ArrayLike, k: int) -> np.ndarray:
    """P(the range of k standard normals > w) = 1 − k ∫ φ(z) (Φ(z) − Φ(z−w))^(k−1) dz.

    This is scipy.stats.studentized_range.sf, whose import and calls would add 0.55 s to a report of 1.4 s.
    """
    z, step = np.linspace(-9, 9, 181, retstep=True)
    inside = special.ndtr(z) - special.ndtr(z - np.asarray(width)[..., None])
    return np.clip(1 - k * step * (inside ** (k - 1) @ np.exp(-(z**2) / 2)) / np.sqrt(2 * np.pi), 0, 1)


def _rank_error(methods: int, datasets: int) -> float:
    return float(np.sqrt(methods * (methods + 1) / (12 * datasets)))


@lru_cache(maxsize=64)
def _signed_rank_cdf(weights: tuple[int, ...]) -> np.ndarray:
    """P(sum ≤ s) for s = 0, 1, ..., when each whole-number weight is included by a coin's toss."""
    chances = np.zeros(sum(weights) + 1)
    chances[0] = 1
    for weight in weights:
        chances = (chances + np.roll(chances, weight)) / 2
    return np.cumsum(chances)


def wilcoxon(differences: ArrayLike) -> float:
    """The exact two-sided p-value of the signed-rank test. Zeros are dropped, and ties share ranks.

    SciPy's is not exact with ties or zeros past 13 values, and does not give `hodges_lehmann` its quantile.
    """
    differences = np.round(np.asarray(differences, dtype=float), DECIMALS)
    differences = differences[differences != 0]
    doubled = (2 * average_ranks(np.abs(differences))).astype(int)
    smaller = min(doubled[differences > 0].sum(), doubled[differences < 0].sum())
    return min(1.0, 2 * float(_signed_rank_cdf(tuple(sorted(doubled.tolist())))[smaller]))


def hodges_lehmann(differences: ArrayLike, alpha: float = ALPHA) -> Effect:
    """The median of all pairwise averages, with the signed-rank test's interval (six values or more)."""
    differences = np.round(np.asarray(differences, dtype=float), DECIMALS)
    first, second = np.triu_indices(len(differences))
    averages = np.sort(differences[first] + differences[second]) / 2
    cut = int(np.sum(_signed_rank_cdf(tuple(range(1, len(differences) + 1))) <= alpha / 2))
    interval = (float(averages[cut - 1]), float(averages[-cut])) if cut else None
    return Effect(float(np.median(averages)), interval)


def holm(p: ArrayLike) -> np.ndarray:
    """The p-values `p`, adjusted by Holm's step-down method for being tested together."""
    p = np.asarray(p, dtype=float)
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)))
    return adjusted


def wilcoxon_holm(table: np.ndarray) -> np.ndarray:
    """The signed-rank p-value of each pair of methods, adjusted over all pairs."""
    first, second = np.triu_indices(table.shape[1], 1)
    p = np.ones((table.shape[1],) * 2)
    p[first, second] = p[second, first] = holm([wilcoxon(d) for d in (table[:, first] - table[:, second]).T])
    return p


def win_tie_loss(differences: ArrayLike) -> tuple[int, int, int]:
    """How many differences are positive, zero and negative."""
    signs = np.sign(np.round(np.asarray(differences, dtype=float), DECIMALS))
    return int(np.sum(signs > 0)), int(np.sum(signs == 0)), int(np.sum(signs < 0))
