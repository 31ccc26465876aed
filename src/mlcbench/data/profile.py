"""How many labels a data set has, and how unevenly they occur."""

from typing import Any

import numpy as np

from mlcbench.data.dataset import UNKNOWN, Dataset
from mlcbench.data.features import Features, Views

_BLOCK_CELLS = 2**22


def irlbl(counts: np.ndarray) -> np.ndarray:
    """IRLbl_j = max(counts) / counts_j, and NaN for a label that never occurs."""
    counts = np.asarray(counts, dtype=np.float64)
    return counts.max(initial=0) / np.where(counts > 0, counts, np.nan)


def profile(data: Dataset) -> dict[str, Any]:
    """JSON-ready statistics. An unknown cell is no positive, and a label without positives has no IRLbl.

    SCUMBLE is the mean over rows of 1 - geometric mean / arithmetic mean of the IRLbl of the row's labels.
    """
    rows, labels = data.Y.shape
    step = max(1, _BLOCK_CELLS // max(labels, 1))
    cells, label_sets, unknown = [], set[bytes](), 0
    for start in range(0, rows, step):
        block = data.Y[start : start + step]
        positive = block == 1
        cells.append(np.flatnonzero(positive) + start * labels)
        label_sets.update(map(bytes, np.packbits(positive, axis=1)))
        unknown += int(np.count_nonzero(block == UNKNOWN))
    row, label = np.divmod(np.concatenate(cells), labels)
    support = np.bincount(label, minlength=labels)
    ratios = irlbl(support)
    present = ratios[support > 0]

    sizes = np.bincount(row)
    sums, log_sums = (np.bincount(row, values[label])[sizes > 1] for values in (ratios, np.log(ratios)))
    sizes = sizes[sizes > 1]
    concurrence = np.maximum(1 - np.exp(log_sums / sizes) / (sums / sizes), 0)
    return {
        "rows": rows,
        "features": _count_features(data.X),
        "labels": labels,
        "cardinality": len(row) / rows,
        "density": len(row) / (rows * labels),
        "label_sets": len(label_sets),
        "mean_ir": float(present.mean()) if present.size else None,
        "max_ir": float(present.max()) if present.size else None,
        "scumble": float(concurrence.sum() / rows),
        "unknown_share": unknown / (rows * labels),
        "irlbl": [None if np.isnan(ratio) else ratio for ratio in ratios.tolist()],
        "support": support.tolist(),
    }


def _count_features(X: Features) -> int | None:
    """Columns of numbers or categories. Text has none until a vocabulary is fitted."""
    views = X.named.values() if isinstance(X, Views) else [X]
    return sum(view.shape[1] for view in views if hasattr(view, "shape")) or None
