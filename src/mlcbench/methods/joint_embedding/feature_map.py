"""Ridge regression from centred, scaled features, without ever centring a sparse matrix."""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from mlcbench.data.limits import MAX_SQUARE
from mlcbench.errors import Declined
from mlcbench.numerics.matrices import Matrix, to_dense

DENSE_SHARE = 0.1  # above this share of non-zero values, dense products are the faster ones


class Centred:
    """(X − means) × factors, on the columns that vary. It depends on the values, not on how they are stored.

    With `standardise="all"` each column gets variance 1. With "continuous" only those that are mostly
    non-zero and not 0/1 do, and then the whole is divided by its root-mean-square row norm.
    """

    def __init__(self, X: Matrix, standardise: str) -> None:
        rows = X.shape[0]
        cells = sparse.csr_matrix(X)
        columns, width = cells.indices, X.shape[1]
        filled = np.bincount(columns, cells.data != 0, width)
        means = np.bincount(columns, cells.data, width) / rows
        squares = np.bincount(columns, (cells.data - means[columns]) ** 2 * (cells.data != 0), width)
        spreads = np.sqrt((squares + (rows - filled) * means**2) / rows)
        self.used = np.flatnonzero(spreads > 1e-12 * np.abs(means))
        continuous = (filled > rows / 2) & (np.bincount(columns, cells.data == 1, width) < filled)
        self.means, spreads = means[self.used], spreads[self.used]
        self.factors = np.where(continuous[self.used] | (standardise == "all"), 1 / spreads, 1)
        if standardise == "continuous":
            self.factors /= np.linalg.norm(self.factors * spreads) or 1
        self.dense = bool(filled[self.used].sum() >= DENSE_SHARE * rows * len(self.used))

    def __call__(self, X: Matrix) -> "Shifted":
        X = X[:, self.used]
        if self.dense:
            return Shifted((to_dense(X) - self.means) * self.factors, np.zeros(len(self.used)))
        X = sparse.csr_matrix(X)
        X.data *= self.factors[X.indices]
        return Shifted(X, self.means * self.factors)


class Shifted:
    """The matrix `values − shift`, whose products are taken without forming it."""

    def __init__(self, values: Matrix, shift: np.ndarray) -> None:
        self.values, self.shift, self.shape = values, shift, values.shape

    def __matmul__(self, H: np.ndarray) -> np.ndarray:
        return self.values @ H - self.shift @ H

    def transposed_times(self, Q: np.ndarray) -> np.ndarray:
        return self.values.T @ Q - np.outer(self.shift, Q.sum(axis=0))

    def smaller_gram(self) -> np.ndarray:
        """XᵀX, or XXᵀ if that is smaller. The shift must be the columns' means."""
        rows, columns = self.shape
        if (side := min(rows, columns)) > MAX_SQUARE:
            raise Declined(f"its feature map needs a dense {side:,} x {side:,} matrix")
        if columns <= rows:
            return to_dense(self.values.T @ self.values) - rows * np.outer(self.shift, self.shift)
        gram, along = to_dense(self.values @ self.values.T), self.values @ self.shift
        gram -= along
        gram -= (along - self.shift @ self.shift)[:, None]
        return gram


class Ridge:
    """Q ↦ H = (XᵀX + NλI)⁻¹XᵀQ, inverted once; in the dual form Xᵀ(XXᵀ + NλI)⁻¹Q when D > N."""

    def __init__(self, X: Shifted, gram: np.ndarray, penalty: float) -> None:
        self.X, self.inverse = X, gram.copy()
        if len(gram):
            self.inverse[np.diag_indices(len(gram))] += X.shape[0] * penalty
            factor, failed = lapack.dpotrf(self.inverse.T, overwrite_a=True)
            if failed:
                raise FloatingPointError("the feature map's system is singular; raise lambda_h")
            self.inverse = lapack.dpotri(factor, overwrite_c=True)[0].T
            self.inverse += np.tril(self.inverse, -1).T

    def __call__(self, Q: np.ndarray) -> np.ndarray:
        Q = Q.astype(np.float64)
        if self.X.shape[1] <= self.X.shape[0]:
            return self.inverse @ self.X.transposed_times(Q)
        return self.X.transposed_times(self.inverse @ Q)
