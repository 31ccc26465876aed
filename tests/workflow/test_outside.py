"""Folds go out through `mlcbench export`, and scores come back through a `scores:` entry."""

import sys

import pytest

from mlcbench.errors import InputError
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import read_study
from tests.workflow.workspace import Workspace, jobs_in

MODEL = """
import numpy as np

class Ridge:
    def fit(self, X, Y):
        X = np.asarray(X, float)
        self.weights = np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ (2.0 * Y - 1))
        return self

    def decision_function(self, X):
        return X @ self.weights
"""
# It never imports mlcbench or opens the test labels, and writes rows and labels backwards.
PROGRAM = """
from pathlib import Path
import numpy as np
from model import Ridge

for fold in Path("folds").rglob("r0f?"):
    X, Y, test = (np.loadtxt(fold / f"{name}.csv", delimiter=",", skiprows=1, quotechar='"')
                  for name in ("train_features", "train_labels", "test_features"))
    scores = np.column_stack([test[:, 0], Ridge().fit(X[:, 1:], Y[:, 1:]).decision_function(test[:, 1:])])
    names = (fold / "train_labels.csv").read_text().splitlines()[0].split(",")
    path = Path("outside", *fold.parts[1:]).with_suffix(".csv")
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, scores[::-1, ::-1], delimiter=",", header=",".join(names[::-1]), comments="")
"""


def test_scores_from_another_program_give_the_metrics_of_the_same_model_inside(tmp_path):
    space, at_zero = Workspace(tmp_path), {"rule": "threshold", "value": 0}
    (tmp_path / "model.py").write_text(MODEL)
    space.study(
        seed=3,
        datasets=[{"name": "yeast_demo", "variants": {"noise": [0, 0.2]}}],
        methods=[
            {"name": "inside", "method": "model:Ridge", "scale": "none", "decision": {"rule": "own"}},
            {"name": "outside", "scores": "outside", "decision": at_zero},
        ],
    )
    space.mlcbench("export", "study.yaml", "-o", "folds")
    space.execute([sys.executable, "-c", PROGRAM])
    space.run()

    values = {"inside": {}, "outside": {}}
    for row in space.table("metrics"):
        values[row["method"]][row["variant"], row["fold"], row["metric"]] = row["value"]
    assert len(values["inside"]) > 80 and values["outside"] == pytest.approx(values["inside"], abs=1e-9)

    file = tmp_path / "outside/yeast_demo/r0f1.csv"
    file.touch()
    file = tmp_path / "outside/yeast_demo/noise=0.2/r0f1.csv"
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:-1]))
    output = space.run(status=1)
    assert "r0f1.csv: its ids are not the fold's test rows" in output and "1 missing" in output
    assert set(jobs_in(output)) <= {"train yeast_demo.noise=0.2.scores"}


@pytest.mark.parametrize(
    "files, entry, study, expected",
    [
        ("r0f0 r0f1", {}, {}, "threshold"),
        ("r0f0 r0f1 r0f0_labels r0f1_labels", {}, {}, "own"),
        ("r0f0 r0f1 r0f0_labels r0f1_labels", {}, {"decision": {"rule": "top_k", "k": 2}}, "top_k"),
        ("r0f0", {}, {}, "r0f1.csv: no such file"),
        ("r0f0 r0f1 r0f0_labels", {}, {}, "r0f1_labels.csv: no such file"),
        ("r0f0 r0f1 r0f2", {}, {}, "r0f2.csv: the study has no such fold"),
        ("r0f0 r0f1", {"decision": {"rule": "tuned"}}, {}, "needs fits on held-out rows"),
        ("r0f0 r0f1", {"search": True}, {}, "'search' does not apply to scores"),
    ],
)
def test_the_files_and_the_rule_are_settled_before_any_job(
    tmp_path, monkeypatch, files, entry, study, expected
):
    monkeypatch.chdir(tmp_path)
    Workspace(tmp_path).study(methods=["prior", {"name": "m", "scores": "out", **entry}], **study)
    (tmp_path / "out/a").mkdir(parents=True)
    for name in files.split():
        (tmp_path / f"out/a/{name}.csv").write_text(name)
    try:
        plan = make_plan(read_study([tmp_path / "study.yaml"]), tmp_path / "study.yaml")
    except InputError as error:
        assert " " in expected and expected in str(error)
    else:
        assert plan.jobs[plan.figures].task.methods["m"].decision.rule == expected
