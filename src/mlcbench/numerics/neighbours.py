"""Nearest rows by Euclidean distance, found in blocks so that no rows x rows matrix is held.

Dense and sparse inputs give the same neighbours. For cosine distance, pass rows of length 1. The search is
exact, except among more than EXACT_ROWS dense rows for their own neighbours; that is logged as a note.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from mlcbench.numerics.blocks import MEMORY_CELLS, row_blocks
from mlcbench.numerics.distances import Distances
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.notes import NOTES

EXACT_ROWS = 50_000
RECALL_ROWS = 1000  # whose exact neighbours measure the recall of an approximate search
LEAST_BLOCK_ROWS = 64  # thinner products waste the processor
# Two squared distances are equal when they differ by this share of a typical squared length.
TIE = 1e-12
# A handicap for each later row: above rounding error, so that the first of equally near rows wins.
TIE_BREAK = 2.0**-46


def nearest_neighbours(
    X: Matrix, k: int, queries: Matrix | None = None, exact: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The k rows of X nearest to each query, nearest first, and their squared distances.

    Without `queries`, each row of X is a query and is not its own neighbour, though its duplicates are.
    Ties go to the earlier row. Both arrays have fewer than k columns if X has too few rows.
    With `exact`, no number of rows makes the search approximate.
    """
    rows = X.shape[0]
    k = max(0, min(k, rows - (queries is None)))
    shape = (rows if queries is None else queries.shape[0], k)
    neighbours, distances = np.empty(shape, dtype=np.intp), np.empty(shape)
    if not neighbours.size:
        return neighbours, distances
    if queries is None and not exact and (approximate := _approximate_neighbours(X, k)):
        return approximate
    reference = Distances(X)
    handicap = np.arange(rows) * (TIE_BREAK * _typical_length(reference))
    for part, block, lengths in _ranking_blocks(reference, queries, handicap):
        own = np.arange(len(block))
        if queries is None:
            block[own, part.start + own] = np.inf
        nearest = neighbours[part] = _smallest(block, k)
        found = block[own[:, None], nearest] - handicap[nearest] + lengths[:, None]
        distances[part] = np.maximum(found, 0)
    return neighbours, distances


def neighbourhoods_with_ties(X: Matrix, k: int) -> Iterator[Matrix]:
    """Row blocks of the 0/1 matrix that links each row to all rows no farther than its kth nearest.

    A row counts as its own nearest. The blocks come one at a time, since ties can make them full.
    An approximate search finds no ties: it links each row to k rows.
    """
    rows = X.shape[0]
    if approximate := _approximate_neighbours(X, k - 1):
        yield neighbour_graph(np.column_stack([np.arange(rows), approximate[0]]), rows)
        return
    reference, place = Distances(X), min(k, rows) - 1
    tie = TIE * _typical_length(reference)
    for _, block, _ in _ranking_blocks(reference, None, 0.0):
        radius = np.partition(block, place, axis=1)[:, [place]] + tie
        cells = np.flatnonzero(block <= radius)
        starts = np.searchsorted(cells, np.arange(len(block) + 1) * rows)
        yield sparse.csr_matrix((np.ones(len(cells)), cells % rows, starts), shape=block.shape)


def neighbour_graph(neighbours: np.ndarray, rows: int, weights: np.ndarray | None = None) -> Matrix:
    """The queries x rows CSR matrix with a weight (1 by default) at each query's neighbours."""
    count, k = neighbours.shape
    values = np.ones(neighbours.size) if weights is None else weights.flatten()
    return sparse.csr_matrix((values, neighbours.flatten(), np.arange(count + 1) * k), shape=(count, rows))


def _approximate_neighbours(X: Matrix, k: int) -> tuple[np.ndarray, np.ndarray] | None:
    """As `nearest_neighbours` without queries, or None where the search should be exact."""
    rows = X.shape[0]
    if sparse.issparse(X) or rows <= EXACT_ROWS or not 0 < k < rows:
        return None
    from mlcbench.numerics.neighbour_index import RECALL, search_all

    sample = np.random.default_rng(0).permutation(rows)[-RECALL_ROWS:]
    if not (found := search_all(X, sample, nearest_neighbours(X, k + 1, X[sample])[1])):
        return None
    neighbours, distances = found.neighbours, found.squared_distances.astype(np.float64)
    short = np.flatnonzero(neighbours[:, -1] < 0)
    neighbours[short], distances[short] = nearest_neighbours(X, k + 1, X[short])
    dropped = neighbours == np.arange(rows)[:, None]
    dropped[:, -1] |= ~dropped.any(axis=1)  # its duplicates may have crowded the row itself out
    NOTES.warning(
        f"Training rows' neighbours are approximate, as there are over {EXACT_ROWS:,} rows: "
        f"recall {found.recall:.2f} on {len(sample):,} sampled rows, where {RECALL} is required"
    )
    return neighbours[~dropped].reshape(rows, k), distances[~dropped].reshape(rows, k)


def _ranking_blocks(
    distances: Distances, queries: Matrix | None, handicap: np.ndarray | float
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """For blocks of queries q: their rows; ‖x‖² − 2⟨q, x⟩ + handicap, which ranks as distance does; ‖q‖²."""
    offsets = distances.lengths + handicap
    count, width = len(offsets) if queries is None else queries.shape[0], max(distances.dense.shape)
    blocks = list(row_blocks(count, width, cells=MEMORY_CELLS // 2, at_least=LEAST_BLOCK_ROWS))
    terms = (
        distances.own_cross_terms(blocks)
        if queries is None
        else (distances.cross_terms(queries[rows]) for rows in blocks)
    )
    for rows, (block, lengths) in zip(blocks, terms, strict=True):
        block += offsets
        yield rows, block, lengths


def _typical_length(distances: Distances) -> float:
    lengths = distances.lengths
    return float(np.median(lengths[lengths > 0])) if lengths.any() else 1.0


def _smallest(block: np.ndarray, k: int) -> np.ndarray:
    """The columns of each row's k smallest values, in order."""
    columns = np.argpartition(block, k - 1, axis=1)[:, :k]
    return np.take_along_axis(columns, np.take_along_axis(block, columns, axis=1).argsort(axis=1), axis=1)
