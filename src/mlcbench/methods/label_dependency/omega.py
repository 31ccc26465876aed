"""The label matrix Ω = A / τ,  A = (W Wᵀ + εI)^½,  τ = tr A, and products with its inverse.

W is L x F. Ω is never inverted numerically: everything comes from the eigenvalues s² of the smaller of
W Wᵀ and Wᵀ W, in float64, through a = √(s² + ε) ≥ √ε. That gives the singular values of W to far better
than √ε, at a fraction of an SVD's cost.
"""

import numpy as np
import torch
from torch import Tensor, nn

EPSILON = 1e-4
FLOOR = EPSILON**0.5


class Omega(nn.Module):
    """Ω⁻¹ = diag(d) + N, starting at L·I. If L > 2F, N = −B Bᵀ + diag(B Bᵀ) is kept as its factor B."""

    d: Tensor
    matrix: Tensor
    coupling: Tensor  # N W, for the W last followed
    followed: Tensor

    def __init__(self, labels: int, hidden: int) -> None:
        super().__init__()
        self.factored = labels > 2 * hidden
        self.register_buffer("d", torch.full((labels, 1), float(labels)))
        self.register_buffer("matrix", torch.zeros(labels, hidden if self.factored else labels))
        for name in ("coupling", "followed"):
            self.register_buffer(name, torch.zeros(labels, hidden), persistent=False)

    def update(self, W: Tensor) -> None:
        """Ω ← the minimiser of tr(Ω⁻¹(W Wᵀ + εI)) among positive definite matrices of trace 1."""
        labels, hidden = W.shape
        a, vectors, tau = _spectrum(W)
        # Ω⁻¹ = shift·I + sign·B Bᵀ
        if labels <= hidden:
            B, shift, sign = vectors * (tau / a).sqrt(), 0.0, 1
        else:
            # With U = W V / s, this is U √(τ (1/√ε − 1/a)) without the division by s, which may be 0.
            scales = (tau / (FLOOR * a * (a + FLOOR))).sqrt()
            B, shift, sign = W.double() @ (vectors * scales), tau / FLOOR, -1
        B = B.to(self.matrix.dtype)
        self.d.copy_(shift + sign * B.square().sum(dim=1, keepdim=True))
        self.matrix.copy_(B if self.factored else (B @ B.T).mul_(sign).fill_diagonal_(0))

    def solve(self, W: Tensor) -> Tensor:
        """Ω⁻¹W."""
        return self.d * W + self._off_diagonal_times(W)

    def follow(self, W: Tensor, restart: bool) -> None:
        """Bring `coupling` up to date.

        W lies where Ω⁻¹ is smallest, so d W and N W nearly cancel, and bfloat16 would leave only noise.
        It is fine for W's small moves after a restart.
        """
        if restart:
            with torch.autocast(W.device.type, enabled=False):
                self.coupling.copy_(self._off_diagonal_times(W))
        else:
            self.coupling += self._off_diagonal_times(W - self.followed)
        self.followed.copy_(W)

    def trace_term(self, W: Tensor) -> float:
        """tr(Ω⁻¹(W Wᵀ + εI))."""
        return float((self.solve(W) * W).sum() + EPSILON * self.d.sum())

    def _off_diagonal_times(self, M: Tensor) -> Tensor:
        if not self.factored:
            return self.matrix @ M
        return self.matrix.square().sum(dim=1, keepdim=True) * M - self.matrix @ (self.matrix.T @ M)


def omega_among(W: Tensor, labels: np.ndarray) -> np.ndarray:
    """The rows and columns of Ω for some labels."""
    a, vectors, tau = _spectrum(W)
    if len(W) <= W.shape[1]:
        return (vectors[labels] * a @ vectors[labels].T / tau).numpy()
    # U diag(a − √ε) Uᵀ + √ε I, where (a − √ε) / s² = 1 / (a + √ε).
    US = W[labels].double() @ vectors
    return ((US / (a + FLOOR) @ US.T + FLOOR * torch.eye(len(labels))) / tau).numpy()


def _spectrum(W: Tensor) -> tuple[Tensor, Tensor, float]:
    """a; the singular vectors U if L ≤ F, otherwise V; and τ."""
    labels, hidden = W.shape
    wide = W.double() if labels <= hidden else W.double().T
    squares, vectors = torch.linalg.eigh(wide @ wide.T)
    a = (squares.clamp(min=0) + EPSILON).sqrt()
    return a, vectors, float(a.sum()) + (labels - len(a)) * FLOOR
