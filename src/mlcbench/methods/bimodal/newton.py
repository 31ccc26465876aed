"""A second-order solver: Newton steps on both views at once, each found by conjugate gradients.

The Hessian is never formed, so a step costs a few passes over the features whatever their number. Its
diagonal is the preconditioner, which is nearly exact within a view because PCA scores are uncorrelated.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from mlcbench.methods.bimodal.risk import Pair, Risk, Solved

VIEWS = (0, 1)
MAX_INNER_STEPS = 200
FORCING = 0.1  # the most of the gradient's norm that a direction's residual may keep
SUFFICIENT_DECREASE = 1e-4
SHORTEST_STEP = 1e-10


def newton(risk: Risk, iterations: int, tolerance: float) -> Solved:
    """The weights, and at the start of each iteration the risk and the larger of the two gradient norms."""
    squares = [X.power(2) if sparse.issparse(X) else X * X for X in risk.features]
    weights = risk.zeros()
    margins = risk.margins(weights)
    value, history = risk.value(weights, margins), []
    for _ in range(iterations):
        gradients = [risk.gradient(view, weights, margins) for view in VIEWS]
        norm = max(float(np.linalg.norm(gradient)) for gradient in gradients)
        history.append((value, norm))
        if not norm >= tolerance:
            break
        gradient = np.vstack(gradients)
        # Solve roughly while far from the optimum, and never more finely than the tolerance needs.
        enough = max(min(FORCING, np.sqrt(norm)) * norm, tolerance / 2)
        direction = _conjugate_gradients(*hessian(risk, margins, squares), -gradient, enough)
        moves = _by_view(risk, direction)
        shifts, step, slope = risk.margins(moves), 1.0, np.vdot(gradient, direction)
        while step >= SHORTEST_STEP:
            trial = _moved(weights, moves, step), _moved(margins, shifts, step)
            if (reached := risk.value(*trial)) <= value + SUFFICIENT_DECREASE * step * slope:
                break
            step /= 2
        else:
            break  # what is left to gain is lost in rounding
        (weights, margins), value = trial, reached
    return weights, history


def _moved(points: Pair, moves: Pair, step: float) -> list[np.ndarray]:
    return [point + step * move for point, move in zip(points, moves, strict=True)]


def _by_view(risk: Risk, stacked: np.ndarray) -> Pair:
    split = risk.features[0].shape[1]
    return stacked[:split], stacked[split:]


def hessian(
    risk: Risk, margins: Pair, squares: Pair
) -> tuple[Callable[[np.ndarray], np.ndarray], np.ndarray]:
    """Its product with stacked weights, and its diagonal."""
    loss = [risk.loss.curvature(own) for own in margins]
    coupling = [risk.coupling.curvature(margins[view], margins[1 - view]) for view in VIEWS]

    def times(stacked: np.ndarray) -> np.ndarray:
        moves = _by_view(risk, stacked)
        shifts, products = risk.margins(moves), []
        for view in VIEWS:
            own, cross = coupling[view]
            by_margins = loss[view][1](shifts[view]) + risk.mu * (
                own * shifts[view] + cross * shifts[1 - view]
            )
            products.append(risk.by_weights(view, by_margins, moves[view]))
        return np.concatenate(products)

    diagonals = [squares[view].T @ (loss[view][0] + risk.mu * coupling[view][0]) for view in VIEWS]
    return times, np.vstack([diagonals[view] / risk.rows + risk.lam[view] for view in VIEWS])


def _conjugate_gradients(
    times: Callable[[np.ndarray], np.ndarray], diagonal: np.ndarray, target: np.ndarray, enough: float
) -> np.ndarray:
    """Solve H x = target until the residual's norm is `enough`, or until H proves not to be convex."""
    solution, residual = np.zeros_like(target), target.copy()
    direction = residual / diagonal
    size = np.vdot(residual, direction)
    for step in range(MAX_INNER_STEPS):
        product = times(direction)
        curvature = np.vdot(direction, product)
        if not curvature > 0:
            return solution if step else direction
        solution += size / curvature * direction
        residual -= size / curvature * product
        if np.vdot(residual, residual) <= enough**2:
            break
        scaled = residual / diagonal
        previous, size = size, np.vdot(residual, scaled)
        direction = scaled + size / previous * direction
    return solution
