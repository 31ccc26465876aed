"""`label_tree` beside Omikuji's Parabel on tib_sid, train against dev, both on the same TF-IDF features.

Each runs in a process of its own. The gain of a second thread is by the wall clock, so it needs idle cores.
"""

import os
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import omikuji
from scipy import sparse

from benchmarks.harness import Comparison
from mlcbench import load, make_method, score
from mlcbench.data.dataset import TEST, TRAIN
from mlcbench.data.features import take_rows
from mlcbench.data.predictions import TopK

K = 5
GOAL = 0.440  # nDCG@5


class Run(NamedTuple):
    labels: np.ndarray
    scores: np.ndarray
    cpu_seconds: float
    wall_seconds: float
    megabytes: float


def label_tree(folder: Path) -> Callable[[], tuple[np.ndarray, np.ndarray]]:
    X, Y, X_test = (sparse.load_npz(folder / f"{name}.npz") for name in ("X", "Y", "X_test"))
    make_method("label_tree").fit(X[:300], Y[:300]).top_k(X[:2], K)  # compiles, once after installing
    return lambda: make_method("label_tree").fit(X, Y).top_k(X_test, K)


def parabel(folder: Path, **changed: object) -> Callable[[], tuple[np.ndarray, np.ndarray]]:
    X_test = sparse.load_npz(folder / "X_test.npz")

    settings = omikuji.Model.default_hyper_param()
    for name, value in changed.items():
        setattr(settings, name, value)

    def work() -> tuple[np.ndarray, np.ndarray]:
        model = omikuji.Model.train_on_data(str(folder / "train.txt"), settings, n_threads=1)
        model.densify_weights()  # for faster predictions
        rows = (list(zip(row.indices.tolist(), row.data.tolist(), strict=True)) for row in X_test)
        best = np.array([model.predict(row, top_k=K) for row in rows])
        return best[:, :, 0].astype(int), best[:, :, 1]

    return work


def measured(prepare: Callable, folder: Path, threads: int) -> Run:
    os.environ["OMP_NUM_THREADS"] = str(threads)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Omikuji logs, and draws progress bars
    os.dup2(1, 2)
    work = prepare(folder)
    cpu, wall = time.process_time(), time.perf_counter()
    output = work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    return Run(*output, time.process_time() - cpu, time.perf_counter() - wall, peak)


def alone(function: Callable, *arguments: object):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def write_features(folder: Path) -> None:
    from sklearn.datasets import dump_svmlight_file
    from sklearn.feature_extraction.text import TfidfVectorizer

    data, tfidf = load("tib_sid"), TfidfVectorizer(min_df=2, sublinear_tf=True, dtype=np.float32)
    train, test = data.parts == TRAIN, data.parts == TEST
    X, Y = tfidf.fit_transform(take_rows(data.X, train)).sorted_indices(), data.labels.positives
    parts = {"X": X, "Y": Y[train], "X_test": tfidf.transform(take_rows(data.X, test)), "Y_test": Y[test]}
    for name, matrix in parts.items():
        sparse.save_npz(folder / f"{name}.npz", matrix, compressed=False)
    with (folder / "train.txt").open("wb") as file:
        file.write(f"{X.shape[0]} {X.shape[1]} {Y.shape[1]}\n".encode())
        dump_svmlight_file(X, Y[train], file, multilabel=True)


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        alone(write_features, folder)
        ours, two, theirs = (
            alone(measured, tool, folder, threads)
            for tool, threads in ((label_tree, 1), (label_tree, 2), (parabel, 1))
        )
        training, truth = (sparse.load_npz(folder / f"{name}.npz") for name in ("Y", "Y_test"))

    def quality(one: Run) -> str:
        best = TopK(one.labels, one.scores, truth.shape[1])
        found = score(truth, best, metrics=["p@1", "ndcg@5", "psp@5"], training=training)
        return ", ".join(f"{name} {value:.4f}" for name, value in found.items())

    what, note = "label_tree, tib_sid", f"{quality(ours)} (goal: nDCG@5 {GOAL}); peer {quality(theirs)}"
    yield Comparison(what, ours.cpu_seconds, theirs.cpu_seconds, "Omikuji's Parabel", 2, note=note)
    yield Comparison(
        f"{what}: memory", ours.megabytes, 1000, "the limit", 1, "MB", f"peer {theirs.megabytes:,.0f}"
    )
    note = f"{'the same' if np.array_equal(ours.scores, two.scores) else 'OTHER'} scores"
    yield Comparison(
        f"{what}: two threads", two.wall_seconds, ours.wall_seconds, "one thread", 1.7, note=note
    )
