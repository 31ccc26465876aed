"""How methods' rank sums vary when no method is better: each data set's ranks then fall in any order.

SciPy has only large-sample approximations of this. Its general permutation test is exact only while it can
list all (k!)^N orders, and would draw anew for every metric.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

MAX_CELLS = 200  # the approximations hold for tables larger than this
MAX_EXACT_METHODS = 5
MAX_EXACT_SUMS = 100_000  # in one step of the exact count
PERMUTATIONS = 20_000  # a p-value near 0.05 then has a standard error of 0.0015


@dataclass(frozen=True, eq=False)
class Distribution:
    """The values that a statistic takes."""

    values: np.ndarray  # rising
    tails: np.ndarray  # the chance of each value or more; then that of more than all

    def tail(self, observed: ArrayLike) -> np.ndarray:
        """The chance of a statistic at least as large as `observed`."""
        return self.tails[self.values.searchsorted(observed)]

    def critical(self, alpha: float) -> float:
        """The largest value that is not significant at level `alpha`."""
        return float(self.values[self.tails[:-1] >= alpha][-1])


@dataclass(frozen=True, eq=False)
class RankNull:
    """The distributions of two statistics of the methods' rank sums."""

    spread: Distribution  # the sum of their squared deviations, as in Friedman's test
    range: Distribution  # the largest less the least, as in Nemenyi's
    exact: bool  # otherwise from seeded random orders


def rank_null(ranks: np.ndarray) -> RankNull | None:
    """The distributions for a data sets x methods table of `ranks`, with its ties; None if it is large."""
    return _null(tuple(sorted(map(tuple, np.sort(ranks).tolist())))) if ranks.size <= MAX_CELLS else None


@lru_cache(maxsize=64)
def _null(rows: tuple[tuple[float, ...], ...]) -> RankNull:
    ranks = np.array(rows)
    if counted := _all_orders(ranks):
        (sums, chances), observed = counted, 0.0
    else:
        # The observed table counts as one more draw, so that p is never 0.
        observed = 1 / (PERMUTATIONS + 1)
        sums, chances = np.zeros((PERMUTATIONS, ranks.shape[1])), np.full(PERMUTATIONS, observed)
        for row, orders in zip(ranks, _random_orders(*ranks.shape), strict=True):
            sums += row.take(orders)

    def distribution(statistic: np.ndarray) -> Distribution:
        values, which = np.unique(statistic, return_inverse=True)
        tails = np.append(np.cumsum(np.bincount(which, chances)[::-1])[::-1], 0) + observed
        return Distribution(values, np.minimum(tails / tails[0], 1))

    deviations = sums - len(ranks) * (ranks.shape[1] + 1) / 2
    return RankNull(
        distribution((deviations**2).sum(axis=1)), distribution(np.ptp(sums, axis=1)), bool(counted)
    )


@lru_cache(maxsize=4)
def _random_orders(datasets: int, methods: int) -> np.ndarray:
    """Data sets x PERMUTATIONS x methods. Drawing is most of the work, so tables of one shape share it."""
    places = np.broadcast_to(
        np.arange(methods, dtype=np.min_scalar_type(methods)), (datasets, PERMUTATIONS, methods)
    )
    return np.random.default_rng(0).permuted(places.copy(), axis=2)


def _all_orders(ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Every sorted vector of rank sums and its chance, or None if there are too many."""
    methods = ranks.shape[1]
    if methods > MAX_EXACT_METHODS:
        return None
    digits = (2 * ranks.size + 1) ** np.arange(methods)  # twice a sum is a whole number below this base
    sums: np.ndarray = np.zeros((1, methods))
    chances: np.ndarray = np.ones(1)
    for row in ranks:
        orders = np.array(list(permutations(row)))
        if len(sums) * len(orders) > MAX_EXACT_SUMS:
            return None
        reached = np.sort((sums[:, None] + orders).reshape(-1, methods), axis=1)
        _, first, which = np.unique(2 * reached @ digits, return_index=True, return_inverse=True)
        sums, chances = reached[first], np.bincount(which, np.repeat(chances / len(orders), len(orders)))
    return sums, chances
