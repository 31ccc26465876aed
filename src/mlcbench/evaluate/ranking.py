"""Metrics of each row's ranking of its labels. All follow from the ranks of the true labels alone."""

from collections import Counter

import numpy as np

from mlcbench.numerics.blocks import row_blocks

PRECISION_AT = (1, 3, 5)
NDCG_AT = (3, 5)


def ranking_metrics(Y: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """Means over the rows on which each metric is defined. Unknown labels are taken out of the ranking."""
    totals: dict[str, float] = {}
    rows: Counter[str] = Counter()
    for block in row_blocks(*Y.shape):
        for name, values in _by_row(Y[block], scores[block]).items():
            totals[name] = totals.get(name, 0.0) + float(values.sum())
            rows[name] += len(values)
    return {name: total / rows[name] for name, total in totals.items() if rows[name]}


def _by_row(Y: np.ndarray, scores: np.ndarray) -> dict[str, np.ndarray]:
    count, labels = Y.shape
    known = np.full(count, labels)
    if Y.min() < 0:
        known = (Y >= 0).sum(axis=1)
        scores = np.where(Y < 0, np.nan, scores)  # NaN sorts last and is below nothing

    # From here on, an array has an entry for each true label, or else for each row.
    row, column = np.divmod(np.flatnonzero(Y > 0), labels)
    below, tied = _count_below_and_tied(np.sort(scores, axis=1), row, scores[row, column])
    rank = known[row] - below  # the last place among equal scores
    true = np.bincount(row, minlength=count)
    pairs = true * (known - true)

    def summed(values: np.ndarray) -> np.ndarray:
        return np.bincount(row, values, count)

    misordered_halving_ties = summed(rank - tied / 2) - true * (true + 1) / 2

    # Put each row's true labels in order, best first.
    keys = np.sort(row * (labels + 1) + rank)
    rank = keys - row * (labels + 1)
    first = np.cumsum(true) - true
    true_rank = np.searchsorted(keys, keys, side="right") - first[row]
    wrong_before = rank - true_rank
    place = wrong_before + np.arange(1, len(row) + 1) - first[row]

    labelled, judged = true > 0, known > 0
    coverage = rank[(first + true - 1)[labelled]] - 1
    values = {
        "average_precision": summed(true_rank / rank)[labelled] / true[labelled],
        "ranking_loss": (summed(wrong_before) / np.maximum(pairs, 1))[labelled],
        "one_error": place[first[labelled]] > 1,
        "coverage": coverage,
        "coverage_normalised": coverage / labels,
        "example_auc": 1 - misordered_halving_ties[pairs > 0] / pairs[pairs > 0],
    }
    for k in PRECISION_AT:
        values[f"p@{k}"] = summed(place <= k)[judged] / k
    for k in NDCG_AT:
        gains = np.append(1 / np.log2(np.arange(2, k + 2)), 0)
        ideal = np.cumsum(gains)[np.clip(true, 1, k) - 1]
        values[f"ndcg@{k}"] = (summed(gains[np.minimum(place - 1, k)]) / ideal)[judged]
    return values


def _count_below_and_tied(
    ascending: np.ndarray, row: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For a value taken from each given row: how many of the row are lower, and how many others equal."""
    width, flat = ascending.shape[1], ascending.ravel()
    start = row * width
    lowest = _bisect(flat, start, width, values, np.less)
    again = (lowest + 1 < start + width) & (flat.take(lowest + 1, mode="clip") == values)
    tied = np.zeros_like(lowest)
    tied[again] = _bisect(flat, start[again], width, values[again], np.less_equal) - lowest[again] - 1
    return lowest - start, tied


def _bisect(
    flat: np.ndarray, start: np.ndarray, width: int, values: np.ndarray, before: np.ufunc
) -> np.ndarray:
    """Binary searches of many sorted stretches of one width, all in step."""
    position = start.copy()
    while width > 1:
        half = width // 2
        position += before(flat[position + half], values) * half
        width -= half
    return position + before(flat[position], values)
