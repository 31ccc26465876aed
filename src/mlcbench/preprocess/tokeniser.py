"""Texts as word ids, with a vocabulary and word vectors that come from the training texts."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np

from mlcbench.data.features import Tokens
from mlcbench.parameters import Count, Location, check_parameters
from mlcbench.preprocess.steps import Step
from mlcbench.preprocess.vectors import learn_vectors, read_vectors
from mlcbench.preprocess.words import UNSEEN, most_frequent, number_words, renumbered

PADDING, RARE = 0, 1
RESERVED = ["<padding>", "<rare>"]


@dataclass(eq=False)
class Tokeniser(Step[list[str], Tokens]):
    """Ids count from the most frequent word. Every word outside the vocabulary becomes RARE."""

    max_tokens: Count = 500  # a text's later words are dropped
    min_count: Count = 2  # of a word in the training texts, for it to get an id
    max_words: Count = 200_000  # the most frequent ones get an id
    vectors: Literal["learned"] | Location = "learned"  # or the path of a GloVe or word2vec file
    dimensions: Count = 300  # of learned vectors; a file has its own
    random_state: int = 0  # for learned vectors, and for words that a file lacks

    takes, gives = "text", "tokens"

    def __post_init__(self) -> None:
        check_parameters(self, "tokens: ")

    def fit(self, texts: list[str]) -> Self:
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: list[str]) -> Tokens:
        numbers: dict[str, int] = {}
        ids, offsets = self._capped(number_words(texts, numbers, grow=True))
        counts = np.bincount(ids, minlength=len(numbers))
        words, places = renumbered(numbers, most_frequent(counts, self.min_count, self.max_words))
        self.vocabulary_ = [*RESERVED, *words]
        self.ids_ = {word: number for number, word in enumerate(self.vocabulary_)}
        ids = np.where(places == UNSEEN, RARE, len(RESERVED) + places)[ids]

        if self.vectors == "learned":
            meaningful = np.where(ids == RARE, -1, ids)
            self.vectors_ = learn_vectors(
                meaningful, offsets, len(self.ids_), self.dimensions, self.random_state
            )
        else:
            self.vectors_ = read_vectors(Path(self.vectors).expanduser(), self.ids_, self.random_state)
        self.vectors_[PADDING] = 0
        return Tokens(ids, offsets, self.vocabulary_, self.vectors_)

    def transform(self, texts: list[str]) -> Tokens:
        ids, offsets = self._capped(number_words(texts, self.ids_))
        ids[ids == UNSEEN] = RARE
        return Tokens(ids, offsets, self.vocabulary_, self.vectors_)

    def _capped(self, blocks: Iterable[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
        kept, lengths = [], [np.zeros(1, np.int64)]
        for ids, offsets in blocks:
            whole = np.diff(offsets)
            lengths.append(np.minimum(whole, self.max_tokens))
            head_and_tail = np.stack([lengths[-1], whole - lengths[-1]], axis=1).ravel()
            kept.append(ids[np.repeat(np.tile([True, False], len(whole)), head_and_tail)])
        return np.concatenate(kept), np.concatenate(lengths).cumsum()
