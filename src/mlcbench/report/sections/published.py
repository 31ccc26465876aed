"""Published figures beside ours, from config/published/*.csv."""

import csv
from typing import TypeAlias

from mlcbench.paths import CONFIG
from mlcbench.report.blocks import Badge, Cell, Row, Section, Table
from mlcbench.report.generic import cells, digits_for, number_cell
from mlcbench.report.results import Results
from mlcbench.report.summary import Summary, summarise

CAPTIONS = {
    "same split": "Figures whose split matches this study's. Tuning and preprocessing may still differ.",
    "indicative": "Figures that are only indicative. Their split is another, or is not stated.",
}
COLUMNS = ["Data set", "Metric", "Published method", "Published", "Our method", "Ours"]
MOST_OPEN = 30  # rows

Published: TypeAlias = dict[str, str]  # a row of a CSV file


def published_figures() -> list[Published]:
    """Every figure that is shipped."""
    figures: list[Published] = []
    for path in sorted((CONFIG / "published").glob("*.csv")):
        with path.open(encoding="utf-8", newline="") as stream:
            figures += csv.DictReader(stream)
    return figures


def section(results: Results) -> Section:
    """The figures with this study's split, the merely indicative ones, and their sources."""
    summary = summarise(results)
    rows: dict[str, list[Row]] = {fit: [] for fit in CAPTIONS}
    figures, priors = published_figures(), summary.floor or summary.entries_of("prior")[:1]
    sources: dict[tuple[str, str], int] = {}
    for dataset in summary.datasets:
        for figure in figures:
            if (fit := _fit(summary, dataset, figure)) and (ours := _ours(summary, dataset, figure)):
                theirs = Cell(float(figure["value"]), float(figure["spread"]) if figure["spread"] else None)
                protocol = "; ".join(filter(None, (figure["protocol"], figure["note"])))
                source = sources.setdefault((protocol, figure["source"]), len(sources) + 1)
                row: Row = [
                    summary.dataset_label(dataset),
                    figure["metric"],
                    figure["published_as"],
                    theirs,
                    *ours,
                ]
                floor = [summary.mean(dataset, name, figure["metric"], figure["variant"]) for name in priors]
                digits = digits_for(figure["metric"])
                rows[fit].append([*row, *(number_cell(mean, digits) for mean in floor), Badge(fit), source])
    folded = {fit: fit == "indicative" or len(rows[fit]) > MOST_OPEN for fit in CAPTIONS}
    columns = [*COLUMNS, *map(summary.method_label, priors), "Protocol", "Source"]
    tables = [
        Table(f"published_{fit}", CAPTIONS[fit], columns, rows[fit], folded[fit]).without_empty_columns()
        for fit in CAPTIONS
    ]
    cited: list[Row] = [[number, *source] for source, number in sources.items()]
    tables.append(Table("published_sources", "Sources", ["Source", "Protocol", "Publication"], cited, True))
    return Section("Published figures", tables)


def _fit(summary: Summary, dataset: str, figure: Published) -> str | None:
    """A key of CAPTIONS; None if the figure is about other data, or another amount of it."""
    entry = summary.results.datasets[dataset]
    # The name and the label count together keep a user's own file of the same name out.
    if not dataset.startswith(figure["dataset"]) or entry.figure("labels") != int(figure["labels"]):
        return None
    if entry.nature != "real":  # a rebuilt training part still has the official test part
        return "indicative" if dataset == f"{figure['dataset']}_rebuilt" else None
    split = entry.split
    if figure["train_rows"]:
        sizes = {run["train_rows"] for run in summary.finished_runs(dataset, summary.methods)}
        return "same split" if split.kind == "given" and sizes == {int(figure["train_rows"])} else None
    is_alike = split.kind != "time" and str(split.folds) == figure["folds"]  # spans in time are no folds
    return "same split" if is_alike else "indicative"


def _ours(summary: Summary, dataset: str, figure: Published) -> Row | None:
    """Our implementation of the published method; or, if it names none, our best method."""
    registered = summary.entries_of(figure["method"]) if figure["method"] else summary.methods
    methods, metric = [name for name in summary.ranked_methods if name in registered], figure["metric"]
    column = zip(methods, cells(summary, (dataset, figure["variant"]), methods, metric), strict=True)
    found = [(name, cell) for name, cell in column if isinstance(cell, Cell) and not cell.note]
    if not found:
        return None
    name, cell = found[0] if figure["method"] else max(found, key=lambda pair: pair[1].best)
    label = summary.method_label(name) + ("" if figure["method"] else ", the best here")
    return [label, Cell(cell.value, cell.spread, digits=cell.digits)]
