"""Areas under ROC and precision-recall curves, exactly and without holding all scores.

A first pass keeps the scores of the positive cells. The second counts the negative cells below each.
"""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from scipy import sparse

from mlcbench.evaluate.base import Accumulator, Batch, Setting, Values
from mlcbench.numerics.blocks import MEMORY_CELLS, columns_of, row_blocks

# Counting costs a search for every positive cell, so it waits until it has this many cells for each.
CELLS_PER_POSITIVE = 8


class LabelCurves(Accumulator):
    """`macro_auc` and `macro_auprc`: each label has a curve, and the areas are averaged."""

    previews: ClassVar[bool] = True

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.support, self.negatives = self.class_sizes()
        self.starts = np.append(0, np.cumsum(self.support))
        self.cells_at_once = max(MEMORY_CELLS, CELLS_PER_POSITIVE * self.starts[-1])
        self.previewed: list[np.ndarray] = []
        self.waiting: list[Batch] = []
        # For each positive cell, curve by curve and by rising score: its score, and counts of negatives.
        self.positives = np.zeros(0)
        self.below, self.tied = np.zeros((2, self.starts[-1]), np.int64)

    def class_sizes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each curve's numbers of positive and of negative cells."""
        labels = self.setting.labels
        unknown = 0 if labels.unknown is None else labels.unknown.getnnz(axis=0)
        return labels.support, len(labels) - labels.support - unknown

    def negative_scores(
        self, scores: np.ndarray, marked: sparse.csr_matrix
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Curves, each with a copy of its `scores` that is NaN in the `marked` (not negative) cells."""
        marked = marked.tocsc()
        for label, column in enumerate(columns_of(scores)):
            if self.support[label]:
                column[marked.indices[marked.indptr[label] : marked.indptr[label + 1]]] = np.nan
                yield label, column

    def preview(self, batch: Batch) -> None:
        self.previewed.append(batch.scores[_cells_of(batch.labels.positives)])
        if batch.rows.stop == len(self.setting.labels):
            scores, self.previewed = np.concatenate(self.previewed), []
            scores = scores.astype(np.result_type(scores, np.float32), copy=False)
            self.positives = scores[np.argsort(self.setting.labels.positives.indices)]
            for curve in np.flatnonzero(self.support > 1):
                self.positives[self.starts[curve] : self.starts[curve + 1]].sort()

    def update(self, batch: Batch) -> None:
        self.waiting.append(batch)
        labels, rows = self.setting.labels, slice(self.waiting[0].rows.start, batch.rows.stop)
        if rows.stop < len(labels) and (rows.stop - rows.start) * labels.shape[1] < self.cells_at_once:
            return
        scores = np.concatenate([each.scores for each in self.waiting]) if self.waiting[1:] else batch.scores
        self.waiting = []
        part = batch.labels if len(scores) == len(batch.labels) else labels[rows]
        marked = part.positives if part.unknown is None else part.signed()
        for curve, negatives in self.negative_scores(scores, marked):
            negatives.sort()  # NaN goes last, where the searches do not count it
            cells = slice(self.starts[curve], self.starts[curve + 1])
            positives = self.positives[cells]
            below = negatives.searchsorted(positives)
            tied = np.flatnonzero(negatives.take(below, mode="clip") == positives)
            self.below[cells] += below
            self.tied[cells][tied] += negatives.searchsorted(positives[tied], "right") - below[tied]

    def areas(self) -> tuple[np.ndarray, np.ndarray]:
        """The areas under the ROC curves, and under the precision-recall curves, that are defined."""
        curves, support = len(self.support), self.support
        curve, pairs = np.repeat(np.arange(curves), support), support * self.negatives
        in_order = np.bincount(curve, self.below + self.tied / 2, curves)
        # Tied cells all take the precision at the end of their tie.
        first = np.arange(len(curve))
        first[1:][(self.positives[1:] == self.positives[:-1]) & (curve[1:] == curve[:-1])] = 0
        found = self.starts[curve + 1] - np.maximum.accumulate(first)
        precisions = np.bincount(curve, found / (found + self.negatives[curve] - self.below), curves)
        return in_order[pairs > 0] / pairs[pairs > 0], precisions[support > 0] / support[support > 0]

    def compute(self) -> Values:
        named = zip(("macro_auc", "macro_auprc"), self.areas(), strict=True)
        return {name: areas.mean(keepdims=True) for name, areas in named if len(areas)}


class PooledCurve(LabelCurves):
    """`micro_auprc`: all cells share one curve."""

    def class_sizes(self) -> tuple[np.ndarray, np.ndarray]:
        support, negatives = super().class_sizes()
        return support.sum(keepdims=True), negatives.sum(keepdims=True)

    def negative_scores(
        self, scores: np.ndarray, marked: sparse.csr_matrix
    ) -> Iterator[tuple[int, np.ndarray]]:
        for block in row_blocks(*scores.shape, cells=self.cells_at_once):
            part = scores[block].copy()
            part[_cells_of(marked if len(part) == len(scores) else marked[block])] = np.nan
            yield 0, part.ravel()

    def compute(self) -> Values:
        area = self.areas()[1]
        return {"micro_auprc": area} if len(area) else {}


def _cells_of(marked: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    return np.repeat(np.arange(marked.shape[0]), np.diff(marked.indptr)), marked.indices
