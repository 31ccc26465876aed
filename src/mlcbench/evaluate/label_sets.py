"""Metrics of the chosen label sets. Unknown labels count neither as right nor as wrong."""

import numpy as np

from mlcbench.evaluate.base import Batch, Ratios, Setting, Terms
from mlcbench.numerics.overlap import ROW_MEASURES, f1


class LabelSets(Ratios):
    """Means over rows, and metrics of each label's counts."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.by_label = np.zeros((3, setting.labels.shape[1]), np.int64)

    def terms(self, batch: Batch) -> Terms:
        true, predicted, correct = batch.true, batch.predicted.getnnz(axis=1), batch.correct.getnnz(axis=1)
        judged = batch.known > 0
        return {
            "hamming_loss": (true + predicted - 2 * correct, batch.known),
            **{
                name: (each(true, predicted, correct) * judged, judged) for name, each in ROW_MEASURES.items()
            },
        }

    def update(self, batch: Batch) -> None:
        super().update(batch)
        self.by_label += [
            cells.getnnz(axis=0) for cells in (batch.labels.positives, batch.predicted, batch.correct)
        ]

    def compute(self) -> dict[str, float]:
        if not (values := super().compute()):
            return {}
        support, _, correct = self.by_label
        return values | {
            "micro_f1": float(ROW_MEASURES["example_f1"](*self.by_label.sum(axis=1))),
            "macro_f1": float(f1(*self.by_label).mean()),
            "lost_labels": float(np.count_nonzero((support > 0) & (correct == 0))),
        }
