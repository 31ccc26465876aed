import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import MinMaxScaler

from mlcbench.contract.samples import sample
from mlcbench.data.features import with_categories
from mlcbench.numerics.matrices import to_dense
from mlcbench.preprocess.scaling import SCALES, Scaler


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("kind", ["dense", "sparse"])
def test_scaling_does_not_depend_on_storage(scale, kind):
    values = sparse.csr_matrix(sample(kind)[0]).toarray()
    values[0, 0] = np.nan
    forms = (values, sparse.csr_matrix(values))
    dense, stored = (sparse.csr_matrix(Scaler(scale).fit(form).transform(form)).toarray() for form in forms)
    np.testing.assert_allclose(dense, stored, atol=1e-12)


def test_missing_values_and_categories_come_from_training_rows():
    table = with_categories(np.array([[1, 0], [3, 2], [np.nan, 1], [9, np.nan], [5, 2]]), {1: list("abc")})
    encoded = Scaler("none").fit(table[:2]).transform(table[2:])
    np.testing.assert_array_equal(encoded, [[2, 0, 0], [9, 0, 0], [5, 0, 1]])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_minmax_agrees_with_scikit_learn(form):
    X = np.random.default_rng(0).normal([0, 50, -9, 3], [1, 20, 0.1, 0], (30, 4))
    ours = Scaler("minmax").fit(form(X[:20])).transform(form(X))
    assert to_dense(ours) == pytest.approx(MinMaxScaler().fit(X[:20]).transform(X))


def test_minmax_keeps_the_zeros_of_sparse_data_and_shifts_its_measurements():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 50)) * (rng.random((200, 50)) < 0.05)
    X[:, 0] = rng.normal(2000, 10, 200)
    scaled = Scaler("minmax").fit_transform(sparse.csr_matrix(X))
    assert scaled.nnz <= np.count_nonzero(X) and scaled[:, 0].min() == 0
    assert np.ptp(scaled.toarray(), axis=0) == pytest.approx(1)
    assert Scaler("minmax").fit_transform(X) == pytest.approx(scaled.toarray())
