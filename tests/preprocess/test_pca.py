import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA as Oracle

from mlcbench.errors import Declined, InputError
from mlcbench.preprocess.pca import PCA


def features(rows, columns, density):
    rng = np.random.default_rng(0)
    return rng.random((rows, columns)) * (rng.random((rows, columns)) < density) * 0.9 ** np.arange(columns)


@pytest.mark.parametrize("quick_side", [3000, 10])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("shape", [(600, 330, 0.05), (330, 600, 0.05), (50, 8, 1), (8, 50, 1)])
def test_agrees_with_scikit_learn_up_to_signs_and_one_scale(monkeypatch, quick_side, form, shape):
    monkeypatch.setattr("mlcbench.preprocess.pca.QUICK_SIDE", quick_side)
    X = features(*shape)
    train, new = X[2:], X[:2]
    ours, oracle = PCA(0.85).fit(form(train)), Oracle(0.85, svd_solver="full").fit(train)
    assert ours.dimensions_ == oracle.n_components_
    assert ours.retained_ == pytest.approx(oracle.explained_variance_ratio_.sum())
    scale = oracle.transform(train)[:, 0].std()
    assert np.abs(ours.transform(form(new))) == pytest.approx(np.abs(oracle.transform(new)) / scale, abs=1e-6)
    assert ours.transform(X) == pytest.approx(PCA(0.85).fit(train).transform(X), abs=1e-6)


def test_the_whole_variance_needs_only_the_rank():
    X = features(30, 3, 1) @ np.random.default_rng(1).random((3, 10))
    assert PCA(1).fit(X).dimensions_ == 3


@pytest.mark.parametrize("X", [np.ones((5, 3)), np.ones((1, 3)), sparse.csr_matrix((5, 3))])
def test_constant_rows_give_one_zero_component(X):
    assert PCA(0.85).fit(X).transform(X).tolist() == [[0]] * X.shape[0]


def test_a_huge_sparse_matrix_is_reduced_if_few_components_do_and_else_declined():
    rng = np.random.default_rng(0)
    X = sparse.random_array((20_000, 500_000), density=2e-5, rng=rng, format="csr")
    with pytest.raises(Declined, match="20,000 rows"):
        PCA(0.85).fit(X)
    X = sparse.hstack([sparse.csr_matrix(rng.normal(0, 10, (20_000, 4))), X], format="csr")
    assert PCA(0.85).fit(X).transform(X).shape == (20_000, 4)


def test_a_percentage_is_refused():
    with pytest.raises(InputError, match="pca must be a share"):
        PCA(85)
