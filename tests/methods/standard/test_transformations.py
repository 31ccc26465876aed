import inspect
from collections import Counter

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain
from sklearn.svm import LinearSVC

from mlcbench import make_method
from mlcbench.errors import InputError
from mlcbench.methods.standard import base_learner

TRANSFORMATIONS = ["binary_relevance", "classifier_chains", "label_powerset", "rakel"]
EXACT = LogisticRegression(solver="newton-cg", tol=1e-8)


def fitted(name, X, Y, **params):
    return make_method(name, scale="none", preset="authors", **params).fit(X, Y)


def test_the_prior_counts_known_labels_only():
    model = make_method("prior").fit(np.zeros((4, 1)), [[1, -1, -1], [0, 1, -1], [0, 1, -1], [0, 0, -1]])
    np.testing.assert_allclose(model.decision_function([[7.0]]), [[1 / 4, 2 / 3, 0]])


def test_the_prior_is_the_floor_for_two_views_too():
    X = {"image": np.eye(4), "text": np.eye(4, 2)}
    model = make_method("prior").fit(X, [[1, 0], [1, 0], [1, 0], [0, 1]])
    for view in X:
        np.testing.assert_allclose(model.decision_function(X)[view], [[3 / 4, 1 / 4]] * 4)
        np.testing.assert_array_equal(model.predict(X)[view], [[1, 0]] * 4)


@pytest.mark.parametrize("base", [None, EXACT])
def test_binary_relevance_is_one_versus_rest(problem, base):
    X, Y = problem
    expected = OneVsRestClassifier(EXACT).fit(X, Y).predict_proba(X)
    np.testing.assert_allclose(
        fitted("binary_relevance", X, Y, base=base).decision_function(X), expected, atol=3e-3
    )


@pytest.mark.parametrize("base", [None, EXACT])
def test_a_chain_in_any_order_is_scikit_learns_with_columns_in_the_datas_order(problem, base):
    X, Y = problem
    order = [2, 0, 4, 1, 3]
    peer = ClassifierChain(EXACT, order=order).fit(X, Y)
    model = fitted("classifier_chains", X, Y, base=base, order=order)
    np.testing.assert_allclose(model.decision_function(X), peer.predict_proba(X), atol=5e-3)
    np.testing.assert_array_equal(model.predict(X), peer.predict(X))


def test_an_ensemble_is_the_mean_of_chains_in_different_orders(problem):
    X, Y = problem
    ensemble = fitted("classifier_chains", X, Y, chains=3)
    assert len(np.unique(ensemble.orders_, axis=0)) == 3
    singles = [
        fitted("classifier_chains", X, Y, order=order).decision_function(X) for order in ensemble.orders_
    ]
    np.testing.assert_allclose(ensemble.decision_function(X), np.mean(singles, axis=0))


@pytest.mark.parametrize("base", [None, EXACT])
def test_label_powerset_predicts_the_likeliest_set_and_scores_marginals(problem, base):
    X, Y = problem
    Y = np.hstack([Y, Y])  # more labels than one byte holds
    sets, classes = np.unique(Y, axis=0, return_inverse=True)
    peer = clone(EXACT).fit(X, classes)
    model = fitted("label_powerset", X, Y, base=base)
    np.testing.assert_allclose(model.decision_function(X), peer.predict_proba(X) @ sets, atol=5e-3)
    assert (model.predict(X) == sets[peer.predict(X)]).all(axis=1).mean() > 0.98


@pytest.mark.parametrize("soft", [False, True])
def test_rakel_averages_its_subsets_powersets(problem, soft):
    X, Y = problem
    model = fitted("rakel", X, Y, passes=1, soft=soft)
    votes = np.full((5, *Y.shape), np.nan)
    for vote, subset in zip(votes, model.powersets_.subsets, strict=True):
        single = fitted("label_powerset", X, Y[:, subset])
        vote[:, subset] = single.decision_function(X) if soft else single.predict(X)
    assert (abs(model.decision_function(X) - np.nanmean(votes, axis=0)) < 0.01).mean() > 0.995
    assert not model.predict(X)[model.decision_function(X) == 0.5].any()


