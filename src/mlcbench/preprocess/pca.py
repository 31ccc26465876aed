"""Principal components that keep a share of the training rows' variance."""

from typing import Self

import numpy as np
from scipy import sparse

from mlcbench.errors import Declined
from mlcbench.numerics.centring import CentredMatrix
from mlcbench.numerics.matrices import Matrix, to_dense
from mlcbench.parameters import Share, check_value
from mlcbench.preprocess.scaling import MAX_DENSE_CELLS
from mlcbench.preprocess.steps import Step

# Limits on the shorter side of X. Up to the first, the whole spectrum is quick to find. Up to the second,
# it is found only if the leading components prove too few. Beyond that, they must suffice.
QUICK_SIDE, MAX_SIDE = 3_000, 12_000
LEADING = (16, 64, 256, 1024)
ROUNDING = 1e-12


class PCA(Step[Matrix, np.ndarray]):
    """Centres, and projects on the fewest leading components whose variance reaches `share` of the total.

    All components are divided by the first one's standard deviation: they are not whitened, and the
    covariance has norm 1. Sparse input is centred implicitly.

    scikit-learn's PCA is not used. It finds a share of sparse data only from the features x features
    covariance, which a vocabulary makes too large, and on wide dense data it takes twice as long (2.4 s
    against 1.2 s at 1,500 x 4,096), besides a second to import.
    """

    takes, gives = "table", "table"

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
        centred = CentredMatrix(X, self.means_, dense=None if sparse.issparse(X) else True)
        total = centred.column_squares().sum()
        values, vectors = _spectrum(centred, total, self.share)
        reached = np.cumsum(values) / total
        self.dimensions_ = min(int(np.searchsorted(reached, self.share - ROUNDING)) + 1, len(values))
        self.retained_ = min(float(reached[self.dimensions_ - 1]), 1.0)
        if max(X.shape) * self.dimensions_ > max(MAX_DENSE_CELLS, X.size):
            raise Declined(f"PCA needs a dense {max(X.shape):,} x {self.dimensions_:,} matrix")
        axes = vectors[:, : self.dimensions_]
        if X.shape[1] > X.shape[0]:
            axes = centred.transposed_times(axes)
            axes /= np.linalg.norm(axes, axis=0)
        # An eigenvector's sign is arbitrary; fixing it makes results the same on every machine.
        signs = np.sign(np.cos(np.arange(len(axes))) @ axes + ROUNDING)
        self.components_ = axes * (signs / np.sqrt(values[0] / X.shape[0]))
        return self

    def transform(self, X: Matrix) -> np.ndarray:
        X = X if len(self.columns_) == X.shape[1] else X[:, self.columns_]
        if sparse.issparse(X):
            return X @ self.components_ - self.means_ @ self.components_
        return (X - self.means_) @ self.components_

    def summary(self) -> dict[str, float]:
        return {"dimensions": self.dimensions_, "retained": self.retained_}


def _spectrum(centred: CentredMatrix, total: float, share: float) -> tuple[np.ndarray, np.ndarray]:
    """Enough eigenvalues of the smaller Gram matrix for the share, largest first, with their vectors."""
    rows, columns = centred.shape
    side = min(rows, columns)
    if side > QUICK_SIDE:
        from scipy.sparse.linalg import LinearOperator, eigsh

        matrix = LinearOperator(centred.shape, centred.__matmul__, centred.transposed_times, dtype=np.float64)
        gram = matrix @ matrix.T if columns > rows else matrix.T @ matrix
        most, needed = LEADING[-1] if side > MAX_SIDE else side // 20, 0.0
        for count in LEADING:
            if needed <= count <= most:
                values, vectors = eigsh(gram, count, v0=np.cos(np.arange(side)), tol=1e-10)
                short = (share - ROUNDING) * total - values.sum()
                if short <= 0:
                    return values[::-1], vectors[:, ::-1]
                needed = count + short / max(values[0], ROUNDING)  # no later eigenvalue is larger
        if side > MAX_SIDE:
            raise Declined(
                f"PCA of {rows:,} rows x {columns:,} varying features needs over {most:,} components "
                f"to keep {share:.0%} of the variance"
            )
    values, vectors = np.linalg.eigh(centred.smaller_gram())
    real = values > ROUNDING * values[-1]
    return values[real][::-1], vectors[:, real][:, ::-1]
