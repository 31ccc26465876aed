"""Metrics of the chosen label sets. Unknown labels count neither as right nor as wrong."""

from collections.abc import Callable

import numpy as np

from mlcbench.numerics.blocks import row_blocks

Counts = tuple[np.ndarray, np.ndarray, np.ndarray]  # true, predicted, and both


def _share(part: np.ndarray, whole: np.ndarray, both_empty: np.ndarray) -> np.ndarray:
    """part / whole, where two empty sets agree fully and any other 0 / 0 is 0."""
    return part / np.maximum(whole, 1) + both_empty


def f1(true: np.ndarray, predicted: np.ndarray, correct: np.ndarray) -> np.ndarray:
    return 2 * correct / np.maximum(true + predicted, 1)


# Each gives a row's value from its numbers of true, predicted and correct labels.
ROW_METRICS: dict[str, Callable[..., np.ndarray]] = {
    "subset_accuracy": lambda t, p, c: 1.0 * (t + p == 2 * c),
    "jaccard": lambda t, p, c: _share(c, t + p - c, t + p == 0),
    "example_precision": lambda t, p, c: _share(c, p, t + p == 0),
    "example_recall": lambda t, p, c: _share(c, t, t + p == 0),
    "example_f1": lambda t, p, c: _share(2 * c, t + p, t + p == 0),
}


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
        **{name: float(formula(*rows).mean()) for name, formula in ROW_METRICS.items()},
        "micro_f1": float(ROW_METRICS["example_f1"](true, predicted, correct)),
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
