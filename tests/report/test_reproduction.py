import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.synthetic_results import paper_of, results_of
from mlcbench.errors import InputError
from mlcbench.report.claims.judge import judge
from mlcbench.report.claims.record import claims_table
from mlcbench.report.facts import Share, Slice, StudyFacts
from mlcbench.report.reproduction import compare

A, B = np.array([0.6, 0.7, 0.8, 0.9]), np.array([0.5, 0.61, 0.69, 0.8])
REFERENCE = {(dataset, method): {"map": v} for dataset in "de" for method, v in (("a", A), ("b", B))}
CLAIM = {"id": "wins", "says": "", "test": "better", "method": "a", "than": ["b"], "metrics": ["map"]}


@pytest.fixture
def moved(tmp_path):
    def save(name, values, claim, part=None):
        results = results_of(values, claims=[paper_of(claim | {"datasets": ["d", "e"]})])
        results = replace(results, study=StudyFacts("s", slice=part))
        (tmp_path / name).mkdir(exist_ok=True)
        tables = {"runs": results.runs, "metrics": results.metrics, "claims": claims_table(judge(results))}
        for stem, table in tables.items():
            pq.write_table(table, tmp_path / name / f"{stem}.parquet")
        return tmp_path / name

    def moved(values, reference=REFERENCE, claim=CLAIM, part=None, **tolerances):
        return compare(
            save("new", values, claim, part), save("old", reference, CLAIM), {"default": 0.01} | tolerances
        )

    return moved


def test_a_figure_is_named_once_it_leaves_its_tolerance(moved):
    assert moved(REFERENCE | {("d", "a"): {"map": A + 0.005}}) == []
    assert moved(REFERENCE | {("d", "a"): {"map": A + 0.02}}, map=0.03) == []
    assert moved(REFERENCE | {("d", "a"): {"map": A + 0.02}}) == [
        "d / a / map: 0.7700, was 0.7500 (moved by +0.02, tolerance 0.01)"
    ]


def test_a_broken_method_moves_its_figure_and_its_verdict(moved):
    figure, verdict = moved(REFERENCE | {("e", "a"): {"map": A - 0.4}})
    assert figure.startswith("e / a / map: 0.3500")
    assert verdict == "claim p / wins / e / map / a / b: contradicted, was holds"


def test_a_failure_a_lost_metric_and_a_lost_claim_are_missing(moved):
    failed = moved(REFERENCE | {("d", "a"): {"map": [*A[:3], None]}})
    assert failed[0] == "d / a / map: missing on 1 of 4 folds (failed)"
    assert "d / a / map: missing on 4 of 4 folds (not computed)" in moved({("d", "a"): {"p@1": A}})
    assert moved(REFERENCE, claim=CLAIM | {"id": "other"})[0].endswith("missing, was holds")


def test_a_slice_is_compared_fold_for_fold(moved):
    assert moved({("d", "a"): {"map": A[:1]}, ("d", "b"): {"map": B[:1]}}) == []
    assert moved({("d", "a"): {"map": A[1:2]}})[0].startswith("d / a / map: 0.7000, was 0.6000")


def test_a_slice_keeps_the_verdicts_that_rest_on_the_same_runs(moved):
    whole_d = {key: values for key, values in REFERENCE.items() if key[0] == "d"}
    assert moved(whole_d) == []
    assert moved(whole_d, part=Slice(Share(1, 2), Share(2, 2), Share(1, 1), Share(4, 4))) == []
    assert moved(whole_d, claim=CLAIM | {"test": "no_gain"}) == [
        "claim p / wins / d / map / a / b: contradicted, was holds"
    ]


def test_a_verdict_on_the_edge_may_flip_within_the_tolerance(moved):
    ahead, behind = (REFERENCE | {("d", "a"): {"map": B + step}} for step in (0.001, -0.001))
    assert moved(ahead, behind) == []
    assert len(moved(ahead, behind, default=0.0001)) == 2


def test_a_reference_need_not_have_a_newer_metric(moved):
    assert moved({key: values | {"p@1": A} for key, values in REFERENCE.items()}) == []
    assert moved(REFERENCE | {("d", "c"): {"map": B}}) == [
        "d / c / map: the reference lacks 4 of its 4 folds"
    ]


def test_an_empty_overlap_is_a_failure(moved):
    assert "no run in common" in moved({("other", "a"): {"map": A}})[0]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"runs\.parquet cannot be read"):
        compare(tmp_path, tmp_path, {"default": 0})


@pytest.mark.parametrize(
    "now, before, is_named",
    [
        (("cpu", "float32"), ("cpu", "float32"), True),
        (("cpu", "float32"), ("cuda", "float32"), False),
        (("cpu", "bfloat16"), ("cpu", "bfloat16"), False),
    ],
)
def test_a_network_gets_more_room_only_where_machines_round_differently(
    moved, tmp_path, now, before, is_named
):
    moved(REFERENCE | {("d", "a"): {"map": A + 0.02}})
    for side, (device, precision) in ("new", now), ("old", before):
        runs = pq.read_table(file := tmp_path / side / "runs.parquet").to_pylist()
        parameters = {"parameters": json.dumps({"device": device, "precision": precision})}
        pq.write_table(pa.Table.from_pylist([run | parameters for run in runs]), file)
    assert (
        bool(compare(tmp_path / "new", tmp_path / "old", {"default": 0.01, "network_factor": 8})) == is_named
    )
