"""`dmlan` with and without its label shortlist, at EUR-Lex's number of labels."""

import time
from collections.abc import Iterator

import numpy as np
import torch

from benchmarks.harness import Comparison, cpu_seconds
from mlcbench import load, make_method, score
from mlcbench.data.dataset import TRAIN
from mlcbench.data.features import take_rows
from mlcbench.methods.neural.loop import Trainer
from mlcbench.methods.training import Training
from mlcbench.preprocess.tokeniser import Tokeniser

ROWS, LABELS, WORDS = 15_000, 4000, 500  # EUR-Lex's shape, with documents cut as in the paper
TIMED_ROWS, TEST_ROWS, EPOCHS = 64, 2000, 2


def epoch_seconds(data: Training, shortlist: int | None) -> float:
    """For ROWS documents, from an epoch over fewer."""
    method = make_method("dmlan", preset="authors", shortlist=shortlist)
    method.label_count_ = LABELS
    method.set_up(data)
    trainer = Trainer(method, method.network(), data, None)
    return cpu_seconds(lambda: trainer.epoch(1), repeats=2) * ROWS / len(data.X)


def run() -> Iterator[Comparison]:
    torch.set_num_threads(1)
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in rng.integers(5000, size=WORDS)) for _ in range(TIMED_ROWS)]
    data = Training(Tokeniser().fit_transform(texts), rng.random((TIMED_ROWS, LABELS)) < 5 / LABELS)
    seconds = epoch_seconds(data, 100), epoch_seconds(data, None)
    yield Comparison("dmlan, an epoch at EUR-Lex's shape (synthetic)", *seconds, "all labels", 10)

    data = load("tib_sid")
    train = np.flatnonzero(data.parts == TRAIN)
    labels = data.labels[:, np.sort(np.argsort(-data.labels[train].support, kind="stable")[:LABELS])]
    train = rng.permutation(train[labels[train].positives.getnnz(axis=1) > 0])
    fitted, tested, start = train[:ROWS], train[-TEST_ROWS:], time.process_time()
    method = make_method("dmlan", preset="authors", shortlist=100, epochs=EPOCHS)
    method.fit(take_rows(data.X, fitted), labels[fitted])
    ours, scores = time.process_time() - start, method.decision_function(take_rows(data.X, tested))
    ndcg = score(labels[tested], scores, metrics=["ndcg@5"])["ndcg@5"]
    what = f"dmlan, {EPOCHS} epochs on {ROWS:,} rows of tib_sid"
    yield Comparison(what, ours, ours, "itself", note=f"nDCG@5 {ndcg:.3f}")
