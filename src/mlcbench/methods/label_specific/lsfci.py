"""LSFCI: label-specific features using correlation information. Reconstructed without the authors' code."""

from dataclasses import dataclass
from math import sqrt
from typing import ClassVar

import numpy as np

from mlcbench.methods.label_specific.linear import LinearMethod, powers_of_two
from mlcbench.methods.label_specific.problem import Problem, symmetrised_laplacian
from mlcbench.methods.training import Training
from mlcbench.numerics.algebra import largest_eigenvalue, single
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.neighbours import nearest_neighbours, neighbour_graph
from mlcbench.numerics.proximal_gradient import Solution, solve_l1
from mlcbench.parameters import Count, Weight


@dataclass(kw_only=True, eq=False)
class LSFCI(LinearMethod):
    """½‖XW − Y‖² + (α/2)·tr(WRWᵀ) + (λ₁/2)·tr(WᵀHW) + β‖W‖₁, where H = XᵀLap((S + Sᵀ)/2)X.

    S links each row to its k nearest other rows. The solver and its stop are LLSF's.
    """

    alpha: Weight = 2.0**-8  # α
    beta: Weight | None = None  # β; by default, matched to ρ
    lambda1: Weight = 2.0**-5  # λ₁
    k: Count = 10  # neighbours for each row
    max_iter: Count = 100  # the most steps
    tol: Weight = 1e-4  # the change in the monitored loss at which it stops

    basis = "reconstructed"
    source = "Han, Huang, Zhang, Yang and Feng, IEEE Access 7, 2019"
    authors: ClassVar = LinearMethod.authors | {"rho": 1.0, "beta": 2.0**-3}
    search_space: ClassVar = {
        "alpha": powers_of_two(-8, -5, -3),
        "beta": powers_of_two(-5, -3, -1),
        "lambda1": powers_of_two(-9, -7, -5),
    }

    def solve(self, problem: Problem, data: Training) -> Solution:
        beta = self.l1_weight(self.beta, problem)
        H, H_norm = data.shared((problem, "LSFCI", self.k), lambda: _graph_gram(problem, self.k))
        L = sqrt(3 * problem.g**2 + 3 * (self.alpha * problem.R_norm) ** 2 + 3 * (self.lambda1 * H_norm) ** 2)
        B, alpha_R, start = single(problem.B, self.alpha * problem.R, problem.ridge(self.rho_))
        GH = problem.gram_plus(self.lambda1, H).astype(np.float32)
        return solve_l1(
            start, lambda W: GH @ W + W @ alpha_R, B, problem.positives, L, beta, self.max_iter, self.tol
        )


def _graph_gram(problem: Problem, k: int) -> tuple[Matrix, float]:
    S = neighbour_graph(nearest_neighbours(problem.X, k)[0], problem.X.shape[0])
    H = problem.graph_gram([symmetrised_laplacian(S)])
    return H, largest_eigenvalue(H.__matmul__, H.shape[0])
