"""Text as weighted terms: words, their first letters, the opening words, and pairs of words."""

import numpy as np
from scipy import sparse

from mlcbench.numerics.matrices import Matrix
from mlcbench.preprocess.scaling import unit_rows
from mlcbench.preprocess.tfidf import count_words, fewest_texts, idf, weigh
from mlcbench.preprocess.words import most_frequent, number_words

STEM_LETTERS = 4  # a crude stem that needs no knowledge of the language
TITLE_WORDS, OPENING_WORDS = 10, 40  # a title or a first sentence often says most
WEIGHTS = (1.0, 0.7, 0.4, 0.4, 0.7)  # words, stems, the title, the opening, and its pairs of words
MAX_TERMS = 300_000  # of each kind


class Terms:
    """Each kind of term is a TF-IDF block of its own. `transform` gives three matrices: all the blocks,
    all but the pairs, and the plain counts of stems."""

    def fit_transform(self, texts: list[str]) -> tuple[Matrix, Matrix, Matrix]:
        """Learn the terms of the training texts, and give their matrices."""
        self.words: dict[str, int] = {}
        self.stems: dict[str, int] = {}
        self.keys, self.idfs, counts = [], [], []
        for keys, offsets in self._keys(texts, grow=True):
            distinct, numbers = _numbered(keys)
            every = count_words(numbers, offsets, len(distinct))
            spread = every.getnnz(axis=0)[: len(distinct)]
            kept = np.sort(most_frequent(spread, fewest_texts(len(texts)), MAX_TERMS))
            self.keys.append(distinct[kept])
            self.idfs.append(idf(spread[kept], len(texts)).astype(np.float32))
            counts.append(every[:, kept])
        return self._matrices(counts)

    def transform(self, texts: list[str]) -> tuple[Matrix, Matrix, Matrix]:
        """The matrices of new texts."""
        counts = []
        for (keys, offsets), known in zip(self._keys(texts, grow=False), self.keys, strict=True):
            distinct, numbers = _numbered(keys)
            places = known.searchsorted(distinct)
            columns = np.append(np.where(np.append(known, -1)[places] == distinct, places, -1), -1)
            counts.append(count_words(columns[numbers], offsets, len(known))[:, : len(known)])
        return self._matrices(counts)

    def titles(self, terms: Matrix) -> Matrix:
        """The title's block of the first of those matrices, in rows of length 1."""
        start = len(self.keys[0]) + len(self.keys[1])
        return unit_rows(terms[:, start : start + len(self.keys[2])])

    def _keys(self, texts: list[str], grow: bool) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each kind, the number of the term at each place (negative for none), and the texts' offsets."""
        # Words are numbered afresh, so that a word never seen before still has its stem.
        found: dict[str, int] = {}
        # The tokeniser drops punctuation but keeps emoji, and these two marks carry tone.
        marked = [text.replace("?", "❓").replace("!", "❗") for text in texts]
        blocks = list(number_words(marked, found, grow=True))
        ids = np.concatenate([block[0] for block in blocks])
        lengths = np.concatenate([np.diff(block[1]) for block in blocks])
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        words = _look_up(list(found), self.words, grow)[ids]
        stems = _look_up([word[:STEM_LETTERS] for word in found], self.stems, grow)[ids]
        places, before = np.arange(len(ids)) - np.repeat(offsets[:-1], lengths), np.roll(words, 1)
        before[places == 0] = len(self.words)  # the start of a text counts as a word
        pairs = np.where((words < 0) | (before < 0), -1, before * len(self.words) + words)
        openings = [
            (keys[places < length], np.concatenate([[0], np.cumsum(np.minimum(lengths, length))]))
            for keys, length in ((words, TITLE_WORDS), (words, OPENING_WORDS), (pairs, OPENING_WORDS))
        ]
        return [(words, offsets), (stems, offsets), *openings]

    def _matrices(self, counts: list[Matrix]) -> tuple[Matrix, Matrix, Matrix]:
        blocks = [weight * weigh(*block) for weight, *block in zip(WEIGHTS, counts, self.idfs, strict=True)]
        every, single = (sparse.hstack(part, "csr", np.float32) for part in (blocks, blocks[:-1]))
        stems = counts[1] if counts[1].shape[1] else sparse.csr_matrix((every.shape[0], 1))
        return unit_rows(every), unit_rows(single), stems


def _look_up(terms: list[str], numbers: dict[str, int], grow: bool) -> np.ndarray:
    if grow:
        return np.array([numbers.setdefault(term, len(numbers)) for term in terms], np.int64)
    return np.array([numbers.get(term, -1) for term in terms], np.int64)


def _numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys that are not negative, in order, and each key's place among them, or −1."""
    distinct, numbers = np.unique(keys, return_inverse=True)
    missing = int(distinct.searchsorted(0))
    return distinct[missing:], numbers - missing
