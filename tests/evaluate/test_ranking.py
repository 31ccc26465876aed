import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle

from mlcbench import score
from mlcbench.numerics.blocks import row_blocks


def problem(seed, levels, rows=12, labels=7, unknown=0.0):
    """Few levels give many ties."""
    rng = np.random.default_rng(seed)
    Y = (rng.random((rows, labels)) < rng.random((rows, 1))).astype(np.int8)
    Y[rng.random(Y.shape) < unknown] = -1
    Y[0, :2], Y[1, :2] = (1, 0), (0, 1)
    return Y, rng.integers(-levels, levels, Y.shape) / 3


seeds, levels = st.integers(0, 10_000), st.sampled_from([1, 3, 10**6])


@given(seeds, levels, st.integers(2, 20))
def test_agrees_with_scikit_learn_on_labelled_rows(seed, levels, labels):
    Y, scores = problem(seed, levels, labels=labels)
    ours = score(Y, scores)
    labelled, mixed = Y.any(axis=1), Y.any(axis=1) & ~Y.all(axis=1)
    pair = Y[labelled], scores[labelled]
    assert ours["average_precision"] == pytest.approx(oracle.label_ranking_average_precision_score(*pair))
    assert ours["ranking_loss"] == pytest.approx(oracle.label_ranking_loss(*pair))
    assert ours["coverage"] == pytest.approx(oracle.coverage_error(*pair) - 1)
    assert ours["coverage_normalised"] == pytest.approx(ours["coverage"] / labels)
    assert ours["example_auc"] == pytest.approx(
        oracle.roc_auc_score(Y[mixed], scores[mixed], average="samples")
    )


@given(seeds, levels)
def test_areas_are_scikit_learns_over_known_cells(seed, levels):
    Y, scores = problem(seed, levels, labels=4, unknown=0.3)
    known = [(truth[truth >= 0], column[truth >= 0]) for truth, column in zip(Y.T, scores.T, strict=True)]
    roc = [oracle.roc_auc_score(*pair) for pair in known if {0, 1} <= set(pair[0])]
    precision_recall = [oracle.average_precision_score(*pair) for pair in known if 1 in pair[0]]
    ours = score(Y, scores)
    assert ours["macro_auc"] == pytest.approx(np.mean(roc))
    assert ours["macro_auprc"] == pytest.approx(np.mean(precision_recall))
    assert ours["micro_auprc"] == pytest.approx(oracle.average_precision_score(Y[Y >= 0], scores[Y >= 0]))


@given(seeds, levels, st.integers(2, 9))
def test_top_k_metrics_put_the_wrong_label_first_in_a_tie(seed, levels, labels):
    Y, scores = problem(seed, levels, labels=labels)
    ranked = np.take_along_axis(Y, np.lexsort((Y, -scores)), axis=1)
    ours = score(Y, scores)
    assert ours["one_error"] == pytest.approx(1 - ranked[Y.any(axis=1), 0].mean())
    assert ours["recall@5"] == pytest.approx(
        np.mean([row[:5].sum() / row.sum() for row in ranked if row.any()])
    )
    for k in (1, 3, 5):
        assert ours[f"p@{k}"] == pytest.approx(ranked[:, :k].sum(axis=1).mean() / k)
    for k in (3, 5):
        assert ours[f"ndcg@{k}"] == pytest.approx(oracle.ndcg_score(Y, scores - 1e-3 * Y, k=k))


@given(seeds, levels)
def test_an_unknown_label_is_as_if_the_row_lacked_that_column(seed, levels):
    Y, scores = problem(seed, levels, unknown=0.5)
    rows = [score(y[None, y >= 0], s[None, y >= 0]) for y, s in zip(Y, scores, strict=True) if y.max() >= 0]
    ours = score(Y, scores)
    for name in ours.keys() - {"coverage_normalised", "macro_auc", "macro_auprc", "micro_auprc"}:
        assert ours[name] == pytest.approx(np.mean([row[name] for row in rows if name in row])), name


def test_blocks_do_not_change_the_result(monkeypatch):
    Y, scores = problem(0, 5, rows=101, labels=40, unknown=0.1)
    whole = score(Y, scores)
    monkeypatch.setitem(row_blocks.__kwdefaults__, "cells", 130)
    assert score(Y, scores) == pytest.approx(whole)


def test_perfect_scores_have_coverage_zero_and_p_at_5_is_defined_for_three_labels():
    ours = score(np.array([[1, 0, 0]]), np.array([[np.inf, 0.2, -np.inf]]))
    assert (ours["coverage"], ours["average_precision"], ours["p@5"], ours["ndcg@5"]) == (0, 1, 0.2, 1)


def test_without_any_true_label_only_top_k_metrics_are_defined():
    Y, scores = np.zeros((3, 4), np.int8), np.ones((3, 4))
    assert score(Y, scores) == dict.fromkeys(["p@1", "p@3", "p@5", "ndcg@3", "ndcg@5"], 0)
