"""MLSMOTE beside a plain loop, and the neighbour search beside scikit-learn's, on Delicious."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.neighbors import NearestNeighbors

from benchmarks.harness import Comparison, cpu_seconds, mirrored
from mlcbench.data.loading import load
from mlcbench.numerics.matrices import to_dense
from mlcbench.numerics.neighbours import nearest_neighbours
from mlcbench.preprocess.scaling import unit_rows
from mlcbench.resample.factory import make_resampler


def mean_ir(counts: np.ndarray) -> float:
    return float(np.mean(counts.max() / counts[counts > 0]))


def plain_mlsmote(X: np.ndarray, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rng, counts = np.random.default_rng(0), Y.sum(axis=0)
    limit = mean_ir(counts)
    for label in range(Y.shape[1]):
        if counts[label] < 2 or counts.max() / counts[label] <= limit:
            continue
        bag, features, labels = np.flatnonzero(Y[:, label]), [], []
        neighbours = NearestNeighbors(n_neighbors=min(5, len(bag) - 1)).fit(X[bag]).kneighbors()[1]
        for row, near in zip(bag, bag[neighbours], strict=True):
            features.append(X[row] + rng.random(X.shape[1]) * (X[rng.choice(near)] - X[row]))
            labels.append(2 * Y[[row, *near]].sum(axis=0) >= len(near) + 1)
        X, Y, counts = np.vstack([X, features]), np.vstack([Y, labels]), counts + np.sum(labels, axis=0)
    return X, Y


def scikit_learns_neighbours(X: np.ndarray) -> object:
    return NearestNeighbors(n_neighbors=10).fit(X).kneighbors()


def run() -> Iterator[Comparison]:
    data = load(mirrored("tabular/delicious/delicious.arff"))
    ours = cpu_seconds(partial(make_resampler("mlsmote").fit_resample, data.X, data.Y), 2)
    peer = cpu_seconds(partial(plain_mlsmote, to_dense(data.X), data.Y), 1)
    yield Comparison("mlsmote, Delicious", ours, peer, "a plain NumPy loop", 2)
    X = unit_rows(data.X)
    ours = cpu_seconds(partial(nearest_neighbours, X, 10), 1)
    peer = min(cpu_seconds(partial(scikit_learns_neighbours, form), 1) for form in (X, to_dense(X)))
    yield Comparison("10 nearest rows, Delicious", ours, peer, "scikit-learn, the faster of CSR and dense", 2)
