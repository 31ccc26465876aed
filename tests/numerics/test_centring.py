import numpy as np
import pytest
from scipy import sparse

from mlcbench.numerics.centring import CentredMatrix


@pytest.mark.parametrize("shape", [(30, 8), (8, 30)])
@pytest.mark.parametrize("dense", [False, True, None])
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("own_means", [False, True])
def test_every_product_is_that_of_the_explicit_difference(shape, dense, intercept, own_means):
    rng = np.random.default_rng(0)
    X = sparse.random(*shape, density=0.2, format="csr", random_state=rng)
    means = None if own_means else rng.normal(size=shape[1])
    C = X.toarray() - (X.toarray().mean(axis=0) if own_means else means)
    C = np.column_stack([C, np.ones(shape[0])]) if intercept else C
    centred = CentredMatrix(X, means, dense, intercept)
    for width in ((), (3,)):
        right, left = rng.normal(size=(C.shape[1], *width)), rng.normal(size=(C.shape[0], *width))
        np.testing.assert_allclose(centred @ right, C @ right, atol=1e-12)
        np.testing.assert_allclose(centred.transposed_times(left), C.T @ left, atol=1e-12)
    np.testing.assert_allclose(centred.column_squares(), (C**2).sum(axis=0), atol=1e-12)
    np.testing.assert_allclose(centred.smaller_gram(), C @ C.T if shape[0] == 8 else C.T @ C, atol=1e-12)


def test_the_values_decide_the_storage():
    assert not CentredMatrix(np.eye(40)).dense
    assert CentredMatrix(sparse.csr_matrix(np.eye(4))).dense
