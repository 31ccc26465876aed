"""Which rows have which labels, held sparsely so that the number of labels does not matter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy import sparse

from mlcbench.errors import Declined, InputError
from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.matrices import Matrix

UNKNOWN = -1  # a label's value in the dense form, where nobody knows whether the row has it
MAX_DENSE_CELLS = 4_000_000_000  # a byte each

# A slice, positions, or a mask.
Selection: TypeAlias = slice | np.ndarray | Sequence[int]


@dataclass(frozen=True, repr=False)
class LabelSpace:
    """What the columns of a label matrix stand for."""

    names: list[str]
    texts: list[str] | None = None  # the labels in words, where their names are codes
    parents: list[list[int]] | None = None  # in a hierarchy, the positions of each label's parents
    follow_hierarchy: bool = True  # whether methods' output is made to follow it

    def __post_init__(self) -> None:
        for what, values in (("texts", self.texts), ("lists of parents", self.parents)):
            if values is not None and len(values) != len(self):
                raise InputError(f"there are {len(self):,} labels but {len(values):,} label {what}")

    @classmethod
    def numbered(cls, count: int) -> "LabelSpace":
        """Labels that are known only by their position."""
        return cls([str(position) for position in range(count)])

    @property
    def is_named(self) -> bool:
        """False if the names are just the positions."""
        return any(name != str(position) for position, name in enumerate(self.names))

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"LabelSpace({len(self):,} labels)"

    def select(self, columns: Selection) -> "LabelSpace":
        """The given labels. Where a parent is left out, its nearest kept ancestors take its place."""
        kept: list[int] = np.arange(len(self))[columns].tolist()
        position = {old: new for new, old in enumerate(kept)}
        parents = self.parents or []

        def kept_parents(label: int) -> Iterator[int]:
            for parent in parents[label]:
                yield from [position[parent]] if parent in position else kept_parents(parent)

        return LabelSpace(
            [self.names[label] for label in kept],
            self.texts and [self.texts[label] for label in kept],
            self.parents and [sorted(set(kept_parents(label))) for label in kept],
            self.follow_hierarchy,
        )


@dataclass(frozen=True, eq=False, repr=False)
class Labels:
    """A rows x labels matrix in which each cell is positive, negative or unknown.

    `labels[rows]` and `labels[rows, columns]` select. Both matrices are CSR with sorted indices, and hold an
    int32 one in each marked cell, so that sums and products count without overflow. Do not write to them.
    """

    positives: sparse.csr_matrix
    unknown: sparse.csr_matrix | None  # None if every cell is known
    space: LabelSpace

    def __post_init__(self) -> None:
        if self.shape[1] != len(self.space):
            raise InputError(f"there are {self.shape[1]:,} label columns but {len(self.space):,} label names")
        if self.unknown is not None and not self.unknown.nnz:
            object.__setattr__(self, "unknown", None)

    @classmethod
    def from_matrix(cls, Y: "ArrayLike | Labels", space: LabelSpace | None = None) -> "Labels":
        """From any dense or sparse matrix of 1, 0, and -1 or NaN for unknown. Y itself is not kept."""
        if isinstance(Y, Labels):
            return Y if space is None else cls(Y.positives, Y.unknown, space)
        cells = _nonzero_cells(Y)
        positive, unknown = cells.data == 1, (cells.data == UNKNOWN) | np.isnan(cells.data)
        if not (positive | unknown | (cells.data == 0)).all():
            raise InputError("Unknown label type: Y may hold only 1, 0, and -1 or NaN for an unknown label")
        space = LabelSpace.numbered(cells.shape[1]) if space is None else space
        return cls(_marks(cells, positive), _marks(cells, unknown) if unknown.any() else None, space)

    @classmethod
    def from_cells(cls, rows: np.ndarray, columns: np.ndarray, row_count: int, space: LabelSpace) -> "Labels":
        """From the row and the column of each positive cell. They may come in any order, and repeat."""
        cells = sparse.csr_matrix((np.ones(len(rows), bool), (rows, columns)), (row_count, len(space)))
        return cls(cells.astype(np.int32), None, space)

    @classmethod
    def stack(cls, parts: Sequence["Labels"]) -> "Labels":
        """The rows of all parts, in order. They share the first part's space."""
        masks = [
            sparse.csr_matrix(p.shape, dtype=np.int32) if p.unknown is None else p.unknown for p in parts
        ]
        positives = sparse.vstack([part.positives for part in parts], format="csr")
        return cls(positives, sparse.vstack(masks, format="csr"), parts[0].space)

    @property
    def shape(self) -> tuple[int, int]:
        """Rows x labels."""
        return self.positives.shape

    @property
    def support(self) -> np.ndarray:
        """The number of positive rows of each label."""
        return np.bincount(self.positives.indices, minlength=self.shape[1])

    @property
    def unknown_share(self) -> float:
        """The share of all cells that are unknown."""
        return 0.0 if self.unknown is None else self.unknown.nnz / (len(self) * self.shape[1])

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"Labels({len(self):,} rows, {self.shape[1]:,} labels, {self.positives.nnz:,} positives)"

    def __getitem__(self, key: Selection | tuple[Selection, Selection]) -> "Labels":
        # scikit-learn asks for Y[rows, ...].
        rows, columns = key if isinstance(key, tuple) else (key, ...)
        space = self.space if columns is ... else self.space.select(columns)

        def selected(cells: sparse.csr_matrix) -> sparse.csr_matrix:
            return cells[rows] if columns is ... else cells[rows][:, columns].sorted_indices()

        return Labels(
            selected(self.positives), None if self.unknown is None else selected(self.unknown), space
        )

    def set_numbers(self) -> np.ndarray:
        """For each row, a number from 0 that it shares with the rows that have the same positive labels."""
        # Sums of random 64-bit keys: two different sets agree by chance once in 2^64.
        keys = np.random.default_rng(0).integers(2**64, size=self.shape[1], dtype=np.uint64)
        sums = np.append(np.uint64(0), keys[self.positives.indices]).cumsum()
        return np.unique(np.diff(sums[self.positives.indptr]), return_inverse=True)[1]

    def signed(self) -> sparse.csr_matrix:
        """A new int8 CSR matrix of 1 and UNKNOWN: the dense form without its zeros."""
        return (self.positives if self.unknown is None else self.positives - self.unknown).astype(np.int8)

    def dense(self) -> np.ndarray:
        """A new int8 array of 1, 0 and UNKNOWN. Raises Declined past MAX_DENSE_CELLS."""
        rows, labels = self.shape
        if rows * labels > MAX_DENSE_CELLS:
            raise Declined(
                f"it needs the labels as a dense matrix, and {rows:,} rows x {labels:,} labels "
                f"are more than the limit of {MAX_DENSE_CELLS:,} cells"
            )
        return self.signed().toarray()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.dense(), dtype)


