import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

import mlcbench
from mlcbench.data.labels import Labels
from mlcbench.data.leaks import _suspects
from mlcbench.data.loading import load_like
from mlcbench.data.proposal import propose_study
from mlcbench.errors import InputError

RNG = np.random.default_rng(0)
ROWS, NAMES = 300, np.array(["leak", "heat", "noise"])
Y = (RNG.random((ROWS, 3)) < 0.3).astype(int)
X = RNG.standard_normal((ROWS, 2)).round(3)
LISTS = [NAMES[row == 1].tolist() for row in Y]
FLAG = Y[:, 1] == 1


def table(folder, **more):
    columns = {"x": X[:, 0], "on": (X[:, 1] > 0).astype(int), **more, "tags": list(map(";".join, LISTS))}
    pd.DataFrame(columns).to_csv(folder / "t.csv", index=False)
    return folder / "t.csv"


COPIES = {
    "same": Y[:, 1],
    "negated": 1 - Y[:, 1],
    "signed": 2.0 * Y[:, 1] - 1,
    "one and two": Y[:, 1] + 1,
    "booleans": ~FLAG,
    "mixed spellings": [[["no", "No"], ["yes", "Y"]][flag][row % 2] for row, flag in enumerate(Y[:, 1])],
    "words": np.where(FLAG, "open", "shut"),
    "a mark": np.where(FLAG, "x", ""),
    "with gaps": np.where(np.arange(ROWS) % 9 == 0, np.nan, Y[:, 1]),
    "list": list(map(str, LISTS)),
    "list of numbers": [";".join(map(str, np.flatnonzero(row))) for row in Y],
    "row of flags": list(map(str, Y)),
    "first label": [names[0].upper() if names else "" for names in LISTS],
}


@pytest.mark.parametrize("copy", COPIES)
def test_a_copy_of_a_label_is_no_feature_unless_insisted_on(tmp_path, copy):
    path = table(tmp_path, other=COPIES[copy])
    data = mlcbench.load(path, labels="tags")
    assert data.feature_names == ["x", "on"]
    assert data.layout["left_out"]["other"].startswith("repeats the label")
    assert "left out, as each repeats a label: other\n" in propose_study(path)
    for insisting in {"features": ["x", "other"]}, {"keep": "other"}:
        assert mlcbench.load(path, labels="tags", **insisting).feature_names[-1].startswith("other")


def test_a_list_that_repeats_the_label_columns_is_no_feature(tmp_path):
    path = table(tmp_path, **dict(zip(NAMES, Y.T, strict=True)))
    assert mlcbench.load(path, labels=NAMES.tolist()).feature_names == ["x", "on"]


def test_honest_features_stay(tmp_path):
    nearly, rare = Y[:, 1].copy(), np.arange(ROWS) < 3
    nearly[:10] = 1 - nearly[:10]
    text = np.where(FLAG, "it is far too hot in here", "all is well and cool here")
    frame = pd.DataFrame(
        {"nearly": nearly, "word": rare, "text": text, "sorted": np.sort(X[:, 0]), "a": FLAG, "b": rare}
    )
    data = mlcbench.load(frame, labels=["a", "b"])
    assert (data.feature_names, data.layout["text"]) == (["nearly", "word", "sorted"], ["text"])


@pytest.mark.parametrize(
    "numbers",
    [
        1000 + np.arange(ROWS),
        np.arange(ROWS)[::-1],
        RNG.permutation(ROWS),
    ],
)
def test_a_running_number_is_no_feature_unless_insisted_on(tmp_path, numbers):
    path = table(tmp_path, ticket=numbers)
    assert mlcbench.load(path, labels="tags").feature_names == ["x", "on"]
    assert "left out, as each is a running number: ticket\n" in propose_study(path)
    assert mlcbench.load(path, labels="tags", features=["x", "ticket"]).feature_names == ["x", "ticket"]


