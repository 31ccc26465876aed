"""Serving documents in groups of similar length, so that little work goes on padding."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mlcbench.data.features import Tokens
from mlcbench.methods.neural.batches import SCORING_ROWS, Batching

POOL_STEPS = 32  # documents are sorted by length within random pools of so many steps
LENGTH_STEP = 8  # padded lengths are multiples of this, since each new shape compiles new kernels
# The most values in any one activation of a micro-batch.
CELLS = {"cpu": 2**22, "cuda": 2**27}
RECORDED_CELLS = 2**25  # a larger step keeps a GPU busy without a CUDA graph


class Padded(NamedTuple):
    """Documents padded with id 0. An empty document counts as one padding word."""

    ids: Tensor  # documents x n
    lengths: Tensor  # documents
    present: Tensor  # documents x n x 1, True at a word


class Buckets(Batching):
    """`cells(n)` is the size of the network's largest activation for one document of n words."""

    resident = True

    def __init__(self, X: Tokens, device: torch.device, cells: Callable[[int], int]) -> None:
        super().__init__(len(X), device)
        self.cells, lengths = cells, np.diff(X.offsets)
        self.padded_lengths = -(-np.maximum(lengths, 1) // LENGTH_STEP) * LENGTH_STEP
        self.ids = torch.from_numpy(np.append(X.ids, np.int32(0))).to(device)
        self.starts = torch.tensor(X.offsets[:-1], device=device)
        self.lengths = torch.tensor(lengths, device=device)

    def steps(self, size: int, rng: np.random.Generator) -> list[list[np.ndarray]]:
        order, steps = rng.permutation(self.rows), []
        for pool in np.split(order, range(size * POOL_STEPS, self.rows, size * POOL_STEPS)):
            steps += np.split(self._longest_first(pool), range(size, len(pool), size))
        return [self._fitting(steps[number]) for number in rng.permutation(len(steps))]

    def blocks(self) -> list[np.ndarray]:
        return self._fitting(self._longest_first(np.arange(self.rows)))

    def inputs(self, rows: np.ndarray, index: Tensor) -> Padded:
        places = torch.arange(int(self.padded_lengths[rows].max()), device=self.device)
        lengths = self.lengths[index]
        positions = torch.where(places < lengths[:, None], self.starts[index, None] + places, -1)
        lengths = lengths.clamp(min=1)
        return Padded(self.ids[positions].long(), lengths, (places < lengths[:, None]).unsqueeze(2))

    def shape(self, rows: np.ndarray) -> Hashable:
        n = int(self.padded_lengths[rows].max())
        return (len(rows), n) if len(rows) * self.cells(n) <= RECORDED_CELLS else None

    def _longest_first(self, rows: np.ndarray) -> np.ndarray:
        return rows[np.argsort(-self.padded_lengths[rows], kind="stable")]

    def _fitting(self, rows: np.ndarray) -> list[np.ndarray]:
        """Cut rows, which come longest first, into pieces that fit the device's budget."""
        pieces = []
        while len(rows):
            most = CELLS[self.device.type] // self.cells(int(self.padded_lengths[rows[0]]))
            count = -(-len(rows) // -(-len(rows) // min(max(most, 1), SCORING_ROWS)))  # even pieces
            pieces.append(rows[:count])
            rows = rows[count:]
        return pieces
