"""Cutting rows into blocks, so that work on a large matrix stays in the cache or within bounded memory."""

from collections.abc import Iterator

import numpy as np

CACHE_CELLS = 2**17  # for many quick passes over one block: 1 MB of float64
MEMORY_CELLS = 2**22  # for costly calls, such as matrix products, where only memory limits a block: 32 MB
TRANSPOSED_CELLS = 2**14  # a transposition jumps about, so it needs the innermost caches
COLUMNS_AT_ONCE = 16  # reading fewer would waste most of each cache line


def row_blocks(rows: int, columns: int, *, cells: int = CACHE_CELLS, at_least: int = 1) -> Iterator[slice]:
    """Consecutive slices that cover `range(rows)`.

    Args:
        rows: How many rows there are.
        columns: How many cells the work needs for one row.
        cells: The most cells in a block.
        at_least: The fewest rows in a block, however wide they are.
    """
    step = max(at_least, cells // max(columns, 1))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def columns_of(matrix: np.ndarray) -> Iterator[np.ndarray]:
    """Each column of a dense matrix as a contiguous array, without transposing the whole of it."""
    for columns in row_blocks(matrix.shape[1], len(matrix), at_least=COLUMNS_AT_ONCE):
        part = matrix[:, columns]
        transposed = np.empty(part.T.shape, part.dtype)
        for rows in row_blocks(*part.shape, cells=TRANSPOSED_CELLS):
            transposed[:, rows] = part[rows].T
        yield from transposed
