"""The member that boosts trees for each label."""

import numpy as np

from mlcbench.data.labels import UNKNOWN
from mlcbench.methods.auto.task import ScoreKind, Task
from mlcbench.numerics.compiled import check_indices
from mlcbench.numerics.trees import boosted
from mlcbench.numerics.trees.bins import Binned

FEWEST_EXAMPLES = 3  # of a label's rarer value; with fewer, it gets no trees
# Trees grow with the square root of the examples beyond the first number, up to the second as a factor.
EXAMPLES_AT_SIZE_ONE, MAX_SIZE = 600, 4
ROUNDS_EXPONENT = 0.7  # the rounds grow with this power of the size


class Boosting:
    """At least `rounds` trees for each label. Each held fold has a model, and new rows get their mean."""

    forms: tuple[ScoreKind, ...] = ("logit",)

    def __init__(self, rounds: int) -> None:
        self.rounds = rounds

    def fit(self, X: Binned, task: Task) -> list[np.ndarray]:
        """See Member."""
        data, held = boosted.boosting_data(X, task.rng), task.blank()
        self.models: list[tuple[np.ndarray, ...]] = []
        for fitted, scored in task.splits():
            baselines, splits, values = zip(
                *(self._fit_label(data, truth, fitted, task) for truth in task.labels.T), strict=True
            )
            ends = np.cumsum([len(part) for part in values])
            self.models.append((np.array(baselines), ends, np.concatenate(splits), np.concatenate(values)))
            held[scored] = boosted.logits(X.codes.take(task.held[scored], axis=1), *self.models[-1]).T
        return [held]

    def scores(self, X: Binned) -> list[np.ndarray]:
        """See Member."""
        return [np.mean([boosted.logits(X.codes, *model) for model in self.models], axis=0).T]

    def check_loaded(self) -> None:
        """Raise ValueError if the trees are damaged."""
        for _, ends, splits, values in self.models:
            check_indices(ends, 0, min(len(splits), len(values)) + 1)
            check_indices(splits, boosted.ROOT, np.iinfo(np.int16).max)

    def _fit_label(
        self, data: boosted.BoostingData, truth: np.ndarray, fitted: np.ndarray, task: Task
    ) -> tuple[float, np.ndarray, np.ndarray]:
        task.check_time()
        used, y = (fitted & (truth != UNKNOWN)).astype(np.float32), (truth > 0).astype(np.float32)
        positives, negatives = float(used @ y), float(used @ (1 - y))
        baseline, examples = np.log((positives + 0.5) / (negatives + 0.5)), min(positives, negatives)
        size = float(np.clip(np.sqrt(examples / EXAMPLES_AT_SIZE_ONE), 1, MAX_SIZE))
        rounds = round(self.rounds * size**ROUNDS_EXPONENT) if examples >= FEWEST_EXAMPLES else 0
        return baseline, *boosted.boost(data, y, used, baseline, rounds, size, task.rng)
