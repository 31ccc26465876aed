"""Results as more of a data set's training labels are hidden."""

from mlcbench.report.blocks import Block, Row, Section, Table
from mlcbench.report.generic import Point, cells, number_cell, sweep_figure
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, summarise

SHOWN_METRICS = (
    *("one_error", "coverage", "ranking_loss", "average_precision", "example_auc"),
    *("example_precision", "example_recall", "example_f1", "jaccard"),
)


def section(results: Results) -> Section:
    """A figure and a table for each data set with `missing` variants."""
    summary = summarise(results)
    return Section("Missing labels", [block for name in summary.datasets for block in _sweep(summary, name)])


def _sweep(summary: Summary, dataset: str) -> list[Block]:
    keys = [key for key in summary.variants(dataset) if not key or key.startswith("missing=")]
    shares = {key: float(key.removeprefix("missing=") or 0) for key in keys}
    methods = summary.methods_on(dataset, "missing=*")
    if len(shares) < 2 or methods in ([], summary.floor):
        return []
    caption = "Test results as training labels are hidden: means, and one standard deviation."
    for masks, what in (True, "masked"), (False, "taken as negative"):
        if names := [name for name in methods if summary.results.methods[name].masks_unknown == masks]:
            caption += f" Hidden labels are {what} by {', '.join(names)}."
    lines = {m: [Point(share, m, key) for key, share in shares.items()] for m in methods}
    name = f"missing_labels_{dataset}"
    figure = sweep_figure(summary, name, caption, dataset, lines, SHOWN_METRICS, "Share of labels hidden")

    rows: list[Row] = []
    for key, share in shares.items():
        realised = number_cell(summary.run_mean(dataset, methods, "hidden_share", key) if key else 0.0)
        rows.append([f"{share:g}", realised, *cells(summary, (dataset, key), methods, "average_precision")])
    caption = (
        f"{summary.dataset_label(dataset)}: average precision. The realised share differs from the one asked "
        "for because it is rounded in each row, and every row and label keeps a positive."
    )
    columns = ["Share to hide", "Realised", *map(summary.method_label, methods)]
    return [figure, Table(name, caption, columns, rows)]
