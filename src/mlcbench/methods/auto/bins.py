"""Features as small integers, for the two tree members."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from mlcbench.numerics.matrices import Matrix

MAX_BINS = 64, 250  # of small and of large data
MAX_COLUMNS = 4096
MAX_CELLS = 500_000_000
SAMPLE = 20_000  # values that place one column's edges


@dataclass(eq=False)
class Binned:
    codes: np.ndarray  # uint8, columns x rows: the number of the column's edges below the value
    counts: np.ndarray  # the number of bins in each column

    @cached_property
    def filled(self) -> tuple[np.ndarray, np.ndarray]:
        """The columns in which each row's code is not 0, as the row starts and columns of a CSR matrix."""
        sizes, columns = [np.zeros(1, np.intp)], []
        for start in range(0, self.codes.shape[1], 2048):
            block = np.ascontiguousarray((self.codes[:, start : start + 2048] > 0).T)
            sizes.append(np.count_nonzero(block, axis=1))
            columns.append((np.flatnonzero(block) % len(self.codes)).astype(np.uint16))
        return np.concatenate(sizes).cumsum().astype(np.uint64), np.concatenate(columns)


class Bins:
    """Cuts each column at its quantiles. Of very wide data, only the most filled columns are kept."""

    def __init__(self, X: Matrix) -> None:
        filled = np.asarray((X != 0).sum(axis=0)).ravel()
        widest = min(MAX_COLUMNS, max(64, MAX_CELLS // X.shape[0]))
        self.columns = np.sort(np.argsort(-filled, kind="stable")[:widest])
        by_column = sparse.csc_matrix(X[:, self.columns])
        edges = [_edges(values, X.shape[0]) for values in np.split(by_column.data, by_column.indptr[1:-1])]
        self.edges = np.concatenate(edges)
        self.starts = np.cumsum([0, *map(len, edges)])

    def transform(self, X: Matrix) -> Binned:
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
    wanted = max(2, min(len(nonzero) // 16, int(np.clip(len(nonzero) // 150, *MAX_BINS)) - 2))
    if len(distinct) > wanted + 1:
        above = distinct.searchsorted(values[np.arange(1, wanted) * len(values) // wanted])
        if len(nonzero) < rows:
            above = np.append(above, distinct.searchsorted(0) + np.arange(2))
        above = np.unique(above[(above > 0) & (above < len(distinct))])
    return distinct[above - 1] / 2 + distinct[above] / 2
