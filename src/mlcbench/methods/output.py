"""A fitted method's output as each row's best labels, and in the hierarchy of its labels."""

from typing import TYPE_CHECKING

import numpy as np

from mlcbench.data.features import Features, count_rows, kind_of, take_rows
from mlcbench.data.lineage import Output
from mlcbench.data.predictions import LISTED_LABELS, MANY_LABELS, Predictions, TopK
from mlcbench.errors import Declined
from mlcbench.numerics.blocks import row_blocks

if TYPE_CHECKING:
    from mlcbench.methods.base import Method

TOP_K_CELLS = 2**24  # scores that are held at once


def lists_best(X: Features, labels: int) -> bool:
    """Whether these rows' scores are handed over as `shortlists`, and not for all labels."""
    return labels > MANY_LABELS and kind_of(X) != "views"


def in_hierarchy(method: "Method", output: Output) -> Output:
    """The method's scores or decisions, changed to follow its labels' hierarchy if they have one."""
    return method.lineage.followed(output) if method.lineage else output


def top_k(method: "Method", prepared: Features, k: int) -> tuple[Output, Output]:
    """`Method.top_k`, for prepared rows."""
    prepared = method.protected(prepared)
    if kind_of(prepared) == "views":
        return _top_k_by_view(method, prepared, k)
    blocks = _blocks(method, prepared, len(method.classes_), k)
    best = [in_hierarchy(method, method.best_labels(take_rows(prepared, rows), k)) for rows in blocks]
    return np.concatenate([part.labels for part in best]), np.concatenate([part.scores for part in best])


def shortlists(method: "Method", prepared: Features, labels: int) -> Predictions:
    """Each prepared row's LISTED_LABELS best of so many `labels`, and the method's own decisions."""
    parts = []
    for rows in _blocks(method, prepared, labels, LISTED_LABELS):
        X, ids = take_rows(prepared, rows), np.arange(rows.start, rows.stop)
        if method.finds_best_labels:
            best = method.best_labels(method.protected(X), LISTED_LABELS)
            output = best, best.matrix(method.decide_best(best))
        else:
            output = method.plain_output(X)
        parts.append(in_hierarchy(method, Predictions.checked(ids, *output, labels).shortened()))
    return Predictions.stack(parts)


def _blocks(method: "Method", prepared: Features, labels: int, k: int) -> list[slice]:
    width = min(k, labels) if method.finds_best_labels else labels
    return list(row_blocks(count_rows(prepared), width, cells=TOP_K_CELLS)) or [slice(0, 0)]


def _top_k_by_view(method: "Method", prepared: Features, k: int) -> tuple[Output, Output]:
    scores = method.scores(prepared)
    if not isinstance(scores, dict):
        return (top := in_hierarchy(method, TopK.of(scores, k))).labels, top.scores
    if type(method).retrieval == "cosine":  # its default, not the parameter, says what a method gives
        raise Declined(f"{type(method).__name__} gives embeddings, and no scores for labels")
    best = {view: in_hierarchy(method, TopK.of(part, k)) for view, part in scores.items()}
    return {view: best[view].labels for view in best}, {view: best[view].scores for view in best}
