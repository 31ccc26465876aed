"""CLML: common and label-specific features with correlation information, alone and after MLSMOTE."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from typing import Any, ClassVar

import numpy as np

from mlcbench.methods.base import Basis
from mlcbench.methods.label_specific.linear import LinearMethod, powers_of_two
from mlcbench.methods.label_specific.output_smoothing import smoothing_hessian, smoothing_lipschitz
from mlcbench.methods.label_specific.problem import Problem, laplacian, stack_graph, symmetrised_laplacian
from mlcbench.methods.training import Training
from mlcbench.numerics.algebra import inner, single, spectral_norm
from mlcbench.numerics.distances import squared_lengths
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.neighbours import neighbourhoods_with_ties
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

THRESHOLDS = 51
EXACT_TOLERANCE = 1e-6  # on the proximal gradient, as a share of ‖B‖
ROUNDING = 1e-12


@dataclass(kw_only=True, eq=False)
class CLML(LinearMethod):
    """½‖XW − Y‖² + (α/2)·tr(XWL₁WᵀXᵀ) + (λ₁/2)·tr(WᵀHW) + β‖W‖₁ + λ₂Σᵢ‖wᵢ‖₂, where H = XᵀLap(S)X.

    S links each row to its k nearest, itself and ties included. The ℓ1 term picks a label's own features,
    and the last term those common to all. The authors' solver stops far from the minimum, so ρ and
    `max_iter` are part of the model. `exact` symmetrises S and finds the minimum; it needs its own tuning.
    """

    alpha: Weight = 2.0**-6  # α
    beta: Weight | None = None  # β; by default, matched to ρ
    lambda1: Weight = 2.0**-7  # λ₁
    lambda2: Weight = 2.0**-5  # λ₂
    k: Count = 10  # neighbours for each row
    max_iter: Count = 30  # the most steps
    tol: Weight = 1e-3  # the change in the monitored loss at which it stops
    exact: bool = False  # find the minimum
    exact_max_iter: Count = 10_000  # the most steps in doing so

    basis: ClassVar[Basis] = "authors' code"
    source = "Li, Li, Hu and Yu, Pattern Recognition 121, 2022"
    authors: ClassVar = LinearMethod.authors | {"rho": 8.0, "beta": 2.0**-7, "threshold": None}
    search_space: ClassVar = {
        "alpha": powers_of_two(-8, -6, -4),
        "beta": powers_of_two(-7, -4, -2),
        "lambda1": powers_of_two(-9, -7, -5),
        "lambda2": powers_of_two(-5, -3, -1),
        "rho": powers_of_two(-1, 1, 3),
    }

    def solve(self, problem: Problem, data: Training) -> Solution:
        H = data.shared((problem, "H", self.k, self.exact), lambda: self._graph_gram(problem))
        if self.exact:
            return self._minimise(problem, H)
        return self._descend(problem, H, data.shared((problem, self.k), lambda: spectral_norm(H)))

    def learn_threshold(self, data: Training) -> None:
        self.threshold_ = jaccard_threshold(self.scores(data.X[: data.originals]), data.Y[: data.originals])

    def decide(self, X: Matrix, scores: np.ndarray) -> np.ndarray:
        return super().decide(X, scores) & (scores > 0)

    def _descend(self, problem: Problem, H: Matrix, H_norm: float) -> Solution:
        """The authors' solver: the last term becomes tr(WᵀDW), with D = diag(1/‖wᵢ‖₂) from the last step."""
        hessian = smoothing_hessian(problem, H, self.alpha, self.lambda1, np.float32)
        beta = self.l1_weight(self.beta, problem)
        B, start = single(problem.B, problem.ridge(self.rho_))
        D = _reweighting(start)
        L = sqrt(
            4 * problem.g**2
            + 4 * (self.alpha * problem.g * problem.L1_norm) ** 2
            + 4 * (self.lambda1 * H_norm) ** 2
            + (self.lambda2 * float(D.max())) ** 2
        )

        def step(V: np.ndarray, hessian_V: np.ndarray, W: np.ndarray) -> np.ndarray:
            D[:] = _reweighting(W)
            return proximal_step(V, hessian_V - B + self.lambda2 * D * V, L, beta)

        def monitor(iterate: Iterate) -> float:
            penalties = beta * nonzeros(iterate.W) + self.lambda2 * inner(iterate.W, D * iterate.W)
            return twice_smooth(iterate, B, problem.positives) + penalties

        return Solution(*until_settled(accelerate(start, hessian, step), monitor, self.max_iter, self.tol), L)

    def _minimise(self, problem: Problem, H: Matrix) -> Solution:
        """The convex problem, with the true proximal operator of both penalties."""
        hessian = smoothing_hessian(problem, H, self.alpha, self.lambda1, np.float64)
        beta = self.l1_weight(self.beta, problem)
        L = smoothing_lipschitz(problem, H, self.alpha, self.lambda1)

        def step(V: np.ndarray, hessian_V: np.ndarray, _: np.ndarray) -> np.ndarray:
            U = proximal_step(V, hessian_V - problem.B, L, beta)
            return U * np.maximum(0, 1 - self.lambda2 / (L or 1) * _reweighting(U))

        iterates = accelerate(problem.ridge(self.rho_), hessian, step, restart=True)
        enough = EXACT_TOLERANCE * np.linalg.norm(problem.B)
        for count in range(1, self.exact_max_iter + 1):
            iterate = next(iterates)
            if L * np.linalg.norm(iterate.W - iterate.V) <= enough:
                return Solution(iterate.W, count, "settled", L)
        return Solution(iterate.W, count, "cap", L)

    def _graph_gram(self, problem: Problem) -> Matrix:
        blocks = neighbourhoods_with_ties(problem.X, self.k)
        if self.exact:
            S = stack_graph(blocks)
            return problem.graph_gram([symmetrised_laplacian(S)])
        return problem.graph_gram(_laplacians(blocks))


