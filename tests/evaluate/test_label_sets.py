import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle

from mlcbench import score
from mlcbench.data.labels import Labels
from mlcbench.data.predictions import Predictions
from mlcbench.evaluate.accumulation import evaluate


@given(st.integers(0, 10_000))
def test_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    Y, chosen = (rng.random((2, 15, 5)) < 0.3).astype(np.int8)
    Y[0, 0] = 1
    both_empty = (~(Y | chosen).any(axis=1)).mean()
    by_rows = {"average": "samples", "zero_division": 0}
    precision, recall, f1, _ = oracle.precision_recall_fscore_support(Y, chosen, **by_rows)
    expected = {
        "hamming_loss": oracle.hamming_loss(Y, chosen),
        "subset_accuracy": oracle.accuracy_score(Y, chosen),
        "jaccard": oracle.jaccard_score(Y, chosen, **by_rows) + both_empty,
        "example_precision": precision + both_empty,
        "example_recall": recall + both_empty,
        "example_f1": f1 + both_empty,
        "micro_precision": oracle.precision_score(Y, chosen, average="micro"),
        "micro_recall": oracle.recall_score(Y, chosen, average="micro"),
        "micro_f1": oracle.f1_score(Y, chosen, average="micro"),
        "macro_f1": oracle.f1_score(Y, chosen, average="macro", zero_division=0),
        "lost_labels": np.sum(Y.any(axis=0) & ~(Y & chosen).any(axis=0)),
    }
    assert score(Y, chosen=chosen) == pytest.approx(expected)


def test_unknown_labels_are_neither_right_nor_wrong():
    Y = np.array([[1, -1, 0], [-1, -1, -1], [0, 1, -1]], np.int8)
    chosen = np.array([[1, 1, 0], [1, 1, 1], [1, 0, 1]])
    ours = score(Y, chosen=chosen)
    assert (ours["hamming_loss"], ours["subset_accuracy"], ours["micro_f1"]) == (0.5, 0.5, 0.5)
    assert ours["lost_labels"] == 1
    counts = evaluate(
        Labels.from_matrix(Y), lambda: [Predictions.of(np.arange(3), None, chosen)], {}
    ).label_counts
    assert counts.tolist() == [[1, 1, 0], [2, 0, 0], [1, 0, 0]]
    assert score(Labels.from_matrix(Y[1:2]), chosen=chosen[1:2]) == {}
