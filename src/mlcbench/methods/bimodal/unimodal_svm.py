"""A support vector machine with an RBF kernel on each view, with Platt's probabilities."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from scipy.special import expit

from mlcbench.errors import Declined
from mlcbench.methods.bimodal.unimodal import Unimodal
from mlcbench.numerics.blocks import MEMORY_CELLS, row_blocks
from mlcbench.numerics.distances import gaussian_kernel, squared_distances
from mlcbench.numerics.logistic import platt
from mlcbench.parameters import Positive, at_least
from mlcbench.preprocess.stratification import stratify

MAX_ROWS = 10_000
Machine = tuple[np.ndarray, float, np.ndarray, np.ndarray]  # support vectors, γ, weights and biases


@dataclass(kw_only=True, eq=False)
class UnimodalSVM(Unimodal[Machine]):
    """min ‖f‖²/2 + C Σ max(0, 1 − h f(x)), with k(x, z) = exp(−γ‖x − z‖²) and γ = 1/(d × feature variance).

    The posterior is σ(A f(x) + B), fitted to cross-validated margins. With more than two classes, each
    stands against the rest and the posteriors are scaled to sum to 1. LIBSVM solves it, since `numerics.svm`
    needs explicit features.
    """

    C: Positive = 1.0  # the cost of the hinge loss
    platt_folds: Annotated[int, at_least(2)] = 5  # for those margins

    search_space: ClassVar = {"C": [0.1, 1.0, 10.0, 100.0]}

    def train(self, X: np.ndarray, classes: np.ndarray) -> Machine:
        if len(X) > MAX_ROWS:
            raise Declined(
                f"its kernel matrix would be {len(X):,} x {len(X):,}; the limit is {MAX_ROWS:,} rows"
            )
        gamma = 1 / (X.shape[1] * (X.var() or 1.0))
        kernel = gaussian_kernel(squared_distances(X, X), gamma)
        members = classes[:, None] == np.arange(classes.max() + 1)
        parts = min(self.platt_folds, len(X))
        part = stratify(members, np.arange(len(X)), parts, np.random.default_rng(self.random_state))
        targets = members[:, :1] if members.shape[1] == 2 else members

        margins = np.empty(targets.shape)
        for held in (part == number for number in range(parts)):
            weights, biases = _machines(kernel[~held][:, ~held], targets[~held], self.C)
            margins[held] = kernel[held][:, ~held] @ weights + biases
        slopes, offsets = np.transpose([platt(*pair) for pair in zip(margins.T, targets.T, strict=True)])
        weights, biases = _machines(kernel, targets, self.C)
        support = weights.any(axis=1)
        return X[support], gamma, weights[support] * slopes, biases * slopes + offsets

    def posteriors(self, classifier: Machine, X: np.ndarray) -> np.ndarray:
        support, gamma, weights, biases = classifier
        logits = np.tile(biases, (len(X), 1))
        for rows in row_blocks(len(X), len(support), cells=MEMORY_CELLS):
            logits[rows] += gaussian_kernel(squared_distances(X[rows], support), gamma) @ weights
        chances = expit(np.hstack([logits, -logits]) if len(biases) == 1 else logits)
        return chances / chances.sum(axis=1, keepdims=True)


def _machines(kernel: np.ndarray, targets: np.ndarray, C: float) -> tuple[np.ndarray, np.ndarray]:
    """For each column of targets, the weights and bias of f = kernel @ weights + bias."""
    from sklearn import config_context
    from sklearn.svm import SVC

    weights, biases = np.zeros(targets.shape), np.where(targets[0], 1.0, -1.0)
    kernel = np.ascontiguousarray(kernel)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for column in np.flatnonzero(targets.any(axis=0) & ~targets.all(axis=0)):
            machine = SVC(C=C, kernel="precomputed", random_state=0).fit(kernel, targets[:, column])
            weights[machine.support_, column], biases[column] = machine.dual_coef_[0], machine.intercept_[0]
    return weights, biases
