"""What a rerun does and does not do, through real Snakemake runs in a copy of the checkout."""

import os
import time

import pytest

from tests.workflow.workspace import Workspace, jobs_in, synthetic, write_arff

METHODS = ["prior", "llsf", "mlsmote_clml"]
REPORT = "figures and report"
OWN = {"rule": "own"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("finished"), checkout=True)
    space.study(methods=METHODS, decision=OWN)
    space.run()
    return space


@pytest.fixture
def space(finished, tmp_path):
    return finished.copy_to(tmp_path)


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def test_a_second_run_does_nothing_even_after_touches_and_comments(space):
    assert "Nothing to be done" in space.run()
    later = time.time() + 5
    for number, path in enumerate(sorted(space.folder.rglob("*"))):
        if ".snakemake" not in path.parts:
            os.utime(path, (later - number / 1000,) * 2)
    method = space.folder / "src/mlcbench/methods/label_specific/llsf.py"
    edit(method, '"""', '"""Another docstring. ')
    for path in method, space.folder / "study.yaml", space.folder / "workflow/rules/train.smk":
        path.write_text(path.read_text() + "\n# a comment\n")
    assert "Nothing to be done" in space.run()


def test_editing_a_method_reruns_only_that_method(space):
    with (space.folder / "src/mlcbench/methods/standard/prior.py").open("a") as file:
        file.write("\nEDITED = True\n")
    assert jobs_in(space.run()) == ["evaluate a.prior", REPORT, "train a.prior"]


def test_editing_shared_code_reruns_the_methods_that_import_it(space):
    with (space.folder / "src/mlcbench/resample/mlsmote.py").open("a") as file:
        file.write("\nEDITED = True\n")
    assert space.pending() == [
        "evaluate a.mlsmote_clml",
        REPORT,
        "resample a.mlsmote",
        "train a.mlsmote_clml",
    ]


def test_a_changed_parameter_reruns_only_its_method(space):
    space.study(methods=["prior", {"name": "llsf", "params": {"rho": 2}}, "mlsmote_clml"], decision=OWN)
    assert space.pending() == ["evaluate a.llsf", REPORT, "train a.llsf"]


def test_changed_data_reruns_even_with_its_size_and_time_unchanged(space):
    path = space.folder / "a.arff"
    space.pending()
    before = path.stat()
    edit(path, "\n1,", "\n0,")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert {"preprocess a.read", "train a.prior", "train a.llsf"} <= set(space.pending())


def test_adding_runs_only_the_new_work(space):
    space.study(methods=[*METHODS, "forest"], decision=OWN)
    assert space.pending() == ["evaluate a.forest", REPORT, "train a.forest"]
    write_arff(space.folder / "b.arff", *synthetic(seed=1))
    space.study(methods=METHODS, datasets=[{"path": "b.arff"}, {"path": "a.arff"}], decision=OWN)
    jobs = [job for job in space.pending() if job != REPORT]
    assert "train b.llsf" in jobs
    assert all(job.split()[1].startswith("b.") for job in jobs)


def test_a_removed_method_leaves_the_report_and_comes_back_without_training(space):
    space.study(methods=["prior", "llsf"], decision=OWN)
    assert jobs_in(space.run()) == [REPORT]
    assert {row["method"] for row in space.table("metrics")} == {"prior", "llsf"}
    assert "mlsmote_clml" not in (space.folder / "results/s/report.html").read_text()
    space.study(methods=METHODS, decision=OWN)
    assert jobs_in(space.run()) == [REPORT]
    assert {row["method"] for row in space.table("metrics")} == set(METHODS)


def test_a_new_metric_or_decision_rule_retrains_nothing(space):
    space.study(methods=METHODS, decision={"rule": "top_k", "k": 1})
    assert not [job for job in space.pending() if job.startswith("train")]
    space.study(methods=METHODS, decision={"rule": "tuned"})
    assert all(job.endswith("validate") for job in space.pending() if job.startswith("train"))

    space.study(methods=METHODS, decision=OWN)
    package = space.folder / "src/mlcbench"
    (package / "evaluate/size.py").write_text(
        "from mlcbench.evaluate.base import Accumulator\n"
        "class Size(Accumulator):\n"
        "    def update(self, batch): self.size = batch.predicted.nnz\n"
        "    def compute(self): return {'size': [self.size]}\n"
    )
    edit(
        package / "evaluate/registry.py",
        "METRICS = {",
        'METRICS = {\n    "size": Metric("evaluate.size:Size", "chosen labels"),',
    )
    assert {job.split()[0] for job in jobs_in(space.run())} == {"evaluate", "figures"}
    assert "size" in {row["metric"] for row in space.table("metrics")}


def test_a_metric_s_direction_reruns_the_searches_that_use_it(space):
    space.study(methods=["prior", {"name": "llsf", "search": {"rho": [2]}}], decision=OWN)
    space.run()
    entry = '"average_precision": Metric(_RANKING, "all scores"'
    edit(space.folder / "src/mlcbench/evaluate/registry.py", entry, f"{entry}, lower_is_better=True")
    assert [job for job in space.pending() if job.startswith("train")] == ["train a.llsf"]


def test_code_that_a_fit_never_loads_does_not_rerun_it(space):
    space.study(methods=["llsf", "auto"], decision=OWN)
    space.run()
    for name in "preprocess/vectors.py", "evaluate/ranking.py", "evaluate/registry.py", "report/build.py":
        with (space.folder / "src/mlcbench" / name).open("a") as file:
            file.write("\nEDITED = True\n")
    assert {job.split()[0] for job in space.pending()} == {"evaluate", "figures"}


def test_one_core_and_two_give_the_same_metrics(finished, tmp_path):
    space = Workspace(tmp_path, checkout=True)
    space.study(methods=METHODS, decision=OWN)
    space.run("--cores", "2")
    assert space.table("metrics") == finished.table("metrics")
