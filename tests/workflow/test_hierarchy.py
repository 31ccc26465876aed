"""A study's scores, decisions and saved models follow the labels' hierarchy, unless it turns that off."""

import numpy as np
import pytest

import mlcbench
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import read_study
from tests.workflow.workspace import Workspace, own_method, synthetic

PARENTS = "label,parent\ny0,y1\ny1,\ny2,y3\ny3,\n"


def test_an_own_method_follows_the_hierarchy(tmp_path):
    space = Workspace(tmp_path)
    (tmp_path / "mine.py").write_text(own_method("pass"))
    (tmp_path / "parents.csv").write_text(PARENTS)
    data = {"path": "a.arff", "hierarchy": "parents.csv"}
    space.study(
        datasets=[data | {"name": "on"}, data | {"name": "off", "follow_hierarchy": False}],
        methods=[{"name": "mine", "method": "mine:Own"}],
        decision={"rule": "top_k", "k": 1},
        split={"kind": "interleaved", "folds": 2},
        save_models=True,
    )
    space.run()
    on, off = space.scores("on.mine_Own"), space.scores("off.mine_Own")
    assert (off[:, 0] > off[:, 1]).any()
    assert np.array_equal(on[:, [0, 2]], off[:, [0, 2]])
    assert np.array_equal(on[:, [1, 3]], np.maximum(off[:, [0, 2]], off[:, [1, 3]]))

    model = mlcbench.load_model(tmp_path / "results/s/models/on/mine", code=tmp_path)
    assert not model.predict(synthetic()[0])[:, [0, 2]].any()  # a row's one label is a top label
    model = mlcbench.load_model(tmp_path / "results/s/models/off/mine", code=tmp_path)
    assert model.predict(synthetic()[0])[:, [0, 2]].any()

    # hierarchical_f1 adds ancestors to the chosen labels, so it equals micro-F1 only if none is missing.
    value = {(row["dataset"], row["fold"], row["metric"]): row["value"] for row in space.table("metrics")}
    assert value["on", 0, "hierarchical_f1"] == pytest.approx(value["on", 0, "micro_f1"])
    assert value["off", 0, "hierarchical_f1"] != pytest.approx(value["off", 0, "micro_f1"])


def test_a_set_of_the_catalogue_can_turn_it_off(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    datasets = ["derisi_fun", {"name": "off", "catalogue": "derisi_fun", "follow_hierarchy": False}]
    Workspace(tmp_path).study(datasets=datasets, methods=["prior"])
    plan = make_plan(read_study([tmp_path / "study.yaml"]), tmp_path / "study.yaml")
    sources = [job.task.source for job in plan.jobs.values() if hasattr(job.task, "source")]
    assert [source.options.follow_hierarchy for source in sources] == [True, False]
    assert all(source.options.train_on_validation and source.shape for source in sources)
