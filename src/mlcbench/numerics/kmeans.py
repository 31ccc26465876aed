"""Lloyd's k-means for dense or sparse rows: Euclidean, spherical, or in two halves of equal size."""

import operator
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from mlcbench.numerics.distances import TINY, squared_lengths
from mlcbench.numerics.matrices import Matrix, to_dense


class Clustering(NamedTuple):
    """What k-means finds."""

    centres: np.ndarray  # clusters x features
    clusters: np.ndarray  # each row's cluster


def kmeans(
    X: Matrix,
    starts: np.ndarray,
    kind: Literal["euclidean", "spherical", "halves"] = "euclidean",
    tolerance: float = 0.0,
    max_iter: int = 100,
    times: Callable[[Matrix, np.ndarray], np.ndarray] = operator.matmul,
) -> Clustering:
    """Cluster the rows of X. A cluster that empties keeps its centre.

    Args:
        X: The rows, as floats. For the two spherical kinds they should have length 1.
        starts: The numbers of the rows that are the first centres.
        kind: `spherical` scales the centres to length 1, and so assigns by cosine. `halves` does too, and
            divides the rows between two centres at the median difference in cosine.
        tolerance: It stops once no more than this share of the rows changes cluster.
        max_iter: The most rounds.
        times: Multiplies X by the centres. `lanes.sparse_times` pays for loading numba on large sparse X.
    """
    rows, count, numbers = X.shape[0], len(starts), np.arange(len(starts))
    centres = np.ascontiguousarray(to_dense(X[starts]).T)  # as columns, which sparse products need
    sums, clusters = np.zeros(centres.shape), np.full(rows, -1)
    for _ in range(max_iter):
        similarity = times(X, centres)
        if kind == "euclidean":
            similarity -= squared_lengths(centres.T) / 2
        nearest = _halves(similarity) if kind == "halves" else similarity.argmax(axis=1)
        moved = np.flatnonzero(nearest != clusters)
        transfers = (nearest[moved, None] == numbers).astype(X.dtype) - (clusters[moved, None] == numbers)
        sums += (X if len(moved) == rows else X[moved]).T @ transfers
        clusters, sizes = nearest, np.bincount(nearest, minlength=count)
        divisors = sizes if kind == "euclidean" else np.sqrt(squared_lengths(sums.T)) + TINY
        np.divide(sums, divisors, out=centres, where=sizes > 0, casting="same_kind")
        if len(moved) <= tolerance * rows or count == 1:
            break
    return Clustering(centres.T, clusters)


def _halves(similarity: np.ndarray) -> np.ndarray:
    places = np.argsort(similarity[:, 1] - similarity[:, 0], kind="stable").argsort()
    return 2 * places // len(places)
