from dataclasses import replace
from fnmatch import fnmatchcase
from typing import get_args

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.synthetic_results import change, paper_of, results_of
from mlcbench.errors import InputError
from mlcbench.paths import CONFIG
from mlcbench.report.claims import file
from mlcbench.report.claims.judge import TESTS, judge_claim
from mlcbench.report.claims.record import claims_table
from mlcbench.report.facts import DatasetFacts, Share, Slice, StudyFacts
from mlcbench.report.output.terminal import terminal_summary
from mlcbench.report.sections.claims import section
from mlcbench.report.summary import Summary
from mlcbench.study.settings import read_study

HOLDS, AGAINST, OPEN, NOT_RUN = "holds", "contradicted", "inconclusive", "not run"
MOSTLY, REBUILT, SUBSTITUTE = "mostly holds", "not seen in our reconstruction", "not seen on substitute data"
NOISE = np.array([0.01, -0.01, 0.02, -0.02, 0.0])
SETS = [f"d{n}" for n in range(8)]
AMONG = ["good", "twin", "poor"]


def scores(level, noise):
    return {"micro_f1": level + noise, "hamming_loss": 1 - level - noise, "jaccard": 1 - level + noise}


def history(name, dataset, variant, method):
    if name != "history":
        return None
    epoch = np.tile(np.arange(12), 5)
    fold = np.repeat(np.arange(5), 12)
    flat, steady = 1 + 0.5**epoch + 0.001 * fold, 2 - 0.1 * epoch
    return pa.table({"repeat": 0 * fold, "fold": fold, "epoch": epoch, "flat": flat, "steady": steady})


def made_up():
    """good ≈ twin > poor on eight data sets, by more as labels grow; jaccard says the opposite."""
    values = {("single", "good"): scores(0.8, NOISE[:1]), ("single", "poor"): scores(0.5, NOISE[:1])}
    for number, dataset in enumerate(SETS):
        values[dataset, "good"] = scores(0.8, NOISE)
        values[dataset, "twin"] = scores(0.799, -NOISE)
        values[dataset, "poor"] = scores(0.6 - 0.02 * number, NOISE[::-1])
    values["d0", "broken"] = {"micro_f1": [0.9, 0.9, 0.9, 0.9, None]}
    for rate in (1, 2):
        values["d0", "good", f"missing={rate}"] = scores(0.8 - 0.1 * rate, NOISE * rate)
    results = results_of(values, artefact=history)
    for number, dataset in enumerate(SETS):
        results.datasets[dataset].profile["labels"] = 10 * 2**number
    change(results.datasets, "single", ranked=False)
    results.datasets["absent"] = DatasetFacts(not_run="Put absent.csv in resources/.", ranked=False)
    return results


@pytest.fixture(scope="module")
def summary():
    return Summary(made_up())


def judged(summary, test, **keys):
    claim = {"id": "c", "says": "...", "test": test, "method": "good", "metrics": ["micro_f1"]} | keys
    paper = paper_of(claim)
    return judge_claim(summary, paper, paper.claims[0])


