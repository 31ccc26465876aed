import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.svm import SVC

from mlcbench.errors import Declined
from mlcbench.methods.label_specific import lift
from mlcbench.methods.label_specific.lift import LIFT
from mlcbench.numerics.logistic import platt
from mlcbench.numerics.svm import linear_svm


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("share", "cost"), [(0.5, 1), (0.02, 1), (0.9, 8), (0.2, 0.01)])
def test_the_svm_reaches_libsvms_objective(rng, share, cost):
    X = rng.normal(size=(400, 6))
    F, signal = cdist(X, X[:20]), X[:, 0] + rng.normal(size=400)
    positive = signal > np.quantile(signal, 1 - share)

    def objective(w, b):
        return w @ w / 2 + cost * np.maximum(0, 1 - np.where(positive, 1, -1) * (F @ w + b)).sum()

    peer = SVC(kernel="linear", C=cost, tol=1e-5).fit(F, positive)
    expected = objective(peer.coef_[0], peer.intercept_[0])
    assert objective(*linear_svm(F.T, positive, cost)) == pytest.approx(expected, rel=2e-3)


def test_platt_recovers_a_sigmoid_at_any_scale(rng):
    decisions = rng.normal(size=20_000)
    positive = rng.random(20_000) < expit(2 * decisions - 3)
    assert platt(decisions, positive) == pytest.approx((2, -3), abs=0.1)
    slope, offset = platt(decisions * 1e-5 - 1, positive)
    assert (slope * 1e-5, offset - slope) == pytest.approx(platt(decisions, positive))
    assert platt(np.ones(4), np.array([True, False, False, False])) == (0, np.log(2 / 4))


def test_the_authors_sigmoid_is_fitted_to_margins_of_unseen_rows(rng):
    F, positive = rng.normal(size=(40, 60)), np.arange(60) % 2 == 0
    w, b = linear_svm(F, positive, 1)
    assert ((w @ F + b > 0) == positive).all()
    assert ((lift._out_of_fold(F, positive, 1, rng) > 0) == positive).mean() < 0.7
    assert lift._out_of_fold(F, np.arange(60) == 0, 1, rng)[0] == -1


def test_it_learns_a_ring_far_from_the_origin(rng):
    X = rng.normal(size=(900, 2))
    Y = np.column_stack([np.hypot(*X.T) < 1, np.zeros(900), np.ones(900)]).astype(np.int8)
    model = LIFT(preset="authors").fit(X[:600] + 1e7, Y[:600])
    assert model.centres_[0].shape[1] == 2 * np.ceil(Y[:600, 0].sum() / 10)
    assert (model.predict(X[600:] + 1e7) == Y[600:]).mean(axis=0) == pytest.approx([1, 1, 1], abs=0.04)
    assert model.decision_function(X[:1])[0, 1:].tolist() == [0, 1]


@pytest.mark.parametrize("density", [0.05, 1])
def test_scores_use_whole_distances_even_in_columns_that_training_never_filled(rng, density):
    X = rng.random((120, 40)) * (rng.random((120, 40)) < density)
    X[:100, :5] = 0
    model = LIFT(scale="none").fit(
        sparse.csr_matrix(X[:100]), X[:100, 5:20].sum(1, keepdims=True) > 7 * density
    )
    centres = np.zeros((len(model.weights_[0]), 40))
    centres[:, model.features_] = model.centres_[0].T + model.origin_
    expected = expit(cdist(X[100:], centres) @ model.weights_[0] + model.offsets_[0])
    assert np.allclose(model.decision_function(sparse.csr_matrix(X[100:]))[:, 0], expected)


def test_it_declines_too_many_centres_with_their_size(rng, monkeypatch):
    monkeypatch.setattr(lift, "MAX_DISTANCES", 999)
    with pytest.raises(Declined, match="100 x 10 distances"):
        LIFT().fit(rng.random((100, 3)), np.arange(100)[:, None] % 2)
