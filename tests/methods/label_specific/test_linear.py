"""The linear methods against their formulas written out with dense matrices, and against other solvers."""

import tracemalloc
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.linear_model import Lasso, MultiTaskLasso, Ridge

from mlcbench.errors import Declined, InputError
from mlcbench.methods.factory import make_method
from mlcbench.methods.label_specific import problem
from mlcbench.methods.label_specific.clml import jaccard_threshold
from mlcbench.methods.label_specific.lsfci import neighbour_probabilities
from mlcbench.methods.label_specific.lsfmll import reconstruction
from mlcbench.methods.training import Training
from mlcbench.numerics.algebra import spectral_norm, with_ones

LINEAR = ["llsf", "llsf_dl", "clml", "mlsmote_clml", "lsfci", "lsfmll", "jlcls", "mlcib"]

as_published = partial(make_method, preset="authors")


def draw(rows, features, density):
    rng = np.random.default_rng(0)
    X = rng.random((rows, features)) * (rng.random((rows, features)) < density)
    X[:, :3] = rng.random((rows, 3))
    X = X[:, X.any(axis=0)] / np.linalg.norm(X, axis=1, keepdims=True)
    signal = X @ rng.normal(size=(X.shape[1], 5)) + 0.1 * rng.normal(size=(rows, 5))
    return X, (signal > np.quantile(signal, [0.5, 0.6, 0.7, 0.8, 0.95], axis=0).diagonal()).astype(np.int8)


@pytest.fixture(params=[(90, 12, 1), (60, 300, 0.02)], ids=["G held", "G factored"])
def data(request):
    return draw(*request.param)


def soft(Z, threshold):
    return np.sign(Z) * np.maximum(np.abs(Z) - threshold, 0)


def lap(S):
    return np.diag(S.sum(axis=1)) - S


def norm(M):
    return np.linalg.norm(M, 2)


def cosines(Y):
    return 1 - cdist(Y.T, Y.T, "cosine")


def ridge(X, Y, rho=1):
    return np.linalg.solve(X.T @ X + rho * np.eye(X.shape[1]), X.T @ Y)


def plain_apg(W, gradient, L, beta, steps):
    before, t, t_before = W, 1, 1
    for _ in range(steps):
        V = W + (t_before - 1) / t * (W - before)
        before, W = W, soft(V - gradient(V) / L, beta / L)
        t_before, t = t, (1 + np.sqrt(1 + 4 * t * t)) / 2
    return W


def linked(X, first, last):
    """Links to each row's nearest rows, from place `first` (0 is the row itself) up to `last`."""
    places = cdist(X, X).argsort(axis=1).argsort(axis=1)
    return ((places >= first) & (places < last)) * 1.0


def test_llsf_follows_its_formulas(data):
    X, Y = data
    model, R = as_published("llsf", alpha=0.2, max_iter=20).fit(X, Y), 1 - cosines(Y)
    L = np.sqrt(2 * norm(X.T @ X) ** 2 + 2 * norm(0.2 * R) ** 2)
    W = plain_apg(ridge(X, Y, 0.1), lambda V: X.T @ (X @ V - Y) + 0.2 * V @ R, L, 1 / 8, 20)
    assert np.allclose(model.weights_, W, atol=1e-4)


def test_llsf_leaves_when_its_monitor_turns_negative(data):
    model = as_published("llsf", alpha=2.0**10).fit(*data)
    assert model.stop_ == "negative" and model.iterations_ < 20


def test_lsfci_follows_its_formulas(data):
    X, Y = data
    model, R = as_published("lsfci", alpha=0.1, max_iter=20).fit(X, Y), 1 - cosines(Y)
    squared = np.square(X[:, None] - X).sum(axis=2) + np.diag(np.full(len(X), np.inf))
    S = np.maximum(np.sort(squared)[:, 10:11] - squared, 0)
    S /= S.sum(axis=1, keepdims=True)
    H = X.T @ lap((S + S.T) / 2) @ X / 32
    L = np.sqrt(3 * (norm(X.T @ X) ** 2 + norm(0.1 * R) ** 2 + norm(H) ** 2))
    W = plain_apg(ridge(X, Y), lambda V: X.T @ (X @ V - Y) + 0.1 * V @ R + H @ V, L, 1 / 8, 20)
    assert np.allclose(model.weights_, W, atol=1e-4)


