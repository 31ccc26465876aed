"""A fitted method's output for some rows, checked, in batches that fit in memory."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mlcbench.data.features import Features, take_rows
from mlcbench.data.predictions import LISTED_LABELS, Predictions
from mlcbench.data.store import batch_slices
from mlcbench.methods.base import Method
from mlcbench.methods.output import lists_best, shortlists


def predict(method: Method, prepared: Features, ids: np.ndarray, labels: int) -> Iterator[Predictions]:
    """Scores and own decisions for the `prepared` rows, which have these `ids` and so many `labels`."""
    is_listed = lists_best(prepared, labels)
    for rows in batch_slices(len(ids), LISTED_LABELS if is_listed else labels):
        X = take_rows(prepared, rows)
        if is_listed:
            yield replace(shortlists(method, X, labels), ids=ids[rows])
        else:
            yield Predictions.checked(ids[rows], *method.scores_and_decisions(X), labels)
