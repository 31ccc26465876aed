"""The paper's solver: gradient steps on the image weights, then on the text weights, ever shorter."""

import numpy as np

from mlcbench.methods.bimodal.risk import Risk, Solved
from mlcbench.numerics.algebra import spectral_norm

TEXT, IMAGE = 0, 1
HALF_LIFE = 100  # iterations until the step has halved
ROUNDING = 1e-14


def alternating_descent(risk: Risk, iterations: int, tolerance: float) -> Solved:
    """The weights, and after each iteration the risk and the larger of the two gradient norms."""
    weights = risk.zeros()
    margins = risk.margins(weights)
    value = risk.value(weights, margins)
    # α0 is the reciprocal of a block's curvature bound: 1/(0.25 + μ + λ) for features from PCA.
    first_steps = [
        1 / ((risk.loss.bound + risk.mu) * spectral_norm(X) ** 2 / risk.rows + lam)
        for X, lam in zip(risk.features, risk.lam, strict=True)
    ]
    history = []
    for j in range(iterations):
        norms = []
        for view in (IMAGE, TEXT):
            gradient = risk.gradient(view, weights, margins)
            norms.append(float(np.linalg.norm(gradient)))
            start, step, before = weights[view], first_steps[view] / (1 + j / HALF_LIFE), value
            while True:
                weights[view] = start - step * gradient
                margins[view] = risk.features[view] @ weights[view]
                value = risk.value(weights, margins)
                if not value > before * (1 + ROUNDING):
                    break
                step /= 2  # the sign loss has no curvature bound
        history.append((value, max(norms)))
        if not max(norms) >= tolerance:
            break
    return weights, history
