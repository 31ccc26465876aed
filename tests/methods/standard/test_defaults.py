import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import f1_score

from mlcbench import make_method
from mlcbench.numerics.design import Design
from mlcbench.numerics.logistic import fit_logistic

DECIDING = ["binary_relevance", "classifier_chains", "rakel", "ml_knn", "forest"]
TRAIN, TEST = slice(600), slice(600, None)


def rare_labels(strength):
    """Labels on about one row in twenty, which the features tell more or less clearly."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 6))
    signal = strength * X + rng.normal(size=X.shape)
    return X, (signal > np.quantile(signal, 0.95)).astype(np.int8)


@pytest.mark.parametrize("name", DECIDING)
def test_rare_labels_are_predicted_though_they_are_never_likely(name):
    X, Y = rare_labels(0.6)
    ours, authors = (
        f1_score(
            Y[TEST],
            make_method(name, preset=preset).fit(X[TRAIN], Y[TRAIN]).predict(X[TEST]),
            average="micro",
        )
        for preset in (None, "authors")
    )
    assert ours > authors + 0.05


def test_c_is_small_on_noise_and_large_on_clean_words():
    rng = np.random.default_rng(0)
    X = sparse.random(400, 300, density=0.03, format="csr", random_state=rng).ceil()
    clean = (X @ np.eye(30).repeat(10, axis=0))[:, :12] > 0
    noise = rng.random(clean.shape) < np.linspace(0.05, 0.6, 12)
    small, large = (make_method("binary_relevance").fit(X, Y).C_ for Y in (noise, clean))
    assert small < 1 and large >= 10


@pytest.mark.parametrize("params", [{"base_params": {"C": 1}}, {"choose_c": False}, {"preset": "authors"}])
def test_a_given_c_is_used_as_it_is_with_a_threshold_of_a_half(params):
    X, Y = rare_labels(2)
    model = make_method("binary_relevance", scale="none", **params).fit(X, Y)
    np.testing.assert_array_equal(model.predict(X), fit_logistic(X, Y, 1.0).logits(X) >= 0)


@pytest.mark.parametrize("name", DECIDING)
def test_a_given_threshold_wins(name):
    X, Y = rare_labels(2)
    model = make_method(name, threshold=0.0123).fit(X[TRAIN], Y[TRAIN])
    np.testing.assert_array_equal(model.predict(X), model.decision_function(X) > 0.0123)


def test_rakel_ranks_without_ties():
    X, Y = rare_labels(1)
    scores = make_method("rakel").fit(X[TRAIN], Y[TRAIN]).decision_function(X[TEST])
    assert (np.diff(np.sort(scores, axis=1), axis=1) > 0).all()


def test_a_soft_chain_passes_on_probabilities():
    X, Y = rare_labels(1)
    Y[:, 1] |= Y[:, 0]
    params = {"scale": "none", "choose_c": False, "order": [0, 1, 2, 3, 4, 5]}
    ours = make_method("classifier_chains", **params).fit(X, Y).decision_function(X)
    link = make_method("binary_relevance", scale="none", choose_c=False).fit(
        np.hstack([X, Y[:, :1]]), Y[:, 1:2]
    )
    np.testing.assert_allclose(ours[:, 1:2], link.decision_function(np.hstack([X, ours[:, :1]])), atol=2e-3)


def test_a_warm_start_reaches_the_same_optimum(problem):
    X, Y = problem
    design = Design(X)
    start = fit_logistic(design, Y * (np.arange(5) > 0), 0.1)  # its first label is constant
    warm, cold = (fit_logistic(design, Y, tolerance=1e-10, start=start) for start in (start, None))
    np.testing.assert_allclose(warm.logits(X), cold.logits(X), atol=1e-2)
