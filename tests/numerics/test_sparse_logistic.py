import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from mlcbench.numerics import sparse_logistic
from mlcbench.preprocess.scaling import unit_rows

X = unit_rows(sparse.random(600, 400, 0.03, "csr", random_state=0))
Y = (X[:, :20].toarray() > 0.2).astype(np.int8)
Y[:, 0], Y[:, 1] = 0, 1
HIDDEN = np.random.default_rng(0).random(Y.shape) < 0.2


@pytest.mark.parametrize(("converged", "tolerance"), [(True, 0.001), (False, 0.05)])
def test_it_nears_scikit_learns_optimum_on_the_known_rows(monkeypatch, converged, tolerance):
    if converged:
        monkeypatch.setattr(sparse_logistic, "EPOCHS", 60)
        monkeypatch.setattr(sparse_logistic, "MIN_EFFECT", 0)
    cells = sparse.csr_matrix(Y * ~HIDDEN), sparse.csr_matrix(HIDDEN.astype(np.int8))
    model = sparse_logistic.fit_sparse_logistic(X, *cells, 10.0, 0)
    found = expit(model.logits(X))
    np.testing.assert_allclose(found[:, :2], Y[:, :2], atol=1e-9)
    assert converged or model.weights.nnz < 0.9 * 400 * 18
    for label, known in list(enumerate(~HIDDEN.T))[2::4]:
        peer = LogisticRegression(C=10, tol=1e-8).fit(X[known], Y[known, label])
        np.testing.assert_allclose(found[:, label], peer.predict_proba(X)[:, 1], atol=tolerance)
