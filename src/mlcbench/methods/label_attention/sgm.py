"""SGM: a document's labels, generated as a sequence."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mlcbench.methods.label_attention.base import TextNetwork
from mlcbench.methods.label_attention.buckets import Padded
from mlcbench.methods.label_attention.layers import BiLSTM, over_words, recur
from mlcbench.methods.neural.batches import Batch
from mlcbench.methods.neural.layers import dropout
from mlcbench.methods.training import Training
from mlcbench.parameters import Count

IGNORED = -100
TEMPERATURE = 0.1
BELOW_CUT = 0.49  # the highest score of a label that is not emitted

State = list[tuple[Tensor, Tensor]]  # of each LSTM layer


class Network(nn.Module):
    """Symbols 0 ... L − 1 are the labels. Symbol L both starts and ends a sequence."""

    by_frequency: Tensor

    def __init__(self, method: "SGM") -> None:
        super().__init__()
        width, layers, self.end, self.steps = method.width, method.layers, method.label_count_, method.steps
        self.longest = min(method.most_labels_ + 1, self.steps)
        self.words = method.word_vectors()
        self.encoder = BiLSTM(method.word_width_, width, layers, method.dropout, summed=True)
        self.E = nn.Embedding(self.end + 1, width)
        self.gate = nn.Linear(2 * width, width) if method.global_embedding else None
        # Layers are separate modules because a CUDA graph cannot record cuDNN's dropout between them.
        sizes = [width * (1 + method.global_embedding)] + [width] * (layers - 1)
        self.decoder = nn.ModuleList(nn.LSTM(size, width, batch_first=True) for size in sizes)
        self.Wa, self.Wc = nn.Linear(width, width, bias=False), nn.Linear(2 * width, width)
        self.Wy = nn.Linear(width, self.end + 1)
        self.register_buffer("by_frequency", torch.arange(self.end))

    def encode(self, text: Padded) -> tuple[Tensor, State]:
        """The encoder's states, and the decoder's first state: the mean of those at the two ends."""
        H = self.encoder(self.words(text.ids), text.lengths)
        ends = (H[:, 0] + H.take_along_dim((text.lengths - 1)[:, None, None], 1)[:, 0]).float() / 2
        return H, [(ends[None], ends[None])] * len(self.decoder)

    def decode(
        self, previous: Tensor, logits: Tensor | None, H: Tensor, state: State, text: Padded
    ) -> tuple[Tensor, State]:
        """The logits that follow each previous symbol. The global embedding also reads the last logits."""
        e = self.E(previous)
        if self.gate is not None:
            expected = e if logits is None else (logits.float() / TEMPERATURE).softmax(2) @ self.E.weight
            g = self.gate(torch.cat([e, expected], 2)).sigmoid()
            e = torch.cat([e, g * e + (1 - g) * expected], 2)
        s, state = e, list(state)
        for number, layer in enumerate(self.decoder):
            s = dropout(s, self.words.rate, self.training) if number else s
            s, state[number] = recur(layer, s, state[number])
        context = over_words(H @ self.Wa(s).mT, text).mT @ H
        return self.Wy(self.Wc(torch.cat([context, s], 2)).tanh()), state

    def targets(self, Y: Tensor) -> Tensor:
        """Each row's labels from the most frequent, then the end, then IGNORED."""
        counts = Y.sum(1, keepdim=True).long()
        places = torch.arange(self.longest, device=Y.device)
        labels = self.by_frequency[Y[:, self.by_frequency].argsort(dim=1, descending=True, stable=True)]
        labels = labels[:, places.clamp(max=self.end - 1)]
        return torch.where(places < counts, labels, torch.where(places == counts, self.end, IGNORED))

    def forward(self, text: Padded, targets: Tensor) -> Tensor:
        """Teacher forcing: documents x steps x symbols."""
        H, state = self.encode(text)
        previous = functional.pad(targets[:, :-1].clamp(min=0), (1, 0), value=self.end)
        if self.gate is None:  # no step's input depends on the last one's output
            return self.decode(previous, None, H, state, text)[0]
        steps: list[Tensor] = []
        for symbol in previous.split(1, 1):
            logits, state = self.decode(symbol, steps[-1] if steps else None, H, state, text)
            steps.append(logits)
        return torch.cat(steps, 1)

    def generate(self, text: Padded) -> Tensor:
        """Emitted labels score above ½, in their order; the rest below, by their best probability."""
        H, state = self.encode(text)
        symbol, logits = torch.full((len(H), 1), self.end, device=H.device), None
        emitted = torch.zeros(len(H), self.end + 1, dtype=torch.float64, device=H.device)
        best, going = torch.zeros_like(emitted), torch.ones_like(symbol, dtype=torch.bool)
        for step in range(self.steps):
            logits, state = self.decode(symbol, logits, H, state, text)
            chances = logits[:, 0].double().masked_fill(emitted > 0, -torch.inf).softmax(1)
            best, symbol = best.maximum(chances * going), chances.argmax(1, keepdim=True)
            going = going & (symbol != self.end)
            if not going.any():
                break
            emitted.scatter_add_(1, symbol, going.double() * (1 - step / (2 * self.steps)))
        return torch.where(emitted > 0, emitted, BELOW_CUT * best)[:, : self.end]


@dataclass(kw_only=True, eq=False)
class SGM(TextNetwork[Network]):
    """min −Σ_t log softmax(Wy tanh(Wc [c_t; s_t]))[y_t], with c_t = Hᵀ softmax(H Wa s_t).

    H holds the BiLSTM encoder's states, s_t is the LSTM decoder's, and y_1, y_2, ... are the document's
    labels from the most frequent, then an end symbol. Decoding is greedy and never repeats a label.
    """

    width: Count = 128  # of the encoder and the decoder
    layers: Count = 1  # of each
    steps: Count = 30  # the most labels emitted
    global_embedding: bool = False  # the decoder also reads its last distribution
    clip: float | None = 10.0

    authors: ClassVar[dict[str, object]] = TextNetwork.authors | {
        "width": 512,
        "layers": 3,
        "dropout": 0.1,
        "learning_rate": 3e-4,
    }
    basis = "reconstructed"  # its attention layer is simpler than that of the authors' code
    source = (
        "Yang, Sun, Li, Ma, Wu, Wang. SGM: sequence generation model for multi-label classification. "
        "COLING 2018"
    )
    masks_unknown = False
    gives_probabilities = False
    quick = TextNetwork.quick | {"width": 24, "layers": 1}

    def set_up(self, fitted: Training) -> None:
        super().set_up(fitted)
        self.most_labels_ = int(fitted.Y.sum(axis=1).max())

    def network(self) -> Network:
        return Network(self)

    def initialise(self, network: Network, fitted: Training) -> None:
        super().initialise(network, fitted)
        network.by_frequency.copy_(torch.from_numpy(np.argsort(-fitted.Y.sum(axis=0), kind="stable")))

    def loss(self, network: Network, batch: Batch) -> Tensor:
        targets = network.targets(batch.Y)
        logits = network(batch.inputs, targets).float().flatten(0, 1)
        return functional.cross_entropy(
            logits, targets.flatten(), ignore_index=IGNORED, reduction="sum"
        ) / len(targets)

    def output(self, network: Network, inputs: Padded) -> Tensor:
        return network.generate(inputs)

    def cells(self, n: int) -> int:
        return max(n * self.width, self.steps * self.label_count_)
