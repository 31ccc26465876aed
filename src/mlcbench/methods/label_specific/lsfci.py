"""LSFCI: label-specific features using correlation information. Reconstructed without the authors' code."""

from dataclasses import dataclass
from math import sqrt
from typing import ClassVar

import numpy as np

from mlcbench.methods.label_specific.linear import LinearMethod, powers_of_two
from mlcbench.methods.label_specific.llsf import LLSF
from mlcbench.methods.label_specific.problem import Problem, symmetrised_laplacian
from mlcbench.methods.training import Training
from mlcbench.numerics.algebra import largest_eigenvalue, single
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.neighbours import nearest_neighbours, neighbour_graph
from mlcbench.numerics.proximal_gradient import Solution, solve_l1
from mlcbench.parameters import Count, Weight

TIED = 1e-9  # distances that differ by this share differ by rounding


@dataclass(kw_only=True, eq=False)
class LSFCI(LinearMethod):
    """½‖XW − Y‖² + (α/2)·tr(WRWᵀ) + (λ₁/2)·tr(WᵀHW) + β‖W‖₁, where H = XᵀLap((S + Sᵀ)/2)X.

    Row i of S holds the probability that each other row is its neighbour. The solver and its stop are LLSF's.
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
    # Most of the published range gives no weights at all, so a small budget starts from LLSF's good settings.
    suggested: ClassVar = [
        point | {"lambda1": lambda1}
        for point, lambda1 in zip(
            [*LLSF.suggested, {"alpha": 2.0**-3, "beta": 2.0**-5, "rho": 1.0}],
            powers_of_two(4, -2, 0, 8, -4),
            strict=True,
        )
    ]
    search_space: ClassVar = {
        "alpha": powers_of_two(-10, -5, 0, 5, 10),
        "beta": powers_of_two(-10, -5, 0, 5, 10),
        "lambda1": powers_of_two(-12, -6, 0, 6, 12),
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


def neighbour_probabilities(X: Matrix, k: int) -> Matrix:
    """Nie, Wang and Huang's (KDD 2014): sᵢⱼ ∝ dᵢ,ₖ₊₁ − dᵢⱼ for the k nearest rows, by squared distance d.

    Where there is no further row, or it is no farther than the nearest, the k are equally likely.
    """
    neighbours, distances = nearest_neighbours(X, k + 1)
    weights = np.ones(distances[:, :k].shape)
    if distances.shape[1] > k:
        gaps = np.maximum(distances[:, k:] - distances[:, :k], 0)
        apart = gaps[:, 0] > TIED * distances[:, k]
        weights[apart] = gaps[apart]
    return neighbour_graph(neighbours[:, :k], X.shape[0], weights / weights.sum(axis=1, keepdims=True))


def _graph_gram(problem: Problem, k: int) -> tuple[Matrix, float]:
    H = problem.graph_gram([symmetrised_laplacian(neighbour_probabilities(problem.X, k))])
    return H, largest_eigenvalue(H.__matmul__, H.shape[0])
