"""Which metric a search optimises."""

from pathlib import Path

import pytest

from mlcbench.errors import Declined
from mlcbench.evaluate.registry import metrics_named
from mlcbench.methods.factory import make_method
from mlcbench.methods.training import Training
from mlcbench.protocol.recipe import Search
from mlcbench.protocol.search import qualities
from mlcbench.study import tasks
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import read_study
from tests.workflow.workspace import Workspace, synthetic


@pytest.mark.parametrize(
    ("keys", "on_a_table", "on_views"),
    [
        ({}, "average_precision", "map"),
        ({"rank_by": "micro_f1"}, "micro_f1", "map"),
        ({"rank_by": "auc_text", "search": {"budget": 2}}, "average_precision", "auc_text"),
        ({"rank_by": "micro_f1", "search": {"metric": "p@1"}}, "p@1", "p@1"),
    ],
)
def test_a_search_follows_the_ranking_unless_it_has_a_metric(
    tmp_path, monkeypatch, keys, on_a_table, on_views
):
    monkeypatch.chdir(tmp_path)
    methods = [{"name": "ml_knn", "search": {"k": [1, 3]}}]
    Workspace(tmp_path).study(datasets=["yeast_demo", "digits_views"], methods=methods, **keys)
    jobs = make_plan(read_study([Path("study.yaml")]), Path("study.yaml")).jobs.values()
    searches = [job.task.search for job in jobs if isinstance(job.task, tasks.Train) and job.task.search]
    assert [[*search.metrics] for search in searches] == [[on_a_table], [on_views]]


def test_a_metric_that_the_data_does_not_give_yields_to_the_usual_one():
    def found(*names):
        search = Search([{"k": 1}, {"k": 9}], {"folds": 2}, *(metrics_named([name]) for name in names))
        return [*qualities(lambda params: make_method("ml_knn", **params), Training(*synthetic()), search, 0)]

    assert found("hierarchical_f1", "average_precision") == found("average_precision")
    assert found("micro_f1", "average_precision") == found("micro_f1") != found("average_precision")
    with pytest.raises(Declined, match="needs hierarchical_f1"):
        found("hierarchical_f1")
