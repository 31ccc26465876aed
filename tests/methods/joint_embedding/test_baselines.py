from functools import partial

import numpy as np
import pytest

from mlcbench import make_method
from mlcbench.methods.joint_embedding.rakel_correlated import absolute_correlations
from mlcbench.numerics.overlap import errors_avoided
from mlcbench.numerics.thresholds import row_thresholds

as_published = partial(make_method, preset="authors")


@pytest.mark.parametrize("features", [5, 30])
def test_the_elm_follows_its_equations(features):
    rng = np.random.default_rng(1)
    X = 3 * rng.normal(size=(80, features)) + 1
    Y = (X[:, :4] > 4).astype(np.int8)
    model = as_published("ml_elm", width=8, units=20, C=10, keep_top=True, random_state=5).fit(X, Y)

    def standardise(M):
        return (M - M.mean(axis=0)) / M.std(axis=0)

    def ridge(A, T, penalty):
        A = np.column_stack([A, np.ones(len(A))])
        return A @ np.linalg.solve(A.T @ A + np.diag([penalty] * (A.shape[1] - 1) + [0]), A.T @ T)

    draws, layer = np.random.default_rng(5), standardise(X)
    for _ in range(2):
        r = draws.standard_normal(8)
        R = np.linalg.qr(draws.standard_normal((max(8, layer.shape[1]), min(8, layer.shape[1]))))[0]
        E = 1 / (1 + np.exp(-(layer @ (R if layer.shape[1] >= 8 else R.T) + r / np.linalg.norm(r))))
        B = np.linalg.solve(E.T @ E + np.eye(8) / 10, E.T @ layer)
        layer = standardise(np.tanh(standardise(layer @ B.T)))
    hidden = 1 / (1 + np.exp(-(layer @ draws.standard_normal((8, 20)) / 8**0.5 + draws.standard_normal(20))))
    outputs = ridge(hidden, 2 * Y - 1, 1 / 10)
    np.testing.assert_allclose(model.decision_function(X), outputs, atol=1e-8)
    above = outputs > ridge(outputs, row_thresholds(Y, outputs, errors_avoided), 1)[:, None]
    assert not above.any(axis=1).all()
    np.testing.assert_array_equal(model.predict(X), above | (outputs == outputs.max(axis=1, keepdims=True)))


def test_the_elm_leaves_rows_without_a_label_where_most_have_none():
    X = np.random.default_rng(0).normal(size=(300, 5))
    Y = (X[:, :2] > 1.5).astype(np.int8)
    chosen = as_published("ml_elm", width=8, units=40).fit(X, Y).predict(X)
    assert chosen.any(axis=1).mean() == pytest.approx(Y.any(axis=1).mean(), abs=0.03)


def test_phi_is_the_absolute_pearson_correlation_and_zero_for_a_constant_label():
    Y = (np.random.default_rng(2).random((30, 4)) < 0.4).astype(np.int8)
    phi = absolute_correlations(np.column_stack([Y, np.ones(30, np.int8)]))
    np.testing.assert_allclose(phi, np.pad(abs(np.corrcoef(Y.T)), (0, 1)), atol=1e-12)


def test_subsets_grow_by_correlation_and_a_repeat_takes_the_next_best():
    a, b = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    Y = np.column_stack([a, b, 1 - a, b, a, 1 - b])  # two uncorrelated groups: 0, 2, 4 and 1, 3, 5
    first_pass = [(0, 2, 4), (1, 3, 5), (0, 1, 2), (0, 1, 3), (0, 1, 4), (0, 1, 5)]
    second_pass = [(0, 2, 3), (1, 2, 3), (0, 2, 5), (1, 3, 4), (0, 3, 4), (1, 2, 5)]
    assert as_published("rakel_correlated").subsets(Y, 3) == first_pass + second_pass
    assert as_published("rakel_correlated").subsets(Y[:, :3], 3) == [(0, 1, 2)]
