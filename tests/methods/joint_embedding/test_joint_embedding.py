from functools import partial

import numpy as np
import pytest
from scipy import sparse

import mlcbench
from mlcbench import make_method
from mlcbench.data.dataset import TEST
from mlcbench.errors import Declined, InputError
from mlcbench.methods.joint_embedding.feature_map import FeatureMap, Standardiser
from mlcbench.methods.joint_embedding.focal import FocalLoss, greatest_curvature
from mlcbench.methods.joint_embedding.joint_embedding import leading_codes, nearest_orthogonal

as_published = partial(make_method, preset="authors")


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 10))
    return X, (X @ rng.normal(size=(10, 6)) + 2 * rng.normal(size=(120, 6)) > 2).astype(np.int8)


@pytest.mark.parametrize("alpha", [0, 0.5, 2, 5])
def test_the_focal_derivative_matches_finite_differences(alpha):
    rng = np.random.default_rng(1)
    Z, loss = 4 * rng.normal(size=(5, 4)), FocalLoss(rng.choice([-1.0, 1.0], (5, 4)), alpha, 0.75)
    Z[0, :2] = 90, -90
    steps = 1e-6 * np.eye(Z.size).reshape(-1, *Z.shape)
    slopes = [(loss(Z + step)[0] - loss(Z - step)[0]) / 2e-6 for step in steps]
    np.testing.assert_allclose(loss(Z)[1].ravel() / len(Z), slopes, atol=1e-7)


def test_without_focus_or_weight_the_loss_is_half_the_cross_entropy():
    rng = np.random.default_rng(2)
    Z, S = 20 * rng.normal(size=(9000, 5)), rng.choice([-1.0, 1.0], (9000, 5))
    assert FocalLoss(S, 0, 0.5)(Z)[0] == pytest.approx(np.logaddexp(0, -S * Z).sum() / len(Z) / 2)


def test_beta_weighs_the_positives_and_alpha_discounts_easy_cases():
    Z = np.log([[3.0]])  # p = 3/4 for a positive, and 1/4 for a negative
    assert FocalLoss(np.ones((1, 1)), 2, 0.9)(Z)[0] == pytest.approx(0.9 / 16 * np.log(4 / 3))
    assert FocalLoss(-np.ones((1, 1)), 2, 0.9)(Z)[0] == pytest.approx(0.1 * 9 / 16 * np.log(4))


def test_the_curvature_bound():
    assert greatest_curvature(0) == pytest.approx(0.25, abs=1e-4)
    assert greatest_curvature(2) == pytest.approx(0.497, abs=1e-3)


@pytest.mark.parametrize("shape", [(60, 20), (20, 60)])
@pytest.mark.parametrize("density", [0.08, 0.9])
def test_the_feature_map_starts_as_ridge_regression_on_centred_features(shape, density):
    rng = np.random.default_rng(3)
    raw = sparse.random(*shape, density=density, format="csr", random_state=rng)
    X = Standardiser(raw, "continuous")(raw)
    full, Q = X @ np.eye(X.shape[1]), rng.normal(size=(shape[0], 3))
    np.testing.assert_allclose(full.mean(axis=0), 0, atol=1e-12)
    assert (full**2).sum(axis=1).mean() == pytest.approx(1)
    expected = np.linalg.solve(full.T @ full + len(Q) * 0.01 * np.eye(X.shape[1]), full.T @ Q)
    np.testing.assert_allclose(FeatureMap(X, X.smaller_gram(), 0.01, Q).L, expected, atol=1e-10)


def test_gradient_steps_move_both_matrices_to_the_best_map_for_new_codes(data):
    X, rng = Standardiser(data[0], "continuous")(data[0]), np.random.default_rng(4)
    first = rng.normal(size=(120, 3))
    Q = first + rng.normal(size=(120, 3)) / 2
    features, best = (FeatureMap(X, X.smaller_gram(), 0.01, codes) for codes in (first, Q))
    start = features.L.copy()
    for _ in range(60):
        features.step(Q)
    assert abs(features.L - start).max() > 0.01 and abs(features.H - np.eye(3)).max() > 0.01
    np.testing.assert_allclose(features.L @ features.H, best.L, atol=1e-5)
    np.testing.assert_allclose(features.product, features.L @ features.H, atol=1e-12)
    np.testing.assert_allclose(features.codes, X @ features.product, atol=1e-12)


def test_only_dense_continuous_columns_are_standardised():
    raw = np.array([[100.0, 1, 0, 7], [300, 1, 0, 7], [200, 1, 8, 7], [400, 0, 0, 7]])
    factors = Standardiser(raw, "continuous").factors
    np.testing.assert_allclose(factors / factors[1], [1 / raw[:, 0].std(), 1, 1])


