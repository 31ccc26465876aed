"""Features as small integers, for the extra and the boosted trees."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlcbench.numerics.blocks import MEMORY_CELLS, row_blocks
from mlcbench.numerics.matrices import Matrix, column_counts

MAX_BINS = 64, 250  # of small and of large data
VALUES_PER_BIN = 16, 150  # the fewest at all, and the fewest for more bins than small data has
COLUMN_LIMITS = 64, 4096
MAX_CELLS = 500_000_000
SAMPLE = 20_000  # values that place one column's edges


class Binned(NamedTuple):
    """Rows whose values are replaced by their bins' numbers."""

    codes: np.ndarray  # uint8, columns x rows: the number of the column's edges below the value
    bin_counts: np.ndarray  # of each column

    def filled_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """The columns in which each row's code is not 0, as the row starts and columns of a CSR matrix."""
        sizes, columns = [np.zeros(1, np.intp)], []
        for rows in row_blocks(*self.codes.T.shape, cells=MEMORY_CELLS):
            block = np.ascontiguousarray((self.codes[:, rows] > 0).T)
            sizes.append(np.count_nonzero(block, axis=1))
            columns.append((np.flatnonzero(block) % len(self.codes)).astype(np.uint16))
        return np.concatenate(sizes).cumsum().astype(np.uint64), np.concatenate(columns)


class Bins:
    """Cuts each column of the training rows X at its quantiles. Very wide data keeps its fullest columns."""

    def __init__(self, X: Matrix) -> None:
        widest = np.clip(MAX_CELLS // X.shape[0], *COLUMN_LIMITS)
        self.columns = np.sort(np.argsort(-column_counts(X), kind="stable")[:widest])
        by_column = sparse.csc_matrix(X[:, self.columns])
        edges = [_edges(values, X.shape[0]) for values in np.split(by_column.data, by_column.indptr[1:-1])]
        self.edges = np.concatenate(edges)
        self.starts = np.cumsum([0, *map(len, edges)])

    def transform(self, X: Matrix) -> Binned:
        """The bins of the rows X."""
        by_column = sparse.csc_matrix(X[:, self.columns])
        codes = np.zeros(by_column.shape[::-1], np.uint8)
        for column, edges in enumerate(np.split(self.edges, self.starts[1:-1])):
            cells = slice(*by_column.indptr[column : column + 2])
            if len(edges) and edges[0] < 0:
                codes[column] = edges.searchsorted(0)
            codes[column, by_column.indices[cells]] = edges.searchsorted(by_column.data[cells])
        return Binned(codes, np.diff(self.starts) + 1)


def _edges(nonzero: np.ndarray, rows: int) -> np.ndarray:
    """Midpoints between neighbouring values. Zero is a bin of its own, and few values get few bins."""
    values = np.sort(nonzero[:: max(1, len(nonzero) // SAMPLE)])
    distinct = np.unique(values if len(nonzero) == rows else np.append(values, 0))
    above = np.arange(1, len(distinct))
    most = int(np.clip(len(nonzero) // VALUES_PER_BIN[1], *MAX_BINS)) - 2  # zero may need two edges
    wanted = max(2, min(len(nonzero) // VALUES_PER_BIN[0], most))
    if len(distinct) > wanted + 1:
        above = distinct.searchsorted(values[np.arange(1, wanted) * len(values) // wanted])
        if len(nonzero) < rows:
            above = np.append(above, distinct.searchsorted(0) + np.arange(2))
        above = np.unique(above[(above > 0) & (above < len(distinct))])
    return distinct[above - 1] / 2 + distinct[above] / 2
