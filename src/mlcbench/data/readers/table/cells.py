"""A table's named columns, before anything is decided about their meaning."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlcbench.data.readers.fields import shown
from mlcbench.data.readers.layout import folded
from mlcbench.errors import InputError

Cells: TypeAlias = Any  # an Arrow array of strings, numbers, dates or lists; an empty cell is null
TEXT = pa.large_string()
SAMPLE_ROWS = 200


@dataclass
class Table:
    path: Path
    columns: dict[str, Cells]
    place: Callable[[int], str]  # a row's file and line, for messages
    options: dict[str, Any] = field(default_factory=dict)  # what the file showed, such as its delimiter

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def error(self, name: str, row: Any, cause: str) -> InputError:
        value = self.columns[name][int(row)].as_py()
        cell = "the empty cell" if value is None else shown(text_of(value))
        return InputError(f"{self.place(int(row))}: {cell} in column {shown(name)} {cause}")

    def words(self, name: str) -> list[str]:
        return strings(self.columns[name]).fill_null("").to_pylist()


def strings(cells: Cells, joined_by: str = " ") -> Cells:
    """Any column as trimmed text. A whole number has no decimal point, whichever format it came from."""
    if is_list(cells):
        cells = pc.binary_join(cells.cast(pa.large_list(TEXT)), pa.scalar(joined_by, TEXT))
    elif pa.types.is_floating(cells.type):
        whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**53))
        cells = pc.if_else(whole, cells.cast(pa.int64(), safe=False).cast(TEXT), cells.cast(TEXT))
    return pc.utf8_trim_whitespace(cells.cast(TEXT))


def is_text(cells: Cells) -> bool:
    return pa.types.is_large_string(cells.type) or pa.types.is_string(cells.type)


def is_list(cells: Cells) -> bool:
    return pa.types.is_large_list(cells.type)


def distinct(cells: Cells) -> tuple[list[str], np.ndarray]:
    """The column's different texts, and each row's place among them."""
    encoded = strings(cells).fill_null("").dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def spellings(words: Iterable[str], counts: Iterable[int]) -> list[str]:
    """Words that differ only in letter case or spacing are one. Each in its commonest spelling, sorted."""
    tally: Counter[str] = Counter()
    for word, count in zip(words, counts, strict=True):
        tally[unicodedata.normalize("NFC", " ".join(word.split()))] += count
    ranked = sorted(tally, key=lambda word: (tally[word], word.isascii(), -len(word), word))
    best = {folded(word): word for word in ranked}
    return [best[key] for key in sorted(best, key=lambda key: (len(key) if key.isdecimal() else np.inf, key))]


def from_python(values: Sequence[Any]) -> Cells:
    """A column from a spreadsheet's or JSON's values, which may mix types."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return pa.array(values, TEXT)
    if kinds <= {float, int, bool} or list in kinds:
        try:
            return normalised(pa.array(values))
        except (pa.ArrowException, OverflowError):
            if list in kinds:
                lists = [value if isinstance(value, list) else [value] for value in values]
                return pa.array([[text_of(item) for item in row] for row in lists], pa.large_list(TEXT))
    return pa.array(list(map(text_of, values)), TEXT)


def text_of(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return "" if value is None else str(value)


def normalised(cells: Cells) -> Cells:
    """One array, of one of the few types that the other modules handle."""
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.cast(TEXT) if is_text(cells) else cells
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return normalised(cells.dictionary_decode())
    if pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind) or pa.types.is_large_list(kind):
        plain = pa.types.is_integer(kind.value_type) or pa.types.is_floating(kind.value_type)
        return cells.cast(pa.large_list(kind.value_type if plain else TEXT))
    if pa.types.is_boolean(kind):
        return cells.cast(pa.int8())
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return cells.cast(pa.float64(), safe=False)
    return cells if pa.types.is_integer(kind) else cells.cast(TEXT)


