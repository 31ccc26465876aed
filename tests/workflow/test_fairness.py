"""Under default settings, noise scores as chance, and every method decides labels by the same rule."""

import csv
import random
from datetime import date, timedelta

import numpy as np
import pyarrow.parquet as pq
import pytest

from tests.workflow.workspace import Workspace, own_method

LABELS = "abcde"


def write_tables(folder):
    """Random texts with random labels, and three ways in which a file gives those away."""
    rng, words = random.Random(1), [f"word{number}" for number in range(400)]
    flags = [[int(rng.random() < 0.3) for _ in LABELS] for _ in range(240)]
    texts = [" ".join(rng.choices(words, k=12)) for _ in flags]

    def tags(row):
        return ";".join(label for label, flag in zip(LABELS, row, strict=True) if flag)

    rows = [[text, tags(row)] for text, row in zip(texts, flags, strict=True)]
    in_order = enumerate(zip(texts, sorted(flags), strict=True))
    tables = {
        "twice": [["body", "tags"], *rows, *rows],
        "repeated": [["body", "tags", *LABELS], *([*row, *f] for row, f in zip(rows, flags, strict=True))],
        "numbered": [
            ["body", "tags", "serial"],
            *([text, tags(row), 500 + n] for n, (text, row) in in_order),
        ],
        "dated": [
            ["body", "tags", "day"],
            *([*row, date(2024, 1, 1) - timedelta(n)] for n, row in enumerate(rows)),
        ],
    }
    for name, table in tables.items():
        with (folder / f"{name}.csv").open("w") as file:
            csv.writer(file).writerows(table)


@pytest.fixture(scope="module")
def leaky(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("leaky"))
    write_tables(space.folder)
    entries = [{"path": f"{name}.csv"} for name in ("twice", "repeated", "numbered")]
    entries.append({"name": "ungrouped", "path": "twice.csv", "split": {"group_copies": False}})
    entries.append({"path": "dated.csv", "split": {"kind": "time", "column": "day"}})
    datasets = [entry | {"text": "body", "labels": "tags"} for entry in entries]
    space.study(datasets=datasets, methods=["forest", "prior"], split={"folds": 4}, decision={"rule": "own"})
    space.run()
    return space


def mean(space, dataset, method, metric="average_precision"):
    wanted = {"dataset": dataset, "method": method, "metric": metric}.items()
    return np.mean([row["value"] for row in space.table("metrics") if wanted <= row.items()])


@pytest.mark.parametrize("dataset", ["twice", "repeated", "numbered"])
def test_noise_scores_as_chance(leaky, dataset):
    assert mean(leaky, dataset, "forest") < mean(leaky, dataset, "prior") + 0.05


def test_folds_that_ignore_copies_leak_and_the_report_counts_them(leaky):
    assert mean(leaky, "ungrouped", "forest") > mean(leaky, "ungrouped", "prior") + 0.2
    (folds,) = leaky.folder.glob("results/s/work/preprocess/ungrouped.split.*/folds.parquet")
    leaked = {
        row
        for fold in pq.read_table(folds).to_pylist()
        for row in fold["test"]
        if (row + 240) % 480 in fold["train"]
    }
    assert f"{len(leaked)} " in (leaky.folder / "results/s/report.html").read_text()


def test_a_split_in_time_tests_the_latest_rows_and_gets_a_bootstrap(leaky):
    (folds,) = leaky.folder.glob("results/s/work/preprocess/dated.split.*/folds.parquet")
    assert pq.read_table(folds)["test"].to_pylist() == [list(range(48))]
    assert list(leaky.folder.glob("results/s/work/evaluate/dated.forest.*/artefact-bootstrap-*"))


def test_the_scale_of_scores_does_not_decide_f1_and_the_floor_is_at_hand(tmp_path):
    space = Workspace(tmp_path)
    methods = {
        "plain": own_method("pass"),
        "shifted": own_method("pass").replace("X[:, ::2]", "X[:, ::2] - 64"),
        "backwards": own_method("self.sign = -1"),
        "fussy": own_method("assert len(X) > 25, 'too few rows'"),
    }
    for name, source in methods.items():
        (tmp_path / f"{name}.py").write_text(source)
    space.study(methods=[{"name": name, "method": f"{name}:Own"} for name in methods])
    output = space.run()
    assert mean(space, "a", "shifted", "micro_f1") == pytest.approx(mean(space, "a", "plain", "micro_f1"))
    assert any("backwards" in line and "prior" in line for line in output.splitlines())
    assert {row["method"] for row in space.table("metrics")} == set(methods)
    assert {row["method"] for row in space.table("notes") if "too few rows" in row["note"]} == {"fussy"}
