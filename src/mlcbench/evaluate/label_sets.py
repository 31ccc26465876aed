"""Metrics of the chosen label sets. Unknown labels count neither as right nor as wrong."""

import numpy as np
from scipy import sparse

from mlcbench.evaluate.base import Batch, Ratios, Setting, Terms, Values
from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.overlap import ROW_MEASURES, f1


class LabelSets(Ratios):
    """Means over rows, shares of all cells, and metrics of each label's counts."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.by_label: list[Matrix] = [0] * 3  # true, predicted, correct

    def terms(self, batch: Batch) -> Terms:
        true, predicted, correct = batch.true, batch.predicted.getnnz(axis=1), batch.correct.getnnz(axis=1)
        judged = batch.known > 0
        means = {
            name: (each(true, predicted, correct) * judged, judged) for name, each in ROW_MEASURES.items()
        }
        return means | {
            "hamming_loss": (true + predicted - 2 * correct, batch.known),
            "micro_precision": (correct, predicted),
            "micro_recall": (correct, true),
            "micro_f1": (2 * correct, true + predicted),
        }

    def update(self, batch: Batch) -> None:
        super().update(batch)
        for kind, cells in enumerate((batch.labels.positives, batch.predicted, batch.correct)):
            self.by_label[kind] = self.by_label[kind] + self.setting.bootstrap.label_sums(batch.rows, cells)

    def compute(self) -> Values:
        values, weights = super().compute(), self.setting.bootstrap.weights
        if np.isnan(values["hamming_loss"][0]):
            return {}
        summed_f1, lost = np.zeros((2, len(weights)))
        present = np.flatnonzero(self.setting.labels.support)  # any other label has an F1 of 0
        by_label = [(each.tocsr() if sparse.issparse(each) else each)[present] for each in self.by_label]
        for block in row_blocks(len(present), len(weights)):
            true, predicted, correct = (counts[block] @ weights.T for counts in by_label)
            summed_f1 += f1(true, predicted, correct).sum(axis=0)
            lost += np.count_nonzero((true > 0) & (correct == 0), axis=0)
        return values | {
            "micro_f1": np.nan_to_num(values["micro_f1"], nan=1),  # two empty sets agree fully
            "macro_f1": summed_f1 / self.setting.labels.shape[1],
            "lost_labels": lost,
        }
