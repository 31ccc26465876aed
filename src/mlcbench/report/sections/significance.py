"""Which differences are more than chance: on each data set, and across data sets."""

from itertools import combinations

import numpy as np

from mlcbench.evaluate import significance as tests
from mlcbench.report.blocks import Block, Cell, Entry, Note, Row, Section, Table
from mlcbench.report.captions import bootstrap_caveat, counted_datasets, sentences, unreal, variants_caveat
from mlcbench.report.critical_difference import diagram
from mlcbench.report.generic import digits_for, effect_cell, p_cell
from mlcbench.report.leads import least_holm_p
from mlcbench.report.results import Results
from mlcbench.report.standings import Standings, rankings, study_standings
from mlcbench.report.summary import Summary, summarise


def section(results: Results) -> Section:
    """The leader's paired leads, then the tests across data sets. With a focus, pairs stand elsewhere."""
    summary = summarise(results)
    blocks: list[Block] = []
    main = [standings for standings in rankings(summary) if len(standings.methods) > 1]
    for standings in main:
        blocks += [] if results.study.focus else [_leads(summary, standings)]
        if len(standings.datasets) < tests.FEWEST_DATASETS:
            text = (
                f"Tests across data sets need {tests.FEWEST_DATASETS} that all methods finished. "
                f"The ranking by {standings.metric} has {len(standings.datasets)}, so there is no "
                "Friedman test and no critical-difference diagram for it."
            )
            blocks.append(Note(text))
        if len(standings.datasets) > 1 and not results.study.focus:
            blocks.append(_pairs(summary, standings))

    every = [study_standings(summary, metric) for metric in summary.metrics]
    enough = [s for s in every if s and len(s.methods) > 1 and len(s.datasets) >= tests.FEWEST_DATASETS]
    first = [standings.metric for standings in main]
    for standings in enough:
        if standings.metric in (*first, *results.study.metrics):
            folded = standings.metric not in first
            blocks.append(diagram(summary, standings, folded=folded))
    return Section("Significance", [*blocks, _friedman(summary, enough)])


def _leads(summary: Summary, standings: Standings) -> Table:
    (leader, *rivals), metric = standings.methods, standings.metric
    rows: list[Row] = []
    for rival in *rivals, *summary.floor:
        leads = [summary.difference(dataset, leader, rival, metric) for dataset in standings.datasets]
        if any(leads):
            rows.append(
                [summary.method_label(rival), *(effect_cell(lead, digits_for(metric)) for lead in leads)]
            )
    caption = sentences(
        "Positive is better. The 95% intervals are paired by fold and allow for overlapping training rows; "
        "those in bold exclude zero.",
        bootstrap_caveat(summary, standings),
        variants_caveat(summary, standings.datasets),
    )
    columns = [f"{summary.method_label(leader)} against", *map(summary.dataset_label, standings.datasets)]
    title = f"The lead of {summary.method_label(leader)} in {metric}"
    return Table(f"leads_{metric}", f"{title}. {caption}", columns, rows)


def _pairs(summary: Summary, standings: Standings) -> Table:
    merits, names = standings.merits, list(map(summary.method_label, standings.methods))
    columns, p_values = ["Method", "Against", "Wins", "Ties", "Losses"], []
    if len(standings.datasets) >= tests.FEWEST_DATASETS:
        columns += ["Nemenyi p", "Wilcoxon-Holm p"]
        p_values = [tests.nemenyi(merits), tests.wilcoxon_holm(merits)]
    rows: list[Row] = []
    for a, b in combinations(range(len(names)), 2):
        record = tests.win_tie_loss(merits[:, a] - merits[:, b])
        rows.append([names[a], names[b], *record, *(p_cell(p[a, b]) for p in p_values)])
    caption = f"Mean {standings.metric} compared on {counted_datasets(summary, standings.datasets)}."
    least = least_holm_p(len(rows), len(standings.datasets))
    if p_values and least >= tests.ALPHA:
        caption += f" With so few data sets for so many pairs, no Wilcoxon-Holm p can be below {least:.2f}."
    title = f"Every pair of methods, by {standings.metric}"
    return Table(f"pairs_{standings.metric}", caption, columns, rows, True, title)


def _friedman(summary: Summary, tables: list[Standings]) -> Table:
    rows: list[dict[str, Entry]] = []
    for standings in tables:
        test, (datasets, methods) = tests.friedman(standings.merits), standings.merits.shape
        best = standings.methods[: np.sum(standings.mean_ranks == standings.mean_ranks[0])]
        left_out = [
            *map(summary.method_label, standings.other_methods),
            *map(summary.dataset_label, standings.other_datasets),
        ]
        rows.append(
            {
                **{"Metric": str(standings.metric), "Methods": methods, "Data sets": datasets},
                "Of which": unreal(summary, standings.datasets) or None,
                **{"χ²": Cell(test.chi_squared, digits=2), "F": Cell(test.f, digits=2)},
                **{"Critical F": Cell(test.critical_f, digits=2), "p": p_cell(test.p), "p is": test.basis},
                "CD": Cell(test.critical_difference, digits=2),
                "Best mean rank": ", ".join(map(summary.method_label, best)),
                "Left out": ", ".join(left_out) or None,
            }
        )
    caption = (
        "Friedman's χ² (tie-corrected), Iman and Davenport's F and Nemenyi's critical difference, at 5%."
    )
    return Table.of("friedman", caption, rows, title="Do the methods differ?")
