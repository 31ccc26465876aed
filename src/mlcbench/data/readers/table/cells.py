"""A table's named columns, before anything is decided about their meaning."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, runtime_checkable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlcbench.data.readers.fields import shown
from mlcbench.data.readers.layout import folded
from mlcbench.data.readers.table.numerals import MISSING, Numerals, matches
from mlcbench.errors import InputError

TEXT = pa.large_string()
SAMPLE_ROWS = 200
_FILLERS = " \t\n\xa0\u3000-–—:"  # what people put for nothing
_STARTS_NUMBERS = r"^[\w.]*[\[({]+\s*[\w.(]*[-+.\d]+[,)\s]"
_AROUND_NUMBERS = r"[A-Za-z_.]+\d*\(|\w+=[^,()]*|[\[\](){},]"  # as in array([1.5, 2. ], dtype=float32)


@runtime_checkable
class Frame(Protocol):
    """A data frame of pandas, Polars, Arrow or any other library that has Arrow's stream interface."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


@dataclass(frozen=True)
class Dialect:
    """How a file is written. None stands for what is not known, or does not apply."""

    encoding: str | None = None
    delimiter: str | None = None
    header: int | bool | None = None  # the line that names the columns, or False
    sheet: str | None = None
    lines: str | None = None  # the kind of labelled lines, if the file has no columns of its own


@dataclass(frozen=True)
class Wanted:
    """What a file is expected to hold, which settles what it leaves open."""

    names: Sequence[str] = ()  # of some of its columns
    words: Sequence[str] = ()  # of the columns that must stay as written, even if they look like numbers
    decimal: str | None = None
    dialect: Dialect = Dialect()  # the training file's


