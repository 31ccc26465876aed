"""Our addition to DMLAN for many labels: a document attends only to the labels that a label tree proposes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from mlcbench.data.features import Tokens
from mlcbench.methods.extreme.label_tree import DEFAULT_COST, LabelTree, tree_rows
from mlcbench.methods.label_attention.buckets import Buckets, Padded
from mlcbench.numerics.label_trees.growth import grow_trees
from mlcbench.numerics.label_trees.search import LabelTrees, best_in_rows
from mlcbench.preprocess.tfidf import count_words, idf, weigh


@dataclass(eq=False)
class Shortlister:
    """`label_tree` at its defaults, on the TF-IDF of word ids."""

    idf: np.ndarray
    trees: LabelTrees

    @classmethod
    def fit(cls, X: Tokens, Y: sparse.csr_matrix, seed: int) -> Self:
        """Learn from the documents X and their true labels Y."""
        counts, usual = count_words(X.ids, X.offsets, len(X.vectors)), LabelTree()
        weights = idf(counts.getnnz(axis=0), len(X))
        rows = tree_rows(weigh(counts, weights))
        return cls(weights, grow_trees(rows, Y, usual.trees, DEFAULT_COST, usual.min_weight, seed))

    def labels(self, X: Tokens, count: int) -> np.ndarray:
        """Documents x `count`: the positions of each one's likeliest labels."""
        rows = tree_rows(weigh(count_words(X.ids, X.offsets, len(self.idf)), self.idf))
        return best_in_rows(self.trees.scores(rows, LabelTree.beam), count)[0]


class Shortlisted(NamedTuple):
    """Documents, each with its own labels."""

    text: Padded
    labels: Tensor  # documents x the shortlist's length


class ShortlistBuckets(Buckets):
    """Serves each document with its row of `labels`."""

    resident = False  # so no CUDA graph records a step

    def __init__(self, X: Tokens, device: torch.device, cells: Callable[[int], int], labels: np.ndarray):
        super().__init__(X, device, cells)
        self.labels = torch.from_numpy(labels).long().to(device)

    def inputs(self, rows: np.ndarray, index: Tensor) -> Shortlisted:  # type: ignore[override]
        return Shortlisted(super().inputs(rows, index), self.labels[index])
