"""Word vectors: read from a GloVe or word2vec file, or learned from the training texts."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from mlcbench.data.files import open_binary, plain_name
from mlcbench.errors import InputError
from mlcbench.preprocess.tfidf import tfidf_of_ids
from mlcbench.preprocess.words import fold

SPREAD = 0.35  # of one coordinate of a learned vector: about GloVe's, which the networks' settings assume
NOISE = 0.1  # the share of that which is random, so that words of the same texts still differ
MAX_DIMENSIONS = 10_000


def learn_vectors(ids: np.ndarray, offsets: np.ndarray, words: int, dimensions: int, seed: int) -> np.ndarray:
    """Latent semantic analysis: the rows of V Σ^½, where U Σ Vᵀ is the texts' truncated TF-IDF matrix.

    The first component, which all words share, is dropped, and each row is scaled to one length.
    """
    from sklearn.utils.extmath import randomized_svd

    if dimensions > MAX_DIMENSIONS:
        raise InputError(f"tokens: {dimensions:,} dimensions exceed the limit of {MAX_DIMENSIONS:,}")
    X = tfidf_of_ids(ids, offsets, words).astype(np.float32)
    _, strengths, directions = randomized_svd(X, min(dimensions + 1, *X.shape), n_iter=2, random_state=seed)
    topics = (directions.T * np.sqrt(strengths))[:, 1:]
    topics /= np.maximum(np.linalg.norm(topics, axis=1, keepdims=True), 1e-4)
    vectors = NOISE * np.random.default_rng(seed).standard_normal((words, dimensions), np.float32)
    vectors[:, : topics.shape[1]] += np.float32(np.sqrt(dimensions)) * topics
    return SPREAD * vectors


def read_vectors(path: Path, ids: dict[str, int], seed: int) -> np.ndarray:
    """A row for each word, whatever its case in the file. Words that the file lacks get random vectors."""
    binary = plain_name(path).suffix.lower() == ".bin"
    found: dict[int, np.ndarray] = {}
    with open_binary(path) as stream:
        first = stream.readline(2**20)
        fields = first.split()
        has_header = len(fields) == 2 and all(field.isdigit() for field in fields)
        width = int(fields[1]) if has_header else len(fields) - 1
        if not 0 < width <= MAX_DIMENSIONS or (binary and not has_header):
            raise InputError(f"{path}, line 1: not the start of a GloVe or word2vec file")
        lines = stream if has_header else chain([first], stream)
        entries = _binary_entries(stream, width) if binary else (line.split(b" ", 1) for line in lines)
        for number, (word, *rest) in enumerate(entries, 1 + has_header):
            # Such files list the most frequent spelling first.
            row = ids.get(fold(word.decode(errors="replace")))
            if row is not None and row not in found:
                found[row] = _numbers(b"".join(rest), width, binary, f"{path}, line {number}")
    if not found:
        raise InputError(f"{path}: it has none of the training texts' words")
    known = np.stack(list(found.values()))
    vectors = known.std() * np.random.default_rng(seed).standard_normal((len(ids), width), np.float32)
    vectors[list(found)] = known
    return vectors


def _binary_entries(stream: IO[bytes], width: int) -> Iterator[list[bytes]]:
    """word2vec's binary form: a word, a space, then float32 values, and in some files a line end."""
    while word := b"".join(iter(lambda: stream.read(1).strip(b" "), b"")):
        yield [word.strip(), stream.read(4 * width)]


def _numbers(raw: bytes, width: int, binary: bool, where: str) -> np.ndarray:
    try:
        values = np.frombuffer(raw, "<f4") if binary else np.array(raw.split(), np.float32)
        if len(values) == width and np.isfinite(values).all():
            return values
    except ValueError:
        pass
    raise InputError(f"{where}: expected a word and {width} finite numbers")
