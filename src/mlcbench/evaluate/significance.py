"""Tests and intervals for comparing methods, after Demšar (JMLR 7, 2006) and Nadeau and Bengio (2003).

A `table` has a row for each data set and a column for each method, and in it more is better.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

ALPHA = 0.05
# With fewer data sets than this, the approximations behind the rank tests are too poor to report.
FEWEST_DATASETS = 5
# Figures that agree to this many decimals are tied: the rest is rounding noise.
DECIMALS = 12

Interval: TypeAlias = tuple[float, float]


@dataclass(frozen=True)
class Effect:
    """An estimate and its 95% interval, which is None where the design gives none."""

    value: float
    interval: Interval | None = None

    @property
    def sign(self) -> int:
        """1 if the interval lies above zero, -1 if below, else 0."""
        if self.interval is None:
            return 0
        return int(self.interval[0] > 0) - int(self.interval[1] < 0)


@dataclass(frozen=True)
class Friedman:
    mean_ranks: np.ndarray  # 1 is best
    chi_squared: float
    f: float  # Iman and Davenport's statistic; infinite when every data set gives the same order
    critical_f: float
    p: float


def corrected_mean(values: ArrayLike, test_to_train: float) -> Effect:
    """mean ± t(n−1) · √((1/n + n_test/n_train) · s²), over n splits whose training rows overlap."""
    values = np.round(np.asarray(values, dtype=float), DECIMALS)
    if len(values) < 2:
        return Effect(float(values.mean()))
    variance = (1 / len(values) + test_to_train) * values.var(ddof=1)
    return _t_interval(float(values.mean()), variance, len(values) - 1)


def slope(x: ArrayLike, y: ArrayLike) -> Effect:
    """The least-squares slope of independent points; two points give no interval."""
    x, y = (np.asarray(values, dtype=float) - np.mean(np.asarray(values)) for values in (x, y))
    value = float(x @ y / (x @ x))
    if len(x) < 3:
        return Effect(value)
    return _t_interval(value, np.sum((y - value * x) ** 2) / (len(x) - 2) / (x @ x), len(x) - 2)


def _t_interval(centre: float, variance: float, freedom: int) -> Effect:
    half = float(special.stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(variance))
    return Effect(centre, (centre - half, centre + half))


def average_ranks(values: ArrayLike) -> np.ndarray:
    """Rank 1 for the least value; tied values share the mean of their ranks."""
    rounded = np.round(np.asarray(values, dtype=float), DECIMALS)
    _, group, counts = np.unique(rounded, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[group]


def rank_table(table: np.ndarray) -> np.ndarray:
    """Each method's rank on each data set, 1 being best."""
    return np.array([average_ranks(-row) for row in table])


def friedman(table: np.ndarray) -> Friedman:
    """χ² = 12N/(k(k+1)) · (Σ rⱼ² − k(k+1)²/4), corrected for ties; F = (N−1)χ² / (N(k−1) − χ²)."""
    n, k = table.shape
    ranks = rank_table(table)
    centred = ranks - (k + 1) / 2
    # Without ties, Σ centred² is Nk(k²−1)/12, which gives the formula above.
    total = float(np.sum(centred**2))
    chi_squared = (k - 1) * float(np.sum(centred.sum(axis=0) ** 2)) / total if total else 0.0
    rest = round(n * (k - 1) - chi_squared, 9)
    f = (n - 1) * chi_squared / rest if rest > 0 else np.inf
    freedom = (k - 1, (k - 1) * (n - 1))
    critical, p = special.fdtri(*freedom, 1 - ALPHA), special.fdtrc(*freedom, f)
    return Friedman(ranks.mean(axis=0), chi_squared, f, float(critical), float(p))


def _range_tail(width: ArrayLike, k: int) -> np.ndarray:
    """P(the range of k standard normals > w) = 1 − k ∫ φ(z) (Φ(z) − Φ(z−w))^(k−1) dz."""
    z, step = np.linspace(-9, 9, 181, retstep=True)
    inside = special.ndtr(z) - special.ndtr(z - np.asarray(width)[..., None])
    return np.clip(1 - k * step * (inside ** (k - 1) @ np.exp(-(z**2) / 2)) / np.sqrt(2 * np.pi), 0, 1)


@cache
def critical_difference(methods: int, datasets: int) -> float:
    """Nemenyi's CD = q/√2 · √(k(k+1)/(6N)), q being the studentised range's 95% quantile."""
    low, high = 0.0, 12.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if _range_tail(middle, methods) > ALPHA else (low, middle)
    return float(low * np.sqrt(methods * (methods + 1) / (12 * datasets)))


def nemenyi(table: np.ndarray) -> np.ndarray:
    """The p-value of each pair of methods."""
    n, k = table.shape
    means = rank_table(table).mean(axis=0)
    return _range_tail(np.abs(means[:, None] - means) / np.sqrt(k * (k + 1) / (12 * n)), k)


@lru_cache(maxsize=64)
def _signed_rank_cdf(weights: tuple[int, ...]) -> np.ndarray:
    """P(sum ≤ s) for s = 0, 1, ..., when each whole-number weight is included by a coin's toss."""
    chances = np.zeros(sum(weights) + 1)
    chances[0] = 1
    for weight in weights:
        chances = (chances + np.roll(chances, weight)) / 2
    return np.cumsum(chances)


def wilcoxon(differences: ArrayLike) -> float:
    """The exact two-sided p-value of the signed-rank test. Zeros are dropped, and ties share ranks."""
    differences = np.round(np.asarray(differences, dtype=float), DECIMALS)
    differences = differences[differences != 0]
    doubled = (2 * average_ranks(np.abs(differences))).astype(int)
    smaller = min(doubled[differences > 0].sum(), doubled[differences < 0].sum())
    return min(1.0, 2 * float(_signed_rank_cdf(tuple(sorted(doubled.tolist())))[smaller]))


def hodges_lehmann(differences: ArrayLike) -> Effect:
    """The median of all pairwise averages, with the signed-rank test's interval (six values or more)."""
    differences = np.round(np.asarray(differences, dtype=float), DECIMALS)
    first, second = np.triu_indices(len(differences))
    averages = np.sort(differences[first] + differences[second]) / 2
    cut = int(np.sum(_signed_rank_cdf(tuple(range(1, len(differences) + 1))) <= ALPHA / 2))
    interval = (float(averages[cut - 1]), float(averages[-cut])) if cut else None
    return Effect(float(np.median(averages)), interval)


def holm(p: ArrayLike) -> np.ndarray:
    """P-values adjusted for being tested together."""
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
    signs = np.sign(np.round(np.asarray(differences, dtype=float), DECIMALS))
    return int(np.sum(signs > 0)), int(np.sum(signs == 0)), int(np.sum(signs < 0))
