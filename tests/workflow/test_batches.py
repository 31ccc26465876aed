"""Many small tasks share a few Snakemake jobs, and each is still cached, and fails, by itself."""

import shutil
import sys

import pyarrow.parquet as pq
import pytest

from tests.workflow.workspace import Workspace, jobs_in, synthetic, write_arff

NAMES = "abcdefg"
DATASETS = [{"path": f"{name}.arff"} for name in NAMES]
NO_REPORT = ["--until", "evaluate"]
METHODS = ["prior", "llsf"]
# The third fit of the process kills it, once; and the first fold of one data set does so every time.
CRASH = """
import os
_fits, _learn = [], Prior.learn
def _crashing(self, data):
    _fits.append(1)
    if len(_fits) == 3 and not os.path.exists("crashed"):
        open("crashed", "w").close()
        os.kill(os.getpid(), 9)
    if len(data.truth) == 41:
        os.abort()
    _learn(self, data)
Prior.learn = _crashing
"""
# Reading one data set kills the process.
CRASH_IN_READING = """
import os
_run = run
def run(task, folder):
    return os.abort() if folder.name.startswith("c.") else _run(task, folder)
"""
PENDING = """
from pathlib import Path
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import read_study
jobs = make_plan(read_study([Path("study.yaml")]), Path("study.yaml")).jobs
print(*(job.folder.rpartition("/")[2][:-17] for job in jobs.values() if not job.receipt))
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("batches"), checkout=True)
    for seed, name in enumerate(NAMES):
        write_arff(space.folder / f"{name}.arff", *synthetic(83 if name == "e" else 60, seed))
    space.study(methods=METHODS, datasets=DATASETS)
    space.jobs = jobs_in(space.run(*NO_REPORT))
    return space


@pytest.fixture
def space(finished, tmp_path):
    return finished.copy_to(tmp_path)


def test_each_kind_of_task_is_one_job_that_stays_done_on_other_cores(finished):
    assert len([*finished.folder.glob("results/s/work/*/*/receipt.json")]) == 7 * 8
    assert [job.split()[0] for job in finished.jobs] == ["evaluate", *["preprocess"] * 2, *["train"] * 2]
    assert jobs_in(finished.run("--cores", "2", *NO_REPORT)) == []


def test_a_changed_data_set_or_method_is_redone_alone(space):
    with (space.folder / "a.arff").open("a") as file:
        file.write("% the same rows\n")
    with (space.folder / "src/mlcbench/methods/standard/prior.py").open("a") as file:
        file.write("\nEDITED = True\n")
    output = space.execute([sys.executable, "-c", PENDING], env={"PYTHONPATH": "src"})
    pending = set(output.split())
    assert {name for name in pending if name[0] != "a" and "prior" not in name} == {"report"}
    assert {"a.read", "a.llsf", "b.prior", "g.prior.validate"} <= pending


def test_a_crash_costs_one_fit_and_a_bad_file_only_its_own_tasks(finished, space):
    with (space.folder / "src/mlcbench/methods/standard/prior.py").open("a") as file:
        file.write(CRASH)
    (space.folder / "bad.arff").write_text("@relation bad\n@data\n")
    space.study(methods=METHODS, datasets=[{"path": "bad.arff"}, *DATASETS])
    shutil.rmtree(space.folder / "results")
    output = space.run(*NO_REPORT, status=1)
    assert "bad.arff" in output.splitlines()[-1]
    assert len(jobs_in(output)) == len(finished.jobs)

    assert (space.folder / "crashed").exists()
    runs = [
        (path.parent.name[:-17], run["status"])
        for path in space.folder.glob("results/s/work/evaluate/*/runs.parquet")
        for run in pq.read_table(path).to_pylist()
    ]
    assert len(runs) == len(NAMES) * len(METHODS) * 2
    assert [run for run in runs if run[1] != "ok"] == [("e.prior", "failed")]


def test_a_crash_in_reading_costs_only_that_data_set(space):
    with (space.folder / "src/mlcbench/stages/read.py").open("a") as file:
        file.write(CRASH_IN_READING)
    shutil.rmtree(space.folder / "results")
    message = space.run(*NO_REPORT, status=1).splitlines()[-1]
    assert "c.read" in message and "crashed with SIGABRT" in message
    evaluated = space.folder.glob("results/s/work/evaluate/*/metrics.parquet")
    assert sorted(path.parent.name[0] for path in evaluated) == sorted("abdefg" * len(METHODS))
