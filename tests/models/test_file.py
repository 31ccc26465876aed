import json
import os
from fractions import Fraction

import numpy as np
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
import skops.io
from safetensors.numpy import save_file

import mlcbench
from mlcbench.models.predictions import write_predictions


def model_file(path, tree, version=1, **tensors):
    tensors = {
        name: np.frombuffer(data, np.uint8)
        for name, data in (tensors | {"tree": json.dumps(tree).encode()}).items()
    }
    save_file(tensors, path, {"format_version": str(version)})
    return path


@pytest.mark.parametrize(
    "name", ["subprocess.Popen", "mlcbench.methods.base.np", "script.Thing", "script.main"]
)
def test_a_file_cannot_name_other_code(name, tmp_path):
    (tmp_path / "script.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\ndef main(): ...")
    with pytest.raises(mlcbench.InputError, match=name):
        mlcbench.load_model(model_file(tmp_path / "m", {"object": name, "state": None}), code=tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("value", [os.getcwd, Fraction(1, 2)])
def test_nor_can_a_skops_part(value, tmp_path):
    with pytest.raises(mlcbench.InputError, match="--trust"):
        mlcbench.load_model(model_file(tmp_path / "m", {"skops": "part"}, part=skops.io.dumps(value)))


def test_newer_and_damaged_files_get_a_message(tmp_path):
    with pytest.raises(mlcbench.InputError, match="upgrade"):
        mlcbench.load_model(model_file(tmp_path / "m", None, version=2))
    (tmp_path / "m").write_bytes((tmp_path / "m").read_bytes()[:-2])
    with pytest.raises(mlcbench.InputError, match="damaged"):
        mlcbench.load_model(tmp_path / "m")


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
