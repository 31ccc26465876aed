"""Choosing parameters and thresholds inside training rows.

Each inner fold refits the whole chain (imputing, scaling, PCA, vocabulary, resampling) on its own
training part, so no validated row has shaped the model and no synthetic row is validated on.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from mlcbench.data.features import take_rows
from mlcbench.errors import Declined
from mlcbench.evaluate.registry import LOWER_IS_BETTER
from mlcbench.evaluate.scoring import score
from mlcbench.methods.base import Method
from mlcbench.methods.training import Training
from mlcbench.preprocess.splits import make_folds
from mlcbench.seeds import derive_seed

THRESHOLD_FOLDS = {"folds": 3}


def inner_folds(raw: Training, inner: dict[str, Any], seed: int) -> Iterator[tuple[Training, np.ndarray]]:
    """Each inner training part, and the rows that it leaves out."""
    split = {"kind": "stratified", "repeats": 1} | inner
    for fold in make_folds(raw.labels, split, derive_seed(seed, "inner"), raw.groups):
        yield replace(raw.subset(fold.train), checkpoints=None), fold.test


def search(
    make: Callable[[dict[str, Any]], Method],
    raw: Training,
    candidates: list[dict[str, Any]],
    inner: dict[str, Any],
    metrics: list[str],
    seed: int,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The candidate with the best sum of metrics over the inner folds, and every candidate's mean.

    The earlier candidate wins a tie, and the defaults come first.
    """
    by_chain: dict[str, list[int]] = {}
    for index, candidate in enumerate(candidates):
        method = make(candidate)
        by_chain.setdefault(json.dumps([asdict(method.preparation()), method.resample]), []).append(index)

    qualities = []
    for part, held in inner_folds(raw, inner, seed):
        quality = np.full(len(candidates), -np.inf)
        for indices in by_chain.values():
            first = make(candidates[indices[0]])
            data = first.prepare(part)
            X = first.preparation_.transform(take_rows(raw.X, held))
            waiting = list(indices)
            while waiting:
                try:
                    for fitted in first.learn_each([make(candidates[index]) for index in waiting], data):
                        quality[waiting[0]] = _quality(fitted, X, raw.labels[held], metrics)
                        waiting.pop(0)
                        vars(fitted).clear()  # a grid of fitted models need not fit in memory
                except (FloatingPointError, np.linalg.LinAlgError):
                    waiting.pop(0)  # a setting that diverges simply loses
        if not np.isnan(quality).any():
            qualities.append(quality)
    if not qualities:
        raise Declined(
            f"the search needs {' and '.join(metrics)}, which its output on this data does not give"
        )
    means = np.mean(qualities, axis=0)
    tried = {"candidate": [json.dumps(candidate) for candidate in candidates], "quality": means}
    return candidates[int(np.argmax(means))], tried


def out_of_fold_scores(make: Callable[[], Method], raw: Training, seed: int) -> np.ndarray:
    """Scores for every training row from a model that did not learn from it, to tune thresholds on."""
    scores = np.empty(raw.labels.shape)
    for part, held in inner_folds(raw, THRESHOLD_FOLDS, seed):
        values = make().fit_raw(part).decision_function(take_rows(raw.X, held))
        if isinstance(values, dict):
            raise Declined("two-view methods take no decision rule")
        scores[held] = values
    return scores


def _quality(method: Method, X: Any, Y: np.ndarray, metrics: list[str]) -> float:
    scores, chosen = method.scores_and_decisions(X)
    if isinstance(scores, np.ndarray) and not np.isfinite(scores).all():
        return -np.inf
    values = score(Y, scores, chosen, metrics=metrics, retrieval=method.retrieval)
    return sum(values.get(name, np.nan) * (-1 if name in LOWER_IS_BETTER else 1) for name in metrics)
