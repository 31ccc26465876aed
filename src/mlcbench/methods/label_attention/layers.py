"""Layers that the text networks share. Activations are documents x words x features."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from mlcbench.methods.label_attention.buckets import Padded
from mlcbench.methods.neural.layers import dropout


class WordVectors(nn.Module):
    """Looks up word vectors, with dropout. On a CPU it adds their gradient itself.

    Autograd would make a whole vocabulary's gradient for each micro-batch: 12% more time for `dmlan`.
    """

    def __init__(self, words: int, width: int, rate: float, trained: bool = True) -> None:
        super().__init__()
        self.weight, self.rate = nn.Parameter(torch.zeros(words, width), trained), rate

    def forward(self, ids: Tensor) -> Tensor:
        if ids.is_cuda or not (self.training and self.weight.requires_grad):
            x = functional.embedding(ids, self.weight, padding_idx=0)
        else:
            x = functional.embedding(ids, self.weight.detach()).requires_grad_()
            x.register_hook(partial(self._add_gradient, ids))
        return dropout(in_working_precision(x), self.rate, self.training)

    def _add_gradient(self, ids: Tensor, gradient: Tensor) -> None:
        if self.weight.grad is None:
            self.weight.grad = torch.zeros_like(self.weight)
        self.weight.grad.index_add_(0, ids.flatten(), gradient.flatten(0, 1))[0] = 0


class BiLSTM(nn.Module):
    """Both directions' states for each word, side by side or `summed`. Those at padding mean nothing.

    Packed sequences have a quadratic backward pass on a CPU. So each document is reversed within its own
    length, and two one-way LSTMs read padded rows in which the padding always comes last.
    """

    def __init__(self, inputs: int, width: int, layers: int = 1, rate: float = 0, summed: bool = False):
        super().__init__()
        sizes = [inputs] + [2 * width] * (layers - 1)
        self.forwards = nn.ModuleList(nn.LSTM(size, width) for size in sizes)
        self.backwards = nn.ModuleList(nn.LSTM(size, width) for size in sizes)
        self.rate, self.summed = rate, summed

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        documents, n = x.shape[:2]
        places = torch.arange(n, device=x.device)[:, None]
        mirrored = torch.where(places < lengths, lengths - 1 - places, places)
        order = (mirrored * documents + torch.arange(documents, device=x.device)).flatten()
        x = x.transpose(0, 1).contiguous()
        for layer, (ahead, behind) in enumerate(zip(self.forwards, self.backwards, strict=True)):
            x = dropout(x, self.rate, self.training) if layer else x
            forth = recur(ahead, x)[0]
            back = _reordered(recur(behind, _reordered(x, order))[0], order)
            last = layer == len(self.forwards) - 1
            x = forth + back if last and self.summed else torch.cat([forth, back], 2)
        return in_working_precision(x).transpose(0, 1).contiguous()


def _reordered(x: Tensor, order: Tensor) -> Tensor:
    return x.flatten(0, 1).index_select(0, order).view(x.shape)


def recur(layer: nn.Module, x: Tensor, state: Any = None) -> tuple[Tensor, Any]:
    """Run a recurrent layer. On CUDA autocast would use float16, in which small gradients vanish."""
    if not x.is_cuda:
        return layer(x, state)
    with torch.autocast("cuda", enabled=False):
        return layer(x.float(), state)


def in_working_precision(x: Tensor) -> Tensor:
    """Cast once, where autocast would cast again for each product."""
    device = x.device.type
    return x.to(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else x


def over_words(logits: Tensor, text: Padded | None) -> Tensor:
    """The softmax over each document's words, for documents x words x labels."""
    if text is not None:
        logits = logits + torch.where(text.present, 0, -torch.inf).to(logits.dtype)
    return logits.softmax(1, dtype=logits.dtype)


def rows_of(weights: Tensor, labels: Tensor | None) -> Tensor:
    """The row of every label, or for each document those of its own `labels`."""
    return weights if labels is None else nn.functional.embedding(labels, weights)


class SelfAttention(nn.Module):
    """As = softmax_over_words(tanh(X W1) W2): words x labels."""

    def __init__(self, inputs: int, width: int, labels: int) -> None:
        super().__init__()
        self.W1, self.W2 = nn.Linear(inputs, width, bias=False), nn.Linear(width, labels, bias=False)

    def forward(self, X: Tensor, text: Padded | None, labels: Tensor | None = None) -> Tensor:
        return over_words(self.W1(X).tanh() @ rows_of(self.W2.weight, labels).mT, text)