@dataclass(eq=False)
class Column:
    """`cells` are text, numbers, or lists of either."""

    name: str
    cells: pa.ChunkedArray
    place: Callable[[int], str]  # a row's file and line, for messages
    fault: str | None = None  # why it cannot be read, which matters only if it is used
    class_names: list[str] = field(default_factory=list)  # what its numbers stand for, if the file says
    missing_word: str | None = None  # a word such as NA, if the file quotes every text but this one

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def is_text(self) -> bool:
        """Whether its cells are strings."""
        return bool(self.cells.type == TEXT)

    @property
    def is_list(self) -> bool:
        """Whether its cells are lists."""
        return bool(pa.types.is_large_list(self.cells.type))

    def error(self, row: int | np.integer, cause: str) -> InputError:
        """An error that shows this row's cell and its place, followed by `cause`."""
        value = text_of(self.cells[int(row)].as_py())
        cell = shown(value) if value else "the empty cell"
        return InputError(f"{self.place(int(row))}: {cell} in column {shown(self.name)} {cause}")

    def refuse(self, wrong: np.ndarray, cause: str) -> None:
        """Stop at the first row that holds one of the `words` that are marked as `wrong`."""
        if wrong.any():
            raise self.error(wrong[self.codes].argmax(), cause)

    def holds_just(self, word: str) -> np.ndarray:
        """Whether each cell is this word, but for spaces and dashes. Numbers and lists can only be empty."""
        if not self.is_text:
            return np.asarray(self.cells.is_null())
        return np.asarray(
            pc.equal(pc.utf8_trim(self.cells, _FILLERS), word.strip(_FILLERS)).fill_null(not word)
        )

    def take(self, rows: np.ndarray) -> "Column":
        """These rows, which keep their places for messages."""
        place = self.place
        return replace(self, cells=self.cells.take(rows), place=lambda row: place(int(rows[row])))

    @cached_property
    def head(self) -> "Column":
        """The first rows, to judge it by."""
        return replace(self, cells=self.cells[: 5 * SAMPLE_ROWS])

    @cached_property
    def distinct(self) -> tuple[pa.Array, np.ndarray]:
        """The different `words`, and as `codes` each row's place among them."""
        return distinct(strings(self.cells) if self.is_list else self.cells)

    @property
    def words(self) -> pa.Array:
        return self.distinct[0]

    @property
    def codes(self) -> np.ndarray:
        return self.distinct[1]

    @cached_property
    def numerals(self) -> Numerals:
        """The `words` as numbers."""
        return Numerals(self.words)

    @cached_property
    def plain(self) -> pa.ChunkedArray | None:
        """The numbers, if they are typed or all written as a program would."""
        if not self.is_text:
            return None if self.is_list else self.cells
        with suppress(pa.ArrowInvalid):
            self.cells[:8].cast(pa.float64())  # Arrow would try every cell before it reports the first
            return self.cells.cast(pa.float64())
        return None

    @cached_property
    def places(self) -> list["Column"]:
        """A column for each place, if the cells are equally long lists of numbers, typed or printed."""
        if self.is_list and self.cells.type.value_type != TEXT:
            lists = self.cells.combine_chunks()
        elif self.is_text and matches(self.head.words, _STARTS_NUMBERS).mean() > 0.4:
            bare = pc.utf8_trim_whitespace(pc.replace_substring_regex(self.cells, _AROUND_NUMBERS, " "))
            lists = pc.utf8_split_whitespace(pc.if_else(matches(bare, MISSING), None, bare)).combine_chunks()
        else:
            return []
        items, lengths = lists.flatten(), np.asarray(pc.list_value_length(lists).fill_null(0))
        usual = int(np.bincount(lengths, lengths > 0).argmax())
        if self.is_text and matches(items, r"^\.\.\.$").any():
            raise self.error(matches(self.cells, r"\.\.\.").argmax(), "was printed with numbers left out")
        try:
            values = np.asarray(items.cast(pa.float64(), safe=False))
        except pa.ArrowInvalid:
            return []
        odd = (lengths > 0) & (lengths != usual)
        if odd.any() and (values % 1 > 0).any():
            raise self.error(odd.argmax(), f"is not a list of {usual:,} numbers like the others")
        if odd.any() or not usual:
            return []
        spread = np.full((usual, len(self)), np.nan)
        spread[:, lengths > 0] = values.reshape(-1, usual).T
        return [
            Column(f"{self.name}[{n}]", pa.chunked_array([row]), self.place) for n, row in enumerate(spread)
        ]


@dataclass
class RawTable:
    """`columns` are keyed by their names, with a number added to a name that repeats."""

    where: str
    columns: dict[str, Column]
    dialect: Dialect
    parts: np.ndarray | None = None  # each row's part, if the rows come from several files

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def take(self, rows: np.ndarray) -> "RawTable":
        """These rows of every column."""
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, columns=columns, parts=None if self.parts is None else self.parts[rows])

    def without(self, word_of: Callable[[Column], str]) -> "RawTable":
        """Without the rows in which each cell holds just its column's word."""
        if any(not (column.is_text or column.cells.null_count) for column in self.columns.values()):
            return self
        same = np.ones(len(self), bool)
        for column in self.columns.values():
            same &= column.holds_just(word_of(column))
            if not same.any():
                return self
        return self.take(np.flatnonzero(~same))


def strings(cells: pa.Array, joined_by: str = " ") -> pa.Array:
    """Any cells as trimmed text. A whole number has no decimal point, whichever format it came from."""
    if pa.types.is_large_list(cells.type):
        cells = pc.binary_join(cells.cast(pa.large_list(TEXT)), pa.scalar(joined_by, TEXT))
    elif pa.types.is_floating(cells.type):
        whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**53))
        cells = pc.if_else(whole, cells.cast(pa.int64(), safe=False).cast(TEXT), cells.cast(TEXT))
    cells = pc.utf8_trim_whitespace(cells.cast(TEXT))
    return cells.fill_null("") if cells.null_count else cells


