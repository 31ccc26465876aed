"""The deep modular label attention network."""

from copy import copy
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from mlcbench.data.features import Tokens
from mlcbench.errors import Declined
from mlcbench.methods.base import Artefacts
from mlcbench.methods.label_attention.base import TextNetwork
from mlcbench.methods.label_attention.buckets import Padded
from mlcbench.methods.label_attention.label_vectors import by_lvq, by_name
from mlcbench.methods.label_attention.layers import BiLSTM, SelfAttention, in_working_precision, over_words
from mlcbench.methods.label_attention.shading import shading
from mlcbench.methods.neural.devices import full_precision
from mlcbench.methods.neural.layers import log_odds
from mlcbench.methods.training import Training
from mlcbench.parameters import Count
from mlcbench.seeds import derive_seed

MAX_STACKED_LABELS = 12_000


class Layer(nn.Module):
    def __init__(self, k: int, d: int, labels: int, two_way: bool) -> None:
        super().__init__()
        self.self_attention = SelfAttention(k, d, labels)
        self.Wo = nn.Linear(2 * k, k, bias=False)
        self.two_way = two_way

    def forward(self, X: Tensor, C: Tensor, text: Padded | None) -> Tensor:
        """T: a row for each label."""
        S = X @ C.T
        filtered = S.softmax(2) @ C if self.two_way else X
        Mb = over_words(S, text).mT @ filtered
        Ms = self.self_attention(X, text).mT @ X
        return self.Wo(torch.cat([Mb, Ms], 2))

    def folded(self, X: Tensor, C: Tensor, text: Padded, u: Tensor) -> Tensor:
        """u_j·T_j without T: Σ_t A_tj (X'_t·v_j) + As_tj (X_t·w_j), where [v_j; w_j] = Wo u_j."""
        v, w = (u @ self.Wo.weight).chunk(2, 1)
        S = X @ C.T
        if not self.two_way:
            Xv = X @ v.T
        elif len(C) < 2 * C.shape[1]:  # with few labels, the other order of the product is cheaper
            Xv = S.softmax(2) @ (C @ v.T)
        else:
            Xv = (S.softmax(2) @ C) @ v.T
        return (over_words(S, text) * Xv + self.self_attention(X, text) * (X @ w.T)).sum(1)


class Network(nn.Module):
    C: Tensor

    def __init__(self, method: "DMLAN") -> None:
        super().__init__()
        k, labels = method.word_width_, method.label_count_
        self.words = method.word_vectors()
        self.encoder = BiLSTM(k, (k + 1) // 2) if method.encoder else None
        self.register_buffer("C", torch.zeros(labels, k))
        layers = [Layer(k, method.attention_width, labels, method.two_way) for _ in range(method.depth)]
        self.layers: Any = nn.ModuleList(layers)
        self.norms = nn.ModuleList(nn.LayerNorm(k) for _ in layers[1:])
        self.heads = nn.Linear(k, labels)  # row j is u_j, and reads only T_j

    def read(self, text: Padded) -> Tensor:
        X = self.words(text.ids)
        return X if self.encoder is None else X + self.encoder(X, text.lengths)[..., : X.shape[2]]

    def forward(self, text: Padded) -> Tensor:
        X, C, u = self.read(text), in_working_precision(self.C), self.heads.weight
        if len(self.layers) == 1:
            return self.layers[0].folded(X, C, text, u) + self.heads.bias
        T = self.layers[0](X, C, text)
        for layer, norm in zip(self.layers[1:], self.norms, strict=True):
            T = norm(T + layer(T, C, None))
        return (T * u).sum(2) + self.heads.bias

    def attention(self, text: Padded) -> Tensor:
        """(A + As) / 2 of the first layer: documents x words x labels."""
        X = self.read(text)
        return (over_words(X @ self.C.T, text) + self.layers[0].self_attention(X, text)) / 2


@dataclass(kw_only=True, eq=False)
class DMLAN(TextNetwork[Network]):
    """min Σ_j cross-entropy(y_j, σ(u_j·T_j + b_j)), where for word vectors X and fixed label vectors C

        S  = X Cᵀ                      X' = softmax_over_labels(S) C     (one-way: X' = X)
        A  = softmax_over_words(S)     As = softmax_over_words(tanh(X W1) W2)
        T  = [Aᵀ X', Asᵀ X] Wo

    Each further layer reads the rows of T as its words, and gives LayerNorm(T + its own T).
    """

    depth: Count = 1  # layers
    two_way: bool = True  # filter the words through the label vectors
    label_vectors: Literal["lvq", "words"] = "lvq"  # from documents, or from the labels' names
    attention_width: Count = 200  # d
    encoder: bool = False  # X + BiLSTM(X) in place of X: a variant, since the paper names no encoder
    epochs: int | None = None  # type: ignore[assignment]  # by default 20, or 200 for over 1,000 labels

    basis = "reconstructed"
    source = (
        "Tian, Qin, Huang, Chen. Deep modular label attention network for multi-label text classification"
    )
    quick = TextNetwork.quick | {"tokens": {"dimensions": 24}, "attention_width": 8}

    def set_up(self, fitted: Training) -> None:
        super().set_up(fitted)
        if self.depth > 1 and (labels := self.label_count_) > MAX_STACKED_LABELS:
            raise Declined(f"each layer after the first needs {labels:,} x {labels:,} values for a document")

    def network(self) -> Network:
        return Network(self)

    def initialise(self, network: Network, fitted: Training) -> None:
        super().initialise(network, fitted)
        seed = derive_seed(self.random_state, "label vectors")
        if self.label_vectors == "lvq":
            C = by_lvq(fitted.X, fitted.labels, seed)
        else:
            C, self.named_labels_ = by_name(fitted, seed)
        network.C.copy_(torch.from_numpy(C))
        network.heads.bias.copy_(log_odds(fitted.labels))

    def train(self, network: Network, fitted: Training, held: Training | None) -> None:
        settled = copy(self).set_params(epochs=self.epochs or (200 if self.label_count_ > 1000 else 20))
        TextNetwork.train(settled, network, fitted, held)
        self.history_, self.best_epoch_ = settled.history_, settled.best_epoch_

    def cells(self, n: int) -> int:
        rows = max(n, self.label_count_) if self.depth > 1 else n
        return rows * max(self.label_count_, 2 * self.word_width_)

    def attention(self, document: Tokens) -> np.ndarray:
        """The weight that each label gives to each word of one document: words x labels."""
        device, network = self.fitted_network()
        text = self.batching(document, device).inputs(np.zeros(1, int), torch.zeros(1, device=device).long())
        with full_precision(device):
            return network.attention(text)[0, : len(document.ids)].cpu().numpy()

    def artefacts(self, X: Tokens) -> Artefacts:
        return super().artefacts(X) | shading(X, self.scores(X), self.attention)
