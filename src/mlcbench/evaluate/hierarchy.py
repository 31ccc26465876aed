"""A metric that gives partial credit for a label near the true one in a hierarchy."""

import numpy as np
from scipy import sparse

from mlcbench.evaluate.base import Batch, Ratios, Setting, Terms


class Hierarchy(Ratios):
    """`hierarchical_f1`: micro-F1 after adding all ancestors to the true and to the chosen labels."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        parents = setting.labels.space.parents or []
        columns = np.array([each for label, above in enumerate(parents) for each in (label, *above)])
        starts = np.cumsum([0, *(1 + len(above) for above in parents)])
        self.lineage = sparse.csr_matrix((np.ones(len(columns), bool), columns, starts))
        while (further := self.lineage @ self.lineage).nnz > self.lineage.nnz:
            self.lineage = further

    def terms(self, batch: Batch) -> Terms:
        true, predicted = (cells @ self.lineage > 0 for cells in (batch.labels.positives, batch.predicted))
        correct = true.multiply(predicted).getnnz(axis=1)
        wrong = predicted > (true if batch.labels.unknown is None else true + (batch.labels.unknown > 0))
        return {"hierarchical_f1": (2 * correct, true.getnnz(axis=1) + correct + wrong.getnnz(axis=1))}
