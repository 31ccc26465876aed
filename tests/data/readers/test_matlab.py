import gzip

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


def cell(*items):
    array = np.empty((1, len(items)), object)
    for place, item in enumerate(items):
        array[0, place] = item
    return array


def store(group, name, value):
    kind = "double"
    if isinstance(value, dict):
        item, kind = group.create_group(name), "struct"
        for field, inner in value.items():
            store(item, field, inner)
    elif sparse.issparse(value):
        item, matrix = group.create_group(name), value.tocsc()
        item["data"], item["ir"], item["jc"] = matrix.data, *map(np.uint64, (matrix.indices, matrix.indptr))
        item.attrs["MATLAB_sparse"] = np.uint64(matrix.shape[0])
    elif value.dtype == object:
        shelf = group.file.require_group("#refs#")
        references = [[store(shelf, str(len(shelf)), inner).ref] for inner in value[0]]
        item, kind = group.create_dataset(name, data=references, dtype=h5py.ref_dtype), "cell"
    else:
        item = group.create_dataset(name, data=np.atleast_2d(value).T)
    item.attrs["MATLAB_class"] = np.bytes_(kind)
    return item


def save_compressed(path, variables):
    savemat(path, variables, do_compression=True)


def save_hdf5(path, variables):
    """Version 7.3: HDF5 after a header of 512 bytes, with matrices stored by columns."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            store(file, name, value)
    with path.open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


@pytest.fixture(params=[savemat, save_compressed, save_hdf5])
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
def test_every_scheme_loads_alike(load, tmp_path, variables):
    data = load(variables)
    np.testing.assert_array_equal(to_dense(data.X), X)
    np.testing.assert_array_equal(to_dense(load_like(tmp_path / "toy.mat", data.layout).X), X)
    np.testing.assert_array_equal(data.Y, Y)
    assert data.parts is None if len(variables) < 4 else data.parts.tolist() == [0, 0, 0, 2, 2]


@pytest.mark.parametrize(
    ("variables", "parts"),
    [
        ({"dataset": {"data": X, "target": Y.T}}, None),
        ({"all": {"inner": {"X": sparse.csc_matrix(X), "Y": Y}}}, None),
        ({"data": cell(X), "target": Y.T}, None),
        ({"data": cell(*X), "target": cell(*Y)}, None),
        ({"train": {"X": X[:3], "Y": Y[:3]}, "test": {"X": X[3:], "Y": Y[3:]}}, [0, 0, 0, 2, 2]),
        ({"X": {"train": X[:3], "test": X[3:]}, "Y": {"train": Y[:3], "test": Y[3:]}}, [0, 0, 0, 2, 2]),
    ],
)
def test_variables_are_found_inside_cells_and_structs(load, tmp_path, variables, parts):
    data = load(variables)
    for features in data.X, load_like(tmp_path / "toy.mat", data.layout).X:
        np.testing.assert_array_equal(to_dense(features), X)
    np.testing.assert_array_equal(data.Y, Y)
    assert data.parts is None if parts is None else data.parts.tolist() == parts


def test_a_cell_of_two_matrices_is_two_views(load, tmp_path):
    data = load({"data": cell(X, X[:, :3].T), "target": Y.T})
    for views in data.X, load_like(tmp_path / "toy.mat", data.layout).X:
        assert [views["view_1"].tolist(), views["view_2"].tolist()] == [X.tolist(), X[:, :3].tolist()]


def test_of_more_views_the_user_chooses(load):
    variables = {"data": cell(X, X[:, :3], -X), "target": Y.T}
    with pytest.raises(InputError, match=r"data\{3\} \(5x4\).*`views`"):
        load(variables)
    np.testing.assert_array_equal(load(variables, features="data{3}").X, -X)
    assert list(load(variables, views={"b": "data{3}", "a": "data{1}"}).X.named) == ["b", "a"]


def test_new_rows_come_from_the_variable_that_training_used(load, tmp_path):
    layout = load({"X": X, "scaled": X / 7, "Y": Y}, features="scaled").layout
    np.testing.assert_array_equal(load_like(tmp_path / "toy.mat", layout).X, X / 7)
    savemat(tmp_path / "one.mat", {"scaled": X[:1], "X": X})
    np.testing.assert_array_equal(load_like(tmp_path / "one.mat", layout).X, X[:1])


def test_a_packed_file_is_read(load, tmp_path):
    load({"data": X, "target": Y})
    (tmp_path / "toy.mat.gz").write_bytes(gzip.compress((tmp_path / "toy.mat").read_bytes()))
    np.testing.assert_array_equal(mlcbench.load(tmp_path / "toy.mat.gz").X, X)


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


def test_a_damaged_tag_inside_a_struct_does_not_reach_scipy(tmp_path):
    path = tmp_path / "toy.mat"
    savemat(path, {"all": {"X": X, "Y": Y}})
    path.write_bytes(path.read_bytes().replace(b"\x09\0\0\0\xa0", b"\xff\0\0\0\xa0"))
    with pytest.raises(InputError, match="starts no element"):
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


@pytest.fixture
def mat(tmp_path):
    T, V = np.arange(10.0).reshape(5, 2), np.arange(15.0).reshape(5, 3)
    variables = {"T": T, "V": sparse.csc_matrix(V.T), "L": np.array([3, 1, 3, 7, 1]), "M": np.eye(5, 4)}
    savemat(tmp_path / "x.mat", variables | {"T2": T[:4], "V2": V[:4], "L2": np.array([7, 7, 1, 3])})
    return tmp_path / "x.mat"


def test_matlab_variables_in_either_orientation_with_class_numbers_or_a_label_matrix(mat):
    data = mlcbench.load(mat, views={"text": "T", "image": "V"}, labels="L")
    assert (data.X["text"].shape, data.X["image"].toarray()[1].tolist()) == ((5, 2), [3, 4, 5])
    assert (data.label_names, data.Y.argmax(axis=1).tolist()) == (
        ["class_1", "class_3", "class_7"],
        [1, 0, 1, 2, 0],
    )
    assert np.array_equal(mlcbench.load(mat, views=["T", "V"], labels="M").Y, np.eye(5, 4))


def test_matlab_parts_as_variables_or_as_files(mat):
    data = mlcbench.load(mat, views={"text": ["T", "T2"], "image": ["V", "V2"]}, labels=["L", "L2"])
    assert (data.parts.tolist(), len(data.X)) == ([0] * 5 + [2] * 4, 9)
    assert mlcbench.load(mat, test=mat, views=["T", "V"], labels="L").parts.tolist() == [0] * 5 + [2] * 5


@pytest.mark.parametrize(
    ("views", "message"),
    [
        (["T", "W"], "no numeric matrix is named 'W'"),
        (["T", "V2"], "do not fit together"),
        (["T"], "exactly two"),
    ],
)
def test_matlab_mistakes_are_named(mat, views, message):
    with pytest.raises(InputError, match=message):
        mlcbench.load(mat, views=views, labels="L")
