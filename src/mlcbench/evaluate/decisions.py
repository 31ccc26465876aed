"""Applying a decision rule to scores, and tuning one on validation rows."""

from dataclasses import replace

import numpy as np

from mlcbench.data.labels import Labels
from mlcbench.data.lineage import Lineage
from mlcbench.data.predictions import Predictions, TopK
from mlcbench.errors import Declined, InputError
from mlcbench.evaluate.rules import Decision
from mlcbench.numerics.thresholds import (
    Listing,
    best_threshold,
    label_thresholds,
    precision_threshold,
)

# The lowest threshold that just meets a precision on validation rows is a lucky one, and misses on new rows.
PRECISION_CONFIDENCE = 0.8


def decide(decision: Decision, predictions: Predictions, lineage: Lineage | None = None) -> Predictions:
    """The predictions with the labels that the rule chooses. Of top-k scores, only listed labels are chosen.

    Output without scores keeps its own labels, and two views are judged by retrieval, not by label sets.
    With a `lineage`, no label is chosen without its ancestors.
    """
    scores = predictions.scores
    if decision.rule == "own" or scores is None or isinstance(scores, dict):
        return predictions
    if decision.needs_validation:
        raise InputError(f"the decision rule {decision.rule} needs the scores of validation rows")
    if decision.rule == "top_k" and decision.k:
        if isinstance(scores, TopK) and scores.k < min(decision.k, scores.width):
            raise Declined(f"the decision rule asks for {decision.k} labels, but only {scores.k} are scored")
        best = lineage.best(TopK.of(scores, decision.k)) if lineage else TopK.of(scores, decision.k)
        return Predictions.of(predictions.ids, scores, best.matrix(np.ones_like(best.labels)))
    thresholds: float | np.ndarray | None
    if not isinstance(decision.value, tuple):
        thresholds = decision.value
    elif len(decision.value) != scores.shape[1]:
        raise InputError(f"there are {len(decision.value):,} thresholds for {scores.shape[1]:,} labels")
    else:
        thresholds = np.array(decision.value)[scores.labels if isinstance(scores, TopK) else ...]
    chosen = scores.matrix(scores.scores >= thresholds) if isinstance(scores, TopK) else scores >= thresholds
    decided = Predictions.of(predictions.ids, scores, chosen)
    return replace(decided, chosen=lineage.followed(decided.chosen)) if lineage else decided


def tune(decision: Decision, labels: Labels, validation: Predictions) -> Decision:
    """A rule that needs validation, as the fixed thresholds that it finds. Others stay as they are.

    Args:
        decision: The rule.
        labels: The labels of the validation rows, which are training rows.
        validation: Their scores, each from a model that did not learn from that row.
    """
    scores = validation.scores
    if not decision.needs_validation:
        return decision
    if scores is None or isinstance(scores, dict):
        return Decision("own")
    if decision.rule == "held_out" and not labels.positives.nnz:
        return Decision("own")  # these rows would teach it only to predict nothing
    if isinstance(scores, TopK):
        listing = Listing(scores.labels, labels.positives.getnnz(axis=1), labels.support)
        Y, scores = scores.listed(labels.signed()), scores.scores
    else:
        Y, listing = labels.dense(), None
    if decision.rule == "per_label":
        return Decision("threshold", tuple(label_thresholds(Y, scores, listing).tolist()))
    if decision.rule == "precision" and isinstance(decision.value, float):
        return Decision("threshold", precision_threshold(Y, scores, decision.value, PRECISION_CONFIDENCE))
    return Decision("threshold", best_threshold(Y, scores, decision.metric, listing))
