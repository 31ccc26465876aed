"""The member that fits linear SVMs, with features weighted per label as in NBSVM (Wang and Manning, 2012)."""

import numpy as np
from scipy import sparse

from mlcbench.methods.auto.task import ScoreKind, Task
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.ranks import mean_average_precision
from mlcbench.numerics.sparse_svm import LABELS_AT_ONCE, sparse_svm

COSTS = (0.1, 0.3, 1.0)
EPOCHS = 5
MAX_WEIGHTS = 50_000_000
LEAST_VARIANCE = 0.2  # of the weight of a feature that leaves a label's odds as they are


class WeightedSVM:
    """minimise  Σⱼ wⱼ² / 2(rⱼ² + LEAST_VARIANCE) + C Σᵢ max(0, 1 − sᵢ w·xᵢ)²  for each label,

    where rⱼ is the log of how much having feature j multiplies the label's odds. C is chosen on the first
    held fold. New rows get the mean of the folds' models, or a fit on all rows if only some folds are held.
    """

    forms: tuple[ScoreKind, ...] = ("margin",)

    def __init__(self) -> None:
        self.costs: tuple[float, ...] = COSTS  # a fit narrows them to one, which a refit keeps

    def fit(self, X: Matrix, task: Task) -> list[np.ndarray]:
        """See Member."""
        filled, held = X.getnnz(axis=0), task.blank()
        most = min(np.count_nonzero(filled), MAX_WEIGHTS // held.shape[1])
        self.columns = np.argsort(-filled, kind="stable")[:most]
        X = self._with_bias(X)
        self.weights = np.zeros((X.shape[1], held.shape[1]), np.float32)
        for fitted, scored in task.splits():
            rows = task.held[scored]
            models = _solve(X[fitted], task.labels[fitted], self.costs, task)
            margins = [X[rows] @ weights for weights in models]
            best = int(np.argmax([mean_average_precision(task.labels[rows], part) or 0 for part in margins]))
            self.costs, held[scored] = (self.costs[best],), margins[best]
            self.weights += models[best] / task.folds
        if task.fold.max() >= task.folds:
            self.weights = _solve(X, task.labels, self.costs, task)[0]
        return [held]

    def scores(self, X: Matrix) -> list[np.ndarray]:
        """See Member."""
        return [self._with_bias(X) @ self.weights]

    def _with_bias(self, X: Matrix) -> Matrix:
        ones = sparse.csr_matrix(np.ones((X.shape[0], 1), np.float32))
        return sparse.hstack([X[:, self.columns], ones], format="csr", dtype=np.float32)


def _solve(X: Matrix, labels: np.ndarray, costs: tuple[float, ...], task: Task) -> np.ndarray:
    """Weights as costs x features x labels."""
    weights = np.empty((len(costs), X.shape[1], labels.shape[1]), np.float32)
    order = np.concatenate([task.rng.permutation(len(labels)) for _ in range(EPOCHS)])
    present = sparse.csr_matrix((np.ones_like(X.data), X.indices, X.indptr), X.shape)
    for first in range(0, labels.shape[1], LABELS_AT_ONCE):
        block = slice(first, first + LABELS_AT_ONCE)
        signs = np.where(labels[:, block] < 0, 0, 2 * labels[:, block] - 1)
        variances = _variances(present, signs)
        for place, cost in enumerate(costs):
            task.check_time()
            weights[place, :, block] = sparse_svm(X, signs, cost, order, variances)
    return weights


def _variances(present: Matrix, signs: np.ndarray) -> np.ndarray:
    """rⱼ² + LEAST_VARIANCE, with counts smoothed towards the label's own odds; 1 for the bias."""
    positives, negatives = (present.T @ (signs == side).astype(np.float32) for side in (1, -1))
    odds = (positives[-1] + 0.5) / (negatives[-1] + 0.5)
    variances = np.log((positives + 0.5) / (negatives * odds + 0.5)) ** 2 + LEAST_VARIANCE
    variances[-1] = 1
    return variances