@pytest.mark.parametrize("rows", [120, 5])
def test_the_first_codes_are_the_leading_singular_vectors(data, rows):
    Y = np.hstack([data[1], data[1], 1 - data[1][:, :1]])[:rows]
    centred = Y - Y.mean(axis=0)
    assert leading_codes(Y, 128).shape[1] == np.linalg.matrix_rank(centred)
    U = np.linalg.svd(centred)[0][:, :2]
    np.testing.assert_allclose(abs(leading_codes(Y, 2)), np.sqrt(rows) * abs(U), atol=1e-4)


def test_the_codes_stay_orthogonal(data):
    X, Y = data
    S, X = 2 * Y.astype(np.float32) - 1, Standardiser(X, "continuous")(X)
    features = FeatureMap(X, X.smaller_gram(), 1e-3, start := leading_codes(Y, 5))
    Q = as_published("joint_embedding").embed(features, start, S, FocalLoss(S, 2, 0.75), 2)[0]
    assert abs(Q - start).max() > 0.5
    for codes in (Q, nearest_orthogonal(np.ones((120, 5)))):
        np.testing.assert_allclose(codes.T @ codes / 120, np.eye(5), atol=1e-5)


@pytest.mark.parametrize(
    "params", [{}, {"alpha": 0}, {"alpha": 12, "beta": 0.95}, {"gamma": 30}, {"gamma": 0.01}, {"lambda_w": 5}]
)
def test_neither_objective_rises(data, params):
    model = as_published("joint_embedding", **params).fit(*data)
    for history in (model.joint_, model.fine_):
        assert np.diff(history).max() <= 1e-6 * history[0]  # float32's rounding
        assert history[-1] < history[0]


@pytest.mark.parametrize(("mapping", "rounds"), [("fixed", 1), ("implicit", 7)])
def test_stage_two_is_ridge_regression_on_shifted_targets(data, mapping, rounds):
    X, Y = data
    model = as_published("joint_embedding", mapping=mapping, rounds=7).fit(X, Y)
    A, S, c, x = model.centred_(X) @ model.H_, 2.0 * Y - 1, 0.375, 0
    for _ in range(rounds):
        W = np.linalg.solve(c * A.T @ A / 120 + 1e-3 * np.eye(5), c * A.T @ (S + x) / 120)
        Z = A @ W + (S + x).mean(axis=0)
        x = Z - S - FocalLoss(S, 2, 0.75)(Z)[1] / c
    np.testing.assert_allclose(model.decision_function(X), 1 / (1 + np.exp(-Z)), atol=1e-5)


def test_stage_two_stops_at_a_stationary_point(data):
    X, Y = data
    model = as_published("joint_embedding", rounds=20_000).fit(X, Y)
    A = model.centred_(X) @ model.H_
    G = FocalLoss(2.0 * Y - 1, 2, 0.75)(A @ model.W_ + model.b_)[1]
    assert len(model.fine_) < 20_000
    assert max(abs(A.T @ G / 120 + 1e-3 * model.W_).max(), abs(G.mean(axis=0)).max()) < 1.01e-4


def test_without_stage_two_the_feature_map_is_the_same(data):
    full, reduced = (
        as_published("joint_embedding", mapping=name).fit(*data) for name in ("implicit", "none")
    )
    np.testing.assert_array_equal(full.H_, reduced.H_)
    assert not reduced.fine_
    assert not np.allclose(full.W_, reduced.W_)


def test_bad_parameters_and_sizes_are_named(data):
    for params, message in (
        ({"beta": 1}, "beta must be a number in"),
        ({"mapping": "nnoe"}, "'none'"),
        ({"gamma": 0}, "gamma"),
    ):
        with pytest.raises(InputError, match=message):
            as_published("joint_embedding", **params).fit(*data)
    with pytest.raises(Declined, match="13,000 x 13,000"):
        as_published("joint_embedding").fit(sparse.eye(13_000), np.arange(13_000)[:, None] % 2)


@pytest.mark.parametrize(("name", "trial"), [("emotions", 0.69), ("medical", 0.72), ("enron", 0.60)])
def test_micro_f1_is_near_that_of_an_independent_closed_form_feature_map(real_data, name, trial):
    folder = real_data / "tabular" / name
    data = mlcbench.load(
        folder / f"{name}-train.arff", test=folder / f"{name}-test.arff", xml=folder / f"{name}.xml"
    )
    test = data.parts == TEST
    model = as_published("joint_embedding").fit(data.X[~test], data.Y[~test])
    found = mlcbench.score(data.Y[test], chosen=model.predict(data.X[test]))["micro_f1"]
    assert found == pytest.approx(trial, abs=0.025)
