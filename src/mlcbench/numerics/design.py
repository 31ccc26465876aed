"""Features in the form in which a linear model with an L2 penalty and a free intercept is quickest to fit."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlcbench.errors import Declined
from mlcbench.numerics.matrices import Matrix, to_dense

# Above this share of non-zero values, dense products are the faster ones.
DENSE_SHARE = 0.07
MAX_ROTATED = 400
MAX_WEIGHTS = 1_000_000_000


@dataclass(eq=False)
class Linear:
    weights: np.ndarray  # float32, features x outputs
    bias: np.ndarray

    @classmethod
    def zeros(cls, features: int, outputs: int) -> "Linear":
        if features * outputs > MAX_WEIGHTS:
            raise Declined(f"it needs a dense {features:,} x {outputs:,} matrix of weights")
        return cls(np.zeros((features, outputs), np.float32), np.zeros(outputs))

    def logits(self, X: Matrix) -> np.ndarray:
        logits = np.empty((X.shape[0], len(self.bias)))
        width = max(1, 2**23 // max(1, len(self.weights)))  # bounds the float64 copy of the weights
        for start in range(0, len(self.bias), width):
            block = slice(start, start + width)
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
        filled = np.asarray((X != 0).sum(axis=0)).ravel()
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
            self.matrix = sparse.hstack([X, sparse.csr_matrix(np.ones((self.rows, 1)))], "csr", np.float32)
            self.shift = np.append(self.means, 0).astype(np.float32)
            squares = np.bincount(X.indices, X.data**2, X.shape[1]) - self.rows * self.means**2
        if not squares.max(initial=0) < 1e32:
            raise FloatingPointError("the features are too large for logistic regression; scale them")
        self.transposed = self.matrix.T
        self.variances = np.append(np.maximum(squares, 0) / self.rows, 1).astype(np.float32)

    def times(self, points: np.ndarray) -> np.ndarray:
        """The rows x outputs logits of outputs x size coefficients."""
        if self.dense:
            return self.matrix @ points.T
        columns = points.T.copy()
        columns[-1] -= points @ self.shift
        return self.matrix @ columns

    def gradient(self, residuals: np.ndarray) -> np.ndarray:
        """The transpose of `times`."""
        if self.dense:
            return residuals.T @ self.matrix
        gradient = np.ascontiguousarray((self.transposed @ residuals).T)
        gradient -= gradient[:, -1:] * self.shift
        return gradient

    def store(self, points: np.ndarray, model: Linear, outputs: np.ndarray) -> None:
        """Write coefficients into a model of the original features."""
        weights = points[:, :-1].T.copy()
        weights[: len(self.axes)] = self.axes @ weights[: len(self.axes)]
        model.weights[np.ix_(self.used, outputs)] = weights
        model.bias[outputs] = points[:, -1] - self.means @ weights
