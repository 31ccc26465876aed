"""What the linear label-specific methods share: scores XW, and the features that lead each label."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import sparse

from mlcbench.errors import Declined
from mlcbench.methods.base import Artefacts
from mlcbench.methods.label_specific.problem import MAX_WEIGHTS, Problem
from mlcbench.methods.own_threshold import ThresholdMethod
from mlcbench.methods.selection import ridge_penalty
from mlcbench.methods.training import Training
from mlcbench.numerics.algebra import with_ones
from mlcbench.numerics.distances import squared_lengths
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.proximal_gradient import Solution
from mlcbench.parameters import Positive

LEADING_FEATURES = 10
L1_FACTOR = 1.5  # at 1, a fit to pure noise still ranks labels worse than their frequencies do


@dataclass(kw_only=True, eq=False)
class LinearMethod(ThresholdMethod[Matrix]):
    """A subclass writes `solve`. Each solver starts from the ridge weights (G + ρI)⁻¹B.

    `weights_` has a row for each of `features_`, the columns that some training row fills.
    """

    rho: Positive | None = None  # ρ; by default, the one with the least leave-one-out error
    intercept: Literal["free", "penalised", "none"] = "free"  # how the ridge start treats a column of ones

    authors: ClassVar[dict[str, object]] = {"scale": "unit", "intercept": "none", "threshold": 0.5}
    learns_by_heart = True

    def solve(self, problem: Problem, data: Training) -> Solution:
        """The weights for `problem`, which is built from the rows `data`."""
        raise NotImplementedError

    def learn(self, data: Training) -> None:
        key = ("label-specific problem", self.scale, self.intercept)
        problem = data.shared(key, lambda: Problem(self._design(data.X), data.Y, self.intercept == "free"))
        self.rho_ = self.rho or data.shared(
            ("ρ", self.random_state), lambda: ridge_penalty(data.X, data, self.random_state)
        )
        solution = self.solve(problem, data)
        if not np.isfinite(solution.W).all():
            raise FloatingPointError("the weights overflowed")
        self.features_, self.weights_ = problem.columns, solution.W.astype(np.float64)
        self.feature_sizes_ = data.shared(
            (key, "sizes"), lambda: np.sqrt(squared_lengths(problem.X.T) / len(data.Y))
        )
        self.iterations_, self.stop_, self.lipschitz_ = solution.iterations, solution.stop, solution.lipschitz
        self.learn_threshold(data)

    def l1_weight(self, given: float | None, problem: Problem) -> float:
        """`given`, or else a weight at which the ℓ1 term pulls somewhat harder than the ridge did.

        The descent leaves the ridge penalty out, so with a weaker ℓ1 term it would go on to overfit.
        """
        if given is not None:
            return given
        return L1_FACTOR * float(np.sqrt(np.square(problem.ridge_gradient(self.rho_)).mean()))

    def default_search(self) -> dict[str, list[Any]]:
        """Parameters that are chosen from the rows need no search."""
        return {name: values for name, values in self.search_space.items() if getattr(self, name) is not None}

    def scores(self, X: Matrix) -> np.ndarray:
        return self.times(X, self.weights_)

    def times(self, X: Matrix, W: np.ndarray) -> np.ndarray:
        """The design matrix of X times W, without forming it."""
        width = X.shape[1]
        features = self.features_[self.features_ < width]
        scores = (X if len(features) == width else X[:, features]) @ W[: len(features)]
        if self.scale == "unit":
            scores[squared_lengths(X) == 0] = W[: len(features)].sum(axis=0) / np.sqrt(width)
        return scores if self.intercept == "none" else scores + W[-1]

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
        return X if self.intercept == "none" else with_ones(X)


def powers_of_two(*exponents: int) -> list[float]:
    """Values for a search space."""
    return [2.0**exponent for exponent in exponents]
