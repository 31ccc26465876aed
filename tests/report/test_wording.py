"""Tables and sentences say what their figures rest on, and always show the floor."""

import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.synthetic_results import change, random_cells, results_of
from mlcbench.evaluate.rules import Decision
from mlcbench.report.blocks import Cell, Figure, Table
from mlcbench.report.doubts import doubts
from mlcbench.report.facts import MethodFacts, ReplayFacts, Share, Slice, SplitFacts, StudyFacts
from mlcbench.report.generic import difference_table
from mlcbench.report.manuscript.build import manuscript
from mlcbench.report.output.figures import render
from mlcbench.report.output.latex import as_latex
from mlcbench.report.output.page import render_ranking
from mlcbench.report.output.tables import as_markdown
from mlcbench.report.output.terminal import terminal_summary
from mlcbench.report.sections import (
    ablations,
    errors,
    focus,
    methods,
    published,
    ranking,
    replays,
    significance,
)
from mlcbench.report.summary import Summary
from mlcbench.stages.evaluate import NOT_TUNED
from mlcbench.stages.replays import SCHEMA

AP = "average_precision"
METRICS = [AP, "micro_f1"]


def with_floor(datasets, names, metrics=METRICS, **study):
    results = results_of(random_cells(datasets, [*names, "prior"], metrics), study=StudyFacts("s", **study))
    change(results.methods, "prior", floor=True, ranked=False)
    return results


def tables_of(section):
    return {block.name: block for block in section.blocks if isinstance(block, Table)}


def paper_file(results, name):
    return manuscript(Summary(results))[name].decode()


def test_tables_of_leads_end_with_the_floor_which_changes_no_test():
    results = with_floor([*"defgh"], ["a", "b", "part"], focus="a")
    change(results.methods, "part", ranked=False, ablates="a")
    summary, tables = Summary(results), tables_of(focus.section(results))
    lead = summary.mean("d", "a", AP) - summary.mean("d", "prior", AP)

    rival, floor = tables[f"focus_{AP}"].rows
    assert floor[0] == "prior (floor)" and floor[1].value == pytest.approx(lead)
    assert (floor[1].note, floor[1].best) == ("", False)
    assert rival[1].note == f"p = {summary.difference('d', 'a', 'b', AP).p:.2g}"
    across = tables[f"focus_across_{AP}"]
    assert across.rows[-1][0] == "prior (floor)" and across.rows[-1][-1] is None
    assert "over its 1 comparison." in across.caption and "of 5 comparisons" in focus.headlines(summary)[0]

    (ablation,) = ablations.ablation_tables(summary)
    assert ablation.rows[2][1:] == ["prior (floor)", ablation.rows[2][2], None]
    assert difference_table(summary, "t", "", [("a", "b")], [AP], ["d"]).rows[1][2] == "prior (floor)"
    unfocused = tables_of(significance.section(replace(results, study=StudyFacts("s"))))
    assert unfocused[f"leads_{AP}"].rows[-1][0] == "prior (floor)"


def test_published_figures_stand_beside_the_floor_and_spans_in_time_are_no_folds():
    results = with_floor(["science"], ["llsf"], [AP])
    change(results.datasets, "science", profile={"labels": 40})
    table = published.section(results).blocks[0]
    row = dict(zip(table.columns, table.rows[0], strict=True))
    assert row["prior (floor)"].value == Summary(results).mean("science", "prior", AP)
    change(results.datasets, "science", split=SplitFacts("time", folds=5))
    assert not published.section(replace(results)).blocks[0].rows


def test_a_method_that_lost_a_fold_has_no_lead():
    results = results_of({("d", "a"): {AP: [0.9, 0.8, None]}, ("d", "b"): {AP: [0.5, 0.6, 0.7]}})
    assert Summary(results).difference("d", "a", "b", AP) is None


def test_an_average_of_variants_is_not_passed_off_as_the_data_set():
    cells = random_cells(["d"], ["a", "b", "part"], METRICS)
    cells = {(*place, f"missing={share}"): one for place, one in cells.items() for share in (0.2, 0.4)}
    results = results_of(cells, study=StudyFacts("s", focus="a"))
    change(results.methods, "part", ranked=False, ablates="a")
    texts = [paper_file(results, f"tables/{name}.tex") for name in (AP, "ablation_a")]
    texts += [terminal_summary(results), tables_of(focus.section(results))[f"focus_{AP}"].caption]
    for text in texts:
        assert "For d, each fold is the average of the variants missing=0.2, missing=0.4." in text