@pytest.mark.parametrize(("labels", "count"), [(3, 1), (4, 4), (5, 10), (8, 16), (100, 200)])
def test_rakel_draws_distinct_subsets_that_cover_every_label(labels, count):
    subsets = make_method("rakel").subsets(np.zeros((1, labels)), 3)
    assert len(set(subsets)) == len(subsets) == count
    assert {len(set(subset)) for subset in subsets} == {3}
    assert len(Counter(label for subset in subsets for label in subset)) == labels


@pytest.mark.parametrize("name", TRANSFORMATIONS)
@pytest.mark.parametrize("problem", ["sparse"], indirect=True)
@pytest.mark.parametrize(
    "base", ["sklearn.svm:LinearSVC", "sklearn.naive_bayes:GaussianNB", RandomForestClassifier(5)]
)
def test_any_classifier_is_a_base_and_is_seeded(problem, name, base):
    X, Y = problem
    Y = np.hstack([Y[:, :2], np.zeros_like(Y[:, :1]), np.ones_like(Y[:, :1])])
    model = fitted(name, X, Y, base=base)
    assert (model.predict(X) == Y).mean() > 0.9
    np.testing.assert_array_equal(clone(model).fit(X, Y).decision_function(X), model.decision_function(X))


@pytest.mark.parametrize("problem", ["dense"], indirect=True)
def test_base_params_reach_the_base_and_margins_keep_its_decisions(problem):
    X, Y = problem
    Y[:50, 0] = -1
    model = fitted("binary_relevance", X, Y, base=LinearSVC(), base_params__C=0.01)
    np.testing.assert_array_equal(model.predict(X)[:, 0], LinearSVC(C=0.01).fit(X[50:], Y[50:, 0]).predict(X))
    assert "base_params__C" in model.default_search()
    assert make_method("rakel", base="sklearn.naive_bayes:GaussianNB").default_search() == {}


@pytest.mark.parametrize("name", TRANSFORMATIONS)
def test_a_fitted_model_never_looks_up_its_base_again(name, monkeypatch):
    model = fitted(name, np.eye(4), np.eye(4, 2), base="sklearn.svm:LinearSVC")
    monkeypatch.setattr(base_learner, "import_target", pytest.fail)
    assert dict(inspect.getmembers(model))["search_space"]
    assert model.predict(np.eye(4)).shape == (4, 2)


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("binary_relevance", {"base_params": {"c": 1}}, "did you mean 'C'"),
        ("binary_relevance", {"base": "sklearn.svm:Missing"}, "cannot make the base learner"),
        ("binary_relevance", {"base": LinearSVC(), "base_params": {"depth": 1}}, "depth"),
        ("binary_relevance", {"base": "math:sqrt"}, "not a class with a fit method"),
        ("classifier_chains", {"order": [0, 0]}, "each of 0 to 1 once"),
        ("classifier_chains", {"order": "backwards"}, "a list or 'random'"),
        ("binary_relevance", {"base_params": {"C": 0}}, "C must be a positive number"),
        ("classifier_chains", {"order": [1, 0], "chains": 2}, "all be the same"),
        ("rakel", {"k": 0}, "k must be a whole number"),
        ("ml_knn", {"s": 0}, "s must be a positive number"),
        ("forest", {"features": 2}, "a share in"),
    ],
)
def test_a_bad_parameter_is_named(name, params, message):
    with pytest.raises(InputError, match=message):
        fitted(name, np.eye(2), np.eye(2), **params)


@pytest.mark.parametrize("empty_share", [0.2, 0.8])
def test_label_powerset_gives_labels_although_the_empty_set_is_the_commonest(empty_share):
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(200, 2)), rng.random((200, 12)) < 0.4
    empty = np.arange(200) < 200 * empty_share
    Y[empty] = False
    assert make_method("label_powerset").fit(X, Y).predict(X).any(axis=1).mean() > 0.2
    X[empty] += 8
    assert (make_method("label_powerset").fit(X, Y).predict(X).any(axis=1) == ~empty).mean() > 0.9