D0 = {"datasets": ["d0"]}
SWEEP = {"along": {"variants": ["", "missing=1", "missing=2"]}} | D0
THREE = {"metrics": ["micro_f1", "hamming_loss", "jaccard"]}
HISTORY = {"artefact": "history"} | D0
CASES = [
    ("better", {"than": ["poor"], "metrics": ["micro_f1", "hamming_loss"]}, HOLDS),
    ("better", {"than": ["poor", "twin"]}, OPEN),
    ("better", {"than": ["poor", "twin", ["poor", "twin"]]}, MOSTLY),
    ("better", {"than": [["poor", "twin"]]}, HOLDS),
    ("better", {"than": ["poor"]} | THREE, AGAINST),
    ("better", {"than": ["poor"], "require": "most"} | THREE, HOLDS),
    ("better", {"than": ["poor"], "datasets": ["single"]}, OPEN),
    ("better", {"than": ["poor"], "datasets": ["absent", "unknown"]}, NOT_RUN),
    ("better", {"than": ["broken", "unknown"]} | D0, NOT_RUN),
    ("better", {"than": ["poor"], "variant": "labels=8"}, NOT_RUN),
    ("better", {"than": ["poor"], "metrics": ["map"]}, NOT_RUN),
    ("better", {"than": ["poor"], "across": True}, HOLDS),
    ("better", {"than": ["poor"], "across": True, "datasets": SETS[:5]}, OPEN),
    ("no_gain", {"than": ["twin"]}, HOLDS),
    ("no_gain", {"than": ["poor"]}, AGAINST),
    ("no_gain", {"than": ["good"], "method": "poor"}, HOLDS),
    ("no_gain", {"than": ["poor"], "datasets": ["single"]}, OPEN),
    ("no_difference", {"than": ["twin"]}, HOLDS),
    ("no_difference", {"than": ["good"], "method": "poor"}, AGAINST),
    ("no_difference", {"than": ["twin"], "margin": 0.001}, OPEN),
    ("no_difference", {"than": ["poor"], "margin": 0.5}, HOLDS),
    ("best", {"than": ["poor"]}, HOLDS),
    ("best", {"than": ["poor", "twin"]}, OPEN),
    ("best", {"than": ["good", "twin"], "method": "poor"}, AGAINST),
    ("wins_most", {"than": ["poor"], "across": True} | THREE, HOLDS),
    ("wins_most", {"than": ["poor"], "metrics": ["micro_f1", "jaccard"]}, AGAINST),
    ("wins_most", {"than": ["poor"], "datasets": ["single"]}, OPEN),
    ("wins_most", {"than": ["poor"], "datasets": ["single"], "margin": 0.4}, OPEN),
    ("wins_most", {"than": ["twin"]}, OPEN),
    ("best_on_most", {"than": ["good", "poor"], "method": "twin"} | THREE, OPEN),
    ("best_on_most", {"than": ["good", "twin"], "method": "poor"} | THREE, AGAINST),
    ("differ", {"among": AMONG}, HOLDS),
    ("differ", {"among": AMONG, "datasets": SETS[:4]}, OPEN),
    ("differ", {"among": [*AMONG, "unknown"]}, NOT_RUN),
    ("ranks_above", {"among": AMONG}, HOLDS),
    ("ranks_above", {"among": AMONG, "method": "twin", "datasets": SETS[:5]}, OPEN),
    ("ranks_above", {"among": AMONG, "method": "poor"}, AGAINST),
    ("ranks_above", {"among": AMONG, "method": "twin", "than": ["poor"]}, HOLDS),
    ("nemenyi_above", {"among": AMONG, "than": ["poor"]}, HOLDS),
    ("nemenyi_above", {"among": AMONG, "than": ["twin"]}, OPEN),
    ("nemenyi_above", {"among": AMONG, "than": ["poor"], "metrics": ["jaccard"]}, AGAINST),
    ("nemenyi_tied", {"among": AMONG, "than": ["twin"]}, HOLDS),
    ("nemenyi_tied", {"among": AMONG, "than": ["poor"]}, AGAINST),
    ("nemenyi_tied", {"among": AMONG}, AGAINST),
    ("nemenyi_above", {"among": AMONG}, OPEN),
    ("nemenyi_tied", {"among": AMONG, "than": ["twin"], "datasets": SETS[:2]}, OPEN),
    ("trend", {"gets": "worse", "metrics": ["micro_f1", "hamming_loss"]} | SWEEP, HOLDS),
    ("trend", {"gets": "better"} | SWEEP, AGAINST),
    ("trend", {"gets": "worse", "along": {"methods": AMONG}}, HOLDS),
    ("trend", {"gets": "worse", "along": {"methods": AMONG[:2]}}, OPEN),
    ("trend", {"gets": "better", "along": "label_count", "than": ["poor"]}, HOLDS),
    ("trend", {"gets": "better", "along": "label_count", "than": ["poor"], "datasets": SETS[:2]}, OPEN),
    ("trend", {"gets": "better", "along": "label_count", "than": ["poor"]} | D0, NOT_RUN),
    ("value", {"stated": 0.805, "tolerance": 0.01}, HOLDS),
    ("value", {"stated": 0.82, "tolerance": 0.01}, OPEN),
    ("value", {"stated": 0.9, "tolerance": 0.01}, AGAINST),
    ("value", {"at_least": 0.79}, OPEN),
    ("value", {"at_most": 0.9}, HOLDS),
    ("value", {"than": ["poor"], "relative": True, "stated": 33.3, "tolerance": 0.1} | D0, HOLDS),
    ("value", {"statistic": "each", "at_most": 0.8}, OPEN),
    ("value", {"statistic": "each", "at_most": 0.7}, AGAINST),
    ("value", {"at_least": 0.9, "datasets": ["single"]}, OPEN),
    ("value", {"statistic": "each", "at_most": 0.9}, HOLDS),
    ("artefact", {"column": "flat", "statistic": "mean", "than": ["twin"], "at_least": 1} | HISTORY, AGAINST),
    ("artefact", {"column": "flat", "at_least": 1} | HISTORY, HOLDS),
    ("artefact", {"column": "steady", "at_least": 1} | HISTORY, AGAINST),
    ("artefact", {"column": "steady", "at_least": 1, "rows": {"epoch": 0}} | HISTORY, HOLDS),
    ("artefact", {"column": "steady", "statistic": "mean", "at_least": 1.4} | HISTORY, HOLDS),
    ("artefact", {"column": "flat", "statistic": "fall", "at_least": 0.4} | HISTORY, HOLDS),
    ("artefact", {"column": "flat", "statistic": "late_fall", "at_most": 0.1} | HISTORY, HOLDS),
    ("artefact", {"column": "steady", "statistic": "late_fall", "at_most": 0.1} | HISTORY, AGAINST),
    ("artefact", {"column": "repeat", "statistic": "late_fall", "at_most": 0.1} | HISTORY, OPEN),
    (
        "artefact",
        {"column": "flat", "statistic": "rank_correlation", "with": "epoch", "at_least": 0} | HISTORY,
        AGAINST,
    ),
    ("artefact", {"column": "nothing", "at_least": 0} | HISTORY, NOT_RUN),
    ("artefact", {"column": "flat", "at_least": 0, "artefact": "nothing"}, NOT_RUN),
    ("profile", {"field": "labels", "at_least": 10}, HOLDS),
    ("profile", {"field": "labels", "at_most": 100}, AGAINST),
    ("untestable", {"reason": "No data."}, NOT_RUN),
]


