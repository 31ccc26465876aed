"""The area under each label's ROC curve."""

from collections.abc import Iterator

import numpy as np

from mlcbench.numerics.blocks import row_blocks

# Reading fewer columns than this at once would waste most of each cache line.
COLUMNS_AT_ONCE = 16


def label_auc_metrics(Y: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """The mean, over labels with both a positive and a negative row, of the share of such pairs in order."""
    areas = []
    for truth, column in zip(columns_of(Y), columns_of(scores), strict=True):
        positives = column[truth > 0]
        if not len(positives) or not len(negatives := column[truth == 0]):
            continue
        positives.sort()
        negatives.sort()
        below, not_above = negatives.searchsorted(positives), negatives.searchsorted(positives, "right")
        areas.append((below + not_above).sum() / (2 * len(positives) * len(negatives)))
    return {"macro_auc": float(np.mean(areas))} if areas else {}


def columns_of(matrix: np.ndarray) -> Iterator[np.ndarray]:
    """Each column as a contiguous array, without transposing the whole matrix."""
    for columns in row_blocks(matrix.shape[1], len(matrix), at_least=COLUMNS_AT_ONCE):
        part = matrix[:, columns]
        transposed = np.empty(part.T.shape, part.dtype)
        for rows in row_blocks(len(part), 8 * part.shape[1]):
            transposed[:, rows] = part[rows].T
        yield from transposed
