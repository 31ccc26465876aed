"""Single-precision squared distances to a fixed set of rows, for the kernels."""

import numpy as np
from numba import njit
from scipy import sparse

from mlcbench.numerics.matrices import Matrix, to_dense
from mlcbench.numerics.neighbours import squared_lengths

# A column that is filled more often than this multiplies faster as dense numbers than as sparse ones.
DENSE_SHARE = 0.06


class Distances:
    """‖x − z‖² for each landmark z, in units of its mean between two landmarks."""

    def __init__(self, landmarks: Matrix) -> None:
        count = landmarks.shape[0]
        self.lengths = squared_lengths(landmarks).astype(np.float32)
        centre = np.asarray(landmarks.mean(axis=0)).ravel()
        mean = float(self.lengths.mean(dtype=float))
        self.unit = 2 * max(mean - float(centre @ centre), 1e-3 * mean) or 1.0
        filled = np.asarray((landmarks != 0).sum(axis=0)).ravel()
        self.frequent = np.flatnonzero(filled > DENSE_SHARE * count)
        self.rare = np.flatnonzero((filled > 0) & (filled <= DENSE_SHARE * count))
        self.dense = to_dense(landmarks[:, self.frequent]).astype(np.float32)
        self.index = sparse.csr_matrix(landmarks[:, self.rare].T, dtype=np.float32)

    def products(self, X: Matrix) -> np.ndarray:
        products = to_dense(X[:, self.frequent]).astype(np.float32) @ self.dense.T
        rare, index = sparse.csr_matrix(X[:, self.rare], dtype=np.float32), self.index
        _add_products(rare.indptr, rare.indices, rare.data, index.indptr, index.indices, index.data, products)
        return products

    def cosines(self, X: Matrix, products: np.ndarray) -> np.ndarray:
        cosines = products / np.sqrt(self.lengths + 1e-12)
        cosines /= np.sqrt(squared_lengths(X) + 1e-12)[:, None]
        return cosines

    def squared(self, X: Matrix, products: np.ndarray) -> np.ndarray:
        """Overwrites the products."""
        products *= -2 / self.unit
        products += self.lengths / self.unit
        products += (squared_lengths(X) / self.unit).astype(np.float32)[:, None]
        return np.maximum(products, 0, out=products)


@njit(cache=True, boundscheck=True)
def _add_products(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    index_starts: np.ndarray,
    index_rows: np.ndarray,
    index_values: np.ndarray,
    products: np.ndarray,
) -> None:
    """SciPy would build a sparse product first, which is nearly full and several times slower."""
    for row in range(len(products)):
        sums = products[row]
        for cell in range(starts[row], starts[row + 1]):
            for entry in range(index_starts[columns[cell]], index_starts[columns[cell] + 1]):
                sums[index_rows[entry]] += values[cell] * index_values[entry]
