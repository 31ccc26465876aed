"""The area under each label's ROC curve."""

import numpy as np

from mlcbench.numerics.blocks import columns_of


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