@pytest.mark.parametrize("test, keys, verdict", CASES)
def test_verdicts(summary, test, keys, verdict):
    assert judged(summary, test, **keys).verdict == verdict


def test_the_file_the_code_and_these_tests_know_the_same_tests():
    assert set(get_args(file.Test)) == set(TESTS) == {case[0] for case in CASES}


def test_a_row_carries_the_effect_its_interval_and_what_it_rests_on():
    results = made_up()
    change(results.datasets, "d0", nature="synthetic")
    change(results.methods, "poor", basis="stand-in", candidates=10)
    summary = Summary(results)
    claim = judged(summary, "better", than=["poor"], datasets=["d0", "single", "absent"], substitute=True)
    folds, single, absent = claims_table([claim]).to_pylist()
    assert folds["interval"][0] < folds["effect"] == pytest.approx(0.2)
    assert (folds["budget"], folds["basis"]) == ("search of 1 to 10 settings", "stand-in: poor")
    assert folds["data"] == "substitute protocol; synthetic: d0"
    assert (single["verdict"], single["effect"], single["interval"]) == (OPEN, pytest.approx(0.3), None)
    assert (absent["verdict"], absent["effect"]) == (NOT_RUN, None)
    assert absent["detail"] == "the files of absent were not supplied"


@pytest.mark.parametrize(
    "basis, nature, keys, verdict",
    [
        ("standard", "real", {}, AGAINST),
        ("stand-in", "real", {}, REBUILT),
        ("reconstructed", "real", {}, REBUILT),
        ("standard", "substitute", {}, SUBSTITUTE),
        ("standard", "real", {"substitute": True}, SUBSTITUTE),
    ],
)
def test_only_the_papers_own_methods_and_data_can_contradict_it(basis, nature, keys, verdict):
    results = made_up()
    change(results.methods, "good", basis=basis)
    change(results.datasets, "d0", nature=nature)
    assert judged(Summary(results), "better", method="poor", than=["good"], **D0, **keys).verdict == verdict


def test_a_narrow_loss_contradicts_one_check_but_not_one_of_many():
    values = {(d, "good"): scores(0.8, 0 * NOISE) for d in SETS} | {
        (d, "b"): scores(0.8, NOISE) for d in SETS
    }
    summary = Summary(results_of(values | {("d0", "b"): scores(0.835, NOISE)}))
    assert judged(summary, "better", than=["b"], **D0).verdict == AGAINST
    many = judged(summary, "better", than=["b"])
    assert many.verdict == OPEN and many.checks[0].finding.detail == "allowing for 8 comparisons"


