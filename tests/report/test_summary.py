from dataclasses import replace

import numpy as np
import pytest

from benchmarks.synthetic_results import change, random_cells, results_of
from mlcbench.evaluate.significance import corrected_mean
from mlcbench.report.blocks import Cell
from mlcbench.report.critical_difference import cliques
from mlcbench.report.facts import SplitFacts, StudyFacts
from mlcbench.report.generic import cells
from mlcbench.report.standings import rankings
from mlcbench.report.summary import Summary

A, B = np.array([0.5, 0.62, 0.7, 0.81]), np.array([0.4, 0.5, 0.65, 0.7])


def test_a_lead_is_paired_corrected_and_positive_when_better():
    summary = Summary(
        results_of({("d", "a"): {"map": A, "one_error": A}, ("d", "b"): {"map": B, "one_error": B}})
    )
    assert summary.estimate("d", "a", "map").spread == pytest.approx(A.std(ddof=1))
    assert summary.difference("d", "a", "b", "map") == corrected_mean(A - B, 20 / 80)
    assert summary.difference("d", "a", "b", "one_error") == corrected_mean(B - A, 20 / 80)


def test_variants_are_averaged_within_folds_and_add_no_samples():
    values = {("d", m, f"classes={n}"): {"map": v} for m, v in (("a", A), ("b", B)) for n in range(10)}
    lead = Summary(results_of(values)).difference("d", "a", "b", "map", "classes=*")
    assert lead.interval == pytest.approx(corrected_mean(A - B, 0.25).interval)


def test_repeats_of_a_given_split_give_no_interval():
    results = results_of({("d", "a"): {"map": A}})
    change(results.datasets, "d", split=SplitFacts("given", repeats=3))
    effect = Summary(results).effect("d", {(0, 0): 0.1, (1, 0): 0.11, (2, 0): 0.12})
    assert (effect.value, effect.interval) == (pytest.approx(0.11), None)


def test_a_method_that_lost_a_fold_is_flagged_and_is_never_the_best():
    values = {("d", "a"): {"map": [0.9, 0.9, None, 0.9]}, ("d", "b"): {"map": B}, ("d", "c"): {"map": A}}
    summary = Summary(results_of(values | {("d", "e"): "timeout"}))
    lucky, _, best, absent = cells(summary, "d", list("abce"), "map")
    assert lucky == Cell(0.9, 0.0, best=False, note="some folds only")
    assert best.best and absent == "timeout"
    assert summary.mean("d", "a", "map") is None


@pytest.mark.parametrize(
    "holes, without",
    [([("d1", "m0"), ("d2", "m0")], ([], ["m0"])), ([("d1", "m0"), ("d1", "m1")], (["d1"], []))],
)
def test_the_ranking_is_the_largest_table_without_a_hole(holes, without):
    values = random_cells(["d0", "d1", "d2"], ["m0", "m1", "m2", "m3"], ["map"]) | dict.fromkeys(
        holes, "failed"
    )
    (table,) = rankings(Summary(results_of(values)))
    assert (table.other_datasets, table.other_methods) == without
    assert np.isfinite(table.merits).all()


def test_ablations_stay_out_and_two_view_data_is_ranked_on_its_own():
    values = random_cells(["tabular"], ["a", "b", "ablation"]) | random_cells(["views"], ["c", "d"], ["map"])
    results = results_of(values | {("views", "a"): "declined", ("tabular", "c"): "declined"})
    change(results.methods, "ablation", ranked=False)
    results = replace(results, study=StudyFacts("made_up", metrics=["micro_f1"]))
    found = [(table.metric, table.datasets, set(table.methods)) for table in rankings(Summary(results))]
    assert found == [("average_precision", ["tabular"], {"a", "b"}), ("map", ["views"], {"c", "d"})]


def test_bars_join_the_longest_runs_within_the_critical_difference():
    assert cliques([1.0, 1.5, 2.0, 2.9, 5.0], 1.0) == [(0, 2), (2, 3)]
