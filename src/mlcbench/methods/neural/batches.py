"""How rows are grouped and put on the device."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from mlcbench.numerics.matrices import Matrix, to_dense

SCORING_ROWS = 1024
# Features wider and emptier than this reach a network as their non-zero values alone.
BAG_COLUMNS, BAG_DENSITY = 2000, 0.05
RESIDENT_CELLS = 2**28


@dataclass(frozen=True)
class Batch:
    """Some rows' inputs and labels, on the device."""

    inputs: Any  # from `Batching.inputs`
    Y: Tensor  # float32 0/1, with unknown labels as 0
    known: Tensor | None  # float32, 1 where a label is known; None if all are
    index: Tensor  # the rows' positions among the rows being fitted


class Batching:
    """Serves a set of rows. A subclass writes `inputs`, and may group the rows in its own way."""

    # True if `inputs` reads only `index` and tensors on the device, so that a CUDA graph can record it.
    resident = False

    def __init__(self, rows: int, device: torch.device) -> None:
        self.rows, self.device = rows, device

    def steps(self, size: int, rng: np.random.Generator) -> list[list[np.ndarray]]:
        """One epoch. Each optimiser step is a list of micro-batches, whose gradients are accumulated."""
        return [[rows] for rows in np.split(rng.permutation(self.rows), range(size, self.rows, size))]

    def blocks(self) -> list[np.ndarray]:
        """The rows to score together. Each row appears once, in any order."""
        return np.split(np.arange(self.rows), range(SCORING_ROWS, self.rows, SCORING_ROWS))

    def inputs(self, rows: np.ndarray, index: Tensor) -> Any:
        """What the network reads for these rows. `index` holds the same numbers, on the device."""
        raise NotImplementedError

    def shape(self, rows: np.ndarray) -> Hashable:
        """Equal for steps that one CUDA graph can serve; None for a step that is not worth recording."""
        return len(rows)

    def indices(self, groups: list[np.ndarray]) -> tuple[Tensor, ...]:
        """Groups of row numbers on the device, sent in one copy."""
        joined = torch.as_tensor(np.concatenate(groups), dtype=torch.int64).to(self.device)
        return joined.split([len(rows) for rows in groups])


class Bags(NamedTuple):
    """Sparse rows in CSR form."""

    columns: Tensor
    offsets: Tensor
    values: Tensor


class TableRows(Batching):
    """Rows of a matrix, for `layers.FeatureLayer`. Their form depends on the values, not the container."""

    def __init__(self, X: Matrix, device: torch.device) -> None:
        rows, columns = X.shape
        super().__init__(rows, device)
        filled = X.count_nonzero() if sparse.issparse(X) else np.count_nonzero(X)
        self.as_bags = columns > BAG_COLUMNS and filled < BAG_DENSITY * rows * columns
        self.resident = not self.as_bags and rows * columns <= RESIDENT_CELLS
        if self.resident:
            self.X = torch.from_numpy(to_dense(X.astype(np.float32, copy=True))).contiguous().to(device)
        else:
            self.X = sparse.csr_matrix(X, dtype=np.float32) if self.as_bags else X

    def inputs(self, rows: np.ndarray, index: Tensor) -> Tensor | Bags:
        if self.resident:
            return self.X.index_select(0, index)
        part: Matrix = self.X[rows]
        if not self.as_bags:
            return torch.as_tensor(to_dense(part), dtype=torch.float32, device=self.device)
        arrays = part.indices.astype(np.int64), part.indptr.astype(np.int64), part.data
        return Bags(*(torch.from_numpy(array).to(self.device) for array in arrays))


class Feed:
    """A batching together with its rows' labels."""

    def __init__(self, batching: Batching, labels: np.ndarray) -> None:
        self.batching = batching
        self.labels = torch.tensor(labels, device=batching.device)
        self.masked = bool(labels.min(initial=0) < 0)

    def batch(self, rows: np.ndarray, index: Tensor) -> Batch:
        """These rows as a batch. `index` holds the same numbers, on the device."""
        inputs, labels = self.batching.inputs(rows, index), self.labels.index_select(0, index).float()
        if not self.masked:
            return Batch(inputs, labels, None, index)
        return Batch(inputs, labels.clamp(min=0), labels.clamp(max=0).add_(1), index)
