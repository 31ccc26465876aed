import numpy as np
import pytest
from scipy import sparse

from mlcbench.errors import InputError
from mlcbench.numerics.matrices import to_dense
from mlcbench.resample.factory import make_resampler
from mlcbench.resample.lp_rus import LPRUS
from mlcbench.resample.ml_ros import MLROS
from mlcbench.resample.mlsmote import MLSMOTE

EVERY = pytest.mark.parametrize("name", ["mlsmote", "ml_ros", "lp_rus"])


def imbalanced():
    rng = np.random.default_rng(0)
    X = rng.random((300, 20)) * (rng.random((300, 20)) < 0.3)
    Y = (rng.random((300, 12)) < [0.7, 0.6, 0.5, 0.4, 0.3, 0.3, *[0.03] * 6]).astype(np.int8)
    Y[:6, 6:] = 1
    return X, Y


def with_majority(features, labels, rows=100):
    """These rows, then many far away that hold only one further label."""
    X = np.vstack([np.array(features, dtype=float), np.full((rows, len(features[0])), 99.0)])
    Y = np.zeros((len(X), len(labels[0]) + 1), dtype=np.int8)
    Y[: len(labels), :-1], Y[len(labels) :, -1] = labels, 1
    return X, Y


@EVERY
def test_only_the_seed_changes_the_result(name):
    X, Y = imbalanced()
    forms = [(X, 1), (sparse.csr_matrix(X), 1), (X, 2)]
    dense, from_sparse, other = (make_resampler(name, seed).fit_resample(form, Y) for form, seed in forms)
    assert sparse.issparse(from_sparse[0])
    assert np.array_equal(dense[0], from_sparse[0].toarray()) and np.array_equal(dense[1], from_sparse[1])
    assert not np.array_equal(dense[0], other[0])
    assert np.array_equal(X, imbalanced()[0]) and np.array_equal(Y, imbalanced()[1])


@EVERY
@pytest.mark.parametrize("Y", [np.zeros((6, 2)), np.ones((6, 1)), np.tile(np.eye(3), (2, 1))])
def test_balanced_or_empty_labels_are_left_alone(name, Y):
    X = np.arange(12.0).reshape(6, 2)
    assert np.array_equal(make_resampler(name).fit_resample(X, Y.astype(np.int8))[0], X)


@pytest.mark.parametrize(
    "setting",
    [
        {"method": "mlsmote", "k": 0},
        {"method": "mlsmote", "vote": "most"},
        {"method": "ml_ros", "percent": -1},
        {"method": "lp_rus", "percent": 101},
    ],
)
def test_a_bad_parameter_is_named(setting):
    with pytest.raises(InputError, match=list(setting)[1]):
        make_resampler(setting).draw(*imbalanced())


def test_mlsmote_interpolates_each_feature_within_a_bag_of_two():
    change = MLSMOTE().draw(*with_majority([[0] * 50, [1] * 50], [[1], [1]]))
    assert change.Y.tolist() == [[1, 0], [1, 0]]
    assert ((change.X > 0) & (change.X < 1)).all()
    assert len(np.unique(change.X)) == 100
    assert [rows.tolist() for rows in change.origins] == [[0, 1], [1, 0]]


def test_mlsmote_skips_a_bag_of_one():
    assert len(MLSMOTE().draw(*with_majority([[0]], [[1]])).Y) == 0


@pytest.mark.parametrize(
    ("vote", "expected"),
    [
        ("half", [1, 1, 0, 1, -1]),
        ("majority", [1, 0, 0, 1, -1]),
        ("union", [1, 1, 1, 1, -1]),
        ("intersection", [1, 0, 0, 1, -1]),
    ],
)
def test_mlsmote_votes_among_those_who_know(vote, expected):
    labels = [[1, 1, 1, 1, -1], [1, 1, 0, -1, -1], [1, 0, 0, -1, -1], [1, 0, 0, -1, -1]]
    X, Y = with_majority([[0], [1], [2], [3]], labels)
    Y[4:, 1:4] = 1
    assert MLSMOTE(vote=vote).draw(X, Y).Y[:, :5].tolist() == [expected] * 4


def test_mlsmote_recounts_labels_on_the_grown_data():
    # MeanIR is (10 + 10 + 1) / 3. Doubling the first label doubles the second, whose IRLbl falls to 5.
    X, Y = with_majority([[row] for row in range(10)], [[1, 1]] * 10)
    assert len(MLSMOTE().draw(X, Y).Y) == 10


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_mlsmote_traces_rows_made_from_added_rows_back_to_originals(form):
    X, Y = imbalanced()
    Y = np.column_stack([Y[:, 6:], np.ones((300, 30), dtype=np.int8)])
    change = MLSMOTE(k=2).draw(form(X), Y)
    assert max(map(len, change.origins)) > 3
    for row, origins in zip(to_dense(change.X), change.origins, strict=True):
        assert (X[origins].min(axis=0) <= row).all() and (row <= X[origins].max(axis=0)).all()


def test_mlsmote_does_not_grow_exponentially_with_the_labels():
    rng = np.random.default_rng(0)
    Y = (rng.random((100, 40)) < rng.uniform(0.35, 0.65, 40)).astype(np.int8)
    assert 1000 < len(MLSMOTE().draw(rng.normal(size=(100, 5)), Y).Y) < 2100 + Y.sum()


def test_ml_ros_clones_minority_rows_up_to_its_budget():
    X, Y = imbalanced()
    change = MLROS(percent=3).draw(X, Y)
    rows = np.concatenate(change.origins)
    assert len(rows) == 9 and Y[rows, 6:].any(axis=1).all()
    assert np.array_equal(change.X, X[rows]) and np.array_equal(change.Y, Y[rows])


def test_ml_ros_retires_a_label_at_mean_ir():
    # MeanIR is (20 + 1) / 2, which ten rows of a hundred reach.
    assert len(MLROS(percent=100).draw(*with_majority([[0]] * 5, [[1]] * 5)).Y) == 5


@pytest.mark.parametrize(
    ("percent", "left"), [(10, [55, 20, 5, 5, 5]), (30, [35, 20, 5, 5, 5]), (90, [20, 20, 5, 5, 5])]
)
def test_lp_rus_passes_unused_budget_on_and_stops_at_the_mean(percent, left):
    Y = np.eye(5, dtype=np.int8).repeat([62, 23, 5, 5, 5], axis=0)
    assert LPRUS(percent=percent).fit_resample(np.zeros((100, 1)), Y)[1].sum(axis=0).tolist() == left


@pytest.mark.parametrize(("counts", "added"), [((12, 6, 4), [0, 6, 4]), ((6, 6, 6), [0, 0, 0])])
def test_mlsmote_takes_a_label_at_mean_ir_unless_none_is_commoner(counts, added):
    Y = np.repeat(np.eye(3, dtype=np.int8), counts, axis=0)  # the first counts have IRLbl 1, 2 and 3
    X = np.random.default_rng(0).random((len(Y), 2))
    assert make_resampler("mlsmote").draw(X, Y).Y.sum(axis=0).tolist() == added
