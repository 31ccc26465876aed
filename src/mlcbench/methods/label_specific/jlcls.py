"""JLCLS: joint label completion and label-specific features."""

from dataclasses import dataclass
from math import sqrt
from typing import ClassVar

import numpy as np

from mlcbench.methods.label_specific.linear import LinearMethod, powers_of_two
from mlcbench.methods.label_specific.problem import Problem
from mlcbench.methods.training import Training
from mlcbench.numerics.algebra import inner, spectral_norm
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.proximal_gradient import Solution, proximal_step
from mlcbench.parameters import Count, Weight

MU_START, MU_GROWTH, MU_MOST = 1e-6, 1.1, 1e10  # ADMM's penalty μ


@dataclass(kw_only=True, eq=False)
class JLCLS(LinearMethod):
    """½‖XW − YA‖² + (α/2)·tr(WAWᵀ) + β‖W‖₁ + θΣⱼ‖Q[:, j]‖₂, subject to Y = YA + Q.

    Each round takes one proximal step from the ridge weights for YA, then finds A afresh by ADMM.
    Many fits end in the first round, as ridge regression plus that one step.
    """

    alpha: Weight = 2.0**-6  # α
    beta: Weight | None = None  # β; by default, matched to ρ
    theta: Weight = 2.0**-4  # θ
    max_iter: Count = 10  # the most rounds
    max_inner: Count = 100  # the most ADMM steps in a round
    tol: Weight = 1e-3  # on ADMM's objective, and on the constraints' violation

    basis = "authors' code"
    source = "Wang, Zheng, Cheng and Zhao, Soft Computing 24, 2020"
    authors: ClassVar = LinearMethod.authors | {"rho": 10.0, "beta": 2.0**-8}
    # Most fits end in one round, where only the ridge start matters much: its values come first.
    suggested: ClassVar = [{"rho": rho} for rho in (1.0, 0.1, 3.0, 0.3)]
    search_space: ClassVar = {
        "alpha": powers_of_two(-10, -8, -6),
        "beta": powers_of_two(-8, -5, -2),
        "rho": [0.1, 0.3, 1.0, 3.0, 10.0],
    }

    def solve(self, problem: Problem, data: Training) -> Solution:
        beta = self.l1_weight(self.beta, problem)
        A, ridge = np.eye(len(problem.K)), problem.ridge(self.rho_)
        ridge_gradient = problem.ridge_gradient(self.rho_)
        for rounds in range(1, self.max_iter + 1):
            W = ridge @ A
            L = sqrt(2 * problem.g**2 + 2 * (self.alpha * spectral_norm(A)) ** 2)
            W = proximal_step(W, self.alpha / 2 * W @ (A + A.T) + ridge_gradient @ A, L, beta)
            if rounds == self.max_iter:
                break
            eigen = data.shared((problem, "eigenvectors of K"), lambda: np.linalg.eigh(problem.K))
            A, violation = self._complete_labels(problem, W, *eigen)
            if violation < self.tol:
                return Solution(W, rounds, "settled", L)
        return Solution(W, rounds, "cap", L)

    def decide(self, X: Matrix, scores: np.ndarray) -> np.ndarray:
        return scores > self.threshold_in_use()

    def _complete_labels(
        self, problem: Problem, W: np.ndarray, values: np.ndarray, basis: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """A, and the largest absolute row sum of E = Y − YA − Q and of U − A.

        Q, E and M₁ are always Y times a q x q matrix, and only that matrix is kept. All are held in the
        basis of K's eigenvectors, where multiplying by K scales rows. So no step grows with the rows.
        """
        K, eye = np.maximum(values, 0)[:, None], np.ascontiguousarray(basis.T)
        BW, WW = eye @ (problem.B.T @ W), self.alpha / 2 * eye @ (W.T @ W)
        fitted = inner(W, problem.G @ W)
        A, Q, M1, M2 = np.zeros((4, *eye.shape))
        mu, before = MU_START, 0.0
        for _ in range(self.max_inner):
            # The objective's sign for WW would be minus; the plus is the authors'.
            U = A + (M2 + WW) / mu
            A = (2 * BW + K * (mu * (eye - Q) + M1) + mu * U - M2) / ((2 + mu) * K + mu)
            Q = eye - A + M1 / mu
            lengths = np.sqrt(K[:, 0] @ (Q * Q))
            Q *= 1 - self.theta / np.maximum(mu * lengths, self.theta or 1)
            E = eye - A - Q
            M1 += mu * E
            M2 += mu * (A - U)
            mu = min(MU_GROWTH * mu, MU_MOST)
            slack, gap = E + M1 / mu, A - U + M2 / mu
            value = (
                (fitted - 2 * inner(BW, A) + inner(A, K * A) + inner(U, WW) + mu * inner(slack, K * slack))
                + (inner(gap, gap) - inner(M1, K * M1) - inner(M2, M2)) / (2 * mu)
                + (self.theta * np.linalg.norm(problem.Y @ (basis @ Q), axis=1).sum() if Q.any() else 0)
            )
            if value <= 0 or abs(value - before) <= self.tol:
                break
            before = value
        violation = max(np.abs(M).sum(axis=1).max() for M in (problem.Y @ (basis @ E), basis @ (U - A)))
        return basis @ A, violation
