import pytest

from mlcbench.errors import InputError
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import read_study
from tests.workflow.workspace import Workspace


@pytest.fixture
def figures(tmp_path, monkeypatch):
    def planned(**study):
        Workspace(tmp_path).study(**study)
        plan = make_plan(read_study([tmp_path / "study.yaml"]), tmp_path / "study.yaml")
        return plan.jobs[plan.figures].task

    monkeypatch.chdir(tmp_path)
    return planned


def test_a_sweeps_points_are_unranked_unsaved_and_not_searched_along_it(figures):
    entry = {"name": "llsf", "sweep": {"alpha": [0.5, 2]}, "search": {"alpha": [1, 3], "beta": [1, 3]}}
    data = {"path": "a.arff", "variants": {"noise": [0, 0.1], "train_share": [1]}}
    task = figures(methods=[entry], datasets=[data], save_models=True)
    point = task.methods["llsf (alpha=2)"]
    assert point.params["alpha"] == 2 and [*point.grid] == ["beta"] and not point.ranked
    assert [cell.variant for cell in task.cells if cell.method == "llsf (alpha=2)"] == [""]
    assert [model.method for model in task.models] == ["llsf"]


@pytest.mark.parametrize(
    "entry, focus, message",
    [
        ({}, "prio", "focus: unknown method 'prio'; did you mean 'prior'"),
        ({"ablates": "prior"}, "m", "kept out of the ranking"),
        ({"ablates": "m"}, None, "ablates: unknown other method 'm'"),
        ({"by_dataset": {"nowhere": {}}}, None, "by_dataset: unknown data set 'nowhere'"),
        ({"sweep": {"scale": ["unit", "unit"]}}, None, "would be in the study twice"),
    ],
)
def test_mistakes_stop_the_plan(figures, entry, focus, message):
    with pytest.raises(InputError, match=message):
        figures(methods=["prior", {"name": "m", "method": "prior", **entry}], focus=focus)


def test_a_data_set_may_have_its_own_parameters_and_search(figures):
    apart = {"b": {"params": {"alpha": 5}, "search": False}, "c": {"search": {"alpha": [3, 4, 6]}}}
    entry = {"name": "llsf", "params": {"beta": 2}, "search": {"alpha": [3]}, "by_dataset": apart}
    datasets = [{"name": name, "path": "a.arff"} for name in "abc"]
    task = figures(methods=[entry | {"sweep": {"alpha": [7, 8]}}], datasets=datasets)
    method, point = task.methods["llsf"], task.methods["llsf (alpha=7)"]
    assert [method.on(name).candidates for name in "abc"] == [2, 1, 4]
    assert (method.on("b").params["alpha"], method.on("b").params["beta"]) == (5, 2)
    assert {(point.on(name).params["alpha"], point.on(name).candidates) for name in "abc"} == {(7, 1)}

    plain = figures(methods=[{"name": "llsf", "params": {"alpha": 5, "beta": 2}}], datasets=datasets)
    assert task.cells[1].trained == plain.cells[1].trained
    assert task.cells[0].trained != plain.cells[0].trained


def test_an_optional_file_is_sought_in_the_mirrors_and_asked_for_if_absent(figures, tmp_path, monkeypatch):
    datasets = [
        {"path": "a.arff"},
        {"path": "own/b.csv", "labels": "y", "optional": True, "note": "Two columns."},
    ]
    monkeypatch.setenv("MLCBENCH_DATA", str(tmp_path / "mirror"))
    task = figures(methods=["prior"], datasets=datasets)
    assert task.datasets["b"].not_run.startswith("Put own/b.csv beside the study")
    assert task.datasets["b"].not_run.endswith("Two columns.") and [*task.data] == ["a"]

    (tmp_path / "mirror/own").mkdir(parents=True)
    (tmp_path / "mirror/own/b.csv").write_text("x,y\n1,a\n2,b\n")
    assert [*figures(methods=["prior"], datasets=datasets).data] == ["a", "b"]
