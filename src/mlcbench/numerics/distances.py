"""Squared Euclidean distances by ‖x − z‖² = ‖x‖² − 2⟨x, z⟩ + ‖z‖², and the Gaussian kernel on them."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy import sparse

from mlcbench.numerics.matrices import Matrix, column_counts, to_dense

# A column that is filled more often than this multiplies faster as dense numbers than as sparse ones.
DENSE_SHARE = 0.07
CENTRE_SAMPLE = 32  # the rows whose median is the centre
# exp(−30) counts for nothing in a kernel, and much smaller numbers slow the processor down.
LOWEST_EXPONENT = -30.0
# Rounding can hide a spread below this share of the rows' squared length.
LEAST_SPREAD = 1e-3
TINY = 1e-12


def squared_lengths(X: Matrix) -> np.ndarray:
    """‖x‖² for each row."""
    if sparse.issparse(X):
        return np.asarray(X.power(2).sum(axis=1)).ravel()
    return np.einsum("ij,ij->i", X, X)


def squared_distances(X: Matrix, points: np.ndarray, lengths: np.ndarray | None = None) -> np.ndarray:
    """From each row of X to each row of the dense `points`. `lengths` are X's squared lengths, if known."""
    lengths = squared_lengths(X) if lengths is None else lengths
    return _completed(X @ (-2 * points.T), lengths, squared_lengths(points))


def gaussian_kernel(squared: np.ndarray, gamma: float) -> np.ndarray:
    """exp(−γd²), written over the squared distances d²."""
    squared *= -gamma
    return np.exp(np.maximum(squared, LOWEST_EXPONENT, out=squared), out=squared)


class Distances:
    """Distances to fixed `reference` rows, whose frequent columns are kept dense and rare ones sparse.

    Results are queries x reference rows, in `dtype`. With `centred`, the frequent columns are measured
    from their median: distances ignore a shift, and a large one would drown them in rounding error.
    `lengths` holds the reference rows' squared lengths, and `mean_square` their mean squared distance.
    """

    def __init__(self, reference: Matrix, dtype: type = np.float64, centred: bool = True) -> None:
        rows = reference.shape[0]
        filled = column_counts(reference)
        self.frequent = np.flatnonzero(filled > DENSE_SHARE * rows)
        self.rare = np.flatnonzero((filled > 0) & (filled <= DENSE_SHARE * rows))
        self.centre: np.ndarray = np.zeros(len(self.frequent), dtype)
        if centred:
            sample = to_dense(reference[:: max(1, rows // CENTRE_SAMPLE)][:, self.frequent])
            self.centre[:] = np.sort(sample, axis=0)[len(sample) // 2]
        self.dense, rare, self.lengths = self._split(reference)
        self.index = rare.T.tocsr()
        mean = np.append(self.dense.mean(axis=0, dtype=float), np.asarray(rare.sum(axis=0)) / rows)
        length = float(self.lengths.mean(dtype=float))
        self.mean_square = 2 * max(length - float(mean @ mean), LEAST_SPREAD * length) or 1.0

    def squared(self, X: Matrix) -> np.ndarray:
        """‖x − z‖² for each row x of X and each reference row z."""
        return _completed(*self.cross_terms(X), self.lengths)

    def squared_and_cosines(self, X: Matrix) -> tuple[np.ndarray, np.ndarray]:
        """`squared`, and the cosines of the same pairs as seen from the centre, for the cost of one."""
        cross, lengths = self.cross_terms(X)
        cosines = cross / np.sqrt(self.lengths + TINY)
        cosines /= -2 * np.sqrt(lengths + TINY)[:, None]
        return _completed(cross, lengths, self.lengths), cosines

    def cross_terms(self, X: Matrix) -> tuple[np.ndarray, np.ndarray]:
        """−2⟨x, z⟩ for each pair, and ‖x‖² for each row of X."""
        dense, rare, lengths = self._split(X)
        return self._cross(dense, rare), lengths

    def own_cross_terms(self, blocks: Iterable[slice]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """`cross_terms` for blocks of the reference rows themselves, which need no second split."""
        rare = self.index.T.tocsr()
        return ((self._cross(self.dense[rows], rare[rows]), self.lengths[rows]) for rows in blocks)

    def _cross(self, dense: np.ndarray, rare: Matrix) -> np.ndarray:
        cross = (-2 * dense) @ self.dense.T
        if rare.nnz:
            cross += ((-2 * rare) @ self.index).toarray()
        return cross

    def _split(self, X: Matrix) -> tuple[np.ndarray, Matrix, np.ndarray]:
        """The frequent columns, the rare ones, and squared lengths that count the remaining ones too."""
        dtype = self.centre.dtype
        dense = np.subtract(to_dense(X[:, self.frequent]), self.centre, dtype=dtype)
        others = X[:, np.delete(np.arange(X.shape[1]), self.frequent)].astype(dtype)
        lengths = squared_lengths(dense) + squared_lengths(others)
        return dense, sparse.csr_matrix(X[:, self.rare], dtype=dtype), lengths


def _completed(cross: np.ndarray, row_lengths: np.ndarray, column_lengths: np.ndarray) -> np.ndarray:
    cross += row_lengths[:, None]
    cross += column_lengths
    return np.maximum(cross, 0, out=cross)
