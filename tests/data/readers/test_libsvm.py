import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import dump_svmlight_file

import mlcbench
from mlcbench.data.loading import load_like
from mlcbench.data.readers import fields
from mlcbench.errors import InputError


@pytest.fixture
def load(tmp_path):
    def load(text, test=None, **options):
        (tmp_path / "train.svm").write_text(text)
        if test:
            (tmp_path / "test.svm").write_text(test)
        return mlcbench.load(tmp_path / "train.svm", test=test and tmp_path / "test.svm", **options)

    return load


def test_rows_without_labels_or_features_and_spaces_among_labels(load):
    data = load("# about\n 1:0.5 3:1\n3, 7 1:1\r\n\n0 # alone\n3 qid:4 3:2 2:-1e-2")
    assert data.X.toarray().tolist() == [[0.5, 0, 1], [1, 0, 0], [0, 0, 0], [0, -0.01, 2]]
    assert [np.flatnonzero(row).tolist() for row in data.Y] == [[], [3, 7], [0], [3]]


def test_parts_share_one_index_base_and_width(load):
    data = load("1 1:1\n2 2:2\n", test="3 0:3 4:4\n")
    assert data.X.toarray().tolist() == [[0, 1, 0, 0, 0], [0, 0, 2, 0, 0], [3, 0, 0, 0, 4]]
    assert (data.label_names, data.parts.tolist()) == (["1", "2", "3"], [0, 0, 2])


def test_a_header_gives_the_shape_and_counts_from_zero(load):
    data = load("3 4 3\n1 1:1\n\n2 2:1\n")
    assert data.X.toarray().tolist() == [[0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0]]
    assert data.Y.tolist() == [[0, 1, 0], [0, 0, 0], [0, 0, 1]]
    assert load("1 2 2\n2 1:5 2:6\n\n\n").X.toarray().tolist() == [[5, 6]]  # too high to count from zero


def test_labels_can_be_named(load):
    data = load("0,2 1:1\n", labels=["a", "b", "c", "d"])
    assert (data.label_names, data.Y.tolist()) == (["a", "b", "c", "d"], [[1, 0, 1, 0]])


def test_names_are_never_shifted_by_a_guess(load):
    text, names = "1,2 1:1\n3 2:1\n", ["a", "b", "c", "d"]
    with pytest.raises(InputError, match=r"neither label 0 nor label 4.*set `first_label`"):
        load(text, labels=names)
    assert load(text, labels=names, first_label=1).Y.tolist() == [[1, 1, 0, 0], [0, 0, 1, 0]]
    assert load(text, labels=names[:3]).Y.tolist() == [[1, 1, 0], [0, 0, 1]]
    assert load(text, labels=4).label_names == ["1", "2", "3", "4"]


def test_label_numbers_may_be_written_as_floats(load):
    assert load("1.0,3.000 1:0.5\n+2 2:1\n").Y.tolist() == [[1, 0, 1], [0, 1, 0]]


def test_a_matrix_without_labels_is_no_data_set_but_can_be_predicted_on(load, tmp_path):
    layout = load("2 3\n0 0:1 2:1\n1 1:1\n").layout  # the first line is a row with two labels
    with pytest.raises(InputError, match="line 1: its header gives rows and columns"):
        load("3 3\n0:1 2:2\n\n1:1\n")
    assert load_like(tmp_path / "train.svm", layout).X.toarray().tolist() == [[1, 0, 2], [0, 0, 0], [0, 1, 0]]


def test_half_a_million_labels_stay_sparse(load):
    data = load("20000 5 500000\n" + "7,499999 1:1\n" * 20_000)
    assert (data.labels.shape, data.labels.positives.nnz) == ((20_000, 500_000), 40_000)


def test_new_rows_keep_the_training_base_and_width(load, tmp_path):
    (tmp_path / "new.txt").write_text("2:5 9:1\n")
    (tmp_path / "new.csv").write_text("p,q,r\n0,0,5\n")
    layout = load("0 0:1 2:1\n").layout
    for name in "new.txt", "new.csv":
        assert load_like(tmp_path / name, layout).X.toarray().tolist() == [[0, 0, 5]]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1 2:x", "'x' is not a number"),
        ("1 2:", "a feature must be written index:value"),
        ("1 :2", "a feature must be written index:value"),
        ("1 2:3:4", "a feature must be written index:value"),
        ("1 2:0,5", "'5' follows a feature"),
        ("1 2:1 2:3", "a feature's index occurs twice"),
        ("cat 2:1", "'cat' is not a label's number"),
        ("1.5 2:1", "'1.5' is not a label's number"),
        ("-1 2:1", "'-1' is not a label's number"),
        ("1 -2:1", "'-2' is not a feature's number"),
        ("1 99999999999:1", "'99999999999' exceeds the limit of 20,000,000 features"),
    ],
)
@pytest.mark.parametrize("block", [4, 2**18])
def test_a_bad_row_is_named_with_its_line(load, monkeypatch, row, cause, block):
    monkeypatch.setattr(fields, "BLOCK_BYTES", block)
    with pytest.raises(InputError) as error:
        load(f"0 1:1\n\n1 1:1\n{row}\n0 1:1\n")
    assert f"train.svm, line 4: {cause}" in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("5 3 2\n0 1:1\n", "declares 5 rows, but 1 follow"),
        ("1 3 2\n0 0:1 3:1\n", "only 3 features"),
        ("\n", "no rows"),
    ],
)
def test_a_file_must_keep_to_its_header(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


@given(
    arrays(float, (6, 5), elements=st.just(0) | st.floats(-1e9, 1e9, width=32)),
    arrays(np.int8, (6, 4), elements=st.integers(0, 1)),
    st.booleans(),
)
def test_whatever_scikit_learn_writes_is_read_back(tmp_path_factory, X, Y, zero_based):
    X[0], Y[0] = 1, 1  # the format does not record an unused first or last column
    path = tmp_path_factory.mktemp("libsvm") / "any.txt"
    dump_svmlight_file(X, Y, str(path), zero_based=zero_based, multilabel=True, comment="about")
    data = mlcbench.load(path)
    np.testing.assert_allclose(data.X.toarray(), X, rtol=1e-15)
    np.testing.assert_array_equal(data.Y, Y)
    assert (load_like(path, data.layout).X != data.X).nnz == 0
