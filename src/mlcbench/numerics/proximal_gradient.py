"""The accelerated proximal gradient solver that the linear methods share.

Each one's smooth part is a quadratic f(W) = ½⟨W, hessian(W)⟩ − ⟨W, B⟩ + ½‖Y‖² with gradient
hessian(W) − B. The Hessian is linear, so one product a step gives both the gradient and the value.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import isfinite, sqrt
from typing import NamedTuple, TypeAlias

import numpy as np

from mlcbench.numerics.algebra import inner

Hessian: TypeAlias = Callable[[np.ndarray], np.ndarray]
# (V, hessian(V), the current W) -> the next W, where V is the point extrapolated from the last two.
Step: TypeAlias = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


class Iterate(NamedTuple):
    """The solver's state after a step."""

    W: np.ndarray
    hessian_W: np.ndarray
    V: np.ndarray  # the point from which the step was taken


@dataclass(frozen=True)
class Solution:
    """The weights W, and how the solver came to stop."""

    W: np.ndarray
    iterations: int
    stop: str  # "settled", "cap", or "negative" for a monitor that fell to zero or below
    lipschitz: float


def soft_threshold(Z: np.ndarray, threshold: float) -> np.ndarray:
    """sign(Z)·max(|Z| − threshold, 0), in place."""
    Z -= Z.clip(-threshold, threshold)
    return Z


def proximal_step(V: np.ndarray, gradient: np.ndarray, L: float, beta: float) -> np.ndarray:
    """soft_threshold(V − gradient/L, β/L), written over the gradient. L is 0 only if the gradient is."""
    L = L or 1.0
    gradient *= -1 / L
    gradient += V
    return soft_threshold(gradient, beta / L)


def accelerate(W: np.ndarray, hessian: Hessian, step: Step, restart: bool = False) -> Iterator[Iterate]:
    """Vₖ = Wₖ + (tₖ₋₁ − 1)/tₖ·(Wₖ − Wₖ₋₁), Wₖ₊₁ = step(Vₖ), tₖ₊₁ = (1 + √(1 + 4tₖ²))/2, without end.

    With `restart`, the momentum is dropped whenever it points uphill.
    """
    now = before = Iterate(W, hessian(W), W)
    t = t_before = 1.0
    while True:
        momentum = (t_before - 1) / t
        V = now.W + (now.W - before.W) * momentum
        W = step(V, now.hessian_W + (now.hessian_W - before.hessian_W) * momentum, now.W)
        before, now = now, Iterate(W, hessian(W), V)
        t_before, t = t, (1 + sqrt(1 + 4 * t * t)) / 2
        if restart and inner(V - W, W - before.W) > 0:
            t = t_before = 1.0
        yield now


def until_settled(
    iterates: Iterator[Iterate],
    monitor: Callable[[Iterate], float],
    max_iter: int,
    tol: float,
    relative: bool = False,
) -> tuple[np.ndarray, int, str]:
    """The authors' stop: the monitor changes by at most `tol` or falls to zero, or the cap is reached."""
    before = 0.0
    with np.errstate(over="ignore", invalid="ignore"):
        for count in range(1, max_iter + 1):
            iterate = next(iterates)
            if not isfinite(value := monitor(iterate)):
                raise FloatingPointError(f"the weights overflowed at step {count}")
            if abs(value - before) <= tol * (abs(before) if relative else 1):
                return iterate.W, count, "settled"
            if value <= 0:
                return iterate.W, count, "negative"
            before = value
    return iterate.W, max_iter, "cap"


def twice_smooth(iterate: Iterate, B: np.ndarray, positives: float) -> float:
    """2f(W), given ‖Y‖²."""
    return inner(iterate.W, iterate.hessian_W) - 2 * inner(iterate.W, B) + positives


def nonzeros(W: np.ndarray) -> int:
    """nnz(W). Counting the floats themselves takes six times as long, at every step."""
    return int(np.count_nonzero(W != 0))


def solve_l1(
    start: np.ndarray,
    hessian: Hessian,
    B: np.ndarray,
    positives: float,
    L: float,
    beta: float,
    max_iter: int,
    tol: float,
    relative: bool = False,
) -> Solution:
    """Descend f(W) + β‖W‖₁. The authors' monitor, 2f(W) + β·nnz(W), is not that objective."""

    def step(V: np.ndarray, hessian_V: np.ndarray, _: np.ndarray) -> np.ndarray:
        return proximal_step(V, hessian_V - B, L, beta)

    def monitor(iterate: Iterate) -> float:
        return twice_smooth(iterate, B, positives) + beta * nonzeros(iterate.W)

    return Solution(*until_settled(accelerate(start, hessian, step), monitor, max_iter, tol, relative), L)
