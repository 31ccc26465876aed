"""A stand-in for MLCIB, built from its abstract. This is not the published objective."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcbench.methods.label_specific.linear import LinearMethod
from mlcbench.methods.label_specific.problem import Problem
from mlcbench.methods.training import Training
from mlcbench.numerics.algebra import single, spectral_norm
from mlcbench.numerics.matrices import to_dense
from mlcbench.numerics.proximal_gradient import Solution, proximal_step
from mlcbench.parameters import Count, Weight


@dataclass(kw_only=True, eq=False)
class MLCIB(LinearMethod):
    """½‖XW − Z‖² + ½ΣΩ∘(Z − Y)² + (α/2)‖Z − YA‖² + (β/2)·tr(ZNZᵀ) + γ‖W‖₁, over W and Z, A ≥ 0.

    Z is a completed label matrix. Ω is √IRLbl on positive labels and 1 elsewhere, and N = L₁/‖L₁‖₂.
    Each sweep takes one projected gradient step in W, Z and A, from ridge weights, Y and I.
    """

    alpha: Weight = 0.1  # α
    beta: Weight = 0.1  # β
    gamma: Weight | None = None  # γ; by default, matched to ρ
    max_iter: Count = 100  # sweeps

    basis = "stand-in"
    source = "after Braytee, Liu, Anaissi and Kennedy, ACM TIST 10(5), 2019"
    authors: ClassVar = LinearMethod.authors | {"rho": 1.0, "gamma": 0.1}
    search_space: ClassVar = {
        "alpha": [0.1, 0.5, 1.0],
        "beta": [0.0, 0.1, 0.3],
        "gamma": [0.0, 0.1, 0.3],
    }

    def solve(self, problem: Problem, data: Training) -> Solution:
        gamma = self.l1_weight(self.gamma, problem)
        labels = data.Y.shape[1]
        positive = np.nonzero(data.Y)
        omega = np.sqrt(problem.counts.max() / problem.counts[positive[1]])
        L_Z = 1 + float(omega.max(initial=1)) + self.alpha + self.beta
        L_A = spectral_norm(problem.K) or 1.0
        # Z's gradient is Z·mixing − XW − αYA, plus (Ω − 1)∘Z − Ω on the positive labels.
        mixing = (2 + self.alpha) * np.eye(labels) + self.beta * problem.L1 / (problem.L1_norm or 1)
        X, Y, K, W, A = single(problem.X, problem.Y, problem.K, problem.ridge(self.rho_), np.eye(labels))
        keep, omega = single(np.eye(labels) - mixing / L_Z, omega)
        G, Z = problem.G.astype(np.float32), to_dense(Y).copy()
        for _ in range(self.max_iter):
            W = proximal_step(W, G @ W - X.T @ Z, problem.g, gamma)
            pull = (omega - (omega - 1) * Z[positive]) / L_Z
            Z = Z @ keep
            Z += X @ (W / L_Z)
            Z += Y @ (self.alpha / L_Z * A)
            Z[positive] += pull
            np.maximum(Z, 0, out=Z)
            A = np.maximum(0, A - (K @ A - Y.T @ Z) / L_A)
        return Solution(W, self.max_iter, "cap", problem.g)
