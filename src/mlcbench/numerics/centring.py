"""Centred matrices. A sparse one stays sparse: its means are taken off inside each product."""

import numpy as np
from scipy import sparse

from mlcbench.numerics.matrices import Matrix, column_counts, to_dense

DENSE_SHARE = 0.1  # from this share of non-zero values on, dense products are the faster ones


class CentredMatrix:
    """X − means, for products. Dense and sparse X give the same results.

    `means` are those of X's own columns unless given, as for new rows. `dense` says whether to form the
    difference; by default that follows the share of non-zero values. `intercept` adds a last column of ones.
    """

    def __init__(
        self, X: Matrix, means: np.ndarray | None = None, dense: bool | None = None, intercept: bool = False
    ) -> None:
        rows, columns = X.shape
        self.means = np.asarray(X.sum(axis=0)).ravel() / rows if means is None else means
        self.dense = bool(column_counts(X).sum() >= DENSE_SHARE * rows * columns) if dense is None else dense
        self.intercept, self.shape = intercept, (rows, columns + intercept)
        self.values = to_dense(X) - self.means if self.dense else sparse.csr_matrix(X)
        self.shift = np.zeros(columns) if self.dense else self.means  # what the products must still take off
        if intercept:
            ones = np.ones((rows, 1), self.values.dtype)
            self.values = (
                np.hstack([self.values, ones])
                if self.dense
                else sparse.hstack([self.values, sparse.csr_matrix(ones)], "csr")
            )
            self.shift = np.append(self.shift, 0).astype(self.values.dtype)
        self.transposed = self.values.T

    def __matmul__(self, right: np.ndarray) -> np.ndarray:
        """The product with a vector or matrix."""
        if self.dense:
            return self.values @ right
        if not self.intercept:
            return self.values @ right - self.shift @ right
        moved = right.copy()
        moved[-1] -= self.shift @ right  # the ones carry the shift, which saves a pass over the result
        return self.values @ moved

    def transposed_times(self, right: np.ndarray) -> np.ndarray:
        """The transpose's product with a vector or matrix."""
        product = self.transposed @ right
        if not self.dense:
            product -= np.multiply.outer(self.shift, product[-1] if self.intercept else right.sum(axis=0))
        return product

    def column_squares(self) -> np.ndarray:
        """Each column's sum of squares."""
        if self.dense:
            return np.einsum("ij,ij->j", self.values, self.values)
        squares = np.bincount(self.values.indices, self.values.data**2, self.shape[1])
        return np.maximum(squares - self.shift * (2 * self._sums() - self.shape[0] * self.shift), 0)

    def smaller_gram(self) -> np.ndarray:
        """CᵀC for this matrix C, or CCᵀ if it has more columns than rows."""
        rows, columns = self.shape
        gram = to_dense(self.values @ self.transposed if columns > rows else self.transposed @ self.values)
        if self.dense:
            return gram
        if columns > rows:
            one, other = self.values @ self.shift - self.shift @ self.shift / 2, np.ones(rows)
        else:
            one, other = self._sums() - rows / 2 * self.shift, self.shift
        gram -= np.outer(one, other)
        gram -= np.outer(other, one)
        return gram

    def _sums(self) -> np.ndarray:
        return np.bincount(self.values.indices, self.values.data, self.shape[1])
