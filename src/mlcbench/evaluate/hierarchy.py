"""A metric that gives partial credit for a label near the true one in a hierarchy."""

from scipy import sparse

from mlcbench.data.hierarchy import with_ancestors
from mlcbench.evaluate.base import Batch, Ratios, Setting, Terms


class Hierarchy(Ratios):
    """`hierarchical_f1`: micro-F1 after adding all ancestors to the true and to the chosen labels."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        itself = sparse.identity(setting.labels.shape[1], bool, "csr")
        self.lineage = with_ancestors(itself, setting.labels.space.parents or [])

    def terms(self, batch: Batch) -> Terms:
        true, predicted = (cells @ self.lineage > 0 for cells in (batch.labels.positives, batch.predicted))
        correct = true.multiply(predicted).getnnz(axis=1)
        wrong = predicted > (true if batch.labels.unknown is None else true + (batch.labels.unknown > 0))
        return {"hierarchical_f1": (2 * correct, true.getnnz(axis=1) + correct + wrong.getnnz(axis=1))}
