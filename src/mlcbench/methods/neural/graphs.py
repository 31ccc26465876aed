"""Replaying a small network's step as a CUDA graph, since launching its kernels costs more than they do."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

Parts = list[tuple[np.ndarray, Tensor]]


class Replay:
    """Runs a step plainly the first time that it sees a batch size, and from a recording after that."""

    def __init__(self) -> None:
        self.slots: dict[int, Tensor] = {}
        self.graphs: dict[int, torch.cuda.CUDAGraph] = {}

    def __call__(self, step: Callable[[Parts], None], parts: Parts) -> None:
        ((rows, index),) = parts
        size = len(rows)
        if size not in self.slots:
            self.slots[size] = index.clone()
            step(parts)
            return
        self.slots[size].copy_(index)
        with torch.cuda.device(index.device):
            if size not in self.graphs:
                self.graphs[size] = torch.cuda.CUDAGraph()
                with torch.cuda.graph(self.graphs[size], stream=torch.cuda.Stream()):
                    step([(rows, self.slots[size])])
            self.graphs[size].replay()
