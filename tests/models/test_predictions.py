import pyarrow.csv
import pyarrow.parquet as pq

import mlcbench
from mlcbench.models.predictions import write_predictions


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
