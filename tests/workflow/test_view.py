"""What `mlcbench run` shows while it runs, and what it asks of a cluster."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest

from mlcbench import make_method, progress
from mlcbench.data.labels import Labels
from mlcbench.evaluate.registry import metrics_named
from mlcbench.methods.training import Training
from mlcbench.protocol.recipe import Search
from mlcbench.protocol.search import qualities
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import read_study
from mlcbench.study.tally import Tally
from tests.workflow.test_slurm import ON_GPU
from tests.workflow.workspace import ROOT, Workspace, synthetic

ASKS = """
include: "{}"
workflow.get_rule("train").message = "asks {{wildcards.job}} {{resources.gpu}} {{resources.slurm_partition}}"
"""


@pytest.fixture(autouse=True)
def no_fit_is_running(monkeypatch):
    monkeypatch.setattr(progress, "_descriptors", [])


def test_a_piped_run_prints_a_few_lines_and_each_error_once(tmp_path):
    space = Workspace(tmp_path)
    (tmp_path / "bad.arff").write_text("@relation bad\n@data\n")
    space.study(
        methods=["prior"], datasets=[{"path": "a.arff"}, {"path": "bad.arff"}], decision={"rule": "own"}
    )
    lines = space.mlcbench("run", "study.yaml", status=1).splitlines()
    first, error, last = (line for line in lines if not re.match(r"\w+: \d+ of 4 fits done", line))
    assert first == "Running 9 jobs, with 4 fits"
    assert error.startswith("error: ") and "bad.arff" in error
    assert last.endswith("The report waits for the next run.")


def test_the_tally_follows_fits_and_their_loops(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Workspace(tmp_path).study(methods=[{"name": "mine", "method": "prior"}], decision={"rule": "own"})
    tally = Tally(make_plan(read_study([Path("study.yaml")]), Path("study.yaml")), {})
    assert tally.status(0) == "preprocess: 0 of 2 fits done"

    [job] = tally.start(next(name for name in tally.jobs if name.startswith("train")), 0)
    job.folder.mkdir(parents=True)
    (job.folder / "run-r0f0.parquet").touch()
    progress.start_fit(job.folder)
    progress.note("epoch", 6, 10)
    job.look()
    assert job.describe() == "train mine on a: fit 2 of 2, epoch 6 of 10"
    assert tally.status(900) == "train: 1 of 2 fits done, about 5 min left"


def test_a_replayed_fit_is_named_as_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    replays = [{"kind": "best_on_test", "methods": ["ml_knn"]}]
    Workspace(tmp_path).study(methods=[{"name": "ml_knn", "search": {"k": [3]}}], replays=replays)
    tally = Tally(make_plan(read_study([Path("study.yaml")]), Path("study.yaml")), {})
    titles = {job.title for job in tally.jobs.values() if job.task.stage == "train"}
    assert titles == {"ml_knn on a", "ml_knn (replay) on a", "prior on a"}


def test_a_search_reports_each_candidate_of_each_inner_fold(tmp_path):
    seen, (X, Y) = [], synthetic()

    def make(params):
        method = make_method("prior")
        method.learn_each = lambda methods, data: (fitted(each, data) for each in methods)
        return method

    def fitted(method, data):
        seen.append([tuple(position[1:]) for position in progress.read(tmp_path)])
        method.learn(data)
        return method

    progress.start_fit(tmp_path)
    search = Search([{}, {}, {}], {"folds": 2}, metrics_named(["p@1"]))
    assert np.isfinite(qualities(make, Training(X, Labels.from_matrix(Y)), search, 0)).all()
    assert seen == [[(fold, 2), (candidate, 3)] for fold in (1, 2) for candidate in (1, 2, 3)]
    assert progress.read(tmp_path) == []


def test_a_fit_on_a_numbered_gpu_asks_for_one_in_its_own_partition(tmp_path):
    space = Workspace(tmp_path)
    (tmp_path / "on_gpu.py").write_text(ON_GPU)
    methods = ["prior", {"name": "on_gpu:OnGPU", "params": {"device": "cuda:0"}}]
    space.study(methods=methods, resources={"gpu_partition": "fast"}, decision={"rule": "own"})
    (tmp_path / "Snakefile").write_text(ASKS.format(ROOT / "workflow/Snakefile"))
    options = [
        "all",
        "--dry-run",
        "--configfile",
        "study.yaml",
        "--default-resources",
        "slurm_partition=usual",
    ]
    output = space.execute([sys.executable, "-m", "snakemake", *options])
    asked = set(re.findall(r"asks a\.(\w+)\.\S+ (.*)", output))
    assert asked == {("prior", "0 usual"), ("on_gpu_OnGPU", "1 fast")}