@pytest.mark.parametrize(
    ("X", "linked_rows"), [(np.eye(6), 3), (np.ones((6, 2)), 3), (np.arange(3.0)[:, None], 2)]
)
def test_neighbours_that_tie_or_are_too_few_are_equally_likely(X, linked_rows):
    assert neighbour_probabilities(X, 3).data == pytest.approx([1 / linked_rows] * len(X) * linked_rows)


def test_lsfmll_follows_its_formulas(data):
    X, Y = data
    model, L1 = as_published("lsfmll", max_iter=20).fit(X, Y), lap(cosines(Y)) / 64
    left = X - reconstruction(X, 10) @ X
    G, H = X.T @ X, left.T @ left / 8
    L = norm(G + H) + norm(G) * norm(L1)
    W = plain_apg(ridge(X, Y), lambda V: G @ V - X.T @ Y + G @ V @ L1 + H @ V, L, 1 / 8, 20)
    assert np.allclose(model.weights_, W, atol=1e-4)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_each_rows_reconstruction_is_the_lasso_on_its_neighbours(form):
    X = draw(40, 30, 0.5)[0]
    S, near = reconstruction(form(X), 10).toarray(), linked(X, 1, 11) > 0
    assert not S[~near].any()
    for row in range(0, 40, 5):
        lasso = Lasso(0.01 / 30, fit_intercept=False, tol=1e-10).fit(X[near[row]].T, X[row])
        assert np.allclose(S[row, near[row]], lasso.coef_, atol=1e-3)


def test_mlcib_follows_its_formulas(data):
    X, Y = data[0], data[1] * 1.0
    omega, N = np.where(Y, np.sqrt(Y.sum(0).max() / Y.sum(0)), 1), lap(cosines(Y)) / norm(lap(cosines(Y)))
    W, Z, A, g = ridge(X, Y), Y, np.eye(5), norm(X.T @ X)
    for _ in range(30):
        W = soft(W - X.T @ (X @ W - Z) / g, 0.05 / g)
        gradient = Z - X @ W + omega * (Z - Y) + 0.5 * (Z - Y @ A) + 0.3 * Z @ N
        Z = np.maximum(0, Z - gradient / (1.8 + omega.max()))
        A = np.maximum(0, A - Y.T @ (Y @ A - Z) / norm(Y.T @ Y))
    model = as_published("mlcib", alpha=0.5, beta=0.3, gamma=0.05, max_iter=30).fit(*data)
    assert np.allclose(model.weights_, W, atol=1e-4)


def test_exact_clml_meets_the_conditions_for_a_minimum_from_any_start(data):
    X, Y = data
    S, G = linked(X, 0, 10), X.T @ X
    for rho in (0.1, 8):
        W = as_published("clml", exact=True, beta=0.1, lambda2=0.2, rho=rho).fit(X, Y).weights_
        gradient = G @ W - X.T @ Y + G @ W @ lap(cosines(Y)) / 64 + X.T @ lap((S + S.T) / 2) @ X @ W / 128
        lengths, used = np.linalg.norm(W, axis=1, keepdims=True), W.any(axis=1)
        assert used.any() and (W[used] == 0).any()
        assert np.allclose(soft(-gradient[used], 0.1), 0.2 * W[used] / lengths[used], atol=1e-3)
        assert (np.linalg.norm(soft(gradient[~used], 0.1), axis=1) <= 0.201).all()


@pytest.mark.parametrize(("beta", "lambda2", "peer"), [(0.5, 0, Lasso), (0, 0.5, MultiTaskLasso)])
def test_exact_clml_with_one_penalty_is_scikit_learns_lasso(beta, lambda2, peer):
    X, Y = draw(90, 12, 1)
    model = as_published("clml", exact=True, alpha=0, lambda1=0, beta=beta, lambda2=lambda2).fit(X, Y)
    expected = peer(0.5 / 90, fit_intercept=False, tol=1e-10, max_iter=10_000).fit(X, Y).coef_.T
    assert np.allclose(model.weights_, expected, atol=1e-3)


def test_the_threshold_is_the_first_step_with_the_best_jaccard_index():
    rng = np.random.default_rng(0)
    Y = rng.random((200, 6)) < 0.3
    scores = 0.4 * Y + rng.normal(0, 0.2, Y.shape)
    steps = np.linspace(0, scores.max(), 51)
    jaccard = [(((scores >= t) & Y).sum(1) / np.maximum(((scores >= t) | Y).sum(1), 1)).mean() for t in steps]
    assert jaccard_threshold(scores, Y.astype(np.int8)) == pytest.approx(steps[np.argmax(jaccard)])
    assert jaccard_threshold(np.array([[1, 0.25]]), np.array([[1, 0]])) == pytest.approx(0.26)


