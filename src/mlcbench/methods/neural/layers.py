"""Layers and losses that several networks share."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mlcbench.errors import Declined
from mlcbench.methods.neural.batches import Bags, Batch

# Every step updates every weight, and training keeps about five copies of each.
MAX_FEATURES, MAX_WEIGHTS = 400_000, 200_000_000


class FeatureLayer(nn.Module):
    """x W + b for dense or sparse rows, with Glorot's initial weights. W is features x width."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        if features > MAX_FEATURES or features * width > MAX_WEIGHTS:
            raise Declined(f"its first layer needs a dense {features:,} x {width:,} matrix of weights")
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(features, width)))
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(self, x: Tensor | Bags) -> Tensor:
        if isinstance(x, Tensor):
            return torch.addmm(self.bias, x, self.weight)
        return self.bias + functional.embedding_bag(
            x.columns,
            self.weight,
            x.offsets,
            mode="sum",
            per_sample_weights=x.values,
            include_last_offset=True,
        )


def dropout(x: Tensor, rate: float, training: bool) -> Tensor:
    """Inverted dropout, with four 16-bit draws from each random number.

    With PyTorch's own, on a CPU, `dmlan` trains 1.4 times as long on abstracts, and `nn_ad` 1.5 on CAL500.
    """
    if not training or not rate or x.is_cuda:
        return functional.dropout(x, rate, training)
    words = torch.empty((x.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
    draws = words.view(torch.int16)[: x.numel()].view(x.shape)
    # A byte converts to a float several times faster than a bool does.
    kept = (draws >= min(round(rate * 2**16), 2**16 - 1) - 2**15).view(torch.uint8)
    return x * kept.to(x.dtype).mul_(1 / (1 - rate))


def cross_entropy(logits: Tensor, batch: Batch) -> Tensor:
    """(1/B) Σ_n Σ_l M_nl [softplus(z_nl) − y_nl z_nl], where M marks the known labels."""
    total = functional.binary_cross_entropy_with_logits(logits.float(), batch.Y, batch.known, reduction="sum")
    return total / len(logits)


def log_odds(labels: np.ndarray) -> Tensor:
    """Each label's smoothed log-odds among its known rows: where an output bias starts."""
    return torch.tensor(np.log(((labels == 1).sum(0) + 1) / ((labels == 0).sum(0) + 1)), dtype=torch.float32)
