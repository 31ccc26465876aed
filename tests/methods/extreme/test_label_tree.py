import copy
import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from mlcbench import make_method
from mlcbench.data.predictions import TopK
from mlcbench.methods.extreme.label_tree import tree_rows
from mlcbench.models.file import load_model, save_model
from mlcbench.numerics.label_trees import growth, search


@pytest.fixture(scope="module")
def fitted(topics):
    X, Y = topics(2000, 600)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(growth, "BRANCHES", 3)  # for a deep tree, with leaves on several levels
        return make_method("label_tree").fit(X, Y), *topics(50, 600, seed=1)


def plain_beam_search(trees, x, beam):
    def expanded(loss, node):
        own = slice(trees.child_starts[node], trees.child_starts[node + 1])
        children = trees.children[own]
        weights = trees.weights[node].toarray().reshape(len(x), -1)[:, : len(children)]
        return zip(loss + np.maximum(0, 1 - x @ weights - trees.intercepts[own]) ** 2, children, strict=True)

    scores = np.zeros(trees.labels)
    for root in trees.roots:
        kept = [(0.0, root)]
        while not all(trees.is_leaf[node] for _, node in kept):
            found = [[entry] if trees.is_leaf[entry[1]] else expanded(*entry) for entry in kept]
            kept = sorted(entry for entries in found for entry in entries)[:beam]
        for loss, label in (entry for leaf in kept for entry in expanded(*leaf)):
            scores[label] += np.exp(-loss) / len(trees.roots)
    return scores


@pytest.mark.parametrize("beam", [1, 3, 50])
def test_scores_are_those_of_a_plain_beam_search(fitted, beam):
    method, X, _ = fitted
    rows = tree_rows(X[:4] + X[4:8] / 3)
    expected = [plain_beam_search(method.trees_, x, beam) for x in rows.toarray()]
    np.testing.assert_allclose(method.trees_.scores(rows, beam).toarray(), expected, rtol=1e-4, atol=1e-9)


def test_it_finds_and_chooses_the_true_labels(fitted):
    method, X, Y = fitted
    assert Y[np.arange(50)[:, None], method.top_k(X, 2)[0]].mean() > 0.95
    assert (method.predict(X) == Y.toarray()).all(axis=1).mean() > 0.9


@pytest.mark.parametrize("k", [1, 7, 400, 1000])
def test_best_labels_are_those_of_the_dense_scores_also_past_the_beam(fitted, k):
    method, X = copy.copy(fitted[0]).set_params(beam=1), fitted[1]
    expected, (labels, scores) = TopK.of(method.decision_function(X), k), method.top_k(X, k)
    np.testing.assert_array_equal(labels, expected.labels)
    np.testing.assert_array_equal(scores, expected.scores)


def test_threads_and_blocks_do_not_change_the_result(topics, monkeypatch):
    X, Y = topics(1000, 400)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    expected = make_method("label_tree").fit(X, Y).decision_function(X)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    monkeypatch.setattr(search, "BLOCK_ROWS", 70)
    np.testing.assert_array_equal(make_method("label_tree").fit(X, Y).decision_function(X), expected)


def test_labels_that_look_alike_give_a_shallow_tree_with_each_once():
    Y = np.pad(np.ones((3, 5000), np.int8), ((0, 0), (2, 0)))
    trees = make_method("label_tree", trees=1).fit(sparse.csr_matrix((3, 4)), Y).trees_
    is_label = np.repeat(trees.is_leaf, np.diff(trees.child_starts))
    assert sorted(trees.children[is_label]) == list(range(2, 5002))
    assert len(trees.is_leaf) < 200


def test_without_a_true_label_it_chooses_none():
    method = make_method("label_tree").fit(np.eye(4), np.zeros((4, 3), np.int8))
    assert not method.predict(np.eye(4)).any()
    assert method.top_k(np.eye(4), 2)[0].tolist() == [[0, 1]] * 4


def test_features_past_the_range_of_narrow_keys(topics):
    X, Y = topics(300, 120)
    wide = sparse.csr_matrix((X.data, X.indices + 2**24, X.indptr), (300, X.shape[1] + 2**24))
    narrow, wide = (
        growth.grow_trees(rows, Y, 1, 1.0, 0.1, 0).scores(rows, 5) for rows in map(tree_rows, (X, wide))
    )
    np.testing.assert_array_equal(wide.toarray(), narrow.toarray())


@pytest.mark.parametrize(
    ("part", "damage"),
    [
        ("roots", lambda roots: roots + 10**6),
        ("roots", lambda roots: roots[:0]),
        ("children", np.zeros_like),  # a loop
        ("children", lambda children: children + 1),
        ("child_starts", lambda starts: starts + 1),
        ("child_starts", lambda starts: starts[::-1]),
        ("is_leaf", np.zeros_like),
        ("intercepts", lambda intercepts: intercepts[1:]),
        ("weights", lambda weights: weights[1:]),
        ("weights", sparse.csc_matrix),
        ("labels", lambda labels: labels - 100),
    ],
)
def test_damaged_trees_are_refused_on_loading(fitted, tmp_path, part, damage):
    method = copy.deepcopy(fitted[0])
    setattr(method.trees_, part, damage(getattr(method.trees_, part)))
    save_model(method, tmp_path / "model")
    with pytest.raises(ValueError, match="damaged"):
        load_model(tmp_path / "model")


def test_on_features_that_say_nothing_it_ranks_about_as_prior_does():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(700, 150)), rng.random((700, 30)) < np.linspace(0.3, 0.1, 30)

    def quality(name, **params):
        return make_method(name, **params).fit(X[:300], Y[:300]).score(X[300:], Y[300:])

    assert quality("label_tree", cost=1) < quality("prior") - 0.03 < quality("label_tree")


def test_the_best_labels_of_many_rows_need_no_room_for_all_that_they_reach(fitted, monkeypatch):
    method, X, _ = fitted
    monkeypatch.setattr(search, "BLOCK_ROWS", 10)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    rows = sparse.vstack([X] * 40, format="csr")
    reached, expected = method.trees_.scores(tree_rows(rows), method.beam), method.top_k(X, 5)[0]
    tracemalloc.start()
    labels = method.top_k(rows, 5)[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(labels, np.tile(expected, (40, 1)))
    assert peak < reached.data.nbytes
