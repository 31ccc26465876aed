"""Canonical correlation analysis: the usual baseline for cross-modal retrieval."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from mlcbench.data.features import Views
from mlcbench.errors import Declined
from mlcbench.methods.base import Scores
from mlcbench.methods.bimodal.two_views import TwoViewMethod, best_class
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix
from mlcbench.parameters import Count, Positive, Weight
from mlcbench.preprocess.scaling import dense_or_decline, unit_rows
from mlcbench.seeds import derive_seed

MAX_FEATURES = 10_000
RIDGES = (0.001, 0.01, 0.1, 1.0)
HELD_SHARE, MOST_HELD = 0.25, 1000
LEAST_CORRELATION = 1e-8


@dataclass(kw_only=True, eq=False)
class CCA(TwoViewMethod[dict[str, np.ndarray]]):
    """max tr(Aᵀ Cxv B)  subject to  Aᵀ(Cxx + r‖Cxx‖I)A = Bᵀ(Cvv + r‖Cvv‖I)B = I.

    Its scores are the embeddings XA and VB, which are compared by their cosine and owe nothing to the
    labels but the choice of r. `predict` gives the class whose mean embedding is nearest.
    """

    dimensions: Count | None = None  # by default, as many as the narrower view has
    ridge: Positive | None = None  # r; by default, the one that best brings held-out rows of a label together
    weighting: Weight = 2  # each direction counts as its correlation to this power
    pca: float | None = 0.99  # which bounds the covariances' size by the rows
    retrieval: Literal["cosine"] = "cosine"  # type: ignore[misc]

    source = "Rasiwasia et al. A New Approach to Cross-Modal Multimedia Retrieval. ACM MM 2010"
    authors: ClassVar = {"scale": "none", "pca": 0.85, "ridge": 0.01, "weighting": 0}
    search_space: ClassVar = {
        "ridge": list(RIDGES),
        "dimensions": [None, 4, 16],
    }

    def learn_views(self, first: Matrix, second: Matrix, data: Training) -> list[dict[str, np.ndarray]]:
        if (width := max(first.shape[1], second.shape[1])) > MAX_FEATURES:
            raise Declined(
                f"it needs a dense {width:,} x {width:,} covariance; reduce the features with `pca`"
            )
        views = [dense_or_decline(view, "CCA") for view in (first, second)]
        self.ridge_ = self.ridge or self._best_ridge(views, data)
        models = next(self._models(views, [self.ridge_]))
        for model, view in zip(models, views, strict=True):
            model["classes"] = unit_rows(data.Y.T @ self.view_scores(model, view))
        return models

    def _models(
        self, views: list[np.ndarray], ridges: Sequence[float]
    ) -> Iterator[list[dict[str, np.ndarray]]]:
        means = [view.mean(axis=0) for view in views]
        X, V = (view - mean for view, mean in zip(views, means, strict=True))
        spectra, cross = [np.linalg.eigh(M.T @ M / len(M)) for M in (X, V)], X.T @ V / len(X)
        for ridge in ridges:
            whiten_x, whiten_v = (_whitening(*spectrum, ridge) for spectrum in spectra)
            left, correlations, right = np.linalg.svd(whiten_x @ cross @ whiten_v, full_matrices=False)
            # Directions without correlation are arbitrary. The sign of a pair is too, so it is fixed.
            kept = max(1, np.count_nonzero(correlations[: self.dimensions] > LEAST_CORRELATION))
            signs = np.where(np.cos(np.arange(len(left))) @ left[:, :kept] < 0, -1, 1)
            weights = signs * (correlations[:kept] / (correlations[0] or 1)) ** self.weighting
            axes = whiten_x @ left[:, :kept] * weights, whiten_v @ right[:kept].T * weights
            yield [{"axes": A, "offset": mean @ A} for A, mean in zip(axes, means, strict=True)]

    def _best_ridge(self, views: list[np.ndarray], data: Training) -> float:
        """Over held-out pairs of rows, the cosine should correlate with having a label in common."""
        numbered = replace(data, X=np.arange(len(data.Y)), validation=None)
        fitted, held = numbered.hold_out(HELD_SHARE, derive_seed(self.random_state, "hold out"))
        rows, Y = held.X[:MOST_HELD], held.Y[:MOST_HELD].astype(np.float32)
        related, qualities = Y @ Y.T > 0, []
        for models in self._models([view[fitted.X] for view in views], RIDGES):
            a, b = (
                unit_rows(self.view_scores(model, view[rows]))
                for model, view in zip(models, views, strict=True)
            )
            cosines = a @ b.T
            qualities.append((cosines[related] - cosines.mean()).sum() / (cosines.std() or 1))
        return RIDGES[int(np.argmax(qualities))]

    def view_scores(self, model: dict[str, np.ndarray], X: Matrix) -> np.ndarray:
        return X @ model["axes"] - model["offset"]

    def decide(self, X: Views, scores: Scores) -> Scores:
        return {name: best_class(values @ self.models_[name]["classes"].T) for name, values in scores.items()}


def _whitening(values: np.ndarray, vectors: np.ndarray, ridge: float) -> np.ndarray:
    return (vectors / np.sqrt(np.maximum(values, 0) + ridge * (values[-1] or 1.0))) @ vectors.T
