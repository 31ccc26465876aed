from pathlib import Path

import numpy as np
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import mlcbench
from mlcbench.models import predictions
from mlcbench.models.predictions import write_predictions
from tests.released.samples import files_of, load_data, write_data


def test_predictions_match_columns_by_name_and_keep_text_as_text(tmp_path):
    rows = [
        f"{row:03},{row % 7},{'red' if row % 2 else 'blue'},{'=odd()' if row % 2 else 'even'}"
        for row in range(40)
    ]
    (tmp_path / "old.csv").write_text("\n".join(["key,size,colour,tags", *rows]))
    (tmp_path / "new.csv").write_text("colour,key,size\nred,007,1\nblue,NA,2\ngreen,009,3\n")
    data = mlcbench.load(tmp_path / "old.csv", labels="tags", id="key")
    method = mlcbench.make_method("binary_relevance").fit(data.X, data.Y)
    mlcbench.save_model(mlcbench.Model(method, data.label_names, data.layout), tmp_path / "model")

    for suffix in "csv", "parquet":
        write_predictions(
            mlcbench.load_model(tmp_path / "model"), tmp_path / "new.csv", tmp_path / f"out.{suffix}"
        )
    table = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert table["id"] == ["007", "NA", "009"]
    assert table["labels"][:2] == [["=odd()"], ["even"]]
    assert table["score_even"][0] < table["score_even"][2] < table["score_even"][1]
    assert pyarrow.csv.read_csv(tmp_path / "out.csv")["labels"].to_pylist()[:2] == ["'=odd()", "even"]


@pytest.fixture
def model(tmp_path):
    rows = [f"{row},{row % 5},{row % 3},{'abc'[row % 3]};{'de'[row % 5 > 2]}" for row in range(40)]
    (tmp_path / "data.csv").write_text("\n".join(["key,x,y,tags", *rows]))
    data = mlcbench.load(tmp_path / "data.csv", labels="tags", id="key", keep="*")
    return mlcbench.Model(
        mlcbench.make_method("binary_relevance").fit(data.X, data.Y), data.label_names, data.layout
    )


def predicted(model, path, **options):
    write_predictions(model, path, path.with_name("out.parquet"), **options)
    return pq.read_table(path.with_name("out.parquet")).to_pydict()


@pytest.mark.parametrize("top_k", [None, 2])
def test_batches_are_sized_by_cells_and_change_nothing(model, top_k, tmp_path, monkeypatch):
    whole = predicted(model, tmp_path / "data.csv", top_k=top_k)
    monkeypatch.setattr(predictions, "CELLS_PER_ROW", 1)
    monkeypatch.setattr(predictions, "BATCH_CELLS", 7 * (top_k or 5))
    parts = predicted(model, tmp_path / "data.csv", top_k=top_k)
    assert pq.read_metadata(tmp_path / "out.parquet").num_row_groups == 6
    assert parts["id"] == list(map(str, range(40)))
    assert parts.pop("labels") == whole["labels"]
    for name in parts.keys() - {"id"}:
        np.testing.assert_allclose(parts[name], whole[name], rtol=1e-5)


def test_top_k_lists_the_best_labels_and_their_scores(model, tmp_path):
    every, best = (predicted(model, tmp_path / "data.csv", top_k=k) for k in (None, 3))
    assert list(best) == ["id", "labels", "scores"]
    for row, pairs in enumerate(map(zip, best["scores"], best["labels"])):
        ranked = sorted(
            ((every[f"score_{name}"][row], name) for name in model.label_names), key=lambda p: -p[0]
        )
        assert list(pairs) == ranked[:3]
    write_predictions(model, tmp_path / "data.csv", tmp_path / "out.csv", top_k=9)
    first = pyarrow.csv.read_csv(tmp_path / "out.csv").to_pylist()[0]
    assert first["labels"].split("; ")[:3] == best["labels"][0]
    assert list(map(float, first["scores"].split("; ")))[:3] == pytest.approx(best["scores"][0])
    with pytest.raises(mlcbench.InputError, match="at least 1"):
        write_predictions(model, tmp_path / "data.csv", tmp_path / "out.csv", top_k=0)


def test_each_input_row_gets_an_output_row_even_a_blank_one(tmp_path):
    rows = [f"about {topic} again,{topic}" for topic in ["cats", "dogs"] * 10]
    (tmp_path / "old.csv").write_text("\n".join(["body,tags", *rows]))
    data = mlcbench.load(tmp_path / "old.csv", text="body", labels="tags")
    model = mlcbench.Model(
        mlcbench.make_method("binary_relevance").fit(data.X, data.Y), data.label_names, data.layout
    )
    files = {
        "new.txt": "dogs\n\ncats\ndogs\n",
        "new.csv": "body,note\ndogs,a\n,\ncats,b\ndogs,a\n",
        "one.csv": "body\ndogs\n\ncats\ndogs\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        table = predicted(model, tmp_path / name, top_k=1)
        assert table["row"] == [0, 1, 2, 3]
        assert [table["labels"][row] for row in (0, 2, 3)] == [["dogs"], ["cats"], ["dogs"]]


@pytest.mark.parametrize("name", ["unimodal_logistic", "bimodal_logistic", "cca"])
def test_a_two_view_model_takes_a_file_with_one_view(name, tmp_path):
    write_data(folder := tmp_path / "data")
    files, data = files_of(folder, "views"), load_data(folder, "views")
    model = mlcbench.Model(
        mlcbench.make_method(name, retrieval="cosine").fit(data.X, data.Y), data.label_names, data.layout
    )
    for view, scores in model.decision_function(data.X).items():
        table = predicted(model, Path(files[view]))
        assert (f"{view}_labels" in table) == (name != "cca")
        assert table == predicted(model, Path(files[view]), view=view)
        assert all(column.startswith(view) for column in table.keys() - {"row"})
        np.testing.assert_allclose(list(table.values())[-1], scores[:, -1], rtol=1e-5)
    with pytest.raises(mlcbench.InputError, match="views are"):
        predicted(model, Path(files["text"]), view="sound")


def test_a_model_matches_a_frames_columns_by_name(model):
    model.method = mlcbench.make_method("sklearn.tree:DecisionTreeClassifier").fit(
        [[1, 2], [2, 1], [4, 0]], np.eye(3, 5)
    )
    frame = pyarrow.table({"note": ["a", "b"], "y": [2, 0], "x": [1, 4]})
    for name in "predict", "predict_proba", "decision_function":
        np.testing.assert_array_equal(getattr(model, name)(frame), getattr(model, name)([[1, 2], [4, 0]]))


def test_a_labelled_file_keeps_the_rows_that_training_dropped_or_gathered(tmp_path):
    rows = [f"T{n},all about topic {n},{tag}" for n in range(12) for tag in ("cats", "dogs", "owls")[n % 3 :]]
    (tmp_path / "old.csv").write_text("\n".join(["id,body,tag", ",,", *rows]))
    data = mlcbench.load(tmp_path / "old.csv", text="body", labels="tag")
    model = mlcbench.Model(mlcbench.make_method("prior").fit(data.X, data.Y), data.label_names, data.layout)
    assert len(data.X) == 12
    assert len(predicted(model, tmp_path / "old.csv")["labels"]) == 1 + len(rows)
