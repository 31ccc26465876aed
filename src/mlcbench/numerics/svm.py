"""A linear SVM for many rows and few dense features.

numerics.sparse_svm is for many sparse features, whose square matrix would not fit in memory here.
"""

import numpy as np

MAX_ITER = 60
TOLERANCE = 1e-3  # the duality gap, as a share of the objective
STEP_TO_BOUNDARY = 0.95


def linear_svm(F: np.ndarray, positive: np.ndarray, cost: float) -> tuple[np.ndarray, float]:
    """Minimise ½‖w‖² + cost·Σᵢmax(0, 1 − yᵢ(⟨w, fᵢ⟩ + b)), and give w and b.

    The fᵢ are the columns of F, and yᵢ is 1 where `positive` is true and −1 elsewhere.
    Mehrotra's interior-point method takes ten to twenty steps, however correlated the features are.
    Distances to centres are so correlated that coordinate methods crawl.
    """
    features, rows = F.shape
    y, mean = np.where(positive, 1.0, -1.0), F.mean(axis=1)
    Z = np.empty((features + 1, rows))
    np.multiply(F - mean[:, None], y, out=Z[:-1])
    Z[-1] = y
    penalised = np.append(np.ones(features), 0)
    # Two complementary pairs for each row: (a, margin's surplus) and (cost − a, hinge loss).
    class_sizes = np.where(positive, positive.sum(), rows - positive.sum())
    a = cost / 2 * class_sizes.min() / class_sizes
    v, dual, slack = np.zeros(features + 1), np.array([a, cost - a]), np.full((2, rows), 0.2)
    slack[1] *= np.minimum(1, a / dual[1])
    for _ in range(MAX_ITER):
        shortfall, pull = 1 - v @ Z, Z @ dual[0]
        objective = v[:-1] @ v[:-1] / 2 + cost * np.maximum(shortfall, 0).sum()
        if objective - (dual[0].sum() - pull[:-1] @ pull[:-1] / 2) <= TOLERANCE * objective:
            break
        ratio = slack / dual
        D = 1 / (ratio[0] + ratio[1])
        scaled = Z * np.sqrt(D)
        normal, residual = scaled @ scaled.T + np.diag(penalised), pull - penalised * v
        system = (Z, D, ratio, normal, residual, shortfall, slack)
        _, d_dual, d_slack = _newton_step(*system, np.zeros_like(dual))
        step, gap = _longest_step(dual, d_dual, slack, d_slack), np.vdot(dual, slack)
        centring = (np.vdot(dual + step * d_dual, slack + step * d_slack) / gap) ** 3
        dv, d_dual, d_slack = _newton_step(*system, (centring * gap / dual.size - d_dual * d_slack) / dual)
        step = STEP_TO_BOUNDARY * _longest_step(dual, d_dual, slack, d_slack)
        v, dual, slack = v + step * dv, dual + step * d_dual, slack + step * d_slack
    return v[:-1], float(v[-1] - v[:-1] @ mean)


def _newton_step(
    Z: np.ndarray,
    D: np.ndarray,
    ratio: np.ndarray,
    normal: np.ndarray,
    residual: np.ndarray,
    shortfall: np.ndarray,
    slack: np.ndarray,
    aim: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The changes in (w, b), the duals and the slacks that bring each pair's product to dual·aim."""
    wanted = shortfall + aim[0] - aim[1]
    dv = np.linalg.solve(normal, residual + Z @ (D * wanted))
    da = D * (wanted - dv @ Z)
    d_dual = np.array([da, -da])
    return dv, d_dual, aim - slack - ratio * d_dual


def _longest_step(dual: np.ndarray, d_dual: np.ndarray, slack: np.ndarray, d_slack: np.ndarray) -> float:
    return -1 / min(-1, (d_dual / dual).min(), (d_slack / slack).min())
