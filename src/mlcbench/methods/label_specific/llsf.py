"""LLSF: learning label-specific features."""

from dataclasses import dataclass
from math import sqrt
from typing import ClassVar

from mlcbench.methods.label_specific.linear import LinearMethod, powers_of_two
from mlcbench.methods.label_specific.problem import Problem
from mlcbench.methods.training import Training
from mlcbench.numerics.algebra import single
from mlcbench.numerics.proximal_gradient import Solution, solve_l1
from mlcbench.parameters import Count, Weight


@dataclass(kw_only=True, eq=False)
class LLSF(LinearMethod):
    """½‖XW − Y‖² + (α/2)·tr(WRWᵀ) + β‖W‖₁, descended from the ridge weights (G + ρI)⁻¹B.

    R has a negative eigenvalue, so the objective is often unbounded below. The start, the cap and the
    exit on a negative monitor are therefore part of the model.
    """

    alpha: Weight = 2.0**-5  # α
    beta: Weight | None = None  # β; by default, matched to ρ
    max_iter: Count = 100  # the most steps
    tol: Weight = 1e-4  # the change in the monitored loss at which it stops

    basis = "authors' code"
    source = "Huang, Li, Huang and Wu, ICDM 2015"
    authors: ClassVar = LinearMethod.authors | {"rho": 0.1, "beta": 2.0**-3}
    # All that the authors recommend for one data set or another. α = 2¹⁰ ends after a dozen diverging steps.
    suggested: ClassVar = [
        {"alpha": 2.0**alpha, "beta": 2.0**beta, "rho": rho}
        for alpha, beta, rho in [(10, 6, 0.1), (-3, -3, 0.1), (10, 4, 0.1), (10, 8, 1.0)]
    ]
    search_space: ClassVar = {
        "alpha": powers_of_two(-7, -5, -3),
        "beta": powers_of_two(-5, -3, -1),
        "rho": [0.1, 1.0],
    }

    def solve(self, problem: Problem, data: Training) -> Solution:
        beta = self.l1_weight(self.beta, problem)
        return solve_llsf(problem, self.alpha, beta, self.rho_, self.max_iter, self.tol)


def solve_llsf(
    problem: Problem, alpha: float, beta: float, rho: float, max_iter: int, tol: float, relative: bool = False
) -> Solution:
    """LLSF's weights. With `relative`, `tol` is a share of the monitored loss, as in LLSF-DL's code."""
    G, B, alpha_R, start = single(problem.G, problem.B, alpha * problem.R, problem.ridge(rho))
    L = sqrt(2 * problem.g**2 + 2 * (alpha * problem.R_norm) ** 2)
    return solve_l1(
        start, lambda W: G @ W + W @ alpha_R, B, problem.positives, L, beta, max_iter, tol, relative
    )
