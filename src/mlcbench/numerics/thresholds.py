"""Exact searches for the best threshold on scores: one for all cells, one a label, or one a row.

`Y` is a rows x labels matrix of 1, 0 and -1. Unknown labels (-1) count neither as right nor as wrong.
A threshold lies midway between two neighbouring scores, and of equally good ones the highest wins.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlcbench.errors import unknown_name
from mlcbench.numerics.blocks import columns_of, row_blocks
from mlcbench.numerics.overlap import ROW_MEASURES, Measure, errors_avoided, f1

TUNABLE = ("micro_f1", "macro_f1", "hamming_loss", *ROW_MEASURES)
ROUNDING = 1e-12  # gains that differ by less than this share are equal


@dataclass(frozen=True, eq=False)
class Listing:
    """Says that `Y` and `scores` hold only a list of labels for each row. The others are never predicted."""

    labels: np.ndarray  # the label of each cell
    row_positives: np.ndarray  # each row's number of true labels, listed or not
    label_positives: np.ndarray  # and each label's


class _Cuts:
    """The thresholds worth trying, rising: true labels' scores, as admitting only false ones never helps."""

    def __init__(self, Y: np.ndarray, scores: np.ndarray) -> None:
        self.scores = scores if scores.dtype.kind == "f" else scores.astype(np.float64)
        self.known = self.scores[Y >= 0]
        self.known.sort()
        self.values, counts = np.unique(self.scores[Y > 0], return_counts=True)
        self.predicted = len(self.known) - self.known.searchsorted(self.values)
        self.correct = np.cumsum(counts[::-1])[::-1]
        self.true = counts.sum()

    def best(self, gain: np.ndarray) -> float:
        """The threshold of most gain, or one above all scores if none gains."""
        if gain.max(initial=0) <= 0:
            return float(np.nextafter((self.known if len(self.known) else self.scores).max(), np.inf))
        best = np.flatnonzero(gain >= gain.max() * (1 - ROUNDING))[-1]
        lower, upper = self.known[max(len(self.known) - self.predicted[best] - 1, 0)], self.values[best]
        middle = lower / 2 + upper / 2
        return float(middle if middle > lower else upper)


def best_threshold(
    Y: np.ndarray, scores: np.ndarray, metric: str = "micro_f1", listing: Listing | None = None
) -> float:
    """The t for which `scores >= t` has the best `metric`, which is one of TUNABLE."""
    if metric not in TUNABLE:
        raise unknown_name("metric for a threshold", metric, TUNABLE)
    cuts = _Cuts(Y, scores)
    if metric in ("micro_f1", "hamming_loss"):
        measure = f1 if metric == "micro_f1" else errors_avoided
        true = listing.row_positives.sum() if listing else cuts.true
        return cuts.best(measure(true, cuts.predicted, cuts.correct))
    changes = np.zeros(len(cuts.values) + 1)
    if metric == "macro_f1":
        for _, truth, column, positives in _labels_with_positives(Y, cuts.scores, listing):
            _add_changes(changes, truth[None], column[None], np.array([positives]), cuts.values, f1)
    else:
        true = listing.row_positives if listing else (Y > 0).sum(axis=1)
        _add_changes(changes, Y, cuts.scores, true, cuts.values, ROW_MEASURES[metric])
    return cuts.best(np.cumsum(changes[:0:-1])[::-1])


def label_thresholds(Y: np.ndarray, scores: np.ndarray, listing: Listing | None = None) -> np.ndarray:
    """The threshold of best F1 for each label. One without a scored positive gets that of best micro-F1."""
    thresholds = np.full(len(listing.label_positives) if listing else Y.shape[1], np.nan)
    for label, truth, column, positives in _labels_with_positives(Y, scores, listing):
        cuts = _Cuts(truth, column)
        thresholds[label] = cuts.best(f1(np.array(positives), cuts.predicted, cuts.correct))
    if (unseen := np.isnan(thresholds)).any():
        thresholds[unseen] = best_threshold(Y, scores, listing=listing)
    return thresholds


def precision_threshold(Y: np.ndarray, scores: np.ndarray, precision: float, confidence: float) -> float:
    """The lowest t at which `scores >= t` has at least this `precision`, or infinity if there is none.

    The precision must hold with the one-sided `confidence`, by Clopper and Pearson's bound.
    """
    from scipy import special

    cuts = _Cuts(Y, scores)
    met = cuts.correct >= precision * cuts.predicted
    correct, wrong = cuts.correct[met], (cuts.predicted - cuts.correct)[met]
    met[met] = special.betainc(correct, wrong + 1, precision) <= 1 - confidence
    return cuts.best(cuts.correct * met) if met.any() else np.inf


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
        order, gains = _gains_by_rank(Y[block], part, (Y[block] > 0).sum(axis=1), measure)
        rows, counts = np.arange(len(part)), known.sum(axis=1)
        edges = np.pad(np.take_along_axis(part, order, axis=1), ((0, 0), (1, 1)), constant_values=np.nan)
        edges[rows, counts + 1], edges[:, 0] = bounds or (edges[rows, counts] - 1, edges[:, 1] + 1)
        best = np.where(edges[:, :-1] > edges[:, 1:], gains, -np.inf).argmax(axis=1)
        thresholds[block] = np.where(counts, (edges[rows, best] + edges[rows, best + 1]) / 2, np.nan)
    return thresholds


def _labels_with_positives(
    Y: np.ndarray, scores: np.ndarray, listing: Listing | None
) -> Iterator[tuple[int, np.ndarray, np.ndarray, int]]:
    """Each label that has a scored positive: its position, truth, scores, and number of positives in all."""
    if listing is None:
        for label, (truth, column) in enumerate(zip(columns_of(Y), columns_of(scores), strict=True)):
            if positives := np.count_nonzero(truth > 0):
                yield label, truth, column, int(positives)
        return
    order = np.argsort(listing.labels, axis=None)
    starts = np.append(0, np.cumsum(np.bincount(listing.labels.ravel())))
    for label in np.unique(listing.labels[Y > 0]):
        cells = order[starts[label] : starts[label + 1]]
        yield label, Y.flat[cells], scores.flat[cells], listing.label_positives[label]


def _gains_by_rank(
    Y: np.ndarray, scores: np.ndarray, true: np.ndarray, measure: Measure
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's labels, best first, and its measure when the first 0, 1, 2, ... of them are predicted."""
    order = np.argsort(-scores, axis=1)
    truth = np.full((len(Y), Y.shape[1] + 1), -1, np.int8)
    truth[:, 1:] = np.take_along_axis(Y, order, axis=1)
    return order, measure(true[:, None], np.cumsum(truth >= 0, axis=1), np.cumsum(truth > 0, axis=1))


def _add_changes(
    changes: np.ndarray,
    Y: np.ndarray,
    scores: np.ndarray,
    true: np.ndarray,
    cuts: np.ndarray,
    measure: Measure,
) -> None:
    """Add to `changes[i]` how the rows' measures change on admitting the cells that just pass i cuts."""
    for block in row_blocks(*Y.shape):
        order, gains = _gains_by_rank(Y[block], scores[block], true[block], measure)
        change = np.diff(gains, axis=1)
        row, place = np.nonzero(change)
        np.add.at(
            changes, cuts.searchsorted(scores[block][row, order[row, place]], "right"), change[row, place]
        )
