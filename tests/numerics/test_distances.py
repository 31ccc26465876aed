import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import cosine_similarity, rbf_kernel

from mlcbench.numerics.distances import Distances, gaussian_kernel, squared_distances

FORMS = pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])


@pytest.fixture
def rows():
    """Reference rows with frequent, rare and empty columns, and queries that fill all three."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(130, 40)) * (rng.random((130, 40)) < np.geomspace(0.005, 0.9, 40))
    X[:100, -3] = 0
    return X[:100], X[100:]


@FORMS
@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_distances_join_frequent_rare_and_empty_columns(rows, form, centred, dtype):
    reference, queries = rows
    distances = Distances(form(reference), dtype, centred)
    assert len(distances.frequent) and len(distances.rare)
    found = distances.squared(form(queries))
    assert found.dtype == dtype
    np.testing.assert_allclose(found, cdist(queries, reference, "sqeuclidean"), atol=1e-4)
    assert distances.mean_square == pytest.approx(cdist(reference, reference, "sqeuclidean").mean(), 1e-5)


@FORMS
def test_cosines_come_with_the_distances(rows, form):
    reference, queries = rows
    squared, cosines = Distances(form(reference), centred=False).squared_and_cosines(form(queries))
    np.testing.assert_allclose(squared, cdist(queries, reference, "sqeuclidean"), atol=1e-9)
    np.testing.assert_allclose(cosines, cosine_similarity(queries, reference), atol=1e-9)


@FORMS
def test_the_gaussian_kernel_on_dense_points_is_scikit_learns(rows, form):
    reference, queries = rows
    kernel = gaussian_kernel(squared_distances(form(queries), reference), 0.3)
    np.testing.assert_allclose(kernel, rbf_kernel(queries, reference, gamma=0.3), atol=1e-12)
