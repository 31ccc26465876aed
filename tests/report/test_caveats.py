import json
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.synthetic_results import change, random_cells, results_of
from mlcbench.evaluate.rules import Decision
from mlcbench.report.blocks import Table
from mlcbench.report.build import build_report
from mlcbench.report.doubts import doubts
from mlcbench.report.output.terminal import terminal_summary
from mlcbench.report.sections import ranking, scores, significance
from mlcbench.report.standings import rankings
from mlcbench.report.summary import Summary

NOISE = np.array([0.01, -0.01, 0.02, -0.02, 0.0])
LEVELS = {"strong": 0.8 + NOISE, "level": 0.601 - NOISE, "weak": 0.5 + NOISE, "prior": 0.6 + NOISE}


@pytest.fixture
def results():
    values = {("d", name): {"average_precision": v, "micro_f1": v} for name, v in LEVELS.items()}
    values["d", "labels_only"] = {"micro_f1": 0.3 + NOISE}
    results = results_of(values | {("views", "strong"): "failed", ("views", "prior"): "declined"})
    change(results.methods, "prior", floor=True, ranked=False)
    return results


def signs(results):
    return {(doubt.kind, doubt.method): doubt.detail for doubt in doubts(Summary(results))}


def test_methods_that_do_not_beat_prior_are_named_in_the_page_and_the_terminal(results, tmp_path):
    assert signs(results) == {
        ("Does not beat prior", "weak"): "average_precision 0.500 against 0.600",
        ("Does not beat prior", "labels_only"): "micro_f1 0.300 against 0.600",
        ("Not clearly ahead of prior", "level"): (
            "average_precision 0.601 against 0.600; the paired interval includes zero"
        ),
    }
    assert "Does not beat prior: weak on d; labels_only on d\n" in build_report(results, tmp_path).summary
    first_section = (tmp_path / "report.html").read_text("utf-8").split("<h2>")[1]
    assert re.search("Does not beat prior</td><td[^>]*>weak<", first_section)


def test_a_method_that_predicts_almost_nothing_is_named_but_prior_is_not(results):
    rows = [
        row | {"predicted": 1} if row["method"] in ("strong", "prior") else row
        for row in results.labels.to_pylist()
    ]
    found = signs(replace(results, labels=pa.Table.from_pylist(rows)))
    assert found["Predicts almost nothing", "strong"] == "4 labels, where the test rows have 837"
    assert [method for kind, method in found if kind == "Predicts almost nothing"] == ["strong"]


def test_a_network_that_had_not_converged_is_named(results):
    def artefact(name, dataset, variant, method):
        if (name, dataset, method) == ("unconverged", "d", "strong"):
            return pa.table({"repeat": [0, 0], "fold": [1, 3], "reason": ["time ran out", "it still rose"]})

    results = replace(results, artefact=artefact)
    found = signs(results)
    assert found["Stopped before it converged", "strong"] == "2 of 5 fits; in the first, time ran out"
    assert "Stopped before it converged: strong on d\n" in terminal_summary(results)


@pytest.mark.parametrize(
    "grid, chosen, expected",
    [
        ([0.1, 1, 10], [10, 10, 10, 10, 1], "alpha = 10, the greatest, in 4 of 5 fits"),
        ([1.0, 2, 4], [None] * 5, "alpha = 1, the least, in 5 of 5 fits"),  # the default was kept
        ([0.1, 1, 10], [10, 10, 10, 0.1, 0.1], None),
        ([0.1, 1, 10], [1] * 5, None),
        ([0.1, 0.2, 0.4], [0.4] * 5, None),  # the default, 1, lies beyond it
        ([0, 1, 10], [0] * 5, None),
        ([1, 10], [10] * 5, None),
        (["a", "b", "c"], ["a"] * 5, None),
    ],
)
def test_a_search_that_keeps_ending_on_one_edge_is_named(results, grid, chosen, expected):
    change(results.methods, "strong", grid={"alpha": grid})
    choices = [json.dumps({} if value is None else {"alpha": value}) for value in chosen]
    runs = pa.Table.from_pylist([run | {"chosen": choices[run["fold"]]} for run in results.runs.to_pylist()])
    assert (
        signs(replace(results, runs=runs)).get(("Search ends on the edge of its grid", "strong")) == expected
    )


