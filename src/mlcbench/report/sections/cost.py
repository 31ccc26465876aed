"""What each method costs, and what it gives for that."""

from statistics import fmean, geometric_mean
from typing import TYPE_CHECKING, Any

from mlcbench.report.blocks import Block, Cell, Figure, Section, Table
from mlcbench.report.generic import metric_label
from mlcbench.report.results import Results
from mlcbench.report.standings import Standings, rankings
from mlcbench.report.summary import Summary, direction, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

SHORTEST = 1e-3  # seconds; a logarithmic axis has no place for zero
COSTS = {
    "fit_seconds": "Fit s",
    "search_seconds": "Search s",
    "predict_seconds": "Predict s",
    "peak_memory_mb": "Peak MB",
}


def section(results: Results) -> Section:
    summary = summarise(results)
    blocks: list[Block] = [_figure(summary, table) for table in rankings(summary) if len(table.methods) > 1]
    fits: list[list[Any]] = []
    details: list[list[Any]] = []
    for method in summary.methods:
        costs = {name: [_mean(summary, name, method, key) for key in COSTS] for name in summary.datasets}
        label = summary.method_label(method)
        if any(fit is not None for fit, *_ in costs.values()):
            fits.append([label, *(_cell(fit) for fit, *_ in costs.values())])
        for dataset, figures in costs.items():
            if figures[0] is not None:
                devices = sorted({run.get("device") or "" for run in summary.runs_of(dataset, method)} - {""})
                details.append(
                    [label, summary.dataset_label(dataset), *map(_cell, figures), ", ".join(devices)]
                )
    caption = "Seconds for one fit, without the search: the mean over folds."
    blocks.append(
        Table("fit_seconds", caption, ["Method", *map(summary.dataset_label, summary.datasets)], fits)
    )
    columns = ["Method", "Data set", *COSTS.values(), "Device"]
    blocks.append(Table("costs", "Search, prediction and memory: means over folds", columns, details, True))
    return Section("Time", blocks)


def _mean(summary: Summary, dataset: str, method: str, key: str) -> float | None:
    runs = summary.runs_of(dataset, method) or summary.runs_of(dataset, method, "*")
    values = [run[key] for run in runs if run["status"] == "ok" and run.get(key) is not None]
    return fmean(values) if values else None


def _cell(value: float | None) -> Cell | None:
    return None if value is None else Cell(value, digits=3 if value < 1 else 1 if value < 100 else 0)


def _figure(summary: Summary, standings: Standings) -> Figure:
    datasets, metric = standings.datasets, standings.metric
    means = direction(metric) * standings.merits.mean(axis=0)
    names = ", ".join(map(summary.dataset_label, datasets))

    def draw(canvas: "Canvas") -> None:
        axes, dots = canvas.add_subplot(xscale="log"), []
        for method, mean in zip(standings.methods, means, strict=True):
            times = [max(SHORTEST, _mean(summary, name, method, "fit_seconds") or 0) for name in datasets]
            style: dict[str, Any] = {"color": summary.colour(method), "marker": summary.marker(method)}
            dots += axes.plot(geometric_mean(times), mean, markersize=7, linestyle="", **style)
        axes.set(xlabel="seconds for one fit", ylabel=metric_label(metric))
        marked = [summary.dataset_label(name) for name in datasets if summary.dataset_label(name) != name]
        axes.set_title(
            names if len(datasets) < 3 else " with ".join([f"{len(datasets)} data sets", *marked[:2]])
        )
        axes.grid()
        canvas.legend(dots, map(summary.method_label, standings.methods), loc="outside right upper")

    caption = (
        f"Quality against fit time on {names}: the mean of {metric}, and the geometric mean of the times."
    )
    return Figure(f"quality_against_time_{metric}", caption, draw, (7.5, max(3.0, 0.19 * len(means) + 0.4)))
