"""The sources that propose labels where there are too many to score them all."""

import unicodedata
from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from scipy import sparse

from mlcbench.data.predictions import TopK
from mlcbench.methods.auto.terms import TITLE_WORDS
from mlcbench.methods.extreme.label_tree import DEFAULT_COST, LabelTree, tree_rows
from mlcbench.numerics.label_trees.growth import grow_trees
from mlcbench.numerics.label_trees.search import best_in_rows
from mlcbench.numerics.matrices import Matrix
from mlcbench.numerics.neighbours import nearest_neighbours, neighbour_graph
from mlcbench.numerics.sparse_search import listed_products, strongest
from mlcbench.preprocess.tfidf import count_words, idf
from mlcbench.preprocess.words import number_words

PROPOSED = 100  # labels for a row, by each source
TREES, MIN_WEIGHT = 2, 0.05
NEIGHBOURS = 64
QUERY_TERMS, TERM_ROWS = 64, 300  # the search follows a row's strongest terms to their strongest rows
VOTE_POWERS = 4, 12  # of the cosine; under the second, the nearest row with a label all but decides
MIN_CENTROID_VALUE = 0.02
GRAM_LETTERS = 3, 5
SAMPLED_TEXTS = 4000  # these tell how rare a gram is
RARE_SHARE = 0.02  # of the texts; commoner grams propose no labels

Form = TypeVar("Form", contravariant=True)


class Proposal(NamedTuple):
    """A source's best labels for some rows, and what it knows about any candidates for those rows."""

    best: TopK  # a score of 0 marks an empty place
    evidence: Callable[[TopK], list[np.ndarray]]  # arrays shaped like the candidates, never negative


class Source(Protocol[Form]):
    """A source proposes only labels that some training row has."""

    def fit(self, X: Form, Y: sparse.csr_matrix) -> None:
        """Learn from the rows X and their true labels Y."""

    def propose(self, X: Form) -> Proposal:
        """For new rows."""


class Trees:
    """Label trees, as in `label_tree`."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def fit(self, X: Matrix, Y: sparse.csr_matrix) -> None:
        """See Source."""
        self.trees = grow_trees(tree_rows(X), Y, TREES, DEFAULT_COST, MIN_WEIGHT, self.seed)

    def propose(self, X: Matrix) -> Proposal:
        """See Source."""
        best = TopK(*self.trees.best(tree_rows(X), LabelTree.beam, PROPOSED), self.trees.labels)
        return Proposal(best, lambda candidates: [candidates.listed(best.matrix(best.scores))])


class Neighbours:
    """Votes of the nearest training rows, and the cosine with each label's centroid. Rows have length 1."""

    def fit(self, X: Matrix, Y: sparse.csr_matrix) -> None:
        """See Source."""
        self.rows, self.Y = X, Y.astype(np.float32)
        self.index = strongest(X.T.tocsr(), TERM_ROWS) if sparse.issparse(X) else None
        self.centroids = tree_rows(self.Y.T.tocsr() @ sparse.csr_matrix(X))
        self.centroids.data[np.abs(self.centroids.data) < MIN_CENTROID_VALUE] = 0
        self.centroids.eliminate_zeros()

    def propose(self, X: Matrix) -> Proposal:
        """See Source."""
        if self.index is None:
            nearest, squared = nearest_neighbours(self.rows, NEIGHBOURS, X)
            cosines = np.maximum(1 - squared / 2, 0).astype(np.float32)
        else:
            nearest = best_in_rows(strongest(X, QUERY_TERMS) @ self.index, NEIGHBOURS)[0]
            cosines = np.maximum(listed_products(X, self.rows, nearest), 0)
        weights = [cosines**power for power in VOTE_POWERS]
        weights.append(weights[0] / np.maximum(np.diff(self.Y.indptr)[nearest], 1, dtype=np.float32))
        votes = [neighbour_graph(nearest, self.Y.shape[0], each) @ self.Y for each in weights]

        def evidence(candidates: TopK) -> list[np.ndarray]:
            central = listed_products(sparse.csr_matrix(X), self.centroids, candidates.labels)
            return [*map(candidates.listed, votes), np.maximum(central, 0)]

        return Proposal(best_of(votes[0], PROPOSED), evidence)


class Names:
    """How much of a label's name a text and its title contain, in runs of letters weighted by their rarity.

    Runs of letters, or grams, also match inflected and compound words, and many in a related language.
    """

    def __init__(self, names: list[str]) -> None:
        self.grams: dict[str, int] = {}
        self.names = self._counts(names, grow=True)[0].sign()

    def fit(self, X: list[str], Y: sparse.csr_matrix) -> None:
        """See Source."""
        sample = X[:: -(-len(X) // SAMPLED_TEXTS)]
        spread = self._counts(sample)[0].getnnz(axis=0)
        weights = self.names @ sparse.diags(idf(spread, len(sample)) - 1)
        self.totals = np.asarray(weights.sum(axis=1), np.float32).ravel()
        is_seen = Y.getnnz(axis=0) > 0
        self.shares = (sparse.diags(is_seen / np.maximum(self.totals, 1)) @ weights).astype(np.float32)
        is_rare = (spread <= RARE_SHARE * len(sample)).astype(np.float32)
        self.index = strongest((sparse.diags(is_rare) @ self.shares.T).tocsr(), TERM_ROWS)

    def propose(self, X: list[str]) -> Proposal:
        """See Source."""
        whole, title = self._counts(X)
        forms = [whole.log1p(), title.sign(), whole.sign()]

        def evidence(candidates: TopK) -> list[np.ndarray]:
            found = [listed_products(form, self.shares, candidates.labels) for form in forms]
            return [*found, self.totals[candidates.labels]]

        return Proposal(best_of((forms[0] + forms[1]) @ self.index, PROPOSED), evidence)

    def _counts(self, texts: list[str], grow: bool = False) -> list[sparse.csr_matrix]:
        """Texts x grams, for the whole texts and for their titles. With `grow`, new grams get a number."""
        words: dict[str, int] = {}
        blocks = list(number_words(texts, words, grow=True))
        ids = np.concatenate([block[0] for block in blocks])
        lengths = np.concatenate([np.diff(block[1]) for block in blocks])
        grams, starts, known = list[int](), [0], self.grams
        for word in words:
            found = _grams_of(word)
            grams += [known.setdefault(g, len(known)) if grow else known.get(g, -1) for g in found]
            starts.append(len(grams))
        spellings = count_words(np.array(grams, int), np.array([*starts, len(grams)]), len(known))
        offsets = np.append(0, lengths.cumsum())
        in_title = np.arange(len(ids)) - np.repeat(offsets[:-1], lengths) < TITLE_WORDS
        counts = (count_words(part, offsets, len(words) + 1) for part in (ids, np.where(in_title, ids, -1)))
        return [(part @ spellings).astype(np.float32) for part in counts]


def best_of(scores: sparse.csr_matrix, k: int) -> TopK:
    """Each row's k best labels. Where it has fewer, others fill the list with a score of 0."""
    return TopK(*best_in_rows(scores.tocsr(), k), scores.shape[1])


def _grams_of(word: str) -> list[str]:
    if not word.isascii():
        word = "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
    word = f" {word} "
    return [word[start : start + size] for size in GRAM_LETTERS for start in range(len(word) - size + 1)]