def test_rising_numbers_with_gaps_are_a_leak_only_where_the_file_is_sorted_by_label():
    rising = RNG.integers(1, 50, ROWS).cumsum()
    for flags, expected in (FLAG, ["x", "n"]), (np.sort(FLAG), ["x"]):
        frame = pd.DataFrame({"x": X[:, 0], "n": rising, "a": flags, "b": Y[:, 0]})
        assert mlcbench.load(frame, labels=["a", "b"]).feature_names == expected


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, 1700 + np.arange(ROWS)) for name in ("Year", "dose_mg", "unitPrice", "lipid")),
        ("load", [f"{row} kg" for row in range(ROWS)]),
        ("category_id", np.arange(ROWS) % 4),
    ],
)
def test_a_quantity_or_a_kind_is_no_identifier(name, values):
    frame = pd.DataFrame({name: values, "x": X[:, 0], "a": np.sort(FLAG), "b": Y[:, 0]})
    assert mlcbench.load(frame, labels=["a", "b"]).feature_names == [name, "x"]


@pytest.mark.parametrize("count", [Y.sum(axis=1), Y.sum(axis=1) * 1.0, Y.any(axis=1), 1 - Y.any(axis=1)])
def test_a_count_of_the_labels_is_no_feature(tmp_path, count):
    data = mlcbench.load(table(tmp_path, k=count), labels="tags")
    assert (data.feature_names, data.layout["left_out"]) == (["x", "on"], {"k": "counts a row's labels"})
    write_arff(tmp_path / "t.arff", np.column_stack([X, count, X[:, 0]]))
    assert mlcbench.load(tmp_path / "t.arff").feature_names == ["1", "2", "4"]


def test_every_level_of_a_saved_index_is_left_out(tmp_path):
    index = pd.MultiIndex.from_arrays(np.divmod(np.arange(ROWS), 4))
    pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "a": FLAG}, index).to_csv(tmp_path / "t.csv")
    assert mlcbench.load(tmp_path / "t.csv", labels="a").feature_names == ["x", "y"]


def test_nothing_but_leaks_is_an_error():
    with pytest.raises(InputError, match=r"no column is left.*'n' is a running number.*`keep`"):
        mlcbench.load(pd.DataFrame({"n": range(ROWS), "a": FLAG}), labels="a")


def write_arff(path, features):
    header = [f"@attribute {name} {{0,1}}" for name in NAMES] + [f"@attribute {n} numeric" for n in "1234"]
    rows = [",".join(f"{value:g}" for value in row) for row in np.hstack([Y, features])]
    path.write_text("\n".join(["@relation 'r: -C 3'", *header, "@data", *rows]))


WRITERS = {
    "t.arff": write_arff,
    "t.mat": lambda path, features: savemat(path, {"X": features, "Y": Y}),
    "t.svm": lambda path, features: dump_svmlight_file(
        features, sparse.csr_matrix(Y), str(path), multilabel=True
    ),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("copy", ["same", "negated"])
def test_other_formats_lose_their_leaks_too_and_so_do_new_rows(tmp_path, name, copy):
    WRITERS[name](tmp_path / name, np.column_stack([np.arange(ROWS), X[:, 0], COPIES[copy], X[:, 1]]))
    data = mlcbench.load(tmp_path / name)
    for read in data, load_like(tmp_path / name, data.layout):
        np.testing.assert_allclose(sparse.csr_matrix(read.X).toarray(), X)
    assert list(data.layout["left_out"]) == ["1", "3"]
    assert mlcbench.load(tmp_path / name, keep=3).X.shape[1] == 3


def test_a_published_set_keeps_its_columns(real_data):
    assert mlcbench.load(real_data / "tabular/genbase/genbase.arff").X.shape[1] == 1185


def test_rare_numbered_features_among_many_labels_are_not_examined_one_by_one():
    pairs = sparse.csr_matrix(np.repeat(np.eye(150), 2, axis=0))
    labels = Labels.from_matrix(sparse.hstack([pairs, Y[:, [1]]], format="csr"))
    assert _suspects(sparse.hstack([pairs[:, 1:], Y[:, [1]]], format="csr"), labels, are_named=False) == [149]
