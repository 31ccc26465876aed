"""Principal components that keep a share of the training rows' variance."""

from typing import Self

import numpy as np
from scipy import sparse

from mlcbench.errors import Declined
from mlcbench.numerics.matrices import Matrix, to_dense
from mlcbench.parameters import Share, check_value
from mlcbench.preprocess.scaling import MAX_DENSE_CELLS

# Limits on the shorter side of X. Up to the first, the whole spectrum is quick to find. Up to the second,
# it is found only if the leading components prove too few. Beyond that, they must suffice.
QUICK_SIDE, MAX_SIDE = 3_000, 12_000
LEADING = (16, 64, 256, 1024)
DENSE_ABOVE = 0.1  # the share of non-zero values from which dense products are the quicker
ROUNDING = 1e-12


class PCA:
    """Centres, and projects on the fewest leading components whose variance reaches `share` of the total.

    All components are divided by the first one's standard deviation: they are not whitened, and the
    covariance has norm 1. Sparse input is centred implicitly.
    """

    def __init__(self, share: float) -> None:
        check_value("pca", share, Share)
        self.share = share

    def fit(self, X: Matrix) -> Self:
        self.columns_ = np.flatnonzero(to_dense(X.max(axis=0)).ravel() > to_dense(X.min(axis=0)).ravel())
        X = X[:, self.columns_]
        self.means_ = np.asarray(X.sum(axis=0)).ravel() / X.shape[0]
        if not len(self.columns_):
            self.components_, self.dimensions_, self.retained_ = np.zeros((0, 1)), 1, 1.0
            return self
        centred = _Centred(X, self.means_)
        values, vectors = _spectrum(centred, self.share)
        reached = np.cumsum(values) / centred.total
        self.dimensions_ = min(int(np.searchsorted(reached, self.share - ROUNDING)) + 1, len(values))
        self.retained_ = min(float(reached[self.dimensions_ - 1]), 1.0)
        if max(X.shape) * self.dimensions_ > max(MAX_DENSE_CELLS, X.size):
            raise Declined(f"PCA needs a dense {max(X.shape):,} x {self.dimensions_:,} matrix")
        axes = centred.axes(vectors[:, : self.dimensions_])
        # An eigenvector's sign is arbitrary; fixing it makes results the same on every machine.
        signs = np.sign(np.cos(np.arange(len(axes))) @ axes + ROUNDING)
        self.components_ = axes * (signs / np.sqrt(values[0] / X.shape[0]))
        return self

    def transform(self, X: Matrix) -> np.ndarray:
        X = X if len(self.columns_) == X.shape[1] else X[:, self.columns_]
        if sparse.issparse(X):
            return X @ self.components_ - self.means_ @ self.components_
        return (X - self.means_) @ self.components_


class _Centred:
    """C = X - means, as `tall - outer(left, right)`: transposed if need be, so that it is never wide."""

    left: np.ndarray
    right: np.ndarray

    def __init__(self, X: Matrix, means: np.ndarray) -> None:
        self.shape = rows, columns = X.shape
        if not sparse.issparse(X) or X.nnz > DENSE_ABOVE * rows * columns:
            X, means = to_dense(X) - means, np.zeros(columns)
        values = X.data if sparse.issparse(X) else X.ravel("K")
        self.total = float(values @ values - rows * (means @ means))
        self.wide = columns > rows
        self.tall, self.left, self.right = (
            (X.T, means, np.ones(rows)) if self.wide else (X, np.ones(rows), means)
        )

    def times(self, vectors: np.ndarray) -> np.ndarray:
        return self.tall @ vectors - np.multiply.outer(self.left, self.right @ vectors)

    def gram_times(self, vector: np.ndarray) -> np.ndarray:
        image = self.times(vector.ravel())
        return self.tall.T @ image - self.right * (self.left @ image)

    def gram(self) -> np.ndarray:
        gram = to_dense(self.tall.T @ self.tall)
        if sparse.issparse(self.tall):
            shift = self.tall.T @ self.left - (self.left @ self.left) / 2 * self.right
            gram -= np.outer(shift, self.right)
            gram -= np.outer(self.right, shift)
        return gram

    def axes(self, vectors: np.ndarray) -> np.ndarray:
        """Unit directions in feature space, from eigenvectors of the Gram matrix."""
        if not self.wide:
            return vectors
        axes = self.times(vectors)
        return axes / np.linalg.norm(axes, axis=0)


def _spectrum(centred: _Centred, share: float) -> tuple[np.ndarray, np.ndarray]:
    """Enough eigenvalues of the Gram matrix to reach the share, largest first, with their vectors."""
    side = min(centred.shape)
    if side > QUICK_SIDE:
        from scipy.sparse.linalg import LinearOperator, eigsh

        gram = LinearOperator((side, side), centred.gram_times, dtype=np.float64)
        most, needed = LEADING[-1] if side > MAX_SIDE else side // 20, 0.0
        for count in LEADING:
            if needed <= count <= most:
                values, vectors = eigsh(gram, count, v0=np.cos(np.arange(side)), tol=1e-10)
                short = (share - ROUNDING) * centred.total - values.sum()
                if short <= 0:
                    return values[::-1], vectors[:, ::-1]
                needed = count + short / max(values[0], ROUNDING)  # no later eigenvalue is larger
        if side > MAX_SIDE:
            rows, columns = centred.shape
            raise Declined(
                f"PCA of {rows:,} rows x {columns:,} varying features needs over {most:,} components "
                f"to keep {share:.0%} of the variance"
            )
    values, vectors = np.linalg.eigh(centred.gram())
    real = values > ROUNDING * values[-1]
    return values[real][::-1], vectors[:, real][:, ::-1]
