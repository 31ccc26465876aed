"""Small synthetic data of each kind, easy enough for any method to learn."""

import numpy as np
from scipy import sparse

from mlcbench.data.features import Features, Kind, Views

LABELS = 4


def sample(kind: Kind, rows: int = 120) -> tuple[Features, np.ndarray]:
    """Features of this kind and their labels, the same at every call."""
    rng = np.random.default_rng(0)
    if kind == "views":
        Y = np.eye(LABELS, dtype=np.int8)[rng.permutation(rows) % LABELS]
        return Views({"text": _numbers(Y, 2, rng), "image": _numbers(Y, 3, rng)}), Y
    Y = (rng.random((rows, LABELS)) < 0.2).astype(np.int8)
    Y[np.arange(rows), rng.permutation(rows) % LABELS] = 1
    if kind == "dense":
        return _numbers(Y, 3, rng), Y
    if kind == "sparse":
        own = np.repeat(Y, 3, axis=1) * (rng.random((rows, 3 * LABELS)) < 0.8)
        return sparse.csr_matrix(np.hstack([own, rng.random((rows, 30)) < 0.05]), dtype=np.float64), Y
    texts = []
    for labels in Y:
        words = [
            f"{'abcd'[label]}topic{rng.integers(3)}" for label in np.flatnonzero(labels) for _ in range(3)
        ]
        words += [f"filler{number}" for number in rng.integers(10, size=rng.integers(1, 6))]
        texts.append(" ".join(rng.permutation(words)))
    return (texts if kind == "text" else Views({"text": texts, "table": _numbers(Y, 1, rng)})), Y


def very_wide() -> tuple[Features, np.ndarray]:
    """Ten values a row. As a dense matrix it would take 80 GB."""
    rows, columns = 20_000, 500_000
    rng = np.random.default_rng(0)
    Y = np.eye(2, dtype=np.int8)[rng.integers(2, size=rows)]
    indices = rng.integers(2, columns, size=(rows, 10))
    indices[:, 0] = Y.argmax(axis=1)
    offsets = np.arange(rows + 1) * 10
    return sparse.csr_matrix((np.ones(indices.size), indices.ravel(), offsets), (rows, columns)), Y


def _numbers(Y: np.ndarray, each: int, rng: np.random.Generator) -> np.ndarray:
    return np.repeat(Y, each, axis=1) + 0.3 * rng.standard_normal((len(Y), each * LABELS))
