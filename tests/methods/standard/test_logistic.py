import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from mlcbench.errors import Declined
from mlcbench.numerics import lbfgs, logistic
from mlcbench.numerics.logistic import fit_logistic, fit_multinomial, fit_single_logistic
from mlcbench.numerics.matrices import to_dense


def exact(X, y, C=1.0):
    return LogisticRegression(C=C, solver="newton-cg", tol=1e-10, max_iter=1000).fit(X, y)


def objective(X, y, C, weights, bias):
    return np.logaddexp(0, (1 - 2 * y) * (X @ weights + bias)).sum() + weights @ weights / (2 * C)


@pytest.mark.parametrize("C", [0.01, 1, 100])
def test_the_optimum_is_scikit_learns(problem, C):
    X, Y = problem
    default, tight = fit_logistic(X, Y, C), fit_logistic(X, Y, C, tolerance=1e-11)
    for label, y in enumerate(Y.T):
        peer = exact(X, y, C)
        np.testing.assert_allclose(tight.weights[:, label], peer.coef_[0], atol=2e-3)
        assert tight.bias[label] == pytest.approx(peer.intercept_[0], abs=5e-3)
        reached = objective(X, y, C, default.weights[:, label].astype(float), default.bias[label])
        assert reached == pytest.approx(objective(X, y, C, peer.coef_[0], peer.intercept_[0]), rel=3e-5)


def test_an_unknown_label_counts_as_a_missing_row(problem):
    X, Y = problem
    known = np.random.default_rng(1).random(Y.shape) < 0.7
    found = expit(fit_logistic(X, Y, known=known, tolerance=1e-10).logits(X))
    for label, rows in enumerate(known.T):
        expected = exact(X[rows], Y[rows, label]).predict_proba(X)[:, 1]
        np.testing.assert_allclose(found[:, label], expected, atol=1e-3)


def test_labels_that_are_constant_where_known_are_certain():
    X = np.arange(8.0).reshape(4, 2)
    Y = np.array([[0, 1, 1, 1], [0, 1, 1, 1], [0, 1, 0, 0], [0, 1, 0, 0]])
    known = np.array([[1, 1, 1, 0], [1, 1, 1, 0], [1, 1, 0, 0], [1, 1, 0, 0]], bool)
    np.testing.assert_allclose(
        expit(fit_logistic(X, Y, known=known).logits(X)), [[0, 1, 1, 0]] * 4, atol=1e-12
    )


def test_unscaled_features_and_an_outlier_reach_the_optimum():
    rng = np.random.default_rng(2)
    X = rng.normal(size=(400, 4))
    y = (X @ [2, -2, 1, 1] + rng.logistic(size=400) > 0).astype(int)
    X[0], y[0] = [-30, 30, -30, -30], 1
    X = X * [1e4, 1, 1e-2, 50] + [1e6, 0, 3, -200]
    model = fit_logistic(X, y[:, None])
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(X - X.mean(axis=0), y)
    np.testing.assert_allclose(
        model.logits(X)[1:, 0], peer.decision_function(X - X.mean(axis=0))[1:], atol=0.02
    )


def test_neither_storage_nor_blocks_change_the_result(problem, monkeypatch):
    X, Y = problem
    expected = fit_logistic(to_dense(X), Y).logits(X)
    np.testing.assert_allclose(fit_logistic(sparse.csr_matrix(X), Y).logits(X), expected, atol=1e-5)
    monkeypatch.setattr(logistic, "CACHED_CELLS", 1)
    monkeypatch.setattr(logistic, "MAX_BLOCK_CELLS", 1)
    np.testing.assert_allclose(expit(fit_logistic(X, Y).logits(X)), expit(expected), atol=2e-3)


def test_several_softmax_targets_match_scikit_learn(problem):
    X, Y = problem
    classes = np.column_stack(
        [Y[:, 0], Y[:, :3].sum(axis=1), 2 * Y[:, 1], Y[:, 1:4].sum(axis=1), 0 * Y[:, 0]]
    )
    logits = fit_multinomial(X, classes, 2.0, tolerance=1e-10).logits(X)
    *parts, constant = np.split(logits, np.cumsum(classes.max(axis=0) + 1)[:-1], axis=1)
    for part, target in zip(parts, classes.T, strict=False):
        peer = exact(X, target, 2.0)
        np.testing.assert_allclose(softmax(part, 1)[:, peer.classes_], peer.predict_proba(X), atol=1e-3)
    assert (softmax(constant, 1) == 1).all()


def test_one_weighted_target_matches_scikit_learn_on_standard_scores():
    rng = np.random.default_rng(5)
    X, weights = rng.normal(size=(300, 3)) * [1, 10, 100] + 7, rng.uniform(1, 9, 300)
    y = (X[:, 0] + rng.logistic(size=300) > 7).astype(float)
    found = fit_single_logistic(X.T, y, weights, np.array([20, 20, 20, 0]), 1e-9)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    peer = LogisticRegression(C=1 / 20, tol=1e-10).fit(Z, y, weights)
    np.testing.assert_allclose(X @ found[:-1] + found[-1], peer.decision_function(Z), atol=2e-3)


def test_working_memory_does_not_grow_with_the_labels():
    rng = np.random.default_rng(3)
    X = sparse.random(300, 60_000, density=0.002, format="csr", random_state=rng)
    extra = []
    for labels in (64, 192):
        tracemalloc.start()
        model = fit_logistic(X, (rng.random((300, labels)) < 0.2).astype(np.int8), C=0.1)
        extra.append(tracemalloc.get_traced_memory()[1] - model.weights.nbytes)
        tracemalloc.stop()
    assert extra[1] < 1.2 * extra[0]


def test_what_cannot_be_fitted_is_said(monkeypatch):
    X, Y = np.random.default_rng(4).normal(size=(20, 3)), np.arange(20)[:, None] % 2
    with pytest.raises(Declined, match="20,000 classes"):
        fit_multinomial(np.ones((20_000, 1)), np.arange(20_000))
    with pytest.raises(FloatingPointError, match="scale them"):
        fit_logistic(X * 1e30, Y)
    monkeypatch.setattr(lbfgs, "MAX_STEPS", 1)
    with pytest.warns(UserWarning, match="stopped after 1 steps"):
        fit_logistic(X, Y)


def test_binary_relevance_does_not_import_scikit_learn():
    script = (
        "import sys, mlcbench; mlcbench.make_method('binary_relevance').fit([[0], [1]], [[0], [1]]); "
        "assert not {'sklearn', 'numba', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
