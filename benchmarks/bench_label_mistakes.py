"""Finding flipped labels from out-of-fold scores, beside cleanlab on the same scores."""

from collections.abc import Iterator

import numpy as np
from cleanlab.multilabel_classification import filter, rank
from scipy import sparse

from benchmarks.harness import Comparison, mirrored
from mlcbench import load, make_method
from mlcbench.data.features import take_rows
from mlcbench.data.labels import Labels
from mlcbench.evaluate.diagnosis import Diagnosis
from mlcbench.preprocess.splits import make_folds

DATASETS = {"nlupp": "text/nlupp", "medical": "tabular/medical"}
FLIPPED, LISTED, SEEDS = 0.05, 100, 3


def _scores(X: object, Y: np.ndarray, seed: int) -> np.ndarray:
    scores = np.zeros(Y.shape)
    for fold in make_folds(Y, {"folds": 5}, seed):
        method = make_method("binary_relevance").fit(take_rows(X, fold.train), Y[fold.train])
        scores[fold.test] = method.predict_proba(take_rows(X, fold.test))
    return scores


def _ours(Y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    suspects = Diagnosis(Labels.from_matrix(Y), scores, sparse.csr_matrix(Y.shape)).suspects(LISTED)
    return np.array([row * Y.shape[1] + label for row, label, _ in suspects])


def _theirs(Y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The cells that cleanlab flags, by rising quality."""
    labels = [np.flatnonzero(row).tolist() for row in Y]
    is_flagged = filter.find_multilabel_issues_per_class(labels, scores, n_jobs=1)
    quality = rank.get_label_quality_scores_per_class(labels, scores)
    return np.lexsort((quality.ravel(), ~is_flagged.ravel()))[:LISTED]


def run() -> Iterator[Comparison]:
    for name, folder in DATASETS.items():
        mirrored(folder)
        data, hits = load(name), []
        for seed in range(SEEDS):
            is_flipped = np.random.default_rng(seed).random(data.Y.shape) < FLIPPED
            Y = data.Y ^ is_flipped
            scores = _scores(data.X, Y, seed)
            hits.append([int(is_flipped.flat[find(Y, scores)].sum()) for find in (_ours, _theirs)])
        ours, theirs = np.transpose(hits)
        note = f"flipped among the first {LISTED}, by seed: {ours} against {theirs}; the target is 70"
        what = f"Suspects listed for each flipped label found, {name}"
        yield Comparison(what, LISTED / ours.mean(), LISTED / theirs.mean(), "cleanlab", 1, "cells", note)
