"""Tables and figures of what a resampler changes: by data set, and by MLSMOTE's number of neighbours."""

from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING, Any

from mlcbench.report.blocks import Block, Cell, Figure, Table
from mlcbench.report.generic import cells, effect_cell, metric_label, panels
from mlcbench.report.summary import COLOURS, Summary, direction

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas


def gain_blocks(summary: Summary, pairs: list[tuple[str, str]], metrics: list[str]) -> list[Block]:
    """Each resampled method against the same method without resampling, the most imbalanced data first."""
    blocks: list[Block] = []
    for pair in pairs:
        datasets = [name for name in summary.datasets if summary.difference(name, *pair, metrics[0])]
        datasets.sort(key=lambda name: -_mean_ir(summary, name))
        rows: list[list[Any]] = [
            [
                summary.dataset_label(name),
                Cell(_mean_ir(summary, name), digits=1),
                _row_change(summary, name, pair[0]),
                *(effect_cell(summary.difference(name, *pair, metric)) for metric in metrics),
            ]
            for name in datasets
        ]
        if not rows:
            continue
        title = "The lead of {} over {}".format(*map(summary.method_label, pair))
        caption = "Positive is better, for a loss too. The 95% intervals are paired by fold."
        name, columns = f"resampling_gain_{pair[0]}", ["Data set", "MeanIR", "Rows added", *metrics]
        if len(datasets) > 1:
            blocks.append(_gain_figure(summary, name, title, caption, pair, datasets, metrics))
        blocks.append(Table(name, caption, columns, rows, len(datasets) > 1, title))
    return blocks


def sweep_blocks(
    summary: Summary, name: str, steps: dict[int, str], control: str | None, metrics: list[str]
) -> list[Block]:
    """`steps` names the method for each k; `control` is the same method without MLSMOTE, if there is one."""
    datasets = [
        dataset
        for dataset in summary.datasets
        if any(summary.mean(dataset, method, metrics[0]) is not None for method in steps.values())
    ]
    if not datasets:
        return []
    methods = ({"none": control} if control else {}) | {str(k): method for k, method in steps.items()}
    rows: list[list[Any]] = []
    for dataset in datasets:
        columns = [cells(summary, dataset, [*methods.values()], metric) for metric in metrics]
        rows += [
            [summary.dataset_label(dataset), k, _row_change(summary, dataset, method), *row]
            for (k, method), *row in zip(methods.items(), *columns, strict=True)
        ]

    def draw(canvas: "Canvas") -> None:
        grid = canvas.subplots(len(metrics), len(datasets), sharex=True, squeeze=False)
        for row, metric in zip(grid, metrics, strict=True):
            row[0].set_ylabel(metric_label(metric))
            for axes, dataset in zip(row, datasets, strict=True):
                _draw_sweep(axes, summary, dataset, metric, steps, control)
        canvas.align_ylabels(grid[:, 0])
        for top, bottom, dataset in zip(grid[0], grid[-1], datasets, strict=True):
            top.set_title(summary.dataset_label(dataset))
            bottom.set(xlabel="MLSMOTE's neighbours, k", xticks=[*steps][:: 1 + len(steps) // 12])

    caption = (
        "Each metric against MLSMOTE's number of neighbours. The line is flat where k is past the number of "
        "rows that the minority labels have."
    )
    if control:
        caption += (
            f" The dashed line is {summary.method_label(control)}, without resampling. The band is the "
            "paired 95% interval of the difference from it: where it covers the line, no effect is shown."
        )
    titles = ["Data set", "k", "Rows added", *map(metric_label, metrics)]
    table = Table(name, "Mean ± standard deviation over folds, the best in bold.", titles, rows, folded=True)
    size = (2.2 * len(datasets) + 0.6, 1.4 * len(metrics) + 0.6)
    return [Figure(name, caption, draw, size), replace(table, title="The MLSMOTE sweep in figures")]


def _draw_sweep(
    axes: "Axes", summary: Summary, dataset: str, metric: str, steps: dict[int, str], control: str | None
) -> None:
    found = {k: summary.mean(dataset, method, metric) for k, method in steps.items()}
    means = {k: mean for k, mean in found.items() if mean is not None}
    axes.plot([*means], [*means.values()], color=COLOURS[0], marker="o", markersize=3)
    axes.locator_params(axis="y", nbins=3)
    axes.ticklabel_format(axis="y", useOffset=False)
    if control is None or (level := summary.mean(dataset, control, metric)) is None:
        return
    axes.axhline(level, color="0.35", linestyle="--", linewidth=1)
    leads = {k: summary.difference(dataset, steps[k], control, metric) for k in means}
    bounds = {k: lead.interval for k, lead in leads.items() if lead and lead.interval}
    low, high = ([level + direction(metric) * pair[side] for pair in bounds.values()] for side in (0, 1))
    axes.fill_between([*bounds], low, high, color=COLOURS[0], alpha=0.15, linewidth=0)


def _gain_figure(
    summary: Summary,
    name: str,
    title: str,
    caption: str,
    pair: tuple[str, str],
    datasets: list[str],
    metrics: list[str],
) -> Figure:
    labels = [f"{summary.dataset_label(each)} ({_mean_ir(summary, each):.0f})" for each in datasets]

    def draw(canvas: "Canvas") -> None:
        for place, (axes, metric) in enumerate(zip(panels(canvas, len(metrics)), metrics, strict=True)):
            axes.axvline(0, color="0.35", linewidth=1)
            for y, dataset in enumerate(datasets):
                if lead := summary.difference(dataset, *pair, metric):
                    colour = {1: COLOURS[0], -1: COLOURS[1], 0: "0.5"}[lead.sign]
                    axes.plot(lead.interval or [lead.value] * 2, [y, y], color=colour)
                    axes.plot(lead.value, y, color=colour, marker="o", markersize=4)
            axes.set_yticks(range(len(datasets)), labels if place % 3 == 0 else [""] * len(datasets))
            axes.set(xlabel=f"lead in {metric}", ylim=(len(datasets) - 0.5, -0.5))
            axes.locator_params(axis="x", nbins=4)
        canvas.suptitle(f"{title}, by data set (MeanIR)")

    size = (8.5, (len(metrics) + 2) // 3 * (0.22 * len(datasets) + 0.8) + 0.4)
    return Figure(name, f"{title}. {caption} Grey ones include zero.", draw, size)


def _mean_ir(summary: Summary, dataset: str) -> float:
    return summary.results.datasets[dataset]["profile"].get("mean_ir") or 0.0


def _row_change(summary: Summary, dataset: str, method: str) -> Cell | None:
    """Rows added less rows dropped, in an average fold."""
    runs = [run for run in summary.runs_of(dataset, method) if run["status"] == "ok"]
    return Cell(fmean(run["rows_added"] - run["rows_dropped"] for run in runs), digits=0) if runs else None
