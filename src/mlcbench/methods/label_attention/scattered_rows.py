"""Sparse rows that stay on a GPU, where a dense batch costs less than waiting for the host."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from mlcbench.methods.neural.batches import Batching
from mlcbench.numerics.matrices import Matrix


class ScatteredRows(Batching):
    """Serves each batch as a dense matrix, built on the device from the stored values."""

    resident = True

    def __init__(self, X: Matrix, device: torch.device) -> None:
        super().__init__(X.shape[0], device)
        X, self.width = sparse.csr_matrix(X), X.shape[1]
        self.offsets = torch.tensor(X.indptr, dtype=torch.int64, device=device)
        # One more entry, which adds nothing, fills the places past a row's end.
        self.columns = torch.tensor(np.append(X.indices, 0), dtype=torch.int64, device=device)
        self.values = torch.tensor(np.append(X.data, 0), dtype=torch.float32, device=device)
        self.places = torch.arange(int(np.diff(X.indptr).max()), device=device)

    def inputs(self, rows: np.ndarray, index: Tensor) -> Tensor:
        entries = self.offsets[index, None] + self.places
        entries = torch.where(entries < self.offsets[index + 1, None], entries, -1)
        dense = torch.zeros(len(rows), self.width, device=self.device)
        return dense.scatter_add_(1, self.columns[entries], self.values[entries])
