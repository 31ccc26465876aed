"""The resamplers beside plain loops, and the neighbour search beside scikit-learn's."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import cycle

import numpy as np
from sklearn.neighbors import NearestNeighbors

from benchmarks.harness import Comparison, cpu_seconds, mirrored
from mlcbench.data.loading import load
from mlcbench.numerics.matrices import to_dense
from mlcbench.numerics.neighbours import nearest_neighbours
from mlcbench.preprocess.scaling import unit_rows
from mlcbench.resample.factory import make_resampler

FILES = {"Corel5k": "tabular/corel5k/Corel5k-sparse.arff", "Delicious": "tabular/delicious/delicious.arff"}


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


def plain_ml_ros(X: np.ndarray, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rng, counts, rows = np.random.default_rng(0), Y.sum(axis=0), list(range(len(Y)))
    limit = mean_ir(counts)
    bags = {j: np.flatnonzero(Y[:, j]) for j in np.flatnonzero(counts) if counts.max() / counts[j] > limit}
    for label in cycle(list(bags)):
        if not bags or len(rows) >= 1.25 * len(Y):
            break
        if counts.max() / counts[label] <= limit:
            bags.pop(label, None)
        elif label in bags:
            rows.append(rng.choice(bags[label]))
            counts = counts + Y[rows[-1]]
    return X[rows], Y[rows]


def plain_lp_rus(X: np.ndarray, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rng, groups, budget, dropped = np.random.default_rng(0), defaultdict(list), len(Y) // 4, []
    for row, labels in enumerate(Y):
        groups[tuple(np.flatnonzero(labels))].append(row)
    floor = -(-len(Y) // len(groups))
    large = sorted((rows for rows in groups.values() if len(rows) > floor), key=len)
    for done, rows in enumerate(large):
        share = (budget - len(dropped)) // (len(large) - done)
        dropped += list(rng.choice(rows, min(len(rows) - floor, share), replace=False))
    return np.delete(X, dropped, axis=0), np.delete(Y, dropped, axis=0)


def scikit_learns_neighbours(X: np.ndarray) -> object:
    return NearestNeighbors(n_neighbors=10).fit(X).kneighbors()


def run() -> Iterator[Comparison]:
    for name, file in FILES.items():
        data = load(mirrored(file))
        dense = to_dense(data.X)
        for method, plain in {
            "mlsmote": plain_mlsmote,
            "ml_ros": plain_ml_ros,
            "lp_rus": plain_lp_rus,
        }.items():
            ours = cpu_seconds(partial(make_resampler(method).fit_resample, data.X, data.Y))
            peer = cpu_seconds(partial(plain, dense, data.Y), 1 if method == "mlsmote" else 3)
            yield Comparison(f"{method}, {name}", ours, peer, "a plain NumPy loop", 2)
        X = unit_rows(data.X)
        ours = cpu_seconds(partial(nearest_neighbours, X, 10), 1)
        peer = min(cpu_seconds(partial(scikit_learns_neighbours, form), 1) for form in (X, to_dense(X)))
        yield Comparison(
            f"10 nearest rows, {name}", ours, peer, "scikit-learn, the faster of CSR and dense", 2
        )