def test_mlsmote_clml_chooses_its_threshold_on_original_rows():
    X, Y = draw(90, 12, 1)
    extra = Training(np.vstack([X, 9 * X]), np.vstack([Y, Y]), origins=list(np.arange(90)[:, None]))
    model = as_published("mlsmote_clml")
    model.learn(extra)
    assert model.threshold_ == pytest.approx(jaccard_threshold(model.scores(X), Y))


@pytest.mark.parametrize("name", [*LINEAR, "lift"])
def test_candidates_that_share_work_equal_separate_fits(name, data):
    (X, Y), space = data, make_method(name).default_search()
    settings = [{key: values[i] for key, values in space.items()} for i in (0, -1)]
    settings += [{"k": 4}] if hasattr(make_method(name), "k") else []
    settings += [{"exact": True, "exact_max_iter": 20}] if "clml" in name else []
    shared = Training(X, Y)
    for setting in settings:
        together, alone = make_method(name, **setting), make_method(name, **setting)
        together.learn(shared)
        alone.learn(Training(X, Y))
        assert np.array_equal(together.scores(X), alone.scores(X))


def test_an_all_zero_row_counts_as_a_row_of_ones(data):
    zeros, ones = data[0].copy(), data[0].copy()
    zeros[0], ones[0] = 0, 1
    first, second = (
        as_published("llsf").fit(sparse.csr_matrix(zeros), data[1]),
        as_published("llsf").fit(ones, data[1]),
    )
    assert np.allclose(first.decision_function(zeros), second.decision_function(ones), atol=1e-4)


def test_the_artefact_finds_a_common_and_a_specific_feature():
    X = (np.random.default_rng(0).random((400, 30)) < 0.2) * 1.0
    X[:, 0] = 0
    model = as_published("clml").fit(X, (X[:, [5]] + X[:, [7, 8, 9]] > 0))
    leading = model.artefacts(X)["leading_features"]
    assert [set(leading["feature"][leading["label"] == j][:2]) for j in range(3)] == [{5, 7}, {5, 8}, {5, 9}]


@pytest.mark.parametrize("shape", [(1, 1), (3, 40), (200, 150)])
def test_spectral_norm(shape):
    M = np.random.default_rng(0).normal(size=shape)
    assert spectral_norm(M) == pytest.approx(norm(M), rel=1e-8)
    assert spectral_norm(0 * M) == 0


def test_rows_that_all_tie_need_no_rows_by_rows_matrix():
    X, Y = np.ones((8000, 2)), np.tile(np.eye(2, dtype=np.int8), (4000, 1))
    tracemalloc.start()
    model = as_published("clml").fit(X, Y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.allclose(model.decision_function(X[:1]), 0.5, atol=0.01)
    assert peak < 8000 * 8000 * 8 / 2


def test_wide_data_fits_while_one_side_is_short_and_is_declined_with_its_size_after(monkeypatch):
    X = sparse.random(300, 500_000, 2e-5, "csr", rng=np.random.default_rng(0)) + sparse.eye(300, 500_000)
    Y = np.tile(np.eye(3, dtype=np.int8), (100, 1))
    assert np.array_equal(as_published("clml").fit(X, Y).predict(X), Y)
    monkeypatch.setattr(problem, "MAX_SQUARE", 299)
    with pytest.raises(Declined, match="300 x 300"):
        as_published("clml").fit(X, Y)


@pytest.mark.parametrize("setting", [{"rho": 0}, {"alpha": -1}, {"beta": "big"}, {"max_iter": 0}, {"k": 2.5}])
def test_a_bad_parameter_is_named(setting):
    with pytest.raises(InputError, match=f"^{next(iter(setting))} must"):
        as_published("clml", **setting).fit(*draw(20, 4, 1))


@pytest.mark.parametrize("shape", [(90, 12, 1), (60, 300, 0.02)])
def test_a_free_intercept_starts_from_scikit_learns_ridge(shape):
    X, Y = draw(*shape)
    made, peer = problem.Problem(with_ones(X), Y, free_intercept=True), Ridge(3).fit(X, Y)
    assert np.allclose(made.ridge(3), np.vstack([peer.coef_.T, peer.intercept_]))
    assert np.allclose(made.ridge_gradient(3), made.G @ made.ridge(3) - made.B)


def test_a_search_leaves_out_what_the_rows_select():
    assert list(make_method("llsf").default_search()) == ["alpha"]
    assert list(as_published("llsf").default_search()) == ["alpha", "beta", "rho"]
