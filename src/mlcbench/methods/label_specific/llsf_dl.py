"""LLSF-DL: label-specific features and class-dependent labels."""

from dataclasses import dataclass
from math import sqrt
from typing import ClassVar, Literal

import numpy as np

from mlcbench.methods.label_specific.linear import LinearMethod
from mlcbench.methods.label_specific.llsf import solve_llsf
from mlcbench.methods.label_specific.problem import Problem
from mlcbench.methods.training import Training
from mlcbench.numerics.algebra import inner, single, spectral_norm
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.proximal_gradient import (
    Iterate,
    Solution,
    accelerate,
    nonzeros,
    proximal_step,
    twice_smooth,
    until_settled,
)
from mlcbench.parameters import Count, Weight

REFINEMENTS = 3


@dataclass(kw_only=True, eq=False)
class LLSFDL(LinearMethod):
    """½‖XW + YA − Y‖² + (α/2)·tr(WRWᵀ) + β‖W‖₁ + γ‖A‖₁, where X has a column of ones.

    A new row's labels P are first guessed by LLSF; then three times, scores = XW + PA, which give a new P.
    The authors round P to 0 and 1. As A stays near I, that leaves little of a ranking.
    """

    alpha: Weight = 4.0**-3  # α
    beta: Weight | None = None  # β; by default, matched to ρ
    gamma: Weight = 4.0  # γ
    guesses: Literal["scores", "labels"] = "scores"  # P: the last scores, or 1 where they reach ½
    max_iter: Count = 100  # the most steps
    tol: Weight = 1e-3  # the relative change in the monitored loss at which it stops

    basis = "authors' code"
    source = "Huang, Li, Huang and Wu, IEEE TKDE 28(12), 2016"
    authors: ClassVar = LinearMethod.authors | {
        "rho": 10.0,
        "beta": 4.0**4,
        "alpha": 4.0**5,
        "gamma": 4.0**3,
        "intercept": "penalised",
        "guesses": "labels",
    }
    # All that the authors recommend for one data set or another.
    suggested: ClassVar = [
        {"alpha": 4.0**alpha, "beta": 4.0**beta, "gamma": 4.0**gamma, "rho": rho}
        for alpha, beta, gamma, rho in [
            (-1, -2, -1, 0.1),
            (5, 3, 3, 0.1),
            (-3, -2, -1, 0.1),
            (5, 3, 5, 1.0),
            (5, 2, 1, 1.0),
        ]
    ]
    search_space: ClassVar = {
        "alpha": [4.0**-3, 4.0**-1, 4.0**5],
        "beta": [4.0**-2, 4.0**-1, 4.0**0, 4.0**2],
        "gamma": [4.0**-1, 4.0**1, 4.0**3],
        "rho": [0.1, 1.0, 10.0],
    }

    def solve(self, problem: Problem, data: Training) -> Solution:
        beta = self.l1_weight(self.beta, problem)
        d, q = problem.B.shape
        B_norm, K_norm = data.shared(
            (problem, "norms"), lambda: (spectral_norm(problem.B), spectral_norm(problem.K))
        )
        L = sqrt(3 * problem.g**2 + 3 * (self.alpha * problem.R_norm) ** 2 + 3 * B_norm**2 + 2 * K_norm**2)
        A0 = np.linalg.solve(problem.K + self.rho_ * np.eye(q), problem.K)
        # The solver's variable is W stacked on A. The terms that join the two are added in `step`.
        start, targets = single(np.vstack([problem.ridge(self.rho_), A0]), np.vstack([problem.B, problem.K]))
        G, alpha_R = single(problem.G, self.alpha * problem.R)
        B, K, joint = targets[:d], targets[d:], np.empty((q, q), dtype=np.float32)

        def hessian(WA: np.ndarray) -> np.ndarray:
            return np.vstack([G @ WA[:d] + WA[:d] @ alpha_R, K @ WA[d:]])

        def step(V: np.ndarray, hessian_V: np.ndarray, WA: np.ndarray) -> np.ndarray:
            W = proximal_step(V[:d], hessian_V[:d] + B @ WA[d:] - B, L, beta)
            np.matmul(B.T, W, out=joint)
            return np.vstack([W, proximal_step(V[d:], hessian_V[d:] + joint - K, L, self.gamma)])

        def monitor(iterate: Iterate) -> float:
            W, A = iterate.W[:d], iterate.W[d:]
            smooth = twice_smooth(iterate, targets, problem.positives) + 2 * inner(A, joint)
            return smooth + beta * nonzeros(W) + self.gamma * nonzeros(A)

        iterates = accelerate(start, hessian, step)
        WA, iterations, stop = until_settled(iterates, monitor, self.max_iter, self.tol, relative=True)
        first = solve_llsf(problem, self.alpha, beta, self.rho_, self.max_iter, self.tol, relative=True)
        self.first_weights_, self.dependencies_ = first.W.astype(np.float64), WA[d:].astype(np.float64)
        return Solution(WA[:d], iterations, stop, L)

    def scores(self, X: Matrix) -> np.ndarray:
        direct, scores = self.times(X, self.weights_), self.times(X, self.first_weights_)
        for _ in range(REFINEMENTS):
            P = scores if self.guesses == "scores" else (scores >= self.cut).astype(np.float64)
            scores = direct + P @ self.dependencies_
        return scores
