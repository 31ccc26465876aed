"""The forms that features take. Each one can be indexed by rows through `take_rows`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import sparse

Kind: TypeAlias = Literal["dense", "sparse", "text", "mixed", "views"]
# A Matrix, a list of str, Views or Tokens.
Features: TypeAlias = Any


class CodedTable(np.ndarray):
    """Dense features in which some columns hold category codes 0, 1, 2, ... (NaN if missing or unseen).

    `categories` maps such a column's index to its values. It travels with the array, so that `fit`
    one-hot encodes those columns without being told. Only selecting rows keeps it.
    """

    categories: Mapping[int, list[str]] = {}

    def __getitem__(self, key: Any) -> Any:
        result = super().__getitem__(key)
        rest = key[1:] if isinstance(key, tuple) else ()
        whole_rows = all(part is ... or (isinstance(part, slice) and part == slice(None)) for part in rest)
        if whole_rows and isinstance(result, CodedTable) and result.ndim == 2:
            result.categories = self.categories
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return with_categories, (np.asarray(self), dict(self.categories))


def with_categories(X: np.ndarray, categories: Mapping[int, list[str]]) -> np.ndarray:
    if not categories:
        return X
    coded = X.view(CodedTable)
    coded.categories = categories
    return coded


@dataclass(frozen=True, eq=False)
class Views:
    """Named views of the same rows: two modalities, or a table's `text` beside its `table` of numbers.

    `views["image"]` is one view; `views[rows]` is those rows of every view.
    """

    named: dict[str, Features]

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return self.named[key]
        rows = key[0] if isinstance(key, tuple) else key  # scikit-learn asks for X[rows, ...]
        return Views({name: take_rows(view, rows) for name, view in self.named.items()})

    def __len__(self) -> int:
        return count_rows(next(iter(self.named.values())))

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)


@dataclass(frozen=True, eq=False)
class Tokens:
    """Documents as word ids: document i is `ids[offsets[i]:offsets[i + 1]]`."""

    ids: np.ndarray
    offsets: np.ndarray
    vocabulary: list[str]
    vectors: np.ndarray  # a float32 row for each word of the vocabulary

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, rows: Any) -> "Tokens":
        starts, lengths = self.offsets[:-1][rows], np.diff(self.offsets)[rows]
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        positions = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        return replace(self, ids=self.ids[positions], offsets=offsets)


def kind_of(X: Features) -> Kind:
    if isinstance(X, Views):
        return "mixed" if any(isinstance(view, list) for view in X.named.values()) else "views"
    if isinstance(X, list | Tokens):
        return "text"
    return "sparse" if sparse.issparse(X) else "dense"


def count_rows(X: Features) -> int:
    return int(X.shape[0]) if sparse.issparse(X) else len(X)


def take_rows(X: Features, rows: np.ndarray | slice) -> Features:
    if isinstance(X, list) and not isinstance(rows, slice):
        return [X[row] for row in np.arange(len(X))[rows].tolist()]
    return X[rows]


def stack_rows(blocks: list[Features]) -> Features:
    first = blocks[0]
    if len(blocks) == 1:
        return first
    if isinstance(first, Views):
        return Views({name: stack_rows([block[name] for block in blocks]) for name in first.named})
    if isinstance(first, Tokens):
        lengths = np.concatenate([[0], *(np.diff(block.offsets) for block in blocks)])
        return replace(first, ids=np.concatenate([block.ids for block in blocks]), offsets=lengths.cumsum())
    if isinstance(first, list):
        return [text for block in blocks for text in block]
    if any(sparse.issparse(block) for block in blocks):
        return sparse.vstack([sparse.csr_matrix(block) for block in blocks], format="csr")
    return with_categories(np.concatenate(blocks), getattr(first, "categories", {}))
