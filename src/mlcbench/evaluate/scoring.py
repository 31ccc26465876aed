"""Every registered metric that the given outputs allow, with the arguments checked once."""

from collections.abc import Iterable
from inspect import signature
from typing import Any

import numpy as np

from mlcbench.data.checks import as_labels
from mlcbench.errors import InputError
from mlcbench.evaluate.registry import METRICS
from mlcbench.numerics.matrices import to_dense
from mlcbench.registry import import_target, target_of


def score(
    Y: Any,
    scores: Any = None,
    chosen: Any = None,
    metrics: Iterable[str] | None = None,
    retrieval: str = "distance",
) -> dict[str, float]:
    """Metrics by name. One that is undefined on these labels, or lacks its input, is absent.

    `scores` is a rows x labels matrix, or for two views a dict of one for each; `chosen` is a 0/1 matrix.
    """
    Y = as_labels(Y)
    if scores is None and chosen is None:
        raise InputError("there is nothing to score: pass scores, chosen labels or both")
    # A metric function says what it needs by the names of its parameters.
    given: dict[str, Any] = {"Y": Y, "rule": retrieval}
    if isinstance(scores, dict):
        given["scores_by_view"] = _checked_views(scores, Y, retrieval)
    elif scores is not None:
        given["scores"] = _checked_scores(scores, "scores", Y.shape)
    if chosen is not None and not isinstance(chosen, dict):
        given["chosen"] = _checked_choice(chosen, Y.shape)

    names = [metrics] if isinstance(metrics, str) else list(METRICS if metrics is None else metrics)
    values: dict[str, float] = {}
    for target in dict.fromkeys(target_of(METRICS, "metric", name) for name in names):
        function = import_target(target)
        needs = signature(function).parameters
        if needs.keys() <= given.keys():
            values |= function(**{name: given[name] for name in needs})
    return {name: values[name] for name in names if name in values}


def left_out(Y: np.ndarray) -> dict[str, int]:
    """What the metrics leave out of these test labels, and how many of each."""
    true, false = Y > 0, Y == 0
    row_true, row_false = true.any(axis=1), false.any(axis=1)
    label_true, label_false = true.any(axis=0), false.any(axis=0)
    cases = {
        "rows with no true label: left out of ranking metrics, 0 in top-k metrics": ~row_true & row_false,
        "rows with no false label: left out of example_auc": row_true & ~row_false,
        "rows with no known label: left out of every metric": ~row_true & ~row_false,
        "labels with no test positives: left out of macro_auc, 0 in macro_f1": ~label_true,
        "labels with no test negatives: left out of macro_auc": label_true & ~label_false,
        "unknown test labels: left out of every metric": Y < 0,
    }
    return {case: count for case, where in cases.items() if (count := int(np.count_nonzero(where)))}


def _matrix(values: Any, what: str, shape: tuple[int, ...]) -> np.ndarray:
    values = to_dense(values)
    if values.dtype.kind not in "biuf" or values.shape != shape:
        raise InputError(
            f"{what} must be numbers of shape {shape}, not {values.dtype} of shape {values.shape}"
        )
    return values


def _checked_scores(scores: Any, what: str, shape: tuple[int, ...]) -> np.ndarray:
    scores = _matrix(scores, what, shape)
    if np.isnan(scores.min()):
        raise InputError(f"{what} hold NaN")
    return scores if scores.dtype in (np.float32, np.float64) else scores.astype(np.float64)


def _checked_views(scores: dict[str, Any], Y: np.ndarray, rule: str) -> dict[str, np.ndarray]:
    shape = Y.shape
    if rule == "cosine" and scores:  # embeddings have a width of their own
        shape = (len(Y), *np.shape(next(iter(scores.values())))[-1:])
    views = {name: _checked_scores(view, f"the scores of {name}", shape) for name, view in scores.items()}
    if any(np.isinf(view).any() for view in views.values()):
        raise InputError("retrieval needs finite scores")
    return views


def _checked_choice(chosen: Any, shape: tuple[int, ...]) -> np.ndarray:
    chosen = _matrix(chosen, "chosen", shape)
    if chosen.min() < 0 or chosen.max() > 1 or (chosen.dtype.kind == "f" and (chosen % 1).any()):
        raise InputError("chosen may hold only 0 and 1; pass real values as scores")
    return chosen