def _nonzero_cells(Y: ArrayLike) -> sparse.csr_matrix:
    try:
        matrix: Matrix = Y if sparse.issparse(Y) else np.asarray(Y)
    except ValueError:
        raise InputError("the rows of Y differ in length") from None
    if matrix.dtype.kind not in "biuf":
        problem = "Complex data not supported" if matrix.dtype.kind == "c" else "Unknown label type"
        raise InputError(f"{problem}: Y must be a 0/1 matrix of rows x labels, not of {matrix.dtype}")
    if matrix.ndim != 2:
        raise InputError(f"Y must be a 0/1 matrix of rows x labels, not of shape {matrix.shape}")
    if sparse.issparse(matrix):
        cells = sparse.csr_matrix(matrix, copy=True)
        cells.sum_duplicates()
        return cells
    # SciPy's own conversion of an array takes ten times as long.
    rows, width = matrix.shape
    starts, columns, values = (
        np.zeros(rows + 1, np.int64),
        [np.zeros(0, np.int32)],
        [np.zeros(0, matrix.dtype)],
    )
    for block in row_blocks(rows, width):
        part = matrix[block]
        found = np.flatnonzero(part != 0)
        row = found // max(width, 1)
        starts[1:][block] = np.bincount(row, minlength=len(part))
        columns.append((found - row * width).astype(np.int32))
        values.append(part.ravel()[found])
    cells = np.concatenate(values).astype(
        np.float64 if matrix.dtype.kind == "f" else matrix.dtype, copy=False
    )
    return sparse.csr_matrix((cells, np.concatenate(columns), starts.cumsum()), matrix.shape)


def _marks(cells: sparse.csr_matrix, marked: np.ndarray) -> sparse.csr_matrix:
    marks = sparse.csr_matrix(
        (marked.astype(np.int32), cells.indices.copy(), cells.indptr.copy()), cells.shape
    )
    marks.eliminate_zeros()
    return marks
