"""Products between sparse rows where only a few pairs matter."""

import numpy as np
from scipy import sparse

from mlcbench.numerics.compiled import check_indices, compiled


def strongest(X: sparse.csr_matrix, count: int) -> sparse.csr_matrix:
    """A copy of X in which each row keeps only its `count` values farthest from zero."""
    X = X.copy()
    for row in np.flatnonzero(np.diff(X.indptr) > count):
        values = X.data[X.indptr[row] : X.indptr[row + 1]]
        values[np.argsort(np.abs(values), kind="stable")[:-count]] = 0
    X.eliminate_zeros()
    return X


def listed_products(X: sparse.csr_matrix, Z: sparse.csr_matrix, listed: np.ndarray) -> np.ndarray:
    """⟨X[i], Z[listed[i, j]]⟩ for each cell of `listed`, in float32. No row of X may repeat a column."""
    if X.shape != (len(listed), Z.shape[1]):
        raise ValueError("the matrices do not fit together")
    check_indices(listed, 0, Z.shape[0])
    first, second = (
        (M.indptr, M.indices.view(f"u{M.indices.itemsize}"), M.data.astype(np.float32, copy=False))
        for M in (X.tocsr(), Z.tocsr())
    )
    return _listed_products(first, second, listed, X.shape[1])


@compiled()
def _listed_products(
    X: tuple[np.ndarray, ...], Z: tuple[np.ndarray, ...], listed: np.ndarray, width: int
) -> np.ndarray:
    (starts, columns, values), (other_starts, other_columns, other_values) = X, Z
    products, dense = np.empty(listed.shape, np.float32), np.zeros(width, np.float32)
    for row in range(len(listed)):
        own = slice(starts[row], starts[row + 1])
        dense[columns[own]] = values[own]
        for place, other in enumerate(listed[row]):
            total = np.float32(0)
            for cell in range(np.uint64(other_starts[other]), np.uint64(other_starts[other + 1])):
                total += other_values[cell] * dense[other_columns[cell]]
            products[row, place] = total
        dense[columns[own]] = 0
    return products
