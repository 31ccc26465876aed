"""Metrics of the chosen label sets. Unknown labels count neither as right nor as wrong."""

import numpy as np

from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.overlap import ROW_MEASURES, f1

Counts = tuple[np.ndarray, np.ndarray, np.ndarray]  # true, predicted, and both


def label_set_metrics(Y: np.ndarray, chosen: np.ndarray) -> dict[str, float]:
    by_row, by_label = _counts(Y, chosen)
    known = by_row[3]
    if not known.any():
        return {}
    rows = by_row[:3] if known.all() else by_row[:3, known > 0]
    support, _, hits = by_label
    true, predicted, correct = by_label.sum(axis=1)
    return {
        "hamming_loss": float((true + predicted - 2 * correct) / known.sum()),
        **{name: float(formula(*rows).mean()) for name, formula in ROW_MEASURES.items()},
        "micro_f1": float(ROW_MEASURES["example_f1"](true, predicted, correct)),
        "macro_f1": float(f1(*by_label).mean()),
        "lost_labels": float(np.count_nonzero((support > 0) & (hits == 0))),
    }


def label_counts(Y: np.ndarray, chosen: np.ndarray) -> Counts:
    """For each label: the rows that have it, those given it, and those rightly given it."""
    support, predicted, correct = _counts(Y, chosen)[1]
    return support, predicted, correct


def _counts(Y: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """True, predicted, correct and known cells of each row; and the first three of each label."""
    rows, labels = Y.shape
    by_row, by_label = np.zeros((4, rows), np.int64), np.zeros((3, labels), np.int64)
    by_row[3] = labels
    for block in row_blocks(rows, labels):
        truth, given = Y[block], chosen[block] > 0
        if truth.min() < 0:
            given &= truth >= 0
            by_row[3, block] = (truth >= 0).sum(axis=1)
        # Few cells are set, so listing them is quicker than summing along both axes.
        for kind, cells in enumerate((true := truth > 0, given, true & given)):
            row, label = np.divmod(np.flatnonzero(cells), labels)
            by_row[kind, block] = np.bincount(row, minlength=len(truth))
            by_label[kind] += np.bincount(label, minlength=labels)
    return by_row, by_label
