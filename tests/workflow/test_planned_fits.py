"""How fits are divided into jobs. These tests only plan."""

from pathlib import Path

import pytest

from mlcbench.study import tasks
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import read_study
from tests.workflow.workspace import Workspace


@pytest.fixture
def planned(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def jobs(kind, **settings):
        Workspace(tmp_path).study(**settings)
        plan = make_plan(read_study([Path("study.yaml")]), Path("study.yaml"))
        return [job for job in plan.jobs.values() if isinstance(job.task, kind)]

    return jobs


def test_on_large_data_the_fits_of_auto_do_not_wait_for_one_another(planned):
    methods = ["auto", {"name": "prior", "decision": {"rule": "own"}}]
    fits = planned(tasks.Fit, datasets=["emotions", "delicious"], methods=methods)
    small, large = (
        [job for job in fits if job.name.startswith(f"{name}.auto")] for name in ("emotions", "delicious")
    )
    assert [len(job.task.folds) for job in small] == [2, 2]
    assert small[0].folder in small[1].needs
    assert [len(job.task.folds) for job in large] == [1] * 4
    assert not [need for job in large for need in job.needs if "/train/" in need]


@pytest.mark.parametrize(("limits", "longest"), [((1, 600), 600), ((600, 1), 600), ((1, None), None)])
def test_entries_that_share_a_fit_give_it_the_longest_time_limit(planned, limits, longest):
    methods = [{"name": f"m{limit}", "method": "prior", "time_limit": limit} for limit in limits]
    [job] = planned(tasks.Train, methods=methods)
    assert job.task.time_limit == longest
    assert job.request.runtime > 20


@pytest.mark.parametrize(("split", "expected"), [({"test_share": 0.2}, 4), ({"folds": 5}, 1)])
def test_few_fits_share_the_cores(tmp_path, monkeypatch, split, expected):
    monkeypatch.chdir(tmp_path)
    Workspace(tmp_path).study(datasets=["delicious"], methods=["auto"], split=split)
    plan = make_plan(read_study([Path("study.yaml")]), Path("study.yaml"))
    assert plan.cores_per_fit(8) == expected
