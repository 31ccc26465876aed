import numpy as np

from mlcbench import make_method


def test_a_case_worked_by_hand():
    """Rows at 0, 1, 3, 10, 12, 15 with k = 2: each has the other two of its cluster as neighbours.

    Label A = 1 1 1 0 0 1 has counts 2 2 2 1 1 0, and prior (1 + 4) / (2 + 6) = 5/8. For c = 0, 1, 2,
    P(c | A) = 2/7, 1/7, 4/7 and P(c | not A) = 1/5, 3/5, 1/5, so P(A | c) = 50/71, 25/88, 100/121.
    Label B = 0 0 0 1 1 0 has counts 0 0 0 1 1 2, and prior 3/8. P(c | B) = 1/5, 3/5, 1/5 and
    P(c | not B) = 4/7, 1/7, 2/7, so P(B | c) = 21/121, 63/88, 21/71.
    """
    X = np.array([[0.0], [1], [3], [10], [12], [15]])
    Y = np.array([[1, 0], [1, 0], [1, 0], [0, 1], [0, 1], [1, 0]])
    model = make_method("ml_knn", k=2, scale="none", threshold=0.5).fit(X, Y)
    queries = [[0.4], [11], [14]]  # counts of A: 2, 0, 1; of B: 0, 2, 1
    expected = [[100 / 121, 21 / 121], [50 / 71, 21 / 71], [25 / 88, 63 / 88]]
    np.testing.assert_allclose(model.decision_function(queries), expected)
    np.testing.assert_array_equal(model.predict(queries), [[1, 0], [1, 0], [0, 1]])


def test_a_row_has_its_duplicate_as_neighbour_and_not_itself():
    """Twins disagree, so a neighbour with the label speaks against it: 1/4 against 3/4."""
    model = make_method("ml_knn", k=1, scale="none").fit([[0], [0], [5], [5]], [[1], [0], [1], [0]])
    np.testing.assert_allclose(model.posteriors_[:, 0], [3 / 4, 1 / 4])
