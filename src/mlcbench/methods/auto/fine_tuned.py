"""The member that is a fine-tuned transformer. It is too costly to fit once for each fold."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit, logit

from mlcbench.methods.auto.task import Task
from mlcbench.methods.base import Method
from mlcbench.methods.training import Training
from mlcbench.numerics.logistic import fit_single_logistic
from mlcbench.numerics.thresholds import best_threshold

if TYPE_CHECKING:
    from mlcbench.methods.transformer.transformer import Transformer

HELD_SHARE, HELD_ROWS = 0.15, 4000  # the smaller of the two is held out
RIDGES = np.array([0.1, 10, 0.01])  # on the two logits' sum, on their difference, and on the intercept
TOLERANCE = 0.01  # of the summed log loss
LEAST_PROBABILITY = 1e-7


class FineTuned:
    """P(label | x) = σ(a z + b z′ + c), for the logits z of the other members' stack and z′ of a transformer.

    The transformer first does without some rows. Their scores, from it and from the stack's folds, set a, b
    and c. Only then does it learn from those rows too.
    """

    def __init__(self, transformer: "Transformer") -> None:
        self.transformer = transformer

    def fit(
        self, texts: list[str], task: Task, stacked: np.ndarray, checkpoints: Path | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Give the held-out rows' labels and probabilities. `stacked` has the stack's, for `task.held`."""
        is_held = _held_part(task, self.transformer.random_state)
        rows, data = task.held[is_held], Training(texts, task.labels, checkpoints=checkpoints)
        is_new = np.isin(task.units, task.units[rows])
        old, new = (data.subset(np.flatnonzero(part)) for part in (~is_new, is_new))
        self.transformer.learn(old if len(old.X) else new)  # a single row cannot be left out
        features, labels = self._features([texts[row] for row in rows], stacked[is_held]), task.labels[rows]
        known = labels[labels >= 0].astype(float)
        self.weights = fit_single_logistic(
            features[:, labels >= 0], known, np.ones_like(known), RIDGES, TOLERANCE
        )
        if len(old.X):
            self.transformer.learn_further(new, old)
        return labels, self._blended(features)

    def probabilities(self, texts: list[str], stacked: np.ndarray) -> np.ndarray:
        """Rows x labels, for new rows and the stack's probabilities for them."""
        return self._blended(self._features(texts, stacked))

    def _features(self, texts: list[str], stacked: np.ndarray) -> np.ndarray:
        both = np.array([stacked, self.transformer.scores(texts)])
        theirs, own = logit(both.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))
        return np.array([own + theirs, own - theirs])

    def _blended(self, features: np.ndarray) -> np.ndarray:
        return expit(np.tensordot(self.weights[:-1], features, 1) + self.weights[-1])


def steady_threshold(labels: np.ndarray, probabilities: np.ndarray, metric: str) -> float | np.ndarray:
    """The threshold for a metric, from few rows; for `macro_f1`, one for each label.

    For calibrated probabilities, the best threshold for F1 is half the best F1 (Lipton et al., 2014). That
    varies far less between samples than the place of the maximum does.
    """
    best = best_threshold(labels, probabilities, "micro_f1" if metric == "macro_f1" else metric)
    if metric not in ("micro_f1", "macro_f1"):
        return best
    true, chosen = labels > 0, (probabilities >= best) & (labels >= 0)
    overall = float((true & chosen).sum() / max(true.sum() + chosen.sum(), 1)) or Method.cut
    if metric == "micro_f1":
        return overall
    # One label may have very few positives, so its F1 is the one that its probabilities expect.
    falling = -np.sort(-probabilities, axis=0)
    halves = falling.cumsum(axis=0) / (np.arange(1, len(falling) + 1)[:, None] + falling.sum(axis=0))
    return np.where(true.any(axis=0), halves.max(axis=0), overall)


def _held_part(task: Task, seed: int) -> np.ndarray:
    """Which of `task.held` the transformer at first does without. Their units are left out whole."""
    units = task.units[task.held]
    distinct = np.random.default_rng(seed).permutation(np.unique(units))
    wanted = min(HELD_SHARE * len(task.Y), HELD_ROWS)
    return np.isin(units, distinct[: max(1, round(len(distinct) * wanted / len(units)))])
