"""LSAN: label-specific attention, gated with self-attention."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from mlcbench.methods.label_attention.base import TextNetwork, recordable_adam
from mlcbench.methods.label_attention.buckets import Padded
from mlcbench.methods.label_attention.label_vectors import by_name
from mlcbench.methods.label_attention.layers import BiLSTM, SelfAttention
from mlcbench.methods.neural.layers import log_odds
from mlcbench.methods.training import Training
from mlcbench.parameters import Count
from mlcbench.preprocess.scaling import unit_rows
from mlcbench.seeds import derive_seed


class Network(nn.Module):
    """LSAN's layers, from word ids to labels."""

    C: Tensor
    halves: Tensor

    def __init__(self, method: "LSAN") -> None:
        super().__init__()
        # Models that were saved before `width` existed have the word vectors' width.
        k, labels = getattr(method, "width_", method.word_width_), method.label_count_
        self.words = method.word_vectors()
        self.encoder = BiLSTM(method.word_width_, k)
        self.self_attention = SelfAttention(2 * k, method.attention_width, labels)
        self.register_buffer("C", torch.zeros(labels, k))
        # Column 0 of a vector times `halves` keeps its forward half, and column 1 its backward half.
        self.register_buffer("halves", torch.eye(2).repeat_interleave(k, 0), persistent=False)
        self.label_gate, self.self_gate = nn.Linear(2 * k, 1), nn.Linear(2 * k, 1)
        self.output = nn.Linear(2 * k, labels)

    def forward(self, text: Padded) -> Tensor:
        """Only the mean over labels is needed, so neither Ml nor Ms is formed."""
        H = self.encoder(self.words(text.ids), text.lengths) * text.present
        As, (labels, k) = self.self_attention(H, text), self.C.shape

        def gram(vector: Tensor) -> Tensor:
            """[HfᵀHf vf, HbᵀHb vb] for each document."""
            return (((H @ (vector[..., None] * self.halves)).mT @ H) * self.halves.T).sum(1)

        a = gram(self.label_gate.weight[0]).view(-1, 2, k).sum(1) @ self.C.T + self.label_gate.bias
        b = (self.self_gate(H).mT @ As)[:, 0]  # the bias passes through, since As sums to 1
        g = (functional.logsigmoid(a.float()) - functional.logsigmoid(b.float())).sigmoid()
        pooled = gram((g @ self.C).repeat(1, 2)) + ((1 - g)[:, None] @ As.mT @ H)[:, 0]
        return self.output(pooled / labels)


@dataclass(kw_only=True, eq=False)
class LSAN(TextNetwork[Network]):
    """min Σ_j cross-entropy(y_j, σ(z_j)), where for BiLSTM states H = [Hf, Hb] and label-name vectors C

        Ms = softmax_over_words(tanh(H W1) W2)ᵀ H        Ml = [C HfᵀHf, C HbᵀHb]
        a = σ(Ml w1 + c1),  b = σ(Ms w2 + c2),  g = a / (a + b)
        z = Wz mean_over_labels(g Ml + (1 − g) Ms) + bz

    A narrower LSTM than the word vectors meets only C's first columns.
    The LSTM starts from zero, where the authors' code draws a random state.
    """

    width: Count | None = 64  # of each direction, and of C; None or any more gives that of the word vectors
    attention_width: Count = 64  # columns of W1
    max_labels: Count | None = 10_000  # more are declined

    authors: ClassVar[dict[str, object]] = TextNetwork.authors | {
        "width": None,
        "attention_width": 200,
        "epochs": 10,
        "max_labels": None,
    }
    basis = "authors' code"
    source = (
        "Xiao, Huang, Chen, Jing. Label-specific document representation for multi-label text "
        "classification. EMNLP 2019"
    )
    quick = TextNetwork.quick | {"attention_width": 8}

    def set_up(self, fitted: Training) -> None:
        super().set_up(fitted)
        self.decline_past(self.max_labels)
        self.width_ = min(self.width or self.word_width_, self.word_width_)

    def network(self) -> Network:
        return Network(self)

    def initialise(self, network: Network, fitted: Training) -> None:
        super().initialise(network, fitted)
        C, self.named_labels_ = by_name(fitted, derive_seed(self.random_state, "label vectors"))
        if self.width_ < self.word_width_:
            C = unit_rows(C[:, : self.width_])
        network.C.copy_(torch.from_numpy(C))
        network.output.bias.copy_(log_odds(fitted.labels))

    def optimiser(self, network: Network) -> torch.optim.Optimizer:
        return recordable_adam(network, self.learning_rate, (0.9, 0.99))

    def cells(self, n: int) -> int:
        return n * max(self.label_count_, self.word_width_)