def test_the_floor_is_shown_but_never_ranked_tested_or_best(results):
    summary = Summary(results)
    (standings,) = rankings(summary)
    assert standings.methods == ["strong", "level", "weak"]
    assert ranking.ranking_table(summary, standings).rows[-1][:2] == [None, "prior (floor)"]
    assert scores.section(results).blocks[0].columns[-1] == "prior (floor)"
    tables = [block for block in significance.section(results).blocks if isinstance(block, Table)]
    assert [table.name for table in tables if "prior" in str(table)] == ["leads_average_precision"]
    assert "declined" not in terminal_summary(results)

    beaten = results_of({("d", name): {"map": LEVELS[name]} for name in ("weak", "prior")})
    change(beaten.methods, "prior", floor=True, ranked=False)
    assert not any(cell.best for cell in scores.section(beaten).blocks[0].rows[0][1:])


def test_copies_leaks_and_the_decision_rule_are_stated(results):
    change(results.datasets, "d", leaked_rows=513, leaks={"n": "is a running number"})
    for name in results.methods:
        change(
            results.methods, name, decision=Decision("top_k", k=2) if name == "weak" else Decision("held_out")
        )
    terminal = terminal_summary(results)
    assert "On d, the split tests 513 rows with the features of a training row" in terminal
    assert "Left out of the features of d: n, which is a running number." in terminal
    assert "tuned for micro_f1 on held-out training rows) for strong, level; top_k (the 2" in terminal


def test_a_single_split_gets_a_paired_bootstrap_interval_and_says_what_it_leaves_out():
    shared = np.random.default_rng(0).normal(0, 0.05, 200)  # hard test rows are hard for both
    own = {"a": np.tile([0.002, -0.002], 100), "b": 0}

    def artefact(name, dataset, variant, method):
        return pa.table({"repeat": [0] * 200, "fold": [0] * 200, "map": 0.5 + shared + own[method]})

    results = results_of({("d", "a"): {"map": [0.51]}, ("d", "b"): {"map": [0.5]}}, artefact=artefact)
    lead = Summary(results).difference("d", "a", "b", "map")
    assert lead.interval == pytest.approx((0.01 - 1.97 * 0.002, 0.01 + 1.97 * 0.002), abs=1e-4)
    assert Summary(results).mean("d", "a", "map") == 0.51
    headline = ranking.section(results).blocks[0].text
    assert "interval separates it from b" in headline and "not other training rows or seeds" in headline


def test_a_study_without_a_papers_claims_gets_none_of_its_sections(tmp_path):
    values = random_cells(["d"], ["joint_embedding", "ml_elm", "lsan"], ["average_precision", "p@1"])
    build_report(results_of(values | random_cells(["views"], ["bimodal_logistic"], ["map"])), tmp_path)
    assert "paper" not in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("kind", "test_rows", "replaces", "words"),
    [
        ("stratified", 20, False, ["On d, the data's own training and test parts were pooled"]),
        ("random", 20, True, ["On d, the data's own training and test parts were pooled"]),
        ("random", 0, True, ["On d, the study's split replaces the published one"]),
        ("given", 20, False, []),
        ("stratified", 0, False, []),
    ],
)
def test_a_split_that_tests_other_rows_than_the_datas_own_is_named(results, kind, test_rows, replaces, words):
    data = results.datasets["d"]
    split, profile = replace(data.split, kind=kind), data.profile | {"test_rows": test_rows}
    change(results.datasets, "d", split=split, profile=profile, replaces_published=replaces)
    assert re.findall(r"On d, .*?(?:pooled|published one)", terminal_summary(results)) == words
