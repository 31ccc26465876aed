"""Each member against an independent computation, and the promise that held rows are scored unseen."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import roc_auc_score

from mlcbench.methods.auto import linear
from mlcbench.methods.auto.boosting import Boosting
from mlcbench.methods.auto.forest import Forest
from mlcbench.methods.auto.kernel import ExactKernel, LandmarkKernel
from mlcbench.methods.auto.task import Task
from mlcbench.methods.auto.terms import Terms
from mlcbench.numerics.trees.bins import Bins


def task_of(Y, units=None):
    units = np.arange(len(Y)) if units is None else units
    return Task(Y.astype(np.int8), units, np.ones(len(Y), bool), seed=0)


def kernel_ridge(X, Y, fitted, gamma, ridge):
    squared = cdist(X, X, "sqeuclidean")
    K = np.exp(-gamma * squared / squared.mean()) + 1
    model = KernelRidge(alpha=ridge, kernel="precomputed").fit(K[fitted][:, fitted], (Y - Y.mean(0))[fitted])
    return model.predict(K[~fitted][:, fitted]) + Y.mean(0)


@pytest.mark.parametrize("unit_size", [1, 4])
def test_the_exact_kernel_scores_a_unit_as_a_refit_without_it_would(unit_size):
    rng = np.random.default_rng(0)
    X, Y, units = rng.normal(size=(24, 3)), rng.random((24, 2)) < 0.4, np.arange(24) // unit_size
    held = ExactKernel(1.0, 0.5).fit(X, task_of(Y, units))[0]
    expected = [kernel_ridge(X, Y, units != unit, 1.0, 0.5) for unit in np.unique(units)]
    np.testing.assert_allclose(held, np.vstack(expected), atol=1e-4)


def test_the_landmark_kernel_nears_the_exact_one_when_every_row_is_a_landmark():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(60, 8)), rng.random((60, 2)) < 0.4
    task = task_of(Y)
    held = LandmarkKernel(1.0, 0.5, landmarks=60).fit(X, task)[0]
    for fitted, scored in task.splits():
        np.testing.assert_allclose(held[scored], kernel_ridge(X, Y, fitted, 1.0, 0.5), atol=0.02)


def test_bins_keep_order_and_give_zero_a_bin_of_its_own():
    rng = np.random.default_rng(0)
    X = np.column_stack(
        [rng.normal(size=500) * (rng.random(500) < 0.5), rng.integers(3, size=500), [7] * 500]
    )
    binned = Bins(X).transform(X)
    np.testing.assert_array_equal(binned.codes, Bins(sparse.csr_matrix(X)).transform(X).codes)
    mixed, few, constant = binned.codes.astype(int)
    assert (np.diff(mixed[np.argsort(X[:, 0])]) >= 0).all()
    assert not set(mixed[X[:, 0] == 0]) & set(mixed[X[:, 0] != 0])
    np.testing.assert_array_equal(few, X[:, 1])
    assert not constant.any()


@pytest.mark.parametrize("member", [Forest(40), Boosting(40)])
def test_trees_find_a_rule_among_idle_columns(member):
    X = np.random.default_rng(0).normal(size=(1200, 40))
    Y = np.column_stack([(X[:, 30] > 0) & (X[:, 35] < 0.5), np.abs(X[:, 20]) > 1])
    bins = Bins(X[:800])
    held = member.fit(bins.transform(X[:800]), task_of(Y[:800]))[0]
    assert roc_auc_score(Y[:800], held) > 0.93
    assert roc_auc_score(Y[800:], member.scores(bins.transform(X[800:]))[0]) > 0.95


@pytest.mark.parametrize(
    "member",
    [Forest(40), Boosting(30), linear.WeightedSVM(), ExactKernel(2, 0.3, True), LandmarkKernel(2, 0.3, 200)],
    ids=lambda member: type(member).__name__,
)
def test_copies_of_a_row_leak_random_labels_only_if_they_are_not_one_unit(member):
    units = np.arange(900) // 3
    X = sparse.random(300, 200, density=0.1, format="csr", dtype=np.float32, random_state=0)[units]
    Y = (np.random.default_rng(0).random((300, 3)) < 0.4)[units]
    X = Bins(X).transform(X) if isinstance(member, Forest | Boosting) else X
    assert all(roc_auc_score(Y, held) < 0.57 for held in member.fit(X, task_of(Y, units)))
    assert all(roc_auc_score(Y, held) > 0.7 for held in member.fit(X, task_of(Y)))


def test_large_data_holds_out_one_fold_and_no_added_row():
    real = np.arange(100_000) < 90_000
    task = Task(np.ones((100_000, 1), np.int8), np.arange(100_000), real, seed=0)
    ((fitted, scored),) = task.splits()
    assert fitted.mean() > 0.9 and scored.all()
    assert real[task.held].all() and not fitted[task.held].any()


def test_terms_are_the_same_when_fitting_and_later():
    texts = ["Is it raining?", "It is raining!", "", "雨が降る C++", "rain " * 50 + "stops"]
    terms = Terms()
    for fitted, later in zip(terms.fit_transform(texts), terms.transform(texts), strict=True):
        np.testing.assert_allclose(fitted.toarray(), later.toarray())


def test_terms_see_stems_of_new_words_order_and_tone():
    terms = Terms()
    terms.fit_transform(["good not bad", "bad not good", "raining?", "raining!"])
    new = ["rainy", "snow", "good not bad", "bad not good", "raining?", "raining!"]
    rows = terms.transform(new)[0].toarray()
    assert rows[0].any() and not rows[1].any()
    assert rows[2] @ rows[3] < 0.9 and rows[4] @ rows[5] < 0.9
