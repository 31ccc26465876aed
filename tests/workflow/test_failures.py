"""A failure costs only its own jobs, is named, and is tried again."""

import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import psutil

from tests.workflow.workspace import Workspace, jobs_in

TROUBLE = """
import os, signal, time
import numpy as np

class Trouble:
    def __init__(self, how):
        self.how = how

    def fit(self, X, Y):
        self.mean = Y.mean(axis=0)
        how = "fine" if os.path.exists("mended") else self.how
        if how == "raises":
            raise RuntimeError("the flux is <b>gone</b>")
        if how == "hangs":
            time.sleep(600)
        if how == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if how == "exits":
            raise SystemExit(0)
        if how == "nan":
            self.mean = self.mean * np.nan
        return self

    def predict_proba(self, X):
        return np.tile(self.mean, (len(X), 1))
"""


def test_each_kind_of_failure_is_a_named_result_that_the_next_run_retries(tmp_path):
    expected = {
        "raises": "failed",
        "hangs": "timeout",
        "killed": "killed",
        "exits": "failed",
        "nan": "diverged",
    }
    methods = [{"name": how, "method": "trouble:Trouble", "params": {"how": how}} for how in expected]
    methods[1]["time_limit"] = 2
    space = Workspace(tmp_path)
    (tmp_path / "trouble.py").write_text(TROUBLE)
    space.study(methods=["prior", "unimodal_bayes", *methods], decision={"rule": "own"})

    output = space.run(status=1)
    statuses = {row["method"]: row["status"] for row in space.table("runs")}
    assert statuses == expected | {"prior": "ok", "unimodal_bayes": "declined"}
    assert {row["method"] for row in space.table("metrics")} == {"prior"}
    page = (tmp_path / "results/s/report.html").read_text()
    for reason in "the flux is &lt;b&gt;gone", "time limit of 2 s", "lack of memory", "NaN":
        assert reason in page
    assert "Traceback" not in output

    (tmp_path / "mended").touch()
    retried = [job for job in jobs_in(space.run()) if job.startswith("train")]
    assert retried == ["train a.trouble_Trouble"] * 5
    assert {row["status"] for row in space.table("runs")} == {"ok", "declined"}


def test_a_disk_that_takes_no_more_costs_only_the_jobs_that_needed_it(tmp_path):
    space = Workspace(tmp_path)
    (tmp_path / "a.svm").write_text("".join(f"{row % 3} {row % 5 + 1}:1\n" for row in range(30)))
    rng = random.Random(0)
    (tmp_path / "big.svm").write_text("".join(f"{row % 3} 1:{rng.random()}\n" for row in range(60_000)))
    space.study(methods=["prior"], datasets=[{"path": "a.svm"}, {"path": "big.svm"}])

    output = space.run(status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000,) * 2))
    assert "big.read" in output.splitlines()[-1]
    assert "File too large" in output.splitlines()[-1]
    assert not [job for job in jobs_in(space.run()) if " a." in job]
    assert {row["dataset"] for row in space.table("metrics")} == {"a", "big"}


def test_twenty_kills_and_resumes_give_the_metrics_of_an_unbroken_run(tmp_path):
    methods = ["prior", "llsf", "mlsmote_clml", {"name": "binary_relevance", "decision": {"rule": "tuned"}}]
    unbroken, broken = Workspace(tmp_path / "unbroken"), Workspace(tmp_path / "broken")
    for space in unbroken, broken:
        space.study(methods=methods, datasets=[{"path": "a.arff", "variants": {"missing": [0, 0.2, 0.4]}}])
    unbroken.run("--cores", "2")

    rng, kills = random.Random(0), 0
    while kills < 20:
        if kill_during_run(broken, rng):
            kills += 1
        else:  # a quick machine got to the end: check it, and start again
            assert broken.table("metrics") == unbroken.table("metrics")
            shutil.rmtree(broken.folder / "results")
    broken.run("--cores", "2")
    assert broken.table("metrics") == unbroken.table("metrics")


def kill_during_run(space, rng):
    """False if the run finished first."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "start_new_session": True}
    with subprocess.Popen(space.command("--cores", "2"), cwd=space.folder, **options) as process:
        # Counted from the first job, so that the kills fall among the work on any machine.
        started = any(re.match(rb"Job \d+:", line) for line in process.stdout)
        time.sleep(rng.uniform(0, 0.6))
        if not started or process.poll() is not None:
            assert process.wait() == 0
            return False
        if rng.random() < 0.3:  # Snakemake alone: its jobs run on
            process.kill()
        else:
            for child in psutil.Process(process.pid).children(recursive=True)[::-1]:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            os.killpg(process.pid, signal.SIGKILL)
    return True
