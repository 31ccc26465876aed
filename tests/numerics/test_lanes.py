import numpy as np
import pytest
from scipy import sparse

from mlcbench.numerics.lanes import sparse_times


@pytest.mark.parametrize("width", [1, 16, 17, 48])
def test_the_product_is_scipys(width):
    X = sparse.random(40, 30, 0.05, "csr", random_state=0)
    dense = np.random.default_rng(0).normal(size=(width, 30)).T
    np.testing.assert_allclose(sparse_times(X, dense), X @ dense, atol=1e-6)
