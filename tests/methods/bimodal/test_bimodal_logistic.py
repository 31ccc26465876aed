from functools import partial
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from mlcbench import load, make_method, score
from mlcbench.data.features import Views
from mlcbench.errors import InputError
from mlcbench.methods.bimodal.newton import hessian

FORMS = ["two classes", "four classes", "several labels"]

as_published = partial(make_method, preset="authors")


def problem(form, rows=60):
    rng = np.random.default_rng(0)
    if form == "several labels":
        Y = rng.choice([1, 0, -1], (rows, 3), p=[0.4, 0.5, 0.1]).astype(np.int8)
    else:
        count = 2 if form == "two classes" else 4
        Y = np.eye(count, dtype=np.int8)[np.arange(rows) % count]
    views = {"text": 4, "image": 6}
    return Views(
        {
            v: (Y > 0) @ rng.normal(size=(Y.shape[1], d)) + rng.normal(1, 1.5, (rows, d))
            for v, d in views.items()
        }
    ), Y


def fitted(X, Y, **params):
    return as_published("bimodal_logistic", **params).fit(X, Y)


@pytest.mark.parametrize("coupling", ["gap", "sign"])
@pytest.mark.parametrize("form", FORMS)
def test_gradients_and_hessian_match_finite_differences(form, coupling):
    X, Y = problem(form)
    risk = fitted(X, Y, mu=0.7, coupling=coupling, iterations=1).risk(X["text"], X["image"], Y)
    rng = np.random.default_rng(1)
    weights, move = ([rng.normal(0, 0.3, w.shape) for w in risk.zeros()] for _ in range(2))

    def at(step):
        point = [w + step * m for w, m in zip(weights, move, strict=True)]
        margins = risk.margins(point)
        return risk.value(point, margins), np.vstack([risk.gradient(view, point, margins) for view in (0, 1)])

    (low, low_gradient), (_, gradient), (high, high_gradient) = at(-1e-5), at(0), at(1e-5)
    assert np.vdot(gradient, np.vstack(move)) == pytest.approx((high - low) / 2e-5, rel=1e-6)
    times, _ = hessian(risk, risk.margins(weights), [view**2 for view in risk.features])
    assert times(np.vstack(move)) == pytest.approx((high_gradient - low_gradient) / 2e-5, abs=1e-6)


def test_descent_takes_the_papers_steps_image_first():
    X, Y = problem("two classes")
    model = fitted(X, Y, solver="descent", iterations=3)
    T, V = (np.column_stack([model.transformed(X)[view], np.ones(60)]) for view in ("text", "image"))
    h, wt, wp = 2.0 * Y[:, 0] - 1, np.zeros(T.shape[1]), np.zeros(V.shape[1])
    for j in range(3):
        for F, w, other in ((V, wp, lambda: T @ wt), (T, wt, lambda: V @ wp)):
            gradient = F.T @ (-h / (1 + np.exp(h * (F @ w))) + 0.1 * (F @ w - other())) / 60
            w -= (gradient + 0.01 * np.append(w[:-1], 0)) / 0.36 / (1 + j / 100)
    assert model.models_["text"].ravel() == pytest.approx(wt)
    assert model.models_["image"].ravel() == pytest.approx(wp)


@pytest.mark.parametrize("pca", [0.85, None])
@pytest.mark.parametrize("solver", ["descent", "newton"])
@pytest.mark.parametrize("coupling", ["gap", "sign"])
@pytest.mark.parametrize("form", FORMS)
def test_the_risk_never_rises(form, coupling, solver, pca):
    risks = fitted(
        *problem(form), mu=3, lam=1e-4, coupling=coupling, solver=solver, iterations=40, pca=pca
    ).history_[:, 0]
    assert np.diff(risks).max() <= 1e-12 and risks[-1] < risks[0]


@pytest.mark.parametrize("form", FORMS)
def test_both_solvers_reach_the_same_optimum(form):
    X, Y = problem(form)
    newton, descent = (fitted(X, Y, lam=0.1, solver=solver) for solver in ("newton", "descent"))
    assert max(newton.history_[-1, 1], descent.history_[-1, 1]) < 1e-6 and len(newton.history_) < 10
    for view, scores in newton.decision_function(X).items():
        assert scores == pytest.approx(descent.decision_function(X)[view], abs=1e-4)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("name", "params"), [("bimodal_logistic", {"mu": 0}), ("unimodal_logistic", {})])
def test_without_coupling_it_is_logistic_regression_on_the_known_labels(form, name, params):
    X, Y = problem(form)
    scores = as_published(name, pca=None, **params).fit(X, Y).decision_function(X)
    oracle = LogisticRegression(C=1 / (0.01 * len(Y)), tol=1e-10, max_iter=1000)
    for view, features in X.named.items():
        if form == "several labels":
            known = Y[:, 0] >= 0
            expected = oracle.fit(features[known], Y[known, 0]).predict_proba(features)[:, 1]
        else:
            expected = oracle.fit(features, Y.argmax(axis=1)).predict_proba(features)[:, 0]
        assert scores[view][:, 0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("solver", ["descent", "newton"])
@pytest.mark.parametrize("coupling", ["gap", "sign"])
def test_negating_the_classes_negates_the_weights(coupling, solver):
    X, Y = problem("two classes")
    one, other = (fitted(X, labels, coupling=coupling, solver=solver, iterations=30) for labels in (Y, 1 - Y))
    for view, weights in one.models_.items():
        assert weights.any() and weights == pytest.approx(-other.models_[view])


def test_sparse_views_give_the_same_scores():
    X, Y = problem("four classes")
    thin = Views({name: sparse.csr_matrix(view) for name, view in X.named.items()})
    expected = fitted(X, Y, pca=None).decision_function(X)["image"]
    assert fitted(thin, Y, pca=None).decision_function(thin)["image"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("params", "message"),
    [({"mu": -1}, "mu must be"), ({"solver": "newtn"}, "'newton'"), ({"lam": 0}, "lam must be")],
)
def test_bad_parameters_are_named(params, message):
    with pytest.raises(InputError, match=message):
        fitted(*problem("two classes"), **params)


@pytest.mark.parametrize("solver", ["descent", "newton"])
def test_mean_map_on_the_ten_pairs_of_wikipedias_first_five_classes(real_data, solver):
    data, maps = load("wikipedia"), []
    assert (np.bincount(data.parts).tolist(), data.label_names[:2]) == ([2173, 0, 693], ["art", "biology"])
    for pair in combinations(range(5), 2):
        Y = data.Y[:, pair]
        train, test = (np.flatnonzero(Y.any(axis=1) & (data.parts == part)) for part in (0, 2))
        scores = fitted(data.X[train], Y[train], solver=solver).decision_function(data.X[test])
        maps.append([score(Y[test], scores, retrieval=rule)["map"] for rule in ("distance", "shared_class")])
    by_distance, by_shared_class = np.mean(maps, axis=0)
    assert by_distance == pytest.approx(0.709, abs=0.001)
    assert by_shared_class >= 0.745
