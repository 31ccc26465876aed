"""Deciding what a table's other columns are, and reading them as features."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlcbench.data.features import Features
from mlcbench.data.readers.layout import (
    ENOUGH_ROWS,
    Layout,
    Names,
    folded,
    is_identifier,
    named_like_identifier,
)
from mlcbench.data.readers.table.cells import Cells, Table, distinct, is_list, is_text, spellings
from mlcbench.data.readers.table.numerals import (
    Written,
    check_decimal,
    dates,
    decimal_mark,
    flags,
    is_date,
    is_padded,
    plain_numbers,
)

MAX_CATEGORIES = 1000  # a column with more is read as text, which stays sparse
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")  # Thai, Japanese and Chinese
_TEXT_NAME = re.compile(
    r"(?i)text|body|title|abstract|comment|review|description|message|summary|content|sentence"
)


@dataclass
class Columns:
    """A table's features. Each column is converted once, whether to decide its kind or to read it."""

    table: Table
    decimal: str | None = None
    date_format: str | None = None

    def __post_init__(self) -> None:
        check_decimal(self.decimal)
        self.plain: dict[str, np.ndarray | None] = {}
        self.written: dict[str, Written] = {}

    def infer(self, names: list[str], categorical: list[str]) -> tuple[Layout, list[str]]:
        """What these columns are, and which of them only identify rows."""
        layout, identifiers = Layout(), []
        for name in names:
            kind = "category" if name in categorical else self._kind(name)
            if kind == "identifier":
                identifiers.append(name)
            elif kind == "text":
                layout.text.append(name)
            elif kind == "vector":
                layout.features += self._spread(name)
            elif kind != "empty":
                layout.features.append(name)
            if kind == "category":
                words, places = distinct(self.table.columns[name])
                values = spellings(words, np.bincount(places).tolist())
                layout.categories[name] = [value for value in values if value not in ("", "?")]
            elif kind == "date":
                layout.dates.append(name)
            elif kind == "flag":
                layout.flags.append(name)
        return layout, identifiers

    def read(self, layout: Layout, hint: str = "") -> tuple[Features, list[str] | None]:
        """The features that `layout` describes, matched by name."""
        table, wanted = self.table, set(layout.features)
        for name in list(table.columns):
            if (
                f"{name}[0]" in wanted
                and f"{name}[0]" not in table.columns
                and _is_vector(table.columns[name])
            ):
                self._spread(name)
        names = Names(table.columns, table.path)
        own = dict(zip(layout.features, names.require(layout.features, "the training data"), strict=True))
        texts = names.require(layout.text, "the training data")
        special = {*layout.categories, *layout.dates, *layout.flags}
        numbers = self._numbers([own[name] for name in own if name not in special], hint, layout)
        X = np.empty((len(own), len(table)))
        for place, name in enumerate(layout.features):
            if name not in special:
                X[place] = numbers[own[name]]
            elif name in layout.categories:
                X[place] = _codes(table.columns[own[name]], layout.categories[name])
            elif name in layout.dates:
                X[place] = dates(table, own[name], self.date_format, layout.options)
            else:
                X[place] = flags(table.columns[own[name]])
        del numbers
        if np.isinf(X).any():
            place, row = np.argwhere(np.isinf(X))[0]
            raise table.error(own[layout.features[place]], row, "is infinite; leave a missing value empty")
        return layout.assemble(_transposed(X), list(map(table.words, texts)), table.path)

    def _plain(self, name: str) -> np.ndarray | None:
        if name not in self.plain:
            self.plain[name] = plain_numbers(self.table.columns[name])
        return self.plain[name]

    def _written(self, name: str) -> Written:
        return self.written.setdefault(name, Written(self.table, name))

    def _numbers(self, names: list[str], hint: str, layout: Layout) -> dict[str, Any]:
        numbers = {name: self._plain(name) for name in names}
        unusual = [name for name in names if numbers[name] is None]
        delimiter = self.table.options.get("delimiter")
        commas = any(pc.match_substring(self._written(name).trimmed, ",").true_count for name in unusual)
        decimal = self.decimal
        if decimal == "," or (not decimal and (commas or delimiter == ";")):
            # Here 1.234 may be a thousand and more, so columns that look plain are in doubt too.
            unusual += [
                name for name in names if numbers[name] is not None and _has_dot(self.table.columns[name])
            ]
            decimal = decimal or decimal_mark(
                list(map(self._written, unusual)), layout.options.get("decimal")
            )
            layout.options |= {"decimal": decimal} if decimal else {}
        else:
            decimal = "."
        for name in unusual:
            numbers[name] = self._written(name).numbers(decimal, hint)
            del self.written[name]
        self.plain.clear()
        return numbers

    def _kind(self, name: str) -> str:
        cells, rows = self.table.columns[name], len(self.table)
        if cells.null_count == rows:
            return "empty"
        if is_list(cells):
            return "vector" if _is_vector(cells) else "text"
        if (values := self._plain(name)) is not None:
            if (np.floor(values[:50]) < values[:50]).any():
                return "number"
            if not (is_text(cells) and is_padded(cells)):
                counts_rows = named_like_identifier(name) and len(np.unique(values)) == rows
                return "identifier" if counts_rows or folded(name) == "id" else "number"
        elif is_date(cells):
            return "date"
        elif self._written(name).is_flag():
            return "flag"
        elif (
            folded(name) != "id" and not self._is_named_identifier(name) and self._written(name).is_numeric()
        ):
            return "number"
        return self._kind_of_words(name)

    def _is_named_identifier(self, name: str) -> bool:
        return named_like_identifier(name) and pc.count_distinct(self.table.columns[name]).as_py() == len(
            self.table
        )

    def _kind_of_words(self, name: str) -> str:
        cells, rows = self._written(name).trimmed, len(self.table)
        count = pc.count_distinct(cells).as_py()
        sample = [text for text in cells[:1000].to_pylist() if text] or [""]
        words = np.mean([len(text[:200].split()) + len(_UNSPACED.findall(text[:200])) / 2 for text in sample])
        if (
            folded(name) == "id"
            or self._is_named_identifier(name)
            or (words <= 1 and is_identifier(name, count, rows))
        ):
            return "identifier"
        phrases = words >= 2 and count > rows / 2 and rows >= ENOUGH_ROWS
        is_prose = words >= 4 or phrases or (words > 1 and _TEXT_NAME.search(name))
        return "text" if is_prose or count > MAX_CATEGORIES else "category"

    def _spread(self, name: str) -> list[str]:
        """Give each place of a column of equally long lists of numbers a column of its own."""
        cells = self.table.columns[name]
        values = cells.flatten().cast(pa.float64()).to_numpy(zero_copy_only=False).reshape(len(cells), -1)
        spread = {f"{name}[{place}]": pa.array(column) for place, column in enumerate(values.T)}
        self.table.columns |= spread
        return list(spread)


def _is_vector(cells: Cells) -> bool:
    if not is_list(cells) or cells.null_count or is_text(cells.values):
        return False
    lengths = pc.list_value_length(cells).to_numpy()
    return bool(lengths.min() == lengths.max() > 0)


def _has_dot(cells: Cells) -> bool:
    return is_text(cells) and bool(pc.match_substring(cells, ".").true_count)


def _codes(cells: Cells, categories: list[str]) -> np.ndarray:
    """NaN where a cell is empty or holds a category that training never saw."""
    code_of = {folded(value): code for code, value in enumerate(categories)}
    exact = {value: code for code, value in enumerate(categories)}
    words, places = distinct(cells)
    return np.array([exact.get(word, code_of.get(folded(word), np.nan)) for word in words])[places]


def _transposed(X: np.ndarray) -> np.ndarray:
    """A row-major copy of X.T, made in strips that fit the processor's cache."""
    rows = np.empty(X.shape[::-1])
    for start in range(0, len(X), 16):
        rows[:, start : start + 16] = X[start : start + 16].T
    return rows
