"""Convolution and dynamic max pooling as one operation, whose backward pass visits only the maxima."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class PooledConvolution(nn.Module):
    """Gives, for each document, the maximum of each filter over each chunk. Padding must be zero vectors."""

    def __init__(self, inputs: int, windows: Sequence[int], filters: int, chunks: int) -> None:
        super().__init__()
        bounds = [(window * inputs) ** -0.5 for window in windows]
        self.weights = nn.ParameterList(
            torch.empty(filters, window, inputs).uniform_(-bound, bound)
            for window, bound in zip(windows, bounds, strict=True)
        )
        self.bias = nn.Parameter(torch.zeros(len(windows) * filters))
        self.chunks, self.margin = chunks, max(windows) - 1

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        documents, n = x.shape[:2]
        # All documents form one sequence, with enough zeros after each that no window reaches the next.
        words = functional.pad(x, (0, 0, 0, self.margin)).flatten(0, 1)
        chunk = torch.arange(self.chunks, device=x.device)
        first = chunk * lengths[:, None] // self.chunks
        last = ((chunk + 1) * lengths[:, None] - 1) // self.chunks
        # A short chunk repeats its last place, which leaves its maximum as it is.
        places = (first[..., None] + torch.arange(n // self.chunks + 2, device=x.device)).minimum(
            last[..., None]
        )
        places += (torch.arange(documents, device=x.device) * (n + self.margin))[:, None, None]
        maxima = _Maxima.apply(words, places.flatten(0, 1), *self.weights)
        return (maxima + self.bias).view(documents, -1)


class _Maxima(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, words: Tensor, places: Tensor, *weights: Tensor) -> Tensor:
        maxima, context.winners = [], []
        for weight in weights:
            maps = functional.conv2d(_as_image(words[None]), _as_image(weight.to(words.dtype)))
            chunks = maps[0, :, 0].T.index_select(0, places.flatten()).unflatten(0, places.shape)
            best, where = functional.max_pool2d(_as_image(chunks), (1, places.shape[1]), return_indices=True)
            maxima.append(best.flatten(1))
            context.winners.append(places.gather(1, where.flatten(1)))
        context.save_for_backward(words, *weights)
        return torch.cat(maxima, 1)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        words, *weights = context.saved_tensors
        x, to_weights, entries = words.float(), [], []
        parts = gradient.float().chunk(len(weights), 1)
        for weight, winners, part in zip(weights, context.winners, parts, strict=True):
            window = weight.shape[1]
            # Row (f, i) of the weights met the words winners[:, f] + i, and no others.
            met = (winners.T[:, None] + torch.arange(window, device=x.device)[:, None]).flatten(0, 1)
            shares = part.T.repeat_interleave(window, 0)
            to_weights.append(
                functional.embedding_bag(met, x, mode="sum", per_sample_weights=shares).view_as(weight)
            )
            entries.append((met, shares))
        met, shares = (torch.cat(column) for column in zip(*entries, strict=True))
        # The same entries, grouped by word. ReLU has set many to zero, but a GPU would wait to count those.
        active = torch.arange(met.numel(), device=x.device) if x.is_cuda else shares.flatten().nonzero()[:, 0]
        word, order = met.flatten()[active].int().sort(stable=True)
        active = active[order]
        to_words = functional.embedding_bag(
            active // met.shape[1],
            torch.cat([weight.flatten(0, 1) for weight in weights]),
            torch.searchsorted(word, torch.arange(len(x), dtype=word.dtype, device=x.device)),
            mode="sum",
            per_sample_weights=shares.flatten()[active],
        )
        return to_words.to(words.dtype), None, *to_weights


def _as_image(rows: Tensor) -> Tensor:
    """batch x places x channels as an image one pixel high, channels last: the fastest kernels' layout."""
    return rows[:, None].permute(0, 3, 1, 2)
