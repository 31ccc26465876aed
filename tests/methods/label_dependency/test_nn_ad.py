import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from mlcbench.methods.label_dependency.nn_ad import NNAD
from mlcbench.methods.label_dependency.row_threshold import RowThreshold
from mlcbench.methods.training import Training


def test_training_follows_the_written_gradients_and_adagrad(twins):
    labels = twins.labels.copy()
    labels[::2, 3] = -1
    twins = Training(twins.X, labels)
    settings = {"hidden": 7, "dropout": 0, "batch_size": 300, "validation_share": 0, "precision": "float32"}
    start, end = NNAD(epochs=1, learning_rate=0, **settings), NNAD(epochs=3, **settings)
    start.learn(twins)
    end.learn(twins)
    names = ["first.weight", "first.bias", "second.weight", "second.bias"]
    theta = [start.weights_[name].astype(float) for name in names]
    r = [np.zeros_like(part) for part in theta]
    for _ in range(3):
        W1, b1, W2, b2 = theta
        H = np.maximum(twins.X @ W1 + b1, 0)
        delta = twins.known * (1 / (1 + np.exp(-(H @ W2.T + b2))) - twins.Y) / 300
        back = delta @ W2 * (H > 0)
        for part, total, g in zip(
            theta, r, [twins.X.T @ back, back.sum(0), delta.T @ H, delta.sum(0)], strict=True
        ):
            total += g**2
            part -= 0.01 * g / (np.sqrt(total) + 1e-8)
    for name, part in zip(names, theta, strict=True):
        np.testing.assert_allclose(end.weights_[name], part, atol=1e-5)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
def test_the_threshold_predictor_is_a_ridge_regression(container):
    rng = np.random.default_rng(0)
    X, cuts = rng.random((40, 6)), rng.random(40)
    cuts[:5] = np.nan
    fitted = RowThreshold.fit(container(X), cuts)
    np.testing.assert_allclose(
        fitted.predict(container(X)), Ridge(1).fit(X[5:], cuts[5:]).predict(X), atol=1e-7
    )


def test_a_label_is_chosen_above_its_rows_threshold(twins):
    model = NNAD(**NNAD.quick).fit(twins.X, twins.Y)
    assert (model.predict(twins.X) == twins.Y).mean() > 0.85
    model.threshold_.intercept = 9
    assert not model.predict(twins.X).any()


def test_new_rows_get_about_as_many_labels_as_rows_have():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(1500, 300)), rng.random((1500, 20)) < 0.1
    model = NNAD(**NNAD.quick, validation_share=0.8).fit(X[:1000], Y[:1000])
    assert model.predict(X[1000:]).mean() == pytest.approx(0.1, abs=0.03)
