"""Centred, scaled features, and the map from them to the labels' codes."""

from typing import Literal

import numpy as np
from scipy import sparse

from mlcbench.data.limits import MAX_SQUARE
from mlcbench.errors import Declined
from mlcbench.numerics.algebra import inner, ridge_solver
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


class FeatureMap:
    """Two matrices, L and H, that descend ‖Q − XLH‖²/N + λ‖LH‖² by gradient steps. `codes` is XLH.

    H starts as I, and L as the ridge regression of the first Q. `gram` is X's `smaller_gram`.
    """

    def __init__(self, X: CentredMatrix, gram: np.ndarray, penalty: float, Q: np.ndarray) -> None:
        self.X, self.penalty = X, penalty
        solve, Q = ridge_solver(gram, len(Q) * penalty), Q.astype(np.float64)
        self.L = solve(X.transposed_times(Q)) if X.shape[1] <= len(Q) else X.transposed_times(solve(Q))
        self.H, self.hidden = np.eye(Q.shape[1]), X @ self.L
        self.product, self.codes = self.L.copy(), self.hidden.copy()

    def step(self, Q: np.ndarray) -> None:
        """One step in L, then one in H, each to the least value along its gradient."""
        slope = (self.X.transposed_times(self.codes - Q) / len(Q) + self.penalty * self.product) @ self.H.T
        moved = self.X @ slope
        rate = self._descend(slope, slope @ self.H, moved @ self.H)
        self.L -= rate * slope
        self.hidden -= rate * moved

        slope = self.hidden.T @ (self.codes - Q) / len(Q) + self.penalty * (self.L.T @ self.product)
        self.H -= self._descend(slope, self.L @ slope, self.hidden @ slope) * slope

    def _descend(self, slope: np.ndarray, of_product: np.ndarray, of_codes: np.ndarray) -> float:
        """The best rate for a gradient that changes LH and XLH so. It moves those two."""
        curvature = inner(of_codes, of_codes) / len(of_codes) + self.penalty * inner(of_product, of_product)
        rate = inner(slope, slope) / curvature if curvature else 0.0
        self.product -= rate * of_product
        self.codes -= rate * of_codes
        return rate
