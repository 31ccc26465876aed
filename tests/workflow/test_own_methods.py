"""Users' estimators, as they really write them, through the whole workflow."""

import csv
import shutil

import pytest

from tests.workflow.workspace import Workspace, jobs_in, synthetic, write_arff

MINE = """
import sys
from pathlib import Path

import torch
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

sys.path.insert(0, str(Path(__file__).parent / "lib"))
import helper


class Wrapper(BaseEstimator):
    def __init__(self, sizes=None, files=None):
        self.sizes, self.files = sizes, files

    def fit(self, X, Y):
        trees = self.sizes[1] * int(Path(self.files[0]).read_text()) * helper.FACTOR
        self.pipeline_ = make_pipeline(StandardScaler(), RandomForestClassifier(trees)).fit(X, Y)
        return self

    def predict_proba(self, X):
        return self.pipeline_.predict_proba(X)


class Net:
    def fit(self, X, Y):
        self.net = torch.nn.Sequential(torch.nn.Linear(X.shape[1], Y.shape[1]), torch.nn.Sigmoid())
        return self

    def predict_proba(self, X):
        return self.net(torch.tensor(X).float()).detach().numpy()
"""
BLUNT = """
class Blunt:
    def fit(self, X, Y):
        self.labels = Y.shape[1]
        return self

    def predict(self, X):
        return (X[:, : self.labels] > 0.5).tolist()
"""
METHODS = [
    {"name": "wrapper", "method": "mine:Wrapper", "params": {"sizes": {1: 2}, "files": ["size.txt"]}},
    {"name": "<net>/$(1)", "method": "mine:Net"},
    {"name": "blunt", "method": "blunt:Blunt", "decision": {"rule": "tuned"}},
]


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("own"))
    (space.folder / "lib").mkdir()
    files = {"mine.py": MINE, "blunt.py": BLUNT, "lib/helper.py": "FACTOR = 1", "size.txt": "2"}
    for name, text in files.items():
        (space.folder / name).write_text(text)
    X, Y = synthetic()
    Y[:, 3] = 0
    write_arff(space.folder / "a.arff", X, Y)
    space.study(methods=METHODS, save_models=True)
    space.run()
    return space


def test_a_method_with_only_predict_lacks_only_the_ranking_metrics(space):
    assert {row["status"] for row in space.table("runs")} == {"ok"}
    measured = {row["metric"] for row in space.table("metrics") if row["method"] == "blunt"}
    assert "micro_f1" in measured
    assert "average_precision" not in measured
    assert "only predict" in (space.folder / "results/s/report.html").read_text()


@pytest.mark.parametrize("model", ["wrapper", "<net>%2F$(1)", "blunt"])
def test_its_saved_model_labels_a_file(space, model):
    space.mlcbench("predict", f"results/s/models/a/{model}", "a.arff", "-o", "out.csv")
    with (space.folder / "out.csv").open() as file:
        assert len({str(list(row.values())[1:]) for row in csv.DictReader(file)}) > 2


def test_editing_what_it_imports_or_reads_reruns_it(space):
    for name, reruns in ("lib/helper.py", {"Wrapper", "Net"}), ("size.txt", {"Wrapper"}):
        path = space.folder / name
        before = path.read_text()
        path.write_text(before + "0")
        pending = {job.split("_")[1].partition(".")[0] for job in space.pending() if job.startswith("train")}
        path.write_text(before)
        assert pending == reruns


def test_a_forced_rerun_fits_again_to_the_same_metrics_and_a_deleted_model_returns(space):
    runs, metrics = space.table("runs"), space.table("metrics")
    space.run("--forcerun", "train")
    assert all(
        old["fit_seconds"] != new["fit_seconds"] for old, new in zip(runs, space.table("runs"), strict=True)
    )
    assert space.table("metrics") == metrics
    shutil.rmtree(space.folder / "results/s/models")
    assert jobs_in(space.run()) == ["figures and report"]
    assert (space.folder / "results/s/models/a/wrapper").exists()
