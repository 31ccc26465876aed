"""A unit vector for each label, in the space of the word vectors."""

import numpy as np
from scipy import sparse

from mlcbench.data.features import Tokens
from mlcbench.methods.training import Training
from mlcbench.preprocess.scaling import unit_rows
from mlcbench.preprocess.words import words_of

STEPS, DRAWS, RATE = 200, 8, 0.1
LABELS_AT_ONCE = 64
SHORTEST_STEM = 4


def at_random(labels: int, width: int, rng: np.random.Generator) -> np.ndarray:
    """Directions that say nothing of the labels."""
    return unit_rows(rng.standard_normal((labels, width), np.float32))


def by_lvq(X: Tokens, labels: np.ndarray, seed: int) -> np.ndarray:
    """C_j ← normalise(C_j ± η_t (P − C_j)), with η_t = 0.1 (1 − t/200).

    P is the nearest of 8 documents drawn with label j (+) and 8 drawn without it (−). A document is its
    mean word vector, centred and normalised. C_j starts at a document with label j, and is a random
    vector if there is none.
    """
    rng, lengths = np.random.default_rng(seed), np.diff(X.offsets)
    shares = np.repeat(1 / np.maximum(lengths, 1), lengths).astype(np.float32)
    P = sparse.csr_matrix((shares, X.ids, X.offsets), (len(X), len(X.vectors))) @ X.vectors
    P = unit_rows(P - P.mean(axis=0))
    C = at_random(labels.shape[1], P.shape[1], rng)
    seen = np.flatnonzero((labels == 1).any(axis=0))
    for block in np.split(seen, range(LABELS_AT_ONCE, len(seen), LABELS_AT_ONCE)):
        drawn = np.empty((STEPS, len(block), 2 * DRAWS), np.int64)
        for place, column in enumerate(np.ascontiguousarray(labels[:, block].T)):
            positives, negatives = np.flatnonzero(column == 1), np.flatnonzero(column == 0)
            C[block[place]] = P[rng.choice(positives)]
            drawn[:, place, :DRAWS] = rng.choice(positives, (STEPS, DRAWS))
            drawn[:, place, DRAWS:] = rng.choice(negatives if len(negatives) else positives, (STEPS, DRAWS))
        vectors, own = C[block], np.arange(len(block))
        for t, rows in enumerate(drawn):
            # Among unit vectors, the nearest has the greatest inner product.
            nearest = rows[own, np.einsum("jdk,jk->jd", P[rows], vectors).argmax(axis=1)]
            sign = np.where(labels[nearest, block] == 1, 1, -1).astype(np.float32)[:, None]
            vectors = unit_rows(vectors + sign * RATE * (1 - t / STEPS) * (P[nearest] - vectors))
        C[block] = vectors
    return C


def by_name(data: Training, seed: int) -> tuple[np.ndarray, int]:
    """The normalised mean vector of each name's words, and how many names had a word in the vocabulary.

    The other labels get random vectors. A word outside the vocabulary stands for its longest beginning
    that is inside, since some collections are stemmed.
    """
    X, names = data.X, data.label_texts or [""] * data.labels.shape[1]
    ids = {word: number for number, word in enumerate(X.vocabulary)}
    C, named = np.random.default_rng(seed).standard_normal((len(names), X.vectors.shape[1]), np.float32), 0
    for j, name in enumerate(names):
        rows = []
        for word in words_of(name):
            stems = (word[:end] for end in range(len(word), min(len(word), SHORTEST_STEM) - 1, -1))
            rows += [ids[stem] for stem in stems if stem in ids][:1]
        if rows:
            C[j], named = X.vectors[rows].mean(axis=0), named + 1
    return unit_rows(C), named
