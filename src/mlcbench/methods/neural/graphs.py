"""Replaying a small network's step as a CUDA graph, since launching its kernels costs more than they do."""

from collections.abc import Callable, Hashable

import numpy as np
import torch
from torch import Tensor

Parts = list[tuple[np.ndarray, Tensor]]


class Replay:
    """Runs a step plainly the first time that it sees a shape, and from a recording after that."""

    def __init__(self, shape_of: Callable[[np.ndarray], Hashable], device: torch.device) -> None:
        self.shape_of = shape_of
        self.slots: dict[Hashable, Tensor] = {}
        self.graphs: dict[Hashable, torch.cuda.CUDAGraph] = {}
        # Steps run one at a time and leave nothing behind, so all recordings share their memory.
        self.pool, self.stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream(device)

    def __call__(self, step: Callable[[Parts], None], parts: Parts) -> None:
        rows, index = parts[0]
        shape = self.shape_of(rows) if len(parts) == 1 else None
        if shape not in self.slots:
            if shape is not None:
                self.slots[shape] = index.clone()
            step(parts)
            return
        self.slots[shape].copy_(index)
        with torch.cuda.device(index.device):
            if shape not in self.graphs:
                self.graphs[shape] = torch.cuda.CUDAGraph()
                with torch.cuda.graph(self.graphs[shape], self.pool, self.stream):
                    step([(rows, self.slots[shape])])
                # Recording resets the generator's offset on that stream, which must not overtake a replay.
                torch.cuda.current_stream().wait_stream(self.stream)
            self.graphs[shape].replay()