def distinct(cells: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The different trimmed texts, and each cell's place among them."""
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    encoded = encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
    words, places = strings(encoded.dictionary), np.asarray(encoded.indices)
    if not words.equals(encoded.dictionary):
        encoded = words.dictionary_encode()
        words, places = encoded.dictionary, np.asarray(encoded.indices)[places]
    return words, places.astype(np.min_scalar_type(-len(words) - 1))


def spelling_key(word: str) -> str:
    """What all spellings of a label, category or group share: Bug and bug, 10.0 and 10."""
    return folded(re.sub(r"^(-?\d+)[.,]0+$", r"\1", word) if word.endswith((".0", ",0", ".00")) else word)


def spellings(words: pa.Array, counts: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Each name in its commonest spelling, sorted, and each word's place there: -1 if empty, -2 for `?`."""
    names, keys = words.to_pylist(), pc.ascii_lower(words).to_pylist()
    # Beside 401.9, the codes 428 and 428.0 differ.
    key_of = folded if matches(words, r"^\w*\d\.\d*[1-9]").any() else spelling_key
    for place in np.flatnonzero(matches(words, r"[^ -~]|  |\.$|[.,]0+$")).tolist():  # the others are tidy
        names[place] = unicodedata.normalize("NFC", " ".join(names[place].split()))
        keys[place] = key_of(names[place])
    best = dict(zip(keys, names, strict=True))
    if len(best) < len(keys):
        tally: Counter[tuple[str, str]] = Counter()
        for key, name, count in zip(keys, names, counts.tolist(), strict=True):
            tally[key, name] += count
        best = dict(sorted(tally, key=lambda it: (tally[it], it[1].isascii(), -len(it[1]), it[1])))
    order = sorted(best.keys() - {"", "?"})
    order.sort(key=lambda key: len(key) if key.isdecimal() else np.inf)
    place_of = dict(zip(["?", "", *order], range(-2, len(order)), strict=True))
    return [best[key] for key in order], np.array([place_of[key] for key in keys], np.int32)


def text_of(value: object) -> str:
    """A cell as a person would write it: 3.0 is `3`, and None is empty."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return "" if value is None else str(value)


def from_python(values: Sequence[object]) -> pa.Array:
    """Cells from a spreadsheet's or JSON's values, which may mix types. An object is printed."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return pa.array(values, TEXT)
    if kinds == {float, str} and all(re.match(MISSING, cell) for cell in values if isinstance(cell, str)):
        if any(isinstance(cell, float) and cell % 1 for cell in values):  # as text, 1.234 would be in doubt
            return pa.array([np.nan if isinstance(cell, str) else cell for cell in values])
    elif kinds <= {float, int, bool} or list in kinds:
        with suppress(pa.ArrowException, OverflowError):
            return normalised(pa.array(values))
    if list in kinds:
        lists = [value if isinstance(value, list) else [value] for value in values]
        return pa.array([[text_of(item) for item in row] for row in lists], pa.large_list(TEXT))
    return pa.array(list(map(text_of, values)), TEXT)


def normalised(cells: pa.Array) -> pa.Array:
    """As one of the few types that a Column holds. Raises ArrowException for any other."""
    kind = cells.type
    if isinstance(kind, pa.BaseExtensionType):
        return normalised(cells.cast(kind.storage_type))
    if pa.types.is_dictionary(kind):
        return normalised(cells.cast(pa.dictionary(kind.index_type, TEXT)).cast(TEXT))
    if pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind) or pa.types.is_large_list(kind):
        item = pa.float64() if pa.types.is_floating(kind.value_type) else TEXT
        return cells.cast(pa.large_list(kind.value_type if pa.types.is_integer(kind.value_type) else item))
    if pa.types.is_boolean(kind):
        return cells.cast(pa.int8())
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return cells.cast(pa.float64(), safe=False)
    return cells if pa.types.is_integer(kind) else cells.cast(TEXT)
