import numpy as np
from scipy import sparse

from mlcbench import make_method
from mlcbench.models.file import load_model, save_model


def test_binary_relevance_keeps_sparse_weights_for_30_000_labels(topics, tmp_path):
    X, Y = topics(900, 100)
    X.resize(900, 50_000)
    Y.resize(900, 30_000)
    method = make_method("binary_relevance").fit(X[:800], Y[:800])
    assert sparse.issparse(method.linear_.weights)
    save_model(method, tmp_path / "model")
    chosen = load_model(tmp_path / "model").predict(X[800:])
    np.testing.assert_array_equal(chosen, method.predict(X[800:]))
    assert (chosen == Y[800:].toarray()).all(axis=1).mean() > 0.9
