"""Metrics beside scikit-learn's, on random scores with the shapes and cardinalities of real test sets."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn import metrics

from benchmarks.harness import Comparison, cpu_seconds
from mlcbench import score
from mlcbench.data.labels import Labels
from mlcbench.data.predictions import Predictions
from mlcbench.evaluate.accumulation import evaluate
from mlcbench.evaluate.bootstrap import RESAMPLES, Bootstrap
from mlcbench.evaluate.registry import METRICS
from mlcbench.numerics.blocks import MEMORY_CELLS, row_blocks

EURLEX = 3865, 3956, 5.3  # rows, labels and labels a row, of its test part
RANKING = [
    *("average_precision", "ranking_loss", "one_error", "coverage", "coverage_normalised", "example_auc"),
    *("p@1", "p@3", "p@5", "ndcg@3", "ndcg@5"),
]


def _problem(rows: int, labels: int, cardinality: float) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    Y = (rng.random((rows, labels), np.float32) < (cardinality - 1) / labels).astype(np.int8)
    Y[np.arange(rows), np.arange(rows) % labels] = 1
    return Y, rng.standard_normal((rows, labels)) + 2 * Y


def _their_ranking(Y: np.ndarray, scores: np.ndarray) -> None:
    metrics.label_ranking_average_precision_score(Y, scores)
    metrics.label_ranking_loss(Y, scores)
    metrics.coverage_error(Y, scores)
    metrics.ndcg_score(Y, scores, k=5, ignore_ties=True)


def _their_sets(Y: np.ndarray, chosen: np.ndarray) -> None:
    metrics.hamming_loss(Y, chosen)
    for average in ("micro", "macro", "samples"):
        metrics.f1_score(Y, chosen, average=average, zero_division=0)


def _compare(what: str, ours: partial, theirs: partial, peer: str, target: float) -> Comparison:
    return Comparison(what, cpu_seconds(ours), cpu_seconds(theirs, 1), f"scikit-learn, {peer}", target)


def _memory(rows: int, labels: int, cardinality: float) -> Comparison:
    truth = Labels.stack([Labels.from_matrix(_problem(rows // 100, labels, cardinality)[0])] * 100)

    def batches() -> Iterator[Predictions]:
        rng = np.random.default_rng(0)
        for block in row_blocks(*truth.shape, cells=MEMORY_CELLS):
            scores = rng.random((block.stop - block.start, labels))
            yield Predictions.of(np.arange(block.start, block.stop), scores, scores < cardinality / labels)

    tracemalloc.start()
    evaluate(truth, batches, METRICS, training=truth, bootstrap=Bootstrap.draw(rows, RESAMPLES))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    what = f"Memory of all metrics and their bootstrap, {rows:,} x {labels:,}"
    return Comparison(what, peak / 1e6, rows * labels * 8 / 1e6, "holding the scores", 2, "MB")


def run() -> Iterator[Comparison]:
    Y, scores = _problem(*EURLEX)
    shape = "{:,} x {:,} (EUR-Lex's test part)".format(*Y.shape)
    ours, theirs = partial(score, Y, scores, metrics=RANKING), partial(_their_ranking, Y, scores)
    yield _compare(f"11 ranking metrics, {shape}", ours, theirs, "4 of them", 10)
    ours, theirs = partial(score, Y, scores, metrics=["macro_auc"]), partial(metrics.roc_auc_score, Y, scores)
    yield _compare(f"Macro AUC, {shape}", ours, theirs, "roc_auc_score", 2)
    ours, theirs = partial(score, Y, chosen=scores > 2), partial(_their_sets, Y, scores > 2)
    yield _compare(f"The label-set metrics, {shape}", ours, theirs, "4 of them", 2)

    Y, scores = _problem(781_265, 103, 3.2)
    part = len(Y) // 100
    yield Comparison(
        "11 ranking metrics, 781,265 x 103 (RCV1's test part)",
        cpu_seconds(partial(score, Y, scores, metrics=RANKING), 1),
        100 * cpu_seconds(partial(_their_ranking, Y[:part], scores[:part]), 1),
        "scikit-learn, 4 of them",
        2,
        note="the peer is timed on 1% of the rows, times 100",
    )
    yield _memory(50_000, 3956, 5.3)