def test_counts_over_data_sets_say_how_many_are_not_real():
    results = with_floor([*"defgh"], ["a", "b"])
    change(results.datasets, "d", nature="synthetic")
    tables, words = tables_of(significance.section(results)), "5 data sets (1 synthetic)"
    assert words in tables[f"pairs_{AP}"].caption and words in ranking.section(results).blocks[0].text
    assert "1 synthetic" in tables["friedman"].rows[0]
    results = replace(results, study=StudyFacts("s", focus="a"))
    assert words in paper_file(results, f"tables/focus_across_{AP}.tex")


def test_a_table_keeps_its_title_and_a_panel_its_marks_outside_the_page():
    subject = "mlsmote_clml (reconstructed) on support_tickets (synthetic)"
    table = Table("t", "The lowest F1 comes first.", ["F1"], [[Cell(0.5)]], title=f"Each label: {subject}")
    assert "(synthetic). The lowest" in as_markdown(table) and "(synthetic). The lowest" in as_latex(table)
    figure, _ = errors._calibration({subject: [(0.1, 0.1, 10), (0.9, 0.8, 10)]})
    assert isinstance(figure, Figure) and b"(synthetic)" in render(figure)[0]


def test_the_decision_rule_is_stated_only_of_the_fits_that_followed_it():
    results = results_of(random_cells(["d"], ["a", "b"], METRICS) | random_cells(["d"], ["c"], ["micro_f1"]))
    for name in results.methods:
        change(results.methods, name, decision=Decision("held_out"))
    note = results.notes.to_pylist()[0] | {"method": "b", "note": f"{NOT_TUNED}: too few rows"}
    results = replace(results, notes=pa.Table.from_pylist([note]))
    protocol, terminal = paper_file(results, "protocol.tex"), terminal_summary(results)
    assert "For a and b, labels are chosen by one threshold" in protocol
    assert "For c, labels are chosen by the method's own rule." in protocol
    assert "training rows) for a, b; own (the method's own rule) for c." in terminal
    for text in protocol, terminal:
        assert "In 1 fit of b, no threshold could be tuned" in text


def test_the_paper_describes_a_single_split_as_it_was():
    results = results_of(random_cells(["d"], ["a", "b"], METRICS, folds=1))
    change(results.datasets, "d", split=SplitFacts("random", test_share=0.125))
    change(results.methods, "a", by_dataset={"absent": MethodFacts("a")})
    protocol = paper_file(results, "protocol.tex")
    assert r"tests 12.5\% of the rows" in protocol and "absent" not in protocol
    assert "standard deviation" not in paper_file(results, f"tables/{AP}.tex")


def test_a_parameter_that_only_one_data_set_has_is_listed():
    results = results_of(random_cells(["d"], ["a"], METRICS))
    change(results.methods, "a", by_dataset={"d": MethodFacts("a", {"alpha": 1.0, "depth": 3})})
    assert tables_of(methods.section(results))["parameters"].rows[1] == ["a, on d", "depth = 3; no search"]


def test_a_nested_parameters_default_counts_among_the_values_tried():
    results = results_of(random_cells(["d"], ["a"], METRICS))
    change(results.methods, "a", params={"resample": {"k": 5}}, grid={"resample__k": [1, 2, 3]})

    def details(chosen):
        runs = pa.Table.from_pylist(
            [run | {"chosen": json.dumps(chosen)} for run in results.runs.to_pylist()]
        )
        return [doubt.detail for doubt in doubts(Summary(replace(results, runs=runs)))]

    assert details({"resample__k": 3}) == []
    assert details({}) == ["resample__k = 5, the greatest, in 5 of 5 fits"]


@pytest.mark.parametrize("variant", ["", "missing=0.5"])
def test_a_replay_is_shown_where_its_method_ran_and_passed_over_if_a_slice_lacks_that(variant):
    entries = [ReplayFacts("best_on_test", [name]) for name in ("absent", "a")]
    cells = {place: {AP: np.full(2, 0.5)} for place in (("d", "a", variant), ("d", "b", ""))}
    results = results_of(cells, study=StudyFacts("s", replays=entries))
    shared = {"replay": 1, "kind": "best_on_test", "setting": "{}", "optimistic_value": 0.6}
    optimistic = pa.Table.from_pylist([row | shared for row in results.metrics.to_pylist()], SCHEMA)
    tables = tables_of(replays.section(replace(results, optimistic=optimistic)))
    assert tables["optimistic_2_best_on_test"].rows[2][3].value == pytest.approx(0.1)


def test_a_notebooks_ranking_says_what_it_leaves_out():
    part = Slice(*[Share(1, 1)] * 3, folds=Share(2, 5))
    cells = random_cells(["d"], ["a", "b"], METRICS, folds=2) | {("d", "<c>"): "failed"}
    shown = render_ranking(results_of(cells, study=StudyFacts("s", slice=part)))
    assert "2 of 5 folds" in shown and "data sets: &lt;c&gt;." in shown
