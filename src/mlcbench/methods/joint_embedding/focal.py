"""The binary focal loss, ℓ(z, s) = −w (1 − p)^α log p, with p = σ(sz) and w = β if s = +1, else 1 − β."""

import numpy as np

from mlcbench.numerics.blocks import row_blocks

TEMPORARIES = 4  # arrays of a block's size that are in use at once
FLAT = 25.0  # beyond this margin, p is 0 or 1 to within float32's precision


class FocalLoss:
    """FL(Z) = (1/N) Σₙₗ ℓ(Zₙₗ, Sₙₗ) for signs S = ±1, computed in the precision of S."""

    def __init__(self, signs: np.ndarray, alpha: float, beta: float) -> None:
        self.alpha, self.rows = alpha, len(signs)
        self.flips = -signs.ravel()
        self.weights = np.where(self.flips < 0, beta, 1 - beta).astype(signs.dtype)
        self.signed_weights = self.weights * self.flips

    def __call__(self, Z: np.ndarray) -> tuple[float, np.ndarray]:
        """FL(Z), and the matrix G of ∂ℓ/∂z = s w (1 − p)^α [α p log p − (1 − p)]."""
        logits, G, total = Z.ravel(), np.empty(Z.size, Z.dtype), 0.0
        for part in row_blocks(Z.size, TEMPORARIES):
            margin = logits[part] * self.flips[part]
            odds = np.exp(margin.clip(-FLAT, FLAT))  # (1 − p) / p
            inverse_p = 1 + odds
            miss = odds / inverse_p  # 1 − p
            log_loss = np.maximum(np.log(inverse_p), margin)  # −log p, exact beyond the clip too
            modulation = miss**self.alpha
            total += float((modulation * log_loss) @ self.weights[part])
            slope = self.alpha * log_loss / inverse_p + miss
            np.multiply(slope * modulation, self.signed_weights[part], out=G[part])
        return total / self.rows, G.reshape(Z.shape)


def greatest_curvature(alpha: float) -> float:
    """max ∂²ℓ/∂z² for w = 1, found on a grid: 0.25 for α = 0 and 0.497 for α = 2."""
    z = np.linspace(-FLAT, FLAT, 5001)[None]
    slopes = FocalLoss(np.ones_like(z), alpha, 1.0)(z)[1]
    return float((np.diff(slopes) / np.diff(z)).max())