def flattened(table: Any) -> Any:
    """An Arrow table in which each field of a nested record is a column, such as `labels.spam`."""
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def find_header(rows: list[list[str]], expected: Sequence[str]) -> int:
    """The row that names the columns: below any title, and holding most of the names `expected`."""
    extents = [extent(row) for row in rows]
    counted = Counter(filter(None, extents))
    usual = max(counted, key=lambda size: (counted[size], size), default=0)
    hits = [count_expected(row, expected) for row in rows]
    if max(hits, default=0):
        return max(range(len(rows)), key=lambda row: (hits[row], extents[row] >= usual, -row))
    margin = min((len(list(takewhile(_is_blank, row))) for row in rows if extent(row)), default=0)
    for place, row in enumerate(rows):
        if extents[place] >= usual and sum(not _is_blank(cell) for cell in row) > (usual - margin) / 2:
            return place
    return next((place for place, size in enumerate(extents) if size), 0)


def count_expected(row: list[str], expected: Sequence[str]) -> int:
    cells, wanted = [cell for cell in row if len(cell) < 200], set(map(folded, expected[:20]))
    line = folded("\0".join(cells))  # one search rules out nearly every row
    return len(wanted & set(map(folded, cells))) if any(name in line for name in wanted) else 0


def extent(row: Sequence[str]) -> int:
    """The number of cells up to the last that is not blank."""
    return len(row) - len(list(takewhile(_is_blank, reversed(row))))


def _is_blank(cell: str) -> bool:
    return not cell.strip()


def check_header(row: list[str], expected: Sequence[str], where: str) -> None:
    """Refuse a row of data where the names should be. Columns merely numbered 0, 1, 2, ... are fine."""
    names = [cell.strip() for cell in row if cell.strip()]
    numbers = all(not name.strip("+-.,eE0123456789") and any(map(str.isdigit, name)) for name in names)
    counting = len(names) > 2 and any(
        names == [str(n + first) for n in range(len(names))] for first in (0, 1)
    )
    if names and numbers and not counting and not count_expected(row, expected):
        raise InputError(
            f"{where}: numbers stand where the columns' names should be; "
            "set `header` to false if the file has no names, or to the number of the line that has them"
        )


def tidy(path: Path, header: list[str] | None, columns: list[Cells], line_of: Callable[[int], str]) -> Table:
    """Name the columns, and drop empty rows, unnamed empty columns and repeats of the header."""
    names = (
        [" ".join(name.split()) for name in header]
        if header
        else [f"column_{n + 1}" for n in range(len(columns))]
    )
    named: dict[str, Cells] = {}
    for number, (name, cells) in enumerate(zip(names, columns, strict=True), 1):
        if (not name or not header) and _blank_rows(cells).all():
            continue
        if name in named and name:
            raise InputError(f"{path}: two columns are named {shown(name)}")
        named[name if name or not named else f"column_{number}"] = cells
    count = len(columns[0]) if named else 0
    blank, repeats = np.arange(count), np.arange(count if header else 0)
    for name, cells in named.items():  # the first column or two rule out nearly every row
        if blank.size:
            blank = blank[_blank_rows(cells if len(blank) == count else cells.take(blank))]
        if repeats.size and name:
            same = pc.equal(strings(cells.take(repeats)), name) if is_text(cells) else None
            repeats = repeats[:0] if same is None else repeats[same.fill_null(False).to_numpy(False)]
    kept = np.delete(np.arange(count), np.concatenate([blank, repeats]))
    if not kept.size:
        raise InputError(f"{path}: it holds no rows of data")
    if len(kept) < count:
        named = {name: cells.take(kept) for name, cells in named.items()}
    return Table(path, named, lambda row: f"{path}, {line_of(int(kept[row]))}")


def _blank_rows(cells: Cells) -> np.ndarray:
    """Cells that hold nothing, or the dashes that people put for nothing."""
    blank = pc.match_substring_regex(cells, r"^[-–—\s\pZ]*$") if is_text(cells) else cells.is_null()
    return blank.fill_null(True).to_numpy(zero_copy_only=False)
