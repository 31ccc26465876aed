import numpy as np
import pytest
from scipy import io, sparse

import mlcbench
from mlcbench.data.features import Views, with_categories
from mlcbench.data.labels import Labels, LabelSpace
from mlcbench.data.score_tables import read_scores
from mlcbench.data.writers import Part, write_arff, write_csv, write_matlab
from mlcbench.errors import InputError

IDS, NAMES = ["007", "=a", "é"], ["it's", "-b c"]
X = np.array([[0.1, 1], [np.nan, 0], [1 / 3, 1]])
Y = np.array([[1, 0], [0, -1], [1, 1]])


def part(name, features):
    return Part(name, IDS, features, Labels.from_matrix(Y, LabelSpace(NAMES)), ["size", "the colour"])


@pytest.mark.parametrize("features", [with_categories(X, {1: ["red", "it's, blue"]}), sparse.csr_matrix(X)])
def test_arff_reads_back_and_hides_the_test_labels(tmp_path, features):
    write_arff(tmp_path, part("train", features))
    write_arff(tmp_path, part("test", features))
    data = mlcbench.load(tmp_path / "train.arff", keep="*")
    np.testing.assert_allclose(data.X.toarray() if sparse.issparse(data.X) else data.X, X)
    assert data.label_names == NAMES and (data.Y == Y).all()
    assert (tmp_path / "test.arff").read_text().split("@data")[1].count("?") == 1 + Y.size


def test_matlab_keeps_text_sparse_features_and_unknown_labels(tmp_path):
    write_matlab(tmp_path, part("test", Views({"text": ["a", "ü b", "c"], "table": sparse.csr_matrix(X)})))
    rows, labels = (io.loadmat(tmp_path / name, squeeze_me=True) for name in ("test.mat", "test_labels.mat"))
    assert "Y" not in rows and [*rows["ids"]] == IDS and rows["X_text"][1] == "ü b"
    np.testing.assert_array_equal(rows["X_table"].toarray(), X)
    np.testing.assert_array_equal(labels["Y"], np.where(Y < 0, np.nan, Y))


def test_csv_has_categories_in_words_and_its_guarded_names_are_matched_again(tmp_path):
    write_csv(tmp_path, part("train", with_categories(X, {1: ["red", "blue"]})))
    assert (tmp_path / "train_features.csv").read_text().splitlines()[2] == '"\'=a",,"red"'
    labels = tmp_path / "train_labels.csv"
    labels.write_text(labels.read_text().replace(",\n", ",0.5\n"))
    assert read_scores(labels, IDS, NAMES).tolist() == [[1, 0], [0, 0.5], [1, 1]]


@pytest.mark.parametrize(
    "text",
    [
        "b,id,a\n0.4,7,0.3\n0.125,3,0.1\n",
        '"","id","a","b"\n"1",3,0.1,0.125\n"2",7,0.3,0.4\n',
        "ID;a;b\r\n3;0,1;0,125\r\n;;\r\n7;0,3;0,4\r\n",
        "id,a,b\n3.000e+00,1e-1,1.25e-1\n7.000e+00,3e-1,4e-1\n",
    ],
)
def test_scores_as_programs_write_them(tmp_path, text):
    (tmp_path / "s.csv").write_text(text)
    assert read_scores(tmp_path / "s.csv", ["3", "7"], ["a", "b"]).tolist() == [[0.1, 0.125], [0.3, 0.4]]


@pytest.mark.parametrize(
    "text, message",
    [
        ("id,a,b\n3,1,1\n8,1,1\n", r"1 missing \('7'\); 1 extra \('8'\)"),
        ("id,a,b\n3,1,1\n7,1,1\n7,0,0\n", r"1 repeated \('7'\)"),
        ("id,a,c\n3,1,1\n7,1,1\n", r"columns are not the labels.* 1 missing \('b'\); 1 extra \('c'\)"),
        ("id,a,b,a\n3,1,1,0\n7,1,1,0\n", r"1 repeated \('a'\)"),
        ("id,a,b\n3,1,-inf\n7,1,1\n", "line 2: .* is infinite; write a very large"),
        ("a,b\n1,1\n1,1\n", "no column is named 'id'"),
        ("id,a,b\n3,1,1\n7,,1\n", "line 3: the empty cell in column 'a' is not a number"),
        ("id,a,b\n3,1,NaN\n7,1,1\n", "line 2: .* is not a number"),
    ],
)
def test_anything_missing_or_extra_is_an_error(tmp_path, text, message):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_scores(tmp_path / "s.csv", ["3", "7"], ["a", "b"])
