import numpy as np
import pytest
from scipy import sparse

from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.errors import Declined, InputError

Y = np.random.default_rng(0).choice(np.int8([-1, 0, 0, 0, 1]), (300, 7))


@pytest.mark.parametrize(
    "form", [Y, Y.tolist(), sparse.coo_array(Y), sparse.csc_matrix(Y), np.where(Y < 0, np.nan, Y)]
)
def test_every_form_gives_the_same_labels(form):
    labels = Labels.from_matrix(form)
    assert labels.dense().dtype == np.int8 and np.array_equal(labels.dense(), Y)
    assert np.array_equal(labels.support, (Y == 1).sum(axis=0))
    assert np.array_equal(
        (labels.positives.T @ labels.positives).toarray(), (Y == 1).T @ (Y == 1).astype(int)
    )


@pytest.mark.parametrize("rows", [slice(5, 40), np.array([7, 2, 2]), Y[:, 0] > 0, np.zeros(0, int)])
def test_selecting_and_stacking_agree_with_numpy(rows):
    labels = Labels.from_matrix(Y)
    assert np.array_equal(labels[rows].dense(), Y[rows])
    assert np.array_equal(labels[rows, [4, 1]].dense(), Y[rows][:, [4, 1]])
    assert labels[rows, [4, 1]].space.names == ["4", "1"]
    stacked = Labels.stack([Labels.from_matrix(Y > 0), labels[rows]])
    assert np.array_equal(stacked.dense(), np.vstack([Y > 0, Y[rows]]))


def test_a_left_out_parent_is_replaced_by_its_own():
    space = LabelSpace(["animal", "bird", "owl"], parents=[[], [0], [1]])
    assert space.select([2, 0]) == LabelSpace(["owl", "animal"], parents=[[1], []])


def test_many_labels_stay_sparse_and_decline_to_be_dense():
    cells = np.repeat(np.arange(100_000), 2)
    labels = Labels.from_cells(cells, cells, 100_000, LabelSpace.numbered(100_000))
    assert labels.unknown is None and labels.positives.sum() == 100_000
    assert np.array_equal(labels[:3].dense()[:, :3], np.eye(3))
    with pytest.raises(Declined, match="100,000 rows x 100,000 labels"):
        labels.dense()


@pytest.mark.parametrize("bad", [[[0, 2]], [[0.5, 1]], [0, 1], [["a"]], sparse.csr_matrix([[3]])])
def test_other_values_are_refused(bad):
    with pytest.raises(InputError):
        Labels.from_matrix(bad)
