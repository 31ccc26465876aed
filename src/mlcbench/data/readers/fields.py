"""Splitting lines of text into fields and converting them in bulk, without a Python object for each."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from mlcbench.errors import InputError

BLOCK_BYTES = 2**18  # small enough for a block's arrays to stay in the processor's cache
Which: TypeAlias = slice | np.ndarray  # fields, as a slice or by their sorted numbers
EVERY = slice(None)
_MAX_DIGITS = 15
_ESCAPE = re.compile(r"\\(?:u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|(.))")
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r"}


def blocks(text: bytes, first_line: int = 1) -> Iterator[tuple[bytes, int]]:
    """Runs of whole lines, each with the number of its first line."""
    start = 0
    while start < len(text):
        stop = text.find(b"\n", start + BLOCK_BYTES) + 1 or len(text)
        yield text[start:stop], first_line
        first_line += int(np.count_nonzero(np.frombuffer(text, np.uint8, stop - start, start) == ord("\n")))
        start = stop


def shown(value: object) -> str:
    """A value from a file, quoted and short enough for a message."""
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def unescape(text: str) -> str:
    """What stood between quotes, with its backslash escapes resolved."""
    return _ESCAPE.sub(lambda it: chr(int(it[1], 16)) if it[1] else _CONTROLS.get(it[2], it[2]), text)


class Fields:
    """The runs of other bytes between `separators`. `path` and `first_line` place the block in messages."""

    def __init__(self, block: bytes, separators: bytes, path: Path, first_line: int) -> None:
        self.path, self.first_line = path, first_line
        self.text = b"\n" + block + b"\n"
        self.bytes = np.frombuffer(self.text, np.uint8)
        table = np.ones(256, bool)
        table[list(separators + b"\n")] = False
        inside = np.frombuffer(self.text.translate(table.tobytes()), bool)
        edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
        self.starts, self.stops = edges[0::2].copy(), edges[1::2].copy()
        self.newlines = self.positions(b"\n")
        # Line i holds the fields from offsets[i] up to offsets[i + 1].
        self.offsets = np.searchsorted(self.starts, self.newlines)
        self.counts = np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, field: int) -> bytes:
        return self.text[self.starts[field] : self.stops[field]]

    def positions(self, byte: bytes) -> np.ndarray:
        """Where in the block this byte stands."""
        return np.flatnonzero(self.bytes == ord(byte))

    def line_at(self, positions: np.ndarray | int) -> np.ndarray:
        """The block's lines that hold these positions."""
        return np.searchsorted(self.newlines, positions) - 1

    def error(self, line: int | np.ndarray, cause: str) -> InputError:
        """An error about one of the block's lines."""
        return InputError(f"{self.path}, line {self.first_line + line}: {cause}")

    def error_at(self, which: Which, index: int | np.integer, cause: str) -> InputError:
        """An error about one field among `which`. The cause follows the field's text."""
        field = np.arange(len(self))[which][index]
        return self.error(self.line_at(self.starts[field]), f"{shown(self[field])} {cause}")

    def equal(self, which: Which, byte: bytes) -> np.ndarray:
        """Which fields are just this byte."""
        starts = self.starts[which]
        return (self.bytes[starts] == ord(byte)) & (self.stops[which] - starts == 1)

    def integers(self, which: Which, what: str) -> np.ndarray:
        """Unsigned whole numbers, summed one decimal place at a time."""
        stops = self.stops[which]
        lengths = stops - self.starts[which]
        values, wrong = np.zeros(len(stops), np.int64), lengths > _MAX_DIGITS
        for place in range(min(lengths.max(initial=0), _MAX_DIGITS), 0, -1):
            digits = self.bytes.take(stops - place, mode="clip") - np.uint8(ord("0"))
            digits *= lengths >= place
            wrong |= digits > 9
            values *= 10
            values += digits
        if wrong.any():
            raise self.error_at(which, wrong.argmax(), f"is not {what}")
        return values

    def whole_numbers(self, which: Which, what: str) -> np.ndarray:
        """As `integers`, but also where they are written as +3, 3.0 or 3e0."""
        try:
            return self.integers(which, what)
        except InputError:
            values = self.numbers(which, what)
        if (wrong := ~((values >= 0) & (values < 10**_MAX_DIGITS) & (values % 1 == 0))).any():
            raise self.error_at(which, wrong.argmax(), f"is not {what}")
        return values.astype(np.int64)

    def numbers(self, which: Which, what: str = "a number") -> np.ndarray:
        """Finite floating-point numbers, or NaN."""
        starts, stops = self.starts[which], self.stops[which]
        if (stops - starts).max(initial=1) == 1:
            return self.integers(which, what).astype(np.float64)
        try:
            values = _to_floats(self._arrow(starts, stops))
        except pa.ArrowInvalid:
            index = first_failure(self._arrow(starts, stops), pa.float64()) // 2
            raise self.error_at(which, index, f"is not {what}") from None
        if np.isinf(values).any():
            raise self.error_at(which, np.isinf(values).argmax(), "is not a finite number")
        return values

    def distinct(self, which: Which) -> tuple[list[bytes], np.ndarray]:
        """The different texts, and for each field the place of its own among them."""
        starts, stops = self.starts[which], self.stops[which]
        if (stops - starts).max(initial=1) == 1:
            characters = self.bytes[starts]
            used = np.bincount(characters, minlength=256) > 0
            return [bytes([byte]) for byte in np.flatnonzero(used)], (used.cumsum() - 1).take(characters)
        encoded = self._arrow(starts, stops).dictionary_encode()
        places = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(encoded))
        return encoded.dictionary.to_pylist(), places[::2]

    def _arrow(self, starts: np.ndarray, stops: np.ndarray) -> pa.Array:
        """The fields as an Arrow array over the block itself, in which the gap after each is a null."""
        edges = np.empty(2 * len(starts), np.int64)
        edges[0::2], edges[1::2] = starts, stops
        buffers = b"\x55" * (len(edges) // 8 + 1), edges, self.text
        return pa.Array.from_buffers(pa.large_binary(), len(edges) - 1, list(map(pa.py_buffer, buffers)))


def first_failure(cells: pa.Array, type_: pa.DataType) -> int:
    """The first cell of an Arrow array that cannot be cast, found by halving."""
    low, high = 0, len(cells)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            cells[low:middle].cast(type_)
            low = middle
        except pa.ArrowInvalid:
            high = middle
    return low


def _to_floats(cells: pa.Array) -> np.ndarray:
    return np.frombuffer(cells.cast(pa.float64()).buffers()[1], np.float64, len(cells))[::2].copy()
