"""Every metric's mean and spread, for each data set."""

from dataclasses import replace

from mlcbench.report.blocks import Row, Section, Table
from mlcbench.report.captions import mean_words
from mlcbench.report.generic import dataset_table, method_rows, metric_label
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, counted, summarise

MOST_OPEN = 3  # with more data sets, only the first table starts open


def section(results: Results) -> Section:
    """For each data set, a table of the ranked methods, one of the others, and one of the variants."""
    summary = summarise(results)
    main = summary.ranked_methods or summary.methods
    others = [method for method in summary.methods if method not in main]
    tables = []
    for dataset in summary.datasets:
        label = summary.dataset_label(dataset)
        averaged = "" if "" in summary.variants(dataset) else "the average of its variants; "
        caption = averaged + _caption(summary, dataset)
        folded = len(summary.datasets) > MOST_OPEN and dataset != summary.datasets[0]
        table = dataset_table(summary, f"scores_{dataset}", caption, dataset, main, summary.metrics)
        # Twenty metrics fit a page as rows, and not as columns.
        (_, *heading), *rows = zip(table.columns, *table.rows, strict=True)
        columns = [f"Metric on {label}", *heading]
        tables.append(replace(table, columns=columns, rows=rows, folded=folded, title=label))
        table = dataset_table(
            summary, f"scores_{dataset}_unranked", caption, dataset, others, summary.metrics
        )
        title = f"{label}: {counted(len(table.rows), 'unranked method')}"
        tables += [replace(table, folded=True, title=title), _by_variant(summary, dataset)]
    return Section("Scores", tables)


def _caption(summary: Summary, dataset: str) -> str:
    return f"{mean_words(summary, [dataset])}, the best in bold. The arrow points towards better."


def _by_variant(summary: Summary, dataset: str) -> Table:
    variants = [key for key in summary.variants(dataset) if key]
    rows: list[Row] = [
        [summary.dataset_label(dataset, variant), summary.method_label(method), *row]
        for variant in variants
        for method, row in method_rows(summary, (dataset, variant), summary.methods, summary.metrics)
    ]
    columns = ["Data", "Method", *map(metric_label, summary.metrics)]
    title = f"{summary.dataset_label(dataset)}: {counted(len(variants), 'variant')}"
    caption = f"Each variant: {_caption(summary, dataset)}"
    return Table(f"scores_{dataset}_variants", caption, columns, rows, True, title).without_empty_columns()
