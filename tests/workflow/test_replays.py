"""Replays show what a protocol gains on noise, and change nothing that is fair."""

import json
from statistics import fmean

import numpy as np
import pyarrow.parquet as pq
import pytest

import mlcbench
from mlcbench.errors import InputError
from mlcbench.study.plan import make_plan
from mlcbench.study.settings import read_study
from tests.workflow.workspace import Workspace, write_arff

# Each width draws other random weights, so on noise the settings differ by luck alone.
WIDTHS, SMALL = [2, 3, 4, 5], {"units": 10, "C": 1.0}
STUDY = {
    "methods": [
        {"name": "tuned", "method": "ml_elm", "params": SMALL | {"width": 2}, "search": {"width": WIDTHS}},
        {"name": "cloned", "method": "llsf", "params": {"rho": 0.01}, "resample": "ml_ros", "search": False},
        {"name": "ml_elm", "params": SMALL | {"width": 6}, "search": False},
    ],
    "decision": {"rule": "own"},
    "search": {"test_share": 0.3, "metric": "macro_auc", "budget": 6},
    "rank_by": "macro_auc",
}
REPLAYS = [
    {"kind": "best_on_test", "methods": ["tuned"]},
    {"kind": "shared_setting", "methods": ["tuned", "ml_elm"]},
    {"kind": "shared_setting", "methods": ["tuned", "ml_elm"], "setting": {"width": 3}},
    {"kind": "resample_first", "methods": ["cloned", "ml_elm"]},
]


def published(space):
    """Every file of the results that holds no time."""
    folder = space.folder / "results/s"
    patterns = ("metrics.*", "labels.*", "claims.*", "predictions.*", "paper/tables/*", "tables/rank*")
    return {path: path.read_bytes() for pattern in patterns for path in folder.glob(pattern)}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A study of noise with its replays, and its files from an earlier run without them."""
    space, rng = Workspace(tmp_path_factory.mktemp("replays")), np.random.default_rng(0)
    Y = (rng.random((400, 4)) < [0.7, 0.6, 0.1, 0.1]).astype(int)
    write_arff(space.folder / "a.arff", rng.standard_normal((400, 200)).round(3), Y)
    space.study(**STUDY)
    space.run()
    before = published(space)
    space.study(**STUDY, replays=REPLAYS)
    space.run()
    return space, before


def auc(rows, method, column="value"):
    return fmean(row[column] for row in rows if (row["method"], row["metric"]) == (method, "macro_auc"))


def replayed(space, number):
    return [row for row in space.table("optimistic") if row["replay"] == number]


def test_fair_results_are_the_same_to_the_bit(runs):
    space, before = runs
    assert len(before) > 5
    assert published(space) == before


def test_on_noise_the_replays_gain_and_the_fair_results_do_not(runs):
    space, fair = runs[0], runs[0].table("metrics")
    assert [auc(fair, "tuned"), auc(fair, "cloned")] == pytest.approx([0.5, 0.5], abs=0.05)
    assert auc(replayed(space, 0), "tuned", "optimistic_value") > max(0.5, auc(fair, "tuned"))
    assert auc(replayed(space, 3), "cloned", "optimistic_value") > 0.57
    assert auc(replayed(space, 3), "ml_elm", "optimistic_value") == auc(fair, "ml_elm")


def test_the_best_setting_is_the_one_with_the_best_test_mean(runs):
    space, data = runs[0], mlcbench.load(runs[0].folder / "a.arff")
    (folds,) = space.folder.glob("results/s/work/preprocess/a.split.*/folds.parquet")
    folds = pq.read_table(folds).to_pylist()

    def on_test(width, fold):
        seed = space.table("runs")[fold["fold"]]["seed"]
        method = mlcbench.make_method("ml_elm", width=width, random_state=seed, **SMALL)
        method.fit(data.X[fold["train"]], data.Y[fold["train"]])
        return mlcbench.score(data.Y[fold["test"]], method.decision_function(data.X[fold["test"]]))

    best = max(fmean(on_test(width, fold)["macro_auc"] for fold in folds) for width in WIDTHS)
    assert auc(replayed(space, 0), "tuned", "optimistic_value") == pytest.approx(best)


def test_a_rival_takes_the_shared_setting(runs):
    for number in 1, 2:
        rows = replayed(runs[0], number)
        assert auc(rows, "ml_elm", "optimistic_value") == auc(rows, "tuned", "optimistic_value")
        assert auc(rows, "ml_elm", "optimistic_value") != auc(runs[0].table("metrics"), "ml_elm")
    assert {json.loads(row["setting"])["width"] for row in rows} == {3}


def test_they_are_marked_beside_the_fair_result(runs):
    folder = runs[0].folder / "results/s"
    table = (folder / "tables/optimistic_4_resample_first.md").read_text()
    assert table.startswith("Optimistic: resampling before the split")
    for row in "cloned | fair", "cloned | optimistic |", "cloned | optimistic gain", "prior (floor) | fair":
        assert row in table
    assert (
        "(reconstructed) | optimistic" in (folder / "tables/optimistic_4_resample_first_leads.md").read_text()
    )
    assert "use test labels knowingly" in (folder / "report.html").read_text()
    assert "value" not in runs[0].table("optimistic")[0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": ["tuned", "clnoed"]}, "'cloned'"),
        ({"datasets": ["b"]}, "data set 'b'"),
        ({"variants": ["labels=*"]}, "runs on none"),
        ({"methods": ["tuned"]}, "two methods"),
        ({"methods": ["tuned", "cloned"], "setting": {"width": 3}}, "'cloned' would share no parameter"),
        ({"setting": {"kk": 2}}, "parameter 'kk'"),
        ({"setting": {"width": 0}}, r"replays\[0\].*width must be"),
        ({"kind": "best_on_test", "setting": {"width": 3}}, "only to shared_setting"),
        ({"kind": "resample_first"}, "'tuned' has no resampler"),
        ({"kind": "resample_first", "methods": ["cloned"]}, "given split"),
    ],
)
def test_a_mistake_is_named_before_any_job_starts(tmp_path, monkeypatch, changes, message):
    monkeypatch.chdir(tmp_path)
    split, file = {"kind": "given", "train_rows": 40}, tmp_path / "study.yaml"
    Workspace(tmp_path).study(**STUDY, split=split, replays=[REPLAYS[1] | changes])
    with pytest.raises(InputError, match=message):
        make_plan(read_study([file]), file)
