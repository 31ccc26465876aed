import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor

from mlcbench import make_method
from mlcbench.numerics.trees.exact import LEAF, _sort, grow, presort


def squared_error(Y, weights):
    return weights @ ((Y - np.average(Y, axis=0, weights=weights)) ** 2).sum(axis=1)


@given(
    seed=st.integers(0, 10_000),
    rows=st.sampled_from([1, 9, 70]),
    filled=st.sampled_from([0.1, 0.6, 1]),
    labels=st.sampled_from([1, 4, 200]),
    leaf_rows=st.integers(1, 3),
)
def test_every_split_is_the_best_and_every_leaf_is_its_rows_mean(seed, rows, filled, labels, leaf_rows):
    rng = np.random.default_rng(seed)
    X = rng.choice([-2.5, -1, 0.5, 1, 3], (rows, 4)) * (rng.random((rows, 4)) < filled)
    Y = (rng.random((rows, labels)) < 0.3).astype(np.int8)
    weights = np.bincount(rng.integers(rows, size=rows), minlength=rows)
    split_on, threshold, link, leaf_labels, shares = grow(presort(X, Y), weights, 4, leaf_rows, seed)

    def error(members, left):
        return sum(squared_error(Y[side], weights[side]) for side in (members[left], members[~left]))

    waiting = [(0, np.flatnonzero(weights))]
    while waiting:
        node, members = waiting.pop()
        cuts = [column <= value for column in X[members].T for value in np.unique(column)]
        cuts = [left for left in cuts if min(left.sum(), (~left).sum()) >= leaf_rows]
        if split_on[node] == LEAF:
            assert not cuts or squared_error(Y[members], weights[members]) == 0
            found = np.zeros(labels)
            found[leaf_labels[slice(*link[node])]] = shares[slice(*link[node])]
            np.testing.assert_allclose(found, np.average(Y[members], axis=0, weights=weights[members]))
        else:
            left = X[members, split_on[node]] <= threshold[node]
            assert error(members, left) == pytest.approx(min(error(members, cut) for cut in cuts))
            waiting += zip(link[node], (members[left], members[~left]), strict=True)


@pytest.mark.parametrize("count", [0, 3, 9, 200])
def test_entries_are_sorted_either_way(count):
    entries = (700 + np.random.default_rng(0).permutation(5000)[:count]).astype(np.uint32)
    expected, bits = np.sort(entries), np.zeros(80, np.int64)
    _sort(entries, 700, 5700, bits)
    np.testing.assert_array_equal(entries, expected)
    assert not bits.any()


def test_neighbouring_floats_are_told_apart():
    X = np.array([[1.0], [np.nextafter(1, 2)], [np.nextafter(np.nextafter(1, 2), 2)]]).repeat(20, axis=0)
    Y = np.array([[0], [1], [0]]).repeat(20, axis=0)
    np.testing.assert_array_equal(make_method("forest", trees=3).fit(X, Y).decision_function(X), Y)


def test_the_scores_are_scikit_learns_to_within_sampling_noise(problem):
    X, Y = problem
    train, test = slice(0, -20), slice(-20, None)
    ours = make_method("forest", trees=1500).fit(X[train], Y[train]).decision_function(X[test])
    peer = RandomForestRegressor(200, max_features="sqrt", random_state=0).fit(X[train], Y[train])
    assert np.abs(ours - peer.predict(X[test])).mean() < 0.03


def test_threads_change_nothing(problem, monkeypatch):
    X, Y = problem
    scores = []
    for threads in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        scores.append(make_method("forest", trees=12).fit(X, Y).decision_function(X))
    np.testing.assert_array_equal(*scores)
