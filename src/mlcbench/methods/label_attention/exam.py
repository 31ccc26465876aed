"""EXAM: a shared network that reads each label's interactions with the words."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from mlcbench.methods.label_attention.base import TextNetwork
from mlcbench.methods.label_attention.buckets import Padded
from mlcbench.methods.label_attention.gru import gru_states
from mlcbench.methods.neural.layers import log_odds
from mlcbench.methods.training import Training
from mlcbench.parameters import Count


class Network(nn.Module):
    """EXAM's layers, from word ids to labels."""

    def __init__(self, method: "EXAM") -> None:
        super().__init__()
        self.words = method.word_vectors()
        self.encoder = nn.GRU(method.word_width_, method.width, method.layers, batch_first=True)
        self.E = nn.Parameter(nn.init.xavier_uniform_(torch.empty(method.label_count_, method.width)))
        self.hidden = nn.Linear(method.positions, method.interaction_width)
        self.output = nn.Linear(method.interaction_width, 1)

    def forward(self, text: Padded) -> Tensor:
        """I W = E (Hᵀ W), so I is never formed; its zero columns at padding need no row of W."""
        n = min(text.ids.shape[1], self.hidden.in_features)
        H = gru_states(self.encoder, self.words(text.ids[:, :n]))
        W = self.hidden.weight[:, :n] * text.present[:, :n].mT
        return self.output(((W @ H @ self.E.T).mT + self.hidden.bias).relu())[..., 0]


@dataclass(kw_only=True, eq=False)
class EXAM(TextNetwork[Network]):
    """min Σ_j cross-entropy(y_j, σ(w·ReLU(I_j W + b) + c)), where I = E Hᵀ for GRU states H and learned
    label vectors E. I has a column for each of `positions` words, zero past the document's end."""

    width: Count = 128  # of the GRU
    layers: Count = 1  # of the GRU
    positions: Count = 500  # the most words read
    interaction_width: Count = 60  # columns of W
    max_labels: Count | None = 10_000  # more are declined

    authors: ClassVar[dict[str, object]] = TextNetwork.authors | {
        "width": 1024,
        "layers": 2,
        "max_labels": None,
    }
    basis = "authors' code"
    source = (
        "Du, Chen, Feng, Zhu, Gan, Nie. Explicit interaction model towards text classification. AAAI 2019"
    )
    quick = TextNetwork.quick | {"width": 16, "layers": 1, "interaction_width": 16, "epochs": 10}

    def set_up(self, fitted: Training) -> None:
        super().set_up(fitted)
        self.decline_past(self.max_labels)

    def network(self) -> Network:
        return Network(self)

    def initialise(self, network: Network, fitted: Training) -> None:
        super().initialise(network, fitted)
        network.output.bias.copy_(log_odds(fitted.labels).mean())

    def cells(self, n: int) -> int:
        return max(n * self.width // 2, self.label_count_ * self.interaction_width)
