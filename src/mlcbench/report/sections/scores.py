"""Every metric's mean and spread, for each data set."""

from dataclasses import replace
from typing import Any

from mlcbench.report.blocks import Block, Section, Table
from mlcbench.report.generic import cells, dataset_table, metric_label
from mlcbench.report.results import Results
from mlcbench.report.standings import ranked
from mlcbench.report.summary import Summary, counted, summarise

CAPTION = "mean ± standard deviation over folds, the best in bold. The arrow points towards better."
MOST_OPEN = 3  # with more data sets, only the first table starts open


def section(results: Results) -> Section:
    summary = summarise(results)
    main = ranked(results.methods) or summary.methods
    others = [method for method in summary.methods if method not in main]
    blocks: list[Block] = []
    for dataset in summary.datasets:
        label, variants = summary.dataset_label(dataset), summary.variants(dataset)
        caption = CAPTION if "" in variants else f"the average of its variants; {CAPTION}"
        folded = len(summary.datasets) > MOST_OPEN and dataset != summary.datasets[0]
        table = dataset_table(summary, f"scores_{dataset}", caption, dataset, main, folded=folded)
        blocks.append(replace(_turned(table, f"Metric on {label}"), title=label))
        table = dataset_table(summary, f"scores_{dataset}_unranked", caption, dataset, others, folded=True)
        blocks.append(replace(table, title=f"{label}: {counted(len(table.rows), 'unranked method')}"))
        if variants != [""]:
            blocks.append(_by_variant(summary, dataset, [key for key in variants if key]))
    return Section("Scores", blocks)


def _turned(table: Table, corner: str) -> Table:
    """Twenty metrics fit a page as rows, and not as columns."""
    heading, *rows = map(list, zip(table.columns, *table.rows, strict=True))
    return replace(table, columns=[corner, *map(str, heading[1:])], rows=rows)


def _by_variant(summary: Summary, dataset: str, variants: list[str]) -> Table:
    rows: list[list[Any]] = []
    for variant in variants:
        methods, label = summary.methods_on(dataset, variant), summary.dataset_label(dataset, variant)
        columns = [cells(summary, (dataset, variant), methods, metric) for metric in summary.metrics]
        rows += [
            [label, summary.method_label(method), *row]
            for method, *row in zip(methods, *columns, strict=True)
        ]
    return Table(
        f"scores_{dataset}_variants",
        f"Each variant: {CAPTION}",
        ["Data", "Method", *map(metric_label, summary.metrics)],
        rows,
        folded=True,
        title=f"{summary.dataset_label(dataset)}: {counted(len(variants), 'variant')}",
    ).without_empty_columns()
