"""Linear SVMs on sparse features, weighted for each label as in NBSVM (Wang and Manning, 2012)."""

import numpy as np
from numba import njit
from scipy import sparse

from mlcbench.evaluate.ranking import ranking_metrics
from mlcbench.methods.auto.task import Task, unsigned
from mlcbench.numerics.matrices import Matrix

COSTS = (0.1, 0.3, 1.0)
EPOCHS = 5
LANES = 32  # labels solved side by side, in vector instructions
MAX_WEIGHTS = 50_000_000
SLACK = 0.01


class WeightedSVM:
    """minimise  Σⱼ wⱼ² / 2(rⱼ² + 0.2) + C Σᵢ max(0, 1 − sᵢ w·xᵢ)²  for each label,

    where rⱼ is the log of how much having feature j multiplies the label's odds. C is chosen on the first
    held fold. New rows get the mean of the folds' models, or a fit on all rows if only some folds are held.
    """

    forms: tuple[str, ...] = ("margin",)

    def fit(self, X: Matrix, task: Task) -> list[np.ndarray]:
        filled, held = X.getnnz(axis=0), task.blank()
        most = min(np.count_nonzero(filled), MAX_WEIGHTS // held.shape[1])
        self.columns = np.argsort(-filled, kind="stable")[:most]
        X = self._with_bias(X)
        costs: tuple[float, ...] = COSTS
        self.weights = np.zeros((X.shape[1], held.shape[1]), np.float32)
        for fitted, scored in task.splits():
            rows = task.held[scored]
            models = _solve(X[fitted], task.labels[fitted], costs, task)
            margins = [X[rows] @ weights for weights in models]
            quality = [
                ranking_metrics(task.labels[rows], part).get("average_precision", 0) for part in margins
            ]
            best = int(np.argmax(quality))
            costs, held[scored] = (costs[best],), margins[best]
            self.weights += models[best] / task.folds
        if task.fold.max() >= task.folds:
            self.weights = _solve(X, task.labels, costs, task)[0]
        return [held]

    def scores(self, X: Matrix) -> list[np.ndarray]:
        return [self._with_bias(X) @ self.weights]

    def _with_bias(self, X: Matrix) -> Matrix:
        ones = sparse.csr_matrix(np.ones((X.shape[0], 1), np.float32))
        return sparse.hstack([X[:, self.columns], ones], format="csr", dtype=np.float32)


def _solve(X: Matrix, labels: np.ndarray, costs: tuple[float, ...], task: Task) -> np.ndarray:
    """Weights as costs x features x labels."""
    weights = np.empty((len(costs), X.shape[1], labels.shape[1]), np.float32)
    order = np.concatenate([task.rng.permutation(len(labels)) for _ in range(EPOCHS)])
    starts, columns = unsigned(X)
    for first in range(0, labels.shape[1], LANES):
        block = labels[:, first : first + LANES]
        signs = np.zeros((len(labels), -(-block.shape[1] // 8) * 8), np.float32)
        signs[:, : block.shape[1]] = np.where(block < 0, 0, 2 * block - 1)
        freedom = _freedom(starts, columns, signs, X.shape[1])
        for place, cost in enumerate(costs):
            task.check_time()
            solved = _descend(starts, columns, X.data, signs, freedom, order, cost)
            weights[place, :, first : first + LANES] = solved[:, : block.shape[1]]
    return weights


def _freedom(starts: np.ndarray, columns: np.ndarray, signs: np.ndarray, features: int) -> np.ndarray:
    """rⱼ² + 0.2, with counts smoothed towards the label's own odds; 1 for the bias."""
    present = sparse.csr_matrix((np.ones(len(columns), np.float32), columns, starts), (len(signs), features))
    positives, negatives = (present.T @ (side * signs > 0).astype(np.float32) for side in (1, -1))
    odds = (positives[-1] + 0.5) / (negatives[-1] + 0.5)
    freedom = np.log((positives + 0.5) / (negatives * odds + 0.5)) ** 2 + 0.2
    freedom[-1] = 1
    return freedom


@njit(cache=True, error_model="numpy")
def _descend(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    signs: np.ndarray,
    freedom: np.ndarray,
    order: np.ndarray,
    cost: float,
) -> np.ndarray:
    """Dual coordinate descent (Hsieh et al., 2008). A sign of 0 leaves that row out of that label."""
    weights, duals = np.zeros_like(freedom), np.zeros_like(signs)
    ridge, lanes = np.float32(0.5 / cost), signs.shape[1]
    curvatures = np.full(signs.shape, ridge, np.float32)
    for row in range(len(signs)):
        for cell in range(starts[row], starts[row + 1]):
            square, column = values[cell] * values[cell], columns[cell]
            for lane in range(lanes):
                curvatures[row, lane] += square * freedom[column, lane]
    margins, steps = np.empty(lanes, np.float32), np.empty(lanes, np.float32)
    for row in order:
        margins[:] = 0
        for cell in range(starts[row], starts[row + 1]):
            value, column = values[cell], columns[cell]
            for lane in range(lanes):
                margins[lane] += value * weights[column, lane]
        moving = False
        for lane in range(lanes):
            sign, dual = signs[row, lane], duals[row, lane]
            pull = np.float32(1) - sign * margins[lane] - ridge * dual
            step = max(pull / curvatures[row, lane], -dual) * np.float32(sign != 0 and abs(pull) > SLACK)
            duals[row, lane], steps[lane] = dual + step, step * sign
            moving |= step != 0
        if moving:
            for cell in range(starts[row], starts[row + 1]):
                value, column = values[cell], columns[cell]
                for lane in range(lanes):
                    weights[column, lane] += value * steps[lane] * freedom[column, lane]
    return weights
