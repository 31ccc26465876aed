import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

from mlcbench.numerics.sparse_svm import sparse_svm


@pytest.mark.parametrize("weighted", [False, True])
def test_it_reaches_liblinears_optimum_on_rescaled_features_and_skips_rows_without_a_sign(weighted):
    rng = np.random.default_rng(0)
    X = sparse.random(80, 12, density=0.3, format="csr", random_state=0)
    signs = rng.choice([-1, 0, 1], (80, 3))
    variances = rng.uniform(0.2, 3, (12, 3)) if weighted else None
    weights = sparse_svm(X, signs, 0.3, np.tile(np.arange(80), 60), variances)
    assert weights.shape == (12, 3)
    for label in range(3):
        known, stretch = signs[:, label] != 0, np.sqrt(variances[:, label]) if weighted else 1
        peer = LinearSVC(C=0.3, fit_intercept=False).fit(X.toarray()[known] * stretch, signs[known, label])
        np.testing.assert_allclose(weights[:, label], peer.coef_[0] * stretch, atol=0.02)


def test_an_offset_is_part_of_every_margin():
    rng = np.random.default_rng(0)
    X, signs = sparse.random(60, 9, 0.5, "csr", random_state=0), rng.choice([-1, 1], (60, 20))
    weights = sparse_svm(X, signs, 0.5, rng.integers(60, size=4000), offset=-0.7)
    slack = np.maximum(0, 1 - signs * (X @ weights - 0.7))
    np.testing.assert_allclose(weights, X.T @ (signs * slack), atol=0.1)  # the objective's gradient is 0
