"""A multi-layer extreme learning machine with label ranking, reconstructed from its description."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import expit

from mlcbench.errors import Declined
from mlcbench.methods.joint_embedding.feature_map import ROUNDING, Standardiser
from mlcbench.methods.own_threshold import cardinality_threshold
from mlcbench.methods.presets import PresetMethod
from mlcbench.methods.selection import ridge_penalty
from mlcbench.methods.training import Training
from mlcbench.numerics.algebra import ridge_solver
from mlcbench.numerics.centring import CentredMatrix
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.overlap import errors_avoided
from mlcbench.numerics.thresholds import row_thresholds
from mlcbench.parameters import Count, Positive

MAX_PROJECTION = 30_000_000


@dataclass(kw_only=True, eq=False)
class MLELM(PresetMethod[Matrix]):
    """Each layer is an auto-encoder with random orthonormal R and a unit bias r:

        E = σ(XᵢR + r),  B = (EᵀE + I/C)⁻¹EᵀXᵢ,  Xᵢ₊₁ = standardise(tanh(standardise(XᵢBᵀ)))

    Then `units` random sigmoid units ridge-regress the signs S = 2Y − 1, which gives the scores.
    A second ridge regression, on the scores, estimates each row's cut. Such cuts choose too few labels.
    Unless `keep_top` makes up for that, they are shifted until training rows get as many as they have.
    """

    C: Positive | None = None  # by default 1 in the layers, and by leave-one-out error for the output
    layers: Count = 2  # auto-encoders
    width: Count = 256  # of each
    units: Count = 1000  # in the last hidden layer
    keep_top: bool = False  # give every row its top label
    scale: str = "none"

    basis = "reconstructed"
    source = "after Kasun, Zhou, Huang and Vong, IEEE Intelligent Systems 2013"
    authors: ClassVar = {"C": 1.0}
    search_space: ClassVar = {"C": [0.01, 1.0, 100.0]}
    quick: ClassVar = {"width": 16, "units": 40}

    def learn(self, data: Training) -> None:
        rng = np.random.default_rng(self.random_state)
        self.standard_ = data.shared("standardised", lambda: Standardiser(data.X, "all"))
        X = self.standard_(data.X)
        if X.shape[1] * self.width > MAX_PROJECTION:
            raise Declined(
                f"its first layer needs a dense {X.shape[1]:,} x {self.width:,} orthonormal matrix"
            )
        self.layers_ = []
        for _ in range(self.layers):
            r = rng.standard_normal(self.width)
            E = expit(X @ _orthonormal(X.shape[1], self.width, rng) + r / np.linalg.norm(r))
            B = ridge_solver(E.T @ E, 1 / (self.C or 1))(X.transposed_times(E).T)
            projected = X @ B.T
            inner = _moments(projected)
            squashed = np.tanh(_standardised(projected, inner))
            outer = _moments(squashed)
            self.layers_.append([B, inner, outer])
            X = CentredMatrix(_standardised(squashed, outer), dense=True)
        self.weights_ = rng.standard_normal((self.width, self.units)) / np.sqrt(self.width)
        self.biases_ = rng.standard_normal(self.units)
        hidden = expit(X @ self.weights_ + self.biases_)
        penalty = 1 / self.C if self.C else ridge_penalty(hidden, data, self.random_state)
        self.output_ = _ridge_with_intercept(hidden, 2.0 * data.Y - 1, penalty)
        outputs = hidden @ self.output_[0] + self.output_[1]
        cuts = row_thresholds(data.Y, outputs, errors_avoided)
        self.cut_ = _ridge_with_intercept(outputs, cuts[:, None], 1.0)
        if not self.keep_top:
            self.cut_[1] += cardinality_threshold(self._above_cut(outputs), data.labels, 0.0)

    def scores(self, X: Matrix) -> np.ndarray:
        X = self.standard_(X)
        for B, inner, outer in self.layers_:
            X = _standardised(np.tanh(_standardised(X @ B.T, inner)), outer)
        return expit(X @ self.weights_ + self.biases_) @ self.output_[0] + self.output_[1]

    def decide(self, X: Matrix, scores: np.ndarray) -> np.ndarray:
        chosen = self._above_cut(scores) > 0
        chosen[np.arange(len(scores)), scores.argmax(axis=1)] |= self.keep_top
        return chosen

    def _above_cut(self, scores: np.ndarray) -> np.ndarray:
        return scores - (scores @ self.cut_[0] + self.cut_[1])


def _orthonormal(rows: int, columns: int, rng: np.random.Generator) -> np.ndarray:
    tall = np.linalg.qr(rng.standard_normal((max(rows, columns), min(rows, columns))))[0]
    return tall if rows >= columns else tall.T


def _ridge_with_intercept(X: np.ndarray, targets: np.ndarray, penalty: float) -> list[np.ndarray]:
    means = X.mean(axis=0)
    centred = X - means
    weights = ridge_solver(centred.T @ centred, penalty)(centred.T @ targets)
    return [weights, targets.mean(axis=0) - means @ weights]


def _moments(X: np.ndarray) -> np.ndarray:
    spreads = X.std(axis=0)
    return np.array([X.mean(axis=0), np.where(spreads > ROUNDING, spreads, 1)])


def _standardised(X: np.ndarray, moments: np.ndarray) -> np.ndarray:
    return (X - moments[0]) / moments[1]
