"""NN_AD's decision rule: a threshold for each row, predicted from its features."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse.linalg import LinearOperator, lsqr

from mlcbench.data.dataset import UNKNOWN
from mlcbench.numerics.matrices import Matrix


def best_cuts(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each row, the midpoint between consecutive scores of its known labels that maximises its F1.

    1 stands above the highest score and 0 below the lowest. Ties go to fewer labels, so a row without a
    positive is cut above all its scores. A row with no known label gives NaN.
    """
    # Scores are not negative, so their bits sort as they do. The lowest bit carries the label along.
    bits = scores.astype(np.float32).view(np.int32)
    keys = np.where(labels == UNKNOWN, np.int32(0), bits << 1 | (labels == 1))
    keys.sort(axis=1)
    keys = np.pad(keys[:, ::-1], ((0, 0), (1, 1)), constant_values=((0, 0), (_ONE << 1, 0)))
    ordered = (keys >> 1).view(np.float32)
    correct = np.cumsum(keys[:, :-1] & 1, axis=1, dtype=np.int32)
    half_f1 = correct / (np.arange(correct.shape[1]) + np.maximum(correct[:, -1:], 1))
    half_f1[ordered[:, :-1] == ordered[:, 1:]] = -1  # no threshold falls between equal scores
    rows, count = np.arange(len(keys)), half_f1.argmax(axis=1)
    cuts = (ordered[rows, count].astype(float) + ordered[rows, count + 1]) / 2
    return np.where((labels == UNKNOWN).all(axis=1), np.nan, cuts)


_ONE = int(np.float32(1).view(np.int32))


@dataclass(eq=False)
class RowThreshold:
    """t(x) = θᵀx + θ₀, minimising  Σ_n (t(x_n) − t_n)² + ‖θ‖²."""

    weights: np.ndarray
    intercept: float

    @classmethod
    def fit(cls, X: Matrix, cuts: np.ndarray) -> Self:
        usable = ~np.isnan(cuts)
        if not usable.any():
            return cls(np.zeros(X.shape[1]), 0.5)
        X, cuts = (X, cuts) if usable.all() else (X[usable], cuts[usable])
        means = np.asarray(X.mean(axis=0)).ravel()
        centred = LinearOperator(
            X.shape, lambda v: X @ v - means @ v, lambda u: X.T @ u - means * u.sum(), dtype=float
        )
        weights = lsqr(centred, cuts - cuts.mean(), damp=1, atol=1e-9, btol=1e-9, iter_lim=2000)[0]
        return cls(weights, float(cuts.mean() - means @ weights))

    def predict(self, X: Matrix) -> np.ndarray:
        return X @ self.weights + self.intercept
