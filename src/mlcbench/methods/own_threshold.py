"""A method's own threshold, learned from its training rows."""

import copy
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcbench.data.features import F, count_columns, take_rows
from mlcbench.methods.presets import PresetMethod
from mlcbench.methods.training import Training

THRESHOLD_ROWS = 2000  # enough to place one threshold
HELD_OUT = 0.2


@dataclass(kw_only=True, eq=False)
class ThresholdMethod(PresetMethod[F]):
    """A method whose scores may never reach ½ if labels are rare. Its `learn` calls `learn_threshold`."""

    threshold: float | None = None  # by default, where training rows get as many labels as they have

    authors: ClassVar[dict[str, object]] = {"threshold": 0.5}
    # With more features than rows, its own rows' scores then suggest a threshold that no new row reaches.
    learns_by_heart: ClassVar[bool] = False

    def learn_threshold(self, data: Training[F]) -> None:
        """Set `threshold_` from the scores of some original rows of `data`, unless `threshold` is given."""
        if self.threshold is not None:
            return
        rows = np.random.default_rng(self.random_state).permutation(data.originals)[:THRESHOLD_ROWS]
        self.threshold_ = cardinality_threshold(
            self.scores(take_rows(data.X, rows)), data.labels[rows], self.cut
        )
        may_mislead = self.learns_by_heart and not data.scores_only
        if may_mislead and data.originals < min(count_columns(data.X), THRESHOLD_ROWS):
            trial, (fitted, held) = self, data.hold_out(HELD_OUT, self.random_state)
            if fitted is not data:
                trial = copy.copy(self).set_params(threshold=self.cut)
                trial.learn(fitted)
            for_new_rows = cardinality_threshold(trial.scores(held.X), held.labels, self.cut)
            self.threshold_ = min(self.threshold_, for_new_rows)

    def threshold_in_use(self) -> float:
        """`threshold` if it is given, and otherwise the one that was learned."""
        return self.threshold_ if self.threshold is None else self.threshold

    def decide(self, X: F, scores: np.ndarray) -> np.ndarray:
        return scores >= self.threshold_in_use()


def cardinality_threshold(scores: np.ndarray, labels: np.ndarray, otherwise: float) -> float:
    """The threshold that chooses as many known labels as are true, or `otherwise` if all are alike."""
    known, true = np.sort(scores[labels >= 0]), int((labels == 1).sum())
    return float(known[-true - 1] + known[-true]) / 2 if 0 < true < len(known) else otherwise
