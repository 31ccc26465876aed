from dataclasses import replace

import numpy as np
import torch
from scipy import sparse

from mlcbench.data.features import Tokens
from mlcbench.methods.label_attention.buckets import CELLS, Buckets
from mlcbench.methods.label_attention.deepwalk import count_neighbours, deepwalk, random_walks
from mlcbench.methods.label_attention.label_tree import grow_tree, parent_labels
from mlcbench.methods.label_attention.label_vectors import by_lvq, by_name, unit_rows
from mlcbench.methods.label_attention.scattered_rows import ScatteredRows
from mlcbench.methods.training import Training


def test_buckets_serve_each_row_once_with_little_padding_and_within_the_budget():
    rng = np.random.default_rng(0)
    lengths = rng.integers(0, 501, 5000)
    X = Tokens(np.ones(lengths.sum(), np.int32), np.append(0, lengths.cumsum()), [], np.zeros((2, 1)))
    served = Buckets(X, torch.device("cpu"), lambda n: 600 * n)
    steps = served.steps(64, rng)
    assert sum(sum(map(len, step)) == 64 for step in steps) == 5000 // 64
    for groups in ([rows for step in steps for rows in step], served.blocks()):
        assert sorted(np.concatenate(groups)) == list(range(5000))
        padded = [served.inputs(rows, torch.tensor(rows)).ids for rows in groups]
        assert sum(ids.sum() for ids in padded) == lengths.sum() > 0.93 * sum(ids.numel() for ids in padded)
        assert max(ids.numel() for ids in padded) * 600 <= CELLS["cpu"]


def test_scattered_rows_are_the_dense_ones():
    X, rows = np.array([[2, 0, 1], [0, 0, 0], [0, 3, 0]], np.float32), np.array([2, 1, 0])
    served = ScatteredRows(sparse.csr_matrix(X), torch.device("cpu"))
    np.testing.assert_array_equal(served.inputs(rows, torch.tensor(rows)), X[rows])


def test_lvq_moves_each_vector_to_its_labels_documents():
    rng = np.random.default_rng(0)
    topic = np.arange(300) % 3
    vectors = (np.eye(3, 20)[topic] + 0.3 * rng.standard_normal((300, 20))).astype(np.float32)
    labels = np.eye(3, 4, dtype=np.int8)[topic]
    C = by_lvq(Tokens(np.arange(300), np.arange(301), [], vectors), labels, seed=0)
    np.testing.assert_allclose(np.linalg.norm(C, axis=1), 1, rtol=1e-5)
    documents = unit_rows(vectors - vectors.mean(axis=0))
    for label in range(3):
        centre = unit_rows(documents[topic == label].mean(axis=0, keepdims=True))[0]
        assert C[label] @ centre > max(0.85, np.quantile(documents[topic == label] @ centre, 0.95))


def test_names_give_the_mean_of_their_words_or_stems():
    X = Tokens(np.zeros(0), np.zeros(1), ["oil", "crude", "agricultur", "a"], np.eye(4, dtype=np.float32))
    data = Training(X, np.zeros((0, 3)), ["Crude-OIL", "agricultural_policy", "absent"])
    C, named = by_name(data, seed=0)
    np.testing.assert_allclose(C[:2], [[0.5**0.5, 0.5**0.5, 0, 0], [0, 0, 1, 0]], rtol=1e-6)
    assert named == 2
    assert by_name(replace(data, label_texts=None), seed=0)[1] == 0


def test_the_tree_is_balanced_and_joins_similar_labels():
    kind = np.random.default_rng(0).permutation(64) % 2
    features = sparse.csr_matrix(np.hstack([np.eye(2)[kind], 0.1 * np.eye(64)]))
    upper, leaves = grow_tree(features, np.eye(64, dtype=np.int8), leaf_size=4, widest=4, seed=0)
    assert upper.shape == (4, 4)
    assert sorted(leaves.ravel()) == list(range(64))
    assert all(len(set(kind[leaves[nodes]].ravel())) == 1 for nodes in upper)


def test_3956_labels_give_512_leaves_and_103_give_no_tree():
    Y = (np.random.default_rng(0).random((30, 3956)) < 0.1).astype(np.int8)
    (leaves,) = grow_tree(sparse.eye(30, format="csr"), Y, leaf_size=8, widest=1000, seed=0)
    assert leaves.shape == (512, 8)
    assert sorted(leaves[leaves >= 0]) == list(range(3956))
    assert grow_tree(sparse.eye(30, format="csr"), Y[:, :103], 8, 1000, 0) == []


def test_a_parent_is_unknown_only_without_a_true_child():
    labels = np.array([[1, -1, 0], [0, -1, 1], [0, 0, -1]], np.int8)
    assert parent_labels(labels, np.array([[0, 1], [2, -1]])).tolist() == [[1, 0], [-1, 1], [0, -1]]


def test_deepwalk_keeps_to_the_graph_and_embeds_its_parts_apart():
    Y = np.array([[1, 1, 1, 0, 0, 0, 0], [0, 0, 0, 1, 1, 1, 0], [0, 0, 0, 0, 0, 0, 1]], np.int8)
    together = Y.T @ Y > 0
    walks = random_walks(Y, np.random.default_rng(0))
    assert together[walks[:-1], walks[1:]].all()
    expected = np.zeros((7, 7))
    for walk in walks.T:
        for place, label in enumerate(walk):
            np.add.at(expected[label], [*walk[max(0, place - 5) : place], *walk[place + 1 : place + 6]], 1)
    np.testing.assert_array_equal(count_neighbours(walks, 7), expected)
    V = unit_rows(deepwalk(Y, 8, 0, torch.device("cpu")))
    assert (V @ V.T)[together].min() > (V @ V.T)[~together].max()
