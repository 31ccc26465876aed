"""What each method costs, and what it gives for that."""

from math import isnan
from statistics import geometric_mean

from mlcbench.report.blocks import Canvas, Cell, Entry, Figure, Row, Section, Table
from mlcbench.report.generic import legend, metric_label, style
from mlcbench.report.results import Results, RunFigure
from mlcbench.report.standings import Standings, rankings
from mlcbench.report.summary import Summary, summarise

SHORTEST = 1e-3  # seconds; a logarithmic axis has no place for zero
COSTS: dict[str, RunFigure] = {
    "Fit s": "fit_seconds",
    "Search s": "search_seconds",
    "Predict s": "predict_seconds",
    "Peak MB": "peak_memory_mb",
}


def section(results: Results) -> Section:
    """Quality against fit time, then times and memory."""
    summary = summarise(results)
    fits: list[Row] = []
    details: list[dict[str, Entry]] = []
    for method in summary.methods:
        label = summary.method_label(method)
        times = {dataset: _cost(summary, dataset, method, "fit_seconds") for dataset in summary.datasets}
        fits += [[label, *times.values()]] if any(times.values()) else []
        for dataset in filter(times.get, times):
            devices = {run["device"] for run in summary.runs_of(dataset, method) if run["device"]}
            costs = {title: _cost(summary, dataset, method, figure) for title, figure in COSTS.items()}
            names = {"Method": label, "Data set": summary.dataset_label(dataset)}
            details.append({**names, **costs, "Device": ", ".join(sorted(devices))})
    caption = "Seconds for one fit, without the search: the mean over folds."
    blocks = [
        Table("fit_seconds", caption, ["Method", *map(summary.dataset_label, summary.datasets)], fits),
        Table.of("costs", "Search, prediction and memory: means over folds", details, folded=True),
    ]
    return Section("Time", [*(_figure(summary, s) for s in rankings(summary) if len(s.methods) > 1), *blocks])


def _cost(summary: Summary, dataset: str, method: str, figure: RunFigure) -> Cell | None:
    value = summary.run_mean(dataset, method, figure, None if summary.runs_of(dataset, method) else "*")
    return None if isnan(value) else Cell(value, digits=3 if value < 1 else 1 if value < 100 else 0)


def _figure(summary: Summary, standings: Standings) -> Figure:
    datasets, metric = standings.datasets, standings.metric
    names = [summary.dataset_label(name) for name in datasets]

    def draw(canvas: Canvas) -> None:
        axes = canvas.add_subplot(xscale="log")
        for method, mean in zip(standings.methods, standings.means, strict=True):
            times = [max(SHORTEST, summary.run_mean(name, method, "fit_seconds")) for name in datasets]
            if summary.results.methods[method].basis != "outside":  # whose time is not known
                axes.plot(geometric_mean(times), mean, markersize=7, linestyle="", **style(summary, method))
        marked = [name for name in names if name not in datasets]
        title = (
            ", ".join(names) if len(names) < 3 else " with ".join([f"{len(names)} data sets", *marked[:2]])
        )
        axes.set(xlabel="seconds for one fit", ylabel=metric_label(metric), title=title)
        axes.grid()
        legend(canvas, columns=1, beside=True)

    caption = f"Quality against fit time on {', '.join(names)}: the mean of {metric}, and the geometric mean"
    size = (7.5, max(3.0, 0.19 * len(standings.methods) + 0.4))
    return Figure(f"quality_against_time_{metric}", f"{caption} of the times.", draw, size)
