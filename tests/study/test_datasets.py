"""Which split a data set gets, and what the report is told of it."""

from pathlib import Path

import numpy as np
import pytest

import mlcbench
from mlcbench.notebook.study_file import write_study
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import read_study
from tests.workflow.workspace import synthetic, write_arff

PARTS = {"path": "train.arff", "test": "test.arff"}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_arff(tmp_path / "train.arff", *synthetic(40))
    write_arff(tmp_path / "test.arff", *synthetic(20, seed=1))


def facts_of(dataset, **keys):
    write_study({"study": "s", "datasets": [dataset], "methods": ["prior"]} | keys, file := Path("s.yaml"))
    plan = make_plan(read_study([file]), file)
    (facts,) = plan.jobs[plan.figures].task.datasets.values()
    return facts


@pytest.mark.parametrize(
    ("dataset", "split", "kind", "replaces_published"),
    [
        (PARTS, None, "given", False),
        (PARTS, {"group_copies": False}, "given", False),
        (PARTS, {"folds": 2}, "stratified", False),
        ({"path": "train.arff", "validation": "test.arff"}, None, "stratified", False),
        ("nuswide", None, "per_class", False),
        ("nuswide", {"folds": 2}, "stratified", True),
        ("eurlex", {"kind": "given", "train_rows": 100}, "given", False),
        ("yeast_demo", {"kind": "random"}, "random", False),
    ],
)
def test_a_data_set_keeps_its_own_split_unless_another_is_asked_for(dataset, split, kind, replaces_published):
    facts = facts_of(dataset, split=split)
    assert (facts.split.kind, facts.replaces_published) == (kind, replaces_published)


def test_so_does_one_in_memory():
    assert facts_of(mlcbench.load("train.arff", test="test.arff")).split.kind == "given"
    assert facts_of(mlcbench.load("train.arff")).split.kind == "stratified"
    published = mlcbench.Dataset(*synthetic(), parts=np.arange(60) // 30 * 2, catalogue="aapd_rebuilt")
    assert facts_of(published) == facts_of("aapd_rebuilt")


@pytest.mark.parametrize(
    ("name", "nature"), [("synthetic_text", "synthetic"), ("digits_views", "substitute")]
)
def test_a_loaded_set_of_the_catalogue_keeps_its_nature_and_credit(name, nature):
    facts = facts_of(data := mlcbench.load(name))
    assert facts == facts_of(name)
    assert facts.nature == nature and facts.credit
    assert facts_of({"data": data, "credit": "Mine"}).credit == "Mine"
