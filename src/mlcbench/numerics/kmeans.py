"""Lloyd's k-means for the hundreds of small clusterings that LIFT needs, dense or sparse."""

import numpy as np
from scipy import sparse

from mlcbench.numerics.matrices import Matrix, to_dense

MAX_ITER = 100
SETTLED_SHARE = 0.01  # stop once no more than this share of the rows changes cluster


def kmeans(X: Matrix, starts: np.ndarray) -> np.ndarray:
    """Centres as columns, grown from the rows `starts` of X. A cluster that empties keeps its centre."""
    rows, count = X.shape[0], len(starts)
    if count == 1:
        return (X.T @ np.full(rows, 1 / rows, dtype=X.dtype))[:, None]
    centres = np.ascontiguousarray(to_dense(X[starts]).T)
    sums, clusters = np.zeros(centres.shape), np.full(rows, count)
    for _ in range(MAX_ITER):
        closeness = X @ centres
        closeness -= np.einsum("ij,ij->j", centres, centres) / 2
        nearest = closeness.argmax(axis=1)
        moved = np.flatnonzero(nearest != clusters)
        sums += _transfers(X, moved, clusters[moved], nearest[moved], count)
        clusters, sizes = nearest, np.bincount(nearest, minlength=count)
        np.divide(sums, sizes, out=centres, where=sizes > 0, casting="same_kind")
        if len(moved) <= SETTLED_SHARE * rows:
            break
    return centres


def _transfers(X: Matrix, moved: np.ndarray, old: np.ndarray, new: np.ndarray, count: int) -> np.ndarray:
    """What each cluster's sum gains as rows move. Rows that had no cluster come from number `count`."""
    if not sparse.issparse(X):
        cells = np.column_stack([new, old]).ravel()
        signs = np.tile(np.array([1, -1], dtype=X.dtype), len(moved))
        change = sparse.csc_matrix((signs, cells, np.arange(len(moved) + 1) * 2), (count + 1, len(moved)))
        return (change @ X[moved])[:count].T
    lengths = X.indptr[moved + 1] - X.indptr[moved]
    stored = np.repeat(X.indptr[moved + 1] - lengths.cumsum(), lengths) + np.arange(lengths.sum())
    columns, values = X.indices[stored].astype(np.intp) * (count + 1), X.data[stored]
    gained, lost = (
        np.bincount(columns + np.repeat(cluster, lengths), values, X.shape[1] * (count + 1))
        for cluster in (new, old)
    )
    return (gained - lost).reshape(-1, count + 1)[:, :count]
