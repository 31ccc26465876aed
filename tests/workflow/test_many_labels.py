"""A study past MANY_LABELS, from the file to the report and a saved model."""

import pyarrow.parquet as pq
import pytest

from benchmarks.bench_extreme_scale import write_synthetic
from mlcbench import load_model
from mlcbench.data.predictions import LISTED_LABELS, MANY_LABELS
from tests.workflow.workspace import Workspace


def test_top_k_scores_are_tuned_evaluated_ranked_and_saved(tmp_path):
    space = Workspace(tmp_path)
    write_synthetic(tmp_path / "a.svm", 500, 150)
    lines = (tmp_path / "a.svm").read_text().replace(" 150\n", f" {MANY_LABELS + 1}\n", 1)
    (tmp_path / "a.svm").write_text(lines)
    method = {"name": "label_tree", "params": {"trees": 1}, "search": {"cost": [1, 2]}}
    space.study(datasets=[{"path": "a.svm"}], methods=[method], split={"test_share": 0.3}, save_models=True)
    assert "Ranking by ndcg@5" in space.run()

    metrics = {row["metric"]: row["value"] for row in space.table("metrics")}
    assert metrics["ndcg@5"] > 0.8 and metrics["micro_f1"] > 0.7 and "average_precision" not in metrics
    assert any(row["note"].startswith("average_precision is unavailable") for row in space.table("notes"))
    rows = space.table("predictions")
    assert {len(row["ranked"]) for row in rows} == {len(rows[0]["scores"])} == {LISTED_LABELS}
    assert sum(row["ranked"][0] in row["labels"] for row in rows) / len(rows) == pytest.approx(metrics["p@1"])
    model = tmp_path / "results/s/models/a/label_tree"
    assert load_model(model).decision.rule == "threshold"
    space.mlcbench("predict", str(model), "a.svm", "-o", "out.parquet")
    assert len(pq.read_table(tmp_path / "out.parquet")["best_labels"][0]) == LISTED_LABELS
