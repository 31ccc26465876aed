"""Rules that turn scores into label sets. Tuned rules see validation rows only."""

from typing import Any

import numpy as np

from mlcbench.errors import InputError, unknown_name
from mlcbench.evaluate.label_auc import columns_of
from mlcbench.evaluate.label_sets import ROW_METRICS, f1
from mlcbench.evaluate.registry import TUNED_RULES
from mlcbench.numerics.blocks import row_blocks

RULES = ("own", "threshold", "tuned", "per_label", "top_k")
TUNABLE = ("micro_f1", "macro_f1", "hamming_loss", *ROW_METRICS)


def choose(
    rule: dict[str, Any], scores: Any, own: Any, validation: tuple[np.ndarray, np.ndarray] | None = None
) -> Any:
    """The chosen labels as a 0/1 matrix. `own` is the method's choice; `validation` is (Y, scores)."""
    name = rule.get("rule", "own")
    if name not in RULES:
        raise unknown_name("decision rule", name, RULES)
    if name == "own" or isinstance(scores, dict):  # two views are judged by retrieval, not by label sets
        return own
    if scores is None:
        raise InputError(f"the decision rule {name} needs scores, and this method gives only labels")
    if name == "top_k":
        return top_k(scores, rule.get("k", 1))
    return (scores >= settled(rule, validation).get("value", 0.5)).view(np.int8)


def settled(rule: dict[str, Any], validation: tuple[np.ndarray, np.ndarray] | None) -> dict[str, Any]:
    """A tuned rule as the fixed threshold, or thresholds, that it finds. Other rules need no tuning."""
    if rule["rule"] not in TUNED_RULES:
        return rule
    if validation is None:
        raise InputError(f"the decision rule {rule['rule']} needs the scores of validation rows")
    if rule["rule"] == "per_label":
        return {"rule": "threshold", "value": label_thresholds(*validation)}
    return {"rule": "threshold", "value": best_threshold(*validation, rule.get("metric", "micro_f1"))}


def top_k(scores: np.ndarray, k: int) -> np.ndarray:
    """Each row's k best labels; of equal scores, the earlier label."""
    if k < 1:
        raise InputError(f"top_k needs k of at least 1, not {k}")
    k = min(k, scores.shape[1])
    chosen = np.empty(scores.shape, np.int8)
    for block in row_blocks(*scores.shape):
        part = scores[block]
        cut = np.partition(part, -k, axis=1)[:, -k, None]
        best = part >= cut
        if np.count_nonzero(best) > k * len(part):
            above, tied = part > cut, part == cut
            best = above | (tied & (tied.cumsum(axis=1) <= k - above.sum(axis=1, keepdims=True)))
        chosen[block] = best
    return chosen


def best_threshold(Y: np.ndarray, scores: np.ndarray, metric: str = "micro_f1") -> float:
    """The t for which `scores >= t` is best on the known labels, found exactly.

    It lies midway between two neighbouring scores. Of equally good thresholds, the highest wins.
    """
    if metric not in TUNABLE:
        raise unknown_name("metric for a threshold", metric, TUNABLE)
    scores = scores if scores.dtype.kind == "f" else scores.astype(np.float64)
    everything = scores[Y >= 0]
    everything.sort()
    # Admitting only false labels never helps, so the best cut is at a true label's score or above all.
    cuts, counts = np.unique(scores[Y > 0], return_counts=True)
    below = everything.searchsorted(cuts)
    predicted, correct = len(everything) - below, np.cumsum(counts[::-1])[::-1]
    if metric == "micro_f1":
        gain = f1(counts.sum(), predicted, correct)
    elif metric == "hamming_loss":
        gain = 2 * correct - predicted
    elif metric == "macro_f1":
        gain = _summed_gain(Y.T, scores.T, cuts, f1)
    else:
        gain = _summed_gain(Y, scores, cuts, ROW_METRICS[metric])
    if not len(cuts) or gain.max() <= 0:
        return float(np.nextafter((everything if len(everything) else scores).max(), np.inf))
    best = np.flatnonzero(gain >= gain.max() * (1 - 1e-12))[-1]
    lower = everything[max(below[best] - 1, 0)]
    middle = lower / 2 + cuts[best] / 2
    return float(middle if middle > lower else cuts[best])


def label_thresholds(Y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The threshold of best F1 for each label. One without validation positives gets the global one."""
    seen = Y.max(axis=0) > 0
    thresholds = np.full(Y.shape[1], 0.0 if seen.all() else best_threshold(Y, scores))
    for label, (truth, column) in enumerate(zip(columns_of(Y), columns_of(scores), strict=True)):
        if seen[label]:
            thresholds[label] = best_threshold(truth, column)
    return thresholds


def _summed_gain(Y: np.ndarray, scores: np.ndarray, cuts: np.ndarray, formula: Any) -> np.ndarray:
    """For each cut, how far the sum of a formula over rows exceeds that of choosing nothing."""
    changes = np.zeros(len(cuts) + 1)
    for block in row_blocks(*Y.shape):
        order = np.argsort(-scores[block], axis=1)
        truth = np.take_along_axis(Y[block], order, axis=1)
        correct = np.cumsum(truth > 0, axis=1)
        true = correct[:, -1:]
        values = formula(true, np.cumsum(truth >= 0, axis=1), correct)
        change = np.diff(values, axis=1, prepend=formula(true, 0, 0))
        row, place = np.nonzero(change)
        admitting = cuts.searchsorted(scores[block][row, order[row, place]], "right")
        np.add.at(changes, admitting, change[row, place])
    return np.cumsum(changes[:0:-1])[::-1]
