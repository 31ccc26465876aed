"""Test labels reach only the evaluation, and the workflow does what the Python API does."""

import json

import numpy as np
import pytest

import mlcbench
from tests.workflow.workspace import Workspace, synthetic, write_arff

SMOTE = {"method": "mlsmote", "k": 3}
METHODS = [
    {"name": "clml", "resample": SMOTE, "pca": 0.9},
    {
        "name": "llsf",
        "search": {"beta": [0.5, 2], "resample": ["ml_ros", None]},
        "decision": {"rule": "per_label"},
    },
    {"name": "nn_ad", "params": {"hidden": 8, "epochs": 3}},
]
SPLIT = {"kind": "interleaved", "test_share": 0.25}
TESTED = np.arange(60) % 4 == 0


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("protocol"))
    space.study(methods=METHODS, split=SPLIT, save_models=True)
    space.run()
    return space


def test_scrambling_test_labels_changes_no_score(space, tmp_path):
    scrambled = Workspace(tmp_path)
    X, Y = synthetic()
    Y[TESTED] = 1 - Y[TESTED]
    write_arff(tmp_path / "a.arff", X, Y)
    scrambled.study(methods=METHODS, split=SPLIT)
    scrambled.run()
    for job in "a.clml", "a.llsf", "a.llsf.validate", "a.nn_ad":
        np.testing.assert_array_equal(scrambled.scores(job), space.scores(job))
    assert [row["predicted"] for row in scrambled.table("labels")] == [
        row["predicted"] for row in space.table("labels")
    ]
    assert scrambled.table("metrics") != space.table("metrics")


def test_the_api_gives_the_scores_of_the_workflow(space):
    data = mlcbench.load(space.folder / "a.arff")
    for run in space.table("runs"):
        method = mlcbench.make_method(
            run["method"], random_state=run["seed"], **json.loads(run["parameters"])
        )
        scores = method.fit(data.X[~TESTED], data.Y[~TESTED]).decision_function(data.X[TESTED])
        np.testing.assert_allclose(scores, space.scores(f"a.{run['method']}"), atol=1e-9)
    assert space.table("runs")[0]["rows_added"] > 0


def test_a_saved_model_holds_its_tuned_thresholds(space):
    data = mlcbench.load(space.folder / "a.arff")
    model = mlcbench.load_model(space.folder / "results/s/models/a/llsf")
    assert model.label_names == data.label_names
    assert len(set(model.decision.value)) == 4
    np.testing.assert_array_equal(
        model.predict(data.X), model.decision_function(data.X) >= model.decision.value
    )
