"""Canonical correlation analysis: the usual baseline for cross-modal retrieval."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcbench.data.features import Views
from mlcbench.errors import Declined
from mlcbench.methods.base import Scores
from mlcbench.methods.bimodal.two_views import TwoViewMethod, best_class
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix
from mlcbench.parameters import Count, Positive
from mlcbench.preprocess.scaling import dense_or_decline, unit_rows

MAX_FEATURES = 10_000
LEAST_CORRELATION = 1e-8


@dataclass(kw_only=True, eq=False)
class CCA(TwoViewMethod[dict[str, np.ndarray]]):
    """max tr(Aᵀ Cxv B)  subject to  Aᵀ(Cxx + r‖Cxx‖I)A = Bᵀ(Cvv + r‖Cvv‖I)B = I.

    Its scores are the embeddings XA and VB, which are compared by their cosine and owe nothing to the
    labels. `predict` gives the class whose mean embedding is nearest.
    """

    dimensions: Count | None = None  # by default, as many as the narrower view has
    ridge: Positive = 0.01  # r

    source = "Rasiwasia et al. A New Approach to Cross-Modal Multimedia Retrieval. ACM MM 2010"
    retrieval = "cosine"
    search_space: ClassVar = {
        "ridge": [1e-3, 0.01, 0.1, 1.0],
        "dimensions": [None, 4, 16],
    }

    def learn_views(self, first: Matrix, second: Matrix, data: Training) -> list[dict[str, np.ndarray]]:
        if (width := max(first.shape[1], second.shape[1])) > MAX_FEATURES:
            raise Declined(
                f"it needs a dense {width:,} x {width:,} covariance; reduce the features with `pca`"
            )
        views = [dense_or_decline(view, "CCA") for view in (first, second)]
        means = [view.mean(axis=0) for view in views]
        X, V = (view - mean for view, mean in zip(views, means, strict=True))
        whiten_x, whiten_v = _whitening(X, self.ridge), _whitening(V, self.ridge)
        left, correlations, right = np.linalg.svd(
            whiten_x @ (X.T @ V / len(X)) @ whiten_v, full_matrices=False
        )
        # Directions without correlation are arbitrary. The sign of a pair is too, so it is fixed.
        kept = max(1, np.count_nonzero(correlations[: self.dimensions] > LEAST_CORRELATION))
        signs = np.where(np.cos(np.arange(len(left))) @ left[:, :kept] < 0, -1, 1)
        axes = whiten_x @ left[:, :kept] * signs, whiten_v @ right[:kept].T * signs
        return [
            {"axes": A, "offset": mean @ A, "classes": unit_rows(data.Y.T @ (centred @ A))}
            for A, mean, centred in zip(axes, means, (X, V), strict=True)
        ]

    def view_scores(self, model: dict[str, np.ndarray], X: Matrix) -> np.ndarray:
        return X @ model["axes"] - model["offset"]

    def decide(self, X: Views, scores: Scores) -> Scores:
        return {name: best_class(values @ self.models_[name]["classes"].T) for name, values in scores.items()}


def _whitening(centred: np.ndarray, ridge: float) -> np.ndarray:
    values, vectors = np.linalg.eigh(centred.T @ centred / len(centred))
    return (vectors / np.sqrt(np.maximum(values, 0) + ridge * (values[-1] or 1.0))) @ vectors.T
