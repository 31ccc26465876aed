"""What a release stored must open in every later one. Never regenerate a folder here; add a new one."""

from pathlib import Path

import numpy as np
import pytest

import mlcbench
from mlcbench.data.store import read_notes, read_table
from tests.released.samples import SETTINGS, every_method, outputs, write_samples

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("v*/models/*")), ids=lambda path: f"{path.parts[-3]}-{path.name}"
)
def test_a_released_model_gives_the_scores_that_it_gave(path):
    model = mlcbench.load_model(path)
    # Each sample carries a few synthetic rows, and its scores for them, in place of a file's layout.
    scores, expected = model.decision_function(model.layout["X"]), model.layout["scores"]
    if isinstance(expected, dict):
        scores, expected = (
            np.hstack([views[name] for name in sorted(expected)]) for views in (scores, expected)
        )
    np.testing.assert_allclose(scores, expected, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("v*/samples/*")), ids=lambda path: f"{path.parts[-3]}-{path.name}"
)
def test_a_released_model_reads_a_file_and_labels_it_as_it_did(path, tmp_path):
    assert_outputs_unchanged(path, path.parents[1])
    mlcbench.save_model(mlcbench.load_model(path, code=HERE / "code"), tmp_path / path.name)
    assert_outputs_unchanged(tmp_path / path.name, path.parents[1])


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("name", every_method() | SETTINGS)
def test_a_new_sample_holds_only_registered_classes_and_gives_its_outputs(name, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(HERE / "code")
    write_samples(tmp_path / "new", {name: (every_method() | SETTINGS)[name]})
    assert b"mlcbench." not in (tmp_path / "new/samples" / name).read_bytes()
    assert_outputs_unchanged(tmp_path / "new/samples" / name, tmp_path / "new")


def assert_outputs_unchanged(path, folder):
    with np.load(folder / "expected.npz") as expected:
        (key,) = (key for key in expected if key.startswith(f"{path.name}."))
        found = outputs(mlcbench.load_model(path, code=HERE / "code"), folder / "data", key.partition(".")[2])
        np.testing.assert_allclose(found, expected[key], rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize(
    "version", [path.parent for path in HERE.glob("v*/metrics.parquet")], ids=lambda path: path.name
)
def test_released_result_tables_open(version):
    assert {read_notes(path)["format_version"] for path in version.glob("*.parquet")} == {
        int(version.name[1:])
    }
    metrics, runs = (read_table(version / f"{name}.parquet") for name in ("metrics", "runs"))
    assert metrics.column_names == ["dataset", "variant", "method", "repeat", "fold", "metric", "value"]
    assert set(runs["method"].to_pylist()) == set(metrics["method"].to_pylist())
    assert "verdict" in read_table(version / "claims.parquet").column_names
