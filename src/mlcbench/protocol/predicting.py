"""A fitted method's output for some rows, checked, in batches that fit in memory."""

from collections.abc import Iterator

import numpy as np

from mlcbench.data.features import Features, take_rows
from mlcbench.data.predictions import Predictions
from mlcbench.data.store import batch_slices
from mlcbench.methods.base import Method


def predict(method: Method, prepared: Features, ids: np.ndarray, labels: int) -> Iterator[Predictions]:
    """Scores and own decisions for the `prepared` rows, which have these `ids` and so many `labels`."""
    for rows in batch_slices(len(ids), labels):
        scores, chosen = method.scores_and_decisions(take_rows(prepared, rows))
        if isinstance(scores, dict):
            yield Predictions(ids[rows], {view: _finite(values) for view, values in scores.items()})
        elif chosen.shape != (len(ids[rows]), labels):
            raise ValueError(f"it gave shape {chosen.shape} for {len(ids[rows])} rows and {labels} labels")
        else:
            yield Predictions.of(ids[rows], None if scores is None else _finite(scores), chosen)


def _finite(scores: np.ndarray) -> np.ndarray:
    if not np.isfinite(scores).all():
        raise FloatingPointError("its scores hold NaN or an infinite value")
    return scores if scores.dtype.kind == "f" else scores.astype(np.float64)
