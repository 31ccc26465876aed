"""Which labels are in the minority while rows are being added."""

import operator

import numpy as np

from mlcbench.data.profile import irlbl


class Minority:
    """The labels whose IRLbl, on the rows so far, is above the MeanIR of the original rows.

    With `or_equal`, one that equals it counts too, unless no label is commoner.
    """

    def __init__(self, Y: np.ndarray, or_equal: bool = False) -> None:
        self._reaches = operator.ge if or_equal else operator.gt
        self._rows, self._labels = np.divmod(np.flatnonzero(Y == 1), Y.shape[1])
        self.counts = np.bincount(self._labels, minlength=Y.shape[1])
        present = self.counts[self.counts > 0]
        self.mean_ir = float(np.mean(irlbl(present))) if present.size else 1.0

    def __contains__(self, label: int) -> bool:
        count, largest = self.counts.item(label), self.counts.item(self.counts.argmax())
        return 0 < count < largest and self._reaches(largest / count, self.mean_ir)

    def carriers(self) -> dict[int, np.ndarray]:
        """Each minority label's original rows."""
        rare = np.array([label in self for label in range(len(self.counts))])[self._labels]
        order = np.flatnonzero(rare)[np.argsort(self._labels[rare], kind="stable")]
        labels, starts = np.unique(self._labels[order], return_index=True)
        return dict(zip(labels.tolist(), np.split(self._rows[order], starts)[1:], strict=True))

    def add(self, Y: np.ndarray) -> None:
        """Count one row, or a matrix of rows."""
        self.counts += Y == 1 if Y.ndim == 1 else (Y == 1).sum(axis=0)
