"""Counting the rows, labels and cells on which some metrics are undefined."""

import numpy as np

from mlcbench.data.labels import Labels


def left_out(labels: Labels) -> dict[str, int]:
    """What the metrics leave out of these test labels, and how many of each."""
    rows, width = labels.shape
    row_true, label_true = (labels.positives.getnnz(axis) > 0 for axis in (1, 0))
    marked = labels.signed()
    row_false, label_false = marked.getnnz(axis=1) < width, marked.getnnz(axis=0) < rows
    cases = {
        "rows with no true label: left out of ranking metrics, 0 in top-k metrics": ~row_true & row_false,
        "rows with no false label: left out of example_auc": row_true & ~row_false,
        "rows with no known label: left out of every metric": ~row_true & ~row_false,
        "labels with no test positives: left out of macro_auc, 0 in macro_f1": ~label_true,
        "labels with no test negatives: left out of macro_auc": label_true & ~label_false,
        "unknown test labels: left out of every metric": marked.data < 0,
    }
    return {case: count for case, where in cases.items() if (count := int(np.count_nonzero(where)))}
