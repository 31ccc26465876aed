"""Making output follow a label hierarchy: no label scores above its parent, or is given without it."""

from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
from scipy import sparse

from mlcbench.data.hierarchy import with_ancestors
from mlcbench.data.labels import LabelSpace
from mlcbench.data.predictions import Predictions, TopK
from mlcbench.numerics.blocks import MEMORY_CELLS, row_blocks

Output: TypeAlias = Any  # Predictions, or any form of their scores or decisions


@dataclass(eq=False)
class Lineage:
    """A label scores as high as the best of its descendants, and is chosen if any of them is.

    Unlike lowering children, this needs only a row's best labels, so top-k and dense scores agree.
    """

    ancestors: sparse.csr_matrix  # labels x labels: a row marks a label itself and all above it

    @classmethod
    def of(cls, space: LabelSpace) -> Self | None:
        """None unless the labels have a hierarchy that output should follow."""
        if not (space.follow_hierarchy and space.parents and any(space.parents)):
            return None
        return cls(with_ancestors(sparse.identity(len(space), bool, "csr"), space.parents))

    def followed(self, output: Output) -> Output:
        """Scores or decisions in any of their forms, changed to follow the hierarchy."""
        if isinstance(output, Predictions):
            return replace(output, scores=self.followed(output.scores), chosen=self.followed(output.chosen))
        if isinstance(output, dict):
            return {view: self.followed(part) for view, part in output.items()}
        if isinstance(output, TopK):
            return self.best(output)
        # Neither the embeddings of two views nor output of a wrong shape, which the caller reports.
        if output is None or output.shape[1:] != self.ancestors.shape[1:]:
            return output
        if sparse.issparse(output):
            return (output @ self.ancestors > 0).astype(output.dtype).sorted_indices()
        return self._raised(output)

    def _raised(self, values: np.ndarray) -> np.ndarray:
        """Rows x labels scores or 0/1 decisions, with each label's largest value among its descendants."""
        below, result = self.ancestors.tocsc(), np.empty_like(values)
        for rows in row_blocks(len(values), below.nnz, cells=MEMORY_CELLS):
            result[rows] = np.maximum.reduceat(values[rows][:, below.indices], below.indptr[:-1], axis=1)
        return result

    def best(self, top: TopK) -> TopK:
        """The k best of the listed labels and their ancestors. Of equal scores, a parent's comes first."""
        lines = self.ancestors[top.labels.ravel()]
        cells = np.repeat(np.arange(top.labels.size), np.diff(lines.indptr))
        rows, labels, scores = cells // top.k, lines.indices, top.scores.ravel()[cells]
        # The lists are best first, so a label's first mention has its highest score.
        first = np.unique(rows * top.width + labels, return_index=True)[1]
        rows, labels, scores = rows[first], labels[first], scores[first]
        order = np.lexsort((np.diff(self.ancestors.indptr)[labels], -scores.astype(np.float64), rows))
        kept = order[rows.searchsorted(np.arange(len(top.labels)))[:, None] + np.arange(top.k)]
        return TopK(labels[kept], scores[kept], top.width)
