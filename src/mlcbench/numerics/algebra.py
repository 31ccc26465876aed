"""Matrices in whichever form multiplies fastest, their norms, and ridge regression's linear system."""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve

from mlcbench.numerics.matrices import Matrix, to_dense

# A sparse product costs about this many times more for each stored value than a dense one.
SPARSE_COST = 8
LANCZOS_STEPS, LANCZOS_TOLERANCE = 100, 1e-6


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
        """The transpose, still unmultiplied."""
        return Product(tuple(factor.T for factor in reversed(self.factors)))

    @property
    def shape(self) -> tuple[int, int]:
        """That of the multiplied matrix."""
        return self.factors[0].shape[0], self.factors[-1].shape[1]

    def astype(self, dtype: type) -> "Product":
        """With each factor in this type."""
        return Product(tuple(factor.astype(dtype) for factor in self.factors))


def single(*matrices: Matrix) -> list[Matrix]:
    """In single precision: twice as fast, and far finer than where the capped solvers stop."""
    return [matrix.astype(np.float32) for matrix in matrices]


def compact(X: Matrix) -> Matrix:
    """Dense or CSR according to the values alone, so that the caller's choice changes no result."""
    values = np.count_nonzero(X.data if sparse.issparse(X) else X)
    if SPARSE_COST * values < X.shape[0] * X.shape[1]:
        return sparse.csr_matrix(X)
    return np.ascontiguousarray(to_dense(X))


def with_ones(X: Matrix) -> Matrix:
    """X and a last column of ones, whose weight is an intercept."""
    ones = np.ones((X.shape[0], 1))
    return sparse.hstack([X, ones], format="csr") if sparse.issparse(X) else np.hstack([X, ones])


def ridge_solver(gram: np.ndarray, penalty: float) -> Callable[[np.ndarray], np.ndarray]:
    """The function B -> (gram + penalty·I)⁻¹B, from one factorisation."""
    shifted = gram.copy()
    shifted[np.diag_indices(len(gram))] += penalty
    try:
        factor = cho_factor(shifted.T, lower=True, overwrite_a=True, check_finite=False)
    except np.linalg.LinAlgError:
        raise FloatingPointError("the ridge penalty is too small for these features; scale them") from None
    return lambda B: cho_solve(factor, B, check_finite=False)


def inner(A: np.ndarray, B: np.ndarray) -> float:
    """⟨A, B⟩, with the rows' parts summed in double precision."""
    return float(np.vecdot(A, B).sum(dtype=np.float64))


def spectral_norm(M: Matrix) -> float:
    """‖M‖₂."""
    transposed = M.T
    return sqrt(largest_eigenvalue(lambda v: transposed @ (M @ v), M.shape[1]))


def largest_eigenvalue(multiply: Callable[[np.ndarray], np.ndarray], size: int) -> float:
    """Of a positive semi-definite matrix, by Lanczos's method.

    ARPACK would do, but it fails on a zero matrix and restarts at random on one of low rank.
    """
    steps = min(size, LANCZOS_STEPS)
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
        if length * abs(vectors[-1, -1]) <= LANCZOS_TOLERANCE * value:
            break
    return max(value, 0.0)
