"""Working through a large matrix in pieces that stay in the processor's cache."""

from collections.abc import Iterator

BLOCK_CELLS = 1 << 17


def row_blocks(rows: int, columns: int, at_least: int = 1) -> Iterator[slice]:
    step = max(at_least, BLOCK_CELLS // max(columns, 1))
    return (slice(start, start + step) for start in range(0, rows, step))
