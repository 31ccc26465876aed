"""What this family's networks share."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

from mlcbench.methods.neural.base import NeuralMethod
from mlcbench.methods.training import Training


@dataclass(kw_only=True, eq=False)
class TabularNetwork(NeuralMethod):
    """A network on a matrix of features, trained by AdaGrad:  r ← r + g²,  θ ← θ − η g / (√r + 1e-8)."""

    learning_rate: float = 0.01

    def set_up(self, fitted: Training) -> None:
        self.feature_count_ = fitted.X.shape[1]

    def optimiser(self, network: Any) -> torch.optim.Optimizer:
        # Only the newest PyTorch fuses AdaGrad on CUDA; None picks its multi-tensor form there.
        fused = self.device == "cpu" or None
        return torch.optim.Adagrad(network.parameters(), self.learning_rate, eps=1e-8, fused=fused)


def glorot(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.xavier_uniform_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer
