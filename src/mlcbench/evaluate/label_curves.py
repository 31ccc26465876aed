"""Areas under each label's curves, exactly and without holding all scores.

A first pass keeps the scores of the positive cells. The second counts the negative cells above each.
"""

from typing import ClassVar

import numpy as np

from mlcbench.evaluate.base import Accumulator, Batch, Setting
from mlcbench.numerics.blocks import MEMORY_CELLS, columns_of

# Counting costs a search for every positive cell, so it waits until it has this many cells for each.
CELLS_PER_POSITIVE = 8


class LabelCurves(Accumulator):
    """`macro_auc`: the share of (positive, negative) pairs of rows in order, averaged over labels."""

    previews: ClassVar[bool] = True

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        labels = setting.labels
        self.support = labels.support
        self.starts = np.append(0, np.cumsum(self.support))
        self.previewed: list[np.ndarray] = []
        self.waiting: list[Batch] = []
        # For each positive cell, label by label and by rising score: its score, and the negatives below it.
        self.positives = np.zeros(0)
        self.below, self.not_above = np.zeros((2, labels.positives.nnz), np.int64)

    def preview(self, batch: Batch) -> None:
        self.previewed.append(batch.scores[batch.labels.positives.nonzero()])
        if batch.rows.stop == len(self.setting.labels):
            scores, self.previewed = np.concatenate(self.previewed), []
            self.positives = scores[np.argsort(self.setting.labels.positives.indices, kind="stable")]
            for label in np.flatnonzero(self.support > 1):
                self.positives[self.starts[label] : self.starts[label + 1]].sort()

    def update(self, batch: Batch) -> None:
        self.waiting.append(batch)
        labels, rows = self.setting.labels, slice(self.waiting[0].rows.start, batch.rows.stop)
        enough = max(MEMORY_CELLS, CELLS_PER_POSITIVE * len(self.positives))
        if rows.stop < len(labels) and (rows.stop - rows.start) * labels.shape[1] < enough:
            return
        scores = np.concatenate([each.scores for each in self.waiting]) if self.waiting[1:] else batch.scores
        marked, self.waiting = labels[rows].signed().tocsc(), []
        for label, column in enumerate(columns_of(scores)):
            if self.support[label]:
                column[marked.indices[marked.indptr[label] : marked.indptr[label + 1]]] = np.nan
                column.sort()  # NaN goes last, so the searches count negatives only
                cells = slice(self.starts[label], self.starts[label + 1])
                self.below[cells] += column.searchsorted(self.positives[cells])
                self.not_above[cells] += column.searchsorted(self.positives[cells], "right")

    def compute(self) -> dict[str, float]:
        labels = self.setting.labels
        negatives = len(labels) - labels.signed().getnnz(axis=0)
        label = np.repeat(np.arange(len(self.support)), self.support)
        in_order = np.bincount(label, (self.below + self.not_above) / 2, len(self.support))
        pairs = self.support * negatives
        return {"macro_auc": float(np.mean(in_order[pairs > 0] / pairs[pairs > 0]))} if pairs.any() else {}
