"""L-BFGS on many independent convex problems at once, one problem to a row."""

import warnings
from typing import Protocol

import numpy as np

MEMORY = 8
MAX_STEPS = 2000
SUFFICIENT_DECREASE, CURVATURE = 1e-4, 0.9  # Wolfe's conditions
SHORTEST_STEP = 1e-9
COMPACT_BELOW = 0.75  # the share of problems still running at which the finished ones are dropped


class Problems(Protocol):
    """Objectives that are evaluated together."""

    noise: float  # the absolute rounding error of a value

    def evaluate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each problem's positive value, its gradient, and an estimate of its inverse Hessian's diagonal."""

    def keep(self, rows: np.ndarray) -> None:
        """Forget all problems but these."""


class _History:
    """The latest steps s and gradient changes y, with the two-loop recursion as matrix products.

    R is the triangle of products sᵢ·yⱼ with i no later than j (Byrd, Nocedal and Schnabel, 1994).
    Its inverse loses the oldest pair by losing a row and a column, so slots are reused in a ring.
    """

    def __init__(self, problems: int, size: int) -> None:
        # Slots lie apart in memory, so that those which an easy fit never reaches are never paged in.
        self.steps, self.changes = np.empty((2, MEMORY, problems, size), np.float32).swapaxes(1, 2)
        self.inverse_r = np.zeros((problems, MEMORY, MEMORY), np.float32)
        self.curvatures = np.zeros((problems, MEMORY, 1), np.float32)
        self.scale = np.ones((problems, 1), np.float32)
        self.count = 0

    def add(self, step: np.ndarray, change: np.ndarray, diagonal: np.ndarray) -> None:
        slot = self.count % MEMORY
        self.count += 1
        used = min(self.count, MEMORY)
        self.steps[:, slot], self.changes[:, slot] = step, change
        products = self.steps[:, :used] @ change[:, :, None]
        curvature, length = products[:, slot, 0], np.vecdot(change, diagonal * change)
        sound = (curvature > 1e-30) & (length > 1e-30)  # else rounding has swamped the pair
        reciprocal = sound / np.where(sound, curvature, 1)
        inverse = self.inverse_r[:, :used, :used]
        inverse[:, slot] = inverse[:, :, slot] = 0
        inverse[:, :, slot] = (inverse @ products)[:, :, 0] * -reciprocal[:, None]
        inverse[:, slot, slot] = reciprocal
        self.curvatures[:, slot, 0] = curvature
        np.divide(curvature, length, out=self.scale[:, 0], where=sound)

    def newton_step(self, gradient: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
        used = min(self.count, MEMORY)
        if not used:
            return diagonal * gradient
        S, Y, inverse = self.steps[:, :used], self.changes[:, :used], self.inverse_r[:, :used, :used]
        first = inverse @ (S @ gradient[:, :, None])
        step = gradient - (first.mT @ Y)[:, 0]
        step *= diagonal
        step *= self.scale
        second = (self.curvatures[:, :used] * first - Y @ step[:, :, None]).mT @ inverse
        step += (second @ S)[:, 0]
        return step

    def keep(self, rows: np.ndarray) -> None:
        for place in np.flatnonzero(rows != np.arange(len(rows))):
            for pairs in (self.steps, self.changes):
                pairs[place, : self.count] = pairs[rows[place], : self.count]
        self.steps, self.changes = self.steps[: len(rows)], self.changes[: len(rows)]
        self.scale = self.scale[rows]
        self.inverse_r, self.curvatures = self.inverse_r[rows], self.curvatures[rows]


def minimise(problems: Problems, start: np.ndarray, tolerance: float) -> np.ndarray:
    """The minima, from `start`. Each is reached once a Newton step would gain under the share `tolerance`.

    There is no line search for the others to wait on: a problem whose step fails stays where it was,
    learns the curvature along that step, and tries a shorter one in the next round.
    """
    point, solution = start, start.copy()
    value, gradient, diagonal = problems.evaluate(point)
    history = _History(*start.shape)
    places: np.ndarray = np.arange(len(start))
    running: np.ndarray = np.ones(len(start), bool)
    length: np.ndarray = np.ones(len(start), np.float32)
    for _ in range(MAX_STEPS):
        step = history.newton_step(gradient, diagonal)
        decrease = np.vecdot(step, gradient)
        # The diagonal's own estimate guards against a history that has made the step too short.
        remaining = np.maximum(decrease, 0.1 * np.vecdot(gradient, diagonal * gradient))
        finished = running & ((remaining <= 2 * tolerance * value) | (length < SHORTEST_STEP))
        solution[places[finished]] = point[finished]
        running &= ~finished
        if not running.any():
            return solution
        if running.mean() <= COMPACT_BELOW:
            # The last running problems fill the gaps, so that few histories are copied.
            rows = np.arange(running.sum())
            rows[~running[rows]] = len(rows) + np.flatnonzero(running[len(rows) :])
            problems.keep(rows)
            history.keep(rows)
            point, value, gradient, diagonal, step, decrease, length, places, running = (
                part[rows]
                for part in (point, value, gradient, diagonal, step, decrease, length, places, running)
            )
        step *= -(length * running)[:, None]
        trial = point + step
        new_value, new_gradient, new_diagonal = problems.evaluate(trial)
        history.add(step, new_gradient - gradient, new_diagonal)
        fell = new_value <= value - SUFFICIENT_DECREASE * length * decrease
        # Where the values differ by rounding alone, the slope tells whether the step overshot.
        level = new_value <= value * (1 + 1e-5) + problems.noise
        failed = ~(fell | (level & (np.vecdot(new_gradient, step) <= CURVATURE * length * decrease)))
        trial[failed], new_value[failed] = point[failed], value[failed]
        new_gradient[failed], new_diagonal[failed] = gradient[failed], diagonal[failed]
        point, value, gradient, diagonal = trial, new_value, new_gradient, new_diagonal
        length = np.where(failed, length / 2, np.float32(1))
    warnings.warn(f"logistic regression stopped after {MAX_STEPS} steps; lower C", stacklevel=2)
    solution[places[running]] = point[running]
    return solution
