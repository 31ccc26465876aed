"""What a method says about some rows: scores in one of three forms, and the labels that it chose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
from scipy import sparse

from mlcbench.data.features import Views, stack_rows, take_rows
from mlcbench.data.labels import Labels
from mlcbench.errors import InputError
from mlcbench.numerics.blocks import row_blocks
from mlcbench.numerics.matrices import Matrix

Block: TypeAlias = np.ndarray | sparse.csr_matrix | Views

MANY_LABELS = 10_000  # with more, studies and `predict` keep only the scores of each row's best labels
LISTED_LABELS = 100  # so many of them


@dataclass(frozen=True, eq=False)
class TopK:
    """Each row's k best labels, best first. The others rank below them, with scores that are not known."""

    labels: np.ndarray  # rows x k positions, distinct within a row
    scores: np.ndarray  # rows x k
    width: int  # the number of labels in all

    @classmethod
    def of(cls, scores: "np.ndarray | TopK", k: int) -> Self:
        """The k best of each row's scores, or all if there are fewer. Of equal scores, the earlier wins."""
        if k < 1:
            raise InputError(f"top_k needs k of at least 1, not {k}")
        if isinstance(scores, TopK):
            return cls(scores.labels[:, :k], scores.scores[:, :k], scores.width)
        rows, width = scores.shape
        k = min(k, width)
        labels = np.empty((rows, k), np.int32)
        for block in row_blocks(rows, width):
            part = scores[block]
            cut = np.partition(part, -k, axis=1)[:, -k, None]
            best = part >= cut
            if np.count_nonzero(best) > k * len(part):
                above, tied = part > cut, part == cut
                best = above | (tied & (tied.cumsum(axis=1) <= k - above.sum(axis=1, keepdims=True)))
            labels[block] = np.flatnonzero(best).reshape(-1, k) % width
        kept = np.take_along_axis(scores, labels, axis=1)
        order = np.argsort(-kept.astype(np.float64), axis=1, kind="stable")
        return cls(np.take_along_axis(labels, order, axis=1), np.take_along_axis(kept, order, axis=1), width)

    @property
    def shape(self) -> tuple[int, int]:
        """Rows x labels, as the full matrix of scores would have."""
        return len(self.labels), self.width

    @property
    def k(self) -> int:
        """The number of labels listed for each row."""
        return int(self.labels.shape[1])

    def listed(self, cells: sparse.csr_matrix) -> np.ndarray:
        """The rows x k values that a rows x labels matrix has in the listed cells."""
        return cells[np.arange(len(self.labels))[:, None], self.labels].toarray()

    def matrix(self, values: np.ndarray) -> sparse.csr_matrix:
        """A rows x labels matrix with the rows x k `values` in the listed cells, in the lists' order."""
        starts = np.arange(len(self.labels) + 1) * self.k
        return sparse.csr_matrix((values.flatten(), self.labels.flatten(), starts), self.shape)


# A rows x labels array, the best few of each row, or an array for each of two views.
Scores: TypeAlias = np.ndarray | TopK | dict[str, np.ndarray]


@dataclass(frozen=True, eq=False, repr=False)
class Predictions:
    """One batch of a method's output. `predictions[rows]` selects by position."""

    ids: np.ndarray  # each row's position in its data set
    scores: Scores | None = None  # None for a method that gives only labels
    chosen: sparse.csr_matrix | None = None  # rows x labels, with a one for each chosen label

    @classmethod
    def of(
        cls, ids: np.ndarray, scores: Scores | None, chosen: np.ndarray | sparse.csr_matrix | None
    ) -> Self:
        """From a method's output, in which `chosen` is any dense or sparse 0/1 matrix."""
        return cls(ids, scores, None if chosen is None else Labels.from_matrix(chosen).positives)

    @classmethod
    def checked(cls, ids: np.ndarray, scores: Scores | None, chosen: Matrix, labels: int) -> Self:
        """As `of`, but it raises unless the scores are finite and the decisions are for so many `labels`."""
        if isinstance(scores, dict):
            return cls(ids, {view: _finite(values) for view, values in scores.items()})
        if chosen.shape != (len(ids), labels):
            raise ValueError(f"it gave shape {chosen.shape} for {len(ids)} rows and {labels} labels")
        if isinstance(scores, TopK):
            return cls.of(ids, replace(scores, scores=_finite(scores.scores)), chosen)
        return cls.of(ids, None if scores is None else _finite(scores), chosen)

    @classmethod
    def from_blocks(cls, blocks: Mapping[str, Block]) -> Self:
        """From one batch of a row file, as `blocks` wrote it."""
        stored = blocks.get("scores")
        scores: Scores | None
        if isinstance(stored, Views):
            scores = {name: np.asarray(view) for name, view in stored.named.items()}
        elif isinstance(stored, sparse.csr_matrix):
            rows, width = stored.shape
            shape = rows, stored.nnz // max(rows, 1)
            scores = TopK(stored.indices.reshape(shape), stored.data.reshape(shape), width)
        else:
            scores = stored
        return cls(np.asarray(blocks["ids"])[:, 0], scores, blocks.get("chosen"))

    @classmethod
    def stack(cls, batches: Sequence[Self]) -> Self:
        """The rows of all batches, in order. A single batch is not copied."""
        if len(batches) == 1:
            return batches[0]
        parts = [batch.blocks() for batch in batches]
        return cls.from_blocks({name: stack_rows([part[name] for part in parts]) for name in parts[0]})

    def blocks(self) -> dict[str, Block]:
        """As one batch for `store.write_rows`. Top-k scores become a sparse block."""
        blocks: dict[str, Block] = {"ids": self.ids[:, None]}
        if isinstance(self.scores, TopK):
            blocks["scores"] = self.scores.matrix(self.scores.scores)
        elif self.scores is not None:
            blocks["scores"] = Views(dict(self.scores)) if isinstance(self.scores, dict) else self.scores
        return blocks if self.chosen is None else blocks | {"chosen": self.chosen}

    def shortened(self) -> Self:
        """With only the scores of each row's LISTED_LABELS best labels."""
        if not isinstance(self.scores, np.ndarray):
            return self
        return replace(self, scores=TopK.of(self.scores, LISTED_LABELS))

    def decisions(self) -> np.ndarray:
        """The chosen labels as a dense 0/1 matrix of int8."""
        assert self.chosen is not None
        decisions = np.zeros(self.chosen.shape, np.int8)  # pages that stay zero take no memory
        decisions[self.chosen.nonzero()] = 1
        return decisions

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return self.from_blocks({name: take_rows(block, rows) for name, block in self.blocks().items()})

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"Predictions({len(self):,} rows)"


def _finite(scores: np.ndarray) -> np.ndarray:
    if not np.isfinite(scores).all():
        raise FloatingPointError("its scores hold NaN or an infinite value")
    return scores if scores.dtype.kind == "f" else scores.astype(np.float64)
