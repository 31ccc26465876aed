"""TF-IDF features, by which any tabular method runs on text."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from mlcbench.numerics.matrices import Matrix
from mlcbench.preprocess.steps import Step
from mlcbench.preprocess.words import most_frequent, number_words, renumbered

# With fewer training texts than this, a word that only one of them has is still worth a column.
SMALL_CORPUS = 1000


@dataclass(eq=False)
class Tfidf(Step[list[str], Matrix]):
    """x_w = (1 + ln count_w) (1 + ln((1 + N) / (1 + texts with w))), with each row scaled to unit length.

    Columns are the words of the N training texts, the most widespread first.
    """

    min_texts: int | None = None  # by default 2, or 1 in a small corpus
    max_words: int = 200_000  # the most widespread ones are kept

    takes, gives = "text", "table"

    def fit(self, texts: list[str]) -> Self:
        self._fit(texts)
        return self

    def fit_transform(self, texts: list[str]) -> Matrix:
        blocks, columns = self._fit(texts)
        return self._weighted((columns[ids], offsets) for ids, offsets in blocks)

    def transform(self, texts: list[str]) -> Matrix:
        return self._weighted(number_words(texts, self.columns_, pairs=True))

    def _fit(self, texts: list[str]) -> tuple[list[tuple[np.ndarray, np.ndarray]], np.ndarray]:
        numbers: dict[str, int] = {}
        blocks = list(number_words(texts, numbers, grow=True, pairs=True))
        spread = np.zeros(len(numbers), np.int64)
        for ids, offsets in blocks:
            spread += np.bincount(count_words(ids, offsets, len(numbers)).indices, minlength=len(numbers))
        kept = most_frequent(spread, self.min_texts or fewest_texts(len(texts)), self.max_words)
        self.columns_, columns = renumbered(numbers, kept)
        self.idf_ = idf(spread[kept], len(texts))
        return blocks, columns

    def _weighted(self, blocks: Iterable[tuple[np.ndarray, np.ndarray]]) -> Matrix:
        parts = [weigh(count_words(ids, offsets, len(self.idf_)), self.idf_) for ids, offsets in blocks]
        return parts[0] if len(parts) == 1 else sparse.vstack(parts, format="csr")


def fewest_texts(texts: int) -> int:
    """How many of so many training texts must have a term for it to get a column."""
    return 1 if texts < SMALL_CORPUS else 2


def count_words(ids: np.ndarray, offsets: np.ndarray, words: int) -> Matrix:
    """How often each text has each word, leaving out negative ids. There is always at least one column."""
    rows, shift = len(offsets) - 1, max(words, 1).bit_length()
    kind: Any = np.uint32 if (rows + 1) << shift < 2**32 else np.uint64  # narrow keys sort twice as fast
    starts: np.ndarray = np.arange(rows + 1, dtype=kind) << shift
    keys = np.repeat(starts[:-1], np.diff(offsets)) | ids.astype(kind)
    cells, counts = np.unique(keys[ids >= 0], return_counts=True)
    columns = (cells & ((1 << shift) - 1)).astype(np.int32)
    return sparse.csr_matrix((counts, columns, cells.searchsorted(starts)), (rows, max(words, 1)))


def idf(spread: np.ndarray, texts: int) -> np.ndarray:
    """The inverse document frequency of words that occur in `spread` of the texts."""
    return 1 + np.log((1 + texts) / (1 + spread))


def weigh(counts: Matrix, weights: np.ndarray) -> Matrix:
    """TF-IDF rows of unit length."""
    values, lengths = (1 + np.log(counts.data)) * weights[counts.indices], np.diff(counts.indptr)
    norms = np.sqrt(np.add.reduceat(values**2, counts.indptr[:-1][lengths > 0]))
    values /= np.repeat(norms, lengths[lengths > 0])
    return sparse.csr_matrix((values, counts.indices, counts.indptr), counts.shape)


def tfidf_of_ids(ids: np.ndarray, offsets: np.ndarray, words: int) -> Matrix:
    """The TF-IDF matrix of texts that are already word ids."""
    counts = count_words(ids, offsets, words)
    return weigh(counts, idf(np.bincount(counts.indices, minlength=words), counts.shape[0]))
