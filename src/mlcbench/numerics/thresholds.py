"""Exact searches for the best threshold on scores: one for all cells, one a label, or one a row.

`Y` is a rows x labels matrix of 1, 0 and -1. Unknown labels (-1) count neither as right nor as wrong.
A threshold lies midway between two neighbouring scores, and of equally good ones the highest wins.
"""

import numpy as np

from mlcbench.errors import unknown_name
from mlcbench.numerics.blocks import columns_of, row_blocks
from mlcbench.numerics.overlap import ROW_MEASURES, Measure, errors_avoided, f1

TUNABLE = ("micro_f1", "macro_f1", "hamming_loss", *ROW_MEASURES)
ROUNDING = 1e-12  # gains that differ by less than this share are equal


def best_threshold(Y: np.ndarray, scores: np.ndarray, metric: str = "micro_f1") -> float:
    """The t for which `scores >= t` has the best `metric`, which is one of TUNABLE."""
    if metric not in TUNABLE:
        raise unknown_name("metric for a threshold", metric, TUNABLE)
    scores = scores if scores.dtype.kind == "f" else scores.astype(np.float64)
    known = np.sort(scores[Y >= 0])
    # Admitting only false labels never helps, so the best cut is at a true label's score or above all.
    cuts, counts = np.unique(scores[Y > 0], return_counts=True)
    below = known.searchsorted(cuts)
    if metric == "macro_f1":
        gain = _summed_gain(Y.T, scores.T, cuts, f1)
    elif metric in ROW_MEASURES:
        gain = _summed_gain(Y, scores, cuts, ROW_MEASURES[metric])
    else:
        measure = f1 if metric == "micro_f1" else errors_avoided
        gain = measure(counts.sum(), len(known) - below, np.cumsum(counts[::-1])[::-1])
    if not len(cuts) or gain.max() <= 0:
        return float(np.nextafter((known if len(known) else scores).max(), np.inf))
    best = np.flatnonzero(gain >= gain.max() * (1 - ROUNDING))[-1]
    lower = known[max(below[best] - 1, 0)]
    middle = lower / 2 + cuts[best] / 2
    return float(middle if middle > lower else cuts[best])


def label_thresholds(Y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The threshold of best F1 for each label. One without positives gets that of best micro-F1."""
    seen = Y.max(axis=0) > 0
    thresholds = np.full(Y.shape[1], 0.0 if seen.all() else best_threshold(Y, scores))
    for label, (truth, column) in enumerate(zip(columns_of(Y), columns_of(scores), strict=True)):
        if seen[label]:
            thresholds[label] = best_threshold(truth, column)
    return thresholds


def row_thresholds(
    Y: np.ndarray, scores: np.ndarray, measure: Measure, bounds: tuple[float, float] | None = None
) -> np.ndarray:
    """Each row's best threshold, or NaN for a row with no known label.

    Args:
        Y: The rows' labels.
        scores: Their scores.
        measure: What to maximise, from numerics.overlap: `f1` or `errors_avoided`, for example.
        bounds: What stands below a row's lowest score and above its highest. By default, that score ∓ 1.
    """
    thresholds = np.empty(len(Y))
    for block in row_blocks(*Y.shape):
        known = Y[block] >= 0
        part = np.where(known, scores[block].astype(np.float64), np.nan)  # NaN sorts last
        order, gains = _gains_by_rank(Y[block], part, measure)
        rows, counts = np.arange(len(part)), known.sum(axis=1)
        edges = np.pad(np.take_along_axis(part, order, axis=1), ((0, 0), (1, 1)), constant_values=np.nan)
        edges[rows, counts + 1], edges[:, 0] = bounds or (edges[rows, counts] - 1, edges[:, 1] + 1)
        best = np.where(edges[:, :-1] > edges[:, 1:], gains, -np.inf).argmax(axis=1)
        thresholds[block] = np.where(counts, (edges[rows, best] + edges[rows, best + 1]) / 2, np.nan)
    return thresholds


def _gains_by_rank(Y: np.ndarray, scores: np.ndarray, measure: Measure) -> tuple[np.ndarray, np.ndarray]:
    """Each row's labels, best first, and its measure when the first 0, 1, 2, ... of them are predicted."""
    order = np.argsort(-scores, axis=1)
    truth = np.pad(np.take_along_axis(Y, order, axis=1), ((0, 0), (1, 0)), constant_values=-1)
    correct = np.cumsum(truth > 0, axis=1)
    return order, measure(correct[:, -1:], np.cumsum(truth >= 0, axis=1), correct)


def _summed_gain(Y: np.ndarray, scores: np.ndarray, cuts: np.ndarray, measure: Measure) -> np.ndarray:
    """For each cut, how far the sum of a measure over rows exceeds that of predicting nothing."""
    changes = np.zeros(len(cuts) + 1)
    for block in row_blocks(*Y.shape):
        order, gains = _gains_by_rank(Y[block], scores[block], measure)
        change = np.diff(gains, axis=1)
        row, place = np.nonzero(change)
        admitting = cuts.searchsorted(scores[block][row, order[row, place]], "right")
        np.add.at(changes, admitting, change[row, place])
    return np.cumsum(changes[:0:-1])[::-1]
