"""Features in the form in which a linear model with an L2 penalty and a free intercept is quickest to fit."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlcbench.errors import Declined
from mlcbench.numerics.blocks import MEMORY_CELLS, row_blocks
from mlcbench.numerics.centring import CentredMatrix
from mlcbench.numerics.matrices import Matrix, column_counts, to_dense

# Above this share of non-zero values, dense float32 products are the faster ones.
DENSE_SHARE = 0.07
MAX_ROTATED = 400  # columns
MAX_SQUARES = 1e32  # of a column; more would overflow float32
MAX_WEIGHTS = 1_000_000_000


@dataclass(eq=False)
class Linear:
    """A fitted linear model."""

    weights: Matrix  # float32, features x outputs; sparse only from numerics.sparse_logistic
    bias: np.ndarray

    @classmethod
    def zeros(cls, features: int, outputs: int) -> "Linear":
        """A model of this size whose logits are 0. It declines one that is too large."""
        if features * outputs > MAX_WEIGHTS:
            raise Declined(f"it needs a dense {features:,} x {outputs:,} matrix of weights")
        return cls(np.zeros((features, outputs), np.float32), np.zeros(outputs))

    def logits(self, X: Matrix) -> np.ndarray:
        """Rows of X x outputs, in float64."""
        if sparse.issparse(self.weights):
            return (sparse.csr_matrix(X, dtype=np.float32) @ self.weights).toarray() + self.bias
        logits = np.empty((X.shape[0], len(self.bias)))
        for block in row_blocks(*self.weights.T.shape, cells=MEMORY_CELLS):
            np.add(X @ self.weights[:, block].astype(np.float64), self.bias[block], out=logits[:, block])
        return logits


class Design:
    """Centred float32 columns and a last column of ones. Neither changes the optimum.

    Empty columns are dropped. A few dense ones are rotated to their principal axes, so that a diagonal
    preconditioner suits them; the last `pinned` columns keep their places. Sparse ones are centred in
    the products. The form depends on the values alone, not on how they were stored.
    """

    def __init__(self, X: Matrix, pinned: int = 0) -> None:
        self.rows, self.features = X.shape
        filled = column_counts(X)
        self.used = np.flatnonzero((filled > 0) | (np.arange(self.features) >= self.features - pinned))
        X = X[:, self.used] if len(self.used) < self.features else X
        self.size = len(self.used) + 1
        self.axes = np.empty((0, 0))
        self.dense = filled.sum() >= DENSE_SHARE * self.rows * len(self.used)
        if self.dense:
            X = to_dense(X)
            self.means = X.mean(axis=0)
            X = X - self.means
            if (free := len(self.used) - pinned) <= MAX_ROTATED:
                self.axes = np.linalg.eigh(X[:, :free].T @ X[:, :free])[1]
                X[:, :free] = X[:, :free] @ self.axes
            self.matrix = np.ones((self.rows, self.size), np.float32)
            self.matrix[:, :-1] = X
            squares = np.einsum("ij,ij->j", X, X)
        else:
            X = sparse.csr_matrix(X)
            self.means = np.bincount(X.indices, X.data, X.shape[1]) / self.rows
            self.centred = CentredMatrix(X.astype(np.float32), self.means, dense=False, intercept=True)
            squares = np.bincount(X.indices, X.data**2, X.shape[1]) - self.rows * self.means**2
        if not squares.max(initial=0) < MAX_SQUARES:
            raise FloatingPointError("the features are too large for logistic regression; scale them")
        self.variances = np.append(np.maximum(squares, 0) / self.rows, 1).astype(np.float32)

    def times(self, points: np.ndarray) -> np.ndarray:
        """The rows x outputs logits of outputs x size coefficients."""
        return self.matrix @ points.T if self.dense else self.centred @ points.T

    def gradient(self, residuals: np.ndarray) -> np.ndarray:
        """The transpose of `times`."""
        if self.dense:
            return residuals.T @ self.matrix
        return np.ascontiguousarray(self.centred.transposed_times(residuals).T)

    def points(self, model: Linear, outputs: np.ndarray) -> np.ndarray:
        """The coefficients that `store` would turn into these outputs of the model."""
        weights = model.weights[np.ix_(self.used, outputs)]
        intercepts = model.bias[outputs] + self.means @ weights
        weights[: len(self.axes)] = self.axes.T @ weights[: len(self.axes)]
        return np.ascontiguousarray(np.vstack([weights, intercepts], dtype=np.float32).T)

    def store(self, points: np.ndarray, model: Linear, outputs: np.ndarray) -> None:
        """Write coefficients into these outputs of a model of the original features."""
        weights = points[:, :-1].T.copy()
        weights[: len(self.axes)] = self.axes @ weights[: len(self.axes)]
        model.weights[np.ix_(self.used, outputs)] = weights
        model.bias[outputs] = points[:, -1] - self.means @ weights
