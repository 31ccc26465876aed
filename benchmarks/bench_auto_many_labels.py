"""`auto` from raw text beside Omikuji's Bonsai, whose TF-IDF is not timed: tib_sid, train against dev."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.bench_extreme import K, Run, alone, measured, parabel, write_features
from benchmarks.harness import Comparison, cpu_seconds
from mlcbench import load, make_method, score
from mlcbench.data.dataset import TEST, TRAIN
from mlcbench.data.features import take_rows
from mlcbench.data.predictions import TopK

GOALS = "nDCG@5 0.48, PSP@5 0.31"
MEGABYTES = 3000
BONSAI = {"cluster_k": 100, "cluster_balanced": False, "max_depth": 3}
WARM_UP_ROWS = 1000  # enough cells for the path of many labels
EURLEX_ROWS, EURLEX_LABELS, EURLEX_FEATURES, EURLEX_TERMS = 15_000, 4000, 5000, 240


def auto(folder: Path) -> Callable[[], tuple[np.ndarray, np.ndarray]]:
    data = load("tib_sid")
    train = data.parts == TRAIN
    X, labels, X_test = take_rows(data.X, train), data.labels[train], take_rows(data.X, data.parts == TEST)
    make_method("auto").fit(X[:WARM_UP_ROWS], labels[:WARM_UP_ROWS])  # compiles, once after installing
    return lambda: make_method("auto").fit(X, labels).top_k(X_test, K)


def eurlex_shaped() -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """Synthetic: five labels a row, of falling frequency, each with a few terms of its own among noise."""
    rng = np.random.default_rng(0)

    def drawn(rows: int, columns: int, count: int) -> sparse.csr_matrix:
        chances = 1 / np.arange(10, columns + 10)
        cells = np.arange(rows).repeat(count), rng.choice(columns, rows * count, p=chances / chances.sum())
        return sparse.csr_matrix((np.ones(rows * count), cells), (rows, columns)).sign()

    Y = drawn(EURLEX_ROWS, EURLEX_LABELS, 5)
    return Y @ drawn(EURLEX_LABELS, EURLEX_FEATURES, 8) + drawn(EURLEX_ROWS, EURLEX_FEATURES, EURLEX_TERMS), Y


def run() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        alone(write_features, folder)
        ours, theirs = (alone(measured, tool, folder, 1) for tool in (auto, partial(parabel, **BONSAI)))
        training, truth = (sparse.load_npz(folder / f"{name}.npz") for name in ("Y", "Y_test"))

    def quality(one: Run) -> str:
        best = TopK(one.labels, one.scores, truth.shape[1])
        found = score(truth, best, metrics=["p@1", "ndcg@5", "psp@5"], training=training)
        return ", ".join(f"{name} {value:.4f}" for name, value in found.items())

    note = f"{quality(ours)} (goals: {GOALS}); peer {quality(theirs)}"
    yield Comparison("auto, tib_sid", ours.cpu_seconds, theirs.cpu_seconds, "Omikuji's Bonsai", 1, note=note)
    note = f"peer {theirs.megabytes:,.0f}"
    yield Comparison("auto, tib_sid: memory", ours.megabytes, MEGABYTES, "the limit", 1, "MB", note)
    seconds = [
        cpu_seconds(partial(make_method(name).fit, *eurlex_shaped()), 1) for name in ("auto", "label_tree")
    ]
    yield Comparison("auto, a fit at EUR-Lex's shape (synthetic)", *seconds, "label_tree")
