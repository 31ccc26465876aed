"""A paper's main table: methods by data sets, with marks of significance and mean ranks."""

from dataclasses import replace

from mlcbench.report.blocks import Cell, Entry, Row, Table
from mlcbench.report.captions import mean_words, sentences, variants_caveat
from mlcbench.report.generic import cells, metric_label, number_cell
from mlcbench.report.leads import BETTER, WORSE, leads_over
from mlcbench.report.standings import study_standings
from mlcbench.report.summary import Summary


def results_table(summary: Summary, metric: str) -> Table:
    """The marks set each rival against the focus method, or without one against the best ranked."""
    standings, focus = study_standings(summary, metric), summary.results.study.focus
    ranks = dict(zip(standings.methods, standings.mean_ranks.tolist(), strict=True)) if standings else {}
    ranked = [*dict.fromkeys([*ranks, *summary.ranked_methods])]
    datasets = [d for d in summary.ranked_datasets if any(summary.folds(d, m, metric) for m in ranked)]
    if not datasets:
        return Table(metric, "", [], [])
    methods, subject = [*ranked, *summary.floor], focus or ranked[0]
    rivals, is_tested = [name for name in ranked if name != subject], False
    columns: list[list[Entry]] = []
    for dataset in datasets:
        leads = leads_over(summary, dataset, subject, rivals, metric, all_pairs=not focus)
        is_tested |= any(lead.p is not None for lead in leads.values())
        shown = zip(methods, cells(summary, dataset, methods, metric), strict=True)
        columns.append(
            [replace(c, mark=leads[m].mark) if m in leads and isinstance(c, Cell) else c for m, c in shown]
        )
    rows: list[Row] = [
        [summary.method_label(method), *row, number_cell(ranks.get(method), 2)]
        for method, *row in zip(methods, *columns, strict=True)
        if any(row)
    ]
    caption = f"{metric_label(metric)}: {mean_words(summary, datasets)}, the best in bold."
    caption = sentences(caption, variants_caveat(summary, datasets))
    if is_tested:
        correction = (
            "Holm's correction over its rivals" if focus else "Bonferroni's correction over all pairs"
        )
        caption += (
            f" {BETTER} and {WORSE} mark where {summary.method_label(subject)} is significantly better and "
            f"worse, by a paired test at 5% with {correction} on that data set."
        )
    if standings and (left_out := standings.left_out(summary)):
        caption += f" The mean ranks do not cover everything. {left_out}"
    titles = ["Method", *map(summary.dataset_label, datasets), "Mean rank"]
    return Table(metric, caption, titles, rows).without_empty_columns()
