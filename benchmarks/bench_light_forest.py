"""What a light `forest` saves and loses on many dense rows, beside the default one. There is no target.

The real sets keep their commonest labels, and an SVD makes them dense. A fifth of the rows are test rows.
"""

import time
from collections.abc import Iterator

import numpy as np
from sklearn.decomposition import TruncatedSVD

from benchmarks.every_method import synthetic
from benchmarks.harness import Comparison, mirrored
from mlcbench import load, make_method, score
from mlcbench.data.features import take_rows
from mlcbench.preprocess.tfidf import Tfidf

LIGHT = {"trees": 100, "leaf_rows": 5}
SETS = {"goemotions": "text", "tib_sid": "text", "delicious": "tabular"}
ROWS, FEATURES, LABELS = 15_000, 50, 100
SYNTHETIC_ROWS = 62_500
METRICS = ["average_precision", "micro_f1", "macro_f1"]


def made_dense(name: str) -> tuple[np.ndarray, np.ndarray]:
    mirrored(f"{SETS[name]}/{name}")
    data = load(name)
    labels = data.labels[:, np.sort(np.argsort(-data.labels.support, kind="stable")[:LABELS])]
    rows = np.random.default_rng(0).permutation(np.flatnonzero(labels.positives.getnnz(axis=1)))[:ROWS]
    X = take_rows(data.X, rows)
    X = Tfidf(min_texts=5).fit_transform(X) if SETS[name] == "text" else X
    return TruncatedSVD(FEATURES, n_iter=2, random_state=0).fit_transform(X), np.asarray(labels[rows])


def compare(name: str, X: np.ndarray, Y: np.ndarray) -> Comparison:
    train, seconds, quality = len(Y) * 4 // 5, [], []
    make_method("forest", trees=1).fit(X[:100], Y[:100])  # compiles, once after installing
    for params in LIGHT, {}:
        start = time.process_time()
        forest = make_method("forest", **params).fit(X[:train], Y[:train])
        scores, chosen = forest.scores_and_decisions(forest.transformed(X[train:]))
        seconds.append(time.process_time() - start)
        quality.append(score(Y[train:], scores, chosen, METRICS))
    note = "; ".join(f"{key} {quality[0][key]:.4f} against {quality[1][key]:.4f}" for key in METRICS)
    return Comparison(f"A light forest on {train:,} rows of {name}", *seconds, "the default", note=note)


def run() -> Iterator[Comparison]:
    for name in SETS:
        yield compare(name, *made_dense(name))
    yield compare("synthetic data", *synthetic(SYNTHETIC_ROWS)[:2])