@pytest.mark.parametrize(
    "cut, keys, verdict",
    [
        ("folds", D0, NOT_RUN),
        ("variants", D0, NOT_RUN),
        ("datasets", {}, NOT_RUN),
        ("datasets", {"datasets": ["d0", "left_out"]}, NOT_RUN),
        ("datasets", D0, HOLDS),
        ("methods", {"than": ["poor", "left_out"]}, NOT_RUN),
        ("methods", {}, HOLDS),
    ],
)
def test_a_slice_judges_only_claims_that_it_covers_whole(cut, keys, verdict):
    shares = {
        kind: Share(1 if kind == cut else 2, 2) for kind in ("datasets", "methods", "variants", "folds")
    }
    results = replace(made_up(), study=StudyFacts("s", slice=Slice(**shares)))
    assert judged(Summary(results), "better", **{"than": ["poor"]} | keys).verdict == verdict


def test_the_added_floor_decides_no_claim():
    results = made_up()
    change(results.methods, "poor", floor=True, ranked=False)
    assert judged(Summary(results), "better", than=["poor"]).verdict == NOT_RUN
    assert judged(Summary(results), "nemenyi_above", among=AMONG, than=["poor"]).verdict == NOT_RUN
    assert judged(Summary(results), "differ", among=AMONG).verdict == NOT_RUN


def test_our_own_hypotheses_stand_apart():
    claim = {"says": "", "test": "better", "method": "good", "metrics": ["micro_f1"]}
    paper = paper_of(
        claim | {"id": "a", "than": ["poor"]}, claim | {"id": "b", "than": ["twin"], "hypothesis": True}
    )
    results = replace(made_up(), claims=[paper])
    theirs, ours, _ = section(results).blocks
    assert (theirs.title, [row[1] for row in ours.rows]) == ("p: 1 holds", [OPEN])
    assert terminal_summary(results).endswith("Claims: 1 holds\n\nOur own hypotheses: 1 inconclusive")


def test_a_count_of_cells_is_not_shown_as_a_lead():
    claim = {"id": "a", "says": "", "test": "wins_most", "method": "good", "than": ["poor"]}
    paper = paper_of(claim | {"metrics": ["micro_f1"], "datasets": ["d0"]})
    (row,) = section(replace(made_up(), claims=[paper])).blocks[0].rows
    assert row[2].startswith("On d0: wins 1, ties 0 and loses 0")


def test_a_trend_is_the_change_from_first_step_to_last(summary):
    (only,) = judged(summary, "trend", gets="worse", **SWEEP).checks
    assert only.finding.effect.value == pytest.approx(-0.2)


def test_a_test_across_data_sets_names_those_it_left_out(summary):
    (only,) = judged(summary, "differ", among=AMONG, datasets=[*SETS, "single"]).checks
    assert "8 data sets, without single" in only.finding.detail


@pytest.mark.parametrize(
    "test, keys, message",
    [
        ("beter", {}, "did you mean 'better'"),
        ("better", {}, "'than' is required"),
        ("better", {"then": ["a"]}, "did you mean 'than'"),
        ("value", {"stated": 1}, "tolerance"),
        ("value", {}, "a range is required"),
        ("best", {"than": ["a"], "across": True}, "applies only to"),
        ("better", {"than": ["a"], "metrics": ["micro_f"]}, "did you mean 'micro_f1'"),
        ("better", {"than": ["a"], "metrics": [["micro_f1", "hamming_loss"]]}, "cannot be averaged"),
        ("ranks_above", {"among": AMONG, "method": AMONG}, "single methods"),
    ],
)
def test_a_mistake_in_a_claims_file_is_named(summary, test, keys, message):
    with pytest.raises(InputError, match=message):
        judged(summary, test, **keys)


@pytest.mark.parametrize("path", sorted((CONFIG / "studies").glob("*.yaml")), ids=lambda path: path.stem)
def test_a_papers_claims_name_only_what_its_study_has(summary, path):
    """A misspelt name would otherwise read as an honest "not run"."""
    study = read_study([path])
    methods = {entry.name for entry in study.methods}
    variants = {entry.name: entry.variants.by_key() for entry in study.datasets}
    for paper in (file.read_claims(name, path.parent) for name in study.claims):
        assert len({claim.id for claim in paper.claims}) == len(paper.claims)
        for claim in paper.claims:
            for one in judge_claim(summary, paper, claim).checks:
                assert set(one.case.methods()) <= methods, claim.id
            for dataset in claim.datasets:
                assert any(fnmatchcase(key, claim.variant or "*") for key in variants[dataset]), claim.id
