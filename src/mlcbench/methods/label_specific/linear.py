"""What the linear label-specific methods share: scores XW, and the features that lead each label."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from mlcbench.errors import Declined
from mlcbench.methods.base import Artefacts
from mlcbench.methods.label_specific.problem import MAX_WEIGHTS, Problem
from mlcbench.methods.presets import PresetMethod
from mlcbench.methods.training import Training
from mlcbench.numerics.algebra import with_ones
from mlcbench.numerics.distances import squared_lengths
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.proximal_gradient import Solution

LEADING_FEATURES = 10


@dataclass(kw_only=True, eq=False)
class LinearMethod(PresetMethod[Matrix]):
    """A subclass writes `solve`. As in the authors' code, rows have length 1 and nothing is centred.

    `weights_` has a row for each of `features_`, the columns that some training row fills.
    """

    scale: str = "unit"

    intercept: ClassVar[bool] = False

    def solve(self, problem: Problem, data: Training) -> Solution:
        """The weights for `problem`, which is built from the rows `data`."""
        raise NotImplementedError

    def learn(self, data: Training) -> None:
        key = ("label-specific problem", self.scale, self.intercept)
        problem = data.shared(key, lambda: Problem(self._design(data.X), data.Y))
        solution = self.solve(problem, data)
        if not np.isfinite(solution.W).all():
            raise FloatingPointError("the weights overflowed")
        self.features_, self.weights_ = problem.columns, solution.W.astype(np.float64)
        self.feature_sizes_ = data.shared(
            (key, "sizes"), lambda: np.sqrt(squared_lengths(problem.X.T) / len(data.Y))
        )
        self.iterations_, self.stop_, self.lipschitz_ = solution.iterations, solution.stop, solution.lipschitz

    def scores(self, X: Matrix) -> np.ndarray:
        return self.times(X, self.weights_)

    def times(self, X: Matrix, W: np.ndarray) -> np.ndarray:
        """The design matrix of X times W, without forming it."""
        width = X.shape[1]
        features = self.features_[self.features_ < width]
        scores = (X if len(features) == width else X[:, features]) @ W[: len(features)]
        if self.scale == "unit":
            scores[squared_lengths(X) == 0] = W[: len(features)].sum(axis=0) / np.sqrt(width)
        return scores + W[-1] if self.intercept else scores

    def artefacts(self, X: Matrix) -> Artefacts:
        """How the solver ended, and each label's leading features: those that move its score most."""
        real = self.features_ < X.shape[1]
        effects = (self.weights_ * self.feature_sizes_[:, None])[real]
        leading = np.argsort(-np.abs(effects), axis=0, kind="stable")[:LEADING_FEATURES]
        effect = np.take_along_axis(effects, leading, axis=0).T
        labels, places = np.nonzero(effect)
        return {
            "solver": {
                "iterations": [self.iterations_],
                "stop": [self.stop_],
                "features": [X.shape[1]],
                "nonzero_share": [np.count_nonzero(effects) / (X.shape[1] * effects.shape[1])],
            },
            "leading_features": {
                "label": labels,
                "feature": self.features_[leading[places, labels]],
                "effect": effect[labels, places],
            },
        }

    def _design(self, X: Matrix) -> Matrix:
        """An all-zero row has no direction, and the authors' code gives it that of a row of ones."""
        width = X.shape[1]
        if self.scale == "unit" and (empty := squared_lengths(X) == 0).any():
            if not sparse.issparse(X):
                X = X + empty[:, None] / np.sqrt(width)
            elif empty.sum() * width <= MAX_WEIGHTS:
                X = X + sparse.csr_matrix(empty[:, None]) @ sparse.csr_matrix(np.ones(width) / np.sqrt(width))
            else:
                raise Declined(
                    f"its all-zero rows count as a dense {empty.sum():,} x {width:,} matrix of ones"
                )
        return with_ones(X) if self.intercept else X


def powers_of_two(*exponents: int) -> list[float]:
    """Values for a search space."""
    return [2.0**exponent for exponent in exponents]
