"""LSFMLL: label-specific features with label and row correlations. Reconstructed from its abstract."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import ClassVar

import numpy as np
from scipy import sparse

from mlcbench.methods.label_specific.linear import LinearMethod, powers_of_two
from mlcbench.methods.label_specific.output_smoothing import smoothing_hessian, smoothing_lipschitz
from mlcbench.methods.label_specific.problem import Problem
from mlcbench.methods.training import Training
from mlcbench.numerics.algebra import single
from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.neighbours import nearest_neighbours, neighbour_graph
from mlcbench.numerics.proximal_gradient import Solution, soft_threshold, solve_l1
from mlcbench.parameters import Count, Weight

RECONSTRUCTION_L1 = 0.01
MAX_SWEEPS, SWEEPS_PER_CHECK, SWEEP_TOLERANCE = 500, 10, 1e-5
LEAST_BLOCK_ROWS = 1024


@dataclass(kw_only=True, eq=False)
class LSFMLL(LinearMethod):
    """½‖XW − Y‖² + (α/2)·tr(XWL₁WᵀXᵀ) + (λ₁/2)·‖(I − S)XW‖² + β‖W‖₁.

    Row i of S minimises ½‖xᵢ − Σⱼsⱼxⱼ‖² + 0.01‖s‖₁ over i's k nearest other rows. The stop is LLSF's.
    """

    alpha: Weight = 2.0**-6  # α
    beta: Weight | None = None  # β; by default, matched to ρ
    lambda1: Weight = 2.0**-3  # λ₁
    k: Count = 10  # neighbours for each row
    max_iter: Count = 100  # the most steps
    tol: Weight = 1e-4  # the change in the monitored loss at which it stops

    basis = "reconstructed"
    source = "Jia, Zhu and Li, JCST 35(2), 2020 (the closest match to the name)"
    authors: ClassVar = LinearMethod.authors | {"rho": 1.0, "beta": 2.0**-3}
    search_space: ClassVar = {
        "alpha": powers_of_two(-10, -8, -6),
        "beta": powers_of_two(-5, -3, -1),
        "lambda1": powers_of_two(-7, -5, -3),
    }

    def solve(self, problem: Problem, data: Training) -> Solution:
        beta = self.l1_weight(self.beta, problem)
        H = data.shared((problem, "LSFMLL", self.k), lambda: _graph_gram(problem, self.k))
        hessian = smoothing_hessian(problem, H, self.alpha, self.lambda1, np.float32)
        L = smoothing_lipschitz(problem, H, self.alpha, self.lambda1)
        B, start = single(problem.B, problem.ridge(self.rho_))
        return solve_l1(start, hessian, B, problem.positives, L, beta, self.max_iter, self.tol)


def _graph_gram(problem: Problem, k: int) -> Matrix:
    residual = sparse.identity(problem.X.shape[0], format="csr") - reconstruction(problem.X, k)
    return problem.graph_gram([(residual.T @ residual).tocsr()])


def reconstruction(X: Matrix, k: int) -> Matrix:
    """S, by coordinate descent on every row's small lasso at once."""
    neighbours = nearest_neighbours(X, k)[0]
    rows, k = neighbours.shape
    products = _inner_products(X, np.column_stack([neighbours, np.arange(rows)]))
    gram, targets = products[:k, :k], products[:k, k]
    S, open_rows = np.zeros((k, rows)), np.arange(rows)
    for _ in range(MAX_SWEEPS // SWEEPS_PER_CHECK):
        s = S[:, open_rows]
        for _ in range(SWEEPS_PER_CHECK):
            before = s.copy()
            for j in range(k):
                partial = targets[j] - np.einsum("ir,ir->r", gram[j], s) + gram[j, j] * s[j]
                np.divide(
                    soft_threshold(partial, RECONSTRUCTION_L1), gram[j, j], out=s[j], where=gram[j, j] > 0
                )
        S[:, open_rows] = s
        moving = np.abs(s - before).max(axis=0, initial=0) > SWEEP_TOLERANCE
        if not moving.any():
            break
        open_rows, gram, targets = open_rows[moving], gram.compress(moving, 2), targets.compress(moving, 1)
    return neighbour_graph(neighbours, rows, S.T)


def _inner_products(X: Matrix, members: np.ndarray) -> np.ndarray:
    """At [a, b, i], the inner product of rows members[i, a] and members[i, b]."""
    rows, size = members.shape
    products = np.empty((size, size, rows))
    for part in row_blocks(rows, X.shape[1], at_least=LEAST_BLOCK_ROWS):
        taken = [X[column] for column in members[part].T]
        for a, b in combinations_with_replacement(range(size), 2):
            if sparse.issparse(X):
                products[a, b, part] = taken[a].multiply(taken[b]) @ np.ones(X.shape[1])
            else:
                products[a, b, part] = np.vecdot(taken[a], taken[b])
            products[b, a, part] = products[a, b, part]
    return products
