"""What the linear methods need from their training rows, computed once for all candidates of a search."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy import sparse

from mlcbench.data.limits import MAX_SQUARE
from mlcbench.errors import Declined
from mlcbench.numerics.algebra import (
    SPARSE_COST,
    Product,
    compact,
    largest_eigenvalue,
    ridge_solver,
    spectral_norm,
)
from mlcbench.numerics.blocks import MEMORY_CELLS, row_blocks
from mlcbench.numerics.matrices import Matrix, column_counts, to_dense

MAX_WEIGHTS = 30_000_000  # the solver holds about ten such matrices
MAX_LINKS = 50_000_000
FACTORED_COST = 3  # of a product with X and then Xᵀ, in products with X


class Problem:
    """X (n x d) and Y (n x q), with G = XᵀX, B = XᵀY, K = YᵀY and g = ‖G‖₂.

    C holds the cosines between label columns, R = 1 − C, and L1 is the Laplacian of C.
    X keeps only the `columns` that some row fills: the others' weights would start and stay at zero.
    With `free_intercept`, X's last column is all ones, and `ridge` does not penalise its weights.
    """

    def __init__(self, X: Matrix, Y: np.ndarray, free_intercept: bool = False) -> None:
        self.columns, self.free_intercept = np.flatnonzero(column_counts(X)), free_intercept
        (rows, labels), features = Y.shape, len(self.columns)
        if (side := max(min(rows, features), labels)) > MAX_SQUARE or features * labels > MAX_WEIGHTS:
            raise Declined(
                f"{rows:,} rows, {features:,} features in use and {labels:,} labels need dense {side:,} x "
                f"{side:,} and {features:,} x {labels:,} matrices; the limits are {MAX_SQUARE:,} x "
                f"{MAX_SQUARE:,} and {MAX_WEIGHTS:,} weights"
            )
        if not features:
            self.columns = np.arange(1)
        self.X = compact(X if features == X.shape[1] else X[:, self.columns])
        self.Y = compact(Y).astype(np.float64)
        self.B = np.ascontiguousarray(to_dense(self.X.T @ self.Y))
        self.K = to_dense(self.Y.T @ self.Y)
        self.counts = self.K.diagonal().copy()
        self.positives = float(self.counts.sum())  # ‖Y‖²
        self._wide = rows < features
        cost = SPARSE_COST * self.X.nnz if sparse.issparse(self.X) else self.X.size
        self._factored = features > MAX_SQUARE or FACTORED_COST * cost < features**2
        self._ridges: dict[float, np.ndarray] = {}

    @cached_property
    def G(self) -> Matrix:
        """XᵀX, as its factors where that is cheaper."""
        if self._factored:
            return Product((self.X.T, self.X))
        return to_dense(self.X.T @ self.X) if self._wide else self._smaller_gram

    @cached_property
    def g(self) -> float:
        """‖G‖₂."""
        return largest_eigenvalue(self.G.__matmul__, len(self.columns))

    @cached_property
    def C(self) -> np.ndarray:
        """A label that no row has counts as one that every row has, as in the authors' code."""
        absent = self.counts == 0
        counts = np.where(absent, self.Y.shape[0], self.counts)
        products = np.where(absent[:, None] | absent, np.minimum.outer(counts, counts), self.K)
        return products / np.sqrt(np.outer(counts, counts))

    @cached_property
    def R(self) -> np.ndarray:
        """1 − C."""
        return 1 - self.C

    @cached_property
    def R_norm(self) -> float:
        """‖R‖₂."""
        return spectral_norm(self.R)

    @cached_property
    def L1(self) -> np.ndarray:
        """The Laplacian of C."""
        return np.diag(self.C.sum(axis=1)) - self.C

    @cached_property
    def L1_norm(self) -> float:
        """‖L1‖₂."""
        return spectral_norm(self.L1)

    def ridge(self, rho: float) -> np.ndarray:
        """(G + ρI)⁻¹B, which equals Xᵀ(XXᵀ + ρI)⁻¹Y."""
        if rho not in self._ridges:
            solve = ridge_solver(self._smaller_gram, rho)
            W = self.X.T @ solve(to_dense(self.Y)) if self._wide else solve(self.B)
            if self.free_intercept:
                # Sherman and Morrison's formula takes ρ off the last diagonal entry again.
                ones = np.ones(self.X.shape[0])
                u = self.X.T @ solve(ones) if self._wide else solve(self.X.T @ ones)
                W[-1] /= u[-1]
                W[:-1] -= np.outer(u[:-1], W[-1])
            self._ridges[rho] = np.ascontiguousarray(W)
        return self._ridges[rho]

    def ridge_gradient(self, rho: float) -> np.ndarray:
        """GW − B at the ridge weights W, which is −ρW where they are penalised."""
        gradient = -rho * self.ridge(rho)
        gradient[-1] *= not self.free_intercept
        return gradient

    def graph_gram(self, blocks: Iterable[Matrix]) -> Matrix:
        """XᵀMX, for the sparse n x n matrix M whose consecutive row blocks are given."""
        if self._factored:
            return Product((self.X.T, stack_graph(blocks), self.X))
        H, done = np.zeros((len(self.columns),) * 2), 0
        for block in blocks:
            for rows in row_blocks(block.shape[0], len(H), cells=MEMORY_CELLS):
                mixed = to_dense(block[rows] @ self.X)
                H += self.X[done : done + len(mixed)].T @ mixed
                done += len(mixed)
        return H

    def gram_plus(self, weight: float, H: Matrix) -> Matrix:
        """G + weight·H, for an H from `graph_gram`."""
        if not self._factored:
            return self.G + weight * H
        return Product(
            (self.X.T, sparse.identity(self.X.shape[0], format="csr") + weight * H.factors[1], self.X)
        )

    @cached_property
    def _smaller_gram(self) -> np.ndarray:
        return np.ascontiguousarray(to_dense(self.X @ self.X.T if self._wide else self.X.T @ self.X))


def laplacian(S: Matrix, first_row: int = 0) -> Matrix:
    """diag(S1) − S, or the rows of it that a block of S holds."""
    degrees = np.asarray(S.sum(axis=1)).ravel()
    return sparse.diags(degrees, first_row, shape=S.shape, format="csr") - S


def symmetrised_laplacian(S: Matrix) -> Matrix:
    """The Laplacian of (S + Sᵀ)/2."""
    return laplacian((S + S.T).tocsr() / 2)


def stack_graph(blocks: Iterable[Matrix]) -> Matrix:
    """A graph's row blocks as one matrix. Declines once it has too many links."""
    held, links = [], 0
    for block in blocks:
        held.append(block)
        if (links := links + block.nnz) > MAX_LINKS:
            raise Declined(f"so many rows tie as neighbours that over {MAX_LINKS:,} pairs are linked")
    return sparse.vstack(held, format="csr")
