import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from mlcbench.numerics import neighbours as module
from mlcbench.numerics.neighbours import nearest_neighbours, neighbour_graph, neighbourhoods_with_ties
from mlcbench.numerics.notes import collected_notes

FORMS = pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])


@pytest.fixture
def counts(monkeypatch):
    """Small integers in frequent and rare columns: many duplicates and exact ties, in several blocks."""
    monkeypatch.setattr(module, "MEMORY_CELLS", 1)
    rng = np.random.default_rng(0)
    return rng.integers(1, 3, (600, 30)) * (rng.random((600, 30)) < np.geomspace(0.005, 0.5, 30)) * 1.0


@FORMS
def test_rows_skip_themselves_and_ties_go_to_the_earlier_row(counts, form):
    exact = cdist(counts, counts, "sqeuclidean") + np.diag(np.full(600, np.inf))
    found, distances = nearest_neighbours(form(counts / 7), 5)
    assert np.array_equal(found, np.argsort(exact, axis=1, kind="stable")[:, :5])
    assert np.allclose(distances, np.sort(exact, axis=1)[:, :5] / 49)


@FORMS
def test_queries_may_use_columns_that_the_rows_lack(counts, form):
    X, queries = counts[:400].copy(), counts[400:]
    X[:, -3] = 0
    exact = cdist(queries, X, "sqeuclidean")
    found, distances = nearest_neighbours(form(X), 7, form(queries))
    assert np.array_equal(found, np.argsort(exact, axis=1, kind="stable")[:, :7])
    assert np.allclose(distances, np.sort(exact, axis=1)[:, :7])


@FORMS
def test_neighbourhoods_count_the_row_and_keep_ties(counts, form):
    exact = cdist(counts, counts, "sqeuclidean")
    graph = sparse.vstack(list(neighbourhoods_with_ties(form(counts / 7), 10)))
    assert np.array_equal(graph.toarray(), exact <= np.sort(exact, axis=1)[:, [9]])


def test_a_large_offset_and_an_outlier_change_nothing():
    X = np.random.default_rng(1).normal(size=(300, 4))
    moved = np.vstack([X, np.full(4, 1e9)]) + 1e7
    assert np.array_equal(nearest_neighbours(moved, 3)[0][:300], nearest_neighbours(X, 3)[0])


def test_too_few_rows_give_fewer_neighbours():
    assert nearest_neighbours(np.zeros((1, 2)), 5)[0].shape == (1, 0)
    assert nearest_neighbours(np.zeros((3, 2)), 5)[0].tolist() == [[1, 2], [0, 2], [0, 1]]


def test_the_graph_holds_each_weight_at_its_neighbour():
    graph = neighbour_graph(np.array([[2, 0], [1, 2]]), 4, np.array([[0.5, 2], [3, 4]]))
    assert graph.toarray().tolist() == [[2, 0, 0.5, 0], [0, 3, 4, 0]]


def test_wide_rows_that_all_tie_need_little_memory():
    X = sparse.eye(6000, 500_000, format="csr")
    tracemalloc.start()
    found, _ = nearest_neighbours(X, 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found[-1].tolist() == [0, 1, 2]
    assert peak < 6000 * 6000 * 8 / 4


def many_rows(kind):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 7))
    if kind == "clusters":  # far tighter than four bits can tell apart
        return X + 1e3 * rng.normal(size=(8, 7))[rng.integers(8, size=len(X))]
    return X[rng.integers(100, size=len(X))] if kind == "copies" else X + 1e9 * (kind == "offset")


@pytest.fixture
def small_index(monkeypatch):
    monkeypatch.setattr(module, "EXACT_ROWS", 1000)
    monkeypatch.setattr(module, "RECALL_ROWS", 300)
    monkeypatch.setattr("mlcbench.numerics.neighbour_index.CELL_ROWS", 100)


@pytest.mark.parametrize("kind", ["plain", "offset", "clusters", "copies"])
def test_many_rows_get_nearly_all_their_neighbours_and_a_note(small_index, kind):
    X = many_rows(kind)
    with collected_notes() as notes:
        exact = nearest_neighbours(X, 10, exact=True)[1]
        assert not notes
        neighbours, distances = nearest_neighbours(X, 10)
    true = ((X[neighbours] - X[:, None]) ** 2).sum(axis=2)
    assert len(notes) == 1
    assert (true <= exact[:, -1:] + 1e-6).mean() >= 0.95
    assert np.allclose(distances, true, atol=0.01)
    assert (neighbours != np.arange(len(X))[:, None]).all()
    assert (np.diff(np.sort(neighbours, axis=1)) > 0).all()
    assert np.array_equal(neighbours, nearest_neighbours(X, 10)[0])


def test_many_rows_are_in_their_own_neighbourhoods(small_index):
    (graph,) = neighbourhoods_with_ties(many_rows("plain"), 5)
    assert graph.diagonal().all()
    assert (graph.getnnz(axis=1) == 5).all()


def test_the_search_stays_exact_where_no_index_reaches_the_recall(small_index, monkeypatch):
    monkeypatch.setattr("mlcbench.numerics.neighbour_index.RECALL", 1.01)
    X = many_rows("plain")
    with collected_notes() as notes:
        assert np.array_equal(nearest_neighbours(X, 10)[0], nearest_neighbours(X, 10, exact=True)[0])
    assert not notes
