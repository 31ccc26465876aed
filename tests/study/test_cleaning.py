from pathlib import Path

import numpy as np

from mlcbench.data.store import write_rows
from mlcbench.study.cleaning import clean
from mlcbench.study.pretrained import STORE
from tests.workflow.workspace import Workspace


def test_encoded_rows_go_only_when_no_study_uses_their_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Workspace(tmp_path).study(methods=["prior"])
    jobs = {}
    for study, revision in ("s", "dropped"), ("other", "shared"):
        jobs[study] = Path("results", study, "work/preprocess/a.encode.text.0")
        write_rows(jobs[study] / "vectors.parquet", [{"X": np.ones((1, 2))}], form="text", revision=revision)
        Path(STORE, f"text.{revision}.0").mkdir(parents=True)

    (unfinished := Path("results/third/work/preprocess/a.encode.text.0")).mkdir(parents=True)
    assert clean(Path("study.yaml"), dry_run=True) == [jobs["s"]]
    unfinished.rmdir()
    assert clean(Path("study.yaml")) == [jobs["s"], Path(STORE, "text.dropped.0")]
    assert [path.name for path in Path(STORE).iterdir()] == ["text.shared.0"] and jobs["other"].exists()
