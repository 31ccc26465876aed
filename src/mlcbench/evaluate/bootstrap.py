"""Resamples of the test rows, as weights. They depend on a seed alone, so all methods share them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

RESAMPLES = 200  # enough for a standard error to within about 5%
# Past this many, rows are dealt at random into bundles that are drawn whole. Sums over such bundles vary as
# much as sums over rows, and memory stays flat.
MAX_BUNDLES = 4096


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """The rows as they are, which is sample 0, and their resamples."""

    bundle: np.ndarray  # each row's
    weights: np.ndarray  # samples x bundles: how often each bundle is drawn

    @classmethod
    def draw(cls, rows: int, resamples: int = 0, seed: int = 0, groups: np.ndarray | None = None) -> Self:
        """Draw with replacement.

        Args:
            rows: The number of test rows.
            resamples: How many resamples to draw.
            seed: Fixes the draw.
            groups: Each row's group, if rows are not independent. A group is drawn whole.
        """
        if not resamples:
            return cls(np.zeros(rows, np.int8), np.ones((1, 1)))
        rng = np.random.default_rng(seed)
        unit = np.arange(rows) if groups is None else np.unique(groups, return_inverse=True)[1]
        bundles = min(units := unit.max() + 1, MAX_BUNDLES)
        drawn = rng.multinomial(bundles, np.full(bundles, 1 / bundles), resamples)
        return cls(rng.permutation(units)[unit] % bundles, np.vstack([np.ones(bundles), drawn]))

    def sums(self, rows: slice | np.ndarray, values: np.ndarray) -> np.ndarray:
        """For each bundle, the sum of `values`, which has an entry for each of `rows`."""
        bundles = self.weights.shape[1]
        return np.bincount(self.bundle[rows], values, bundles) if bundles > 1 else values.sum(keepdims=True)

    def label_sums(self, rows: slice, cells: sparse.csr_matrix) -> sparse.csr_matrix | np.ndarray:
        """Labels x bundles: the column sums of the 0/1 `cells`, which has a row for each of `rows`."""
        if self.weights.shape[1] == 1:
            return np.bincount(cells.indices, cells.data, cells.shape[1])[:, None]
        bundle = self.bundle[rows]
        members = np.ones(len(bundle), np.int32), bundle, np.arange(len(bundle) + 1)
        return (sparse.csc_matrix(members, (self.weights.shape[1], len(bundle))).tocsr() @ cells).T

    def ratio(self, above: np.ndarray, below: np.ndarray) -> np.ndarray:
        """For each sample, one total of bundles' sums divided by another; NaN where that is 0."""
        above, below = self.weights @ above, self.weights @ below
        return np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0)
