"""The forms that features take. Each one can be indexed by rows through `take_rows`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias, TypeVar

import numpy as np
from scipy import sparse

from mlcbench.data.images import Images
from mlcbench.data.labels import Labels, Selection
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import Matrix

# What one column of the inputs holds. A table is a dense or sparse matrix of numbers and categories.
Form: TypeAlias = Literal["table", "text", "tokens", "image"]
# What the columns are together, which decides whether a method takes them.
# `mixed` is text, images or a table beside each other.
Kind: TypeAlias = Literal["dense", "sparse", "text", "images", "mixed", "views"]

SOLE = ""  # the name of a column that has no other beside it


class CodedTable(np.ndarray):
    """Dense features in which some columns hold category codes 0, 1, 2, ... (NaN if missing or unseen).

    `categories` maps such a column's index to its values. It travels with the array, so that `fit`
    one-hot encodes those columns without being told. Copying, casting, selecting rows or columns and
    stacking rows keep it. Arithmetic does not.
    """

    categories: Mapping[int, list[str]] = {}

    def __getitem__(self, key: Any) -> Any:
        result = super().__getitem__(key)
        rows, columns = key if isinstance(key, tuple) and len(key) == 2 else (key, ...)
        if isinstance(result, CodedTable) and self.ndim == result.ndim == 2 and self.categories:
            kept = np.arange(self.shape[1])[columns].ravel().tolist()
            if len(kept) == result.shape[1] and (np.ndim(rows) < 2 or np.shape(rows)[1] == 1):
                result.categories = {
                    new: self.categories[old] for new, old in enumerate(kept) if old in self.categories
                }
        return result

    def copy(self, order: Any = "C") -> Any:
        """A copy that keeps the categories."""
        return with_categories(np.asarray(self).copy(order), self.categories)

    def astype(self, *arguments: Any, **options: Any) -> Any:
        """As NumPy's, keeping the categories."""
        return with_categories(np.asarray(self).astype(*arguments, **options), self.categories)

    def __copy__(self) -> Any:
        return self.copy("K")

    def __deepcopy__(self, memo: object) -> Any:
        return self.copy("K")

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        result = super().__array_function__(function, types, arguments, options)
        if (
            self.categories
            and function in (np.copy, np.concatenate, np.vstack)
            and result.shape[1:] == self.shape[1:]
        ):
            parts = arguments[:1] if function is np.copy else arguments[0]
            return _coded_like(result, parts, self.categories)
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return with_categories, (np.asarray(self), dict(self.categories))


def _coded_like(X: np.ndarray, parts: Sequence[object], categories: Mapping[int, list[str]]) -> np.ndarray:
    if any((getattr(part, "categories", None) or categories) != categories for part in parts):
        raise InputError("these tables number their categories differently; read the second with load_like")
    return with_categories(X, categories)


def with_categories(X: np.ndarray, categories: Mapping[int, list[str]]) -> np.ndarray:
    """X as a CodedTable, or X itself if no column holds categories."""
    if not categories:
        return X
    coded = X.view(CodedTable)
    coded.categories = categories
    return coded


@dataclass(frozen=True, eq=False)
class Tokens:
    """Documents as word ids: document i is `ids[offsets[i]:offsets[i + 1]]`."""

    ids: np.ndarray
    offsets: np.ndarray
    vocabulary: list[str]
    vectors: np.ndarray  # a float32 row for each word of the vocabulary

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, rows: Selection) -> "Tokens":
        starts, lengths = self.offsets[:-1][rows], np.diff(self.offsets)[rows]
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        positions = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        return replace(self, ids=self.ids[positions], offsets=offsets)


Column: TypeAlias = Matrix | list[str] | Tokens | Images