@dataclass(kw_only=True, eq=False)
class MLSMOTECLML(CLML):
    """CLML on training rows enlarged by MLSMOTE. Its threshold is chosen on the original rows."""

    resample: str | dict[str, Any] | None = "mlsmote"

    basis: ClassVar[Basis] = "paper"
    source = (
        "Zhang, Li and Hu, Class-imbalanced multi-label classification "
        "with common and label-specific features"
    )


def jaccard_threshold(scores: np.ndarray, Y: np.ndarray) -> float:
    """Of 51 even steps from 0 to the top score, the first with the best mean Jaccard index over rows.

    The steps are part of the authors' model, so this is not `numerics.thresholds`' exact search.
    """
    top = float(scores.max())
    if top <= 0:
        return 0.5
    rows, offsets = len(Y), np.arange(len(Y))[:, None] * (THRESHOLDS + 1)
    steps_passed = (scores * ((THRESHOLDS - 1) / top) + 1).clip(0, THRESHOLDS).astype(np.intp)
    chosen, correct = (
        np.bincount(cells, minlength=rows * (THRESHOLDS + 1)).reshape(rows, -1)[:, :0:-1].cumsum(1)[:, ::-1]
        for cells in ((steps_passed + offsets).ravel(), (steps_passed + offsets)[Y == 1])
    )
    union = chosen - correct + Y.sum(axis=1, keepdims=True)
    return top * int((correct / np.maximum(union, 1)).sum(axis=0).argmax()) / (THRESHOLDS - 1)


def _reweighting(W: np.ndarray) -> np.ndarray:
    """1/‖wᵢ‖₂ as a column, and 0 for rows that are zero but for rounding."""
    norms = np.sqrt(squared_lengths(W))[:, None]
    return np.divide(1, norms, out=np.zeros_like(norms), where=norms > ROUNDING * norms.max())


def _laplacians(blocks: Iterator[Matrix]) -> Iterator[Matrix]:
    done = 0
    for S in blocks:
        yield laplacian(S, done)
        done += S.shape[0]
