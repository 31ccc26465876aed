"""Exact nearest rows by Euclidean distance, found in blocks so that no rows x rows matrix is held.

Dense and sparse inputs give the same neighbours. For cosine distance, pass rows of length 1.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from mlcbench.numerics.matrices import Matrix, to_dense

BLOCK_CELLS = 2**21
# A column that is filled more often than this multiplies faster as dense numbers than as sparse ones.
DENSE_SHARE = 0.08
# Two squared distances are equal when they differ by this share of a typical squared length.
TIE = 1e-12
# A handicap for each later row: above rounding error, so that the first of equally near rows wins.
TIE_BREAK = 2.0**-46


def nearest_neighbours(X: Matrix, k: int, queries: Matrix | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The k rows of X nearest to each query, nearest first, and their squared distances.

    Without `queries`, each row of X is a query and is not its own neighbour, though its duplicates are.
    Ties go to the earlier row. Both arrays have fewer than k columns if X has too few rows.
    """
    rows = X.shape[0]
    k = max(0, min(k, rows - (queries is None)))
    shape = (rows if queries is None else queries.shape[0], k)
    neighbours, distances = np.empty(shape, dtype=np.intp), np.empty(shape)
    if not neighbours.size:
        return neighbours, distances
    reference = _Reference(X)
    handicap = np.arange(rows) * (TIE_BREAK * reference.typical)
    for start, block, lengths in reference.blocks(queries, handicap):
        own = np.arange(len(block))
        if queries is None:
            block[own, start + own] = np.inf
        nearest = neighbours[start : start + len(block)] = _smallest(block, k)
        found = block[own[:, None], nearest] - handicap[nearest] + lengths[:, None]
        distances[start : start + len(block)] = np.maximum(found, 0)
    return neighbours, distances


def neighbourhoods_with_ties(X: Matrix, k: int) -> Iterator[Matrix]:
    """Row blocks of the 0/1 matrix that links each row to all rows no farther than its kth nearest.

    A row counts as its own nearest. The blocks come one at a time, since ties can make them full.
    """
    rows = X.shape[0]
    reference, place = _Reference(X), min(k, rows) - 1
    for _, block, _ in reference.blocks(None, np.zeros(rows)):
        radius = np.partition(block, place, axis=1)[:, [place]] + TIE * reference.typical
        cells = np.flatnonzero(block <= radius)
        starts = np.searchsorted(cells, np.arange(len(block) + 1) * rows)
        yield sparse.csr_matrix((np.ones(len(cells)), cells % rows, starts), shape=block.shape)


def neighbour_graph(neighbours: np.ndarray, rows: int, weights: np.ndarray | None = None) -> Matrix:
    """The queries x rows CSR matrix with a weight (1 by default) at each query's neighbours."""
    count, k = neighbours.shape
    values = np.ones(neighbours.size) if weights is None else weights.flatten()
    return sparse.csr_matrix((values, neighbours.flatten(), np.arange(count + 1) * k), shape=(count, rows))


def squared_lengths(X: Matrix) -> np.ndarray:
    if sparse.issparse(X):
        return np.asarray(X.power(2).sum(axis=1)).ravel()
    return np.einsum("ij,ij->i", X, X)


class _Reference:
    """The rows to search, with their frequent columns dense and their rare columns sparse."""

    def __init__(self, X: Matrix) -> None:
        filled = X.getnnz(axis=0) if sparse.issparse(X) else np.count_nonzero(X, axis=0)
        self.frequent = filled > DENSE_SHARE * X.shape[0]
        # Distances ignore a shift, and a large common offset would drown them in rounding error.
        sample = to_dense(X[:: max(1, X.shape[0] // 32)][:, self.frequent])
        self.centre = np.sort(sample, axis=0)[len(sample) // 2].astype(np.float64)
        self.dense, self.rare, self.lengths = self._split(X)
        self.rare_columns = self.rare.T.tocsr() * -2.0
        self.typical = float(np.median(self.lengths[self.lengths > 0])) if self.lengths.any() else 1.0

    def _split(self, X: Matrix) -> tuple[np.ndarray, Matrix, np.ndarray]:
        dense = to_dense(X if self.frequent.all() else X[:, self.frequent]) - self.centre
        rare = sparse.csr_matrix(X[:, ~self.frequent], dtype=np.float64)
        return dense, rare, squared_lengths(dense) + squared_lengths(rare)

    def blocks(
        self, queries: Matrix | None, handicap: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """For blocks of queries q: the first one's number, ‖x‖² − 2⟨q, x⟩ + handicap, and ‖q‖²."""
        offsets = self.lengths + handicap
        step = max(64, BLOCK_CELLS // max(self.dense.shape))
        for start in range(0, len(offsets) if queries is None else queries.shape[0], step):
            part = slice(start, start + step)
            if queries is None:
                dense, rare, lengths = self.dense[part], self.rare[part], self.lengths[part]
            else:
                dense, rare, lengths = self._split(queries[part])
            block = (-2 * dense) @ self.dense.T
            block += offsets
            if rare.nnz:
                products = rare @ self.rare_columns
                # Adds into the block in place, where `block += products` would first make them dense.
                cells = np.repeat(np.arange(len(block)) * len(offsets), np.diff(products.indptr))
                np.add.at(block.reshape(-1), cells + products.indices, products.data)
            yield start, block, lengths


def _smallest(block: np.ndarray, k: int) -> np.ndarray:
    """The columns of each row's k smallest values, in order."""
    count, width = block.shape
    # The kth smallest of many groups' minima bounds the kth smallest value, and leaves few to sort.
    groups = min(width, max(256, 8 * k))
    minima = block[:, : width - width % groups].reshape(count, -1, groups).min(axis=1)
    cells = np.flatnonzero(block <= np.partition(minima, k - 1, axis=1)[:, [k - 1]])
    rows, columns = np.divmod(cells, width)
    order = np.lexsort((block.reshape(-1)[cells], rows))
    return columns[order[np.searchsorted(rows, np.arange(count))[:, None] + np.arange(k)]]