@dataclass(frozen=True, eq=False, repr=False)
class Inputs:
    """Named columns of the same rows, each a whole table, texts, tokens or images, and any ids of the rows.

    `inputs["text"]` is one column; `inputs[rows]` is those rows of every column.
    """

    named: Mapping[str, Column]
    ids: list[str] | None = None
    paired: bool = False  # the columns are two views, though one is text or images; two tables always are

    @staticmethod
    def of(X: "Features | Inputs") -> "Inputs":
        """Features of any form as named columns."""
        return X if isinstance(X, Inputs) else Inputs({SOLE: X})

    @property
    def features(self) -> "Features":
        """The form that users and methods see: the column itself if it is the sole one, or else Views."""
        return self.named[SOLE] if SOLE in self.named else Views(self.named, paired=self.paired)

    @property
    def kind(self) -> Kind:
        """Which kind of data the columns make together."""
        forms = set(map(form_of, self.named.values()))
        if SOLE not in self.named:
            return "views" if self.paired or forms <= {"table"} else "mixed"
        if forms == {"table"}:
            return "sparse" if sparse.issparse(self.named[SOLE]) else "dense"
        return "images" if forms == {"image"} else "text"

    @property
    def shape(self) -> tuple[int]:
        """The number of rows, where scikit-learn looks for it."""
        return (len(self),)

    def describe(self) -> str:
        """The columns in words, such as `table: 12 features, text: text`."""
        words = {
            name: f"{count_columns(column)} features" if form_of(column) == "table" else form_of(column)
            for name, column in self.named.items()
        }
        return words.get(SOLE) or ", ".join(f"{name}: {words[name]}" for name in sorted(words))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return self.named[key]
        return self._rows(key[0] if isinstance(key, tuple) else key)  # scikit-learn asks for X[rows, ...]

    def __len__(self) -> int:
        return count_rows(next(iter(self.named.values())))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self):,} rows, {self.describe()})"

    def _rows(self, rows: Selection) -> Self:
        named = {name: take_rows(column, rows) for name, column in self.named.items()}
        return replace(self, named=named, ids=self.ids and take_rows(self.ids, rows))


class Views(Inputs):
    """Features that have several columns: two modalities, or a file's `image`, `text` and `table`."""


Features: TypeAlias = Column | Views
# The form of features that a function keeps, or that a method works with.
F = TypeVar("F")


def form_of(column: Column) -> Form:
    """What one column holds."""
    if isinstance(column, Images):
        return "image"
    return "text" if isinstance(column, list) else "tokens" if isinstance(column, Tokens) else "table"


def kind_of(X: Features) -> Kind:
    """The kind of data, by which a method takes or declines it."""
    return Inputs.of(X).kind


def count_rows(X: Features | Labels) -> int:
    """The number of rows, which `len` does not give for a sparse matrix."""
    return len(X) if isinstance(X, Sequence | Tokens | Images | Inputs) else int(X.shape[0])


def count_columns(table: Matrix) -> int:
    """The number of features of a column whose form is `table`."""
    return int(table.shape[1])


def take_rows(X: F, rows: Selection) -> F:
    """The given rows of features of any form, or of Labels."""
    whole: Any = X
    if isinstance(X, list) and not isinstance(rows, slice):
        return type(whole)([X[row] for row in np.arange(len(X))[rows].tolist()])
    return whole[rows]


def stack_rows(blocks: Sequence[Any]) -> Any:
    """The rows of all blocks, in order. The blocks are features of one form, or Labels."""
    first = blocks[0]
    if len(blocks) == 1:
        return first
    if isinstance(first, Labels):
        return Labels.stack(blocks)
    if isinstance(first, Views):
        named = {name: stack_rows([block[name] for block in blocks]) for name in first.named}
        return Views(named, paired=first.paired)
    if isinstance(first, Images):
        return Images.stack(blocks)
    if isinstance(first, Tokens):
        lengths = np.concatenate([[0], *(np.diff(block.offsets) for block in blocks)])
        return replace(first, ids=np.concatenate([block.ids for block in blocks]), offsets=lengths.cumsum())
    if isinstance(first, list):
        return [text for block in blocks for text in block]
    if any(sparse.issparse(block) for block in blocks):
        return sparse.vstack([sparse.csr_matrix(block) for block in blocks], format="csr")
    return with_categories(np.concatenate(blocks), getattr(first, "categories", {}))
