"""The rows of an ARFF file, dense or sparse, as one matrix of numbers and codes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Literal

import numpy as np
from scipy import sparse

from mlcbench.data.limits import check_size
from mlcbench.data.readers.arff_header import QUOTED, Header, strptime_format, unquote
from mlcbench.data.readers.fields import EVERY, Fields, Which, blocks, shown
from mlcbench.data.readers.layout import days_since_1970
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import Matrix

_SEPARATORS = b" \t,{}"
# Within quotes, separators are swapped for bytes that UTF-8 never uses, so that a value stays one field.
_SPECIAL, _STAND_INS = _SEPARATORS + b"\n?", bytes(range(0xF8, 0xFF))
_HIDE, _REVEAL = bytes.maketrans(_SPECIAL, _STAND_INS), bytes.maketrans(_STAND_INS, _SPECIAL)
_EMPTY = b"\xff"
_QUOTED_OR_COMMENT = re.compile(rf"""(?=['"%])(?<![^\s,{{}}])(?:({QUOTED})|(['"])|%.*)""".encode())
_QUOTED_OR_ANY_COMMENT = re.compile(rf"""(?=['"%])(?:(?<![^\s,{{}}])(?:({QUOTED})|(['"]))|%.*)""".encode())
_EMPTY_CELL = re.compile(rb"(?m)^[ \t]*+(?=,)|(?<=,)[ \t]*+(?=,|$)")


@dataclass(frozen=True, eq=False)
class Coding:
    """How the text of some attributes becomes numbers."""

    kind: Literal["number", "nominal", "string", "date", "skip"]
    codes: dict[str, float] = field(default_factory=dict)  # of a nominal's values, in declared order
    strings: list[str] = field(default_factory=lambda: [""])  # grows; a string's code is its place here
    date_format: str = ""


class Rows:
    """The parser of rows under this `header`, with one of the `codings` for each attribute."""

    def __init__(self, header: Header, codings: list[Coding]) -> None:
        self.header, self.width = header, len(codings)
        self.codings = list(dict.fromkeys(codings))
        places = {coding: place for place, coding in enumerate(self.codings)}
        self.coding_of = np.array([places[coding] for coding in codings])
        self.is_number = np.array([coding.kind == "number" for coding in self.codings])[self.coding_of]
        # What a sparse row means by leaving an attribute out: zero, or a nominal's first declared value.
        self.omitted = np.array([next(iter(coding.codes.values()), 0.0) for coding in codings])
        # A % starts a comment even within a word, unless some value may be an unquoted word such as 50%.
        types = set(header.types.values())
        in_words = any(type_.kind == "string" or "%" in "".join(type_.values) for type_ in types)
        self.quoted_or_comment = _QUOTED_OR_COMMENT if in_words else _QUOTED_OR_ANY_COMMENT

    def parse(self, text: bytes) -> Iterator[tuple[Matrix, np.ndarray]]:
        """Blocks of rows, with each row's line number. A block with any sparse row is a CSR matrix."""
        rows = 0
        for block, first_line in blocks(text, self.header.data_line):
            fields, is_sparse = self._split(block, first_line)
            lines = np.flatnonzero(is_sparse | (fields.counts > 0))
            if (wrong := ~is_sparse[lines] & (fields.counts[lines] != self.width)).any():
                line = lines[wrong.argmax()]
                raise fields.error(line, f"{fields.counts[line]:,} values for {self.width:,} attributes")
            rows += len(lines)
            check_size(self.header.path, rows, int(np.count_nonzero(self.omitted)), dense=True)
            if is_sparse.any():
                yield self._sparse(fields, lines, is_sparse[lines]), first_line + lines
            elif len(lines):
                values = self._values(fields, EVERY, np.tile(np.arange(self.width), len(lines)))
                yield values.reshape(len(lines), self.width), first_line + lines

    def _split(self, block: bytes, first_line: int) -> tuple[Fields, np.ndarray]:
        split = partial(Fields, separators=_SEPARATORS, path=self.header.path, first_line=first_line)
        if b"'" in block or b'"' in block or b"%" in block:
            block = self.quoted_or_comment.sub(partial(self._hide, first_line), block)
        fields = split(block)
        is_sparse = _sparse_lines(fields)
        if fields.counts[~is_sparse].any() if is_sparse.any() else not _one_comma_apart(fields):
            lines = (line if b"{" in line else _EMPTY_CELL.sub(b"?", line) for line in block.split(b"\n"))
            fields = split(b"\n".join(lines))
        return fields, is_sparse

    def _hide(self, first_line: int, match: re.Match[bytes]) -> bytes:
        if match[2]:
            line = first_line + match.string.count(b"\n", 0, match.start())
            raise InputError(f"{self.header.path}, line {line}: a quote is not closed")
        return unquote(match[1].decode()).encode().translate(_HIDE) or _EMPTY if match[1] else b""

    def _sparse(self, fields: Fields, lines: np.ndarray, is_sparse: np.ndarray) -> Matrix:
        counts = fields.counts[lines]
        if (odd := is_sparse & (counts % 2 == 1)).any():
            raise fields.error(lines[odd.argmax()], "a sparse row must hold pairs of an index and a value")
        cells: Which
        if is_sparse.all():
            indices, cells = np.s_[0::2], np.s_[1::2]
            columns = fields.integers(indices, "an attribute's index")
        else:
            places = np.arange(len(fields)) - np.repeat(fields.offsets[lines], counts)
            paired = np.repeat(is_sparse, counts)
            cells = np.flatnonzero(~paired | (places % 2 == 1))
            columns = places[cells]
            columns[paired[cells]] = fields.integers(cells[paired[cells]] - 1, "an attribute's index")
        offsets = np.concatenate([[0], np.cumsum(counts >> is_sparse)])
        if columns.max(initial=0) >= self.width:
            line = lines[np.searchsorted(offsets, columns.argmax(), "right") - 1]
            raise fields.error(line, f"index {columns.max()}, but the attributes are 0 to {self.width - 1}")

        values = self._values(fields, cells, columns)
        rows = sparse.csr_matrix((values, columns, offsets), (len(lines), self.width))
        if not rows.has_canonical_format:
            rows.sum_duplicates()
            if (repeated := np.diff(rows.indptr) != counts >> is_sparse).any():
                raise fields.error(lines[repeated.argmax()], "an index occurs twice")
        if (filled := np.flatnonzero(self.omitted)).size:
            rows = rows + self._omissions(rows, filled)
        rows.eliminate_zeros()
        return rows

    def _omissions(self, rows: Matrix, columns: np.ndarray) -> Matrix:
        values = np.tile(self.omitted[columns], (rows.shape[0], 1))
        given = rows[:, columns].tocoo()
        values[given.row, given.col] = 0
        offsets = np.arange(rows.shape[0] + 1) * len(columns)
        return sparse.csr_matrix((values.ravel(), np.tile(columns, rows.shape[0]), offsets), rows.shape)

    def _values(self, fields: Fields, cells: Which, columns: np.ndarray) -> np.ndarray:
        is_number = self.is_number.take(columns)
        if not is_number.any():
            return self._coded(fields, cells, columns)
        is_word = ~is_number | fields.equal(cells, b"?") if b"?" in fields.text else ~is_number
        cells, values = np.arange(len(fields))[cells], np.empty(len(columns))
        values[~is_word] = fields.numbers(cells[~is_word])
        values[is_word] = self._coded(fields, cells[is_word], columns[is_word])
        return values

    def _coded(self, fields: Fields, cells: Which, columns: np.ndarray) -> np.ndarray:
        """Each distinct pair of a text and a coding is looked up once."""
        texts, places = fields.distinct(cells)
        pairs = self.coding_of.take(columns) * len(texts) + places
        if len(self.codings) * len(texts) <= len(pairs):
            used = np.bincount(pairs) > 0
            distinct, inverse = np.flatnonzero(used), (used.cumsum() - 1).take(pairs)
        else:
            distinct, inverse = np.unique(pairs, return_inverse=True)
        codes = [
            _code(self.codings[pair // len(texts)], texts[pair % len(texts)]) for pair in distinct.tolist()
        ]
        if None in codes:
            index = np.array([code is None for code in codes])[inverse].argmax()
            name, type_ = list(self.header.types.items())[columns[index]]
            as_date = f"a date in the format {type_.date_format or 'ISO 8601'}"
            expected = as_date if type_.kind == "date" else "among the declared values"
            line = fields.line_at(fields.starts[cells][index])
            raise fields.error(
                line, f"{shown(_word(texts[places[index]]))} is not {expected} of {shown(name)}"
            )
        return np.array(codes, np.float64).take(inverse)


def _word(text: bytes) -> str:
    return text.translate(_REVEAL, _EMPTY).decode()


def _code(coding: Coding, text: bytes) -> float | None:
    if coding.kind == "skip":
        return 0.0
    if text == b"?":
        return np.nan
    if coding.kind == "nominal":
        return coding.codes.get(_word(text))
    if coding.kind == "string":
        coding.strings.append(_word(text))
        return len(coding.strings) - 1
    format_ = strptime_format(coding.date_format)
    with suppress(ValueError, re.error):
        if format_:
            return days_since_1970(datetime.strptime(_word(text), format_))
    with suppress(ValueError):  # where the declared order is ISO's, a value may show more or less of the time
        if not format_ or format_.startswith("%Y-%m-%d"):
            return days_since_1970(datetime.fromisoformat(_word(text)))
    return None


def _one_comma_apart(fields: Fields) -> bool:
    """Whether there are just enough commas to part the fields, so that no cell can be empty."""
    return np.count_nonzero(fields.bytes == ord(",")) == len(fields) - np.count_nonzero(fields.counts)


def _sparse_lines(fields: Fields) -> np.ndarray:
    """Which lines are in braces. Those must enclose the whole line."""
    is_sparse = np.zeros(len(fields.counts), bool)
    if b"{" not in fields.text and b"}" not in fields.text:
        return is_sparse
    opening, closing = fields.positions(b"{"), fields.positions(b"}")
    opened, closed = fields.line_at(opening), fields.line_at(closing)
    is_sparse[opened] = True
    wrong = np.bincount(opened, minlength=len(is_sparse)) != is_sparse
    wrong |= np.bincount(closed, minlength=len(is_sparse)) != is_sparse
    wrong[opened[np.searchsorted(fields.starts, opening) != fields.offsets[opened]]] = True
    wrong[closed[np.searchsorted(fields.starts, closing) != fields.offsets[closed + 1]]] = True
    if wrong.any():
        cause = "one pair of braces must enclose the whole of a sparse row (row weights are not supported)"
        raise fields.error(int(wrong.argmax()), cause)
    return is_sparse
