"""Matrices in whichever form multiplies fastest, and their norms."""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy import sparse

from mlcbench.numerics.matrices import Matrix, to_dense

# A sparse product costs about this many times more for each stored value than a dense one.
SPARSE_COST = 8


@dataclass(frozen=True)
class Product:
    """A matrix kept as its factors, such as XᵀX for a wide or very sparse X."""

    factors: tuple[Matrix, ...]

    def __matmul__(self, W: np.ndarray) -> np.ndarray:
        for factor in reversed(self.factors):
            W = factor @ W
        return W

    @property
    def T(self) -> "Product":
        return Product(tuple(factor.T for factor in reversed(self.factors)))

    @property
    def shape(self) -> tuple[int, int]:
        return self.factors[0].shape[0], self.factors[-1].shape[1]

    def astype(self, dtype: type) -> "Product":
        return Product(tuple(factor.astype(dtype) for factor in self.factors))


def single(*matrices: Matrix) -> list[Matrix]:
    """In single precision: twice as fast, and far finer than where the capped solvers stop."""
    return [matrix.astype(np.float32) for matrix in matrices]


def filled_columns(X: Matrix) -> np.ndarray:
    return np.flatnonzero(np.bincount(X.indices, X.data != 0) if sparse.issparse(X) else X.any(axis=0))


def compact(X: Matrix) -> Matrix:
    """Dense or CSR according to the values alone, so that the caller's choice changes no result."""
    values = np.count_nonzero(X.data if sparse.issparse(X) else X)
    if SPARSE_COST * values < X.shape[0] * X.shape[1]:
        return sparse.csr_matrix(X)
    return np.ascontiguousarray(to_dense(X))


def inner(A: np.ndarray, B: np.ndarray) -> float:
    """⟨A, B⟩, with the rows' parts summed in double precision."""
    return float(np.vecdot(A, B).sum(dtype=np.float64))


def row_norms(W: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(W, W))


def spectral_norm(M: Matrix) -> float:
    """‖M‖₂."""
    transposed = M.T
    return sqrt(largest_eigenvalue(lambda v: transposed @ (M @ v), M.shape[1]))


def largest_eigenvalue(multiply: Callable[[np.ndarray], np.ndarray], size: int) -> float:
    """Of a positive semi-definite matrix, by Lanczos's method.

    ARPACK would do, but it fails on a zero matrix and restarts at random on one of low rank.
    """
    steps = min(size, 100)
    basis, tridiagonal = np.empty((steps, size)), np.zeros((steps + 1, steps + 1))
    vector = np.random.default_rng(0).normal(size=size)
    length, value = np.linalg.norm(vector), 0.0
    for step in range(steps):
        basis[step] = vector / length
        vector = multiply(basis[step])
        tridiagonal[step, step] = basis[step] @ vector
        for _ in range(2):
            vector = vector - (basis[: step + 1] @ vector) @ basis[: step + 1]
        length = tridiagonal[step + 1, step] = np.linalg.norm(vector)
        if not np.isfinite(length):
            raise FloatingPointError("the features are too large to multiply; scale them")
        values, vectors = np.linalg.eigh(tridiagonal[: step + 1, : step + 1])
        value = float(values[-1])
        if length * abs(vectors[-1, -1]) <= 1e-6 * value:
            break
    return max(value, 0.0)
