"""What this family's networks share."""

from dataclasses import dataclass

import torch
from torch import nn

from mlcbench.methods.neural.base import Net, NeuralMethod
from mlcbench.methods.presets import PresetMethod
from mlcbench.methods.training import Training
from mlcbench.numerics.matrices import Matrix


@dataclass(kw_only=True, eq=False)
class TabularNetwork(NeuralMethod[Matrix, Net], PresetMethod[Matrix]):
    """A network on a matrix of features, trained by AdaGrad:  r ← r + g²,  θ ← θ − η g / (√r + 1e-8)."""

    learning_rate: float = 0.01

    heavy = False  # on most tables, a fit takes less time than starting PyTorch

    def set_up(self, fitted: Training) -> None:
        self.feature_count_ = fitted.X.shape[1]

    def optimiser(self, network: Net) -> torch.optim.Optimizer:
        # Not every supported PyTorch fuses AdaGrad on CUDA, and the multi-tensor form there keeps few
        # of a GPU's cores busy on weights of this size.
        fused = self.device == "cpu"
        return torch.optim.Adagrad(
            network.parameters(), self.learning_rate, eps=1e-8, foreach=False, fused=fused
        )


def glorot(inputs: int, outputs: int) -> nn.Linear:
    """A linear layer with Glorot's initial weights."""
    layer = nn.Linear(inputs, outputs)
    nn.init.xavier_uniform_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


def add_decay(weight: torch.Tensor, rate: float) -> None:
    """Add the gradient of (rate/2)‖weight‖²."""
    assert weight.grad is not None
    weight.grad.add_(weight, alpha=rate)
