import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from mlcbench.numerics.kmeans import kmeans

pytestmark = pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
X = np.random.default_rng(0).random((301, 8)) * (np.random.default_rng(1).random((301, 8)) < 0.7)
UNIT = normalize(X)


def test_it_finds_scikit_learns_clusters_from_the_same_start(form):
    expected = KMeans(6, init=X[:6], n_init=1, tol=0).fit(X)
    centres, clusters = kmeans(form(X), np.arange(6))
    assert np.allclose(centres, expected.cluster_centers_)
    assert np.array_equal(clusters, expected.labels_)


def test_one_centre_is_the_mean(form):
    assert np.allclose(kmeans(form(X), np.array([7])).centres, X.mean(axis=0))


def test_spherical_centres_are_their_members_direction(form):
    centres, clusters = kmeans(form(UNIT), np.arange(5), "spherical")
    assert np.array_equal(clusters, (UNIT @ centres.T).argmax(axis=1))
    assert np.allclose(centres, normalize(np.eye(5)[clusters].T @ UNIT))


def test_halves_are_equal_and_no_swap_improves_them(form):
    centres, clusters = kmeans(form(UNIT), np.arange(2), "halves")
    leaning = UNIT @ (centres[1] - centres[0])
    assert np.bincount(clusters).tolist() == [151, 150]
    assert leaning[clusters == 0].max() <= leaning[clusters == 1].min()
