"""`auto` beside LibMultiLabel's cost-sensitive training, from raw text, on the official test parts.

EMBEDDINGS=sentence-transformers/all-MiniLM-L6-v2 adds a run with frozen sentence embeddings on Reuters.
"""

import os
from collections.abc import Iterator

import numpy as np
from libmultilabel import linear
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.harness import Comparison
from benchmarks.peers import fit_auto, kept, timed, warm_up
from mlcbench import load, score
from mlcbench.data.dataset import TEST, TRAIN
from mlcbench.data.features import take_rows

GOALS = {"reuters": (0.895, 0.955), "goemotions": (0.585, 0.61)}  # micro-F1 and P@1


def cost_sensitive(texts: list[str], Y: np.ndarray, test_texts: list[str]) -> np.ndarray:
    tfidf = TfidfVectorizer()
    X = tfidf.fit_transform(texts)
    model = linear.train_cost_sensitive_micro(sparse.csr_matrix(Y), X, options="-m 1", verbose=False)
    return linear.predict_values(model, tfidf.transform(test_texts))


def quality(truth: np.ndarray, scores: np.ndarray, chosen: np.ndarray) -> str:
    metrics = score(truth, scores, chosen.astype(np.int8), ["micro_f1", "p@1"])
    return f"micro-F1 {metrics['micro_f1']:.4f}, P@1 {metrics['p@1']:.4f}"


def run() -> Iterator[Comparison]:
    warm_up()
    seconds = []
    for name, (f1, precision) in GOALS.items():
        data = load(name)
        train, test = data.parts == TRAIN, data.parts == TEST
        parts, truth = (take_rows(data.X, train), data.Y[train], take_rows(data.X, test)), data.Y[test]
        theirs, their_seconds = timed(cost_sensitive, *parts, kept(f"{name}-libmultilabel"))
        *ours, our_seconds = fit_auto(*parts)
        seconds.append((our_seconds, their_seconds))
        note = f"{quality(truth, *ours)} (goals {f1}, {precision}); peer {quality(truth, theirs, theirs > 0)}"
        yield Comparison(f"auto, {name}", *seconds[-1], "LibMultiLabel", note=note)
        if name == "reuters" and (model := os.environ.get("EMBEDDINGS")):
            *ours, our_seconds = fit_auto(*parts, embeddings=model)
            what = f"auto with embeddings, {name}"
            yield Comparison(what, our_seconds, their_seconds, "LibMultiLabel", note=quality(truth, *ours))
    yield Comparison("auto, both text sets", *np.sum(seconds, axis=0), "LibMultiLabel", 2)
