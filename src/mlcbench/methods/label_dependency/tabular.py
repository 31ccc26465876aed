"""What this family's networks share."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import nn

from mlcbench.methods.neural.base import NeuralMethod
from mlcbench.methods.training import Training


@dataclass(kw_only=True, eq=False)
class TabularNetwork(NeuralMethod):
    """A network on a matrix of features, trained by AdaGrad:  r ← r + g²,  θ ← θ − η g / (√r + 1e-8)."""

    learning_rate: float = 0.01

    heavy: ClassVar[bool] = False  # on most tables, a fit takes less time than starting PyTorch

    def set_up(self, fitted: Training) -> None:
        self.feature_count_ = fitted.X.shape[1]

    def optimiser(self, network: Any) -> torch.optim.Optimizer:
        # Not every supported PyTorch fuses AdaGrad on CUDA, and the multi-tensor form there keeps few
        # of a GPU's cores busy on weights of this size.
        form: Any = {"fused": True} if self.device == "cpu" else {"foreach": False}
        return torch.optim.Adagrad(network.parameters(), self.learning_rate, eps=1e-8, **form)


def glorot(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.xavier_uniform_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer
