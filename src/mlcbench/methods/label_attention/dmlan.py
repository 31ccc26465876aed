"""The deep modular label attention network."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from torch import Tensor, nn

from mlcbench.data.features import Tokens
from mlcbench.data.labels import UNKNOWN
from mlcbench.errors import Declined
from mlcbench.methods.base import Artefacts
from mlcbench.methods.label_attention.base import TextNetwork
from mlcbench.methods.label_attention.buckets import Buckets, Padded
from mlcbench.methods.label_attention.label_vectors import at_random, by_lvq, by_name
from mlcbench.methods.label_attention.layers import (
    BiLSTM,
    SelfAttention,
    in_working_precision,
    over_words,
    rows_of,
)
from mlcbench.methods.label_attention.shading import shading
from mlcbench.methods.label_attention.shortlist import ShortlistBuckets, Shortlisted, Shortlister
from mlcbench.methods.neural.batches import Batch
from mlcbench.methods.neural.devices import full_precision
from mlcbench.methods.neural.layers import cross_entropy, log_odds
from mlcbench.methods.training import Training
from mlcbench.parameters import Count
from mlcbench.seeds import derive_seed

MAX_STACKED_LABELS = 12_000
MANY_LABELS = 1000  # with more, it trains for longer, and on shortlists


class Layer(nn.Module):
    """One of DMLAN's stacked attention layers."""

    def __init__(self, k: int, d: int, labels: int, two_way: bool, label_branch: bool) -> None:
        super().__init__()
        self.self_attention = SelfAttention(k, d, labels)
        self.Wo = nn.Linear((1 + label_branch) * k, k, bias=False)
        self.two_way, self.label_branch = two_way, label_branch

    def forward(self, X: Tensor, C: Tensor, text: Padded | None, labels: Tensor | None = None) -> Tensor:
        """T: a row for each label, or for each of the documents' own `labels`, whose vectors C then holds."""
        Ms = self.self_attention(X, text, labels).mT @ X
        if not self.label_branch:
            return self.Wo(Ms)
        S = X @ C.mT
        filtered = S.softmax(2) @ C if self.two_way else X
        Mb = over_words(S, text).mT @ filtered
        return self.Wo(torch.cat([Mb, Ms], 2))

    def folded(self, X: Tensor, C: Tensor, text: Padded, u: Tensor, labels: Tensor | None = None) -> Tensor:
        """u_j·T_j without T: Σ_t A_tj (X'_t·v_j) + As_tj (X_t·w_j), where [v_j; w_j] = Wo u_j."""
        if not self.label_branch:
            return (self.self_attention(X, text, labels) * (X @ (u @ self.Wo.weight).mT)).sum(1)
        v, w = (u @ self.Wo.weight).chunk(2, -1)
        S = X @ C.mT
        if not self.two_way:
            Xv = X @ v.mT
        elif C.shape[-2] < 2 * C.shape[-1]:  # with few labels, the other order of the product is cheaper
            Xv = S.softmax(2) @ (C @ v.mT)
        else:
            Xv = (S.softmax(2) @ C) @ v.mT
        return (over_words(S, text) * Xv + self.self_attention(X, text, labels) * (X @ w.mT)).sum(1)


class Network(nn.Module):
    """DMLAN's layers, from word ids to labels."""

    C: Tensor

    def __init__(self, method: "DMLAN") -> None:
        super().__init__()
        k, labels = method.word_width_, method.label_count_
        self.words = method.word_vectors()
        self.encoder = BiLSTM(k, (k + 1) // 2) if method.encoder else None
        self.register_buffer("C", torch.zeros(labels, k))
        switches = method.two_way, method.label_branch
        layers = [Layer(k, method.attention_width, labels, *switches) for _ in range(method.depth)]
        self.layers: Any = nn.ModuleList(layers)
        self.norms = nn.ModuleList(nn.LayerNorm(k) for _ in layers[1:] if method.feed == "residual")
        self.heads = nn.Linear(k, labels)  # row j is u_j, and reads only T_j

    def read(self, text: Padded) -> Tensor:
        X = self.words(text.ids)
        return X if self.encoder is None else X + self.encoder(X, text.lengths)[..., : X.shape[2]]

    def forward(self, text: Padded, labels: Tensor | None = None) -> Tensor:
        X, C = self.read(text), in_working_precision(rows_of(self.C, labels))
        u, b = rows_of(self.heads.weight, labels), rows_of(self.heads.bias[:, None], labels)[..., 0]
        if len(self.layers) == 1:
            return self.layers[0].folded(X, C, text, u, labels) + b
        T = self.layers[0](X, C, text, labels)
        for number, layer in enumerate(self.layers[1:]):
            output = layer(T, C, None, labels)
            T = self.norms[number](T + output) if self.norms else output
        return (T * u).sum(2) + b

    def attention(self, text: Padded) -> Tensor:
        """(A + As) / 2 of the first layer, or As if there is no A: documents x words x labels."""
        X = self.read(text)
        As = self.layers[0].self_attention(X, text)
        return (over_words(X @ self.C.T, text) + As) / 2 if self.layers[0].label_branch else As


@dataclass(kw_only=True, eq=False)
class DMLAN(TextNetwork[Network]):
    """min Σ_j cross-entropy(y_j, σ(u_j·T_j + b_j)), where for word vectors X and fixed label vectors C

        S  = X Cᵀ                      X' = softmax_over_labels(S) C     (one-way: X' = X)
        A  = softmax_over_words(S)     As = softmax_over_words(tanh(X W1) W2)
        T  = [Aᵀ X', Asᵀ X] Wo

    Each further layer reads the rows of T as its words. With the paper's direct feed it gives its own T;
    with our residual one, LayerNorm(T + its own T).

    Ours, not the paper's: with a `shortlist`, j and the softmax over labels run over a document's shortlist.
    """

    depth: Count = 1  # layers
    feed: Literal["direct", "residual"] = "residual"  # from one layer to the next
    two_way: bool = True  # filter the words through the label vectors
    label_branch: bool = True  # false is a control that has only self-attention: T = Asᵀ X Wo
    label_vectors: Literal["lvq", "words", "random"] = "lvq"  # from documents or label names; or a control
    attention_width: Count = 200  # d
    encoder: bool = False  # X + BiLSTM(X) in place of X: a variant, since the paper names no encoder
    epochs: int | None = 50  # type: ignore[assignment]  # None is the paper's 20, or 200 past 1,000 labels
    learning_rate: float = 3e-3
    shortlist: Count | None = 100  # labels for each document, if there are over 1,000; None takes all

    authors: ClassVar[dict[str, object]] = TextNetwork.authors | {"epochs": None, "shortlist": None}
    basis = "reconstructed"
    source = (
        "Tian, Qin, Huang, Chen. Deep modular label attention network for multi-label text classification"
    )
    quick = TextNetwork.quick | {"tokens": {"dimensions": 24}, "attention_width": 8}

    def set_up(self, fitted: Training) -> None:
        super().set_up(fitted)
        if self.depth > 1 and (labels := self._attended()) > MAX_STACKED_LABELS:
            raise Declined(f"each layer after the first needs {labels:,} x {labels:,} values for a document")
        if self._is_shortlisted():
            seed = derive_seed(self.random_state, "shortlist")
            self.shortlister_ = Shortlister.fit(fitted.X, fitted.truth.positives, seed)

    def network(self) -> Network:
        return Network(self)

    def initialise(self, network: Network, fitted: Training) -> None:
        super().initialise(network, fitted)
        seed = derive_seed(self.random_state, "label vectors")
        if self.label_vectors == "lvq":
            C = by_lvq(fitted.X, fitted.labels, seed)
        elif self.label_vectors == "words":
            C, self.named_labels_ = by_name(fitted, seed)
        else:
            C = at_random(self.label_count_, self.word_width_, np.random.default_rng(seed))
        network.C.copy_(torch.from_numpy(C))
        labels = fitted.labels
        if self._is_shortlisted():  # a label's odds are those among the documents that list it
            listed = np.zeros(labels.shape, bool)
            np.put_along_axis(listed, self.shortlister_.labels(fitted.X, self._attended()), True, axis=1)
            labels = np.where(listed, labels, np.int8(UNKNOWN))
        network.heads.bias.copy_(log_odds(labels))

    def batching(self, X: Tokens, device: torch.device) -> Buckets:
        if not self._is_shortlisted():
            return super().batching(X, device)
        return ShortlistBuckets(X, device, self.cells, self.shortlister_.labels(X, self._attended()))

    def loss(self, network: Network, batch: Batch) -> Tensor:
        if not isinstance(batch.inputs, Shortlisted):
            return super().loss(network, batch)
        labels = batch.inputs.labels
        known = None if batch.known is None else batch.known.gather(1, labels)
        return cross_entropy(network(*batch.inputs), replace(batch, Y=batch.Y.gather(1, labels), known=known))

    def output(self, network: Network, inputs: Padded | Shortlisted) -> Tensor:
        if not isinstance(inputs, Shortlisted):
            return super().output(network, inputs)
        listed = network(*inputs).double().sigmoid()
        return listed.new_zeros(len(listed), self.label_count_).scatter_(1, inputs.labels, listed)

    def train(self, network: Network, fitted: Training, held: Training | None) -> None:
        settled = copy(self).set_params(
            epochs=self.epochs or (200 if self.label_count_ > MANY_LABELS else 20)
        )
        TextNetwork.train(settled, network, fitted, held)
        self.history_, self.best_epoch_ = settled.history_, settled.best_epoch_

    def cells(self, n: int) -> int:
        rows = max(n, self._attended()) if self.depth > 1 or self._is_shortlisted() else n
        return rows * max(self._attended(), 2 * self.word_width_)

    def attention(self, document: Tokens) -> np.ndarray:
        """The weight that each label gives to each word of one document: words x labels."""
        device, network = self.fitted_network()
        text = (
            super().batching(document, device).inputs(np.zeros(1, int), torch.zeros(1, device=device).long())
        )
        with full_precision(device):
            return network.attention(text)[0, : len(document.ids)].cpu().numpy()

    def artefacts(self, X: Tokens) -> Artefacts:
        return super().artefacts(X) | shading(X, self.scores(X), self.attention)

    def _is_shortlisted(self) -> bool:
        return self._attended() < self.label_count_

    def _attended(self) -> int:
        """The number of labels that one document attends to."""
        labels = self.label_count_
        return min(self.shortlist, labels) if self.shortlist and labels > MANY_LABELS else labels
