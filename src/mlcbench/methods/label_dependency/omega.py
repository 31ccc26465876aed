"""The label matrix Ω = A / τ,  A = (W Wᵀ + εI)^½,  τ = tr A, and products with its inverse.

W is L x F. Ω is never inverted numerically: everything comes from the eigenvalues s² of the smaller of
W Wᵀ and Wᵀ W, in float64, through a = √(s² + ε) ≥ √ε. That gives the singular values of W to far better
than √ε, at a fraction of an SVD's cost.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

EPSILON = 1e-4
FLOOR = EPSILON**0.5


class Omega(nn.Module):
    """Ω⁻¹ = shift·I + sign·B Bᵀ, starting at L·I. It is multiplied out unless L > 2F."""

    shift: Tensor
    matrix: Tensor

    def __init__(self, labels: int, hidden: int) -> None:
        super().__init__()
        self.factored = labels > 2 * hidden
        self.register_buffer("shift", torch.tensor(float(labels)))
        self.register_buffer("matrix", torch.zeros(labels, hidden if self.factored else labels))

    def update(self, W: Tensor) -> None:
        """Ω ← the minimiser of tr(Ω⁻¹(W Wᵀ + εI)) among positive definite matrices of trace 1."""
        labels, hidden = W.shape
        a, vectors, tau = _spectrum(W)
        if labels <= hidden:
            B, shift, sign = vectors * (tau / a).sqrt(), 0.0, 1
        else:
            # With U = W V / s, this is U √(τ (1/√ε − 1/a)) without the division by s, which may be 0.
            B, shift, sign = (
                W.double() @ (vectors * (tau / (FLOOR * a * (a + FLOOR))).sqrt()),
                tau / FLOOR,
                -1,
            )
        B = B.to(self.matrix.dtype)
        self.shift.fill_(shift)
        self.matrix.copy_(B if self.factored else sign * _gram(B))

    def solve(self, W: Tensor) -> Tensor:
        """Ω⁻¹W. W lies where Ω⁻¹ is smallest, so terms cancel, and bfloat16 would leave only noise."""
        with torch.autocast(W.device.type, enabled=False):
            product = -(self.matrix @ (self.matrix.T @ W)) if self.factored else self.matrix @ W
            return product.addcmul_(W, self.shift)

    def trace_term(self, W: Tensor) -> float:
        """tr(Ω⁻¹(W Wᵀ + εI))."""
        trace = -self.matrix.square().sum() if self.factored else self.matrix.trace()
        return float((self.solve(W) * W).sum() + EPSILON * (trace + self.shift * len(W)))


def omega_among(W: Tensor, labels: np.ndarray) -> np.ndarray:
    """The rows and columns of Ω for some labels."""
    a, vectors, tau = _spectrum(W)
    if len(W) <= W.shape[1]:
        return (_gram(vectors[labels] * a.sqrt()) / tau).numpy()
    # U diag(a − √ε) Uᵀ + √ε I, where (a − √ε) / s² = 1 / (a + √ε).
    A = _gram(W[labels].double() @ (vectors * (a + FLOOR).rsqrt())) + FLOOR * torch.eye(len(labels))
    return (A / tau).numpy()


def _spectrum(W: Tensor) -> tuple[Tensor, Tensor, float]:
    """a; the singular vectors U if L ≤ F, otherwise V; and τ."""
    labels, hidden = W.shape
    gram = _gram(W.double() if labels <= hidden else W.double().T)
    found: Any = torch.linalg.eigh(gram) if W.is_cuda else np.linalg.eigh(gram.numpy())
    squares, vectors = map(torch.as_tensor, found)
    a = (squares.clamp(min=0) + EPSILON).sqrt()
    return a, vectors, float(a.sum()) + (labels - len(a)) * FLOOR


def _gram(M: Tensor) -> Tensor:
    """M Mᵀ. NumPy sees the symmetry and does half the work."""
    if M.is_cuda:
        return M @ M.T
    values = M.detach().numpy()
    return torch.from_numpy(values @ values.T)
