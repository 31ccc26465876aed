"""Rules that turn scores into label sets. Tuned rules see validation rows only."""

from typing import Any

import numpy as np

from mlcbench.errors import InputError, unknown_name
from mlcbench.evaluate.registry import TUNED_RULES
from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.thresholds import TUNABLE, best_threshold, label_thresholds

RULES = ("own", "threshold", "tuned", "per_label", "top_k")
__all__ = ["TUNABLE", "best_threshold", "choose", "settled"]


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
