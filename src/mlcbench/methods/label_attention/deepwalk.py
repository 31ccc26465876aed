"""DeepWalk vectors for the graph that joins labels which occur together."""

import numpy as np
import torch
from scipy import sparse

from mlcbench.errors import Declined

WALKS, LENGTH, WINDOW, NEGATIVES = 10, 40, 5, 5
STEPS, RATE = 60, 0.03
MAX_LABELS = 15_000


def deepwalk(Y: np.ndarray, width: int, seed: int, device: torch.device) -> np.ndarray:
    """min_V,U Σ_ij n_ij softplus(−V_i·U_j) + 5 n_i q_j softplus(V_i·U_j)

    n_ij counts how often label j is within five steps of i on the walks, and q_j ∝ n_j^¾. This is
    skip-gram's loss with its five negative draws replaced by their expectation, so it needs only matrix
    products. A label that occurs with no other walks on the spot.

    Gives V's rows, centred and normalised: uncentred, they share a direction that blurs the targets.
    """
    if (labels := Y.shape[1]) > MAX_LABELS:
        raise Declined(f"its label graph needs dense {labels:,} x {labels:,} matrices")
    rng = np.random.default_rng(seed)
    near = torch.tensor(count_neighbours(random_walks(Y, rng), labels), dtype=torch.float32, device=device)
    totals = near.sum(1)
    both = near + NEGATIVES * torch.outer(totals, totals**0.75 / (totals**0.75).sum())
    V, U = torch.tensor(rng.normal(0, width**-0.5, (2, labels, width)), dtype=torch.float32, device=device)
    optimiser = torch.optim.Adam([V, U], RATE, fused=True)
    for _ in range(STEPS):
        slope = (V @ U.T).sigmoid_().mul_(both).sub_(near)
        V.grad, U.grad = slope @ U, slope.T @ V
        optimiser.step()
    return torch.nn.functional.normalize(V - V.mean(0)).cpu().numpy()


def random_walks(Y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Steps x walks. Every neighbour is as likely as any other."""
    present = sparse.csr_matrix(Y, dtype=np.float32)
    together = sparse.triu(present.T @ present, 1)
    graph = (together + together.T).tocsr()
    graph = (graph + sparse.diags((graph.getnnz(axis=1) == 0).astype(np.float32))).tocsr()
    walks = [np.tile(np.arange(Y.shape[1]), WALKS)]
    for _ in range(LENGTH - 1):
        walks.append(graph.indices[rng.integers(graph.indptr[walks[-1]], graph.indptr[walks[-1] + 1])])
    return np.stack(walks).astype(np.int64)


def count_neighbours(walks: np.ndarray, labels: int) -> np.ndarray:
    """n_ij."""
    pairs = [(walks[:-gap] * labels + walks[gap:]).ravel() for gap in range(1, WINDOW + 1)]
    ahead = np.bincount(np.concatenate(pairs), minlength=labels**2).astype(np.float32).reshape(labels, labels)
    return ahead + ahead.T
