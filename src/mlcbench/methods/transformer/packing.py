"""Serving texts with almost no padding: long ones are cut into windows, and short ones share a sequence."""

from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor

from mlcbench.methods.neural.batches import Batching

SHORTEST_SEQUENCE = (
    32  # tokens; attention costs the square, so sequences stay near this or their longest window
)
LENGTH_STEP, LENGTHS_TRIED = (
    4,
    6,
)  # lengths are multiples of the step, since each new shape compiles new kernels
TOKENS = {"cpu": 1024, "cuda": 8192}  # of a micro-batch, unless one text has more

# The number and length of the sequences, and each window's sequence and start.
Layout: TypeAlias = tuple[tuple[int, int], list[int], list[int]]


class Packed(NamedTuple):
    """Sequences x length, each. Padding has window −1, and the row `rows`."""

    ids: Tensor
    positions: Tensor  # within the window
    window: Tensor  # a token attends to those with the same number
    row: Tensor  # the token's text, counted within the batch
    rows: int


class Packing(Batching):
    """`texts` holds each text's windows of token ids. Unless `shared`, a window has a sequence to itself."""

    def __init__(self, texts: list[list[np.ndarray]], device: torch.device, padding: int, shared: bool):
        super().__init__(len(texts), device)
        self.texts, self.padding, self.shared = texts, padding, shared
        self.lengths = np.array([sum(map(len, windows)) for windows in texts])

    def steps(self, size: int, rng: np.random.Generator) -> list[list[np.ndarray]]:
        steps = np.array_split(rng.permutation(self.rows), -(-self.rows // size))
        return [self._micro_batches(rows) for rows in steps]

    def blocks(self) -> list[np.ndarray]:
        return self._micro_batches(np.arange(self.rows))

    def inputs(self, rows: np.ndarray, index: Tensor) -> Packed:
        windows = [(ids, place) for place, row in enumerate(rows) for ids in self.texts[row]]
        lengths = [len(ids) for ids, _ in windows]
        shape, sequences, starts = _layout(lengths, self.shared)
        cells = np.empty((4, *shape), np.int64)
        cells.T[:] = self.padding, 0, -1, len(rows)
        for number, ((ids, place), sequence, start) in enumerate(
            zip(windows, sequences, starts, strict=True)
        ):
            part = cells[:, sequence, start : start + len(ids)]
            part[0], part[1], part[2], part[3] = ids, np.arange(len(ids)), number, place
        tokens, positions, window, row = torch.from_numpy(cells).to(self.device)
        return Packed(tokens, positions, window, row, len(rows))

    def _micro_batches(self, rows: np.ndarray) -> list[np.ndarray]:
        """Rows of like length, in parts with about equally many tokens."""
        rows = rows[np.argsort(self.lengths[rows], kind="stable")]
        ends = self.lengths[rows].cumsum()
        parts = (ends - 1) * -(-ends[-1] // TOKENS[self.device.type]) // ends[-1]
        return np.split(rows, np.flatnonzero(np.diff(parts)) + 1)


def windows_of(
    texts: list[str], tokenizer: str, window: int, most: int, padding: int
) -> list[list[np.ndarray]]:
    """Each text's windows of token ids, up to about `most` tokens. `tokenizer` is a tokenizer.json's text."""
    from tokenizers import Tokenizer

    cutter = Tokenizer.from_str(tokenizer)
    cutter.enable_truncation(window)
    whole = (text.encode(errors="replace").decode() for text in texts)  # it refuses half an emoji
    encoded = ([first, *first.overflowing][: -(-most // window)] for first in map(cutter.encode, whole))
    return [[np.array(part.ids or [padding], np.int32) for part in parts] for parts in encoded]


def _layout(lengths: list[int], shared: bool) -> Layout:
    """The layout with least padding, among those of a few lengths."""
    least = -(-max(lengths) // LENGTH_STEP) * LENGTH_STEP
    if not shared:
        return (len(lengths), least), list(range(len(lengths))), [0] * len(lengths)
    tried = max(least, SHORTEST_SEQUENCE) + LENGTH_STEP * np.arange(LENGTHS_TRIED)
    return min((_first_fit(lengths, length) for length in tried.tolist()), key=lambda layout: prod(layout[0]))


def _first_fit(lengths: list[int], length: int) -> Layout:
    """Put each window, longest first, in the first sequence of this length that has room for it."""
    filled, sequences, starts = [0], [0] * len(lengths), [0] * len(lengths)
    for window in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        sequence = next(number for number, used in enumerate(filled) if used + lengths[window] <= length)
        sequences[window], starts[window] = sequence, filled[sequence]
        filled[sequence] += lengths[window]
        if filled[-1]:
            filled.append(0)
    return (len(filled) - 1, length), sequences, starts
