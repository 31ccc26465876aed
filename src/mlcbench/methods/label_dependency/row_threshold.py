"""NN_AD's decision rule: a threshold for each row, predicted from its features."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse.linalg import LinearOperator, lsqr

from mlcbench.numerics.centring import CentredMatrix
from mlcbench.numerics.matrices import Matrix

TOLERANCE, MAX_ITER = 1e-9, 2000  # of LSQR


@dataclass(eq=False)
class RowThreshold:
    """t(x) = θᵀx + θ₀, minimising  Σ_n (t(x_n) − t_n)² + ‖θ‖²."""

    weights: np.ndarray
    intercept: float

    @classmethod
    def fit(cls, X: Matrix, cuts: np.ndarray) -> Self:
        """Regress the rows' best thresholds `cuts` on X. Those that are NaN are left out."""
        usable = ~np.isnan(cuts)
        if not usable.any():
            return cls(np.zeros(X.shape[1]), 0.5)
        X, cuts = (X, cuts) if usable.all() else (X[usable], cuts[usable])
        centred = CentredMatrix(X)
        operator = LinearOperator(X.shape, centred.__matmul__, centred.transposed_times, dtype=float)
        weights = lsqr(operator, cuts - cuts.mean(), 1, TOLERANCE, TOLERANCE, iter_lim=MAX_ITER)[0]
        return cls(weights, float(cuts.mean() - centred.means @ weights))

    def predict(self, X: Matrix) -> np.ndarray:
        """t(x) for each row."""
        return X @ self.weights + self.intercept
