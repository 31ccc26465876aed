"""A multi-layer extreme learning machine with label ranking, reconstructed from its description."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.linalg import solve

from mlcbench.errors import Declined
from mlcbench.methods.base import Basis, Method
from mlcbench.methods.joint_embedding.feature_map import Centred, Shifted
from mlcbench.methods.probabilities import sigmoid
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix
from mlcbench.parameters import Count, Positive

MAX_PROJECTION = 30_000_000


@dataclass(kw_only=True, eq=False)
class MLELM(Method):
    """Each layer is an auto-encoder with random orthonormal R and a unit bias r:

        E = σ(XᵢR + r),  B = (EᵀE + I/C)⁻¹EᵀXᵢ,  Xᵢ₊₁ = standardise(tanh(standardise(XᵢBᵀ)))

    Then `units` random sigmoid units ridge-regress the signs S = 2Y − 1, which gives the scores.
    A second ridge regression, on the scores, estimates each row's cut. The top label is always kept.
    """

    C: Positive = 1.0
    layers: Count = 2
    width: Count = 256
    units: Count = 1000
    scale: str = "none"

    basis: ClassVar[Basis] = "reconstructed"
    source: ClassVar[str] = "after Kasun, Zhou, Huang and Vong, IEEE Intelligent Systems 2013"
    search_space: ClassVar[dict[str, list[Any]]] = {"C": [0.01, 1.0, 100.0]}
    quick: ClassVar[dict[str, Any]] = {"width": 16, "units": 40}

    def learn(self, data: Training) -> None:
        rng = np.random.default_rng(self.random_state)
        self.standard_ = data.shared("standardised", lambda: Centred(data.X, "all"))
        X = self.standard_(data.X)
        if X.shape[1] * self.width > MAX_PROJECTION:
            raise Declined(
                f"its first layer needs a dense {X.shape[1]:,} x {self.width:,} orthonormal matrix"
            )
        self.layers_ = []
        for _ in range(self.layers):
            r = rng.standard_normal(self.width)
            E = sigmoid(X @ _orthonormal(X.shape[1], self.width, rng) + r / np.linalg.norm(r))
            B = _ridge(E.T @ E, X.transposed_times(E).T, 1 / self.C)
            projected = X @ B.T
            inner = _moments(projected)
            squashed = np.tanh(_standardised(projected, inner))
            outer = _moments(squashed)
            self.layers_.append([B, inner, outer])
            X = Shifted(_standardised(squashed, outer), np.zeros(self.width))
        self.weights_ = rng.standard_normal((self.width, self.units)) / np.sqrt(self.width)
        self.biases_ = rng.standard_normal(self.units)
        hidden = sigmoid(X @ self.weights_ + self.biases_)
        self.output_ = _ridge_with_intercept(hidden, 2.0 * data.Y - 1, 1 / self.C)
        outputs = hidden @ self.output_[0] + self.output_[1]
        self.cut_ = _ridge_with_intercept(outputs, best_cuts(outputs, data.Y)[:, None], 1.0)

    def scores(self, X: Matrix) -> np.ndarray:
        X = self.standard_(X)
        for B, inner, outer in self.layers_:
            X = _standardised(np.tanh(_standardised(X @ B.T, inner)), outer)
        return sigmoid(X @ self.weights_ + self.biases_) @ self.output_[0] + self.output_[1]

    def decide(self, X: Matrix, scores: np.ndarray) -> np.ndarray:
        chosen = scores > scores @ self.cut_[0] + self.cut_[1]
        chosen[np.arange(len(scores)), scores.argmax(axis=1)] = True
        return chosen


def best_cuts(outputs: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """For each row, the highest cut that misclassifies the fewest labels: midway between two outputs."""
    order = np.argsort(-outputs, axis=1, kind="stable")
    ranked = np.take_along_axis(outputs, order, axis=1)
    edges = np.hstack([ranked[:, :1] + 1, ranked, ranked[:, -1:] - 1])
    errors = np.pad(np.cumsum(1 - 2 * np.take_along_axis(Y, order, axis=1), axis=1), ((0, 0), (1, 0)))
    rows, kept = np.arange(len(Y)), errors.argmin(axis=1)
    return (edges[rows, kept] + edges[rows, kept + 1]) / 2


def _orthonormal(rows: int, columns: int, rng: np.random.Generator) -> np.ndarray:
    tall = np.linalg.qr(rng.standard_normal((max(rows, columns), min(rows, columns))))[0]
    return tall if rows >= columns else tall.T


def _ridge(gram: np.ndarray, products: np.ndarray, penalty: float) -> np.ndarray:
    if not products.size:
        return products
    return solve(gram + penalty * np.eye(len(gram)), products, assume_a="pos", check_finite=False)


def _ridge_with_intercept(X: np.ndarray, targets: np.ndarray, penalty: float) -> list[np.ndarray]:
    means = X.mean(axis=0)
    centred = X - means
    weights = _ridge(centred.T @ centred, centred.T @ targets, penalty)
    return [weights, targets.mean(axis=0) - means @ weights]


def _moments(X: np.ndarray) -> np.ndarray:
    spreads = X.std(axis=0)
    return np.array([X.mean(axis=0), np.where(spreads > 1e-12, spreads, 1)])


def _standardised(X: np.ndarray, moments: np.ndarray) -> np.ndarray:
    return (X - moments[0]) / moments[1]
