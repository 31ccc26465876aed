"""Approximate nearest rows from a Faiss index, which is searched just widely enough for a measured recall."""

from bisect import bisect_left
from typing import NamedTuple

import faiss
import numpy as np

RECALL = 0.95
STANDARD_ERRORS = 2  # by which the sample's recall must exceed RECALL
CELL_ROWS, TRAINING_ROWS_PER_CELL = 2000, 64  # k-means cuts the rows into cells
# Each index, with the largest share of the cells at which it still beats an exact search. The first scans
# four bits for each feature and checks the best rows; that is too coarse for tight clusters.
INDEXES = {"IVF{cells},PQ{features}x4fs,RFlat": 1, "IVF{cells},Flat": 1 / 8}
CHECKED_FACTOR, CHECKED_EXTRA = 2, 20  # of k: the rows whose true distances the first index computes
QUERY_ROWS = 4096
ROUNDING = 1e-9


class Found(NamedTuple):
    """Each row's nearest rows, itself among them, with −1 where too few were seen."""

    neighbours: np.ndarray
    squared_distances: np.ndarray
    recall: float


def search_all(X: np.ndarray, sample: np.ndarray, exact: np.ndarray) -> Found | None:
    """As many neighbours for each row of X as `exact` has. None if no index gains time at that recall.

    Args:
        X: Dense rows.
        sample: The numbers of some random rows.
        exact: Those rows' true squared distances to their nearest rows, rising from themselves.
    """
    k, cells = exact.shape[1], max(len(X) // CELL_ROWS, 1)
    rows = np.ascontiguousarray(X - X.mean(axis=0), np.float32)

    def recalls(probes: int) -> np.ndarray:
        faiss.extract_index_ivf(index).nprobe = probes
        found = index.search(rows[sample], k)[1][:, 1:]
        # By distance, so that any of equally near rows counts.
        squared = np.stack([((X[column] - X[sample]) ** 2).sum(axis=1) for column in found.T], axis=1)
        return ((squared <= exact[:, -1:] + slack) & (found >= 0)).mean(axis=1)

    def is_enough(probes: int) -> bool:
        each = recalls(probes)
        return bool(each.mean() - STANDARD_ERRORS * each.std() / np.sqrt(len(each)) >= RECALL)

    slack = ROUNDING * np.median((rows[sample] ** 2).sum(axis=1))
    training = np.random.default_rng(0).permutation(len(X))[: max(cells * TRAINING_ROWS_PER_CELL, CELL_ROWS)]
    for description, share in INDEXES.items():
        index = faiss.index_factory(X.shape[1], description.format(cells=cells, features=X.shape[1]))
        index.train(rows[training])
        index.add(rows)
        if isinstance(index, faiss.IndexRefine):
            index.k_factor = CHECKED_FACTOR + CHECKED_EXTRA / k
        if is_enough(most := max(int(cells * share), 1)):
            recall = recalls(bisect_left(range(most), True, lo=1, key=is_enough)).mean()
            parts = [index.search(part, k) for part in np.split(rows, range(QUERY_ROWS, len(X), QUERY_ROWS))]
            distances, neighbours = map(np.vstack, zip(*parts, strict=True))
            return Found(neighbours, distances, float(recall))
    return None
