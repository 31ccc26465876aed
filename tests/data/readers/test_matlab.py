import h5py
import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

import mlcbench
from mlcbench.data.loading import load_like
from mlcbench.errors import InputError
from mlcbench.numerics.matrices import to_dense

X = np.arange(20.0).reshape(5, 4) % 7
Y = np.array([[1, 0], [0, 1], [1, 1], [0, 0], [1, 0]])


def save_hdf5(path, variables):
    """Version 7.3: HDF5 after a header of 512 bytes, with matrices stored by columns."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, matrix in variables.items():
            if sparse.issparse(matrix):
                item, matrix = file.create_group(name), matrix.tocsc()
                item["data"], item["ir"], item["jc"] = (
                    matrix.data,
                    *map(np.uint64, (matrix.indices, matrix.indptr)),
                )
                item.attrs["MATLAB_sparse"] = np.uint64(matrix.shape[0])
            else:
                item = file.create_dataset(name, data=matrix.T)
            item.attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


@pytest.fixture(params=[savemat, save_hdf5])
def load(request, tmp_path):
    def load(variables, **options):
        request.param(tmp_path / "toy.mat", variables)
        return mlcbench.load(tmp_path / "toy.mat", **options)

    return load


@pytest.mark.parametrize(
    "variables",
    [
        {"data": X, "target": Y.T},
        {"dataset": X, "class": 2 * Y.T - 1},
        {"X": sparse.csr_matrix(X), "Y": sparse.csr_matrix(Y), "nfold": np.array([[5]])},
        {"fea": X.T, "gnd": Y.T},
        {"train_data": X[:3], "train_target": Y[:3].T, "test_data": X[3:], "test_target": Y[3:].T},
        {"X_train": X[:3], "Y_train": 2 * Y[:3] - 1, "X_test": X[3:], "Y_test": 2 * Y[3:] - 1},
        {"train_data": X[:3], "train_target": Y[:3].T, "test_train": X[3:], "test_target": Y[3:].T},
    ],
    ids="-".join,
)
def test_every_scheme_loads_alike(load, variables):
    data = load(variables)
    np.testing.assert_array_equal(to_dense(data.X), X)
    np.testing.assert_array_equal(data.Y, Y)
    assert data.parts is None if len(variables) < 4 else data.parts.tolist() == [0, 0, 0, 2, 2]


def test_unclear_variables_are_listed_with_the_options_to_set(load):
    with pytest.raises(InputError, match=r"a \(5x4\), b \(5x2\); name them under `features` and `labels`"):
        load({"a": X, "b": Y})
    np.testing.assert_array_equal(load({"a": X, "b": Y}, features="a", labels="b").Y, Y)


def test_a_test_part_beside_unmarked_variables_is_not_dropped_silently(load):
    variables = {"X": X[:3], "Y": Y[:3], "Xt": X[3:], "Yt": Y[3:]}
    with pytest.raises(InputError, match="cannot tell which variables"):
        load(variables)
    assert load(variables, features=["X", "Xt"], labels=["Y", "Yt"]).parts.tolist() == [0, 0, 0, 2, 2]


def test_square_labels_need_their_orientation(load):
    square = np.triu(np.ones((5, 5)))
    with pytest.raises(InputError, match="set `labels_in`"):
        load({"X": X, "Y": square})
    np.testing.assert_array_equal(load({"X": X, "Y": square}, labels_in="rows").Y, square.T)


def test_three_label_values_need_the_unknown_one_named(load):
    variables = {"X": X[:3], "Y": np.array([[1, -1], [0, 1], [np.nan, 1]])}
    with pytest.raises(InputError, match=r"Y\(1, 2\) is -1.*set `unknown`"):
        load(variables)
    assert load(variables, unknown=0).Y.tolist() == [[1, 0], [-1, 1], [-1, 1]]
    with pytest.raises(InputError, match=r"Y\(1, 1\) is 2"):
        load({"X": X, "Y": 2 * Y})


def test_a_pair_of_files_and_new_rows(load, tmp_path):
    savemat(tmp_path / "test.mat", {"test_data": X[3:], "test_target": Y[3:].T})
    data = load({"train_data": X[:3], "train_target": Y[:3].T}, test=tmp_path / "test.mat")
    np.testing.assert_array_equal(data.Y, Y)
    savemat(tmp_path / "new.mat", {"anything": X[:2]})
    np.testing.assert_array_equal(load_like(tmp_path / "new.mat", data.layout).X, X[:2])


def test_a_damaged_file_is_explained(load, tmp_path):
    load({"data": X, "target": Y})
    path = tmp_path / "toy.mat"
    for content in path.read_bytes()[:-40], b"x,y\n1,2\n", b"":
        path.write_bytes(content)
        with pytest.raises(InputError, match=r"toy\.mat: "):
            mlcbench.load(path)


def test_a_damaged_tag_does_not_reach_scipy(tmp_path):
    path = tmp_path / "toy.mat"
    savemat(path, {"X": X, "Y": Y})
    path.write_bytes(path.read_bytes().replace(b"X\0\0\0\x09", b"X\0\0\0\xff"))
    with pytest.raises(InputError, match="byte 176 starts no element"):
        mlcbench.load(path)


def test_a_variable_cannot_be_read_from_another_file(tmp_path):
    (tmp_path / "other").write_bytes(X.tobytes())
    with h5py.File(tmp_path / "toy.mat", "w") as file:
        file.create_dataset("X", (4, 5), float, external=[(str(tmp_path / "other"), 0, X.nbytes)])
        file["Y"] = Y.T
    with pytest.raises(InputError, match="X is stored in another file"):
        mlcbench.load(tmp_path / "toy.mat")
