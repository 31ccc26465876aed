"""Centred, scaled features, and ridge regression from them."""

from typing import Literal

import numpy as np
from scipy import sparse

from mlcbench.data.limits import MAX_SQUARE
from mlcbench.errors import Declined
from mlcbench.numerics.algebra import ridge_solver
from mlcbench.numerics.centring import CentredMatrix
from mlcbench.numerics.matrices import Matrix, column_counts, to_dense

ROUNDING = 1e-12


class Standardiser:
    """(X − means) × factors, on the columns that vary. It depends on the values, not on how they are stored.

    With `columns="all"` each column gets variance 1. With "continuous" only those that are mostly
    non-zero and not 0/1 do, and then the whole is divided by its root-mean-square row norm.
    """

    def __init__(self, X: Matrix, columns: Literal["all", "continuous"]) -> None:
        rows, filled, centred = X.shape[0], column_counts(X), CentredMatrix(X)
        spreads = np.sqrt(centred.column_squares() / rows)
        ranges = to_dense(X.max(axis=0) - X.min(axis=0)).ravel()
        self.used = np.flatnonzero((ranges > 0) & (spreads > ROUNDING * np.abs(centred.means)))
        continuous = (filled > rows / 2) & (column_counts(X == 1) < filled)
        self.means, spreads, self.dense = centred.means[self.used], spreads[self.used], centred.dense
        self.factors = np.where(continuous[self.used] | (columns == "all"), 1 / spreads, 1)
        if columns == "continuous":
            self.factors /= np.linalg.norm(self.factors * spreads) or 1

    def __call__(self, X: Matrix) -> CentredMatrix:
        scaled = X[:, self.used] @ sparse.diags(self.factors)
        return CentredMatrix(scaled, self.means * self.factors, self.dense)


def smaller_gram(X: CentredMatrix) -> np.ndarray:
    """XᵀX or XXᵀ, whichever is smaller. Declines if that is too large."""
    if (side := min(X.shape)) > MAX_SQUARE:
        raise Declined(f"its feature map needs a dense {side:,} x {side:,} matrix")
    return X.smaller_gram()


class Ridge:
    """Q ↦ H = (XᵀX + NλI)⁻¹XᵀQ, given X's `smaller_gram` and λ; as Xᵀ(XXᵀ + NλI)⁻¹Q when D > N."""

    def __init__(self, X: CentredMatrix, gram: np.ndarray, penalty: float) -> None:
        self.X, self.solve = X, ridge_solver(gram, X.shape[0] * penalty)

    def __call__(self, Q: np.ndarray) -> np.ndarray:
        Q = Q.astype(np.float64)
        if self.X.shape[1] <= self.X.shape[0]:
            return self.solve(self.X.transposed_times(Q))
        return self.X.transposed_times(self.solve(Q))
