"""The three-part risk of bimodal logistic regression, with its first and second derivatives.

Features X (text) and V (image) end in a constant 1. Margins a = X wt and b = V wp have a column for each
output. The risk is symmetric in the two, so a derivative is written once, for `own` margins beside `other`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, log_softmax, softmax

from mlcbench.numerics.matrices import Matrix

Pair = Sequence[np.ndarray]  # one array for the text and one for the image
# A Hessian with respect to the margins: its diagonal, and its product with a change of margins.
Curvature = tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]
# The weights, and for each iteration the risk and the larger of the two views' gradient norms.
Solved = tuple[list[np.ndarray], list[tuple[float, float]]]


@dataclass(frozen=True)
class Logistic:
    """Σ softplus(−h⊙a), with h = ±1. An unknown label has h = 0, and so only adds a constant."""

    h: np.ndarray
    bound = 0.25  # on the curvature

    def value(self, a: np.ndarray) -> float:
        """The sum over all rows and outputs."""
        return -log_expit(self.h * a).sum()

    def slope(self, a: np.ndarray) -> np.ndarray:
        """The derivative by each margin."""
        return -self.h * expit(-self.h * a)

    def curvature(self, a: np.ndarray) -> Curvature:
        """The Hessian by the margins."""
        diagonal = np.abs(self.h) * expit(a) * expit(-a)
        return diagonal, lambda change: diagonal * change


@dataclass(frozen=True)
class Softmax:
    """Σ (log Σₖ exp aₖ − h·a), with h a row's class as a 0/1 vector."""

    h: np.ndarray
    bound = 0.5

    def value(self, a: np.ndarray) -> float:
        """The sum over all rows and outputs."""
        return -np.vdot(self.h, log_softmax(a, axis=1))

    def slope(self, a: np.ndarray) -> np.ndarray:
        """The derivative by each margin."""
        return softmax(a, axis=1) - self.h

    def curvature(self, a: np.ndarray) -> Curvature:
        """The Hessian by the margins."""
        p = softmax(a, axis=1)
        return p * (1 - p), lambda change: p * (change - np.einsum("ik,ik->i", p, change)[:, None])


class Gap:
    """Σ (a − b)² / 2."""

    def value(self, a: np.ndarray, b: np.ndarray) -> float:
        """The sum over all rows and outputs."""
        return np.square(a - b).sum() / 2

    def slope(self, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        """The derivative by each `own` margin."""
        return own - other

    def curvature(self, own: np.ndarray, other: np.ndarray) -> tuple[np.ndarray | float, np.ndarray | float]:
        """The second derivatives by (own, own) and by (own, other)."""
        return 1.0, -1.0


class Sign(Gap):
    """Σ softplus(−a⊙b), which is convex in a and in b, but not in both."""

    def value(self, a: np.ndarray, b: np.ndarray) -> float:
        """The sum over all rows and outputs."""
        return -log_expit(a * b).sum()

    def slope(self, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        """The derivative by each `own` margin."""
        return -other * expit(-own * other)

    def curvature(self, own: np.ndarray, other: np.ndarray) -> tuple[np.ndarray | float, np.ndarray | float]:
        s = expit(-own * other)
        return other**2 * s * (1 - s), own * other * s * (1 - s) - s


@dataclass(frozen=True)
class Risk:
    """(loss(a) + loss(b) + μ coupling(a, b)) / N + (λ/2)(‖w̃t‖² + ‖w̃p‖²), w̃ being w without its intercept."""

    features: Sequence[Matrix]
    loss: Logistic | Softmax
    coupling: Gap
    lam: Sequence[float]  # for each view
    mu: float

    @property
    def rows(self) -> int:
        """The number of training rows."""
        return len(self.loss.h)

    def zeros(self) -> list[np.ndarray]:
        """The weights from which the solvers start."""
        return [np.zeros((X.shape[1], self.loss.h.shape[1])) for X in self.features]

    def margins(self, weights: Pair) -> list[np.ndarray]:
        """a and b."""
        return [X @ w for X, w in zip(self.features, weights, strict=True)]

    def value(self, weights: Pair, margins: Pair) -> float:
        """The risk at these weights, whose margins are given."""
        a, b = margins
        losses = self.loss.value(a) + self.loss.value(b) + self.mu * self.coupling.value(a, b)
        penalties = (lam * np.vdot(w[:-1], w[:-1]) for lam, w in zip(self.lam, weights, strict=True))
        return float(losses / self.rows + sum(penalties) / 2)

    def gradient(self, view: int, weights: Pair, margins: Pair) -> np.ndarray:
        """By the weights of one view, 0 or 1."""
        own, other = margins[view], margins[1 - view]
        return self.by_weights(
            view, self.loss.slope(own) + self.mu * self.coupling.slope(own, other), weights[view]
        )

    def by_weights(self, view: int, by_margins: np.ndarray, w: np.ndarray) -> np.ndarray:
        """Xᵀ by_margins / N + λ w̃."""
        total = self.features[view].T @ by_margins / self.rows
        total[:-1] += self.lam[view] * w[:-1]
        return total
